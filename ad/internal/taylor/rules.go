package taylor

// A function's derivative rule is a differential equation for its series. If y = f(x), then
//
//	t·y′(t) = rule(x(t), t·x′(t))       for exp, the rule is y * dx
//
// Coefficient k of the left side is k·yₖ. On the right the tangent t·x′ has no constant
// term, and the rule is linear in it, so there coefficient k needs the other values only
// up to order k - 1. If the rule does not use y, one run of it on series gives all of y.
// If it does, each run gives one more coefficient, from those before.
//
// Each of those runs would redo the products of the last, for n³ steps in all. So they keep
// what they have found in a memo, and only extend it. A run takes the same path every
// time, so a cursor that counts the operations finds each one's row in the memo.

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/dataflow"
	"github.com/adrepl/adrepl/ad/internal/shadow"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

func goesByRule(in *ir.Instr) bool {
	return in.Op == ir.OpCall && in.Callee.Rules != nil && !in.TakesTape()
}

// callByRule computes the results of a call, and hands them to its recurrence.
func (t *transformer) callByRule(w *shadow.Walker, b *ir.Builder, in *ir.Instr, inRule bool) {
	call := ruledCall{f: in.Callee, wrt: lists.Map(in.Args, w.IsLive), fixed: make([]*ir.Value, len(in.Args))}
	for i, arg := range in.Args {
		// So x ** 2 gets the rule 2 * x * dx. Within a rule this might go on without end.
		if arg.IsConst() && arg.Type == ir.I64.Type() && in.Callee.Builtin && !inRule {
			call.fixed[i] = arg
		}
	}
	out := w.Copy(b, in)
	args, values := slices.Clone(out.Args), slices.Clone(out.Results)
	t.valueByRule(b, out, call, inRule)

	series := lists.Map(lists.Pick(in.Args, call.wrt), w.Shadow)
	results := b.Call(t.recurrence(b.Span, call, len(w.State) > 0), slices.Concat(args, values, w.Given, series, w.State)...).Results
	results[0].Def.Bounded = true
	floats := lists.Filter(in.Results, hasFloats)
	for k, v := range floats {
		w.Bind(v, results[k])
	}
	w.State = results[len(floats):]
}

// A ruledCall is a call of a function with a rule.
type ruledCall struct {
	f     *ir.Func
	wrt   []bool      // the arguments that vary
	fixed []*ir.Value // the integer arguments that are constants, and nil for the others
}

// valueByRule makes the call out get its results from the rule, as forward mode does.
// A built-in's rule gives the number that the built-in does.
func (t *transformer) valueByRule(b *ir.Builder, out *ir.Instr, call ruledCall, quietly bool) {
	if call.f.Builtin && !slices.ContainsFunc(call.f.Results, ir.Type.IsArray) {
		return
	}
	if rule := t.linearize(b.Span, call); rule != nil {
		if quietly {
			rule = t.quiet(rule)
		}
		out.Callee, out.Args = rule, slices.Concat(out.Args, standIns(lists.Pick(out.Args, call.wrt)))
		for _, tangent := range rule.Results[len(out.Results):] {
			out.AddResult(tangent)
		}
	}
}

// standIns are values for the tangents of args, of which only the shapes matter.
func standIns(args []*ir.Value) []*ir.Value {
	return lists.Map(args, func(x *ir.Value) *ir.Value {
		if x.IsArray() {
			return x
		}
		return ir.Zero(x.Type)
	})
}

func hasFloats(v *ir.Value) bool { return v.Type.HasFloats() }

// linearize gives nil after an error.
func (t *transformer) linearize(site ir.Span, call ruledCall) *ir.Func {
	if t.err != nil {
		return nil
	}
	rule, err := t.calculus.Linearize(call.f, call.fixed, call.wrt)
	if err != nil {
		t.fail(site, err)
		return nil
	}
	return rule
}

type recurrenceKey struct {
	f        *ir.Func
	variant  string
	stepwise bool
}

