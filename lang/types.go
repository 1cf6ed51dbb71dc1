package lang

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

type form uint8

const (
	unknownForm form = iota
	scalarForm
	tupleForm
	structForm
	arrayForm
	funcForm
	enumForm // its parts are a tag, and then every variant as a struct
	stringForm
	textForm // a string literal, as the argument of a built-in
)

// A typ is a source type. Inference leaves no unknown in it, and lowering adds
// the code of each function within.
type typ struct {
	form   form
	kind   ir.Kind  // of a scalar
	name   string   // of a struct; the text itself for textForm
	fields []string // of a struct
	parts  []*typ   // the fields, an array's one element, or what code has captured
	args   []*typ   // of a generic struct or enum
	sig    *signature
	code   *code
	*unknown

	positional bool   // of a struct that is written Name(a, b), or as its name alone
	referent   *place // while lowering: where the value lies, if a pattern may refer to it
	gradientOf string // the function whose derivatives this tuple lists, for a mend
	weight     int    // how many types were written into it
	settled    bool   // holds no unknown
	layout     *layout
}

type signature struct {
	params  []param
	result  *typ
	written bool // as a fn type, which has no no_diff marks
	applied bool // some use has said what its arguments are
}

type param struct {
	name           string
	t              *typ
	noDiff, refMut bool
	written        syntax.Type // may be nil
	inferred       bool        // a closure's, with no written type
}

func (p param) differentiable() bool { return !p.noDiff && p.t.holdsFloat() }

func (s *signature) types() []*typ {
	types := make([]*typ, len(s.params))
	for i, p := range s.params {
		types[i] = p.t
	}
	return types
}

func scalar(k ir.Kind) *typ      { return &typ{form: scalarForm, kind: k, settled: true} }
func arrayOf(elem *typ) *typ     { return compound(arrayForm, elem) }
func tupleOf(parts ...*typ) *typ { return compound(tupleForm, parts...) }
func funcOf(s *signature) *typ   { return &typ{form: funcForm, sig: s} }
func stringType() *typ           { return &typ{form: stringForm, settled: true} }
func text(s string) *typ         { return &typ{form: textForm, name: s, settled: true} }

func compound(f form, parts ...*typ) *typ {
	t := &typ{form: f, parts: parts}
	for _, part := range parts {
		t.weight += 1 + part.find().weight
	}
	return t
}

// funcType is the type of a function whose parameters have no names or marks.
func funcType(result *typ, params ...*typ) *typ {
	s := &signature{result: result}
	for _, t := range params {
		s.params = append(s.params, param{t: t})
	}
	return funcOf(s)
}

func leafType(t ir.Type) *typ {
	if t.IsArray() {
		return arrayOf(leafType(t.At(1)))
	}
	return scalar(t.Kind)
}

// withParts is a copy of t that holds other parts.
func (t *typ) withParts(parts []*typ) *typ {
	changed := *t
	changed.parts, changed.layout = parts, nil
	return &changed
}

func (t *typ) is(f form) bool { return t.find().form == f }
func (t *typ) elem() *typ     { return t.find().parts[0].find() }
func (t *typ) isUnit() bool   { return t.is(tupleForm) && len(t.find().parts) == 0 }
func (t *typ) isRecord() bool { return t.is(tupleForm) || t.isNamed() }
func (t *typ) isNamed() bool  { return t.is(structForm) || t.is(enumForm) }
func (t *typ) isOption() bool { return t.is(enumForm) && t.find().name == "Option" }
func (t *typ) isBool() bool   { return t.is(scalarForm) && t.find().kind == ir.Bool }
func (t *typ) isFloat() bool  { return t.class() == floats }
func (t *typ) isInt() bool    { return t.class() == integers }
func (t *typ) isNumber() bool { return t.class()&others == 0 }

// isOpen reports whether nothing is known of t yet.
func (t *typ) isOpen() bool { return t.class() == anything }

// core is what t holds under all its levels of array.
func (t *typ) core() *typ {
	for t = t.find(); t.form == arrayForm; {
		t = t.elem()
	}
	return t
}

func (t *typ) rank() int {
	if t.is(arrayForm) {
		return 1 + t.elem().rank()
	}
	return 0
}

// atoms lists the scalars, unknowns and functions that t is made of.
func (t *typ) atoms() []*typ {
	t = t.find()
	if t.form != arrayForm && !t.isRecord() {
		return []*typ{t}
	}
	var atoms []*typ
	for _, part := range t.parts {
		atoms = append(atoms, part.atoms()...)
	}
	return atoms
}

func (t *typ) holds(test func(*typ) bool) bool { return slices.ContainsFunc(t.atoms(), test) }
func (t *typ) holdsFloat() bool                { return t.holds((*typ).isFloat) }
func (t *typ) holdsFunc() bool                 { return t.holds(func(a *typ) bool { return a.form == funcForm }) }

func (t *typ) String() string {
	t = t.find()
	switch t.form {
	case scalarForm:
		return t.kind.String()
	case structForm, enumForm:
		if len(t.args) > 0 {
			return t.name + "<" + strings.Join(mapped(t.args, (*typ).String), ", ") + ">"
		}
		return t.name
	case stringForm:
		return "String"
	case arrayForm:
		return "[" + t.elem().String() + "]"
	case tupleForm:
		return tupleText(mapped(t.parts, (*typ).String))
	case funcForm:
		return "fn" + t.sig.text(false)
	case textForm:
		return "text"
	}
	switch t.allowed {
	case floats:
		return "f64"
	case integers, numbers:
		return "i64"
	}
	return "_"
}

