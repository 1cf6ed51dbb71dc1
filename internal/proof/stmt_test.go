package proof

import (
	"fmt"
	"slices"
	"strings"
)

type stmt struct {
	text string
	exec func(env) jump
}

// A jump is how a statement ended: in order if keyword is empty.
type jump struct {
	keyword, label string
	value          value
}

func simple(text string, do func(env)) stmt {
	return stmt{text + ";", func(e env) jump { do(e); return jump{} }}
}

func sequence(statements []stmt, tail string) stmt {
	lines := mapped(statements, func(s stmt) string { return s.text })
	text := "{ " + tail + " }"
	if len(lines) > 0 {
		text = "{\n    " + strings.ReplaceAll(strings.TrimSpace(strings.Join(append(lines, tail), "\n")), "\n", "\n    ") + "\n}"
	}
	return stmt{text, func(e env) jump {
		for _, s := range statements {
			if j := s.exec(e); j.keyword != "" {
				return j
			}
		}
		return jump{}
	}}
}

func returning(statements []stmt, result expr) expr {
	block := sequence(statements, result.text)
	return expr{block.text, func(e env) value {
		if j := block.exec(e); j.keyword == "return" {
			return j.value
		}
		return result.eval(e)
	}}
}

func (s scope) body(t *typ, statements, depth int) expr {
	head := s.statements(statements, depth)
	return returning(head, s.expr(t, depth))
}

func (s scope) blockExpr(t *typ, depth int) expr { return s.sealed().body(t, s.evenly(2), depth) }

func (s scope) block(depth int) stmt {
	first := s.statement(depth)
	return sequence(append([]stmt{first}, s.statements(2, depth)...), "")
}

func (s *scope) statements(n, depth int) (list []stmt) {
	s.repeat(n, func() { list = append(list, s.statement(depth)) })
	return list
}

func (s *scope) statement(depth int) stmt {
	options := []option[stmt]{
		always(6, func() stmt {
			t := s.localType(append(slices.Clone(dataTypes), unaryType))
			return s.let(t, s.expr(t, 2))
		}),
		{14, s.assignment}, {2, s.swap}, {1, s.append}, {1, s.report}, always(1, s.unpack),
	}
	if s.uses(numpy) {
		options = append(options, option[stmt]{4, s.selectionWrite})
	}
	if s.uses(rust) {
		options = append(options, option[stmt]{4, s.vectorMethod})
	}
	if s.fuel--; s.fuel > 0 && depth > 0 {
		if s.uses(rust) {
			options = append(options, always(2, func() stmt { return s.ifLet(depth - 1) }))
		}
		options = append(options, option[stmt]{5, s.callStatement}, option[stmt]{2 + 4*len(s.loops), s.exit},
			always(5, func() stmt { return s.branch(depth - 1) }))
		if len(s.visible(floatType, true)) > 0 {
			options = append(options, always(16, func() stmt { return s.loop(depth - 1) }), option[stmt]{4, s.sweep})
		}
	}
	return choose(s.generator, options)
}

func (s *scope) let(t *typ, x expr) stmt {
	v := s.variable(t, t != unaryType && !s.oneIn(5))
	if k := s.evenly(6 * len(s.variables)); k > 0 && k < len(s.variables) && s.variables[k] != nil && s.variables[k].typ.hasFloats() {
		v.name = s.variables[k].name
		s.variables = slices.Concat(s.variables[:k], s.variables[k+1:])
	}
	*s = s.with(v)
	keyword := "let "
	if v.mutable {
		keyword = "let mut "
	}
	return simple(keyword+v.name+" = "+x.text, func(e env) { e[v] = x.eval(e) })
}

// unpack binds the parts of a pair, or of an array whose length it checks.
func (s *scope) unpack() stmt {
	t := pick(s.generator, pairType, vectorType)
	x, names := s.expr(t, 1), mapped(s.partsOf(t), func(t *typ) *variable { return s.variable(t, false) })
	*s = s.with(names...)
	return simple("let "+t.compose(mapped(names, func(v *variable) string { return v.name }))+" = "+x.text, func(e env) {
		parts := x.eval(e).parts
		require(len(parts) == len(names))
		for k, v := range names {
			e[v] = parts[k]
		}
	})
}

