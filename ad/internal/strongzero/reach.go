package strongzero

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/dataflow"
	"github.com/adrepl/adrepl/ad/internal/list"
	"github.com/adrepl/adrepl/ir"
)

// A reach is the set of values, in a whole call graph, that may be ∅ or hold one.
// It is the same for all calls of a function, so that each needs only one copy.
type reach struct {
	values map[*ir.Value]bool
	// slots has a stand-in for the contents of each slot of a tape.
	slots map[*ir.Slot]*ir.Value
}

func (r *reach) has(v *ir.Value) bool {
	return r.values[v] || v.Type.IsSparse() || v.IsConst() && v.Origin == zeroMark
}

// slot stands for what the push or pop in moves.
func (r *reach) slot(in *ir.Instr) *ir.Value {
	key := dataflow.SlotOf(in)
	if r.slots[key] == nil {
		r.slots[key] = &ir.Value{Def: in}
	}
	return r.slots[key]
}

func findReach(funcs []*ir.Func) *reach {
	r := &reach{map[*ir.Value]bool{}, map[*ir.Slot]*ir.Value{}}
	next := map[*ir.Value][]*ir.Value{}
	var found []*ir.Value
	flow := func(to, from *ir.Value) {
		if !to.Type.HasFloats() || !from.Type.HasFloats() {
			return
		}
		if next[from] = append(next[from], to); r.has(from) {
			found = append(found, to)
		}
	}
	for _, f := range funcs {
		for in := range f.Body.All() {
			r.flows(in, flow)
		}
	}
	for ; len(found) > 0; found = found[1:] {
		if v := found[0]; !r.values[v] {
			r.values[v], found = true, append(found, next[v]...)
		}
	}
	return r
}

// flows visits each way in which in can pass a ∅ on.
func (r *reach) flows(in *ir.Instr, flow func(to, from *ir.Value)) {
	operands := in.Args
	switch {
	case len(in.Blocks) > 0:
		dataflow.Moves(in, flow)
		return
	case in.Op == ir.OpCall:
		from := slices.Concat(in.Args, in.Callee.Body.Yield)
		for k, to := range slices.Concat(in.Callee.Params(), in.Results) {
			flow(to, from[k])
		}
		return
	case in.Op == ir.OpPush:
		flow(r.slot(in), in.Last())
	case in.Op == ir.OpPop:
		operands = list.Of(r.slot(in))
	case in.Op == ir.OpHost:
		return
	case in.Op == ir.OpDiv || in.Op == ir.OpFit:
		operands = in.Args[:1]
	case hasMark(in, dropMark):
		operands = list.Of(Zero(in.Last().Type))
	case (in.Op == ir.OpAdd || in.Op == ir.OpSub) && slices.ContainsFunc(in.Args, isPlainConstant):
		return
	}
	for _, result := range in.Results {
		for _, operand := range operands {
			flow(result, operand)
		}
	}
}

func isPlainConstant(v *ir.Value) bool { return v.IsConst() && v.Origin != zeroMark }
