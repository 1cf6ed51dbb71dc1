package opt

import (
	"math"
	"slices"

	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/ir"
)

// branch simplifies an if, and returns what is left of the instructions after it.
// It takes in the ifs that follow when its own arms decide them, which undoes the
// flags that break, continue and return leave:
//
//	done = if c { a; yield true } else { yield false }    =>    if c { a } else { b }
//	if done {} else { b }
func (s *simplifier) branch(in *ir.Instr, rest []*ir.Instr) []*ir.Instr {
	out := s.head(in)
	cond := out.Args[0]
	if cond.IsConst() && s.mayReshape(in) {
		s.bindAll(in.Results, s.splice(in.Blocks[armFor(cond)]))
		return rest
	}
	merged := []*ir.Instr{in}
	for s.level == optimal && len(rest) > 0 && s.decides(in, cond, rest[0], len(merged) == 1) {
		merged, rest, s.again = append(merged, rest[0]), rest[1:], true
	}
	var results []*ir.Value
	for _, member := range merged {
		results = append(results, member.Results...)
	}
	arms := []int{0, 1}
	if def := definedBy(cond, ir.OpNot); def != nil && s.level == optimal {
		out.Args[0], arms = def.Args[0], []int{1, 0}
	}
	for _, arm := range arms {
		s.within(out.AddBlock(), func() []*ir.Value {
			s.assume(cond, arm == 0)
			s.bindAll(in.Results, s.splice(in.Blocks[arm]))
			for _, next := range merged[1:] {
				s.branch(next, nil)
			}
			return s.list(results)
		})
	}
	s.joinArms(out, results)
	return rest
}

func armFor(cond *ir.Value) int {
	if cond.IsZero() {
		return 1
	}
	return 0
}

// decides reports whether next can move into the arms of first without copying any work.
func (s *simplifier) decides(first *ir.Instr, cond *ir.Value, next *ir.Instr, adjacent bool) bool {
	if next.Op != ir.OpIf {
		return false
	}
	flag := next.Args[0]
	if flag.Def != first {
		return flag == first.Args[0] && !cond.IsConst()
	}
	k := slices.Index(first.Results, flag)
	x, y := first.Blocks[0].Yield[k], first.Blocks[1].Yield[k]
	if x.IsConst() && y.IsConst() {
		return x.Bits != y.Bits
	}
	if y.IsConst() {
		x = y
	}
	return adjacent && x.IsConst() && len(next.Blocks[armFor(x)].Instrs) == 0
}

// joinArms places a new if, with a result only for each of old that its arms disagree on.
func (s *simplifier) joinArms(out *ir.Instr, old []*ir.Value) {
	then, otherwise := out.Blocks[0], out.Blocks[1]
	xs, ys := then.Yield, otherwise.Yield
	then.Yield, otherwise.Yield = nil, nil
	joined := map[[2]*ir.Value]*ir.Value{}
	values := make([]*ir.Value, len(old))
	for k, v := range old {
		x, y := xs[k], ys[k]
		if s.level != runnable {
			if values[k] = s.agreed(out, x, y); values[k] == nil && !v.Type.IsArray() {
				values[k] = joined[[2]*ir.Value{x, y}]
			}
		}
		if values[k] == nil {
			values[k] = out.AddResult(v.Type).Like(v)
			joined[[2]*ir.Value{x, y}] = values[k]
			then.Yield, otherwise.Yield = append(then.Yield, x), append(otherwise.Yield, y)
		}
	}
	s.place(out)
	s.bindAll(old, values)
}

// agreed is the value of a result that the arms of in yield as x and y, if it needs no branch.
func (s *simplifier) agreed(in *ir.Instr, x, y *ir.Value) *ir.Value {
	cond := in.Args[0]
	outside := func(v *ir.Value) bool { return v.Block() == nil || v.Block().Parent != in }
	switch {
	case x == y:
		return x
	case s.level != optimal || x.Type.IsArray():
		return nil
	case x.Undef && outside(y):
		return y
	case y.Undef && outside(x):
		return x
	case x.Type.Kind != ir.Bool || !x.IsConst() || !y.IsConst():
		return nil
	case y.IsZero():
		return cond
	}
	s.again = true
	return s.emit(in, ir.OpNot, cond.Type, cond)
}

