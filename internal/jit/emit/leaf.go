package emit

// A leaf is a loop with no loop or call inside, which is where programs spend
// their time. This file finds what its trips have in common: what they all compute
// alike, which integers move in equal steps, and so which accesses walk through
// an array. strip.go then checks all that once for many trips.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// Limits on size, in instructions of the IR, which keep compiling quick.
const (
	versioningBudget = 16_000 // that copies of loop bodies may add to a module
	largestLeaf      = 1_000
	mostInlinedMaths = 4
)

// largestGroup is the most trips that are written out together.
const largestGroup = fewestInLanes - 1

type leaf struct {
	*loop
	e      *function
	instrs []*ir.Instr // all within the body

	// hoisted instructions give the same on every trip, and run before the first.
	hoisted map[*ir.Instr]bool
	// steps has the integers that change by the same amount on every trip.
	steps    map[*ir.Value]step
	changed  map[*family]bool
	streams  []*stream
	accesses map[*ir.Instr]*access
	columns  []*ir.Instr
	tapes    []*tapeUse
	// The families that accesses outside any stream need unshared, or not hashed.
	unshared, dense []*family

	// versioned marks a leaf whose fast trips rest on checks that may fail.
	versioned    bool
	inlinesMaths bool
	// The trips in a group: of scalars, in lanes, and of the short cut. Those two may be 0.
	unroll, laneUnroll, shortUnroll int
	stages                          map[*ir.Instr]stage // nil unless trips run in pairs
	splats                          map[*ir.Value]wasm.Expr
}

// A step is n, if it is known before the program runs.
type step struct {
	n     int64
	known bool
}

// planLeaf returns nil unless l is a leaf that is small enough to copy.
func (e *function) planLeaf(l *loop) *leaf {
	p := &leaf{
		loop: l, e: e, hoisted: map[*ir.Instr]bool{}, changed: map[*family]bool{},
		steps: map[*ir.Value]step{l.body.Counter(): {l.direction, true}}, accesses: map[*ir.Instr]*access{},
	}
	formulas := 0
	for in := range l.body.All() {
		if in.Op.IsLoop() || in.Op == ir.OpCall || len(p.instrs) == largestLeaf {
			return nil
		}
		p.instrs = append(p.instrs, in)
		switch {
		case isWrite(in):
			p.changed[e.familyOf(in.Result())] = true
		case isPush(in) || isPop(in):
			p.noteTape(in)
		case in.Op == ir.OpMath && !isInstruction(in.Math):
			formulas++
		}
	}
	// The last half of the budget is kept for the loops within loops.
	if e.m.spare <= 0 || e.m.spare <= versioningBudget/2 && l.nesting() == 0 {
		return nil
	}
	p.findInductions()
	for _, in := range p.instrs {
		if p.canHoist(in) {
			p.hoisted[in] = true
			p.versioned = p.versioned || mayFail(in)
		} else {
			p.findStep(in)
		}
	}
	p.findStreams()
	p.versioned = p.versioned || len(p.streams)+len(p.unshared)+len(p.dense) > 0
	p.inlinesMaths = formulas <= mostInlinedMaths
	p.chooseUnrolling()
	e.m.spare -= loopSize + len(p.instrs)*(p.unroll+p.laneUnroll+p.shortUnroll+1)
	return p
}

func mayFail(in *ir.Instr) bool {
	return in.Op == ir.OpGet || in.Op == ir.OpAssert || in.Op == ir.OpSameShape || dividesIntegers(in)
}

// isSettled reports whether f is there before the first trip.
func (l *leaf) isSettled(f *family) bool {
	return f.founder == nil || l.isOutside(f.founder)
}

func (l *leaf) isOutside(v *ir.Value) bool {
	return v.IsConst() || l.hoisted[v.Def] || !l.body.Encloses(v.Block())
}

func (l *leaf) isInvariant(v *ir.Value) bool {
	if v.Type.IsArray() {
		f := l.e.familyOf(v)
		return l.isSettled(f) && !l.changed[f]
	}
	return l.isOutside(v)
}

func (l *leaf) isCounted(in *ir.Instr) bool {
	retain, release := l.e.plan.After(in)
	return len(l.e.plan.Before(in))+len(retain)+len(release) > 0
}

