package opt

// These two passes gain nothing by themselves. They rewrite what would keep loops from merging.

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// expandSums writes the sum of two sparse arrays as a loop, if a loop has made one of them:
//
//	b = for i in 0..n carry zero { … }; c = a + b    =>    …; c = for i in 0..n carry a { a[i] += b[i] }
func expandSums(f *ir.Func) (changed bool) {
	isSum := func(in *ir.Instr) bool { return in.Op == ir.OpAccum && len(in.Path()) == 0 }
	ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
		if !isSum(in) {
			b.Keep(in)
			return
		}
		total, term := in.Args[0], in.Args[1]
		if !isMadeByElements(term, in.Parent) {
			total, term = term, total
		}
		if total == term || !isMadeByElements(term, in.Parent) {
			b.Keep(in)
			return
		}
		sum := b.For(term.Def.Lo(), term.Def.Hi(), []*ir.Value{total}, func(b *ir.Builder, i *ir.Value, total []*ir.Value) []*ir.Value {
			return []*ir.Value{b.Write(ir.OpAccum, total[0], []*ir.Value{i}, b.Read(ir.OpPeek, term, i))}
		})
		sum.Reverse, changed = term.Def.Reverse, true
		redefine(b, in.Result(), ir.OpCopy, sum.Result())
	})
	return changed
}

// isMadeByElements reports whether a loop of block makes d from zero, with an element on each trip.
func isMadeByElements(d *ir.Value, block *ir.Block) bool {
	loop := definedBy(d, ir.OpFor)
	if loop == nil || loop.Parent != block {
		return false
	}
	k := slices.Index(loop.Results, d)
	_, ok := ownElementAccesses(loop, k)
	last := loop.Body().Yield[k].Def
	return ok && loop.Starts()[k].IsZero() && last != nil && isWrite(last)
}

// slotsToArrays takes a float off the tape if its two loops stand side by side, and each has a
// trip for every element of some array. An array does not tie them to opposite directions:
//
//	for i { store t, x }; for i′ rev { x′ = load t }    =>    a = for i { a[i] = x }; for i′ rev { x′ = a[i′] }
func slotsToArrays(f *ir.Func) bool {
	edits := tapeEdits{}
	for _, s := range slotsOf(f) {
		if len(s.stores) != 1 || len(s.loads) != 1 {
			continue
		}
		x, forward, reverse := s.stored(s.stores[0]), s.stores[0].Parent.Parent, s.loads[0].Parent.Parent
		if x.Type != ir.F64.Type() || forward == nil || reverse == nil || forward.Op != ir.OpFor || reverse.Op != ir.OpFor ||
			forward.Parent != reverse.Parent || forward.Reverse == reverse.Reverse || !sameRange(forward, reverse) ||
			!isInt(forward.Lo(), 0) || definedBy(forward.Hi(), ir.OpLen) == nil {
			continue
		}
		before, body := ir.BuilderAt(&ir.Block{}, forward), forward.Body()
		forward.Args = append(forward.Args, before.Value(ir.OpFill, x.Type.Array(), forward.Hi(), ir.Zero(x.Type)))
		insertBefore(forward, before.Block.Instrs...)
		written := ir.BuilderAt(body, s.stores[0]).Write(ir.OpSet, body.AddParam(x.Type.Array(), ""), []*ir.Value{body.Counter()}, x)
		written.Def.InRange, body.Yield = true, append(slices.Clip(body.Yield), written)
		array := forward.AddResult(written.Type)
		edits.drop(s, func(b *ir.Builder) *ir.Value {
			again := b.Read(ir.OpGet, array, reverse.Body().Counter())
			again.Def.InRange = true
			return again
		})
	}
	return edits.apply(f)
}
