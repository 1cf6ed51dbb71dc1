package ad

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

const (
	// maxInlined is the size, in instructions, up to which both halves of a callee are inlined.
	maxInlined = 800
	// maxGrowth is how many instructions one function may gain so.
	maxGrowth = 12_000
)

// inlineHalves inlines small callees: the forward half in the forward sweep and
// the reverse half in the reverse sweep, always both, so that twins stay twins.
func (d *derivative) inlineHalves() {
	n := &inliner{
		d: d, sizes: d.inlinableSizes(), live: d.liveCalls(),
		bodies: map[*ir.Instr][]*ir.Instr{}, results: rewrite.Substitution{}, slotOf: map[*ir.Value]*slot{},
	}
	for _, s := range d.slots {
		n.slotOf[s.value] = s
	}
	functions := d.functions()
	for _, f := range d.secondSweep() {
		// The halves that are copied from are left as they are.
		if _, inlinable := n.sizes[f]; !inlinable {
			room := maxGrowth
			for _, call := range slices.Collect(f.Body.All()) {
				if size, ok := n.sizes[call.Callee]; ok && size <= room {
					room -= size
					n.inline(call)
				}
			}
		}
	}
	for _, f := range functions {
		ir.Rebuild(f.Body, n.splice)
		f.Body.ReplaceUses(n.results.Of)
	}
	for _, s := range d.slots {
		s.copies = lists.Map(s.copies, n.results.Of)
	}
}

// inlinableSizes has the size, with all that it inlines in turn, of each pair that may be inlined.
func (d *derivative) inlinableSizes() map[*ir.Func]int {
	sizes := map[*ir.Func]int{}
	for _, component := range ir.Components(func(f *ir.Func) bool { return d.forwardHalf[f] == nil }, d.secondSweep()...) {
		f := component.Funcs[0]
		// A half of an inner derivative is mirrored by another call, which would stay.
		if component.Recursive || rewrite.TakesTape(f) || rewrite.TakesTape(d.forwardHalf[f]) {
			continue
		}
		total := rewrite.Size(f) + rewrite.Size(d.forwardHalf[f])
		for in := range f.Body.All() {
			total += sizes[in.Callee]
		}
		if total <= maxInlined {
			sizes[f] = total
		}
	}
	return sizes
}

type inliner struct {
	d       *derivative
	sizes   map[*ir.Func]int
	live    map[*ir.Instr]bool
	bodies  map[*ir.Instr][]*ir.Instr // what replaces each inlined call
	results rewrite.Substitution
	slotOf  map[*ir.Value]*slot
}

// inline copies the halves that the reverse call and its twin call. One copier
// does both, so the reverse code finds the forward code's copies.
func (n *inliner) inline(reverse *ir.Instr) {
	forward := n.d.forwardCall[reverse]
	if !n.live[forward] {
		return
	}
	c := ir.NewCopier()
	copies := map[*ir.Instr]*ir.Instr{}
	var nested []*ir.Instr
	c.Rewrite = func(b *ir.Builder, in *ir.Instr) bool {
		if !n.d.private[in.Callee] {
			return false
		}
		out := c.Head(b, in)
		copies[in], n.live[out] = out, true
		if n.d.forwardHalf[in.Callee] != nil {
			n.d.forwardCall[out] = copies[n.d.forwardCall[in]]
			nested = append(nested, out)
		}
		return true
	}
	for _, call := range []*ir.Instr{forward, reverse} {
		block := call.Parent
		around := block.Instrs
		block.Instrs, c.Site = nil, call.Span
		c.Bind(call.Callee.Params(), call.Args)
		n.results.Bind(call.Results, c.Splice(&ir.Builder{Block: block}, call.Callee.Body))
		n.bodies[call], block.Instrs = block.Instrs, around
	}
	for original, copied := range c.Values {
		if s := n.slotOf[original]; s != nil {
			s.copies = append(s.copies, copied)
		}
	}
	for _, call := range nested {
		if _, ok := n.sizes[call.Callee]; ok {
			n.inline(call)
		}
	}
}

func (n *inliner) splice(b *ir.Builder, in *ir.Instr) {
	body, inlined := n.bodies[in]
	if !inlined {
		b.Keep(in)
	}
	for _, copied := range body {
		for _, block := range copied.Blocks {
			ir.Rebuild(block, n.splice)
		}
		n.splice(b, copied)
	}
}
