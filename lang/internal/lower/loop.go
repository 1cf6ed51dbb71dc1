package lower

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
)

// An openLoop is a loop whose body is being lowered.
type openLoop struct {
	info   *program.LoopInfo
	stop   *program.Variable // this trip is the last
	escape *program.Variable // and the jump goes on past the loop
	value  *program.Variable // what break gave
	broken bool
}

// A loopPlan is what tells the kinds of loop apart.
type loopPlan struct {
	op            ir.Op
	first, second *ir.Value // lo and hi, or the bound and whether to start
	limit         *ir.Value // max_iters, if each trip must check it
	reverse       bool
	state         []*program.Variable // what it carries, beside the variables that its body assigns to
	body          func(counter *ir.Value)
	again         func(counter *ir.Value) *ir.Value // whether to go on, unless stopped; nil for always
}

func (l *Lowerer) loop(info *program.LoopInfo, head syntax.LoopHead, plan loopPlan) (*ir.Instr, *openLoop) {
	loop := &openLoop{info: info, stop: l.flag("stop"), escape: l.flag("left"), value: l.temporary("")}
	snapshots := l.snapshots(head)
	in := l.B.Emit(plan.op, []*ir.Value{plan.first, plan.second})
	in.Snapshots, in.Reverse = snapshots, plan.reverse
	in.Bounded = l.World.IsPrelude() || l.owner != nil && l.owner.IsStandard() || program.AttrOf(head.Attrs, "max_iters") != nil
	block := in.AddBlock()
	counter, again := block.AddParam(ir.I64.Type(), ""), l.temporary("")
	var carried []change
	carries := map[*program.Variable]bool{}
	for _, v := range slices.Concat(info.Carried, plan.state) {
		if t := l.Get(v).Type; t != nil && !carries[v] { // else it is a global that stays in memory
			carries[v] = true
			carried = append(carried, change{v, parameter(block, t, v.Name)})
		}
	}

	l.openLoops = append(l.openLoops, loop)
	trip := l.region(block, func() {
		l.replay(carried)
		if plan.limit != nil {
			l.checkLimit(l.B.Binary(ir.OpLt, counter, plan.limit), plan.limit)
		}
		l.replay(l.region(block, func() { plan.body(counter) }).changes)
		if plan.op == ir.OpLoop {
			l.Set(again, Leaf(l.goOn(l.Get(loop.stop).Only(), counter, plan.again)))
		}
	})
	l.openLoops = l.openLoops[:len(l.openLoops)-1]

	// The flags and results of jumps come last. No trip reads them, since a jump that sets them ends the loop.
	var goOn []*ir.Value
	flags := map[*ir.Value]*ir.Value{} // from what is yielded to the result
	for _, c := range trip.changes {
		before := l.Get(c.v)
		switch {
		case c.v == again:
			goOn = c.value.Leaves
			continue
		case c.v == l.skip || c.v == loop.stop || c.value.Type == nil:
			continue
		case carries[c.v]:
			l.requireSameCode(before.Type, c.value.Type, "a loop")
		case c.v.IsFlag && flags[c.value.Only()] != nil:
			l.Set(c.v, Leaf(flags[c.value.Only()]))
			continue
		default:
			if before.Type == nil {
				before = Undefined(c.value.Type)
			}
			parameter(block, before.Type, c.v.Name)
		}
		in.Args, block.Yield = append(in.Args, before.Leaves...), append(block.Yield, c.value.Leaves...)
		l.Set(c.v, Value{before.Type, lists.Map(before.Type.Leaves(), in.AddResult)}.Named(c.v.Name))
		if c.v.IsFlag {
			flags[c.value.Only()] = l.Get(c.v).Only()
		}
	}
	if plan.op == ir.OpLoop {
		block.Yield = append(block.Yield, goOn...)
		in.AddResult(ir.I64.Type())
	}
	return in, loop
}

