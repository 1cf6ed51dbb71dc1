package proof

import (
	"fmt"
	"slices"
)

// A value of this type has its variant in n, and that variant's fields in parts.
var enumType = &typ{name: "S"}

const enumItem = "enum S { Dot(f64), Bar { x: f64, v: [f64] }, Nil }"

const (
	dotVariant = iota
	barVariant
	nilVariant
)

// need adds an item that the program does not have yet.
func (g *generator) need(item string) {
	if !slices.Contains(g.items, item) {
		g.items = append(g.items, item)
	}
}

// localType draws the type of a variable.
func (g *generator) localType(from []*typ) *typ {
	if !g.uses(rust) || !g.oneIn(6) {
		return pick(g, from...)
	}
	g.need(enumItem)
	return enumType
}

func (s scope) variant(part func(*typ) expr) expr {
	s.need(enumItem)
	of := func(variant int64) func(...value) value {
		return func(fields ...value) value { return value{n: variant, parts: fields} }
	}
	switch s.evenly(5) {
	case 0, 1:
		return s.apply("S::Dot(%s)", of(dotVariant), part(floatType))
	case 2, 3:
		return s.apply("(S::Bar { x: %s, v: %s })", of(barVariant), part(floatType), part(vectorType))
	}
	return s.apply("S::Nil", of(nilVariant))
}

// match has a guard, and an arm with two alternatives.
func (s scope) match(t *typ, depth int) expr {
	subject, x, v := s.expr(enumType, depth), s.variable(floatType, false), s.variable(vectorType, false)
	guard := s.with(x, v).expr(boolType, 1)
	guarded, either, rest := s.with(x, v).blockExpr(t, depth), s.with(x).blockExpr(t, depth), s.blockExpr(t, 0)
	text := fmt.Sprintf("(match %s { S::Bar { x: %s, v: %s } if %s => %s, S::Dot(%[2]s) | S::Bar { x: %[2]s, .. } => %[6]s, _ => %s })",
		subject.text, x.name, v.name, guard.text, guarded.text, either.text, rest.text)
	return expr{text, func(e env) value {
		matched := subject.eval(e)
		if matched.n == nilVariant {
			return rest.eval(e)
		}
		if e[x] = matched.parts[0]; matched.n == barVariant {
			if e[v] = matched.parts[1]; guard.eval(e).n != 0 {
				return guarded.eval(e)
			}
		}
		return either.eval(e)
	}}
}

// ifLet may jump out of its block.
func (s scope) ifLet(depth int) stmt {
	subject, x := s.expr(enumType, 2), s.variable(floatType, false)
	return when(expr{"let S::Dot(" + x.name + ") = " + subject.text, func(e env) value {
		matched := subject.eval(e)
		if matched.n == dotVariant {
			e[x] = matched.parts[0]
		}
		return truth(matched.n == dotVariant)
	}}, s.with(x).block(depth), stmt{})
}

func (s scope) enumOptions(t *typ, depth int, sub func(*typ) expr) []option[expr] {
	options := []option[expr]{always(1, func() expr { return s.match(t, depth) })}
	if t != floatType {
		return options
	}
	return append(options, always(1, func() expr {
		return s.apply("({ let (c, a, b) = (%s, %s, %s); (if c { Some(a) } else { None }).unwrap_or(b) })",
			func(a ...value) value { return a[2-a[0].n] }, sub(boolType), sub(floatType), sub(floatType))
	}), option[expr]{1, func() (expr, bool) {
		if s.order >= maxOrder {
			return expr{}, false
		}
		s.nested = true
		s.need(enumItem)
		inside := s
		inside.order, inside.self = s.order+1, nil
		return s.apply("sum(sin(flatten(grad(%s)(%s))))", func(a ...value) value {
			slope := s.grad(func(at value) value { return a[0].call([]value{at}) })(a[1])
			return value{x: total(slope.each(dual.sin).floats())}
		}, inside.closure([]*typ{enumType}, floatType, max(depth, 2)), sub(enumType)), true
	}})
}
