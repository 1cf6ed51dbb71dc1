package native

import (
	"github.com/adrepl/adrepl/internal/jit/emit"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// A Kernel is a stretch of code that has been made a function.
type Kernel struct {
	*ir.Func
	atTop bool // of the run, so that its loops tell how far that has come
}

const (
	// Entering a kernel takes about as long as leastWork instructions, so code that
	// may run often must promise more. A loop is guessed to make guessedTrips.
	leastWork    = 400
	guessedTrips = 16
	plentyOfWork = 1 << 20
	// largestFunc bounds the time that allocating one function's registers takes.
	largestFunc = 20_000
)

// A summary describes some code, with all that it calls.
type summary struct {
	refused, loops bool
	work, size     int // the size is without callees
}

func (s *summary) add(other summary) {
	*s = summary{s.refused || other.refused, s.loops || other.loops, min(s.work+other.work, plentyOfWork), s.size + other.size}
}

type offloader struct {
	kernels []Kernel
	copies  map[*ir.Func]*ir.Func
	funcs   map[*ir.Func]summary
	instrs  map[*ir.Instr]summary // of those with blocks
}

// Offload gives a copy of root that calls kernels wherever those should be faster.
func Offload(root *ir.Func) (*ir.Func, []Kernel) {
	o := &offloader{copies: map[*ir.Func]*ir.Func{}, funcs: map[*ir.Func]summary{}, instrs: map[*ir.Instr]summary{}}
	for _, component := range ir.Components(nil, root) {
		for _, f := range component.Funcs {
			s := summary{refused: true}
			if !component.Recursive {
				s = o.ofAll(f.Body.Instrs)
			}
			o.funcs[f] = summary{s.refused || s.size > largestFunc, s.loops, s.work, 1}
		}
	}
	return o.copyOf(root, false), o.kernels
}

func (o *offloader) ofAll(instrs []*ir.Instr) (s summary) {
	for _, in := range instrs {
		s.add(o.of(in))
	}
	return s
}

func (o *offloader) of(in *ir.Instr) summary {
	if in.Op == ir.OpCall {
		return o.funcs[in.Callee]
	}
	s, known := o.instrs[in]
	if known {
		return s
	}
	s = summary{refused: in.Op == ir.OpHost || in.Op == ir.OpSetGlobal, work: 1, size: 1}
	if in.Op == ir.OpMath && !emit.IsInstruction(in.Math) {
		s.work = 40
	}
	for _, block := range in.Blocks {
		s.add(o.ofAll(block.Instrs))
	}
	if in.Op.IsLoop() {
		trips := int64(guessedTrips)
		if in.Op == ir.OpFor && in.Lo().IsConst() && in.Hi().IsConst() {
			trips = min(max(in.Hi().Int()-in.Lo().Int(), 0), leastWork)
		}
		s.loops, s.work = true, min(s.work*int(trips), plentyOfWork)
	}
	if s.refused = s.refused || s.size > largestFunc; len(in.Blocks) > 0 {
		o.instrs[in] = s
	}
	return s
}

func (o *offloader) copyOf(f *ir.Func, often bool) *ir.Func {
	if o.copies[f] == nil {
		isRoot := len(o.copies) == 0
		o.copies[f] = f.Clone()
		body := o.copies[f].Body
		o.block(emit.NewOutliner(body), body, often || own.Of(f).Recursive, isRoot)
	}
	return o.copies[f]
}

// block offloads each longest run of instructions that a kernel can have.
func (o *offloader) block(outliner *emit.Outliner, block *ir.Block, often, atTop bool) {
	var run []*ir.Instr
	var total summary
	b := &ir.Builder{Block: block}
	keep := func(in *ir.Instr) {
		for _, inner := range in.Blocks {
			o.block(outliner, inner, often || in.Op.IsLoop(), false)
		}
		if b.Keep(in); in.Op == ir.OpCall {
			in.Callee = o.copyOf(in.Callee, often)
		}
	}
	flush := func() {
		if total.loops && (!often || total.work >= leastWork) {
			o.kernels = append(o.kernels, Kernel{outliner.Outline(block, run, "kernel"), atTop})
		} else {
			b.Keep(run...)
		}
		run, total = nil, summary{}
	}
	instrs := block.Instrs
	block.Instrs = nil
	for _, in := range instrs {
		s := o.of(in)
		if s.refused || total.size+s.size > largestFunc {
			flush()
		}
		if s.refused || in.Op == ir.OpTape { // a function cannot return a tape
			keep(in)
			continue
		}
		run = append(run, in)
		total.add(s)
	}
	flush()
}
