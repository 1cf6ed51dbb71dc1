package lang

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

func (c *checker) expr(x syntax.Expr) *typ {
	if t := c.types[x]; t != nil {
		return t // a receiver is checked before it is known what is called
	}
	c.job.step()
	c.at = x.Span()
	t := c.infer(x)
	c.types[x] = t
	return t
}

func (c *checker) infer(x syntax.Expr) *typ {
	switch x := x.(type) {
	case *syntax.Name:
		return c.name(x, false)
	case *syntax.Int:
		return c.intLiteral(x, math.MaxInt32)
	case *syntax.Float:
		return c.floatLiteral(x)
	case *syntax.Bool:
		return scalar(ir.Bool)
	case *syntax.Tuple:
		return bounded(x.Span(), tupleOf(mapped(x.Elems, c.expr)...))
	case *syntax.Array:
		elem := c.fresh(anything)
		for _, e := range x.Elems {
			if got := c.expr(e); !c.unify(got, elem) {
				c.mismatch(e, got, elem, fmt.Sprintf("an array's elements have one type, but this is %s, after %s", describe(got), describe(elem)))
			}
		}
		return c.arrayLiteral(x, elem)
	case *syntax.Repeat:
		elem := c.expr(x.Value)
		c.integer(x.Count, "a length")
		return c.arrayLiteral(x, elem)
	case *syntax.StructLit:
		return c.structLiteral(x)
	case *syntax.Unary:
		return c.unaryOperator(x)
	case *syntax.Binary:
		return c.binaryOperator(x)
	case *syntax.Cast:
		return c.cast(x)
	case *syntax.Call:
		return c.call(x)
	case *syntax.Index:
		return c.indexed(x)
	case *syntax.Field:
		return c.field(x)
	case *syntax.Closure:
		return c.closure(x, closureSite{})
	case *syntax.Macro:
		return c.macro(x)
	case *syntax.String:
		return stringType()
	case *syntax.Range:
		return c.rangeOf(x)
	case *syntax.RefMut:
		fail(x.Span(), "assign to the place itself", "&mut can only be written on an argument, or on what a let, a for or a match is given")
	}
	return c.control(x)
}

func (c *checker) literalType(suffix string, allowed class) *typ {
	if k, ok := scalarKind(suffix); ok {
		return scalar(k)
	}
	return c.fresh(allowed)
}

func (c *checker) intLiteral(x *syntax.Int, largest int64) *typ {
	t := c.literalType(x.Suffix, numbers)
	if x.Value > largest || x.Value < 0 {
		c.afterwards(func() {
			if t.find().kind == ir.I32 {
				fail(x.Span(), "use i64", "%s does not fit in an i32", x.Span().Text())
			}
		})
	}
	return t
}

func (c *checker) floatLiteral(x *syntax.Float) *typ {
	if !x.Whole || x.Suffix != "" {
		return c.literalType(x.Suffix, floats)
	}
	t := c.fresh(numbers)
	c.afterwards(func() {
		if t.isInt() {
			fail(x.Span(), "write it as a float: "+x.Span().Text()+".0", "%s does not fit in an %s", x.Span().Text(), t)
		}
	})
	return t
}

func (c *checker) arrayLiteral(x syntax.Expr, elem *typ) *typ {
	if !elem.isNumber() {
		c.afterwards(func() { refuseFunctionElements(x.Span(), elem) })
	}
	return bounded(x.Span(), arrayOf(elem))
}

func (c *checker) structLiteral(x *syntax.StructLit) *typ {
	whole, t := c.constructed(x.Name)
	given := make([]bool, len(t.fields))
	for _, field := range x.Fields {
		i := fieldIndex(t, field.Name.Name, field.Name.Span())
		if given[i] {
			fail(field.Name.Span(), "remove one of them", "field %s is given twice", field.Name.Name)
		}
		given[i] = true
		c.expect(field.Value, t.parts[i])
	}
	record := c.recordOf(whole, x.Name.Name)
	if x.Base != nil && whole.is(enumForm) {
		fail(x.Base.Span(), "give every field", "a variant cannot take its other fields from a value")
	} else if x.Base != nil {
		c.expect(x.Base, t)
	} else if i := slices.Index(given, false); i >= 0 {
		fail(x.Span(), "write "+template(t), "this %s lacks its field %s", t.name, t.fields[i])
	}
	c.records[x] = record
	c.fieldLengths(record)
	c.refuseFunctionsIn(x.Span(), whole)
	return whole
}

