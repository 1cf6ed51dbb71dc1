package lang

// The types that are declared: structs, enums and aliases.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// typeDefinition is what a name means as a type, or nil. The user's names come first.
func (c *checker) typeDefinition(name string) *definition {
	if !c.typeScope.standard {
		if def := c.lookup(name); def != nil && def.kind == StructKind {
			return def
		}
	}
	return standard().types[name]
}

func (c *checker) namedType(t *syntax.NamedType, infer bool) *typ {
	name, at := t.Name, t.Span()
	if t.Qualifier != "" {
		return c.associatedType(t)
	}
	if param := c.typeScope.params[name]; param != nil {
		return param
	}
	if k, ok := scalarKind(name); ok && (k.String() == name || name == "usize" || c.typeDefinition(name) == nil) {
		return scalar(k)
	}
	switch {
	case c.generic != nil && (name == "Float" || name == "Number"):
		return c.generic
	case name == "_" && infer:
		return c.fresh(anything)
	case name == "_":
		fail(at, "write the type, such as f64", "the types of an item must be written in full")
	}
	def := c.typeDefinition(name)
	if def == nil && (name == "String" || name == "str") {
		return stringType()
	} else if def == nil {
		c.unknownType(name, at)
	}
	params, args := def.declaredParams(), mapped(t.Args, func(arg syntax.Type) *typ { return c.resolveType(arg, infer) })
	if len(args) == 0 && infer {
		args = mapped(params, func(*syntax.TypeParam) *typ { return c.fresh(anything) })
	}
	if len(args) != len(params) {
		help := "write " + name + " alone"
		if len(params) > 0 {
			help = "write " + name + "<" + strings.Join(slices.Repeat([]string{"f64"}, len(params)), ", ") + ">, or other types"
		}
		fail(at, help, "%s takes %s, but is given %d", name, count(len(params), "type"), len(args))
	}
	return c.declaredType(def, args, at)
}

// associatedType is Self::Output or the like.
func (c *checker) associatedType(t *syntax.NamedType) *typ {
	aliases := c.typeScope.aliases
	i := slices.IndexFunc(aliases, func(alias *syntax.Alias) bool { return alias.Name.Name == t.Name })
	if t.Qualifier != "Self" || i < 0 {
		fail(t.Span(), "write the type itself", "there is no type %s", brief(t))
	}
	var resolved *typ
	scope := c.typeScope
	scope.aliases = slices.Delete(slices.Clone(aliases), i, i+1) // so that it cannot be defined as itself
	c.within(scope, func() { resolved = c.writtenType(aliases[i].Type) })
	return resolved
}

func (def *definition) declaredParams() []*syntax.TypeParam {
	switch item := def.record.(type) {
	case *syntax.Struct:
		return item.TypeParams
	case *syntax.Enum:
		return item.TypeParams
	}
	return def.record.(*syntax.Alias).TypeParams
}

// declaredType is the type that a definition makes of some type arguments.
func (c *checker) declaredType(def *definition, args []*typ, at ir.Span) (t *typ) {
	if t, seen := c.namedTypes[def]; seen && t == nil {
		fail(at, "keep the nodes in an array, and refer to them by index: enum Node { Leaf(f64), Add(usize, usize) }, in a Vec<Node>", "%s is recursive: it contains itself", def.name)
	} else if seen {
		return t
	}
	c.job.step()
	c.namedTypes[def] = nil
	defer func() {
		if delete(c.namedTypes, def); t != nil && len(args) == 0 {
			c.namedTypes[def] = t.settle()
		}
	}()
	scope := typeScope{params: map[string]*typ{}, standard: def.isStandard()}
	for i, p := range def.declaredParams() {
		scope.params[p.Name] = args[i]
	}
	var made *typ
	c.within(scope, func() {
		switch item := def.record.(type) {
		case *syntax.Struct:
			made = c.structOf(item, def.name)
			made.args = slices.Clone(args)
		case *syntax.Enum:
			made = c.enumOf(item, def.isStandard() && def.name == "Option")
			made.args = slices.Clone(args)
		case *syntax.Alias:
			made = c.writtenType(item.Type)
		}
	})
	return bounded(at, made)
}

