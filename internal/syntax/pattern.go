package syntax

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// choices parses a pattern where it may have alternatives: anywhere but among parameters.
func (p *parser) choices() Pattern {
	p.accept("|")
	start := p.tok.start
	first := p.pattern()
	if !p.tok.is("|") {
		return first
	}
	or := &OrPattern{Choices: []Pattern{first}}
	for p.accept("|") {
		or.Choices = append(or.Choices, p.pattern())
	}
	return At(p.from(start), or)
}

func (p *parser) pattern() Pattern {
	start := p.tok.start
	for p.accept("&") || p.accept("&&") {
	}
	var result Pattern
	switch next := p.peek(1); {
	case p.tok.is("("):
		elems, commas := p.patterns("(")
		if result = (&TuplePattern{Elems: elems}); !commas && len(elems) == 1 && RestAt(elems) < 0 {
			result = elems[0]
		}
	case p.tok.is("["):
		elems, _ := p.patterns("[")
		result = &ArrayPattern{Elems: elems}
	case p.tok.isWord("_"):
		p.advance()
		result = &Wildcard{}
	case p.tok.kind == tNumber, p.tok.kind == tString, p.tok.is("true"), p.tok.is("false"), p.tok.is("-"), p.tok.is("..="),
		p.tok.kind == tName && IsScalarType(p.tok.text) && next.is("::"):
		result = &ValuePattern{Value: p.literalOrRange()}
	case p.tok.kind == tName && (next.is("{") || p.tok.isWord("std") && next.is("::") || isCapitalised(p.tok.text) && (next.is("(") || next.is("::"))):
		result = p.constructorPattern()
	default:
		name := p.namePattern()
		if result = name; p.accept("@") {
			p.nest()
			result = &BindingPattern{Name: name, Pattern: p.pattern()}
			p.unnest()
		}
	}
	return At(p.from(start), result)
}

func isCapitalised(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

// patterns parses a list of patterns, of which one may be `..`.
func (p *parser) patterns(opener string) (elems []Pattern, commas bool) {
	commas = p.list(opener, func() {
		if p.tok.is("..") && RestAt(elems) < 0 {
			elems = append(elems, At(p.spanOf(p.advance()), &RestPattern{}))
		} else {
			elems = append(elems, p.choices())
		}
	})
	return elems, commas
}

// RestAt is the place of the `..` among patterns, or -1.
func RestAt(elems []Pattern) int {
	return slices.IndexFunc(elems, func(p Pattern) bool {
		_, ok := p.(*RestPattern)
		return ok
	})
}

func (p *parser) literalOrRange() Expr {
	start := p.tok.start
	literal := func() Expr {
		if p.tok.is("-") {
			return p.unary(nil)
		} else if p.tok.kind == tName {
			return p.path()
		}
		return p.primary()
	}
	var low Expr
	if !p.tok.is("..=") {
		if low = literal(); !p.tok.is("..") && !p.tok.is("..=") {
			return low
		}
	}
	r := &Range{Low: low, Inclusive: p.advance().is("..=")}
	if r.Inclusive || p.tok.kind == tNumber || p.tok.kind == tName || p.tok.is("-") {
		r.High = literal()
	}
	return At(p.from(start), r)
}

func (p *parser) constructorPattern() Pattern {
	name := p.path()
	if p.tok.is("{") {
		return p.structPattern(name)
	}
	variant := &VariantPattern{Name: name}
	if p.tok.is("(") {
		variant.Elems, _ = p.patterns("(")
	}
	return variant
}

// isRefutable reports whether a pattern may test its value, to judge by its form.
func isRefutable(pattern Pattern) bool {
	_, isName := pattern.(*NamePattern)
	return !isName
}

func (p *parser) namePattern() *NamePattern {
	start := p.tok.start
	isRef := (p.peek(1).kind == tName || p.peek(1).is("mut")) && p.acceptWord("ref")
	mut := p.accept("mut")
	pattern := &NamePattern{Mut: mut && !isRef, RefMut: mut && isRef, Name: p.name("a name").Name}
	p.names[pattern.Name] = true
	return At(p.from(start), pattern)
}

func (p *parser) structPattern(name *Name) *StructPattern {
	s := &StructPattern{Name: name}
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
			field.Pattern = p.choices()
		} else {
			bound := p.namePattern()
			field.Name, field.Pattern = At(p.spanOf(p.prev), &Name{Name: bound.Name}), bound
		}
		s.Fields = append(s.Fields, At(p.from(start), field))
	})
	return s
}
