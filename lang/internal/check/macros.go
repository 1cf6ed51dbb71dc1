package check

import (
	"strings"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// Failures are the macros that end the run, with what each says first.
var Failures = map[string]string{"panic": "panicked", "todo": "not written yet", "unimplemented": "not written yet", "unreachable": "reached code marked unreachable"}

func (c *Checker) macro(x *syntax.Macro) *typing.Type {
	before := c.diverged
	if x.Condition != nil {
		c.condition(x.Condition)
		before = c.diverged
	}
	values := lists.Map(x.Values, c.expr)
	for _, h := range x.Template.Holes {
		for _, amount := range []format.Amount{h.Width, h.Precision} {
			if amount.IsValue {
				c.integer(x.Values[amount.N], "a width or precision")
			}
		}
		if h.Verb != "" && strings.Contains("xXbo", h.Verb) && !c.Narrow(values[h.Value].Core(), typing.Integers) {
			fault.At(x.Values[h.Value].Span(), "", "{:%s} writes an integer, but this is %s", h.Verb, Describe(values[h.Value]))
		}
	}
	switch {
	case x.Condition != nil:
		c.diverged = before
	case x.Name == "format":
		return typing.StringType()
	case Failures[x.Name] != "":
		return c.Diverge()
	}
	return typing.TupleOf()
}
