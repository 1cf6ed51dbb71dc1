package program

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A Rule is a function entered with #[jvp(f)] or the like.
type Rule struct {
	Attribute string
	Def       *Definition
	Target    *typing.Signature // for a built-in, the types at which the rule is for it
}

func RuleAttrs(fn *syntax.Func) []*syntax.Attr {
	return slices.DeleteFunc(slices.Clone(fn.Attrs), func(a *syntax.Attr) bool { return a.Name == "checkpoint" })
}

func TargetOf(attr *syntax.Attr) *syntax.Name { return attr.Arg.(*syntax.Name) }

// HalfOf is "forward" or "reverse" if fn is a half of a rule.
func HalfOf(fn *syntax.Func) string {
	for _, half := range []string{"forward", "reverse"} {
		if fn != nil && AttrOf(fn.Attrs, half) != nil {
			return half
		}
	}
	return ""
}

// InForce picks the latest #[jvp] rule and the latest reverse rule, which may be a pair.
func InForce(rules []Rule) []Rule {
	var kept []Rule
	taken := map[string]bool{}
	for _, r := range slices.Backward(rules) {
		if !taken[r.Attribute] {
			kept = append(kept, r)
		}
		switch taken[r.Attribute] = true; {
		case r.Attribute == "vjp" && !taken["forward"] && !taken["reverse"]:
			taken["forward"], taken["reverse"] = true, true
		case r.Attribute == "forward" || r.Attribute == "reverse":
			taken["vjp"] = true
		}
	}
	slices.Reverse(kept)
	return kept
}

func AttrOf(attrs []*syntax.Attr, name string) *syntax.Attr {
	if i := slices.IndexFunc(attrs, func(a *syntax.Attr) bool { return a.Name == name }); i >= 0 {
		return attrs[i]
	}
	return nil
}
