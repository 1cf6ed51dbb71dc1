package ad

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/dataflow"
	"github.com/adrepl/adrepl/ad/internal/linearity"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/opt"
	"github.com/adrepl/adrepl/ir"
)

// A method is the way that one call is differentiated.
type method struct {
	kind    methodKind
	rules   *ir.Rules
	rule    *ir.Func  // the rule in use, prepared; of a pair, the forward half
	back    *ir.Func  // of a pair, the reverse half
	fault   error     // why the call cannot be differentiated, should that be needed
	warning *ir.Error // why its derivative may differ from that of the other mode

	// If the analysis can look inside, target is the code to linearize. Its parameter p
	// takes its tangent from argument argOf[p], and result k of the call takes its
	// tangent from target's result yieldOf[k].
	target  *ir.Func
	facts   *dataflow.Facts
	argOf   []int
	yieldOf []int
}

type methodKind uint8

const (
	byBody       methodKind = iota
	byLinearRule            // a #[jvp] rule, looked into
	byOpaqueRule            // a forward rule that is called as it is, and so serves forward mode only
	byVJPRule
	byTapedRule // #[forward] and #[reverse]
	refused
)

const nowhere = -1

// alwaysApplies reports whether a call is linearized even if no result is active. A
// half may push an active slot. A user's #[jvp] rule may give no tangent because it
// stops with an error, and its value is the one that counts.
func (m *method) alwaysApplies(call *ir.Instr) bool {
	return call.TakesTape() || m.reachesUsersRule()
}

// reachesUsersRule reports whether m is a user's #[jvp] rule, or a body in which one applies or a warning is due.
func (m *method) reachesUsersRule() bool {
	if m.kind == byBody {
		return m.warning != nil || m.facts.Of(usersRule) == varied
	}
	return m.kind == byLinearRule && !m.rule.Builtin
}

// usersRule is marked like a value of each function that reaches such a rule, so that the solver spreads the fact.
var usersRule = &ir.Value{Owner: &ir.Block{}}

// chooseMethod picks a rule or the body for a call with varied arguments. Within
// a #[jvp] rule only the tangents vary, and they go through bodies: a linear
// function's rule may well apply that function to its tangent.
func (an *analysis) chooseMethod(at *dataflow.Facts, call *ir.Instr) *method {
	m := &method{}
	if f := call.Callee; f.Rules != nil && !at.InRule && !call.TakesTape() {
		if m.rules, m.fault = f.Rules(); m.fault == nil && m.rules != nil {
			an.chooseRule(m, call, lists.Map(call.Args, func(arg *ir.Value) bool { return at.Of(arg) == varied }))
			an.usesRules = an.usesRules || m.kind != byBody && !f.Builtin
		}
	} else if f.Rules != nil && !f.Builtin {
		an.passesOverRules = true
	}
	switch {
	case m.fault != nil:
		m.kind = refused
	case m.kind == byBody:
		m.target, m.argOf, m.yieldOf = call.Callee, upTo(len(call.Args)), upTo(len(call.Results))
	}
	return m
}

func upTo(n int) []int { return lists.Places(lists.Repeat(true, n)) }

// chooseRule leaves m as it is if no rule serves this mode.
func (an *analysis) chooseRule(m *method, call *ir.Instr, variedArgs []bool) {
	e, blind := an.expander, blindSpot(m.rules, variedArgs)
	switch {
	case an.request.isReverse() && hasReverseRule(m.rules):
		e.chooseReverseRule(m)
		if e.careful && m.fault == nil {
			*m.reverseHalf(), m.fault = e.withStrongZeros(call.Callee, m)
		}
		an.usesFrames = an.usesFrames || m.kind == byTapedRule
	case m.rules.JVP != nil:
		m.kind = byLinearRule
		m.rule, m.fault = e.readyRule(m.rules.JVP)
	}
	// At first order each mode keeps to its own rules. Above it, all ways to a derivative must agree.
	if an.isHigher && !an.request.isReverse() && hasReverseRule(m.rules) {
		e.followReverseRule(m, call.Callee, blind)
	}
	if m.kind != byBody && blind != nil {
		m.fault = blind
	}
	if m.kind == byLinearRule && m.fault == nil {
		an.lookIntoRule(m, call)
	}
}

func hasReverseRule(rules *ir.Rules) bool { return rules.VJP != nil || rules.Reverse != nil }

