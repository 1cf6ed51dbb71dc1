package program

// Each function of an impl is a definition of its own, so it can be redefined alone.
// Its name says which type it is for: Dual::sin, or Dual::mul<f64> for an operator.
// Code that calls a method depends on the name ".sin", which stands for them all.

import (
	"maps"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// MethodTopic is the name on which the callers of any method of this name depend.
func MethodTopic(method string) string { return "." + method }

func methodDefinitions(impl *syntax.Impl) []*Definition {
	defs := []*Definition{}
	for _, fn := range impl.Funcs {
		defs = append(defs, &Definition{Name: methodName(impl, fn), Kind: FunctionKind, Doc: fn.Doc, Span: fn.Span(), Func: fn, Impl: impl})
	}
	return defs
}

// traitImpl gives the default methods of a trait to every type, since no bound is needed.
func traitImpl(trait *syntax.Trait) *syntax.Impl {
	at := trait.Name.Span()
	return syntax.At(trait.Span(), &syntax.Impl{
		Head: "trait " + trait.Name.Name, Trait: trait.Name.Name, Funcs: trait.Funcs,
		TypeParams: []*syntax.TypeParam{syntax.At(at, &syntax.TypeParam{Name: "Self"})},
		Type:       syntax.At(at, &syntax.NamedType{Name: "Self"}),
	})
}

func methodName(impl *syntax.Impl, fn *syntax.Func) string {
	isParam := func(t syntax.Type) bool {
		named, ok := t.(*syntax.NamedType)
		return ok && slices.ContainsFunc(impl.TypeParams, func(p *syntax.TypeParam) bool { return p.Name == named.Name })
	}
	spell := func(t syntax.Type) string {
		text := strings.Join(strings.Fields(t.Span().Text()), "")
		if named, ok := t.(*syntax.NamedType); ok && !slices.ContainsFunc(named.Args, func(arg syntax.Type) bool { return !isParam(arg) }) {
			return text[:len(text)-len(strings.TrimLeft(text, "&"))] + named.Name
		}
		return text
	}
	owner := spell(impl.Type)
	name, others := owner+"::"+fn.Name.Name, lists.Map(impl.TraitArgs, spell)
	if len(others) == 0 && isOperatorTrait(impl.Trait) || slices.Equal(others, []string{"Self"}) {
		others = []string{owner}
	}
	if len(others) > 0 {
		name += "<" + strings.Join(others, ",") + ">"
	}
	return name
}

// Title is the name of a function in messages and listings.
func (def *Definition) Title() string {
	if def.Impl == nil || def.IsStandard() {
		return def.Func.Name.Name
	}
	return def.Owner() + "::" + def.Func.Name.Name
}

// Owner is the name of the type that a method is for.
func (def *Definition) Owner() string {
	if named, ok := def.Impl.Type.(*syntax.NamedType); ok {
		return named.Name
	}
	return "Vec"
}

// Source is an impl that holds only this method.
func (def *Definition) Source() string {
	lines := []string{def.Impl.Head + " {"}
	for _, alias := range def.Impl.Aliases {
		lines = append(lines, syntax.IndentUnit+alias.Span().Text()+";")
	}
	for line := range strings.Lines(def.Doc) {
		lines = append(lines, syntax.IndentUnit+strings.TrimSpace("/// "+line))
	}
	return strings.Join(append(lines, syntax.IndentUnit+def.Span.Text(), "}"), "\n")
}

// IsBlanket reports whether a method is for every type.
func (def *Definition) IsBlanket() bool {
	named, ok := def.Impl.Type.(*syntax.NamedType)
	return ok && slices.ContainsFunc(def.Impl.TypeParams, func(p *syntax.TypeParam) bool { return p.Name == named.Name })
}

// MethodsNamed lists the user's methods of a name, for whatever type.
func (w *World) MethodsNamed(name string) []*Definition {
	return lists.Map(slices.Sorted(maps.Keys(w.Methods[name])), func(key string) *Definition { return w.Names[key] })
}

// methodsUnder lists the names of the methods that a name stands for, if it is a methodTopic.
func (w *World) methodsUnder(name string) []string {
	if method, ok := strings.CutPrefix(name, MethodTopic("")); ok {
		return slices.Collect(maps.Keys(w.Methods[method]))
	}
	return nil
}

func (def *Definition) IsFor(t *typing.Type) bool {
	named, ok := def.Impl.Type.(*syntax.NamedType)
	return ok && t.IsNamed() && t.Find().Name == named.Name
}

// An Overload is the trait and method that define an operator.
type Overload struct {
	Trait, Method string
	Operands      int
}

var (
	equality = Overload{"PartialEq", "eq", 2}
	Ordering = Overload{"PartialOrd", "partial_cmp", 2}

	Overloadable = map[syntax.Op]Overload{
		syntax.Add: {"Add", "add", 2}, syntax.Sub: {"Sub", "sub", 2}, syntax.Mul: {"Mul", "mul", 2}, syntax.Div: {"Div", "div", 2},
		syntax.Rem: {"Rem", "rem", 2}, syntax.Neg: {"Neg", "neg", 1},
		syntax.Eq: equality, syntax.Ne: equality, syntax.Lt: Ordering, syntax.Le: Ordering, syntax.Gt: Ordering, syntax.Ge: Ordering,
	}
)

func isOperatorTrait(trait string) bool {
	for _, o := range Overloadable {
		if o.Trait == trait {
			return true
		}
	}
	return false
}

// Assigning is the overload of += for that of +.
func (o Overload) Assigning() Overload { return Overload{o.Trait + "Assign", o.Method + "_assign", 2} }
