package interp_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
)

type values = []*ir.Value

var (
	f64, i64 = ir.F64.Type(), ir.I64.Type()
	vector   = f64.Array()
	matrix   = vector.Array()
	here     = ir.Span{Source: &ir.Source{Name: "test", Text: "here"}, End: 4}
)

func number(x float64) *ir.Value { return ir.FloatConst(ir.F64, x) }

func rows(elements ...[]float64) ir.Data {
	data := ir.Data{Type: matrix}
	for _, row := range elements {
		words := make([]uint64, len(row))
		for i, x := range row {
			words[i] = math.Float64bits(x)
		}
		data.Rows = append(data.Rows, ir.Data{Type: vector, Words: words})
	}
	return data
}

func build(body func(b *ir.Builder) values, params ...ir.Type) *ir.Func {
	f := ir.NewFunc("f", ir.Span{})
	for _, t := range params {
		f.Body.AddParam(t, "")
	}
	f.Return(body(&ir.Builder{Block: f.Body, Span: here})...)
	return f
}

func zeros(b *ir.Builder, n int) *ir.Value { return b.Value(ir.OpFill, vector, ir.Index(n), number(0)) }

// run checks that f succeeds and leaks nothing, with and without a probe.
func run(t *testing.T, f *ir.Func, args ...ir.Data) ([]ir.Data, engine.Counts) {
	t.Helper()
	var m interp.Machine
	defer m.Close()
	var counts engine.Counts
	watched, err := engine.Watch(t.Context(), &m, f, args, interp.Env{}, engine.Probe{Counts: &counts})
	if err != nil || counts.Live != 0 {
		t.Fatalf("error %v, %d leaks", err, counts.Live)
	}
	plain, err := m.Run(t.Context(), f, args, interp.Env{})
	if diff := cmp.Diff(watched, plain); err != nil || diff != "" {
		t.Fatalf("without the probe: error %v, %s", err, diff)
	}
	return plain.Values, counts
}

func TestScalars(t *testing.T) {
	f32 := func(x float64) *ir.Value { return ir.FloatConst(ir.F32, x) }
	i32 := func(n int64) *ir.Value { return ir.IntConst(ir.I32, n) }
	long := func(n int64) *ir.Value { return ir.IntConst(ir.I64, n) }
	yes, no, nan := ir.BoolConst(true), ir.BoolConst(false), number(math.NaN())
	for _, c := range []struct {
		op   ir.Op
		args values
		want *ir.Value
	}{
		{ir.OpAdd, values{f32(1 << 24), f32(1)}, f32(1 << 24)},
		{ir.OpDiv, values{f32(1), f32(3)}, f32(1.0 / 3)},
		{ir.OpRem, values{number(-7.5), number(2)}, number(-1.5)},
		{ir.OpNeg, values{number(0)}, number(math.Copysign(0, -1))},
		{ir.OpNeg, values{long(5)}, long(-5)},
		{ir.OpMul, values{i32(1 << 30), i32(2)}, i32(math.MinInt32)},
		{ir.OpDiv, values{i32(math.MinInt32), i32(-1)}, i32(math.MinInt32)},
		{ir.OpDiv, values{long(math.MinInt64), long(-1)}, long(math.MinInt64)},
		{ir.OpRem, values{long(-7), long(2)}, long(-1)},
		{ir.OpGt, values{long(1), long(-1)}, yes},
		{ir.OpGe, values{nan, nan}, no},
		{ir.OpNe, values{nan, nan}, yes},
		{ir.OpLt, values{f32(-2), f32(-1)}, yes},
		{ir.OpNot, values{no}, yes},
		{ir.OpBitAnd, values{long(12), long(10)}, long(8)},
		{ir.OpBitOr, values{long(12), long(10)}, long(14)},
		{ir.OpXor, values{long(12), long(10)}, long(6)},
		{ir.OpShl, values{long(3), long(66)}, long(12)},
		{ir.OpShr, values{long(-7), long(1)}, long(-4)},
		{ir.OpAnd, values{yes, no}, no},
		{ir.OpSelect, values{no, long(1), long(2)}, long(2)},
		{ir.OpSelect, values{yes, long(1), long(2)}, long(1)},
		{ir.OpCast, values{nan}, long(0)},
		{ir.OpCast, values{number(1e30)}, long(math.MaxInt64)},
		{ir.OpCast, values{f32(-1e30)}, i32(math.MinInt32)},
		{ir.OpCast, values{number(-2.9)}, i32(-2)},
		{ir.OpCast, values{long(1<<32 + 1<<31)}, i32(math.MinInt32)},
		{ir.OpCast, values{long(1<<60 + 1<<36 + 1)}, f32(1<<60 + 1<<37)},
		{ir.OpCast, values{yes}, number(1)},
		{ir.OpCast, values{f32(0.5)}, number(0.5)},
		{ir.OpMath, values{f32(1)}, f32(math.Sin(1))},
	} {
		got, _ := run(t, build(func(b *ir.Builder) values { return values{b.Value(c.op, c.want.Type, c.args...)} }))
		if got[0].Bits != c.want.Bits {
			t.Errorf("%s of %#x gave %#x, want %#x", c.op, c.args[0].Bits, got[0].Bits, c.want.Bits)
		}
	}
}

