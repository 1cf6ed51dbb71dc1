package check

// The types that are declared: structs, enums and aliases.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// TypeDefinition is what a name means as a type, or nil. The user's names come first.
func (c *Checker) TypeDefinition(name string) *program.Definition {
	if !c.typeScope.standard {
		if def := c.Lookup(name); def != nil && def.Kind == program.TypeKind {
			return def
		}
	}
	return program.Standard().Types[name]
}

func (c *Checker) namedType(t *syntax.NamedType, infer bool) *typing.Type {
	name, at := t.Name, t.Span()
	if t.Qualifier != "" {
		return c.associatedType(t)
	}
	if param := c.typeScope.params[name]; param != nil {
		return param
	}
	if k, ok := typing.ScalarKind(name); ok && (k.String() == name || name == "usize" || c.TypeDefinition(name) == nil) {
		return typing.ScalarOf(k)
	}
	switch {
	case c.Generic != nil && (name == "Float" || name == "Number"):
		return c.Generic
	case name == "_" && infer:
		return c.Fresh(typing.Anything)
	case name == "_":
		fault.At(at, "write the type, such as f64", "the types of an item must be written in full")
	}
	def := c.TypeDefinition(name)
	if def == nil && (name == "String" || name == "str") {
		return typing.StringType()
	} else if def == nil {
		c.unknownType(name, at)
	}
	params, args := def.DeclaredParams(), lists.Map(t.Args, func(arg syntax.Type) *typing.Type { return c.resolveType(arg, infer) })
	if len(args) == 0 && infer {
		args = lists.Map(params, func(*syntax.TypeParam) *typing.Type { return c.Fresh(typing.Anything) })
	}
	if len(args) != len(params) {
		help := "write " + name + " alone"
		if len(params) > 0 {
			help = "write " + name + "<" + strings.Join(slices.Repeat([]string{"f64"}, len(params)), ", ") + ">, or other types"
		}
		fault.At(at, help, "%s takes %s, but is given %d", name, fault.Count(len(params), "type"), len(args))
	}
	return c.DeclaredType(def, args, at)
}

// associatedType is Self::Output or the like.
func (c *Checker) associatedType(t *syntax.NamedType) *typing.Type {
	aliases := c.typeScope.aliases
	i := slices.IndexFunc(aliases, func(alias *syntax.Alias) bool { return alias.Name.Name == t.Name })
	if t.Qualifier != "Self" || i < 0 {
		fault.At(t.Span(), "write the type itself", "there is no type %s", fault.Brief(t))
	}
	var resolved *typing.Type
	scope := c.typeScope
	scope.aliases = slices.Delete(slices.Clone(aliases), i, i+1) // so that it cannot be defined as itself
	c.within(scope, func() { resolved = c.writtenType(aliases[i].Type) })
	return resolved
}

// DeclaredType is the type that a definition makes of some type arguments.
func (c *Checker) DeclaredType(def *program.Definition, args []*typing.Type, at ir.Span) (t *typing.Type) {
	if t, seen := c.namedTypes[def]; seen && t == nil {
		fault.At(at, "keep the nodes in an array, and refer to them by index: enum Node { Leaf(f64), Add(usize, usize) }, in a Vec<Node>", "%s is recursive: it contains itself", def.Name)
	} else if seen {
		return t
	}
	c.job.Step()
	c.namedTypes[def] = nil
	defer func() {
		if delete(c.namedTypes, def); t != nil && len(args) == 0 {
			c.namedTypes[def] = t.Settle()
		}
	}()
	scope := typeScope{params: map[string]*typing.Type{}, standard: def.IsStandard()}
	for i, p := range def.DeclaredParams() {
		scope.params[p.Name] = args[i]
	}
	var made *typing.Type
	c.within(scope, func() {
		switch item := def.Declaration.(type) {
		case *syntax.Struct:
			made = c.structOf(item, def.Name)
			made.Args = slices.Clone(args)
		case *syntax.Enum:
			made = c.enumOf(item, def.IsStandard() && def.Name == "Option")
			made.Args = slices.Clone(args)
		case *syntax.Alias:
			made = c.writtenType(item.Type)
		}
	})
	return typing.Bounded(at, made)
}

func (c *Checker) structOf(item *syntax.Struct, name string) *typing.Type {
	fields := distinctNames(lists.Map(item.Fields, func(f *syntax.FieldDecl) *syntax.Name { return f.Name }), name, "fields")
	t := typing.Compound(typing.StructForm, lists.Map(item.Fields, func(f *syntax.FieldDecl) *typing.Type { return c.fieldType(f.Type, name) })...)
	t.Name, t.Fields, t.Positional = name, fields, item.Positional
	return t
}

