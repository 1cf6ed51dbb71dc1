package syntax

import (
	"cmp"
	"fmt"
	"slices"
)

func (p *parser) expr() Expr { return p.exprFrom(nil) }

// exprFrom parses an expression whose first operand, if not nil, is parsed
// already. The functions below pass that on in the same way.
func (p *parser) exprFrom(first Expr) Expr {
	x := p.binary(first, precOr)
	if !p.at("..") && !p.at("..=") {
		return x
	}
	r := &Range{Low: x, Inclusive: p.advance().is("..=")}
	if endless := p.noStruct && p.tok.is("{") || p.tok.is(")"); r.Inclusive || !endless {
		r.High = p.binary(nil, precOr)
	}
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
	if first == nil && (p.tok.is("&&") || p.spanOf(p.tok).Text() == "**" && p.peek(1).kind == tName) && !p.spaceFollows() {
		p.splitSign() // &&x or **x
	}
	if first != nil || !p.tok.is("-") && !p.tok.is("!") && !p.tok.is("&") && !p.tok.is("*") {
		return p.power(first)
	}
	p.nest()
	defer p.unnest()
	followsStar, sign := p.prev.is("*"), p.advance()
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
		help := "remove it, or give it a factor"
		if followsStar {
			help = "a power is written `x ** 2`, with no space between the stars"
		}
		p.fail(p.spanOf(sign), "`*` has nothing on its left", help)
	default:
		x = p.unary(nil)
		if name, ok := x.(*Name); ok && sign.is("*") {
			name.Starred = true
		}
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
		case p.at("("):
			x = p.call(&Call{Fun: x})
		case p.at("["):
			x = p.index(x)
		case p.at("."):
			x = p.selector(x)
		case p.atTry():
			x = p.try(x)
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
	call.Args, call.Named = p.arguments(call.Args, "(")
	return call
}

// arguments parses a list, whose last items may be `name = value`, and appends the others to args.
func (p *parser) arguments(args []Expr, opener string) ([]Expr, []*FieldValue) {
	var named []*FieldValue
	p.list(opener, func() {
		if p.tok.kind == tName && p.peek(1).is("=") {
			start := p.tok.start
			name := p.name("a name")
			p.advance()
			arg := &FieldValue{Name: name, Value: p.expr()}
			named = append(named, At(p.from(start), arg))
			return
		}
		arg := p.expr()
		p.refuseComprehension(arg)
		if args = append(args, arg); len(named) > 0 {
			p.fail(arg.Span(), "this argument follows one that has a name", "put those with names last")
		}
	})
	return args, named
}

func (p *parser) index(x Expr) *Index {
	outer, start := p.enter("["), x.Span().Start
	index := &Index{X: x, Index: p.subscript(x)}
	for p.tok.is(",") {
		At(p.from(start), index)
		p.advance()
		index = &Index{X: index, Index: p.subscript(x), Comma: true}
	}
	p.leave(outer)
	return index
}

// subscript parses an index, or a range that may lack either bound.
func (p *parser) subscript(array Expr) Expr {
	start := p.tok.start
	p.refuseColons(array)
	var index Expr
	if !p.tok.is("..") && !p.tok.is("..=") {
		index = p.binary(nil, precOr)
		p.refuseColons(array)
	}
	if !p.tok.is("..") && !p.tok.is("..=") {
		return index
	}
	r := &Range{Low: index, Inclusive: p.advance().is("..=")}
	if r.Inclusive || !p.tok.is("]") && !p.tok.is(",") {
		r.High = p.binary(nil, precOr)
	}
	return At(p.from(start), r)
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
	if p.at("::") {
		name.TypeArgs = p.turbofish()
	}
	if p.at("(") || name.TypeArgs != nil {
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
	case t.is("|"), t.is("||"), t.isWord("move") && (p.peek(1).is("|") || p.peek(1).is("||") && !p.names["move"]) && !p.peek(1).startsLine:
		x = p.closure()
	case p.atMatch():
		x = p.match()
	case p.atMacro():
		x = p.macro()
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
	if p.noStruct || !p.at("{") || IsScalarType(name.Qualifier) {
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

// path parses a name with what qualifies it: f64::sin, Shape::Circle, std::f64::consts::PI.
func (p *parser) path() *Name {
	start := p.tok.start
	name := p.name("a name")
	for p.at("::") {
		if p.peek(1).is("<") {
			name.TypeArgs = p.turbofish()
			continue
		}
		if p.peek(1).kind != tName || p.peek(1).startsLine {
			break
		}
		p.advance()
		member := p.name("a name")
		member.Qualifier, member.OwnerArgs = CanonicalType(name.Name), name.TypeArgs
		switch {
		case name.Name == "consts":
			member.Qualifier = cmp.Or(name.Qualifier, "f64")
		case slices.Contains([]string{"std", "core", "cmp", "mem", "iter", "array"}, name.Name):
			member.Qualifier = "std"
		}
		name = member
	}
	return At(p.from(start), name)
}

func (p *parser) array() Expr {
	outer := p.enter("[")
	array := &Array{}
	for !p.tok.is("]") {
		elem := p.expr()
		p.refuseComprehension(elem)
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
	c := &Closure{Move: p.acceptWord("move")}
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
	c.Body = p.exprOrAssignment()
	return c
}

// exprOrAssignment parses the body of a closure or an arm.
func (p *parser) exprOrAssignment() Expr {
	x := p.expr()
	if assign := p.assignment(x.Span().Start, x); assign != nil {
		return At(assign.Span(), &Block{Stmts: []Stmt{assign}})
	}
	return x
}

// header parses the expression between a keyword and its block.
func (p *parser) header(parse func() Expr) Expr {
	p.nest()
	outer := p.mode
	p.mode = mode{noStruct: true}
	x := parse()
	p.mode = outer
	p.unnest()
	return x
}

// conditional parses an else-if chain in a loop, as it may be thousands long.
func (p *parser) conditional() *If {
	var chain []*If
	for {
		start := p.advance().start
		arm := At(p.from(start), &If{Cond: p.header(p.condition), Then: p.block()})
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
		x = &While{LoopHead: head, Cond: p.header(p.condition), Body: p.block()}
	case p.accept("for"):
		pattern := p.pattern()
		p.expect("in")
		x = &For{LoopHead: head, Pattern: pattern, Iter: p.header(p.expr), Body: p.block()}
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
