package lang

// An enum is lowered as a struct: a tag that says which variant it is, and then
// the fields of every variant. Those of the other variants are zero.
//
//	Shape::Rect { w, h }   =>   tag 1, Circle.0 0.0, Rect.w w, Rect.h h
//
// So each field has leaves of its own, and the derivative of an enum is an enum with the same tag.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// variantIndex is the part of an enum that holds the variant of this name, or -1.
func variantIndex(t *typ, name string) int {
	if !t.is(enumForm) {
		return -1
	}
	if k := slices.Index(t.find().fields[1:], name); k >= 0 {
		return 1 + k
	}
	return -1
}

// tagOf is the tag of the variant in part k.
func tagOf(k int) *ir.Value { return ir.Index(k - 1) }

func (t *typ) holdsEnum() bool {
	t = t.find()
	return t.form == enumForm || t.form != funcForm && slices.ContainsFunc(t.parts, (*typ).holdsEnum)
}

// constructor is the type of a name that makes a value of type whole: a variant, or
// a tuple struct. It is a function of the fields, or if there are none the value itself.
func (c *checker) constructor(x *syntax.Name, whole, made *typ) *typ {
	made = made.find()
	if !made.positional {
		fail(x.Span(), "make one with "+template(made), "%s is a struct, not a value", made.name)
	}
	c.constructors[x] = struct{}{}
	if len(made.parts) == 0 {
		return whole
	}
	c.refuseFunctionsIn(x.Span(), whole)
	return funcType(whole, made.parts...)
}

func (c *checker) refuseFunctionsIn(at ir.Span, t *typ) {
	c.afterwards(func() {
		if t.is(enumForm) && t.holdsFunc() {
			refuseFunctionVariant(at)
		}
	})
}

func refuseFunctionVariant(at ir.Span) {
	fail(at, "give each function a variant of its own, and call it in a match", "an enum cannot hold a function: which code a function is must be known at compile time")
}

// bareVariant is the enum that has a variant of this name, if there is just one. So Some needs no Option::.
func (c *checker) bareVariant(x *syntax.Name) *typ {
	var owners []*definition
	if !c.typeScope.standard {
		for _, def := range c.world.names {
			if e, ok := def.record.(*syntax.Enum); ok && slices.ContainsFunc(e.Variants, func(v *syntax.Struct) bool { return v.Name.Name == x.Name }) {
				owners = append(owners, def)
			}
		}
	}
	if (x.Name == "Some" || x.Name == "None") && (len(owners) != 1 || owners[0].name != "Option") {
		return c.standardType("Option", c.fresh(anything))
	}
	if len(owners) != 1 {
		return nil
	}
	return c.annotation(syntax.At(x.Span(), &syntax.NamedType{Name: owners[0].name}))
}

// constructed is the type that a struct literal or pattern names, and the struct that has its fields.
func (c *checker) constructed(x *syntax.Name) (whole, made *typ) {
	switch {
	case x.Qualifier != "":
		whole = c.ownerOf(x)
	case c.typeScope.params[x.Name] == nil && c.typeDefinition(x.Name) == nil:
		whole = c.bareVariant(x)
	}
	if whole != nil {
		k := variantIndex(whole, x.Name)
		if k < 0 {
			c.unknownMember(x, whole)
		}
		return whole, whole.find().parts[k].find()
	}
	whole = c.annotation(syntax.At(x.Span(), &syntax.NamedType{Name: x.Name, Args: x.TypeArgs})).find()
	if whole.form == enumForm {
		fail(x.Span(), "name one of its variants: "+variantNames(whole), "%s is an enum, not a struct", whole)
	} else if whole.form != structForm {
		fail(x.Span(), "", "%s is %s, not a struct", x.Name, describe(whole))
	}
	return whole, whole
}

// construct makes a struct of its fields, or the named variant of an enum.
func construct(t *typ, name string, fields []value) value {
	k := variantIndex(t, name)
	if k < 0 {
		return assemble(t, fields)
	}
	parts := mapped(t.parts, func(part *typ) value { return value{part, mapped(part.leaves(), ir.Zero)} })
	parts[0], parts[k] = leaf(tagOf(k)), assemble(t.parts[k], fields)
	return assemble(t, parts)
}

