package lang

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

const anyNumber = math.MaxInt

type builtin struct {
	name        string
	least, most int      // arguments
	params      []string // their names, where the prelude has them
	check       func(*checker, *use) *typ
	lower       func(l *lowerer, args []value, result *typ) value
	constant    func(ir.Kind) *ir.Value // in place of check and lower

	// options are the names of the arguments that may be written as `name = …`. A
	// call that gives any is lowered by lowerWith.
	options   []string
	lowerWith func(l *lowerer, args []value, options map[string]value, result *typ) value

	allowed     class // of the numbers that a function of the prelude takes
	private     bool  // to the prelude
	qualified   bool  // written only as f64::NAME
	callOnly    bool
	takesText   bool
	namesArrays bool // after the variables that hold them, for axes and legends
	elementwise bool
	reduces     bool // all the numbers of any value to one
}

func (b *builtin) arityText() string {
	switch {
	case b.least == b.most:
		return count(b.least, "argument")
	case b.most == anyNumber:
		return "at least " + count(b.least, "argument")
	}
	return fmt.Sprintf("%d or %d arguments", b.least, b.most)
}

var table struct {
	once   sync.Once
	byName map[string]*builtin
}

func builtins() map[string]*builtin {
	table.once.Do(func() {
		all := map[string]*builtin{}
		for name, def := range parsedPrelude().functions {
			if len(def.fn.Attrs) == 0 {
				all[name] = writtenBuiltin(def)
			}
		}
		for _, b := range slices.Concat(constants(), primitives(), arrayBuiltins(), randomBuiltins(), outputBuiltins(), plotBuiltins(), fileBuiltins(), derivativeBuiltins()) {
			all[b.name] = b
		}
		extendMaths(all)
		addLanguageBuiltins(all)
		extendReductions(all)
		extendToAxes(all)
		extendSolvers(all)
		all["ln"], all["powf"] = all["log"], all["pow"]
		table.byName = all
	})
	return table.byName
}

// canonical is the one name of a built-in that has two.
func canonical(name string) string {
	if b := builtins()[name]; b != nil {
		return b.name
	}
	return name
}

// Builtins lists the names of the built-ins, sorted.
func Builtins() []string {
	all := builtins()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return all[name].private || all[name].qualified })
}

// builtin lowers a call of a built-in.
func (l *lowerer) builtin(b *builtin, args []value, result *typ) value {
	if v, ruled := l.withUsersRules(b, args, result); ruled {
		return v
	}
	return b.lower(l, args, result)
}

// gives holds a built-in's result, once that is known, to what its use expects.
func (c *checker) gives(u *use, got, want *typ) {
	if !c.unify(got, want) {
		fail(u.span, castMend(u.whole(), got, want), "expected %s, but this %s gives %s", describe(want), u.name, describe(got))
	}
}

// whole is the call, or nil if the built-in is used as a value.
func (u *use) whole() syntax.Expr {
	if u.call == nil {
		return nil
	}
	return u.call
}

func (l *lowerer) hasUsersRules(b *builtin) bool {
	l.instance.dependOn(topic{name: b.name})
	return len(l.world.rules[topic{name: b.name}]) > 0
}

func constants() []*builtin {
	float := func(name string, x float64) *builtin {
		return &builtin{name: name, constant: func(k ir.Kind) *ir.Value { return ir.FloatConst(k, x) }}
	}
	// One value per kind: f64, f32, i64, i32.
	qualified := func(name string, f64, f32 float64, i64, i32 int64) *builtin {
		return &builtin{name: name, qualified: true, constant: func(k ir.Kind) *ir.Value {
			return [...]*ir.Value{ir.FloatConst(ir.F64, f64), ir.FloatConst(ir.F32, f32), ir.IntConst(ir.I64, i64), ir.IntConst(ir.I32, i32)}[k]
		}}
	}
	list := []*builtin{
		float("PI", math.Pi), float("E", math.E), float("INF", math.Inf(1)), float("NAN", math.NaN()),
		qualified("MAX", math.MaxFloat64, math.MaxFloat32, math.MaxInt64, math.MaxInt32),
		qualified("MIN", -math.MaxFloat64, -math.MaxFloat32, math.MinInt64, math.MinInt32),
	}
	for _, b := range []*builtin{float("INFINITY", math.Inf(1)), float("NEG_INFINITY", math.Inf(-1)), qualified("EPSILON", 0x1p-52, 0x1p-23, 1, 1)} {
		b.qualified, list = true, append(list, b)
	}
	return list
}

func derivativeBuiltins() []*builtin {
	list := []*builtin{{
		name: "detach", least: 1, most: 1,
		check: func(_ *checker, u *use) *typ { return u.args[0] },
		lower: func(l *lowerer, args []value, _ *typ) value {
			return value{args[0].t, mapped(args[0].leaves, func(x *ir.Value) *ir.Value {
				if !x.Type.HasFloats() {
					return x
				}
				return l.b.Unary(ir.OpDetach, x)
			})}
		},
	}, {
		name: "push", least: 1, most: 2, callOnly: true, check: checkPush, lower: (*lowerer).push,
	}, {
		name: "pop", callOnly: true, lower: (*lowerer).pop,
		check: func(c *checker, u *use) *typ {
			c.checkTapeUse(u, "reverse")
			return c.data(u, c.annotation(poppedType(u.call)))
		},
	}}
	for _, name := range derivativeOperators {
		list = append(list, &builtin{
			name: name, least: 1, most: 1, check: checkDerivative,
			lower: func(l *lowerer, args []value, t *typ) value {
				return l.functionValue(&code{kind: derivativeCode, name: name}, t.sig, args[0])
			},
		})
	}
	return list
}

