package syntax

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/adrepl/adrepl/ir"
)

func (p *parser) fail(span ir.Span, message, help string) {
	panic(failure{&ir.Error{Span: span, Message: message, Help: help}})
}

// failUnlessHabit fails in either case, but prefers the words for a known habit.
func (p *parser) failUnlessHabit(span ir.Span, message, help string) {
	if known, mend, ok := recognise(p.scanner.text, p.tok.start); ok {
		message, help = known, mend
	}
	p.fail(span, message, help)
}

// expected fails at the next token, with the best account it can give.
func (p *parser) expected(what string) {
	span := p.spanOf(p.tok)
	p.blameFloorDivision()
	switch {
	case p.tok.kind == tEOF:
		p.unfinished = true
		if len(p.open) > 0 {
			opener := p.open[len(p.open)-1]
			p.fail(p.spanOf(opener), fmt.Sprintf("this `%s` is never closed", opener.text), fmt.Sprintf("add the missing `%s`", p.closer()))
		}
		p.fail(p.span(p.prev.end, p.prev.end), fmt.Sprintf("expected %s, but the input ends here", what), "")
	case p.tok.kind == tIllegal && p.tok.text != "":
		p.unfinished = p.tok.text == unclosedComment
		p.failUnlessHabit(p.span(p.tok.start, min(p.tok.end, lineEnd(p.scanner.text, p.tok.start))), p.tok.text, "")
	case p.tok.kind == tIllegal:
		p.failUnlessHabit(span, describeCharacter(span.Text())+" has no meaning here", "")
	case p.tok.closes() && len(p.open) == 0 && (what == "an expression" && p.tok.start == p.entryStart || p.prev.endsOperand()):
		p.failUnlessHabit(span, fmt.Sprintf("this `%s` closes nothing", p.tok.text), "remove it")
	}
	p.failUnlessHabit(span, fmt.Sprintf("expected %s, but found `%s`", what, excerpt(span.Text())), p.bracketHelp(what))
}

func (p *parser) bracketHelp(what string) string {
	if what == "`{`" {
		return "a body always stands in braces: `{ … }`"
	}
	if len(p.open) == 0 || !strings.HasSuffix(what, "`"+p.closer()+"`") {
		return ""
	}
	if !p.tok.startsLine && !p.tok.closes() && !p.tok.is(";") {
		return ""
	}
	opener := p.open[len(p.open)-1]
	line, column := p.spanOf(opener).Position()
	return fmt.Sprintf("the `%s` at line %d, column %d is still open", opener.text, line, column)
}

// missingSemicolon fails after a statement in a block that nothing ended.
func (p *parser) missingSemicolon() {
	p.blameFloorDivision()
	if p.tok.kind == tEOF || p.tok.kind == tIllegal || !p.tok.startsLine && !p.tok.is("}") {
		p.expected("`;` or `}`")
	}
	help := "add `;`: inside { } a line break does not end a statement"
	if p.indentAt(p.tok.start) == 0 && Depth(p.scanner.text[p.entryStart:]) > 0 {
		help = fmt.Sprintf("add `;`, or the `}` that is missing for the `{` on line %d", p.spanOf(p.open[len(p.open)-1]).Line())
	}
	p.failUnlessHabit(p.span(p.prev.end, p.prev.end), "this statement needs a `;` after it", help)
}

func describeCharacter(text string) string {
	r, _ := utf8.DecodeRuneInString(text)
	if unicode.IsGraphic(r) && !unicode.IsMark(r) && r != utf8.RuneError {
		return "`" + text + "`"
	}
	return fmt.Sprintf("the character %U", r)
}

// excerpt shortens source text for a message.
func excerpt(text string) string {
	const most = 40
	count := 0
	for i, r := range text {
		if count++; count > most || unicode.IsControl(r) {
			return text[:i] + "…"
		}
	}
	return text
}

// divisorComment matches a comment that is only a whole number, name or length,
// and perhaps more arithmetic. Prose has two words in a row, and does not match.
var divisorComment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^// ?(\(*(\d+|len\(\w+\)|\pL[\pL\d_]*))(?: *(?:[-+*/%]|\*\*|[=<>!]=|[<>]) *[\w(]+|[)\]])* *[;{,]? *(?:$|//)`)
})

// warnOfFloorDivision looks, after an operand, for Python's `n // 2`.
func (p *parser) warnOfFloorDivision() {
	gap := p.scanner.text[p.prev.end:p.tok.start]
	comment := strings.TrimLeft(gap, " \t")
	if !strings.HasPrefix(comment, "//") || p.prev.is("}") || p.prev.kind == tString {
		return
	}
	match := divisorComment().FindStringSubmatch(comment[:lineEnd(comment, 0)])
	if match == nil || p.prev.kind == tNumber && strings.ContainsAny(p.prev.text, ".e") {
		return
	}
	divisor := match[2]
	isName := !isDigit(rune(divisor[0])) && !strings.HasPrefix(divisor, "len(")
	if isName && (!p.names[divisor] || p.prev.kind == tNumber) || divisor == "0" || divisor == "1" {
		return
	}
	start := p.tok.start - len(comment)
	if last := len(p.warnings) - 1; last >= 0 && p.warnings[last].Span.Start == start {
		return
	}
	span := p.span(start, start+strings.Index(comment, match[1])+len(match[1]))
	p.warnings = append(p.warnings, &ir.Error{
		Span:    span,
		Message: fmt.Sprintf("`%s` is a comment", excerpt(span.Text())),
		Help:    "divide with `/`, which truncates integers",
	})
}

// blameFloorDivision makes that warning the error, if its comment hid what is missing.
func (p *parser) blameFloorDivision() {
	if last := len(p.warnings) - 1; last >= 0 && p.warnings[last].Span.Start >= p.prev.end {
		warning := p.warnings[last]
		if strings.ContainsAny(p.source.Text[warning.Span.End:lineEnd(p.source.Text, warning.Span.End)], ";{)],") {
			panic(failure{warning})
		}
	}
}

// Chain links copies of some errors, and gives the first.
func Chain(errors []*ir.Error) (first *ir.Error) {
	for _, e := range slices.Backward(errors) {
		first = &ir.Error{Span: e.Span, Message: e.Message, Help: e.Help, Next: first}
	}
	return first
}
