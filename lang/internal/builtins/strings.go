package builtins

import (
	"unicode"

	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// addStringBuiltins adds the functions of strings, and lets len count characters.
func addStringBuiltins(all map[string]*builtin) {
	add := func(name string, emit func(*lower.Lowerer, []lower.Value, *typing.Type) lower.Value, result *typing.Type, params ...*typing.Type) {
		if emit == nil {
			emit = func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
				return l.Host(name, ir.Fallible, args, t)
			}
		}
		all[name] = &builtin{
			Builtin: program.Builtin{Name: name, Least: len(params), Most: len(params)},
			lower:   emit,
			check: func(c *check.Checker, u *check.Use) *typing.Type {
				for i, t := range params {
					c.Need(u, i, t.Copied())
				}
				return result.Copied()
			},
		}
	}
	codes := typing.ArrayOf(typing.ScalarOf(ir.I64))
	add("chars", func(l *lower.Lowerer, args []lower.Value, _ *typing.Type) lower.Value {
		return l.Converted(lower.CodesOf(args[0]), ir.I64)
	}, codes, typing.StringType())
	add("from_chars", fromChars, typing.StringType(), codes)
	add("lines", nil, typing.ArrayOf(typing.StringType()), typing.StringType())
	add("split", nil, typing.ArrayOf(typing.StringType()), typing.StringType(), typing.StringType())
	add("parse_f64", nil, typing.ScalarOf(ir.F64), typing.StringType())

	ofArray := all["len"].check
	all["len"].check = func(c *check.Checker, u *check.Use) *typing.Type {
		c.Once(typing.GuessLiterals, u.Args[:1], func() {
			if !u.Args[0].Is(typing.StringForm) {
				ofArray(c, u)
			}
		})
		return typing.ScalarOf(ir.I64)
	}
}

func fromChars(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
	return l.Helper("from_chars", t, args, func(l *lower.Lowerer, args []lower.Value) lower.Value {
		return lower.AsString(l.Tabulate(l.Length(args[0]), typing.ScalarOf(ir.I32), func(i *ir.Value) lower.Value {
			code := l.Element(args[0], i).Only()
			within := func(low, high int) *ir.Value {
				return l.B.Binary(ir.OpAnd, l.B.Binary(ir.OpGe, code, ir.Index(low)), l.B.Binary(ir.OpLe, code, ir.Index(high)))
			}
			const firstSurrogate, lastSurrogate = 0xd800, 0xdfff
			l.B.Assert(l.B.Binary(ir.OpOr, within(0, firstSurrogate-1), within(lastSurrogate+1, unicode.MaxRune)),
				"{} is not the code of a character", "from_chars takes the numbers that chars gives", code)
			return lower.Leaf(l.Convert(code, ir.I32))
		}))
	})
}