func (c *checker) cast(x *syntax.Cast) *typ {
	from, to := c.expr(x.X), c.annotation(x.Type)
	c.afterwards(func() {
		switch {
		case sameType(from, to), from.is(enumForm) && len(from.leaves()) == 1 && to.isInt(), castsArray(x, from, to):
		case to.isBool():
			fail(x.Span(), fmt.Sprintf("compare it: %s != 0", operand(x.X)), "%s cannot be converted to bool", from)
		case !from.is(scalarForm) || !to.is(scalarForm):
			fail(x.Span(), "", "`as` converts between numbers, not from %s to %s", from, to)
		}
	})
	return to
}

func (c *checker) field(x *syntax.Field) *typ {
	if module, ok := x.X.(*syntax.Name); ok {
		c.refuseModule(module, x.Span(), x.Name, nil)
	}
	owner, result := c.expr(x.X), c.fresh(anything)
	c.constrain(giveUp, func() []*typ {
		if owner.isOpen() {
			return []*typ{owner}
		}
		t := owner.find()
		if !slices.Contains(t.fields, x.Name) && len(c.fitting(c.usersMethods(x.Name), t)) > 0 {
			fail(x.NameSpan, fmt.Sprintf("call it: %s.%s()", receiverText(x.X), x.Name), "%s is a method of %s, not a field", x.Name, t)
		}
		c.fit(x, t.parts[partIndex(t, x)], result)
		return nil
	}, func() bool {
		fail(x.X.Span(), "write its type, as in |p: Point| p.x", "the type of %s must be known to find its field %s", brief(x.X), x.Name)
		return false
	})
	return result
}

// partIndex is the part of t that a field expression picks.
func partIndex(t *typ, x *syntax.Field) int {
	help := ""
	switch {
	case t.form == structForm:
		return fieldIndex(t, x.Name, x.NameSpan)
	case t.form == enumForm:
		help = "take it apart with match or if let"
	case t.form == tupleForm && 0 <= x.Position && x.Position < len(t.parts):
		return x.Position
	case t.form == tupleForm && len(t.parts) > 0:
		help = fmt.Sprintf("its parts are .0 to .%d", len(t.parts)-1)
	case t.form == arrayForm && x.Position >= 0:
		help = fmt.Sprintf("index an array with brackets: %s[%d]", receiverText(x.X), x.Position)
	case t.form == arrayForm && slices.Contains([]string{"len", "length", "size", "shape"}, x.Name):
		help = fmt.Sprintf("write len(%s)", brief(x.X))
	case t.form == arrayForm && x.Name == "T":
		help = fmt.Sprintf("write transpose(%s)", brief(x.X))
	case t.form == arrayForm && slices.Contains(t.elem().fields, x.Name):
		help = fmt.Sprintf("pick an element first, or write map(%s, |e| e.%s)", brief(x.X), x.Name)
	case x.Name == "grad":
		help = "a derivative is taken of a function: grad(f)(x)"
	case slices.Contains(Builtins(), x.Name) || standard().methods[x.Name] != nil:
		help = fmt.Sprintf("call it: %s.%s()", receiverText(x.X), x.Name)
	}
	fail(x.NameSpan, help, "%s is %s, which has no field %s", brief(x.X), describe(t), x.Name)
	return 0
}

// brief is the text of a node, for a message.
func brief(x syntax.Node) string {
	const longest = 60
	text := x.Span().Text()
	if len(text) > longest || strings.Contains(text, "\n") {
		return "…"
	}
	return text
}

// operand is the text of an expression, in parentheses if an operator would split it.
func operand(x syntax.Expr) string {
	switch x.(type) {
	case *syntax.Binary, *syntax.Range, *syntax.Closure, *syntax.If, *syntax.Match:
		return parenthesised(x)
	}
	return brief(x)
}

// receiverText is the text of an expression that a dot or a bracket is to follow.
func receiverText(x syntax.Expr) string {
	switch x.(type) {
	case *syntax.Unary, *syntax.Cast:
		return parenthesised(x)
	}
	return operand(x)
}

func parenthesised(x syntax.Expr) string {
	if syntax.IsParenthesised(x) {
		return brief(x)
	}
	return "(" + brief(x) + ")"
}
