package jit

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/jit/emit"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
)

func zeros(b *ir.Builder, n *ir.Value) *ir.Value { return b.Value(ir.OpFill, vector, n, number(0)) }

// repeat adds a loop of n trips that carries nothing.
func repeat(b *ir.Builder, n *ir.Value, body func(b *ir.Builder, i *ir.Value)) {
	b.For(ir.Index(0), n, nil, func(b *ir.Builder, i *ir.Value, _ values) values {
		body(b, i)
		return nil
	})
}

// tree calls itself branches times, until n is 0. It keeps floats alive over the calls.
func tree(branches, floats int) *ir.Func {
	f := ir.NewFunc("tree", ir.Span{})
	n, b := f.Body.AddParam(i64, "n"), &ir.Builder{Block: f.Body}
	f.Results = []ir.Type{f64}
	f.Return(b.If(b.Binary(ir.OpEq, n, ir.Index(0)), func(*ir.Builder) values { return values{number(1)} }, func(b *ir.Builder) values {
		var terms values
		for k := range floats {
			terms = append(terms, b.Value(ir.OpCast, f64, b.Binary(ir.OpAdd, n, ir.Index(k))))
		}
		for range branches {
			terms = append(terms, b.Call(f, b.Binary(ir.OpSub, n, ir.Index(1))).Result())
		}
		total := number(1)
		for _, term := range terms {
			total = b.Binary(ir.OpAdd, total, term)
		}
		return values{total}
	}).Result())
	return f
}

