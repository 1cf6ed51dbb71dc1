package ad

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/linearity"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// A reverse rule gives Jᵀ w for any seed w, and forward mode wants J dx. If the rule is
// linear in w, then J is its transpose, and reverse mode can transpose anything linear:
//
//	rule:  dxs = w / (2 * root(a))    =>    its vjp in w, at the seed da:  dy = da / (2 * root(a))
//
// A Hessian is forward mode over reverse mode. Without this its outer derivative would
// go through the very body that the rule is there to replace.

// followReverseRule makes m, for a call of f in forward mode, agree with f's reverse rule, and warns where it may not.
func (e expander) followReverseRule(m *method, f *ir.Func, blind *ir.Error) {
	rule := cmp.Or(m.rules.VJP, m.rules.Reverse)
	if e.isExpanding(m.rules) {
		return // the rule itself takes forward derivatives of f
	}
	transposed, fault, err := e.transposedRule(f, m.rules)
	if fault != nil {
		at := fault.Span
		if at.Source != rule.Span.Source || at.Start < rule.Span.Start || at.End > rule.Span.End {
			at = rule.Span
		}
		m.warning = &ir.Error{
			Span: at,
			Message: fmt.Sprintf("the rule %s is not linear in dy, as far as its code shows, so higher derivatives through %s may depend on the modes that take them",
				rule.Name, f.Name),
			Help: "hessian and hvp use forward mode, which can follow a rule only where it scales with dy; grad(grad(f)) applies it at each order",
		}
	}
	switch {
	case m.kind != byBody: // the user has given a #[jvp] rule too
	case blind != nil:
		m.warning = &ir.Error{Span: rule.Span, Message: fmt.Sprintf("this higher derivative goes through the body of %s and not its rule %s: %s", f.Name, rule.Name, blind.Message), Help: blind.Help}
	case fault != nil:
		m.kind = byOpaqueRule
		m.rule, m.fault = e.probingRule(f, m.rules)
	default:
		m.kind, m.rule, m.fault = byOpaqueRule, transposed, err
	}
}

// forwardRuleShell starts a function with the parameters of a #[jvp] rule for f.
func forwardRuleShell(f *ir.Func, rules *ir.Rules, suffix string) (*ir.Func, *ir.Builder) {
	rule := cmp.Or(rules.VJP, rules.Reverse)
	return build.Func(rule.Name+suffix, rule.Span, slices.Concat(f.Params(), lists.Pick(f.Params(), rules.Wrt)))
}

// isExpanding reports whether we are inside the reverse rule among rules.
func (e expander) isExpanding(rules *ir.Rules) bool {
	return slices.ContainsFunc(e.shared.rules, func(f *ir.Func) bool { return f == rules.VJP || f == rules.Forward || f == rules.Reverse })
}

// nonlinearity says where the reverse rule of f is not linear in its seed, or gives nil.
func (e expander) nonlinearity(f *ir.Func, rules *ir.Rules) (*linearity.Fault, error) {
	pull, err := e.ordinary().pullback(f, rules)
	if err != nil {
		return nil, err
	}
	return linearity.Check(pull, len(f.Params()), len(f.Results)), nil
}

// transposedRule makes a function like a #[jvp] rule from the reverse rule of f, or says where that is not linear.
func (e expander) transposedRule(f *ir.Func, rules *ir.Rules) (*ir.Func, *linearity.Fault, error) {
	e = e.inARule()
	key := e.key("transposed rule")
	if known := key.Recall(f); known != nil {
		return known, nil, nil
	}
	if fault, err := e.nonlinearity(f, rules); fault != nil || err != nil {
		return nil, fault, err
	}
	pull, err := e.pullback(f, rules)
	if err != nil {
		return nil, nil, err
	}
	n, seeds := len(f.Params()), pull.Params()[len(f.Params()):]
	d := newDerivative(e, request{
		op: ir.OpVJP, primal: pull, withValue: true, sparse: true,
		wrt:     slices.Concat(lists.Repeat(false, n), lists.Repeat(true, len(seeds))),
		outputs: slices.Concat(lists.Repeat(false, len(f.Results)), lists.Repeat(true, len(pull.Results)-len(f.Results))),
	})
	if err := d.run(nil); err != nil {
		return nil, nil, err
	}
	// The rule is linear, so any seed will do as the point at which to differentiate it.
	jvp, b := forwardRuleShell(f, rules, ".transposed")
	xs, dxs := jvp.Params()[:n], jvp.Params()[n:]
	zeros := lists.Map(seeds, func(w *ir.Value) *ir.Value { return ir.Zero(w.Type) })
	results := b.Call(d.root, slices.Concat(xs, zeros, sparseAll(b, dxs))...).Results
	ys := results[:len(f.Results)]
	jvp.Return(slices.Concat(ys, fitAll(b, results[len(pull.Results):], lists.Filter(ys, hasFloats)))...)
	key.Remember(f, jvp)
	return jvp, nil, nil
}

// pullback makes the function from the arguments of f and a seed to its results and what its reverse rule gives.
func (e expander) pullback(f *ir.Func, rules *ir.Rules) (*ir.Func, error) {
	key := e.inARule().key("pullback")
	if known := key.Recall(f); known != nil {
		return known, nil
	}
	m := &method{rules: rules}
	if e.chooseReverseRule(m); m.fault != nil {
		return nil, m.fault
	}
	// The rule will not be run for a seed of the user's, so what it prints would mean nothing.
	half := m.reverseHalf()
	if *half, m.fault = quiet(e.ctx, *half); m.fault != nil {
		return nil, m.fault
	}
	pull, b := build.Func(f.Name, m.rule.Span, f.Params())
	xs := slices.Clone(pull.Params())
	var ys, frames, seeds []*ir.Value
	if m.kind == byTapedRule {
		frames = lists.Of(b.Value(ir.OpTape, ir.Tape.Type()))
		ys = callForwardHalf(b, m, frames[0], xs)
	} else {
		ys = b.Call(f, xs...).Results
	}
	for _, y := range lists.Filter(ys, hasFloats) {
		seeds = append(seeds, pull.Body.AddParam(y.Type.Tangent(), "dy"))
	}
	transpose := e.inARule().ordinary().ruleTranspose(b.Span, m, xs, ys, m.rules.Wrt, floatMask(f.Results))
	pull.Return(slices.Concat(ys, b.Inline(transpose, slices.Concat(xs, ys, frames, seeds)))...)
	key.Remember(f, pull)
	return pull, nil
}
