package lower

// A failed assertion says what it compared, and where its loops had got to:
//
//	assertion failed: too large (err is 0.5, tol is 0.001, i is 7)

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A remark is the user's message. Its values are computed only if it is needed.
type remark struct {
	format   string
	template *format.Template
	values   []syntax.Expr
}

// A detail is a value that a failure shows under the text that gave it.
type detail struct {
	text string
	Value
}

// remarkFrom makes a remark of the message that assert or todo is given, if any.
func remarkFrom(args []syntax.Expr) *remark {
	if len(args) == 0 {
		return nil
	}
	if literal, ok := args[0].(*syntax.String); ok {
		return &remark{format: withBracesDoubled(literal.Value), template: &format.Template{Tail: literal.Value}}
	}
	return &remark{"{}", &format.Template{Holes: []format.Hole{{}}, Positional: 1}, args[:1]}
}

func withBracesDoubled(text string) string {
	return strings.NewReplacer("{", "{{", "}", "}}").Replace(text)
}

func (l *Lowerer) assert(cond syntax.Expr, r *remark, details ...detail) {
	if x, ok := cond.(*syntax.Binary); ok && x.Op == syntax.And {
		l.assert(x.X, r, details...)
		l.assert(x.Y, r, details...)
	} else if ok && x.Op == syntax.Or {
		holds, more := l.examined(x.X)
		l.Branch(holds, UnitValue, func() Value {
			l.assert(x.Y, r, slices.Concat(details, more)...)
			return UnitValue()
		})
	} else {
		holds, more := l.examined(cond)
		l.report(holds, "assertion failed", r, slices.Concat(details, more))
	}
}

// examined lowers a condition, and gives what it compares.
func (l *Lowerer) examined(cond syntax.Expr) (holds *ir.Value, details []detail) {
	switch x := cond.(type) {
	case *syntax.Unary:
		holds, details = l.examined(x.X)
		return l.not(holds), details
	case *syntax.Binary:
		if !x.Op.IsComparison() {
			break
		}
		for i, side := range []syntax.Expr{x.X, x.Y} {
			l.evaluated[side] = l.Expr(side)
			defer delete(l.evaluated, side)
			if text := fault.Brief(side); text == "…" || isLiteral(side) {
				details = append(details, detail{[]string{"the left side", "the right side"}[i], l.evaluated[side]})
			} else {
				details = append(details, detail{text, l.evaluated[side]})
			}
		}
	}
	return l.Expr(cond).Only(), details
}

func isLiteral(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Int, *syntax.Float, *syntax.Bool, *syntax.String:
		return true
	case *syntax.Unary:
		return isLiteral(x.X)
	case *syntax.Array:
		return !slices.ContainsFunc(x.Elems, func(elem syntax.Expr) bool { return !isLiteral(elem) })
	}
	return false
}

// report ends the run with a message, unless holds.
func (l *Lowerer) report(holds *ir.Value, headline string, r *remark, details []detail) {
	details = append(details, l.loopVariables()...)
	seen := lists.Set[string]{}
	details = slices.DeleteFunc(details, func(d detail) bool {
		_, again := seen[d.text]
		seen[d.text] = struct{}{}
		return again || l.Func.Builtin
	})
	if (r == nil || len(r.values) == 0) && !slices.ContainsFunc(details, func(d detail) bool { return d.Type.Form != typing.ScalarForm }) {
		if r != nil {
			headline += ": " + WithoutHoles(r.template.Tail)
		}
		if len(details) > 0 {
			headline += " (" + strings.Join(lists.Map(details, func(d detail) string { return WithoutHoles(d.text) + " is {}" }), ", ") + ")"
		}
		l.B.Assert(holds, headline, "", lists.Map(details, func(d detail) *ir.Value { return d.Only() })...)
		return
	}
	// Only the host can write values that are not scalars.
	l.Branch(holds, UnitValue, func() Value {
		args := []Value{{Type: typing.TextOf(headline)}, {Type: typing.TextOf("")}}
		if r != nil {
			args[0].Type, args[1].Type = typing.TextOf(headline+": "), typing.TextOf(r.format)
			args = append(args, lists.Map(r.values, l.Expr)...)
		}
		return l.Host("panic", ir.Fallible, withDetails(args, details), typing.TupleOf())
	})
}

// loopVariables are the numbers that say how far the loops around this code have got.
func (l *Lowerer) loopVariables() (details []detail) {
	for _, loop := range l.openLoops {
		for _, v := range loop.info.Counters {
			if l.Get(v).Type != nil && l.Get(v).Type.Form == typing.ScalarForm {
				details = append(details, detail{v.Name, l.Get(v)})
			}
		}
	}
	return details
}

// withDetails adds to the arguments of a host call a text and a value for each detail.
func withDetails(args []Value, details []detail) []Value {
	for _, d := range details {
		args = append(args, Value{Type: typing.TextOf(d.text)}, d.Value)
	}
	return args
}

func (l *Lowerer) assertClose(args []Value) Value {
	if len(args) == 3 {
		args[2] = Leaf(l.Convert(args[2].Only(), ir.F64))
	}
	return l.Host("assert_close", ir.Fallible, withDetails(args, l.loopVariables()), typing.TupleOf())
}