func TestErrorsSayWhatAndWhere(t *testing.T) {
	for want, fail := range map[string]func(b *ir.Builder){
		"index 7 is out of range for an array of length 3": func(b *ir.Builder) { b.Read(ir.OpGet, zeros(b, 3), ir.Index(7)) },
		"index -1 is out of range for an array of length 2": func(b *ir.Builder) {
			b.Write(ir.OpSet, b.Value(ir.OpArray, matrix, zeros(b, 2)), values{ir.Index(0), ir.Index(-1)}, number(1))
		},
		"integer division by zero":                            func(b *ir.Builder) { b.Binary(ir.OpDiv, ir.Index(1), ir.Index(0)) },
		"an array cannot have the negative length -2":         func(b *ir.Builder) { zeros(b, -2) },
		"out of memory: arrays and tape need more than 1 MiB": func(b *ir.Builder) { zeros(b, 1<<17) },
		"3 is not 0.5": func(b *ir.Builder) { b.Assert(ir.BoolConst(false), "{} is not {}", "", ir.Index(3), number(0.5)) },
		"rows differ: the lengths are 2 and 3": func(b *ir.Builder) {
			b.Emit(ir.OpSameShape, values{b.Value(ir.OpArray, matrix, zeros(b, 2)), b.Value(ir.OpArray, matrix, zeros(b, 3))}).Text = "rows differ"
		},
		"recursion too deep: more than 100000 calls are under way": func(b *ir.Builder) { b.Call(countDown(), ir.Index(-1)) },
	} {
		var m interp.Machine
		_, err := m.Run(t.Context(), build(func(b *ir.Builder) values { fail(b); return nil }), nil, interp.Env{MaxMemory: 1 << 20})
		if fault := (*ir.Error)(nil); !errors.As(err, &fault) || fault.Message != want || fault.Span != here {
			t.Errorf("got %v, want %s", err, want)
		}
		m.Close()
	}
}

// countDown is n, by recursion.
func countDown() *ir.Func {
	f := ir.NewFunc("down", here)
	n, b := f.Body.AddParam(i64, "n"), &ir.Builder{Block: f.Body, Span: here}
	f.Results = []ir.Type{i64}
	f.Return(b.If(b.Binary(ir.OpEq, n, ir.Index(0)),
		func(*ir.Builder) values { return values{n} },
		func(b *ir.Builder) values {
			return values{b.Binary(ir.OpAdd, b.Call(f, b.Binary(ir.OpSub, n, ir.Index(1))).Result(), ir.Index(1))}
		}).Result())
	return f
}

func TestRecursionReachesTheLimit(t *testing.T) {
	got, _ := run(t, build(func(b *ir.Builder) values { return b.Call(countDown(), ir.Index(engine.MaxDepth-1)).Results }))
	if got[0].Bits != engine.MaxDepth-1 {
		t.Errorf("got %d", got[0].Bits)
	}
}

func TestLoopSwapsCarriesAndCountsTrips(t *testing.T) {
	got, _ := run(t, build(func(b *ir.Builder) values {
		return b.Loop(ir.Index(ir.NoBound), ir.BoolConst(true), values{ir.Index(1), ir.Index(2), ir.Index(3)},
			func(b *ir.Builder, trip *ir.Value, c values) values {
				return values{c[1], c[2], c[0], b.Binary(ir.OpLt, trip, ir.Index(3))}
			}).Results
	}))
	if text := fmt.Sprint(got[0].Bits, got[1].Bits, got[2].Bits, got[3].Bits); text != "2 3 1 4" {
		t.Errorf("got %s", text)
	}
}

