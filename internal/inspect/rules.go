package inspect

// A wrong rule fails the same check by itself, at arguments from this run. Several may:
// one that is built on a wrong one, and one that the derivative never uses.

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// A function with a rule is checked at its first calls, and then ever more rarely.
const firstRuleCalls = 32

// secondSeed is the one that every check tries, and ruleSeeds those for a rule that is under suspicion.
// Powers of two scale a linear rule's result without rounding.
const secondSeed = -2

var ruleSeeds = []float64{secondSeed, 0x1p-1, 0x1p4, 0x1p-10, 0x1p10, -0x1p30, 0x1p-30}

// usersRules are the rules of f if the user wrote any, and else nil.
func usersRules(f *ir.Func) *ir.Rules {
	if f.Rules == nil {
		return nil
	}
	rules, err := f.Rules()
	if err != nil || rules == nil || !slices.ContainsFunc(partsOf(rules), func(g *ir.Func) bool { return g.Span.IsUsers() }) {
		return nil
	}
	return rules
}

// reverseOnly lists the functions that root calls which have a reverse rule of the user's, and no forward one.
func reverseOnly(root *ir.Func) []*ir.Func {
	return lists.Filter(ir.Reachable(root), func(f *ir.Func) bool {
		rules := usersRules(f)
		return rules != nil && rules.JVP == nil
	})
}

// missingRule is the help for a row in which forward mode meets a culprit that a reverse rule passes by. For any other it is empty.
func (e *experiment) missingRule(row *comparison, culprit ir.Span) string {
	if mode, _ := row.atFault(); mode == forwardMode {
		for _, f := range reverseOnly(e.f) {
			if contains(f, func(in *ir.Instr) bool { return in.Span == culprit }) {
				return "the reverse rule of " + f.Name + " serves only reverse mode here; give it a #[jvp] rule too"
			}
		}
	}
	return ""
}

func partsOf(rules *ir.Rules) []*ir.Func {
	return slices.DeleteFunc([]*ir.Func{rules.JVP, rules.VJP, rules.Forward, rules.Reverse}, func(g *ir.Func) bool { return g == nil })
}

// A standing says how a call with a rule comes to be differentiated. The lowest is the first to be suspected.
type standing uint8

const (
	underRule standing = iota // the rule of a function around it takes its derivative
	direct
	replaced // a function around it has a rule, which does without it
)

type sample struct {
	point
	standing
}

// A sampler keeps the arguments of some calls of the functions that have rules of the user's.
type sampler struct {
	unwatched
	rules   map[*ir.Func]*ir.Rules
	calls   map[*ir.Func]int
	next    map[*ir.Func]int
	open    []*ir.Func // with rules
	samples []sample
}

func (s *sampler) Before(in *ir.Instr, frame engine.Frame) {
	if in.Op != ir.OpCall || in.Callee.Rules == nil {
		return
	}
	f := in.Callee
	if s.calls[f]++; s.calls[f] == 1 {
		s.rules[f] = usersRules(f)
	}
	if s.rules[f] == nil {
		return
	}
	defer func() { s.open = append(s.open, f) }()
	if s.calls[f] < s.next[f] {
		return
	}
	s.next[f] = s.calls[f] + 1 + s.calls[f]/firstRuleCalls*4
	taken := sample{point{f: f, wrt: s.rules[f].Wrt}, direct}
	if len(s.open) > 0 {
		taken.standing = replaced
		if differentiates(s.rules[s.open[len(s.open)-1]], f) {
			taken.standing = underRule
		}
	}
	for _, arg := range in.Args {
		taken.args = append(taken.args, frame.Heap().Export(frame.Word(arg), arg.Type))
	}
	s.samples = append(s.samples, taken)
}

func (s *sampler) After(in *ir.Instr, _ engine.Frame) {
	if in.Op == ir.OpCall && s.rules[in.Callee] != nil {
		s.open = s.open[:len(s.open)-1]
	}
}

// differentiates reports whether some rules take a derivative that goes through f.
func differentiates(rules *ir.Rules, f *ir.Func) bool {
	for _, part := range partsOf(rules) {
		for _, g := range ir.Reachable(part) {
			for in := range g.Body.All() {
				if in.Op.IsDerivative() && slices.ContainsFunc(ir.Reachable(in.Callee), func(h *ir.Func) bool { return h.Span == f.Span }) {
					return true
				}
			}
		}
	}
	return false
}

func (c *Call) wrongRule(e *experiment, primal *ir.Func, row *comparison) (*Verdict, error) {
	s := &sampler{rules: map[*ir.Func]*ir.Rules{}, calls: map[*ir.Func]int{}, next: map[*ir.Func]int{}}
	if _, err := c.watch(primal, e.args, engine.Probe{Tracer: s}); err != nil {
		return nil, err
	}
	slices.SortStableFunc(s.samples, func(a, b sample) int { return cmp.Compare(a.standing, b.standing) })
	budget, cleared := int64(checkBudget), map[*ir.Func]bool{}
	for _, sample := range s.samples {
		if !sample.varies() || budget < 0 || cleared[sample.f] {
			continue
		}
		alone, err := c.experiment(sample.point)
		if _, refused := errors.AsType[*ir.Error](err); refused {
			continue
		} else if err != nil {
			return nil, err
		}
		v, err := c.contradicted(alone, s.rules[sample.f], &budget)
		if err != nil || v != nil && (sample.standing == underRule || alone.valueDiffers() || row.confirms(row.reverse)) {
			return v, err
		}
		if v == nil {
			continue
		}
		// It is wrong, but is it to blame? Then this slope changes without it.
		if _, changes, err := e.slopeOf(withoutRules(primal, sample.f), row); err != nil || changes {
			return v, err
		}
		cleared[sample.f] = true
	}
	if row.isConfirmed() || e.valueDiffers() {
		return nil, nil
	}
	return c.harmfulRule(e, primal, row, s)
}

