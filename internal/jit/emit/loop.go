package emit

import (
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/ir"
)

// A loop is an OpFor or an OpLoop that is being translated.
type loop struct {
	*ir.Instr
	body    *ir.Block
	carries junction
	// counter moves by direction towards limit. Going down, it is one above the index.
	counter      wasm.Var
	start, limit wasm.Expr
	direction    int64
	more         wasm.Var // of an OpLoop
	cost         int64
}

func (l *loop) counted() bool { return l.Op == ir.OpFor }

// unfinished says whether there is another trip.
func (l *loop) unfinished() wasm.Expr {
	if l.counted() {
		return l.counter.Ne(l.limit)
	}
	return l.more.Expr
}

func (l *loop) finished() wasm.Expr {
	if l.counted() {
		return l.counter.Eq(l.limit)
	}
	return l.more.Not()
}

// nesting counts the loops around l.
func (l *loop) nesting() int {
	n := 0
	for block := l.Parent; block.Parent != nil; block = block.Outer() {
		if block.Parent.Op.IsLoop() {
			n++
		}
	}
	return n
}

// remaining is the unsigned number of trips left in a counted loop.
func (l *loop) remaining() wasm.Expr {
	if l.Reverse {
		return l.counter.Sub(l.limit)
	}
	return l.limit.Sub(l.counter.Expr)
}

// index is the body's first parameter, some trips from now.
func (l *loop) index(ahead int) wasm.Expr {
	return l.counter.Plus(int64(ahead)*l.direction + min(l.direction, 0))
}

func (e *function) loop(in *ir.Instr) {
	l := &loop{Instr: in, body: in.Body(), counter: e.Local(i64), direction: 1, cost: cost(in.Body())}
	inits, results := in.Starts(), in.Results[:in.Carries()]
	l.carries = e.join(l.body.Carried())
	e.arrive(l.carries, inits)
	for i, v := range results {
		if v.Type.IsArray() && e.classes.Keeps(in, i) {
			f := e.varOf(v)
			if f.representative == v {
				e.bind(v, e.value(inits[i]))
			}
			e.refresh(f)
		}
	}
	first, second := e.value(in.Args[0]), e.value(in.Args[1])
	enters := second
	if l.counted() {
		if enters = first.Lt(second); in.Reverse {
			first, second, l.direction = second, first, -1
		}
		l.limit = second
	} else {
		first, l.more = wasm.Int64(0), e.Var(wasm.Int32(1))
	}
	l.start = first
	e.Set(l.counter, first)
	e.showProgress(l, e.m.total, l.remaining)
	e.Block(func(done wasm.Label) {
		e.JumpUnless(enters, done)
		if inner := e.planInnermost(l); inner != nil {
			e.shortCut(inner, done)
			e.strips(inner, done)
		} else {
			e.DoWhile(func() { e.checkedTrip(l) }, l.unfinished())
		}
	})
	e.showProgress(l, e.m.total, func() wasm.Expr { return wasm.Int64(0) })
	for k, i := range l.carries.indices {
		e.bind(results[i], l.carries.vars[k].Expr)
	}
	if !l.counted() {
		e.bind(in.Results[len(results)], l.counter.Expr)
	}
}

// showProgress sets a global for the host, if l is a counted loop at the top of the run.
func (e *function) showProgress(l *loop, global wasm.Var, trips func() wasm.Expr) {
	if e.isRoot && l.counted() && l.Parent.Parent == nil {
		e.Set(global, trips())
	}
}

func (e *function) pollInLoop(l *loop) {
	e.showProgress(l, e.m.done, func() wasm.Expr { return e.m.total.Sub(l.remaining()) })
	e.refuel()
}

// checkedTrip runs the body once, assuming nothing.
func (e *function) checkedTrip(l *loop) {
	defer func(outer checks) { e.checked = outer }(e.checked)
	e.checked.fuel = false
	e.burn(wasm.Int64(l.cost))
	e.pollInLoop(l)
	e.bind(l.body.Counter(), l.index(0))
	e.distances[l.body.Counter()] = e.Let(e.value(l.body.Counter()).To(i32).Times(heap.WordSize))
	defer delete(e.distances, l.body.Counter())
	e.depart(l.carries)
	e.block(l.body)
	e.endTrip(l)
	e.Set(l.counter, l.counter.Plus(l.direction))
}

func (e *function) endTrip(l *loop) {
	if !l.counted() {
		e.Set(l.more, e.value(l.body.Yield[l.Carries()]))
	}
	e.arrive(l.carries, l.body.Yield)
}