func (c *Checker) fieldType(written syntax.Type, owner string) *typing.Type {
	syntax.Walk(written, func(n syntax.Node) bool {
		if named, ok := n.(*syntax.NamedType); ok && named.Name == "Self" && c.TypeDefinition("Self") == nil {
			owner, _, _ = strings.Cut(owner, "::")
			c.namedType(syntax.At(named.Span(), &syntax.NamedType{Name: owner}), true) // which is recursive
		}
		return true
	})
	return c.writtenType(written)
}

// enumOf makes an enum. The variants of a bare one are written without its name.
func (c *Checker) enumOf(item *syntax.Enum, bare bool) *typing.Type {
	name := item.Name.Name
	if len(item.Variants) == 0 {
		fault.At(item.Name.Span(), "give it one: enum "+name+" { A }", "%s has no variant, so it has no value", name)
	}
	fields := distinctNames(lists.Map(item.Variants, func(v *syntax.Struct) *syntax.Name { return v.Name }), name, "variants")
	t := typing.Compound(typing.EnumForm, append([]*typing.Type{typing.ScalarOf(ir.I64)}, lists.Map(item.Variants, func(v *syntax.Struct) *typing.Type {
		if bare {
			return c.structOf(v, v.Name.Name)
		}
		return c.structOf(v, name+"::"+v.Name.Name)
	})...)...)
	t.Name, t.Fields = name, append([]string{"tag"}, fields...)
	return t
}

func distinctNames(names []*syntax.Name, owner, what string) []string {
	seen := lists.Set[string]{}
	return lists.Map(names, func(name *syntax.Name) string {
		if _, twice := seen[name.Name]; twice {
			fault.At(name.Span(), "rename one of them", "%s has two %s named %s", owner, what, name.Name)
		}
		seen[name.Name] = struct{}{}
		return name.Name
	})
}

// Declaration checks a struct, an enum or an alias.
func (c *Checker) Declaration(def *program.Definition) {
	if k, ok := typing.ScalarKind(def.Name); ok && (k.String() == def.Name || def.Name == "usize") {
		fault.At(program.NameSpan(def), "choose another name", "%s is a type already", def.Name)
	}
	t := c.DeclaredType(def, lists.Map(def.DeclaredParams(), func(*syntax.TypeParam) *typing.Type { return c.Fresh(typing.Anything) }), def.Span)
	if record, ok := def.Declaration.(*syntax.Struct); ok {
		c.fieldLengths(record)
	} else if _, ok := def.Declaration.(*syntax.Enum); ok && t.HoldsFunc() {
		refuseFunctionVariant(program.NameSpan(def))
	}
}

// recordOf is the declaration of a struct or variant.
func (c *Checker) recordOf(whole *typing.Type, variant string) *syntax.Struct {
	switch item := cmp.Or(c.TypeDefinition(whole.Find().Name), &program.Definition{}).Declaration.(type) {
	case *syntax.Struct:
		return item
	case *syntax.Enum:
		if i := slices.IndexFunc(item.Variants, func(v *syntax.Struct) bool { return v.Name.Name == variant }); i >= 0 {
			return item.Variants[i]
		}
	}
	return &syntax.Struct{}
}

// ConstructorText is a struct or variant with some text for each field.
func ConstructorText(t *typing.Type, fields []string) string {
	switch {
	case t.Positional && len(fields) == 0:
		return t.Name
	case t.Positional:
		return t.Name + "(" + strings.Join(fields, ", ") + ")"
	}
	labelled := make([]string, len(fields))
	for i, field := range fields {
		labelled[i] = t.Fields[i] + ": " + field
	}
	return t.Name + " { " + strings.Join(labelled, ", ") + " }"
}

func template(t *typing.Type) string {
	return ConstructorText(t, slices.Repeat([]string{"…"}, len(t.Fields)))
}

func variantNames(t *typing.Type) string {
	return strings.Join(lists.Map(t.Find().Parts[1:], func(variant *typing.Type) string { return variant.Find().Name }), ", ")
}

// standardClasses are the type parameters that stand for only some types there.
var standardClasses = map[string]typing.Class{"Float": typing.Floats, "Integer": typing.Integers, "Number": typing.Numbers}

func (c *Checker) StandardType(name string, args ...*typing.Type) *typing.Type {
	return c.DeclaredType(program.Standard().Types[name], args, ir.Span{})
}
