package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// Describe is a type as a message names it.
func Describe(t *typing.Type) string {
	switch {
	case t.IsUnit():
		return "(), no value"
	case t.Is(typing.ArrayForm) && t.Elem().IsOpen():
		return "an array"
	case t.Is(typing.UnknownForm) && t.Class() == typing.Integers:
		return "an integer"
	case t.Is(typing.TextForm):
		return "a string"
	}
	return t.String()
}

func ArgumentText(args []syntax.Expr) string {
	return strings.Join(lists.Map(args, func(x syntax.Expr) string { return fault.Brief(x) }), ", ")
}

// LastOf is the part of x that gives it its value.
func LastOf(x syntax.Expr) syntax.Expr {
	if block, ok := x.(*syntax.Block); ok && block.Result != nil {
		return LastOf(block.Result)
	}
	return x
}

// mismatch reports an expression of the wrong type.
func (c *Checker) mismatch(x syntax.Expr, got, want *typing.Type, message string) {
	x = LastOf(x)
	if got.IsUnit() {
		switch last := x.(type) {
		case *syntax.Block:
			if n := len(last.Stmts); n > 0 {
				if s, ok := last.Stmts[n-1].(*syntax.ExprStmt); ok && s.HasSemicolon() && !c.Types[s.X].IsUnit() {
					fault.At(s.Semicolon, "remove the ; so that the value is the result", "%s: the ; discards the value", strings.TrimSuffix(message, ", no value"))
				}
			}
			fault.At(x.Span(), "end the block with its value, with no ; after it", "%s", message)
		case *syntax.If:
			if last.Else != nil {
				c.mismatch(last.Then, got, want, message)
			}
			fault.At(x.Span(), "add an else, or a value after the if", "%s", message)
		case *syntax.For, *syntax.While:
			fault.At(x.Span(), "write the value after the loop", "%s", message)
		}
	}
	if name, ok := x.(*syntax.Name); ok && c.Locals[name] != nil && c.Locals[name].Literal && got.IsFloat() && want.IsInt() {
		fault.At(x.Span(), fmt.Sprintf("%s became a float where it was first used as one: write `%[1]s as f64` there", name.Name), "%s", message)
	}
	fault.At(x.Span(), ConversionMend(x, got, want), "%s", message)
}

// ConversionMend says how to make x, which is a got, into a want. It may have nothing to say.
func ConversionMend(x syntax.Expr, got, want *typing.Type) string {
	got, want = got.Find(), want.Find()
	switch {
	case x == nil:
		return ""
	case got.GradientOf != "":
		return gradientMend(got)
	case got.IsNamed() && want.IsNamed() && got.String() == want.String():
		return fmt.Sprintf("%s %s has been redefined since this value was made: make it again", got.Keyword(), got.Name)
	case got.IsOption() && !want.IsOption():
		return "take the value out, with match, if let, .unwrap() or .unwrap_or(…)"
	case want.IsOption() && !got.IsOption() && !got.IsUnit():
		return fmt.Sprintf("write Some(%s)", fault.Brief(x))
	case got.Form == typing.FuncForm && want.Form != typing.FuncForm:
		return fmt.Sprintf("it is a function: call it, as in %s(…)", Operand(x))
	case want.Form == typing.FuncForm && got.Form != typing.FuncForm:
		return "pass the function without calling it, or make a closure: |x| …"
	case got.Core().IsNamed() && want.Core().IsFloat() && got.Rank() == want.Rank() && got.Rank() > 0:
		return fmt.Sprintf("for a method of each element, write map(%s, |x| x.f())", fault.Brief(x))
	case want.IsBool() && got.IsNumber():
		if not, ok := x.(*syntax.Unary); ok && not.Op == syntax.Not {
			return fmt.Sprintf("! flips the bits of an integer; to test it, write %s == 0", Operand(not.X))
		}
		return fmt.Sprintf("compare it: %s != 0", Operand(x))
	case want.IsNumber() && got.Form == typing.ArrayForm:
		return fmt.Sprintf("pick an element, as in %s[0], or reduce it, as in sum(%s)", receiverText(x), fault.Brief(x))
	case want.Form == typing.ArrayForm && got.IsNumber():
		return fmt.Sprintf("an array of one is written [%s]", fault.Brief(x))
	case want.Form == typing.ArrayForm && got.Form == typing.TupleForm:
		return "an array is written with brackets: [a, b]"
	case want.Form == typing.TupleForm && got.Form == typing.ArrayForm && !want.IsUnit():
		return "a tuple is written with parentheses: (a, b)"
	case got.Rank() == want.Rank():
		return CastMend(x, got, want.Core())
	}
	return ""
}

// CastMend says how to turn the numbers of x into those of want.
func CastMend(x syntax.Expr, got, want *typing.Type) string {
	switch {
	case x == nil || !want.IsNumber() || !got.Core().IsNumber() && !got.Core().IsBool():
		return ""
	case got.Is(typing.ArrayForm):
		return "convert its elements: write " + castText(x, x.Span(), typing.Nested(want, got.Rank()).String())
	}
	return "nothing converts by itself: write " + castText(x, x.Span(), want.String())
}

