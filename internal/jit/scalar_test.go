package jit

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/adrepl/adrepl/ir"
)

func edgesOf(k ir.Kind) values {
	var edges values
	switch {
	case k == ir.Bool:
		return values{ir.BoolConst(false), ir.BoolConst(true)}
	case k.IsInt():
		for _, n := range []int64{0, 1, 2, 3, 7, 64, 1009, 1<<31 - 1, 1 << 31, 1<<60 + 1<<36 + 1, math.MaxInt64, math.MinInt64} {
			edges = append(edges, ir.IntConst(k, n), ir.IntConst(k, -n))
		}
		return edges
	}
	for _, x := range []float64{0, 5e-324, 0.1, math.Nextafter(0.5, 0), 0.5, 1, 2.5, 710, 0x1p31, 0x1p52 + 1, 0x1p63, 1e305, math.Inf(1)} {
		edges = append(edges, ir.FloatConst(k, x), ir.FloatConst(k, -x))
	}
	return append(edges, ir.FloatConst(k, math.NaN()))
}

func arrayOf(constants values) ir.Data {
	data := ir.Data{Type: constants[0].Type.Array()}
	for _, v := range constants {
		data.Words = append(data.Words, v.Bits)
	}
	return data
}

// mapped is array(len(xs), |i| each(xs[i], ys[i])).
func mapped(b *ir.Builder, xs, ys *ir.Value, result ir.Type, each func(b *ir.Builder, x, y *ir.Value) *ir.Value) *ir.Value {
	n := b.Len(xs)
	return b.For(ir.Index(0), n, values{b.Value(ir.OpFill, result.Array(), n, ir.Zero(result))},
		func(b *ir.Builder, i *ir.Value, out values) values {
			return values{b.Write(ir.OpSet, out[0], values{i}, each(b, b.Read(ir.OpGet, xs, i), b.Read(ir.OpGet, ys, i)))}
		}).Result()
}

// mappedInTurn is mapped in a while loop, whose trips never run together.
func mappedInTurn(b *ir.Builder, xs, ys *ir.Value, result ir.Type, each func(b *ir.Builder, x, y *ir.Value) *ir.Value) *ir.Value {
	n := b.Len(xs)
	return b.Loop(ir.Index(ir.NoBound), ir.BoolConst(true), values{b.Value(ir.OpFill, result.Array(), n, ir.Zero(result))},
		func(b *ir.Builder, i *ir.Value, out values) values {
			written := b.Write(ir.OpSet, out[0], values{i}, each(b, b.Read(ir.OpGet, xs, i), b.Read(ir.OpGet, ys, i)))
			return values{written, b.Binary(ir.OpLt, b.Binary(ir.OpAdd, i, ir.Index(1)), n)}
		}).Result()
}

// allPairs pairs each of xs with each of ys.
func allPairs(xs, ys values) (first, second values) {
	for _, x := range xs {
		for _, y := range ys {
			first, second = append(first, x), append(second, y)
		}
	}
	return first, second
}

var kinds = []ir.Kind{ir.F64, ir.F32, ir.I64, ir.I32, ir.Bool}

