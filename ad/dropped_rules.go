package ad

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/strongzero"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// A reverse rule is ordinary code, whose zeros are ordinary zeros. This file lets
// a dropped adjoint stay dropped on its way through one.

// withStrongZeros gives a function with the signature and the results of the linear reverse
// rule of f. It takes the rule's tangent along its seeds, which is the same function, but
// in which a 0.0 that starts a sum, or stands for an arm's adjoint, is a strong zero.
func (e expander) withStrongZeros(f *ir.Func, m *method) (*ir.Func, error) {
	rule, key := *m.reverseHalf(), e.inARule().key("strong zeros")
	if known := key.Recall(rule); known != nil {
		return known, nil
	}
	if fault, err := e.nonlinearity(f, m.rules); fault != nil || err != nil {
		return rule, err
	}
	seeds := len(lists.Places(floatMask(f.Results)))
	others := len(rule.Params()) - seeds
	d := newDerivative(e.inARule(), request{
		op: ir.OpJVP, primal: rule, inRule: true,
		wrt: slices.Concat(lists.Repeat(false, others), lists.Repeat(true, seeds)), outputs: floatMask(rule.Results),
	})
	if err := d.run(nil); err != nil || d.analysis.passesOverRules {
		return rule, err // an outer derivative must still find the rules that it calls
	}
	strong, b := build.Func(rule.Name, rule.Span, rule.Params())
	strong.Return(b.Call(d.root, slices.Concat(strong.Params(), strong.Params()[others:])...).Results[len(rule.Results):]...)
	key.Remember(rule, strong)
	return strong, nil
}

// callOpaqueRule calls a rule that is run as it is written, and gives its derivatives as
// its last results. It could print a needless NaN among the derivatives that it is given,
// or hide one, and it could turn strong zeros into ordinary ones. So it is guarded.
func (e expander) callOpaqueRule(b *ir.Builder, rule *ir.Func, args, given []*ir.Value, values int) []*ir.Value {
	if e.options.NaN == StopAtNaN && !rule.Builtin {
		stopAtNaN(b, given)
	}
	results := slices.Clone(b.Call(rule, slices.Concat(args, given)...).Results)
	if !e.careful {
		return results
	}
	// If all that it was given is dropped, so is any zero or NaN that it made of that.
	isDropped := b.Unary(ir.OpNot, build.Any(b, given, strongzero.IsNumber))
	for k := values; k < len(results); k++ {
		results[k] = build.Map(b, results[k], func(b *ir.Builder, x *ir.Value) *ir.Value {
			isEmpty := b.Binary(ir.OpOr, strongzero.EqualsZero(b, x), build.IsNaN(b, x))
			return strongzero.DropIf(b, b.Binary(ir.OpAnd, isDropped, isEmpty), x)
		})
	}
	return results
}

// checkRuleValues looks for a NaN in the values that a rule gives in place of its
// function's. The derivatives that it takes for them are not checked within it.
func (e expander) checkRuleValues(b *ir.Builder, m *method, values []*ir.Value) {
	if e.options.NaN == StopAtNaN && m.rule != nil && m.kind != byVJPRule && summaryOf(m.rule).order > 0 {
		stopAtNaN(b, lists.Filter(values, hasFloats))
	}
}
