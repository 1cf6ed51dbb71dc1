package lang

import (
	"cmp"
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
	case got.form == structForm && want.form == structForm && got.name == want.name:
		return fmt.Sprintf("struct %s has been redefined since this value was made: make it again", got.name)
	case got.form == funcForm && want.form != funcForm:
		return fmt.Sprintf("it is a function: call it, as in %s(…)", operand(x))
	case want.form == funcForm && got.form != funcForm:
		return "pass the function without calling it, or make a closure: |x| …"
	case want.isBool() && got.isNumber():
		return fmt.Sprintf("compare it: %s != 0", operand(x))
	case want.isNumber() && got.form == arrayForm:
		return fmt.Sprintf("pick an element, as in %s[0], or reduce it, as in sum(%s)", operand(x), brief(x))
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
		return fmt.Sprintf("convert its elements: map(%s, |x| x as %s)", brief(x), want)
	}
	return fmt.Sprintf("nothing converts by itself: write %s as %s", operand(x), want)
}

func gradientMend(t *typ) string {
	n := fmt.Sprint(len(t.parts))
	if words := []string{2: "two", "three", "four", "five", "six"}; len(t.parts) < len(words) {
		n = words[len(t.parts)]
	}
	return fmt.Sprintf("the derivative of %s gave %s results, one per differentiable parameter: mark the data no_diff, or take .0", t.gradientOf, n)
}

func (c *checker) unknownName(x *syntax.Name, method bool) {
	// A name keeps its key in the scope after its block has ended.
	if _, ended := c.scope[x.Name]; ended && !method && x.Qualifier == "" {
		fail(x.Span(), fmt.Sprintf("make it the result of that block, or declare it before the block with let mut %s", x.Name),
			"%s is out of scope here: it exists only inside the block that declares it", x.Name)
	}
	help := foreignName(x.Name)
	switch _, below := c.world.below[x.Name]; {
	case x.Name == c.naming && c.frame.t != nil:
		help = fmt.Sprintf("a closure cannot call itself: write fn %s(…) -> … { … }", x.Name)
	case below && !method && x.Qualifier == "":
		help = fmt.Sprintf("a global exists only after its let has run: move it up, above this use of %s", x.Name)
	case x.Name == "_":
		fail(x.Span(), "", "_ is the last printed value, and nothing has been printed yet")
	case adapterArity(x.Name) > 0:
		fail(x.Span(), fmt.Sprintf("call it: for item in %s(…) { … }", x.Name), "%s can only be called, not used as a value", x.Name)
	case x.Qualifier != "" && help == "":
		help = didYouMean(x.Name, Builtins(), "")
	case help == "" && method:
		help = didYouMean(x.Name, c.visibleNames(), fmt.Sprintf("x.%s(…) calls a function: fn %[1]s(x: …)", x.Name))
	case help == "":
		help = didYouMean(x.Name, c.visibleNames(), fmt.Sprintf("define it first, with let %s = … or fn %[1]s(…)", x.Name))
	}
	fail(x.Span(), help, "%s is not defined", brief(x))
}

func (c *checker) unknownFunction(x *syntax.Call, name *syntax.Name) {
	if len(x.Args) == 1 {
		if to := map[string]string{"float": "f64", "double": "f64", "Float64": "f64", "f64": "f64", "int": "i64", "Int": "i64", "i64": "i64"}[name.Name]; to != "" {
			fail(x.Span(), fmt.Sprintf("write %s as %s", operand(x.Args[0]), to), "there is no function %s", name.Name)
		}
	}
	if len(x.Args) > 0 && !x.Method && c.hasMethod(name.Name, x.Args[0]) {
		fail(name.Span(), fmt.Sprintf("write %s.%s(%s)", receiverText(x.Args[0]), name.Name, argumentText(x.Args[1:])), "%s is not defined as a function: it is a method", name.Name)
	}
	c.unknownName(name, x.Method)
}

