package taylor

// The arithmetic of series, as functions of the IR. Element k of a series is
// coefficient k + 1, and coefficient 0 is the value itself.

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/shadow"
	"github.com/adrepl/adrepl/ad/internal/strongzero"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// An operand is a value with its series. A rule's tangent has no value, and is wanted to one order more.
type operand struct {
	value, series *ir.Value
	isTangent     bool
}

// product extends the known coefficients of z = x * y, by zₖ = x₀yₖ + x₁yₖ₋₁ + … + xₖy₀.
func (t *transformer) product(b *ir.Builder, known *ir.Value, x, y operand, order *ir.Value) *ir.Value {
	return t.extension(b, "series.mul", "x", known, x, y, order,
		func(c code, x, y operand, order *ir.Value) *ir.Value {
			return c.min(order, c.add(c.Len(x.series), c.Len(y.series)))
		},
		func(c code, x, y operand, _, k *ir.Value) *ir.Value {
			sum := c.add(c.term(x.series, k, y.value), c.inner(x.series, y.series, k))
			if x.isTangent {
				return sum
			}
			return c.add(sum, c.term(y.series, k, x.value))
		})
}

// quotient extends the known coefficients of z = x / y. It solves the formula of z * y = x for
// zₖ, which needs z₀ and not x₀. So that is the value that comes with the series of x.
func (t *transformer) quotient(b *ir.Builder, known *ir.Value, x, y operand, order *ir.Value) *ir.Value {
	return t.extension(b, "series.div", "z", known, x, y, order,
		func(c code, x, y operand, order *ir.Value) *ir.Value {
			return build.Unless(c.Builder, c.isLess(ir.Index(0), c.Len(y.series)), order, func(b *ir.Builder) *ir.Value {
				return c.in(b).min(order, b.Len(x.series))
			})
		},
		func(c code, x, y operand, z, k *ir.Value) *ir.Value {
			rest := c.sub(t.arrays.Read(c.Builder, x.series, k), c.inner(z, y.series, k))
			if !x.isTangent {
				rest = c.sub(rest, c.term(y.series, k, x.value))
			}
			return c.Binary(ir.OpDiv, rest, y.value)
		})
}

// extension calls a function that appends elements to a series z, until it has some length.
func (t *transformer) extension(b *ir.Builder, name, valueName string, known *ir.Value, x, y operand, order *ir.Value,
	length func(c code, x, y operand, order *ir.Value) *ir.Value, element func(c code, x, y operand, z, k *ir.Value) *ir.Value,
) *ir.Value {
	args, names := lists.Of(known, x.series, inF64(b, y.value), y.series, order), lists.Of("z.series", "x.series", "y", "y.series", "order")
	if x.isTangent {
		name += "_tangent"
	} else {
		args, names = slices.Insert(args, 1, inF64(b, x.value)), slices.Insert(names, 1, valueName)
	}
	return t.call(b, name, args, names, func(c code, p []*ir.Value) *ir.Value {
		last := p[len(p)-4:]
		x, y, order := operand{p[1], last[0], x.isTangent}, operand{value: last[1], series: last[2]}, last[3]
		if x.isTangent {
			order = tangentOrder(c.Builder, order, c.Len(x.series))
		}
		return c.over("k", c.Len(p[0]), length(c, x, y, order), p[0], func(c code, k, z *ir.Value) *ir.Value {
			return c.Value(ir.OpAppend, z.Type, z, element(c, x, y, z, k))
		})
	})
}

// tangentOrder is how far to take what comes of a tangent whose series has some length. An empty one stays so, whatever it meets.
func tangentOrder(b *ir.Builder, order, length *ir.Value) *ir.Value {
	return b.If(b.Binary(ir.OpEq, length, ir.Index(0)), build.Just(length), build.Just(b.Binary(ir.OpAdd, order, ir.Index(1)))).Result()
}

// sum is the series of x + y or x - y.
func (t *transformer) sum(b *ir.Builder, op ir.Op, x, y *ir.Value) *ir.Value {
	switch {
	case y.IsZero():
		return x
	case x.IsZero() && op == ir.OpAdd:
		return y
	}
	return t.call(b, "series."+op.String(), lists.Of(x, y), lists.Of("x.series", "y.series"), func(c code, p []*ir.Value) *ir.Value {
		return shadow.Tabulate(c.Builder, c.max(c.Len(p[0]), c.Len(p[1])), x.Type, func(b *ir.Builder, k *ir.Value) *ir.Value {
			return b.Binary(op, t.arrays.Read(b, p[0], k), t.arrays.Read(b, p[1], k))
		})
	})
}

// scale is the series of x * c or x / c, for a constant c.
func (t *transformer) scale(b *ir.Builder, op ir.Op, x, c *ir.Value) *ir.Value {
	if x.IsZero() {
		return x
	}
	return t.call(b, "series."+op.String()+"_constant", lists.Of(x, inF64(b, c)), lists.Of("x.series", "c"), func(c code, p []*ir.Value) *ir.Value {
		return shadow.Tabulate(c.Builder, c.Len(p[0]), x.Type, func(b *ir.Builder, k *ir.Value) *ir.Value { return b.Binary(op, build.Get(b, p[0], k), p[1]) })
	})
}

