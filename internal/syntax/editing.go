package syntax

import (
	"context"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// A Status says whether text can be run as it stands.
type Status uint8

// The statuses.
const (
	Complete   Status = iota
	Unfinished        // more lines could complete it
	Invalid           // no further line can mend it
)

// IndentUnit is one level of indentation.
const IndentUnit = "    "

// Check tells an unfinished input from a wrong one. For an unfinished one,
// indent is the white space that its next line should start with.
func Check(text string) (status Status, indent string) {
	source := NewSource("", []byte(text))
	p := newParser(context.Background(), ir.Span{Source: source, End: len(source.Text)})
	switch err := p.run(func() { p.entries() }); {
	case p.unfinished, err == nil && p.tok.doc != "": // a /// comment awaits its item
		return Unfinished, Indent(source.Text)
	case err != nil:
		return Invalid, ""
	}
	return Complete, ""
}

// Indent gives the white space that a line after text should start with: a level
// for each line with a bracket still open, and one after an operator.
func Indent(text string) string {
	var open []int // for each bracket, the level inside it
	level := func() int {
		if len(open) == 0 {
			return 0
		}
		return open[len(open)-1]
	}
	s, lineLevel := scanner{text: text}, 0
	var last token
	for t := s.next(); t.kind != tEOF; last, t = t, s.next() {
		if t.startsLine {
			lineLevel = level()
		}
		if t.opens() {
			open = append(open, lineLevel+1)
		} else if t.closes() && len(open) > 0 {
			open = open[:len(open)-1]
			lineLevel = min(lineLevel, level())
		}
	}
	if _, assigns := assignOp(last); assigns || last.joins() {
		return strings.Repeat(IndentUnit, level()+1)
	}
	return strings.Repeat(IndentUnit, level())
}

// Depth is how many more brackets text opens than it closes.
func Depth(text string) int {
	depth := 0
	s := scanner{text: text}
	for t := s.next(); t.kind != tEOF; t = s.next() {
		if t.opens() {
			depth++
		} else if t.closes() {
			depth--
		}
	}
	return depth
}

// IsParenthesised reports whether the whole of x was written in one pair of parentheses.
func IsParenthesised(x Expr) bool {
	s := scanner{text: x.Span().Text()}
	if !s.next().is("(") {
		return false
	}
	for depth := 1; depth > 0; {
		switch t := s.next(); {
		case t.kind == tEOF:
			return false
		case t.opens():
			depth++
		case t.closes():
			depth--
		}
	}
	return s.next().kind == tEOF
}

// Continues reports whether a line goes on with a complete entry above it.
func Continues(line string) bool {
	s := scanner{text: line}
	first := s.next()
	return first.is("else") || first.start > 0 && first.joins() && !first.is("|")
}

// A Class is the kind of a piece of text, for colouring.
type Class uint8

// The classes.
const (
	ClassName Class = iota
	ClassKeyword
	ClassType
	ClassNumber
	ClassString
	ClassComment
	ClassAttribute
	ClassCommand
	ClassOperator
)

// A Piece is the bytes Start..End of a text.
type Piece struct {
	Start, End int
	Class      Class
}

// Classify splits any text, however wrong, into pieces. White space is left out.
func Classify(text string) []Piece {
	var pieces []Piece
	s, depth := scanner{text: text}, 0
	for t := s.scan(); t.kind != tEOF; t = s.scan() {
		class := classOf(t)
		if t.kind == tName && isContextualKeyword(t, s) {
			class = ClassKeyword
		}
		if _, end, ok := commandHead(text, t); ok && t.startsLine && depth == 0 {
			class, s.pos = ClassCommand, end
		} else if t.is("#") && s.runeAt(s.pos) == '[' {
			s.take(func(r rune) bool { return r != ']' && r != '\n' })
			if class = ClassAttribute; s.runeAt(s.pos) == ']' {
				s.pos++
			}
		} else if t.opens() {
			depth++
		} else if t.closes() {
			depth = max(0, depth-1)
		}
		pieces = append(pieces, Piece{t.start, s.pos, class})
	}
	return pieces
}

// isContextualKeyword guesses from the next token whether a word such as match is more than a name.
func isContextualKeyword(t token, ahead scanner) bool {
	if !slices.Contains(ContextualKeywords(), t.text) {
		return false
	}
	next := ahead.next()
	return !next.startsLine && (next.kind == tName || next.kind == tKeyword && !next.is("as") && !next.is("in") || t.text == "impl" && next.is("<"))
}

func classOf(t token) Class {
	switch {
	case t.kind == tKeyword, t.isWord("no_diff"):
		return ClassKeyword
	case t.kind == tName && IsScalarType(t.text):
		return ClassType
	case t.kind == tName, t.kind == tLabel:
		return ClassName
	case t.kind == tNumber:
		return ClassNumber
	case t.kind == tComment, t.kind == tIllegal && t.text == unclosedComment:
		return ClassComment
	case t.kind == tString, t.kind == tIllegal && t.text != "":
		return ClassString
	}
	return ClassOperator
}
