package builtins

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// map_floats(a, b, …, f) is a, with f of the matching floats of a, b, … in place of each of its own.
func mapFloatsBuiltin() *builtin {
	return &builtin{
		Builtin: program.Builtin{Name: "map_floats", Least: 2, Most: program.AnyNumber, CallOnly: true},
		check:   checkMapFloats,
		lower: func(l *lower.Lowerer, args []lower.Value, _ *typing.Type) lower.Value {
			f, values := args[len(args)-1], args[:len(args)-1]
			for _, other := range values[1:] {
				l.RequireSameVariants(values[0], other, "map_floats")
			}
			return mapFloats(l, values, f)
		},
	}
}

func checkMapFloats(c *check.Checker, u *check.Use) *typing.Type {
	last, float := len(u.Args)-1, numberIn(c, u, typing.Floats, true)
	if u.Args[0].Is(typing.FuncForm) {
		fault.At(u.At(0), "write map_floats(a, b, |x, y| …)", "map_floats takes its function last")
	}
	for i := 1; i < last; i++ {
		c.Need(u, i, u.Args[0])
	}
	c.Need(u, last, typing.FuncType(float, slices.Repeat([]*typing.Type{float}, last)...))
	return u.Args[0]
}

func mapFloats(l *lower.Lowerer, values []lower.Value, f lower.Value) lower.Value {
	first := values[0]
	inner := func(part func(lower.Value) lower.Value) lower.Value { return mapFloats(l, lists.Map(values, part), f) }
	switch {
	case !first.Type.HoldsFloat():
		return first
	case first.Type.Form == typing.ScalarForm:
		args := lists.Map(values, func(v lower.Value) lower.Value { return l.Converted(v, f.Type.Sig.Result.Kind) })
		return l.Converted(l.ApplyInPlace(f, args...), first.Type.Kind)
	case first.Type.Form == typing.ArrayForm:
		return l.Tabulate(l.CommonLength(values, "map_floats"), first.Type.Elem(), func(i *ir.Value) lower.Value {
			return inner(func(v lower.Value) lower.Value { return l.Element(v, i) })
		})
	}
	return l.ChangeParts(first, func(k int) lower.Value { return inner(func(v lower.Value) lower.Value { return v.Part(k) }) })
}