func (c *checker) hasMethod(name string, receiver syntax.Expr) bool {
	if standard().methods[name] == nil && !isStage(name) {
		return false
	}
	t := c.expr(placeOf(receiver))
	return isStage(name) && t.is(arrayForm) || len(c.fitting(standard().methods[name], t)) > 0
}

func (c *checker) unknownMethod(x *syntax.Call, name *syntax.Name, receiver *typ) {
	t, known := receiver.find(), slices.Concat(c.visibleNames(), mapped(c.methodsOf(receiver), func(def *definition) string { return def.fn.Name.Name }))
	help := foreignName(name.Name)
	switch {
	case slices.Contains([]string{"copy", "item", "tolist", "unwrap", "into", "iter", "collect"}, name.Name):
		help = fmt.Sprintf("remove .%s(): it is a value already", name.Name)
	case strings.HasSuffix(name.Name, "_mut"):
		help = "assign to the element by its index, or write let x = &mut a[i]"
	case strings.HasPrefix(name.Name, "wrapping_"):
		help = "write the operator: i64 wraps by itself, but it has a sign, so >> and % differ from those of u64"
	case t.form == structForm && slices.Contains(t.fields, name.Name):
		help = fmt.Sprintf("%s is a field: write %s.%[1]s, or (%[2]s.%[1]s)(…) to call it", name.Name, receiverText(x.Args[0]))
	case len(c.fitting(c.usersMethods(name.Name), t)) > 0:
		help = fmt.Sprintf("it has no self, so write %s::%s(…)", t.name, name.Name)
	case t.form == enumForm && t.name == "Option" && len(c.fitting(standard().methods[name.Name], t.args[0])) > 0:
		help = "take the value out first, with match, if let or .unwrap()"
	case help != "":
	case t.form == arrayForm:
		help = didYouMean(name.Name, append(known, stageNames()...), "see :help Vec and :help iterators")
	case t.isNamed():
		help = didYouMean(name.Name, known, fmt.Sprintf("define it: impl %s { fn %s(&self, …) … }", t.name, name.Name))
	default:
		help = didYouMean(name.Name, known, fmt.Sprintf("x.%s(…) calls a function: fn %[1]s(x: …)", name.Name))
	}
	fail(name.Span(), help, "%s is not defined for %s", name.Name, describe(t))
}

// unknownMember reports Type::name.
func (c *checker) unknownMember(x *syntax.Name, owner *typ) {
	t, known := owner.find(), mapped(c.methodsOf(owner), func(def *definition) string { return def.fn.Name.Name })
	switch {
	case t.form == enumForm:
		fail(x.Span(), didYouMean(x.Name, append(known, t.fields[1:]...), "its variants are "+variantNames(t)), "%s has no variant or function %s", t.name, x.Name)
	case t.form == structForm:
		fail(x.Span(), didYouMean(x.Name, known, fmt.Sprintf("define it in impl %s { … }, or write %s", t.name, template(t))), "%s has no function %s", t.name, x.Name)
	}
	fail(x.Span(), cmp.Or(foreignName(x.Name), didYouMean(x.Name, append(known, Builtins()...), "")), "%s is not defined for %s", x.Name, describe(t))
}

// refuseLooseRange knows that 1..n.rev() is not (1..n).rev().
func (c *checker) refuseLooseRange(low syntax.Expr, high *syntax.Call) {
	first := high
	for {
		inner, ok := first.Args[0].(*syntax.Call)
		if !ok || !inner.Method || !isStage(stageName(inner)) {
			break
		}
		first = inner
	}
	if _, def, _ := c.resolve(first.Fun.(*syntax.Name), true); def == nil && c.expr(first.Args[0]).isNumber() {
		bound, whole := first.Args[0].Span(), low.Span().To(high.Span())
		fail(high.Span(), fmt.Sprintf("write (%s)%s", low.Span().To(bound).Text(), whole.Source.Text[bound.End:whole.End]),
			"this .%s applies to the end of the range, not to the range", stageName(first))
	}
}

