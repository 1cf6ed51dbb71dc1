package taylor

import (
	"fmt"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/shadow"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// matmul gives the series of Z = X Y, by the formula of any product: Zₖ = X₀Yₖ + … + XₖY₀.
// A matrix of series is first turned into a series of matrices, so that each term is one fast matmul.
func (t *transformer) matmul(w *shadow.Walker, b *ir.Builder, in *ir.Instr) *ir.Value {
	sizes := lists.Map(w.Values(in.Args[2:]), func(n *ir.Value) *ir.Value { return t.code(b).max(n, ir.Index(0)) })
	m, k, n := sizes[0], sizes[1], sizes[2]
	var matrices, lowest [2]*ir.Value
	order := w.Given[0]
	for side, shape := range [2][2]*ir.Value{{m, k}, {k, n}} {
		if in.Flip[side] {
			shape[0], shape[1] = shape[1], shape[0]
		}
		x := operandOf(w, in.Args[side])
		matrices[side], lowest[side] = t.matrices(b, x, shape[0], shape[1]), ir.Index(0)
		if x.isTangent {
			lowest[side] = ir.Index(1)
			order = tangentOrder(b, order, b.Binary(ir.OpSub, b.Len(matrices[side]), ir.Index(1)))
		}
	}
	flat := t.resume(w, b, func(known *ir.Value) *ir.Value {
		args := lists.Of(known, matrices[0], lowest[0], matrices[1], lowest[1], m, k, n, order)
		names := lists.Of("z", "x", "x.lowest", "y", "y.lowest", "m", "inner", "n", "order")
		name := fmt.Sprint("series.matmul", map[[2]bool]string{{true, false}: "_tn", {false, true}: "_nt", {true, true}: "_tt"}[in.Flip])
		return t.call(b, name, args, names, func(c code, p []*ir.Value) *ir.Value { return extendProduct(c, in.Flip, p) })
	})
	return t.helpers.Glue(b, "matrix_of_series", lists.Of(flat, m, n), func(b *ir.Builder, p []*ir.Value) *ir.Value {
		flat, m, n, t := p[0], p[1], p[2], blankSeries(in.Result()).Type
		size := b.Binary(ir.OpMul, m, n)
		return shadow.Tabulate(b, m, t, func(b *ir.Builder, i *ir.Value) *ir.Value {
			return shadow.Tabulate(b, n, t.At(1), func(b *ir.Builder, j *ir.Value) *ir.Value {
				place := b.Binary(ir.OpAdd, b.Binary(ir.OpMul, i, n), j)
				return shadow.Tabulate(b, b.Binary(ir.OpDiv, b.Len(flat), size), t.At(2), func(b *ir.Builder, k *ir.Value) *ir.Value {
					return build.Get(b, flat, b.Binary(ir.OpAdd, b.Binary(ir.OpMul, k, size), place))
				})
			})
		})
	})
}

// extendProduct appends to z the elements of Z₁, Z₂ and so on, from the first that it lacks.
func extendProduct(c code, flip [2]bool, p []*ir.Value) *ir.Value {
	z, x, xLowest, y, yLowest, m, inner, n, order := p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8]
	zero, one := ir.Index(0), ir.Index(1)
	xHighest, yHighest := c.sub(c.Len(x), one), c.sub(c.Len(y), one)
	known := c.Binary(ir.OpDiv, c.Len(z), c.max(c.Binary(ir.OpMul, m, n), one))
	last := c.min(order, c.add(xHighest, yHighest))
	return c.over("k", c.add(known, one), c.add(last, one), z, func(c code, k, z *ir.Value) *ir.Value {
		lo, hi := c.max(xLowest, c.sub(k, yHighest)), c.min(xHighest, c.sub(k, yLowest))
		sum := c.over("j", lo, c.add(hi, one), ir.Zero(x.Type.At(1).Tangent()), func(c code, j, sum *ir.Value) *ir.Value {
			term := c.Value(ir.OpMatMul, x.Type.At(1), build.Get(c.Builder, x, j), build.Get(c.Builder, y, c.sub(k, j)), m, inner, n)
			term.Def.Flip = flip
			return c.Write(ir.OpAccum, sum, nil, c.Value(ir.OpSparse, sum.Type, term))
		})
		return c.over("row", zero, m, z, func(c code, i, z *ir.Value) *ir.Value {
			return c.over("column", zero, n, z, func(c code, j, z *ir.Value) *ir.Value {
				return c.Value(ir.OpAppend, z.Type, z, c.Read(ir.OpPeek, sum, i, j))
			})
		})
	})
}

// matrices lists the coefficients of a matrix, from its value on, as far as any element has one.
func (t *transformer) matrices(b *ir.Builder, x operand, rows, columns *ir.Value) *ir.Value {
	value := x.value
	if !value.Type.IsSparse() {
		value = b.Value(ir.OpSparse, value.Type.Tangent(), value)
	}
	return t.helpers.Glue(b, "series_of_matrices", lists.Of(value, x.series, rows, columns), func(b *ir.Builder, p []*ir.Value) *ir.Value {
		value, series, rows, columns, c := p[0], p[1], p[2], p[3], t.code(b)
		highest := c.over("i", ir.Index(0), c.Len(series), ir.Index(0), func(c code, i, highest *ir.Value) *ir.Value {
			row := build.Get(c.Builder, series, i)
			return c.over("j", ir.Index(0), c.Len(row), highest, func(c code, j, highest *ir.Value) *ir.Value {
				return c.max(highest, c.Len(build.Get(c.Builder, row, j)))
			})
		})
		padded := b.Value(ir.OpSparse, series.Type.Tangent(), series)
		return shadow.Tabulate(b, c.add(highest, ir.Index(1)), series.Type, func(b *ir.Builder, k *ir.Value) *ir.Value {
			matrix := func(element func(b *ir.Builder, i, j *ir.Value) *ir.Value) func(*ir.Builder) []*ir.Value {
				return func(b *ir.Builder) []*ir.Value {
					return lists.Of(shadow.Tabulate(b, rows, series.Type.At(1), func(b *ir.Builder, i *ir.Value) *ir.Value {
						return shadow.Tabulate(b, columns, series.Type.At(2), func(b *ir.Builder, j *ir.Value) *ir.Value { return element(b, i, j) })
					}))
				}
			}
			before := b.Binary(ir.OpSub, k, ir.Index(1))
			return b.If(b.Binary(ir.OpEq, k, ir.Index(0)),
				matrix(func(b *ir.Builder, i, j *ir.Value) *ir.Value { return inF64(b, b.Read(ir.OpPeek, value, i, j)) }),
				matrix(func(b *ir.Builder, i, j *ir.Value) *ir.Value { return b.Read(ir.OpPeek, padded, i, j, before) })).Result()
		})
	})
}