// castText is `x as to`, written so that it can stand in place of some text.
func castText(x syntax.Expr, replaced ir.Span, to string) string {
	text, source := Operand(x)+" as "+to, replaced.Source.Text
	before, after := strings.TrimRight(source[:replaced.Start], " -"), strings.TrimLeft(source[replaced.End:], " ")
	for _, tighter := range []string{"**", "^", ".", "["} {
		if strings.HasPrefix(after, tighter) && !strings.HasPrefix(after, "..") || tighter != "." && tighter != "[" && strings.HasSuffix(before, tighter) {
			return "(" + text + ")"
		}
	}
	return text
}

func gradientMend(t *typing.Type) string {
	n := fmt.Sprint(len(t.Parts))
	if words := []string{2: "two", "three", "four", "five", "six"}; len(t.Parts) < len(words) {
		n = words[len(t.Parts)]
	}
	return fmt.Sprintf("the derivative of %s gave %s results, one per differentiable parameter: mark the data no_diff, or take .0", t.GradientOf, n)
}

func arityMend(b *program.Builtin, x *syntax.Call) string {
	args := x.Args
	switch {
	case slices.Contains(program.DerivativeOperators, b.Name) && len(args) > 1:
		var flat []syntax.Expr
		for _, arg := range args[1:] {
			if tuple, ok := arg.(*syntax.Tuple); ok && (b.Name == "jvp" || b.Name == "hvp") {
				flat = append(flat, tuple.Elems...)
			} else {
				flat = append(flat, arg)
			}
		}
		if b.Name == "vjp" {
			return fmt.Sprintf("pass the function, then the arguments and a seed: vjp(%s)(%s, dy); pullback(%[1]s)(%[2]s) gives (y, back)", fault.Brief(args[0]), ArgumentText(flat))
		}
		return fmt.Sprintf("pass the function, then the arguments: %s(%s)(%s)", b.Name, fault.Brief(args[0]), ArgumentText(flat))
	case (b.Name == "max" || b.Name == "min") && len(args) == 1:
		return fmt.Sprintf("for an array, write %simum(%s)", b.Name, ArgumentsOf(x))
	case slices.Contains(b.Options, "axis") && len(args) == 2 && len(x.Named) == 0 && isAxis(args[1]):
		return fmt.Sprintf("write %s(%s, axis = %s)", b.Name, fault.Brief(args[0]), fault.Brief(args[1]))
	case (b.Name == "maximum" || b.Name == "minimum") && len(args) > 1:
		return fmt.Sprintf("for each of several numbers or arrays, write %s(%s)", b.Name[:3], ArgumentText(args))
	case b.Name == "log" && len(args) == 2:
		return fmt.Sprintf("write %s.log(%s)", receiverText(args[0]), fault.Brief(args[1]))
	case b.Name == "pop" && len(args) == 1:
		return fmt.Sprintf("pop() reads a rule's tape; to take the last element, write %s.pop()", receiverText(PlaceOf(args[0])))
	case (b.Name == "rand" || b.Name == "randn") && len(args) < b.Least:
		return fmt.Sprintf("it is pure, so it needs a seed, and then a length: %s(seed, n)", b.Name)
	case b.Name == "array":
		return "write array(n, |i| …), or list the elements: [1.0, 2.0]"
	}
	return fmt.Sprintf("see :help %s", b.Name)
}

// isAxis reports whether x is a small whole number, as an axis is.
func isAxis(x syntax.Expr) bool {
	if minus, ok := x.(*syntax.Unary); ok {
		x = minus.X
	}
	n, ok := x.(*syntax.Int)
	return ok && n.Value < 4
}

// ArgumentsOf is the text of the arguments of a call, with those that have names.
func ArgumentsOf(x *syntax.Call) string {
	texts := lists.Map(x.Args, func(arg syntax.Expr) string { return fault.Brief(arg) })
	return strings.Join(append(texts, lists.Map(x.Named, func(arg *syntax.FieldValue) string { return fault.Brief(arg) })...), ", ")
}

// builtinMend is the mend for argument i, where a neighbouring built-in was meant.
func builtinMend(u *Use, i int) string {
	got := u.Args[i]
	switch {
	case u.Name == "is_nan" && got.Rank() == 1:
		return fmt.Sprintf("for each element, write map(%s, is_nan)", u.Text(i))
	case slices.Contains([]string{"dot", "matvec", "matmul"}, u.Name) && u.Args[0].Rank()*u.Args[1].Rank() > 0:
		return "dot takes two vectors, matvec a matrix and a vector, and matmul two matrices"
	case (u.Name == "zeros" || u.Name == "ones") && got.Is(typing.TupleForm):
		return fmt.Sprintf("write %s(m, n)", u.Name)
	case u.Name == "map" && got.Is(typing.FuncForm) && i == 0:
		return fmt.Sprintf("the array comes first: map(%s, %s)", u.Text(1), u.Text(0))
	}
	return ""
}

// builtinTitle names a built-in so as to tell it from its neighbours.
func builtinTitle(name string) string {
	if slices.Contains(program.DerivativeOperators, name) {
		return name + ", as in " + name + "(f)(x),"
	}
	return name
}