// sinkSums takes the additions to a running sum out of the branches of an innermost loop.
// The branches then depend on no earlier trip, so that several trips can take them at once:
//
//	s′ = if c { s + x } else { s }    =>    t = if c { x } else { -0.0 }; s′ = s + t
func sinkSums(f *ir.Func) (changed bool) {
	for _, loop := range slices.Collect(f.Body.All()) {
		if loop.Op != ir.OpFor || !loops.IsInnermost(loop) {
			continue
		}
		sums := map[*ir.Value]bool{}
		for _, carry := range loop.Body().Carried() {
			sums[carry] = carry.Type == ir.F64.Type() || carry.Type == ir.I64.Type()
		}
		ir.Rebuild(loop.Body(), func(b *ir.Builder, in *ir.Instr) {
			b.Keep(in)
			if (in.Op == ir.OpAdd || in.Op == ir.OpSub) && sums[in.Args[0]] {
				sums[in.Result()] = true
			}
			for k, v := range in.Results {
				if in.Op == ir.OpIf && sinkSum(b, in, k, sums) {
					sums[v], changed = true, true
				}
			}
		})
	}
	return changed
}

func sinkSum(b *ir.Builder, branch *ir.Instr, k int, sums map[*ir.Value]bool) bool {
	var before [2]*ir.Value
	for side, arm := range branch.Blocks {
		before[side] = arm.Yield[k]
		if in := before[side].Def; in != nil && in.Parent == arm && (in.Op == ir.OpAdd || in.Op == ir.OpSub) {
			before[side] = in.Args[0]
		}
	}
	sum, result := before[0], branch.Results[k]
	if sum != before[1] || !sums[sum] {
		return false
	}
	for _, arm := range branch.Blocks {
		switch v := arm.Yield[k]; {
		case v == sum && sum.Type.HasFloats():
			arm.Yield[k] = ir.FloatConst(ir.F64, math.Copysign(0, -1)) // which changes nothing, not even the sign of a zero
		case v == sum:
			arm.Yield[k] = ir.Index(0)
		case v.Def.Op == ir.OpSub:
			arm.Yield[k] = ir.BuilderAt(arm, v.Def).Unary(ir.OpNeg, v.Def.Last())
		default:
			arm.Yield[k] = v.Def.Last()
		}
	}
	branch.Results[k] = &ir.Value{Type: sum.Type, Def: branch, Role: result.Role}
	redefine(b, result, ir.OpAdd, sum, branch.Results[k])
	return true
}

// maxSelectCost is the most operations and results that a branch may have and
// still be cheaper to run whole than to predict.
const maxSelectCost = 4

// makeSelects replaces branches whose arms are a few cheap operations by selects.
func makeSelects(f *ir.Func) (changed bool) {
	ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
		if in.Op != ir.OpIf || !isCheapBranch(in) {
			b.Keep(in)
			return
		}
		then, otherwise := in.Blocks[0], in.Blocks[1]
		b.Keep(slices.Concat(then.Instrs, otherwise.Instrs)...)
		for k, v := range in.Results {
			redefine(b, v, ir.OpSelect, in.Args[0], then.Yield[k], otherwise.Yield[k])
		}
		changed = true
	})
	return changed
}

func isCheapBranch(in *ir.Instr) bool {
	then, otherwise := in.Blocks[0].Instrs, in.Blocks[1].Instrs
	costly := func(in *ir.Instr) bool { return !isCheap(in) }
	return len(then)+len(otherwise)+len(in.Results) <= maxSelectCost &&
		!slices.ContainsFunc(in.Results, (*ir.Value).IsArray) && !slices.ContainsFunc(slices.Concat(then, otherwise), costly)
}

// isCheap reports whether in is arithmetic that takes a few cycles.
func isCheap(in *ir.Instr) bool {
	return isArithmetic(in) && in.Op != ir.OpDiv && in.Op != ir.OpRem && (in.Op != ir.OpMath || in.Math == ir.Abs)
}
