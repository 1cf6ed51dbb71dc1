package lang

// A chain of adapters is lowered as a counter, and a function that emits the code for
// one item. Each adapter wraps that function, so the whole chain is the start of a loop's body:
//
//	for x in a.iter().filter(p).map(f) { … }
//	=>
//	for i in 0..len(a) { if !p(a[i]) { continue; } let x = f(a[i]); … }

import (
	"math"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A sequence is what a loop runs over: item(i) for lo ≤ i < hi.
type sequence struct {
	lo, hi  *ir.Value
	reverse bool
	item    func(i *ir.Value) value

	state   []*variable // what item assigns to, so it must run once for each i, in order
	skips   bool        // item may go on to the next trip
	stops   bool        // item may end the loop
	counts  bool        // item counts the items before it, so their order cannot be changed
	endless bool        // hi only stands for "until something stops it"
}

// isIndexed reports whether any item can be had by its place.
func (s sequence) isIndexed() bool { return len(s.state) == 0 && !s.skips && !s.stops }

// then is s with a change made to each item.
func (s sequence) then(change func(value) value) sequence {
	item := s.item
	s.item = func(i *ir.Value) value { return change(item(i)) }
	return s
}

func (s sequence) changing(variables ...*variable) sequence {
	s.state = slices.Concat(s.state, variables)
	return s
}

func (l *lowerer) sequence(x syntax.Expr) sequence {
	defer l.at(x.Span())()
	if !l.isSequence(x) {
		return l.source(x, false)
	}
	if r, ok := x.(*syntax.Range); ok {
		return l.counting(r.Low, r.High, r.Inclusive)
	}
	call := x.(*syntax.Call)
	name, args := stageName(call), call.Args
	switch name {
	case "range":
		return l.counting(args[0], args[1], false)
	case "iter_mut":
		return l.source(args[0], true)
	case "zip":
		return l.zipped(args)
	case "windows", "chunks", "chunks_exact":
		return l.groups(name, l.expr(args[0]), l.integer(args[1]))
	}
	s := l.sequence(args[0])
	switch name {
	case "rev":
		if s.endless && !s.stops {
			fail(x.Span(), "give it an end below i64::MAX", "this range has no end to start from")
		} else if s.stops || s.counts {
			s = l.elementsOf(l.gathered(s, l.types[x].elem()))
		}
		s.reverse = !s.reverse
	case "enumerate":
		return l.numbered(s, func(k *ir.Value, item value) value { return tuple(leaf(k), item) })
	case "step_by":
		return l.stepping(s, l.integer(args[1]))
	case "skip":
		return l.skipping(s, l.amount(name, args[1]))
	case "take":
		return l.taking(s, l.amount(name, args[1]))
	case "map":
		return l.mapping(call, s)
	case "filter", "take_while", "filter_map":
		return l.filtering(name, s, l.stageFunction(args[1]))
	}
	return s
}

func (l *lowerer) elementsOf(array value) sequence {
	return sequence{lo: ir.Index(0), hi: l.length(array), item: func(i *ir.Value) value { return l.element(array, i) }}
}

// elementsIn runs over the value of x. Of a[i..j] it makes no copy.
func (l *lowerer) elementsIn(x syntax.Expr) sequence {
	slice, ok := x.(*syntax.Index)
	if !ok || slice.Comma || !isRange(slice.Index) {
		return l.elementsOf(l.expr(x))
	}
	array := l.expr(slice.X)
	defer l.at(x.Span())()
	along := l.sweep(array.leaves[0], []value{l.axis(slice.Index)})
	return sequence{lo: ir.Index(0), hi: along.count, item: func(k *ir.Value) value {
		i, _ := along.at(k)
		return l.element(array, i)
	}}
}

// source runs over an array. If its items may be assigned to, they are located, and read as the loop has left them.
func (l *lowerer) source(x syntax.Expr, mutable bool) sequence {
	_, borrowed := x.(*syntax.RefMut)
	name, isName := x.(*syntax.Name)
	_, implicit := l.writtenThrough[name]
	if !mutable && !borrowed && (!isName || !implicit) {
		return l.elementsIn(x)
	}
	p := l.place(placeOf(x))
	s := sequence{lo: ir.Index(0)}
	if p.within != nil {
		if len(p.axes) > 1 || p.axes[0].t.form == arrayForm {
			fail(x.Span(), "write a loop over the indices", "only a plain slice, such as a[i..j], can be changed item by item")
		}
		along := l.sweep(l.load(p.within).leaves[0], p.axes)
		s.lo, _ = along.at(ir.Index(0))
		s.hi, p = l.plus(s.lo, along.count), p.within
	} else {
		s.hi = l.length(l.load(p))
	}
	s.item = func(i *ir.Value) value {
		elem := p.elementAt(i)
		return located(l.load(elem), elem)
	}
	return s
}

func (l *lowerer) counting(low, high syntax.Expr, inclusive bool) sequence {
	kind := l.types[low].kind
	s := sequence{lo: l.integer(low), hi: ir.IntConst(ir.I64, math.MaxInt64), item: func(i *ir.Value) value { return leaf(l.convert(i, kind)) }}
	if s.endless = high == nil; s.endless {
		return s
	}
	const message, help = "a range cannot reach i64::MAX itself", "end it before that with a..b, or leave its end out: a.."
	switch s.hi = l.integer(high); {
	case !inclusive:
	case s.hi.IsConst() && s.hi.Int() < math.MaxInt64, kind == ir.I32:
		s.hi = l.plus(s.hi, ir.Index(1))
	case s.hi.IsConst(): // a way to write "until I break", as long as no run can get so far
		s.endless = true
		if far := ir.IntConst(ir.I64, math.MaxInt64/2); !s.lo.IsConst() || s.lo.Int() >= far.Int() {
			l.b.Assert(l.b.Binary(ir.OpLt, s.lo, far), message, help)
		}
	default:
		l.b.Assert(l.b.Binary(ir.OpLt, s.hi, ir.IntConst(ir.I64, math.MaxInt64)), message, help)
		s.hi = l.plus(s.hi, ir.Index(1))
	}
	return s
}

// fromZero gives the same items in the same order, counted upwards from 0.
func (l *lowerer) fromZero(s sequence) sequence {
	lo, item := s.lo, s.item
	s.item = func(k *ir.Value) value { return item(l.plus(lo, k)) }
	if s.reverse {
		last := l.minus(s.hi, ir.Index(1))
		s.item = func(k *ir.Value) value { return item(l.minus(last, k)) }
	}
	s.lo, s.hi, s.reverse = ir.Index(0), l.trips(s.lo, s.hi), false
	return s
}

// trips is hi - lo, or not above 0 for an empty range. Where that would wrap it is
// i64::MAX, which is as good, since no run gets so far.
func (l *lowerer) trips(lo, hi *ir.Value) *ir.Value {
	switch {
	case lo.IsConst() && hi.IsConst() && hi.Int() <= lo.Int():
		return ir.Index(0)
	case lo.IsConst() && hi.IsConst() && hi.Int()-lo.Int() < 0:
		return ir.IntConst(ir.I64, math.MaxInt64)
	case lo.IsZero(), lo.IsConst() && hi.IsConst(), isNotNegative(lo) && isNotNegative(hi):
		return l.minus(hi, lo)
	}
	return l.helper("trips", scalar(ir.I64), []value{leaf(lo), leaf(hi)}, func(l *lowerer, args []value) value {
		lo, hi := args[0].only(), args[1].only()
		return l.branch(l.b.Binary(ir.OpLe, hi, lo), func() value { return leaf(ir.Index(0)) }, func() value {
			n := l.minus(hi, lo)
			return l.branch(l.b.Binary(ir.OpLt, n, ir.Index(0)), func() value { return leaf(ir.IntConst(ir.I64, math.MaxInt64)) }, func() value { return leaf(n) })
		})
	}).only()
}

func isNotNegative(v *ir.Value) bool {
	return v.IsConst() && v.Int() >= 0 || v.Def != nil && v.Def.Op == ir.OpLen
}

func (l *lowerer) least(a, b *ir.Value) *ir.Value {
	if a.IsConst() && b.IsConst() {
		return ir.IntConst(ir.I64, min(a.Int(), b.Int()))
	}
	return l.libraryCall("min", ir.I64, leaf(a), leaf(b)).only()
}

func (l *lowerer) atLeastZero(n *ir.Value) *ir.Value {
	if isNotNegative(n) {
		return n
	}
	return l.libraryCall("max", ir.I64, leaf(n), leaf(ir.Index(0))).only()
}

// amount is the count that skip or take is given.
func (l *lowerer) amount(stage string, x syntax.Expr) *ir.Value {
	n := l.integer(x)
	if !isNotNegative(n) {
		l.b.Assert(l.b.Binary(ir.OpGe, n, ir.Index(0)), stage+" needs a count of 0 or more, but is given {}", "", n)
	}
	return n
}

func (l *lowerer) requirePositive(n *ir.Value, message, help string) {
	if !n.IsConst() || n.Int() < 1 {
		l.b.Assert(l.b.Binary(ir.OpGt, n, ir.Index(0)), message, help, n)
	}
}

// numbered lets change see the place of each item among those that come through.
func (l *lowerer) numbered(s sequence, change func(k *ir.Value, item value) value) sequence {
	if !s.skips {
		s = l.fromZero(s)
		item := s.item
		s.item = func(k *ir.Value) value { return change(k, item(k)) }
		return s
	}
	seen := l.accumulator("seen", leaf(ir.Index(0)))
	s.counts = true
	return s.changing(seen).then(func(item value) value {
		k := l.get(seen).only()
		l.set(seen, leaf(l.plus(k, ir.Index(1))))
		return change(k, item)
	})
}

// keeping passes over the items whose place fails a test.
func (l *lowerer) keeping(s sequence, test func(k *ir.Value) *ir.Value) sequence {
	s = l.numbered(s, func(k *ir.Value, item value) value {
		l.continueUnless(test(k))
		return item
	})
	s.skips = true
	return s
}

func (l *lowerer) skipping(s sequence, n *ir.Value) sequence {
	if !s.isIndexed() {
		return l.keeping(s, func(k *ir.Value) *ir.Value { return l.b.Binary(ir.OpGe, k, n) })
	}
	s = l.fromZero(s)
	s.lo = n
	return s
}

func (l *lowerer) taking(s sequence, n *ir.Value) sequence {
	if !s.skips {
		s = l.fromZero(s)
		s.hi, s.endless = l.least(s.hi, n), false
		return s
	}
	taken, item := l.accumulator("taken", leaf(ir.Index(0))), s.item
	s.stops, s.item = true, func(i *ir.Value) value {
		l.breakUnless(l.b.Binary(ir.OpLt, l.get(taken).only(), n))
		v := item(i)
		l.set(taken, leaf(l.plus(l.get(taken).only(), ir.Index(1))))
		return v
	}
	return s.changing(taken)
}

func (l *lowerer) stepping(s sequence, step *ir.Value) sequence {
	l.requirePositive(step, "the step of step_by must be positive, but is {}", "to count down, write (a..b).rev().step_by(k)")
	if !s.isIndexed() {
		return l.keeping(s, func(k *ir.Value) *ir.Value { return l.b.Binary(ir.OpEq, l.divided(ir.OpRem, k, step), ir.Index(0)) })
	}
	s = l.fromZero(s)
	item := s.item
	s.hi, s.item = l.roundedUp(s.hi, step), func(k *ir.Value) value { return item(l.b.Binary(ir.OpMul, k, step)) }
	return s
}

// divided divides by a number that is known to be positive.
func (l *lowerer) divided(op ir.Op, a, b *ir.Value) *ir.Value {
	v := l.b.Binary(op, a, b)
	v.Def.InRange = true
	return v
}

// roundedUp is n / step, rounded up. Adding step - 1 first could wrap.
func (l *lowerer) roundedUp(n, step *ir.Value) *ir.Value {
	if n.IsConst() && step.IsConst() && step.Int() > 0 {
		return ir.IntConst(ir.I64, n.Int()/step.Int()+min(n.Int()%step.Int(), 1))
	}
	whole := l.divided(ir.OpDiv, n, step)
	return l.plus(whole, l.least(l.divided(ir.OpRem, n, step), ir.Index(1)))
}

// zipped ends with the shortest sequence. The first leads, and the others are read by place.
func (l *lowerer) zipped(args []syntax.Expr) sequence {
	var all []sequence
	for i, arg := range args {
		s := l.sequence(arg)
		if i > 0 && (s.skips || s.stops) {
			s = l.elementsOf(l.gathered(s, l.types[placeOf(arg)].elem()))
		}
		all = append(all, l.fromZero(s))
	}
	first, n := all[0], all[1].hi
	for _, s := range all[2:] {
		n = l.least(n, s.hi)
	}
	endless := !slices.ContainsFunc(all, func(s sequence) bool { return !s.endless })
	s := l.numbered(l.taking(first, n), func(k *ir.Value, item value) value {
		return tuple(append([]value{item}, mapped(all[1:], func(s sequence) value { return s.item(k) })...)...)
	})
	for _, other := range all[1:] {
		s = s.changing(other.state...)
	}
	s.endless = endless
	return s
}

// A stageFunction is the function that a stage is given.
type stageFunction struct {
	value   value // unless it is a closure that changes something
	changes []*variable
	call    func(args ...value) value
}

func (l *lowerer) stageFunction(x syntax.Expr) stageFunction {
	if l.isChanging(x) {
		return stageFunction{changes: l.functions[x].changes, call: func(args ...value) value { return l.inline(x.(*syntax.Closure), args) }}
	}
	f := l.expr(x)
	return stageFunction{value: f, call: func(args ...value) value {
		defer l.at(x.Span())()
		return l.applyInPlace(f, args...)
	}}
}

// mapping is s.map(f). The built-in map makes its whole array first, and for a range
// or a zip, .map does too if anyone could tell.
func (l *lowerer) mapping(x *syntax.Call, s sequence) sequence {
	f := l.stageFunction(x.Args[1])
	s = s.changing(f.changes...).then(func(item value) value { return f.call(item) })
	if f.changes == nil && !l.isIterator(x) && !s.endless && l.prints(f.value) {
		return l.elementsOf(l.gathered(s, l.types[x].elem()))
	}
	return s
}

func (l *lowerer) prints(f value) bool {
	for _, fn := range ir.Reachable(l.specialise(f.t, f.t.sig.types()).fn) {
		for in := range fn.Body.All() {
			if in.Op == ir.OpHost && in.Host.Effect == ir.Output {
				return true
			}
		}
	}
	return false
}

func (l *lowerer) filtering(kind string, s sequence, f stageFunction) sequence {
	s.stops, s.skips = s.stops || kind == "take_while", s.skips || kind != "take_while"
	return s.changing(f.changes...).then(func(item value) value {
		switch verdict := f.call(item); kind {
		case "filter":
			l.continueUnless(verdict.only())
		case "take_while":
			l.breakUnless(verdict.only())
		default:
			some := variantIndex(verdict.t, "Some")
			l.continueUnless(l.isVariant(verdict, some))
			return verdict.part(some).part(0)
		}
		return item
	})
}
