package decompile

import (
	"context"
	"slices"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// WriteJVP is Write for forward mode. It gives a #[jvp] rule: the linearize stage, with its callees inlined.
func WriteJVP(ctx context.Context, f *ir.Func, workspace Workspace, options ad.Options) (string, error) {
	w := newWriter(ctx, workspace, options, false)
	w.root = workspace.Signature(f)
	w.otherView = ":ir jvp(" + w.root.Name + ") linearize shows it as IR"
	p := w.newPair(f, w.root)

	holder := &ir.Builder{Block: &ir.Block{}, Span: f.Span}
	args := lists.Map(slices.Concat(ir.TypesOf(f.Params()), p.adjointTypes()), ir.Undef)
	in := holder.Emit(ir.OpJVP, args, slices.Concat(f.Results, floats(f.Results))...)
	in.Callee, in.Wrt = f, p.wrt
	d, err := ad.Explain(ctx, in, options)
	if err != nil {
		return "", err
	}
	rule, sig := w.jvpRule(d.Stages[0].Func, len(f.Params()), len(f.Results))
	w.items = slices.Insert(w.items, 0, func() string { return attribute("jvp", w.root) + "\n" + w.function(rule, sig) })
	return w.finish()
}

// jvpRule gives linear, which has tangents only for floats, the signature of a rule, which has them for whole values.
func (w *writer) jvpRule(linear *ir.Func, params, results int) (*ir.Func, *Signature) {
	sig := &Signature{
		Name: w.ruleName("jvp", w.root), Params: slices.Clone(w.root.Params),
		Result: shapeOfAll([]*ir.Shape{w.root.Result, w.root.Result}), ResultType: "(" + w.root.ResultType + ", " + w.root.ResultType + ")",
	}
	rule, l := ir.NewFunc("", linear.Span), w.newFlattener(false)
	l.Params(rule.Body, linear.Params()[:params])
	tangents := linear.Params()[params:]
	for _, param := range w.root.Params {
		if !param.isDifferentiable() {
			continue
		}
		sig.Params = append(sig.Params, Param{Name: identifier("∂" + param.Name), Shape: param.Shape, Type: param.Type})
		for _, t := range param.Shape.Leaves() {
			if dx := rule.Body.AddParam(t, ""); t.HasFloats() {
				l.Values[tangents[0]], tangents = dx.Like(tangents[0]), tangents[1:]
			}
		}
	}
	yields := l.splice(rule.Body, linear.Body)
	if ys := yields[:results]; w.err == nil {
		rule.Return(slices.Concat(ys, fillDerivative(&ir.Builder{Block: rule.Body}, w.root.Result, ys, yields[results:]))...)
	}
	return rule, sig
}
