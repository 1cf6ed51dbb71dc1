package own

import (
	"slices"
	"testing"

	"github.com/adrepl/adrepl/ir"
)

// That plans are right is tested by running them, in package interp. These tests
// are about counting that would be right but needless.

var matrix = ir.F64.Type().Array().Array()

func TestReadingCountsNothing(t *testing.T) {
	length := ir.NewFunc("length", ir.Span{})
	length.Return((&ir.Builder{Block: length.Body}).Len(length.Body.AddParam(matrix.At(1), "row")))

	f := ir.NewFunc("f", ir.Span{})
	b := &ir.Builder{Block: f.Body}
	m := f.Body.AddParam(matrix, "m")
	f.Return(b.For(ir.Index(0), b.Len(m), []*ir.Value{m}, func(b *ir.Builder, i *ir.Value, carries []*ir.Value) []*ir.Value {
		n := b.Call(length, b.Unary(ir.OpCopy, b.Read(ir.OpGet, carries[0], i))).Result()
		return []*ir.Value{b.Write(ir.OpSet, carries[0], []*ir.Value{i, n}, ir.Zero(ir.F64.Type()))}
	}).Result())

	if plan := Of(f); len(plan.instrs)+len(plan.blocks) != 0 || !plan.Owned[0] || Of(length).Owned[0] {
		t.Errorf("f has the plan %+v, and length %+v", plan, Of(length))
	}
}

func TestOwnershipSpreadsThroughRecursion(t *testing.T) {
	f, g := ir.NewFunc("f", ir.Span{}), ir.NewFunc("g", ir.Span{})
	for _, member := range []*ir.Func{f, g} {
		member.Body.AddParam(matrix, "written")
		member.Body.AddParam(matrix, "read")
	}
	(&ir.Builder{Block: f.Body}).Call(g, f.Params()...)
	b := &ir.Builder{Block: g.Body}
	b.Call(f, b.Write(ir.OpSet, g.Params()[0], []*ir.Value{ir.Index(0)}, ir.Zero(matrix.At(1))), g.Params()[1])

	if plan := Of(f); !plan.Recursive || !slices.Equal(plan.Owned, []bool{true, false}) {
		t.Errorf("f has the plan %+v", plan)
	}
}
