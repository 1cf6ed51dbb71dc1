package lang

// A String is lowered as the array of its code points. It has no floats, so it has no derivative.

import (
	"unicode"

	"github.com/adrepl/adrepl/ir"
)

func (l *lowerer) stringOf(text string) value {
	var codes []value
	for _, r := range text {
		codes = append(codes, leaf(ir.IntConst(ir.I32, int64(r))))
	}
	return asString(l.arrayOfValues(arrayOf(scalar(ir.I32)), codes))
}

func asString(codes value) value { return value{stringType(), codes.leaves} }
func codesOf(s value) value      { return leaf(s.only()) }

func (l *lowerer) joinStrings(a, b value) value {
	return asString(l.concat([]value{codesOf(a), codesOf(b)}, codesOf(a).t))
}

// addStringBuiltins adds the functions of strings, and lets len count characters.
func addStringBuiltins(all map[string]*builtin) {
	add := func(name string, lower func(*lowerer, []value, *typ) value, result *typ, params ...*typ) {
		if lower == nil {
			lower = func(l *lowerer, args []value, t *typ) value { return l.host(name, ir.Fallible, args, t) }
		}
		all[name] = &builtin{name: name, least: len(params), most: len(params), lower: lower, check: func(c *checker, u *use) *typ {
			for i, t := range params {
				c.need(u, i, t.copied())
			}
			return result.copied()
		}}
	}
	codes := arrayOf(scalar(ir.I64))
	add("chars", func(l *lowerer, args []value, _ *typ) value { return l.converted(codesOf(args[0]), ir.I64) }, codes, stringType())
	add("from_chars", (*lowerer).fromChars, stringType(), codes)
	add("lines", nil, arrayOf(stringType()), stringType())
	add("split", nil, arrayOf(stringType()), stringType(), stringType())
	add("parse_f64", nil, scalar(ir.F64), stringType())

	ofArray := all["len"].check
	all["len"].check = func(c *checker, u *use) *typ {
		c.once(guessLiterals, u.args[:1], func() {
			if !u.args[0].is(stringForm) {
				ofArray(c, u)
			}
		})
		return scalar(ir.I64)
	}
}

func (l *lowerer) fromChars(args []value, t *typ) value {
	return l.helper("from_chars", t, args, func(l *lowerer, args []value) value {
		return asString(l.tabulate(l.length(args[0]), scalar(ir.I32), func(i *ir.Value) value {
			code := l.element(args[0], i).only()
			within := func(low, high int) *ir.Value {
				return l.b.Binary(ir.OpAnd, l.b.Binary(ir.OpGe, code, ir.Index(low)), l.b.Binary(ir.OpLe, code, ir.Index(high)))
			}
			const firstSurrogate, lastSurrogate = 0xd800, 0xdfff
			l.b.Assert(l.b.Binary(ir.OpOr, within(0, firstSurrogate-1), within(lastSurrogate+1, unicode.MaxRune)),
				"{} is not the code of a character", "from_chars takes the numbers that chars gives", code)
			return leaf(l.convert(code, ir.I32))
		}))
	})
}
