package display

import (
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// IRLine is a printed line of IR, in colour, with its indent and its note.
func IRLine(line ir.Line) Line {
	spans := []Span{Plain.Of(line.Indent())}
	for _, token := range line.Tokens {
		spans = append(spans, tokenStyle(token).Of(token.Text))
	}
	return Line{Spans: spans, Note: line.Note}
}

func tokenStyle(token ir.Token) Style {
	switch token.Class {
	case ir.KeywordToken:
		return Strong
	case ir.ValueToken:
		return ValueStyle(token.Value)
	case ir.TapeToken:
		return Tape
	case ir.OutOfScopeToken:
		return OutOfScope
	case ir.CommentToken:
		return Faint
	}
	return Plain
}

// ValueStyle is the style of a value's name.
func ValueStyle(v *ir.Value) Style {
	switch {
	case v == nil:
		return OutOfScope
	case v.Type.Kind == ir.Tape || strings.HasPrefix(v.Name, ir.StaticTapePrefix):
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
