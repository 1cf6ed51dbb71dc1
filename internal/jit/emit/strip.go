package emit

// An innermost loop runs in strips of many trips, between which it polls:
//
//	again:
//	    n = the trips of one strip
//	    compute what is invariant         if that fails, go to checked
//	    check the streams and tapes       if that fails, go to prepare
//	    n fast trips (group.go)
//	    go to again, or leave
//	prepare:
//	    grow the tapes and the sparse arrays
//	checked:
//	    one trip with all its checks
//	    go to again, or leave
//
// So an error is raised by a checked trip, just where the interpreter raises it. A
// shared array is copied by the first trip, and the rest find it unshared. A stream
// under a condition, as in a stencil, cuts the strip short at the array's edge.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/ir"
)

const (
	stripFuel = 1 << 16
	// stripTape bounds the bytes that a strip reserves and may not use.
	stripTape = 1 << 13
	// longestFill bounds how far ahead a sparse array is made dense, in trips.
	longestFill = 1 << 24
)

func (l *innermost) longestStrip() int64 {
	n := stripFuel / l.cost
	for _, use := range l.tapes {
		if use.pushed > 0 && (!use.regular || !l.counted()) {
			n = min(n, stripTape/int64(use.pushed))
		}
	}
	group := int64(max(l.unroll, l.laneUnroll))
	return max(n/group, 1) * group
}

// shortCut runs all of a loop of a few trips and jumps to done, if it can. Deep in a nest
// such a loop spends most of its time on starting, which this way it does only once.
func (e *function) shortCut(l *innermost, done wasm.Label) {
	if l.shortUnroll == 0 {
		return
	}
	e.Block(func(refused wasm.Label) {
		counter := l.counter
		l.counter.Expr = l.start
		n := e.Let(l.remaining())
		e.JumpUnless(n.Below(wasm.Int64(fewestInLanes)), refused)
		e.hoist(l, &refused)
		e.findFirsts(l)
		s := e.newStrip(l, e.admit(l, n, refused), l.shortUnroll)
		l.counter = counter
		s.run(false)
		e.Jump(done)
	})
}

// strips runs an innermost loop that has a trip to make, and then jumps to done.
func (e *function) strips(l *innermost, done wasm.Label) {
	e.Loop(func(again wasm.Label) {
		n := e.Var(wasm.Int64(l.longestStrip()))
		if l.counted() {
			remaining := e.Let(l.remaining())
			e.If(remaining.Below(n.Expr), func() { e.Set(n, remaining) })
		}
		run := func(n wasm.Expr, next wasm.Label) {
			e.fastTrips(l, n)
			e.JumpIf(l.finished(), done)
			e.pollInLoop(l.loop)
			e.Jump(next)
		}
		if !l.versioned {
			e.hoist(l, nil)
			e.reserveStrip(l, n.Expr)
			run(n.Expr, again)
			return
		}
		e.Block(func(checked wasm.Label) {
			e.hoist(l, &checked)
			e.findFirsts(l)
			next := again
			if len(l.columns) > 0 {
				next = checked // the strip may have ended at a row that it refused
			}
			e.Block(func(prepare wasm.Label) { run(e.admit(l, n.Expr, prepare), next) })
			e.reserveStrip(l, n.Expr)
			for _, s := range l.streams {
				e.prepareStream(l, s)
			}
		})
		e.checkedTrip(l.loop)
		e.JumpIf(l.unfinished(), again)
	})
}

func (e *function) hoist(l *innermost, bail *wasm.Label) {
	e.bail = bail
	for _, in := range l.instrs {
		if l.IsHoisted(in) {
			e.instr(in)
		}
	}
	e.bail = nil
}

func (e *function) reserveStrip(l *innermost, n wasm.Expr) {
	for _, use := range l.tapes {
		if use.pushed > 0 {
			e.reserve(e.tapes[use.tape], n.Times(int64(use.pushed)), use.firstPush)
		}
	}
}

// findFirsts computes the bases of the streams on the next trip. A step that is
// not known is the difference from the trip after.
func (e *function) findFirsts(l *innermost) {
	basesOn := func(ahead int) []wasm.Expr {
		e.startTrip(l, newTrip(ahead, 1), ahead)
		for _, in := range l.instrs {
			if loops.IsAffine(in) && !l.IsHoisted(in) {
				if _, ok := l.Moves(in.Result()); ok {
					e.instr(in)
				}
			}
		}
		bases := make([]wasm.Expr, len(l.streams))
		for i, s := range l.streams {
			if bases[i] = wasm.Int64(0); s.base != nil {
				bases[i] = e.value(s.base)
			}
		}
		e.trip = nil
		return bases
	}
	firsts := basesOn(0)
	var seconds []wasm.Expr
	if slices.ContainsFunc(l.streams, func(s *stream) bool { return !s.step.Known }) {
		seconds = basesOn(1)
	}
	for i, s := range l.streams {
		if s.first, s.stride = firsts[i], wasm.Int64(s.step.N); !s.step.Known {
			s.stride = e.Let(seconds[i].Sub(s.first))
		}
	}
}

