package inspect

// The reverse sweep of a #[checkpoint] loop keeps each snapshot as the arguments of
// a recursive call, until that call reverses the trip that starts there. They do
// the tape's job, so they are weighed with it.

import (
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/ir"
)

type snapshot struct {
	arrays  []heap.Ref
	words   int64
	depth   int
	account *account
}

// takeSnapshot weighs the state among the parameters of a schedule's function.
func (m *tapeMeter) takeSnapshot(f *ir.Func, frame engine.Frame) {
	s, bytes := snapshot{depth: m.depth, account: m.stack.account(accountKey{site: f.Span})}, int64(0)
	for _, place := range f.Schedule.State {
		param := f.Params()[place]
		if s.words++; param.Type.IsArray() {
			s.arrays = append(s.arrays, heap.Ref(frame.Word(param)))
			bytes += m.hold(frame.Heap(), frame.Word(param), param.Type)
		}
	}
	m.snapshots = append(m.snapshots, s)
	// A call with no snapshots to spend has one trip, and its state is only the working one.
	if frame.Word(f.Params()[f.Schedule.Budget]) != 0 {
		m.mostSnapshots = max(m.mostSnapshots, len(m.snapshots))
	}
	m.grow(s.account, bytes+s.words*heap.WordSize, bytes+s.words*heap.WordSize)
}

// dropSnapshot forgets the snapshot of the running call, if it has one.
func (m *tapeMeter) dropSnapshot() {
	last := len(m.snapshots) - 1
	if last < 0 || m.snapshots[last].depth != m.depth {
		return
	}
	bytes := m.snapshots[last].words * heap.WordSize
	for _, a := range m.snapshots[last].arrays {
		bytes += m.release(a)
	}
	m.grow(m.snapshots[last].account, -bytes, -bytes)
	m.snapshots = m.snapshots[:last]
}

func hasCheckpoint(root *ir.Func) bool {
	for _, f := range ir.Reachable(root) {
		for in := range f.Body.All() {
			if f.Checkpoint || in.Snapshots != 0 {
				return true
			}
		}
	}
	return false
}
