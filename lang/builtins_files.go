package lang

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

func fileBuiltins() []*builtin {
	host := func(name string, effect ir.HostEffect) func(*lowerer, []value, *typ) value {
		return func(l *lowerer, args []value, t *typ) value { return l.host(name, effect, args, t) }
	}
	reading := func(name string, result *typ) *builtin {
		return &builtin{name: name, least: 1, most: 1, lower: host(name, ir.Fallible), check: func(c *checker, u *use) *typ {
			c.needStrings(u, 0)
			return result
		}}
	}
	list := []*builtin{
		reading("read_text", stringType()),
		reading("read_image", leafType(ir.Type{Kind: ir.F64, Rank: 3})),
		{name: "args", lower: host("args", ir.Fallible), check: func(*checker, *use) *typ { return arrayOf(stringType()) }},
		{name: "write_text", least: 2, most: 2, lower: host("write_text", ir.Output), check: func(c *checker, u *use) *typ {
			c.needStrings(u, 0)
			return tupleOf()
		}},
		{name: "write_csv", least: 2, most: anyNumber, check: checkWriteTable, lower: func(l *lowerer, args []value, t *typ) value {
			args[1] = l.converted(args[1], ir.F64)
			return l.host("write_csv", ir.Output, args, t)
		}},
		{
			name: "read_csv", least: 1, most: anyNumber, options: []string{"skip", "missing"}, check: checkReadTable,
			lower: func(l *lowerer, args []value, t *typ) value { return l.readTable(args, nil, t) }, lowerWith: (*lowerer).readTable,
		},
	}
	for _, b := range list {
		b.takesText, b.callOnly = true, true
	}
	return list
}

func isText(t *typ) bool { return t.is(textForm) || t.is(stringForm) }

func (c *checker) needString(u *use, i int) {
	if !isText(u.args[i]) {
		c.need(u, i, stringType())
	}
}

func (c *checker) needStrings(u *use, first int) {
	for i := first; i < len(u.args); i++ {
		c.needString(u, i)
	}
}

func (c *checker) needStringOption(u *use, name, example string) {
	if x := u.option(name); x != nil && !isText(c.types[x]) && !c.unify(c.types[x], stringType()) {
		fail(x.Span(), "write "+name+" = "+example+", say", "%s must be a string, but this is %s", name, describe(c.types[x]))
	}
}

// textOption is the option of that name, or "".
func textOption(options map[string]value, name string) value {
	if v, given := options[name]; given {
		return v
	}
	return value{t: text("")}
}

// needNumberArray wants an array of numbers whose depth is from least to most.
func (c *checker) needNumberArray(u *use, i, least, most int, wanted string) {
	c.afterwards(func() {
		if t := u.args[i]; t.rank() < least || t.rank() > most || !t.core().isNumber() {
			fail(u.at(i), "", "%s needs %s, but this is %s", u.name, wanted, describe(t))
		}
	})
}

func checkWriteTable(c *checker, u *use) *typ {
	c.needString(u, 0)
	c.needNumberArray(u, 1, 1, 2, "rows of numbers, or one column")
	c.needStrings(u, 2)
	return tupleOf()
}

func checkReadTable(c *checker, u *use) *typ {
	c.needString(u, 0)
	for i := 1; i < len(u.args); i++ {
		if !isText(u.args[i]) && !c.unify(u.args[i], c.fresh(integers)) {
			fail(u.at(i), `write read_csv(path, "x", "y") or read_csv(path, 0, 2)`, "a column is given by its name or its position, but this is %s", describe(u.args[i]))
		}
	}
	if x := u.option("skip"); x != nil && !c.unify(c.types[x], c.fresh(integers)) {
		fail(x.Span(), "write skip = 3, say", "skip counts lines, but this is %s", describe(c.types[x]))
	}
	c.needStringOption(u, "missing", `"skip"`)
	return arrayOf(arrayOf(scalar(ir.F64)))
}

func (l *lowerer) readTable(args []value, options map[string]value, t *typ) value {
	skip, given := options["skip"]
	if !given {
		skip = leaf(ir.Index(0))
	}
	return l.host("read_csv", ir.Fallible, slices.Concat(args[:1], []value{skip, textOption(options, "missing")}, args[1:]), t)
}
