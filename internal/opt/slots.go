package opt

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// pruneSlots drops from a stack tape the slots that nobody reads, and those that
// inlining and folding have shown always to hold one value that is still in scope:
//
//	for … { store t, x, 2 }         for … { store t, x }
//	for … { n, y = load t }    =>   for … { n = 2; y = load t }
//
// It leaves alone a tape that a callee sees, since it must know all of a slot's uses.
func pruneSlots(f *ir.Func) (changed bool) {
	words := surveySlots(f)
	if len(words) == 0 {
		return false
	}
	ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
		for k, slot := range slices.Backward(in.Slots) {
			if w := words[slotOf{in.Args[0], slot}]; w != nil && (!w.read || !w.varies) {
				dropWord(b, in, k, w.known())
				changed = true
			}
		}
		if !isIdle(in) {
			b.Keep(in)
		}
	})
	return changed
}

type slotOf struct {
	tape *ir.Value
	slot *ir.Slot
}

type word struct {
	value        *ir.Value // of the first store
	varies, read bool
}

func surveySlots(f *ir.Func) map[slotOf]*word {
	words := map[slotOf]*word{}
	escapes := map[*ir.Value]bool{}
	loaded := map[*ir.Value]*word{}
	for in := range f.Body.All() {
		for _, v := range in.Args {
			if v.IsTape() && (in.Op == ir.OpCall || v.Def == nil) {
				escapes[v] = true
			}
		}
		for k, slot := range in.Slots {
			key := slotOf{in.Args[0], slot}
			if words[key] == nil {
				words[key] = &word{varies: in.Op == ir.OpLoad}
			}
			if in.Op == ir.OpLoad {
				loaded[in.Results[k]] = words[key]
			} else {
				words[key].store(in.Args[1+k], key.tape)
			}
		}
	}
	if len(loaded) > 0 {
		eachUse(f.Body, func(v *ir.Value, _ *ir.Instr) {
			if w := loaded[v]; w != nil {
				w.read = true
			}
		})
	}
	for key := range words {
		if key.slot == nil || escapes[key.tape] {
			delete(words, key)
		}
	}
	return words
}

// store notes one more value. It stands for all only if it is computed once for
// the whole tape; an array is not kept, as it would live longer.
func (w *word) store(v, tape *ir.Value) {
	if w.value == nil {
		w.value = v
	}
	lasts := v.IsConst() || !v.Type.IsArray() && v.Block().Encloses(tape.Block())
	w.varies = w.varies || !lasts || !sameValue(v, w.value)
}

// known is the one value of a word, or nil.
func (w *word) known() *ir.Value {
	if w.varies {
		return nil
	}
	return w.value
}

// dropWord takes word k from a store, or from a load that b is about to receive.
// The load's result becomes value, which may be nil if nobody reads it.
func dropWord(b *ir.Builder, in *ir.Instr, k int, value *ir.Value) {
	if len(in.Slots) > 0 {
		in.Slots = slices.Concat(in.Slots[:k], in.Slots[k+1:]) // other copies share the old list
	}
	if in.Op == ir.OpStore {
		in.Args = slices.Delete(in.Args, 1+k, 2+k)
		return
	}
	if value != nil {
		redefine(b, in.Results[k], ir.OpCopy, value)
	}
	in.Results = slices.Delete(in.Results, k, k+1)
}
