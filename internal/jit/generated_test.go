package jit

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

var programs = flag.Int("programs", 300, "how many random programs both engines run")

// The programs aim at what the JIT does to loops: indices that move in steps and
// graze the ends, arrays that alias, sparse arrays in every form, and tapes.
func TestRandomProgramsAgreeWithTheInterpreter(t *testing.T) {
	d := newDuel(t)
	d.anyZero = true
	failures := 0
	for seed := range *programs {
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), careful: seed%4 != 0}
		args := []ir.Data{dataOf(ir.Index(1)), dataOf(ir.Index(trips)), g.data(vector), g.data(vector), g.data(matrix)}
		f := build(g.root, i64, i64, vector, vector, matrix)
		_, failure, disagreement := d.run(f, args...)
		if disagreement != nil {
			t.Fatalf("program %d: %v in\n%s", seed, disagreement, listing.Of(f))
		}
		if failure != nil {
			failures++
		}
	}
	if failures < *programs/50 || failures > *programs/2 {
		t.Errorf("%d of %d programs failed, so they test too little of success or of failure", failures, *programs)
	}
}

const (
	trips  = 19 // of the longest loop
	length = 2*trips + 5
)

var arrayTypes = []ir.Type{vector, vector, vector.Tangent(), vector.Tangent(), matrix, matrix.Tangent(), f32.Array(), i64.Array()}

type generator struct {
	*rand.Rand
	careful bool // to keep indices of plain arrays in range
	one     *ir.Value
}

func (g *generator) data(t ir.Type) ir.Data {
	data := ir.Data{Type: t}
	for range length {
		if t.Rank > 1 {
			data.Rows = append(data.Rows, g.data(t.At(1)))
		} else {
			data.Words = append(data.Words, t.Kind.FloatBits(g.NormFloat64()))
		}
	}
	return data
}

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// A scope builds one block. Its variables are overwritten, as a program's would be.
type scope struct {
	*generator
	*ir.Builder
	variables values
	counters  values // each between 0 and trips
	scalars   values
}

func (g *generator) root(b *ir.Builder, params values) values {
	g.one = params[0]
	s := &scope{generator: g, Builder: b, variables: slices.Clone(params[2:]), counters: params[:2]}
	for range 2 + g.IntN(4) {
		s.variables = append(s.variables, s.pick(oneOf(g, arrayTypes...)))
	}
	s.variables = append(s.variables, number(1), number(-2))
	for range 1 + g.IntN(3) {
		s.control(g.IntN(3))
	}
	for i, v := range s.variables {
		if v.Type.IsSparse() {
			s.variables[i] = s.Value(ir.OpFit, v.Type.Plain(), v, params[2+v.Type.Rank])
		}
	}
	return s.variables
}

func (s *scope) pick(t ir.Type) *ir.Value {
	fitting := slices.DeleteFunc(slices.Concat(s.variables, s.scalars), func(v *ir.Value) bool { return v.Type != t })
	switch {
	case len(fitting) > 0 && s.IntN(5) > 0:
		return fitting[max(s.IntN(len(fitting)), s.IntN(len(fitting)))]
	case t == i64:
		return s.index(false)
	case t == boolean:
		return s.Binary(oneOf(s.generator, ir.OpLt, ir.OpGe, ir.OpNe), s.pick(f64), s.pick(f64))
	case t.Rank == 0:
		return ir.FloatConst(t.Kind, float64(s.IntN(9)-3)/2)
	case t.IsSparse() && s.IntN(3) > 0:
		return ir.Zero(t)
	case t.IsSparse():
		return s.Value(ir.OpSparse, t, s.pick(t.Plain()))
	}
	return s.Value(ir.OpFill, t, ir.Index(length), s.pick(t.At(1)))
}