// poppedType is the T of pop::<T>(), or nil.
func poppedType(call *syntax.Call) syntax.Type {
	if written := call.Fun.(*syntax.Name).TypeArgs; len(written) > 0 {
		return written[0]
	}
	return nil
}

// checkPush is the tape's push(v), or a.push(v).
func checkPush(c *checker, u *use) *typ {
	if len(u.args) == 2 {
		elem, added := c.elementOf(u, 0), u.args[1]
		if name, ok := placeOf(u.exprs[0]).(*syntax.Name); ok && c.locals[name] == nil && elem.isFloat() && !c.unify(added, elem) {
			fail(u.at(1), fmt.Sprintf("a global's type is fixed by its own let, so for other elements write let mut %s: [%s] = []", name.Name, added),
				"%s is %s, so it cannot take %s", name.Name, u.args[0], describe(added))
		}
		c.need(u, 1, elem)
		c.afterwards(func() { refuseFunctionElements(u.span, u.args[1]) })
		return tupleOf()
	}
	if u.call.Method {
		fail(u.span, "say what to append: a.push(v)", ".push takes 1 argument, but is given 0")
	}
	c.checkTapeUse(u, "forward")
	c.data(u, u.args[0])
	return tupleOf()
}

// data refuses a type that holds a function.
func (c *checker) data(u *use, t *typ) *typ {
	c.afterwards(func() {
		if t.holdsFunc() {
			fail(u.span, "call the function, and use its result", "%s takes data, but %s holds a function", u.name, t)
		}
	})
	return t
}

func outputBuiltins() []*builtin {
	return []*builtin{{
		name: "print", most: anyNumber, takesText: true,
		check: checkPrinting,
		lower: func(l *lowerer, args []value, t *typ) value { return l.host("print", ir.Output, args, t) },
	}, {
		name: "assert", least: 1, most: 2, takesText: true,
		check: func(c *checker, u *use) *typ {
			c.need(u, 0, scalar(ir.Bool))
			c.needTexts(u, 1)
			return tupleOf()
		},
		lower: func(l *lowerer, args []value, _ *typ) value {
			l.b.Assert(args[0].only(), withRemark("assertion failed", args), "")
			return unitValue()
		},
	}, {
		name: "assert_close", least: 2, most: 3,
		check: func(c *checker, u *use) *typ {
			c.need(u, 1, c.data(u, u.args[0]))
			if len(u.args) == 3 {
				c.need(u, 2, c.fresh(floats))
			}
			return tupleOf()
		},
		lower: func(l *lowerer, args []value, t *typ) value {
			if len(args) == 3 {
				args[2] = leaf(l.convert(args[2].only(), ir.F64))
			}
			return l.host("assert_close", ir.Fallible, args, t)
		},
	}, {
		name: "todo", most: 1, takesText: true, callOnly: true,
		check: func(c *checker, u *use) *typ {
			c.needTexts(u, 0)
			c.leaveLoops(0)
			return c.diverge()
		},
		lower: func(l *lowerer, args []value, t *typ) value {
			l.b.Assert(ir.BoolConst(false), withRemark("not written yet", args), "replace todo() with your code")
			return l.unreached(t)
		},
	}}
}

// withRemark adds to a message the string that ends the arguments, if one does.
func withRemark(message string, args []value) string {
	if n := len(args); n > 0 && args[n-1].t.form == textForm {
		return message + ": " + withoutHoles(args[n-1].t.name)
	}
	return message
}

func (c *checker) needTexts(u *use, first int) {
	for i := first; i < len(u.args); i++ {
		if !u.args[i].is(textForm) {
			fail(u.at(i), `write it in quotes: "…"`, "%s needs a string literal here, but this is %s", u.name, describe(u.args[i]))
		}
	}
}

// converted is a number, or an array of them, as another kind.
func (l *lowerer) converted(v value, kind ir.Kind) value {
	switch t := leafType(ir.Type{Kind: kind, Rank: v.t.rank()}); {
	case sameType(v.t, t):
		return v
	case t.form == scalarForm:
		return leaf(l.convert(v.only(), kind))
	default:
		return l.helper("convert", t, []value{v}, func(l *lowerer, args []value) value {
			return l.tabulate(l.length(args[0]), t.elem(), func(i *ir.Value) value { return l.converted(l.element(args[0], i), kind) })
		})
	}
}

func (l *lowerer) host(name string, effect ir.HostEffect, args []value, result *typ) value {
	var leaves []*ir.Value
	for _, arg := range args {
		leaves = append(leaves, shown(arg.t, arg.leaves)...)
	}
	in := l.b.Emit(ir.OpHost, leaves, result.leaves()...)
	in.Host = &ir.Host{Name: name, Args: mapped(typesOf(args), (*typ).shape), Effect: effect}
	return value{result, in.Results}
}
