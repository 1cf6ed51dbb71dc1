package opt

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// redefine emits a new definition of v, whose uses then need no change.
func redefine(b *ir.Builder, v *ir.Value, op ir.Op, args ...*ir.Value) {
	v.Def, v.Owner = b.Emit(op, args), nil
	v.Def.Results = []*ir.Value{v}
}

// becomeCopy turns an instruction with one result into a copy of v, for simplify to remove.
func becomeCopy(in *ir.Instr, v *ir.Value) {
	in.Op, in.Args, in.Attrs = ir.OpCopy, []*ir.Value{v}, ir.Attrs{}
}

// insertBefore puts instrs, which have no place, in front of in.
func insertBefore(in *ir.Instr, instrs ...*ir.Instr) {
	block := in.Parent
	for _, inserted := range instrs {
		inserted.Parent = block
	}
	block.Instrs = slices.Insert(block.Instrs, slices.Index(block.Instrs, in), instrs...)
}

// eachUse visits the operands within b. What a block yields is used by the block's instruction.
func eachUse(b *ir.Block, visit func(v *ir.Value, by *ir.Instr)) {
	for _, in := range b.Instrs {
		for _, v := range in.Args {
			visit(v, in)
		}
		for _, inner := range in.Blocks {
			eachUse(inner, visit)
		}
	}
	for _, v := range b.Yield {
		visit(v, b.Parent)
	}
}