// refuseModule knows np.exp(x) and math.pi.
func (c *checker) refuseModule(module *syntax.Name, at ir.Span, member string, args []syntax.Expr) {
	modules := []string{"np", "numpy", "jnp", "jax", "math", "Math", "torch", "scipy", "plt", "tf", "F"}
	if !slices.Contains(modules, module.Name) || c.local(module.Name) != nil || c.lookup(module.Name) != nil {
		return
	}
	help := foreignName(member)
	switch {
	case member == "array" || member == "tensor" || member == "asarray":
		help = "an array is written [1.0, 2.0]"
	case slices.Contains(Builtins(), member):
		help = fmt.Sprintf("write %s(%s)", member, argumentText(args))
	case help == "":
		help = didYouMean(member, Builtins(), "write the function alone, as in solve(a, b) or randn(seed, n)")
	}
	fail(at, help, "there is no module %s: the built-ins need no prefix", module.Name)
}

// foreignName is the mend for a name from another language.
func foreignName(name string) string {
	ours := map[string]string{
		"True": "true", "False": "false", "pi": "PI", "Pi": "PI", "π": "PI", "M_PI": "PI", "ℯ": "E",
		"inf": "INF", "Inf": "INF", "Infinity": "INF", "INFINITY": "INF", "nan": "NAN", "NaN": "NAN",
		"length": "len(a)", "size": "len(a)", "shape": "len(a)", "append": "a.push(v)", "push_back": "a.push(v)",
		"println": "print(…)", "printf": "print(…)", "disp": "print(…)", "puts": "print(…)",
		"fabs": "abs(x)", "fmax": "max(a, b)", "fmin": "min(a, b)", "fmod": "x % y", "mod": "x % y", "power": "x ** y", "square": "x ** 2",
		"arcsin": "asin", "arccos": "acos", "arctan": "atan", "arctan2": "atan2", "isnan": "is_nan(x)", "signum": "sign(x)",
		"ln_1p": "log1p(x)", "exp_m1": "expm1(x)", "recip": "1.0 / x", "clip": "clamp(x, low, high)", "gammaln": "lgamma(x)",
		"gradient": "grad(f)(x)", "derivative": "grad(f)(x)", "diff": "grad(f)(x)", "backward": "grad(f)(x)", "stop_gradient": "detach(x)",
		"arange": "linspace(a, b, n) or array(n, |i| i)", "vmap": "map(a, f)", "inv": "solve(a, eye(len(a)))", "identity": "eye(n)",
		"concatenate": "concat(a, b)", "vcat": "concat(a, b)", "fill": "[v; n]", "full": "[v; n]", "ones_like": "zeros_like(v) + 1.0",
		"where": "if c { a } else { b }", "product": "prod(a)", "average": "mean(a)", "argmin": "argmax(-a)", "is_empty": "len(a) == 0",
		"assert_eq": "assert(a == b) or assert_close(a, b)", "allclose": "assert_close(a, b)", "random": "rand(seed, n)",
		"swap": "(a[i], a[j]) = (a[j], a[i])", "first": "a[0]", "last": "a[len(a) - 1]", "extend": "a = concat(a, b)", "reverse": "a.rev()", "reversed": "a.rev()",
		"is_finite": "abs(x) < INF", "isfinite": "abs(x) < INF", "is_infinite": "abs(x) == INF", "isinf": "abs(x) == INF", "mul_add": "a * b + c",
		"to_f64": "x as f64", "astype": "x as f64", "exp2": "2.0 ** x", "logaddexp": "logsumexp([a, b])", "log_softmax": "a - logsumexp(a)",
		"reshape": "unflatten(zeros(m, n), a)", "ravel": "flatten(a)", "diag": "array(len(a), |i| a[i][i])", "trace": "sum(a * eye(len(a)))",
		"fold": "for x in a { … }", "reduce": "for x in a { … }", "filter": "for x in a { if … { kept.push(x); } }",
		"None": "()", "null": "()", "nothing": "()", "pass": "todo()", "exit": ":quit", "quit": ":quit", "help": ":help",
	}
	if ours[name] == "" {
		return ""
	}
	return "here it is written " + ours[name]
}

