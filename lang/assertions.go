package lang

// A failed assertion says what it compared, and where its loops had got to:
//
//	assertion failed: too large (err is 0.5, tol is 0.001, i is 7)

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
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
	value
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

func (l *lowerer) assert(cond syntax.Expr, r *remark, details ...detail) {
	if x, ok := cond.(*syntax.Binary); ok && x.Op == syntax.And {
		l.assert(x.X, r, details...)
		l.assert(x.Y, r, details...)
	} else if ok && x.Op == syntax.Or {
		holds, more := l.examined(x.X)
		l.branch(holds, unitValue, func() value {
			l.assert(x.Y, r, slices.Concat(details, more)...)
			return unitValue()
		})
	} else {
		holds, more := l.examined(cond)
		l.report(holds, "assertion failed", r, slices.Concat(details, more))
	}
}

// examined lowers a condition, and gives what it compares.
func (l *lowerer) examined(cond syntax.Expr) (holds *ir.Value, details []detail) {
	switch x := cond.(type) {
	case *syntax.Unary:
		holds, details = l.examined(x.X)
		return l.not(holds), details
	case *syntax.Binary:
		if !x.Op.IsComparison() {
			break
		}
		for i, side := range []syntax.Expr{x.X, x.Y} {
			l.evaluated[side] = l.expr(side)
			defer delete(l.evaluated, side)
			if text := brief(side); text == "…" {
				details = append(details, detail{[]string{"the left side", "the right side"}[i], l.evaluated[side]})
			} else if !isLiteral(side) {
				details = append(details, detail{text, l.evaluated[side]})
			}
		}
	}
	return l.expr(cond).only(), details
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
func (l *lowerer) report(holds *ir.Value, headline string, r *remark, details []detail) {
	details = append(details, l.loopVariables()...)
	seen := set[string]{}
	details = slices.DeleteFunc(details, func(d detail) bool {
		_, again := seen[d.text]
		seen[d.text] = struct{}{}
		return again || l.fn.Builtin
	})
	if (r == nil || len(r.values) == 0) && !slices.ContainsFunc(details, func(d detail) bool { return d.t.form != scalarForm }) {
		if r != nil {
			headline += ": " + withoutHoles(r.template.Tail)
		}
		if len(details) > 0 {
			headline += " (" + strings.Join(mapped(details, func(d detail) string { return withoutHoles(d.text) + " is {}" }), ", ") + ")"
		}
		l.b.Assert(holds, headline, "", mapped(details, func(d detail) *ir.Value { return d.only() })...)
		return
	}
	// Only the host can write values that are not scalars.
	l.branch(holds, unitValue, func() value {
		args := []value{{t: text(headline)}, {t: text("")}}
		if r != nil {
			args[0].t, args[1].t = text(headline+": "), text(r.format)
			args = append(args, mapped(r.values, l.expr)...)
		}
		return l.host("panic", ir.Fallible, withDetails(args, details), tupleOf())
	})
}

// loopVariables are the numbers that say how far the loops around this code have got.
func (l *lowerer) loopVariables() (details []detail) {
	for _, loop := range l.flow.loops {
		for _, v := range loop.info.counters {
			if l.get(v).t != nil && l.get(v).t.form == scalarForm {
				details = append(details, detail{v.name, l.get(v)})
			}
		}
	}
	return details
}

// withDetails adds to the arguments of a host call a text and a value for each detail.
func withDetails(args []value, details []detail) []value {
	for _, d := range details {
		args = append(args, value{t: text(d.text)}, d.value)
	}
	return args
}

func (l *lowerer) assertClose(args []value) value {
	if len(args) == 3 {
		args[2] = leaf(l.convert(args[2].only(), ir.F64))
	}
	return l.host("assert_close", ir.Fallible, withDetails(args, l.loopVariables()), tupleOf())
}
