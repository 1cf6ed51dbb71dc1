package inspect

// What the tracers have in common: knowing where a run is, and following a fact
// about each value through branches, loops, calls and tapes.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// A scope is a call or a trip of a loop that is under way. It never changes.
type scope struct {
	outer *scope
	in    *ir.Instr
	trip  int64
	depth int
	span  ir.Span // the nearest text that the user wrote
}

// A position is where a run is, as far as the user should see: a call of an
// opaque function is one step.
type position struct {
	opaque func(*ir.Func) bool
	scope  *scope
	// site is the instruction that is running, or the opaque call that it is within.
	site   *ir.Instr
	hidden int // calls under way, from the opaque one inwards
}

// before and after report whether in is visible.
func (p *position) before(in *ir.Instr) bool {
	if p.hidden > 0 {
		if in.Op == ir.OpCall {
			p.hidden++
		}
		return false
	}
	p.site = in
	if in.Op == ir.OpCall && p.opaque(in.Callee) {
		p.hidden = 1
	}
	return true
}

func (p *position) after(in *ir.Instr) bool {
	if p.hidden > 0 && in.Op == ir.OpCall {
		p.hidden--
	}
	if p.hidden == 0 {
		p.site = in
	}
	return p.hidden == 0
}

func (p *position) opens(block *ir.Block) bool {
	return p.hidden == 0 && p.site != nil && (block.Parent == nil || block.Parent.Op.IsLoop())
}

func (p *position) enter(block *ir.Block, frame engine.Frame) {
	if !p.opens(block) {
		return
	}
	inner := &scope{outer: p.scope, in: p.site, depth: 1}
	if block.Parent != nil {
		inner.in, inner.trip = block.Parent, int64(frame.Word(block.Counter()))
	}
	if inner.span = p.spanOf(inner.in); p.scope != nil {
		inner.depth += p.scope.depth
	}
	p.scope = inner
}

func (p *position) leave(block *ir.Block) {
	if p.opens(block) && p.scope != nil {
		p.scope = p.scope.outer
	}
}

// spanOf is the user's text that in stems from.
func (p *position) spanOf(in *ir.Instr) ir.Span {
	if p.scope == nil {
		return in.Span
	}
	return in.Span.Or(p.scope.span)
}

// A purity remembers which functions hold nothing that the user wrote.
type purity map[*ir.Func]bool

// isBuiltin reports whether f is a built-in that calls none of the user's code, as map does.
func (known purity) isBuiltin(f *ir.Func) bool {
	if !f.Builtin {
		return false
	}
	pure, ok := known[f]
	if !ok {
		pure = !slices.ContainsFunc(f.Callees(), func(g *ir.Func) bool { return !known.isBuiltin(g) })
		known[f] = pure
	}
	return pure
}

// isAtom reports whether a call of f is one operation to the derivative: f is a built-in, or has a rule.
func (known purity) isAtom(f *ir.Func) bool {
	return (f.Rules != nil || known.isBuiltin(f)) && !takesTape(f)
}

func takesTape(f *ir.Func) bool { return slices.ContainsFunc(f.Params(), (*ir.Value).IsTape) }

// A flow carries a fact about each value. The zero fact takes no room.
type flow[Fact comparable] struct {
	frames  []map[*ir.Value]Fact
	depth   int
	passing []Fact // on their way into or out of a block
	tapes   map[uint64][]Fact
}

func (f *flow[Fact]) of(v *ir.Value) Fact { return f.frames[f.depth-1][v] }

func (f *flow[Fact]) set(v *ir.Value, fact Fact) {
	var none Fact
	if fact == none {
		delete(f.frames[f.depth-1], v)
	} else {
		f.frames[f.depth-1][v] = fact
	}
}

func (f *flow[Fact]) pass(values []*ir.Value) {
	f.passing = f.passing[:0]
	for _, v := range values {
		f.passing = append(f.passing, f.of(v))
	}
}

func (f *flow[Fact]) receive(values []*ir.Value) {
	for i, v := range values[:min(len(values), len(f.passing))] {
		f.set(v, f.passing[i])
	}
}

func (f *flow[Fact]) enter(block *ir.Block) {
	switch {
	case block.Parent == nil:
		if f.depth++; f.depth > len(f.frames) {
			f.frames = append(f.frames, map[*ir.Value]Fact{})
		}
		f.receive(block.Params)
	case block.Parent.Op.IsLoop():
		f.receive(block.Carried())
	}
}

func (f *flow[Fact]) leave(block *ir.Block) {
	if f.pass(block.Yield); block.Parent == nil {
		f.depth--
		clear(f.frames[f.depth])
	}
}

func (f *flow[Fact]) before(in *ir.Instr, frame engine.Frame) {
	switch {
	case in.Op == ir.OpCall:
		f.pass(in.Args)
	case in.Op.IsLoop():
		f.pass(in.Starts())
	case isPush(in):
		if f.tapes == nil {
			f.tapes = map[uint64][]Fact{}
		}
		tape := frame.Word(in.Args[0])
		for _, v := range in.Args[1:] {
			f.tapes[tape] = append(f.tapes[tape], f.of(v))
		}
	}
}

// after gives facts to the results of an instruction that only passes values on,
// and reports whether in is one.
func (f *flow[Fact]) after(in *ir.Instr, frame engine.Frame) bool {
	switch {
	case in.Op == ir.OpCall || len(in.Blocks) > 0:
		f.receive(in.Results)
	case own.IsAlias(in):
		f.set(in.Result(), f.of(in.Args[0]))
	case isPop(in):
		tape := frame.Word(in.Args[0])
		for _, v := range in.Results {
			facts := f.tapes[tape]
			f.set(v, facts[len(facts)-1])
			f.tapes[tape] = facts[:len(facts)-1]
		}
	default:
		return false
	}
	return true
}

func isPush(in *ir.Instr) bool { return in.Op == ir.OpPush || in.Op == ir.OpStore }
func isPop(in *ir.Instr) bool  { return in.Op == ir.OpPop || in.Op == ir.OpLoad }

// unwatched is the part of a tracer that sees nothing.
type unwatched struct{}

func (unwatched) Enter(*ir.Block, engine.Frame)  {}
func (unwatched) Leave(*ir.Block, engine.Frame)  {}
func (unwatched) Before(*ir.Instr, engine.Frame) {}
func (unwatched) After(*ir.Instr, engine.Frame)  {}
