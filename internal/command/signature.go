package command

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/decompile"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// The IR knows only leaves. A file's signature says which source values they make
// up, so that the imported function is called as the exported one was.

// A sourceType is a type as it is written, and the leaves that hold it.
type sourceType struct {
	text   string
	leaves []ir.Type
}

type sourceParam struct {
	pattern string // with its no_diff
	sourceType
	refMut bool
}

type signature struct {
	params []sourceParam
	result sourceType
}

func (s signature) String() string {
	params := make([]string, len(s.params))
	for i, p := range s.params {
		if params[i] = p.pattern + ": " + p.text; p.refMut {
			params[i] = p.pattern + ": &mut " + p.text
		}
	}
	return "(" + strings.Join(params, ", ") + ") -> " + s.result.text
}

// tupleType is a tuple of the parts, or the only one.
func tupleType(parts ...sourceType) (whole sourceType) {
	var texts []string
	for _, part := range parts {
		texts, whole.leaves = append(texts, part.text), append(whole.leaves, part.leaves...)
	}
	if whole.text = strings.Join(texts, ", "); len(parts) != 1 {
		whole.text = "(" + whole.text + ")"
	}
	return whole
}

func leafType(t ir.Type) sourceType { return sourceType{t.String(), []ir.Type{t}} }

// flatSignature has a parameter for each leaf of f.
func flatSignature(f *ir.Func) (s signature) {
	s.completeFor(f)
	return s
}

// completeFor keeps as much of s as fits f, and takes the rest leaf by leaf.
func (s *signature) completeFor(f *ir.Func) {
	guessed, rest, taken := s.params, f.Params(), map[string]bool{}
	s.params = nil
	results := s.result.leaves
	for len(rest) > 0 || len(guessed) > 0 {
		var p sourceParam
		if len(guessed) > 0 && hasPrefix(ir.TypesOf(rest), guessed[0].leaves) {
			p, guessed = guessed[0], guessed[1:]
		} else if guessed = nil; len(rest) > 0 {
			p = sourceParam{pattern: decompile.Identifier(rest[0].Name), sourceType: leafType(rest[0].Type)}
		} else {
			break
		}
		for stem, n := p.pattern, 2; taken[p.pattern]; n++ {
			p.pattern = fmt.Sprint(stem, "_", n)
		}
		if p.refMut {
			results = slices.Concat(results, p.leaves)
		}
		taken[p.pattern], s.params, rest = true, append(s.params, p), rest[len(p.leaves):]
	}
	if s.result.text != "" && slices.Equal(results, f.Results) {
		return
	}
	parts := make([]sourceType, len(f.Results))
	for i, t := range f.Results {
		parts[i] = leafType(t)
	}
	s.result = tupleType(parts...)
	for i := range s.params {
		s.params[i].refMut = false
	}
}

func hasPrefix(list, prefix []ir.Type) bool {
	return len(prefix) <= len(list) && slices.Equal(list[:len(prefix)], prefix)
}

// signatureOf is how source code calls f.
func signatureOf(f *lang.Function) signature {
	s := signature{result: sourceType{f.ResultType, f.Result.Leaves()}}
	for _, p := range f.Params {
		param := sourceParam{p.Name, sourceType{p.Type, p.Shape.Leaves()}, p.RefMut}
		if p.NoDiff {
			param.pattern = "no_diff " + p.Name
		}
		s.params = append(s.params, param)
	}
	return s
}

// stageSignature is the likely signature of a stage of f, or of its derivative. See completeFor.
func stageSignature(f *lang.Function, stage string) signature {
	isLinear := stage == "linearize" || stage == "unzip"
	switch {
	case stage == "primal", stage == "opt", f.Of != nil && !isLinear:
		return signatureOf(f)
	case f.Of != nil:
		f = f.Of
	}
	s := signatureOf(f)
	var tangents []sourceParam
	var adjoints []sourceType
	for i, p := range f.Params {
		if t := s.params[i].sourceType; p.Differentiable {
			tangents, adjoints = append(tangents, sourceParam{pattern: "d" + p.Name, sourceType: t}), append(adjoints, t)
		}
	}
	switch {
	case isLinear:
		return signature{append(s.params, tangents...), tupleType(s.result, s.result)}
	case f.Result.Form == ir.ScalarForm:
		return signature{s.params, tupleType(adjoints...)}
	}
	return signature{append(s.params, sourceParam{pattern: "dy", sourceType: s.result}), tupleType(s.result, tupleType(adjoints...))}
}

// typesIn lists the definitions of the user's types that text names, each after those that it needs.
func (c *call) typesIn(text string) (types []string) {
	// A name before a colon is a parameter's or a field's.
	words, seen := regexp.MustCompile(`[\pL_][\pL\pM\pN_]*:?`), map[string]bool{}
	var visit func(string)
	visit = func(text string) {
		for _, name := range words.FindAllString(text, -1) {
			d, isDefined := c.workspace.Lookup(name)
			if !isDefined || seen[name] || d.Kind == lang.FunctionKind || d.Kind == lang.GlobalKind {
				continue
			}
			seen[name] = true
			visit(d.Signature)
			types = append(types, d.Signature)
		}
	}
	visit(text)
	return types
}
