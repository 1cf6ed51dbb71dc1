package native

import (
	"github.com/adrepl/adrepl/internal/jit/x64"
	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/ir"
)

// A loop is an OpFor or an OpLoop that is being translated.
type loop struct {
	*ir.Instr
	carries junction
	// counter moves towards limit. Between two trips downwards, it is one above the next index.
	counter, start, limit *x64.Reg
	cost                  int
}

func (e *function) loop(in *ir.Instr) {
	body := in.Body()
	l := &loop{Instr: in, carries: e.join(body.Carried()), cost: cost(body)}
	e.arrive(l.carries, in.Starts())
	for k, v := range in.Results[:in.Carries()] {
		if v.IsArray() && e.classes.Keeps(in, k) && e.classes.Representative(v) == v {
			e.bind(v, e.Copy(e.array(in.Starts()[k])))
		}
	}
	e.depart(l.carries, body.Carried())
	if in.Op == ir.OpFor {
		e.countedLoop(l)
	} else {
		e.whileLoop(l)
	}
	e.depart(l.carries, in.Results)
}

func (e *function) whileLoop(l *loop) {
	body := l.Body()
	l.counter = e.Copy(e.Int(0))
	e.Block(func(done *x64.Label) {
		e.JumpIf(e.cond(l.Enters()).Not(), done)
		e.Loop(func(again *x64.Label) {
			e.name(body.Counter(), l.counter)
			e.block(body)
			more := e.Copy(e.value(body.Yield[l.Carries()]))
			e.arrive(l.carries, body.Yield)
			e.Update(x64.Add, l.counter, e.Int(1))
			e.JumpIf(e.Is(more, x64.Equal, 0), done)
			e.repeat(l, again)
		})
	})
	e.name(l.Results[l.Carries()], l.counter)
}

func (e *function) countedLoop(l *loop) {
	body, lo, hi := l.Body(), e.value(l.Lo()), e.value(l.Hi())
	if l.start, l.limit = lo, hi; l.Reverse {
		l.start, l.limit = hi, lo
	}
	e.Block(func(done *x64.Label) {
		e.JumpIf(e.Compare(lo, x64.NotLess, hi), done)
		l.counter = e.Copy(l.start)
		e.showProgress(l, e.m.total, func() *x64.Reg { return e.remaining(l) })
		groups := e.planGroups(l)
		if groups != nil {
			groups.prepare()
		}
		e.Loop(func(again *x64.Label) {
			if groups != nil {
				groups.strips(again, done)
			}
			if l.Reverse {
				e.Update(x64.Sub, l.counter, e.Int(1))
			}
			e.name(body.Counter(), l.counter)
			e.block(body)
			e.arrive(l.carries, body.Yield)
			if !l.Reverse {
				e.Update(x64.Add, l.counter, e.Int(1))
			}
			e.JumpIf(e.Compare(l.counter, x64.Equal, l.limit), done)
			e.repeat(l, again)
		})
	})
	e.showProgress(l, e.m.total, func() *x64.Reg { return e.Int(0) })
}

// repeat goes on to the next trip, and now and then polls.
func (e *function) repeat(l *loop, again *x64.Label) {
	if loops.IsInnermost(l.Instr) {
		e.JumpIf(e.Lacks(l.counter, longestStrip-1).Not(), again)
		e.burnStrip(l)
	} else {
		e.showDone(l)
		e.burn(l.cost, func() {})
	}
	e.Jump(again)
}

func (e *function) burnStrip(l *loop) {
	e.burn(min(l.cost*longestStrip, fullTank), func() { e.showDone(l) })
}

// distance is the unsigned number of trips between two values of a loop's counter.
func (e *function) distance(l *loop, from, to *x64.Reg) *x64.Reg {
	if l.Reverse {
		from, to = to, from
	}
	return e.Binary(x64.Sub, to, from)
}

func (e *function) remaining(l *loop) *x64.Reg { return e.distance(l, l.counter, l.limit) }

func (e *function) showDone(l *loop) {
	e.showProgress(l, e.m.done, func() *x64.Reg { return e.distance(l, l.start, l.counter) })
}

// showProgress tells the host some trips, if l is a counted loop at the top of the run.
func (e *function) showProgress(l *loop, at x64.Mem, trips func() *x64.Reg) {
	if e.atTop && l.Op == ir.OpFor && l.Parent.Parent == nil {
		e.Store(at, trips())
	}
}
