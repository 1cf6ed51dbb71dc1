// Package emit translates finished IR to WebAssembly that works on the heap of
// package heap, and asks the host for whatever is rare.
//
// Wazero turns each instruction into machine code much as it stands. It checks
// every new address against the size of memory, and a call that returns costs
// the registers around it even if it is seldom made. So this package keeps the
// headers of arrays in locals (variable.go) and the top of a tape too (tape.go),
// lets failures leave by calls that do not return, and gives innermost loops a
// second version with no checks and no calls (innermost.go).
package emit

import (
	"context"

	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// The names by which a module and its host know each other.
const (
	HostModule = "host"
	// AskImport takes a Request, a site and AskWords words, and gives a word.
	AskImport = "ask"
	// PassImport takes AskWords words, which go before those of the next request.
	PassImport = "pass"
	AskWords   = 3

	// RunExport takes its arguments by Take requests, and gives its results by Finish.
	RunExport = "run"
	// DoneExport and TotalExport count the trips of a loop at the top of the root
	// function. The total is 0 outside such a loop.
	DoneExport  = "done"
	TotalExport = "total"
	// DepthExport is the depth of recursion that a run starts from. A host with a small stack raises it.
	DepthExport = "depth"
)

// Margin is how many bytes of memory must lie beyond the heap. They are never used.
const Margin = heap.PageSize

// A Request is something that compiled code asks of the host, for the instruction at a site.
type Request int

// The requests, with their words.
const (
	Perform    Request = iota // the instruction's operands: gives its first result
	Take                      // i: argument i of the run, or result i of the last Perform
	Finish                    // the results of the run
	Poll                      //
	Math                      // an ir.Math, x, y
	Remainder                 // x, y
	Peek                      // d, i
	Alloc                     // n, flags
	Literal                   // gives an OpArray with its constant elements set
	Free                      // an array whose count is zero
	Merge                     // d, e: two sparse arrays of the type of the instruction's last operand
	Densify                   // d, n, trips, flags: gives d dense up to n, if the trips pay for that
	Reserve                   // tape, words
	BadIndex                  // index, length
	BadDivisor                //
	TooDeep                   //
	Kernel                    // runs the callee, whose arguments and then results are the words at heap.ScratchStart
)

// A Program is a module, with what its host must know of it.
type Program struct {
	Binary []byte
	// Sites are the instructions that requests name. Site 0 is none.
	Sites []*ir.Instr
	// Owned marks the arguments that a run consumes.
	Owned []bool
	// Recursion is a recursive call, to blame if the stack overflows.
	Recursion *ir.Instr
	// MostLocals is that of the function with the largest frame.
	MostLocals int
}

type module struct {
	wasm.Module
	Program

	askImport, passImport *wasm.Func
	fuel, done, total     wasm.Var

	routines   map[*ir.Func]*routine
	helpers    map[string]*wasm.Func
	parts      map[*ir.Func]bool
	sites      map[*ir.Instr]int
	globals    map[*ir.Global]*global
	depthCheck *ir.Func // see reshaper
	// spare is how many more instructions the versions of loops may add.
	spare int
}

// MostKernelWords is how many arguments a kernel can have, and how many results.
const MostKernelWords = (heap.ScratchEnd - heap.ScratchStart) / heap.WordSize

// Compile translates root and all that it calls, except for the kernels, which the host
// is to run. Its only error is that of ctx.
func Compile(ctx context.Context, root *ir.Func, kernels ...*ir.Func) (*Program, error) {
	m := &module{
		routines: map[*ir.Func]*routine{}, helpers: map[string]*wasm.Func{},
		sites: map[*ir.Instr]int{}, globals: map[*ir.Global]*global{}, spare: versioningBudget,
		parts: map[*ir.Func]bool{}, depthCheck: ir.NewFunc("check depth", root.Span),
	}
	m.routines[m.depthCheck] = &routine{countsDepth: true}
	for _, f := range kernels {
		m.routines[f] = &routine{cost: kernelCost, pushes: true}
	}
	root = m.reshape(ctx, root)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m.Sites = []*ir.Instr{nil}
	m.DeclareBase()
	words := []wasm.Type{wasm.I64, wasm.I64, wasm.I64}
	m.askImport = m.Import(HostModule, AskImport, append([]wasm.Type{wasm.I32, wasm.I32}, words...), words[:1])
	m.passImport = m.Import(HostModule, PassImport, words, nil)
	m.fuel, m.done, m.total = m.Global("", wasm.I64), m.Global(DoneExport, wasm.I64), m.Global(TotalExport, wasm.I64)

	var funcs []*ir.Func
	for _, component := range ir.Components(m.isForeign, root) {
		m.declare(component)
		funcs = append(funcs, component.Funcs...)
	}
	m.entry(root, m.declareGlobals(funcs))
	for _, f := range funcs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		m.define(f, f == root)
	}
	m.Owned = own.Of(root).Owned
	m.Binary, m.MostLocals = m.Bytes(), m.LargestFrame()
	program := m.Program
	return &program, nil
}

