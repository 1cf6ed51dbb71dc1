package inspect

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

// shownScopes is how many of the calls and loops around an operation are listed.
const shownScopes = 6

// A Blame is where a NaN or an infinity in a result began.
type Blame struct {
	Subject
	// Outcome is "∂x is NaN". It is empty if all is finite, and then Harmless counts the operations that gave what was not.
	Outcome  string
	Harmless int
	// Input says what held it already, if no operation made it.
	Input string

	Place ir.Span
	// What gave Value: the user's text, or its derivative.
	What  string
	Value float64
	Sweep string
	// Computed is the user's own operation, if Operation is a part of its derivative.
	Computed, Operation *Sighting
	Within              []string // the loops and calls around it, innermost first
	BecomesNaN          *Sighting
	Mend                string
}

// A Sighting is an instruction as it ran.
type Sighting struct {
	At       ir.Span
	Code     string
	Operands []Operand
}

// An Operand is one of a Sighting's.
type Operand struct {
	Of    *ir.Value
	Name  string
	Value Value
}

// Blame runs the call for :blame.
func (c *Call) Blame() (*Blame, error) {
	if !hasCheckpoint(c.written.Func) {
		return c.blame()
	}
	// A replay hides which trip of the user's loop it is, so do without, if the tape fits.
	plain, written := *c, *c.written
	builtins, keep := purity{}, func(to, from *ir.Block) { ir.NewCopier().Block(to, from) }
	plain.f, written.Func = rewritten(c.f, builtins.isBuiltin, keep), rewritten(written.Func, builtins.isBuiltin, keep)
	plain.written = &written
	if b, err := plain.blame(); err == nil {
		return b, nil
	}
	return c.blame()
}

func (c *Call) blame() (*Blame, error) {
	f, args, names, err := c.blamed()
	if err != nil {
		return nil, err
	}
	builtins := purity{}
	b := &blamer{position: position{opaque: builtins.isBuiltin}, globals: map[*ir.Global]*taint{}}
	results, err := c.watch(f, args, engine.Probe{Tracer: b})
	if err != nil {
		return nil, err
	}
	if hasNaN(results) {
		// The user never sees a NaN that came from a value that the run dropped.
		if results, err = c.repaired(results); err != nil {
			return nil, err
		}
	}
	var found finding
	for i, result := range results {
		found.search(result, b.passing[i], i, nil)
	}
	blame := &Blame{Subject: c.subject(), Harmless: b.causes}
	if blame.Assumed = ""; found.cause == nil {
		return blame, nil
	}
	blame.Outcome = c.victim(names, found) + " is " + c.floatText(found.reached)
	if found.in == nil {
		blame.Input = c.blameInput(found)
		return blame, nil
	}
	w := &witness{Tools: c.Tools, position: position{opaque: builtins.isBuiltin}, list: listing.Of(f), seen: map[*event]*[2][]Operand{}}
	for _, e := range []*event{&found.event, found.nan} {
		if e != nil {
			w.wanted, w.seen[e] = append(w.wanted, e), &[2][]Operand{}
		}
	}
	if _, err := c.watch(f, args, engine.Probe{Tracer: w}); err != nil {
		return nil, err
	}
	c.describe(blame, found, w)
	return blame, nil
}

// repaired is what the user gets in place of the results of the code that was searched.
func (c *Call) repaired(results []ir.Data) ([]ir.Data, error) {
	f, args := c.written.Func, c.writtenArgs
	if isFirstOrder(c.written.Operator) && c.varies() {
		f, args = c.derivative(c.op, c.written.Operator != "grad"), c.operands()
	}
	repaired, err := c.evaluate(f, args)
	if len(repaired) != len(results) {
		return results, err
	}
	return repaired, err
}

// victim names the float that a finding reaches.
func (c *Call) victim(names []format.Leaf, found finding) string {
	name := "result"
	switch {
	case found.leaf >= len(names)-len(c.varyingLeaves()) && found.leaf < len(names) && c.op != ir.OpJVP:
		return "∂" + names[found.leaf].Name(found.path...)
	case found.leaf >= len(names) && c.op == ir.OpJVP:
		name = "tangent"
	}
	if len(found.path) == 0 {
		return "the " + name
	}
	return format.AppendLeaves(nil, name, &ir.Shape{})[0].Name(found.path...)
}

func (c *Call) blameInput(found finding) string {
	switch {
	case found.input < 0:
		return "it is written into the result, or arises where two arrays of derivatives are added"
	case found.input < len(c.inputs):
		return fmt.Sprintf("the argument %s already holds %s", c.inputs[found.input].Name(), c.floatText(found.value))
	}
	return "a seed or a tangent already holds " + c.floatText(found.value)
}

