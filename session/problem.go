package session

import (
	"strings"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/ir"
)

// A Problem is an error, a warning or a note, with its place.
type Problem struct {
	Message string
	Help    string // how to mend it, or empty

	// Source is the name of the input or the file that holds the place. It is
	// empty for a problem that has no place.
	Source string
	// InInput says that the place is in the text that Eval was just given, and
	// not in an earlier input or in a loaded file.
	InInput bool
	At      Range
}

// A Range is the text from Start up to End.
type Range struct{ Start, End Position }

// A Position is a place in a text.
type Position struct {
	// Line and Column count from 1. Line includes Input.LinesBefore, and Column counts code points.
	Line, Column int
	// Offset counts the bytes before, with the text in UTF-8 and each line end as one byte.
	Offset int
}

// Error is the first line of the message.
func (p *Problem) Error() string {
	line, _, _ := strings.Cut(p.Message, "\n")
	return line
}

func (e *evaluation) problem(fault *ir.Error) *Problem {
	p := &Problem{Message: format.Tame(fault.Message), Help: format.Tame(fault.Help)}
	if at := fault.Span; at.IsUsers() {
		p.Source, p.InInput, p.At = at.Source.Name, at.Source == e.input, rangeOf(at)
	}
	return p
}

func rangeOf(span ir.Span) Range {
	return Range{positionOf(span.Source, span.Start), positionOf(span.Source, span.End)}
}

func positionOf(source *ir.Source, offset int) Position {
	line, column := ir.Span{Source: source, Start: offset}.Position()
	return Position{line, column, offset}
}
