package lang

import (
	"fmt"
	"slices"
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

// checkPrinting is the type of print, which takes no format.
func checkPrinting(c *checker, u *use) *typ {
	if len(u.args) == 0 || !u.args[0].is(textForm) || u.call == nil {
		return tupleOf()
	}
	template, err := format.ParseTemplate(u.args[0].name)
	if err != nil || len(template.Holes) == 0 {
		return tupleOf()
	}
	isKnown := func(name string) bool { return c.local(name) != nil || c.lookup(name) != nil }
	switch allKnown := !slices.ContainsFunc(template.Names, func(name string) bool { return !isKnown(name) }); {
	case allKnown && template.Positional == len(u.args)-1:
		c.warn(u.span, fmt.Sprintf("write println!(%s)", argumentsOf(u.call)), "print does not fill in {}, as println! does")
	case len(u.args) > 1 && template.Positional > 0:
		c.warn(u.span, `list the values in order, as in print("x =", x), or write println!("x = {:.3}", x)`, "print does not fill in {}, as println! does")
	}
	return tupleOf()
}