// sweep is a stencil: a loop that writes a vector from elements near its counter.
// Now and then it runs one step too far.
func (s *scope) sweep() (stmt, bool) {
	out, ok := s.place(vectorType, true)
	if !ok {
		return stmt{}, false
	}
	in, _ := s.place(vectorType, false)
	i, here, near := s.variable(intType, false), s.variable(floatType, false), s.variable(floatType, false)
	shift, lo, margin := s.evenly(3)-1, 0, 0
	if !s.oneIn(12) {
		lo, margin = max(0, -shift), max(0, shift)
	}
	x, byWhile := s.with(i, near, here).expr(floatType, 2), s.oneIn(3)
	body := fmt.Sprintf("let %s = %s[%s + %d]; let %s = %s[%[3]s]; %[6]s[%[3]s] = %[2]s[%[3]s + %[4]d] * %[7]s;", near.name, in.text, i.name, shift, here.name, out.text, x.text)
	text := fmt.Sprintf("for %s in %d..len(%s) - %d { %s }", i.name, lo, out.text, margin, body)
	if byWhile {
		text = fmt.Sprintf("let mut %s = %d; while %[1]s < len(%[3]s) - %[4]d { %[5]s %[1]s += 1; }", i.name, lo, out.text, margin, body)
	}
	return simple(text, func(e env) {
		for n := lo; n < len(out.expr().eval(e).parts)-margin; n++ {
			row := out.expr().eval(e)
			e[i], e[near], e[here] = whole(n), in.expr().eval(e).at(int64(n+shift)), row.parts[n]
			out.assign(e, row.with([]int64{int64(n)}, s.note(value{x: e[near].x.times(x.eval(e).x)})))
		}
	}), true
}

// target is a place to write, of one of the types.
func (s scope) target(types []*typ) (place, *typ, bool) {
	types = slices.DeleteFunc(slices.Clone(types), func(t *typ) bool { return len(s.visible(t, true)) == 0 })
	if len(types) == 0 {
		return place{}, nil, false
	}
	t := pick(s.generator, types...)
	p, _ := s.place(t, true)
	return p, t, true
}

func (s *scope) assignment() (stmt, bool) {
	p, t, ok := s.target(append(slices.Clone(dataTypes), enumType))
	if !ok {
		return stmt{}, false
	}
	x := s.expr(t, 2)
	text := p.text + " = " + x.text
	if kind := s.evenly(4); kind > 0 && t.hasFloats() {
		symbol, f := " += ", dual.plus
		if kind == 3 && t == floatType {
			symbol, f = " *= ", dual.times
		} else if kind == 3 {
			symbol, f = " -= ", dual.minus
		}
		text, x = p.text+symbol+x.text, s.pairwise("%s%s", f, p.expr(), x)
	} else if kind > 1 && t == intType {
		text, x = p.text+" += 1", s.apply("%s", func(a ...value) value { return value{n: a[0].n + 1} }, p.expr())
	}
	return simple(text, func(e env) { p.assign(e, x.eval(e)) }), true
}

func (s *scope) swap() (stmt, bool) {
	a, t, ok := s.target(differentiableTypes)
	if !ok {
		return stmt{}, false
	}
	b, _ := s.place(t, true)
	return simple(fmt.Sprintf("(%s, %s) = (%[2]s, %[1]s)", a.text, b.text), func(e env) {
		x, y := a.expr().eval(e), b.expr().eval(e)
		a.assign(e, y)
		b.assign(e, x)
	}), true
}

func (s *scope) append() (stmt, bool) {
	p, t, ok := s.target([]*typ{vectorType, matrixType, tableType})
	if !ok {
		return stmt{}, false
	}
	x := s.expr(t.element, 1)
	return simple(p.text+".push("+x.text+")", func(e env) {
		p.assign(e, s.note(group(append(slices.Clone(p.expr().eval(e).parts), x.eval(e))...)))
	}), true
}

// report prints or asserts.
func (s *scope) report() (stmt, bool) {
	n := s.expr(intType, 1)
	if !s.prints || s.oneIn(4) {
		return simple("assert("+n.text+" != 5)", func(e env) { require(n.eval(e).n != 5) }), true
	}
	return simple("print("+n.text+")", func(e env) { s.printed = append(s.printed, n.eval(e).text(intType)) }), true
}

