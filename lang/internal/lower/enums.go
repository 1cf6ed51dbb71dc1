package lower

// An enum is lowered as a struct: a tag that says which variant it is, and then
// the fields of every variant. Those of the other variants are zero.
//
//	Shape::Rect { w, h }   =>   tag 1, Circle.0 0.0, Rect.w w, Rect.h h
//
// So each field has leaves of its own, and the derivative of an enum is an enum with the same tag.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// tagOf is the tag of the variant in part k.
func tagOf(k int) *ir.Value { return ir.Index(k - 1) }

// construct makes a struct of its fields, or the named variant of an enum.
func construct(t *typing.Type, name string, fields []Value) Value {
	k := typing.VariantIndex(t, name)
	if k < 0 {
		return Assemble(t, fields)
	}
	parts := lists.Map(t.Parts, func(part *typing.Type) Value { return Value{part, lists.Map(part.Leaves(), ir.Zero)} })
	parts[0], parts[k] = Leaf(tagOf(k)), Assemble(t.Parts[k], fields)
	return Assemble(t, parts)
}

func (l *Lowerer) isVariant(v Value, k int) *ir.Value {
	if tag := v.Leaves[0]; tag.IsConst() {
		return ir.BoolConst(sameLeaf(tag, tagOf(k)))
	}
	return l.B.Binary(ir.OpEq, v.Leaves[0], tagOf(k))
}

// ifVariant lets change give new values for some state if v is its variant k. It cannot jump.
func (l *Lowerer) ifVariant(v Value, k int, state []*ir.Value, change func() []*ir.Value) []*ir.Value {
	outer := l.B.Block
	in := l.B.If(l.isVariant(v, k), func(b *ir.Builder) []*ir.Value {
		l.B.Block = b.Block
		return change()
	}, func(*ir.Builder) []*ir.Value { return slices.Clone(state) })
	l.B.Block = outer
	return slices.Clone(in.Results)
}

// ChangeParts is a tuple, struct or enum with other values for its parts. Of an enum, only the variant that it is changes.
func (l *Lowerer) ChangeParts(v Value, change func(k int) Value) Value {
	parts := v.Parts()
	for k, part := range parts {
		changed := func() []*ir.Value { return slices.Clone(change(k).Leaves) }
		if !v.Type.Is(typing.EnumForm) {
			parts[k].Leaves = changed()
		} else if part.Type.HoldsFloat() {
			parts[k].Leaves = l.ifVariant(v, k, part.Leaves, changed)
		}
	}
	return Assemble(v.Type, parts)
}

// foldVariant is foldFloats for an enum.
func (l *Lowerer) foldVariant(v Value, state []*ir.Value, visit func(x *ir.Value, state []*ir.Value) []*ir.Value) []*ir.Value {
	for k, variant := range v.Parts() {
		if variant.Type.HoldsFloat() {
			state = l.ifVariant(v, k, state, func() []*ir.Value { return l.FoldFloats(variant, slices.Clone(state), visit) })
		}
	}
	return state
}

// refillVariant is refill for an enum.
func (l *Lowerer) refillVariant(v Value, at *ir.Value, float func(at *ir.Value, kind ir.Kind) *ir.Value) (Value, *ir.Value) {
	parts := v.Parts()
	for k, variant := range parts {
		if variant.Type.HoldsFloat() {
			results := l.ifVariant(v, k, append(slices.Clone(variant.Leaves), at), func() []*ir.Value {
				filled, next := l.refill(variant, at, float)
				return append(slices.Clone(filled.Leaves), next)
			})
			last := len(results) - 1
			parts[k], at = Value{variant.Type, results[:last:last]}, results[last]
		}
	}
	return Assemble(v.Type, parts), at
}

// activeFloatCount is floatCount for a value that holds enums.
func (l *Lowerer) activeFloatCount(v Value) *ir.Value {
	return l.FoldFloats(v, []*ir.Value{ir.Index(0)}, func(_ *ir.Value, n []*ir.Value) []*ir.Value {
		return []*ir.Value{l.Plus(n[0], ir.Index(1))}
	})[0]
}

// WithLabelsOf is v with the tags and strings of like.
func (v Value) WithLabelsOf(like Value) Value {
	leaves := slices.Clone(v.Leaves)
	for i, kept := range like.Type.Labels() {
		if kept {
			leaves[i] = like.Leaves[i]
		}
	}
	return Value{v.Type, leaves}
}

// RequireSameVariants checks that two values of one type, which are about to be paired float by float, have the same floats.
func (l *Lowerer) RequireSameVariants(a, b Value, user string) {
	switch {
	case !a.Type.HoldsEnum() || !a.Type.HoldsFloat():
	case a.Type.Form == typing.ArrayForm:
		l.Count(l.CommonLength([]Value{a, b}, user), nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
			l.RequireSameVariants(l.Element(a, i), l.Element(b, i), user)
			return nil
		})
	default:
		if a.Type.Form == typing.EnumForm {
			l.B.Assert(l.B.Binary(ir.OpEq, a.Leaves[0], b.Leaves[0]), user+" pairs floats, so it needs the same variant of "+a.Type.Name+" on both sides", "")
		}
		for k, part := range a.Parts() {
			l.RequireSameVariants(part, b.Part(k), user)
		}
	}
}
