package opt

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// RemoveDead deletes, in place, what no result and no effect depends on:
// instructions, carries, the results of branches, and slots whose pops nobody
// uses. The private functions are called only by root and each other, so they
// lose their unused parameters and results too.
//
// It marks what is live and sweeps the rest, so a carry that only feeds itself
// goes. A function may use the values of another, as a reverse half uses its
// forward half's: all calls of both then stay, because a tape will join them.
func RemoveDead(root *ir.Func, private ...*ir.Func) {
	RemoveDeadExcept(nil, root, private...)
}

// RemoveDeadExcept is RemoveDead, but leaves the pinned instructions, if only as empty shells.
func RemoveDeadExcept(pinned []*ir.Instr, root *ir.Func, private ...*ir.Func) {
	m := newMarker(root, private)
	for _, in := range pinned {
		m.markInstr(in)
	}
	m.markRoots()
	for len(m.queue) > 0 {
		v := m.queue[len(m.queue)-1]
		m.queue = m.queue[:len(m.queue)-1]
		m.markSources(v)
	}
	m.sweep()
}

// A member is one of the functions being cleaned.
type member struct {
	*ir.Func
	private     bool
	calls       []*ir.Instr
	liveResults []bool
	hasEffect   bool
}

type marker struct {
	members []*member
	private map[*ir.Func]*member
	home    map[*ir.Block]*member
	slots   map[*ir.Slot][]*ir.Instr // of the slots not known to be live
	values  map[*ir.Value]bool
	instrs  map[*ir.Instr]bool
	queue   []*ir.Value
	place   map[*ir.Value]int // among many siblings, where a search would be quadratic
}

func newMarker(root *ir.Func, private []*ir.Func) *marker {
	m := &marker{
		members: []*member{{Func: root}},
		private: map[*ir.Func]*member{},
		home:    map[*ir.Block]*member{},
		slots:   map[*ir.Slot][]*ir.Instr{},
		place:   map[*ir.Value]int{},
	}
	for _, f := range private {
		m.private[f] = &member{Func: f, private: true, liveResults: make([]bool, len(f.Results))}
		m.members = append(m.members, m.private[f])
	}
	size := 0
	for _, f := range m.members {
		m.home[f.Body] = f
		for in := range f.Body.All() {
			size++
			for _, block := range in.Blocks {
				m.home[block] = f
			}
			if callee := m.callee(in); callee != nil {
				callee.calls = append(callee.calls, in)
			}
			if in.Slot != nil {
				m.slots[in.Slot] = append(m.slots[in.Slot], in)
			}
		}
	}
	m.values, m.instrs = make(map[*ir.Value]bool, size), make(map[*ir.Instr]bool, size)
	return m
}

// callee is the private function that in calls, or nil.
func (m *marker) callee(in *ir.Instr) *member {
	if in.Op != ir.OpCall {
		return nil
	}
	return m.private[in.Callee]
}

func (m *marker) markRoots() {
	root := m.members[0]
	m.markAll(root.Body.Yield, root.Body)
	outside := map[*ir.Func]bool{}
	for _, f := range m.members {
		for in := range f.Body.All() {
			switch {
			case in.Slot != nil:
				if in.Slot.InFrame || in.Args[0].Owner == root.Body {
					m.markSlot(in.Slot)
				}
			case in.Op == ir.OpCall && m.callee(in) == nil:
				if in.TakesTape() {
					m.markSlotsOf(in.Callee, outside)
				}
				if in.Callee == root.Func || !IsPure(in.Callee) {
					m.markEffect(in)
				}
			case in.HasEffect():
				m.markEffect(in)
			}
		}
	}
	m.markRecursion()
}

// markSlotsOf keeps the slots that a function beyond our reach pushes or pops.
func (m *marker) markSlotsOf(f *ir.Func, seen map[*ir.Func]bool) {
	if seen[f] || len(m.slots) == 0 {
		return
	}
	seen[f] = true
	for in := range f.Body.All() {
		if in.Slot != nil {
			m.markSlot(in.Slot)
		} else if in.Op == ir.OpCall && in.TakesTape() {
			m.markSlotsOf(in.Callee, seen)
		}
	}
}

