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
	if name == "usize" {
		return ir.I64, true
	}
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
	name := t.(*syntax.NamedType).Name
	if k, ok := scalarKind(name); ok {
		return scalar(k)
	}
	switch {
	case c.generic != nil && (name == "Float" || name == "Number"):
		return c.generic
	case name != "_":
		return c.structType(name, t.Span())
	case !infer:
		fail(t.Span(), "write the type, such as f64", "the types of an item must be written in full")
	}
	return c.fresh(anything)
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

func (c *checker) structType(name string, at ir.Span) *typ {
	if t, seen := c.structs[name]; seen {
		if t == nil {
			fail(at, "keep the items in an array, and refer to them by index", "struct %s is recursive: it contains itself", name)
		}
		return t
	}
	def := c.lookup(name)
	if def == nil {
		c.unknownType(name, at)
	} else if def.kind != StructKind {
		fail(at, "a type is f64, f32, i64, i32, bool, an array, a tuple or a struct", "%s is not a type", name)
	}
	c.structs[name] = nil
	var fields []string
	var parts []*typ
	seen := set[string]{}
	for _, field := range def.record.Fields {
		if _, twice := seen[field.Name.Name]; twice {
			fail(field.Name.Span(), "rename one of them", "%s has two fields named %s", name, field.Name.Name)
		}
		seen[field.Name.Name] = struct{}{}
		fields, parts = append(fields, field.Name.Name), append(parts, c.writtenType(field.Type))
	}
	t := bounded(at, compound(structForm, parts...))
	t.name, t.fields = name, fields
	c.structs[name] = t.settle()
	return t
}

func (c *checker) unknownType(name string, at ir.Span) {
	help := foreignType(name)
	if help == "" {
		candidates := []string{"f64", "f32", "i64", "i32", "bool", "usize"}
		for _, other := range slices.Sorted(maps.Keys(c.world.names)) {
			if c.world.names[other].kind == StructKind {
				candidates = append(candidates, other)
			}
		}
		help = didYouMean(name, candidates, fmt.Sprintf("define it first: struct %s { … }", name))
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

func structTemplate(record *syntax.Struct) string {
	fields := mapped(record.Fields, func(f *syntax.FieldDecl) string { return f.Name.Name + ": …" })
	return record.Name.Name + " { " + strings.Join(fields, ", ") + " }"
}

// pattern declares the variables of a pattern that matches values of type t.
func (c *checker) pattern(p syntax.Pattern, t *typ, role string) {
	switch p := p.(type) {
	case *syntax.NamePattern:
		v := &variable{name: p.Name, t: t, mutable: p.Mut, span: p.Span(), role: role}
		c.declared[p] = v
		c.declare(v)
	case *syntax.TuplePattern:
		for i, part := range c.tupleParts(p.Span(), t, len(p.Elems)) {
			c.pattern(p.Elems[i], part, role)
		}
	case *syntax.ArrayPattern:
		elem := c.arrayPart(p.Span(), t)
		for _, inner := range p.Elems {
			c.pattern(inner, elem, role)
		}
	case *syntax.StructPattern:
		want := c.structType(p.Name.Name, p.Name.Span())
		if !c.unify(t, want) {
			fail(p.Span(), "", "this pattern takes apart a %s, but the value is %s", want, describe(t))
		}
		for _, field := range p.Fields {
			c.pattern(field.Pattern, want.parts[fieldIndex(want, field.Name.Name, field.Name.Span())], role)
		}
		if !p.Rest && len(p.Fields) < len(want.fields) {
			fail(p.Span(), "name every field, or end the pattern with ..", "this pattern leaves out fields of %s", want)
		}
	}
}

func (c *checker) tupleParts(at ir.Span, t *typ, n int) []*typ {
	parts := make([]*typ, n)
	for i := range parts {
		parts[i] = c.fresh(anything)
	}
	if !c.unify(t, tupleOf(slices.Clone(parts)...)) {
		help := "give one name to each part of the value"
		if t.is(arrayForm) {
			help = "take an array apart with brackets: let [x, y] = …"
		}
		fail(at, help, "this pattern has %s, but the value is %s", count(n, "part"), describe(t))
	}
	return parts
}

func (c *checker) arrayPart(at ir.Span, t *typ) *typ {
	elem := c.fresh(anything)
	if !c.unify(t, arrayOf(elem)) {
		fail(at, "take a tuple apart with parentheses: let (x, y) = …", "this pattern takes apart an array, but the value is %s", describe(t))
	}
	return elem
}

func fieldIndex(t *typ, name string, at ir.Span) int {
	i := slices.Index(t.fields, name)
	if i < 0 {
		fail(at, didYouMean(name, t.fields, "its fields are "+strings.Join(t.fields, ", ")), "%s has no field %s", t, name)
	}
	return i
}
