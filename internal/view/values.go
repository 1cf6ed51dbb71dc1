package view

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/inspect"
	"github.com/adrepl/adrepl/ir"
)

const (
	// defaultDigits keeps columns narrow, and briefDigits is for an array that would not fit so.
	defaultDigits = 6
	briefDigits   = 3
	// maxAnswerElements is the size of the largest result that is written out unasked.
	maxAnswerElements = 10_000
)

// Options say how much a view shows.
type Options struct {
	Width  int  // of a terminal
	Digits int  // 0 if the user has not chosen
	Whole  bool // --detail all
}

func (o Options) digits(otherwise int) int {
	if o.Digits == 0 {
		return otherwise
	}
	return o.Digits
}

// text writes a value, if need be with fewer digits and then fewer elements, to fit a width.
// An array that it cuts short is followed by its shape, where there is room.
func (o Options) text(v inspect.Value, width int) string {
	const mostElements, roomForShape = 16, 28
	write := func(digits, elements int) string {
		text, whole := elementsText(v, digits, &elements)
		if shape := v.Shape(); !whole && shape != nil && width >= roomForShape {
			return text + " (" + shapeText(shape) + ")"
		}
		return text
	}
	text := write(o.digits(defaultDigits), Whole)
	for elements := mostElements; display.Width(text) > width && v.Type.IsArray() && !o.Whole && elements > 0; elements-- {
		text = write(o.digits(briefDigits), elements)
	}
	return text
}

// elementsText writes no more than room numbers.
func elementsText(v inspect.Value, digits int, room *int) (text string, whole bool) {
	if v.Text != "" {
		return v.Text, true
	} else if !v.Type.IsArray() {
		*room--
		return format.Scalar(v.Type.Kind, v.Bits, digits), true
	}
	var texts []string
	whole = true
	for i := 0; i < len(v.Elements) && *room > 0 && whole; i++ {
		if text, whole = elementsText(v.Elements[i], digits, room); v.Indices != nil {
			text = fmt.Sprintf("%d: %s", v.Indices[i], text)
		}
		texts = append(texts, text)
	}
	if len(texts) < v.Len {
		texts, whole = append(texts, "…"), false
	}
	switch {
	case v.Type.IsSparse() && v.Len == 0:
		return "zero", true
	case v.Type.IsSparse():
		return "{" + strings.Join(texts, ", ") + "}", whole
	}
	return "[" + strings.Join(texts, ", ") + "]", whole
}

// shapeText is "6 elements" or "2 × 3".
func shapeText(shape []int) string {
	if len(shape) == 1 {
		return counted(shape[0], "element")
	}
	texts := make([]string, len(shape))
	for i, n := range shape {
		texts[i] = format.Count(n)
	}
	return strings.Join(texts, " × ")
}

// counted is display.Count with commas in the number.
func counted[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return format.Count(n) + " " + noun + "s"
}

// span is text in a style, unless the value is not finite, which stands out.
func (o Options) span(style display.Style, v inspect.Value, width int) display.Span {
	if !isFinite(v) {
		style = display.OutOfScope
	}
	return style.Of(o.text(v, width))
}

func isFinite(v inspect.Value) bool {
	if v.Type.IsArray() {
		return !slices.ContainsFunc(v.Elements, func(element inspect.Value) bool { return !isFinite(element) })
	}
	return !v.Type.HasFloats() || v.Float()-v.Float() == 0
}

// answers are the results of a run, with all their digits and elements.
func (o Options) answers(answers []inspect.Answer) display.Block {
	table := display.Table{Code: 1}
	for _, answer := range answers {
		text, err := "", error(nil)
		if o.Whole || !answer.Exceeds(maxAnswerElements) {
			text, err = answer.Whole(context.Background(), o.Digits)
		}
		if text == "" || err != nil {
			text = strings.Join(strings.Fields(answer.Short(o.Digits, o.Width)), " ")
		}
		style := display.RoleStyle(answer.Role)
		table.Rows = append(table.Rows, display.Row{Cells: []display.Cell{{style.Of(answer.Name), display.Plain.Of(" = "), style.Of(text)}}})
	}
	return table
}

// noted puts what the reader must know of a call, if anything, in front of a document.
func noted(subject inspect.Subject, doc display.Document) display.Document {
	var notes display.Document
	if subject.Assumed != "" {
		notes = append(notes, display.Aside("%s", subject.Assumed))
	}
	if subject.RunsAgain {
		notes = append(notes, display.Aside("A derivative within %[1]s gives a NaN, so %[1]s runs again, and leaves out the values that it drops. "+
			"These steps are those of the first run. The second gives the result, and may take other branches.", subject.Name))
	}
	return append(notes, doc...)
}

// derivativeWords are what a mode's derivatives are called, and their sign.
func derivativeWords(mode ir.Role) (word, sign string) {
	if mode == ir.Tangent {
		return "tangent", "d"
	}
	return "adjoint", "∂"
}
