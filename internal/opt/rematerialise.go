package opt

import (
	"maps"
	"slices"

	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// rematerialise takes off the tape what the reverse sweep can have more cheaply, now
// that inlining and fusion have shown what it is: a value that it has loaded already, the
// length of a row, a test of the counter, or an array that one cheap loop makes of arrays that are at hand.
//
//	for k { d = a[k] - b; store t, d; … }          for k { d = a[k] - b; … }
//	for k′ rev { d′ = load t; … }           =>     for k′ rev { d′ = a[k′] - b; … }
//
// Fusion then removes both arrays. This rests on the way that derivatives are built: the
// loops around a load mirror those around its store, and their counters take the same values.
func rematerialise(f *ir.Func) bool {
	byLoad := map[*ir.Instr][]*slot{}
	for _, s := range slotsOf(f) {
		if len(s.stores) == 1 && len(s.loads) == 1 {
			byLoad[s.loads[0]] = append(byLoad[s.loads[0]], s)
		}
	}
	if len(byLoad) == 0 {
		return false
	}
	r := &rematerialiser{arrayUses: surveyArrays(f), earlier: map[*ir.Value][]loadedValue{}, paired: map[*ir.Instr]bool{}}
	edits := tapeEdits{}
	for load := range f.Body.All() {
		for _, s := range byLoad[load] {
			if m := r.mirrorOf(s); m != nil {
				if recipe, v := m.recipe(); v != nil {
					edits.drop(s, func(b *ir.Builder) *ir.Value {
						b.Keep(recipe.Instrs...)
						return v
					})
				}
				stored := s.stored(s.stores[0])
				r.earlier[stored] = append(r.earlier[stored], loadedValue{s.loaded(load), load.Parent, s.tape})
			}
		}
	}
	return edits.apply(f) || r.changed
}

// maxRematerialised is the most instructions that stand in for one load.
const maxRematerialised = 24

type rematerialiser struct {
	*arrayUses
	earlier map[*ir.Value][]loadedValue // by the value that was stored
	paired  map[*ir.Instr]bool          // the reverse loops that have been told what their twins checked
	changed bool
}

type loadedValue struct {
	*ir.Value
	from *ir.Block
	tape *ir.Value
}

// A mirror finds the values of the forward sweep again, at the load of one slot.
type mirror struct {
	*rematerialiser
	*slot
	b      *ir.Builder
	values map[*ir.Value]*ir.Value
	sweep  *ir.Instr // the outermost loop around the load
	budget int
}

// loopsAround lists the loops between in and a block around it, outermost last.
func loopsAround(in *ir.Instr, outer *ir.Block) (around []*ir.Instr) {
	for block := in.Parent; block != outer; block = block.Outer() {
		if block.Parent.Op.IsLoop() {
			around = append(around, block.Parent)
		}
	}
	return around
}

// mirrorOf returns nil unless the loops around the store and the load of s pair up.
func (r *rematerialiser) mirrorOf(s *slot) *mirror {
	forward, reverse := loopsAround(s.stores[0], s.tape.Block()), loopsAround(s.loads[0], s.tape.Block())
	if len(forward) == 0 || !slices.EqualFunc(forward, reverse, func(loop, twin *ir.Instr) bool { return twin.Op == ir.OpFor && twin.Reverse != loop.Reverse }) {
		return nil
	}
	m := &mirror{r, s, ir.BuilderAt(&ir.Block{}, s.loads[0]), map[*ir.Value]*ir.Value{}, reverse[len(reverse)-1], maxRematerialised}
	for i, loop := range forward {
		twin, lo := reverse[i], ir.Index(0)
		if !r.paired[twin] {
			r.paired[twin] = true
			r.shareChecks(s, loop, twin)
		}
		if loop.Op == ir.OpFor {
			lo = loop.Lo()
		}
		if sameValue(lo, twin.Lo()) {
			m.values[loop.Body().Counter()] = twin.Body().Counter()
		}
	}
	return m
}

// shareChecks lets a reverse loop use one name for two lengths that every trip of its twin
// has asserted to be equal, so that the loops within it are seen to have one range.
func (r *rematerialiser) shareChecks(s *slot, loop, twin *ir.Instr) {
	for _, in := range loop.Body().Instrs {
		if in.Op != ir.OpAssert || definedBy(in.Args[0], ir.OpEq) == nil {
			continue
		}
		first, second := in.Args[0].Def.Args[0], in.Args[0].Def.Args[1]
		if second.IsConst() || r.start[second.Def] < r.start[first.Def] {
			first, second = second, first
		}
		if first.Type != ir.I64.Type() || !s.lasts(first) || !s.lasts(second) || second.IsConst() || baseOf(first) == baseOf(second) {
			continue
		}
		twin.Body().ReplaceUses(func(v *ir.Value) *ir.Value {
			if v != second {
				return v
			}
			r.changed = true
			return first
		})
	}
}

// recipe gives code for the value of the slot, or nil. Floats are left as the derivative chose.
func (m *mirror) recipe() (*ir.Block, *ir.Value) {
	v := m.stored(m.stores[0])
	if v.IsArray() || v.Type == ir.I64.Type() || v.Type == ir.Bool.Type() {
		return m.b.Block, m.obtain(v)
	}
	return m.b.Block, m.atHand(v)
}

func (m *mirror) atHand(v *ir.Value) *ir.Value {
	if known := m.values[v]; known != nil {
		return known
	}
	if m.lasts(v) && (!v.IsArray() || m.isStable(v)) {
		return v
	}
	for _, earlier := range m.earlier[v] {
		if earlier.tape == m.tape && earlier.from.Encloses(m.loads[0].Parent) && (!v.IsArray() || !m.isConsumed(earlier.Value)) {
			return earlier.Value
		}
	}
	return nil
}

// isStable reports whether an array lasts until the reverse sweep anyway, and is never written.
func (m *mirror) isStable(array *ir.Value) bool {
	if array.IsConst() {
		return true
	}
	given := array.Def == nil && array.Owner.Parent == nil || definedBy(array, ir.OpGlobal) != nil
	return !m.isConsumed(array) && (given || slices.ContainsFunc(m.uses[array], func(use *ir.Instr) bool { return m.start[use] >= m.start[m.sweep] }))
}

func (m *mirror) obtain(v *ir.Value) *ir.Value {
	if known := m.atHand(v); known != nil || v.Def == nil || m.lasts(v) {
		return known
	}
	if m.budget--; m.budget < 0 {
		return nil
	}
	switch in := v.Def; {
	case in.Op == ir.OpFor && v.IsArray():
		m.values[v] = m.array(in, slices.Index(in.Results, v))
	case in.Op.IsComparison() && in.Args[0].Type.HasFloats(): // the processor would have to guess for longer
	case in.Op == ir.OpIf && isCheapBranch(in):
		k := slices.Index(in.Results, v)
		parts := []*ir.Value{in.Args[0], in.Blocks[0].Yield[k], in.Blocks[1].Yield[k]}
		if c := m.copier(parts); c != nil {
			m.values[v] = m.b.Value(ir.OpSelect, v.Type, c.List(parts)...)
		}
	case in.Op == ir.OpGet || in.Op == ir.OpLen || in.Op == ir.OpCopy || isCheap(in):
		if c := m.copier(in.Args); c != nil {
			again := c.Instr(m.b, in)
			again.InRange, m.values[v] = in.Op == ir.OpGet, again.Result() // it did not fail the first time
		}
	}
	return m.values[v]
}

// copier knows what stands for each of values, or is nil.
func (m *mirror) copier(values []*ir.Value) *ir.Copier {
	if slices.ContainsFunc(values, func(v *ir.Value) bool { return m.obtain(v) == nil }) {
		return nil
	}
	c := ir.NewCopier()
	maps.Copy(c.Values, m.values)
	for _, v := range values {
		c.Values[v] = m.obtain(v)
	}
	return c
}

// array makes carry k of a loop again, if that loop computes each of its elements cheaply.
func (m *mirror) array(loop *ir.Instr, k int) *ir.Value {
	write := m.elementWrite(loop, k)
	if write == nil || write.Op != ir.OpSet || !covers(loop, k) {
		return nil
	}
	body := loop.Body()
	steps, _, ok := recipeOf(write.Last(), body)
	if m.budget -= len(steps); !ok || !isCheapRecipe(steps) || m.budget < 0 {
		return nil
	}
	free := []*ir.Value{loop.Hi()}
	for _, in := range append(steps, &ir.Instr{Args: []*ir.Value{write.Last()}}) {
		free = append(free, slices.DeleteFunc(slices.Clone(in.Args), func(v *ir.Value) bool { return v.Block() == body })...)
	}
	c := m.copier(free)
	if c == nil {
		return nil
	}
	n, t := c.Value(loop.Hi()), loop.Results[k].Type
	empty := m.b.Value(ir.OpFill, t, n, ir.Zero(t.At(1)))
	empty.Def.InRange = true
	return m.b.For(ir.Index(0), n, []*ir.Value{empty}, func(b *ir.Builder, i *ir.Value, array []*ir.Value) []*ir.Value {
		c.Values[body.Counter()] = i
		written := b.Write(ir.OpSet, array[0], []*ir.Value{i}, repeat(b, c, steps, write))
		written.Def.InRange = true
		return []*ir.Value{written}
	}).Result()
}

// isConsumed reports whether anything but a tape takes over an array, or a row of it, and so may write to it.
func (u *arrayUses) isConsumed(array *ir.Value) bool {
	return len(u.uses[array]) > maxSurveyedUses || slices.ContainsFunc(u.uses[array], func(use *ir.Instr) bool {
		switch {
		case use == nil:
			return true
		case own.IsRead(use) || own.IsAlias(use):
			return use.Result().IsArray() && u.isConsumed(use.Result())
		case use.Op == ir.OpFit:
			return use.Args[0] == array
		}
		return use.Op != ir.OpLen && use.Op != ir.OpSameShape && use.Op != ir.OpMatMul && use.Op != ir.OpStore
	})
}
