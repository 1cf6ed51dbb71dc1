package session

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

func hasPrefix(candidates []Candidate, word string) bool {
	return slices.ContainsFunc(candidates, func(c Candidate) bool { return strings.HasPrefix(c.Text, word) })
}

// associatedCandidates gives what may follow the :: after text: variants and functions.
func (s *Session) associatedCandidates(text string) []Candidate {
	owner := syntax.Composed(text[len(strings.TrimRightFunc(text, syntax.IsNamePart)):])
	candidates := s.methodCandidates(owner)
	if d, ok := s.workspace.Lookup(owner); ok {
		return append(candidates, offer("value", d.Variants...)...)
	} else if syntax.IsScalarType(owner) {
		candidates = slices.Concat(candidates, offer("function", lang.Builtins()...), offer("value", "MAX", "MIN", "EPSILON", "INFINITY", "NEG_INFINITY"))
	}
	if owner == "" {
		return nil
	}
	return append(candidates, offer("function", lang.Methods(owner)...)...)
}

// methodCandidates gives the user's methods for the type of a name, or for "" those of every type.
func (s *Session) methodCandidates(owner string) (candidates []Candidate) {
	for _, d := range s.workspace.Definitions() {
		if d.Method != "" && (owner == "" || d.MethodOf == owner || d.MethodOf == "Self") {
			candidates = append(candidates, Candidate{d.Method, "function", d.Signature})
		}
	}
	return candidates
}

// literalFields gives the fields that are still to be named, if text ends where a struct literal wants one.
func (s *Session) literalFields(text string) []Candidate {
	var pieces []string
	for _, piece := range syntax.Classify(text) {
		if piece.Class != syntax.ClassComment {
			pieces = append(pieces, text[piece.Start:piece.End])
		}
	}
	if len(pieces) == 0 || !strings.Contains("{,", pieces[len(pieces)-1]) {
		return nil
	}
	var given []string
	for i, depth := len(pieces)-1, 0; i > 0 && depth >= 0; i-- {
		depth -= syntax.Depth(pieces[i])
		if depth == 0 && strings.Contains("{,", pieces[i-1]) {
			given = append(given, pieces[i])
		}
		d, ok := s.workspace.Lookup(pieces[i-1])
		if isBody := i > 1 && slices.Contains([]string{"->", "impl", "for"}, pieces[i-2]); depth < 0 && pieces[i] == "{" && ok && d.Kind == lang.StructKind && !isBody {
			return offer("field", slices.DeleteFunc(d.Fields, func(field string) bool { return slices.Contains(given, field) })...)
		}
	}
	return nil
}

// memberCandidates gives the fields and the user's methods of the place that text ends in. For a local,
// whose type nobody knows yet, it gives those of every struct.
func (s *Session) memberCandidates(text string) []Candidate {
	text = regexp.MustCompile(`\[[^\[\]]*\]`).ReplaceAllString(text, "")
	place := text[len(strings.TrimRightFunc(text, func(r rune) bool { return r == '.' || syntax.IsNamePart(r) })):]
	path := strings.Split(syntax.Composed(place), ".")
	if strings.IndexAny(place, "0123456789") == 0 {
		return nil // a number, not a place
	}
	if d, ok := s.workspace.Lookup(path[0]); ok && d.Shape != nil {
		shape := elementShape(d.Shape)
		for _, field := range path[1:] {
			i := slices.Index(fieldNames(shape), field)
			if i < 0 {
				return nil
			}
			shape = elementShape(shape.Parts[i])
		}
		if shape.Name == "" {
			return offer("field", fieldNames(shape)...)
		}
		return append(offer("field", fieldNames(shape)...), s.methodCandidates(shape.Name)...)
	}
	candidates := s.methodCandidates("")
	for _, d := range s.workspace.Definitions() {
		if d.Kind == lang.StructKind {
			candidates = append(candidates, offer("field", d.Fields...)...)
		}
	}
	return candidates
}

func elementShape(shape *ir.Shape) *ir.Shape {
	for shape.Form == ir.ArrayForm {
		shape = shape.Parts[0]
	}
	return shape
}

func fieldNames(shape *ir.Shape) []string {
	if shape.Form == ir.EnumForm {
		return nil
	} else if shape.Form != ir.TupleForm {
		return shape.Fields
	}
	var positions []string
	for i := range shape.Parts {
		positions = append(positions, strconv.Itoa(i))
	}
	return positions
}
