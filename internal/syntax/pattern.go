package syntax

func (p *parser) pattern() Pattern {
	start := p.tok.start
	p.accept("&")
	var result Pattern
	switch {
	case p.tok.is("("):
		tuple := &TuplePattern{}
		result = tuple
		if !p.list("(", func() { tuple.Elems = append(tuple.Elems, p.pattern()) }) && len(tuple.Elems) == 1 {
			result = tuple.Elems[0]
		}
	case p.tok.is("["):
		array := &ArrayPattern{}
		p.list("[", func() { array.Elems = append(array.Elems, p.pattern()) })
		result = array
	case p.tok.isWord("_"):
		p.advance()
		result = &Wildcard{}
	case p.tok.kind == tName && p.peek(1).is("{"):
		result = p.structPattern()
	default:
		result = p.namePattern()
	}
	return At(p.from(start), result)
}

func (p *parser) namePattern() *NamePattern {
	start := p.tok.start
	pattern := &NamePattern{Mut: p.accept("mut"), Name: p.name("a name").Name}
	p.names[pattern.Name] = true
	return At(p.from(start), pattern)
}

func (p *parser) structPattern() *StructPattern {
	s := &StructPattern{Name: p.name("a struct's name")}
	p.list("{", func() {
		if s.Rest {
			p.expected("`}`")
		}
		if s.Rest = p.accept(".."); s.Rest {
			return
		}
		start := p.tok.start
		field := &FieldPattern{}
		if p.peek(1).is(":") {
			field.Name = p.name("a field's name")
			p.advance()
			field.Pattern = p.pattern()
		} else {
			bound := p.namePattern()
			field.Name, field.Pattern = At(p.spanOf(p.prev), &Name{Name: bound.Name}), bound
		}
		s.Fields = append(s.Fields, At(p.from(start), field))
	})
	return s
}

func (p *parser) typ() Type {
	start := p.tok.start
	if p.acceptRefMut() {
		p.fail(p.from(start), "only a parameter can be `&mut`", "remove it: everything else is a value")
	}
	p.accept("&")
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
	case p.tok.kind == tName:
		result = &NamedType{Name: p.advance().text}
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
