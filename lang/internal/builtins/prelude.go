package builtins

import (
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// writtenBuiltin makes a built-in of a function in the prelude.
func writtenBuiltin(def *program.Definition) *builtin {
	fn := def.Func
	b := &builtin{Builtin: program.Builtin{Name: def.Name, Least: len(fn.Params), Most: len(fn.Params), Private: strings.HasPrefix(def.Doc, "private")}}
	allowed, generic := typing.Floats, -1
	for i, p := range fn.Params {
		b.Params = append(b.Params, p.Pattern.Span().Text())
		if text := p.Type.Span().Text(); generic < 0 && text != "i64" {
			if generic = i; strings.Contains(text, "Number") {
				allowed = typing.Numbers
			}
		}
	}
	b.Params = lists.Map(b.Params, func(name string) string { return strings.TrimPrefix(name, "mut ") })
	b.Allowed = allowed
	b.check = func(c *check.Checker, u *check.Use) *typing.Type { return checkWritten(c, u, fn, allowed) }
	b.lower = func(l *lower.Lowerer, args []lower.Value, result *typing.Type) lower.Value {
		if generic >= 0 {
			result = args[generic].Type
		}
		return l.LibraryCall(def.Name, result.Core().Kind, args...)
	}
	if _, scalarParam := fn.Params[0].Type.(*syntax.NamedType); scalarParam && len(fn.Params) == 1 && generic == 0 && fn.Result.Span().Text() != "bool" {
		makeElementwise(b)
	}
	return b
}

func checkWritten(c *check.Checker, u *check.Use, fn *syntax.Func, allowed typing.Class) *typing.Type {
	outer := c.Generic
	c.Generic = c.Fresh(allowed)
	sig := c.ItemType(fn).Sig
	c.Generic = outer
	for i, p := range sig.Params {
		if fn.Params[i].Type.Span().Text() == "i64" {
			c.NeedInteger(u, i)
		} else {
			c.Need(u, i, p.Type)
		}
	}
	return sig.Result
}

// primitives are the operations that only the prelude can name.
func primitives() []*builtin {
	first := func(c *check.Checker, u *check.Use) *typing.Type {
		c.Need(u, len(u.Args)-1, u.Args[0])
		return u.Args[0]
	}
	list := []*builtin{{
		Builtin: program.Builtin{Name: "__require", Least: 3, Most: program.AnyNumber, TakesText: true},
		check:   func(*check.Checker, *check.Use) *typing.Type { return typing.TupleOf() },
		lower: func(l *lower.Lowerer, args []lower.Value, _ *typing.Type) lower.Value {
			l.B.Assert(args[0].Only(), args[1].Type.Name, args[2].Type.Name, lower.LeavesOf(args[3:])...)
			return lower.UnitValue()
		},
	}, {
		Builtin: program.Builtin{Name: "__matmul", Least: 5, Most: 5},
		check:   func(_ *check.Checker, u *check.Use) *typing.Type { return u.Args[0] },
		lower: func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
			return lower.Leaf(l.B.Value(ir.OpMatMul, t.Leaves()[0], lower.LeavesOf(args)...))
		},
	}}
	list = append(list, factorisation("eigh", 1, 2), factorisation("qr", 2, 2), factorisation("svd", 2, 1, 2))
	for m := range ir.Maths() {
		list = append(list, &builtin{
			Builtin: program.Builtin{Name: fmt.Sprint("__", m), Least: m.Arity(), Most: m.Arity()},
			check:   first,
			lower: func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
				if t.Kind.IsInt() {
					return integerMath(l, m, args)
				}
				return lower.Leaf(l.B.Math(m, lower.LeavesOf(args)...))
			},
		})
	}
	for _, b := range list {
		b.Private = true
	}
	return list
}

// integerMath is abs, min or max of integers.
func integerMath(l *lower.Lowerer, m ir.Math, args []lower.Value) lower.Value {
	a, b, op := args[0], args[len(args)-1], ir.OpGt
	switch m {
	case ir.Abs:
		b = l.Unary(syntax.Neg, a)
	case ir.Min:
		op = ir.OpLt
	}
	return l.Branch(l.B.Binary(op, a.Only(), b.Only()), func() lower.Value { return a }, func() lower.Value { return b })
}

// dropLastBuiltin is what pop is written with.
func dropLastBuiltin() *builtin {
	return &builtin{
		Builtin: program.Builtin{Name: "__drop_last", Least: 1, Most: 1, Private: true},
		check:   func(_ *check.Checker, u *check.Use) *typing.Type { return u.Args[0] },
		lower: func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
			return lower.Value{Type: t, Leaves: lists.Map(args[0].Leaves, func(array *ir.Value) *ir.Value { return l.B.Unary(ir.OpDropLast, array) })}
		},
	}
}

// payloadBuiltin reads the value of an Option that is known to be a Some.
func payloadBuiltin() *builtin {
	return &builtin{
		Builtin: program.Builtin{Name: "__payload", Least: 1, Most: 1, Private: true},
		check: func(c *check.Checker, u *check.Use) *typing.Type {
			t := c.Fresh(typing.Anything)
			c.Need(u, 0, c.StandardType("Option", t))
			return t
		},
		lower: func(_ *lower.Lowerer, args []lower.Value, _ *typing.Type) lower.Value {
			return args[0].Part(typing.VariantIndex(args[0].Type, "Some")).Part(0)
		},
	}
}

// zeroBuiltin is what default is written with.
func zeroBuiltin() *builtin {
	return &builtin{
		Builtin: program.Builtin{Name: "__zero", Private: true},
		check:   func(c *check.Checker, _ *check.Use) *typing.Type { return c.Fresh(typing.Anything) },
		lower: func(_ *lower.Lowerer, _ []lower.Value, t *typing.Type) lower.Value {
			return lower.Value{Type: t, Leaves: lists.Map(t.Leaves(), ir.Zero)}
		},
	}
}
