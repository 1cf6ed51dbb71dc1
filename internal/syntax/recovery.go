package syntax

// After a fault the parser looks for the next statement or entry, so that one run
// reports all the syntax errors of an input. Where the brackets leave that in doubt
// it skips more, since an error that is not there is worse than one left for later.

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

const maxErrors = 20

// recovering parses a statement or an entry. If that fails, and resume finds a
// place to go on from, it records the fault and reports false.
func (p *parser) recovering(parse func(), resume func(start, fault token) (pos int, ok bool)) (parsed bool) {
	start, open, nesting, mode := p.tok, len(p.open), p.nesting, p.mode
	defer func() {
		if parsed || !p.recovers || p.unfinished || len(p.errors) >= maxErrors {
			return
		}
		thrown := recover()
		failed, _ := thrown.(failure)
		problem, isFault := failed.err.(*ir.Error)
		pos, found := resume(start, p.tok)
		if !isFault || !found {
			panic(thrown)
		}
		p.errors = append(p.errors, problem)
		p.open, p.nesting, p.mode, p.fn = p.open[:open], nesting, mode, nil
		p.scanner.pos, p.tok = pos, token{start: pos, end: pos}
		p.advance()
	}()
	parse()
	return true
}

// nextStatement finds the end of a faulty statement, if its brackets match.
func (p *parser) nextStatement(start, fault token) (pos int, ok bool) {
	var open []token
	s, last := scanner{text: p.scanner.text, pos: start.start}, token{}
	for t := s.next(); t.kind != tEOF; last, t = t, s.next() {
		passed := t.start >= fault.start && t.start > start.start
		switch {
		case t.startsLine && p.indentAt(t.start) == 0 && !t.closes() && p.indentAt(start.start) > 0:
			return 0, false // a } is missing
		case len(open) == 0 && t.is("}"):
			return last.end, passed
		case len(open) == 0 && passed && t.startsLine && (last.is("}") && !t.is("else") || t.start == fault.start && last.endsOperand()):
			return last.end, true
		case t.is(";") && t.start >= fault.start && !start.is("for") && !slices.ContainsFunc(open, func(t token) bool { return !t.is("(") }):
			return t.end, len(open) == 0 || Depth(p.scanner.text[start.start:lineEnd(p.scanner.text, t.start)]) > 0
		case t.opens():
			open = append(open, t)
		case t.closes() && (len(open) == 0 || closerOf(open[len(open)-1]) != t.text):
			return 0, false
		case t.closes():
			open = open[:len(open)-1]
		}
	}
	return 0, false
}

// nextEntry finds the next line that is indented no further than a faulty entry, and surely starts another.
func (p *parser) nextEntry(start, fault token) (pos int, ok bool) {
	s, last, depth := scanner{text: p.scanner.text, pos: start.start}, token{}, 0
	for t := s.next(); t.kind != tEOF; last, t = t, s.next() {
		if t.startsLine && t.start >= fault.start && t.start > start.start && p.indentAt(t.start) <= p.indentAt(start.start) {
			isItem := t.is("fn") || t.is("struct") || t.isWord("impl") || t.isWord("enum")
			if isItem || depth <= 0 && !t.closes() && !t.is("else") && !t.is("{") && !t.joins() && !last.joins() {
				return last.end, true
			}
		}
		if t.opens() {
			depth++
		} else if t.closes() {
			depth--
		}
	}
	return 0, false
}
