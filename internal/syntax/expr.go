package syntax

import "fmt"

func (p *parser) expr() Expr { return p.exprFrom(nil) }

// exprFrom parses an expression whose first operand, if not nil, is parsed
// already. The functions below pass that on in the same way.
func (p *parser) exprFrom(first Expr) Expr {
	x := p.binary(first, precOr)
	if !p.at("..") && !p.at("..=") {
		return x
	}
	r := &Range{Low: x, Inclusive: p.advance().is("..=")}
	if p.noStruct && p.tok.is("{") {
		p.fail(p.spanOf(p.prev), "this range has no end", "write `0..n`, or use `loop`")
	}
	r.High = p.binary(nil, precOr)
	return At(p.from(x.Span().Start), r)
}

func (p *parser) binary(first Expr, least int) Expr {
	x := p.cast(first)
	var comparison *Binary
	for {
		op, precedence := binaryOp(p.tok)
		if precedence < least || !p.goesOn() {
			return x
		}
		sign := p.advance()
		if op == Sub && p.tok.is("-") && p.tok.start == sign.end && (p.peek(1).startsLine || p.peek(1).kind == tEOF) {
			p.expected("an expression") // i--
		}
		y := p.binary(nil, precedence+1)
		b := At(p.from(x.Span().Start), &Binary{Op: op, OpSpan: p.spanOf(sign), X: x, Y: y})
		if op.IsComparison() {
			if x == Expr(comparison) {
				p.failUnlessHabit(b.OpSpan, "comparisons cannot be chained", fmt.Sprintf("write `%s && %s %s %s`",
					excerpt(x.Span().Text()), excerpt(comparison.Y.Span().Text()), op, excerpt(y.Span().Text())))
			}
			comparison = b
		}
		x = b
	}
}

func (p *parser) cast(first Expr) Expr {
	x := p.unary(first)
	for p.at("as") {
		p.advance()
		cast := &Cast{X: x, Type: p.typ()}
		At(p.from(x.Span().Start), cast)
		if p.at("**") {
			p.fail(p.spanOf(p.tok), "`**` binds tighter than `as`, so it cannot follow a cast",
				fmt.Sprintf("write `(%s) ** …`", excerpt(cast.Span().Text())))
		}
		x = cast
	}
	return x
}

func (p *parser) unary(first Expr) Expr {
	if first != nil || !p.tok.is("-") && !p.tok.is("!") && !p.tok.is("&") && !p.tok.is("*") {
		return p.power(first)
	}
	p.nest()
	defer p.unnest()
	sign := p.advance()
	var x Expr
	switch {
	case sign.is("-") && p.tok.kind == tNumber && p.tok.text == "9223372036854775808" && !p.peek(1).is("**") && !p.peek(1).is("."):
		p.advance()
		x = &Int{Value: -1 << 63}
	case sign.is("-"):
		x = &Unary{Op: Neg, X: p.unary(nil)}
	case sign.is("!"):
		x = &Unary{Op: Not, X: p.unary(nil)}
	case sign.is("&") && p.accept("mut"):
		x = &RefMut{X: p.unary(nil)}
	case sign.is("*") && (p.tok.start > sign.end || p.tok.kind == tNumber):
		// Read as *p, the slip in `x * * 2` would go unnoticed.
		p.fail(p.spanOf(sign), "`*` has nothing on its left", "a power is written `x ** 2`, with no space between the stars")
	default:
		x = p.unary(nil)
	}
	return At(p.from(sign.start), x)
}

func (p *parser) power(first Expr) Expr {
	x := p.postfix(first)
	if !p.at("**") {
		return x
	}
	p.nest()
	defer p.unnest()
	sign := p.advance()
	y := p.unary(nil)
	return At(p.from(x.Span().Start), &Binary{Op: Pow, OpSpan: p.spanOf(sign), X: x, Y: y})
}

func (p *parser) postfix(x Expr) Expr {
	if x == nil {
		x = p.primary()
	}
	for start := x.Span().Start; ; At(p.from(start), x) {
		switch {
		case p.at("(") && p.prev.kind == tNumber && isLiteral(x):
			p.expected("an operator") // 2(x + 1)
		case p.at("("), p.at("::"):
			x = p.call(&Call{Fun: x})
		case p.at("["):
			x = &Index{X: x, Index: p.index()}
		case p.at("."):
			x = p.selector(x)
		default:
			p.warnOfFloorDivision()
			return x
		}
	}
}

