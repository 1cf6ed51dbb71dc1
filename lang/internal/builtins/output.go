package builtins

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func outputBuiltins() []*builtin {
	return []*builtin{{
		Builtin: program.Builtin{Name: "print", Most: program.AnyNumber, TakesText: true},
		check:   checkPrinting,
		lower: func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
			return l.Host("print", ir.Output, args, t)
		},
	}, {
		Builtin: program.Builtin{Name: "assert", Least: 1, Most: 2, TakesText: true},
		check: func(c *check.Checker, u *check.Use) *typing.Type {
			c.Need(u, 0, typing.ScalarOf(ir.Bool))
			needTexts(c, u, 1)
			return typing.TupleOf()
		},
		lower: func(l *lower.Lowerer, args []lower.Value, _ *typing.Type) lower.Value {
			l.B.Assert(args[0].Only(), withRemark("assertion failed", args), "")
			return lower.UnitValue()
		},
	}, {
		Builtin: program.Builtin{Name: "assert_close", Least: 2, Most: 3},
		check: func(c *check.Checker, u *check.Use) *typing.Type {
			c.Need(u, 1, data(c, u, u.Args[0]))
			if len(u.Args) == 3 {
				c.Need(u, 2, c.Fresh(typing.Floats))
			}
			return typing.TupleOf()
		},
		lower: func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
			if len(args) == 3 {
				args[2] = lower.Leaf(l.Convert(args[2].Only(), ir.F64))
			}
			return l.Host("assert_close", ir.Fallible, args, t)
		},
	}, {
		Builtin: program.Builtin{Name: "todo", Most: 1, TakesText: true, CallOnly: true},
		check: func(c *check.Checker, u *check.Use) *typing.Type {
			needTexts(c, u, 0)
			c.LeaveLoops(0)
			return c.Diverge()
		},
		lower: func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
			l.B.Assert(ir.BoolConst(false), withRemark("not written yet", args), "replace todo() with your code")
			return l.Unreached(t)
		},
	}}
}

// withRemark adds to a message the string that ends the arguments, if one does.
func withRemark(message string, args []lower.Value) string {
	if n := len(args); n > 0 && args[n-1].Type.Form == typing.TextForm {
		return message + ": " + lower.WithoutHoles(args[n-1].Type.Name)
	}
	return message
}

func needTexts(c *check.Checker, u *check.Use, first int) {
	for i := first; i < len(u.Args); i++ {
		if !u.Args[i].Is(typing.TextForm) {
			fault.At(u.At(i), `write it in quotes: "…"`, "%s needs a string literal here, but this is %s", u.Name, check.Describe(u.Args[i]))
		}
	}
}

// checkPrinting is the type of print, which takes no format.
func checkPrinting(c *check.Checker, u *check.Use) *typing.Type {
	if len(u.Args) == 0 || !u.Args[0].Is(typing.TextForm) || u.Call == nil {
		return typing.TupleOf()
	}
	template, err := format.ParseTemplate(u.Args[0].Name)
	if err != nil || len(template.Holes) == 0 {
		return typing.TupleOf()
	}
	isKnown := func(name string) bool { return c.Local(name) != nil || c.Lookup(name) != nil }
	switch allKnown := !slices.ContainsFunc(template.Names, func(name string) bool { return !isKnown(name) }); {
	case allKnown && template.Positional == len(u.Args)-1:
		c.Warn(u.Span, fmt.Sprintf("write println!(%s)", check.ArgumentsOf(u.Call)), "print does not fill in {}, as println! does")
	case len(u.Args) > 1 && template.Positional > 0:
		c.Warn(u.Span, `list the values in order, as in print("x =", x), or write println!("x = {:.3}", x)`, "print does not fill in {}, as println! does")
	}
	return typing.TupleOf()
}
