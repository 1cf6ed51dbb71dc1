package builtins

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func fileBuiltins() []*builtin {
	host := func(name string, effect ir.HostEffect) func(*lower.Lowerer, []lower.Value, *typing.Type) lower.Value {
		return func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
			return l.Host(name, effect, args, t)
		}
	}
	reading := func(name string, result *typing.Type) *builtin {
		return &builtin{
			Builtin: program.Builtin{Name: name, Least: 1, Most: 1},
			lower:   host(name, ir.Fallible),
			check: func(c *check.Checker, u *check.Use) *typing.Type {
				needStrings(c, u, 0)
				return result
			},
		}
	}
	list := []*builtin{
		reading("read_text", typing.StringType()),
		reading("read_image", typing.LeafType(ir.Type{Kind: ir.F64, Rank: 3})),
		{
			Builtin: program.Builtin{Name: "args"},
			lower:   host("args", ir.Fallible),
			check:   func(*check.Checker, *check.Use) *typing.Type { return typing.ArrayOf(typing.StringType()) },
		},
		{
			Builtin: program.Builtin{Name: "write_text", Least: 2, Most: 2},
			lower:   host("write_text", ir.Output),
			check: func(c *check.Checker, u *check.Use) *typing.Type {
				needStrings(c, u, 0)
				return typing.TupleOf()
			},
		},
		{
			Builtin: program.Builtin{Name: "write_csv", Least: 2, Most: program.AnyNumber},
			check:   checkWriteTable,
			lower: func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
				args[1] = l.Converted(args[1], ir.F64)
				return l.Host("write_csv", ir.Output, args, t)
			},
		},
		{
			Builtin: program.Builtin{Name: "read_csv", Least: 1, Most: program.AnyNumber, Options: []string{"skip", "missing"}},
			check:   checkReadTable,
			lower: func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
				return readTable(l, args, nil, t)
			},
			lowerWith: readTable,
		},
	}
	for _, b := range list {
		b.TakesText, b.CallOnly = true, true
	}
	return list
}

func isText(t *typing.Type) bool { return t.Is(typing.TextForm) || t.Is(typing.StringForm) }

func needString(c *check.Checker, u *check.Use, i int) {
	if !isText(u.Args[i]) {
		c.Need(u, i, typing.StringType())
	}
}

func needStrings(c *check.Checker, u *check.Use, first int) {
	for i := first; i < len(u.Args); i++ {
		needString(c, u, i)
	}
}

func needStringOption(c *check.Checker, u *check.Use, name, example string) {
	if x := u.Option(name); x != nil && !isText(c.Types[x]) && !c.Unify(c.Types[x], typing.StringType()) {
		fault.At(x.Span(), "write "+name+" = "+example+", say", "%s must be a string, but this is %s", name, check.Describe(c.Types[x]))
	}
}

// textOption is the option of that name, or "".
func textOption(options map[string]lower.Value, name string) lower.Value {
	if v, given := options[name]; given {
		return v
	}
	return lower.Value{Type: typing.TextOf("")}
}

// needNumberArray wants an array of numbers whose depth is from least to most.
func needNumberArray(c *check.Checker, u *check.Use, i, least, most int, wanted string) {
	c.Afterwards(func() {
		if t := u.Args[i]; t.Rank() < least || t.Rank() > most || !t.Core().IsNumber() {
			fault.At(u.At(i), "", "%s needs %s, but this is %s", u.Name, wanted, check.Describe(t))
		}
	})
}

func checkWriteTable(c *check.Checker, u *check.Use) *typing.Type {
	needString(c, u, 0)
	needNumberArray(c, u, 1, 1, 2, "rows of numbers, or one column")
	needStrings(c, u, 2)
	return typing.TupleOf()
}

func checkReadTable(c *check.Checker, u *check.Use) *typing.Type {
	needString(c, u, 0)
	for i := 1; i < len(u.Args); i++ {
		if !isText(u.Args[i]) && !c.Unify(u.Args[i], c.Fresh(typing.Integers)) {
			fault.At(u.At(i), `write read_csv(path, "x", "y") or read_csv(path, 0, 2)`, "a column is given by its name or its position, but this is %s", check.Describe(u.Args[i]))
		}
	}
	if x := u.Option("skip"); x != nil && !c.Unify(c.Types[x], c.Fresh(typing.Integers)) {
		fault.At(x.Span(), "write skip = 3, say", "skip counts lines, but this is %s", check.Describe(c.Types[x]))
	}
	needStringOption(c, u, "missing", `"skip"`)
	return typing.ArrayOf(typing.ArrayOf(typing.ScalarOf(ir.F64)))
}

func readTable(l *lower.Lowerer, args []lower.Value, options map[string]lower.Value, t *typing.Type) lower.Value {
	skip, given := options["skip"]
	if !given {
		skip = lower.Leaf(ir.Index(0))
	}
	return l.Host("read_csv", ir.Fallible, slices.Concat(args[:1], []lower.Value{skip, textOption(options, "missing")}, args[1:]), t)
}
