package inspect

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

const (
	// A panel keeps this many lines on each side of a line that runs.
	panelContext = 6
	panelWidth   = 70
)

//go:embed slider.js
var sliderScript string

// slider is the source and the code, with the script that steps through them and the tape.
func (t *Trace) slider() display.Block {
	type state struct {
		Label string   `json:"label"`
		Tape  []string `json:"tape"`
	}
	states := []state{}
	for _, s := range t.steps {
		states = append(states, state{t.caption(s), t.tapeLines(s)})
	}
	data, err := json.Marshal(states) // it escapes < and &, so no text can end the script
	if err != nil {
		panic(err)
	}
	return display.NotebookOnly{
		display.Fold{Title: "source and code", Body: []display.Block{display.Columns{
			{Title: "source", Code: t.sourcePanel()},
			{Title: "code", Code: t.codePanel()},
			{Title: "tape", Code: display.Code{display.NewLine(display.Tape.Of("empty"))}},
		}}},
		display.Raw{HTML: fmt.Sprintf("<script>{%s\nslide(%s);}</script>", sliderScript, data)},
	}
}

func (t *Trace) caption(s step) string {
	return fmt.Sprintf("step %s of %s, %s", format.Count(s.number), format.Count(t.total), t.sweepAt(s.number))
}

// tapeLines has the top of the tape first.
func (t *Trace) tapeLines(s step) (lines []string) {
	for _, entry := range slices.Backward(s.tape) {
		lines = append(lines, display.Printable(t.slotText(entry)))
	}
	if s.under > 0 {
		lines = append(lines, "… "+format.Count(s.under)+" more")
	}
	if lines == nil {
		return []string{"empty"}
	}
	return lines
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

func (t *Trace) sourcePanel() (code display.Code) {
	sources := t.sources()
	for _, source := range sources {
		var marks []int
		var whole ir.Span // of the functions that ran
		for _, s := range t.steps {
			if s.span.Source != source {
				continue
			}
			marks = append(marks, s.span.Line())
			at := s.span
			if line, ok := t.lines[s.in]; ok && line.printed.Func.Span.Source == source {
				at = cover(at, line.printed.Func.Span)
			}
			whole = cover(whole, at)
		}
		first, last := lineRange(whole)
		code = append(code, near(first, last, marks, func(n int) display.Line {
			line := sourceLine(source, n, 2*panelWidth)
			line.Is = []string{sourceKey(sources, source, n)}
			return line
		})...)
	}
	return code
}

func cover(a, b ir.Span) ir.Span {
	if a.Source == nil {
		return b
	}
	return ir.Span{Source: a.Source, Start: min(a.Start, b.Start), End: max(a.End, b.End)}
}

func (t *Trace) codePanel() (code display.Code) {
	var order []*listing.Printed
	marks := map[*listing.Printed][]int{}
	for _, s := range t.steps {
		if at, ok := t.lines[s.in]; ok {
			if marks[at.printed] == nil {
				order, marks[at.printed] = append(order, at.printed), []int{0}
			}
			marks[at.printed] = append(marks[at.printed], at.index)
		}
	}
	for _, printed := range order {
		code = append(code, near(0, len(printed.Lines)-1, marks[printed], func(i int) display.Line {
			line := codeText(printed.Lines[i], panelWidth)
			line.Is = []string{t.lineKey(codeLine{printed, i})}
			return line
		})...)
	}
	return code
}

// codeText is a line of code without its note, cut to a width.
func codeText(line listing.Line, width int) display.Line {
	return display.NewLine(clipped(display.IRLine(line).Spans, width)...)
}