// recurrence gives the function from the arguments of a call, its results, the order and the series
// of the arguments to the series of the results. A stepwise one also takes and gives a memo and a cursor.
func (t *transformer) recurrence(site ir.Span, call ruledCall, stepwise bool) *ir.Func {
	key := recurrenceKey{call.f, lists.Key(call.wrt), stepwise}
	for i, c := range call.fixed {
		if c != nil {
			key.variant += fmt.Sprint(";", i, c.Bits)
		}
	}
	if known := t.recurrences[key]; known != nil {
		return known
	}
	r := newRecurrence(t, call, stepwise)
	t.recurrences[key] = r.f
	if r.system = t.newSystem(site, call); t.err != nil {
		return r.f
	}

	b := &ir.Builder{Block: r.f.Body, Span: site}
	switch {
	case stepwise:
		r.f.Body.Yield = r.step(b)
	case r.system.usesResults():
		r.f.Body.Yield = r.stepByStep(b, t.recurrence(site, call, true))
	default:
		r.f.Body.Yield = r.unlessConstant(b, r.blank, func(b *ir.Builder) []*ir.Value {
			values := r.system.values(b, r.args, r.values)
			return r.solve(b, t.rule, values, lists.Map(lists.Filter(values, hasFloats), blankSeries), nil)[:len(r.blank)]
		})
	}
	return r.f
}

// A recurrence is such a function while it is written.
type recurrence struct {
	*transformer
	f      *ir.Func
	call   ruledCall
	system *system

	args, values, series, state []*ir.Value
	order                       *ir.Value
	blank                       []*ir.Value // the series of the results, if no argument varies
}

func newRecurrence(t *transformer, call ruledCall, stepwise bool) *recurrence {
	r := &recurrence{transformer: t, f: ir.NewFunc(call.f.Name+".series", call.f.Span), call: call}
	param := func(v *ir.Value) *ir.Value { return r.f.Body.AddParam(v.Type, v.Name) }
	r.args = lists.Map(call.f.Params(), param)
	r.values = lists.Map(call.f.Results, func(t ir.Type) *ir.Value { return r.f.Body.AddParam(t, "value") })
	r.order = param(t.rule.Given[0])
	r.series = lists.Map(lists.Pick(r.args, call.wrt), func(x *ir.Value) *ir.Value { return r.f.Body.AddParam(blankSeries(x).Type, x.Name+seriesSuffix) })
	r.blank = lists.Map(lists.Filter(r.values, hasFloats), blankSeries)
	if stepwise {
		r.f.Name, r.state = call.f.Name+".step", lists.Map(t.resumedRule.State, param)
	}
	r.f.Results = ir.TypesOf(slices.Concat(r.blank, r.state))
	return r
}

// solve runs the rule once. Given the series of its unknowns to one order less, it gives them to the order, and then the state.
func (r *recurrence) solve(b *ir.Builder, pass *shadow.Pass, values, known, state []*ir.Value) []*ir.Value {
	tangents := lists.Map(r.series, func(x *ir.Value) *ir.Value { return eachSeries(b, x, r.differentiate) })
	at, lower := r.system.live, b.Binary(ir.OpSub, r.order, ir.Index(1))
	live := lists.Pick(shadow.LiveParams(at), lists.Map(r.system.marks(), func(m dataflow.Marks) bool { return m != 0 }))
	series := lists.Pick(slices.Concat(r.series, tangents, known), live)
	run := b.Call(pass.Func(at), slices.Concat(r.args, standIns(lists.Pick(r.args, r.call.wrt)), values, lists.Of(lower), series, state)...)
	run.Bounded = true

	slopes, state := run.Results[len(known):2*len(known)], run.Results[2*len(known):]
	integrate := func(b *ir.Builder, dy *ir.Value) *ir.Value { return r.integrate(b, dy, r.order) }
	return slices.Concat(lists.Map(slopes, func(dy *ir.Value) *ir.Value { return eachSeries(b, dy, integrate) }), state)
}

// stepByStep finds the series by one step for each order, starting from an empty memo.
func (r *recurrence) stepByStep(b *ir.Builder, step *ir.Func) []*ir.Value {
	n := len(r.blank)
	starts := append(slices.Clone(r.blank), ir.Zero(r.resumedRule.State[0].Type))
	return build.Count(b, b.Binary(ir.OpAdd, r.order, ir.Index(1)), starts, func(b *ir.Builder, order *ir.Value, carries []*ir.Value) []*ir.Value {
		order.Name, carries[n].Name = "k", "memo"
		return b.Call(step, slices.Concat(r.args, r.values, lists.Of(order), r.series, lists.Of(carries[n], ir.Index(0)))...).Results[: n+1 : n+1]
	})[:n:n]
}