func (l *Lowerer) goOn(stop, counter *ir.Value, again func(*ir.Value) *ir.Value) *ir.Value {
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
	return l.Branch(stop, func() Value { return Leaf(ir.BoolConst(false)) }, func() Value { return Leaf(again(counter)) }).Only()
}

func (l *Lowerer) not(v *ir.Value) *ir.Value {
	if v.Def != nil && v.Def.Op == ir.OpNot {
		return v.Def.Args[0]
	}
	return l.B.Unary(ir.OpNot, v)
}

// afterLoop skips what follows if a jump went past the loop.
func (l *Lowerer) afterLoop(loop *openLoop) {
	if escaped := l.Get(loop.escape).Only(); !escaped.IsZero() {
		l.guardRest(escaped)
	}
}

func (l *Lowerer) snapshots(head syntax.LoopHead) int {
	attr := program.AttrOf(head.Attrs, "checkpoint")
	if attr == nil {
		return 0
	} else if attr.Arg == nil {
		return ir.AutoSnapshots
	}
	const most = 1 << 30
	k := l.integer(attr.Arg)
	if name, ok := attr.Arg.(*syntax.Name); ok && l.variableOf(name) == nil {
		if def := l.lookup(name.Name); def != nil && def.Literal != nil {
			l.Instance.DependOn(program.Topic{Def: def})
			k = def.Literal
		}
	}
	if !k.IsConst() || k.Int() < 1 {
		fault.At(attr.Arg.Span(), "write a number, as in #[checkpoint(8)]", "the number of snapshots must be at least 1, and a literal or a constant that is one")
	}
	return int(min(k.Int(), most))
}

// limit is the argument of #[max_iters], or nil.
func (l *Lowerer) limit(head syntax.LoopHead) *ir.Value {
	attr := program.AttrOf(head.Attrs, "max_iters")
	if attr == nil {
		return nil
	}
	n := l.integer(attr.Arg)
	if n.IsConst() && n.Int() < 0 {
		fault.At(attr.Arg.Span(), "write the most trips that the loop may take", "max_iters cannot be negative")
	}
	return n
}

func (l *Lowerer) checkLimit(within, limit *ir.Value) {
	l.B.Assert(within, "this loop has gone past its #[max_iters({})]", "raise max_iters, or check that the loop ends", limit)
}

func (l *Lowerer) unbounded(head syntax.LoopHead) loopPlan {
	plan := loopPlan{op: ir.OpLoop, first: ir.Index(ir.NoBound), second: ir.BoolConst(true), limit: l.limit(head)}
	if plan.limit != nil {
		plan.first = plan.limit
	}
	return plan
}

func (l *Lowerer) while(x *syntax.While) {
	plan := l.unbounded(x.LoopHead)
	test := func(*ir.Value) *ir.Value { return l.Expr(x.Cond).Only() }
	plan.body = func(*ir.Value) { l.Expr(x.Body) }
	if l.Loops[x].TestInBody {
		limit := plan.limit
		if plan.limit = nil; limit != nil {
			plan.first = l.Plus(limit, ir.Index(1)) // the last trip only tests
		}
		plan.body = func(trip *ir.Value) {
			l.breakUnless(test(nil))
			if limit != nil {
				l.checkLimit(l.B.Binary(ir.OpLt, trip, limit), limit)
			}
			l.Expr(x.Body)
		}
	} else if !check.IsForever(x) {
		plan.second, plan.again = test(nil), test
	}
	_, loop := l.loop(l.Loops[x], x.LoopHead, plan)
	if check.IsForever(x) && !loop.broken {
		l.jump()
	}
	l.afterLoop(loop)
}

func (l *Lowerer) endless(x *syntax.Loop) Value {
	plan := l.unbounded(x.LoopHead)
	plan.body = func(*ir.Value) { l.Expr(x.Body) }
	_, loop := l.loop(l.Loops[x], x.LoopHead, plan)
	if !loop.broken {
		l.jump()
	}
	l.afterLoop(loop)
	return l.Get(loop.value)
}

