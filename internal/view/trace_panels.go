package view

import (
	_ "embed"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

const (
	// A panel keeps this many lines on each side of a line that runs.
	panelContext = 6
	panelWidth   = 70
	panelEntries = 12
)

//go:embed trace.js
var traceScript string

// panels are the source and the code that a notebook's slider moves through.
type panels struct {
	sources     sources
	funcs       []*listing.Printed
	source, ran display.Code
}

func (p *panels) codeKey(printed *listing.Printed, line int) string {
	return fmt.Sprintf("code%d-%d", slices.Index(p.funcs, printed), line)
}

func (t tracer) panels() *panels {
	p := &panels{sources: sources{}}
	codeMarks, sourceMarks, covered := map[*listing.Printed][]int{}, map[*ir.Source][]int{}, map[*ir.Source]ir.Span{}
	var inputs []*ir.Source
	for _, s := range t.Steps {
		if codeMarks[s.Code.Printed] == nil {
			p.funcs, codeMarks[s.Code.Printed] = append(p.funcs, s.Code.Printed), []int{0}
		}
		if codeMarks[s.Code.Printed] = append(codeMarks[s.Code.Printed], s.Code.Index); !s.At.IsUsers() {
			continue
		}
		source := s.At.Source
		if sourceMarks[source] == nil {
			inputs = append(inputs, source)
		}
		sourceMarks[source], covered[source] = append(sourceMarks[source], s.At.Line()), cover(covered[source], s.At)
		if whole := s.Code.Func.Span; whole.Source == source {
			covered[source] = cover(covered[source], whole)
		}
	}
	for _, source := range inputs {
		first, last := lineRange(covered[source])
		starts := slices.Collect(linesOf(covered[source]))
		p.source = append(p.source, near(first, last, sourceMarks[source], func(n int) display.Line {
			line := sourceLine(source, n, maxLineWidth)
			line.Is, line.At = []string{p.sources.key(source, n)}, starts[min(n-first, len(starts)-1)]
			return line
		})...)
	}
	for _, printed := range p.funcs {
		p.ran = append(p.ran, near(0, len(printed.Lines)-1, codeMarks[printed], func(i int) display.Line {
			line := display.IRLine(printed.Lines[i])
			line.Spans, line.Note, line.Is = clip(line.Spans), "", []string{p.codeKey(printed, i)}
			return line
		})...)
	}
	return p
}

// slider is the panels, with the script that steps through them and the tape.
func (t tracer) slider(p *panels) display.Block {
	type state struct {
		Label string   `json:"label"`
		Tape  []string `json:"tape"`
	}
	states := []state{}
	for _, s := range t.Steps {
		states = append(states, state{t.caption(s), t.tapeLines(s.Tape, panelEntries)})
	}
	return display.NotebookOnly{
		display.Fold{Title: "source and code", Body: []display.Block{display.Heading("source"), p.source, display.Heading("code"), p.ran}},
		display.Script(traceScript, "slide", states),
	}
}

// near picks the lines from first to last that are close to one of marks.
func near(first, last int, marks []int, line func(int) display.Line) (code display.Code) {
	slices.Sort(marks)
	next := first
	for _, mark := range marks {
		if mark-panelContext > next {
			code, next = append(code, display.NewLine(display.Faint.Of("…"))), mark-panelContext
		}
		for ; next <= min(mark+panelContext, last); next++ {
			code = append(code, line(next))
		}
	}
	if len(marks) > 0 && next <= last {
		code = append(code, display.NewLine(display.Faint.Of("…")))
	}
	return code
}

func sourceLine(source *ir.Source, n, width int) display.Line {
	return display.NewLine(display.Faint.Of(fmt.Sprintf("%2d ", n)), display.Plain.Of(display.Shorten(source.Line(n), width)))
}

// lineRange is the first and the last line of a span.
func lineRange(at ir.Span) (first, last int) {
	return at.Line(), ir.Span{Source: at.Source, Start: max(at.Start, at.End-1)}.Line()
}

func cover(a, b ir.Span) ir.Span {
	if a.Source == nil {
		return b
	}
	return ir.Span{Source: a.Source, Start: min(a.Start, b.Start), End: max(a.End, b.End)}
}
