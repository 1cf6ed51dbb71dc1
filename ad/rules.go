package ad

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// A rule gives a function's derivative in place of its body. A #[jvp] rule is tangent
// code already, so linearization only has to put it in:
//
//	y = sin(x)   =>   y = sin(x);  dy = cos(x) * dx
//
// A reverse rule is the transpose of tangent code that nobody has written. So the
// tangent is a placeholder, the instruction linear, which transposition replaces with the rule.
// The built-ins' rules, in the prelude, come this way like any user's.

// callRule linearizes a call through the rule that the analysis chose (rules_choice.go).
func (l *linearizer) callRule(b *ir.Builder, in *ir.Instr, m *method) {
	switch m.kind {
	case byLinearRule:
		l.linearRule(b, in, m)
	case byOpaqueRule:
		l.opaqueRule(b, in, m)
	case byVJPRule, byTapedRule:
		l.reverseRule(b, in, m)
	default:
		l.all.d.fail(blame(m.fault, b.Span.Or(l.site)))
		l.copy(b, in)
		return
	}
	l.all.d.warnings.addAll(summaryOf(m.rule).warnings)
	l.all.d.expander.checkRuleValues(b, m, l.primal.List(in.Results))
}

// linearRule takes the tangent of a #[jvp] rule along its tangents: see lookIntoRule.
func (l *linearizer) linearRule(b *ir.Builder, in *ir.Instr, m *method) {
	rule, xs := l.activity.callee(in), l.primal.List(in.Args)
	args := slices.Concat(xs, standIns(b, xs, m))
	var tangents []*ir.Value
	for _, i := range lists.Pick(m.argOf, rule.tangentParams()) {
		tangents = append(tangents, l.tangentsOf(in.Args[i:i+1])...)
	}
	emit := l.callLinearized
	if rule.function().Builtin && !slices.ContainsFunc(xs, (*ir.Value).IsArray) {
		emit = l.inlineLinearized
	}
	results, dys := emit(b, rule, args, tangents)
	ys := results[:len(in.Results)]
	if !rule.function().Builtin {
		checkRuleTangents(b, m.rule, results[len(ys):], ys)
	}
	l.bind(b, in.Results, ys)
	l.bindTangents(b, lists.Filter(in.Results, l.isActive), dys)
}

// standIns are what a linear rule gets for the tangents of xs. Only their shapes matter, so
// an array stands in for itself: zeros would cost O(n), even if the rule reads one element.
func standIns(b *ir.Builder, xs []*ir.Value, m *method) []*ir.Value {
	return lists.Map(lists.Pick(xs, m.rules.Wrt), func(x *ir.Value) *ir.Value {
		if x.IsArray() {
			return b.Unary(ir.OpDetach, x)
		}
		return ir.Zero(x.Type)
	})
}

// inlineLinearized is callLinearized without the call, so that sin(x) is followed by dx * cos(x).
func (l *linearizer) inlineLinearized(b *ir.Builder, rule activity, args, tangents []*ir.Value) (ys, dys []*ir.Value) {
	inner := *l
	inner.activity, inner.inPlaceOf = rule, b.Origin
	inner.primal, inner.tangents = ir.NewCopier(), map[*ir.Value]*ir.Value{}
	inner.primal.Bind(rule.function().Params(), args)
	for i, param := range lists.Pick(rule.function().Params(), rule.tangentParams()) {
		if !tangents[i].IsConst() {
			inner.tangents[param] = tangents[i]
		}
	}
	return inner.block(b.Block, rule.function().Body), inner.tangentsOf(lists.Pick(rule.function().Body.Yield, rule.results()))
}

// opaqueRule calls a #[jvp] rule as it is written.
func (l *linearizer) opaqueRule(b *ir.Builder, in *ir.Instr, m *method) {
	xs, t := l.primal.List(in.Args), tangentBuilder(b)
	dxs := fitAll(t, l.tangentsOf(lists.Pick(in.Args, m.rules.Wrt)), lists.Pick(xs, m.rules.Wrt))
	results := l.all.d.expander.callOpaqueRule(b, m.rule, xs, dxs, len(in.Results))
	ys, dys := results[:len(in.Results)], results[len(in.Results):]
	checkRuleTangents(b, m.rule, dys, ys)
	l.bind(b, in.Results, ys)
	l.bindTangents(b, lists.Filter(in.Results, hasFloats), sparseAll(t, dys))
}

