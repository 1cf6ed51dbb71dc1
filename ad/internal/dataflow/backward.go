package dataflow

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// Liveness says which marked values of a function some of its results depend on.
type Liveness struct {
	Facts   *Facts
	Results []bool
	// Callees has, for each call that was entered, the callee's liveness.
	Callees map[*ir.Instr]*Liveness

	live    map[*ir.Value]bool
	visited *round
	// pending has the values that became live since a loop last looked.
	pending []*ir.Value

	tapeOwner *Liveness // as for Facts
	slots     map[*ir.Slot]bool
}

type livenessKey struct {
	facts     *Facts
	results   string
	tapeOwner *Liveness
}

// Live works back from the given results of a function.
func (s *Solver) Live(f *Facts, results []bool) (root *Liveness) {
	s.untilSettled(func() { root = s.enter(nil, f, results) })
	return root
}

// Enter works back through the callee of call, from the given results.
func (at *Liveness) Enter(call *ir.Instr, callee *Facts, results []bool) *Liveness {
	entered := at.Facts.solver.enter(at.tapeOwner, callee, results)
	at.Callees[call] = entered
	return entered
}

func (s *Solver) enter(tapeOwner *Liveness, f *Facts, results []bool) *Liveness {
	key := livenessKey{facts: f, results: lists.Key(results)}
	if rewrite.TakesTape(f.Func) {
		key.tapeOwner = tapeOwner
	}
	at := s.liveness[key]
	if at == nil {
		at = &Liveness{Facts: f, Results: results, Callees: map[*ir.Instr]*Liveness{}, live: map[*ir.Value]bool{}, tapeOwner: key.tapeOwner}
		if key.tapeOwner == nil {
			at.tapeOwner, at.slots = at, map[*ir.Slot]bool{}
		}
		s.liveness[key] = at
	}
	if s.isDue(at.visited) && !s.Stop() {
		at.visited = s.round
		at.Use(lists.Pick(f.Func.Body.Yield, results)...)
		at.block(f.Func.Body)
		at.pending = nil
	}
	return at
}

// IsLive reports whether v is marked, and a result depends on it.
func (at *Liveness) IsLive(v *ir.Value) bool { return at.live[v] }

// IsLiveSlot reports whether a pop of the slot of in, a push or a pop, is live.
func (at *Liveness) IsLiveSlot(in *ir.Instr) bool { return at.tapeOwner.slots[SlotOf(in)] }

// Use makes live those of values that are marked, other than constants.
func (at *Liveness) Use(values ...*ir.Value) {
	for _, v := range values {
		if at.Facts.marks[v] != 0 && !at.live[v] {
			at.live[v], at.pending = true, append(at.pending, v)
			at.Facts.solver.changes++
		}
	}
}

// move uses each of from whose place in to is live.
func (at *Liveness) move(to, from []*ir.Value) { at.Use(lists.Pick(from, lists.Map(to, at.IsLive))...) }

func (at *Liveness) block(block *ir.Block) {
	for _, in := range slices.Backward(block.Instrs) {
		switch {
		case in.Op == ir.OpIf:
			for _, arm := range in.Blocks {
				at.move(in.Results, arm.Yield)
				at.block(arm)
			}
		case in.Op.IsLoop():
			at.loop(in)
		default:
			at.operation(in)
		}
	}
}

func (at *Liveness) operation(in *ir.Instr) {
	switch in.Op {
	case ir.OpPush:
		if at.IsLiveSlot(in) {
			at.Use(in.Last())
		}
	case ir.OpPop:
		if at.live[in.Result()] && !at.IsLiveSlot(in) {
			at.tapeOwner.slots[SlotOf(in)] = true
			at.Facts.solver.changes++
		}
	default:
		at.Facts.solver.Backward(at, in)
	}
}

// loop makes a carry live if its final value is, or its value in any trip. Like
// the forward analysis, it walks the body once and then follows what is new.
func (at *Liveness) loop(in *ir.Instr) {
	body := in.Body()
	at.move(in.Results[:in.Carries()], body.Carried())
	at.move(body.Carried(), body.Yield)
	at.block(body)
	var work worklist
	collect := func(step func()) {
		at.pending = at.pending[:0]
		step()
		work.addValues(at.pending...)
	}
	collect(func() { at.move(body.Carried(), body.Yield) })
	work.drain(func(v *ir.Value) {
		switch {
		case !body.Encloses(v.Block()): // the walk has yet to get there
		case v.Def != nil && len(v.Def.Blocks) == 0:
			work.addInstrs(v.Def)
		default:
			collect(func() { at.Use(at.Facts.solver.graphOf(at.Facts.Func).movesFrom[v]...) })
		}
	}, func(def *ir.Instr) { collect(func() { at.operation(def) }) })
	at.move(body.Carried(), in.Starts())
}