func TestWritesGoInPlace(t *testing.T) {
	const n = 50
	set := func(b *ir.Builder, a, i *ir.Value) *ir.Value { return b.Write(ir.OpSet, a, values{i}, number(1)) }
	setter := build(func(b *ir.Builder) values { return values{set(b, b.Block.Params[0], b.Block.Params[1])} }, vector, i64)
	for name, body := range map[string]func(b *ir.Builder, i, u, v, m *ir.Value) values{
		"swapped buffers": func(b *ir.Builder, i, u, v, m *ir.Value) values { return values{set(b, v, i), u, m} },
		"through a call":  func(b *ir.Builder, i, u, v, m *ir.Value) values { return values{b.Call(setter, u, i).Result(), v, m} },
		"nested": func(b *ir.Builder, i, u, v, m *ir.Value) values {
			return values{u, v, b.Write(ir.OpSet, m, values{i, i}, number(2))}
		},
		"a row taken and put back": func(b *ir.Builder, i, u, v, m *ir.Value) values {
			row := b.Read(ir.OpGet, m, i)
			m = b.Write(ir.OpSet, m, values{i}, ir.Zero(vector))
			return values{u, v, b.Write(ir.OpSet, m, values{i}, b.Call(setter, row, i).Result())}
		},
		"an alias that only the other arm needs": func(b *ir.Builder, i, u, v, m *ir.Value) values {
			holder := b.Value(ir.OpArray, matrix, u)
			return values{b.If(b.Binary(ir.OpGt, i, ir.Index(3)),
				func(b *ir.Builder) values { return values{set(b, u, i)} },
				func(b *ir.Builder) values { return values{b.Read(ir.OpGet, holder, ir.Index(0))} }).Result(), v, m}
		},
	} {
		_, counts := run(t, build(func(b *ir.Builder) values {
			distinct := make(values, n)
			for i := range distinct {
				distinct[i] = zeros(b, n)
			}
			start := values{zeros(b, n), zeros(b, n), b.Value(ir.OpArray, matrix, distinct...)}
			return b.For(ir.Index(0), ir.Index(n), start, func(b *ir.Builder, i *ir.Value, c values) values {
				return body(b, i, c[0], c[1], c[2])
			}).Results
		}))
		if counts.Copied != 0 {
			t.Errorf("%s: %d elements were copied", name, counts.Copied)
		}
	}
}

func TestMatMulPadsSparseRows(t *testing.T) {
	const far = 5000
	got, _ := run(t, build(func(b *ir.Builder) values {
		d := b.Write(ir.OpAccum, ir.Zero(matrix.Tangent()), values{ir.Index(far), ir.Index(far)}, number(2))
		column := b.Value(ir.OpFill, matrix, ir.Index(far+1), b.Value(ir.OpArray, vector, number(3)))
		c := b.Value(ir.OpMatMul, matrix.Tangent(), d, column, ir.Index(far+1), ir.Index(far+1), ir.Index(1))
		return values{b.Read(ir.OpPeek, c, ir.Index(far), ir.Index(0)), b.Read(ir.OpPeek, c, ir.Index(7), ir.Index(0))}
	}))
	if got[0].Float() != 6 || got[1].Float() != 0 {
		t.Errorf("got %v and %v, want 6 and 0", got[0].Float(), got[1].Float())
	}
}

func TestRepeatedRunsStartFromTheSameGlobals(t *testing.T) {
	g := &ir.Global{Name: "g", Type: matrix}
	f := build(func(b *ir.Builder) values {
		m, path := b.Value(ir.OpGlobal, matrix), values{ir.Index(0), ir.Index(0)}
		m.Def.Global = g
		m = b.Write(ir.OpSet, m, path, b.Binary(ir.OpAdd, b.Read(ir.OpGet, m, path...), number(1)))
		b.Emit(ir.OpSetGlobal, values{m}).Global = g
		return nil
	})
	loads, runs := 0, 0
	var m interp.Machine
	defer m.Close()
	var counts engine.Counts
	got, err := engine.Watch(t.Context(), &m, f, nil, interp.Env{
		Global: func(*ir.Global) ir.Data { loads++; return rows([]float64{1}) },
		Again:  func() bool { runs++; return runs < 3 },
	}, engine.Probe{Counts: &counts})
	if diff := cmp.Diff([]interp.Write{{Global: g, Value: rows([]float64{2})}}, got.Writes); err != nil || diff != "" {
		t.Errorf("error %v, %s", err, diff)
	}
	if loads != 1 || runs != 3 || counts.Live != 0 {
		t.Errorf("%d loads, %d runs, %d leaks", loads, runs, counts.Live)
	}
}

