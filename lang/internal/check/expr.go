package check

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func (c *Checker) expr(x syntax.Expr) *typing.Type {
	if t := c.Types[x]; t != nil {
		return t // a receiver is checked before it is known what is called
	}
	c.job.Step()
	c.At = x.Span()
	t := c.infer(x)
	c.Types[x] = t
	return t
}

func (c *Checker) infer(x syntax.Expr) *typing.Type {
	switch x := x.(type) {
	case *syntax.Name:
		return c.name(x, false)
	case *syntax.Int:
		return c.intLiteral(x, math.MaxInt32)
	case *syntax.Float:
		return c.floatLiteral(x)
	case *syntax.Bool:
		return typing.ScalarOf(ir.Bool)
	case *syntax.Unset:
		return c.unset(x)
	case *syntax.Tuple:
		return typing.Bounded(x.Span(), typing.TupleOf(lists.Map(x.Elems, c.expr)...))
	case *syntax.Array:
		elem := c.Fresh(typing.Anything)
		for _, e := range x.Elems {
			if got := c.expr(e); !c.Unify(got, elem) {
				c.mismatch(e, got, elem, fmt.Sprintf("an array's elements have one type, but this is %s, after %s", Describe(got), Describe(elem)))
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
		return typing.StringType()
	case *syntax.Range:
		return c.rangeOf(x)
	case *syntax.RefMut:
		fault.At(x.Span(), "assign to the place itself", "&mut can only be written on an argument, or on what a let, a for or a match is given")
	}
	return c.control(x)
}

func (c *Checker) literalType(suffix string, allowed typing.Class) *typing.Type {
	if k, ok := typing.ScalarKind(suffix); ok {
		return typing.ScalarOf(k)
	}
	return c.Fresh(allowed)
}

func (c *Checker) intLiteral(x *syntax.Int, largest int64) *typing.Type {
	t := c.literalType(x.Suffix, typing.Numbers)
	if x.Value > largest || x.Value < 0 {
		c.Afterwards(func() {
			if t.Find().Kind == ir.I32 {
				fault.At(x.Span(), "use i64", "%s does not fit in an i32", x.Span().Text())
			}
		})
	}
	return t
}

func (c *Checker) floatLiteral(x *syntax.Float) *typing.Type {
	if !x.Whole || x.Suffix != "" {
		return c.literalType(x.Suffix, typing.Floats)
	}
	t := c.Fresh(typing.Numbers)
	c.Afterwards(func() {
		if t.IsInt() {
			fault.At(x.Span(), "write it as a float: "+x.Span().Text()+".0", "%s does not fit in an %s", x.Span().Text(), t)
		}
	})
	return t
}

func (c *Checker) arrayLiteral(x syntax.Expr, elem *typing.Type) *typing.Type {
	if !elem.IsNumber() {
		c.Afterwards(func() { RefuseFunctionElements(x.Span(), elem) })
	}
	return typing.Bounded(x.Span(), typing.ArrayOf(elem))
}

func (c *Checker) structLiteral(x *syntax.StructLit) *typing.Type {
	whole, t := c.constructed(x.Name)
	given := make([]bool, len(t.Fields))
	for _, field := range x.Fields {
		i := FieldIndex(t, field.Name.Name, field.Name.Span())
		if given[i] {
			fault.At(field.Name.Span(), "remove one of them", "field %s is given twice", field.Name.Name)
		}
		given[i] = true
		c.expect(field.Value, t.Parts[i])
	}
	record := c.recordOf(whole, x.Name.Name)
	if x.Base != nil && whole.Is(typing.EnumForm) {
		fault.At(x.Base.Span(), "give every field", "a variant cannot take its other fields from a value")
	} else if x.Base != nil {
		c.expect(x.Base, t)
	} else if i := slices.Index(given, false); i >= 0 {
		fault.At(x.Span(), "write "+template(t), "this %s lacks its field %s", t.Name, t.Fields[i])
	}
	c.Records[x] = record
	c.fieldLengths(record)
	c.refuseFunctionsIn(x.Span(), whole)
	return whole
}

func (c *Checker) cast(x *syntax.Cast) *typing.Type {
	from, to := c.expr(x.X), c.Annotation(x.Type)
	c.Afterwards(func() {
		switch {
		case typing.Same(from, to), from.Is(typing.EnumForm) && len(from.Leaves()) == 1 && to.IsInt(), castsArray(x, from, to):
		case to.IsBool():
			fault.At(x.Span(), fmt.Sprintf("compare it: %s != 0", Operand(x.X)), "%s cannot be converted to bool", from)
		case !from.Is(typing.ScalarForm) || !to.Is(typing.ScalarForm):
			fault.At(x.Span(), "", "`as` converts between numbers, not from %s to %s", from, to)
		}
	})
	return to
}

func (c *Checker) field(x *syntax.Field) *typing.Type {
	if module, ok := x.X.(*syntax.Name); ok {
		c.refuseModule(module, x.Span(), x.Name, nil)
	}
	owner, result := c.expr(x.X), c.Fresh(typing.Anything)
	c.Constrain(typing.GiveUp, func() []*typing.Type {
		if owner.IsOpen() {
			return []*typing.Type{owner}
		}
		t := owner.Find()
		if !slices.Contains(t.Fields, x.Name) && len(c.fitting(c.usersMethods(x.Name), t)) > 0 {
			fault.At(x.NameSpan, fmt.Sprintf("call it: %s.%s()", receiverText(x.X), x.Name), "%s is a method of %s, not a field", x.Name, t)
		}
		c.fit(x, t.Parts[c.pickedPart(t, x)], result)
		return nil
	}, func() bool {
		fault.At(x.X.Span(), "write its type, as in |p: Point| p.x", "the type of %s must be known to find its field %s", fault.Brief(x.X), x.Name)
		return false
	})
	return result
}

// PartIndex is the part of t that a field expression picks.
func PartIndex(t *typing.Type, x *syntax.Field) int {
	if t.Form == typing.StructForm {
		return FieldIndex(t, x.Name, x.NameSpan)
	}
	return x.Position
}

// pickedPart is partIndex, where the field may not be there.
func (c *Checker) pickedPart(t *typing.Type, x *syntax.Field) int {
	help := ""
	switch {
	case t.Form == typing.EnumForm:
		help = "take it apart with match or if let"
	case t.Form == typing.StructForm, t.Form == typing.TupleForm && 0 <= x.Position && x.Position < len(t.Parts):
		return PartIndex(t, x)
	case t.Form == typing.TupleForm && len(t.Parts) > 0:
		help = fmt.Sprintf("its parts are .0 to .%d", len(t.Parts)-1)
	case t.Form == typing.ArrayForm && x.Position >= 0:
		help = fmt.Sprintf("index an array with brackets: %s[%d]", receiverText(x.X), x.Position)
	case t.Rank() > 1 && (x.Name == "shape" || x.Name == "size"):
		var lengths []string
		for axis := range t.Rank() {
			lengths = append(lengths, "len("+axisText(x.X, axis)+")")
		}
		help = "its lengths are " + strings.Join(lengths, ", ")
	case t.Form == typing.ArrayForm && slices.Contains([]string{"len", "length", "size", "shape"}, x.Name):
		help = fmt.Sprintf("write len(%s)", fault.Brief(x.X))
	case t.Form == typing.ArrayForm && x.Name == "T":
		help = fmt.Sprintf("write transpose(%s)", fault.Brief(x.X))
	case t.Form == typing.ArrayForm && slices.Contains(t.Elem().Fields, x.Name):
		help = fmt.Sprintf("pick an element first, or write map(%s, |e| e.%s)", fault.Brief(x.X), x.Name)
	case x.Name == "grad":
		help = "a derivative is taken of a function: grad(f)(x)"
	case slices.Contains(c.job.builtins.Names(), x.Name) || program.Standard().Methods[x.Name] != nil:
		help = fmt.Sprintf("call it: %s.%s()", receiverText(x.X), x.Name)
	}
	fault.At(x.NameSpan, help, "%s is %s, which has no field %s", fault.Brief(x.X), Describe(t), x.Name)
	return 0
}

// Operand is the text of an expression, in parentheses if an operator would split it.
func Operand(x syntax.Expr) string {
	switch x.(type) {
	case *syntax.Binary, *syntax.Range, *syntax.Closure, *syntax.If, *syntax.Match:
		return parenthesised(x)
	}
	return fault.Brief(x)
}

// receiverText is the text of an expression that a dot or a bracket is to follow.
func receiverText(x syntax.Expr) string {
	switch x.(type) {
	case *syntax.Unary, *syntax.Cast:
		return parenthesised(x)
	}
	return Operand(x)
}

func parenthesised(x syntax.Expr) string {
	if syntax.IsParenthesised(x) {
		return fault.Brief(x)
	}
	return "(" + fault.Brief(x) + ")"
}
