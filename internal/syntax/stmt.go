package syntax

import "fmt"

// statement parses a statement without its semicolon. It is closed if it ends
// in a brace, and so needs none.
func (p *parser) statement() (s Stmt, closed bool) {
	start, doc := p.tok.start, p.tok.doc
	attrs := p.attributes()
	if doc == "" {
		doc = p.tok.doc
	}
	if p.tok.isWord("pub") && p.peek(1).kind == tKeyword && !p.peek(1).startsLine && !p.peek(1).is("as") {
		p.advance()
	}
	switch {
	case p.tok.is("fn"):
		p.checkAttributes(attrs, onFunc)
		f := p.function()
		f.Doc, f.Attrs = doc, attrs
		return At(p.from(start), f), true
	case len(attrs) > 0:
		loop := p.loop(attrs)
		return At(p.from(start), &ExprStmt{X: loop}), true
	case p.tok.is("struct"):
		item := p.structure()
		item.Doc = doc
		return At(p.from(start), item), true
	case p.tok.is("let"), p.tok.is("const"):
		let := p.let()
		let.Doc = doc
		return At(p.from(start), let), false
	case p.tok.is("{"), p.tok.is("if"), p.atLoop():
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
	case p.lineEnds:
		return true
	case p.tok.is("*"):
		return p.spaceFollows()
	case p.tok.is("-"), p.tok.is("||"):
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
		s, closed := p.statement()
		ended := p.semicolon(s)
		_, isLet := s.(*Let)
		if last, ok := s.(*ExprStmt); ok && !ended && p.tok.is("}") {
			block.Result = last.X
			break
		}
		if !ended && !closed && (isLet || !p.tok.is("}")) {
			p.missingSemicolon()
		}
		block.Stmts = append(block.Stmts, s)
	}
	p.leave(outer)
	return At(p.from(start), block)
}

func (p *parser) let() *Let {
	let := &Let{Const: p.advance().is("const"), Pattern: p.pattern()}
	if p.accept(":") {
		let.Type = p.typ()
	}
	if p.tok.is(";") {
		p.failUnlessHabit(let.Pattern.Span(), "a variable needs a value from the start",
			"write `let mut x = 0.0;`, or `let x = if c { a } else { b };`")
	}
	p.expect("=")
	let.Value = p.expr()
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

func (p *parser) function() *Func {
	p.advance()
	f := &Func{Name: p.name("the function's name")}
	p.list("(", func() {
		param := p.param()
		if param.Type == nil {
			if !p.tok.is(",") && !p.tok.is(")") {
				p.expected("`:` and the parameter's type")
			}
			name := param.Pattern.Span().Text()
			p.failUnlessHabit(param.Span(), fmt.Sprintf("the parameter `%s` of this fn needs a type", name),
				fmt.Sprintf("write `%s: f64`", name))
		}
		f.Params = append(f.Params, param)
	})
	if p.accept("->") {
		f.Result = p.typ()
	}
	f.Body = p.block()
	return f
}

func (p *parser) param() *Param {
	start := p.tok.start
	param := &Param{}
	mut := p.tok.is("mut") && p.peek(1).isWord("no_diff") && p.peek(2).kind == tName
	if mut {
		p.advance()
	}
	if p.tok.isWord("no_diff") && !p.peek(1).is(":") {
		p.advance()
		param.NoDiff = true
	}
	param.Pattern = p.pattern()
	if name, ok := param.Pattern.(*NamePattern); ok && mut {
		name.Mut = true
	}
	if p.accept(":") {
		param.RefMut = p.acceptRefMut()
		param.Type = p.typ()
	}
	return At(p.from(start), param)
}

func (p *parser) acceptRefMut() bool {
	return p.tok.is("&") && p.peek(1).is("mut") && p.accept("&") && p.accept("mut")
}

func (p *parser) structure() *Struct {
	p.advance()
	s := &Struct{Name: p.name("the struct's name")}
	p.list("{", func() {
		if p.tok.isWord("pub") && p.peek(1).kind == tName {
			p.advance()
		}
		start := p.tok.start
		field := &FieldDecl{Name: p.name("a field's name")}
		if !p.accept(":") {
			p.expected("`:` and the field's type")
		}
		field.Type = p.typ()
		s.Fields = append(s.Fields, At(p.from(start), field))
	})
	return s
}

func (p *parser) attributes() []*Attr {
	var attrs []*Attr
	for p.tok.is("#") {
		if next := p.peek(1); !next.is("[") || next.start != p.tok.end {
			p.expected("an expression")
		}
		start := p.advance().start
		outer := p.enter("[")
		name := p.name("an attribute")
		attr := &Attr{Name: name.Name}
		if _, ok := attributeForms[attr.Name]; !ok {
			p.unknownAttribute(name)
		}
		if p.tok.is("(") {
			p.list("(", func() {
				if attr.Arg != nil {
					p.fail(p.spanOf(p.tok), "an attribute takes one argument", "write "+attributeForms[attr.Name])
				}
				attr.Arg = p.expr()
			})
		}
		p.leave(outer)
		attrs = append(attrs, At(p.from(start), attr))
	}
	return attrs
}

var attributeForms = map[string]string{
	"jvp":        "`#[jvp(f)]` above the fn that is the rule for f",
	"vjp":        "`#[vjp(f)]` above the fn that is the rule for f",
	"forward":    "`#[forward(f)]` above the fn that is the forward half for f",
	"reverse":    "`#[reverse(f)]` above the fn that is the reverse half for f",
	"checkpoint": "`#[checkpoint]` above a fn or loop, or `#[checkpoint(k)]` above a loop",
	"max_iters":  "`#[max_iters(n)]` above a loop",
}

func (p *parser) unknownAttribute(name *Name) {
	known := []string{"jvp", "vjp", "forward", "reverse", "checkpoint", "max_iters"}
	help := "remove it; the attributes are jvp, vjp, forward, reverse, checkpoint and max_iters"
	if near := Nearest(name.Name, known); near != "" {
		help = fmt.Sprintf("did you mean `%s`?", near)
	} else if name.Name == "derive" {
		help = "remove it: every struct can be copied, printed and differentiated"
	}
	p.fail(name.Span(), fmt.Sprintf("there is no attribute `%s`", name.Name), help)
}

type attributePlace bool

const (
	onFunc attributePlace = true
	onLoop attributePlace = false
)

func (p *parser) checkAttributes(attrs []*Attr, place attributePlace) {
	for _, attr := range attrs {
		var placed, formed bool
		switch attr.Name {
		case "checkpoint":
			placed, formed = true, place == onLoop || attr.Arg == nil
		case "max_iters":
			placed, formed = place == onLoop, attr.Arg != nil
		default:
			_, formed = attr.Arg.(*Name)
			placed = place == onFunc
		}
		help := "write " + attributeForms[attr.Name]
		if !placed {
			p.fail(attr.Span(), fmt.Sprintf("`%s` cannot stand here", attr.Name), help)
		}
		if !formed {
			p.fail(attr.Span(), fmt.Sprintf("`%s` does not have the right argument", attr.Name), help)
		}
	}
}
