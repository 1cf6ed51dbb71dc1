package proof

import (
	"slices"
	"strings"
)

// A function is a fn item. If it is recursive, its last parameter counts down.
type function struct {
	name      string
	params    []*variable
	result    *typ
	recursive bool
	partner   string // a function that only calls this one, for mutual recursion
	method    string // its name as a method of its first parameter
	ruled     bool   // it has rules, or only calls one that has
	clips     bool   // its forward rule clips the tangent
	flat      bool   // its body has slope 0, and only its reverse rule knows better
	run       func(args []value) (result value, frame env)
}

func signature(params []*variable) string {
	return strings.Join(mapped(params, func(p *variable) string {
		switch {
		case p.byRef:
			return p.name + ": &mut " + p.typ.name
		case p.noDiff:
			return "no_diff " + p.name + ": " + p.typ.name
		case p.mutable:
			return "mut " + p.name + ": " + p.typ.name
		}
		return p.name + ": " + p.typ.name
	}), ", ")
}

func (f *function) updates() bool { return f.params[0].byRef }

func (g *generator) parameters(from []*typ) []*variable {
	params := []*variable{g.variable(pick(g, differentiableTypes...), !g.oneIn(5))}
	for range g.evenly(3) {
		t := pick(g, from...)
		params = append(params, g.variable(t, t != unaryType && g.oneIn(2)))
	}
	return params
}

// helper adds a function for later ones to call.
func (g *generator) helper() {
	f := &function{name: g.name("f"), result: pick(g, slices.Concat(differentiableTypes, []*typ{floatType, floatType, floatType, intType, unaryType})...)}
	g.fuel = 2 + g.evenly(1+g.size/2)
	if g.oneIn(4) {
		g.ruledHelper(f)
		return
	}
	f.params = g.parameters(append(slices.Clone(dataTypes), unaryType, unaryType))
	if g.uses(rust) && g.oneIn(4) {
		g.need(enumItem)
		f.params = append(f.params, g.variable(enumType, true))
	}
	if f.result != unaryType && g.oneIn(3) {
		f.params[0].byRef, f.params[0].mutable = true, true
	}
	if f.recursive = f.result != unaryType && g.oneIn(3); f.recursive {
		f.params = append(f.params, g.variable(intType, false))
	}
	if f.recursive && !f.updates() && g.oneIn(3) {
		f.partner = f.name + "_again"
		args := strings.Join(mapped(f.params, func(p *variable) string { return p.name }), ", ")
		g.items = append(g.items, "fn "+f.partner+"("+signature(f.params)+") -> "+f.result.name+" { "+f.name+"("+args+") }")
	}
	attribute := ""
	if g.oneIn(6) {
		attribute = "#[checkpoint]\n"
	}
	g.define(f, scope{generator: g, order: 1}, attribute)
	if g.uses(rust) && f.params[0].typ == recordType {
		g.addMethod(f)
	}
	g.functions = append(g.functions, f)
}

func (g *generator) define(f *function, s scope, attribute string) {
	s = s.with(f.params...)
	var body expr
	switch {
	case f.result == unaryType:
		made := s.closure([]*typ{floatType}, floatType, 2)
		body = expr{"{ " + made.text + " }", made.eval}
	case f.recursive:
		s.result = f.result
		base := s.body(f.result, 0, 1)
		s.self = f
		left := f.params[len(f.params)-1].expr()
		either := conditional(g.apply("%s <= 0", func(a ...value) value { return truth(a[0].n <= 0) }, left), base, s.body(f.result, 2, 3))
		body = expr{"{ " + either.text + " }", either.eval}
	default:
		s.result = f.result
		body = s.body(f.result, 3, 3)
	}
	g.finish(f, body, attribute)
}

func (g *generator) finish(f *function, body expr, attribute string) {
	g.items = append(g.items, attribute+"fn "+f.name+"("+signature(f.params)+") -> "+f.result.name+" "+body.text)
	f.run = func(args []value) (value, env) {
		frame := env{}
		for i, p := range f.params {
			frame[p] = args[i]
		}
		return body.eval(frame), frame
	}
}

// callee picks a function that fits, and prefers to recurse.
func (s scope) callee(fits func(*function) bool) *function {
	if s.self != nil && fits(s.self) && s.evenly(4) > 0 {
		return s.self
	}
	candidates := slices.DeleteFunc(slices.Clone(s.functions), func(f *function) bool { return !fits(f) })
	if len(candidates) == 0 {
		return nil
	}
	return pick(s.generator, candidates...)
}

