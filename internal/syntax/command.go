package syntax

import (
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// command parses a command, or gives nil if the entry is none.
func (p *parser) command() *Command {
	start, text := p.tok.start, p.scanner.text
	if p.tok.kind == tName || p.tok.kind == tKeyword {
		// IPython's `name?`.
		if p.peek(1).is("?") && p.peek(1).start == p.tok.end && (p.peek(2).startsLine || p.peek(2).kind == tEOF) {
			topic := p.spanOf(p.advance())
			p.advance()
			return At(p.from(start), &Command{Name: "help", Rest: topic})
		}
	}
	name, restStart, ok := commandHead(text, p.tok)
	if !ok {
		return nil
	}
	rest, unclosed := commandRest(text, name, restStart)
	if unclosed.kind != tEOF {
		p.unfinished = true
		p.fail(p.spanOf(unclosed), "this `"+unclosed.text+"` is never closed", "")
	}
	p.tok = token{kind: tName, start: start, end: rest.End}
	p.scanner.pos = rest.End
	p.advance()
	return At(p.from(start), &Command{Name: name, Rest: p.span(rest.Start, rest.End)})
}

// commandHead reads the name of the command that starts at sign, if one does.
func commandHead(text string, sign token) (name string, end int, ok bool) {
	s := scanner{text: text, pos: sign.end}
	switch {
	case sign.is("?"):
		s.take(func(r rune) bool { return r == '?' })
		return "help", s.pos, true
	case sign.is(":") && s.runeAt(s.pos) == '?':
		return "help", s.pos + 1, true
	case (sign.is(":") || sign.is("%")) && IsNameStart(s.runeAt(s.pos)):
		s.take(IsNamePart)
		if s.runeAt(s.pos) == '!' {
			s.pos++
		}
		return text[sign.end:s.pos], s.pos, true
	}
	return "", 0, false
}

// commandRest finds a command's arguments: up to the end of the line, or of the
// line where its brackets close. If one never does, that is unclosed.
func commandRest(text, name string, start int) (rest Piece, unclosed token) {
	line := text[start:lineEnd(text, start)]
	trimmed := strings.TrimLeft(line, " \t")
	if trimmed != "" {
		start += len(line) - len(trimmed)
	}
	rest = Piece{Start: start, End: start}
	if name == "help" || name == "load" || name == "save" || name == "save!" {
		// A topic or path is not code: its brackets and slashes mean nothing.
		trimmed, _, _ = strings.Cut(trimmed, " //")
		if !strings.HasPrefix(trimmed, "// ") {
			rest.End += len(strings.TrimRight(trimmed, " \t"))
		}
		return rest, token{}
	}
	var open []token
	for s := (scanner{text: text, pos: start}); ; {
		t := s.next()
		switch {
		case len(open) == 0 && (t.kind == tEOF || t.startsLine):
			return rest, token{}
		case t.kind == tEOF:
			return rest, open[len(open)-1]
		case t.opens():
			open = append(open, t)
		case t.closes() && len(open) > 0:
			open = open[:len(open)-1]
		}
		rest.End = t.end
	}
}

// Words splits a command's Rest at the spaces outside brackets and strings.
func Words(span ir.Span) []ir.Span {
	if span.Source == nil {
		return nil
	}
	var words []ir.Span
	s := scanner{text: span.Source.Text[:span.End], pos: span.Start}
	depth := 0
	for t := s.next(); t.kind != tEOF; t = s.next() {
		if last := len(words) - 1; last >= 0 && (depth > 0 || words[last].End == t.start) {
			words[last].End = t.end
		} else {
			words = append(words, ir.Span{Source: span.Source, Start: t.start, End: t.end})
		}
		if t.opens() {
			depth++
		} else if t.closes() {
			depth = max(0, depth-1)
		}
	}
	return words
}
