// Package lower turns pushes and pops into plain memory: one growing stack, or a
// struct with a field for each slot (static.go).
package lower

import (
	"context"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/internal/memo"
	"github.com/adrepl/adrepl/ir"
)

// Static gives f with its tapes as structs. With always, that is every tape that can
// be one, and a loop without a bound is an error. Without, it is the small tapes that
// pass through no loop.
func Static(ctx context.Context, f *ir.Func, always bool) (*ir.Func, error) {
	return rewrite.Pass{
		Key:   memo.Key{Pass: "static", Variant: fmt.Sprint(always)},
		Needs: rewrite.Has(func(in *ir.Instr) bool { return in.Op == ir.OpTape }),
		Edit:  func(f *ir.Func) error { return lowerStatic(f, always) },
	}.Run(ctx, f)
}

// Stack gives f with stores and loads in place of its pushes and pops.
func Stack(ctx context.Context, f *ir.Func) (*ir.Func, error) {
	return rewrite.Pass{
		Key:   memo.Key{Pass: "stack"},
		Needs: rewrite.Has(func(in *ir.Instr) bool { return in.Slot != nil }),
		Edit:  func(f *ir.Func) error { lowerToStack(f.Body); return nil },
	}.Run(ctx, f)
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
			rewrite.MoveResults(in.Results, 0, open)
			open.Slots, merged[in] = append(open.Slots, in.Slots...), true
		default:
			in.Op, open = ir.OpLoad, in
		}
	}
	block.Instrs = slices.DeleteFunc(block.Instrs, func(in *ir.Instr) bool { return merged[in] })
}
