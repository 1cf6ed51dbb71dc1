package inspect

import (
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/ir"
)

// maxSamples is how many stretches of a run are plotted, each by the most that the tape held in it.
const maxSamples = 256

// A tapeMeter weighs the tape of code that still has its pushes and pops, under
// both lowerings. The stack holds a word for each push not yet popped. The static
// tape has a field for each push that could run, in either arm of a branch, and a
// loop reserves its arrays whole. Both also hold the arrays that were pushed.
type tapeMeter struct {
	stack  ledger
	static gauge
	pushes int64
	owners map[uint64][]*account // of the words on each tape
	sites  []ir.Span             // for each call under way, the nearest that the user wrote
	site   ir.Span               // of the latest call

	holds    map[heap.Ref]holding
	rows     map[heap.Ref][]heap.Ref // of the held arrays that have any
	structs  map[uint64]int64        // the bytes of each static tape that exists
	made     []madeTape
	fieldsOf map[*ir.Block]map[*ir.Value]int
	depth    int      // blocks under way
	callee   *ir.Func // of the latest call

	snapshots     []snapshot
	mostSnapshots int

	time, stride int64
	samples      []int64
}

// A holding is how often the tape refers to an array, and the length of that.
type holding struct{ count, words int32 }

type gauge struct{ now, peak int64 }

func (g *gauge) add(bytes int64) {
	g.now += bytes
	g.peak = max(g.peak, g.now)
}

type madeTape struct {
	address uint64
	depth   int
}

const (
	// onStack is the number of fields of a tape that stays a stack under every setting.
	onStack = -1
	// maxFields is more than ad allows. The count can double with each level of calls.
	maxFields = 1 << 24
)

func newTapeMeter() *tapeMeter {
	return &tapeMeter{
		stack: ledger{byKey: map[accountKey]*account{}}, owners: map[uint64][]*account{},
		holds: map[heap.Ref]holding{}, rows: map[heap.Ref][]heap.Ref{},
		structs: map[uint64]int64{}, fieldsOf: map[*ir.Block]map[*ir.Value]int{}, stride: 1,
	}
}

// fields counts the pushes within a block, by tape.
func (m *tapeMeter) fields(block *ir.Block) map[*ir.Value]int {
	if counts, ok := m.fieldsOf[block]; ok {
		return counts
	}
	m.fieldsOf[block] = nil // what a recursive call finds
	counts := map[*ir.Value]int{}
	add := func(tape *ir.Value, n int) {
		if n == onStack || counts[tape] == onStack {
			counts[tape] = onStack
		} else {
			counts[tape] = min(counts[tape]+n, maxFields)
		}
	}
	for _, in := range block.Instrs {
		for _, inner := range in.Blocks {
			for tape, n := range m.fields(inner) {
				add(tape, n)
			}
		}
		for i, arg := range in.Args {
			switch {
			case !arg.IsTape():
			case in.Op == ir.OpCall && m.fields(in.Callee.Body) != nil:
				add(arg, m.fields(in.Callee.Body)[in.Callee.Params()[i]])
			case in.Op == ir.OpCall || in.Slot.InFrame:
				add(arg, onStack)
			case in.Op == ir.OpPush:
				add(arg, 1)
			}
		}
	}
	m.fieldsOf[block] = counts
	return counts
}

func (m *tapeMeter) reserve(tape uint64, words int64) {
	if _, isStruct := m.structs[tape]; isStruct {
		m.structs[tape] += words * heap.WordSize
		m.static.add(words * heap.WordSize)
	}
}

// hold counts a reference from the tape to an array, and gives the bytes that the tape thereby gains.
func (m *tapeMeter) hold(h *heap.Heap, word uint64, t ir.Type) (bytes int64) {
	a := heap.Ref(word)
	if !t.IsArray() || a == 0 {
		return 0
	}
	held := m.holds[a]
	if held.count++; held.count == 1 {
		held.words = int32(h.Len(a))
		bytes = int64(held.words) * heap.WordSize
		if t.Rank > 1 {
			for _, row := range h.Entries(a) {
				m.rows[a] = append(m.rows[a], heap.Ref(row))
				bytes += m.hold(h, row, t.At(1))
			}
		}
	}
	m.holds[a] = held
	return bytes
}

// release undoes hold. It does not read the array, which may be gone.
func (m *tapeMeter) release(a heap.Ref) (bytes int64) {
	held := m.holds[a]
	if held.count--; held.count > 0 {
		m.holds[a] = held
		return 0
	}
	rows := m.rows[a]
	delete(m.holds, a)
	delete(m.rows, a)
	for _, row := range rows {
		bytes += m.release(row)
	}
	return bytes + int64(held.words)*heap.WordSize
}

func (m *tapeMeter) grow(a *account, stack, static int64) {
	m.stack.charge(a, stack)
	if last := len(m.samples) - 1; last >= 0 && m.stride > 1 {
		m.samples[last] = max(m.samples[last], m.stack.now)
	}
	m.static.add(static)
}

