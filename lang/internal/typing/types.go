// Package typing has the types of the language: what they are (types.go), how a
// value of each is laid out in leaves of the IR (layout.go), and how they are inferred (infer.go).
//
// Inference is unification. An operation whose meaning depends on its operands,
// such as * or grad, is a constraint that waits until they are known.
package typing

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// Nested is t under this many levels of array.
func Nested(t *Type, levels int) *Type {
	for range levels {
		t = ArrayOf(t)
	}
	return t
}

func WidestFloat(t *Type) *Type {
	var widest *Type
	for _, atom := range t.Atoms() {
		if atom.IsFloat() && (widest == nil || atom.Form == ScalarForm && atom.Kind == ir.F64) {
			widest = atom
		}
	}
	return widest
}

func Differentiable(s *Signature) []Param {
	return slices.DeleteFunc(slices.Clone(s.Params), func(p Param) bool { return !p.Differentiable() })
}

func ScalarKind(name string) (ir.Kind, bool) {
	name = syntax.CanonicalType(name)
	for k := ir.F64; k <= ir.Bool; k++ {
		if k.String() == name {
			return k, true
		}
	}
	return 0, false
}

// Marked is t with the no_diff marks that the checker saw on the same value.
func (t *Type) Marked(seen *Type) *Type {
	switch {
	case t.Form == FuncForm:
		marked := t.WithParts(t.Parts)
		marked.Sig = seen.Sig
		return marked
	case t.IsRecord() && t.LaidOut().Nesting > 0:
		parts := slices.Clone(t.Parts)
		for i, part := range parts {
			parts[i] = part.Marked(seen.Parts[i])
		}
		return t.WithParts(parts)
	}
	return t
}

func (t *Type) HasNoDiff() bool {
	marked := t.Sig != nil && slices.ContainsFunc(t.Sig.Params, func(p Param) bool { return p.NoDiff })
	return marked || !t.IsNamed() && slices.ContainsFunc(t.children(), (*Type).HasNoDiff)
}

// VariantIndex is the part of an enum that holds the variant of this name, or -1.
func VariantIndex(t *Type, name string) int {
	if !t.Is(EnumForm) {
		return -1
	}
	if k := slices.Index(t.Find().Fields[1:], name); k >= 0 {
		return 1 + k
	}
	return -1
}

func (t *Type) HoldsEnum() bool {
	t = t.Find()
	return t.Form == EnumForm || t.Form != FuncForm && slices.ContainsFunc(t.Parts, (*Type).HoldsEnum)
}

func (t *Type) Depth() int {
	t, deepest := t.Find(), 0
	inner := t.children()
	if t.IsNamed() {
		inner = t.Args
	}
	for _, child := range inner {
		deepest = max(deepest, child.Depth())
	}
	return 1 + deepest
}

// OutputTypes are the result of a function, and then its &mut parameters.
func OutputTypes(sig *Signature) []*Type {
	types := []*Type{sig.Result}
	for _, p := range sig.Params {
		if p.RefMut {
			types = append(types, p.Type)
		}
	}
	return types
}

// FloatsLike is an array of f64 as deep as t.
func FloatsLike(t *Type) *Type { return LeafType(ir.Type{Kind: ir.F64, Rank: t.Rank()}) }

// A Form is the outermost constructor of a type.
type Form uint8

const (
	UnknownForm Form = iota
	ScalarForm
	TupleForm
	StructForm
	ArrayForm
	FuncForm
	EnumForm // its parts are a tag, and then every variant as a struct
	StringForm
	TextForm // a string literal, as the argument of a built-in
)

// A Type is a source type. Inference leaves no unknown in it, and lowering adds
// the code of each function within.
type Type struct {
	Form   Form
	Kind   ir.Kind  // of a scalar
	Name   string   // of a struct; the text itself for textForm
	Fields []string // of a struct
	Parts  []*Type  // the fields, an array's one element, or what code has captured
	Args   []*Type  // of a generic struct or enum
	Sig    *Signature
	Code   FunctionCode
	*unknown

	Positional bool   // of a struct that is written Name(a, b), or as its name alone
	GradientOf string // the function whose derivatives this tuple lists, for a mend
	weight     int    // how many types were written into it
	Settled    bool   // holds no unknown
	layout     *Layout
}

// A FunctionCode says which function a value is. Only lowering knows that.
type FunctionCode interface {
	// Key is equal for the same code. t is the type that has this code.
	Key(t *Type) string
	// Label is the function's name in a plot or a printed value.
	Label(t *Type) string
}

// A Signature is the parameters and the result of a function.
type Signature struct {
	Params  []Param
	Result  *Type
	Written bool // as a fn type, which has no no_diff marks
	Applied bool // some use has said what its arguments are
}

type Param struct {
	Name           string
	Type           *Type
	NoDiff, RefMut bool
	Written        syntax.Type // may be nil
	Inferred       bool        // a closure's, with no written type
}

func (p Param) Differentiable() bool { return !p.NoDiff && p.Type.HoldsFloat() }

func (s *Signature) Types() []*Type {
	types := make([]*Type, len(s.Params))
	for i, p := range s.Params {
		types[i] = p.Type
	}
	return types
}

