package lang

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

//go:embed prelude/*.ad
var preludeFiles embed.FS

var preludeSource = sync.OnceValue(func() *ir.Source {
	var text strings.Builder
	paths, _ := fs.Glob(preludeFiles, "prelude/*.ad")
	for _, path := range paths {
		part, _ := preludeFiles.ReadFile(path) // an embedded file is always there
		text.Write(append(part, '\n'))
	}
	return &ir.Source{Name: "prelude", Text: strings.ReplaceAll(text.String(), "\r\n", "\n"), Prelude: true}
})

// preludeSpan is the place of generated library code, which the user's call replaces.
func preludeSpan() ir.Span { return ir.Span{Source: preludeSource()} }

// A library is the parsed prelude. A function of it is checked and lowered only when it is used.
type library struct {
	functions map[string]*definition
	rules     map[string][]rule
}

var parsedPrelude = sync.OnceValue(func() *library {
	input, err := syntax.Parse(context.Background(), preludeSource())
	if err != nil {
		panic(err)
	}
	lib := &library{functions: map[string]*definition{}, rules: map[string][]rule{}}
	for _, entry := range input.Entries {
		def := itemDefinition(entry)
		lib.functions[def.name] = def
		for _, attr := range def.fn.Attrs {
			lib.rules[targetOf(attr).Name] = []rule{{attribute: attr.Name, def: def}}
		}
	}
	return lib
})

// libraryFunc lowers a function of the prelude, with kind for its Float or Number.
func (l *lowerer) libraryFunc(name string, kind ir.Kind) *instance {
	w, key := l.world.prelude(), name+" "+kind.String()
	if inst := w.instances[key]; inst != nil {
		return inst
	}
	def := parsedPrelude().functions[name]
	c := newChecker(l.job, w)
	c.generic = scalar(kind)
	c.item(def.fn)
	sig := c.functions[def.fn].t.sig
	return l.instantiate(w, blueprint{
		key: key, name: name, span: def.span, unit: c.unit, sig: sig, args: sig.types(),
		body: func(l *lowerer, _ value, args []value) []value {
			if kind.IsFloat() {
				l.attachRules(name, parsedPrelude().rules[name], sig, sig.types())
				l.attachRecurrence(name, sig)
			}
			return l.functionBody(def.fn, args)
		},
	})
}

// libraryCall calls a function of the prelude. An i32 will do for its i64.
func (l *lowerer) libraryCall(name string, kind ir.Kind, args ...value) value {
	inst := l.libraryFunc(name, kind)
	leaves := leavesOf(args)
	for i, p := range inst.fn.Params() {
		leaves[i] = l.convert(leaves[i], p.Type.Kind)
	}
	return value{inst.result, l.b.Call(inst.fn, leaves...).Results}
}

// helper calls a library function that is generated for the types at hand.
func (l *lowerer) helper(name string, result *typ, args []value, body func(*lowerer, []value) value) value {
	sig := funcType(result, typesOf(args)...).sig
	for i := range sig.params {
		sig.params[i].name = string(rune('a' + i%26))
	}
	inst := l.instantiate(l.world.prelude(), blueprint{
		key: "helper " + name + keys(append(typesOf(args), result)), name: name, span: preludeSpan(), sig: sig, args: typesOf(args),
		body: func(l *lowerer, _ value, args []value) []value { return []value{body(l, args)} },
	})
	return value{result, l.b.Call(inst.fn, leavesOf(args)...).Results}
}

// writtenBuiltin makes a built-in of a function in the prelude.
func writtenBuiltin(def *definition) *builtin {
	fn := def.fn
	b := &builtin{name: def.name, least: len(fn.Params), most: len(fn.Params), private: strings.HasPrefix(def.doc, "private")}
	allowed, generic := floats, -1
	for i, p := range fn.Params {
		b.params = append(b.params, p.Pattern.Span().Text())
		if text := p.Type.Span().Text(); generic < 0 && text != "i64" {
			if generic = i; strings.Contains(text, "Number") {
				allowed = numbers
			}
		}
	}
	b.params = mapped(b.params, func(name string) string { return strings.TrimPrefix(name, "mut ") })
	b.allowed = allowed
	b.check = func(c *checker, u *use) *typ { return c.checkWritten(u, fn, allowed) }
	b.lower = func(l *lowerer, args []value, result *typ) value {
		if generic >= 0 {
			result = args[generic].t
		}
		return l.libraryCall(def.name, result.core().kind, args...)
	}
	if _, scalarParam := fn.Params[0].Type.(*syntax.NamedType); scalarParam && len(fn.Params) == 1 && generic == 0 && fn.Result.Span().Text() != "bool" {
		makeElementwise(b)
	}
	return b
}

func (c *checker) checkWritten(u *use, fn *syntax.Func, allowed class) *typ {
	outer := c.generic
	c.generic = c.fresh(allowed)
	sig := c.itemType(fn).sig
	c.generic = outer
	for i, p := range sig.params {
		if fn.Params[i].Type.Span().Text() == "i64" {
			c.needInteger(u, i)
		} else {
			c.need(u, i, p.t)
		}
	}
	return sig.result
}

func (c *checker) needInteger(u *use, i int) {
	if !c.narrow(u.args[i], integers) {
		c.need(u, i, scalar(ir.I64))
	}
}

// floatsLike is an array of f64 as deep as t.
func floatsLike(t *typ) *typ { return leafType(ir.Type{Kind: ir.F64, Rank: t.rank()}) }

// primitives are the operations that only the prelude can name.
func primitives() []*builtin {
	first := func(c *checker, u *use) *typ {
		c.need(u, len(u.args)-1, u.args[0])
		return u.args[0]
	}
	list := []*builtin{{
		name: "__require", least: 3, most: anyNumber, takesText: true,
		check: func(*checker, *use) *typ { return tupleOf() },
		lower: func(l *lowerer, args []value, _ *typ) value {
			l.b.Assert(args[0].only(), args[1].t.name, args[2].t.name, leavesOf(args[3:])...)
			return unitValue()
		},
	}, {
		name: "__matmul", least: 5, most: 5,
		check: func(_ *checker, u *use) *typ { return u.args[0] },
		lower: func(l *lowerer, args []value, t *typ) value {
			return leaf(l.b.Value(ir.OpMatMul, t.leaves()[0], leavesOf(args)...))
		},
	}}
	list = append(list, factorisation("eigh", 1, 2), factorisation("qr", 2, 2), factorisation("svd", 2, 1, 2))
	for m := range ir.Maths() {
		list = append(list, &builtin{
			name: fmt.Sprint("__", m), least: m.Arity(), most: m.Arity(), check: first,
			lower: func(l *lowerer, args []value, t *typ) value {
				if t.kind.IsInt() {
					return l.integerMath(m, args)
				}
				return leaf(l.b.Math(m, leavesOf(args)...))
			},
		})
	}
	for _, b := range list {
		b.private = true
	}
	return list
}

// integerMath is abs, min or max of integers.
func (l *lowerer) integerMath(m ir.Math, args []value) value {
	a, b, op := args[0], args[len(args)-1], ir.OpGt
	switch m {
	case ir.Abs:
		b = l.unary(syntax.Neg, a)
	case ir.Min:
		op = ir.OpLt
	}
	return l.branch(l.b.Binary(op, a.only(), b.only()), func() value { return a }, func() value { return b })
}
