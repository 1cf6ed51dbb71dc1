package display

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Printable is text in which nothing can move a cursor or reorder a line:
// control characters are written as escapes, and a tab as spaces.
func Printable(text string) string {
	if isPlain(text) {
		return text
	}
	isUnsafe := func(r rune) bool {
		return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == 0xFFFE || r == 0xFFFF
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			safe.WriteString("    ")
		case isUnsafe(r):
			fmt.Fprintf(&safe, `\u{%x}`, r)
		default:
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Width is the number of terminal cells that text takes.
func Width(text string) int {
	if isPlain(text) {
		return len(text)
	}
	return uniseg.StringWidth(Printable(text))
}

// isPlain reports whether text is printable ASCII. Most is, and Unicode's tables are slow.
func isPlain(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// Shorten cuts text to a width, and ends it with … if it was longer.
func Shorten(text string, width int) string {
	if len(text) <= width || Width(text) <= width {
		return text
	}
	head, _ := cutAt(Printable(text), width-1)
	return strings.TrimRight(head, " ") + "…"
}

// cutAt splits text after the most whole characters that fit the width, and at least one.
func cutAt(text string, width int) (head, rest string) {
	rest = text
	for used, state := 0, -1; rest != ""; {
		_, after, cells, next := uniseg.FirstGraphemeClusterInString(rest, state)
		if used += cells; used > width && len(rest) < len(text) {
			break
		}
		rest, state = after, next
	}
	return text[:len(text)-len(rest)], rest
}

// SpansWidth is the Width of spans.
func SpansWidth(spans []Span) (width int) {
	for _, span := range spans {
		width += Width(span.Text)
	}
	return width
}

func spaces(n int) Span { return Plain.Of(strings.Repeat(" ", max(n, 0))) }

// merged is spans made printable, with neighbours of one style joined.
func merged(spans []Span) []Span {
	var out []Span
	for start := 0; start < len(spans); {
		style := spans[start].Style
		var text strings.Builder
		for ; start < len(spans) && spans[start].Style == style; start++ {
			text.WriteString(spans[start].Text)
		}
		if style == drawn {
			out = append(out, style.Of(text.String()))
		} else if text.Len() > 0 {
			out = append(out, style.Of(Printable(text.String())))
		}
	}
	return out
}

// Wrap breaks spans into lines at spaces, or within a word that is wider than a line.
func Wrap(spans []Span, width int) [][]Span {
	if SpansWidth(spans) <= width {
		return [][]Span{spans}
	}
	return wrapFrom(spans, width, 0)
}

// wrapFrom is Wrap where the first line starts at another column, which may be negative.
func wrapFrom(spans []Span, width, used int) [][]Span {
	var lines [][]Span
	var line []Span
	newLine := func() { lines, line, used = append(lines, trimRight(line)), nil, 0 }
	for _, word := range words(merged(spans)) {
		if line != nil && used+SpansWidth(trimRight(word)) > width {
			newLine()
		}
		for _, span := range word {
			for {
				head, rest := cutAt(span.Text, width-used)
				if strings.TrimLeft(rest, " ") == "" {
					break
				}
				line, span.Text = append(line, span.Style.Of(head)), rest
				newLine()
			}
			line, used = append(line, span), used+Width(span.Text)
		}
	}
	return append(lines, line)
}

// words splits spans after each space but that of x: f64. A word may change style.
func words(spans []Span) [][]Span {
	var all [][]Span
	var word []Span
	for _, span := range spans {
		for piece := range strings.SplitAfterSeq(span.Text, " ") {
			if piece != "" {
				word = append(word, span.Style.Of(piece))
			}
			if strings.HasSuffix(piece, " ") && !strings.HasSuffix(piece, ": ") {
				all, word = append(all, word), nil
			}
		}
	}
	return append(all, word)
}

// trimRight is spans without the spaces at their end.
func trimRight(spans []Span) []Span {
	for n := len(spans); n > 0; n-- {
		if text := strings.TrimRight(spans[n-1].Text, " "); text != "" {
			return append(spans[:n-1:n-1], spans[n-1].Style.Of(text))
		}
	}
	return nil
}

// Clip cuts spans to a width, and ends them with … if they were longer.
func Clip(spans []Span, width int) []Span {
	for i, span := range spans {
		if width -= Width(span.Text); width < 0 || width == 0 && i < len(spans)-1 {
			rest := Width(span.Text) + width
			if rest < 2 {
				return append(spans[:i:i], Plain.Of("…"))
			}
			return append(spans[:i:i], span.Style.Of(Shorten(span.Text+"…", rest)))
		}
	}
	return spans
}
