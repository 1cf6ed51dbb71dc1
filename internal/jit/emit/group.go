package emit

// The fast trips of a strip are written out in groups. Wazero checks each new
// address, so a group has one pointer for each stream and tape, and its trips
// use constant offsets.

import (
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/ir"
)

// fewestInLanes is the number of trips from which lanes pay. Before that, they
// mostly wait for elements that were just stored one by one.
const fewestInLanes = 12

// A trip is one of a group.
type trip struct {
	number, count int
	values        map[*ir.Value]wasm.Expr
	columns       map[*ir.Instr]slot
}

func newTrip(number, count int) *trip {
	return &trip{number: number, count: count, values: map[*ir.Value]wasm.Expr{}}
}

// A cursor is a pointer that every trip moves by the same number of bytes.
type cursor struct {
	pointer wasm.Var
	bytes   int
	width   int // of what one trip touches
}

// A strip is some trips that need no checks.
type strip struct {
	*function
	*innermost
	left      wasm.Var
	stop      wasm.Expr // the counter when no trips are left
	cursors   []cursor  // of the streams, and from firstTape on of the tapes
	firstTape int
	groupSize int
	// A group that ends midway leaves the tapes' tops short of where they belong.
	tops     []wasm.Var
	lastTops []wasm.Expr
}

// fastTrips runs n > 0 trips, or fewer if an OpLoop ends or a column is refused.
func (e *function) fastTrips(l *innermost, n wasm.Expr) {
	s := e.newStrip(l, n, l.unroll)
	if l.endsAsPlanned() {
		e.burn(n.Times(l.cost))
		s.run(l.stages != nil)
		e.Set(l.counter, s.stop)
		return
	}
	s.run(false)
	e.burn(n.Sub(s.left.Expr).Times(l.cost))
	s.placeCounter()
}

func (s *strip) run(inLanes bool) {
	s.fast = s.innermost
	s.Block(func(done wasm.Label) {
		if inLanes {
			s.If(s.left.Ge(wasm.Int64(fewestInLanes)), func() {
				s.splatInvariants(s.innermost)
				s.DoWhile(s.groupInLanes, s.left.Ge(wasm.Int64(int64(s.laneUnroll))))
				s.JumpIf(s.left.Is(0), done)
			})
		}
		if s.groupSize == largestGroup { // all that a short cut can need
			s.group(done)
			return
		}
		s.Loop(func(again wasm.Label) {
			s.group(done)
			if !s.counted() {
				s.JumpUnless(s.more.Expr, done)
			}
			s.JumpIf(s.left.IsNot(0), again)
		})
	})
	for _, stream := range s.streams {
		s.writeBack(stream)
	}
	s.SetAll(s.tops, s.lastTops)
	s.fast = nil
}

func (e *function) newStrip(l *innermost, n wasm.Expr, groupSize int) *strip {
	s := &strip{function: e, innermost: l, groupSize: groupSize, left: e.Var(n), stop: l.counter.Add(n)}
	if l.Reverse {
		s.stop = l.counter.Sub(n)
	}
	s.stop = e.Let(s.stop)
	distances := map[*ir.Value]wasm.Expr{}
	for _, stream := range l.streams {
		if _, known := distances[stream.base]; !known {
			distances[stream.base] = e.Let(stream.first.To(i32).Times(heap.WordSize))
		}
		skipped := stream.low
		stream.pointer, stream.cells = e.Local(i32), map[int]*cell{}
		if stream.step.Known && !stream.resident() {
			skipped -= min(stream.step.N, 0) // a group moves the pointer down before it begins
			s.cursors = append(s.cursors, cursor{stream.pointer, int(stream.step.N) * heap.WordSize, int(stream.high-stream.low+1) * heap.WordSize})
		}
		e.Set(stream.pointer, stream.array.Add(distances[stream.base]).Plus(heap.HeaderSize+skipped*heap.WordSize))
	}
	s.firstTape = len(s.cursors)
	for _, use := range l.tapes {
		if top, bytes := e.tapes[use.tape].top, use.pushed-use.popped; use.regular && bytes != 0 {
			s.cursors = append(s.cursors, cursor{top, bytes, max(bytes, -bytes)})
			if groupSize > 1 {
				s.tops, s.lastTops = append(s.tops, top), append(s.lastTops, e.Let(top.Add(n.To(i32).Times(int64(bytes)))))
			}
		}
	}
	for _, in := range l.instrs {
		if a := l.accesses[in]; a != nil && a.resident() {
			if offset := a.offsetOn(&trip{}); a.cells[offset] == nil {
				a.cells[offset] = &cell{value: e.Var(slot{a.pointer.Expr, offset}.load(a.element))}
			}
		}
	}
	return s
}

