package lang

import (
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
	reverse       bool
	state         []*variable // what it carries, beside the variables that its body assigns to
	body          func(counter *ir.Value)
	again         func(counter *ir.Value) *ir.Value // whether to go on, unless stopped; nil for always
}

func (l *lowerer) loop(info *loopInfo, head syntax.LoopHead, plan loopPlan) (*ir.Instr, *openLoop) {
	loop := &openLoop{info: info, stop: l.flag("stop"), escape: l.flag("left"), value: l.temporary("")}
	snapshots := l.snapshots(head)
	in := l.b.Emit(plan.op, []*ir.Value{plan.first, plan.second})
	in.Snapshots, in.Reverse = snapshots, plan.reverse
	in.Bounded = l.world.isPrelude() || l.owner != nil && l.owner.isStandard() || attrOf(head.Attrs, "max_iters") != nil
	block := in.AddBlock()
	counter, again := block.AddParam(ir.I64.Type(), ""), l.temporary("")
	var carried []change
	carries := map[*variable]bool{}
	for _, v := range slices.Concat(info.carried, plan.state) {
		if t := l.get(v).t; t != nil && !carries[v] { // else it is a global that stays in memory
			carries[v] = true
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
		switch {
		case c.v == again:
			goOn = c.value.leaves
			continue
		case c.v == l.skip || c.v == loop.stop || c.value.t == nil:
			continue
		case carries[c.v]:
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
			l.breakUnless(test(nil))
			if limit != nil {
				l.checkLimit(l.b.Binary(ir.OpLt, trip, limit), limit)
			}
			l.expr(x.Body)
		}
	} else if !isForever(x) {
		plan.second, plan.again = test(nil), test
	}
	_, loop := l.loop(l.unit.loops[x], x.LoopHead, plan)
	if isForever(x) && !loop.broken {
		l.jump()
	}
	l.afterLoop(loop)
}

func (l *lowerer) endless(x *syntax.Loop) value {
	plan := l.unbounded(x.LoopHead)
	plan.body = func(*ir.Value) { l.expr(x.Body) }
	_, loop := l.loop(l.unit.loops[x], x.LoopHead, plan)
	if !loop.broken {
		l.jump()
	}
	l.afterLoop(loop)
	return l.get(loop.value)
}

func (l *lowerer) forLoop(x *syntax.For) {
	s, info := l.sequence(x.Iter), l.unit.loops[x]
	item := s.item
	s.item = func(i *ir.Value) value {
		defer l.at(x.Pattern.Span().To(x.Iter.Span()))()
		l.bind(x.Pattern, item(i))
		return unitValue()
	}
	_, loop := l.loop(info, x.LoopHead, l.over(s, info.stops || s.stops, l.limit(x.LoopHead), func(value) { l.expr(x.Body) }))
	l.afterLoop(loop)
}

// over plans a loop over a sequence. Only one that nothing stops is counted.
func (l *lowerer) over(s sequence, stops bool, limit *ir.Value, body func(item value)) loopPlan {
	plan := loopPlan{op: ir.OpFor, first: s.lo, second: s.hi, reverse: s.reverse}
	if stops {
		s = l.fromZero(s)
		plan = loopPlan{op: ir.OpLoop, first: s.hi, second: l.b.Binary(ir.OpGt, s.hi, s.lo), limit: limit}
		plan.again = func(trip *ir.Value) *ir.Value { return l.b.Binary(ir.OpLt, l.plus(trip, ir.Index(1)), s.hi) }
		if limit != nil {
			plan.first = limit
		} else if s.endless {
			plan.first = ir.Index(ir.NoBound)
		}
	} else if limit != nil {
		l.checkLimit(l.b.Binary(ir.OpLe, l.trips(s.lo, s.hi), limit), limit)
	}
	plan.state, plan.body = s.state, func(i *ir.Value) { body(s.item(i)) }
	return plan
}

// continueUnless, breakUnless and leaveLoop jump within the innermost loop.
func (l *lowerer) continueUnless(cond *ir.Value) { l.unless(cond, l.jump) }
func (l *lowerer) breakUnless(cond *ir.Value)    { l.unless(cond, l.leaveLoop) }

func (l *lowerer) leaveLoop() {
	l.raise(l.flow.loops[len(l.flow.loops)-1].stop)
	l.jump()
}

func (l *lowerer) unless(cond *ir.Value, jump func()) {
	in := l.openIf(cond)
	l.guardWith(in, l.region(in.Blocks[1], jump), 0)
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
