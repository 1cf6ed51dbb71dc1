package native

// A loop with a plan runs in strips of many groups, between which it polls:
//
//	again:
//	    n = the trips of one strip
//	    check every index of those trips      if that fails, go to checked
//	    the groups of those trips
//	    go to again, or leave
//	checked:
//	    one trip with all its checks
//	    go to again, or leave
//
// So an index out of range is found by a checked trip, just where the interpreter finds
// it. A shared array is copied by the first trip, and the rest find it unshared.
//
// A loop that gains from eight lanes has a strip of those first, which leaves what it
// cannot do to the strip of four (width.go).

import (
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/x64"
	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// prepare runs before the first trip. It computes what is invariant, and makes
// dense as much of each sparse array as the loop will write.
func (p *groupPlan) prepare() {
	for _, in := range p.instrs {
		if p.IsHoisted(in) {
			p.instr(in)
		}
	}
	for _, s := range p.streams {
		if s.filler == nil || len(s.prefix) > 0 || max(s.step, -s.step) != 1 {
			continue
		}
		d, highest := p.arrays[s.array], p.Plus(p.firstBase(s), s.high)
		if s.step > 0 {
			highest = p.Plus(p.Binary(x64.Add, highest, p.remaining(p.loop)), -1)
		}
		p.Rarely(p.lacks(d, highest), func() {
			const mostTrips = 1 << 24
			trips := p.remaining(p.loop)
			p.lengthen(s.filler, d, p.Plus(highest, 1), p.Select(p.Is(trips, x64.Below, mostTrips), trips, p.Int(mostTrips)))
		})
	}
}

// firstBase is the base of a stream on the next trip.
func (p *groupPlan) firstBase(s *stream) *x64.Reg {
	if s.base == nil {
		return p.Int(0)
	}
	return p.onTrip(0, s.base)
}

// strips runs a strip, if it is time for one.
func (p *groupPlan) strips(again, done *x64.Label) {
	p.Block(func(checked *x64.Label) {
		remaining := p.remaining(p.loop)
		if p.Reverse {
			// The odd trips come first, so that the groups lie where those of a forward loop would.
			p.JumpIf(p.Lacks(remaining, narrowLanes-1).Not(), checked)
		} else {
			p.JumpIf(p.Is(remaining, x64.Below, narrowLanes), checked)
		}
		if p.hasWideStrip() {
			p.Block(func(narrow *x64.Label) {
				p.JumpIf(p.Is(remaining, x64.Below, p.m.width.fewestWideTrips()), narrow)
				p.strip(x64.Wide, again, done)
			})
		}
		p.strip(x64.Vector, again, done)
	})
}

// strip runs as many trips as can do without checks, if any, and then leaves for again or for done.
func (p *groupPlan) strip(class x64.Class, again, done *x64.Label) {
	p.class, p.vectors = class, map[*ir.Value]*x64.Reg{}
	for _, s := range p.streams {
		s.cells = map[int]*cell{}
	}
	p.Block(func(checked *x64.Label) {
		n := p.Binary(x64.And, p.remaining(p.loop), p.Int(-int64(class.Lanes())))
		p.Rarely(p.Is(n, x64.Above, longestStrip), func() {
			p.burnStrip(p.loop)
			p.Set(n, p.Int(longestStrip))
		})
		for _, s := range p.streams {
			if !s.array.IsTape() {
				p.admit(s, n, checked)
			}
		}
		onwards := x64.Add
		if p.Reverse {
			onwards = x64.Sub
		}
		stop := p.Binary(onwards, p.counter, n)
		if class == x64.Wide {
			p.Widely(func() { p.groups(n, stop) })
		} else {
			p.groups(n, stop)
		}
		if p.mayAbandon {
			p.JumpIf(p.Compare(p.counter, x64.NotEqual, stop), checked)
		}
		p.JumpIf(p.Compare(p.counter, x64.Equal, p.limit), done)
		p.Jump(again)
	})
}

// groups runs the n trips up to stop, unless one of their groups is abandoned.
func (p *groupPlan) groups(n, stop *x64.Reg) {
	p.open(n)
	p.openBundles()
	p.Block(func(abandoned *x64.Label) {
		p.Loop(func(next *x64.Label) {
			p.group(abandoned)
			p.JumpIf(p.Compare(p.counter, x64.NotEqual, stop), next)
		})
	})
	p.closeBundles()
	p.close()
}

// admit finds the pointer of a stream, and checks it for n trips. It may lower n, and
// if not even one group is left, it jumps to refused.
func (p *groupPlan) admit(s *stream, n *x64.Reg, refused *x64.Label) {
	array := p.arrays[s.array]
	for level := 0; ; level++ {
		if s.written {
			p.JumpIf(p.isShared(array), refused)
		}
		if level == len(s.prefix) {
			break
		}
		i := p.value(s.prefix[level])
		p.JumpIf(p.lacks(array, i), refused)
		array = p.load(element(array, i), s.array.Type)
	}
	first := p.firstBase(s)
	if !s.proved {
		p.checkRange(s, p.lengthOf(array), first, n, refused)
	}
	switch {
	case s.base == p.Body().Counter():
		s.pointer = array
	case p.followsCounter(s):
		s.pointer = p.Address(x64.Mem{Base: array, Index: p.Binary(x64.Sub, first, p.onTrip(0, p.Body().Counter()))})
	default:
		s.pointer = p.Address(x64.Mem{Base: array, Index: first})
	}
}

// followsCounter reports whether a stream is indexed by the counter, so that its pointer need not move.
func (p *groupPlan) followsCounter(s *stream) bool {
	return s.step == loops.Direction(p.Instr) && !s.array.IsTape()
}

func (p *groupPlan) checkRange(s *stream, length, first, n *x64.Reg, refused *x64.Label) {
	require := func(base *x64.Reg, offset int64) {
		p.JumpIf(p.Compare(p.Plus(base, offset), x64.NotBelow, length), refused)
	}
	// A correct program may pass the end of a sparse array, or of one that it reads under a condition.
	shorten := func(available *x64.Reg) {
		p.Rarely(p.Compare(available, x64.Less, n), func() {
			lanes := int64(p.class.Lanes())
			p.JumpIf(p.Is(available, x64.Less, lanes), refused)
			p.Set(n, p.Binary(x64.And, available, p.Int(-lanes)))
		})
	}
	staysAboveZero := s.base == p.Body().Counter() && p.Lo().IsConst() && p.Lo().Int() >= max(-s.low, 0) && p.Lo().Int() < heap.MaxSize
	switch s.step {
	case 1:
		if !staysAboveZero {
			require(first, s.low)
		}
		shorten(p.Binary(x64.Sub, length, p.Plus(first, s.high)))
	case -1:
		if require(first, s.high); !staysAboveZero {
			shorten(p.Plus(first, s.low+1))
		}
	default:
		ends := []*x64.Reg{first}
		if s.step != 0 {
			ends = append(ends, p.Binary(x64.Add, first, p.Mul(p.Plus(n, -1), p.Int(s.step))))
		}
		for _, end := range ends {
			if require(end, s.low); s.high > s.low {
				require(end, s.high)
			}
		}
	}
}

// open readies the registers of a strip of n trips.
func (p *groupPlan) open(n *x64.Reg) {
	for _, s := range p.streams {
		if t := p.tapes[s.array]; t != nil {
			if s.pointer = t.top; s.written {
				p.reserve(t, p.Mul(n, p.Int(s.step)), s.first)
			}
		}
	}
	for _, in := range p.instrs {
		if a := p.accesses[in]; a != nil && a.isCached() && a.step == 0 {
			p.cellOf(a, 0, true)
		}
		if !p.inLanes[in] {
			continue
		}
		operands := in.Args
		if a := p.accesses[in]; own.IsRead(in) || a != nil && !in.TakesTape() {
			operands = operands[1+len(in.Path()):]
		}
		for _, arm := range in.Blocks {
			operands = append(operands[:len(operands):len(operands)], arm.Yield...)
		}
		for _, v := range operands {
			if fitsLane(v) && p.IsInvariant(v) && p.vectors[v] == nil {
				p.vectors[v] = p.splat(v)
			}
		}
	}
	p.eachReduction(func(carry *ir.Value, in *ir.Instr, total *x64.Reg) {
		if in.Op == ir.OpAdd {
			total = p.Int(0)
		}
		p.vectors[carry] = p.Copy(p.Broadcast(p.class, total))
	})
}

func (p *groupPlan) elementType(s *stream) ir.Type { return s.array.Type.At(s.array.Type.Rank) }

// eachReduction visits the reductions in order, each with the variable of its carry.
func (p *groupPlan) eachReduction(visit func(carry *ir.Value, in *ir.Instr, total *x64.Reg)) {
	for k, i := range p.carries.indices {
		if carry := p.Body().Carried()[i]; p.reductions[carry] != nil {
			visit(carry, p.reductions[carry], p.carries.vars[k])
		}
	}
}

// close puts back what a strip has kept in registers of its own.
func (p *groupPlan) close() {
	p.writeBack(true)
	p.eachReduction(func(carry *ir.Value, in *ir.Instr, total *x64.Reg) {
		for _, lane := range p.Split(total.Class, p.vectors[carry]) {
			if in.Op == ir.OpAdd {
				p.Update(x64.Add, total, lane)
			} else {
				p.Set(total, p.math(in.Math, []*x64.Reg{total, p.Copy(lane)}, nil))
			}
		}
	})
}
