package inspect

// Each cause of a disagreement has a test of its own. A kink or a shortcut is a
// decision that goes another way a small step from the point; a wrong rule fails
// the same check as a function by itself; a detach stops mattering when removed.

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

const (
	// A function with a rule is checked at its first calls, and then ever more rarely.
	firstRuleCalls = 32
	maxDetaches    = 8
)

// diagnose finds why a row is suspect. It gives nil if nothing is wrong after all.
func (c *Call) diagnose(e *experiment, row *comparison) (*verdict, error) {
	name := c.rowName(e, row)
	if !isFinite(e.value) || math.IsNaN(row.reverse) {
		what := "the derivative by " + name + " is NaN"
		if !isFinite(e.value) {
			what = "the function itself is " + c.floatText(e.value) + " here"
		}
		return &verdict{ir.Error{Message: what, Help: ":blame " + c.span.Text() + " finds where it began"}, "There is no slope to compare."}, nil
	}
	primal, err := ad.Expand(c.Context, e.f, c.Options)
	if err != nil {
		return nil, err
	}
	flipped, err := e.flips(primal, row)
	if err != nil {
		return nil, err
	}
	left, right, kinked := row.sides()
	if chaotic := row.modesAgree() && row.tooSteep(); kinked && len(flipped) > 0 && !chaotic {
		return c.kink(name, row, left, right, preferring(flipped, (*decision).isTied)), nil
	}
	if row.isConfirmed() && !e.valueDiffers() {
		return nil, nil
	}
	if v, err := c.wrongRule(e, primal); v != nil || err != nil || row.isConfirmed() {
		return v, err
	}
	if v, err := c.detached(e, row, name); v != nil || err != nil {
		return v, err
	}
	evidence := fmt.Sprintf("By %s, reverse mode gives %s and forward mode %s; finite differences give %s.",
		name, c.floatText(row.reverse), c.floatText(row.forward), c.slopeText(row.slope()))
	switch {
	case math.IsNaN(row.forward):
		return &verdict{ir.Error{Message: "forward mode multiplies an infinite slope by a zero tangent, which is NaN", Help: ":blame on the jvp finds where"}, evidence}, nil
	case len(flipped) > 0:
		flipped = preferring(flipped, (*decision).isBranch, (*decision).isTied)
		at := flipped[0]
		if !at.isBranch() {
			return c.innerKink(evidence, flipped), nil
		}
		return &verdict{ir.Error{
			Span: at.span, Message: fmt.Sprintf("the shortcut branch %s, %s, hides the slope", c.quoted(at.span), c.lineOf(at.span)),
			Help: "make the branch right to first order in its inputs, remove it, or give the function a rule",
		}, evidence + " The function is smooth here, but the branch that runs at just this point has another slope than the code around it." + c.others(flipped)}, nil
	case math.IsInf(row.reverse, 0):
		return &verdict{ir.Error{Message: "an infinite slope lies on the way", Help: ":blame " + c.span.Text() + " finds where"}, evidence}, nil
	case row.searched && row.modesAgree():
		return nil, nil // among so many differences, rounding spoils a few
	}
	return &verdict{ir.Error{
		Message: "no rule, kink, branch or detach accounts for it; rounding may",
		Help:    "look for nearly equal numbers being subtracted, or f32 inside f64 code, and try a point nearby",
	}, evidence}, nil
}

func (c *Call) kink(name string, row *comparison, left, right estimate, flipped []*decision) *verdict {
	at, kind := flipped[0], "kink"
	if left.diverges || right.diverges {
		kind = "jump"
	}
	message := fmt.Sprintf("the point sits on a %s of %s, %s", kind, c.quoted(at.span), c.lineOf(at.span))
	if at.isBranch() {
		message = fmt.Sprintf("the point sits on a %s, at the branch boundary %s, %s", kind, c.quoted(at.span), c.lineOf(at.span))
	}
	return &verdict{
		ir.Error{Span: at.span, Message: message, Help: "the function has no derivative here; check it at a point nearby"},
		fmt.Sprintf("By %s, the slope is %s to the left and %s to the right; reverse mode gives %s.%s",
			name, c.slopeText(left), c.slopeText(right), c.floatText(row.reverse), c.others(flipped)),
	}
}