func (s *strip) placeCounter() {
	if s.Reverse {
		s.Set(s.counter, s.stop.Add(s.left.Expr))
	} else {
		s.Set(s.counter, s.stop.Sub(s.left.Expr))
	}
}

// open sets the pointers for count trips. Though fewer may be left, it touches the
// words of all: memory has a margin at both ends.
func (s *strip) open(count int, cursors []cursor) {
	for _, w := range cursors {
		s.Set(w.pointer, w.pointer.Plus(int64(count*min(w.bytes, 0))))
		s.Touch(w.pointer.Expr, (count-1)*max(w.bytes, -w.bytes)+w.width)
	}
}

func (s *strip) storeCells() {
	for _, stream := range s.streams {
		if !stream.resident() {
			s.writeBack(stream)
		}
	}
}

func (s *strip) close(count int) {
	s.storeCells()
	for _, stream := range s.streams {
		if !stream.resident() {
			clear(stream.cells)
		}
	}
	for _, w := range s.cursors {
		s.Set(w.pointer, w.pointer.Plus(int64(count*max(w.bytes, 0))))
	}
	s.Set(s.left, s.left.Plus(int64(-count)))
}

// group runs trips one by one, and jumps to done if they run out midway.
func (s *strip) group(done wasm.Label) {
	s.placeCounter()
	s.open(s.groupSize, s.cursors[:s.firstTape])
	t := newTrip(0, s.groupSize)
	s.findColumns(t, done) // before any tape has moved
	s.open(s.groupSize, s.cursors[s.firstTape:])
	for number := range s.groupSize {
		if number > 0 {
			s.IfElse(s.left.IsNot(int64(number)), func() {}, func() {
				s.storeCells()
				s.Jump(done)
			})
			t = newTrip(number, s.groupSize)
		}
		s.startTrip(s.innermost, t, 0)
		s.depart(s.carries)
		s.block(s.body)
		s.finishTrip(s.innermost)
	}
	s.close(s.groupSize)
}

func (s *strip) groupInLanes() {
	s.placeCounter()
	s.open(s.laneUnroll, s.cursors)
	for number := 0; number < s.laneUnroll; number += 2 {
		s.pairOfTrips(s.innermost, newTrip(number, s.laneUnroll), newTrip(number+1, s.laneUnroll))
	}
	s.close(s.laneUnroll)
}

// startTrip gives values to the index, and to the carries that move with it.
func (e *function) startTrip(l *innermost, t *trip, ahead int) {
	e.trip = t
	e.bind(l.body.Counter(), l.index(t.number))
	for k, i := range l.carries.indices {
		carry := l.carries.values[i]
		if s, ok := l.Moves(carry); ok {
			e.bind(carry, l.carries.vars[k].Plus(int64(ahead)*s.N))
		}
	}
}

func (e *function) finishTrip(l *innermost) {
	e.endTrip(l.loop)
	for _, s := range l.streams {
		if !s.step.Known {
			e.Set(s.pointer, s.pointer.Add(s.stride.To(i32).Times(heap.WordSize)))
		}
	}
	e.trip = nil
}
