package view

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/inspect"
	"github.com/adrepl/adrepl/ir"
)

const (
	// The heights of a frame's parts, which together fit 24 lines.
	sourceHeight = 3
	codeHeight   = 9
	leapSteps    = 10
)

// StepperSize is how long a run :step goes through whole.
var StepperSize = inspect.TraceSize{Unfolded: 6000, Most: 6000}

// A Stepper goes through a trace a key at a time.
type Stepper struct {
	tracer
	at int
}

// NewStepper starts at the first step. The trace must have one.
func NewStepper(t *inspect.Trace, o Options) *Stepper { return &Stepper{tracer: tracer{o, t}} }

// Press moves as a key asks, and reports whether to go on.
func (s *Stepper) Press(key string) bool {
	last := len(s.Steps) - 1
	switch key {
	case "q", "escape":
		return false
	case "enter", " ", "n":
		if s.at == last {
			return false
		}
		s.at++
	case "right", "l":
		s.at++
	case "left", "backspace", "p", "b", "h":
		s.at--
	case "down", "j":
		s.at += leapSteps
	case "up", "k":
		s.at -= leapSteps
	case "r":
		s.at = slices.IndexFunc(s.Steps, func(step inspect.Step) bool { return step.Number >= s.Turn })
	case "home", "g":
		s.at = 0
	case "end", "G":
		s.at = last
	}
	s.at = max(0, min(s.at, last))
	return true
}

// Frame shows the present step in its source and its code, with the tape.
func (s *Stepper) Frame(width int) display.Document {
	now := s.Steps[s.at]
	heading := s.caption(now)
	if now.Skipped.Steps > 0 {
		heading += fmt.Sprintf(" (%s left out before it)", format.Count(now.Skipped.Steps))
	}
	const gutters = 8
	codeWidth := max(20, min(panelWidth, (width-gutters)*2/3))
	var tape display.Code
	for _, text := range s.tapeLines(now.Tape, codeHeight) {
		tape = append(tape, display.NewLine(display.Tape.Of(display.Shorten(text, max(8, width-gutters-codeWidth)))))
	}
	operation := s.operation(now)
	value := slices.Concat(s.values(now, max(leastValueWidth, width-display.SpansWidth(operation)-gutters))...)
	state := display.Code{display.NewLine(display.Clip(slices.Concat(operation, []display.Span{display.Faint.Of("  ⇒  ")}, value), width-1)...)}
	doc := display.Document{
		display.Heading(heading),
		sourceWindow(now.At, width-gutters),
		display.Columns{{Title: fmt.Sprintf("%-*s", codeWidth+2, "code"), Code: codeWindow(now.Code, codeWidth)}, {Title: "tape", Code: tape}},
		state,
	}
	if s.at == len(s.Steps)-1 && s.Failure == nil {
		doc[1] = s.answers(s.Answers)
	}
	return append(doc, display.Aside("→ next   ← back   ↓ ↑ by ten   r reverse sweep   Home End   q quit"))
}

// window is height lines of first..last, with the current one marked and as near the middle as may be.
func window(first, last, current, height int, line func(int) display.Line) display.Code {
	code := make(display.Code, height)
	start := max(first, min(current-height/2, last-height+1))
	for n := start; n <= last && n < start+height; n++ {
		if code[n-start] = line(n); n == current {
			code[n-start].Mark = display.CurrentMark
		}
	}
	return code
}

func sourceWindow(at ir.Span, width int) display.Code {
	if !at.IsUsers() {
		return make(display.Code, sourceHeight)
	}
	first, last := lineRange(ir.Span{Source: at.Source, End: len(at.Source.Text)})
	return window(first, last, at.Line(), sourceHeight, func(n int) display.Line { return sourceLine(at.Source, n, width) })
}

func codeWindow(at inspect.CodeLine, width int) display.Code {
	return window(0, len(at.Lines)-1, at.Index, codeHeight, func(i int) display.Line {
		return display.NewLine(display.Clip(display.IRLine(at.Lines[i]).Spans, width)...)
	})
}