// innerKink is for a smooth function that is put together from built-ins that are not.
func (c *Call) innerKink(evidence string, flipped []*decision) *verdict {
	at, kind := flipped[0], "kink"
	if at.jumps {
		kind = "jump"
	}
	return &verdict{
		ir.Error{
			Span: at.span, Message: fmt.Sprintf("the point sits on a %s of %s, %s", kind, c.quoted(at.span), c.lineOf(at.span)),
			Help: "give the function a #[jvp] rule with its true slope, or write it without the " + kind,
		},
		evidence + " The function is smooth here, but its parts are not, and the slopes that they take by convention do not add up to its own." + c.others(flipped),
	}
}

func (c *Call) others(flipped []*decision) string {
	var texts []string
	for _, d := range flipped[1:min(len(flipped), 4)] {
		texts = append(texts, c.quoted(d.span)+", "+c.lineOf(d.span))
	}
	if texts == nil {
		return ""
	}
	return " The point is also on the edge of " + strings.Join(texts, "; ") + "."
}

// usersRules are the rules of f if the user wrote any, and else nil.
func usersRules(f *ir.Func) *ir.Rules {
	if f.Rules == nil {
		return nil
	}
	rules, err := f.Rules()
	if err != nil || rules == nil {
		return nil
	}
	if slices.ContainsFunc([]*ir.Func{rules.JVP, rules.VJP, rules.Reverse}, func(g *ir.Func) bool { return g != nil && g.Span.IsUsers() }) {
		return rules
	}
	return nil
}

// A sampler keeps the arguments of some calls of the functions that have rules of the user's.
type sampler struct {
	unwatched
	rules   map[*ir.Func]*ir.Rules
	calls   map[*ir.Func]int
	next    map[*ir.Func]int
	samples []point
}

func (s *sampler) Before(in *ir.Instr, frame engine.Frame) {
	if in.Op != ir.OpCall || in.Callee.Rules == nil {
		return
	}
	f := in.Callee
	if s.calls[f]++; s.calls[f] == 1 {
		s.rules[f] = usersRules(f)
	}
	if s.rules[f] == nil || s.calls[f] < s.next[f] {
		return
	}
	s.next[f] = s.calls[f] + 1 + s.calls[f]/firstRuleCalls*4
	sample := point{f: f, wrt: s.rules[f].Wrt}
	for _, arg := range in.Args {
		sample.args = append(sample.args, frame.Heap().Export(frame.Word(arg), arg.Type))
	}
	s.samples = append(s.samples, sample)
}

func (c *Call) wrongRule(e *experiment, primal *ir.Func) (*verdict, error) {
	s := &sampler{rules: map[*ir.Func]*ir.Rules{}, calls: map[*ir.Func]int{}, next: map[*ir.Func]int{}}
	if _, err := c.watch(primal, e.args, engine.Probe{Tracer: s}); err != nil {
		return nil, err
	}
	budget := int64(checkBudget)
	for _, sample := range s.samples {
		if !sample.varies() || budget < 0 {
			continue
		}
		alone, err := c.experiment(sample)
		if _, refused := errors.AsType[*ir.Error](err); refused {
			continue
		} else if err != nil {
			return nil, err
		}
		if rules := s.rules[sample.f]; alone.valueDiffers() && (rules.Forward != nil || rules.JVP != nil) {
			return c.valueVerdict(alone, rules), nil
		}
		rows, err := alone.survey(shownValues, alone.affordable(groupBudget/firstRuleCalls, maxGroups))
		if err != nil {
			return nil, err
		}
		budget -= int64(len(rows))*runsPerRow*alone.cost + min(groupBudget/firstRuleCalls, int64(len(alone.x))*runsPerRow*alone.cost)
		for _, row := range rows {
			// Without a jvp rule forward mode runs the body, which is not the rule's fault.
			isWrong := !row.confirms(row.reverse) || s.rules[sample.f].JVP != nil && !row.confirms(row.forward)
			if _, _, kinked := row.sides(); isWrong && !kinked && !row.tooSteep() && !math.IsNaN(row.slope().slope) {
				return c.ruleVerdict(alone, s.rules[sample.f], row), nil
			}
		}
	}
	return nil, nil
}

