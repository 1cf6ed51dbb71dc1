package view

import (
	"fmt"
	"iter"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

const maxSourceLines = 40

// sources gives each line of the user's text a key, so that pointing at an instruction can light it.
type sources map[*ir.Source]int

func (s sources) key(source *ir.Source, line int) string {
	if _, ok := s[source]; !ok {
		s[source] = len(s)
	}
	return fmt.Sprintf("source%d-%d", s[source], line)
}

// link makes links light the line that span starts on.
func (s sources) link(links *display.Links, span ir.Span) {
	if span.IsUsers() {
		line := span.Line()
		links.At = span
		links.Lights = append(links.Lights, s.key(span.Source, line))
		links.Tooltip = fmt.Sprintf("line %d: %s", line, excerpt(span))
	}
}

// excerpt is the start of a span's text.
func excerpt(span ir.Span) string {
	const width = 48
	text := span.Text()
	first, _, _ := strings.Cut(text[:min(len(text), 4*width)], "\n")
	if strings.HasSuffix(first, "{") {
		first += " … }"
	}
	return display.Shorten(first, width)
}

// pane shows the text of f in a notebook, where it can be lit.
func (s sources) pane(f *ir.Func) display.NotebookOnly {
	if !f.Span.IsUsers() {
		return nil
	}
	source, last := f.Span.Source, ir.Span{Source: f.Span.Source, Start: f.Span.End}.Line()
	var lines display.Code
	for at := range linesOf(f.Span) {
		n := at.Line()
		number := fmt.Sprintf("%*d  ", len(fmt.Sprint(last)), n)
		line := display.NewLine(clip([]display.Span{display.Faint.Of(number), display.Plain.Of(source.Line(n))})...)
		line.Is, line.At = []string{s.key(source, n)}, at
		lines = append(lines, line)
	}
	return display.NotebookOnly{shorten(lines, maxSourceLines)}
}

// linesOf visits a place on each line of a span of the user's.
func linesOf(whole ir.Span) iter.Seq[ir.Span] {
	return func(visit func(ir.Span) bool) {
		for at := whole; at.IsUsers() && visit(at); {
			_, rest, _ := strings.Cut(at.Text(), "\n")
			if at.Start = at.End - len(rest); rest == "" {
				return
			}
		}
	}
}

// Source is text in the language, with its keywords and its use of the tape picked out.
func Source(text string) display.Code {
	lines := display.Code{{}}
	add := func(style display.Style, text string) {
		for i, part := range strings.Split(text, "\n") {
			if i > 0 {
				lines = append(lines, display.Line{})
			}
			last := &lines[len(lines)-1]
			last.Spans = append(last.Spans, style.Of(part))
		}
	}
	text, end := strings.TrimRight(text, "\n"), 0
	for _, piece := range syntax.Classify(text) {
		word, style := text[piece.Start:piece.End], display.Plain
		switch {
		case piece.Class == syntax.ClassKeyword || piece.Class == syntax.ClassAttribute:
			style = display.Strong
		case piece.Class == syntax.ClassComment:
			style = display.Faint
		case (word == "push" || word == "pop") && !strings.HasSuffix(text[:piece.Start], "."):
			style = display.Tape
		}
		add(display.Plain, text[end:piece.Start])
		add(style, word)
		end = piece.End
	}
	add(display.Plain, text[end:])
	return lines
}
