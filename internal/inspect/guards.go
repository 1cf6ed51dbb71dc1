package inspect

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// addGuards finds the instructions of a function that only check a rule's frame:
// the pushes of its bottom and of the tags of types, their pops, and the
// assertions on those. They would bury what the rule itself pushes.
func addGuards(guards map[*ir.Instr]bool, f *ir.Func) {
	blocks := []*ir.Block{f.Body}
	for in := range f.Body.All() {
		blocks = append(blocks, in.Blocks...)
	}
	isGuarded := func(v *ir.Value) bool { return v.Def != nil && guards[v.Def] }
	for _, block := range blocks {
		for i, in := range block.Instrs {
			// What one push or pop of the user's becomes has one span.
			next := &ir.Instr{}
			if i+1 < len(block.Instrs) && block.Instrs[i+1].Span == in.Span {
				next = block.Instrs[i+1]
			}
			switch inFrame := in.Slot != nil && in.Slot.InFrame; {
			case inFrame && in.Op == ir.OpPush && in.Last().IsConst() && in.Last().Type.Kind == ir.I64 && next.Op != ir.OpPush,
				inFrame && in.Op == ir.OpPop && next.Op.IsComparison() && next.Args[0] == in.Result(),
				(in.Op.IsComparison() || in.Op == ir.OpAssert) && slices.ContainsFunc(in.Args, isGuarded):
				guards[in] = true
			}
		}
	}
}
