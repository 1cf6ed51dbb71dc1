package inspect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/ir"
)

const (
	// maxTraceRows is the longest run that :trace shows whole.
	maxTraceRows    = 120
	maxIndent       = 6
	leastTapeWidth  = 13
	leastArrayWidth = 22
	mostTapeWidth   = 60
)

// Trace is the display of :trace. If the run failed, it has the steps up to there, and the error too.
func (c *Call) Trace() (display.Document, error) {
	t, err := c.trace(maxTraceRows)
	if err != nil {
		return nil, err
	}
	doc := display.Document{t.table()}
	if omitted := t.total - len(t.steps); omitted > 0 {
		doc = append(doc, display.Aside("The run has %s steps; %s of them are left out.", format.Count(t.total), format.Count(omitted)))
	}
	doc = c.noted(append(doc, t.outcome(), t.slider()))
	if t.Failure != nil {
		return doc, t.Failure
	}
	return doc, nil
}

func (t *Trace) sweepAt(number int) string {
	switch {
	case !t.call.varies():
		return "no derivative"
	case t.call.op == ir.OpJVP:
		return "forward mode"
	case t.turn == 0 || number < t.turn:
		return "forward sweep"
	}
	return "reverse sweep"
}

func (t *Trace) table() display.Table {
	table := display.Table{Header: []string{"step", "line", "operation", "value"}, Right: []bool{true, true}}
	remark := func(text string) {
		table.Rows = append(table.Rows, display.Row{Cells: []display.Cell{nil, nil, {display.Faint.Of(text)}}})
	}
	sources, last := t.sources(), 0
	for _, s := range t.steps {
		if s.number > last+1 {
			remark("… " + format.Count(s.number-last-1) + " more")
		}
		if last = s.number; s.number == 1 || s.number == t.turn {
			remark("// " + t.sweepAt(s.number))
		}
		row := display.Row{Cells: []display.Cell{{display.Faint.Of(strconv.Itoa(s.number))}, nil, s.indented(), s.value}}
		row.Is, row.Lights = []string{"step"}, []string{t.codeKey(s.in)}
		if s.span.IsUsers() {
			row.Cells[1] = display.Cell{display.Faint.Of(strconv.Itoa(s.span.Line()))}
			row.Lights = append(row.Lights, sourceKey(sources, s.span.Source, s.span.Line()))
		}
		table.Rows = append(table.Rows, row)
	}
	if slices.ContainsFunc(t.steps, func(s step) bool { return len(s.tape) > 0 }) {
		t.fitArrays(table, t.call.Width-leastTapeWidth)
		t.addTapeColumn(&table)
	} else {
		t.fitArrays(table, t.call.Width+cellGap)
	}
	return table
}

// fitArrays keeps each step to one line of a narrow table, by writing less of its arrays.
// Digits that the user asked for stay.
func (t *Trace) fitArrays(table display.Table, width int) {
	const valueColumn = 3
	if widthOf(table, valueColumn+1) <= width || t.call.Digits != 0 {
		return
	}
	codeRoom := max(leastArrayWidth, width-widthOf(table, valueColumn-1)-leastArrayWidth-2*cellGap)
	room := max(leastArrayWidth, width-widthOf(table, valueColumn)-cellGap)
	for _, row := range table.Rows {
		if row.Is != nil && hasArray(row.Cells[valueColumn]) {
			row.Cells[valueColumn] = clipped(briefly(row.Cells[valueColumn]), room)
			row.Cells[valueColumn-1] = clipped(row.Cells[valueColumn-1], codeRoom)
		}
	}
}

func (s step) indented() []display.Span {
	return append([]display.Span{display.Faint.Of(strings.Repeat("│ ", min(s.depth, maxIndent)))}, s.code...)
}

// addTapeColumn gives the tape what the other columns leave of the width.
func (t *Trace) addTapeColumn(table *display.Table) {
	room := t.call.Width - widthOf(*table, len(table.Header))
	table.Header = append(table.Header, "tape")
	steps := t.steps
	for i, row := range table.Rows {
		if row.Is != nil {
			text := t.tapeText(steps[0], max(leastTapeWidth, min(room, mostTapeWidth)))
			table.Rows[i].Cells, steps = append(row.Cells, display.Cell{display.Tape.Of(text)}), steps[1:]
		}
	}
}

// tapeText is as much of the top of the tape as fits a width.
func (t *Trace) tapeText(s step, width int) string {
	var values []string
	for _, entry := range s.tape {
		if entry.text == "" {
			values = append(values, t.slotValue(entry))
		} else {
			values = append(values, "[…]")
		}
	}
	for under := s.under; ; under, values = under+1, values[1:] {
		text := strings.Join(values, " ")
		if under == 0 && display.Width(text) <= width {
			return text
		}
		if counted := fmt.Sprintf("(%d more) %s", under, text); display.Width(counted) <= width && width > 2*leastTapeWidth {
			return counted
		}
		if len(values) == 1 || under > 0 && display.Width(text)+2 <= width && width <= 2*leastTapeWidth {
			return strings.Repeat("… ", min(under, 1)) + text
		}
	}
}

// outcome names the results of the run, with all their digits.
func (t *Trace) outcome() display.Code {
	c, exact := t.call, t.call.Tools
	if exact.Digits == 0 {
		exact.Digits = allDigits
	}
	var lines display.Code
	add := func(style display.Style, name string, leaves []ir.Data) {
		var texts []string
		for _, leaf := range leaves[:min(len(leaves), shownValues)] {
			if texts = append(texts, c.dataText(leaf)); !leaf.Type.IsArray() {
				texts[len(texts)-1] = exact.dataText(leaf)
			}
		}
		if len(leaves) > shownValues {
			texts = append(texts, "…")
		}
		lines = append(lines, display.NewLine(style.Of(name), display.Plain.Of(" = "), number(style, strings.Join(texts, ", "))))
	}
	if t.Failure != nil {
		return nil
	}
	values, derivatives := t.results[:len(c.f.Results)], t.results[len(c.f.Results):]
	add(display.Primal, "result", values)
	if c.op == ir.OpJVP {
		add(display.Tangent, "tangent", derivatives)
		return lines
	}
	for i := range derivatives {
		if i == 2*shownValues {
			return append(lines, display.NewLine(display.Faint.Of(fmt.Sprintf("… %d more", len(derivatives)-i))))
		}
		add(display.Adjoint, "∂"+indexed(c.varyingNames()[i], nil), derivatives[i:i+1])
	}
	return lines
}

// sources are the user's inputs that the steps stem from.
func (t *Trace) sources() (sources []*ir.Source) {
	for _, s := range t.steps {
		if s.span.IsUsers() && !slices.Contains(sources, s.span.Source) {
			sources = append(sources, s.span.Source)
		}
	}
	return sources
}

func sourceKey(sources []*ir.Source, source *ir.Source, line int) string {
	return fmt.Sprintf("source%d-%d", slices.Index(sources, source), line)
}

func (t *Trace) lineKey(at codeLine) string {
	return fmt.Sprintf("code%d-%d", slices.Index(t.list.Funcs, at.printed.Func), at.index)
}

func (t *Trace) codeKey(in *ir.Instr) string {
	if at, ok := t.lines[in]; ok {
		return t.lineKey(at)
	}
	return "code0-0"
}
