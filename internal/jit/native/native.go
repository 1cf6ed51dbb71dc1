// Package native translates loops to AVX2 and AVX-512 code, on the machines that can run it.
//
// WebAssembly's vectors hold two floats, and wazero checks every address, which
// costs most in the short loops that whole-array code is made of. So the JIT moves
// each stretch of code that has loops into a function of its own, a kernel
// (offload.go), which the WebAssembly calls through the host.
//
// A kernel works on the same heap, makes the same requests of the host, and gives
// the same bits. It has no recursion, output or writes to globals. Its innermost
// loops run four or eight trips at a time where they can (plan.go, vector.go).
package native

import (
	"context"

	"github.com/adrepl/adrepl/internal/jit/emit"
	"github.com/adrepl/adrepl/internal/jit/x64"
	"github.com/adrepl/adrepl/ir"
)

// Available reports whether kernels can run here.
func Available() bool { return x64.Available() }

// A Host answers a request, as it would for WebAssembly. It may panic.
type Host func(request emit.Request, in *ir.Instr, words []uint64) uint64

// A Program is the kernels of one run.
type Program struct {
	*x64.Program
	*layout
}

// A layout is what Go and the code both know of the frame.
type layout struct {
	base, answer, fuel x64.Mem // where the heap starts, the host's last answer, and work until the next poll
	done, total        x64.Mem // the trips of a loop at the top of the run; the total is 0 outside one
	operands           x64.Mem // two vectors, for a maths function
	sites              []site  // by the code that the program suspends itself with
	routines           map[*ir.Func]*routine
	globals            map[*ir.Global]x64.Mem // whether it has been fetched, and then its word
}

// A site is a place where the code asks something of the host.
type site struct {
	request emit.Request
	in      *ir.Instr
	words   x64.Mem
	count   int // of the words, or of the lanes
	math    ir.Math
}

// A routine takes its arguments from the frame, and leaves its results there, as words of the heap.
type routine struct {
	code            *x64.Func
	params, results x64.Mem
}

type module struct {
	*x64.Module
	*layout
	width Width
	words x64.Mem // of requests
	room  int     // how many those can be
}

// Compile translates the kernels, and all that they call.
func Compile(ctx context.Context, kernels []Kernel, width Width) (*Program, error) {
	x := x64.NewModule()
	m := &module{Module: x, width: width, layout: &layout{
		base: x.Reserve(1), answer: x.Reserve(1), fuel: x.Reserve(1), done: x.Reserve(1), total: x.Reserve(1),
		operands: x.Reserve(2 * x64.MostLanes), routines: map[*ir.Func]*routine{}, globals: map[*ir.Global]x64.Mem{},
	}}
	var roots []*ir.Func
	kernelOf := map[*ir.Func]*Kernel{}
	for _, k := range kernels {
		roots, kernelOf[k.Func] = append(roots, k.Func), &k
	}
	for _, component := range ir.Components(nil, roots...) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		f := component.Funcs[0]
		m.define(f, kernelOf[f])
	}
	loaded, err := m.Load()
	if err != nil {
		return nil, err
	}
	return &Program{Program: loaded, layout: m.layout}, nil
}

// Run calls a kernel on the heap that starts at base, and must not move. It takes the
// arguments from words, and leaves the results there.
func (p *Program) Run(kernel *ir.Func, base uintptr, words []uint64, host Host) {
	r := p.routines[kernel]
	p.Words(p.base, 1)[0] = uint64(base)
	copy(p.Words(r.params, len(kernel.Params())), words)
	for _, at := range p.globals {
		p.Words(at, 1)[0] = 0
	}
	for s := &p.sites[p.Start(r.code)]; s.request != emit.Finish; s = &p.sites[p.Resume()] {
		if s.request == emit.Math {
			p.evaluate(s.math, s.count)
		} else {
			p.Words(p.answer, 1)[0] = host(s.request, s.in, p.Words(s.words, max(s.count, emit.AskWords)))
		}
	}
	copy(words, p.Words(r.results, len(kernel.Results)))
}

// Progress gives the trips of a loop at the top of the run. The total is 0 outside such a loop.
func (p *Program) Progress() (done, total uint64) {
	return p.Words(p.done, 1)[0], p.Words(p.total, 1)[0]
}

// A coder writes one function of a module.
type coder struct {
	*x64.Func
	m    *module
	base *x64.Reg
}

// ask makes a request of the host, and gives its answer, which lasts until the next.
func (c coder) ask(request emit.Request, in *ir.Instr, words ...*x64.Reg) *x64.Reg {
	if need := max(len(words), emit.AskWords); need > c.m.room {
		c.m.words, c.m.room = c.Reserve(2*need), 2*need
	}
	for i, word := range words {
		c.Store(wordOf(c.m.words, i), word)
	}
	c.suspend(site{request: request, in: in, words: c.m.words, count: len(words)})
	return x64.InFrame(x64.Word, c.m.answer)
}

func (c coder) suspend(s site) {
	c.Suspend(len(c.m.sites))
	c.m.sites = append(c.m.sites, s)
}

// The code cannot be pre-empted, so it burns fuel, about a unit for each instruction,
// and polls when that runs out. An innermost loop looks only once in longestStrip trips.
const (
	fullTank     = 1 << 17
	longestStrip = 1 << 10
	loopCost     = 100
	mathCost     = 40
)

// burn runs polling, and then polls, if the units are the last of the fuel.
func (c coder) burn(units int, polling func()) {
	fuel := x64.InFrame(x64.Word, c.m.fuel)
	c.Update(x64.Sub, fuel, c.Int(int64(units)))
	c.Rarely(c.Is(fuel, x64.Less, 0), func() {
		polling()
		c.ask(emit.Poll, nil)
		c.Set(fuel, c.Int(fullTank))
	})
}

// cost is about how long one run of block takes, without its loops' further trips.
func cost(block *ir.Block) int {
	total := 1
	for _, in := range block.Instrs {
		switch {
		case in.Op.IsLoop() || in.Op == ir.OpCall || in.Op == ir.OpFill:
			total += loopCost
		case in.Op == ir.OpIf:
			total += cost(in.Blocks[0]) + cost(in.Blocks[1])
		case in.Op == ir.OpMath && !emit.IsInstruction(in.Math):
			total += mathCost
		default:
			total++
		}
	}
	return total
}
