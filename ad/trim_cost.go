package ad

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// Costs are counted in additions.
const (
	// savingCost is what a push and its pop are worth.
	savingCost = 8
	// conditionCost is less: until a branch has its condition, the processor can only guess.
	conditionCost      = 3
	divisionCost       = 4
	rootCost           = 6
	transcendentalCost = 40 // sin, exp and the like
	// maxSteps bounds a recomputation whose steps cost nothing.
	maxSteps = 24
)

// A recomputation is an attempt to recompute one value from what the reverse sweep has anyway.
type recomputation struct {
	t     *trimmer
	depth int // of the loops around the value
	cost  int
	steps []*ir.Value // operands first
	kinds map[*ir.Value]sourceKind
	// outer has operands from outside the loop. Saving one of those is paid once for all its trips.
	outer []*ir.Value
}

// recompute reports whether v costs less to compute again than to save.
func (r *recomputation) recompute(v *ir.Value) bool {
	limit := savingCost
	if v.Type == ir.Bool.Type() && r.depth > 0 {
		limit = conditionCost
	}
	return r.addStep(v) && r.cost <= limit
}

func (r *recomputation) addStep(v *ir.Value) bool {
	kind, operands := recomputed, []*ir.Value(nil)
	switch in := v.Def; {
	case in == nil && strideOf(v) != 0:
		kind, operands = induction, []*ir.Value{startOf(v)}
		if loop := v.Owner.Parent; loop.Op == ir.OpFor {
			operands = append(operands, loop.Args[:2]...)
		}
	case in == nil || !isRepeatable(in):
		return false
	case in.Op == ir.OpLen && !r.isAvailable(r.t.forward.same.Of(in.Args[0])):
		return false // a length is no reason to keep an array
	case r.isInvariant(in):
		kind, operands = invariant, in.Args
	default:
		operands = in.Args
		// What only the derivative wants is not computed again, but moved.
		if r.t.forward.wanted[v] && r.t.forward.depth[v.Block()] == r.depth {
			r.cost += r.t.costOf(in)
		}
	}
	r.kinds[v] = kind
	if r.cost > savingCost || len(r.kinds) > maxSteps {
		return false
	}
	for _, operand := range operands {
		if !r.addOperand(r.t.forward.same.Of(operand)) {
			return false
		}
	}
	r.steps = append(r.steps, v)
	return true
}

func (r *recomputation) addOperand(v *ir.Value) bool {
	switch {
	case r.isAvailable(v) || r.kinds[v] != undecided:
		return true
	case r.t.forward.depth[v.Block()] < r.depth && (!v.Type.IsArray() || r.t.forward.isFresh(v)):
		r.outer = append(r.outer, v)
		return true
	}
	return r.addStep(v)
}

// isAvailable reports whether using v adds nothing to the tape. An array that is saved
// for one use may be saved on a rare path only, so it does not count unless it is fresh.
func (r *recomputation) isAvailable(v *ir.Value) bool {
	kind := r.t.kindOf(v)
	return kind != undecided && (kind != saved || !v.IsArray() || r.t.forward.isFresh(v))
}

// isInvariant reports whether in does the same in each trip of its loop, so that the optimiser will hoist it.
func (r *recomputation) isInvariant(in *ir.Instr) bool {
	loop := in.Parent.Parent
	return loop != nil && loop.Op.IsLoop() && !slices.ContainsFunc(in.Args, func(arg *ir.Value) bool {
		arg = r.t.forward.same.Of(arg)
		return arg.Block() == in.Parent && r.t.kindOf(arg) != invariant
	})
}

func (t *trimmer) costOf(in *ir.Instr) int {
	switch {
	case in.Op == ir.OpCall:
		return t.builtinCost(in)
	case in.Op == ir.OpDiv || in.Op == ir.OpRem && in.Result().Type.Kind.IsInt():
		return divisionCost
	case in.Op == ir.OpMath && in.Math == ir.Sqrt:
		return rootCost
	case in.Op == ir.OpMath && slices.Contains([]ir.Math{ir.Abs, ir.Floor, ir.Ceil, ir.Round, ir.Min, ir.Max}, in.Math):
		return 1
	case in.Op == ir.OpMath || in.Op == ir.OpRem || in.Op.IsLoop():
		return transcendentalCost
	case in.Op == ir.OpCopy || in.Op == ir.OpDetach || in.Op == ir.OpSparse || in.Op == ir.OpGlobal:
		return 0
	}
	return 1
}

// builtinCost is the cost of a built-in's body, with the call's constants folded into it: x ** 2 is cheap.
func (t *trimmer) builtinCost(call *ir.Instr) int {
	body, err := t.d.expander.specialise(call.Callee, call.Args)
	if err != nil {
		return transcendentalCost
	}
	cost := 0
	for in := range body.Body.All() {
		cost += t.costOf(in)
	}
	return cost
}
