package opt

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// hoistInvariants moves arithmetic, lengths and reads of globals out of the loops
// in which they cannot change. None can fail, so it does no harm if the loop, or
// the arm they were in, would not have run.
func hoistInvariants(f *ir.Func) bool {
	h := hoister{writes: writesOf(f), depth: map[*ir.Block]int{}}
	h.block(f.Body, true)
	return h.changed
}

type hoister struct {
	writes  writes
	around  []*ir.Block       // for each enclosing loop, outermost first, the block that holds it
	depth   map[*ir.Block]int // how many loops enclose a block
	changed bool
}

// block hoists from b. Costly operations leave only blocks that run on every trip.
func (h *hoister) block(b *ir.Block, everyTrip bool) {
	h.depth[b] = len(h.around)
	instrs := b.Instrs
	b.Instrs = make([]*ir.Instr, 0, len(instrs))
	for _, in := range instrs {
		if in.Op.IsLoop() {
			h.around = append(h.around, b)
			h.block(in.Body(), true)
			h.around = h.around[:len(h.around)-1]
		} else if in.Op == ir.OpIf {
			h.block(in.Blocks[0], false)
			h.block(in.Blocks[1], false)
		} else if depth := h.shallowest(in, everyTrip); depth < len(h.around) {
			in.Parent, h.changed = h.around[depth], true
		}
		in.Parent.Instrs = append(in.Parent.Instrs, in)
	}
}

// shallowest is the fewest loops that in must stay within.
func (h *hoister) shallowest(in *ir.Instr, everyTrip bool) int {
	movable := in.Op == ir.OpLen || in.Op == ir.OpGlobal && !h.writes.changes(in.Global) ||
		isCheap(in) || everyTrip && isArithmetic(in)
	if !movable {
		return len(h.around)
	}
	depth := 0
	for _, v := range in.Args {
		depth = max(depth, h.depth[v.Block()])
	}
	return depth
}

// hoistReads moves the invariant reads and checks at the head of a counted loop in
// front of it, under a test that the loop runs at all:
//
//	for j in 0..n { v = a[i]; … }    =>    if 0 < n { v = a[i]; for j in 0..n { … } }
//
// It stops at the first check that stays, so errors keep their order.
func hoistReads(f *ir.Func) (changed bool) {
	ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
		if in.Op == ir.OpFor {
			if head := takeInvariantHead(in.Body()); len(head) > 0 {
				guardLoop(b, head, in)
				changed = true
				return
			}
		}
		b.Keep(in)
	})
	return changed
}

func takeInvariantHead(body *ir.Block) (head []*ir.Instr) {
	blocked := false
	body.Instrs = slices.DeleteFunc(body.Instrs, func(in *ir.Instr) bool {
		invariant := !slices.ContainsFunc(in.Args, func(v *ir.Value) bool { return v.Block() == body })
		checks := in.Op == ir.OpGet || in.Op == ir.OpAssert || in.Op == ir.OpSameShape || in.Op == ir.OpDiv || in.Op == ir.OpRem
		harmless := isArithmetic(in) || in.Op == ir.OpLen || in.Op == ir.OpPeek && !in.Result().Type.IsArray()
		if invariant && (harmless || checks && !blocked) {
			in.Parent, head = nil, append(head, in)
			return true
		}
		blocked = blocked || in.Op != ir.OpStore && in.Op != ir.OpLoad && mayStop(in)
		return false
	})
	return head
}

// mayStop reports whether in could fail or be seen, as far as a glance can tell.
func mayStop(in *ir.Instr) bool { return in.HasEffect() || in.Callee != nil || len(in.Blocks) > 0 }

// guardLoop emits head and loop under the test that the loop runs.
func guardLoop(b *ir.Builder, head []*ir.Instr, loop *ir.Instr) {
	results := loop.Results
	loop.Results = nil
	guard := b.Emit(ir.OpIf, []*ir.Value{b.Binary(ir.OpLt, loop.Lo(), loop.Hi())})
	then, otherwise := guard.AddBlock(), guard.AddBlock()
	b.In(then).Keep(append(head, loop)...)
	for _, v := range results {
		v.Def = guard
		then.Yield = append(then.Yield, loop.AddResult(v.Type).Like(v))
	}
	guard.Results, otherwise.Yield = results, slices.Clone(loop.Starts())
}
