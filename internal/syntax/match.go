package syntax

// atMatch reports whether the next word starts a match. It may also be the name
// of a variable, so in `match (a, b) { …` only a => settles it.
func (p *parser) atMatch() bool {
	if !p.tok.isWord("match") {
		return false
	}
	ahead := p.scanner
	t := ahead.next()
	switch {
	case t.startsLine || !t.startsOperand() || t.is("{"):
		return false
	case t.kind != tSign:
		return true
	}
	depth, inArms := 0, false
	for ; t.kind != tEOF; t = ahead.next() {
		switch {
		case t.opens():
			inArms = inArms || depth == 0 && t.is("{")
			depth++
		case t.closes():
			if depth--; depth < 0 || depth == 0 && inArms {
				return false
			}
		case t.is("=>"):
			return true
		case depth == 0 && (t.startsLine || t.is(",")), t.is(";") && (depth == 0 || depth == 1 && inArms):
			return false
		}
	}
	return inArms
}

func (p *parser) match() *Match {
	p.advance()
	m := &Match{X: p.header(p.expr)}
	outer := p.enter("{")
	for !p.tok.is("}") {
		start := p.tok.start
		arm := &Arm{Pattern: p.choices()}
		if p.accept("if") {
			arm.Guard = p.expr()
		}
		p.expect("=>")
		// An arm that ends in a brace needs no comma, so what follows is the next pattern.
		closed := p.tok.is("{") || p.tok.is("if") || p.atLoop() || p.atMatch()
		if !closed {
			arm.Body = p.exprOrAssignment()
		} else if arm.Body = p.primary(); p.extendsBlock(arm.Body) && !p.tok.is("|") && !p.tok.is("..=") {
			arm.Body = p.exprFrom(arm.Body)
		}
		m.Arms = append(m.Arms, At(p.from(start), arm))
		if !p.accept(",") && !closed && !p.tok.is("}") {
			p.expected("`,` or `}`")
		}
	}
	p.leave(outer)
	return m
}

// condition parses what follows if or while.
func (p *parser) condition() Expr {
	start := p.tok.start
	if !p.accept("let") {
		return p.expr()
	}
	is := &Is{Pattern: p.choices()}
	p.expect("=")
	is.X = p.binary(nil, precCompare)
	x := Expr(At(p.from(start), is))
	for p.tok.is("&&") {
		and := &Binary{Op: And, OpSpan: p.spanOf(p.advance()), X: x, Y: p.binary(nil, precCompare)}
		x = At(p.from(start), and)
	}
	return x
}

// atTry tells the ? of `x?` from that of C's `c ? a : b`.
func (p *parser) atTry() bool {
	if !p.tok.is("?") || p.tok.start != p.prev.end || len(p.open) == 0 {
		return false
	}
	next := p.peek(1)
	return next.kind == tSign || next.is("as")
}

// try parses x? as match x { Some(value) => value, None => return None }.
func (p *parser) try(x Expr) *Match {
	at := p.spanOf(p.advance())
	variant := func(name string) *Name { return At(at, &Name{Name: name, Qualifier: "Option"}) }
	some := At(at, &VariantPattern{Name: variant("Some"), Elems: []Pattern{At(at, &NamePattern{Name: "value"})}})
	return &Match{X: x, Arms: []*Arm{
		At(at, &Arm{Pattern: some, Body: At(at, &Name{Name: "value"})}),
		At(at, &Arm{Pattern: At(at, &VariantPattern{Name: variant("None")}), Body: At(at, &Return{Value: variant("None")})}),
	}}
}
