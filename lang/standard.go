package lang

// Option, and the methods that Rust gives vectors, numbers and strings, are written
// in the language itself, in standard/*.ad. They are generic functions like the
// user's, but they see none of the user's names.

import (
	"context"
	"embed"
	"io/fs"
	"strings"
	"sync"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

//go:embed standard/*.ad
var standardFiles embed.FS

// standardClasses are the type parameters that stand for only some types there.
var standardClasses = map[string]class{"Float": floats, "Integer": integers, "Number": numbers}

type standardLibrary struct {
	types     map[string]*definition
	functions map[string]*definition // written std::…::name
	methods   map[string][]*definition
}

var standard = sync.OnceValue(func() *standardLibrary {
	lib := &standardLibrary{types: map[string]*definition{}, functions: map[string]*definition{}, methods: map[string][]*definition{}}
	paths, _ := fs.Glob(standardFiles, "standard/*.ad")
	for _, path := range paths {
		text, _ := standardFiles.ReadFile(path) // an embedded file is always there
		input, err := syntax.Parse(context.Background(), &ir.Source{Name: "prelude", Text: strings.ReplaceAll(string(text), "\r\n", "\n"), Prelude: true})
		if err != nil {
			panic(err)
		}
		for _, entry := range input.Entries {
			for _, def := range itemDefinitions(entry) {
				lib.add(def)
			}
		}
	}
	return lib
})

func (lib *standardLibrary) add(def *definition) {
	switch {
	case def.kind == StructKind:
		lib.types[def.name] = def
	case def.impl == nil:
		lib.functions[def.name] = def
	default:
		lib.methods[def.fn.Name.Name] = append(lib.methods[def.fn.Name.Name], def)
	}
}

func (def *definition) isStandard() bool { return def.span.Source != nil && def.span.Source.Prelude }

func (c *checker) standardType(name string, args ...*typ) *typ {
	return c.declaredType(standard().types[name], args, ir.Span{})
}

// dropLastBuiltin is what pop is written with.
func dropLastBuiltin() *builtin {
	return &builtin{
		name: "__drop_last", least: 1, most: 1, private: true,
		check: func(_ *checker, u *use) *typ { return u.args[0] },
		lower: func(l *lowerer, args []value, t *typ) value {
			return value{t, mapped(args[0].leaves, func(array *ir.Value) *ir.Value { return l.b.Unary(ir.OpDropLast, array) })}
		},
	}
}

// payloadBuiltin reads the value of an Option that is known to be a Some.
func payloadBuiltin() *builtin {
	return &builtin{
		name: "__payload", least: 1, most: 1, private: true,
		check: func(c *checker, u *use) *typ {
			t := c.fresh(anything)
			c.need(u, 0, c.standardType("Option", t))
			return t
		},
		lower: func(_ *lowerer, args []value, _ *typ) value {
			return args[0].part(variantIndex(args[0].t, "Some")).part(0)
		},
	}
}

// zeroBuiltin is what default is written with.
func zeroBuiltin() *builtin {
	return &builtin{
		name: "__zero", private: true,
		check: func(c *checker, _ *use) *typ { return c.fresh(anything) },
		lower: func(_ *lowerer, _ []value, t *typ) value { return value{t, mapped(t.leaves(), ir.Zero)} },
	}
}