func (s *scope) index(sparse bool) *ir.Value {
	i := s.counters[len(s.counters)-1]
	plus := func(v *ir.Value, n int) *ir.Value { return s.Binary(ir.OpAdd, v, ir.Index(n)) }
	switch s.IntN(16) {
	case 0:
		return ir.Index(s.IntN(3))
	case 1, 2:
		return oneOf(s.generator, s.counters...)
	case 3:
		return plus(i, s.IntN(3))
	case 4:
		return s.Binary(ir.OpSub, s.Binary(ir.OpAdd, ir.Index(3), i), ir.Index(s.IntN(3)))
	case 5:
		return s.Binary(ir.OpSub, ir.Index(length-1), i)
	case 6:
		return plus(s.Binary(ir.OpMul, ir.Index(2), i), s.IntN(2))
	case 7:
		return s.Binary(ir.OpAdd, s.Binary(ir.OpMul, i, s.one), oneOf(s.generator, s.counters...))
	case 8:
		return s.Binary(ir.OpRem, s.Binary(ir.OpMul, i, i), ir.Index(7))
	case 9:
		if sparse {
			return plus(s.Binary(ir.OpMul, i, ir.Index(oneOf(s.generator, 1, 40, 5000))), oneOf(s.generator, 20, 300, 9000))
		}
		if !s.careful {
			return plus(i, oneOf(s.generator, -1, length-trips, length-trips+1))
		}
	}
	return i
}

func (s *scope) statement(depth int) {
	k := s.IntN(len(s.variables))
	a := s.variables[k]
	switch choice := s.IntN(20); {
	case choice < 2 && depth >= 0:
		s.control(depth)
	case choice < 7:
		s.scalars = append(s.scalars, s.arithmetic())
	case choice == 8 && !s.careful:
		s.Assert(s.Binary(ir.OpNe, s.index(false), ir.Index(trips-2)), "hit", "")
		s.Emit(ir.OpSameShape, values{s.pick(vector), s.pick(vector)})
	case !a.Type.IsArray() && choice%3 == 0:
		s.variables[k] = s.Math(oneOf(s.generator, ir.Min, ir.Max), a, s.arithmetic())
	case !a.Type.IsArray() && choice > 16:
		s.variables[k] = s.pick(f64)
	case !a.Type.IsArray():
		s.variables[k] = s.Binary(ir.OpAdd, a, s.arithmetic())
	case choice == 7 && s.IntN(2) == 0:
		s.variables[k] = s.wholeArray(a)
	case choice > 16 && a.Type.Rank == 1:
		s.stencil(k)
	default:
		s.access(k, choice%2 == 0)
	}
}

func (g *generator) opsFor(array *ir.Value) (read, write ir.Op) {
	if array.Type.IsSparse() {
		return ir.OpPeek, oneOf(g, ir.OpPut, ir.OpAccum, ir.OpAccum)
	}
	return ir.OpGet, ir.OpSet
}

// stencil reads and writes neighbouring elements, upwards or downwards.
func (s *scope) stencil(k int) {
	i := s.counters[len(s.counters)-1]
	if s.IntN(3) == 0 {
		i = s.Binary(ir.OpSub, ir.Index(trips), i)
	}
	for range 2 + s.IntN(3) {
		a, at := s.variables[k], s.Binary(ir.OpAdd, i, ir.Index(s.IntN(4)))
		read, write := s.opsFor(a)
		if s.IntN(3) == 0 {
			s.scalars = append(s.scalars, s.Read(read, a, at))
		} else {
			s.scalars = append(s.scalars, s.Binary(ir.OpDiv, s.Value(ir.OpCast, f64, at), number(7)))
			s.variables[k] = s.Write(write, a, values{at}, s.pick(a.Type.At(1)))
		}
	}
}

