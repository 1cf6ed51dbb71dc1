package vector

import (
	"context"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/dataflow"
	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/ad/internal/shadow"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// A sweep is the start of a loop's body, as far as all trips take one path through it.
type sweep struct {
	loop   *ir.Instr
	length int // in instructions of the body
	lanes  int
	// repeated is how many instructions each lane adds.
	repeated int

	// live is that of a function that holds the sweep. It takes the counter and free, and gives outputs.
	live          *dataflow.Liveness
	free, outputs []*ir.Value
}

// findSweep gives nil if lanes would gain nothing.
func findSweep(ctx context.Context, name string, loop *ir.Instr) *sweep {
	body, free := loop.Body(), rewrite.NewFreeValues(nil)
	s := &sweep{loop: loop, free: free.Of(loop)}
	if slices.ContainsFunc(s.free, (*ir.Value).IsTape) {
		return nil
	}
	isCarried := func(v *ir.Value) bool { return v.Owner == body && v != body.Counter() }
	uses := func(in *ir.Instr) []*ir.Value { return slices.Concat(in.Args, free.Of(in)) }
	for s.length < len(body.Instrs) && !slices.ContainsFunc(uses(body.Instrs[s.length]), isCarried) {
		s.length++
	}

	// See how far the lanes can go, and then take just that much.
	solver := &dataflow.Solver{Forward: mark, Backward: use, Stop: func() bool { return ctx.Err() != nil }}
	if s.outline(solver, name); ctx.Err() != nil {
		return nil
	}
	check := &laneCheck{verdicts: map[*dataflow.Liveness]bool{}}
	var accepted laneCheck
	for i, in := range s.live.Facts.Func.Body.Instrs {
		if !check.instr(s.live, in) {
			s.length = i
			break
		}
		accepted = *check
	}
	for _, v := range slices.Concat(slices.Concat(lists.Map(body.Instrs[s.length:], uses)...), body.Yield) {
		if v.Def != nil && slices.Contains(body.Instrs[:s.length], v.Def) && !slices.Contains(s.outputs, v) {
			s.outputs = append(s.outputs, v)
		}
	}

	s.repeated = accepted.repeated
	s.lanes = s.lanesUpTo(usualLanes)
	if s.lanes < 2 || !accepted.hasDerivative || slices.ContainsFunc(s.outputs, (*ir.Value).IsTape) {
		return nil
	}
	if s.outline(solver, name); ctx.Err() != nil {
		return nil
	}
	return s
}

// lanesUpTo chooses the number of lanes. If that of the sweeps is known, it spreads them evenly over the fewest groups.
func (s *sweep) lanesUpTo(limit int) int {
	most := int64(min(limit, 1+maxGrowth/max(s.repeated, 1)))
	lo, hi := s.loop.Lo(), s.loop.Hi()
	if !lo.IsConst() || !hi.IsConst() {
		return int(most)
	}
	n := hi.Int() - lo.Int()
	groups := max((n+most-1)/most, 1)
	return int((n + groups - 1) / groups)
}

// outline makes the sweep a function, and analyses it.
func (s *sweep) outline(solver *dataflow.Solver, name string) {
	body, f, c := s.loop.Body(), ir.NewFunc(name, s.loop.Span), ir.NewCopier()
	c.Params(f.Body, slices.Concat(lists.Of(body.Counter()), s.free))
	f.Return(c.Splice(&ir.Builder{Block: f.Body}, &ir.Block{Instrs: body.Instrs[:s.length], Yield: s.outputs})...)
	facts := solver.Mark(f, false, shadow.Marked(s.counterOnly(), perLane))
	s.live = solver.Live(facts, lists.Map(f.Body.Yield, func(v *ir.Value) bool { return facts.Of(v) != 0 }))
}

func (s *sweep) counterOnly() []bool { return slices.Concat(lists.Of(true), make([]bool, len(s.free))) }

// A laneCheck finds out whether all lanes take one path, with one shape for each array, and unseen.
type laneCheck struct {
	verdicts      map[*dataflow.Liveness]bool
	repeated      int // the instructions that each lane would add
	hasDerivative bool
}

func (c *laneCheck) instr(at *dataflow.Liveness, in *ir.Instr) bool {
	c.hasDerivative = c.hasDerivative || in.Role != ir.Primal
	var alike []*ir.Value
	switch in.Op {
	case ir.OpCall:
		return c.callee(at.Callees[in])
	case ir.OpHost:
		return in.Host.Effect != ir.Output && !at.Facts.Any(in.Args, perLane)
	case ir.OpIf, ir.OpFill:
		alike = in.Args[:1]
	case ir.OpFor:
		alike = lists.Of(in.Lo(), in.Hi())
	case ir.OpLoop:
		alike = slices.Concat(in.Args[:2], in.Body().Yield[in.Carries():])
	case ir.OpGet, ir.OpPeek, ir.OpSet, ir.OpPut, ir.OpAccum:
		alike = in.Path()
	case ir.OpMatMul:
		alike = in.Args[2:]
	case ir.OpPush:
		alike = lists.Filter(in.Args, func(v *ir.Value) bool { return !v.Type.HasFloats() })
	}
	if at.Facts.Any(in.Args, perLane) {
		c.repeated++
	}
	return !at.Facts.Any(alike, perLane) && !slices.ContainsFunc(in.Blocks, func(b *ir.Block) bool { return !c.block(at, b) })
}

func (c *laneCheck) block(at *dataflow.Liveness, b *ir.Block) bool {
	return !slices.ContainsFunc(b.Instrs, func(in *ir.Instr) bool { return !c.instr(at, in) })
}

func (c *laneCheck) callee(at *dataflow.Liveness) bool {
	if _, seen := c.verdicts[at]; !seen {
		c.verdicts[at] = true // what a recursive call finds; a fault elsewhere in the cycle fails the first call
		c.verdicts[at] = c.block(at, at.Facts.Func.Body)
	}
	return c.verdicts[at]
}
