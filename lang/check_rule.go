package lang

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
)

// A rule is a function entered with #[jvp(f)] or the like.
type rule struct {
	attribute string
	def       *definition
	target    *signature // for a built-in, the types at which the rule is for it
}

func ruleAttrs(fn *syntax.Func) []*syntax.Attr {
	return slices.DeleteFunc(slices.Clone(fn.Attrs), func(a *syntax.Attr) bool { return a.Name == "checkpoint" })
}

func targetOf(attr *syntax.Attr) *syntax.Name { return attr.Arg.(*syntax.Name) }

// halfOf is "forward" or "reverse" if fn is a half of a rule.
func halfOf(fn *syntax.Func) string {
	for _, half := range []string{"forward", "reverse"} {
		if fn != nil && attrOf(fn.Attrs, half) != nil {
			return half
		}
	}
	return ""
}

// ruleSignature is what a rule for a function of signature s must look like.
func ruleSignature(attribute string, s *signature) *signature {
	params := mapped(s.params, func(p param) param { return param{name: p.name, t: p.t} })
	seed := param{name: "dy", t: s.result}
	switch attribute {
	case "jvp":
		return &signature{params: append(params, tangentParams(s)...), result: tupleOf(s.result, s.result)}
	case "vjp":
		return &signature{params: append(params, seed), result: gradientType(s, "")}
	case "forward":
		return &signature{params: params, result: s.result}
	}
	return &signature{params: []param{seed}, result: gradientType(s, "")}
}

// rule checks that def can be the rule that an attribute says, and gives what it is a rule for.
func (c *checker) rule(def *definition, attr *syntax.Attr) (topic, rule) {
	name, own := targetOf(attr), c.itemType(def.fn)
	r := rule{attribute: attr.Name, def: def}
	if half := halfOf(def.fn); half != "" && half != attr.Name {
		fail(attr.Span(), "write a function for each", "a #[%s] half cannot be a #[%s] rule too", half, attr.Name)
	}
	_, target, b := c.resolve(name, false)
	var about topic
	var s *signature
	switch {
	case target == def:
		fail(name.Span(), "give the rule a name of its own, such as "+def.name+"_"+attr.Name, "%s cannot be its own rule", def.name)
	case target != nil && (target.kind != FunctionKind || halfOf(target.fn) != ""):
		fail(name.Span(), fmt.Sprintf("define it as fn %s(…), with what it captures as parameters", name.Name), "a rule is for a fn or a built-in, and %s is neither", name.Name)
	case target != nil:
		about, s = topic{def: target}, c.itemType(target.fn).sig
	case b == nil:
		c.unknownName(name, false)
	case b.constant != nil || b.callOnly || slices.Contains(derivativeOperators, b.name):
		fail(name.Span(), "wrap it in a function of your own, and give that the rule", "%s cannot be given a rule", name.Name)
	default:
		about, s = topic{name: b.name}, c.builtinSignature(b, name, attr.Name, own.sig)
		if r.target = s; !s.result.holdsFloat() || tupleOf(s.types()...).holdsFunc() {
			fail(name.Span(), "wrap it in a function of your own, and give that the rule", "%s cannot be given a rule", name.Name)
		}
	}
	if slices.ContainsFunc(s.params, func(p param) bool { return p.refMut }) {
		fail(name.Span(), "wrap it in a function that returns the new value", "%s has a &mut parameter, so it cannot be given a rule", name.Name)
	} else if len(differentiable(s)) == 0 || s.result.holdsFunc() {
		fail(name.Span(), "a parameter is differentiable if it holds a float and is not marked no_diff",
			"%s has no derivative to give a rule for: it needs a differentiable parameter, and data for a result", name.Name)
	}
	requireRuleFits(r, name.Name, own.sig, s)
	return about, r
}

func requireRuleFits(r rule, target string, own, s *signature) {
	if want := ruleSignature(r.attribute, s); !sameType(funcOf(own), funcOf(want)) {
		fail(r.def.fn.Name.Span(), fmt.Sprintf("write fn %s%s", r.def.name, want.text(true)),
			"%s does not fit as the #[%s] rule of %s: it is fn%s, and must be fn%s", r.def.name, r.attribute, target, own.text(false), want.text(false))
	}
}

// builtinSignature is that of a generic built-in, at the types that a rule for it suggests.
func (c *checker) builtinSignature(b *builtin, name *syntax.Name, attribute string, own *signature) *signature {
	t := c.builtinValue(b, name)
	suggested := own.types()
	if attribute == "reverse" {
		if suggested = []*typ{own.result}; len(t.sig.params) > 1 && own.result.is(tupleForm) {
			suggested = own.result.parts
		}
	}
	for i, p := range t.sig.params[:min(len(suggested), len(t.sig.params))] {
		c.unify(p.t, suggested[i])
	}
	c.finish()
	return t.settle().sig
}

// inForce picks the latest #[jvp] rule and the latest reverse rule, which may be a pair.
func inForce(rules []rule) []rule {
	var kept []rule
	taken := map[string]bool{}
	for _, r := range slices.Backward(rules) {
		if !taken[r.attribute] {
			kept = append(kept, r)
		}
		switch taken[r.attribute] = true; {
		case r.attribute == "vjp" && !taken["forward"] && !taken["reverse"]:
			taken["forward"], taken["reverse"] = true, true
		case r.attribute == "forward" || r.attribute == "reverse":
			taken["vjp"] = true
		}
	}
	slices.Reverse(kept)
	return kept
}
