package opt_test

import (
	"context"
	"errors"
	"testing"

	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/internal/opt"
	"github.com/adrepl/adrepl/ir"
)

func unaryFunc(name string, body func(b *ir.Builder, x *ir.Value) *ir.Value) *ir.Func {
	f := ir.NewFunc(name, ir.Span{})
	f.Return(body(&ir.Builder{Block: f.Body}, f.Body.AddParam(ir.F64.Type(), "x")))
	return f
}

func squaring() *ir.Func {
	return unaryFunc("square", func(b *ir.Builder, x *ir.Value) *ir.Value { return b.Binary(ir.OpMul, x, x) })
}

func callingTwice(callee *ir.Func) *ir.Func {
	return unaryFunc("f", func(b *ir.Builder, x *ir.Value) *ir.Value {
		return b.Binary(ir.OpAdd, b.Call(callee, x).Result(), b.Call(callee, x).Result())
	})
}

func countOf(f *ir.Func, op ir.Op) (n int) {
	for in := range f.Body.All() {
		if in.Op == op {
			n++
		}
	}
	return n
}

func TestCleanKeepsWhatDerivativesNeed(t *testing.T) {
	ruled, checkpointed := squaring(), squaring()
	ruled.Rules, checkpointed.Checkpoint = func() (*ir.Rules, error) { return &ir.Rules{}, nil }, true
	reversed := squaring()
	reversed.Rules = func() (*ir.Rules, error) { return &ir.Rules{VJP: squaring()}, nil }
	taped := unaryFunc("f", func(b *ir.Builder, x *ir.Value) *ir.Value {
		tape, slot := b.Value(ir.OpTape, ir.Tape.Type()), &ir.Slot{Number: 1}
		b.If(ir.BoolConst(true), func(b *ir.Builder) []*ir.Value {
			b.Emit(ir.OpPush, []*ir.Value{tape, x}).Slot = slot
			return nil
		}, func(*ir.Builder) []*ir.Value { return nil })
		return b.If(b.Binary(ir.OpEq, x, x), func(b *ir.Builder) []*ir.Value {
			popped := b.Value(ir.OpPop, x.Type, tape)
			popped.Def.Slot = slot
			return []*ir.Value{popped}
		}, func(*ir.Builder) []*ir.Value { return []*ir.Value{x} }).Result()
	})
	for _, test := range []struct {
		name string
		f    *ir.Func
		op   ir.Op
		want int
	}{
		{"a small function is inlined and shared", callingTwice(squaring()), ir.OpMul, 1},
		{"a call with rules is shared, not inlined", callingTwice(ruled), ir.OpCall, 1},
		{"a call with a reverse rule is not shared", callingTwice(reversed), ir.OpCall, 2},
		{"a checkpoint stays a call", callingTwice(checkpointed), ir.OpCall, 1},
		{"a branch that pushes stays, though its condition is known", taped, ir.OpIf, 2},
		{"detach stays", unaryFunc("f", func(b *ir.Builder, x *ir.Value) *ir.Value { return b.Unary(ir.OpDetach, x) }), ir.OpDetach, 1},
		{"x*0 stays", unaryFunc("f", func(b *ir.Builder, x *ir.Value) *ir.Value { return b.Binary(ir.OpMul, x, ir.Zero(x.Type)) }), ir.OpMul, 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			before := listing.Of(test.f).String()
			cleaned, err := opt.Clean(t.Context(), test.f)
			if err == nil {
				err = ir.Verify(cleaned)
			}
			if err != nil {
				t.Fatal(err)
			}
			if got := countOf(cleaned, test.op); got != test.want {
				t.Errorf("%d of %v, want %d, in\n%s", got, test.op, test.want, cleaned)
			}
			if after := listing.Of(test.f).String(); after != before {
				t.Errorf("the input changed from\n%s\nto\n%s", before, after)
			}
		})
	}
}

func TestFinalRedoesOnlyNewFunctions(t *testing.T) {
	callee := squaring()
	var callees []*ir.Func
	for range 2 {
		final, err := opt.Final(t.Context(), callingTwice(callee), false)
		if err != nil {
			t.Fatal(err)
		}
		callees = append(callees, final.Callees()...)
	}
	if len(callees) != 2 || callees[0] != callees[1] {
		t.Errorf("two callers got %v, want one version of their callee", callees)
	}
}

func TestInterruptLeavesNothingHalfDone(t *testing.T) {
	f := callingTwice(squaring())
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := opt.Final(cancelled, f, true); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want the interrupt", err)
	}
	final, err := opt.Final(t.Context(), f, true)
	if err != nil || countOf(final, ir.OpMul) != 1 {
		t.Errorf("afterwards got %v and\n%v", err, final)
	}
}