func checkRuleTangents(b *ir.Builder, rule *ir.Func, dys, ys []*ir.Value) {
	checkShapes(b, dys, lists.Filter(ys, hasFloats), fmt.Sprintf("the tangent that %s returns must have the shape of the value", rule.Name))
}

// reverseRule linearizes a call whose tangent is known only by its transpose. The
// tangent is one linear instruction, which never runs: transposition will replace
// it with a call of the rule.
func (l *linearizer) reverseRule(b *ir.Builder, in *ir.Instr, m *method) {
	xs := l.primal.List(in.Args)
	var frames []*ir.Value
	if m.kind == byVJPRule {
		l.copy(b, in)
	} else {
		frames = []*ir.Value{l.frames}
		l.bind(b, in.Results, callForwardHalf(b, m, l.frames, xs))
	}
	ys := l.primal.List(in.Results)
	active := l.mask(in.Args)
	transposed := l.all.d.expander.ruleTranspose(b.Span, m, xs, ys, active, l.mask(in.Results))
	l.emitLinear(b, transposed, slices.Concat(xs, ys, frames), lists.Pick(in.Args, active), lists.Filter(in.Results, l.isActive))
}

// callForwardHalf opens a frame on the tape, for the half to push to.
func callForwardHalf(b *ir.Builder, m *method, frames *ir.Value, xs []*ir.Value) []*ir.Value {
	b.Emit(ir.OpPush, lists.Of(frames, ir.Index(ir.FrameBottom))).Slot = &ir.Slot{InFrame: true}
	return b.Call(m.rule, slices.Concat(lists.Of(frames), xs)...).Results
}

// emitLinear gives outputs the tangents that come from those of inputs, by the map with the given transpose.
func (l *linearizer) emitLinear(b *ir.Builder, transposed *ir.Func, primals, inputs, outputs []*ir.Value) {
	out := tangentBuilder(b).Emit(ir.OpLinear, slices.Concat(primals, l.tangentsOf(inputs)))
	out.Callee, out.Primals = transposed, len(primals)
	l.addTangentResults(out, outputs)
}

// ruleTranspose wraps a reverse rule as the transpose of a linear instruction. It
// fills in the zeros, and checks what the rule gives back. It is inlined, so only
// the primal values that it uses are saved.
func (e expander) ruleTranspose(span ir.Span, m *method, args, results []*ir.Value, activeArgs, activeResults []bool) *ir.Func {
	rule := *m.reverseHalf()
	f := ir.NewFunc(rule.Name, span)
	f.Wrapper = true
	b := &ir.Builder{Block: f.Body, Span: span, Role: ir.Adjoint}
	param := func(v *ir.Value) *ir.Value { return f.Body.AddParam(v.Type, v.Name) }
	xs, ys := lists.Map(args, param), lists.Map(results, param)
	given := xs
	if m.kind == byTapedRule {
		given = []*ir.Value{f.Body.AddParam(ir.Tape.Type(), "frames")}
	}
	var seeds []*ir.Value
	for k, y := range ys {
		if activeResults[k] {
			seeds = append(seeds, f.Body.AddParam(y.Type.Tangent(), "∂"+y.Name))
		} else if hasFloats(y) {
			seeds = append(seeds, orZero(nil, y.Type))
		}
	}
	adjoints := e.callOpaqueRule(b, rule, given, fitAll(b, seeds, lists.Filter(ys, hasFloats)), 0)
	b.Span = rule.Span.Or(span)
	if m.kind == byTapedRule {
		tag := b.Emit(ir.OpPop, given, ir.I64.Type())
		tag.Slot = &ir.Slot{InFrame: true}
		b.Assert(b.Binary(ir.OpEq, tag.Result(), ir.Index(ir.FrameBottom)),
			fmt.Sprintf("%s pops less than %s pushed", rule.Name, m.rule.Name), "pop every value that was pushed, last first")
	}
	wanted := lists.Pick(activeArgs, m.rules.Wrt)
	adjoints = lists.Pick(adjoints, wanted)
	checkShapes(b, adjoints, lists.Pick(xs, activeArgs), fmt.Sprintf("what %s returns must have the shape of the argument", rule.Name))
	f.Return(sparseAll(b, adjoints)...)
	return f
}
