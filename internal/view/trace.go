package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/inspect"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// TraceSize is how many steps :trace shows.
var TraceSize = inspect.TraceSize{Unfolded: 60, Most: 200}

const (
	maxIndent = 6
	// shownValues is how many operands or results of one step are written.
	shownValues = 6
	// The widths that the table's columns get where there is little room.
	leastValueWidth = 20
	leastTapeWidth  = 16
)

type tracer struct {
	Options
	*inspect.Trace
}

// Trace shows the steps of a run, with their values and the tape.
func Trace(t *inspect.Trace, o Options) display.Document {
	v := tracer{o, t}
	panels := v.panels()
	doc := display.Document{v.table(panels)}
	if omitted := t.Total - len(t.Steps); omitted > 0 {
		doc = append(doc, display.Aside("The run has %s steps; %s of them are left out. --detail all shows every one.", format.Count(t.Total), format.Count(omitted)))
	}
	if t.Repaired {
		doc = append(doc, display.Aside("A NaN above came from a value that the run dropped. So the derivative runs again, and leaves such values out:"))
	}
	if t.Failure == nil {
		doc = append(doc, o.answers(t.Answers))
	}
	return noted(t.Subject, append(doc, v.slider(panels)))
}

func (t tracer) sweepAt(number int) string {
	switch {
	case t.Mode == ir.Primal:
		return "no derivative"
	case t.Mode == ir.Tangent:
		return "forward mode"
	case t.Turn == 0 || number < t.Turn:
		return "forward sweep"
	}
	return "reverse sweep"
}

func (t tracer) caption(s inspect.Step) string {
	return fmt.Sprintf("step %s of %s, %s", format.Count(s.Number), format.Count(t.Total), t.sweepAt(s.Number))
}

func bars(depth int) display.Span {
	return display.Faint.Of(strings.Repeat("│ ", min(depth, maxIndent)))
}

func (t tracer) table(panels *panels) display.Table {
	table := display.Table{Header: []string{"step", "line", "operation", "value"}, Right: []bool{true, true}, Code: 3}
	operations, widest := make([]display.Cell, len(t.Steps)), 0
	for i, s := range t.Steps {
		operations[i] = append(display.Cell{bars(s.Depth)}, t.operation(s)...)
		widest = max(widest, min(display.SpansWidth(operations[i]), t.Width*2/5))
	}
	room := t.Width - widest - len("step  line    ")
	valueRoom := room
	if slices.ContainsFunc(t.Steps, func(s inspect.Step) bool { return s.Tape.Top != nil }) {
		table.Header, valueRoom = append(table.Header, "tape"), room-leastTapeWidth-len("  ")
	}
	values, widest := make([][]display.Cell, len(t.Steps)), 0
	for i, s := range t.Steps {
		values[i] = t.values(s, max(leastValueWidth, valueRoom))
		for _, cell := range values[i] {
			widest = max(widest, display.SpansWidth(cell))
		}
	}
	remark := func(depth int, spans ...display.Span) {
		table.Rows = append(table.Rows, display.Row{Cells: []display.Cell{nil, nil, append(display.Cell{bars(depth)}, spans...)}, Wide: true})
	}
	var before inspect.Step
	for i, s := range t.Steps {
		if s.Skipped.Steps > 0 {
			remark(s.Depth, display.Faint.Of(gapText(s.Skipped)))
		}
		if i == 0 || t.sweepAt(s.Number) != t.sweepAt(before.Number) {
			remark(0, display.Faint.Of("// "+t.sweepAt(s.Number)))
		}
		row := display.Row{Cells: []display.Cell{{display.Faint.Of(strconv.Itoa(s.Number))}, nil, operations[i], values[i][0]}}
		row.Is, row.Lights = []string{"step"}, []string{panels.codeKey(s.Code.Printed, s.Code.Index)}
		if s.At.IsUsers() {
			row.Cells[1] = display.Cell{display.Faint.Of(strconv.Itoa(s.At.Line()))}
			row.Lights, row.At = append(row.Lights, panels.sources.key(s.At.Source, s.At.Line())), s.At
		}
		if !slices.Equal(s.Tape.Top, before.Tape.Top) {
			row.Cells = append(row.Cells, t.tapeCell(s.Tape, max(leastTapeWidth, room-widest-len("  "))))
		}
		table.Rows = append(table.Rows, row)
		for _, cell := range values[i][1:] {
			table.Rows = append(table.Rows, display.Row{Cells: []display.Cell{nil, nil, {bars(s.Depth)}, cell}, Links: display.Links{At: s.At}})
		}
		for _, entry := range s.Saved {
			remark(s.Depth, display.Faint.Of("    saves "), display.Tape.Of(t.entryText(entry, 0)))
		}
		before = s
	}
	return table
}

// gapText is "… 98 more trips: 490 steps".
func gapText(gap inspect.Gap) string {
	var parts []string
	if gap.Trips > 0 {
		parts = append(parts, counted(gap.Trips, "more trip"))
	}
	if gap.Calls > 0 {
		parts = append(parts, counted(gap.Calls, "more call"))
	}
	if parts == nil {
		return "… " + counted(gap.Steps, "more step")
	}
	return "… " + strings.Join(parts, " and ") + ": " + counted(gap.Steps, "step")
}

func spansOf(line listing.Line) []display.Span { return display.IRLine(line).Spans[1:] }

