package check

// The errors for a name that means nothing here.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func (c *Checker) unknownName(x *syntax.Name, method bool) {
	// A name keeps its key in the scope after its block has ended.
	if _, ended := c.scope[x.Name]; ended && !method && x.Qualifier == "" {
		fault.At(x.Span(), fmt.Sprintf("make it the result of that block, or declare it before the block with let mut %s", x.Name),
			"%s is out of scope here: it exists only inside the block that declares it", x.Name)
	}
	help := foreignName(x.Name)
	switch _, below := c.world.Below[x.Name]; {
	case x.Name == c.naming && c.Frame.Type != nil:
		help = fmt.Sprintf("a closure cannot call itself: write fn %s(…) -> … { … }", x.Name)
	case below && !method && x.Qualifier == "":
		help = fmt.Sprintf("a global exists only after its let has run: move it up, above this use of %s", x.Name)
	case x.Name == "self" && c.def != nil && c.def.Impl != nil:
		help = "make it the first parameter: fn " + c.def.Func.Name.Name + "(&self, …)"
	case c.isFieldOfSelf(x.Name):
		help = "write self." + x.Name
	case x.Name == "_":
		fault.At(x.Span(), "", "_ is the last printed value, and nothing has been printed yet")
	case program.AdapterArity(x.Name) > 0:
		fault.At(x.Span(), fmt.Sprintf("call it: for item in %s(…) { … }", x.Name), "%s can only be called, not used as a value", x.Name)
	case x.Qualifier != "" && help == "":
		help = didYouMean(x.Name, c.job.builtins.Names(), "")
	case help == "":
		help = didYouMean(x.Name, c.visibleNames(), fmt.Sprintf("define it first, with let %s = … or fn %[1]s(…)", x.Name)) + c.world.CellsMend()
	}
	fault.At(x.Span(), help, "%s is not defined", fault.Brief(x))
}

func (c *Checker) unknownFunction(x *syntax.Call, name *syntax.Name) {
	if len(x.Args) == 1 {
		if to := map[string]string{"float": "f64", "double": "f64", "Float64": "f64", "f64": "f64", "int": "i64", "Int": "i64", "i64": "i64"}[name.Name]; to != "" {
			fault.At(x.Span(), "write "+castText(x.Args[0], x.Span(), to), "there is no function %s", name.Name)
		}
	}
	if len(x.Args) > 0 && !x.Method && c.hasMethod(name.Name, x.Args[0]) {
		fault.At(x.Span(), fmt.Sprintf("write %s.%s(%s)", receiverText(PlaceOf(x.Args[0])), name.Name, ArgumentText(x.Args[1:])), "%s is not defined as a function: it is a method", name.Name)
	}
	c.unknownName(name, x.Method)
}

func (c *Checker) hasMethod(name string, receiver syntax.Expr) bool {
	if program.Standard().Methods[name] == nil && !isStage(name) {
		return false
	}
	t := c.expr(PlaceOf(receiver))
	return isStage(name) && t.Is(typing.ArrayForm) || len(c.fitting(program.Standard().Methods[name], t)) > 0
}

func (c *Checker) unknownMethod(x *syntax.Call, name *syntax.Name, receiver *typing.Type) {
	t, known := receiver.Find(), slices.Concat(c.visibleNames(), lists.Map(c.MethodsOf(receiver), func(def *program.Definition) string { return def.Func.Name.Name }))
	help := foreignName(name.Name)
	switch {
	case slices.Contains([]string{"copy", "item", "tolist", "unwrap", "iter", "collect"}, name.Name):
		help = fmt.Sprintf("remove .%s(): it is a value already", name.Name)
	case name.Name == "into":
		help = "define it: impl From<…> for … { fn from(x: …) -> Self { … } }"
	case strings.HasSuffix(name.Name, "_mut"):
		help = "assign to the element by its index, or write let x = &mut a[i]"
	case strings.HasPrefix(name.Name, "wrapping_"):
		help = "write the operator: i64 wraps by itself, but it has a sign, so >> and % differ from those of u64"
	case t.Form == typing.StructForm && slices.Contains(t.Fields, name.Name):
		help = fmt.Sprintf("%s is a field: write %s.%[1]s, or (%[2]s.%[1]s)(…) to call it", name.Name, receiverText(x.Args[0]))
	case len(c.fitting(c.usersMethods(name.Name), t)) > 0:
		help = fmt.Sprintf("it has no self, so write %s::%s(…)", t.Name, name.Name)
	case t.IsOption():
		help = didYouMean(name.Name, known, "take the value out first, with match, if let or .unwrap()")
	case help != "":
	case t.Form == typing.ArrayForm:
		help = didYouMean(name.Name, append(known, StageNames()...), "see :help Vec and :help iterators")
	case t.IsNamed():
		help = didYouMean(name.Name, known, fmt.Sprintf("define it: impl %s { fn %s(&self, …) … }", t.Name, name.Name))
	default:
		help = didYouMean(name.Name, known, fmt.Sprintf("x.%s(…) calls a function: fn %[1]s(x: …)", name.Name))
	}
	fault.At(name.Span(), help, "%s is not defined for %s", name.Name, Describe(t))
}

// unknownMember reports Type::name.
func (c *Checker) unknownMember(x *syntax.Name, owner *typing.Type) {
	t, known := owner.Find(), lists.Map(c.MethodsOf(owner), func(def *program.Definition) string { return def.Func.Name.Name })
	switch t.Form {
	case typing.EnumForm:
		fault.At(x.Span(), didYouMean(x.Name, append(known, t.Fields[1:]...), "its variants are "+variantNames(t)), "%s has no variant or function %s", t.Name, x.Name)
	case typing.StructForm:
		fault.At(x.Span(), didYouMean(x.Name, known, fmt.Sprintf("define it in impl %s { … }, or write %s", t.Name, template(t))), "%s has no function %s", t.Name, x.Name)
	}
	fault.At(x.Span(), cmp.Or(foreignName(x.Name), didYouMean(x.Name, append(known, c.job.builtins.Names()...), "")), "%s is not defined for %s", x.Name, Describe(t))
}

func didYouMean(name string, candidates []string, otherwise string) string {
	if guess := syntax.Nearest(name, candidates); guess != "" {
		return "did you mean " + guess + "?"
	}
	return otherwise
}

func (c *Checker) isFieldOfSelf(name string) bool {
	self := c.Local("self")
	return self != nil && self.Type.Is(typing.StructForm) && slices.Contains(self.Type.Find().Fields, name)
}