// markRecursion keeps the primal calls that may never return. Their derivatives
// end if they do.
func (m *marker) markRecursion() {
	var funcs []*ir.Func
	for _, f := range m.members[1:] {
		funcs = append(funcs, f.Func)
	}
	for _, component := range ir.Components(func(f *ir.Func) bool { return m.private[f] == nil }, funcs...) {
		if !component.Recursive {
			continue
		}
		for _, f := range component.Funcs {
			for _, call := range m.private[f].calls {
				if call.Role == ir.Primal {
					m.markEffect(call)
				}
			}
		}
	}
}

func (m *marker) markSlot(slot *ir.Slot) {
	uses := m.slots[slot]
	delete(m.slots, slot)
	for _, in := range uses {
		m.markEffect(in)
	}
}

func (m *marker) markEffect(in *ir.Instr) {
	m.markInstr(in)
	m.markCalls(m.home[in.Parent])
}

func (m *marker) markCalls(f *member) {
	if !f.hasEffect {
		f.hasEffect = true
		for _, call := range f.calls {
			m.markEffect(call)
		}
	}
}

// markInstr keeps in, what it is nested in, and the operands that it always needs.
func (m *marker) markInstr(in *ir.Instr) {
	for ; in != nil && !m.instrs[in]; in = in.Parent.Parent {
		m.instrs[in] = true
		switch callee := m.callee(in); {
		case callee != nil:
			for i, param := range callee.Params() {
				if m.values[param] {
					m.mark(in.Args[i], in.Parent)
				}
			}
		case in.Op.IsLoop():
			m.markAll(in.Args[:2], in.Parent)
			m.markAll(in.Body().Yield[in.Carries():], in.Body())
		case in.Op == ir.OpRecall:
			m.mark(in.Recalled, in.Parent)
		default:
			m.markAll(in.Args, in.Parent)
		}
	}
}

func (m *marker) markAll(values []*ir.Value, user *ir.Block) {
	for _, v := range values {
		m.mark(v, user)
	}
}

func (m *marker) mark(v *ir.Value, user *ir.Block) {
	if v.IsConst() {
		return
	}
	if len(m.private) > 0 && v.Block() != user {
		if from, to := m.home[v.Block()], m.home[user]; from != to {
			m.markCalls(from)
			m.markCalls(to)
		}
	}
	if !m.values[v] {
		m.values[v] = true
		m.queue = append(m.queue, v)
	}
}

// markSources marks what the live value v is made from.
func (m *marker) markSources(v *ir.Value) {
	if v.Def == nil {
		m.markParam(v)
		return
	}
	in := v.Def
	m.markInstr(in)
	k := m.index(in.Results, v)
	switch callee := m.callee(in); {
	case callee != nil:
		callee.liveResults[k] = true
		m.mark(callee.Body.Yield[k], callee.Body)
	case in.Op == ir.OpIf:
		for _, arm := range in.Blocks {
			m.mark(arm.Yield[k], arm)
		}
	case in.Op.IsLoop() && k < in.Carries():
		m.mark(in.Body().Carried()[k], in.Body())
	case in.Op == ir.OpPop:
		m.markSlot(in.Slot)
	}
}

func (m *marker) markParam(v *ir.Value) {
	block := v.Owner
	k := m.index(block.Params, v)
	loop := block.Parent
	if loop == nil {
		for _, call := range m.home[block].calls {
			if m.instrs[call] {
				m.mark(call.Args[k], call.Parent)
			}
		}
		return
	}
	m.markInstr(loop)
	if k > 0 {
		m.mark(loop.Starts()[k-1], loop.Parent)
		m.mark(block.Yield[k-1], block)
	}
}

func (m *marker) index(siblings []*ir.Value, v *ir.Value) int {
	const few = 16
	if len(siblings) <= few {
		return slices.Index(siblings, v)
	}
	if _, known := m.place[v]; !known {
		for i, sibling := range siblings {
			m.place[sibling] = i
		}
	}
	return m.place[v]
}
