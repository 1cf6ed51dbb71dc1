package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/inspect"
	"github.com/adrepl/adrepl/ir"
)

// Blame shows where a NaN or an infinity began, and the usual mend.
func Blame(b *inspect.Blame, o Options) display.Document {
	switch {
	case b.Outcome == "" && b.Harmless > 0:
		return display.Document{
			display.Sentence("Nothing to blame: every float of the result is finite."),
			display.Aside("%s along the way gave one that is not, but none of that reaches the result.", counted(b.Harmless, "operation")),
		}
	case b.Outcome == "":
		return display.Document{display.Sentence("Nothing to blame: every float of the result is finite.")}
	case b.Operation == nil:
		return display.Document{display.Sentence("No operation is to blame: %s, and so %s.", b.Input, b.Outcome)}
	}
	var table display.Table
	add := func(label string, at ir.Span, spans ...display.Span) {
		table.Rows = append(table.Rows, display.Row{Cells: []display.Cell{{display.Faint.Of(label)}, spans}, Links: display.Links{At: at}})
	}
	if b.Computed != nil {
		add("computed", b.Place, o.sighting(b.Computed)...)
	}
	add("operation", b.Place, o.sighting(b.Operation)...)
	for i, text := range b.Within {
		add(map[bool]string{true: "within"}[i == 0], ir.Span{}, display.Plain.Of(text))
	}
	if nan := b.BecomesNaN; nan != nil {
		add("becomes NaN", nan.At, append([]display.Span{display.Plain.Of("at " + b.LineOf(nan.At) + ": ")}, o.sighting(nan)...)...)
	}
	add("in the end", ir.Span{}, display.OutOfScope.Of(b.Outcome))
	return display.Document{
		display.Paragraph{
			display.Strong.Of(b.LineOf(b.Place) + ": "), display.Plain.Of(b.What + " gives "),
			floatSpan(display.OutOfScope, b.Value, o.digits(defaultDigits)), display.Plain.Of(", in " + b.Sweep + "."),
		},
		underlined(b.Place), table, display.Paragraph{display.Strong.Of("help: "), display.Plain.Of(b.Mend)},
	}
}

// sighting is code, and the values of its operands.
func (o Options) sighting(s *inspect.Sighting) []display.Span {
	const width = 40
	spans := []display.Span{display.Plain.Of(s.Code)}
	var named []string
	for _, operand := range s.Operands {
		if operand.Of.IsConst() || slices.Contains(named, operand.Name) {
			continue
		}
		separator := ", "
		if named == nil {
			separator = "  with "
		}
		named = append(named, operand.Name)
		style := display.ValueStyle(operand.Of)
		spans = append(spans, display.Faint.Of(separator), style.Of(operand.Name), display.Plain.Of(" = "), o.span(style, operand.Value, width))
	}
	return spans
}

// underlined is the line where a span starts, with carets under the span.
func underlined(at ir.Span) display.Code {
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
		{Spans: []display.Span{display.Faint.Of(gutter), display.Plain.Of(string(before) + rest)}, Links: display.Links{At: at}},
		display.NewLine(display.Plain.Of(strings.Repeat(" ", display.Width(gutter)+indent)), display.OutOfScope.Of(carets)),
	}
}