func isLiteral(x Expr) bool {
	switch x.(type) {
	case *Int, *Float:
		return true
	}
	return false
}

func (p *parser) call(call *Call) *Call {
	if p.tok.is("::") {
		if !p.peek(1).is("<") {
			p.expected("an operator")
		}
		p.advance()
		p.advance()
		call.TypeArg = p.typ()
		p.expect(">")
	}
	p.list("(", func() { call.Args = append(call.Args, p.expr()) })
	return call
}

func (p *parser) index() Expr {
	outer := p.enter("[")
	start := p.tok.start
	var index Expr
	if !p.tok.is("..") && !p.tok.is("..=") {
		index = p.binary(nil, precOr)
	}
	if p.tok.is("..") || p.tok.is("..=") {
		r := &Range{Low: index, Inclusive: p.advance().is("..=")}
		if r.Inclusive || !p.tok.is("]") {
			r.High = p.binary(nil, precOr)
		}
		index = At(p.from(start), r)
	}
	p.leave(outer)
	return index
}

func (p *parser) selector(x Expr) Expr {
	afterNumber := p.prev.kind == tNumber && isLiteral(x)
	p.advance()
	if p.tok.kind == tNumber && !afterNumber {
		position := p.tuplePosition()
		return &Field{X: x, Name: p.prev.text, Position: position, NameSpan: p.spanOf(p.prev)}
	}
	if afterNumber && !p.peek(1).is("(") {
		p.expected("digits or a call") // 1.e3
	}
	name := p.name("a field or function after `.`")
	if p.at("(") || p.at("::") {
		return p.call(&Call{Fun: name, Args: []Expr{x}, Method: true})
	}
	return &Field{X: x, Name: name.Name, Position: -1, NameSpan: name.Span()}
}

func (p *parser) primary() Expr {
	start := p.tok.start
	var x Expr
	switch t := p.tok; {
	case t.kind == tNumber:
		x = p.number()
	case t.kind == tString:
		x = &String{Value: p.advance().text}
	case t.is("true"), t.is("false"):
		x = &Bool{Value: p.advance().is("true")}
	case t.is("|"), t.is("||"), t.isWord("move") && p.peek(1).is("|") && !p.peek(1).startsLine:
		x = p.closure()
	case t.kind == tName:
		x = p.nameOrStruct()
	case t.is("("):
		tuple := &Tuple{}
		x = tuple
		if !p.list("(", func() { tuple.Elems = append(tuple.Elems, p.expr()) }) && len(tuple.Elems) == 1 {
			x = tuple.Elems[0]
		}
	case t.is("["):
		x = p.array()
	case t.is("{"):
		return p.block()
	case t.is("if"):
		return p.conditional()
	case t.is("#"), p.atLoop():
		return p.loop(p.attributes())
	case t.is("break"), t.is("continue"), t.is("return"):
		x = p.jump()
	default:
		p.expected("an expression")
	}
	return At(p.from(start), x)
}

func (p *parser) nameOrStruct() Expr {
	name := p.path()
	if p.noStruct || !p.at("{") || name.Qualifier != "" {
		return name
	}
	lit := &StructLit{Name: name}
	p.list("{", func() {
		if lit.Base != nil {
			p.expected("`}`")
		}
		if p.accept("..") {
			lit.Base = p.expr()
			return
		}
		field := &FieldValue{Name: p.name("a field's name")}
		if p.accept(":") {
			field.Value = p.expr()
		} else {
			field.Value = At(field.Name.Span(), &Name{Name: field.Name.Name})
		}
		lit.Fields = append(lit.Fields, At(p.from(field.Name.Span().Start), field))
	})
	return lit
}

// path parses a name, which a number type may qualify as in Rust: f64::sin,
// std::f64::consts::PI.
func (p *parser) path() *Name {
	start := p.tok.start
	if p.tok.isWord("std") && p.peek(1).is("::") && isScalarType(p.peek(2).text) {
		p.advance()
		p.advance()
	}
	name := p.name("a name")
	if !p.at("::") || !isScalarType(name.Name) || name.Name == "bool" {
		return name
	}
	p.advance()
	if p.tok.isWord("consts") && p.peek(1).is("::") {
		p.advance()
		p.advance()
	}
	member := p.name("a built-in's name")
	member.Qualifier = canonicalType(name.Name)
	return At(p.from(start), member)
}

