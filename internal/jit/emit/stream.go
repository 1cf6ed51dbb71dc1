package emit

import (
	"maps"
	"slices"

	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// A stream is the accesses of an innermost loop to a[prefix][base + offset], for one invariant
// prefix and one base that moves in equal steps. They share a pointer.
type stream struct {
	variable  *arrayVar
	prefix    []*ir.Value
	base      *ir.Value // nil for 0
	step      loops.Step
	low, high int64 // the offsets
	element   ir.Type

	written     bool
	peeked      bool
	conditional bool // some trips may skip an access
	// filler is a write to a sparse array that every trip makes, if there is one.
	filler *ir.Instr
	// private marks a stream whose elements nothing else in the loop writes, nor
	// reads if the stream writes them. So they may stay in registers.
	private bool

	first, stride wasm.Expr // the base of the first trip, and its step
	array         wasm.Expr // that the prefix leads to
	pointer       wasm.Var
	cells         map[int]*cell // by offset from the pointer
}

// An access takes the steps of its path up to and including level through a stream.
type access struct {
	*stream
	level  int
	offset int64
}

// A cell is an element that a local holds.
type cell struct {
	value wasm.Var
	dirty bool
}

const (
	mostStreams = 24
	// maxStep keeps all that a group touches within the Margin.
	maxStep = Margin / heap.WordSize / (2 * largestGroup)
)

func (s *stream) isFixed() bool { return s.step == loops.Step{Known: true} }

// resident marks a stream whose elements stay in locals through all trips.
func (s *stream) resident() bool { return s.isFixed() && s.private }

func (l *innermost) findStreams() {
	var order []*arrayVar
	uses := map[*arrayVar][]*ir.Instr{}
	for _, in := range l.instrs {
		if l.IsHoisted(in) || !own.IsRead(in) && !own.IsWrite(in) {
			continue
		}
		f := l.e.varOf(in.Args[0])
		if own.IsWrite(in) {
			f = l.e.varOf(in.Result())
		}
		if uses[f] == nil {
			order = append(order, f)
		}
		uses[f] = append(uses[f], in)
	}
	for _, f := range order {
		if isSettled(l.Analysis, f) && f.representative != nil && (!l.changed[f] || l.keepsItsAddress(f, uses[f])) {
			l.addStreams(f, uses[f])
		}
	}
}

// streamLevel is the step of the path of in that a stream could take, or -1.
func (l *innermost) streamLevel(in *ir.Instr) int {
	if in.Op == ir.OpAppend || len(l.streams) >= mostStreams {
		return -1
	}
	path := in.Path()
	level := slices.IndexFunc(path, func(i *ir.Value) bool { return !l.IsInvariant(i) })
	if level < 0 {
		return len(path) - 1
	}
	if _, ok := l.Step(path[level]); !ok {
		return level - 1
	}
	return level
}

// keepsItsAddress reports whether a variable that the loop writes is sure to stay unshared
// and at its address, once the checks before the loop have passed.
func (l *innermost) keepsItsAddress(f *arrayVar, accesses []*ir.Instr) bool {
	for _, in := range l.instrs {
		mentions := slices.ContainsFunc(in.Args, func(v *ir.Value) bool { return v.Type.IsArray() && l.e.varOf(v) == f })
		if mentions && in.Op != ir.OpLen && in.Op != ir.OpSameShape && !own.IsAlias(in) && !slices.Contains(accesses, in) {
			return false
		}
		for _, arm := range in.Blocks {
			if slices.ContainsFunc(l.e.plan.Exit(arm), func(v *ir.Value) bool { return l.e.varOf(v) == f }) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(accesses, func(in *ir.Instr) bool {
		if own.IsRead(in) {
			return in.Result().Type.IsArray()
		}
		if in.Op == ir.OpAppend || in.Last().Type.IsArray() {
			return true
		}
		level := l.streamLevel(in)
		return level != len(in.Path())-1 && !l.isColumn(in, level) && (in.Op != ir.OpSet || len(in.Path()) > 1)
	})
}

func (l *innermost) addStreams(f *arrayVar, accesses []*ir.Instr) {
	before, irregular := len(l.streams), false
	levels := make([]int, len(accesses))
	for i, in := range accesses {
		levels[i] = l.streamLevel(in)
	}
	for i, in := range accesses {
		switch {
		case levels[i] >= 0:
			l.addAccess(f, in, levels[i])
			irregular = irregular || levels[i] < len(in.Path())-1
			continue
		case in.Op == ir.OpSet && !slices.Contains(l.unshared, f):
			l.unshared = append(l.unshared, f)
		case in.Op == ir.OpPeek && !slices.Contains(l.dense, f):
			l.dense = append(l.dense, f)
		}
		irregular = true
	}
	for _, s := range l.streams[before:] {
		s.private = !l.changed[f] || !irregular && len(l.streams) == before+1
	}
}

func (l *innermost) addAccess(f *arrayVar, in *ir.Instr, level int) {
	prefix := in.Path()[:level]
	base, offset := loops.Offset(in.Path()[level])
	i := slices.IndexFunc(l.streams, func(s *stream) bool {
		return s.variable == f && s.base == base && slices.EqualFunc(s.prefix, prefix, SameValue)
	})
	if i < 0 {
		step, _ := l.Step(in.Path()[level])
		step.Known = step.Known && -maxStep <= step.N && step.N <= maxStep
		i, l.streams = len(l.streams), append(l.streams, &stream{
			variable: f, prefix: prefix, base: base, step: step, low: offset, high: offset,
			element: in.Args[0].Type.At(level + 1),
		})
	}
	s := l.streams[i]
	s.low, s.high = min(s.low, offset), max(s.high, offset)
	s.written, s.conditional = s.written || own.IsWrite(in), s.conditional || in.Parent != l.body
	s.peeked = s.peeked || in.Op == ir.OpPeek
	if in.Parent == l.body && (in.Op == ir.OpPut || in.Op == ir.OpAccum) {
		s.filler = in
	}
	l.accesses[in] = &access{s, level, offset}
	if l.isColumn(in, level) {
		l.columns = append(l.columns, in)
	}
}

// offsetOn is how far from the pointer an access lies, on one trip of a group. The
// pointer is at the lowest element of the group, since offsets cannot be negative.
func (a *access) offsetOn(t *trip) int {
	elements := a.offset - a.low
	if a.step.Known && a.step.N > 0 {
		elements += int64(t.number) * a.step.N
	} else if a.step.Known {
		elements -= int64(t.count-1-t.number) * a.step.N
	}
	return int(elements) * heap.WordSize
}

// streamAccess is a read or a write that needs no check.
func (e *function) streamAccess(in *ir.Instr, a *access) {
	if at, ok := e.trip.columns[in]; ok {
		e.columnAccess(in, at)
		return
	}
	at := slot{a.pointer.Expr, a.offsetOn(e.trip)}
	held := a.resident() || a.private && a.step.Known && !a.conditional
	c := a.cells[at.offset]
	old := at.load(a.element)
	if c != nil {
		old = c.value.Expr
	} else if held {
		c = &cell{value: e.Local(old.Type)}
		if a.cells[at.offset] = c; own.IsRead(in) {
			e.Set(c.value, old)
			old = c.value.Expr
		}
	}
	if own.IsRead(in) {
		e.follow(in, old, a.level+1)
		return
	}
	value := e.replace(in, old, e.value(in.Last()), noSite)
	if c == nil {
		e.storeWord(at, value, a.element)
		return
	}
	e.Set(c.value, value)
	c.dirty = true
}

// writeBack stores the cells that have changed.
func (e *function) writeBack(s *stream) {
	for _, offset := range slices.Sorted(maps.Keys(s.cells)) {
		if c := s.cells[offset]; c.dirty {
			e.storeWord(slot{s.pointer.Expr, offset}, c.value.Expr, s.element)
		}
	}
}
