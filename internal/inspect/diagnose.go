package inspect

// Each cause of a disagreement has a test of its own. A kink or a shortcut is a
// decision that goes another way a small step from the point; a wrong rule fails
// the same check as a function by itself; a detach stops mattering when removed.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/ir"
)

const maxDetaches = 8

// diagnose finds why a row is suspect. It gives nil if nothing is wrong after all.
func (c *Call) diagnose(e *experiment, row *comparison) (*Verdict, error) {
	name := c.rowName(e, row)
	if !isFinite(e.value) || math.IsNaN(row.reverse) {
		what := "the derivative by " + name + " is NaN"
		if !isFinite(e.value) {
			what = "the function itself is " + c.floatText(e.value) + " here"
		}
		return &Verdict{ir.Error{Message: what, Help: ":blame " + c.span.Text() + " finds where it began"}, "There is no slope to compare."}, nil
	}
	if row.immovable {
		return &Verdict{ir.Error{Message: "the two modes disagree by " + name + ", which is not finite", Help: "check it at a finite point"}, "There is no slope to compare."}, nil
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
	if v, err := c.wrongRule(e, primal, row); v != nil || err != nil || row.isConfirmed() {
		return v, err
	}
	if v, err := c.detached(e, row); v != nil || err != nil {
		return v, err
	}
	evidence := fmt.Sprintf("By %s, reverse mode gives %s and forward mode %s; finite differences give %s.",
		name, c.floatText(row.reverse), c.floatText(row.forward), c.slopeText(row.slope()))
	switch {
	case math.IsNaN(row.forward):
		return &Verdict{ir.Error{Message: "forward mode multiplies an infinite slope by zero, which is NaN", Help: ":blame on the jvp finds where"}, evidence}, nil
	case e.valueDiffers() && len(reverseOnly(e.f)) > 0 && contains(e.f, func(in *ir.Instr) bool { return in.Op == ir.OpJVP }):
		ruled := reverseOnly(e.f)[0]
		return &Verdict{ir.Error{
			Span: ruled.Span, Message: fmt.Sprintf("forward mode goes through the body of %s, %s, but in a higher derivative through its reverse rule", ruled.Name, c.lineOf(ruled.Span)),
			Help: "give " + ruled.Name + " a #[jvp] rule too",
		}, fmt.Sprintf("%s The function gives %s, but %s when it is differentiated.", evidence, c.floatText(e.value), c.floatText(e.swept))}, nil
	case len(flipped) > 0:
		flipped = preferring(flipped, (*decision).isBranch, (*decision).isTied)
		at := flipped[0]
		if !at.isBranch() {
			return c.innerKink(evidence, flipped), nil
		}
		return &Verdict{ir.Error{
			Span: at.span, Message: fmt.Sprintf("the shortcut branch %s, %s, hides the slope", c.quoted(at.span), c.lineOf(at.span)),
			Help: cmp.Or(e.missingRule(row, at.span), "make the branch right to first order in its inputs, remove it, or give the function a rule"),
		}, evidence + " The function is smooth here, but the branch that runs at just this point has another slope than the code around it." + c.others(flipped)}, nil
	case math.IsInf(row.reverse, 0):
		return &Verdict{ir.Error{Message: "an infinite slope lies on the way", Help: ":blame " + c.span.Text() + " finds where"}, evidence}, nil
	case kinked && !left.diverges && !right.diverges && spectrumIn(primal).IsUsers():
		at := spectrumIn(primal)
		return &Verdict{
			ir.Error{
				Span: at, Message: fmt.Sprintf("the point sits on a kink of %s, %s, where two of its values meet", c.quoted(at), c.lineOf(at)),
				Help: "the function has no derivative here; check it at a point nearby",
			},
			fmt.Sprintf("By %s, the slope is %s to the left and %s to the right.", name, c.slopeText(left), c.slopeText(right)),
		}, nil
	case row.searched && row.modesAgree():
		return nil, nil // among so many differences, rounding spoils a few
	}
	if e.allowForCancellation(row); row.isConfirmed() {
		return nil, nil
	}
	return &Verdict{ir.Error{
		Message: "no rule, kink, branch or detach accounts for it; rounding may",
		Help:    "look for nearly equal numbers being subtracted, and try a point nearby",
	}, evidence}, nil
}

// spectrumIn is the first call of a factorisation whose values are sorted. The host does that, so no decision shows it.
func spectrumIn(root *ir.Func) ir.Span {
	for _, f := range ir.Reachable(root) {
		for in := range f.Body.All() {
			if in.Op == ir.OpCall && in.Callee.Builtin && in.Span.IsUsers() && (in.Callee.Name == "eigh" || in.Callee.Name == "svd") {
				return in.Span
			}
		}
	}
	return ir.Span{}
}

func (c *Call) kink(name string, row *comparison, left, right estimate, flipped []*decision) *Verdict {
	at, kind := flipped[0], "kink"
	if left.diverges || right.diverges {
		kind = "jump"
	}
	message := fmt.Sprintf("the point sits on a %s of %s, %s", kind, c.quoted(at.span), c.lineOf(at.span))
	if at.isBranch() {
		message = fmt.Sprintf("the point sits on a %s, at the branch boundary %s, %s", kind, c.quoted(at.span), c.lineOf(at.span))
	}
	return &Verdict{
		ir.Error{Span: at.span, Message: message, Help: "the function has no derivative here; check it at a point nearby"},
		fmt.Sprintf("By %s, the slope is %s to the left and %s to the right; reverse mode gives %s.%s",
			name, c.slopeText(left), c.slopeText(right), c.floatText(row.reverse), c.others(flipped)),
	}
}

// innerKink is for a smooth function that is put together from built-ins that are not.
func (c *Call) innerKink(evidence string, flipped []*decision) *Verdict {
	at, kind := flipped[0], "kink"
	if at.jumps {
		kind = "jump"
	}
	return &Verdict{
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

func isDetach(in *ir.Instr) bool {
	return in.Span.IsUsers() && (in.Op == ir.OpDetach || in.Op == ir.OpCall && in.Callee.Builtin && in.Callee.Name == "detach")
}

// detached takes out the user's detaches, one at a time and then all, until the derivative changes.
func (c *Call) detached(e *experiment, row *comparison) (*Verdict, error) {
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
	for _, removed := range trials {
		slope, changes, err := e.slopeOf(withoutDetaches(e.f, removed), row)
		if err != nil {
			return nil, err
		}
		if at := removed[0]; changes && !math.IsNaN(slope) {
			loser := "the derivative"
			if mode, _ := row.atFault(); mode == forwardMode {
				loser = mode
			}
			return &Verdict{
				ir.Error{
					Span: at, Message: fmt.Sprintf("the detach at %s keeps part of the slope out of %s", c.lineOf(at), loser),
					Help: cmp.Or(e.missingRule(row, at), "that is what detach is for; remove it to get the slope of the function"),
				},
				c.withAndWithout(e, row, c.quoted(at), slope),
			}, nil
		}
	}
	return nil, nil
}

// withAndWithout is the evidence against a culprit, without which the mode at fault gives another slope.
func (c *Call) withAndWithout(e *experiment, row *comparison, culprit string, without float64) string {
	mode, with := row.atFault()
	return fmt.Sprintf("By %s, %s gives %s, and %s without %s; finite differences give %s.",
		c.rowName(e, row), mode, c.floatText(with), c.floatText(without), culprit, c.slopeText(row.slope()))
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
