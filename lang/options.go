package lang

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
)

// refuseNamed rejects `name = value` in a call of anything but a built-in that has options.
func refuseNamed(named []*syntax.FieldValue) {
	if len(named) > 0 {
		fail(named[0].Span(), "give them in order; a struct is made by P { x: 1.0 }", "the arguments of this function have no names")
	}
}

// option is the argument written as `name = …`, or nil. Its type is in checker.types.
func (u *use) option(name string) syntax.Expr {
	if u.call == nil {
		return nil
	}
	for _, arg := range u.call.Named {
		if arg.Name.Name == name {
			return arg.Value
		}
	}
	return nil
}

// options checks the arguments of a built-in that have names. The built-in's own check judges their types.
func (c *checker) options(b *builtin, u *use) {
	for _, arg := range u.call.Named {
		name := arg.Name.Name
		switch {
		case len(b.options) == 0:
			refuseNamed(u.call.Named)
		case !slices.Contains(b.options, name):
			fail(arg.Name.Span(), didYouMean(name, b.options, "it has "+strings.Join(b.options, ", ")), "%s has no argument named %s", u.name, name)
		case u.option(name) != arg.Value:
			fail(arg.Name.Span(), "remove one of them", "%s is given twice", name)
		}
		c.builtinArgument(b, arg.Value)
	}
}

// builtinArgument checks an argument of a built-in, which may want a string literal as it is written.
func (c *checker) builtinArgument(b *builtin, arg syntax.Expr) *typ {
	if s, ok := arg.(*syntax.String); ok && b.takesText {
		c.types[arg] = text(s.Value)
		return c.types[arg]
	}
	return c.expr(arg)
}

func (l *lowerer) callWithOptions(b *builtin, x *syntax.Call, t *typ) value {
	argument := l.expr
	if b.namesArrays {
		argument = l.namedSeries
	}
	args, options := mapped(x.Args, argument), map[string]value{}
	for _, arg := range x.Named {
		options[arg.Name.Name] = l.expr(arg.Value)
	}
	return b.lowerWith(l, args, options, t)
}
