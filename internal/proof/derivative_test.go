package proof

import (
	"fmt"
	"strings"
)

// maxOrder bounds how deep the derivatives within one function nest.
const maxOrder = 2

// derivative is an expression of type t that differentiates a closure.
func (s scope) derivative(t *typ, depth int) (expr, bool) {
	if s.order >= maxOrder || !s.oneIn(2) {
		return expr{}, false
	}
	s.nested = true
	inside := s
	inside.order, inside.self = s.order+1, nil
	other := pick(s.generator, floatType, floatType, vectorType, pairType)
	// The closure and its argument are named, so that a tangent can take their shape.
	bind := func(from, to *typ, use string, meaning func(f mapping, at value) value) expr {
		f, x := s.name("g"), s.name("a")
		use = strings.NewReplacer("$f", f, "$x", x).Replace(use)
		return s.apply(fmt.Sprintf("({ let %s = %%s; let %s = %%s; %s })", f, x, use), func(a ...value) value {
			return meaning(func(at value) value { return a[0].call([]value{at}) }, a[1])
		}, inside.closure([]*typ{from}, to, max(depth, 2)), s.expr(from, depth))
	}
	backwards := func(f mapping, at value) value { return s.vjp(f, at, f(at).each(dual.cos)) }
	return choose(s.generator, []option[expr]{
		always(5, func() expr {
			return bind(t, floatType, "grad($f)($x)", func(f mapping, at value) value { return s.grad(f)(at) })
		}),
		always(4, func() expr {
			return bind(other, t, "jvp($f)($x, "+cosines("$x")+").1", func(f mapping, at value) value {
				_, dy := s.jvp(f, at, at.each(dual.cos).floats())
				return dy
			})
		}),
		always(2, func() expr { return bind(t, other, "vjp($f)($x, "+cosines("$f($x)")+").1", backwards) }),
		always(1, func() expr {
			use := "let (y, back) = pullback($f)($x); 2.0 * back(" + cosines("y") + ") - back(" + cosines("y") + ")"
			return bind(t, other, use, backwards)
		}),
		always(1, func() expr {
			return bind(t, floatType, "let (y, dx) = value_and_grad($f)($x); y * dx", func(f mapping, at value) value {
				return s.grad(f)(at).each(f(at).x.times)
			})
		}),
		{1, func() (expr, bool) {
			if s.order > 0 {
				return expr{}, false
			}
			inside.order++
			return bind(t, floatType, "hvp($f)($x, $x)", func(f mapping, at value) value {
				_, product := s.jvp(s.grad(f), at, at.floats())
				return product
			}), true
		}},
		{4, func() (expr, bool) {
			if t != matrixType {
				return expr{}, false
			}
			return bind(vectorType, vectorType, pick(s.generator, "jacrev", "jacfwd")+"($f)($x)", s.jacobian), true
		}},
	}), true
}

func cosines(x string) string { return "unflatten(" + x + ", cos(flatten(" + x + ")))" }
