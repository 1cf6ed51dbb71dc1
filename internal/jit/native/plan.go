package native

// An innermost counted loop runs in groups of four or eight trips, a lane each, as far as the
// trips do not depend on one another. What does, such as a running sum, follows for
// each trip in turn. So no sum is reassociated, and the bits are the interpreter's.
//
// This file decides what runs in lanes. strip.go checks the indices of many groups at
// once, vector.go writes a group, and neighbours.go passes values between its lanes.

import (
	"iter"
	"slices"

	"github.com/adrepl/adrepl/internal/jit/emit"
	"github.com/adrepl/adrepl/internal/jit/x64"
	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/internal/maths/formula"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// Limits, in instructions of the IR: on a body, and on the part of it that is written out for each lane.
const (
	largestBody = 1000
	largestLate = 60
)

// A groupPlan is how a loop runs in groups.
type groupPlan struct {
	*function
	*loop
	*loops.Analysis
	instrs []*ir.Instr // all within the body

	streams  []*stream
	accesses map[*ir.Instr]*access
	// inLanes marks the instructions that run once for all the trips of a group. The others are late.
	inLanes map[*ir.Instr]bool
	order   []*ir.Instr             // of those in the body itself, but for postponed writes
	lagging map[*ir.Value]*ir.Value // the carries that hold what the trip before had in lanes
	// reductions are the carries that only gather a minimum, a maximum or a count, in
	// which order does not matter. Each has the instruction that does it.
	reductions map[*ir.Value]*ir.Instr
	bundles    []*bundle
	written    map[*ir.Value]bool // the arrays that the loop writes
	// committed says that the lanes scheduled so far write to memory. Until then, a group can be abandoned.
	committed bool

	class      x64.Class // of the strip being written
	vectors    map[*ir.Value]*x64.Reg
	mayAbandon bool
	active     *x64.Reg // the mask of the lanes that take the arm being written, or nil for all
}

// A stream is the accesses to a[prefix][base + offset], for one invariant prefix and one
// base that moves in equal steps; or else those to one tape.
type stream struct {
	array     *ir.Value // the representative of its alias class, or the tape
	prefix    []*ir.Value
	base      *ir.Value // nil for 0
	step      int64     // in words
	low, high int64     // the offsets
	first     *ir.Instr

	written bool
	proved  bool      // the optimiser has shown every access to be in range
	filler  *ir.Instr // a write to a sparse array that every trip makes, if there is one
	// private marks a stream whose trips cannot see one another's writes, or anyone else's.
	private bool
	delayed bool // an access so far is late, so those after it must be too
	alone   bool // its class has no other stream
	// conditional marks a stream of which some trips may skip an access.
	conditional bool
	postponed   []*ir.Instr // its writes, if they end the part in lanes

	pointer *x64.Reg
	// cells are the elements that registers hold, by their offsets in bytes: through a
	// whole strip if the stream stands still, and else through the late part of a group.
	cells map[int]*cell
}

type cell struct {
	at    x64.Mem
	value *x64.Reg
	dirty bool
}

// isCached reports whether the late accesses to s go through cells.
func (s *stream) isCached() bool { return s.written && s.alone && (s.step == 0 || !s.conditional) }

type access struct {
	*stream
	offset int64
}

// planGroups returns nil if groups would not pay.
func (e *function) planGroups(l *loop) *groupPlan {
	if !loops.IsInnermost(l.Instr) {
		return nil
	}
	p := &groupPlan{
		function: e, loop: l, instrs: slices.Collect(l.Body().All()), accesses: map[*ir.Instr]*access{},
		inLanes: map[*ir.Instr]bool{}, reductions: map[*ir.Value]*ir.Instr{}, written: map[*ir.Value]bool{},
		lagging: map[*ir.Value]*ir.Value{},
	}
	if len(p.instrs) > largestBody || slices.ContainsFunc(p.instrs, isBulky) {
		return nil
	}
	p.Analysis = loops.Analyse(l.Instr, p.isHoistable)
	p.findStreams()
	p.findReductions()
	p.scheduleBody()
	late, gain := 0, len(p.streams)
	for _, in := range p.instrs {
		if p.inLanes[in] && (p.accesses[in] != nil || !own.IsRead(in)) {
			gain++
		} else if !p.skips(in) {
			late++
		}
	}
	if gain == 0 || late > min(largestLate, 4*gain) {
		return nil
	}
	return p
}

// isBulky reports whether in makes or moves a whole array, beside which groups would gain nothing.
func isBulky(in *ir.Instr) bool {
	switch in.Op {
	case ir.OpArray, ir.OpFill, ir.OpFit, ir.OpDropLast, ir.OpMatMul, ir.OpTape:
		return true
	}
	return own.IsWrite(in) && in.Last().IsArray()
}

func (p *groupPlan) isHoistable(a *loops.Analysis, in *ir.Instr) bool {
	if in.Op == ir.OpLen {
		class := p.classes.Representative(in.Args[0])
		return !p.plan.Counts(in) && (class == nil || a.IsInvariant(class)) && !slices.ContainsFunc(p.instrs, func(other *ir.Instr) bool {
			return own.IsWrite(other) && other.Op != ir.OpSet && p.classOf(other) == class
		})
	}
	return in.Op.IsScalar() && !in.Result().IsArray() && !emit.DividesIntegers(in) && (in.Parent == p.Body() || loops.IsAffine(in))
}

// classOf is the alias class that in reads or writes.
func (p *groupPlan) classOf(in *ir.Instr) *ir.Value {
	if own.IsWrite(in) {
		return p.classes.Representative(in.Result())
	}
	return p.classes.Representative(in.Args[0])
}

// skips reports whether the code of a late trip leaves in out.
func (p *groupPlan) skips(in *ir.Instr) bool {
	if loops.IsAffine(in) {
		if step, ok := p.Moves(in.Result()); ok && step.Known {
			return true
		}
	}
	return p.IsHoisted(in) || p.inLanes[in]
}

func (p *groupPlan) findStreams() {
	var order []*ir.Value
	uses := map[*ir.Value][]*ir.Instr{}
	for _, in := range p.instrs {
		var array *ir.Value
		if own.IsRead(in) || own.IsWrite(in) {
			array = p.classOf(in)
		} else if in.TakesTape() {
			array = in.Args[0]
		}
		if array != nil && p.IsInvariant(array) {
			if uses[array] == nil {
				order = append(order, array)
			}
			uses[array] = append(uses[array], in)
		}
	}
	for _, array := range order {
		p.written[array] = slices.ContainsFunc(uses[array], own.IsWrite)
		if array.IsTape() {
			p.addTape(array, uses[array])
		} else {
			p.addArray(array, uses[array])
		}
	}
}

// addTape makes a stream of a tape that every trip moves alike, and in one direction.
func (p *groupPlan) addTape(tape *ir.Value, uses []*ir.Instr) {
	s := &stream{array: tape, first: uses[0], written: emit.IsPush(uses[0]), private: true}
	if slices.ContainsFunc(uses, func(in *ir.Instr) bool { return in.Parent != p.Body() || emit.IsPush(in) != s.written }) {
		return
	}
	for _, in := range uses {
		if words := int64(len(emit.TapeValues(in))); s.written {
			p.accesses[in] = &access{s, s.step}
			s.step += words
		} else {
			s.step -= words
			p.accesses[in] = &access{s, s.step}
		}
	}
	p.streams = append(p.streams, s)
}

// strides reports whether in takes a scalar at an index that moves in small, known steps.
func (p *groupPlan) strides(in *ir.Instr) bool {
	if own.IsWrite(in) && in.Op != ir.OpSet && in.Op != ir.OpPut && in.Op != ir.OpAccum || len(in.Path()) != in.Args[0].Type.Rank {
		return false
	}
	prefix := in.Path()[:len(in.Path())-1]
	step, ok := p.Step(in.Path()[len(prefix)])
	return ok && step.Known && -loops.MaxOffset < step.N && step.N < loops.MaxOffset &&
		!slices.ContainsFunc(prefix, func(i *ir.Value) bool { return !p.IsInvariant(i) })
}

// mayShare reports whether a trip may take another reference to an array.
func (p *groupPlan) mayShare(array *ir.Value) bool {
	has := func(values []*ir.Value) bool {
		return slices.ContainsFunc(values, func(v *ir.Value) bool { return v.IsArray() && p.classes.Representative(v) == array })
	}
	return has(p.plan.Exit(p.Body())) || slices.ContainsFunc(p.instrs, func(in *ir.Instr) bool {
		return has(p.plan.Before(in)) || slices.ContainsFunc(in.Blocks, func(arm *ir.Block) bool { return has(p.plan.Exit(arm)) })
	})
}

func (p *groupPlan) addArray(array *ir.Value, uses []*ir.Instr) {
	written, before := p.written[array], len(p.streams)
	// A write outside the streams, or one to a shared array, could move it.
	if written && (p.mayShare(array) || slices.ContainsFunc(uses, func(in *ir.Instr) bool { return !p.strides(in) })) {
		return
	}
	for _, in := range uses {
		if p.strides(in) {
			p.addAccess(array, in)
		}
	}
	for _, s := range p.streams[before:] {
		s.alone = len(p.streams) == before+1
		s.private = !written || s.alone && s.low == s.high && s.step != 0
	}
}

func (p *groupPlan) addAccess(array *ir.Value, in *ir.Instr) {
	prefix, index := in.Path()[:len(in.Path())-1], in.Path()[len(in.Path())-1]
	base, offset := loops.Offset(index)
	i := slices.IndexFunc(p.streams, func(s *stream) bool {
		return s.array == array && s.base == base && slices.EqualFunc(s.prefix, prefix, emit.SameValue)
	})
	if i < 0 {
		step, _ := p.Step(index)
		i, p.streams = len(p.streams), append(p.streams, &stream{
			array: array, prefix: prefix, base: base, step: step.N, low: offset, high: offset, first: in, proved: true,
		})
	}
	s, always := p.streams[i], in.Parent == p.Body()
	s.low, s.high, s.written = min(s.low, offset), max(s.high, offset), s.written || own.IsWrite(in)
	// A proof may rest on a check that comes earlier in the trip, which a group makes later.
	s.proved = s.proved && always && in.InRange && (in.Op == ir.OpGet || in.Op == ir.OpSet) && !p.checksBefore(in)
	s.conditional = s.conditional || !always
	if always && (in.Op == ir.OpPut || in.Op == ir.OpAccum) {
		s.filler = in
	}
	p.accesses[in] = &access{s, offset}
}

func (p *groupPlan) checksBefore(in *ir.Instr) bool {
	return slices.ContainsFunc(p.instrs[:slices.Index(p.instrs, in)], func(earlier *ir.Instr) bool {
		return earlier.HasEffect() && !earlier.TakesTape()
	})
}

// gatherers are the carries that a trip uses only to compute their next values, each with the one instruction that does.
func (p *groupPlan) gatherers() iter.Seq2[*ir.Value, *ir.Instr] {
	uses := map[*ir.Value]int{}
	emit.EachOperand(p.Body().Instrs, p.Body().Yield, func(v *ir.Value) { uses[v]++ })
	return func(yield func(*ir.Value, *ir.Instr) bool) {
		for k, carry := range p.Body().Carried() {
			next := p.Body().Yield[k]
			in := next.Def
			if in != nil && in.Parent == p.Body() && uses[carry] == 1 && uses[next] == 1 && slices.Contains(in.Args, carry) && !p.skips(in) && !yield(carry, in) {
				return
			}
		}
	}
}

func (p *groupPlan) findReductions() {
	for carry, in := range p.gatherers() {
		if in.Op == ir.OpAdd && carry.Type == ir.I64.Type() || in.Op == ir.OpMath && (in.Math == ir.Min || in.Math == ir.Max) {
			p.reductions[carry] = in
		}
	}
}

func fitsLane(v *ir.Value) bool {
	return v.Type == ir.F64.Type() || v.Type == ir.I64.Type() || v.Type == ir.Bool.Type()
}

// isReady reports whether all the trips' values of v are known before any trip's late part.
func (p *groupPlan) isReady(v *ir.Value) bool {
	step, affine := p.Step(v)
	return fitsLane(v) && (affine && step.Known || p.inLanes[v.Def] || p.reductions[v] != nil || p.lagging[v] != nil)
}

func (p *groupPlan) areReady(values ...*ir.Value) bool {
	return !slices.ContainsFunc(values, func(v *ir.Value) bool { return !p.isReady(v) })
}

func (p *groupPlan) scheduleBody() {
	for _, in := range p.Body().Instrs {
		p.schedule(in)
	}
	// Arithmetic has a second chance, since a carry that it needs may have turned out to lag.
	for _, in := range p.Body().Instrs {
		if in.Op.IsScalar() {
			p.schedule(in)
		}
	}
	for _, s := range p.streams {
		p.postponeWrites(s)
	}
	p.findBundles()
}

// schedule puts in, with all that is within it, in lanes or else late.
func (p *groupPlan) schedule(in *ir.Instr) {
	if p.skips(in) {
		return
	}
	if p.tryLanes(in) {
		p.order = append(p.order, in)
		p.findLagging()
		return
	}
	for late := range (&ir.Block{Instrs: []*ir.Instr{in}}).All() {
		if delete(p.inLanes, late); p.accesses[late] != nil && !late.TakesTape() {
			p.accesses[late].delayed = p.accesses[late].written
		}
		for _, v := range late.Args {
			delete(p.reductions, v)
		}
	}
}

func (p *groupPlan) tryLanes(in *ir.Instr) bool {
	if p.skips(in) {
		return true
	}
	if p.plan.Counts(in) || !p.fitsLanes(in) {
		return false
	}
	p.inLanes[in], p.committed = true, p.committed || own.IsWrite(in) || emit.IsPush(in)
	return true
}

func (p *groupPlan) fitsLanes(in *ir.Instr) bool {
	if a := p.accesses[in]; a != nil {
		switch {
		case (!a.private || a.delayed) && !p.readsOriginal(in):
			return false
		case emit.IsPush(in):
			return p.areReady(in.Args[1:]...)
		case own.IsWrite(in):
			return p.isReady(in.Last())
		}
		return !slices.ContainsFunc(in.Results, func(v *ir.Value) bool { return !fitsLane(v) })
	}
	switch {
	case in.Op == ir.OpIf:
		return p.isReady(in.Args[0]) && p.armFitsLanes(in.Blocks[0]) && p.armFitsLanes(in.Blocks[1])
	case in.Op == ir.OpAssert:
		return p.isReady(in.Args[0]) && p.canAbandonAt(in)
	case own.IsRead(in): // a gather
		array := p.classOf(in)
		return array != nil && p.IsInvariant(array) && !p.written[array] && fitsLane(in.Result()) && p.areReady(in.Path()...) && p.canAbandonAt(in)
	case own.IsAlias(in) && in.Result().IsArray():
		return true
	case !in.Op.IsScalar() || !fitsLane(in.Result()) || !p.areReady(in.Args...):
		return false
	}
	from, to := in.Last().Type.Kind, in.Result().Type.Kind
	switch in.Op {
	case ir.OpMath:
		return emit.IsInstruction(in.Math) || formula.Has(in.Math) || in.Parent == p.Body()
	case ir.OpCast:
		return to == ir.F64 || to == ir.I64 && from != ir.F64
	case ir.OpMul, ir.OpDiv:
		return to == ir.F64
	case ir.OpRem, ir.OpShl, ir.OpShr:
		return false
	}
	return true
}

// canAbandonAt reports whether a group may be left to checked trips if in fails in some lane.
func (p *groupPlan) canAbandonAt(in *ir.Instr) bool { return in.Parent == p.Body() && !p.committed }

func (p *groupPlan) armFitsLanes(arm *ir.Block) bool {
	if len(p.plan.Entry(arm))+len(p.plan.Exit(arm)) > 0 || slices.ContainsFunc(arm.Instrs, func(in *ir.Instr) bool { return !p.tryLanes(in) }) {
		return false
	}
	for k, v := range arm.Parent.Results {
		if v.IsArray() && p.classes.Representative(v) == v || !v.IsArray() && !p.isReady(arm.Yield[k]) {
			return false
		}
	}
	return true
}
