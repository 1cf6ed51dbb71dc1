package builtins

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"

	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// extendReductions makes the prelude's functions of a flat array cover any value.
func extendReductions(all map[string]*builtin) {
	for _, name := range []string{"sum", "prod", "mean", "variance", "minimum", "maximum", "norm", "logsumexp"} {
		b := all[name]
		b.Reduces = true
		b.check = func(c *check.Checker, u *check.Use) *typing.Type { return numberIn(c, u, b.Allowed, false) }
		b.lower = func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
			switch {
			case name == "sum":
				return total(l, args[0], t)
			case name == "mean" && args[0].Type.Rank() > 1:
				return lower.Leaf(l.B.Binary(ir.OpDiv, total(l, args[0], t).Only(), l.Convert(l.FloatCount(args[0]), t.Kind)))
			}
			return l.LibraryCall(name, t.Kind, numbers(l, args[0], t.Kind))
		}
	}
}

// numberIn is the type of the numbers that a built-in finds in its first argument:
// the elements of an array of any depth, or else the widest of its floats. If
// anyData is not set, the argument must have some, and not be one number.
func numberIn(c *check.Checker, u *check.Use, allowed typing.Class, anyData bool) *typing.Type {
	t, result := data(c, u, u.Args[0]), c.Fresh(allowed)
	c.Constrain(typing.GuessArrays, func() []*typing.Type {
		if open := slices.DeleteFunc(t.Atoms(), func(t *typing.Type) bool { return !t.IsOpen() }); len(open) > 0 {
			return open
		}
		if !anyData && c.OwnsOperator(t, syntax.Add) {
			fault.At(u.Span, fmt.Sprintf("to use its +, write %[2]s.iter().sum(); for all its floats, write %[1]s(flatten(%[2]s))", u.Name, u.Text(0)),
				"%s would mix all the floats of these values, but %s has a + of its own", u.Name, t.Core())
		}
		if !t.HoldsFloat() && (allowed == typing.Floats || t.Core().IsRecord()) {
			c.PreferFloats(t)
		}
		found := typing.WidestFloat(t)
		if t.Is(typing.ArrayForm) && t.Core().Class()&allowed != 0 {
			found = t.Core()
		}
		if !anyData && (found == nil || t.IsNumber()) {
			fault.At(u.At(0), check.ConversionMend(u.Expr(0), t, typing.LeafType(ir.Type{Kind: ir.F64, Rank: max(t.Rank(), 1)})), "%s needs an array of floats, but this is %s", u.Name, check.Describe(t))
		}
		if found != nil {
			gives(c, u, found, result)
		}
		return nil
	}, func() bool {
		if t.IsOpen() {
			return c.Unify(t, typing.ArrayOf(result))
		}
		for _, atom := range t.Atoms() {
			if atom.IsOpen() {
				c.Unify(atom, result)
			}
		}
		return true
	})
	return result
}

// total is the sum of all the numbers in an array, or of all the floats in any other value.
func total(l *lower.Lowerer, v lower.Value, t *typing.Type) lower.Value {
	if v.Type.Rank() == 1 && !v.Type.Core().IsRecord() {
		return l.LibraryCall("sum", t.Kind, v)
	}
	return l.Helper("sum", t, []lower.Value{v}, func(l *lower.Lowerer, args []lower.Value) lower.Value {
		add := func(x *ir.Value, sum []*ir.Value) []*ir.Value {
			return []*ir.Value{l.B.Binary(ir.OpAdd, sum[0], l.Convert(x, t.Kind))}
		}
		sum := []*ir.Value{ir.Zero(t.Kind.Type())}
		if t.Kind.IsFloat() {
			return lower.Value{Type: t, Leaves: l.FoldFloats(args[0], sum, add)}
		}
		return lower.Value{Type: t, Leaves: l.Count(l.Length(args[0]), sum, func(i *ir.Value, sum []*ir.Value) []*ir.Value {
			return add(total(l, l.Element(args[0], i), t).Only(), sum)
		})}
	})
}

// numbers lists what a reduction covers: the elements of an array of any depth, or the floats of another value.
func numbers(l *lower.Lowerer, v lower.Value, kind ir.Kind) lower.Value {
	if kind.IsFloat() {
		return l.Flatten(v, kind)
	}
	for v.Type.Rank() > 1 {
		v = l.Helper("rows", v.Type.Elem(), []lower.Value{v}, func(l *lower.Lowerer, args []lower.Value) lower.Value {
			rows := args[0].Only()
			return lower.Leaf(l.Count(l.B.Len(rows), []*ir.Value{ir.Zero(rows.Type.At(1))}, func(i *ir.Value, all []*ir.Value) []*ir.Value {
				row := l.Read(rows, i)
				return l.Count(l.B.Len(row), all, func(j *ir.Value, all []*ir.Value) []*ir.Value {
					return []*ir.Value{l.B.Value(ir.OpAppend, row.Type, all[0], l.Read(row, j))}
				})
			})[0])
		})
	}
	return v
}