// admit finds the streams' arrays, and gives how many of n trips can do without
// checks. If that is none, it jumps to refused.
func (e *function) admit(l *innermost, n wasm.Expr, refused wasm.Label) wasm.Expr {
	// Each condition is a number that must not be negative, so that one branch tests all.
	var margins []wasm.Expr
	require := func(x wasm.Expr) {
		if !slices.Contains(margins, x) {
			margins = append(margins, x)
		}
	}
	lengths := make([]wasm.Expr, len(l.streams))
	for i, s := range l.streams {
		s.array, lengths[i] = e.descend(s, refused)
		if l.mayEndEarly(s) {
			available := lengths[i].Sub(s.first.Plus(s.high))
			if s.step.N < 0 {
				available = s.first.Plus(s.low + 1)
			}
			available = e.Let(available)
			require(available.Plus(-1))
			n = e.Let(least(n, available))
		}
	}
	for _, f := range l.unshared {
		require(f.room.Plus(-1))
	}
	for _, f := range l.dense {
		require(f.length.Plus(-1))
	}
	for _, use := range l.tapes {
		if use.pushed > 0 {
			require(e.tapes[use.tape].free().Sub(n.Times(int64(use.pushed))))
		}
	}
	// Streams with one base share the range of that base.
	type span struct{ lowest, past wasm.Expr }
	spans := map[*ir.Value]span{}
	for i, s := range l.streams {
		r, known := spans[s.base]
		if !known {
			r.lowest, r.past = e.baseRange(s, n, require)
			spans[s.base] = r
		}
		if !l.staysAboveZero(s) {
			require(r.lowest.Plus(s.low))
			require(r.past.Plus(s.high)) // or else the sum has wrapped around
		}
		require(lengths[i].Sub(r.past.Plus(s.high)))
	}
	if len(margins) == 0 {
		return n
	}
	all := margins[0]
	for _, margin := range margins[1:] {
		all = all.Or(margin)
	}
	e.JumpUnless(all.Ge(wasm.Int64(0)), refused)
	return n
}

// mayEndEarly reports whether a correct program may run s past an end of its array.
func (l *innermost) mayEndEarly(s *stream) bool {
	return s.step.Known && max(s.step.N, -s.step.N) == 1 && (s.conditional || s.peeked && s.step.N > 0 || !l.counted())
}

// staysAboveZero reports whether the indices of s are known not to be negative or to wrap around.
func (l *innermost) staysAboveZero(s *stream) bool {
	if s.base == nil {
		return s.low >= 0
	}
	lo := l.Lo()
	return s.base == l.body.Counter() && l.counted() && s.high <= 0 && lo.IsConst() && lo.Int() >= -s.low
}

// baseRange gives the lowest base of s in n trips, and one more than the highest.
func (e *function) baseRange(s *stream, n wasm.Expr, require func(wasm.Expr)) (lowest, past wasm.Expr) {
	switch s.step {
	case loops.Step{Known: true}:
		return s.first, e.Let(s.first.Plus(1))
	case loops.Step{N: 1, Known: true}:
		return s.first, e.Let(s.first.Add(n))
	case loops.Step{N: -1, Known: true}:
		past = e.Let(s.first.Plus(1))
		return e.Let(past.Sub(n)), past
	}
	last := e.Let(s.first.Add(n.Plus(-1).Mul(s.stride)))
	if !s.step.Known {
		require(s.stride.Plus(heap.MaxSize))
		require(wasm.Int64(heap.MaxSize).Sub(s.stride))
	}
	return e.Let(least(s.first, last)), e.Let(most(s.first, last).Plus(1))
}

// descend follows the prefix of a stream, and gives the array there with how much of it may be used.
func (e *function) descend(s *stream, refused wasm.Label) (array, length wasm.Expr) {
	array, length = s.variable.address.Expr, s.variable.length.Expr
	if s.written {
		length = s.variable.room.Expr
	}
	for _, i := range s.prefix {
		e.JumpUnless(e.value(i).Below(length), refused)
		at := e.slotAt(array, i)
		array = e.Let(wasm.Load(i32, at.address, at.offset))
		if length = e.Let(lengthOf(array)); s.written {
			length = e.Let(roomOf(array))
		}
	}
	return array, length
}

// prepareStream makes dense as much of a sparse array as the rest of the loop will write.
func (e *function) prepareStream(l *innermost, s *stream) {
	if s.filler == nil || !l.counted() {
		return
	}
	f, site, whole := s.variable, e.site(s.filler), s.filler.Result().Type
	trips := e.Let(wasm.Select(l.remaining().Below(wasm.Int64(longestFill)), l.remaining(), wasm.Int64(longestFill)))
	need := s.first.Plus(s.high + 1)
	if !s.step.Known || s.step.N > 0 {
		need = need.Add(most(e.Let(trips.Plus(-1).Mul(s.stride)), wasm.Int64(0)))
	}
	var widen func(level int, array, room wasm.Expr, moved func(wasm.Expr))
	widen = func(level int, array, room wasm.Expr, moved func(wasm.Expr)) {
		n, writes := need, trips
		if level < len(s.prefix) {
			n = e.value(s.prefix[level]).Plus(1)
		}
		n, latest := e.Let(n), e.Var(array)
		e.If(n.Gt(room), func() {
			e.Set(latest, e.densify(site, array, n, writes, flagsFor(whole.At(level))))
			moved(latest.Expr)
		})
		if level == len(s.prefix) {
			return
		}
		e.If(n.Plus(-1).Below(roomOf(latest.Expr)), func() {
			at := e.pin(e.slotAt(latest.Expr, s.prefix[level]))
			row := e.Let(at.load(whole))
			widen(level+1, row, roomOf(row), func(row wasm.Expr) { e.storeWord(at, row, whole) })
		})
	}
	widen(0, f.address.Expr, f.room.Expr, func(array wasm.Expr) { e.relocate(f, array, true) })
}
