package native

import (
	"maps"
	"math"
	"slices"

	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/emit"
	"github.com/adrepl/adrepl/internal/jit/x64"
	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// A trip is one of a group, by its number in the order of time.
type trip struct {
	*groupPlan
	number  int
	scalars map[*ir.Value]*x64.Reg
}

func (p *groupPlan) newTrip(number int) *trip { return &trip{p, number, map[*ir.Value]*x64.Reg{}} }

// value is nil for one that is to be computed from its operands.
func (t *trip) value(v *ir.Value) *x64.Reg {
	step, affine := t.Moves(v)
	switch {
	case v == t.Body().Counter():
		return t.Plus(t.counter, t.ahead(t.number))
	case v.Owner != nil && affine:
		return t.Plus(t.function.scalars[v], int64(t.number)*step.N)
	case v.Owner != nil && t.lagging[v] == nil:
		return t.function.scalars[v]
	}
	return t.scalars[v]
}

// ahead is how far the index of a trip is from the counter.
func (p *groupPlan) ahead(number int) int64 {
	if p.Reverse {
		return int64(-1 - number)
	}
	return int64(number)
}

// tripIn is the trip in a lane, and also the lane of a trip. Indices rise with the lane.
func (p *groupPlan) tripIn(lane int) int {
	if p.Reverse {
		return p.class.Lanes() - 1 - lane
	}
	return lane
}

// onTrip computes an affine value.
func (p *groupPlan) onTrip(number int, v *ir.Value) *x64.Reg {
	p.trip = p.newTrip(number)
	defer func() { p.trip = nil }()
	return p.value(v)
}

// slot is where an access lies on one trip.
func (p *groupPlan) slot(a *access, number int) x64.Mem {
	switch {
	case a.array.IsTape():
		return wordOf(x64.Mem{Base: a.pointer}, int(a.offset+int64(number)*a.step))
	case p.followsCounter(a.stream):
		return wordOf(element(a.pointer, p.counter), int(a.offset+p.ahead(number)))
	}
	return wordOf(element(a.pointer, nil), int(a.offset+int64(number)*a.step))
}

// access is a late read or write, which needs no check.
func (t *trip) access(in *ir.Instr) {
	a := t.accesses[in]
	switch at := t.slot(a, t.number); {
	case emit.IsPush(in):
		t.storeAll(at, emit.TapeValues(in))
	case in.TakesTape():
		t.loadAll(at, emit.TapeValues(in))
	case !a.isCached() && own.IsRead(in):
		t.name(in.Result(), t.load(at, in.Result().Type))
	case !a.isCached():
		t.commit(in, at)
	case own.IsRead(in):
		t.name(in.Result(), t.Copy(t.cellOf(a, t.number, true).value))
	default:
		c, x := t.cellOf(a, t.number, in.Op == ir.OpAccum), t.function.value(in.Last())
		if c.dirty = true; in.Op == ir.OpAccum {
			x = t.arithmetic(ir.OpAdd, in.Last().Type.Kind, c.value, x)
		}
		t.Set(c.value, x)
	}
}

// cellOf finds or makes the cell of an access. A new one is loaded only if it is to be read.
func (p *groupPlan) cellOf(a *access, number int, reads bool) *cell {
	at, t := p.slot(a, number), p.elementType(a.stream)
	if a.cells[at.Offset] == nil {
		if a.cells[at.Offset] = (&cell{at: at, value: p.Var(classOf(t))}); reads {
			a.cells[at.Offset].value = p.load(at, t)
		}
	}
	return a.cells[at.Offset]
}

// writeBack stores the changed cells of the streams that stand still, or of those that move.
func (p *groupPlan) writeBack(still bool) {
	for _, s := range p.streams {
		for _, offset := range slices.Sorted(maps.Keys(s.cells)) {
			if c := s.cells[offset]; c.dirty && still == (s.step == 0) {
				p.Store(c.at, p.toWord(c.value, p.elementType(s)))
			}
		}
	}
}

// group runs a trip in each lane. It jumps to abandoned, having done nothing, if a check in lanes fails.
func (p *groupPlan) group(abandoned *x64.Label) {
	body := p.Body()
	for _, in := range p.order {
		switch {
		case in.Op == ir.OpAssert:
			p.abandonIf(p.anyClear(p.vector(in.Args[0])), abandoned)
		case own.IsRead(in) && p.accesses[in] == nil:
			p.gather(in, abandoned)
		default:
			p.instrInLanes(in)
		}
	}
	for _, s := range p.streams {
		p.writePostponed(s)
	}
	p.addToBundles()
	var late junction
	var lagging, latest []*x64.Reg
	for k, i := range p.carries.indices {
		carry := body.Carried()[i]
		if _, affine := p.Moves(carry); p.lagging[carry] != nil {
			lagging, latest = append(lagging, p.carries.vars[k]), append(latest, p.onLastTrip(p.vector(p.lagging[carry])))
		} else if !affine && p.reductions[carry] == nil && !p.isBundled(carry) {
			late.indices, late.vars = append(late.indices, i), append(late.vars, p.carries.vars[k])
		}
	}
	for _, p.trip = range p.splitLanes(late) {
		p.block(body)
		p.arrive(late, body.Yield)
	}
	p.trip = nil
	p.SetAll(lagging, latest)
	p.writeBack(false)
	p.eachReduction(func(carry *ir.Value, in *ir.Instr, _ *x64.Reg) { p.Set(p.vectors[carry], p.vectors[in.Result()]) })
	p.advance()
}

func (p *groupPlan) abandonIf(c x64.Cond, abandoned *x64.Label) {
	p.JumpIf(c, abandoned)
	p.mayAbandon = true
}

// gather reads an element for each lane, where no stream leads. It checks every index, since
// a proof may rest on a check that is late.
func (p *groupPlan) gather(in *ir.Instr, abandoned *x64.Label) {
	computed := map[*ir.Value][]*x64.Reg{}
	for _, index := range in.Path() {
		if step, affine := p.Step(index); !affine || !step.Known {
			computed[index] = p.Split(x64.Word, p.vector(index))
		}
	}
	lanes := make([]*x64.Reg, p.class.Lanes())
	for lane := range lanes {
		array := p.array(in.Args[0])
		for level, index := range in.Path() {
			var i *x64.Reg
			if computed[index] != nil {
				i = computed[index][lane]
			} else {
				i = p.onTrip(p.tripIn(lane), index)
			}
			if p.abandonIf(p.lacks(array, i), abandoned); level < len(in.Path())-1 {
				array = p.load(element(array, i), in.Args[0].Type)
			} else {
				lanes[lane] = p.Load(x64.Scalar, element(array, i))
			}
		}
	}
	p.bindWords(in.Result(), p.Join(lanes))
}

// splitLanes gives the trips of a group, each with its lane of the values that its late part uses.
func (p *groupPlan) splitLanes(late junction) []*trip {
	trips := make([]*trip, p.class.Lanes())
	for number := range trips {
		trips[number] = p.newTrip(number)
	}
	split := func(v *ir.Value) {
		if !p.inLanes[v.Def] && p.lagging[v] == nil || v.IsArray() || trips[0].scalars[v] != nil {
			return
		}
		for lane, x := range p.Split(classOf(v.Type), p.toWords(v)) {
			trips[p.tripIn(lane)].scalars[v] = x
		}
	}
	for _, in := range p.Body().Instrs {
		if !p.skips(in) {
			emit.EachOperand([]*ir.Instr{in}, nil, split)
		}
	}
	for _, i := range late.indices {
		split(p.Body().Yield[i])
	}
	return trips
}

// advance moves the counter, the induction variables and the pointers past a group.
func (p *groupPlan) advance() {
	trips := int64(p.class.Lanes())
	for k, i := range p.carries.indices {
		if step, affine := p.Moves(p.Body().Carried()[i]); affine {
			p.Update(x64.Add, p.carries.vars[k], p.Int(trips*step.N))
		}
	}
	for _, s := range p.streams {
		if s.step != 0 && !p.followsCounter(s) {
			p.Update(x64.Add, s.pointer, p.Int(trips*heap.WordSize*s.step))
		}
	}
	p.Update(x64.Add, p.counter, p.Int(trips*loops.Direction(p.Instr)))
}

// splat has an invariant value in every lane. In lanes, a bool is a mask.
func (p *groupPlan) splat(v *ir.Value) *x64.Reg {
	switch {
	case v.IsConst() && v.Type.Kind == ir.Bool:
		return p.Const(p.class, -v.Bits)
	case v.IsConst():
		return p.Const(p.class, v.Bits)
	case v.Type.Kind == ir.Bool:
		return p.Broadcast(p.class, p.Binary(x64.Sub, p.Int(0), p.value(v)))
	}
	return p.Broadcast(p.class, p.value(v))
}

func (p *groupPlan) vector(v *ir.Value) *x64.Reg {
	if x := p.vectors[v]; x != nil {
		return x
	} else if next := p.lagging[v]; next != nil {
		return p.oneTripLater(p.scalars[v], p.vector(next))
	}
	step, _ := p.Step(v)
	return p.Do(x64.AddInts, p.Broadcast(p.class, p.onTrip(p.tripIn(0), v)), p.Ramp(p.class, 0, step.N*loops.Direction(p.Instr)))
}

// toWords is v as the heap holds it.
func (p *groupPlan) toWords(v *ir.Value) *x64.Reg {
	if v.Type.Kind == ir.Bool {
		return p.ShiftLanes(p.vector(v), -63)
	}
	return p.vector(v)
}

func (p *groupPlan) bindWords(v *ir.Value, words *x64.Reg) {
	if p.vectors[v] = words; v.Type.Kind == ir.Bool {
		p.vectors[v] = p.Do(x64.SubInts, p.Const(p.class, 0), words)
	}
}

func (p *groupPlan) instrInLanes(in *ir.Instr) {
	switch a := p.accesses[in]; {
	case !p.inLanes[in]:
	case a != nil && in.TakesTape():
		for i, v := range emit.TapeValues(in) {
			if word := (&access{a.stream, a.offset + int64(i)}); a.written {
				p.storeLanes(word, p.toWords(v))
			} else {
				p.bindWords(v, p.loadLanes(word))
			}
		}
	case a != nil && own.IsRead(in):
		p.bindWords(in.Result(), p.loadLanes(a))
	case a != nil:
		p.writeInLanes(in, a)
	case in.Op == ir.OpIf:
		p.branchInLanes(in)
	case !in.Result().IsArray():
		p.vectors[in.Result()] = p.computeInLanes(in)
	}
}

// laneStep is how many words lie between two lanes of a stream.
func (p *groupPlan) laneStep(s *stream) int64 { return s.step * loops.Direction(p.Instr) }

func (p *groupPlan) loadLanes(a *access) *x64.Reg {
	switch p.laneStep(a.stream) {
	case 0:
		return p.Broadcast(p.class, p.Load(x64.Scalar, p.slot(a, 0)))
	case 1:
		return p.Load(p.class, p.slot(a, p.tripIn(0)))
	case -1:
		return p.Reversed(p.Load(p.class, p.slot(a, p.tripIn(p.class.Lanes()-1))))
	}
	lanes := make([]*x64.Reg, p.class.Lanes())
	for lane := range lanes {
		lanes[lane] = p.Load(x64.Scalar, p.slot(a, p.tripIn(lane)))
	}
	return p.Join(lanes)
}

func (p *groupPlan) storeLanes(a *access, x *x64.Reg) {
	switch p.laneStep(a.stream) {
	case 1:
		p.Store(p.slot(a, p.tripIn(0)), x)
	case -1:
		p.Store(p.slot(a, p.tripIn(p.class.Lanes()-1)), p.Reversed(x))
	default:
		for lane, word := range p.Split(x64.Word, x) {
			p.Store(p.slot(a, p.tripIn(lane)), word)
		}
	}
}

func (p *groupPlan) writeInLanes(in *ir.Instr, a *access) {
	x := p.toWords(in.Last())
	if in.Op == ir.OpAccum {
		x = p.Do(x64.AddFloats, p.loadLanes(a), x)
	}
	if p.active != nil {
		x = p.Blend(p.active, x, p.loadLanes(a))
	}
	p.storeLanes(a, x)
}

// branchInLanes runs both arms, each under its mask. It jumps over a costly one that no lane takes.
func (p *groupPlan) branchInLanes(in *ir.Instr) {
	const cheapArm = 10
	outer, cond := p.active, p.vector(in.Args[0])
	var yields [2][]*x64.Reg
	for side, arm := range in.Blocks {
		yields[side] = make([]*x64.Reg, len(in.Results))
		if p.active = cond; side == 1 && len(arm.Instrs) > 0 {
			p.active = p.invert(cond)
		}
		if outer != nil {
			p.active = p.Do(x64.AndBits, p.active, outer)
		}
		p.Block(func(skip *x64.Label) {
			if cost(arm) > cheapArm {
				p.JumpIf(p.Is(p.Signs(p.active), x64.Equal, 0), skip)
			}
			for _, inner := range arm.Instrs {
				p.instrInLanes(inner)
			}
			for k, v := range arm.Yield {
				if !v.IsArray() {
					yields[side][k] = p.vector(v)
				}
			}
		})
	}
	p.active = outer
	for k, v := range in.Results {
		if !v.IsArray() {
			p.vectors[v] = p.Blend(cond, yields[0][k], yields[1][k])
		}
	}
}

var laneOps = map[ir.Op]x64.Op{
	ir.OpAdd: x64.AddInts, ir.OpSub: x64.SubInts, ir.OpAnd: x64.AndBits, ir.OpOr: x64.OrBits,
	ir.OpBitAnd: x64.AndBits, ir.OpBitOr: x64.OrBits, ir.OpXor: x64.XorBits,
}

func (p *groupPlan) computeInLanes(in *ir.Instr) *x64.Reg {
	if in.Op == ir.OpCast {
		return p.castInLanes(in.Args[0], in.Result().Type.Kind)
	}
	args := make([]*x64.Reg, len(in.Args))
	for i, v := range in.Args {
		args[i] = p.vector(v)
	}
	x, y, isFloat := args[0], args[len(args)-1], in.Last().Type.HasFloats()
	switch {
	case own.IsAlias(in):
		return x
	case in.Op == ir.OpSelect:
		return p.Blend(x, args[1], y)
	case in.Op == ir.OpNot:
		return p.invert(x)
	case in.Op == ir.OpMath:
		return p.math(in.Math, args, p.active)
	case in.Op.IsComparison() && isFloat:
		return p.compareLanes(in.Op, x, y)
	case in.Op.IsComparison():
		return p.compareInts(in.Op, p.toWords(in.Args[0]), p.toWords(in.Args[1]))
	case in.Op == ir.OpNeg && isFloat:
		return p.Do(x64.XorBits, x, p.Const(p.class, signBit))
	case in.Op == ir.OpNeg:
		return p.Do(x64.SubInts, p.Const(p.class, 0), x)
	case isFloat:
		return p.arithmetic(in.Op, ir.F64, x, y)
	}
	return p.Do(laneOps[in.Op], x, y)
}

func (c coder) compareInts(op ir.Op, x, y *x64.Reg) *x64.Reg {
	switch op {
	case ir.OpEq:
		return c.Do(x64.EqualInts, x, y)
	case ir.OpGt:
		return c.Do(x64.MoreInts, x, y)
	case ir.OpLt:
		return c.Do(x64.MoreInts, y, x)
	case ir.OpNe:
		return c.invert(c.compareInts(ir.OpEq, x, y))
	case ir.OpLe:
		return c.invert(c.compareInts(ir.OpGt, x, y))
	}
	return c.invert(c.compareInts(ir.OpLt, x, y))
}

func (p *groupPlan) castInLanes(v *ir.Value, to ir.Kind) *x64.Reg {
	x := p.toWords(v)
	if to != ir.F64 || v.Type.Kind == ir.F64 {
		return x
	}
	// AVX2 has no such conversion. Each half is planted in the mantissa of a power of
	// two, so that only the last addition rounds.
	high := p.Do(x64.XorBits, p.ShiftLanes(x, -32), p.number(p.class, 0x1p84+0x1p63))
	low := p.Do(x64.OrBits, p.Do(x64.AndBits, x, p.Const(p.class, math.MaxUint32)), p.number(p.class, 0x1p52))
	return p.Do(x64.AddFloats, p.Do(x64.SubFloats, high, p.number(p.class, 0x1p84+0x1p63+0x1p52)), low)
}
