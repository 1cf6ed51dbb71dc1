package format

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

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

// Literal writes an expression that gives exactly v, where its type is known.
func (v Value) Literal(ctx context.Context) (string, error) {
	return v.write(&writer{ctx: ctx, scalar: scalarLiteral, repeats: true})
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
	ctx     context.Context
	scalar  func(ir.Kind, uint64) string
	repeats bool // write [x; n] where that is shorter
}

func (w *writer) value(v Value) {
	switch v.Shape.Form {
	case ir.TextForm:
		w.WriteString(Tame(v.Shape.Name))
	case ir.ScalarForm:
		w.WriteString(w.scalar(v.Shape.Kind, v.Leaves[0].Bits))
	case ir.ArrayForm:
		w.array(v)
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
	if words := v.Leaves[0].Words; w.repeats && v.Shape.Parts[0].Form == ir.ScalarForm && len(words) > 4 && slices.Min(words) == slices.Max(words) {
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
	if shape.Form == ir.StructForm {
		return shape.Fields[part] + ": "
	}
	return ""
}
