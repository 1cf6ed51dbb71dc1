package ir

import (
	"fmt"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

// A Source is one input: a file, a cell or what was typed at a prompt.
type Source struct {
	Name    string
	Text    string // decoded, with \n line ends
	Prelude bool   // the built-ins' own text, which an error never points at
	// LinesBefore is how many lines of its stream came before Text. Line numbers count them.
	LinesBefore int

	index      sync.Once
	lineStarts []int
}

// A Span is the bytes Start..End of a Source. The zero Span is nowhere.
type Span struct {
	Source     *Source
	Start, End int
}

// IsUsers reports whether the span lies in text that the user wrote.
func (s Span) IsUsers() bool { return s.Source != nil && !s.Source.Prelude }

// Or is s if the user wrote it, else the fallback.
func (s Span) Or(fallback Span) Span {
	if s.IsUsers() || fallback.Source == nil {
		return s
	}
	return fallback
}

// To extends s to the end of last.
func (s Span) To(last Span) Span { return Span{s.Source, s.Start, max(s.End, last.End)} }

// Text is the source text that the span covers.
func (s Span) Text() string {
	if s.Source == nil {
		return ""
	}
	return s.Source.Text[s.Start:s.End]
}

// Position is where the span starts, from 1. Columns count code points.
func (s Span) Position() (line, column int) {
	if s.Source == nil {
		return 0, 0
	}
	starts := s.Source.starts()
	line = sort.SearchInts(starts, s.Start+1)
	return s.Source.LinesBefore + line, 1 + utf8.RuneCountInString(s.Source.Text[starts[line-1]:s.Start])
}

// Line is the number of the line where the span starts.
func (s Span) Line() int {
	if s.Source == nil {
		return 0
	}
	return s.Source.LinesBefore + sort.SearchInts(s.Source.starts(), s.Start+1)
}

func (s Span) String() string {
	if s.Source == nil {
		return "?"
	}
	line, column := s.Position()
	return fmt.Sprintf("%s:%d:%d", s.Source.Name, line, column)
}

// Line is the text of the line numbered n, without its end.
func (s *Source) Line(n int) string {
	text, _, _ := strings.Cut(s.Text[s.starts()[n-1-s.LinesBefore]:], "\n")
	return text
}

func (s *Source) starts() []int {
	s.index.Do(func() {
		s.lineStarts = []int{0}
		for i := range len(s.Text) {
			if s.Text[i] == '\n' {
				s.lineStarts = append(s.lineStarts, i+1)
			}
		}
	})
	return s.lineStarts
}

// An Error is a fault in the user's program, or a warning about it. Any other
// error that leaves the compiler is an interrupt or our own bug.
type Error struct {
	Span    Span
	Message string
	Help    string // the mend, where there is one
	// Next is a further error that was found in the same function or input, or nil.
	Next *Error
	// Within is the innermost call that was under way, if a run failed.
	Within *Call
	// Cause is that of the assertion that failed, if it has one.
	Cause error
}

// Unwrap gives the cause, for errors.Is.
func (e *Error) Unwrap() error { return e.Cause }

// A Call is one that was under way, or several from one place in a recursion.
type Call struct {
	Name  string // of the function
	At    Span
	Times int
	Outer *Call // that this one was made within, or nil
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s", e.Span, e.Message) }

// All lists e and the errors that follow it.
func (e *Error) All() (all []*Error) {
	for ; e != nil; e = e.Next {
		all = append(all, e)
	}
	return all
}