func (s scope) arguments(f *function, params []*variable, depth int) []expr {
	return mapped(params, func(p *variable) expr {
		switch counts := f.recursive && p == f.params[len(f.params)-1]; {
		case counts && f == s.self:
			return s.apply("%s - 1", func(a ...value) value { return value{n: a[0].n - 1} }, p.expr())
		case counts:
			return literal(1 + s.evenly(3))
		case p.typ == unaryType && f == s.self:
			return p.expr() // a new closure at each level could not be compiled
		}
		return s.expr(p.typ, depth)
	})
}

func (s scope) call(t *typ, depth int) (expr, bool) {
	f := s.callee(func(f *function) bool { return f.result == t && !f.updates() })
	if f == nil {
		return expr{}, false
	}
	return s.callOf(f, depth), true
}

func (s scope) callOf(f *function, depth int) expr {
	name, args := f.name, s.arguments(f, f.params, depth)
	if f == s.self && f.partner != "" {
		name = f.partner
	}
	text := name + "(" + strings.Join(texts(args), ", ") + ")"
	if f.method != "" {
		text = args[0].text + "." + f.method + "(" + strings.Join(texts(args[1:]), ", ") + ")"
	}
	return expr{text, func(e env) value {
		y, _ := f.run(evalAll(args, e))
		return s.note(y)
	}}
}

// callStatement binds the result of any function, which may update a place.
func (s *scope) callStatement() (stmt, bool) {
	f := s.callee(func(*function) bool { return true })
	if f == nil {
		return stmt{}, false
	} else if !f.updates() {
		return s.let(f.result, s.callOf(f, 1)), true
	}
	target, ok := s.place(f.params[0].typ, true)
	if !ok {
		return stmt{}, false
	}
	// The other arguments may not overlap the place, so they are named first.
	rest := s.arguments(f, f.params[1:], 1)
	names := mapped(rest, func(expr) string { return s.name("a") })
	lets := mapped(indices(len(rest)), func(k int) string { return "let " + names[k] + " = " + rest[k].text + "; " })
	call := f.name + "(" + strings.Join(append([]string{"&mut " + target.text}, names...), ", ") + ")"
	if f.method != "" {
		call = target.text + "." + f.method + "(" + strings.Join(names, ", ") + ")"
	}
	text := "{ " + strings.Join(lets, "") + call + " }"
	return s.let(f.result, expr{text, func(e env) value {
		y, frame := f.run(evalAll(append([]expr{target.expr()}, rest...), e))
		target.assign(e, frame[f.params[0]])
		return y
	}}), true
}

// objective adds the function under test. Its result depends on every variable
// of its body, so that little of the program is dead.
func (g *generator) objective() *function {
	f := &function{name: "f", params: g.parameters(dataTypes), result: floatType}
	for _, p := range f.params[1:] {
		p.noDiff = p.typ.hasFloats() && !p.mutable && g.oneIn(4)
	}
	g.fuel = 4 + g.evenly(g.size)
	s := scope{generator: g, result: floatType, prints: true}.with(f.params...)
	statements := []stmt{s.statement(3)}
	statements = append(statements, s.statements(1+g.size/5, 3)...)
	result := s.expr(floatType, 2)
	if ruled := s.callee(func(f *function) bool { return f.ruled }); ruled != nil {
		result = s.apply("%s + sum(sin(flatten(%s)))", plusSines, result, s.callOf(ruled, 1))
	}
	for _, v := range s.visible(floatType, false) {
		result = s.drawingOn(v, result)
	}
	g.finish(f, returning(statements, result), "")
	return f
}

func plusSines(a ...value) value { return value{x: a[0].x.plus(total(a[1].each(dual.sin).floats()))} }

// drawingOn adds to sum a term in the floats of v: all of them, or one, which compiles faster.
func (s scope) drawingOn(v *variable, sum expr) expr {
	switch {
	case v.typ == vectorType && s.evenly(4) > 0:
		return s.apply("%s + dot(%s, %[2]s)", func(a ...value) value { return value{x: a[0].x.plus(inner(a[1], a[1]))} }, sum, v.expr())
	case v.typ != floatType && s.oneIn(3):
		return s.apply("%s + sum(sin(flatten(%s)))", plusSines, sum, v.expr())
	}
	s.variables = []*variable{v}
	p, _ := s.place(floatType, false)
	return s.pairwise("%s + sin(%s)", func(a, b dual) dual { return a.plus(b.sin()) }, sum, p.expr())
}
