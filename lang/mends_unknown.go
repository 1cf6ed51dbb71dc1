package lang

// The errors for a name that means nothing here.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
)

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
	case x.Name == "self" && c.def != nil && c.def.impl != nil:
		help = "make it the first parameter: fn " + c.def.fn.Name.Name + "(&self, …)"
	case c.isFieldOfSelf(x.Name):
		help = "write self." + x.Name
	case x.Name == "_":
		fail(x.Span(), "", "_ is the last printed value, and nothing has been printed yet")
	case adapterArity(x.Name) > 0:
		fail(x.Span(), fmt.Sprintf("call it: for item in %s(…) { … }", x.Name), "%s can only be called, not used as a value", x.Name)
	case x.Qualifier != "" && help == "":
		help = didYouMean(x.Name, Builtins(), "")
	case help == "":
		help = didYouMean(x.Name, c.visibleNames(), fmt.Sprintf("define it first, with let %s = … or fn %[1]s(…)", x.Name)) + c.world.cellsMend()
	}
	fail(x.Span(), help, "%s is not defined", brief(x))
}

func (c *checker) unknownFunction(x *syntax.Call, name *syntax.Name) {
	if len(x.Args) == 1 {
		if to := map[string]string{"float": "f64", "double": "f64", "Float64": "f64", "f64": "f64", "int": "i64", "Int": "i64", "i64": "i64"}[name.Name]; to != "" {
			fail(x.Span(), "write "+castText(x.Args[0], x.Span(), to), "there is no function %s", name.Name)
		}
	}
	if len(x.Args) > 0 && !x.Method && c.hasMethod(name.Name, x.Args[0]) {
		fail(x.Span(), fmt.Sprintf("write %s.%s(%s)", receiverText(placeOf(x.Args[0])), name.Name, argumentText(x.Args[1:])), "%s is not defined as a function: it is a method", name.Name)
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
	case slices.Contains([]string{"copy", "item", "tolist", "unwrap", "iter", "collect"}, name.Name):
		help = fmt.Sprintf("remove .%s(): it is a value already", name.Name)
	case name.Name == "into":
		help = "name the type: T::from(x)"
	case strings.HasSuffix(name.Name, "_mut"):
		help = "assign to the element by its index, or write let x = &mut a[i]"
	case strings.HasPrefix(name.Name, "wrapping_"):
		help = "write the operator: i64 wraps by itself, but it has a sign, so >> and % differ from those of u64"
	case t.form == structForm && slices.Contains(t.fields, name.Name):
		help = fmt.Sprintf("%s is a field: write %s.%[1]s, or (%[2]s.%[1]s)(…) to call it", name.Name, receiverText(x.Args[0]))
	case len(c.fitting(c.usersMethods(name.Name), t)) > 0:
		help = fmt.Sprintf("it has no self, so write %s::%s(…)", t.name, name.Name)
	case t.isOption():
		help = didYouMean(name.Name, known, "take the value out first, with match, if let or .unwrap()")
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

func didYouMean(name string, candidates []string, otherwise string) string {
	if guess := syntax.Nearest(name, candidates); guess != "" {
		return "did you mean " + guess + "?"
	}
	return otherwise
}

func (c *checker) isFieldOfSelf(name string) bool {
	self := c.local("self")
	return self != nil && self.t.is(structForm) && slices.Contains(self.t.find().fields, name)
}

// cellsMend ends the mend for an undefined name. A notebook that is handed out looks as if it had been run.
func (w *world) cellsMend() string {
	if !w.inNotebook {
		return ""
	}
	return "\nif a cell above defines it, run the cells above first (Run > Run All Above Selected Cell)"
}