func (s *scope) access(k int, reads bool) {
	a := s.variables[k]
	path := values{s.index(a.Type.IsSparse())}
	if a.Type.Rank > 1 && s.IntN(6) > 0 {
		path = append(path, oneOf(s.generator, ir.Index(s.IntN(6)), oneOf(s.generator, s.counters...)))
		if s.IntN(2) == 0 {
			slices.Reverse(path)
		}
	}
	read, write := s.opsFor(a)
	if a.Type.Rank > 1 && !reads && s.IntN(3) == 0 {
		// Take a row out, write to it, and put it back.
		row := s.Read(read, a, path[0])
		a = s.Write(map[ir.Op]ir.Op{ir.OpGet: ir.OpSet, ir.OpPeek: ir.OpPut}[read], a, path[:1], ir.Zero(row.Type))
		s.variables[k] = s.Write(write, a, path[:1], s.Write(write, row, values{s.index(false)}, s.pick(f64)))
	} else if reads {
		s.scalars = append(s.scalars, s.Read(read, a, path...))
	} else {
		s.variables[k] = s.Write(write, a, path, s.pick(a.Type.At(len(path))))
	}
}

func (s *scope) wholeArray(a *ir.Value) *ir.Value {
	switch s.IntN(4) {
	case 0:
		if a.Type.IsSparse() {
			return s.Write(ir.OpAccum, a, nil, s.pick(a.Type))
		}
		return s.Value(ir.OpAppend, a.Type, a, s.pick(a.Type.At(1)))
	case 1:
		repeat := build(func(b *ir.Builder, p values) values {
			return values{b.Value(ir.OpFill, a.Type.Array(), ir.Index(2), p[0])}
		}, a.Type)
		s.scalars = append(s.scalars, s.Read(ir.OpGet, s.Call(repeat, a).Result(), s.one))
		return a
	}
	return s.pick(a.Type)
}

func (s *scope) arithmetic() *ir.Value {
	x, y := s.pick(f64), s.pick(f64)
	switch s.IntN(12) {
	case 0:
		return s.Math(oneOf(s.generator, ir.Sin, ir.Tanh, ir.Abs, ir.Round, ir.Atan), x)
	case 1:
		return s.Math(oneOf(s.generator, ir.Min, ir.Max), x, y)
	case 2:
		return s.Value(ir.OpSelect, f64, s.Binary(oneOf(s.generator, ir.OpAnd, ir.OpOr, ir.OpEq), s.pick(boolean), s.pick(boolean)), x, y)
	case 3:
		return s.Value(ir.OpCast, f64, s.pick(oneOf(s.generator, i64, f32, boolean)))
	case 4:
		return s.Binary(ir.OpDiv, x, s.Binary(ir.OpAdd, s.Math(ir.Abs, y), number(1)))
	}
	return s.Binary(oneOf(s.generator, ir.OpAdd, ir.OpSub, ir.OpMul), x, y)
}

func (s *scope) inner(b *ir.Builder, variables values) *scope {
	return &scope{s.generator, b, slices.Clone(variables), slices.Clone(s.counters), slices.Clone(s.scalars)}
}

func (s *scope) statements(most, depth int) values {
	for range 1 + s.IntN(most) {
		s.statement(depth)
	}
	return s.variables
}

// control adds a branch or, if depth allows, loops.
func (s *scope) control(depth int) {
	switch choice := s.IntN(8); {
	case depth < 0 || choice == 0 || len(s.counters) > 2+2*depth:
		arm := func(b *ir.Builder) values { return s.inner(b, s.variables).statements(2, -1) }
		edge := s.Binary(ir.OpGt, s.counters[len(s.counters)-1], ir.Index(s.IntN(3)))
		s.variables = slices.Clone(s.If(oneOf(s.generator, edge, s.pick(boolean)), arm, arm).Results)
	case choice < 3:
		s.sweeps(depth)
	case choice == 3:
		s.sums()
	default:
		s.loop(s.IntN(trips+1), depth, func(*scope) {}, func(*scope) {})
	}
}

