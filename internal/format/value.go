package format

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/adrepl/adrepl/ir"
)

// MaxPrinted is the most elements that a value printed whole may have.
const MaxPrinted = 10_000_000

// A Value is a source value: its leaves, and how they fit together.
type Value struct {
	Shape  *ir.Shape
	Leaves []ir.Data
}

// Split cuts a list of leaves into one value for each shape.
func Split(shapes []*ir.Shape, leaves []ir.Data) []Value {
	values := make([]Value, len(shapes))
	for i, shape := range shapes {
		n := leafCount(shape)
		values[i], leaves = Value{shape, leaves[:n]}, leaves[n:]
	}
	return values
}

func leafCount(shape *ir.Shape) int {
	if shape.Form == ir.ScalarForm {
		return 1
	}
	n := 0
	for _, part := range shape.Parts {
		n += leafCount(part)
	}
	if shape.Form == ir.ArrayForm {
		return max(n, 1)
	}
	return n
}

// Parts are the fields of a tuple or struct.
func (v Value) Parts() []Value { return Split(v.Shape.Parts, v.Leaves) }

// Variant is the struct that an enum holds.
func (v Value) Variant() Value {
	variants := v.Parts()[1:]
	if tag := v.Leaves[0].Bits; tag < uint64(len(variants)) {
		return variants[tag]
	}
	return Value{Shape: &ir.Shape{Form: ir.TextForm, Name: "<invalid>"}} // only imported IR can make one
}

// IsText reports whether v is a string: a literal, or one made at run time.
func (v Value) IsText() bool { return v.Shape.Form == ir.TextForm || v.Shape.Form == ir.StringForm }

// Text is the text of a string.
func (v Value) Text() string {
	if v.Shape.Form == ir.TextForm {
		return v.Shape.Name
	}
	var text strings.Builder
	for _, code := range v.Leaves[0].Words {
		text.WriteRune(rune(code))
	}
	return text.String()
}

// StringData is the leaf of a String.
func StringData(text string) ir.Data {
	d := ir.Data{Type: ir.I32.Type().Array(), Words: make([]uint64, 0, len(text))}
	for _, r := range text {
		d.Words = append(d.Words, uint64(r))
	}
	return d
}

// StringsData is the leaf of an array of them.
func StringsData(texts []string) ir.Data {
	d := ir.Data{Type: ir.I32.Type().Array().Array()}
	for _, text := range texts {
		d.Rows = append(d.Rows, StringData(text))
	}
	return d
}

// Quote writes a string as it is typed.
func Quote(text string) string {
	quoted := []rune{'"'}
	for _, r := range text {
		switch i := strings.IndexRune("\n\t\\\"", r); {
		case i >= 0:
			quoted = append(quoted, '\\', rune(`nt\"`[i]))
		case unicode.IsPrint(r) && norm.NFC.IsNormalString(string(r)) && norm.NFC.PropertiesString(string(r)).BoundaryBefore():
			quoted = append(quoted, r)
		default: // reading a source would drop it, or join it to its neighbour
			quoted = append(quoted, []rune(fmt.Sprintf(`\u{%x}`, r))...)
		}
	}
	return string(append(quoted, '"'))
}

// Len is the length of an array.
func (v Value) Len() int { return v.Leaves[0].Len() }

// At is element i of an array.
func (v Value) At(i int) Value {
	leaves := make([]ir.Data, len(v.Leaves))
	for k, leaf := range v.Leaves {
		leaves[k] = leaf.At(i)
	}
	return Value{v.Shape.Parts[0], leaves}
}

// IsUnit reports whether v is ().
func (v Value) IsUnit() bool { return v.Shape.Form == ir.TupleForm && len(v.Shape.Parts) == 0 }

// Exceeds reports whether v has more than limit elements, counting rows too. It
// takes no longer than that to find out, however many rows are shared.
func (v Value) Exceeds(limit int) bool {
	var spend func(leaves []ir.Data) bool
	spend = func(leaves []ir.Data) bool {
		for i := range leaves {
			limit -= leaves[i].Len()
			if limit < 0 || spend(leaves[i].Rows) {
				return true
			}
		}
		return false
	}
	return spend(v.Leaves)
}

