package ad

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/internal/opt"
	"github.com/adrepl/adrepl/ir"
)

// A forwardSweep is what trim knows about the primal code.
type forwardSweep struct {
	values []*ir.Value          // in the order they are computed
	depth  map[*ir.Block]int    // how many loops of its function a block is in
	same   rewrite.Substitution // from a duplicate to the value it repeats
	wanted map[*ir.Value]bool   // by the forward sweep itself, and not only for the derivative

	computed map[computation]*ir.Value // what is in scope, during the survey
}

// A computation identifies a pure operation and its operands.
type computation struct {
	op       ir.Op
	result   ir.Type
	math     ir.Math
	callee   *ir.Func
	global   *ir.Global
	operands [maxOperands]operand
}

const maxOperands = 4

type operand struct {
	value *ir.Value // nil for a constant
	typ   ir.Type
	bits  uint64
	mark  *ir.Value // tells a strong zero from another
}

func surveyForward(d *derivative) *forwardSweep {
	s := &forwardSweep{
		depth: map[*ir.Block]int{}, same: rewrite.Substitution{}, wanted: map[*ir.Value]bool{},
		computed: map[computation]*ir.Value{},
	}
	for _, f := range d.firstSweep() {
		s.number(f.Body, 0)
		s.want(f.Body)
	}
	return s
}

// number lists the values of block, and finds those that repeat an earlier one.
func (s *forwardSweep) number(block *ir.Block, depth int) {
	s.depth[block] = depth
	s.values = append(s.values, block.Params...)
	var added []computation
	for _, in := range block.Instrs {
		if in.Role != ir.Primal {
			continue
		}
		for _, inner := range in.Blocks {
			if in.Op.IsLoop() {
				s.number(inner, depth+1)
			} else {
				s.number(inner, depth)
			}
		}
		s.values = append(s.values, in.Results...)
		if in.Op == ir.OpCopy {
			s.same[in.Result()] = in.Args[0]
		} else if isRepeatable(in) {
			key := s.identify(in)
			if earlier := s.computed[key]; earlier != nil {
				s.same[in.Result()] = earlier
			} else {
				s.computed[key], added = in.Result(), append(added, key)
			}
		}
	}
	for _, key := range added {
		delete(s.computed, key)
	}
}

func (s *forwardSweep) identify(in *ir.Instr) computation {
	key := computation{op: in.Op, result: in.Result().Type, math: in.Math, callee: in.Callee, global: in.Global}
	for i, arg := range in.Args {
		if arg = s.same.Of(arg); arg.IsConst() {
			key.operands[i] = operand{typ: arg.Type, bits: arg.Bits, mark: arg.Origin}
		} else {
			key.operands[i].value = arg
		}
	}
	return key
}

// isRepeatable reports whether in takes constant time, and gives the same result whenever it is run again.
func isRepeatable(in *ir.Instr) bool {
	if len(in.Results) != 1 || len(in.Args) > maxOperands {
		return false
	}
	switch in.Op {
	case ir.OpLen, ir.OpGet, ir.OpPeek, ir.OpSparse, ir.OpGlobal:
		return true
	case ir.OpCall:
		f := in.Callee
		return f.Builtin && f.Rules != nil && !in.Result().IsArray() && !slices.ContainsFunc(in.Args, (*ir.Value).IsArray) && opt.IsPure(f)
	}
	return in.Op.IsScalar()
}

// want marks the values that the primal code of block needs for its own results and effects.
func (s *forwardSweep) want(block *ir.Block) {
	for _, v := range block.Yield {
		s.wanted[s.same.Of(v)] = true
	}
	for _, in := range slices.Backward(block.Instrs) {
		if in.Role != ir.Primal || isRepeatable(in) && !in.HasEffect() && !s.wanted[in.Result()] {
			continue
		}
		for _, inner := range in.Blocks {
			s.want(inner)
		}
		for _, arg := range in.Args {
			s.wanted[s.same.Of(arg)] = true
		}
	}
}

// strideOf is the constant that each trip adds to v, if v is an induction variable, and else 0.
func strideOf(v *ir.Value) int64 {
	if v.Owner != nil && v.Owner.Parent != nil {
		if stride, ok := loops.Stride(v.Owner.Parent, carryIndex(v)); ok {
			return stride
		}
	}
	return 0
}

// isFresh reports whether the array v was made anew in the trip or call that
// defines it, or in the trip before. Keeping an array for the reverse sweep makes
// the next write to it a copy. That is affordable only where making it cost as much.
func (s *forwardSweep) isFresh(v *ir.Value) bool {
	home := v.Block()
	if v.Owner != nil && home.Parent != nil {
		v = home.Yield[carryIndex(v)]
	}
	made := s.beforeWrites(v).Def
	if made == nil || made.Parent != home {
		return false
	}
	// The rows of other matrices may be shared with arrays that are not fresh.
	return made.Op == ir.OpMatMul || v.Type.Rank == 1 && (made.Op == ir.OpFill || made.Op == ir.OpArray || made.Op == ir.OpFit)
}

// beforeWrites follows the array v back through sets, and through loops that do nothing else to it.
func (s *forwardSweep) beforeWrites(v *ir.Value) *ir.Value {
	for {
		v = s.same.Of(v)
		switch in := v.Def; {
		case in != nil && in.Op == ir.OpSet:
			v = in.Args[0]
		case in != nil && in.Op.IsLoop():
			k := slices.Index(in.Results, v)
			if s.beforeWrites(in.Body().Yield[k]) != in.Body().Carried()[k] {
				return v
			}
			v = in.Starts()[k]
		default:
			return v
		}
	}
}
