package inspect

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
)

const (
	// maxSteps is the longest run that :step goes through whole.
	maxSteps = 6000
	// The heights of a frame's parts, which together fit 24 lines.
	sourceHeight = 3
	codeHeight   = 9
	leapSteps    = 10
)

// A Stepper goes through a trace a key at a time.
type Stepper struct {
	*Trace
	at int
}

// Stepper starts at the first step.
func (c *Call) Stepper() (*Stepper, error) {
	t, err := c.trace(maxSteps)
	return &Stepper{Trace: t}, err
}

// IsEmpty reports whether there is no step to show.
func (s *Stepper) IsEmpty() bool { return len(s.steps) == 0 }

// Press moves as a key asks, and reports whether to go on.
func (s *Stepper) Press(key string) bool {
	last := len(s.steps) - 1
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
		s.at = slices.IndexFunc(s.steps, func(st step) bool { return st.number >= s.turn })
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
	now := s.steps[s.at]
	heading := s.caption(now)
	if s.at > 0 && s.steps[s.at-1].number < now.number-1 {
		heading += fmt.Sprintf(" (%s left out before it)", format.Count(now.number-1-s.steps[s.at-1].number))
	}
	const gutters = 8
	codeWidth := max(20, min(panelWidth, (width-gutters)*2/3))
	var tape display.Code
	for _, text := range s.tapeLines(now) {
		tape = append(tape, display.NewLine(display.Tape.Of(display.Shorten(text, max(8, width-gutters-codeWidth)))))
	}
	if len(tape) > codeHeight {
		hidden := now.under + len(now.tape) - codeHeight + 1
		tape = append(tape[:codeHeight-1], display.NewLine(display.Tape.Of("… "+format.Count(hidden)+" more")))
	}
	state := display.Code{display.NewLine(clipped(slices.Concat(now.code, []display.Span{display.Faint.Of("  ⇒  ")}, now.value), width-1)...)}
	if s.at == len(s.steps)-1 {
		outcome := s.outcome()
		state = append(state, outcome[:min(len(outcome), sourceHeight)]...)
	}
	return display.Document{
		display.Heading(heading),
		s.sourceWindow(now, width-gutters),
		display.Columns{{Title: fmt.Sprintf("%-*s", codeWidth+2, "code"), Code: s.codeWindow(now, codeWidth)}, {Title: "tape", Code: tape}},
		state,
		display.Aside("→ next   ← back   ↓ ↑ by ten   r reverse sweep   Home End   q quit"),
	}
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

func (s *Stepper) sourceWindow(now step, width int) display.Code {
	if !now.span.IsUsers() {
		return make(display.Code, sourceHeight)
	}
	whole := now.span
	whole.Start, whole.End = 0, len(whole.Source.Text)
	first, last := lineRange(whole)
	return window(first, last, now.span.Line(), sourceHeight, func(n int) display.Line { return sourceLine(now.span.Source, n, width) })
}

func (s *Stepper) codeWindow(now step, width int) display.Code {
	at, ok := s.lines[now.in]
	if !ok {
		at.printed = s.list.Print(s.list.Funcs[0])
	}
	lines := at.printed.Lines
	return window(0, len(lines)-1, at.index, codeHeight, func(i int) display.Line { return codeText(lines[i], width) })
}