func (c *checker) structOf(item *syntax.Struct, name string) *typ {
	fields := distinctNames(mapped(item.Fields, func(f *syntax.FieldDecl) *syntax.Name { return f.Name }), name, "fields")
	t := compound(structForm, mapped(item.Fields, func(f *syntax.FieldDecl) *typ { return c.fieldType(f.Type, name) })...)
	t.name, t.fields, t.positional = name, fields, item.Positional
	return t
}

func (c *checker) fieldType(written syntax.Type, owner string) *typ {
	syntax.Walk(written, func(n syntax.Node) bool {
		if named, ok := n.(*syntax.NamedType); ok && named.Name == "Self" && c.typeDefinition("Self") == nil {
			owner, _, _ = strings.Cut(owner, "::")
			c.namedType(syntax.At(named.Span(), &syntax.NamedType{Name: owner}), true) // which is recursive
		}
		return true
	})
	return c.writtenType(written)
}

// enumOf makes an enum. The variants of a bare one are written without its name.
func (c *checker) enumOf(item *syntax.Enum, bare bool) *typ {
	name := item.Name.Name
	if len(item.Variants) == 0 {
		fail(item.Name.Span(), "give it one: enum "+name+" { A }", "%s has no variant, so it has no value", name)
	}
	fields := distinctNames(mapped(item.Variants, func(v *syntax.Struct) *syntax.Name { return v.Name }), name, "variants")
	t := compound(enumForm, append([]*typ{scalar(ir.I64)}, mapped(item.Variants, func(v *syntax.Struct) *typ {
		if bare {
			return c.structOf(v, v.Name.Name)
		}
		return c.structOf(v, name+"::"+v.Name.Name)
	})...)...)
	t.name, t.fields = name, append([]string{"tag"}, fields...)
	return t
}

func distinctNames(names []*syntax.Name, owner, what string) []string {
	seen := set[string]{}
	return mapped(names, func(name *syntax.Name) string {
		if _, twice := seen[name.Name]; twice {
			fail(name.Span(), "rename one of them", "%s has two %s named %s", owner, what, name.Name)
		}
		seen[name.Name] = struct{}{}
		return name.Name
	})
}

// declaration checks a struct, an enum or an alias.
func (c *checker) declaration(def *definition) {
	if k, ok := scalarKind(def.name); ok && (k.String() == def.name || def.name == "usize") {
		fail(nameSpan(def), "choose another name", "%s is a type already", def.name)
	}
	t := c.declaredType(def, mapped(def.declaredParams(), func(*syntax.TypeParam) *typ { return c.fresh(anything) }), def.span)
	if record, ok := def.record.(*syntax.Struct); ok {
		c.fieldLengths(record)
	} else if _, ok := def.record.(*syntax.Enum); ok && t.holdsFunc() {
		refuseFunctionVariant(nameSpan(def))
	}
}

// recordOf is the declaration of a struct or variant.
func (c *checker) recordOf(whole *typ, variant string) *syntax.Struct {
	switch item := cmp.Or(c.typeDefinition(whole.find().name), &definition{}).record.(type) {
	case *syntax.Struct:
		return item
	case *syntax.Enum:
		if i := slices.IndexFunc(item.Variants, func(v *syntax.Struct) bool { return v.Name.Name == variant }); i >= 0 {
			return item.Variants[i]
		}
	}
	return &syntax.Struct{}
}

// written is a struct or variant with some text for each field.
func written(t *typ, fields []string) string {
	switch {
	case t.positional && len(fields) == 0:
		return t.name
	case t.positional:
		return t.name + "(" + strings.Join(fields, ", ") + ")"
	}
	labelled := make([]string, len(fields))
	for i, field := range fields {
		labelled[i] = t.fields[i] + ": " + field
	}
	return t.name + " { " + strings.Join(labelled, ", ") + " }"
}

func template(t *typ) string { return written(t, slices.Repeat([]string{"…"}, len(t.fields))) }

func variantNames(t *typ) string {
	return strings.Join(mapped(t.find().parts[1:], func(variant *typ) string { return variant.find().name }), ", ")
}
