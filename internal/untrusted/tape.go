package untrusted

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// A tape whose pops could not be paired with its pushes is checked as it runs,
// in the way of a user's rule. Each value is pushed with a tag for its type above
// it, and the whole lies on ir.FrameBottom:
//
//	push k   =>   push k; push tag
//	k = pop  =>   top = pop; assert top == tag; k = pop

const samePath = "the reverse sweep must take the path of the forward sweep backwards: the same arm of each if, and as many trips of each loop"

func isDynamic(in *ir.Instr) bool {
	return in.Op == ir.OpStore || in.Op == ir.OpLoad || in.Slot != nil && in.Slot.InFrame
}

func tagOf(t ir.Type) *ir.Value {
	const room = 1 << 8 // for each of the parts
	return ir.Index(ir.FrameBottom + 1 + int(t.Kind) + room*(t.Rank+room*t.Sparse))
}

// tagTape emits what takes the place of a push, pop, store or load.
func tagTape(b *ir.Builder, in *ir.Instr) {
	tape := in.Args[0]
	for _, v := range in.Args[1:] {
		push(b, tape, v)
		push(b, tape, tagOf(v.Type))
	}
	for _, v := range in.Results {
		tag := pop(b, tape).AddResult(ir.I64.Type())
		b.Assert(b.Binary(ir.OpNe, tag, ir.Index(ir.FrameBottom)), fmt.Sprintf("the pop of %s has no push: the tape is empty by now", v.Name), samePath)
		b.Assert(b.Binary(ir.OpEq, tag, tagOf(v.Type)), fmt.Sprintf("the pop of %s wants %v, but the top of the tape has another type", v.Name, v.Type), samePath)
		v.Def = pop(b, tape)
		v.Def.Results = []*ir.Value{v}
	}
}

func push(b *ir.Builder, tape, v *ir.Value) {
	b.Emit(ir.OpPush, []*ir.Value{tape, v}).Slot = &ir.Slot{InFrame: true}
}

// pop leaves the result to its caller.
func pop(b *ir.Builder, tape *ir.Value) *ir.Instr {
	in := b.Emit(ir.OpPop, []*ir.Value{tape})
	in.Slot = &ir.Slot{InFrame: true}
	return in
}

// guardTapeEnds gives each tape its bottom, and checks that its block leaves no more than that.
func guardTapeEnds(body *ir.Block) {
	var tapes []*ir.Instr
	ir.Rebuild(body, func(b *ir.Builder, in *ir.Instr) {
		if b.Keep(in); in.Op == ir.OpTape {
			push(b, in.Result(), ir.Index(ir.FrameBottom))
			tapes = append(tapes, in)
		}
	})
	for _, in := range slices.Backward(tapes) {
		b := ir.BuilderAt(in.Parent, in)
		top := pop(b, in.Result()).AddResult(ir.I64.Type())
		b.Assert(b.Binary(ir.OpEq, top, ir.Index(ir.FrameBottom)), "a push has no pop: this tape is not empty at the end of its block", samePath)
	}
}
