package program

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func (def *Definition) IsCallable() bool {
	return def.Kind == FunctionKind || def.Kind == GlobalKind && def.Type.Is(typing.FuncForm)
}

func (def *Definition) DeclaredParams() []*syntax.TypeParam {
	switch item := def.Declaration.(type) {
	case *syntax.Struct:
		return item.TypeParams
	case *syntax.Enum:
		return item.TypeParams
	}
	return def.Declaration.(*syntax.Alias).TypeParams
}

// TypeParams lists those of a function, after those of its impl.
func (def *Definition) TypeParams() []*syntax.TypeParam {
	if def.Impl == nil {
		return def.Func.TypeParams
	}
	return slices.Concat(def.Impl.TypeParams, def.Func.TypeParams)
}

// FreeParams leaves out those that only name another type, as F: Fn(f64) -> f64 does.
func (def *Definition) FreeParams() []*syntax.TypeParam {
	return slices.DeleteFunc(slices.Clone(def.TypeParams()), func(p *syntax.TypeParam) bool { return p.Implied != nil })
}

func (def *Definition) IsGeneric() bool { return def.Kind == FunctionKind && len(def.FreeParams()) > 0 }

// An Application is a function with types, or unknowns, for its type parameters.
type Application struct {
	Def  *Definition
	Args []*typing.Type
	Self *typing.Type // of a method
	Type *typing.Type
}

func (a *Application) Settle() {
	a.Args, a.Type = lists.Map(a.Args, (*typing.Type).Settle), a.Type.Settle()
}

// itemDefinition is what a function or a type defines, or nil for another entry.
func itemDefinition(entry syntax.Stmt) *Definition {
	declared := func(name *syntax.Name, doc string) *Definition {
		return &Definition{Name: name.Name, Kind: TypeKind, Doc: doc, Span: entry.Span(), Declaration: entry}
	}
	switch item := entry.(type) {
	case *syntax.Func:
		return &Definition{Name: item.Name.Name, Kind: FunctionKind, Doc: item.Doc, Span: item.Span(), Func: item}
	case *syntax.Struct:
		return declared(item.Name, item.Doc)
	case *syntax.Enum:
		return declared(item.Name, item.Doc)
	case *syntax.Alias:
		return declared(item.Name, item.Doc)
	}
	return nil
}

// ItemDefinitions is all that an item defines. It is nil only for an entry that is no item.
func ItemDefinitions(entry syntax.Stmt) []*Definition {
	switch item := entry.(type) {
	case *syntax.Impl:
		return methodDefinitions(item)
	case *syntax.Trait:
		return methodDefinitions(traitImpl(item))
	}
	if def := itemDefinition(entry); def != nil {
		return []*Definition{def}
	}
	return nil
}

func NameSpan(def *Definition) ir.Span {
	if def.Kind == FunctionKind {
		return def.Func.Name.Span()
	}
	switch item := def.Declaration.(type) {
	case *syntax.Struct:
		return item.Name.Span()
	case *syntax.Enum:
		return item.Name.Span()
	case *syntax.Alias:
		return item.Name.Span()
	}
	return def.Span
}

// A Kind is what a name stands for.
type Kind uint8

// The kinds of definition.
const (
	FunctionKind Kind = iota
	TypeKind
	GlobalKind
)

// A Definition is one function, type or global. A redefinition is another.
type Definition struct {
	Name        string
	Kind        Kind
	Doc         string
	Span        ir.Span
	Serial      int // its place in the order of entry; 0 until it is entered
	Func        *syntax.Func
	Impl        *syntax.Impl // of a method
	Declaration syntax.Stmt  // of a type: a struct, an enum or an alias
	Type        *typing.Type // of a global, with the code of its functions
	Globals     []*ir.Global
	Mutable     bool
	Constant    bool      // a global declared with const
	Literal     *ir.Value // of a global that cannot change, and was written as one number

	Hides  *Definition // what it stands in front of, while it is visible ahead of its entry
	Warned string      // the misfit that was last reported
}