// differentiate is the series of t·x′(t), whose coefficients are k·xₖ.
func (t *transformer) differentiate(b *ir.Builder, x *ir.Value) *ir.Value {
	return t.call(b, "series.differentiate", lists.Of(x), lists.Of("x.series"), func(c code, p []*ir.Value) *ir.Value {
		return byDegree(c, ir.OpMul, p[0], c.Len(p[0]))
	})
}

// integrate is the way back from differentiate, up to an order.
func (t *transformer) integrate(b *ir.Builder, dx, order *ir.Value) *ir.Value {
	return t.call(b, "series.integrate", lists.Of(dx, order), lists.Of("dx.series", "order"), func(c code, p []*ir.Value) *ir.Value {
		return byDegree(c, ir.OpDiv, p[0], c.min(p[1], c.Len(p[0])))
	})
}

func byDegree(c code, op ir.Op, x, n *ir.Value) *ir.Value {
	return shadow.Tabulate(c.Builder, n, x.Type, func(b *ir.Builder, k *ir.Value) *ir.Value {
		return b.Binary(op, build.Get(b, x, k), inF64(b, b.Binary(ir.OpAdd, k, ir.Index(1))))
	})
}

// call calls the function of this name, which body makes on first use.
func (t *transformer) call(b *ir.Builder, name string, args []*ir.Value, names []string, body func(c code, params []*ir.Value) *ir.Value) *ir.Value {
	return b.Call(t.helpers.Func(name, args, false, func(b *ir.Builder, params []*ir.Value) []*ir.Value {
		for i, param := range params {
			param.Name = names[i]
		}
		return lists.Of(body(t.code(b), params))
	}), args...).Result()
}

func inF64(b *ir.Builder, v *ir.Value) *ir.Value {
	if v.Type.Kind == ir.F64 {
		return v
	}
	return b.Value(ir.OpCast, ir.F64.Type(), v)
}

// code writes formulas.
type code struct {
	*ir.Builder
	helpers shadow.Helpers
}

func (t *transformer) code(b *ir.Builder) code { return code{b, t.helpers} }
func (c code) in(b *ir.Builder) code           { return code{b, c.helpers} }

func (c code) min(x, y *ir.Value) *ir.Value { return c.glue("min", build.Min, x, y) }
func (c code) max(x, y *ir.Value) *ir.Value { return c.glue("max", build.Max, x, y) }

func (c code) glue(name string, f func(b *ir.Builder, x, y *ir.Value) *ir.Value, x, y *ir.Value) *ir.Value {
	return c.helpers.Glue(c.Builder, name, lists.Of(x, y), func(b *ir.Builder, p []*ir.Value) *ir.Value { return f(b, p[0], p[1]) })
}

func (c code) add(x, y *ir.Value) *ir.Value    { return c.Binary(ir.OpAdd, x, y) }
func (c code) sub(x, y *ir.Value) *ir.Value    { return c.Binary(ir.OpSub, x, y) }
func (c code) isLess(x, y *ir.Value) *ir.Value { return c.Binary(ir.OpLt, x, y) }

// over is a loop that carries one value.
func (c code) over(counter string, lo, hi, start *ir.Value, next func(c code, i, v *ir.Value) *ir.Value) *ir.Value {
	loop := c.For(lo, hi, lists.Of(start), func(b *ir.Builder, i *ir.Value, carries []*ir.Value) []*ir.Value {
		i.Name = counter
		return lists.Of(next(c.in(b), i, carries[0]))
	})
	loop.Bounded = true
	return loop.Result()
}

// nothing is a sum of no terms. In careful code it stays zero when it is divided by zero.
func nothing() *ir.Value { return strongzero.Zero(ir.F64.Type()) }

// term is x[k] * factor, or 0 past the end of x, even if the factor is infinite.
func (c code) term(x, k, factor *ir.Value) *ir.Value {
	return build.Unless(c.Builder, c.Binary(ir.OpGe, k, c.Len(x)), nothing(), func(b *ir.Builder) *ir.Value {
		return b.Binary(ir.OpMul, build.Get(b, x, k), factor)
	})
}

// inner is the part of element k of a product that involves neither value: the sum of x[j] * y[k-1-j].
func (c code) inner(x, y, k *ir.Value) *ir.Value {
	lo, hi, last := c.max(c.sub(k, c.Len(y)), ir.Index(0)), c.min(k, c.Len(x)), c.sub(k, ir.Index(1))
	return c.over("j", lo, hi, nothing(), func(c code, j, sum *ir.Value) *ir.Value {
		return c.add(sum, c.Binary(ir.OpMul, build.Get(c.Builder, x, j), build.Get(c.Builder, y, c.sub(last, j))))
	})
}