func (p *parser) array() Expr {
	outer := p.enter("[")
	array := &Array{}
	for !p.tok.is("]") {
		elem := p.expr()
		if len(array.Elems) == 0 && p.accept(";") {
			repeat := &Repeat{Value: elem, Count: p.expr()}
			p.leave(outer)
			return repeat
		}
		array.Elems = append(array.Elems, elem)
		if !p.accept(",") && !p.tok.is("]") {
			p.expected("`,` or `]`")
		}
	}
	p.leave(outer)
	return array
}

func (p *parser) closure() *Closure {
	p.nest()
	defer p.unnest()
	if p.tok.isWord("move") {
		p.advance()
	}
	c := &Closure{}
	if p.advance().is("|") {
		for !p.accept("|") {
			c.Params = append(c.Params, p.param())
			if !p.accept(",") && !p.tok.is("|") {
				p.expected("`,` or `|`")
			}
		}
	}
	if p.accept("->") {
		c.Result = p.typ()
		c.Body = p.block()
		return c
	}
	c.Body = p.expr()
	if assign := p.assignment(c.Body.Span().Start, c.Body); assign != nil {
		c.Body = At(assign.Span(), &Block{Stmts: []Stmt{assign}})
	}
	return c
}

// header parses the expression between a keyword and its block.
func (p *parser) header() Expr {
	p.nest()
	outer := p.mode
	p.mode = mode{noStruct: true}
	x := p.expr()
	p.mode = outer
	p.unnest()
	return x
}

// conditional parses an else-if chain in a loop, as it may be thousands long.
func (p *parser) conditional() *If {
	var chain []*If
	for {
		start := p.advance().start
		arm := At(p.from(start), &If{Cond: p.header(), Then: p.block()})
		if len(chain) > 0 {
			chain[len(chain)-1].Else = arm
		}
		if chain = append(chain, arm); len(chain) > MaxDepth {
			p.tooDeep(start)
		}
		if !p.accept("else") {
			break
		}
		if !p.tok.is("if") {
			arm.Else = p.block()
			break
		}
	}
	for _, arm := range chain {
		At(p.from(arm.Span().Start), arm)
	}
	return chain[0]
}

func (p *parser) atLoop() bool {
	return p.tok.is("for") || p.tok.is("while") || p.tok.is("loop") || p.tok.kind == tLabel && p.peek(1).is(":")
}

func (p *parser) loop(attrs []*Attr) Expr {
	head := LoopHead{}
	if p.tok.kind == tLabel {
		head.Label = p.advance().text
		p.expect(":")
	}
	head.Attrs = append(attrs, p.attributes()...)
	start := p.tok.start
	var x Expr
	switch {
	case p.accept("loop"):
		x = &Loop{LoopHead: head, Body: p.block()}
	case p.accept("while"):
		x = &While{LoopHead: head, Cond: p.header(), Body: p.block()}
	case p.accept("for"):
		pattern := p.pattern()
		p.expect("in")
		x = &For{LoopHead: head, Pattern: pattern, Iter: p.header(), Body: p.block()}
	case head.Label != "":
		p.expected("a loop after the label")
	default:
		p.expected("a fn or a loop after the attribute")
	}
	p.checkAttributes(head.Attrs, onLoop)
	return At(p.from(start), x)
}

func (p *parser) jump() Expr {
	p.nest()
	defer p.unnest()
	keyword := p.advance()
	label := ""
	if p.tok.kind == tLabel && !keyword.is("return") && p.goesOn() {
		label = p.advance().text
	}
	if keyword.is("continue") {
		return &Continue{Label: label}
	}
	var value Expr
	if p.goesOn() && p.tok.kind != tEOF && !p.tok.closes() && !p.tok.is(";") && !p.tok.is(",") {
		value = p.expr()
	}
	if keyword.is("break") {
		return &Break{Label: label, Value: value}
	}
	return &Return{Value: value}
}