func TestHostResultsAndErrorsPassThrough(t *testing.T) {
	f := build(func(b *ir.Builder) values { return b.Emit(ir.OpHost, values{zeros(b, 2)}, matrix).Results })
	var m interp.Machine
	defer m.Close()
	for _, failure := range []error{errors.New("no such file"), nil} {
		got, err := m.Run(t.Context(), f, nil, interp.Env{Host: func(_ *ir.Instr, args []ir.Data) ([]ir.Data, error) {
			return []ir.Data{{Type: matrix, Rows: args}}, failure
		}})
		if err != failure || err == nil && !cmp.Equal(got.Values[0], rows([]float64{0, 0})) {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestEndlessWorkCanBeEnded(t *testing.T) {
	f := build(func(b *ir.Builder) values {
		return b.For(ir.Index(0), ir.IntConst(ir.I64, 1<<50), nil, func(*ir.Builder, *ir.Value, values) values { return nil }).Results
	})
	var m interp.Machine
	defer m.Close()
	if _, err := engine.Watch(t.Context(), &m, f, nil, interp.Env{}, engine.Probe{Budget: 1000}); err != engine.ErrBudget {
		t.Errorf("under a budget: %v", err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	fraction := 0.0
	_, err := m.Run(ctx, f, nil, interp.Env{Progress: func(done float64) { fraction = done; interrupt() }})
	if err != context.Canceled || fraction <= 0 || fraction >= 0.001 {
		t.Errorf("ended with %v at %v", err, fraction)
	}
}

type logger struct{ strings.Builder }

func (l *logger) Enter(b *ir.Block, f engine.Frame) {
	for _, p := range b.Params {
		fmt.Fprintf(&l.Builder, "%d ", f.Word(p))
	}
	l.WriteString("{")
}
func (l *logger) Leave(*ir.Block, engine.Frame)       { l.WriteString("} ") }
func (l *logger) Before(in *ir.Instr, _ engine.Frame) { fmt.Fprintf(&l.Builder, "%s ", in.Op) }
func (l *logger) After(in *ir.Instr, f engine.Frame) {
	fmt.Fprintf(&l.Builder, "=%d", f.Word(in.Result()))
}

func TestTracerSeesEachStep(t *testing.T) {
	f := build(func(b *ir.Builder) values {
		loop := b.For(ir.Index(3), ir.Index(5), values{ir.Index(1)}, func(b *ir.Builder, i *ir.Value, c values) values {
			return values{b.Binary(ir.OpMul, c[0], i)}
		})
		loop.Reverse = true
		return loop.Results
	})
	var m interp.Machine
	defer m.Close()
	var log logger
	_, err := engine.Watch(t.Context(), &m, f, nil, interp.Env{}, engine.Probe{Tracer: &log})
	if want := "{for 4 1 {mul =4} 3 4 {mul =12} =12} "; err != nil || log.String() != want {
		t.Errorf("got %q, %v, want %q", log.String(), err, want)
	}
}

func BenchmarkArrayLoop(b *testing.B) {
	f := build(func(b *ir.Builder) values {
		return b.For(ir.Index(1), ir.Index(1000), values{zeros(b, 1000)}, func(b *ir.Builder, i *ir.Value, c values) values {
			x := b.Read(ir.OpGet, c[0], b.Binary(ir.OpSub, i, ir.Index(1)))
			return values{b.Write(ir.OpSet, c[0], values{i}, b.Binary(ir.OpAdd, b.Binary(ir.OpMul, x, number(0.5)), number(1)))}
		}).Results
	})
	var m interp.Machine
	defer m.Close()
	if _, err := m.Run(b.Context(), f, nil, interp.Env{Again: b.Loop}); err != nil {
		b.Fatal(err)
	}
}
