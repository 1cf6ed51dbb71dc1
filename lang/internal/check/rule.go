package check

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// RuleSignature is what a rule for a function of signature s must look like.
func RuleSignature(attribute string, s *typing.Signature) *typing.Signature {
	params := lists.Map(s.Params, func(p typing.Param) typing.Param { return typing.Param{Name: p.Name, Type: p.Type} })
	seed := typing.Param{Name: "dy", Type: s.Result}
	switch attribute {
	case "jvp":
		return &typing.Signature{Params: append(params, tangentParams(s)...), Result: typing.TupleOf(s.Result, s.Result)}
	case "vjp":
		return &typing.Signature{Params: append(params, seed), Result: gradientType(s, "")}
	case "forward":
		return &typing.Signature{Params: params, Result: s.Result}
	}
	return &typing.Signature{Params: []typing.Param{seed}, Result: gradientType(s, "")}
}

// Rule checks that def can be the rule that an attribute says, and gives what it is a rule for.
func (c *Checker) Rule(def *program.Definition, attr *syntax.Attr) (program.Topic, program.Rule) {
	name, own := program.TargetOf(attr), c.ItemType(def.Func)
	r := program.Rule{Attribute: attr.Name, Def: def}
	if half := program.HalfOf(def.Func); half != "" && half != attr.Name {
		fault.At(attr.Span(), "write a function for each", "a #[%s] half cannot be a #[%s] rule too", half, attr.Name)
	}
	_, target, b := c.resolve(name, false)
	var about program.Topic
	var s *typing.Signature
	switch {
	case target == def:
		fault.At(name.Span(), "give the rule a name of its own, such as "+def.Name+"_"+attr.Name, "%s cannot be its own rule", def.Name)
	case target != nil && (target.Kind != program.FunctionKind || program.HalfOf(target.Func) != ""):
		fault.At(name.Span(), fmt.Sprintf("define it as fn %s(…), with what it captures as parameters", name.Name), "a rule is for a fn or a built-in, and %s is neither", name.Name)
	case target != nil:
		about, s = program.Topic{Def: target}, c.ItemType(target.Func).Sig
	case b == nil:
		c.unknownName(name, false)
	case b.Constant != nil || b.CallOnly || slices.Contains(program.DerivativeOperators, b.Name):
		fault.At(name.Span(), "wrap it in a function of your own, and give that the rule", "%s cannot be given a rule", name.Name)
	default:
		about, s = program.Topic{Name: b.Name}, c.builtinSignature(b, name, attr.Name, own.Sig)
		if r.Target = s; !s.Result.HoldsFloat() || typing.TupleOf(s.Types()...).HoldsFunc() {
			fault.At(name.Span(), "wrap it in a function of your own, and give that the rule", "%s cannot be given a rule", name.Name)
		}
	}
	if slices.ContainsFunc(s.Params, func(p typing.Param) bool { return p.RefMut }) {
		fault.At(name.Span(), "wrap it in a function that returns the new value", "%s has a &mut parameter, so it cannot be given a rule", name.Name)
	} else if len(typing.Differentiable(s)) == 0 || s.Result.HoldsFunc() {
		fault.At(name.Span(), "a parameter is differentiable if it holds a float and is not marked no_diff",
			"%s has no derivative to give a rule for: it needs a differentiable parameter, and data for a result", name.Name)
	}
	RequireRuleFits(r, name.Name, own.Sig, s)
	return about, r
}

func RequireRuleFits(r program.Rule, target string, own, s *typing.Signature) {
	if want := RuleSignature(r.Attribute, s); !typing.Same(typing.FuncOf(own), typing.FuncOf(want)) {
		fault.At(r.Def.Func.Name.Span(), fmt.Sprintf("write fn %s%s", r.Def.Name, want.Text(true)),
			"%s does not fit as the #[%s] rule of %s: it is fn%s, and must be fn%s", r.Def.Name, r.Attribute, target, own.Text(false), want.Text(false))
	}
}

// builtinSignature is that of a generic built-in, at the types that a rule for it suggests.
func (c *Checker) builtinSignature(b *program.Builtin, name *syntax.Name, attribute string, own *typing.Signature) *typing.Signature {
	t := c.builtinValue(b, name)
	suggested := own.Types()
	if attribute == "reverse" {
		if suggested = []*typing.Type{own.Result}; len(t.Sig.Params) > 1 && own.Result.Is(typing.TupleForm) {
			suggested = own.Result.Parts
		}
	}
	for i, p := range t.Sig.Params[:min(len(suggested), len(t.Sig.Params))] {
		c.Unify(p.Type, suggested[i])
	}
	c.finish()
	return t.Settle().Sig
}
