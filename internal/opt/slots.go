package opt

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// A slot is the words that go on one tape in one place of the source, and come off again.
type slot struct {
	tape          *ir.Value
	id            *ir.Slot
	stores, loads []*ir.Instr
}

func (s *slot) stored(store *ir.Instr) *ir.Value {
	return store.Args[1+slices.Index(store.Slots, s.id)]
}
func (s *slot) loaded(load *ir.Instr) *ir.Value { return load.Results[slices.Index(load.Slots, s.id)] }

// lasts reports whether v is computed once for the whole tape, and so is still in scope at its loads.
func (s *slot) lasts(v *ir.Value) bool { return v.IsConst() || v.Block().Encloses(s.tape.Block()) }

// slotsOf lists the slots whose stores and loads are all in f, in the order of their first stores.
func slotsOf(f *ir.Func) []*slot {
	type key struct {
		tape *ir.Value
		id   *ir.Slot
	}
	var slots []*slot
	found := map[key]*slot{}
	foreign, seen := map[*ir.Slot]bool{nil: true}, map[*ir.Func]bool{}
	for in := range f.Body.All() {
		if in.Op == ir.OpCall && in.TakesTape() {
			noteSlots(in.Callee, foreign, seen)
		}
		for _, id := range in.Slots {
			k := key{in.Args[0], id}
			if found[k] == nil {
				found[k] = &slot{tape: k.tape, id: id}
				slots = append(slots, found[k])
			}
			if s := found[k]; in.Op == ir.OpLoad {
				s.loads = append(s.loads, in)
			} else {
				s.stores = append(s.stores, in)
			}
		}
	}
	return slices.DeleteFunc(slots, func(s *slot) bool { return foreign[s.id] || s.tape.Def == nil || len(s.stores) == 0 })
}

// noteSlots adds the slots of f, and of the callees to which it hands a tape.
func noteSlots(f *ir.Func, slots map[*ir.Slot]bool, seen map[*ir.Func]bool) {
	if seen[f] {
		return
	}
	seen[f] = true
	for in := range f.Body.All() {
		for _, id := range in.Slots {
			slots[id] = true
		}
		if in.Op == ir.OpCall && in.TakesTape() {
			noteSlots(in.Callee, slots, seen)
		}
	}
}

// pruneSlots drops from a stack tape the slots that nobody reads, and those that
// inlining and folding have shown always to hold one value that is still in scope:
//
//	for … { store t, x, 2 }         for … { store t, x }
//	for … { n, y = load t }    =>   for … { n = 2; y = load t }
func pruneSlots(f *ir.Func) bool {
	slots := slotsOf(f)
	if len(slots) == 0 {
		return false
	}
	read := map[*ir.Value]bool{}
	eachUse(f.Body, func(v *ir.Value, _ *ir.Instr) {
		if definedBy(v, ir.OpLoad) != nil {
			read[v] = true
		}
	})
	edits := tapeEdits{}
	for _, s := range slots {
		first := s.stored(s.stores[0])
		// An array is not kept, as it would live longer.
		varies := !s.lasts(first) || first.IsArray() && !first.IsConst() ||
			slices.ContainsFunc(s.stores, func(store *ir.Instr) bool { return !sameValue(s.stored(store), first) })
		if !varies {
			edits.drop(s, func(*ir.Builder) *ir.Value { return first })
		} else if !slices.ContainsFunc(s.loads, func(load *ir.Instr) bool { return read[s.loaded(load)] }) {
			edits.drop(s, func(*ir.Builder) *ir.Value { return ir.Undef(first.Type) })
		}
	}
	return edits.apply(f)
}

// tapeEdits are changes to some stores and loads. Each gets the builders for
// the places before and after its instruction.
type tapeEdits map[*ir.Instr][]func(before, after *ir.Builder)

func (e tapeEdits) add(in *ir.Instr, edit func(before, after *ir.Builder)) {
	e[in] = append(e[in], edit)
}

// drop takes a slot off its tape. What each load would have given comes from value.
func (e tapeEdits) drop(s *slot, value func(*ir.Builder) *ir.Value) {
	for _, store := range s.stores {
		e.add(store, func(_, _ *ir.Builder) { replaceWord(store, slices.Index(store.Slots, s.id), nil, nil) })
	}
	for _, load := range s.loads {
		e.add(load, func(_, after *ir.Builder) {
			v := s.loaded(load)
			replaceWord(load, slices.Index(load.Slots, s.id), nil, nil)
			redefine(after, v, ir.OpCopy, value(after))
		})
	}
}

func (e tapeEdits) apply(f *ir.Func) bool {
	if len(e) == 0 {
		return false
	}
	ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
		if e[in] == nil {
			b.Keep(in)
			return
		}
		after := b.In(&ir.Block{})
		for _, edit := range e[in] {
			edit(b, after)
		}
		if !isIdle(in) {
			b.Keep(in)
		}
		b.Keep(after.Block.Instrs...)
	})
	return true
}

// replaceWord puts some values, with their slots, in the place of word k of a store or a load.
func replaceWord(in *ir.Instr, k int, values []*ir.Value, slots []*ir.Slot) {
	if len(in.Slots) > 0 {
		in.Slots = slices.Concat(in.Slots[:k], slots, in.Slots[k+1:]) // other copies share the old list
	}
	if in.Op == ir.OpStore {
		in.Args = slices.Replace(in.Args, 1+k, 2+k, values...)
	} else {
		in.Results = slices.Replace(in.Results, k, k+1, values...)
	}
}

// splitSlots tapes a small array as its elements, so that it need never be made:
//
//	store t, [x, y]; …; a = load t    =>    store t, x, y; …; y′, x′ = load t; a = [x′, y′]
func splitSlots(f *ir.Func) bool {
	edits := tapeEdits{}
	for _, s := range slotsOf(f) {
		first, _ := smallElements(s.stored(s.stores[0]))
		if len(first) == 0 || slices.ContainsFunc(s.stores, func(store *ir.Instr) bool {
			elements, _ := smallElements(s.stored(store))
			return len(elements) != len(first)
		}) {
			continue
		}
		ids := make([]*ir.Slot, len(first))
		for i := range ids {
			ids[i] = &ir.Slot{Number: s.id.Number}
		}
		for _, store := range s.stores {
			edits.add(store, func(_, _ *ir.Builder) {
				elements, _ := smallElements(s.stored(store))
				replaceWord(store, slices.Index(store.Slots, s.id), elements, ids)
			})
		}
		for _, load := range s.loads {
			edits.add(load, func(_, after *ir.Builder) {
				array, elements := s.loaded(load), make([]*ir.Value, len(ids))
				for i := range elements {
					elements[i] = (&ir.Value{Type: array.Type.At(1), Def: load}).Like(array)
				}
				replaceWord(load, slices.Index(load.Slots, s.id), reversed(elements), reversed(ids))
				redefine(after, array, ir.OpArray, elements...)
			})
		}
	}
	return edits.apply(f)
}

func reversed[T any](list []T) []T {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}
