package ad

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/ir"
)

// Stage 4, tape insertion, carries values from the forward sweep to the reverse sweep,
// where they are out of scope. Each recall becomes a pop, fed by a push:
//
//	if c { k = 2*x }             if c { k = 2*x; push #1 k }
//	if c { k′ = recall k }  =>   if c { k′ = pop #1 }
//
// The reverse sweep takes the same path as the forward sweep, backwards. So if
// the pushes of each block mirror the pops of its twin, a stack is all it takes.
// Every recalled value is saved; trim decides which are cheaper to recompute.
func (d *derivative) insertTape() {
	// A pair of halves takes the tape as a parameter if there is a recall somewhere under it.
	d.taped = d.halvesWithTape()
	// The root makes the tape. Each reverse block gets its pops, and its twin the pushes.
	t := &tapeInserter{d: d, slotOf: map[*ir.Instr]*slot{}}
	for _, f := range d.secondSweep() {
		switch {
		case f == d.root:
			t.tapeRoot()
		case t.d.taped[f]:
			t.block(f.Body, addTapeParam(d.forwardHalf[f]), addTapeParam(f))
		}
	}
	t.numberSlots()
}

// A slot is a value on the tape.
type slot struct {
	Slot          *ir.Slot // which its push and pop share
	value, popped *ir.Value
	copies        []*ir.Value // of value, where trim has inlined its function
	fate          fate
}

type tapeInserter struct {
	d      *derivative
	slotOf map[*ir.Instr]*slot
}

// halvesWithTape finds the pairs whose reverse half pops, or calls one that does.
func (d *derivative) halvesWithTape() map[*ir.Func]bool {
	taped := map[*ir.Func]bool{}
	pops := rewrite.Has(func(in *ir.Instr) bool { return in.Op == ir.OpRecall || taped[in.Callee] })
	for _, component := range ir.Components(func(f *ir.Func) bool { return d.forwardHalf[f] == nil }, d.secondSweep()...) {
		if slices.ContainsFunc(component.Funcs, pops) {
			for _, f := range component.Funcs {
				taped[f], taped[d.forwardHalf[f]] = true, true
			}
		}
	}
	return taped
}

func addTapeParam(f *ir.Func) *ir.Value {
	tape := &ir.Value{Type: ir.Tape.Type(), Owner: f.Body}
	f.Body.Params = slices.Insert(slices.Clone(f.Params()), 0, tape)
	return tape
}

func (t *tapeInserter) tapeRoot() {
	body := t.d.root.Body
	start := &ir.Builder{Block: &ir.Block{}, Span: t.d.root.Span}
	tape := start.Value(ir.OpTape, ir.Tape.Type())
	used := false
	for _, in := range body.Instrs {
		if in.Role == ir.Adjoint && t.nested(in, tape, tape) != nil {
			used = true
		}
	}
	if used {
		tape.Def.Parent = body
		body.Instrs = slices.Insert(body.Instrs, 0, tape.Def)
	}
}

// nested gives the tape to what lies within the reverse instruction in. If that
// pops anything, it returns the forward instruction that does the pushing.
func (t *tapeInserter) nested(in *ir.Instr, pushTo, popFrom *ir.Value) (forward *ir.Instr) {
	if t.d.taped[in.Callee] {
		forward = t.d.forwardCall[in]
		forward.Args = slices.Concat([]*ir.Value{pushTo}, forward.Args)
		in.Args = slices.Concat([]*ir.Value{popFrom}, in.Args)
	}
	for _, block := range in.Blocks {
		if block.Twin != nil && t.block(block, pushTo, popFrom) {
			forward = block.Twin.Parent
		}
	}
	return forward
}

// block turns the recalls of a reverse block into pops, and reports whether it pops at all.
// Read backwards, it gives the order of the pushes. Each goes as early as that order
// allows: after its value, and after all that has to push before it.
func (t *tapeInserter) block(reverse *ir.Block, pushTo, popFrom *ir.Value) (pops bool) {
	forward := reverse.Twin
	place := map[*ir.Instr]int{} // how many instructions have run after each; a parameter's is 0
	for i, in := range forward.Instrs {
		place[in] = i + 1
	}
	pushes := make([][]*ir.Instr, len(forward.Instrs)+1)
	earliest := 0
	for _, in := range slices.Backward(reverse.Instrs) {
		if in.Op == ir.OpRecall {
			earliest = max(earliest, place[in.Recalled.Def])
			pushes[earliest] = append(pushes[earliest], t.pushFor(in, pushTo, popFrom))
			pops = true
		} else if pusher := t.nested(in, pushTo, popFrom); pusher != nil {
			earliest, pops = place[pusher], true
		}
	}
	merged := pushes[0]
	for i, in := range forward.Instrs {
		merged = append(append(merged, in), pushes[i+1]...)
	}
	forward.Instrs = merged
	return pops
}

// pushFor turns a recall into a pop, and returns the push that feeds it.
func (t *tapeInserter) pushFor(recall *ir.Instr, pushTo, popFrom *ir.Value) *ir.Instr {
	v := recall.Recalled
	s := &slot{Slot: &ir.Slot{}, value: v, popped: recall.Result()}
	push := &ir.Instr{Op: ir.OpPush, Args: []*ir.Value{pushTo, v}, Parent: recall.Parent.Twin, Span: recall.Span, Origin: recall.Origin}
	if v.Def != nil {
		push.Span, push.Origin = v.Def.Span, v.Def.Origin
	}
	push.Slot, t.slotOf[push] = s.Slot, s
	recall.Op, recall.Args, recall.Attrs = ir.OpPop, []*ir.Value{popFrom}, ir.Attrs{Slot: s.Slot}
	return push
}

// numberSlots numbers the slots in the order that a reader meets their pushes. When
// trim inserts the tape again, a value that is still saved keeps its number.
func (t *tapeInserter) numberSlots() {
	numbers := map[*ir.Value]int{}
	for _, earlier := range t.d.slots {
		numbers[earlier.value] = earlier.Slot.Number
		if len(earlier.copies) == 1 {
			numbers[earlier.copies[0]] = earlier.Slot.Number
		}
	}
	t.d.slots = nil
	taken := map[int]bool{0: true}
	for _, f := range t.d.firstSweep() {
		for in := range f.Body.All() {
			if s := t.slotOf[in]; s != nil {
				if s.Slot.Number = numbers[s.value]; taken[s.Slot.Number] {
					s.Slot.Number = t.d.newSlot().Number
				}
				taken[s.Slot.Number] = true
				t.d.slots = append(t.d.slots, s)
			}
		}
	}
}

// removeTape undoes insertTape and placeRecalls.
func (d *derivative) removeTape() {
	ours, popped := map[*ir.Slot]bool{}, rewrite.Substitution{}
	for _, s := range d.slots {
		ours[s.Slot], popped[s.popped] = true, s.value
	}
	for _, f := range d.functions() {
		ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
			if d.taped[in.Callee] {
				in.Args = in.Args[1:]
			}
			if !ours[in.Slot] {
				b.Keep(in)
			}
		})
		f.Body.ReplaceUses(popped.Of)
		if d.taped[f] {
			f.Body.Params = f.Params()[1:]
		}
	}
	d.removeDead()
}