func (c *Call) ruleVerdict(e *experiment, rules *ir.Rules, row *comparison) *verdict {
	rule, claimed := rules.JVP, row.forward
	if !row.confirms(row.reverse) {
		claimed = row.reverse
		for _, reverse := range []*ir.Func{rules.VJP, rules.Reverse} {
			if reverse != nil {
				rule = reverse
			}
		}
	}
	by := ""
	if len(e.x) > 1 && len(row.floats) == 1 {
		leaf, path := locate(e.varying(), row.floats[0])
		var params []*ir.Value
		for i, param := range e.f.Params() {
			if e.wrt[i] {
				params = append(params, param)
			}
		}
		by = " by " + indexed(listing.Of(e.f).Name(params[leaf]), path)
	}
	return c.contradiction(e, rule, fmt.Sprintf("the slope %s%s, but the function's own slope is %s", c.floatText(claimed), by, c.slopeText(row.slope())))
}

// valueVerdict is for a rule that runs in place of its function, and gives another value.
func (c *Call) valueVerdict(e *experiment, rules *ir.Rules) *verdict {
	claim := "other values than the function itself"
	if len(e.weights) == 1 {
		claim = fmt.Sprintf("the value %s, but the function itself gives %s", c.floatText(e.swept), c.floatText(e.value))
	}
	return c.contradiction(e, cmp.Or(rules.Forward, rules.JVP), claim)
}

func (c *Call) contradiction(e *experiment, rule *ir.Func, claim string) *verdict {
	var args []string
	for _, arg := range e.args[:min(len(e.args), shownValues)] {
		args = append(args, c.dataText(arg))
	}
	return &verdict{
		ir.Error{
			Span: rule.Span, Message: fmt.Sprintf("the rule %s, %s, contradicts the body of %s", rule.Name, c.lineOf(rule.Span), e.f.Name),
			Help: "mend the rule, unless it is meant to differ, as a straight-through estimator is",
		},
		fmt.Sprintf("At %s(%s), %s gives %s.", e.f.Name, strings.Join(args, ", "), rule.Name, claim),
	}
}

func isDetach(in *ir.Instr) bool {
	return in.Span.IsUsers() && (in.Op == ir.OpDetach || in.Op == ir.OpCall && in.Callee.Builtin && in.Callee.Name == "detach")
}

// detached takes out the user's detaches, one at a time and then all, until the derivative changes.
func (c *Call) detached(e *experiment, row *comparison, name string) (*verdict, error) {
	var spans []ir.Span
	for _, f := range ir.Reachable(e.f) {
		for in := range f.Body.All() {
			if isDetach(in) && !slices.Contains(spans, in.Span) {
				spans = append(spans, in.Span)
			}
		}
	}
	var trials [][]ir.Span
	for i := range min(len(spans), maxDetaches) {
		trials = append(trials, spans[i:i+1])
	}
	if len(spans) > 1 {
		trials = append(trials, spans)
	}
	direction := e.direction(row.floats)
	for _, removed := range trials {
		_, gradient, err := e.gradientOf(withoutDetaches(e.f, removed))
		if _, refused := errors.AsType[*ir.Error](err); refused {
			continue
		} else if err != nil {
			return nil, err
		}
		slope := 0.0
		for _, k := range row.floats {
			slope += float64(direction[k] * gradient[k])
		}
		if at := removed[0]; !row.near(slope, row.reverse, row.rounding) {
			return &verdict{
				ir.Error{
					Span: at, Message: fmt.Sprintf("the detach at %s keeps part of the slope out of the derivative", c.lineOf(at)),
					Help: "that is what detach is for; remove it to get the slope of the function",
				},
				fmt.Sprintf("By %s, reverse mode gives %s, and %s without %s; finite differences give %s.",
					name, c.floatText(row.reverse), c.floatText(slope), c.quoted(at), c.slopeText(row.slope())),
			}, nil
		}
	}
	return nil, nil
}

func withoutDetaches(root *ir.Func, removed []ir.Span) *ir.Func {
	builtins := purity{}
	return rewritten(root, builtins.isBuiltin, func(to, from *ir.Block) {
		copier := ir.NewCopier()
		copier.Rewrite = func(_ *ir.Builder, in *ir.Instr) bool {
			if !isDetach(in) || !slices.Contains(removed, in.Span) {
				return false
			}
			copier.Bind(in.Results, copier.List(in.Args))
			return true
		}
		copier.Block(to, from)
	})
}
