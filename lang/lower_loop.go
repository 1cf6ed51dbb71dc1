package lang

import (
	"math"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// An openLoop is a loop whose body is being lowered.
type openLoop struct {
	info   *loopInfo
	stop   *variable // this trip is the last
	escape *variable // and the jump goes on past the loop
	value  *variable // what break gave
	broken bool
}

// A loopPlan is what tells the kinds of loop apart.
type loopPlan struct {
	op            ir.Op
	first, second *ir.Value // lo and hi, or the bound and whether to start
	limit         *ir.Value // max_iters, if each trip must check it
	body          func(counter *ir.Value)
	again         func(counter *ir.Value) *ir.Value // whether to go on, unless stopped; nil for always
}

func (l *lowerer) loop(x syntax.Expr, head syntax.LoopHead, plan loopPlan) (*ir.Instr, *openLoop) {
	loop := &openLoop{info: l.unit.loops[x], stop: l.flag("stop"), escape: l.flag("left"), value: l.temporary("")}
	snapshots := l.snapshots(head)
	in := l.b.Emit(plan.op, []*ir.Value{plan.first, plan.second})
	in.Snapshots, in.Bounded = snapshots, l.world.isPrelude() || attrOf(head.Attrs, "max_iters") != nil
	block := in.AddBlock()
	counter, again := block.AddParam(ir.I64.Type(), ""), l.temporary("")
	var carried []change
	for _, v := range loop.info.carried {
		if t := l.get(v).t; t != nil { // else it is a global that stays in memory
			carried = append(carried, change{v, parameter(block, t, v.name)})
		}
	}

	l.flow.loops = append(l.flow.loops, loop)
	trip := l.region(block, func() {
		l.replay(carried)
		if plan.limit != nil {
			l.checkLimit(l.b.Binary(ir.OpLt, counter, plan.limit), plan.limit)
		}
		l.replay(l.region(block, func() { plan.body(counter) }).changes)
		if plan.op == ir.OpLoop {
			l.set(again, leaf(l.goOn(l.get(loop.stop).only(), counter, plan.again)))
		}
	})
	l.flow.loops = l.flow.loops[:len(l.flow.loops)-1]

	// The flags and results of jumps come last. No trip reads them, since a jump that sets them ends the loop.
	var goOn []*ir.Value
	flags := map[*ir.Value]*ir.Value{} // from what is yielded to the result
	for _, c := range trip.changes {
		before := l.get(c.v)
		switch _, isCarried := loop.info.assigns[c.v]; {
		case c.v == again:
			goOn = c.value.leaves
			continue
		case c.v == l.skip || c.v == loop.stop || c.value.t == nil:
			continue
		case isCarried:
			l.requireSameCode(before.t, c.value.t, "a loop")
		case c.v.isFlag && flags[c.value.only()] != nil:
			l.set(c.v, leaf(flags[c.value.only()]))
			continue
		default:
			if before.t == nil {
				before = undefined(c.value.t)
			}
			parameter(block, before.t, c.v.name)
		}
		in.Args, block.Yield = append(in.Args, before.leaves...), append(block.Yield, c.value.leaves...)
		l.set(c.v, value{before.t, mapped(before.t.leaves(), in.AddResult)}.named(c.v.name))
		if c.v.isFlag {
			flags[c.value.only()] = l.get(c.v).only()
		}
	}
	if plan.op == ir.OpLoop {
		block.Yield = append(block.Yield, goOn...)
		in.AddResult(ir.I64.Type())
	}
	return in, loop
}

func (l *lowerer) goOn(stop, counter *ir.Value, again func(*ir.Value) *ir.Value) *ir.Value {
	switch {
	case isTrue(stop):
		return ir.BoolConst(false)
	case again == nil && stop.IsZero():
		return ir.BoolConst(true)
	case again == nil:
		return l.not(stop)
	case stop.IsZero():
		return again(counter)
	}
	return l.branch(stop, func() value { return leaf(ir.BoolConst(false)) }, func() value { return leaf(again(counter)) }).only()
}

func (l *lowerer) not(v *ir.Value) *ir.Value {
	if v.Def != nil && v.Def.Op == ir.OpNot {
		return v.Def.Args[0]
	}
	return l.b.Unary(ir.OpNot, v)
}

// afterLoop skips what follows if a jump went past the loop.
func (l *lowerer) afterLoop(loop *openLoop) {
	if escaped := l.get(loop.escape).only(); !escaped.IsZero() {
		l.guardRest(escaped)
	}
}

func (l *lowerer) snapshots(head syntax.LoopHead) int {
	attr := attrOf(head.Attrs, "checkpoint")
	if attr == nil {
		return 0
	} else if attr.Arg == nil {
		return ir.AutoSnapshots
	}
	const most = 1 << 30
	k := l.integer(attr.Arg)
	if name, ok := attr.Arg.(*syntax.Name); ok && l.variableOf(name) == nil {
		if def := l.lookup(name.Name); def != nil && def.literal != nil {
			l.instance.dependOn(topic{def: def})
			k = def.literal
		}
	}
	if !k.IsConst() || k.Int() < 1 {
		fail(attr.Arg.Span(), "write a number, as in #[checkpoint(8)]", "the number of snapshots must be at least 1, and a literal or a constant that is one")
	}
	return int(min(k.Int(), most))
}

// limit is the argument of #[max_iters], or nil.
func (l *lowerer) limit(head syntax.LoopHead) *ir.Value {
	attr := attrOf(head.Attrs, "max_iters")
	if attr == nil {
		return nil
	}
	n := l.integer(attr.Arg)
	if n.IsConst() && n.Int() < 0 {
		fail(attr.Arg.Span(), "write the most trips that the loop may take", "max_iters cannot be negative")
	}
	return n
}

func (l *lowerer) checkLimit(within, limit *ir.Value) {
	l.b.Assert(within, "this loop has gone past its #[max_iters({})]", "raise max_iters, or check that the loop ends", limit)
}

func (l *lowerer) unbounded(head syntax.LoopHead) loopPlan {
	plan := loopPlan{op: ir.OpLoop, first: ir.Index(ir.NoBound), second: ir.BoolConst(true), limit: l.limit(head)}
	if plan.limit != nil {
		plan.first = plan.limit
	}
	return plan
}

func (l *lowerer) while(x *syntax.While) {
	plan := l.unbounded(x.LoopHead)
	test := func(*ir.Value) *ir.Value { return l.expr(x.Cond).only() }
	plan.body = func(*ir.Value) { l.expr(x.Body) }
	if l.unit.loops[x].testInBody {
		limit := plan.limit
		if plan.limit = nil; limit != nil {
			plan.first = l.plus(limit, ir.Index(1)) // the last trip only tests
		}
		plan.body = func(trip *ir.Value) {
			in, stop := l.openIf(test(nil)), l.flow.loops[len(l.flow.loops)-1].stop
			l.guardWith(in, l.region(in.Blocks[1], func() { l.raise(stop); l.jump() }), 0)
			if limit != nil {
				l.checkLimit(l.b.Binary(ir.OpLt, trip, limit), limit)
			}
			l.expr(x.Body)
		}
	} else if !isForever(x) {
		plan.second, plan.again = test(nil), test
	}
	_, loop := l.loop(x, x.LoopHead, plan)
	if isForever(x) && !loop.broken {
		l.jump()
	}
	l.afterLoop(loop)
}

func (l *lowerer) endless(x *syntax.Loop) value {
	plan := l.unbounded(x.LoopHead)
	plan.body = func(*ir.Value) { l.expr(x.Body) }
	_, loop := l.loop(x, x.LoopHead, plan)
	if !loop.broken {
		l.jump()
	}
	l.afterLoop(loop)
	return l.get(loop.value)
}

// A sequence is what a for runs over: item(i) for lo ≤ i < hi.
type sequence struct {
	lo, hi  *ir.Value
	reverse bool
	item    func(i *ir.Value) value
}

func (l *lowerer) forLoop(x *syntax.For) {
	s, limit := l.sequence(x.Iter), l.limit(x.LoopHead)
	plan := loopPlan{op: ir.OpFor, first: s.lo, second: s.hi}
	if l.unit.loops[x].stops {
		s = l.fromZero(s)
		plan = loopPlan{op: ir.OpLoop, first: s.hi, second: l.b.Binary(ir.OpGt, s.hi, s.lo), limit: limit}
		plan.again = func(trip *ir.Value) *ir.Value { return l.b.Binary(ir.OpLt, l.plus(trip, ir.Index(1)), s.hi) }
		if limit != nil {
			plan.first = limit
		}
	} else if limit != nil {
		l.checkLimit(l.b.Binary(ir.OpLe, l.minus(s.hi, s.lo), limit), limit)
	}
	plan.body = func(i *ir.Value) {
		restore := l.at(x.Pattern.Span().To(x.Iter.Span()))
		l.bind(x.Pattern, s.item(i))
		restore()
		l.expr(x.Body)
	}
	in, loop := l.loop(x, x.LoopHead, plan)
	in.Reverse = s.reverse
	l.afterLoop(loop)
}

func (l *lowerer) sequence(x syntax.Expr) sequence {
	defer l.at(x.Span())()
	if _, adapted := l.sequences[x]; !adapted {
		array := l.expr(x)
		return sequence{lo: ir.Index(0), hi: l.length(array), item: func(i *ir.Value) value { return l.element(array, i) }}
	}
	if r, ok := x.(*syntax.Range); ok {
		return l.counting(r.Low, r.High, r.Inclusive)
	}
	call := x.(*syntax.Call)
	args := call.Args
	switch call.Fun.(*syntax.Name).Name {
	case "range":
		return l.counting(args[0], args[1], false)
	case "rev":
		s := l.sequence(args[0])
		s.reverse = !s.reverse
		return s
	case "enumerate":
		s := l.fromZero(l.sequence(args[0]))
		return sequence{lo: s.lo, hi: s.hi, item: func(i *ir.Value) value { return tuple(leaf(i), s.item(i)) }}
	case "step_by":
		return l.stepping(l.fromZero(l.sequence(args[0])), l.integer(args[1]))
	}
	return l.zipped(mapped(args, func(arg syntax.Expr) sequence { return l.fromZero(l.sequence(arg)) }))
}

// collect makes an array of a sequence.
func (l *lowerer) collect(x syntax.Expr, t *typ) value {
	s := l.fromZero(l.sequence(x))
	return l.tabulate(l.libraryCall("max", ir.I64, leaf(s.hi), leaf(s.lo)).only(), t.elem(), s.item)
}

func (l *lowerer) counting(low, high syntax.Expr, inclusive bool) sequence {
	kind := l.types[low].kind
	s := sequence{lo: l.integer(low), hi: l.integer(high), item: func(i *ir.Value) value { return leaf(l.convert(i, kind)) }}
	if inclusive && (!s.hi.IsConst() || s.hi.Int() < math.MaxInt64) { // no run gets as far as the largest
		s.hi = l.plus(s.hi, ir.Index(1))
	}
	return s
}

// fromZero gives the same items in the same order, counted upwards from 0.
func (l *lowerer) fromZero(s sequence) sequence {
	n := l.trips(s.lo, s.hi)
	item := func(k *ir.Value) value { return s.item(l.plus(s.lo, k)) }
	if s.reverse {
		last := l.minus(s.hi, ir.Index(1))
		item = func(k *ir.Value) value { return s.item(l.minus(last, k)) }
	}
	return sequence{lo: ir.Index(0), hi: n, item: item}
}

// trips is hi - lo, or not above 0 for an empty range. A range up to i64::MAX is a
// way to write "until I break", so there it must not wrap.
func (l *lowerer) trips(lo, hi *ir.Value) *ir.Value {
	n := l.minus(hi, lo)
	switch {
	case n.IsConst() && hi.Int() <= lo.Int():
		return ir.Index(0)
	case n.IsConst() && n.Int() < 0:
		return ir.IntConst(ir.I64, math.MaxInt64)
	case !n.IsConst() && hi.IsConst() && hi.Int() > math.MaxInt64/2:
		lowest := ir.IntConst(ir.I64, hi.Int()-math.MaxInt64)
		return l.minus(hi, l.libraryCall("max", ir.I64, leaf(lo), leaf(lowest)).only())
	}
	return n
}

func (l *lowerer) stepping(s sequence, step *ir.Value) sequence {
	var n *ir.Value
	if !step.IsConst() || step.Int() < 1 {
		l.b.Assert(l.b.Binary(ir.OpGt, step, ir.Index(0)), "the step of step_by must be positive, but is {}", "to count down, write (a..b).rev().step_by(k)", step)
	} else if s.hi.IsConst() {
		n = ir.IntConst(ir.I64, s.hi.Int()/step.Int()+min(s.hi.Int()%step.Int(), 1))
	}
	if n == nil {
		// Rounding up by adding step - 1 could wrap.
		whole, rest := l.b.Binary(ir.OpDiv, s.hi, step), l.b.Binary(ir.OpRem, s.hi, step)
		whole.Def.InRange, rest.Def.InRange = true, true
		n = l.plus(whole, l.libraryCall("min", ir.I64, leaf(rest), leaf(ir.Index(1))).only())
	}
	return sequence{lo: s.lo, hi: n, item: func(k *ir.Value) value { return s.item(l.b.Binary(ir.OpMul, k, step)) }}
}

// zipped ends with the shortest sequence.
func (l *lowerer) zipped(all []sequence) sequence {
	n := all[0].hi
	for _, s := range all[1:] {
		n = l.libraryCall("min", ir.I64, leaf(n), leaf(s.hi)).only()
	}
	return sequence{lo: ir.Index(0), hi: n, item: func(i *ir.Value) value {
		return tuple(mapped(all, func(s sequence) value { return s.item(i) })...)
	}}
}

// plus and minus do the compiler's own index arithmetic, without the obvious waste.
func (l *lowerer) plus(a, b *ir.Value) *ir.Value {
	switch {
	case a.IsConst() && b.IsConst():
		return ir.IntConst(ir.I64, a.Int()+b.Int())
	case a.IsZero():
		return b
	case b.IsZero():
		return a
	}
	return l.b.Binary(ir.OpAdd, a, b)
}

func (l *lowerer) minus(a, b *ir.Value) *ir.Value {
	switch {
	case a.IsConst() && b.IsConst():
		return ir.IntConst(ir.I64, a.Int()-b.Int())
	case b.IsZero():
		return a
	}
	return l.b.Binary(ir.OpSub, a, b)
}

// count emits a loop of the compiler's own, for 0 ≤ i < n. Its body cannot jump.
func (l *lowerer) count(n *ir.Value, carries []*ir.Value, body func(i *ir.Value, carries []*ir.Value) []*ir.Value) []*ir.Value {
	outer := l.b.Block
	in := l.b.For(ir.Index(0), n, carries, func(b *ir.Builder, i *ir.Value, carries []*ir.Value) []*ir.Value {
		l.b.Block = b.Block
		return body(i, carries)
	})
	l.b.Block, in.Bounded = outer, true
	return slices.Clone(in.Results)
}

// withoutHoles makes the user's text fit for the message of an assertion, in which {} has a meaning.
func withoutHoles(text string) string { return strings.ReplaceAll(text, "{}", "{ }") }
