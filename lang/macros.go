package lang

import (
	"strings"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// failures are the macros that end the run, with what each says first.
var failures = map[string]string{"panic": "panicked", "todo": "not written yet", "unimplemented": "not written yet", "unreachable": "reached code marked unreachable"}

func (c *checker) macro(x *syntax.Macro) *typ {
	before := c.diverged
	if x.Condition != nil {
		c.condition(x.Condition)
		before = c.diverged
	}
	values := mapped(x.Values, c.expr)
	for _, h := range x.Template.Holes {
		for _, amount := range []format.Amount{h.Width, h.Precision} {
			if amount.IsValue {
				c.integer(x.Values[amount.N], "a width or precision")
			}
		}
		if h.Verb != "" && strings.Contains("xXbo", h.Verb) && !c.narrow(values[h.Value].core(), integers) {
			fail(x.Values[h.Value].Span(), "", "{:%s} writes an integer, but this is %s", h.Verb, describe(values[h.Value]))
		}
	}
	switch {
	case x.Condition != nil:
		c.diverged = before
	case x.Name == "format":
		return stringType()
	case failures[x.Name] != "":
		return c.diverge()
	}
	return tupleOf()
}

func (l *lowerer) macro(x *syntax.Macro, t *typ) value {
	switch {
	case x.Condition != nil:
		l.assert(x.Condition, l.remarkOf(x))
		return unitValue()
	case failures[x.Name] != "":
		l.report(ir.BoolConst(false), failures[x.Name], l.remarkOf(x), nil)
		l.jump() // no run gets here, so it does not matter where to
	}
	args := append([]value{{t: text(x.Format)}}, mapped(x.Values, l.expr)...)
	switch x.Name {
	case "format":
		return l.host("format", ir.Fallible, args, t)
	case "print":
		return l.host("print_text", ir.Output, args, t)
	case "eprint":
		return l.host("eprintln", ir.Output, args, t)
	}
	return l.host(x.Name, ir.Output, args, t)
}

// remarkOf is the message that an assertion or a panic was given, or nil.
func (l *lowerer) remarkOf(x *syntax.Macro) *remark {
	if x.Format == "" {
		return nil
	}
	return &remark{x.Format, x.Template, x.Values}
}
