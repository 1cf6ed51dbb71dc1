package display

import (
	"math"
	"slices"
	"strings"
)

// A terminal is where text is laid out.
type terminal struct {
	width  int
	colour bool
}

const (
	defaultWidth = 80
	minWidth     = 20
	proseWidth   = 100 // longer lines of prose are hard to follow
	columnGap    = 3
	cellGap      = 2
	minCellWidth = 8
	noteColumn   = 36 // notes line up, except after code that is wider than this
	unlimited    = math.MaxInt32
)

// Text is the document as plain lines, each ended. A width of 0 means 80.
func (d Document) Text(width int) string { return d.draw(width, nil) }

// ANSI is Text with colours.
func (d Document) ANSI(width int) string { return d.draw(width, newPalette()) }

func (d Document) draw(width int, p *palette) string {
	if width <= 0 {
		width = defaultWidth
	}
	var text strings.Builder
	for _, line := range layoutAll(d, terminal{max(width, minWidth), p != nil}) {
		for _, span := range trimRight(merged(line.Spans)) {
			text.WriteString(p.paint(span))
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// layoutAll gives lines that have only spans: marks and notes are written into them.
func layoutAll(blocks []Block, t terminal) []Line {
	var lines []Line
	separate := false
	for _, block := range blocks {
		own := block.layout(t)
		if len(own) == 0 {
			continue
		}
		if separate {
			lines = append(lines, Line{})
		}
		lines = append(lines, own...)
		_, isHeading := block.(Heading)
		separate = !isHeading
	}
	return lines
}

func (h Heading) layout(t terminal) []Line { return Paragraph{Strong.Of(string(h))}.layout(t) }

func (p Paragraph) layout(t terminal) []Line {
	var lines []Line
	for _, spans := range Wrap(p, min(t.width, proseWidth)) {
		lines = append(lines, NewLine(spans...))
	}
	return lines
}

func (c Code) hasGutter() bool {
	return slices.ContainsFunc(c, func(l Line) bool { return l.Mark != NoMark })
}

// composed writes the gutter and the notes into the spans of each line.
func (c Code) composed(width int) []Line {
	gutter, column := c.hasGutter(), 0
	lines := slices.Clone(c)
	for i, line := range lines {
		if gutter {
			lines[i].Spans = slices.Concat([]Span{markLooks[line.Mark].sign, spaces(1)}, line.Spans)
		}
		if used := SpansWidth(lines[i].Spans); line.Note != "" && used <= noteColumn {
			column = max(column, used)
		}
	}
	for i, line := range lines {
		if line.Note == "" {
			continue
		}
		used := SpansWidth(line.Spans)
		if note := fitNote(line.Note, width-used); note != "" {
			start := max(used, min(column, width-Width(note)))
			lines[i].Spans = slices.Concat(line.Spans, []Span{spaces(start - used), Faint.Of(note)})
		}
	}
	return lines
}

// fitNote is a comment with as many words of note as there is room for, or "" if those would say nothing.
func fitNote(note string, room int) string {
	const lead, fewestWords = "  // ", 3
	if Width(lead+note) <= room {
		return lead + note
	}
	words := strings.Fields(note)
	for n := min(len(words)-1, room); n >= fewestWords; n-- {
		if text := lead + strings.Join(words[:n], " "); Width(text) < room && !strings.ContainsAny(words[n-1], "=+-*/") {
			return text + "…"
		}
	}
	return ""
}

func (c Code) layout(t terminal) []Line {
	return slices.DeleteFunc(c.composed(t.width), func(l Line) bool { return l.Filler })
}

func linesWidth(lines []Line) (width int) {
	for _, line := range lines {
		width = max(width, SpansWidth(line.Spans))
	}
	return width
}

// codeWidths gives the width that each column needs without its notes, and what is then left of width.
func (cs Columns) codeWidths(width int) (widths []int, spare int) {
	spare = width - columnGap*(len(cs)-1)
	for i, column := range cs {
		widths = append(widths, max(Width(column.Title), linesWidth(column.Code.composed(0))))
		spare -= widths[i]
	}
	return widths, spare
}

// What the code leaves over goes to the notes, from the left.
func (cs Columns) layout(t terminal) []Line {
	widths, spare := cs.codeWidths(t.width)
	if spare < 0 {
		if narrower := cs.wrapped(t.width); narrower != nil {
			return narrower.layout(t)
		}
		return cs.stacked(t)
	}
	var lines []Line
	left := 0
	for i, column := range cs {
		own := column.Code.composed(widths[i] + spare)
		if column.Title != "" {
			own = slices.Insert(own, 0, NewLine(Strong.Of(column.Title)))
		}
		for row, line := range own {
			if row == len(lines) {
				lines = append(lines, Line{})
			}
			before := lines[row].Spans
			lines[row].Spans = slices.Concat(before, []Span{spaces(left - SpansWidth(before))}, line.Spans)
		}
		width := max(widths[i], linesWidth(own))
		left, spare = left+width+columnGap, spare-(width-widths[i])
	}
	return lines
}

// wrapped breaks the lines that are wider than a column, and keeps the rows level. It is nil if that would break many.
func (cs Columns) wrapped(total int) Columns {
	const gutter, oneIn = 2, 2
	width := (total - columnGap*(len(cs)-1)) / len(cs)
	out, lines, broken := make(Columns, len(cs)), 0, 0
	for row := 0; slices.ContainsFunc(cs, func(c Column) bool { return row < len(c.Code) }); row++ {
		height := 0
		for i, column := range cs {
			if out[i].Title = column.Title; row >= len(column.Code) {
				continue
			}
			parts := hanging(column.Code[row], width-gutter)
			if parts == nil || Width(column.Title) > width {
				return nil
			}
			out[i].Code = append(out[i].Code, parts...)
			height, lines, broken = max(height, len(out[i].Code)), lines+1, broken+len(parts)-1
		}
		for i := range out {
			out[i].Code = append(out[i].Code, slices.Repeat(Code{{Filler: true}}, height-len(out[i].Code))...)
		}
	}
	if broken == 0 || broken*oneIn > lines {
		return nil
	}
	return out
}

// hang is how much further the rest of a broken line of code is indented.
const hang = 4

// margin splits a line of code after its indent, which may have bars in it.
func margin(spans []Span) (indent, rest []Span) {
	rest = merged(spans)
	for len(rest) > 0 {
		text := strings.TrimLeft(rest[0].Text, " │")
		indent = append(indent, rest[0].Style.Of(strings.TrimSuffix(rest[0].Text, text)))
		if text != "" {
			rest[0].Text = text
			break
		}
		rest = rest[1:]
	}
	return indent, rest
}

// hanging breaks a line of code, and indents what follows the break further. It is nil if there is no room.
func hanging(line Line, width int) Code {
	if SpansWidth(line.Spans) <= width {
		return Code{line}
	}
	indent, rest := margin(line.Spans)
	if width -= SpansWidth(indent); width-hang < minWidth {
		return nil
	}
	var parts Code
	for i, part := range wrapFrom(rest, width-hang, -hang) {
		parts = append(parts, Line{Spans: slices.Concat(indent, []Span{spaces(min(i, 1) * hang)}, part), Links: line.Links})
	}
	parts[0].Mark, parts[len(parts)-1].Note = line.Mark, line.Note
	return parts
}

func (cs Columns) stacked(t terminal) []Line {
	var blocks []Block
	for _, column := range cs {
		if column.Title != "" {
			blocks = append(blocks, Heading(column.Title))
		}
		blocks = append(blocks, column.Code)
	}
	return layoutAll(blocks, t)
}

func (ts Tabs) layout(t terminal) []Line {
	var blocks []Block
	for _, tab := range ts {
		rule := strings.Repeat("─", max(2, min(t.width, defaultWidth)-Width(tab.Title)-4))
		blocks = append(append(blocks, Heading("── "+tab.Title+" "+rule)), tab.Body...)
	}
	return layoutAll(blocks, t)
}

func (f Fold) layout(t terminal) []Line {
	return layoutAll(slices.Concat([]Block{Heading(f.Title)}, f.Body), t)
}

func (NotebookOnly) layout(terminal) []Line { return nil }

func (o TerminalOnly) layout(t terminal) []Line { return layoutAll(o, t) }

func (r Raw) layout(t terminal) []Line {
	if r.Text == nil {
		return layoutAll(r.Fallback, t)
	}
	var lines []Line
	for line := range strings.Lines(r.Text(t.width, t.colour)) {
		lines = append(lines, NewLine(drawn.Of(strings.TrimSuffix(line, "\n"))))
	}
	return lines
}

func (tb Table) alignsRight(column int) bool { return column < len(tb.Right) && tb.Right[column] }

func (r Row) runsOn(column int) bool { return r.Wide && column == len(r.Cells)-1 }

func (tb Table) layout(t terminal) []Line {
	rows := tb.Rows
	if len(tb.Header) > 0 {
		var header Row
		for _, title := range tb.Header {
			header.Cells = append(header.Cells, Cell{Strong.Of(title)})
		}
		rows = slices.Concat([]Row{header}, rows)
	}
	gap := cellGap
	if tb.Tight {
		gap = 1
	}
	margin := 0
	if len(tb.Rows) > 0 {
		margin = Width(tb.Rows[0].Margin[0])
	}
	widths := columnWidths(rows, t.width-margin)
	var lines []Line
	for _, row := range rows {
		first, left := len(lines), margin
		lines = append(lines, NewLine(Faint.Of(row.Margin[0])))
		for column, cell := range row.Cells {
			room := widths[column]
			if row.runsOn(column) {
				room = max(room, t.width-left)
			}
			parts := Wrap(cell, room)
			if len(parts) > 1 && column+1 == tb.Code {
				parts = wrapCode(cell, room)
			}
			for i, spans := range parts {
				if first+i == len(lines) {
					lines = append(lines, NewLine(Faint.Of(row.Margin[1])))
				}
				line := &lines[first+i]
				pad := left - SpansWidth(line.Spans)
				if tb.alignsRight(column) {
					pad += widths[column] - SpansWidth(spans)
				}
				line.Spans = append(append(line.Spans, spaces(pad)), spans...)
			}
			left += widths[column] + gap
		}
	}
	return lines
}

// wrapCode is Wrap with a hanging indent, if there is room for one.
func wrapCode(spans []Span, width int) (parts [][]Span) {
	lines := hanging(NewLine(spans...), width)
	if lines == nil {
		return Wrap(spans, width)
	}
	for _, line := range lines {
		parts = append(parts, line.Spans)
	}
	return parts
}

// columnWidths narrows the widest columns until the rows fit.
func columnWidths(rows []Row, width int) []int {
	var widths []int
	for _, row := range rows {
		for column, cell := range row.Cells {
			if column == len(widths) {
				widths = append(widths, 0)
			}
			if !row.runsOn(column) {
				widths[column] = max(widths[column], min(SpansWidth(cell), width))
			}
		}
	}
	excess := cellGap*(len(widths)-1) - width
	for _, w := range widths {
		excess += w
	}
	for ; excess > 0 && slices.Max(widths) > minCellWidth; excess-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}
