package check

// Whether patterns cover every value is decided as in Maranget, "Warnings for
// pattern matching" (2007). Rows of patterns stand against a list of types. For each
// case of the first type, the rows that allow it must cover its fields and the other types.

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A valueCase is one of the ways to make a value of some type.
type valueCase struct {
	fields []*typing.Type
	// open gives the patterns for the fields, if p allows this case. A nil pattern matches anything.
	open  func(p syntax.Pattern) ([]syntax.Pattern, bool)
	write func(fields []string) string
}

// uncovered is a pattern for values of t that none of the given patterns matches, or "".
func (c *Checker) uncovered(patterns []syntax.Pattern, t *typing.Type) string {
	rows := lists.Map(patterns, func(p syntax.Pattern) []syntax.Pattern { return []syntax.Pattern{p} })
	if example, found := c.counterexample(rows, []*typing.Type{t}); found {
		return example[0]
	}
	return ""
}

func (c *Checker) counterexample(rows [][]syntax.Pattern, types []*typing.Type) (example []string, found bool) {
	c.job.Step()
	if len(types) == 0 {
		return nil, len(rows) == 0
	}
	var simple [][]syntax.Pattern
	var heads []syntax.Pattern
	for _, row := range rows {
		for _, head := range c.Simplified(row[0]) {
			if simple = append(simple, append([]syntax.Pattern{head}, row[1:]...)); head != nil {
				heads = append(heads, head)
			}
		}
	}
	for _, each := range casesOf(types[0].Find(), heads) {
		var allowing [][]syntax.Pattern
		n := len(each.fields)
		for _, row := range simple {
			if row[0] == nil {
				allowing = append(allowing, append(make([]syntax.Pattern, n), row[1:]...))
			} else if fields, ok := each.open(row[0]); ok {
				allowing = append(allowing, slices.Concat(fields, row[1:]))
			}
		}
		if example, found := c.counterexample(allowing, slices.Concat(each.fields, types[1:])); found {
			return append([]string{each.write(example[:n])}, example[n:]...), true
		}
	}
	return nil, false
}

// casesOf splits a type as finely as the patterns do.
func casesOf(t *typing.Type, patterns []syntax.Pattern) []valueCase {
	switch {
	case len(patterns) == 0:
	case t.Form == typing.EnumForm:
		return lists.Map(t.Fields[1:], func(name string) valueCase { return recordCase(t.Parts[typing.VariantIndex(t, name)].Find(), name) })
	case t.IsRecord():
		return []valueCase{recordCase(t, "")}
	case t.IsBool():
		return []valueCase{boolCase(true), boolCase(false)}
	case t.Form == typing.ArrayForm:
		return lengthCases(t.Elem(), patterns)
	}
	return []valueCase{{
		open:  func(syntax.Pattern) ([]syntax.Pattern, bool) { return nil, false },
		write: func([]string) string { return "_" },
	}}
}

// recordCase is a tuple, a struct, or the named variant.
func recordCase(t *typing.Type, variant string) valueCase {
	return valueCase{
		fields: t.Parts,
		open: func(p syntax.Pattern) ([]syntax.Pattern, bool) {
			if _, isConstant := p.(*syntax.ValuePattern); isConstant || variant != "" && variant != ConstructorName(p) {
				return nil, false
			}
			return FieldPatterns(p, t), true
		},
		write: func(fields []string) string {
			if t.Form == typing.TupleForm {
				return typing.TupleText(fields)
			}
			return ConstructorText(t, fields)
		},
	}
}

// ConstructorName is the struct or variant that a pattern names, if any.
func ConstructorName(p syntax.Pattern) string {
	switch p := p.(type) {
	case *syntax.VariantPattern:
		return p.Name.Name
	case *syntax.StructPattern:
		return p.Name.Name
	}
	return ""
}

// FieldPatterns gives a pattern, or nil, for each part of a tuple or struct.
func FieldPatterns(p syntax.Pattern, t *typing.Type) []syntax.Pattern {
	switch p := p.(type) {
	case *syntax.TuplePattern:
		return spread(p.Elems, len(t.Parts))
	case *syntax.VariantPattern:
		return spread(p.Elems, len(t.Parts))
	}
	fields := make([]syntax.Pattern, len(t.Parts))
	for _, field := range p.(*syntax.StructPattern).Fields {
		fields[slices.Index(t.Fields, field.Name.Name)] = field.Pattern
	}
	return fields
}

func boolCase(value bool) valueCase {
	return valueCase{
		open: func(p syntax.Pattern) ([]syntax.Pattern, bool) {
			literal, ok := p.(*syntax.ValuePattern).Value.(*syntax.Bool)
			return nil, ok && literal.Value == value
		},
		write: func([]string) string { return map[bool]string{true: "true", false: "false"}[value] },
	}
}

// lengthCases has a case for each length up to one that no pattern tells from those above it.
func lengthCases(elem *typing.Type, patterns []syntax.Pattern) (cases []valueCase) {
	longest := 0
	for _, p := range patterns {
		if array, ok := p.(*syntax.ArrayPattern); ok {
			longest = max(longest, 2*len(array.Elems))
		}
	}
	for n := range longest + 2 {
		cases = append(cases, valueCase{
			fields: slices.Repeat([]*typing.Type{elem}, n),
			open: func(p syntax.Pattern) ([]syntax.Pattern, bool) {
				array, ok := p.(*syntax.ArrayPattern)
				if !ok || n != len(array.Elems) && (syntax.RestAt(array.Elems) < 0 || n < len(array.Elems)-1) {
					return nil, false
				}
				return spread(array.Elems, n), true
			},
			write: func(elems []string) string { return "[" + strings.Join(elems, ", ") + "]" },
		})
	}
	return cases
}
