package ad

import (
	"context"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// A TapeMode chooses between the lowerings of push and pop.
type TapeMode uint8

// The modes.
const (
	TapeAuto   TapeMode = iota // static for a small tape without loops or recursion, else the stack
	TapeStack                  // one growing stack
	TapeStatic                 // a field per slot, and an array per loop; an error where a loop has no bound
)

// Lower gives f with no push or pop left. It comes after the outermost derivative,
// because only push and pop say enough for another derivative to be taken.
func Lower(ctx context.Context, f *ir.Func, o Options) (*ir.Func, error) {
	var err error
	if o.Tape != TapeStack {
		isTape := func(in *ir.Instr) bool { return in.Op == ir.OpTape }
		key := ir.MemoKey{Pass: "static", Variant: fmt.Sprint(o.Tape)}
		f, err = rewriteGraph(ctx, f, key, has(isTape), func(f *ir.Func) error { return lowerStatic(f, o.Tape) })
	}
	if err == nil {
		usesSlot := func(in *ir.Instr) bool { return in.Slot != nil }
		f, err = rewriteGraph(ctx, f, ir.MemoKey{Pass: "stack"}, has(usesSlot), func(f *ir.Func) error {
			lowerToStack(f.Body)
			return nil
		})
	}
	if err == nil && o.AfterPass != nil {
		err = o.AfterPass("lower", f)
	}
	return f, err
}

// lowerToStack leaves only words, last in, first out.
// Pushes with only straight code between them become one store, at the last, and
// such pops one load, at the first, so the stack's top moves once.
func lowerToStack(block *ir.Block) {
	var open *ir.Instr // the store or load that may still grow
	merged := map[*ir.Instr]bool{}
	for _, in := range block.Instrs {
		for _, inner := range in.Blocks {
			lowerToStack(inner)
		}
		if in.Slot == nil {
			if len(in.Blocks) > 0 || in.TakesTape() || in.Op == ir.OpCall && !in.Callee.Builtin {
				open = nil
			}
			continue
		}
		// In a user's frame, a pop may only follow the check of its tag.
		joins := open != nil && open.Args[0] == in.Args[0] && !in.Slot.InFrame
		if !in.Slot.InFrame {
			in.Slots = []*ir.Slot{in.Slot}
		}
		switch in.Slot = nil; {
		case in.Op == ir.OpPush:
			if joins && open.Op == ir.OpStore {
				in.Args, in.Slots = append(open.Args, in.Last()), append(open.Slots, in.Slots...)
				merged[open] = true
			}
			in.Op, open = ir.OpStore, in
		case joins && open.Op == ir.OpLoad:
			moveResults(in.Results, 0, open)
			open.Slots, merged[in] = append(open.Slots, in.Slots...), true
		default:
			in.Op, open = ir.OpLoad, in
		}
	}
	block.Instrs = slices.DeleteFunc(block.Instrs, func(in *ir.Instr) bool { return merged[in] })
}
