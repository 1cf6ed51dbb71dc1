package ad

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// Activity analysis decides which values get a tangent. A value is varied if it
// depends on an input that we differentiate by, and active if a result depends on
// it too (Hascoët, Naumann and Pascual, 2005):
//
//	k = sqrt(c)      not varied
//	u = sqrt(x)      varied, but nothing uses it
//	y = k * x        active
//
// This is not only thrift. The slope of sqrt at 0 is infinite, and a tangent of
// zero times that would put a NaN in a derivative that has nothing to do with it.
// For the same reason a callee is analysed, and later linearized, once for each
// pattern of varied arguments and useful results.

const varied marks = 1

// maxVariants bounds the patterns for which the callees of one derivative are analysed.
const maxVariants = 200_000

// An activity holds the active values of one function, in one pattern.
type activity struct {
	*facts
	results []bool
	active  map[*ir.Value]bool
	callees map[*ir.Instr]*activity
	round   int

	// As with facts, the nearest call that takes no tape knows about the slots.
	keeper      *activity
	usefulSlots map[*ir.Slot]bool
}

func (a *activity) isActive(v *ir.Value) bool { return a.active[v] }

func (a *activity) mask(values []*ir.Value) []bool { return apply(values, a.isActive) }

// An analysis finds the activity of a derivative's functions.
type analysis struct {
	*derivative
	flow
	activities map[activityContext]*activity
	usesFrames bool
}

type activityContext struct {
	facts   *facts
	results string
	lender  *activity
}

// analyse returns the activity of the function being differentiated.
func (d *derivative) analyse() (*analysis, *activity) {
	an := &analysis{derivative: d, activities: map[activityContext]*activity{}}
	an.constant = func(*ir.Value) marks { return 0 }
	an.transfer = an.vary
	facts := an.solve(d.primal, apply(d.wrt, func(wanted bool) marks {
		if wanted {
			return varied
		}
		return 0
	}), an.stopped)
	for {
		before := an.changes
		an.round++
		root := an.enterUseful(nil, facts, d.outputs)
		if an.changes == before || an.stopped() {
			return an, root
		}
	}
}

func (an *analysis) stopped() bool {
	if len(an.contexts)+len(an.activities) > maxVariants {
		an.fail(tooLarge(an.primal, fmt.Sprintf("its callees would need over %d variants", maxVariants)))
	}
	an.fail(an.ctx.Err())
	return an.err != nil
}

// isActiveSlot reports whether the push or pop in needs a tangent. The answer is
// the same at both ends of a slot, or a tangent would be pushed and never popped.
func (a *activity) isActiveSlot(in *ir.Instr, t ir.Type) bool {
	return t.HasFloats() && a.keeper.usefulSlots[slotKey(in)]
}

// inputs are the operands of in whose tangents reach its result.
func inputs(in *ir.Instr) []*ir.Value {
	switch in.Op {
	case ir.OpDetach, ir.OpHost:
		return nil
	case ir.OpFit:
		return in.Args[:1] // the other only lends its shape
	}
	return in.Args
}

// vary marks the results of in that depend on a varied operand.
func (an *analysis) vary(at *facts, in *ir.Instr) {
	anyVaried := at.anyMarked(inputs(in), varied)
	if in.Op == ir.OpCall && (anyVaried || in.TakesTape()) && !an.stopped() {
		m := an.chooseMethod(at, in)
		at.methods[in] = m
		if m.target != nil {
			m.facts = an.enter(at, m.target, at.inRule || m.kind == byLinearRule, apply(m.argOf, func(i int) marks {
				if i == nowhere {
					return 0
				}
				return at.of(in.Args[i])
			}))
			for k, result := range in.Results {
				if m.yieldOf[k] != nowhere {
					at.add(result, m.facts.of(m.target.Body.Yield[m.yieldOf[k]]))
				}
			}
			return
		}
	}
	for _, result := range in.Results {
		if anyVaried && result.Type.HasFloats() {
			at.add(result, varied)
		}
	}
}

// enterUseful works back from the given results to the varied values they depend on.
func (an *analysis) enterUseful(caller *activity, f *facts, results []bool) *activity {
	context := activityContext{facts: f, results: maskKey(results)}
	if takesTape(f.f) {
		context.lender = caller.keeper
	}
	a := an.activities[context]
	if a == nil {
		a = &activity{facts: f, results: results, active: map[*ir.Value]bool{}, callees: map[*ir.Instr]*activity{}}
		if a.keeper = context.lender; a.keeper == nil {
			a.keeper, a.usefulSlots = a, map[*ir.Slot]bool{}
		}
		an.activities[context] = a
	}
	if a.round < an.round && !an.stopped() {
		a.round = an.round
		a.use(pick(f.f.Body.Yield, results)...)
		an.useBlock(a, f.f.Body)
	}
	return a
}

// use notes that values matter, and reports whether that made any active.
func (a *activity) use(values ...*ir.Value) (changed bool) {
	for _, v := range values {
		if a.of(v) == varied && !a.active[v] {
			a.active[v], changed = true, true
			a.flow.changes++
		}
	}
	return changed
}

func (an *analysis) useBlock(a *activity, block *ir.Block) {
	for _, in := range slices.Backward(block.Instrs) {
		used := slices.ContainsFunc(in.Results, a.isActive)
		switch {
		case in.Op == ir.OpIf:
			for _, arm := range in.Blocks {
				a.use(pick(arm.Yield, a.mask(in.Results))...)
				an.useBlock(a, arm)
			}
		case in.Op.IsLoop():
			an.useLoop(a, in)
		case in.Op == ir.OpPush && a.isActiveSlot(in, in.Last().Type):
			a.use(in.Last())
		case in.Op == ir.OpPop && used && !a.keeper.usefulSlots[slotKey(in)]:
			a.keeper.usefulSlots[slotKey(in)] = true
			an.changes++
		case in.Op == ir.OpCall && (used || a.methods[in].alwaysApplies(in)):
			an.useCall(a, in)
		case used:
			a.use(inputs(in)...)
		}
	}
}

// useLoop makes a carry active if its final value matters, or its value in any trip.
func (an *analysis) useLoop(a *activity, in *ir.Instr) {
	body := in.Body()
	carries := body.Carried()
	a.use(pick(carries, a.mask(in.Results[:in.Carries()]))...)
	a.use(pick(body.Yield, a.mask(carries))...)
	for again := true; again; again = a.use(pick(body.Yield, a.mask(carries))...) {
		an.useBlock(a, body)
	}
	a.use(pick(in.Starts(), a.mask(carries))...)
}

func (an *analysis) useCall(a *activity, in *ir.Instr) {
	m := a.methods[in]
	if m == nil || m.target == nil {
		a.use(in.Args...)
		return
	}
	results := make([]bool, len(m.target.Results))
	for k, result := range in.Results {
		if a.active[result] {
			results[m.yieldOf[k]] = true
		}
	}
	callee := an.enterUseful(a, m.facts, results)
	a.callees[in] = callee
	for p, param := range m.target.Params() {
		if callee.active[param] {
			a.use(in.Args[m.argOf[p]])
		}
	}
}