func when(c expr, then, otherwise stmt) stmt {
	text := "if " + c.text + " " + then.text
	if otherwise.exec != nil {
		text += " else " + otherwise.text
	}
	return stmt{text + ";", func(e env) jump {
		if c.eval(e).n != 0 {
			return then.exec(e)
		} else if otherwise.exec != nil {
			return otherwise.exec(e)
		}
		return jump{}
	}}
}

func (s scope) branch(depth int) stmt {
	c, then := s.expr(boolType, 2), s.block(depth)
	if s.oneIn(2) {
		return when(c, then, s.block(depth))
	}
	return when(c, then, stmt{})
}

// exit is a break, continue or return, under a condition.
func (s *scope) exit() (stmt, bool) {
	if s.result == nil && len(s.loops) == 0 {
		return stmt{}, false
	}
	c, inside := s.expr(boolType, 2), *s
	statements := inside.statements(1, 0)
	var leave stmt
	if len(s.loops) == 0 || s.result != nil && s.oneIn(4) {
		x := inside.expr(s.result, 2)
		leave = stmt{"return " + x.text + ";", func(e env) jump { return jump{keyword: "return", value: x.eval(e)} }}
	} else {
		j := jump{keyword: pick(s.generator, "break", "continue"), label: pick(s.generator, s.loops...)}
		leave = stmt{j.keyword + " " + j.label + ";", func(env) jump { return j }}
		if j.label == s.loops[len(s.loops)-1] {
			leave.text = j.keyword + ";"
		}
	}
	return when(c, sequence(append(statements, leave), ""), stmt{}), true
}

// A header is the part of a loop before its body. Each call of next starts a trip, or reports that there is none.
type header struct {
	before, text, first string // the statement before the loop, its head, and its first statements
	variables           []*variable
	start               func(env) (next func() bool)
}

func (s scope) loop(depth int) stmt {
	label := s.name("'l")
	headers := []option[header]{always(5, s.counted), always(3, s.overArray), always(3, s.conditioned)}
	if s.uses(rust) {
		headers = append(headers, always(2, s.popping))
	}
	h := choose(s.generator, headers)
	if s.oneIn(2) {
		h = s.tallying(h)
	}
	inside := s.with(h.variables...)
	inside.loops = slices.Concat(s.loops, []string{label})
	if s.self != nil && s.oneIn(2) {
		inside.self = nil
	}
	body := inside.loopBody(depth, h.variables[len(h.variables)-1])
	attribute := pick(s.generator, "", "", "", "", "", "#[max_iters(70)] ", "#[max_iters(70)] ", "#[checkpoint] ", "#[checkpoint(2)] ")
	if strings.Contains(attribute, "checkpoint") && !strings.HasPrefix(h.text, "for") {
		attribute = ""
	}
	head := h.text
	if strings.Contains(body.text, label+";") {
		head = label + ": " + head
	}
	return stmt{h.before + attribute + head + " {" + h.first + body.text[1:] + ";", func(e env) jump {
		for next := h.start(e); next(); {
			s.note(value{})
			if j := body.exec(e); j.keyword != "" && j.label != label {
				return j
			} else if j.keyword == "break" {
				break
			}
		}
		return jump{}
	}}
}

// loopBody often ends with an update that does not commute with itself, so that
// the order and the number of the trips matter.
func (s scope) loopBody(depth int, counter *variable) stmt {
	statements := []stmt{s.statement(depth)}
	if s.oneIn(3) {
		leave, _ := s.exit()
		statements = append(statements, leave)
	}
	statements = append(statements, s.statements(1, depth)...)
	if p, ok := s.place(floatType, true); ok && s.evenly(3) > 0 {
		term := s.leaf(floatType)
		if counter.typ == intType {
			term = s.apply("(%s * %s as f64)", func(a ...value) value { return value{x: a[0].x.scale(float64(a[1].n))} }, term, counter.expr())
		}
		x := s.pairwise("sin(%s) + 0.25 * %s", func(a, b dual) dual { return a.sin().plus(b.scale(0.25)) }, p.expr(), term)
		statements = append(statements, simple(p.text+" = "+x.text, func(e env) { p.assign(e, x.eval(e)) }))
	}
	return sequence(statements, "")
}