// step adds one coefficient. It is run at order 0 first, and then at each order in turn. Its rows
// of the memo are the series of its unknowns, and one that says where the rows of its rule start.
func (r *recurrence) step(b *ir.Builder) []*ir.Value {
	memo, cursor := r.state[0], r.state[1]
	values := r.system.values(b, r.args, r.values)
	floats := lists.Filter(values, hasFloats)
	known, next := r.recall(b, floats, memo, cursor)

	// The first run of the rule is at order 0. That starts no other rule, so its rows lie together, at the end.
	start := build.Unless(b, b.Binary(ir.OpEq, r.order, ir.Index(1)), b.Len(memo), func(b *ir.Builder) *ir.Value {
		return b.Value(ir.OpCast, ir.I64.Type(), r.arrays.Read(b, memo, next, ir.Index(0)))
	})
	start.Name = "start"
	found := r.unlessConstant(b, append(slices.Clone(known), memo), func(b *ir.Builder) []*ir.Value {
		return r.solve(b, r.resumedRule, values, known, lists.Of(memo, start))[:len(known)+1]
	})

	memo = r.keep(b, floats, found, found[len(known)], cursor)
	memo = r.arrays.Write(b, memo, lists.Of(next), b.Value(ir.OpArray, memo.Type.At(1), inF64(b, start)))
	return slices.Concat(found[:len(r.blank)], lists.Of(memo, b.Binary(ir.OpAdd, next, ir.Index(1))))
}

// unlessConstant is otherwise if the order is 0 or no argument has a series. That ends a chain of rules.
func (r *recurrence) unlessConstant(b *ir.Builder, otherwise []*ir.Value, then func(*ir.Builder) []*ir.Value) []*ir.Value {
	length := b.Len(r.series[0])
	for _, series := range r.series[1:] {
		length = b.Binary(ir.OpAdd, length, b.Len(series))
	}
	varies := b.Binary(ir.OpAnd, b.Binary(ir.OpGt, r.order, ir.Index(0)), b.Binary(ir.OpGt, length, ir.Index(0)))
	return b.If(varies, then, build.Just(otherwise...)).Results
}

// recall reads the series of each float in values from the memo, and gives the cursor after them.
func (r *recurrence) recall(b *ir.Builder, values []*ir.Value, memo, cursor *ir.Value) ([]*ir.Value, *ir.Value) {
	series := lists.Map(values, func(v *ir.Value) *ir.Value {
		state := build.Each(b, v, lists.Of(blankSeries(v), cursor), func(b *ir.Builder, _ *ir.Value, path, state []*ir.Value) []*ir.Value {
			return lists.Of(r.arrays.Write(b, state[0], path, r.arrays.Read(b, memo, state[1])), b.Binary(ir.OpAdd, state[1], ir.Index(1)))
		})
		cursor = state[1]
		return state[0]
	})
	return series, cursor
}

// keep writes what recall reads.
func (r *recurrence) keep(b *ir.Builder, values, series []*ir.Value, memo, cursor *ir.Value) *ir.Value {
	state := lists.Of(memo, cursor)
	for k, v := range values {
		state = build.Each(b, v, state, func(b *ir.Builder, _ *ir.Value, path, state []*ir.Value) []*ir.Value {
			return r.remember(b, state, r.arrays.Read(b, series[k], path...))
		})
	}
	return state[0]
}

// remember writes a row at the cursor, and moves on.
func (t *transformer) remember(b *ir.Builder, state []*ir.Value, row *ir.Value) []*ir.Value {
	return lists.Of(t.arrays.Write(b, state[0], state[1:], row), b.Binary(ir.OpAdd, state[1], ir.Index(1)))
}

// resume lets an operation extend what it found in the last run, if there is a memo.
func (t *transformer) resume(w *shadow.Walker, b *ir.Builder, extend func(known *ir.Value) *ir.Value) *ir.Value {
	if len(w.State) == 0 {
		return extend(ir.Zero(ir.F64.Type().Array()))
	}
	longer := extend(t.arrays.Read(b, w.State[0], w.State[1]))
	w.State = t.remember(b, w.State, longer)
	return longer
}

func memoState() []*ir.Value {
	return lists.Of(&ir.Value{Type: ir.Type{Kind: ir.F64, Rank: 2}, Name: "memo"}, &ir.Value{Type: ir.I64.Type(), Name: "cursor"})
}

// eachSeries applies f to a series, or to each in an array of them.
func eachSeries(b *ir.Builder, series *ir.Value, f func(*ir.Builder, *ir.Value) *ir.Value) *ir.Value {
	if series.Type.Rank == 1 {
		return f(b, series)
	}
	return shadow.Tabulate(b, b.Len(series), series.Type, func(b *ir.Builder, i *ir.Value) *ir.Value { return eachSeries(b, build.Get(b, series, i), f) })
}
