package format

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/adrepl/adrepl/ir"
)

// Fill writes values into a template. As in Rust, a format applies to each number within a value.
func (t *Template) Fill(ctx context.Context, values []Value, digits int) (string, error) {
	var text strings.Builder
	for _, h := range t.Holes {
		for _, a := range []*Amount{&h.Width, &h.Precision} {
			if !a.IsValue {
				continue
			}
			n := int64(values[a.N].Leaves[0].Bits)
			if n < 0 || n > MaxWidth {
				return "", &ir.Error{Message: fmt.Sprintf("a width or precision is from 0 to %d, but this is %d", MaxWidth, n)}
			}
			a.N = int(n)
		}
		written, err := h.write(ctx, values[h.Value], digits)
		if err != nil {
			return "", err
		}
		text.WriteString(h.Before + written)
	}
	return text.String() + t.Tail, nil
}

func (h Hole) write(ctx context.Context, v Value, digits int) (string, error) {
	switch {
	case v.IsText() && h.Verb == "":
		runes := []rune(v.Text())
		if h.Precision.Given {
			runes = runes[:min(len(runes), h.Precision.N)]
		}
		return h.pad(string(runes), "<"), nil
	case v.Shape.Form == ir.EnumForm && len(v.Variant().Leaves) == 0, v.Shape.Form == ir.StringForm:
		text, err := v.Whole(ctx, digits)
		return h.pad(text, "<"), err
	}
	return v.write(&writer{ctx: ctx, scalar: func(kind ir.Kind, bits uint64) string { return h.scalar(kind, bits, digits) }})
}

func (h Hole) scalar(kind ir.Kind, bits uint64, digits int) string {
	text := Scalar(kind, bits, digits)
	if kind == ir.Bool {
		return h.pad(text, "<")
	}
	if kind.IsInt() {
		text = h.integer(kind, bits, text)
	} else if x := kind.Float(bits); !math.IsNaN(x) && !math.IsInf(x, 0) {
		text = h.float(kind, x, text)
	}
	sign := ""
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		sign, text = "-", rest
	} else if h.Plus && text != "NaN" {
		sign = "+"
	}
	if h.Zeros {
		return sign + strings.Repeat("0", max(0, h.Width.N-len(sign+text))) + text
	}
	return h.pad(sign+text, ">")
}

func (h Hole) integer(kind ir.Kind, bits uint64, plain string) string {
	switch h.Verb {
	case "", "?":
		return plain
	case "e", "E":
		return h.float(ir.F64, float64(int64(bits)), plain)
	}
	if kind == ir.I32 {
		bits = uint64(uint32(bits))
	}
	return fmt.Sprintf("%"+h.Verb, bits)
}

func (h Hole) float(kind ir.Kind, x float64, plain string) string {
	precision, size := -1, 64
	if h.Precision.Given {
		precision = h.Precision.N
	}
	if kind == ir.F32 {
		size = 32
	}
	switch {
	case h.Verb == "e" || h.Verb == "E":
		mantissa, power, _ := strings.Cut(strconv.FormatFloat(x, 'e', precision, size), "e")
		exponent, _ := strconv.Atoi(power)
		return mantissa + h.Verb + strconv.Itoa(exponent)
	case h.Precision.Given:
		return strconv.FormatFloat(x, 'f', precision, size)
	}
	return plain
}

func (h Hole) pad(text, usualAlign string) string {
	room := max(0, h.Width.N-utf8.RuneCountInString(text))
	before := map[string]int{"<": 0, "^": room / 2, ">": room}[cmp.Or(h.Align, usualAlign)]
	fill := cmp.Or(h.Fill, " ")
	return strings.Repeat(fill, before) + text + strings.Repeat(fill, room-before)
}
