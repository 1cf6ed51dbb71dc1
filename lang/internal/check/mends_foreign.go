package check

// The mends for what other languages write.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
)

// refuseModule knows np.exp(x) and math.pi. The call is nil for a field.
func (c *Checker) refuseModule(module *syntax.Name, at ir.Span, member string, call *syntax.Call) {
	modules := []string{"np", "numpy", "jnp", "jax", "math", "Math", "torch", "scipy", "plt", "tf", "F"}
	if !slices.Contains(modules, module.Name) || c.Local(module.Name) != nil || c.Lookup(module.Name) != nil {
		return
	}
	// Our max is NumPy's maximum, and the other way round.
	ours := cmp.Or(map[string]string{"max": "maximum", "min": "minimum", "maximum": "max", "minimum": "min", "var": "variance"}[member], member)
	help := foreignName(member)
	if call != nil {
		bare := *call
		bare.Args = call.Args[1:]
		if shape, ok := lastArgument(&bare).(*syntax.Tuple); ok && slices.Contains([]string{"zeros", "ones", "reshape"}, member) {
			bare.Args = slices.Concat(bare.Args[:len(bare.Args)-1], shape.Elems)
		}
		switch b := c.job.builtins.Named(ours); {
		case slices.Contains([]string{"array", "tensor", "asarray"}, member):
			help = "an array is written [1.0, 2.0]"
		case member == "dot" && len(bare.Args) == 2:
			help = fmt.Sprintf("write (%s @ %s)", Operand(bare.Args[0]), Operand(bare.Args[1]))
		case b != nil && (member == "max" || member == "min") && len(bare.Args) > 1 && !isAxis(bare.Args[1]):
			help = fmt.Sprintf("write %s(%s)", member, ArgumentsOf(&bare))
		case b != nil && len(bare.Args) >= b.Least && len(bare.Args) <= b.Most && member != "rand" && member != "randn":
			help = fmt.Sprintf("write %s(%s)", ours, ArgumentsOf(&bare))
		}
	}
	if help == "" && slices.Contains(c.job.builtins.Names(), ours) {
		help = "see :help " + ours
	}
	fault.At(at, cmp.Or(help, "write the function alone, as in solve(a, b) or randn(seed, n)"), "there is no module %s: the built-ins need no prefix", module.Name)
}

func lastArgument(x *syntax.Call) syntax.Expr {
	if len(x.Args) == 0 {
		return nil
	}
	return x.Args[len(x.Args)-1]
}