func isIndexArithmetic(in *ir.Instr) bool {
	op := in.Op
	return (op == ir.OpAdd || op == ir.OpSub || op == ir.OpMul || op == ir.OpNeg || op == ir.OpCopy) && in.Result().Type == ir.I64.Type()
}

func (l *leaf) canHoist(in *ir.Instr) bool {
	if l.isCounted(in) || slices.ContainsFunc(in.Args, func(v *ir.Value) bool { return !l.isInvariant(v) }) {
		return false
	}
	switch {
	case isIndexArithmetic(in) || in.Op == ir.OpLen:
		return true
	case in.Parent != l.body:
		return false
	case in.Op == ir.OpGlobal:
		return !l.e.m.globals[in.Global].lazy
	case in.Op == ir.OpSameShape:
		return in.Args[0].Type.Rank == 1
	}
	return in.Op.IsScalar() || isRead(in) || in.Op == ir.OpAssert
}

// findInductions finds the carries to which every trip adds a constant.
func (l *leaf) findInductions() {
	for i, carry := range l.body.Carried() {
		if carry.Type != ir.I64.Type() {
			continue
		}
		if base, offset := split(l.body.Yield[i]); base == carry {
			l.steps[carry] = step{offset, true}
		}
	}
}

func (l *leaf) stepOf(v *ir.Value) (step, bool) {
	if l.isInvariant(v) {
		return step{0, true}, true
	}
	s, ok := l.steps[v]
	return s, ok
}

func (l *leaf) findStep(in *ir.Instr) {
	if !isIndexArithmetic(in) {
		return
	}
	x, y := in.Args[0], in.Last()
	if in.Op == ir.OpMul && l.isInvariant(x) {
		x, y = y, x
	}
	first, ok := l.stepOf(x)
	second, okToo := l.stepOf(y)
	if !ok || !okToo {
		return
	}
	known := first.known && second.known
	switch in.Op {
	case ir.OpCopy:
		l.steps[in.Result()] = first
	case ir.OpNeg:
		l.steps[in.Result()] = step{-first.n, known}
	case ir.OpAdd:
		l.steps[in.Result()] = step{first.n + second.n, known}
	case ir.OpSub:
		l.steps[in.Result()] = step{first.n - second.n, known}
	case ir.OpMul:
		if l.isInvariant(y) {
			l.steps[in.Result()] = step{first.n * y.Int(), known && y.IsConst()}
		}
	}
}

// maxOffset bounds the constant parts of indices, so that sums of them cannot overflow.
const maxOffset = 1 << 10

// split writes the index v as base + offset. The base of a small constant is nil.
func split(v *ir.Value) (base *ir.Value, offset int64) {
	isSmall := func(c *ir.Value) bool { return c.IsConst() && -maxOffset < c.Int() && c.Int() < maxOffset }
	for -maxOffset < offset && offset < maxOffset {
		in := v.Def
		switch {
		case isSmall(v):
			return nil, offset + v.Int()
		case in == nil:
			return v, offset
		case own.IsAlias(in):
			v = in.Args[0]
		case in.Op == ir.OpAdd && isSmall(in.Args[0]):
			v, offset = in.Args[1], offset+in.Args[0].Int()
		case in.Op == ir.OpAdd && isSmall(in.Args[1]):
			v, offset = in.Args[0], offset+in.Args[1].Int()
		case in.Op == ir.OpSub && isSmall(in.Args[1]):
			v, offset = in.Args[0], offset-in.Args[1].Int()
		default:
			return v, offset
		}
	}
	return v, offset
}

// endsAsPlanned reports whether a strip always makes all the trips that it was admitted for.
func (l *leaf) endsAsPlanned() bool { return l.counted() && len(l.columns) == 0 }

// chooseUnrolling runs several trips at once where that saves checks of addresses, or fills lanes.
func (l *leaf) chooseUnrolling() {
	l.unroll = 1
	if !l.endsAsPlanned() {
		return
	}
	walks := slices.ContainsFunc(l.streams, func(s *stream) bool { return s.step.known && s.step.n != 0 }) ||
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
