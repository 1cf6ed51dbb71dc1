package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// Annotation is a type that may be left out, wholly or as _, for inference to fill.
func (c *Checker) Annotation(t syntax.Type) *typing.Type {
	if t == nil {
		return c.Fresh(typing.Anything)
	}
	return c.resolveType(t, true)
}

// writtenType is a type in an item, where nothing is inferred.
func (c *Checker) writtenType(t syntax.Type) *typing.Type { return c.resolveType(t, false) }

func (c *Checker) resolveType(t syntax.Type, infer bool) *typing.Type {
	inner := func(t syntax.Type) *typing.Type { return c.resolveType(t, infer) }
	switch t := t.(type) {
	case *syntax.TupleType:
		return typing.Bounded(t.Span(), typing.TupleOf(lists.Map(t.Elems, inner)...))
	case *syntax.ArrayType:
		elem := inner(t.Elem)
		RefuseFunctionElements(t.Span(), elem)
		return typing.ArrayOf(elem)
	case *syntax.FuncType:
		s := &typing.Signature{Result: typing.TupleOf(), Written: true}
		for i, p := range t.Params {
			s.Params = append(s.Params, typing.Param{Type: inner(p), RefMut: t.RefMut[i]})
		}
		if t.Result != nil {
			s.Result = inner(t.Result)
		}
		return typing.FuncOf(s)
	}
	return c.namedType(t.(*syntax.NamedType), infer)
}

func RefuseFunctionElements(span ir.Span, elem *typing.Type) {
	if elem.HoldsFunc() {
		fault.At(span, "use a tuple of functions, or one function that takes an index",
			"an array cannot hold functions: which code a function is must be known at compile time")
	}
}

func (c *Checker) unknownType(name string, at ir.Span) {
	if c.Lookup(name) != nil {
		fault.At(at, "a type is f64, f32, i64, i32, bool, String, an array, a tuple, a struct or an enum", "%s is not a type", name)
	}
	help := foreignType(name)
	if help == "" {
		candidates := []string{"f64", "f32", "i64", "i32", "bool", "usize", "String", "Option"}
		for _, other := range slices.Sorted(maps.Keys(c.world.Names)) {
			if c.world.Names[other].Kind == program.TypeKind {
				candidates = append(candidates, other)
			}
		}
		help = didYouMean(name, candidates, fmt.Sprintf("define it first: struct %s { … }", name)) + c.world.CellsMend()
	}
	fault.At(at, help, "there is no type %s", name)
}

// lengths checks each n in the [T; n] of a written type.
func (c *Checker) lengths(t syntax.Type) {
	switch t := t.(type) {
	case *syntax.ArrayType:
		if t.Len != nil {
			c.integer(t.Len, "a length")
		}
		c.lengths(t.Elem)
	case *syntax.TupleType:
		for _, elem := range t.Elems {
			c.lengths(elem)
		}
	}
}

// fieldLengths checks the lengths in a struct's fields, which see no variable.
func (c *Checker) fieldLengths(record *syntax.Struct) {
	scope := c.scope
	c.scope = map[string][]*program.Variable{}
	for _, field := range record.Fields {
		c.lengths(field.Type)
	}
	c.scope = scope
}

func FieldIndex(t *typing.Type, name string, at ir.Span) int {
	i := slices.Index(t.Fields, name)
	if i < 0 {
		fault.At(at, didYouMean(name, t.Fields, "its fields are "+strings.Join(t.Fields, ", ")), "%s has no field %s", t.Name, name)
	}
	return i
}
