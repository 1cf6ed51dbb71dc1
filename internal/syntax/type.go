package syntax

import (
	"slices"
	"strings"
)

func (p *parser) typ() Type {
	start := p.tok.start
	if p.acceptRefMut() {
		p.fail(p.from(start), "only a parameter can be `&mut`", "remove it: everything else is a value")
	}
	for p.accept("&") || p.accept("&&") {
		p.skipLifetime()
	}
	var result Type
	switch {
	case p.tok.is("("):
		tuple := &TupleType{}
		result = tuple
		if !p.list("(", func() { tuple.Elems = append(tuple.Elems, p.typ()) }) && len(tuple.Elems) == 1 {
			result = tuple.Elems[0]
		}
	case p.tok.is("["):
		outer := p.enter("[")
		array := &ArrayType{Elem: p.typ()}
		if p.accept(";") {
			array.Len = p.expr()
		}
		p.leave(outer)
		result = array
	case p.tok.is("fn"):
		result = p.funcType()
	case (p.tok.isWord("impl") || p.tok.isWord("dyn")) && p.peek(1).kind == tName && !p.peek(1).startsLine:
		result = p.boundedType()
	case p.tok.kind == tName:
		result = p.namedType()
	default:
		p.expected("a type")
	}
	return At(p.from(start), result)
}

func (p *parser) funcType() *FuncType {
	p.advance()
	f := &FuncType{}
	p.list("(", func() {
		if p.tok.kind == tName && p.peek(1).is(":") { // a name here only documents
			p.advance()
			p.advance()
		}
		f.RefMut = append(f.RefMut, p.acceptRefMut())
		f.Params = append(f.Params, p.typ())
	})
	if p.accept("->") {
		p.nest()
		f.Result = p.typ()
		p.unnest()
	}
	return f
}

func (p *parser) skipLifetime() bool {
	if p.tok.kind != tLabel {
		return false
	}
	p.advance()
	return true
}

func (p *parser) acceptRefMut() bool {
	if !p.tok.is("&") || !p.peek(1).is("mut") && (p.peek(1).kind != tLabel || !p.peek(2).is("mut")) {
		return false
	}
	p.advance()
	p.skipLifetime()
	return p.accept("mut")
}

// typeName parses a path such as std::ops::Add, of which the last two parts matter.
func (p *parser) typeName() *NamedType {
	t := &NamedType{Name: p.name("a type").Name}
	for p.at("::") && p.peek(1).kind == tName {
		p.advance()
		if isCapitalised(t.Name) {
			t.Qualifier = t.Name
		}
		t.Name = p.advance().text
	}
	return t
}

func (p *parser) namedType() Type {
	t := p.typeName()
	if p.at("<") && !IsScalarType(t.Name) {
		t.Args = p.typeArgs()
	}
	switch {
	case len(t.Args) == 1 && t.Name == "Vec":
		return &ArrayType{Elem: t.Args[0]}
	case len(t.Args) == 1 && t.Name == "Box":
		return t.Args[0]
	}
	return t
}

// angles parses items between < and >.
func (p *parser) angles(item func()) {
	p.nest()
	p.expect("<")
	atEnd := func() bool { return p.tok.kind == tSign && strings.HasPrefix(p.tok.text, ">") }
	for !atEnd() {
		item()
		if !p.accept(",") && !atEnd() {
			p.expected("`,` or `>`")
		}
	}
	if p.tok.is(">") {
		p.advance()
	} else {
		p.splitSign()
	}
	p.unnest()
}

// splitSign passes only the first character of a sign such as >>.
func (p *parser) splitSign() {
	if p.tok.end-p.tok.start != len(p.tok.text) { // ≥
		p.expected("`>`")
	}
	p.tok.end, p.tok.text = p.tok.start+1, p.tok.text[:1]
	p.scanner.pos = p.tok.end
	p.advance()
}

// typeArgs parses <T, U>. It leaves out lifetimes, and the Output = of a bound.
func (p *parser) typeArgs() (args []Type) {
	p.angles(func() {
		if p.tok.kind == tName && p.peek(1).is("=") {
			p.advance()
			p.advance()
		}
		if !p.skipLifetime() {
			args = append(args, p.typ())
		}
	})
	return args
}

func (p *parser) turbofish() []Type {
	if !p.peek(1).is("<") {
		p.expected("an operator")
	}
	p.advance()
	return p.typeArgs()
}

// bounds parses `Fn(f64) -> f64 + Copy` or the like. Most bounds mean nothing
// here, but Fn and Iterator say what the type is: that it gives, or nil.
func (p *parser) bounds() (implied Type) {
	for more := true; more; more = p.accept("+") {
		p.accept("?")
		start := p.tok.start
		switch {
		case p.skipLifetime():
		case p.tok.kind == tName && slices.Contains([]string{"Fn", "FnMut", "FnOnce"}, p.tok.text):
			f := p.funcType()
			implied = At(p.from(start), f)
		default:
			trait := p.typeName()
			if p.tok.is("<") {
				trait.Args = p.typeArgs()
			}
			if strings.HasSuffix(trait.Name, "Iterator") && len(trait.Args) == 1 {
				implied = At(p.from(start), &ArrayType{Elem: trait.Args[0]})
			}
		}
	}
	return implied
}

// boundedType parses `impl Trait` or `dyn Trait`. Among parameters it makes the function generic.
func (p *parser) boundedType() Type {
	start := p.advance().start
	if implied := p.bounds(); implied != nil {
		return implied
	}
	span := p.from(start)
	if p.fn == nil {
		p.fail(span, "only a parameter can have the type `"+excerpt(span.Text())+"`", "name the type; for one of several types, define an enum")
	}
	// Each mention is a type of its own.
	name := span.Text() + strings.Repeat("′", len(p.fn.TypeParams))
	p.fn.TypeParams = append(p.fn.TypeParams, At(span, &TypeParam{Name: name}))
	return &NamedType{Name: name}
}

// typeParams parses <T: Copy, F: Fn(f64) -> f64>, if that follows.
func (p *parser) typeParams() (params []*TypeParam) {
	if !p.tok.is("<") {
		return nil
	}
	p.angles(func() {
		if p.skipLifetime() {
			if p.accept(":") {
				p.bounds()
			}
			return
		}
		if p.tok.is("const") {
			p.fail(p.spanOf(p.tok), "a length is no part of a type, so it cannot be a parameter of one", "write the array as [f64], and its length as a.len()")
		}
		name := p.name("a type's name")
		param := At(name.Span(), &TypeParam{Name: name.Name})
		if p.accept(":") {
			param.Implied = p.bounds()
		}
		params = append(params, param)
	})
	return params
}

// where parses a where clause, if one follows.
func (p *parser) where(params []*TypeParam) {
	for more := p.acceptWord("where"); more && !p.tok.is("{") && !p.tok.is(";"); more = p.accept(",") {
		var subject Type
		if !p.skipLifetime() {
			subject = p.typ()
		}
		p.expect(":")
		implied := p.bounds()
		for _, param := range params {
			if named, ok := subject.(*NamedType); ok && named.Name == param.Name && implied != nil {
				param.Implied = implied
			}
		}
	}
}