func ScalarOf(k ir.Kind) *Type { return &Type{Form: ScalarForm, Kind: k, Settled: true} }

func ArrayOf(elem *Type) *Type { return Compound(ArrayForm, elem) }

func TupleOf(parts ...*Type) *Type { return Compound(TupleForm, parts...) }

func FuncOf(s *Signature) *Type { return &Type{Form: FuncForm, Sig: s} }

func StringType() *Type { return &Type{Form: StringForm, Settled: true} }

func TextOf(s string) *Type { return &Type{Form: TextForm, Name: s, Settled: true} }

func Compound(f Form, parts ...*Type) *Type {
	t := &Type{Form: f, Parts: parts}
	for _, part := range parts {
		t.weight += 1 + part.Find().weight
	}
	return t
}

// FuncType is the type of a function whose parameters have no names or marks.
func FuncType(result *Type, params ...*Type) *Type {
	s := &Signature{Result: result}
	for _, t := range params {
		s.Params = append(s.Params, Param{Type: t})
	}
	return FuncOf(s)
}

func LeafType(t ir.Type) *Type {
	if t.IsArray() {
		return ArrayOf(LeafType(t.At(1)))
	}
	return ScalarOf(t.Kind)
}

// WithParts is a copy of t that holds other parts.
func (t *Type) WithParts(parts []*Type) *Type {
	changed := *t
	changed.Parts, changed.layout = parts, nil
	return &changed
}

func (t *Type) Is(f Form) bool { return t.Find().Form == f }

func (t *Type) Elem() *Type { return t.Find().Parts[0].Find() }

func (t *Type) IsUnit() bool { return t.Is(TupleForm) && len(t.Find().Parts) == 0 }

func (t *Type) IsRecord() bool { return t.Is(TupleForm) || t.IsNamed() }

func (t *Type) IsNamed() bool { return t.Is(StructForm) || t.Is(EnumForm) }

func (t *Type) IsOption() bool { return t.Is(EnumForm) && t.Find().Name == "Option" }

func (t *Type) IsBool() bool { return t.Is(ScalarForm) && t.Find().Kind == ir.Bool }

func (t *Type) IsFloat() bool { return t.Class() == Floats }

func (t *Type) IsInt() bool { return t.Class() == Integers }

func (t *Type) IsNumber() bool { return t.Class()&others == 0 }

// IsOpen reports whether nothing is known of t yet.
func (t *Type) IsOpen() bool { return t.Class() == Anything }

// Core is what t holds under all its levels of array.
func (t *Type) Core() *Type {
	for t = t.Find(); t.Form == ArrayForm; {
		t = t.Elem()
	}
	return t
}

func (t *Type) Rank() int {
	if t.Is(ArrayForm) {
		return 1 + t.Elem().Rank()
	}
	return 0
}

// Atoms lists the scalars, unknowns and functions that t is made of.
func (t *Type) Atoms() []*Type {
	t = t.Find()
	if t.Form != ArrayForm && !t.IsRecord() {
		return []*Type{t}
	}
	var atoms []*Type
	for _, part := range t.Parts {
		atoms = append(atoms, part.Atoms()...)
	}
	return atoms
}

func (t *Type) Holds(test func(*Type) bool) bool { return slices.ContainsFunc(t.Atoms(), test) }

func (t *Type) HoldsFloat() bool { return t.Holds((*Type).IsFloat) }

func (t *Type) HoldsFunc() bool { return t.Holds(func(a *Type) bool { return a.Form == FuncForm }) }

func (t *Type) String() string {
	t = t.Find()
	switch t.Form {
	case ScalarForm:
		return t.Kind.String()
	case StructForm, EnumForm:
		if len(t.Args) > 0 {
			return t.Name + "<" + strings.Join(lists.Map(t.Args, (*Type).String), ", ") + ">"
		}
		return t.Name
	case StringForm:
		return "String"
	case ArrayForm:
		return "[" + t.Elem().String() + "]"
	case TupleForm:
		return TupleText(lists.Map(t.Parts, (*Type).String))
	case FuncForm:
		return "fn" + t.Sig.Text(false)
	case TextForm:
		return "text"
	}
	switch t.allowed {
	case Floats:
		return "f64"
	case Integers, Numbers:
		return "i64"
	}
	return "_"
}

// Keyword is the word that declares a struct or enum.
func (t *Type) Keyword() string {
	if t.Is(EnumForm) {
		return "enum"
	}
	return "struct"
}

func TupleText(parts []string) string {
	if len(parts) == 1 {
		return "(" + parts[0] + ",)"
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func (s *Signature) Text(named bool) string {
	params := lists.Map(s.Params, func(p Param) string {
		text := p.Type.String()
		if p.RefMut {
			text = "&mut " + text
		}
		if named && p.Name != "" {
			text = p.Name + ": " + text
		}
		if p.NoDiff {
			text = "no_diff " + text
		}
		return text
	})
	text := "(" + strings.Join(params, ", ") + ")"
	if !s.Result.IsUnit() {
		text += " -> " + s.Result.String()
	}
	return text
}
