package check

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// refuseNamed rejects `name = value` in a call of anything but a built-in that has options.
func refuseNamed(named []*syntax.FieldValue) {
	if len(named) > 0 {
		fault.At(named[0].Span(), "give them in order; a struct is made by P { x: 1.0 }", "the arguments of this function have no names")
	}
}

// Option is the argument written as `name = …`, or nil. Its type is in checker.types.
func (u *Use) Option(name string) syntax.Expr {
	if u.Call == nil {
		return nil
	}
	for _, arg := range u.Call.Named {
		if arg.Name.Name == name {
			return arg.Value
		}
	}
	return nil
}

// options checks the arguments of a built-in that have names. The built-in's own check judges their types.
func (c *Checker) options(b *program.Builtin, u *Use) {
	for _, arg := range u.Call.Named {
		name := arg.Name.Name
		switch {
		case len(b.Options) == 0:
			refuseNamed(u.Call.Named)
		case !slices.Contains(b.Options, name):
			fault.At(arg.Name.Span(), didYouMean(name, b.Options, "it has "+strings.Join(b.Options, ", ")), "%s has no argument named %s", u.Name, name)
		case u.Option(name) != arg.Value:
			fault.At(arg.Name.Span(), "remove one of them", "%s is given twice", name)
		}
		c.builtinArgument(b, arg.Value)
	}
}

// builtinArgument checks an argument of a built-in, which may want a string literal as it is written.
func (c *Checker) builtinArgument(b *program.Builtin, arg syntax.Expr) *typing.Type {
	if s, ok := arg.(*syntax.String); ok && b.TakesText {
		c.Types[arg] = typing.TextOf(s.Value)
		return c.Types[arg]
	}
	return c.expr(arg)
}
