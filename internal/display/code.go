package display

import (
	"fmt"

	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

// IRLine is a printed line of IR, in colour, with its indent and its note.
func IRLine(line listing.Line) Line {
	spans := []Span{Plain.Of(line.Indent())}
	for _, token := range line.Tokens {
		spans = append(spans, tokenStyle(token).Of(token.Text))
	}
	return Line{Spans: spans, Note: line.Note, Links: Links{At: line.Span()}}
}

func tokenStyle(token listing.Token) Style {
	switch token.Class {
	case listing.KeywordToken:
		return Strong
	case listing.ValueToken:
		return ValueStyle(token.Value)
	case listing.TapeToken:
		return Tape
	case listing.OutOfScopeToken:
		return OutOfScope
	case listing.CommentToken:
		return Faint
	}
	return Plain
}

// ValueStyle is the style of a value's name.
func ValueStyle(v *ir.Value) Style {
	switch {
	case v == nil:
		return OutOfScope
	case v.Type.Kind == ir.Tape || v.InTape:
		return Tape
	}
	return RoleStyle(v.Role)
}

// Count is a number with its noun: 1 line, 2 lines.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
