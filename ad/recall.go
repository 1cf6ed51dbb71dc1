package ad

import "github.com/adrepl/adrepl/ir"

// While a pass works, the second sweep simply uses values of the first, in scope
// or not. Before it ends, it makes each such use go through a recall, which keeps
// the IR valid and shows what the tape will have to carry.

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
		recalled := substitution{}
		ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
			if in.Op == ir.OpRecall {
				recalled[in.Result()] = in.Recalled
			} else {
				b.Keep(in)
			}
		})
		f.Body.ReplaceUses(recalled.of)
	}
}

// A fetch emits what stands for v in the twin of v's block. It gets any other
// value of the first sweep through use.
type fetch func(b *ir.Builder, v *ir.Value, use func(*ir.Value) *ir.Value) *ir.Value

// bringIntoScope replaces each use of a value that is out of scope with what fetch
// gives: in the twin of the value's block, or in the user's own if staysNear says so.
func (d *derivative) bringIntoScope(staysNear func(v *ir.Value, user *ir.Instr) bool, fetch fetch) {
	s := &scoper{staysNear: staysNear, fetch: fetch, open: map[*ir.Block]*ir.Block{}, fetched: map[fetchedAt]*ir.Value{}}
	for _, f := range d.secondSweep() {
		s.block(f.Body)
	}
}

type scoper struct {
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

func (s *scoper) block(block *ir.Block) {
	if block.Twin != nil {
		s.open[block.Twin] = block
		defer delete(s.open, block.Twin)
	}
	instrs := block.Instrs
	block.Instrs = make([]*ir.Instr, 0, len(instrs))
	for _, in := range instrs {
		if in.Role != ir.Primal {
			s.user = in
			in.Args = apply(in.Args, s.use)
			for _, inner := range in.Blocks {
				s.block(inner)
			}
		}
		block.Instrs = append(block.Instrs, in)
	}
}

func (s *scoper) use(v *ir.Value) *ir.Value {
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
func (d *derivative) passParams(wanted func(*ir.Value) bool) substitution {
	passed, live := substitution{}, d.liveCalls()
	for _, f := range d.secondSweep() {
		if f != d.root {
			for _, param := range filter(d.forwardHalf[f].Params(), wanted) {
				passed[param] = f.Body.AddParam(param.Type, "").Like(param)
			}
		}
		for in := range f.Body.All() {
			if forward := d.forwardHalf[in.Callee]; forward != nil {
				args := apply(forward.Params(), func(p *ir.Value) *ir.Value { return ir.Undef(p.Type) })
				if call := d.forwardCall[in]; live[call] {
					args = call.Args
				}
				in.Args = append(in.Args, pick(args, apply(forward.Params(), wanted))...)
			}
		}
	}
	return passed
}