func TestScalarOperationsAgreeAtTheEdges(t *testing.T) {
	d := newDuel(t)
	for _, k := range kinds {
		binaries, unary := []ir.Op{ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpDiv, ir.OpRem, ir.OpEq, ir.OpNe, ir.OpLt, ir.OpLe, ir.OpGt, ir.OpGe}, ir.OpNeg
		if k == ir.Bool {
			binaries, unary = []ir.Op{ir.OpEq, ir.OpNe, ir.OpAnd, ir.OpOr}, ir.OpNot
		}
		divisors := edgesOf(k)
		if k.IsInt() {
			binaries = append(binaries, ir.OpBitAnd, ir.OpBitOr, ir.OpXor, ir.OpShl, ir.OpShr)
			divisors = nil
			for _, v := range edgesOf(k) {
				if !v.IsZero() {
					divisors = append(divisors, v)
				}
			}
		}
		f := build(func(b *ir.Builder, p values) (results values) {
			add := func(result ir.Type, each func(b *ir.Builder, x, y *ir.Value) *ir.Value) {
				results = append(results, mapped(b, p[0], p[1], result, each), mappedInTurn(b, p[0], p[1], result, each))
			}
			for _, op := range binaries {
				result := k.Type()
				if op.IsComparison() {
					result = boolean
				}
				add(result, func(b *ir.Builder, x, y *ir.Value) *ir.Value { return b.Binary(op, x, y) })
				for _, constant := range divisors {
					if k.IsInt() && (op == ir.OpDiv || op == ir.OpRem) {
						add(result, func(b *ir.Builder, x, _ *ir.Value) *ir.Value { return b.Binary(op, x, constant) })
					}
				}
			}
			add(k.Type(), func(b *ir.Builder, x, _ *ir.Value) *ir.Value { return b.Unary(unary, x) })
			for _, to := range kinds[:4] {
				add(to.Type(), func(b *ir.Builder, x, _ *ir.Value) *ir.Value { return b.Value(ir.OpCast, to.Type(), x) })
			}
			return results
		}, k.Type().Array(), k.Type().Array())
		xs, ys := allPairs(edgesOf(k), divisors)
		if _, err := d.agree(t, f, arrayOf(xs), arrayOf(ys)); err != nil {
			t.Errorf("%s: %v", k, err)
		}
	}
}

// Wazero 1.12 takes 0 < (a & b) for (a & b) < 0.
func TestAnAndMayBeComparedWithZero(t *testing.T) {
	f := build(func(b *ir.Builder, p values) values {
		both := b.Value(ir.OpCast, ir.I32.Type(), b.Binary(ir.OpAnd, p[0], p[1]))
		arm := func(n int) func(*ir.Builder) values { return func(*ir.Builder) values { return values{ir.Index(n)} } }
		return b.If(b.Binary(ir.OpLt, ir.Zero(both.Type), both), arm(1), arm(2)).Results
	}, boolean, boolean)
	yes := dataOf(ir.BoolConst(true))
	if got, err := newDuel(t).agree(t, f, yes, yes); err != nil || got[0].Bits != 1 {
		t.Errorf("got %v, %v", got, err)
	}
}

// Each function is computed in lanes, as a scalar, and under a branch.
func TestMathsAgreeBitForBit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	d := newDuel(t)
	for _, k := range kinds[:2] {
		xs, ys := allPairs(edgesOf(k), edgesOf(k))
		for range 1000 {
			for _, x := range []float64{math.Float64frombits(random.Uint64()), random.NormFloat64(), 300 * random.NormFloat64()} {
				xs, ys = append(xs, ir.FloatConst(k, x)), append(ys, ir.FloatConst(k, 10*random.NormFloat64()))
			}
		}
		for m := range ir.Polygamma + 1 {
			apply := func(b *ir.Builder, x, y *ir.Value) *ir.Value { return b.Math(m, values{x, y}[:m.Arity()]...) }
			f := build(func(b *ir.Builder, p values) values {
				return values{mapped(b, p[0], p[1], k.Type(), apply), mappedInTurn(b, p[0], p[1], k.Type(), apply), mapped(b, p[0], p[1], k.Type(), func(b *ir.Builder, x, y *ir.Value) *ir.Value {
					arm := func(b *ir.Builder) values { return values{apply(b, x, y)} }
					return b.If(b.Binary(ir.OpLt, x, y), arm, arm).Result()
				})}
			}, k.Type().Array(), k.Type().Array())
			if _, err := d.agree(t, f, arrayOf(xs), arrayOf(ys)); err != nil {
				t.Errorf("%s of %s: %v", m, k, err)
			}
		}
	}
}
