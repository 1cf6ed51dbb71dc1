package syntax

// Python's comprehensions and slices are parsed whole, only to say how they are written here.

import (
	"fmt"
	"strings"
)

// refuseComprehension fails if a `for` follows elem, which is the last thing parsed inside a bracket.
func (p *parser) refuseComprehension(elem Expr) {
	if !p.tok.is("for") || !p.peek(2).is("in") && !p.peek(2).is(",") && !p.peek(1).is("(") {
		return
	}
	opener, isWhole := p.open[len(p.open)-1], p.open[len(p.open)-1].is("[")
	p.advance()
	start := p.tok.start
	p.pattern()
	names := p.from(start).Text()
	for p.accept(",") {
		p.pattern()
		names = "(" + p.from(start).Text() + ")"
	}
	p.expect("in")
	source := p.expr()
	items, count := source.Span().Text(), ""
	if call, ok := source.(*Call); ok && len(call.Args) == 1 && !call.Method && call.Fun.Span().Text() == "range" {
		count = call.Args[0].Span().Text()
		items = "(0.." + count + ")"
	} else if _, ok := source.(*Range); ok && !IsParenthesised(source) {
		items = "(" + items + ")"
	}
	function := fmt.Sprintf("|%s| %s", names, elem.Span().Text())
	mend := fmt.Sprintf("map(%s, %s)", items, function)
	if p.accept("if") {
		if _, loose := source.(*Binary); loose && !IsParenthesised(source) {
			items = "(" + items + ")"
		}
		mend = fmt.Sprintf("%s.filter(|%s| %s).map(%s)", items, names, p.expr().Span().Text(), function)
	} else if count != "" {
		mend = fmt.Sprintf("array(%s, %s)", count, function)
	}
	at, help := p.from(elem.Span().Start), "write `"+mend+"`"
	if !p.tok.closes() || strings.Contains(mend, "\n") {
		help = "write `map(a, |x| …)` for each `for`"
	} else if isWhole {
		at = p.span(opener.start, p.tok.end)
	}
	p.fail(at, "there are no comprehensions", help)
}

// refuseColons fails if the brackets after array, which have just been opened, hold a slice with a colon.
func (p *parser) refuseColons(array Expr) {
	if !p.tok.is(":") && !p.tok.is("::") {
		return
	}
	opener := p.open[len(p.open)-1]
	p.scanner.pos, p.tok = opener.end, opener
	p.advance()
	var axes []string
	for more := true; more; more = p.accept(",") {
		axis := p.pythonBound(array, len(axes))
		if p.accept(":") {
			axis += ".." + p.pythonBound(array, len(axes))
		}
		if p.tok.is(":") || p.tok.is("::") {
			p.fail(p.spanOf(p.tok), "a slice has no step", "write `a.rev()` to reverse an array, or `a[i..j].step_by(k)`")
		}
		axes = append(axes, axis)
	}
	mend := strings.Join(axes, ", ")
	help := "write `" + array.Span().Text() + "[" + mend + "]`"
	if !p.tok.is("]") || strings.Contains(mend, "…") {
		help = "write `a[i..j]`, which runs from i up to but not including j; indices start at 0, and the end is `len(a)`"
	}
	p.fail(p.span(array.Span().Start, p.tok.end), "a slice is written with `..`", help)
}

// pythonBound parses an index or a bound, if there is one, and writes it as it would be here: "…" if that is not known.
func (p *parser) pythonBound(array Expr, axis int) string {
	if !p.tok.startsOperand() {
		return ""
	}
	x := p.binary(nil, precOr)
	text, fromEnd := x.Span().Text(), false
	Walk(x, func(n Node) bool {
		name, ok := n.(*Name)
		fromEnd = fromEnd || ok && name.Name == "end" && !p.names["end"]
		return true
	})
	minus, isNegative := x.(*Unary)
	switch {
	case fromEnd, isNegative && axis > 0:
		return "…"
	case isNegative:
		return fmt.Sprintf("len(%s) - %s", array.Span().Text(), minus.X.Span().Text())
	}
	return text
}
