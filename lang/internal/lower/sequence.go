package lower

// A chain of adapters is lowered as a counter, and a function that emits the code for
// one item. Each adapter wraps that function, so the whole chain is the start of a loop's body:
//
//	for x in a.iter().filter(p).map(f) { … }
//	=>
//	for i in 0..len(a) { if !p(a[i]) { continue; } let x = f(a[i]); … }

import (
	"math"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A sequence is what a loop runs over: item(i) for lo ≤ i < hi.
type sequence struct {
	lo, hi  *ir.Value
	reverse bool
	item    func(i *ir.Value) Value

	state   []*program.Variable // what item assigns to, so it must run once for each i, in order
	skips   bool                // item may go on to the next trip
	stops   bool                // item may end the loop
	counts  bool                // item counts the items before it, so their order cannot be changed
	endless bool                // hi only stands for "until something stops it"
}

// isIndexed reports whether any item can be had by its place.
func (s sequence) isIndexed() bool { return len(s.state) == 0 && !s.skips && !s.stops }

// then is s with a change made to each item.
func (s sequence) then(change func(Value) Value) sequence {
	item := s.item
	s.item = func(i *ir.Value) Value { return change(item(i)) }
	return s
}

func (s sequence) changing(variables ...*program.Variable) sequence {
	s.state = slices.Concat(s.state, variables)
	return s
}

func (l *Lowerer) sequence(x syntax.Expr) sequence {
	defer l.at(x.Span())()
	if !l.IsSequence(x) {
		return l.source(x, false)
	}
	if r, ok := x.(*syntax.Range); ok {
		return l.counting(r.Low, r.High, r.Inclusive)
	}
	call := x.(*syntax.Call)
	name, args := program.StageName(call), call.Args
	switch name {
	case "range":
		return l.counting(args[0], args[1], false)
	case "iter_mut":
		return l.source(args[0], true)
	case "zip":
		return l.zipped(args)
	case "windows", "chunks", "chunks_exact":
		return l.groups(name, l.Expr(args[0]), l.integer(args[1]))
	}
	s := l.sequence(args[0])
	switch name {
	case "rev":
		if s.endless && !s.stops {
			fault.At(x.Span(), "give it an end below i64::MAX", "this range has no end to start from")
		} else if s.stops || s.counts {
			s = l.elementsOf(l.gathered(s, l.Types[x].Elem()))
		}
		s.reverse = !s.reverse
	case "enumerate":
		return l.numbered(s, func(k *ir.Value, item Value) Value { return Tuple(Leaf(k), item) })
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

func (l *Lowerer) elementsOf(array Value) sequence {
	return sequence{lo: ir.Index(0), hi: l.Length(array), item: func(i *ir.Value) Value { return l.Element(array, i) }}
}

// elementsIn runs over the value of x. Of a[i..j] it makes no copy.
func (l *Lowerer) elementsIn(x syntax.Expr) sequence {
	slice, ok := x.(*syntax.Index)
	if !ok || slice.Comma || !program.IsRange(slice.Index) {
		return l.elementsOf(l.Expr(x))
	}
	array := l.Expr(slice.X)
	defer l.at(x.Span())()
	along := l.sweep(array.Leaves[0], []Value{l.axis(slice.Index)})
	return sequence{lo: ir.Index(0), hi: along.count, item: func(k *ir.Value) Value {
		i, _ := along.at(k)
		return l.Element(array, i)
	}}
}

// source runs over an array. If its items may be assigned to, they are located, and read as the loop has left them.
func (l *Lowerer) source(x syntax.Expr, mutable bool) sequence {
	_, borrowed := x.(*syntax.RefMut)
	name, isName := x.(*syntax.Name)
	_, implicit := l.WrittenThrough[name]
	if !mutable && !borrowed && (!isName || !implicit) {
		return l.elementsIn(x)
	}
	p := l.place(check.PlaceOf(x))
	s := sequence{lo: ir.Index(0)}
	if p.within != nil {
		if len(p.axes) > 1 || p.axes[0].Type.Form == typing.ArrayForm {
			fault.At(x.Span(), "write a loop over the indices", "only a plain slice, such as a[i..j], can be changed item by item")
		}
		along := l.sweep(l.load(p.within).Leaves[0], p.axes)
		s.lo, _ = along.at(ir.Index(0))
		s.hi, p = l.Plus(s.lo, along.count), p.within
	} else {
		s.hi = l.Length(l.load(p))
	}
	s.item = func(i *ir.Value) Value {
		elem := p.elementAt(i)
		return l.located(l.load(elem), elem)
	}
	return s
}

func (l *Lowerer) counting(low, high syntax.Expr, inclusive bool) sequence {
	kind := l.Types[low].Kind
	s := sequence{lo: l.integer(low), hi: ir.IntConst(ir.I64, math.MaxInt64), item: func(i *ir.Value) Value { return Leaf(l.Convert(i, kind)) }}
	if s.endless = high == nil; s.endless {
		return s
	}
	const message, help = "a range cannot reach i64::MAX itself", "end it before that with a..b, or leave its end out: a.."
	switch s.hi = l.integer(high); {
	case !inclusive:
	case s.hi.IsConst() && s.hi.Int() < math.MaxInt64, kind == ir.I32:
		s.hi = l.Plus(s.hi, ir.Index(1))
	case s.hi.IsConst(): // a way to write "until I break", as long as no run can get so far
		s.endless = true
		if far := ir.IntConst(ir.I64, math.MaxInt64/2); !s.lo.IsConst() || s.lo.Int() >= far.Int() {
			l.B.Assert(l.B.Binary(ir.OpLt, s.lo, far), message, help)
		}
	default:
		l.B.Assert(l.B.Binary(ir.OpLt, s.hi, ir.IntConst(ir.I64, math.MaxInt64)), message, help)
		s.hi = l.Plus(s.hi, ir.Index(1))
	}
	return s
}

// fromZero gives the same items in the same order, counted upwards from 0.
func (l *Lowerer) fromZero(s sequence) sequence {
	lo, item := s.lo, s.item
	s.item = func(k *ir.Value) Value { return item(l.Plus(lo, k)) }
	if s.reverse {
		last := l.Minus(s.hi, ir.Index(1))
		s.item = func(k *ir.Value) Value { return item(l.Minus(last, k)) }
	}
	s.lo, s.hi, s.reverse = ir.Index(0), l.trips(s.lo, s.hi), false
	return s
}

// trips is hi - lo, or not above 0 for an empty range. Where that would wrap it is
// i64::MAX, which is as good, since no run gets so far.
func (l *Lowerer) trips(lo, hi *ir.Value) *ir.Value {
	switch {
	case lo.IsConst() && hi.IsConst() && hi.Int() <= lo.Int():
		return ir.Index(0)
	case lo.IsConst() && hi.IsConst() && hi.Int()-lo.Int() < 0:
		return ir.IntConst(ir.I64, math.MaxInt64)
	case lo.IsZero(), lo.IsConst() && hi.IsConst(), isNotNegative(lo) && isNotNegative(hi):
		return l.Minus(hi, lo)
	}
	return l.Helper("trips", typing.ScalarOf(ir.I64), []Value{Leaf(lo), Leaf(hi)}, func(l *Lowerer, args []Value) Value {
		lo, hi := args[0].Only(), args[1].Only()
		return l.Branch(l.B.Binary(ir.OpLe, hi, lo), func() Value { return Leaf(ir.Index(0)) }, func() Value {
			n := l.Minus(hi, lo)
			return l.Branch(l.B.Binary(ir.OpLt, n, ir.Index(0)), func() Value { return Leaf(ir.IntConst(ir.I64, math.MaxInt64)) }, func() Value { return Leaf(n) })
		})
	}).Only()
}

func isNotNegative(v *ir.Value) bool {
	return v.IsConst() && v.Int() >= 0 || v.Def != nil && v.Def.Op == ir.OpLen
}

func (l *Lowerer) least(a, b *ir.Value) *ir.Value {
	if a.IsConst() && b.IsConst() {
		return ir.IntConst(ir.I64, min(a.Int(), b.Int()))
	}
	return l.LibraryCall("min", ir.I64, Leaf(a), Leaf(b)).Only()
}

func (l *Lowerer) atLeastZero(n *ir.Value) *ir.Value {
	if isNotNegative(n) {
		return n
	}
	return l.LibraryCall("max", ir.I64, Leaf(n), Leaf(ir.Index(0))).Only()
}

// amount is the count that skip or take is given.
func (l *Lowerer) amount(stage string, x syntax.Expr) *ir.Value {
	n := l.integer(x)
	if !isNotNegative(n) {
		l.B.Assert(l.B.Binary(ir.OpGe, n, ir.Index(0)), stage+" needs a count of 0 or more, but is given {}", "", n)
	}
	return n
}

func (l *Lowerer) requirePositive(n *ir.Value, message, help string) {
	if !n.IsConst() || n.Int() < 1 {
		l.B.Assert(l.B.Binary(ir.OpGt, n, ir.Index(0)), message, help, n)
	}
}

// numbered lets change see the place of each item among those that come through.
func (l *Lowerer) numbered(s sequence, change func(k *ir.Value, item Value) Value) sequence {
	if !s.skips {
		s = l.fromZero(s)
		item := s.item
		s.item = func(k *ir.Value) Value { return change(k, item(k)) }
		return s
	}
	seen := l.accumulator("seen", Leaf(ir.Index(0)))
	s.counts = true
	return s.changing(seen).then(func(item Value) Value {
		k := l.Get(seen).Only()
		l.Set(seen, Leaf(l.Plus(k, ir.Index(1))))
		return change(k, item)
	})
}

// keeping passes over the items whose place fails a test.
func (l *Lowerer) keeping(s sequence, test func(k *ir.Value) *ir.Value) sequence {
	s = l.numbered(s, func(k *ir.Value, item Value) Value {
		l.continueUnless(test(k))
		return item
	})
	s.skips = true
	return s
}

func (l *Lowerer) skipping(s sequence, n *ir.Value) sequence {
	if !s.isIndexed() {
		return l.keeping(s, func(k *ir.Value) *ir.Value { return l.B.Binary(ir.OpGe, k, n) })
	}
	s = l.fromZero(s)
	s.lo = n
	return s
}

func (l *Lowerer) taking(s sequence, n *ir.Value) sequence {
	if !s.skips {
		s = l.fromZero(s)
		s.hi, s.endless = l.least(s.hi, n), false
		return s
	}
	taken, item := l.accumulator("taken", Leaf(ir.Index(0))), s.item
	s.stops, s.item = true, func(i *ir.Value) Value {
		l.breakUnless(l.B.Binary(ir.OpLt, l.Get(taken).Only(), n))
		v := item(i)
		l.Set(taken, Leaf(l.Plus(l.Get(taken).Only(), ir.Index(1))))
		return v
	}
	return s.changing(taken)
}

func (l *Lowerer) stepping(s sequence, step *ir.Value) sequence {
	l.requirePositive(step, "the step of step_by must be positive, but is {}", "to count down, write (a..b).rev().step_by(k)")
	if !s.isIndexed() {
		return l.keeping(s, func(k *ir.Value) *ir.Value { return l.B.Binary(ir.OpEq, l.divided(ir.OpRem, k, step), ir.Index(0)) })
	}
	s = l.fromZero(s)
	item := s.item
	s.hi, s.item = l.roundedUp(s.hi, step), func(k *ir.Value) Value { return item(l.B.Binary(ir.OpMul, k, step)) }
	return s
}

// divided divides by a number that is known to be positive.
func (l *Lowerer) divided(op ir.Op, a, b *ir.Value) *ir.Value {
	v := l.B.Binary(op, a, b)
	v.Def.InRange = true
	return v
}

// roundedUp is n / step, rounded up. Adding step - 1 first could wrap.
func (l *Lowerer) roundedUp(n, step *ir.Value) *ir.Value {
	if n.IsConst() && step.IsConst() && step.Int() > 0 {
		return ir.IntConst(ir.I64, n.Int()/step.Int()+min(n.Int()%step.Int(), 1))
	}
	whole := l.divided(ir.OpDiv, n, step)
	return l.Plus(whole, l.least(l.divided(ir.OpRem, n, step), ir.Index(1)))
}

// zipped ends with the shortest sequence. The first leads, and the others are read by place.
func (l *Lowerer) zipped(args []syntax.Expr) sequence {
	var all []sequence
	for i, arg := range args {
		s := l.sequence(arg)
		if i > 0 && (s.skips || s.stops) {
			s = l.elementsOf(l.gathered(s, l.Types[check.PlaceOf(arg)].Elem()))
		}
		all = append(all, l.fromZero(s))
	}
	first, n := all[0], all[1].hi
	for _, s := range all[2:] {
		n = l.least(n, s.hi)
	}
	endless := !slices.ContainsFunc(all, func(s sequence) bool { return !s.endless })
	s := l.numbered(l.taking(first, n), func(k *ir.Value, item Value) Value {
		return Tuple(append([]Value{item}, lists.Map(all[1:], func(s sequence) Value { return s.item(k) })...)...)
	})
	for _, other := range all[1:] {
		s = s.changing(other.state...)
	}
	s.endless = endless
	return s
}

// A stageFunction is the function that a stage is given.
type stageFunction struct {
	value   Value // unless it is a closure that changes something
	changes []*program.Variable
	call    func(args ...Value) Value
}

func (l *Lowerer) stageFunction(x syntax.Expr) stageFunction {
	if l.IsChanging(x) {
		return stageFunction{changes: l.Frames[x].Changes, call: func(args ...Value) Value { return l.inline(x.(*syntax.Closure), args) }}
	}
	f := l.Expr(x)
	return stageFunction{value: f, call: func(args ...Value) Value {
		defer l.at(x.Span())()
		return l.ApplyInPlace(f, args...)
	}}
}

// mapping is s.map(f). The built-in map makes its whole array first, and for a range
// or a zip, .map does too if anyone could tell.
func (l *Lowerer) mapping(x *syntax.Call, s sequence) sequence {
	f := l.stageFunction(x.Args[1])
	s = s.changing(f.changes...).then(func(item Value) Value { return f.call(item) })
	if f.changes == nil && !l.IsIterator(x) && !s.endless && l.prints(f.value) {
		return l.elementsOf(l.gathered(s, l.Types[x].Elem()))
	}
	return s
}

func (l *Lowerer) prints(f Value) bool {
	for _, fn := range ir.Reachable(l.Specialise(f.Type, f.Type.Sig.Types()).Func) {
		for in := range fn.Body.All() {
			if in.Op == ir.OpHost && in.Host.Effect == ir.Output {
				return true
			}
		}
	}
	return false
}

func (l *Lowerer) filtering(kind string, s sequence, f stageFunction) sequence {
	s.stops, s.skips = s.stops || kind == "take_while", s.skips || kind != "take_while"
	return s.changing(f.changes...).then(func(item Value) Value {
		switch verdict := f.call(item); kind {
		case "filter":
			l.continueUnless(verdict.Only())
		case "take_while":
			l.breakUnless(verdict.Only())
		default:
			some := typing.VariantIndex(verdict.Type, "Some")
			l.continueUnless(l.isVariant(verdict, some))
			return verdict.Part(some).Part(0)
		}
		return item
	})
}