// foreignName is the mend for a name from another language.
func foreignName(name string) string {
	ours := map[string]string{
		"True": "true", "False": "false", "pi": "PI", "Pi": "PI", "π": "PI", "M_PI": "PI", "ℯ": "E",
		"inf": "INF", "Inf": "INF", "Infinity": "INF", "INFINITY": "INF", "nan": "NAN", "NaN": "NAN",
		"NEG_INFINITY": "-INF", "EPSILON": "f64::EPSILON", "Ok": "Some(x)", "Err": "None",
		"length": "len(a)", "size": "len(a), and len(a[0]) for the columns", "shape": "len(a), and len(a[0]) for the columns", "append": "a.push(v)", "push_back": "a.push(v)",
		"println": "println!(…) or print(…)", "printf": "println!(…) or print(…)", "disp": "print(…)", "puts": "print(…)",
		"format": "format!(…)", "str": `format!("{}", x)`, "parse": "parse_f64(s)", "vec": "vec![…]", "panic": "panic!(…)",
		"from_fn": "array(n, |i| …)", "repeat": "[v; n]",
		"fabs": "abs(x)", "fmax": "max(a, b)", "fmin": "min(a, b)", "fmod": "x % y", "mod": "x.rem_euclid(y)", "power": "x ** y", "square": "x ** 2",
		"arcsin": "asin", "arccos": "acos", "arctan": "atan", "arctan2": "atan2", "isnan": "is_nan(x)", "isfinite": "x.is_finite()", "isinf": "x.is_infinite()",
		"clip": "clamp(x, low, high)", "gammaln": "lgamma(x)", "to_f64": "x as f64", "astype": "x as f64", "logaddexp": "logsumexp([a, b])",
		"gradient": "grad(f)(x)", "derivative": "grad(f)(x)", "backward": "grad(f)(x)", "stop_gradient": "detach(x)",
		"diff":   "a[1..] - a[..len(a) - 1] for differences, and grad(f)(x) for a derivative",
		"arange": "linspace(a, b, n) or array(n, |i| i)", "vmap": "map(a, f)", "tree_map": "map_floats(a, b, |x, y| …)", "identity": "eye(n)",
		"concatenate": "concat(a, b)", "vcat": "concat(a, b)", "vstack": "concat(a, b)", "stack": "[a, b]", "fill": "[v; n]", "full": "[v; n]", "ones_like": "zeros_like(v) + 1.0",
		"where": "if c { a } else { b }", "product": "prod(a)", "average": "mean(a)", "var": "variance(a)", "std": "sqrt(variance(a))",
		"assert_eq": "assert_eq!(a, b) or assert_close(a, b)", "allclose": "assert_close(a, b)", "random": "rand(seed, n)",
		"sorted": "sort(a)", "reversed": "a.rev()", "flip": "a.rev()", "ravel": "flatten(a)", "log_softmax": "a - logsumexp(a)",
		"diag": "array(len(a), |i| a[i][i])", "trace": "sum(a * eye(len(a)))", "eig": "eigh(a), for a symmetric matrix", "sinc": "sin(x) / x",
		"null": "None", "nothing": "None", "pass": "todo()", "exit": ":quit", "quit": ":quit", "help": ":help",
		"yield": "as a block's last expression, with no word before it: yield belongs to the listings of the IR",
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
	case "int", "integer", "long", "int64", "u128", "i128", "u8", "i8", "i16", "u16", "size_t":
		return "write i64"
	case "boolean":
		return "write bool"
	case "vec", "list", "array", "vector", "ndarray", "tensor":
		return "an array of floats is [f64]"
	case "matrix":
		return "a matrix is [[f64]]"
	case "void", "none":
		return "leave the result type out"
	case "string", "char":
		return "write String; chars(s) gives its characters as integers"
	case "result":
		return "write Option<T>, with Some and None"
	case "self":
		return "Self is the type of the impl that it stands in"
	case "box", "rc":
		return "leave it out: every value is copied as needed. To link values, keep them in an array and store indices"
	case "instant", "duration":
		return "a program has no clock; to time a call, write :time CALL"
	case "hashmap", "btreemap", "hashset", "vecdeque":
		return "the only collection is the array, Vec<T>"
	}
	return ""
}

// refuseLooseRange knows that 1..n.rev() is not (1..n).rev().
func (c *Checker) refuseLooseRange(low syntax.Expr, high *syntax.Call) {
	first := high
	for {
		inner, ok := first.Args[0].(*syntax.Call)
		if !ok || !inner.Method || !isStage(program.StageName(inner)) {
			break
		}
		first = inner
	}
	if _, def, _ := c.resolve(first.Fun.(*syntax.Name), true); def == nil && c.expr(first.Args[0]).IsNumber() {
		bound, whole := first.Args[0].Span(), low.Span().To(high.Span())
		fault.At(whole, fmt.Sprintf("write (%s)%s", low.Span().To(bound).Text(), whole.Source.Text[bound.End:whole.End]),
			"this .%s applies to the end of the range, not to the range", program.StageName(first))
	}
}

// steppedRange is the mend for Python's range(start, stop, step).
func steppedRange(start, stop, step syntax.Expr) string {
	if minus, ok := step.(*syntax.Unary); ok && minus.Op == syntax.Neg {
		return fmt.Sprintf("write (%s + 1..=%s).rev().step_by(%s)", Operand(stop), fault.Brief(start), fault.Brief(minus.X))
	}
	return fmt.Sprintf("write (%s..%s).step_by(%s)", fault.Brief(start), fault.Brief(stop), fault.Brief(step))
}