// sums adds a loop of several running sums, which every f64 variable then takes in.
func (s *scope) sums() {
	starts := make(values, 3+s.IntN(7))
	for k := range starts {
		starts[k] = s.pick(f64)
	}
	loop := s.For(ir.Index(0), s.Binary(ir.OpMul, ir.Index(s.IntN(trips+1)), s.one), starts, func(b *ir.Builder, i *ir.Value, totals values) (next values) {
		inner := s.inner(b, s.variables)
		inner.counters = append(inner.counters, i)
		for _, total := range totals {
			if k := s.IntN(len(s.variables)); s.variables[k].Type.Rank == 1 {
				inner.access(k, true)
			}
			term := b.Binary(ir.OpDiv, inner.arithmetic(), b.Value(ir.OpCast, f64, b.Binary(ir.OpAdd, i, ir.Index(3))))
			next = append(next, b.Binary(ir.OpAdd, total, term))
		}
		return next
	})
	loop.Reverse = s.IntN(2) == 0
	for k, v := range s.variables {
		for _, total := range loop.Results {
			if v.Type == f64 {
				s.variables[k] = s.Binary(ir.OpSub, total, s.Binary(ir.OpMul, s.variables[k], number(0.5)))
			}
		}
	}
}

// sweeps adds a loop that pushes and one that pops.
func (s *scope) sweeps(depth int) {
	tape, n := s.Value(ir.OpTape, ir.Tape.Type()), s.IntN(trips+1)
	types := []ir.Type{f64, oneOf(s.generator, f64, f64, i64, vector), f64}[:1+s.IntN(3)]
	s.loop(n, depth, func(*scope) {}, func(body *scope) {
		operands := values{tape}
		for _, t := range slices.Backward(types) {
			operands = append(operands, body.pick(t))
		}
		body.Emit(ir.OpStore, operands)
	})
	s.loop(n, depth, func(body *scope) {
		body.scalars = append(body.scalars, body.Emit(ir.OpLoad, values{tape}, types...).Results...)
	}, func(*scope) {})
}

// loop adds n trips. Only some variables are carried, with a second counter.
func (s *scope) loop(n, depth int, first, last func(*scope)) {
	counted, hi := s.IntN(5) > 0, s.Binary(ir.OpMul, ir.Index(n), s.one)
	carried := s.Perm(len(s.variables))[:1+s.IntN(min(4, len(s.variables)))]
	gather := func(variables, extra values) values {
		var list values
		for _, k := range carried {
			list = append(list, variables[k])
		}
		return append(list, extra...)
	}
	scatter := func(variables, list values) {
		for i, k := range carried {
			variables[k] = list[i]
		}
	}
	body := func(b *ir.Builder, i *ir.Value, carries values) values {
		inner, second := s.inner(b, nil), carries[len(carried)]
		inner.scalars = append(inner.scalars, s.variables...)
		inner.variables = slices.Clone(carries[:len(carried)])
		inner.counters = append(inner.counters, second, i)
		first(inner)
		for range s.IntN(3) {
			if outside := inner.inner(b, values{oneOf(s.generator, s.variables...)}); outside.variables[0].Type.IsArray() {
				outside.access(0, true)
				inner.scalars = outside.scalars
			}
		}
		inner.statements(8, depth)
		last(inner)
		yield := append(inner.variables, b.Binary(ir.OpAdd, second, ir.Index(1)))
		if !counted {
			yield = append(yield, b.Binary(ir.OpLt, b.Binary(ir.OpAdd, i, s.one), hi))
		}
		return yield
	}
	start := gather(s.variables, values{ir.Index(0)})
	if !counted {
		scatter(s.variables, s.Loop(ir.Index(ir.NoBound), s.Binary(ir.OpGt, hi, ir.Index(0)), start, body).Results)
		return
	}
	loop := s.For(ir.Index(0), hi, start, body)
	loop.Reverse = s.IntN(2) == 0
	scatter(s.variables, loop.Results)
}
