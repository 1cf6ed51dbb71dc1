package lang

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// map_floats(a, b, …, f) is a, with f of the matching floats of a, b, … in place of each of its own.
func mapFloatsBuiltin() *builtin {
	return &builtin{
		name: "map_floats", least: 2, most: anyNumber, callOnly: true, check: checkMapFloats,
		lower: func(l *lowerer, args []value, _ *typ) value {
			f, values := args[len(args)-1], args[:len(args)-1]
			for _, other := range values[1:] {
				l.requireSameVariants(values[0], other, "map_floats")
			}
			return l.mapFloats(values, f)
		},
	}
}

func checkMapFloats(c *checker, u *use) *typ {
	last, float := len(u.args)-1, c.numberIn(u, floats, true)
	if u.args[0].is(funcForm) {
		fail(u.at(0), "write map_floats(a, b, |x, y| …)", "map_floats takes its function last")
	}
	for i := 1; i < last; i++ {
		c.need(u, i, u.args[0])
	}
	c.need(u, last, funcType(float, slices.Repeat([]*typ{float}, last)...))
	return u.args[0]
}

func (l *lowerer) mapFloats(values []value, f value) value {
	first := values[0]
	inner := func(part func(value) value) value { return l.mapFloats(mapped(values, part), f) }
	switch {
	case !first.t.holdsFloat():
		return first
	case first.t.form == scalarForm:
		args := mapped(values, func(v value) value { return l.converted(v, f.t.sig.result.kind) })
		return l.converted(l.applyInPlace(f, args...), first.t.kind)
	case first.t.form == arrayForm:
		return l.tabulate(l.commonLength(values, "map_floats"), first.t.elem(), func(i *ir.Value) value {
			return inner(func(v value) value { return l.element(v, i) })
		})
	}
	parts := first.parts()
	for k, part := range parts {
		change := func() []*ir.Value { return slices.Clone(inner(func(v value) value { return v.part(k) }).leaves) }
		if first.t.form == enumForm && part.t.holdsFloat() {
			parts[k].leaves = l.ifVariant(first, k, part.leaves, change)
		} else {
			parts[k].leaves = change()
		}
	}
	return assemble(first.t, parts)
}
