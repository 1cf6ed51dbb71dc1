package view

import (
	"slices"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/inspect"
	"github.com/adrepl/adrepl/ir"
)

// A Rule is what is known of how one function is differentiated.
type Rule struct {
	Name    string
	Written []ir.Span // the source of its rules, if it has any
	// IsPrimitive says that the compiler holds the rule, as for an operator.
	IsPrimitive bool
	// Forward and Reverse are its derivations in the two modes, where there are any.
	Forward, Reverse *ad.Derivation
	NoPullback       string // why there is no Reverse
}

// Document shows the rule, and the pullback that is derived from it.
func (r Rule) Document() display.Document {
	var doc display.Document
	switch {
	case len(r.Written) > 0 && r.Written[0].IsUsers():
		doc = append(doc, display.Heading("your rule for "+r.Name))
	case len(r.Written) > 0:
		doc = append(doc, display.Heading("the built-in rule for "+r.Name))
	case r.IsPrimitive:
		doc = append(doc, display.Heading("the compiler's rule for "+r.Name))
	default:
		doc = append(doc, display.Sentence("%s has no rule of its own, so its body is differentiated, an operation at a time.", r.Name))
		if r.Forward != nil {
			doc = append(doc, display.Heading("in forward mode"))
		}
	}
	for _, span := range r.Written {
		doc = append(doc, shorten(Source(span.Text()), maxLines))
	}
	if len(r.Written) == 0 && r.Forward != nil {
		doc = append(doc, IR(inspect.StageOf(r.Forward, "linearize"))...)
	}
	if r.Reverse != nil {
		doc = slices.Concat(doc, display.Document{display.Heading("the pullback derived from it")}, IR(inspect.StageOf(r.Reverse, "trim")))
	} else {
		doc = append(doc, display.Aside("There is no pullback to show: %s.", r.NoPullback))
	}
	return doc
}