func TestErrorsAreThoseOfTheInterpreter(t *testing.T) {
	d := newDuel(t)
	d.env.MaxMemory = 1 << 20
	for want, fail := range map[string]func(b *ir.Builder, n *ir.Value){
		"index 100 is out of range": func(b *ir.Builder, n *ir.Value) {
			a := zeros(b, n)
			repeat(b, ir.Index(200), func(b *ir.Builder, i *ir.Value) { b.Read(ir.OpGet, a, i) })
		},
		"index -1 is out of range": func(b *ir.Builder, n *ir.Value) {
			b.Write(ir.OpSet, b.Value(ir.OpArray, matrix, zeros(b, n)), values{ir.Index(0), ir.Index(-1)}, number(1))
		},
		"division by zero": func(b *ir.Builder, n *ir.Value) {
			repeat(b, n, func(b *ir.Builder, i *ir.Value) { b.Binary(ir.OpDiv, n, b.Binary(ir.OpSub, i, ir.Index(9))) })
		},
		"negative length -100": func(b *ir.Builder, n *ir.Value) { zeros(b, b.Unary(ir.OpNeg, n)) },
		"more than 1 MiB":      func(b *ir.Builder, n *ir.Value) { zeros(b, ir.Index(1<<17)) },
		"arrays and tape need": func(b *ir.Builder, n *ir.Value) {
			tape := b.Value(ir.OpTape, ir.Tape.Type())
			repeat(b, ir.Index(1<<17), func(b *ir.Builder, i *ir.Value) { b.Emit(ir.OpStore, values{tape, i}) })
			repeat(b, ir.Index(1<<17), func(b *ir.Builder, _ *ir.Value) { b.Emit(ir.OpLoad, values{tape}, i64) })
		},
		"100 0.5 true -2 100": func(b *ir.Builder, n *ir.Value) {
			b.Assert(ir.BoolConst(false), "{} {} {} {} {}", "", n, ir.FloatConst(ir.F32, 0.5), ir.BoolConst(true), ir.IntConst(ir.I32, -2), n)
		},
		"100 and 3":              func(b *ir.Builder, n *ir.Value) { b.Emit(ir.OpSameShape, values{zeros(b, n), zeros(b, ir.Index(3))}) },
		"more than 100000 calls": func(b *ir.Builder, _ *ir.Value) { b.Call(tree(1, 20), ir.Index(engine.MaxDepth)) },
		"used up the stack":      func(b *ir.Builder, _ *ir.Value) { b.Call(tree(1, 400), ir.Index(-1)) },
	} {
		f := build(func(b *ir.Builder, p values) values { fail(b, p[0]); return nil }, i64)
		if _, err := d.agree(t, f, dataOf(ir.Index(100))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRecursionReachesTheLimit(t *testing.T) {
	f := build(func(b *ir.Builder, _ values) values { return b.Call(tree(1, 0), ir.Index(engine.MaxDepth-1)).Results })
	if got, err := newDuel(t).agree(t, f); err != nil || got[0].Float() != engine.MaxDepth {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestGlobalsHostCallsAndLongLiterals(t *testing.T) {
	scale, total, table := &ir.Global{Type: f64}, &ir.Global{Type: f64}, &ir.Global{Type: vector}
	read := func(b *ir.Builder, g *ir.Global) *ir.Value {
		v := b.Value(ir.OpGlobal, g.Type)
		v.Def.Global = g
		return v
	}
	f := build(func(b *ir.Builder, _ values) values {
		repeat(b, ir.Index(3), func(b *ir.Builder, i *ir.Value) {
			term := b.Binary(ir.OpMul, read(b, scale), b.Read(ir.OpGet, read(b, table), i))
			b.Emit(ir.OpSetGlobal, values{b.Binary(ir.OpAdd, read(b, total), term)}).Global = total
		})
		long := b.Value(ir.OpArray, vector, append(slices.Repeat(values{number(7)}, 100), read(b, total))...)
		operands := values{long, ir.Index(1), number(2), ir.BoolConst(true), ir.IntConst(ir.I32, -4)}
		echo := b.Emit(ir.OpHost, operands, ir.TypesOf(operands)...)
		echo.Host = &ir.Host{Name: "echo", Args: []*ir.Shape{{Form: ir.ArrayForm, Parts: []*ir.Shape{{}}}, {Kind: ir.I64}, {}, {Kind: ir.Bool}, {Kind: ir.I32}}}
		return echo.Results
	})
	d := newDuel(t)
	d.env.Global = func(g *ir.Global) ir.Data {
		return map[*ir.Global]ir.Data{scale: dataOf(number(10)), total: dataOf(number(0.5)), table: floats(1, 2, 3)}[g]
	}
	d.env.Host = func(_ *ir.Instr, args []ir.Data) ([]ir.Data, error) { return args, nil }
	if got, err := d.agree(t, f); err != nil || got[0].At(100).Float() != 60.5 {
		t.Errorf("got %v, %v", got, err)
	}
}

var endless = map[string]func(b *ir.Builder){
	"a counted loop": func(b *ir.Builder) { repeat(b, ir.IntConst(ir.I64, 1<<60), func(*ir.Builder, *ir.Value) {}) },
	"short loops in a long one": func(b *ir.Builder) {
		repeat(b, ir.IntConst(ir.I64, 1<<60), func(b *ir.Builder, _ *ir.Value) { repeat(b, ir.Index(3), func(*ir.Builder, *ir.Value) {}) })
	},
	"a while loop": func(b *ir.Builder) {
		b.Loop(ir.Index(ir.NoBound), ir.BoolConst(true), nil, func(*ir.Builder, *ir.Value, values) values { return values{ir.BoolConst(true)} })
	},
	"recursion": func(b *ir.Builder) { b.Call(tree(2, 0), ir.Index(60)) },
	"calls that double": func(b *ir.Builder) {
		f := build(func(*ir.Builder, values) values { return nil })
		for range 60 {
			f = build(func(b *ir.Builder, _ values) values { b.Call(f); b.Call(f); return nil })
		}
		b.Call(f)
	},
}

// A collection waits for every goroutine, so it would never end beside code that does not poll.
func TestEndlessWorkLetsGoRunAndCanBeInterrupted(t *testing.T) {
	var e Engine
	defer e.Close()
	for name, body := range endless {
		ctx, interrupt := context.WithCancel(t.Context())
		fraction := 0.0
		_, err := e.Run(ctx, build(func(b *ir.Builder, _ values) values { body(b); return nil }), nil, interp.Env{Progress: func(done float64) {
			fraction = done
			go func() {
				runtime.GC()
				interrupt()
			}()
		}})
		counted := strings.Contains(name, "counted") || strings.Contains(name, "long")
		if err != context.Canceled || counted != (0 < fraction && fraction < 0.001) {
			t.Errorf("%s ended with %v at %v", name, err, fraction)
		}
		interrupt()
	}
}

// A patience is a context that is cancelled once it has been asked so often.
type patience struct {
	context.Context
	cancel context.CancelFunc
	asks   chan struct{}
}

func (p patience) Err() error {
	select {
	case p.asks <- struct{}{}:
	default:
		p.cancel()
	}
	return p.Context.Err()
}

// The interrupts fall both in translating and in running.
func TestRunsLeaveNothingBehind(t *testing.T) {
	var e Engine
	defer e.Close()
	churn := func(runs int) uint64 {
		for i := range runs {
			fails, interrupted := i%3 == 1, i%3 == 2
			f := build(func(b *ir.Builder, _ values) values {
				b.Assert(b.Binary(ir.OpNe, b.Len(zeros(b, ir.Index(i))), ir.Index(i/3*3+1)), "failed", "")
				if interrupted {
					endless["a while loop"](b)
				}
				return nil
			})
			ctx, cancel := context.WithCancel(t.Context())
			if interrupted {
				ctx = patience{ctx, cancel, make(chan struct{}, i%13)}
			}
			if _, err := e.Run(ctx, f, nil, interp.Env{}); (err != nil) != (fails || interrupted) || errors.Is(err, context.Canceled) != interrupted {
				t.Fatalf("run %d: %v", i, err)
			}
			cancel()
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // wazero frees code by finalizers
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	const runs, allowance = 2000, 1 << 19
	if before, after := churn(300), churn(runs); after > before+allowance {
		t.Errorf("%d runs grew the heap from %d to %d bytes", runs, before, after)
	}
}

func TestCompilingCanBeAbandoned(t *testing.T) {
	program, err := emit.Compile(t.Context(), build(func(b *ir.Builder, p values) values {
		for i := range 2000 {
			b.Read(ir.OpGet, p[0], ir.Index(i))
		}
		return nil
	}, vector))
	if err != nil || len(program.Binary) <= quickModule {
		t.Fatalf("no large module: %v", err)
	}
	var e Engine
	defer e.Close()
	if err := e.start(); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := e.compile(ctx, program.Binary); err != context.Canceled {
		t.Errorf("got %v, want the context's error", err)
	}
	e.abandoned.Wait()
	if _, err := e.compile(t.Context(), program.Binary); err != nil {
		t.Errorf("afterwards: %v", err)
	}
}

func TestAutoCompilesOnlyHeavyWorkAndCallsTheHostOnce(t *testing.T) {
	f := build(func(b *ir.Builder, p values) values {
		return b.For(ir.Index(0), ir.Index(10), values{ir.Index(0)}, func(b *ir.Builder, i *ir.Value, total values) values {
			ticket := b.Emit(ir.OpHost, values{i}, i64)
			repeat(b, p[0], func(*ir.Builder, *ir.Value) {})
			return values{b.Binary(ir.OpAdd, total[0], ticket.Result())}
		}).Results
	}, i64)
	for _, work := range []int{1, int(budget(f)) / 3} {
		a := Auto{new(interp.Machine), new(Engine)}
		var seen []uint64
		got, err := a.Run(t.Context(), f, []ir.Data{dataOf(ir.Index(work))}, interp.Env{Host: func(_ *ir.Instr, args []ir.Data) ([]ir.Data, error) {
			seen = append(seen, args[0].Bits)
			return []ir.Data{dataOf(ir.Index(len(seen)))}, nil
		}})
		if err != nil || got.Values[0].Bits != 55 || !slices.Equal(seen, []uint64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}) {
			t.Errorf("work %d: got %v, %v after the calls %v", work, got, err, seen)
		}
		if compiled := a.Compiler.runtime != nil; compiled != (work > 1) {
			t.Errorf("work %d: compiled is %v", work, compiled)
		}
		a.Close()
	}
}

// The function is cut into parts, which must not count as calls nor copy the array.
func TestHugeRecursiveFunction(t *testing.T) {
	const steps = 1500
	f := ir.NewFunc("huge", ir.Span{})
	n, a, b := f.Body.AddParam(i64, "n"), f.Body.AddParam(vector, "a"), &ir.Builder{Block: f.Body}
	f.Results = []ir.Type{vector}
	tape := b.Value(ir.OpTape, ir.Tape.Type())
	b.Emit(ir.OpStore, values{tape, n})
	f.Return(b.If(b.Binary(ir.OpEq, b.Value(ir.OpLoad, i64, tape), ir.Index(0)), func(*ir.Builder) values { return values{a} }, func(b *ir.Builder) values {
		a := b.Call(f, b.Binary(ir.OpSub, n, ir.Index(1)), a).Result()
		return b.If(b.Binary(ir.OpLt, n, ir.Index(4)), func(b *ir.Builder) values {
			tape, a := b.Value(ir.OpTape, ir.Tape.Type()), a
			b.Emit(ir.OpStore, values{tape, number(1)})
			for i := range steps {
				a = b.Write(ir.OpSet, a, values{ir.Index(i + 1)}, b.Binary(ir.OpAdd, b.Read(ir.OpGet, a, ir.Index(i)), number(1)))
			}
			return values{b.Write(ir.OpSet, a, values{ir.Index(0)}, b.Value(ir.OpLoad, f64, tape))}
		}, func(*ir.Builder) values { return values{a} }).Results
	}).Result())
	var e Engine
	defer e.Close()
	got, err := e.Run(t.Context(), build(func(b *ir.Builder, _ values) values {
		return b.Call(f, ir.Index(engine.MaxDepth-1), zeros(b, ir.Index(steps+1))).Results
	}), nil, interp.Env{})
	if err != nil || got.Values[0].At(steps).Float() != steps+1 {
		t.Fatalf("got %v, %v", got, err)
	}
	if copied := e.heap.Counts.Copied; copied != 0 {
		t.Errorf("%d elements were copied", copied)
	}
}
