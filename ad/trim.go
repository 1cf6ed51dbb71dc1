package ad

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// Stage 5, trimming, makes the tape as small as is worth it. A push and a pop cost memory,
// and in a long loop a trip to main memory; many values can be had for less:
//
//	for i { k = 2*x; push k; push i }             for i { k = 2*x }
//	for i′ rev { i″ = pop; k′ = pop; … }    =>    for i′ rev { k′ = 2*x; … }
//
// Recomputing one value may need another that was not on the tape before, and inlining
// moves values to other blocks. Pushes and pops must still mirror each other afterwards.
// So trim does not edit the tape: it takes it out, and has stage 4 insert a new one.
// The first tape is not wasted, since it is what --save all runs and what :tape shows.
func (d *derivative) trim() {
	if d.expander.options.SaveAll {
		return
	}
	slots := d.slots
	d.removeTape()
	// Inline small callees (trim_inline.go): what a callee has to save, its caller often still has.
	d.inlineHalves()

	// Decide, for each value that the reverse sweep needs, whether to save it or to recompute it (trim_cost.go).
	t := newTrimmer(d)
	t.passed = d.passParams(func(param *ir.Value) bool { return !param.Type.IsArray() && !param.IsTape() })
	t.decideAll()
	// Write the recomputations. What is still out of scope after that goes on the new tape.
	d.bringIntoScope(nil, t.obtain)
	d.removeDead()
	d.placeRecalls()
	d.insertTape()
	t.recordFates(slots)
}

// A trimmer decides how the reverse sweep gets each value of the forward sweep.
type trimmer struct {
	d       *derivative
	forward *forwardSweep
	passed  rewrite.Substitution // the parameters that a reverse half gets from its caller
	sources map[*ir.Value]source
}

// A source is where the reverse sweep gets a value.
type source struct {
	kind  sourceKind
	steps []*ir.Value // what has to be recomputed for it, besides what others need
}

type sourceKind uint8

const (
	undecided sourceKind = iota
	inScope              // a constant, or a value of the root's own body
	argument             // a parameter that the caller passes again
	counter              // of a loop, whose twin counts too
	induction            // a carry that goes up by a constant
	invariant            // the same in every trip
	recomputed
	saved
)

func newTrimmer(d *derivative) *trimmer {
	return &trimmer{d: d, forward: surveyForward(d), sources: map[*ir.Value]source{}}
}

// decideAll goes through the needed values in the order they are computed, so that
// each can build on those before it.
func (t *trimmer) decideAll() {
	needed := map[*ir.Value]bool{}
	for _, f := range t.d.secondSweep() {
		for in := range f.Body.All() {
			if in.Role == ir.Primal {
				continue
			}
			for i, arg := range in.Args {
				in.Args[i] = t.forward.same.Of(arg)
				needed[in.Args[i]] = true
			}
		}
	}
	for _, v := range t.forward.values {
		if needed[v] {
			t.decide(v)
		}
	}
}

// kindOf is undecided unless the reverse sweep can have v at no further cost.
func (t *trimmer) kindOf(v *ir.Value) sourceKind {
	switch {
	case v.IsConst() || v.Block() == t.d.root.Body:
		return inScope
	case t.passed[v] != nil:
		return argument
	case v.Owner != nil && v.Owner.Parent != nil && v == v.Owner.Counter():
		return counter
	}
	return t.sources[v].kind
}

func (t *trimmer) decide(v *ir.Value) {
	if t.kindOf(v) != undecided {
		return
	}
	r := &recomputation{t: t, depth: t.forward.depth[v.Block()], kinds: map[*ir.Value]sourceKind{}}
	if !r.recompute(v) {
		t.sources[v] = source{kind: saved}
		return
	}
	for _, operand := range r.outer {
		t.decide(operand)
	}
	for _, step := range r.steps {
		if t.kindOf(step) == undecided {
			t.sources[step] = source{kind: r.kinds[step]}
		}
	}
	t.sources[v] = source{r.kinds[v], r.steps}
}

// obtain emits what stands for v in the reverse sweep. A saved value stands for itself until it is recalled.
func (t *trimmer) obtain(b *ir.Builder, v *ir.Value, use func(*ir.Value) *ir.Value) *ir.Value {
	operand := func(v *ir.Value) *ir.Value { return use(t.forward.same.Of(v)) }
	switch t.kindOf(v) {
	case argument:
		return t.passed[v]
	case counter:
		return primed(b.Block.Counter(), v)
	case induction:
		return primed(inductionValue(b, v, strideOf(v), operand), v)
	case invariant, recomputed:
		args := lists.Map(v.Def.Args, operand)
		b.Span, b.Origin = v.Def.Span, v.Def.Origin
		again := b.Emit(v.Def.Op, args, v.Type)
		again.Attrs = v.Def.Attrs
		again.InRange = again.HasEffect() || again.InRange // it did not fail the first time
		return primed(again.Result(), v)
	}
	return v
}

// inductionValue computes a carry from the number of trips before this one.
func inductionValue(b *ir.Builder, carry *ir.Value, stride int64, operand func(*ir.Value) *ir.Value) *ir.Value {
	loop, trips := carry.Owner.Parent, b.Block.Counter()
	switch {
	case loop.Op == ir.OpFor && loop.Reverse:
		trips = b.Binary(ir.OpSub, b.Binary(ir.OpSub, operand(loop.Hi()), ir.Index(1)), trips)
	case loop.Op == ir.OpFor && !loop.Lo().IsZero():
		trips = b.Binary(ir.OpSub, trips, operand(loop.Lo()))
	}
	if stride != 1 {
		trips = b.Binary(ir.OpMul, trips, ir.IntConst(carry.Type.Kind, stride))
	}
	return b.Binary(ir.OpAdd, operand(startOf(carry)), trips)
}

func carryIndex(carry *ir.Value) int { return slices.Index(carry.Owner.Params, carry) - 1 }

func startOf(carry *ir.Value) *ir.Value { return carry.Owner.Parent.Starts()[carryIndex(carry)] }
