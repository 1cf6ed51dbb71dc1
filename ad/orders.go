package ad

// Taylor mode (internal/taylor) and the links of a sparse derivative (internal/links) are
// transformations of their own. This file hands them their function, and lends them the rules.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/linearity"
	"github.com/adrepl/adrepl/ad/internal/links"
	"github.com/adrepl/adrepl/ad/internal/taylor"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/memo"
	"github.com/adrepl/adrepl/ir"
)

// deriveBeside is derive for an OpJet or an OpLinks.
func (e expander) deriveBeside(in *ir.Instr, key memo.Key) (*ir.Func, error) {
	f, known, err := e.primalOf(in)
	switch {
	case err != nil:
	case in.Op == ir.OpJet:
		known.order++
		f, err = taylor.Jet(e.ctx, calculus{e.inARule().ordinary()}, f, in.Wrt)
	default:
		known.unchecked = false // only the nodes are wanted
		f, err = links.Follow(e.ctx, f, in.Wrt)
	}
	if err == nil && e.options.AfterPass != nil {
		err = e.options.AfterPass(in.Op.String(), f)
	}
	if err != nil {
		return nil, err
	}
	ir.Attach(f, &summary{order: known.order, warnings: known.warnings})
	if known.unchecked {
		ir.Attach(f, &uncheckedValue{})
	}
	key.Remember(in.Callee, f)
	return f, nil
}

// A calculus gives Taylor mode the first derivatives of functions with rules.
type calculus struct{ expander expander }

func (c calculus) Quiet(f *ir.Func) (*ir.Func, error) { return quiet(c.expander.ctx, f) }

func (c calculus) Linearize(f *ir.Func, fixed []*ir.Value, wrt []bool) (*ir.Func, error) {
	key := c.expander.key("for taylor", lists.Key(wrt))
	for i, constant := range fixed {
		if constant != nil {
			key.Variant += fmt.Sprint(";", i, constant.Bits)
		}
	}
	if known := key.Recall(f); known != nil {
		return known, nil
	}
	ruled, rule, err := c.withForwardRule(f)
	if err != nil {
		return nil, err
	}
	site, b := build.Func(f.Name, ir.Span{}, f.Params()) // with no place, so that an error gets that of the user's call
	site.Builtin = f.Builtin
	args := slices.Clone(site.Params())
	for i, constant := range fixed {
		args[i] = cmp.Or(constant, args[i])
	}
	site.Return(slices.Clone(b.Call(ruled, args...).Results)...)

	d := newDerivative(c.expander, request{op: ir.OpJVP, primal: site, wrt: wrt, outputs: floatMask(f.Results)})
	if err := d.run(nil); err != nil {
		return nil, err
	}
	if fault := linearity.Check(d.root, len(args), len(f.Results)); fault != nil {
		return nil, notLinear(f, rule, fault)
	}
	key.Remember(f, d.root)
	return d.root, nil
}

// withForwardRule is f with the #[jvp] rule that Taylor mode should follow. It also gives the rule as the user wrote it.
func (c calculus) withForwardRule(f *ir.Func) (ruled, written *ir.Func, err error) {
	rules, err := f.Rules()
	if err != nil || rules == nil {
		return f, f, err
	}
	forward := *rules
	forward.JVP, written = cmp.Or(rules.Recurrence, rules.JVP), cmp.Or(rules.JVP, rules.VJP, rules.Reverse, f)
	if forward.JVP == nil && hasReverseRule(rules) {
		var fault *linearity.Fault
		if forward.JVP, fault, err = c.expander.transposedRule(f, rules); fault != nil {
			return nil, nil, notLinear(f, written, fault)
		}
	}
	ruled = f.Clone()
	ruled.Rules = func() (*ir.Rules, error) { return &forward, nil }
	return ruled, written, err
}

func notLinear(f, rule *ir.Func, fault *linearity.Fault) error {
	return &ir.Error{
		Span:    fault.Span,
		Message: fmt.Sprintf("Taylor mode needs the rule %s of %s to be linear, but %s", rule.Name, f.Name, fault.Reason),
		Help:    fmt.Sprintf("give %s a #[jvp] rule in which each term is one tangent times something without tangents", f.Name),
	}
}