func (l *Lowerer) forLoop(x *syntax.For) {
	s, info := l.sequence(x.Iter), l.Loops[x]
	item := s.item
	s.item = func(i *ir.Value) Value {
		defer l.at(x.Pattern.Span().To(x.Iter.Span()))()
		l.bind(x.Pattern, item(i))
		return UnitValue()
	}
	_, loop := l.loop(info, x.LoopHead, l.over(s, info.Stops || s.stops, l.limit(x.LoopHead), func(Value) { l.Expr(x.Body) }))
	l.afterLoop(loop)
}

// over plans a loop over a sequence. Only one that nothing stops is counted.
func (l *Lowerer) over(s sequence, stops bool, limit *ir.Value, body func(item Value)) loopPlan {
	plan := loopPlan{op: ir.OpFor, first: s.lo, second: s.hi, reverse: s.reverse}
	if stops {
		s = l.fromZero(s)
		plan = loopPlan{op: ir.OpLoop, first: s.hi, second: l.B.Binary(ir.OpGt, s.hi, s.lo), limit: limit}
		plan.again = func(trip *ir.Value) *ir.Value { return l.B.Binary(ir.OpLt, l.Plus(trip, ir.Index(1)), s.hi) }
		if limit != nil {
			plan.first = limit
		} else if s.endless {
			plan.first = ir.Index(ir.NoBound)
		}
	} else if limit != nil {
		l.checkLimit(l.B.Binary(ir.OpLe, l.trips(s.lo, s.hi), limit), limit)
	}
	plan.state, plan.body = s.state, func(i *ir.Value) { body(s.item(i)) }
	return plan
}

// continueUnless, breakUnless and leaveLoop jump within the innermost loop.
func (l *Lowerer) continueUnless(cond *ir.Value) { l.unless(cond, l.jump) }

func (l *Lowerer) breakUnless(cond *ir.Value) { l.unless(cond, l.leaveLoop) }

func (l *Lowerer) leaveLoop() {
	l.raise(l.openLoops[len(l.openLoops)-1].stop)
	l.jump()
}

func (l *Lowerer) unless(cond *ir.Value, jump func()) {
	in := l.openIf(cond)
	l.guardWith(in, l.region(in.Blocks[1], jump), 0)
}

// Plus and minus do the compiler's own index arithmetic, without the obvious waste.
func (l *Lowerer) Plus(a, b *ir.Value) *ir.Value {
	switch {
	case a.IsConst() && b.IsConst():
		return ir.IntConst(ir.I64, a.Int()+b.Int())
	case a.IsZero():
		return b
	case b.IsZero():
		return a
	}
	return l.B.Binary(ir.OpAdd, a, b)
}

func (l *Lowerer) Minus(a, b *ir.Value) *ir.Value {
	switch {
	case a.IsConst() && b.IsConst():
		return ir.IntConst(ir.I64, a.Int()-b.Int())
	case b.IsZero():
		return a
	}
	return l.B.Binary(ir.OpSub, a, b)
}

// Count emits a loop of the compiler's own, for 0 ≤ i < n. Its body cannot jump.
func (l *Lowerer) Count(n *ir.Value, carries []*ir.Value, body func(i *ir.Value, carries []*ir.Value) []*ir.Value) []*ir.Value {
	outer := l.B.Block
	in := l.B.For(ir.Index(0), n, carries, func(b *ir.Builder, i *ir.Value, carries []*ir.Value) []*ir.Value {
		l.B.Block = b.Block
		return body(i, carries)
	})
	l.B.Block, in.Bounded = outer, true
	return slices.Clone(in.Results)
}

// WithoutHoles makes the user's text fit for the message of an assertion, in which {} has a meaning.
func WithoutHoles(text string) string { return strings.ReplaceAll(text, "{}", "{ }") }