// move accounts for a push or a pop: of a word, and of the arrays that only the tape keeps.
func (m *tapeMeter) move(in *ir.Instr, a *account, word, arrays int64, frame engine.Frame) {
	if _, isStruct := m.structs[frame.Word(in.Args[0])]; isStruct {
		m.grow(a, word+arrays, arrays)
	} else {
		m.grow(a, word+arrays, word+arrays)
	}
}

func (m *tapeMeter) Enter(block *ir.Block, frame engine.Frame) {
	if m.depth++; m.depth == 1 {
		// The arguments would be there without the tape.
		for _, param := range block.Params {
			m.hold(frame.Heap(), frame.Word(param), param.Type)
		}
	}
	if block.Parent == nil {
		m.sites = append(m.sites, m.site)
	}
	if block.Parent == nil && m.callee != nil && m.callee.Schedule != nil && len(m.callee.Schedule.State) > 0 {
		m.takeSnapshot(m.callee, frame)
	}
	if in := block.Parent; in != nil && in.Op == ir.OpLoop && int64(frame.Word(in.Bound())) == ir.NoBound {
		m.reserveTrips(in, 1, frame)
	}
}

func (m *tapeMeter) reserveTrips(loop *ir.Instr, trips int64, frame engine.Frame) {
	for tape, n := range m.fields(loop.Body()) {
		if !loop.Body().Encloses(tape.Block()) {
			m.reserve(frame.Word(tape), int64(n)*max(0, min(trips, heap.MaxSize)))
		}
	}
}

func (m *tapeMeter) Leave(block *ir.Block, _ engine.Frame) {
	if block.Parent == nil {
		m.sites = m.sites[:len(m.sites)-1]
	}
	for n := len(m.made) - 1; n >= 0 && m.made[n].depth == m.depth; n-- {
		m.static.add(-m.structs[m.made[n].address])
		delete(m.structs, m.made[n].address)
		m.made = m.made[:n]
	}
	m.dropSnapshot()
	m.depth--
}

func (m *tapeMeter) Before(in *ir.Instr, frame engine.Frame) {
	if m.time%m.stride == 0 {
		m.sample()
	}
	m.time++
	switch in.Op {
	case ir.OpPush:
		m.push(in, frame)
	case ir.OpCall:
		// Outside its loop, a call that keeps a snapshot only hands it to the trip that uses it up.
		m.callee, m.site = in.Callee, in.Span.Or(m.sites[len(m.sites)-1])
		m.dropSnapshot()
	case ir.OpFor:
		m.reserveTrips(in, int64(frame.Word(in.Hi())-frame.Word(in.Lo())), frame)
	case ir.OpLoop:
		m.reserveTrips(in, int64(frame.Word(in.Bound())), frame)
	}
}

func (m *tapeMeter) push(in *ir.Instr, frame engine.Frame) {
	key, v, tape := accountKey{push: in}, in.Last(), frame.Word(in.Args[0])
	if !in.Span.IsUsers() {
		key.site = m.sites[len(m.sites)-1]
	}
	a := m.stack.account(key)
	if a.pushes == 0 {
		a.shape = excerptOf(frame.Heap(), frame.Word(v), v.Type, new(0)).Shape()
	}
	m.pushes, a.pushes, m.owners[tape] = m.pushes+1, a.pushes+1, append(m.owners[tape], a)
	m.move(in, a, heap.WordSize, m.hold(frame.Heap(), frame.Word(v), v.Type), frame)
}

func (m *tapeMeter) After(in *ir.Instr, frame engine.Frame) {
	switch in.Op {
	case ir.OpPop:
		var arrays int64
		if in.Result().Type.IsArray() {
			arrays = m.release(heap.Ref(frame.Word(in.Result())))
		}
		tape := frame.Word(in.Args[0])
		last := len(m.owners[tape]) - 1
		m.move(in, m.owners[tape][last], -heap.WordSize, -arrays, frame)
		m.owners[tape] = m.owners[tape][:last]
	case ir.OpGlobal:
		if m.holds[heap.Ref(frame.Word(in.Result()))].count == 0 {
			m.hold(frame.Heap(), frame.Word(in.Result()), in.Result().Type)
		}
	case ir.OpTape:
		if n, address := m.fields(in.Parent)[in.Result()], frame.Word(in.Result()); n != onStack {
			// A tape may be freed before its block ends, and its address be used again.
			m.static.add(-m.structs[address])
			m.made, m.structs[address] = append(m.made, madeTape{address, m.depth}), 0
			m.reserve(address, int64(n))
		}
	}
}

func (m *tapeMeter) sample() {
	if len(m.samples) == maxSamples {
		for i := range maxSamples / 2 {
			m.samples[i] = max(m.samples[2*i], m.samples[2*i+1])
		}
		m.samples, m.stride = m.samples[:maxSamples/2], 2*m.stride
	}
	m.samples = append(m.samples, m.stack.now)
}

// history is the size of the stack over the run.
func (m *tapeMeter) history() (times, bytes []float64) {
	for i, size := range m.samples {
		times, bytes = append(times, float64(int64(i)*m.stride)), append(bytes, float64(size))
	}
	return append(times, float64(m.time)), append(bytes, 0)
}
