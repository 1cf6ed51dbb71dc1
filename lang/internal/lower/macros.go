package lower

import (
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func (l *Lowerer) macro(x *syntax.Macro, t *typing.Type) Value {
	switch {
	case x.Condition != nil:
		l.assert(x.Condition, l.remarkOf(x))
		return UnitValue()
	case check.Failures[x.Name] != "":
		l.report(ir.BoolConst(false), check.Failures[x.Name], l.remarkOf(x), nil)
		l.jump() // no run gets here, so it does not matter where to
	}
	args := append([]Value{{Type: typing.TextOf(x.Format)}}, lists.Map(x.Values, l.Expr)...)
	switch x.Name {
	case "format":
		return l.Host("format", ir.Fallible, args, t)
	case "print":
		return l.Host("print_text", ir.Output, args, t)
	case "eprint":
		return l.Host("eprintln", ir.Output, args, t)
	}
	return l.Host(x.Name, ir.Output, args, t)
}

// remarkOf is the message that an assertion or a panic was given, or nil.
func (l *Lowerer) remarkOf(x *syntax.Macro) *remark {
	if x.Format == "" {
		return nil
	}
	return &remark{x.Format, x.Template, x.Values}
}
