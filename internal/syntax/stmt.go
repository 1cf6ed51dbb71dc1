package syntax

import "fmt"

// statement parses a statement without its semicolon. It is closed if it ends
// in a brace, and so needs none. It is nil if it means nothing here, as `use` does.
func (p *parser) statement() (s Stmt, closed bool) {
	start, doc := p.tok.start, p.tok.doc
	attrs := p.attributes()
	if doc == "" {
		doc = p.tok.doc
	}
	p.visibility()
	switch {
	case p.tok.kind == tEOF && len(attrs) == 0 && p.prev.is("]"):
		p.expected("an item after the attribute")
	case p.atFunction():
		return p.function(start, doc, attrs, true), true
	case len(attrs) > 0:
		loop := p.loop(attrs)
		return At(p.from(start), &ExprStmt{X: loop}), true
	case p.tok.is("struct"), p.atItem("enum"), p.atItem("type"), p.atItem("trait"), p.atImpl():
		item := p.item(doc)
		return At(p.from(start), item), true
	case p.atUse():
		p.skipUse()
		return nil, false
	case p.tok.is("let"), p.tok.is("const"), p.atItem("static") && p.peek(2).is(":"):
		let := p.let()
		let.Doc = doc
		return At(p.from(start), let), false
	case p.tok.is("{"), p.tok.is("if"), p.atLoop(), p.atMatch():
		x := p.primary()
		if closed = !p.extendsBlock(x); !closed {
			x = p.exprFrom(x)
		}
		return At(p.from(start), &ExprStmt{X: x}), closed
	case p.tok.is("-") && p.peek(1).is("-") && p.peek(3).is(";"):
		p.expected("a statement") // --i;
	}
	x := p.expr()
	if assign := p.assignment(start, x); assign != nil {
		return assign, false
	}
	return At(p.from(start), &ExprStmt{X: x}), false
}

// extendsBlock reports whether the next token makes x, a block, `if` or loop at
// the start of a statement, the operand of more. Rust would end the statement
// and read `if c { a } else { b } * y` as `*y`, which nobody means.
func (p *parser) extendsBlock(x Expr) bool {
	if !p.tok.joins() || !p.goesOn() || !givesValue(x) {
		return false
	}
	switch {
	case p.lineEnds && !p.tok.is("|"):
		return true
	case p.tok.is("*"):
		return p.spaceFollows()
	case p.tok.isPrefix():
		return p.spaceFollows() && !p.tok.startsLine
	}
	return true
}

func givesValue(x Expr) bool {
	switch x := x.(type) {
	case *Block:
		return x.Result != nil && givesValue(x.Result)
	case *If:
		return x.Else != nil && (givesValue(x.Then) || givesValue(x.Else))
	case *While, *For, *Return, *Break, *Continue:
		return false
	}
	return true
}

// semicolon passes the ; after s, if there is one.
func (p *parser) semicolon(s Stmt) bool {
	if !p.accept(";") {
		return false
	}
	if s, ok := s.(*ExprStmt); ok {
		s.Semicolon = p.spanOf(p.prev)
	}
	return true
}

// assignment parses the rest of an assignment to target, or gives nil if none follows.
func (p *parser) assignment(start int, target Expr) *Assign {
	op, ok := assignOp(p.tok)
	if !ok {
		return nil
	}
	if bad := notAssignable(target, op == NoOp); bad != nil {
		p.failUnlessHabit(bad.Span(), "only a variable, an element or a field can be assigned to", "to compare, write `==`")
	}
	p.advance()
	value := p.expr()
	return At(p.from(start), &Assign{Op: op, Target: target, Value: value})
}

// notAssignable gives the part of x that is no place, or nil.
func notAssignable(x Expr, unpacks bool) Expr {
	var parts []Expr
	for place := x; ; {
		switch e := place.(type) {
		case *Name:
			return nil
		case *Call: // such as *a.last_mut().unwrap(), which the checker judges
			if e.Method {
				return nil
			}
		case *Index:
			place, unpacks = e.X, false
			continue
		case *Field:
			place, unpacks = e.X, false
			continue
		case *Tuple:
			parts = e.Elems
		case *Array:
			parts = e.Elems
		}
		break
	}
	if !unpacks || parts == nil {
		return x
	}
	for _, part := range parts {
		if bad := notAssignable(part, true); bad != nil {
			return bad
		}
	}
	return nil
}

func (p *parser) block() *Block {
	start := p.tok.start
	outer := p.enter("{")
	block := &Block{}
	for !p.tok.is("}") {
		if p.accept(";") {
			continue
		}
		p.recovering(func() { p.statementOf(block) }, p.nextStatement)
	}
	p.leave(outer)
	return At(p.from(start), block)
}

func (p *parser) statementOf(block *Block) {
	s, closed := p.statement()
	ended := p.semicolon(s)
	_, isLet := s.(*Let)
	if last, ok := s.(*ExprStmt); ok && !ended && p.tok.is("}") {
		block.Result = last.X
		return
	}
	if !ended && !closed && (isLet || !p.tok.is("}")) {
		p.missingSemicolon()
	}
	if s != nil {
		block.Stmts = append(block.Stmts, s)
	}
}

func (p *parser) let() *Let {
	let := &Let{Const: !p.advance().is("let"), Pattern: p.pattern()}
	if p.accept(":") {
		let.Type = p.typ()
	}
	if p.tok.is(";") {
		if let.Const || len(p.open) == 0 {
			p.failUnlessHabit(let.Pattern.Span(), "a global needs a value from the start",
				"write `let mut x = 0.0;`, or `let x = if c { a } else { b };`")
		}
		let.Value = At(let.Pattern.Span(), &Unset{})
		return let
	}
	p.expect("=")
	let.Value = p.expr()
	if p.tok.is("else") && p.peek(1).is("{") && isRefutable(let.Pattern) {
		p.advance()
		let.Else = p.block()
	}
	return let
}

func (p *parser) name(what string) *Name {
	if p.tok.kind == tKeyword {
		p.failUnlessHabit(p.spanOf(p.tok), fmt.Sprintf("expected %s, but `%s` is a keyword", what, p.tok.text), "choose another name")
	}
	if p.tok.kind != tName {
		p.expected(what)
	}
	t := p.advance()
	return At(p.spanOf(t), &Name{Name: t.text})
}
