package format

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fatih/color"
	"github.com/rivo/uniseg"

	"github.com/adrepl/adrepl/ir"
)

// A Severity is the word before a message.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

const (
	quotedColumns  = 100 // of a source line
	leadingColumns = 40  // kept before the caret when a line is clipped
	messageColumns = 1000
	shownCalls     = 8
)

// Report writes a message with its place, source line, caret and mend:
//
//	fit.ad:2:1: error: grad needs one float, but f returns [f64]
//	  grad(f)(1.0)
//	  ^^^^^^^
//	  help: use jacobian(f), or sum the result
func Report(severity Severity, e *ir.Error, colour bool) string {
	paint := func(text string, attributes ...color.Attribute) string {
		if !colour {
			return text
		}
		c := color.New(attributes...)
		c.EnableColor()
		return c.Sprint(text)
	}
	hue := map[Severity]color.Attribute{Error: color.FgRed, Warning: color.FgMagenta, Note: color.FgCyan}[severity]
	text := paint(string(severity)+":", hue, color.Bold) + " " + paint(sentence(e.Message), color.Bold)
	if e.Span.IsUsers() {
		before, marked, after := excerpt(e.Span)
		carets := strings.Repeat("^", max(1, uniseg.StringWidth(marked)))
		text = Tame(e.Span.String()) + ": " + text +
			"\n  " + before + marked + after +
			"\n  " + strings.Repeat(" ", uniseg.StringWidth(before)) + paint(carets, hue, color.Bold)
	}
	if e.Help != "" {
		text += "\n  " + paint("help:", color.FgCyan) + " " + sentence(e.Help)
	}
	var calls []*ir.Call
	for call := e.Within; call != nil; call = call.Outer {
		calls = append(calls, call)
	}
	for i, call := range calls {
		switch left := len(calls) - shownCalls; {
		case left <= 1 || i < shownCalls-1 || i == len(calls)-1:
			text += "\n  " + paint(callText(call), color.Faint)
		case i == shownCalls-1:
			text += "\n  " + paint("… "+Count(left)+" more calls", color.Faint)
		}
	}
	return text
}

func callText(call *ir.Call) string {
	text := "in " + call.Name + ", called at " + call.At.String()
	if call.Times > 1 {
		text += " (" + Count(call.Times) + " deep)"
	}
	return Clip(Tame(text), quotedColumns)
}

func sentence(text string) string {
	return strings.ReplaceAll(Clip(Tame(text), messageColumns), "\n", "\n  ")
}

// excerpt gives the line on which span starts, clipped around the span.
func excerpt(span ir.Span) (before, marked, after string) {
	const reach = 4 * quotedColumns * utf8.UTFMax // bounds the work on a line of megabytes
	text := span.Source.Text
	start := strings.LastIndexByte(text[:span.Start], '\n') + 1
	line, _, _ := strings.Cut(text[span.Start:min(len(text), span.Start+reach)], "\n")
	end := min(max(span.End-span.Start, 0), len(line))
	visible := func(s string) string { return Tame(strings.ReplaceAll(s, "\t", "    ")) }

	before = strings.TrimLeft(visible(text[max(start, span.Start-reach):span.Start]), " ")
	marked, after = visible(line[:end]), visible(strings.TrimRight(line[end:], " \t"))
	if uniseg.StringWidth(before+marked+after) <= quotedColumns {
		return before, marked, after
	}
	if excess := uniseg.StringWidth(before) - leadingColumns; excess > 1 {
		before = ellipsis + before[prefixLength(before, excess):]
	}
	room := quotedColumns - uniseg.StringWidth(before)
	if uniseg.StringWidth(marked) >= room {
		return before, marked[:prefixLength(marked, room-1)], ellipsis
	}
	return before, marked, Clip(after, room-uniseg.StringWidth(marked))
}

// Clip shortens text to a number of columns, of which the last is then an ellipsis.
func Clip(text string, columns int) string {
	if prefixLength(text, columns) == len(text) {
		return text
	}
	return text[:prefixLength(text, columns-1)] + ellipsis
}

// prefixLength counts the bytes of text that fit in a number of columns.
func prefixLength(text string, columns int) int {
	rest, state := text, -1
	for rest != "" {
		_, next, width, nextState := uniseg.FirstGraphemeClusterInString(rest, state)
		if columns -= width; columns < 0 {
			break
		}
		rest, state = next, nextState
	}
	return len(text) - len(rest)
}

// Tame replaces what would command a terminal, or reorder its text, with a
// visible sign. It keeps tabs and line breaks.
func Tame(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r < ' ':
			return '␀' + r
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
