// Package dataflow solves the data-flow problems of ad: forward, which values
// depend on which inputs, and backward, which of those a result depends on.
//
// It knows branches, loops and the tape, and leaves every other operation to a
// transfer function. It is context-sensitive: a callee is analysed once for each
// way in which it is called.
package dataflow

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// Marks are what the forward analysis has found out about a value, as a set of bits.
type Marks uint8

// A Solver holds the solutions for a call graph. Asked about a second root, it reuses them.
type Solver struct {
	// Constant, if set, gives the marks of a constant.
	Constant func(*ir.Value) Marks
	// Forward marks the results of an operation, from the marks of its operands.
	Forward func(at *Facts, in *ir.Instr)
	// Backward makes live the operands that an operation's live results need.
	Backward func(at *Liveness, in *ir.Instr)
	// OnSlot, if set, sees the slot of each push and pop.
	OnSlot func(*ir.Slot)
	// Stop reports whether to give up.
	Stop func() bool

	facts    map[factsKey]*Facts
	liveness map[livenessKey]*Liveness
	graphs   map[*ir.Func]*graph
	round    *round
	changes  int
}

// A round is one walk over the call graph. Recursion and the tape carry marks to
// code that has been visited already, so it takes several.
type round struct{ isLast bool }

// untilSettled repeats walk until a round changes nothing.
func (s *Solver) untilSettled(walk func()) {
	if s.facts == nil {
		s.facts, s.liveness, s.graphs = map[factsKey]*Facts{}, map[livenessKey]*Liveness{}, map[*ir.Func]*graph{}
	}
	for s.round = (&round{}); ; s.round = (&round{}) {
		before := s.changes
		if walk(); s.changes == before || s.Stop() {
			s.round.isLast = true
			return
		}
	}
}

// isDue reports whether a function that was last visited in the given round needs a visit now.
func (s *Solver) isDue(visited *round) bool {
	return visited == nil || visited != s.round && !visited.isLast
}

// Contexts counts the analyses of single functions so far.
func (s *Solver) Contexts() int { return len(s.facts) + len(s.liveness) }

// Facts are the marks of one function's values, in one context.
type Facts struct {
	Func *ir.Func
	// InRule is part of the context: the function is a derivative rule, or is called from one.
	InRule bool

	solver  *Solver
	marks   map[*ir.Value]Marks
	visited *round

	// A pop gets the marks of its slot's pushes, but only of those on the same tape: two
	// calls of one gradient share code and slots, and may vary in different arguments.
	// So the slots belong to the nearest call, this one included, that takes no tape.
	tapeOwner *Facts
	slots     map[*ir.Slot]Marks
}

type factsKey struct {
	f         *ir.Func
	inRule    bool
	args      string
	tapeOwner *Facts // if f takes a tape
}

// Mark spreads the marks of f's arguments through f and its callees.
func (s *Solver) Mark(f *ir.Func, inRule bool, args []Marks) (root *Facts) {
	outside := &Facts{solver: s, slots: map[*ir.Slot]Marks{}}
	outside.tapeOwner = outside
	s.untilSettled(func() { root = outside.Enter(f, inRule, args) })
	return root
}

// Enter analyses a call of f from here.
func (at *Facts) Enter(f *ir.Func, inRule bool, args []Marks) *Facts {
	s, key := at.solver, factsKey{f: f, inRule: inRule, args: string(lists.Map(args, func(m Marks) byte { return byte(m) }))}
	if rewrite.TakesTape(f) {
		key.tapeOwner = at.tapeOwner
	}
	callee := s.facts[key]
	if callee == nil {
		callee = &Facts{Func: f, InRule: inRule, solver: s, marks: map[*ir.Value]Marks{}, tapeOwner: key.tapeOwner}
		if key.tapeOwner == nil {
			callee.tapeOwner, callee.slots = callee, map[*ir.Slot]Marks{}
		}
		s.facts[key] = callee
		for i, param := range f.Params() {
			callee.Add(param, args[i])
		}
	}
	if s.isDue(callee.visited) {
		callee.visited = s.round
		callee.block(f.Body)
	}
	return callee
}

// Of gives the marks of v.
func (at *Facts) Of(v *ir.Value) Marks {
	if v.IsConst() && at.solver.Constant != nil {
		return at.solver.Constant(v)
	}
	return at.marks[v]
}

// Add gives v the marks m, and reports whether any was new.
func (at *Facts) Add(v *ir.Value, m Marks) bool {
	if m == 0 || at.marks[v]&m == m {
		return false
	}
	at.marks[v] |= m
	at.solver.changes++
	return true
}

// Any reports whether one of values has one of the marks m.
func (at *Facts) Any(values []*ir.Value, m Marks) bool {
	return slices.ContainsFunc(values, func(v *ir.Value) bool { return at.Of(v)&m != 0 })
}

// move gives each of to the marks of the value at its place in from, and lists those that gained any.
func (at *Facts) move(to, from []*ir.Value) (changed []*ir.Value) {
	for k, v := range to {
		if at.Add(v, at.Of(from[k])) {
			changed = append(changed, v)
		}
	}
	return changed
}

func (at *Facts) block(block *ir.Block) {
	for _, in := range block.Instrs {
		switch {
		case in.Op == ir.OpIf:
			for _, arm := range in.Blocks {
				at.block(arm)
				at.move(in.Results, arm.Yield)
			}
		case in.Op.IsLoop():
			at.loop(in)
		default:
			at.operation(in)
		}
	}
}

func (at *Facts) operation(in *ir.Instr) {
	if in.Slot != nil && at.solver.OnSlot != nil {
		at.solver.OnSlot(in.Slot)
	}
	switch slots := at.tapeOwner.slots; in.Op {
	case ir.OpPush:
		if m := at.Of(in.Last()); slots[SlotOf(in)]&m != m {
			slots[SlotOf(in)] |= m
			at.solver.changes++
		}
	case ir.OpPop:
		if in.Result().Type.HasFloats() {
			at.Add(in.Result(), slots[SlotOf(in)])
		}
	default:
		at.solver.Forward(at, in)
	}
}

// loop walks the body once, and then follows only what later trips add. Walking it
// again for each of them would be quadratic in a loop that shifts many variables along.
func (at *Facts) loop(in *ir.Instr) {
	body := in.Body()
	at.move(body.Carried(), in.Starts())
	at.block(body)
	work := worklist{values: at.move(body.Carried(), body.Yield)}
	work.drain(func(v *ir.Value) {
		if v.Def != in {
			g := at.solver.graphOf(at.Func)
			work.addValues(at.move(g.movesTo[v], lists.Repeat(v, len(g.movesTo[v])))...)
			work.addInstrs(g.users[v]...)
		}
	}, func(user *ir.Instr) {
		before := lists.Map(user.Results, at.Of)
		at.operation(user)
		for k, result := range user.Results {
			if at.Of(result) != before[k] {
				work.addValues(result)
			}
		}
	})
	at.move(in.Results[:in.Carries()], body.Carried())
}

// SlotOf is the slot of a push or pop, for an analysis. Which push feeds which pop
// in a user's frame is not known until it runs, so all those count as one slot, nil.
func SlotOf(in *ir.Instr) *ir.Slot {
	if in.Slot.InFrame {
		return nil
	}
	return in.Slot
}
