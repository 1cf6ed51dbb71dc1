package ad

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// callRule linearizes a call through a rule of its callee. The built-ins' rules,
// in the prelude, come this way like any user's.
func (l *linearizer) callRule(b *ir.Builder, in *ir.Instr, m *method) {
	switch m.kind {
	case byLinearRule:
		l.linearRule(b, in, m)
	case byOpaqueRule:
		l.opaqueRule(b, in, m)
	case byVJPRule, byTapedRule:
		l.reverseRule(b, in, m)
	default:
		l.all.fail(blame(m.fault, b.Span.Or(l.site)))
		l.copy(b, in)
	}
}

// linearRule takes the tangent of a #[jvp] rule along its tangents: see lookIntoRule.
func (l *linearizer) linearRule(b *ir.Builder, in *ir.Instr, m *method) {
	rule, xs := l.callees[in], l.primal.List(in.Args)
	standIns := apply(pick(xs, m.rules.Wrt), func(x *ir.Value) *ir.Value { return standIn(b, x) })
	var tangents []*ir.Value
	for _, i := range pick(m.argOf, rule.tangentParams()) {
		tangents = append(tangents, l.tangentsOf(in.Args[i:i+1])...)
	}
	emit := l.callLinearized
	if rule.f.Builtin && !slices.ContainsFunc(xs, (*ir.Value).IsArray) {
		emit = l.inlineLinearized
	}
	results, dys := emit(b, rule, slices.Concat(xs, standIns), tangents)
	ys := results[:len(in.Results)]
	if !rule.f.Builtin {
		checkRuleTangents(b, m.rule, results[len(ys):], ys)
	}
	l.bind(b, in.Results, ys)
	l.bindTangents(b, filter(in.Results, l.isActive), dys)
}

// standIn is what a linear rule gets for the tangent of x. Only its shape matters, so
// an array stands in for itself: zeros would cost O(n), even if the rule reads one element.
func standIn(b *ir.Builder, x *ir.Value) *ir.Value {
	if x.IsArray() {
		return b.Unary(ir.OpDetach, x)
	}
	return ir.Zero(x.Type)
}

// inlineLinearized is callLinearized without the call, so that sin(x) is followed by dx * cos(x).
func (l *linearizer) inlineLinearized(b *ir.Builder, rule *activity, args, tangents []*ir.Value) (ys, dys []*ir.Value) {
	inner := *l
	inner.activity, inner.inPlaceOf = rule, b.Origin
	inner.primal, inner.tangents = ir.NewCopier(), map[*ir.Value]*ir.Value{}
	inner.primal.Bind(rule.f.Params(), args)
	for i, param := range pick(rule.f.Params(), rule.tangentParams()) {
		if !tangents[i].IsConst() {
			inner.tangents[param] = tangents[i]
		}
	}
	return inner.block(b.Block, rule.f.Body), inner.tangentsOf(pick(rule.f.Body.Yield, rule.results))
}

// opaqueRule calls a #[jvp] rule as it is written.
func (l *linearizer) opaqueRule(b *ir.Builder, in *ir.Instr, m *method) {
	xs, t := l.primal.List(in.Args), tangentBuilder(b)
	dxs := fitAll(t, l.tangentsOf(pick(in.Args, m.rules.Wrt)), pick(xs, m.rules.Wrt))
	results := b.Call(m.rule, slices.Concat(xs, dxs)...).Results
	ys, dys := results[:len(in.Results)], results[len(in.Results):]
	checkRuleTangents(b, m.rule, dys, ys)
	l.bind(b, in.Results, ys)
	l.bindTangents(b, filter(in.Results, hasFloats), sparseAll(t, dys))
}

func checkRuleTangents(b *ir.Builder, rule *ir.Func, dys, ys []*ir.Value) {
	checkShapes(b, dys, filter(ys, hasFloats), fmt.Sprintf("the tangent that %s returns must have the shape of the value", rule.Name))
}

func hasFloats(v *ir.Value) bool { return v.Type.HasFloats() }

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
		b.Emit(ir.OpPush, []*ir.Value{l.frames, ir.Index(ir.FrameBottom)}).Slot = &ir.Slot{InFrame: true}
		l.bind(b, in.Results, b.Call(m.rule, slices.Concat(frames, xs)...).Results)
	}
	ys := l.primal.List(in.Results)
	active := l.mask(in.Args)
	transposed := ruleTranspose(b.Span, m, xs, ys, active, l.mask(in.Results))
	l.emitLinear(b, transposed, slices.Concat(xs, ys, frames), pick(in.Args, active), filter(in.Results, l.isActive))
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
func ruleTranspose(span ir.Span, m *method, args, results []*ir.Value, activeArgs, activeResults []bool) *ir.Func {
	rule := m.rule
	if m.kind == byTapedRule {
		rule = m.back
	}
	f := ir.NewFunc(rule.Name, span)
	f.Wrapper = true
	b := &ir.Builder{Block: f.Body, Span: span, Role: ir.Adjoint}
	param := func(v *ir.Value) *ir.Value { return f.Body.AddParam(v.Type, v.Name) }
	xs, ys := apply(args, param), apply(results, param)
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
	adjoints := b.Call(rule, slices.Concat(given, fitAll(b, seeds, filter(ys, hasFloats)))...).Results
	b.Span = rule.Span.Or(span)
	if m.kind == byTapedRule {
		tag := b.Emit(ir.OpPop, given, ir.I64.Type())
		tag.Slot = &ir.Slot{InFrame: true}
		b.Assert(b.Binary(ir.OpEq, tag.Result(), ir.Index(ir.FrameBottom)),
			fmt.Sprintf("%s pops less than %s pushed", rule.Name, m.rule.Name), "pop every value that was pushed, last first")
	}
	wanted := pick(activeArgs, m.rules.Wrt)
	adjoints = pick(adjoints, wanted)
	checkShapes(b, adjoints, pick(xs, activeArgs), fmt.Sprintf("what %s returns must have the shape of the argument", rule.Name))
	f.Return(sparseAll(b, adjoints)...)
	return f
}
