package ad

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/opt"
	"github.com/adrepl/adrepl/ir"
)

// A method is the way that one call is differentiated.
type method struct {
	kind  methodKind
	rules *ir.Rules
	rule  *ir.Func // the rule in use, prepared; of a pair, the forward half
	back  *ir.Func // of a pair, the reverse half
	fault error    // why the call cannot be differentiated, should that be needed

	// If the analysis can look inside, target is the code to linearize. Its parameter p
	// takes its tangent from argument argOf[p], and result k of the call takes its
	// tangent from target's result yieldOf[k].
	target  *ir.Func
	facts   *facts
	argOf   []int
	yieldOf []int
}

type methodKind uint8

const (
	byBody       methodKind = iota
	byLinearRule            // a #[jvp] rule, looked into
	byOpaqueRule            // a #[jvp] rule that is not linear, and so serves forward mode only
	byVJPRule
	byTapedRule // #[forward] and #[reverse]
	refused
)

const nowhere = -1

// alwaysApplies reports whether a call is linearized even if no result is active. A
// half may push an active slot. A user's #[jvp] rule may give no tangent because it
// stops with an error, and its value is the one that counts.
func (m *method) alwaysApplies(call *ir.Instr) bool {
	return m != nil && (call.TakesTape() || m.kind == byLinearRule && !m.rule.Builtin)
}

// chooseMethod picks a rule or the body for a call with varied arguments. Within
// a #[jvp] rule only the tangents vary, and they go through bodies: a linear
// function's rule may well apply that function to its tangent.
func (an *analysis) chooseMethod(at *facts, call *ir.Instr) *method {
	f := call.Callee
	if f.Rules != nil && !at.inRule && !call.TakesTape() {
		rules, err := f.Rules()
		if err != nil {
			return &method{kind: refused, fault: err}
		}
		if m := an.chooseRule(at, call, rules); m != nil {
			return m
		}
	}
	return &method{kind: byBody, target: f, argOf: count(len(call.Args)), yieldOf: count(len(call.Results))}
}

func count(n int) []int { return places(slices.Repeat([]bool{true}, n)) }

// chooseRule returns nil if no rule serves this mode.
func (an *analysis) chooseRule(at *facts, call *ir.Instr, rules *ir.Rules) *method {
	m := &method{rules: rules}
	switch {
	case rules == nil:
		return nil
	case an.isReverse() && rules.VJP != nil:
		m.kind, m.rule = byVJPRule, an.ready(m, rules.VJP)
	case an.isReverse() && rules.Reverse != nil:
		m.kind, m.rule, m.back = byTapedRule, an.ready(m, rules.Forward), an.ready(m, rules.Reverse)
		an.usesFrames = true
	case rules.JVP != nil:
		m.kind, m.rule = byLinearRule, an.ready(m, rules.JVP)
	default:
		return nil
	}
	for i, arg := range call.Args {
		if at.of(arg) == varied && !rules.Wrt[i] {
			m.fault = rules.Blind[i]
		}
	}
	if m.fault == nil && m.kind == byLinearRule {
		an.lookIntoRule(m, call)
	}
	if m.fault != nil {
		m.kind = refused
	}
	return m
}

// ready gives a rule with its own derivatives expanded.
func (an *analysis) ready(m *method, rule *ir.Func) (ready *ir.Func) {
	err := an.broken[rule]
	if err == nil {
		ready, err = an.expand(rule)
	}
	if err == nil {
		ready, err = prepare(an.ctx, ready)
	}
	if err != nil {
		m.fault, an.broken[rule] = err, err
	}
	return ready
}

// lookIntoRule arranges for a #[jvp] rule to be differentiated in its tangents.
//
// The rule maps (x, dx) to (y, dy). If dy is linear in dx, then the rule's own
// tangent along dx is dy, whatever value dx has: so we pass a stand-in, and linearize.
// That separates the primal operations from the linear ones, which transposition
// needs, and drops each term whose tangent is zero: pow's rule has dy * log(x) in
// it, yet x ** 2.0 takes no logarithm.
func (an *analysis) lookIntoRule(m *method, call *ir.Instr) {
	if fault := checkLinear(m.rule, len(call.Args), len(call.Results)); fault != nil {
		m.kind = byOpaqueRule
		if an.isReverse() {
			m.fault = fault
		}
		return
	}
	target := m.rule
	if target.Builtin {
		if target, m.fault = an.specialise(target, call.Args); m.fault != nil {
			return
		}
	}
	m.target = target
	m.argOf = slices.Concat(slices.Repeat([]int{nowhere}, len(call.Args)), places(m.rules.Wrt))
	m.yieldOf = slices.Repeat([]int{nowhere}, len(call.Results))
	for j, k := range places(floatMask(call.Callee.Results)) {
		m.yieldOf[k] = len(call.Results) + j
	}
}

type variant struct {
	f         *ir.Func
	constants string
}

// specialise folds the constant arguments of a call into the built-in f, so that
// the rule for x ** 2 has no test for x ** 0. The signature stays.
func (d *derivative) specialise(f *ir.Func, args []*ir.Value) (*ir.Func, error) {
	isFixed := func(v *ir.Value) bool { return v.IsConst() && !v.Type.IsArray() }
	if !slices.ContainsFunc(args, isFixed) {
		return f, nil
	}
	key := variant{f: f}
	for i, arg := range args {
		if isFixed(arg) {
			key.constants += fmt.Sprint(i, arg.Bits, ";")
		}
	}
	if known := d.specialised[key]; known != nil {
		return known, nil
	}
	bound, c := f.Shell(), ir.NewCopier()
	c.Params(bound.Body, f.Params())
	for i, arg := range args {
		if isFixed(arg) {
			c.Values[f.Params()[i]] = arg
		}
	}
	bound.Body.Yield = c.Splice(&ir.Builder{Block: bound.Body}, f.Body)
	folded, err := opt.Clean(d.ctx, bound)
	if err == nil {
		d.specialised[key] = folded
	}
	return folded, err
}
