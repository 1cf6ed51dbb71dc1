package emit

// Two trips of an innermost loop can run together, a lane each, as far as neither depends on
// the other. What does, such as a running sum, follows afterwards for each trip in
// turn. So nothing is reassociated, and the bits are those of the interpreter.

import (
	"maps"
	"slices"

	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/internal/maths/formula"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// A stage is when an instruction runs, in a pair of trips.
type stage uint8

const (
	late    stage = iota // in its own trip, after all that is not late
	early                // once for each trip, as a scalar
	inLanes              // once for both
)

// planPairs gives the stage of each instruction, or nil if lanes would not pay.
func (l *innermost) planPairs() map[*ir.Instr]stage {
	stages := map[*ir.Instr]stage{}
	delayed := map[*stream]bool{}
	gain := int64(0)
	for _, in := range l.body.Instrs {
		if l.IsHoisted(in) {
			continue
		}
		stages[in] = l.stageOf(in, stages, delayed)
		if a := l.accesses[in]; a != nil && a.written && stages[in] == late {
			delayed[a.stream] = true
		}
		if stages[in] == inLanes && !own.IsAlias(in) && !isPop(in) {
			gain += weight(in)
		}
	}
	// A value that goes into or out of the lanes costs about as much as an instruction in them saves.
	crossing := map[*ir.Value]bool{}
	note := func(values []*ir.Value, user stage) {
		for _, v := range values {
			if v.Type.Rank == 0 && !l.IsInvariant(v) && (stages[v.Def] == inLanes) != (user == inLanes) && v.Type.Kind != ir.I64 {
				crossing[v] = true
			}
		}
	}
	for _, in := range l.instrs {
		note(in.Args, stages[in])
	}
	note(l.body.Yield, late)
	if gain <= int64(len(crossing)) {
		return nil
	}
	return stages
}

func (l *innermost) stageOf(in *ir.Instr, stages map[*ir.Instr]stage, delayed map[*stream]bool) stage {
	isReady := func(v *ir.Value) bool {
		_, affine := l.Moves(v)
		return l.IsInvariant(v) || affine || stages[v.Def] != late
	}
	areF64 := func(values ...*ir.Value) bool {
		return !slices.ContainsFunc(values, func(v *ir.Value) bool { return v.Type != ir.F64.Type() })
	}
	if l.e.plan.Counts(in) {
		return late
	}
	if a := l.accesses[in]; a != nil {
		independent := !a.written || a.low == a.high && !a.conditional && !delayed[a.stream]
		if a.private && a.step.Known && a.step.N != 0 && a.element == ir.F64.Type() && independent && (own.IsRead(in) || isReady(in.Last())) {
			return inLanes
		}
		return late
	}
	if isPop(in) {
		use := l.tapeUse(in.Args[0])
		if use != nil && use.regular && !slices.ContainsFunc(in.Results, func(v *ir.Value) bool { return v.Type.IsArray() }) {
			if areF64(in.Results...) {
				return inLanes
			}
			return early
		}
	}
	if !in.Op.IsScalar() || DividesIntegers(in) || in.Result().Type.IsArray() ||
		slices.ContainsFunc(in.Args, func(v *ir.Value) bool { return !isReady(v) }) {
		return late
	}
	switch {
	case in.Op == ir.OpCast && in.Args[0].Type == ir.I64.Type() && areF64(in.Result()):
		return inLanes
	case in.Op == ir.OpMath && !IsInstruction(in.Math) && !formula.Has(in.Math), in.Op == ir.OpRem, in.Op == ir.OpCast:
		return early
	case areF64(in.Args...), in.Op == ir.OpSelect && areF64(in.Result()):
		return inLanes
	case (in.Op == ir.OpAnd || in.Op == ir.OpOr || in.Op == ir.OpNot) && stages[in.Args[0].Def] == inLanes:
		return inLanes
	}
	return early
}

// toLanes puts two scalars in lanes. A bool becomes a mask.
func toLanes(first, second wasm.Expr) wasm.Expr {
	lane := func(x wasm.Expr) wasm.Expr {
		if x.Type != i32 {
			return x
		}
		return wasm.Int64(0).Sub(x.Unsigned())
	}
	return wasm.Pair(lane(first), lane(second))
}

func (e *function) splatInvariants(l *innermost) {
	l.splats = map[*ir.Value]wasm.Expr{}
	for _, in := range l.body.Instrs {
		if l.stages[in] != inLanes {
			continue
		}
		for _, v := range in.Args {
			_, done := l.splats[v]
			if (v.Type == ir.F64.Type() || v.Type == ir.Bool.Type()) && l.IsInvariant(v) && !done {
				l.splats[v] = e.Let(toLanes(e.value(v), e.value(v)))
			}
		}
	}
}

// A pair is two trips that run together.
type pair struct {
	*function
	lanes   [2]*trip // so that addresses rise with the lane, in a loop of either direction
	vectors map[*ir.Value]wasm.Expr
	cells   map[*stream]map[int]*cell
}

func (e *function) pairOfTrips(l *innermost, first, second *trip) {
	p := &pair{e, [2]*trip{first, second}, maps.Clone(l.splats), map[*stream]map[int]*cell{}}
	if l.Reverse {
		p.lanes = [2]*trip{second, first}
	}
	e.startTrip(l, first, 0)
	e.startTrip(l, second, 1)
	for _, in := range l.body.Instrs {
		switch l.stages[in] {
		case early:
			for _, e.trip = range p.lanes {
				e.instr(in)
			}
		case inLanes:
			p.instrInLanes(in)
		}
	}
	p.writeBackLanes()
	for _, e.trip = range []*trip{first, second} {
		e.depart(l.carries)
		e.releaseAll(e.plan.Entry(l.body))
		for _, in := range l.body.Instrs {
			if l.stages[in] == late {
				e.step(in)
			}
		}
		e.retainAll(e.plan.Exit(l.body))
		e.finishTrip(l)
	}
}

func (p *pair) vector(v *ir.Value) wasm.Expr {
	if _, ok := p.vectors[v]; !ok {
		p.vectors[v] = p.Let(toLanes(p.lanes[0].values[v], p.lanes[1].values[v]))
	}
	return p.vectors[v]
}

func (p *pair) bindLanes(v *ir.Value, x wasm.Expr) {
	x = p.Let(x)
	p.vectors[v] = x
	for lane, t := range p.lanes {
		if t.values[v] = x.Lane(wasm.F64, lane); v.Type.Kind == ir.Bool {
			t.values[v] = x.Lane(i64, lane).IsNot(0)
		}
	}
}

func loadLanes(address wasm.Expr, first, second int) wasm.Expr {
	if second == first+heap.WordSize {
		return wasm.Load(wasm.V128, address, first)
	}
	return wasm.Gather(address, first, second)
}

func (p *pair) instrInLanes(in *ir.Instr) {
	switch a := p.fast.accesses[in]; {
	case a != nil:
		p.accessInLanes(in, a)
	case isPop(in):
		first, _ := p.tapeSlot(in, p.lanes[0])
		second, _ := p.tapeSlot(in, p.lanes[1])
		for i, v := range TapeValues(in) {
			p.bindLanes(v, loadLanes(first.address, first.offset+heap.WordSize*i, second.offset+heap.WordSize*i))
		}
	case in.Op == ir.OpCast:
		p.bindLanes(in.Result(), toFloat(p.vector(in.Args[0])))
	case own.IsAlias(in):
		p.bindLanes(in.Result(), p.vector(in.Args[0]))
	default:
		args := make([]wasm.Expr, len(in.Args))
		for i, v := range in.Args {
			args[i] = p.vector(v)
		}
		p.bindLanes(in.Result(), p.arithmetic(in, args))
	}
}

func (p *pair) accessInLanes(in *ir.Instr, a *access) {
	first := a.offsetOn(p.lanes[0])
	if p.cells[a.stream] == nil {
		p.cells[a.stream] = map[int]*cell{}
	}
	c := p.cells[a.stream][first]
	if c == nil {
		c = &cell{value: p.Var(loadLanes(a.pointer.Expr, first, a.offsetOn(p.lanes[1])))}
		p.cells[a.stream][first] = c
	}
	if own.IsRead(in) {
		p.bindLanes(in.Result(), c.value.Expr)
		return
	}
	p.Set(c.value, p.replace(in, c.value.Expr, p.vector(in.Last()), noSite))
	c.dirty = true
}

// writeBackLanes stores the one cell of each stream that was written in lanes.
func (p *pair) writeBackLanes() {
	for _, s := range p.fast.streams {
		a := access{stream: s, offset: s.low}
		first, second := a.offsetOn(p.lanes[0]), a.offsetOn(p.lanes[1])
		switch c := p.cells[s][first]; {
		case c == nil || !c.dirty:
		case second == first+heap.WordSize:
			p.Store(s.pointer.Expr, first, c.value.Expr)
		default:
			p.Scatter(s.pointer.Expr, first, second, c.value.Expr)
		}
	}
}