// tallying adds to a loop a second counter, which steps at the start of each trip.
func (s scope) tallying(h header) header {
	k, from, step, start := s.variable(intType, false), s.evenly(3), 1+s.evenly(2), h.start
	h.before += fmt.Sprintf("let mut %s = %d;\n", k.name, from)
	h.first += fmt.Sprintf(" %s += %d;", k.name, step)
	h.variables = append(h.variables, k)
	h.start = func(e env) func() bool {
		next := start(e)
		e[k] = whole(from)
		return func() bool { e[k] = value{n: e[k].n + int64(step)}; return next() }
	}
	return h
}

// through is a header that gives its variables the parts of each item in turn.
func through(text string, items func(env) []value, variables ...*variable) header {
	return header{text: text, variables: variables, start: func(e env) func() bool {
		left := items(e)
		return func() bool {
			if len(left) == 0 {
				return false
			}
			for k, v := range variables {
				e[v] = left[0].parts[k]
			}
			left = left[1:]
			return true
		}
	}}
}

func (s scope) counted() header {
	i, lo := s.variable(intType, false), s.evenly(2)
	hi := literal(pick(s.generator, 2, 3, 4, 5, 11))
	if p, ok := s.place(vectorType, false); ok && s.oneIn(3) {
		hi = s.apply("len(%s)", func(a ...value) value { return whole(len(a[0].parts)) }, p.expr())
	} else if s.oneIn(3) {
		hi = s.apply("(%s %% 5)", func(a ...value) value { return value{n: a[0].n % 5} }, s.expr(intType, 1))
	}
	form := pick(s.generator, "%d..%s", "%d..%s", "%d..%s", "(%d..%s).rev()", "%d..=%s", "(%d..%s).step_by(2)", "range(%d, %s)")
	return through("for "+i.name+" in "+fmt.Sprintf(form, lo, hi.text), func(e env) (items []value) {
		end, step := int(hi.eval(e).n)+strings.Count(form, "="), 1+strings.Count(form, "step_by")
		for n := lo; n < end; n += step {
			items = append(items, group(whole(n)))
		}
		if strings.Contains(form, "rev") {
			slices.Reverse(items)
		}
		return items
	}, i)
}

func (s scope) overArray() header {
	t := pick(s.generator, vectorType, vectorType, matrixType, tableType)
	array, item := s.expr(t, 1), s.variable(t.element, false)
	if s.oneIn(2) {
		return through("for "+item.name+" in "+array.text, func(e env) []value {
			return mapped(array.eval(e).parts, func(v value) value { return group(v) })
		}, item)
	}
	if s.oneIn(2) {
		i := s.variable(intType, false)
		return through("for ("+i.name+", "+item.name+") in enumerate("+array.text+")", func(e env) []value {
			parts := array.eval(e).parts
			return mapped(indices(len(parts)), func(k int) value { return group(whole(k), parts[k]) })
		}, i, item)
	}
	other, x := s.expr(vectorType, 1), s.variable(floatType, false)
	return through("for ("+item.name+", "+x.name+") in zip("+array.text+", "+other.text+")", func(e env) []value {
		a, b := array.eval(e).parts, other.eval(e).parts
		if len(a) != len(b) {
			panic(unfit)
		}
		return mapped(indices(len(a)), func(k int) value { return group(a[k], b[k]) })
	}, item, x)
}

// conditioned is a while or a loop. It counts its trips, so that it ends.
func (s scope) conditioned() header {
	i, most := s.variable(intType, false), 1+s.evenly(5)
	c := s.with(i).expr(boolType, 2)
	test := fmt.Sprintf("%s < %d && (%[1]s < 1 || %[3]s)", i.name, most, c.text)
	h := header{before: "let mut " + i.name + " = 0;\n", text: "while " + test, first: " " + i.name + " += 1;", variables: []*variable{i}}
	if s.oneIn(3) {
		h.text, h.first = "loop", " if !("+test+") { break; }"+h.first
	}
	h.start = func(e env) func() bool {
		e[i] = whole(0)
		return func() bool {
			trips := int(e[i].n)
			goes := trips < most && (trips < 1 || c.eval(e).n != 0)
			e[i] = whole(trips + 1)
			return goes
		}
	}
	return h
}