func (l *lowerer) isVariant(v value, k int) *ir.Value {
	if tag := v.leaves[0]; tag.IsConst() {
		return ir.BoolConst(sameLeaf(tag, tagOf(k)))
	}
	return l.b.Binary(ir.OpEq, v.leaves[0], tagOf(k))
}

// ifVariant lets change give new values for some state if v is its variant k. It cannot jump.
func (l *lowerer) ifVariant(v value, k int, state []*ir.Value, change func() []*ir.Value) []*ir.Value {
	outer := l.b.Block
	in := l.b.If(l.isVariant(v, k), func(b *ir.Builder) []*ir.Value {
		l.b.Block = b.Block
		return change()
	}, func(*ir.Builder) []*ir.Value { return slices.Clone(state) })
	l.b.Block = outer
	return slices.Clone(in.Results)
}

// foldVariant is foldFloats for an enum.
func (l *lowerer) foldVariant(v value, state []*ir.Value, visit func(x *ir.Value, state []*ir.Value) []*ir.Value) []*ir.Value {
	for k, variant := range v.parts() {
		if variant.t.holdsFloat() {
			state = l.ifVariant(v, k, state, func() []*ir.Value { return l.foldFloats(variant, slices.Clone(state), visit) })
		}
	}
	return state
}

// refillVariant is refill for an enum.
func (l *lowerer) refillVariant(v value, at *ir.Value, float func(at *ir.Value, kind ir.Kind) *ir.Value) (value, *ir.Value) {
	parts := v.parts()
	for k, variant := range parts {
		if variant.t.holdsFloat() {
			results := l.ifVariant(v, k, append(slices.Clone(variant.leaves), at), func() []*ir.Value {
				filled, next := l.refill(variant, at, float)
				return append(slices.Clone(filled.leaves), next)
			})
			last := len(results) - 1
			parts[k], at = value{variant.t, results[:last:last]}, results[last]
		}
	}
	return assemble(v.t, parts), at
}

// activeFloatCount is floatCount for a value that holds enums.
func (l *lowerer) activeFloatCount(v value) *ir.Value {
	return l.foldFloats(v, []*ir.Value{ir.Index(0)}, func(_ *ir.Value, n []*ir.Value) []*ir.Value {
		return []*ir.Value{l.plus(n[0], ir.Index(1))}
	})[0]
}

// labels marks the leaves of t that a derivative keeps as they are: tags and strings.
func (t *typ) labels() []bool {
	t = t.find()
	marks := make([]bool, 0, len(t.leaves()))
	for _, part := range t.parts {
		marks = append(marks, part.labels()...)
	}
	marks = marks[:len(t.leaves())]
	if t.form == enumForm || t.form == stringForm {
		marks[0] = true
	}
	return marks
}

// withLabelsOf is v with the tags and strings of like.
func (v value) withLabelsOf(like value) value {
	leaves := slices.Clone(v.leaves)
	for i, kept := range like.t.labels() {
		if kept {
			leaves[i] = like.leaves[i]
		}
	}
	return value{v.t, leaves}
}

// requireSameVariants checks that two values of one type, which are about to be paired float by float, have the same floats.
func (l *lowerer) requireSameVariants(a, b value, user string) {
	switch {
	case !a.t.holdsEnum() || !a.t.holdsFloat():
	case a.t.form == arrayForm:
		l.count(l.commonLength([]value{a, b}, user), nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
			l.requireSameVariants(l.element(a, i), l.element(b, i), user)
			return nil
		})
	default:
		if a.t.form == enumForm {
			l.b.Assert(l.b.Binary(ir.OpEq, a.leaves[0], b.leaves[0]), user+" pairs floats, so it needs the same variant of "+a.t.name+" on both sides", "")
		}
		for k, part := range a.parts() {
			l.requireSameVariants(part, b.part(k), user)
		}
	}
}