func (c *Call) describe(b *Blame, found finding, w *witness) {
	ofSlope := isSlope(found.in) || w.onlyPushed
	b.Place, b.What, b.Value, b.Mend = found.span, c.quoted(found.span), found.value, mend(found, ofSlope)
	b.Sweep = [...]string{ir.Primal: "the function itself", ir.Tangent: "forward mode", ir.Adjoint: "the reverse sweep"}[sweepOf(&found.event)]
	if sweepOf(&found.event) == ir.Primal && c.op != ir.OpJVP && c.varies() {
		b.Sweep = "the forward sweep"
	}
	if ofSlope {
		b.What = "the derivative of " + b.What
	}
	seen := w.seen[&found.event]
	if origin := found.in.Origin; seen[1] != nil {
		b.Computed = &Sighting{found.span, w.list.Expression(origin), seen[1]}
		for i := range seen[1] {
			if len(origin.Args) == len(seen[1]) {
				seen[1][i].Name = w.list.Name(origin.Args[i])
			}
		}
	}
	b.Operation, b.Within = &Sighting{found.span, w.list.Statement(found.in), seen[0]}, c.scopeTexts(found.scope, w.list)
	if nan := found.nan; nan != nil {
		b.BecomesNaN = &Sighting{nan.span, w.list.Statement(nan.in), w.seen[nan][0]}
	}
}

// sweepOf is the role of the outermost code around an event that is not primal: a
// rule's own code is primal, but runs in the sweep that called it.
func sweepOf(e *event) ir.Role {
	role := e.in.Role
	for s := e.scope; s != nil; s = s.outer {
		if s.in.Role != ir.Primal {
			role = s.in.Role
		}
	}
	return role
}

// scopeTexts lists the loops and calls around an operation, innermost first.
func (c *Call) scopeTexts(innermost *scope, list *listing.Listing) (texts []string) {
	for s := innermost; s != nil; s = s.outer {
		if skipped := innermost.depth - shownScopes; skipped > 0 && s.depth > 1 && s.depth <= skipped+1 {
			if s.depth == 2 {
				texts = append(texts, "… "+format.Count(skipped)+" more")
			}
			continue
		}
		switch loop := s.in; {
		case s.in.Op == ir.OpCall:
			callee := s.in.Callee
			if s.in.Origin != nil && s.in.Origin.Callee != nil && s.in.Origin.Callee.Rules == nil {
				callee = s.in.Origin.Callee
			}
			texts = append(texts, fmt.Sprintf("the call of %s at %s", callee.Name, c.lineOf(s.span)))
		case loop.Op == ir.OpLoop || loop.Origin != nil && loop.Origin.Op == ir.OpLoop:
			texts = append(texts, fmt.Sprintf("iteration %d, from 0, of the loop at %s", s.trip, c.lineOf(s.span)))
		default:
			if loop.Origin != nil && loop.Origin.Op == ir.OpFor {
				loop = loop.Origin
			}
			texts = append(texts, fmt.Sprintf("iteration %s = %d of the loop at %s", list.Name(loop.Body().Counter()), s.trip, c.lineOf(s.span)))
		}
	}
	return texts
}

// operationName is the built-in or operator that an instruction stems from.
func operationName(in *ir.Instr) string {
	for in.Origin != nil && in.Origin != in {
		in = in.Origin
	}
	switch in.Op {
	case ir.OpCall:
		name, _, _ := strings.Cut(in.Callee.Name, ".")
		return name
	case ir.OpMath:
		return in.Math.String()
	case ir.OpDiv:
		return "/"
	}
	return in.Op.String()
}

// mend is what usually helps.
func mend(found finding, ofSlope bool) string {
	switch name := operationName(found.in); {
	case slices.ContainsFunc(found.in.Args, func(v *ir.Value) bool { return v.IsConst() && v.Type.HasFloats() && !isFinite(v.Float()) }):
		return "this is a constant that is not finite; a large finite number may serve in its place"
	case name == "global" || name == "host":
		return "the data already holds it; find it with is_nan, and leave it out or fill it in"
	case ofSlope && (name == "norm" || name == "hypot"):
		return "a length has no slope at zero; use the squared length, or sqrt(dot(v, v) + 1e-12)"
	case (ofSlope || math.IsInf(found.value, 0)) && (name == "sqrt" || name == "cbrt"):
		return fmt.Sprintf("%s has an infinite slope at 0; keep away from it, as in %[1]s(x + 1e-12), or handle 0 in a branch of its own", name)
	case name == "sqrt":
		return "sqrt of a negative number is NaN; if rounding took it below 0, write sqrt(max(x, 1e-12))"
	case strings.HasPrefix(name, "log") && name != "logsumexp" || name == "ln":
		return "a logarithm needs a positive operand; add a small number to it, or stay in logarithms with logsumexp, log1p or softplus"
	case name == "/" || name == "rem" || name == "mean":
		return "the divisor is zero, or too near it; add a small number to it, or handle that case in a branch of its own"
	case name == "exp" || name == "expm1" || name == "sinh" || name == "cosh":
		return "it overflows; subtract the maximum first, or use logsumexp, softmax, softplus or sigmoid, which do not"
	case name == "asin" || name == "acos" || name == "atanh" || name == "acosh":
		return "its operand is at or past the edge of its domain; keep it inside with clamp, a little short of the edge"
	case strings.HasPrefix(name, "pow"):
		return "a power is not finite for a negative base with a fractional or varying exponent, has no finite slope at 0 for an exponent below 1, and may overflow; keep the base positive"
	case name == "solve" || name == "cholesky" || name == "det":
		return "the matrix is singular, or not positive definite; add a small multiple of eye(n)"
	case math.IsInf(found.value, 0):
		return "the numbers have overflowed; scale them down or take a smaller step, since an iteration may be diverging"
	}
	return "keep the operands within the operation's domain, or give the function a rule of its own with #[jvp]"
}
