package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/inspect"
	"github.com/adrepl/adrepl/ir"
)

const (
	// maxExplainedLines is the most source that is shown unasked, and maxTopics the most values on a line of it.
	maxExplainedLines = 300
	maxTopics         = 16
	// noteColumn is where a terminal's notes start, unless all the source is narrower or there is room for more.
	noteColumn = 44
	// cellValueWidth is that of a value in a notebook's table.
	cellValueWidth = 44
)

// An explainedLine is a line of the user's with all that is said about it.
type explainedLine struct {
	at     ir.Span // its start
	topics []*inspect.Topic
	calls  []*ir.Block // the functions that start here and ran more than once
	items  []inspect.TapeItem
}

type explainer struct {
	Options
	*inspect.Explanation
	tree  *visitTree
	lines []*explainedLine // nil stands between functions
	cut   int              // lines
}

// Explain shows the user's source, and beside each line its values, their derivatives and its bytes of tape.
func Explain(e *inspect.Explanation, o Options) display.Document {
	x := &explainer{Options: o, Explanation: e, tree: newVisitTree(e.Root)}
	x.gather()
	doc := display.Document{display.TerminalOnly{x.annotated()}, x.table()}
	if x.cut > 0 {
		doc = append(doc, display.Aside("… %s left out; --detail all shows them.", counted(x.cut, "more line")))
	}
	if e.Failure == nil {
		doc = append(doc, x.summary()...)
	}
	return noted(e.Subject, doc)
}

// gather lists the lines of the functions that ran, and any others that push, in the order of their sources.
func (x *explainer) gather() {
	type key struct {
		source *ir.Source
		number int
	}
	lines, order := map[key]*explainedLine{}, map[*ir.Source]int{}
	lineAt := func(at ir.Span) *explainedLine {
		k := key{at.Source, at.Line()}
		if _, known := order[at.Source]; !known {
			order[at.Source] = len(order)
		}
		if lines[k] == nil {
			lines[k] = &explainedLine{at: at}
		}
		return lines[k]
	}
	include := func(whole ir.Span) {
		for at := range linesOf(whole) {
			lineAt(at)
		}
	}
	for _, f := range slices.Backward(x.Funcs) {
		include(f)
	}
	for _, topic := range x.Topics {
		if line := lineAt(topic.At); x.Whole || len(line.topics) < maxTopics {
			line.topics = append(line.topics, topic)
		}
	}
	for _, place := range x.tree.places {
		if visit := x.tree.byPlace[place][0]; visit.Func != nil && *visit.Total > 1 {
			lineAt(visit.At).calls = append(lineAt(visit.At).calls, place)
		}
	}
	for _, item := range x.Tape.Items {
		if item.In != nil && item.Push.Slot.InFrame && item.In.Span.Source == item.At.Source && item.In.Span.Start < item.At.Start && item.At.End <= item.In.Span.End {
			include(item.In.Span)
		}
		lineAt(item.At).add(item)
	}
	var last key
	for _, k := range slices.SortedFunc(maps.Keys(lines), func(a, b key) int { return cmp.Or(order[a.source]-order[b.source], a.number-b.number) }) {
		if !x.Whole && len(x.lines) >= maxExplainedLines && lines[k].items == nil {
			x.cut++
			continue
		}
		if x.lines != nil && k != (key{last.source, last.number + 1}) {
			x.lines = append(x.lines, nil)
		}
		x.lines, last = append(x.lines, lines[k]), k
	}
}

// add counts the copies of an inlined push as one.
func (l *explainedLine) add(item inspect.TapeItem) {
	i := slices.IndexFunc(l.items, func(other inspect.TapeItem) bool { return other.What == item.What && other.For == item.For })
	if i < 0 {
		l.items = append(l.items, item)
		return
	}
	l.items[i].Pushes += item.Pushes
	l.items[i].Bytes += item.Bytes
}

func (l *explainedLine) source() []display.Span {
	return Source(l.at.Source.Line(l.at.Line()))[0].Spans
}

// savedText is "h (2 elements)".
func savedText(saving inspect.Saving, shape []int) string {
	text := display.Shorten(saving.What, maxSourceWidth)
	if shape != nil && saving.Named {
		text += " (" + shapeText(shape) + ")"
	}
	return text
}

func forBuiltin(name string) string {
	if name == "" {
		return ""
	}
	return ", for " + name
}

func itemCell(item inspect.TapeItem) display.Cell {
	times := ""
	if item.Pushes > 1 {
		times = ", " + format.Count(item.Pushes) + " times"
	}
	return display.Cell{
		display.Plain.Of("saves "), display.Tape.Of(savedText(item.Saving, item.Shape) + forBuiltin(item.For)),
		display.Plain.Of(times + ": " + counted(item.Bytes, "byte")),
	}
}

