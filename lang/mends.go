package lang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// describe is a type as a message names it.
func describe(t *typ) string {
	switch {
	case t.isUnit():
		return "(), no value"
	case t.is(arrayForm) && t.elem().isOpen():
		return "an array"
	case t.is(unknownForm) && t.class() == integers:
		return "an integer"
	case t.is(textForm):
		return "a string"
	}
	return t.String()
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func argumentText(args []syntax.Expr) string {
	return strings.Join(mapped(args, func(x syntax.Expr) string { return brief(x) }), ", ")
}

// lastOf is the part of x that gives it its value.
func lastOf(x syntax.Expr) syntax.Expr {
	if block, ok := x.(*syntax.Block); ok && block.Result != nil {
		return lastOf(block.Result)
	}
	return x
}

// mismatch reports an expression of the wrong type.
func (c *checker) mismatch(x syntax.Expr, got, want *typ, message string) {
	x = lastOf(x)
	if got.isUnit() {
		switch last := x.(type) {
		case *syntax.Block:
			if n := len(last.Stmts); n > 0 {
				if s, ok := last.Stmts[n-1].(*syntax.ExprStmt); ok && s.HasSemicolon() && !c.types[s.X].isUnit() {
					fail(s.Semicolon, "remove the ; so that the value is the result", "%s: the ; discards the value", strings.TrimSuffix(message, ", no value"))
				}
			}
			fail(x.Span(), "end the block with its value, with no ; after it", "%s", message)
		case *syntax.If:
			if last.Else != nil {
				c.mismatch(last.Then, got, want, message)
			}
			fail(x.Span(), "add an else, or a value after the if", "%s", message)
		case *syntax.For, *syntax.While:
			fail(x.Span(), "write the value after the loop", "%s", message)
		}
	}
	if name, ok := x.(*syntax.Name); ok && c.locals[name] != nil && c.locals[name].literal && got.isFloat() && want.isInt() {
		fail(x.Span(), fmt.Sprintf("%s became a float where it was first used as one: write `%[1]s as f64` there", name.Name), "%s", message)
	}
	fail(x.Span(), conversionMend(x, got, want), "%s", message)
}

func conversionMend(x syntax.Expr, got, want *typ) string {
	got, want = got.find(), want.find()
	switch {
	case x == nil:
		return ""
	case got.gradientOf != "":
		return gradientMend(got)
	case got.isNamed() && want.isNamed() && got.String() == want.String():
		return fmt.Sprintf("%s %s has been redefined since this value was made: make it again", got.keyword(), got.name)
	case got.isOption() && !want.isOption():
		return "take the value out, with match, if let, .unwrap() or .unwrap_or(…)"
	case want.isOption() && !got.isOption() && !got.isUnit():
		return fmt.Sprintf("write Some(%s)", brief(x))
	case got.form == funcForm && want.form != funcForm:
		return fmt.Sprintf("it is a function: call it, as in %s(…)", operand(x))
	case want.form == funcForm && got.form != funcForm:
		return "pass the function without calling it, or make a closure: |x| …"
	case want.isBool() && got.isNumber():
		if not, ok := x.(*syntax.Unary); ok && not.Op == syntax.Not {
			return fmt.Sprintf("! flips the bits of an integer; to test it, write %s == 0", operand(not.X))
		}
		return fmt.Sprintf("compare it: %s != 0", operand(x))
	case want.isNumber() && got.form == arrayForm:
		return fmt.Sprintf("pick an element, as in %s[0], or reduce it, as in sum(%s)", receiverText(x), brief(x))
	case want.form == arrayForm && got.isNumber():
		return fmt.Sprintf("an array of one is written [%s]", brief(x))
	case want.form == arrayForm && got.form == tupleForm:
		return "an array is written with brackets: [a, b]"
	case want.form == tupleForm && got.form == arrayForm && !want.isUnit():
		return "a tuple is written with parentheses: (a, b)"
	case got.rank() == want.rank():
		return castMend(x, got, want.core())
	}
	return ""
}

// castMend says how to turn the numbers of x into those of want.
func castMend(x syntax.Expr, got, want *typ) string {
	switch {
	case x == nil || !want.isNumber() || !got.core().isNumber() && !got.core().isBool():
		return ""
	case got.is(arrayForm):
		return "convert its elements: write " + castText(x, x.Span(), nested(want, got.rank()).String())
	}
	return "nothing converts by itself: write " + castText(x, x.Span(), want.String())
}

// castText is `x as to`, written so that it can stand in place of some text.
func castText(x syntax.Expr, replaced ir.Span, to string) string {
	text, source := operand(x)+" as "+to, replaced.Source.Text
	before, after := strings.TrimRight(source[:replaced.Start], " -"), strings.TrimLeft(source[replaced.End:], " ")
	for _, tighter := range []string{"**", "^", ".", "["} {
		if strings.HasPrefix(after, tighter) && !strings.HasPrefix(after, "..") || tighter != "." && tighter != "[" && strings.HasSuffix(before, tighter) {
			return "(" + text + ")"
		}
	}
	return text
}

func gradientMend(t *typ) string {
	n := fmt.Sprint(len(t.parts))
	if words := []string{2: "two", "three", "four", "five", "six"}; len(t.parts) < len(words) {
		n = words[len(t.parts)]
	}
	return fmt.Sprintf("the derivative of %s gave %s results, one per differentiable parameter: mark the data no_diff, or take .0", t.gradientOf, n)
}

func arityMend(b *builtin, x *syntax.Call) string {
	args := x.Args
	switch {
	case slices.Contains(derivativeOperators, b.name) && len(args) > 1:
		var flat []syntax.Expr
		for _, arg := range args[1:] {
			if tuple, ok := arg.(*syntax.Tuple); ok && (b.name == "jvp" || b.name == "hvp") {
				flat = append(flat, tuple.Elems...)
			} else {
				flat = append(flat, arg)
			}
		}
		if b.name == "vjp" {
			return fmt.Sprintf("pass the function, then the arguments and a seed: vjp(%s)(%s, dy); pullback(%[1]s)(%[2]s) gives (y, back)", brief(args[0]), argumentText(flat))
		}
		return fmt.Sprintf("pass the function, then the arguments: %s(%s)(%s)", b.name, brief(args[0]), argumentText(flat))
	case (b.name == "max" || b.name == "min") && len(args) == 1:
		return fmt.Sprintf("for an array, write %simum(%s)", b.name, argumentsOf(x))
	case slices.Contains(b.options, "axis") && len(args) == 2 && len(x.Named) == 0 && isAxis(args[1]):
		return fmt.Sprintf("write %s(%s, axis = %s)", b.name, brief(args[0]), brief(args[1]))
	case (b.name == "maximum" || b.name == "minimum") && len(args) > 1:
		return fmt.Sprintf("for each of several numbers or arrays, write %s(%s)", b.name[:3], argumentText(args))
	case b.name == "log" && len(args) == 2:
		return fmt.Sprintf("write %s.log(%s)", receiverText(args[0]), brief(args[1]))
	case b.name == "pop" && len(args) == 1:
		return fmt.Sprintf("pop() reads a rule's tape; to take the last element, write %s.pop()", receiverText(placeOf(args[0])))
	case (b.name == "rand" || b.name == "randn") && len(args) < b.least:
		return fmt.Sprintf("it is pure, so it needs a seed, and then a length: %s(seed, n)", b.name)
	case b.name == "array":
		return "write array(n, |i| …), or list the elements: [1.0, 2.0]"
	}
	return fmt.Sprintf("see :help %s", b.name)
}

// isAxis reports whether x is a small whole number, as an axis is.
func isAxis(x syntax.Expr) bool {
	if minus, ok := x.(*syntax.Unary); ok {
		x = minus.X
	}
	n, ok := x.(*syntax.Int)
	return ok && n.Value < 4
}

// argumentsOf is the text of the arguments of a call, with those that have names.
func argumentsOf(x *syntax.Call) string {
	texts := mapped(x.Args, func(arg syntax.Expr) string { return brief(arg) })
	return strings.Join(append(texts, mapped(x.Named, func(arg *syntax.FieldValue) string { return brief(arg) })...), ", ")
}

// builtinMend is the mend for argument i, where a neighbouring built-in was meant.
func builtinMend(u *use, i int) string {
	got := u.args[i]
	switch {
	case u.name == "is_nan" && got.rank() == 1:
		return fmt.Sprintf("for each element, write map(%s, is_nan)", u.text(i))
	case slices.Contains([]string{"dot", "matvec", "matmul"}, u.name) && u.args[0].rank()*u.args[1].rank() > 0:
		return "dot takes two vectors, matvec a matrix and a vector, and matmul two matrices"
	case (u.name == "zeros" || u.name == "ones") && got.is(tupleForm):
		return fmt.Sprintf("write %s(m, n)", u.name)
	case u.name == "map" && got.is(funcForm) && i == 0:
		return fmt.Sprintf("the array comes first: map(%s, %s)", u.text(1), u.text(0))
	}
	return ""
}

// builtinTitle names a built-in so as to tell it from its neighbours.
func builtinTitle(name string) string {
	if slices.Contains(derivativeOperators, name) {
		return name + ", as in " + name + "(f)(x),"
	}
	return name
}
