package native

// A stencil and its derivative hand values from each trip to the next, and yet no trip
// need wait for the one before:
//
//	left = here                     a carry that lags behind a value in lanes
//	d[i] += a;  d[i + 1] += b       two trips write each element
//
// Either way, the next trip's lanes are this one's, slid along by one.

import (
	"cmp"
	"slices"

	"github.com/adrepl/adrepl/internal/jit/x64"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// widestStencil is how far apart the writes of one trip may be.
const widestStencil = 4

// findLagging notes the carries whose next values are in lanes by now.
func (p *groupPlan) findLagging() {
	for k, carry := range p.Body().Carried() {
		next := p.Body().Yield[k]
		if carry.Type == ir.F64.Type() && p.reductions[carry] == nil && p.lagging[carry] == nil && (p.inLanes[next.Def] || p.lagging[next] != nil) {
			p.lagging[carry] = next
			p.findLagging()
		}
	}
}

// lead is greater for the access that reaches an element on an earlier trip.
func (a *access) lead() int64 { return a.offset * int64(cmp.Compare(a.step, 0)) }

// readsOriginal reports whether in is a read that comes before every write to its element.
func (p *groupPlan) readsOriginal(in *ir.Instr) bool {
	a := p.accesses[in]
	if !own.IsRead(in) || !a.alone || a.step == 0 {
		return false
	}
	earlier := true
	for _, other := range p.instrs {
		earlier = earlier && other != in
		if w := p.accesses[other]; w != nil && w.stream == a.stream && own.IsWrite(other) && (w.lead() > a.lead() || w.lead() == a.lead() && earlier) {
			return false
		}
	}
	return true
}

// postponeWrites puts all the writes to s in lanes, after everything else that is, if no access to s need be late.
func (p *groupPlan) postponeWrites(s *stream) {
	if !s.alone || max(s.step, -s.step) != 1 || s.high-s.low > widestStencil {
		return
	}
	var writes []*ir.Instr
	for _, in := range p.instrs {
		switch a := p.accesses[in]; {
		case a == nil || a.stream != s || own.IsRead(in) && p.inLanes[in]:
		case own.IsRead(in) || p.inLanes[in] || in.Parent != p.Body() || p.plan.Counts(in) || !p.isReady(in.Last()):
			return
		default:
			writes = append(writes, in)
		}
	}
	slices.SortStableFunc(writes, func(x, y *ir.Instr) int { return cmp.Compare(p.accesses[y].lead(), p.accesses[x].lead()) })
	for _, in := range writes {
		p.inLanes[in] = true
	}
	s.postponed = writes
}

// writePostponed makes the writes to each element in the order that the trips would.
func (p *groupPlan) writePostponed(s *stream) {
	if len(s.postponed) == 0 {
		return
	}
	at := *p.accesses[s.postponed[0]]
	var x *x64.Reg
	if s.postponed[0].Op == ir.OpAccum {
		x = p.loadLanes(&at)
	}
	for _, in := range s.postponed {
		for at.offset != p.accesses[in].offset {
			// The last trip's element is left for the next group, as the first trip's was for this one.
			p.Store(p.slot(&at, p.class.Lanes()-1), p.onLastTrip(x))
			at.offset -= s.step
			x = p.oneTripLater(p.Load(x64.Scalar, p.slot(&at, 0)), x)
		}
		if in.Op == ir.OpAccum {
			x = p.Do(x64.AddFloats, x, p.vector(in.Last()))
		} else {
			x = p.toWords(in.Last())
		}
	}
	p.storeLanes(&at, x)
}

// oneTripLater gives each trip what x had for the trip before, and the first trip first.
func (p *groupPlan) oneTripLater(first, x *x64.Reg) *x64.Reg { return p.Slide(x, first, !p.Reverse) }

func (p *groupPlan) onLastTrip(x *x64.Reg) *x64.Reg {
	if !p.Reverse {
		x = p.Reversed(x)
	}
	return p.First(x)
}
