package typing

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// Labels marks the leaves of t that a derivative keeps as they are: tags and strings.
func (t *Type) Labels() []bool {
	t = t.Find()
	marks := make([]bool, 0, len(t.Leaves()))
	for _, part := range t.Parts {
		marks = append(marks, part.Labels()...)
	}
	marks = marks[:len(t.Leaves())]
	if t.Form == EnumForm || t.Form == StringForm {
		marks[0] = true
	}
	return marks
}

func (t *Type) codeKey() string {
	switch {
	case t.Code != nil:
		return t.Code.Key(t)
	case t.Sig != nil:
		return t.String()
	}
	return ""
}

// A Layout is what lowering needs to know of a type that has no unknown.
type Layout struct {
	leaves  []ir.Type
	Offsets []int  // where each part's leaves start, and then their number
	Nesting int    // of function values within function values
	Codes   int    // how many function values it holds, with all that those capture
	key     string // equal for equal types with equal code
}

func (t *Type) LaidOut() *Layout {
	if t = t.Find(); t.layout != nil {
		return t.layout
	}
	l := &Layout{}
	for _, part := range t.Parts {
		inner := part.LaidOut()
		l.Offsets = append(l.Offsets, len(l.leaves))
		l.leaves = append(l.leaves, inner.leaves...)
		l.Nesting, l.Codes = max(l.Nesting, inner.Nesting), l.Codes+inner.Codes
	}
	l.Offsets = append(l.Offsets, len(l.leaves))
	switch t.Form {
	case ScalarForm:
		l.leaves = []ir.Type{t.Kind.Type()}
	case StringForm:
		l.leaves = []ir.Type{ir.I32.Type().Array()}
	case ArrayForm:
		if len(l.leaves) == 0 {
			l.leaves = []ir.Type{ir.Bool.Type()}
		}
		for i, leaf := range l.leaves {
			l.leaves[i] = leaf.Array()
		}
	case FuncForm:
		l.Nesting++
		l.Codes++
	}
	t.layout = l
	return l
}

func (t *Type) Leaves() []ir.Type { return t.LaidOut().leaves }

// Key is a digest, since the text of a type can be exponentially longer than its program.
func (t *Type) Key() string {
	t = t.Find()
	l := t.LaidOut()
	if l.key == "" {
		digest := sha256.Sum256(fmt.Appendf(nil, "%d %d %q %q %s %s %s", t.Form, t.Kind, t.Name, t.Fields, Keys(t.Parts), Keys(t.Args), t.codeKey()))
		l.key = string(digest[:16])
	}
	return l.key
}

func Keys(types []*Type) string { return strings.Join(lists.Map(types, (*Type).Key), "") }

// LeafNames names each leaf of a variable: s.x, t.0.
func (t *Type) LeafNames(name string) []string {
	if name == "" {
		return make([]string, len(t.Leaves()))
	}
	return format.LeafNames(name, t.shape(true))
}

func (t *Type) Label() string {
	if t.Code == nil {
		return "fn"
	}
	return t.Code.Label(t)
}

// Shape shows a function by its name, and leaves out what it has captured.
func (t *Type) Shape() *ir.Shape { return t.shape(false) }

// shape has every leaf if it is withCaptures: a function is then the record of what it has captured.
func (t *Type) shape(withCaptures bool) *ir.Shape {
	t = t.Find()
	if withCaptures && len(t.Leaves()) == 0 {
		return &ir.Shape{Form: ir.TupleForm}
	}
	switch t.Form {
	case ScalarForm:
		return &ir.Shape{Form: ir.ScalarForm, Kind: t.Kind}
	case TextForm:
		return &ir.Shape{Form: ir.TextForm, Name: t.Name}
	case StringForm:
		return &ir.Shape{Form: ir.StringForm, Parts: []*ir.Shape{ScalarOf(ir.I32).Shape()}}
	case FuncForm:
		if !withCaptures {
			return &ir.Shape{Form: ir.TextForm, Name: t.Label() + ": " + t.String()}
		} else if len(t.Parts) == 1 && t.Parts[0].Is(FuncForm) {
			return t.Parts[0].shape(true)
		}
	}
	parts := lists.Map(t.Parts, func(part *Type) *ir.Shape { return part.shape(withCaptures) })
	shape := &ir.Shape{Form: ir.TupleForm, Name: t.Name, Fields: t.Fields, Parts: parts, Positional: t.Positional}
	switch t.Form {
	case StructForm:
		shape.Form = ir.StructForm
	case EnumForm:
		shape.Form = ir.EnumForm
	case ArrayForm:
		shape.Form = ir.ArrayForm
	}
	return shape
}

// Shown picks, from one thing per leaf of t, those that its shape has.
func Shown[T any](t *Type, leaves []T) []T {
	t = t.Find()
	if t.Form == FuncForm {
		return nil
	}
	if !t.IsRecord() {
		return leaves
	}
	var picked []T
	offsets := t.LaidOut().Offsets
	for i, part := range t.Parts {
		picked = append(picked, Shown(part, leaves[offsets[i]:offsets[i+1]])...)
	}
	return picked
}
