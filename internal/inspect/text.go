package inspect

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/ir"
)

const (
	// defaultDigits keeps columns narrow. --digits overrides it.
	defaultDigits = 6
	// briefDigits is for arrays where there is no room for that.
	briefDigits = 3
	allDigits   = -1
	// shownElements is how much of an array is written out.
	shownElements = 4
	// shownValues is how many operands or results of one instruction are.
	shownValues = 6
	// cellGap lies between the columns of a table.
	cellGap = 2
)

func (t Tools) scalarText(kind ir.Kind, bits uint64) string {
	if t.Digits == 0 {
		return format.Scalar(kind, bits, defaultDigits)
	}
	return format.Scalar(kind, bits, max(0, t.Digits))
}

func (t Tools) floatText(x float64) string { return t.scalarText(ir.F64, math.Float64bits(x)) }

// listText writes the first elements of an array of n.
func listText(n, rank int, element func(i int) string) string {
	shown := n
	if most := max(1, shownElements/rank); n > most {
		shown = max(1, most-1)
	}
	texts := make([]string, shown)
	for i := range texts {
		texts[i] = element(i)
	}
	if shown < n {
		texts = append(texts, "… "+format.Count(n-shown)+" more")
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func (t Tools) dataText(d ir.Data) string {
	if !d.Type.IsArray() {
		return t.scalarText(d.Type.Kind, d.Bits)
	}
	return listText(d.Len(), d.Type.Rank, func(i int) string { return t.dataText(d.At(i)) })
}

// valueText is dataText for a value that is still in the heap.
func (t Tools) valueText(v *ir.Value, frame engine.Frame) string {
	return t.wordText(frame.Heap(), frame.Word(v), v.Type)
}

func (t Tools) wordText(h *heap.Heap, word uint64, of ir.Type) string {
	switch {
	case !of.IsArray():
		return t.scalarText(of.Kind, word)
	case !of.IsSparse():
		elements := h.Elements(heap.Ref(word))
		return listText(len(elements), of.Rank, func(i int) string { return t.wordText(h, elements[i], of.At(1)) })
	}
	var texts []string
	for i, element := range h.Entries(heap.Ref(word)) {
		if len(texts) == max(1, shownElements/of.Rank) {
			texts = append(texts, "…")
			break
		}
		texts = append(texts, fmt.Sprintf("%d: %s", i, t.wordText(h, element, of.At(1))))
	}
	if texts == nil {
		return "zero"
	}
	return "{" + strings.Join(texts, ", ") + "}"
}

// number is a span for the text of a value, which stands out if it is not finite.
func number(style display.Style, text string) display.Span {
	if strings.Contains(text, "NaN") || strings.Contains(text, "inf") {
		style = display.OutOfScope
	}
	return style.Of(text)
}

func isFinite(x float64) bool { return x-x == 0 }

// lineOf is "line 4", with the name of its input if that is not the command's own.
func (c *Call) lineOf(at ir.Span) string {
	switch {
	case !at.IsUsers():
		return "a built-in"
	case at.Source.Name == c.span.Source.Name:
		return fmt.Sprintf("line %d", at.Line())
	}
	return fmt.Sprintf("line %d of %s", at.Line(), at.Source.Name)
}

// quoted is the start of the text at a span, on one line.
func (c *Call) quoted(at ir.Span) string {
	const most = 40
	if at == c.span {
		return c.name // a built-in that the command itself calls
	}
	first, _, cut := strings.Cut(at.Text(), "\n")
	if cut {
		first += " …"
	}
	return "`" + display.Shorten(first, most) + "`"
}

// excerpt is the line where a span starts, with carets under the span.
func excerpt(at ir.Span) display.Code {
	const lead, width = 30, 72
	if !at.IsUsers() {
		return nil
	}
	n, column := at.Position()
	line := []rune(at.Source.Line(n))
	before, rest := []rune(strings.TrimLeft(string(line[:column-1]), " \t")), string(line[column-1:])
	if len(line) > width && len(before) > lead {
		before = append([]rune("…"), before[len(before)-lead:]...)
	}
	own, _, _ := strings.Cut(at.Text(), "\n")
	gutter, indent := fmt.Sprintf("%d │ ", n), display.Width(string(before))
	rest = display.Shorten(rest, max(width-indent, lead))
	carets := strings.Repeat("^", max(1, min(display.Width(own), display.Width(rest))))
	return display.Code{
		display.NewLine(display.Faint.Of(gutter), display.Plain.Of(string(before)+rest)),
		display.NewLine(display.Plain.Of(strings.Repeat(" ", display.Width(gutter)+indent)), display.OutOfScope.Of(carets)),
	}
}

// noted puts the call's note, if it has one, in front of a document.
func (c *Call) noted(doc display.Document) display.Document {
	if c.note == "" {
		return doc
	}
	return append(display.Document{display.Aside("%s", c.note)}, doc...)
}

func hasArray(cell display.Cell) bool {
	return slices.ContainsFunc(cell, func(s display.Span) bool { return strings.ContainsAny(s.Text, "[{") })
}

// briefly is a cell of values with fewer digits in its floats.
func briefly(cell display.Cell) display.Cell {
	floats, brief := regexp.MustCompile(`\b\d+\.\d{3,}(e-?\d+)?`), slices.Clone(cell)
	for i, span := range brief {
		brief[i].Text = floats.ReplaceAllStringFunc(span.Text, func(text string) string {
			x, _ := strconv.ParseFloat(text, 64) // the pattern admits only floats
			return format.Scalar(ir.F64, math.Float64bits(x), briefDigits)
		})
	}
	return brief
}

// widthOf is what the first columns of a table take, with the gap after each.
func widthOf(table display.Table, columns int) (total int) {
	for column, title := range table.Header[:columns] {
		widest := display.Width(title)
		for _, row := range table.Rows {
			width := 0
			for i := 0; column < len(row.Cells) && i < len(row.Cells[column]); i++ {
				width += display.Width(row.Cells[column][i].Text)
			}
			widest = max(widest, width)
		}
		total += widest + cellGap
	}
	return total
}