func foreignType(name string) string {
	switch strings.ToLower(name) {
	case "float", "double", "real", "float64", "number":
		return "write f64"
	case "float32":
		return "write f32"
	case "int", "integer", "long", "int64", "u64", "u32", "isize", "u8", "i8", "i16", "u16", "size_t":
		return "write i64"
	case "boolean":
		return "write bool"
	case "vec", "list", "array", "vector", "ndarray", "tensor":
		return "an array of floats is [f64]"
	case "matrix":
		return "a matrix is [[f64]]"
	case "void", "none":
		return "leave the result type out"
	case "str", "string":
		return "strings are only literals, for print, plots and paths"
	}
	return ""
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
		return fmt.Sprintf("for an array, write %simum(%s)", b.name, brief(args[0]))
	case b.name == "max" || b.name == "min":
		return fmt.Sprintf("for more, write %simum([%s])", b.name, argumentText(args))
	case b.name == "maximum" || b.name == "minimum":
		return fmt.Sprintf("for two numbers, write %s(a, b); for max(0.0, a) on an array, relu(a)", b.name[:3])
	case b.name == "log" && len(args) == 2:
		return fmt.Sprintf("write log(%s) / log(%s)", brief(args[0]), brief(args[1]))
	case b.name == "pop":
		return "pop() reads a rule's tape; to drop the last element, write a = a[0..len(a) - 1]"
	case b.name == "rand" || b.name == "randn":
		return fmt.Sprintf("it is pure, so it needs a seed: %s(seed, n)", b.name)
	case b.name == "array":
		return "write array(n, |i| …), or list the elements: [1.0, 2.0]"
	}
	return fmt.Sprintf("see :help %s", b.name)
}

// builtinMend is the mend for argument i, where a neighbouring built-in was meant.
func builtinMend(u *use, i int) string {
	got := u.args[i]
	switch {
	case u.name == "max" && got.is(arrayForm):
		return fmt.Sprintf("maximum(%s) is its largest element, relu(%[1]s) is max(0.0, x) of each, and map(%[1]s, |x| max(x, …)) does the rest", u.text(i))
	case u.name == "min" && got.is(arrayForm):
		return fmt.Sprintf("minimum(%s) is its smallest element; for each element, write map(%[1]s, |x| min(x, …))", u.text(i))
	case slices.Contains([]string{"clamp", "atan2", "hypot", "is_nan"}, u.name) && got.is(arrayForm):
		return fmt.Sprintf("for each element, write map(%s, |x| %s(…))", u.text(i), u.name)
	case slices.Contains([]string{"dot", "matvec", "matmul"}, u.name) && u.args[0].rank()*u.args[1].rank() > 0:
		return "dot takes two vectors, matvec a matrix and a vector, and matmul two matrices"
	case (u.name == "zeros" || u.name == "ones") && got.is(tupleForm):
		return fmt.Sprintf("write %s(m, n)", u.name)
	case u.name == "map" && got.is(funcForm) && i == 0:
		return fmt.Sprintf("the array comes first: map(%s, %s)", u.text(1), u.text(0))
	}
	return ""
}

func didYouMean(name string, candidates []string, otherwise string) string {
	if guess := syntax.Nearest(name, candidates); guess != "" {
		return "did you mean " + guess + "?"
	}
	return otherwise
}

// builtinTitle names a built-in so as to tell it from its neighbours.
func builtinTitle(name string) string {
	switch {
	case name == "max":
		return "max, unlike maximum and relu, is for two numbers: it"
	case name == "min":
		return "min, unlike minimum, is for two numbers: it"
	case slices.Contains(derivativeOperators, name):
		return name + ", as in " + name + "(f)(x),"
	}
	return name
}