// harmfulRule finds a rule that could not be judged by itself, as at a kink of its function, but without which the row is right.
func (c *Call) harmfulRule(e *experiment, primal *ir.Func, row *comparison, s *sampler) (*Verdict, error) {
	tried := map[*ir.Func]bool{}
	for _, sample := range s.samples {
		if tried[sample.f] {
			continue
		}
		tried[sample.f] = true
		slope, changes, err := e.slopeOf(withoutRules(primal, sample.f), row)
		if err != nil {
			return nil, err
		} else if changes && row.confirms(slope) {
			rule := ruleAtFault(s.rules[sample.f], row)
			return &Verdict{c.contradicts(rule, sample.f), c.withAndWithout(e, row, rule.Name, slope)}, nil
		}
	}
	return nil, nil
}

func ruleAtFault(rules *ir.Rules, row *comparison) *ir.Func {
	if mode, _ := row.atFault(); mode == forwardMode && rules.JVP != nil {
		return rules.JVP
	}
	return cmp.Or(rules.Reverse, rules.VJP, rules.JVP)
}

// contradicted checks a function with rules by itself.
func (c *Call) contradicted(alone *experiment, rules *ir.Rules, budget *int64) (*Verdict, error) {
	if alone.valueDiffers() && (rules.Forward != nil || rules.JVP != nil) {
		return c.valueVerdict(alone, rules), nil
	}
	for _, seed := range append([]float64{1}, ruleSeeds...) {
		e, err := alone, error(nil)
		if seed != 1 {
			if e, err = alone.reseeded(seed); e == nil && err == nil {
				continue
			}
		}
		if err != nil {
			return nil, err
		}
		rows, err := e.survey(shownValues, e.affordable(groupBudget/firstRuleCalls, maxGroups))
		if err != nil {
			return nil, err
		}
		*budget -= int64(len(rows))*runsPerRow*e.cost + min(groupBudget/firstRuleCalls, int64(len(e.x))*runsPerRow*e.cost)
		for _, row := range rows {
			// Without a jvp rule forward mode runs the body, which is not the rule's fault.
			isWrong := !row.confirms(row.reverse) || rules.JVP != nil && !row.confirms(row.forward)
			if _, _, kinked := row.sides(); isWrong && !kinked && !row.tooSteep() && !math.IsNaN(row.slope().slope) {
				return c.ruleVerdict(e, rules, row), nil
			}
		}
	}
	return nil, nil
}

// withoutRules is root with the body of f differentiated in place of its rules.
func withoutRules(root, f *ir.Func) *ir.Func {
	bare := f.Clone()
	bare.Rules = nil
	return rewritten(root, purity{}.isBuiltin, func(to, from *ir.Block) {
		ir.NewCopier().Block(to, from)
		for in := range to.All() {
			if in.Callee == f {
				in.Callee = bare
			}
		}
	})
}

func (c *Call) ruleVerdict(e *experiment, rules *ir.Rules, row *comparison) *Verdict {
	rule := ruleAtFault(rules, row)
	_, claimed := row.atFault()
	by := ""
	if len(e.x) > 1 && len(row.floats) == 1 {
		leaf, path := locate(e.varying(), row.floats[0])
		var params []*ir.Value
		for i, param := range e.f.Params() {
			if e.wrt[i] {
				params = append(params, param)
			}
		}
		by = " by " + format.AppendLeaves(nil, params[leaf].Name, shapeOf(params[leaf].Type))[0].Name(path...)
	}
	if e.seed == 1 {
		return c.contradiction(e, rule, fmt.Sprintf("the slope %s%s, but the function's own slope is %s", c.floatText(claimed), by, c.slopeText(row.slope())))
	}
	v := c.contradiction(e, rule, fmt.Sprintf("%s%s for the seed %s, but that seed times the function's own slope is %s",
		c.floatText(claimed*e.seed), by, c.floatText(e.seed), c.floatText(row.slope().slope*e.seed)))
	v.Help = "each term of a reverse rule must be a multiple of its seed, unless it is meant to differ, as one that clips is"
	return v
}

// valueVerdict is for a rule that runs in place of its function, and gives another value.
func (c *Call) valueVerdict(e *experiment, rules *ir.Rules) *Verdict {
	claim := "other values than the function itself"
	if len(e.weights) == 1 {
		claim = fmt.Sprintf("the value %s, but the function itself gives %s", c.floatText(e.swept), c.floatText(e.value))
	}
	return c.contradiction(e, cmp.Or(rules.Forward, rules.JVP), claim)
}

func (c *Call) contradiction(e *experiment, rule *ir.Func, claim string) *Verdict {
	var args []string
	for _, arg := range e.args[:min(len(e.args), shownValues)] {
		args = append(args, c.dataText(arg))
	}
	return &Verdict{c.contradicts(rule, e.f), fmt.Sprintf("At %s(%s), %s gives %s.", e.f.Name, strings.Join(args, ", "), rule.Name, claim)}
}

func (c *Call) contradicts(rule, f *ir.Func) ir.Error {
	return ir.Error{
		Span: rule.Span, Message: fmt.Sprintf("the rule %s, %s, contradicts the body of %s", rule.Name, c.lineOf(rule.Span), f.Name),
		Help: "mend the rule, unless it is meant to differ, as a straight-through estimator is",
	}
}