// keyword is the word that declares a struct or enum.
func (t *typ) keyword() string {
	if t.is(enumForm) {
		return "enum"
	}
	return "struct"
}

func tupleText(parts []string) string {
	if len(parts) == 1 {
		return "(" + parts[0] + ",)"
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func (s *signature) text(named bool) string {
	params := mapped(s.params, func(p param) string {
		text := p.t.String()
		if p.refMut {
			text = "&mut " + text
		}
		if named && p.name != "" {
			text = p.name + ": " + text
		}
		if p.noDiff {
			text = "no_diff " + text
		}
		return text
	})
	text := "(" + strings.Join(params, ", ") + ")"
	if !s.result.isUnit() {
		text += " -> " + s.result.String()
	}
	return text
}

// A layout is what lowering needs to know of a type that has no unknown.
type layout struct {
	leaves  []ir.Type
	offsets []int  // where each part's leaves start, and then their number
	nesting int    // of function values within function values
	codes   int    // how many function values it holds, with all that those capture
	key     string // equal for equal types with equal code
}

func (t *typ) laidOut() *layout {
	if t = t.find(); t.layout != nil {
		return t.layout
	}
	l := &layout{}
	for _, part := range t.parts {
		inner := part.laidOut()
		l.offsets = append(l.offsets, len(l.leaves))
		l.leaves = append(l.leaves, inner.leaves...)
		l.nesting, l.codes = max(l.nesting, inner.nesting), l.codes+inner.codes
	}
	l.offsets = append(l.offsets, len(l.leaves))
	switch t.form {
	case scalarForm:
		l.leaves = []ir.Type{t.kind.Type()}
	case stringForm:
		l.leaves = []ir.Type{ir.I32.Type().Array()}
	case arrayForm:
		if len(l.leaves) == 0 {
			l.leaves = []ir.Type{ir.Bool.Type()}
		}
		for i, leaf := range l.leaves {
			l.leaves[i] = leaf.Array()
		}
	case funcForm:
		l.nesting++
		l.codes++
	}
	t.layout = l
	return l
}

func (t *typ) leaves() []ir.Type { return t.laidOut().leaves }

// key is a digest, since the text of a type can be exponentially longer than its program.
func (t *typ) key() string {
	t = t.find()
	l := t.laidOut()
	if l.key == "" {
		digest := sha256.Sum256(fmt.Appendf(nil, "%d %d %q %q %s %s %s", t.form, t.kind, t.name, t.fields, keys(t.parts), keys(t.args), t.codeKey()))
		l.key = string(digest[:16])
	}
	return l.key
}

func keys(types []*typ) string { return strings.Join(mapped(types, (*typ).key), "") }

// leafNames names each leaf of a variable: s.x, t.0.
func (t *typ) leafNames(name string) []string {
	t = t.find()
	switch {
	case name == "":
		return make([]string, len(t.leaves()))
	case len(t.leaves()) == 0:
		return nil
	case t.form == scalarForm, t.form == stringForm, t.form == arrayForm && len(t.elem().leaves()) == 0:
		return []string{name}
	case t.form == arrayForm:
		return t.elem().leafNames(name)
	case t.form == funcForm && len(t.parts) == 1 && t.parts[0].is(funcForm):
		return t.parts[0].leafNames(name)
	}
	var names []string
	for i, part := range t.parts {
		names = append(names, part.leafNames(name+"."+t.partName(i))...)
	}
	return names
}

func (t *typ) partName(i int) string {
	if i < len(t.fields) {
		return t.fields[i]
	}
	return strconv.Itoa(i)
}

// shape shows a function by its name, and leaves out what it has captured.
func (t *typ) shape() *ir.Shape {
	t = t.find()
	switch t.form {
	case scalarForm:
		return &ir.Shape{Form: ir.ScalarForm, Kind: t.kind}
	case textForm:
		return &ir.Shape{Form: ir.TextForm, Name: t.name}
	case stringForm:
		return &ir.Shape{Form: ir.StringForm, Parts: []*ir.Shape{scalar(ir.I32).shape()}}
	case funcForm:
		return &ir.Shape{Form: ir.TextForm, Name: t.label() + ": " + t.String()}
	}
	shape := &ir.Shape{Form: ir.TupleForm, Name: t.name, Fields: t.fields, Parts: mapped(t.parts, (*typ).shape), Positional: t.positional}
	switch t.form {
	case structForm:
		shape.Form = ir.StructForm
	case enumForm:
		shape.Form = ir.EnumForm
	case arrayForm:
		shape.Form = ir.ArrayForm
	}
	return shape
}

// shown picks, from one thing per leaf of t, those that its shape has.
func shown[T any](t *typ, leaves []T) []T {
	t = t.find()
	if t.form == funcForm {
		return nil
	}
	if !t.isRecord() {
		return leaves
	}
	var picked []T
	offsets := t.laidOut().offsets
	for i, part := range t.parts {
		picked = append(picked, shown(part, leaves[offsets[i]:offsets[i+1]])...)
	}
	return picked
}

func mapped[T, U any](list []T, f func(T) U) []U {
	out := make([]U, len(list))
	for i, x := range list {
		out[i] = f(x)
	}
	return out
}
