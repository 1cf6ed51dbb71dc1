package listing_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

func called(name string, v *ir.Value) *ir.Value {
	v.Name = name
	return v
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestPrintReadsLikeTheProgram(t *testing.T) {
	f := ir.NewFunc("f", ir.Span{})
	a, b := f.Body.AddParam(ir.F64.Type().Array(), "a"), &ir.Builder{Block: f.Body}
	loop := b.For(ir.Index(0), b.Len(a), []*ir.Value{a}, func(b *ir.Builder, i *ir.Value, carries []*ir.Value) []*ir.Value {
		v1 := called("v1", b.Binary(ir.OpMul, b.Read(ir.OpGet, carries[0], i), ir.FloatConst(ir.F64, 1e-7)))
		return []*ir.Value{called("a", b.Write(ir.OpSet, carries[0], []*ir.Value{i}, v1))}
	})
	var many []*ir.Value
	for i := range 1000 {
		many = append(many, ir.Index(i))
	}
	f.Return(loop.Result(), b.Value(ir.OpArray, ir.I64.Type().Array(), many...))
	wantText(t, listing.Of(f).String(), `
fn f(a: [f64]) -> ([f64], [i64]) {
  v2 = len(a)
  v3 = for i in 0..v2 carry a.1 = a {
    v4 = a.1[i]
    v1 = v4 * 1e-7
    a.2 = a.1 with [i] = v1
    yield a.2
  }
  v5 = [0, 1, 2, 3, 4, 5, 6, 7, … 992 more]
  return v3, v5
}
`)
}

func TestPrintLetsAnAdjointKeepItsNameOnlyIfTheOldOneIsDead(t *testing.T) {
	f := ir.NewFunc("f", ir.Span{})
	c, b := f.Body.AddParam(ir.Bool.Type(), "c"), &ir.Builder{Block: f.Body, Role: ir.Adjoint}
	bump := func(b *ir.Builder, v *ir.Value) []*ir.Value {
		return []*ir.Value{called("∂x", b.Binary(ir.OpAdd, v, ir.FloatConst(ir.F64, 1)))}
	}
	first := bump(b, ir.Zero(ir.F64.Type()))[0]
	arm := func(b *ir.Builder) []*ir.Value { return bump(b, first) }
	second := called("∂x", b.If(c, arm, arm).Result())
	// Each trip reads the second again, so the sum in the loop must not hide it.
	loop := b.For(ir.Index(0), ir.Index(3), nil, func(b *ir.Builder, _ *ir.Value, _ []*ir.Value) []*ir.Value {
		bump(b, second)
		return nil
	})
	loop.Reverse = true
	third := bump(b, second)[0]
	f.Return(third, bump(b, third)[0])
	wantText(t, listing.Of(f).String(), `
fn f(c: bool) -> (f64, f64) {
  ∂x = 0.0 + 1.0
  ∂x = if c {
    ∂x = ∂x + 1.0
    yield ∂x
  } else {
    ∂x = ∂x + 1.0
    yield ∂x
  }
  for i in (0..3).rev() {
    ∂x.1 = ∂x + 1.0
  }
  ∂x = ∂x + 1.0
  ∂x.1 = ∂x + 1.0
  return ∂x, ∂x.1
}
`)
}

func TestPrintShowsTapesOnlyIfThereAreSeveral(t *testing.T) {
	f := ir.NewFunc("f", ir.Span{})
	x, b := f.Body.AddParam(ir.F64.Type(), "x"), &ir.Builder{Block: f.Body}
	b.Emit(ir.OpPush, []*ir.Value{b.Value(ir.OpTape, ir.Tape.Type()), x}).Slot = &ir.Slot{Number: 1}
	wantText(t, listing.Of(f).String(), "fn f(x: f64) {\n  push #1 x\n}\n")
	b.Value(ir.OpTape, ir.Tape.Type())
	wantText(t, listing.Of(f).String(), "fn f(x: f64) {\n  tape1 = tape\n  push #1 x on tape1\n  tape2 = tape\n}\n")
}

func TestListTellsFunctionsOfOneNameApart(t *testing.T) {
	f := ir.NewFunc("f", ir.Span{})
	b := &ir.Builder{Block: f.Body}
	b.Call(ir.NewFunc("g", ir.Span{}))
	b.Call(ir.NewFunc("g", ir.Span{}))
	wantText(t, listing.Of(f).String(), "fn f() {\n  g()\n  g.1()\n}\n\nfn g() {\n}\n\nfn g.1() {\n}\n")
}

func TestPrintCopesWithInvalidInstructions(t *testing.T) {
	for op := range ir.OpLoad + 2 {
		for operands := range 6 {
			f := ir.NewFunc("f", ir.Span{})
			f.Body.Instrs = []*ir.Instr{nil, {Op: op, Args: make([]*ir.Value, operands), Results: []*ir.Value{nil}, Blocks: []*ir.Block{nil}}}
			if text := listing.Of(f).String(); !strings.Contains(text, "? = ") && !strings.Contains(text, "?[?]") {
				t.Errorf("op %d with %d operands does not show its missing result:\n%s", op, operands, text)
			}
		}
	}
}

func TestPrintOfDeepBranchesIsLinear(t *testing.T) {
	const depth = 3000
	f := ir.NewFunc("f", ir.Span{})
	c, b := f.Body.AddParam(ir.Bool.Type(), "c"), &ir.Builder{Block: f.Body}
	for range depth {
		in := b.Emit(ir.OpIf, []*ir.Value{c})
		in.AddBlock()
		b = b.In(in.AddBlock())
	}
	if size := len(listing.Of(f).String()); size > 200*depth {
		t.Errorf("%d nested branches print as %d bytes", depth, size)
	}
}
