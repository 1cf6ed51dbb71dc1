package ir_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/adrepl/adrepl/ir"
)

func TestStringHasALineForEachInstruction(t *testing.T) {
	f := ir.NewFunc("f", ir.Span{})
	x, b := f.Body.AddParam(ir.F64.Type(), "x"), &ir.Builder{Block: f.Body}
	loop := b.For(ir.Index(0), ir.Index(3), []*ir.Value{x}, func(b *ir.Builder, _ *ir.Value, carried []*ir.Value) []*ir.Value {
		sine := b.Unary(ir.OpMath, carried[0])
		sine.Def.Math = ir.Sin
		return []*ir.Value{b.Binary(ir.OpMul, sine, ir.FloatConst(ir.F64, 1e-7))}
	})
	loop.Reverse = true
	f.Return(loop.Result())
	want := `fn f(x: f64) -> (f64) {
  v1 = for[reverse] 0, 3, x (i: i64, x.1: f64) {
    v2 = math[sin] x.1
    v3 = mul v2, 1e-7
    yield v3
  }
  yield v1
}
`
	if diff := cmp.Diff(want, f.String()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestStringCopesWithInvalidInstructions(t *testing.T) {
	for op := range ir.Ops() {
		f := ir.NewFunc("f", ir.Span{})
		f.Body.Instrs = []*ir.Instr{nil, {Op: op, Args: make([]*ir.Value, 2), Results: []*ir.Value{nil}, Blocks: []*ir.Block{nil}}}
		if text := f.String(); !strings.Contains(text, "? = "+op.String()) {
			t.Errorf("%s does not show its missing result:\n%s", op, text)
		}
	}
}