// Whole writes all of v on one line. See Scalar for digits.
func (v Value) Whole(ctx context.Context, digits int) (string, error) {
	return v.write(&writer{ctx: ctx, scalar: func(kind ir.Kind, bits uint64) string { return Scalar(kind, bits, digits) }})
}

// Printed is v as print writes it: whole, and a string without its quotes.
func (v Value) Printed(ctx context.Context, digits int) (string, error) {
	if v.IsText() {
		return Tame(v.Text()), nil
	}
	return v.Whole(ctx, digits)
}

// Literal writes an expression that gives exactly v, where its type is known.
func (v Value) Literal(ctx context.Context) (string, error) {
	return v.write(&writer{ctx: ctx, scalar: scalarLiteral, isSource: true})
}

func (v Value) write(w *writer) (string, error) {
	if v.Exceeds(MaxPrinted) {
		return "", &ir.Error{
			Message: fmt.Sprintf("this value has more than %s elements, too many to print", Count(MaxPrinted)),
			Help:    "print a part of it, such as a[0..10], or end the entry with ;",
		}
	}
	w.value(v)
	return w.String(), w.ctx.Err()
}

func scalarLiteral(kind ir.Kind, bits uint64) string {
	text := Scalar(kind, bits, 0)
	if x := kind.Float(bits); kind.IsFloat() && (math.IsNaN(x) || math.IsInf(x, 0)) {
		// A division, because the user may have shadowed NAN and INF.
		return map[string]string{"NaN": "0.0", "inf": "1.0", "-inf": "-1.0"}[text] + " / 0.0"
	}
	return text
}

type writer struct {
	strings.Builder
	ctx      context.Context
	scalar   func(ir.Kind, uint64) string
	isSource bool // write [x; n] where that is shorter, and Some as Option::Some
}

func (w *writer) value(v Value) {
	switch v.Shape.Form {
	case ir.TextForm:
		w.WriteString(Tame(v.Shape.Name))
	case ir.ScalarForm:
		w.WriteString(w.scalar(v.Shape.Kind, v.Leaves[0].Bits))
	case ir.ArrayForm:
		w.array(v)
	case ir.StringForm:
		w.WriteString(Quote(v.Text()))
	case ir.EnumForm:
		if w.isSource && !strings.Contains(v.Variant().Shape.Name, "::") {
			w.WriteString(v.Shape.Name + "::") // the user may have taken its name
		}
		w.value(v.Variant())
	default:
		opening, closing := brackets(v.Shape)
		w.WriteString(opening)
		for i, part := range v.Parts() {
			if i > 0 {
				w.WriteString(", ")
			}
			w.WriteString(label(v.Shape, i))
			w.value(part)
		}
		w.WriteString(closing)
	}
}

func (w *writer) array(v Value) {
	w.WriteString("[")
	defer w.WriteString("]")
	if words := v.Leaves[0].Words; w.isSource && v.Shape.Parts[0].Form == ir.ScalarForm && len(words) > 4 && slices.Min(words) == slices.Max(words) {
		w.value(v.At(0))
		w.WriteString("; " + strconv.Itoa(len(words)))
		return
	}
	for i := range v.Len() {
		if i%1024 == 0 && w.ctx.Err() != nil {
			return
		}
		if i > 0 {
			w.WriteString(", ")
		}
		w.value(v.At(i))
	}
}

// brackets gives what stands around the parts of a tuple or struct.
func brackets(shape *ir.Shape) (opening, closing string) {
	switch {
	case shape.Positional && len(shape.Parts) == 0:
		return shape.Name, ""
	case shape.Positional:
		return shape.Name + "(", ")"
	case shape.Form == ir.StructForm && len(shape.Parts) == 0:
		return shape.Name + " {", "}"
	case shape.Form == ir.StructForm:
		return shape.Name + " { ", " }"
	case len(shape.Parts) == 1:
		return "(", ",)"
	}
	return "(", ")"
}

func label(shape *ir.Shape, part int) string {
	if shape.Form == ir.StructForm && !shape.Positional {
		return shape.Fields[part] + ": "
	}
	return ""
}
