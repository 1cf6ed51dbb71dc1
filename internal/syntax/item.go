package syntax

import (
	"fmt"
	"strings"
)

// Items. The span of each takes in its attributes, but not its doc comment.
type (
	// Func is `fn name<T>(params) -> result { body }`.
	Func struct {
		stmt
		Doc        string // the /// lines above it, without their slashes
		Attrs      []*Attr
		Name       *Name
		TypeParams []*TypeParam
		Params     []*Param // each has a Type; that of self is Self
		Result     Type     // nil if not written, which means ()
		Body       *Block
		Const      bool // `const NAME: Result = Body;` in an impl

		Imported *Import // if set, it runs in place of Body
	}

	// Struct is `struct Name { fields }`, or a variant of an enum. The fields of
	// `Name(f64, f64)` are named 0 and 1.
	Struct struct {
		stmt
		Doc        string
		Name       *Name
		TypeParams []*TypeParam
		Fields     []*FieldDecl
		Positional bool // it has parentheses, or no brackets at all
	}

	// Enum is `enum Name { variants }`.
	Enum struct {
		stmt
		Doc        string
		Name       *Name
		TypeParams []*TypeParam
		Variants   []*Struct
	}

	// Alias is `type Name = Type;`.
	Alias struct {
		stmt
		Doc        string
		Name       *Name
		TypeParams []*TypeParam
		Type       Type
	}

	// Impl is `impl Type { … }` or `impl Trait for Type { … }`.
	Impl struct {
		stmt
		Head       string // the text before its {
		TypeParams []*TypeParam
		Trait      string // may be empty
		TraitArgs  []Type
		Type       Type
		Aliases    []*Alias
		Funcs      []*Func
	}

	// Trait is `trait Name { … }`. Only the methods that have a body are kept.
	Trait struct {
		stmt
		Doc   string
		Name  *Name
		Funcs []*Func
	}
)

// HasSelf reports whether f is called on a value, as x.f().
func (f *Func) HasSelf() bool {
	if len(f.Params) == 0 {
		return false
	}
	name, ok := f.Params[0].Pattern.(*NamePattern)
	return ok && name.Name == "self"
}

// A TypeParam is the T of `fn f<T>`.
type TypeParam struct {
	node
	Name    string
	Implied Type // what its bounds say that it is, as Fn(f64) -> f64 does; may be nil
}

// A FieldDecl is `name: type` in a struct.
type FieldDecl struct {
	node
	Name *Name
	Type Type
}

// atItem reports whether the next word starts an item. Such words are not
// reserved: only the name after one tells it from a variable.
func (p *parser) atItem(word string) bool {
	return p.tok.isWord(word) && p.peek(1).kind == tName && !p.peek(1).startsLine
}

func (p *parser) atImpl() bool {
	if !p.tok.isWord("impl") {
		return false
	}
	after := p.peek(3)
	return p.atItem("impl") || p.peek(1).is("<") && (after.is(">") || after.is(",") || after.is(":"))
}

func (p *parser) atFunction() bool { return p.tok.is("fn") || p.tok.is("const") && p.peek(1).is("fn") }

func (p *parser) atUse() bool { return p.atItem("use") && p.peek(2).is("::") }

func (p *parser) skipUse() {
	for p.advance(); ; {
		if p.tok.is("{") {
			p.skipBrackets()
		} else if !p.accept("*") {
			p.name("a name")
		}
		if !p.accept("::") && !p.accept("as") {
			return
		}
	}
}

// skipBrackets passes a bracket and all that it holds.
func (p *parser) skipBrackets() {
	outer := p.enter(p.tok.text)
	for !p.tok.closes() && p.tok.kind != tEOF {
		if p.tok.opens() {
			p.skipBrackets()
		} else {
			p.advance()
		}
	}
	p.leave(outer)
}

// visibility passes pub or pub(crate).
func (p *parser) visibility() {
	if !p.tok.isWord("pub") {
		return
	}
	isWord := func(t token) bool { return !t.startsLine && (t.kind == tName || t.kind == tKeyword && !t.is("as")) }
	if isWord(p.peek(1)) {
		p.advance()
	} else if p.peek(1).is("(") && p.peek(3).is(")") && isWord(p.peek(4)) {
		p.advance()
		p.skipBrackets()
	}
}

// item parses any item but a function.
func (p *parser) item(doc string) Stmt {
	switch keyword := p.advance(); keyword.text {
	case "struct":
		s := &Struct{Doc: doc, Name: p.name("the struct's name"), TypeParams: p.typeParams()}
		if p.where(s.TypeParams); !p.tok.is("(") && !p.tok.is(";") && !p.tok.is("{") {
			p.expected("`{`")
		}
		if p.fields(s); s.Positional {
			p.accept(";")
		}
		return s
	case "enum":
		return p.enumeration(doc)
	case "type":
		alias := p.alias(doc)
		p.accept(";")
		return alias
	case "trait":
		t := &Trait{Doc: doc, Name: p.name("the trait's name")}
		params := p.typeParams()
		if p.accept(":") {
			p.bounds()
		}
		p.where(params)
		_, t.Funcs = p.members(false)
		return t
	default:
		return p.impl(keyword.start)
	}
}

func (p *parser) fields(s *Struct) {
	s.Positional = !p.tok.is("{")
	if !p.tok.is("{") && !p.tok.is("(") {
		return
	}
	p.list(p.tok.text, func() {
		p.checkAttributes(p.attributes(), elsewhere)
		p.visibility()
		start, field := p.tok.start, &FieldDecl{}
		if s.Positional {
			field.Name = At(p.spanOf(p.tok), &Name{Name: fmt.Sprint(len(s.Fields))})
		} else if field.Name = p.name("a field's name"); !p.accept(":") {
			p.expected("`:` and the field's type")
		}
		field.Type = p.typ()
		s.Fields = append(s.Fields, At(p.from(start), field))
	})
}