// cells are the value and the derivative of a fact, for a column of some width each.
func (x *explainer) cells(fact *inspect.Fact, visit *inspect.Visit, width int) (value, derivative display.Cell) {
	name := fact.Name + pathText(fact.Path)
	room := width - display.Width(name) - len(" = ")
	switch fact.Kind {
	case inspect.ConditionTopic:
		return display.Cell{display.Plain.Of(name + " is "), x.span(display.Primal, fact.Value, room)}, nil
	case inspect.CounterTopic:
		if name == "" {
			return display.Cell{display.Faint.Of(ordinal(visit))}, nil
		}
		derivative = display.Cell{display.Faint.Of(ordinal(visit))}
	}
	value = display.Cell{display.Primal.Of(name), display.Plain.Of(" = "), x.span(display.Primal, fact.Value, room)}
	if _, sign := derivativeWords(x.Mode); fact.Derivative.Known {
		if style := display.RoleStyle(x.Mode); strings.ContainsAny(name, " (-") {
			derivative = display.Cell{style.Of(sign + "(" + name + ")")}
		} else {
			derivative = display.Cell{style.Of(sign + name)}
		}
		derivative = append(derivative, display.Plain.Of(" = "), x.span(display.RoleStyle(x.Mode), fact.Derivative.Value, room-1))
	}
	return value, derivative
}

// ordinal is "trip 2 of 5" or "call 1 of 3".
func ordinal(visit *inspect.Visit) string {
	word := "trip"
	if visit.Func != nil {
		word = "call"
	}
	return fmt.Sprintf("%s %s of %s", word, format.Count(visit.Number), format.Count(*visit.Total))
}

// A remark stands beside a line: a value with its derivative, or anything else alone.
type remark struct{ first, second display.Cell }

func (x *explainer) remarks(line *explainedLine, width int) (remarks []remark) {
	for _, place := range line.calls {
		if visit := x.tree.chosen[place]; visit != nil && !x.Whole {
			remarks = append(remarks, remark{first: display.Cell{display.Faint.Of(ordinal(visit))}})
		}
	}
	for _, topic := range line.topics {
		sightings := x.tree.sightings[topic]
		if !x.Whole {
			sightings = x.tree.shown(topic)
		}
		for _, s := range sightings {
			value, derivative := x.cells(s.fact, s.visit, width)
			if when := x.tree.when(s.visit); when != "" && (x.Whole || x.tree.chosen[s.visit.Place] != s.visit) {
				derivative = append(derivative, display.Faint.Of("  ("+when+")"))
			}
			remarks = append(remarks, remark{value, derivative})
		}
	}
	for _, item := range line.items {
		remarks = append(remarks, remark{first: itemCell(item)})
	}
	return remarks
}

// annotated is the form for a terminal. A remark that does not fit beside its line goes under it.
func (x *explainer) annotated() (code display.Code) {
	const gap, leastRoom = 2, 36
	digits, widest := 0, 0
	for _, line := range x.lines {
		if line != nil {
			digits, widest = max(digits, len(fmt.Sprint(line.at.Line()))), max(widest, display.SpansWidth(line.source()))
		}
	}
	margin := digits + gap
	column := max(margin+2*gap, min(margin+widest+gap, max(noteColumn, x.Width-2*leastRoom+2*gap), x.Width-leastRoom))
	room := max(leastRoom, x.Width-column)
	remarks, second := map[*explainedLine][]remark{}, 0
	for _, line := range x.lines {
		if line != nil {
			remarks[line] = x.remarks(line, room)
		}
		for _, r := range remarks[line] {
			if width := display.SpansWidth(r.first) + gap; r.second != nil && width <= room/2 {
				second = max(second, width)
			}
		}
	}
	for _, line := range x.lines {
		if line == nil {
			code = append(code, display.Line{})
			continue
		}
		number := display.Faint.Of(fmt.Sprintf("%*d  ", digits, line.at.Line()))
		code = append(code, display.NewLine(append([]display.Span{number}, line.source()...)...))
		place := func(cell display.Cell, at int) {
			last := &code[len(code)-1]
			if used := display.SpansWidth(last.Spans); used+gap > at {
				code = append(code, display.Line{})
				last = &code[len(code)-1]
			}
			last.Spans = slices.Concat(last.Spans, []display.Span{display.Plain.Of(strings.Repeat(" ", at-display.SpansWidth(last.Spans)))}, cell)
		}
		for _, r := range remarks[line] {
			for _, spans := range display.Wrap(r.first, room) {
				place(spans, column)
			}
			if r.second != nil && display.SpansWidth(r.first)+gap <= second && second+display.SpansWidth(r.second) <= room {
				place(r.second, column+second)
			} else if r.second != nil {
				for _, spans := range display.Wrap(r.second, room) {
					place(spans, column)
				}
			}
		}
	}
	return code
}

func (x *explainer) summary() display.Document {
	var doc display.Document
	if x.Untapped != nil {
		doc = append(doc, display.Aside("The lines have no derivatives, since finding them failed: %s.", x.Untapped.Message))
	}
	doc = append(doc, x.answers(x.Answers))
	bill := x.Tape
	switch {
	case bill.Stack == 0 && x.Mode == ir.Tangent:
		return append(doc, display.Sentence("Forward mode needs no tape: 0 bytes."))
	case bill.Stack == 0 && bill.Static == 0:
		return append(doc, display.Sentence("The tape holds 0 bytes: all that the reverse sweep needs is still in scope, or is cheaper to recompute."))
	}
	total := display.Paragraph{display.Plain.Of("The tape holds "), display.Tape.Of(counted(bill.Stack, "byte")), display.Plain.Of(" at its peak.")}
	if spare := bill.Static - bill.Stack; spare > 0 {
		total = append(total, display.Faint.Of(fmt.Sprintf(" As a static tape it takes %s, with room for what did not run.", counted(bill.Static, "byte"))))
	}
	return append(doc, total)
}
