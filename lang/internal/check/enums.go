package check

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// constructor is the type of a name that makes a value of type whole: a variant, or
// a tuple struct. It is a function of the fields, or if there are none the value itself.
func (c *Checker) constructor(x *syntax.Name, whole, made *typing.Type) *typing.Type {
	made = made.Find()
	if !made.Positional {
		fault.At(x.Span(), "make one with "+template(made), "%s is a struct, not a value", made.Name)
	}
	c.Constructors[x] = struct{}{}
	if len(made.Parts) == 0 {
		return whole
	}
	c.refuseFunctionsIn(x.Span(), whole)
	return typing.FuncType(whole, made.Parts...)
}

func (c *Checker) refuseFunctionsIn(at ir.Span, t *typing.Type) {
	c.Afterwards(func() {
		if t.Is(typing.EnumForm) && t.HoldsFunc() {
			refuseFunctionVariant(at)
		}
	})
}

func refuseFunctionVariant(at ir.Span) {
	fault.At(at, "give each function a variant of its own, and call it in a match", "an enum cannot hold a function: which code a function is must be known at compile time")
}

// bareVariant is the enum that has a variant of this name, if there is just one. So Some needs no Option::.
func (c *Checker) bareVariant(x *syntax.Name) *typing.Type {
	var owners []*program.Definition
	if !c.typeScope.standard {
		for _, def := range c.world.Names {
			if e, ok := def.Declaration.(*syntax.Enum); ok && slices.ContainsFunc(e.Variants, func(v *syntax.Struct) bool { return v.Name.Name == x.Name }) {
				owners = append(owners, def)
			}
		}
	}
	if (x.Name == "Some" || x.Name == "None") && (len(owners) != 1 || owners[0].Name != "Option") {
		return c.StandardType("Option", c.Fresh(typing.Anything))
	}
	if len(owners) != 1 {
		return nil
	}
	return c.Annotation(syntax.At(x.Span(), &syntax.NamedType{Name: owners[0].Name}))
}

// constructed is the type that a struct literal or pattern names, and the struct that has its fields.
func (c *Checker) constructed(x *syntax.Name) (whole, made *typing.Type) {
	switch {
	case x.Qualifier != "":
		whole = c.OwnerOf(x)
	case c.typeScope.params[x.Name] == nil && c.TypeDefinition(x.Name) == nil:
		whole = c.bareVariant(x)
	}
	if whole != nil {
		k := typing.VariantIndex(whole, x.Name)
		if k < 0 {
			c.unknownMember(x, whole)
		}
		return whole, whole.Find().Parts[k].Find()
	}
	whole = c.Annotation(syntax.At(x.Span(), &syntax.NamedType{Name: x.Name, Args: x.TypeArgs})).Find()
	if whole.Form == typing.EnumForm {
		fault.At(x.Span(), "name one of its variants: "+variantNames(whole), "%s is an enum, not a struct", whole)
	} else if whole.Form != typing.StructForm {
		fault.At(x.Span(), "", "%s is %s, not a struct", x.Name, Describe(whole))
	}
	return whole, whole
}