// blindSpot is the error for a varied argument that the rules do not account for, or nil.
func blindSpot(rules *ir.Rules, variedArgs []bool) (blind *ir.Error) {
	for i, isVaried := range variedArgs {
		if isVaried && !rules.Wrt[i] {
			blind = rules.Blind[i]
		}
	}
	return blind
}

func (e expander) chooseReverseRule(m *method) {
	if m.rules.VJP != nil {
		m.kind = byVJPRule
		m.rule, m.fault = e.readyRule(m.rules.VJP)
		return
	}
	m.kind = byTapedRule
	if m.rule, m.fault = e.readyRule(m.rules.Forward); m.fault == nil {
		m.back, m.fault = e.readyRule(m.rules.Reverse)
	}
}

// reverseHalf is where m keeps the function that takes the seeds.
func (m *method) reverseHalf() **ir.Func {
	if m.kind == byTapedRule {
		return &m.back
	}
	return &m.rule
}

// inARule looks for no NaN, since a rule that looked at its tangents would not be linear.
func (e expander) inARule() expander {
	e.nested, e.inRule, e.options.NaN = false, true, KeepNaN
	return e
}

// readyRule gives a rule with its own derivatives expanded.
func (e expander) readyRule(rule *ir.Func) (*ir.Func, error) {
	shared, key := e.shared, ruleIn{rule, e.careful}
	if err := shared.broken[key]; err != nil {
		return nil, err
	}
	shared.rules = append(shared.rules, rule)
	ready, err := e.inARule().expand(rule)
	if err == nil {
		known := summaryOf(ready)
		if ready, err = prepare(e.ctx, ready); err == nil {
			ir.Attach(ready, &known)
		}
	}
	shared.rules, shared.broken[key] = shared.rules[:len(shared.rules)-1], err
	return ready, err
}

// lookIntoRule arranges for a #[jvp] rule to be differentiated in its tangents.
//
// The rule maps (x, dx) to (y, dy). If dy is linear in dx, then the rule's own
// tangent along dx is dy, whatever value dx has: so we pass a stand-in, and linearize.
// That separates the primal operations from the linear ones, which transposition
// needs, and drops each term whose tangent is zero: pow's rule has dy * log(x) in
// it, yet x ** 2.0 takes no logarithm.
func (an *analysis) lookIntoRule(m *method, call *ir.Instr) {
	written := m.rule
	if e := an.expander; e.careful { // careful code looks at tangents, though only to mark them
		if written, m.fault = e.ordinary().readyRule(m.rules.JVP); m.fault != nil {
			return
		}
	}
	if fault := linearity.Check(written, len(call.Args), len(call.Results)); fault != nil {
		m.kind = byOpaqueRule
		if an.request.isReverse() {
			m.fault = &ir.Error{
				Span:    fault.Span,
				Message: fmt.Sprintf("reverse mode needs the rule %s to be linear in its tangents, but %s", m.rule.Name, fault.Reason),
				Help:    "make each term one tangent times something without tangents, or give a #[vjp] rule too",
			}
		}
		return
	}
	target := m.rule
	if target.Builtin {
		if target, m.fault = an.expander.specialise(target, call.Args); m.fault != nil {
			return
		}
	}
	m.target = target
	m.argOf = slices.Concat(lists.Repeat(nowhere, len(call.Args)), lists.Places(m.rules.Wrt))
	m.yieldOf = lists.Repeat(nowhere, len(call.Results))
	for j, k := range lists.Places(floatMask(call.Callee.Results)) {
		m.yieldOf[k] = len(call.Results) + j
	}
}

type variant struct {
	f         *ir.Func
	constants string
}

// specialise folds the constant arguments of a call into the built-in f, so that
// the rule for x ** 2 has no test for x ** 0. The signature stays.
func (e expander) specialise(f *ir.Func, args []*ir.Value) (*ir.Func, error) {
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
	if known := e.shared.specialised[key]; known != nil {
		return known, nil
	}
	bound, c := f.Shell(), ir.NewCopier()
	c.Params(bound.Body, f.Params())
	for i, arg := range args {
		if isFixed(arg) {
			c.Values[f.Params()[i]] = &ir.Value{Type: arg.Type, Bits: arg.Bits}
		}
	}
	bound.Body.Yield = c.Splice(&ir.Builder{Block: bound.Body}, f.Body)
	folded, err := opt.Clean(e.ctx, bound)
	if err == nil {
		e.shared.specialised[key] = folded
	}
	return folded, err
}
