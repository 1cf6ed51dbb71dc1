package ad

import (
	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// After unzip there are two sweeps: the primal code, and then the tangent or reverse
// code. The second needs values of the first that are out of scope by then. A recall
// names such a value without saying how it gets there:
//
//	if c { k = 2*x }   …   if c { k′ = recall k; ∂x = k′ * ∂v }
//
// That keeps the IR valid, and shows what the tape will have to carry.
//
// A recall belongs before the first use of its value, and which use comes first changes
// when code is reversed or inlined. So transpose and trim start by taking the recalls
// out, work as if every value were in scope, and end by placing them again.

// prime marks the second sweep's copy of a value: k′.
const prime = "′"

// placeRecalls recalls each value once, in the twin of the block that defines it,
// before its first use. So a value from outside a loop is recalled outside it.
//
// An array that is wanted whole is recalled right where it is wanted. Saving it makes
// the next write to it a copy, which only the operation that wants it can pay for.
func (d *derivative) placeRecalls() {
	d.bringIntoScope(wantedWhole, func(b *ir.Builder, v *ir.Value, _ func(*ir.Value) *ir.Value) *ir.Value {
		recall := b.Emit(ir.OpRecall, nil, v.Type)
		recall.Recalled = v
		return primed(recall.Result(), v)
	})
}

func wantedWhole(v *ir.Value, user *ir.Instr) bool {
	return v.IsArray() && !v.IsConst() && !isRepeatable(user)
}

func primed(copied, v *ir.Value) *ir.Value {
	copied.Like(v).Name += prime
	return copied
}

// removeRecalls undoes placeRecalls.
func (d *derivative) removeRecalls() {
	for _, f := range d.secondSweep() {
		recalled := rewrite.Substitution{}
		ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
			if in.Op == ir.OpRecall {
				recalled[in.Result()] = in.Recalled
			} else {
				b.Keep(in)
			}
		})
		f.Body.ReplaceUses(recalled.Of)
	}
}

// A fetch emits what stands for v in the twin of v's block. It gets any other
// value of the first sweep through use.
type fetch func(b *ir.Builder, v *ir.Value, use func(*ir.Value) *ir.Value) *ir.Value

// bringIntoScope replaces each use of a value that is out of scope with what fetch
// gives: in the twin of the value's block, or in the user's own if staysNear says so.
func (d *derivative) bringIntoScope(staysNear func(v *ir.Value, user *ir.Instr) bool, fetch fetch) {
	s := &fetcher{staysNear: staysNear, fetch: fetch, open: map[*ir.Block]*ir.Block{}, fetched: map[fetchedAt]*ir.Value{}}
	for _, f := range d.secondSweep() {
		s.block(f.Body)
	}
}

// A fetcher walks the second sweep for bringIntoScope.
type fetcher struct {
	staysNear func(*ir.Value, *ir.Instr) bool
	fetch     fetch
	open      map[*ir.Block]*ir.Block // from the twin of each enclosing block to that block
	fetched   map[fetchedAt]*ir.Value
	user      *ir.Instr
}

type fetchedAt struct {
	value *ir.Value
	block *ir.Block
}

func (s *fetcher) block(block *ir.Block) {
	if block.Twin != nil {
		s.open[block.Twin] = block
		defer delete(s.open, block.Twin)
	}
	instrs := block.Instrs
	block.Instrs = make([]*ir.Instr, 0, len(instrs))
	for _, in := range instrs {
		if in.Role != ir.Primal {
			s.user = in
			in.Args = lists.Map(in.Args, s.use)
			for _, inner := range in.Blocks {
				s.block(inner)
			}
		}
		block.Instrs = append(block.Instrs, in)
	}
}

func (s *fetcher) use(v *ir.Value) *ir.Value {
	at := fetchedAt{v, s.open[v.Block()]}
	if at.block == nil {
		return v
	}
	if s.fetched[at] == nil && s.staysNear != nil && s.staysNear(v, s.user) {
		at.block = s.user.Parent
	}
	if s.fetched[at] == nil {
		s.fetched[at] = s.fetch(ir.BuilderAt(at.block, s.user), v, s.use)
	}
	return s.fetched[at]
}

// passParams gives each second half the wanted parameters of its forward half,
// which its callers then have to recall. It returns what stands for each. Most go
// unused, and removeDead drops those again.
func (d *derivative) passParams(wanted func(*ir.Value) bool) rewrite.Substitution {
	passed, live := rewrite.Substitution{}, d.liveCalls()
	for _, f := range d.secondSweep() {
		if f != d.root {
			for _, param := range lists.Filter(d.forwardHalf[f].Params(), wanted) {
				passed[param] = f.Body.AddParam(param.Type, "").Like(param)
			}
		}
		for in := range f.Body.All() {
			if forward := d.forwardHalf[in.Callee]; forward != nil {
				args := lists.Map(forward.Params(), func(p *ir.Value) *ir.Value { return ir.Undef(p.Type) })
				if call := d.forwardCall[in]; live[call] {
					args = call.Args
				}
				in.Args = append(in.Args, lists.Pick(args, lists.Map(forward.Params(), wanted))...)
			}
		}
	}
	return passed
}