func (p *parser) enumeration(doc string) *Enum {
	e := &Enum{Doc: doc, Name: p.name("the enum's name"), TypeParams: p.typeParams()}
	p.where(e.TypeParams)
	p.list("{", func() {
		p.checkAttributes(p.attributes(), elsewhere)
		start := p.tok.start
		variant := &Struct{Name: p.name("a variant's name")}
		p.fields(variant)
		if p.tok.is("=") {
			p.fail(p.spanOf(p.tok), "a variant cannot be given a number", "write a function that gives it with `match`")
		}
		e.Variants = append(e.Variants, At(p.from(start), variant))
	})
	return e
}

func (p *parser) alias(doc string) *Alias {
	a := &Alias{Doc: doc, Name: p.name("the type's name"), TypeParams: p.typeParams()}
	p.expect("=")
	a.Type = p.typ()
	return a
}

func (p *parser) impl(start int) *Impl {
	impl := &Impl{TypeParams: p.typeParams(), Type: p.typ()}
	if trait, ok := impl.Type.(*NamedType); ok && p.accept("for") {
		if trait.Name == "Display" || trait.Name == "Debug" {
			p.fail(trait.Span(), "a value prints as it is written, so `"+trait.Name+"` cannot be implemented",
				"write a method that gives a String: `fn to_string(&self) -> String { format!(…) }`")
		}
		impl.Trait, impl.TraitArgs, impl.Type = trait.Name, trait.Args, p.typ()
	}
	p.where(impl.TypeParams)
	impl.Head = p.from(start).Text()
	impl.Aliases, impl.Funcs = p.members(true)
	return impl
}

// members parses the body of an impl, or of a trait, in which a member need not be defined.
func (p *parser) members(defined bool) (aliases []*Alias, funcs []*Func) {
	defer func(outer bool) { p.inImpl = outer }(p.inImpl)
	p.inImpl = true
	outer := p.enter("{")
	for !p.tok.is("}") {
		start, doc := p.tok.start, p.tok.doc
		attrs := p.attributes()
		p.visibility()
		var f *Func
		switch {
		case p.accept(";"):
		case p.atFunction():
			f = p.function(start, doc, attrs, defined)
		case p.accept("const"):
			f = p.associatedConst(start, doc, defined)
		case !p.acceptWord("type"):
			p.expected("a fn or `}`")
		case defined:
			alias := p.alias(doc)
			aliases = append(aliases, At(p.from(start), alias))
		default:
			if p.name("the type's name"); p.accept(":") {
				p.bounds()
			}
		}
		if f != nil && f.Body != nil {
			funcs = append(funcs, f)
		}
	}
	p.leave(outer)
	return aliases, funcs
}

func (p *parser) associatedConst(start int, doc string, defined bool) *Func {
	f := &Func{Doc: doc, Name: p.name("the constant's name"), Const: true}
	p.expect(":")
	if f.Result = p.typ(); defined || p.tok.is("=") {
		p.expect("=")
		value := p.expr()
		f.Body = At(value.Span(), &Block{Result: value})
	}
	p.expect(";")
	return At(p.from(start), f)
}

func (p *parser) function(start int, doc string, attrs []*Attr, needsBody bool) *Func {
	p.checkAttributes(attrs, onFunc)
	p.accept("const")
	p.advance()
	f := &Func{Doc: doc, Attrs: attrs, Name: p.name("the function's name"), TypeParams: p.typeParams()}
	p.fn = f
	p.list("(", func() { f.Params = append(f.Params, p.typedParam()) })
	if p.fn = nil; p.accept("->") {
		f.Result = p.typ()
	}
	if p.where(f.TypeParams); p.skipsBodies {
		f.Body = p.skipBody()
	} else if needsBody || !p.tok.is(";") {
		f.Body = p.block()
	}
	return At(p.from(start), f)
}

func (p *parser) skipBody() *Block {
	start, rest, closer := p.tok.start, p.scanner.text[p.tok.end:], "}\n"
	if strings.HasPrefix(rest, "\n") {
		closer = "\n}"
	}
	p.scanner.pos = p.tok.end + strings.Index(rest, closer) + strings.Index(closer, "}")
	p.advance()
	p.expect("}")
	return At(p.from(start), &Block{})
}

func (p *parser) typedParam() *Param {
	start := p.tok.start
	if p.inImpl && len(p.fn.Params) == 0 && p.tok.is("&") {
		self := &Param{RefMut: p.acceptRefMut()}
		p.accept("&")
		p.skipLifetime()
		if !p.tok.isWord("self") {
			p.expected("`self`")
		}
		self.Pattern = p.namePattern()
		self.Type = At(p.spanOf(p.prev), &NamedType{Name: "Self"})
		return At(p.from(start), self)
	}
	param := p.param()
	switch {
	case param.Type != nil:
	case p.inImpl && p.prev.isWord("self"):
		param.Type = At(p.spanOf(p.prev), &NamedType{Name: "Self"})
	case !p.tok.is(",") && !p.tok.is(")"):
		p.expected("`:` and the parameter's type")
	default:
		name := param.Pattern.Span().Text()
		p.failUnlessHabit(param.Span(), fmt.Sprintf("the parameter `%s` of this fn needs a type", name), fmt.Sprintf("write `%s: f64`", name))
	}
	return param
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