// operation is the code of a step.
func (t tracer) operation(s inspect.Step) []display.Span {
	in, names := s.Code.Instr, func() []display.Span { return spansOf(s.Code.List(s.Of[:min(len(s.Of), t.limit(shownValues))])) }
	switch s.Kind {
	case inspect.InputStep:
		return names()
	case inspect.TripStep:
		return append([]display.Span{display.Strong.Of(in.Op.String() + " ")}, names()...)
	case inspect.CallStep:
		if isSchedule(s.Code.Func) && !t.Whole { // its arguments are computed by steps that are not shown
			return []display.Span{display.Strong.Of("call "), display.Plain.Of(s.Code.NameOf(in.Callee))}
		}
		return append([]display.Span{display.Strong.Of("call ")}, spansOf(s.Code.Expression(in))...)
	case inspect.EndStep:
		return append(names(), display.Plain.Of(" = "), display.Strong.Of(in.Op.String()), display.Plain.Of(" …"))
	}
	spans := spansOf(s.Code.Line())
	if s.Code.Line().Part != listing.InstrLine || len(in.Blocks) == 0 {
		return spans
	} else if in.Op == ir.OpIf {
		return spansOf(s.Code.Expression(in))
	}
	return spans[:len(spans)-1] // without the brace
}

// values are those of a step, in lines of a width. An array has a line to itself.
func (t tracer) values(s inspect.Step, width int) []display.Cell {
	lines := make([]display.Cell, 1)
	for i, v := range s.Of {
		var cell display.Cell
		switch {
		case s.Kind == inspect.CallStep && !t.Whole:
			param := lists.Filter(s.Callee.Func.Params(), func(p *ir.Value) bool { return !p.IsTape() })[i]
			if v.IsArray() && listing.Variable(param) != "" {
				continue // it has been shown where it was made
			}
			cell = display.Cell{display.Faint.Of(s.Callee.List([]*ir.Value{param}).Code() + " = ")}
		case s.Path != nil:
			cell = display.Cell{display.Faint.Of(pathText(s.Path) + " is ")}
		}
		switch {
		case i >= t.limit(shownValues):
			lines[len(lines)-1] = append(lines[len(lines)-1], display.Plain.Of(", …"))
			return lines
		case v.Undef:
			cell = append(cell, display.Faint.Of("undef"))
		default:
			cell = append(cell, t.span(display.ValueStyle(v), s.Values[i], width-display.SpansWidth(cell)-len(",")))
		}
		last := &lines[len(lines)-1]
		if *last == nil {
			*last = cell
		} else if display.SpansWidth(*last)+display.SpansWidth(cell)+len(", ,") <= width {
			*last = slices.Concat(*last, display.Cell{display.Plain.Of(", ")}, cell)
		} else {
			*last = append(*last, display.Plain.Of(","))
			lines = append(lines, cell)
		}
	}
	return lines
}

func pathText(path []int64) (text string) {
	for _, i := range path {
		text += fmt.Sprintf("[%d]", i)
	}
	return text
}

// entryText is "k = 4.0", or for a built-in "h (2 elements), for matvec".
func (t tracer) entryText(e *inspect.Entry, width int) string {
	switch {
	case e.Value != nil && e.Push.Last().IsConst():
		return t.text(*e.Value, width)
	case e.Value != nil && e.Named:
		return e.What + " = " + t.text(*e.Value, width-display.Width(e.What))
	case e.Value != nil:
		return e.Name + " = " + t.text(*e.Value, width)
	case e.Kept == nil:
		return counted(e.Words, "value") + forBuiltin(e.For)
	}
	// Lengths are told only if there is nothing else.
	kept := lists.Filter(e.Kept, func(k inspect.Kept) bool { return k.Push.Last().Type.HasFloats() })
	if len(kept) == 0 {
		kept = e.Kept
	}
	var texts []string
	for _, k := range kept {
		texts = append(texts, savedText(k.Saving, k.Shape))
	}
	return format.List(texts, "and") + forBuiltin(e.For)
}

// entryTag is an entry in one word: k=4.0, #2=0.5 if it is no variable's, or <matvec>.
func (t tracer) entryTag(e *inspect.Entry) string {
	if e.Value == nil {
		return "<" + cmp.Or(e.For, "built-in") + ">"
	}
	name, text := listing.Variable(e.Push.Last()), "[…]"
	if !e.Value.Type.IsArray() {
		text = t.text(*e.Value, 0)
	}
	if name == "" && !e.Push.Slot.InFrame {
		name = fmt.Sprint("#", e.Push.Slot.Number)
	}
	return strings.TrimPrefix(name+"="+text, "=")
}

// tapeCell is as much of the top of the tape as fits a width, and always its top entry.
func (t tracer) tapeCell(tape inspect.Tape, width int) display.Cell {
	text, under := "", tape.Under+len(tape.Top)
	for _, entry := range slices.Backward(tape.Top) {
		longer := strings.TrimSpace(t.entryTag(entry) + " " + text)
		if text != "" && display.Width(longer)+len("… ") > width {
			break
		}
		text, under = longer, under-1
	}
	switch {
	case text == "":
		return display.Cell{display.Faint.Of("empty")}
	case under > 0:
		return display.Cell{display.Faint.Of("… "), display.Tape.Of(text)}
	}
	return display.Cell{display.Tape.Of(text)}
}

// tapeLines has the top of the tape first, in up to height lines.
func (t tracer) tapeLines(tape inspect.Tape, height int) (lines []string) {
	const width = 30
	for i, entry := range slices.Backward(tape.Top) {
		if rest := i + 1 + tape.Under; len(lines) == height-1 && rest > 1 {
			return append(lines, "… "+format.Count(rest)+" more")
		}
		text := t.entryText(entry, width)
		if slot := entry.Push.Slot; entry.Value != nil && !slot.InFrame {
			text = fmt.Sprintf("#%d %s", slot.Number, text)
		}
		lines = append(lines, display.Printable(text))
	}
	if lines == nil {
		return []string{"empty"}
	}
	return lines
}