// isForeign reports whether the module calls f, but has no code for it.
func (m *module) isForeign(f *ir.Func) bool { return m.routines[f] != nil && m.routines[f].code == nil }

// A coder writes one function of a module.
type coder struct {
	*wasm.Func
	m *module
}

var noSite = wasm.Int32(0)

func (c coder) site(in *ir.Instr) wasm.Expr {
	if c.m.sites[in] == 0 {
		c.m.sites[in] = len(c.m.Sites)
		c.m.Sites = append(c.m.Sites, in)
	}
	return wasm.Int32(c.m.sites[in])
}

// ask makes a request of the host, and gives its answer.
func (c coder) ask(request Request, site wasm.Expr, words ...wasm.Expr) wasm.Expr {
	for ; len(words) > AskWords; words = words[AskWords:] {
		c.Call(c.m.passImport, words[:AskWords]...)
	}
	args := append([]wasm.Expr{wasm.Int32(int(request)), site}, words...)
	for range AskWords - len(words) {
		args = append(args, wasm.Int64(0))
	}
	return c.Call(c.m.askImport, args...)[0]
}

func (c coder) take(i int, t ir.Type) wasm.Expr {
	return fromWord(c.ask(Take, noSite, wasm.Int64(int64(i))), t)
}

// helper gives the function of this name, which write fills in at its first use.
func (m *module) helper(name string, params, results []wasm.Type, write func(c coder, params []wasm.Expr)) *wasm.Func {
	if m.helpers[name] == nil {
		f := m.Func(name, params, results)
		m.helpers[name] = f
		var values []wasm.Expr
		for _, param := range f.Params {
			values = append(values, param.Expr)
		}
		write(coder{f, m}, values)
	}
	return m.helpers[name]
}

func types(list ...wasm.Type) []wasm.Type { return list }

// entry writes the function that the host calls.
func (m *module) entry(root *ir.Func, globals []*global) {
	c := coder{m.Func(RunExport, nil, nil), m}
	m.Export(c.Func)
	c.Set(m.fuel, wasm.Int64(fullTank))
	var args, words []wasm.Expr
	for i, param := range root.Params() {
		args = append(args, pack(c.take(i, param.Type)))
	}
	for _, g := range globals {
		g.reset(c)
	}
	if m.routines[root].countsDepth {
		args = append(args, m.Global(DepthExport, wasm.I32).Expr)
	}
	for i, result := range c.Call(m.routines[root].code, args...) {
		words = append(words, toWord(result, root.Results[i]))
	}
	c.ask(Finish, noSite, words...)
}

// Compiled code cannot be pre-empted, so it burns fuel, about a unit for each
// instruction, and polls when that runs out. Go's collector waits for the poll too.
const (
	fullTank   = 1 << 20
	kernelCost = 100 // it polls for itself
)

func (c coder) burn(units wasm.Expr) { c.Set(c.m.fuel, c.m.fuel.Sub(units)) }

func (c coder) refuel() {
	c.IfElse(c.m.fuel.Gt(wasm.Int64(0)), func() {}, func() {
		c.Call(c.m.helper("poll", nil, nil, func(c coder, _ []wasm.Expr) {
			c.ask(Poll, noSite)
			c.Set(c.m.fuel, wasm.Int64(fullTank))
		}))
	})
}

// cost is about how long one run of block takes, in fuel, without its loops' further trips.
func cost(block *ir.Block) int64 {
	total := int64(1)
	for _, in := range block.Instrs {
		total += weight(in)
		for _, inner := range in.Blocks {
			if !in.Op.IsLoop() {
				total += cost(inner)
			}
		}
	}
	return total
}

func weight(in *ir.Instr) int64 {
	switch in.Op {
	case ir.OpMath:
		if IsInstruction(in.Math) {
			return 4
		}
		return 40
	case ir.OpDiv:
		return 4
	case ir.OpStore, ir.OpLoad:
		return int64(len(in.Args) + len(in.Results))
	case ir.OpFor:
		return 100 // a short cut burns no fuel itself
	case ir.OpFill, ir.OpArray:
		return 40
	}
	return 1
}
