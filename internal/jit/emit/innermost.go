package emit

// Programs spend their time in innermost loops, which have no loop or call inside.
// This file plans one from what package loops finds: what can be computed before it,
// and which accesses walk through an array. strip.go then checks all that once for many trips.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// Limits on size, in instructions of the IR, which keep compiling quick.
const (
	versioningBudget = 16_000 // that copies of loop bodies may add to a module
	largestInnermost = 1_000
	mostInlinedMaths = 4
)

// largestGroup is the most trips that are written out together.
const largestGroup = fewestInLanes - 1

type innermost struct {
	*loop
	e      *function
	instrs []*ir.Instr // all within the body

	*loops.Analysis
	changed  map[*arrayVar]bool
	streams  []*stream
	accesses map[*ir.Instr]*access
	columns  []*ir.Instr
	tapes    []*tapeUse
	// The variables that accesses outside any stream need unshared, or not hashed.
	unshared, dense []*arrayVar

	// versioned marks an innermost loop whose fast trips rest on checks that may fail.
	versioned    bool
	inlinesMaths bool
	// The trips in a group: of scalars, in lanes, and of the short cut. Those two may be 0.
	unroll, laneUnroll, shortUnroll int
	stages                          map[*ir.Instr]stage // nil unless trips run in pairs
	splats                          map[*ir.Value]wasm.Expr
}

// planInnermost returns nil unless l is an innermost loop that is small enough to copy.
func (e *function) planInnermost(l *loop) *innermost {
	p := &innermost{loop: l, e: e, changed: map[*arrayVar]bool{}, accesses: map[*ir.Instr]*access{}}
	formulas := 0
	for in := range l.body.All() {
		if in.Op.IsLoop() || in.Op == ir.OpCall || len(p.instrs) == largestInnermost {
			return nil
		}
		p.instrs = append(p.instrs, in)
		switch {
		case own.IsWrite(in):
			p.changed[e.varOf(in.Result())] = true
		case IsPush(in) || isPop(in):
			p.noteTape(in)
		case in.Op == ir.OpMath && !IsInstruction(in.Math):
			formulas++
		}
	}
	// The last half of the budget is kept for the loops within loops.
	if e.m.spare <= 0 || e.m.spare <= versioningBudget/2 && l.nesting() == 0 {
		return nil
	}
	p.Analysis = loops.Analyse(l.Instr, p.canHoist)
	p.versioned = slices.ContainsFunc(p.instrs, func(in *ir.Instr) bool { return p.IsHoisted(in) && mayFail(in) })
	p.findStreams()
	p.versioned = p.versioned || len(p.streams)+len(p.unshared)+len(p.dense) > 0
	p.inlinesMaths = formulas <= mostInlinedMaths
	p.chooseUnrolling()
	e.m.spare -= loopSize + len(p.instrs)*(p.unroll+p.laneUnroll+p.shortUnroll+1)
	return p
}

func mayFail(in *ir.Instr) bool {
	return in.Op == ir.OpGet || in.Op == ir.OpAssert || in.Op == ir.OpSameShape || DividesIntegers(in)
}

// isSettled reports whether f is there before the first trip.
func isSettled(a *loops.Analysis, f *arrayVar) bool {
	return f.representative == nil || a.IsInvariant(f.representative)
}

func (l *innermost) canHoist(a *loops.Analysis, in *ir.Instr) bool {
	varies := func(v *ir.Value) bool { return v.IsArray() && (!isSettled(a, l.e.varOf(v)) || l.changed[l.e.varOf(v)]) }
	if l.e.plan.Counts(in) || slices.ContainsFunc(in.Args, varies) {
		return false
	}
	switch {
	case loops.IsAffine(in) || in.Op == ir.OpLen:
		return true
	case in.Parent != l.body:
		return false
	case in.Op == ir.OpGlobal:
		return !l.e.m.globals[in.Global].lazy
	case in.Op == ir.OpSameShape:
		return in.Args[0].Type.Rank == 1
	}
	return in.Op.IsScalar() || own.IsRead(in) || in.Op == ir.OpAssert
}

// endsAsPlanned reports whether a strip always makes all the trips that it was admitted for.
func (l *innermost) endsAsPlanned() bool { return l.counted() && len(l.columns) == 0 }

// chooseUnrolling runs several trips at once where that saves checks of addresses, or fills lanes.
func (l *innermost) chooseUnrolling() {
	l.unroll = 1
	if !l.endsAsPlanned() {
		return
	}
	walks := slices.ContainsFunc(l.streams, func(s *stream) bool { return s.step.Known && s.step.N != 0 }) ||
		slices.ContainsFunc(l.tapes, func(use *tapeUse) bool { return use.regular })
	branches := slices.ContainsFunc(l.instrs, func(in *ir.Instr) bool { return in.Op == ir.OpIf })
	if l.stages = l.planPairs(); l.stages != nil {
		if l.laneUnroll = 2; l.cost <= 32 {
			l.laneUnroll = 4
		}
	}
	// Lanes leave only short loops to the scalars, and those matter only if they run often.
	if !walks || branches || l.stages != nil && l.e.isRoot && l.Parent.Parent == nil {
		return
	}
	if l.cost > 24 {
		if l.cost <= 64 && l.stages == nil {
			l.unroll = 2
		}
		return
	}
	l.unroll = 4
	if l.nesting() < 2 || slices.ContainsFunc(l.streams, l.mayEndEarly) {
		return
	}
	if l.shortUnroll = 4; l.cost <= 10 {
		l.shortUnroll = largestGroup
	}
	if l.stages != nil {
		l.unroll = 1
	}
}
