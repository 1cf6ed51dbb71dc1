package lang

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

func scalarKind(name string) (ir.Kind, bool) {
	name = syntax.CanonicalType(name)
	for k := ir.F64; k <= ir.Bool; k++ {
		if k.String() == name {
			return k, true
		}
	}
	return 0, false
}

// annotation is a type that may be left out, wholly or as _, for inference to fill.
func (c *checker) annotation(t syntax.Type) *typ {
	if t == nil {
		return c.fresh(anything)
	}
	return c.resolveType(t, true)
}

// writtenType is a type in an item, where nothing is inferred.
func (c *checker) writtenType(t syntax.Type) *typ { return c.resolveType(t, false) }

func (c *checker) resolveType(t syntax.Type, infer bool) *typ {
	inner := func(t syntax.Type) *typ { return c.resolveType(t, infer) }
	switch t := t.(type) {
	case *syntax.TupleType:
		return bounded(t.Span(), tupleOf(mapped(t.Elems, inner)...))
	case *syntax.ArrayType:
		elem := inner(t.Elem)
		refuseFunctionElements(t.Span(), elem)
		return arrayOf(elem)
	case *syntax.FuncType:
		s := &signature{result: tupleOf(), written: true}
		for i, p := range t.Params {
			s.params = append(s.params, param{t: inner(p), refMut: t.RefMut[i]})
		}
		if t.Result != nil {
			s.result = inner(t.Result)
		}
		return funcOf(s)
	}
	return c.namedType(t.(*syntax.NamedType), infer)
}

func bounded(span ir.Span, t *typ) *typ {
	if t.weight > MaxTypeSize {
		refuseSize(span)
	}
	return t
}

func refuseSize(span ir.Span) {
	fail(span, "keep the numbers in an array", "this type has more than %d parts", MaxTypeSize)
}

func refuseFunctionElements(span ir.Span, elem *typ) {
	if elem.holdsFunc() {
		fail(span, "use a tuple of functions, or one function that takes an index",
			"an array cannot hold functions: which code a function is must be known at compile time")
	}
}

func (c *checker) unknownType(name string, at ir.Span) {
	if c.lookup(name) != nil {
		fail(at, "a type is f64, f32, i64, i32, bool, String, an array, a tuple, a struct or an enum", "%s is not a type", name)
	}
	help := foreignType(name)
	if help == "" {
		candidates := []string{"f64", "f32", "i64", "i32", "bool", "usize", "String", "Option"}
		for _, other := range slices.Sorted(maps.Keys(c.world.names)) {
			if c.world.names[other].kind == StructKind {
				candidates = append(candidates, other)
			}
		}
		help = didYouMean(name, candidates, fmt.Sprintf("define it first: struct %s { … }", name)) + c.world.cellsMend()
	}
	fail(at, help, "there is no type %s", name)
}

// lengths checks each n in the [T; n] of a written type.
func (c *checker) lengths(t syntax.Type) {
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
func (c *checker) fieldLengths(record *syntax.Struct) {
	scope := c.scope
	c.scope = map[string][]*variable{}
	for _, field := range record.Fields {
		c.lengths(field.Type)
	}
	c.scope = scope
}

func fieldIndex(t *typ, name string, at ir.Span) int {
	i := slices.Index(t.fields, name)
	if i < 0 {
		fail(at, didYouMean(name, t.fields, "its fields are "+strings.Join(t.fields, ", ")), "%s has no field %s", t.name, name)
	}
	return i
}
