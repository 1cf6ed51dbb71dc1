package inspect

// An enum is stored as its tag and the fields of all its variants. The code has no
// types left, but a variable's leaves are named for them: o.tag, o.Some.0.

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// withoutOtherVariants names the variant that each enum among some facts is, and drops the fields of the others.
func (t Tools) withoutOtherVariants(facts []*Fact) []*Fact {
	for i := 0; i < len(facts); i++ {
		tag := facts[i]
		variable, isTag := strings.CutSuffix(tag.Name, ".tag")
		if !isTag || tag.Value.Type != ir.I64.Type() || tag.Value.Text != "" {
			continue
		}
		variantOf := func(f *Fact) string {
			field, isPart := strings.CutPrefix(f.Name, variable+".")
			if variant, _, hasField := strings.Cut(field, "."); isPart && hasField && f.At == tag.At {
				return variant
			}
			return ""
		}
		enums := slices.Clone(t.Enums)
		known := false
		for _, f := range facts {
			if variant := variantOf(f); variant != "" {
				enums, known = slices.DeleteFunc(enums, func(variants []string) bool { return !slices.Contains(variants, variant) }), true
			}
		}
		if known && len(enums) == 1 && tag.Value.Bits < uint64(len(enums[0])) {
			tag.Value.Text = enums[0][tag.Value.Bits]
			facts = slices.DeleteFunc(facts, func(f *Fact) bool { return variantOf(f) != "" && variantOf(f) != tag.Value.Text })
		}
	}
	return facts
}
