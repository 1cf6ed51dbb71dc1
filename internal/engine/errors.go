package engine

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/internal/memlimit"
	"github.com/adrepl/adrepl/ir"
)

// IndexError is the failure of a get or a set.
func IndexError(in *ir.Instr, index, length int64) *ir.Error {
	err := &ir.Error{
		Span:    in.Span,
		Message: fmt.Sprintf("index %d is out of range for an array of length %d", index, length),
	}
	switch {
	case length == 0:
		err.Help = "the array is empty: add to it with a.push(v), or make it with zeros(n)"
	case index < 0:
		err.Help = "indices do not count from the end: the last element is a[len(a) - 1]"
	case index == length:
		err.Help = fmt.Sprintf("indices start at 0, so the last is %d", length-1)
	}
	return err
}

// DivisionError is the failure of an integer div or rem.
func DivisionError(in *ir.Instr) *ir.Error {
	if in.Op == ir.OpRem {
		return &ir.Error{Span: in.Span, Message: "remainder of an integer division by zero"}
	}
	return &ir.Error{Span: in.Span, Message: "integer division by zero"}
}

// LengthError is the failure of a fill.
func LengthError(in *ir.Instr, length int64) *ir.Error {
	return &ir.Error{Span: in.Span, Message: fmt.Sprintf("an array cannot have the negative length %d", length)}
}

// ShapeError is the failure of a same_shape. The lengths go where its text has {}, or else after it.
func ShapeError(in *ir.Instr, lenA, lenB int) *ir.Error {
	text := in.Text
	if text == "" {
		text = "the arrays' lengths differ: {} and {}"
	}
	if !strings.Contains(text, "{}") {
		text += ": the lengths are {} and {}"
	}
	return &ir.Error{Span: in.Span, Message: fillIn(text, strconv.Itoa(lenA), strconv.Itoa(lenB)), Help: in.Help}
}

// AssertError is the failure of an assert, whose operands after the first had these bits.
func AssertError(in *ir.Instr, scalars []uint64) *ir.Error {
	texts := make([]string, len(scalars))
	for i, bits := range scalars {
		texts[i] = scalarText(in.Args[1+i].Type.Kind, bits)
	}
	return &ir.Error{Span: in.Span, Message: fillIn(in.Text, texts...), Help: in.Help, Cause: in.Cause}
}

// DepthError is the failure of a call that goes past MaxDepth.
func DepthError(in *ir.Instr) *ir.Error {
	return &ir.Error{
		Span:    in.Span,
		Message: fmt.Sprintf("recursion too deep: more than %d calls are under way", MaxDepth),
		Help:    "check that the recursion reaches its base case, or write it as a loop",
	}
}

// StackError is the failure of a recursion whose frames are too large to reach MaxDepth.
func StackError(in *ir.Instr) *ir.Error {
	err := DepthError(in)
	err.Message = "recursion too deep: the calls under way have used up the stack"
	return err
}

// MemoryError is the failure of whatever needed more than limit bytes.
func MemoryError(at ir.Span, limit int64) *ir.Error {
	raise := "raise --max-memory"
	if limit >= memlimit.Here().Arrays && runtime.GOOS == "js" {
		raise = "run adrepl outside a browser"
	} else if limit >= memlimit.Here().Arrays {
		raise = "raise the system's cap on this process's memory"
	}
	return &ir.Error{
		Span:    at,
		Message: fmt.Sprintf("out of memory: arrays and tape need more than %s", sizeText(limit)),
		Help:    "use smaller arrays, put #[checkpoint] on a long loop that is differentiated, or " + raise,
	}
}

func fillIn(text string, values ...string) string {
	for _, value := range values {
		text = strings.Replace(text, "{}", value, 1)
	}
	return text
}

func sizeText(bytes int64) string {
	for i, unit := range []string{"GiB", "MiB", "KiB"} {
		if size := int64(1) << (30 - 10*i); bytes >= size {
			return strconv.FormatFloat(float64(bytes)/float64(size), 'g', 4, 64) + " " + unit
		}
	}
	return fmt.Sprintf("%d bytes", bytes)
}

func scalarText(kind ir.Kind, bits uint64) string {
	switch {
	case kind == ir.Bool:
		return strconv.FormatBool(bits != 0)
	case kind.IsInt():
		return strconv.FormatInt(int64(bits), 10)
	}
	return ir.FloatText(kind, kind.Float(bits))
}
