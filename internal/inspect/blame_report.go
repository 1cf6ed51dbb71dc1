package inspect

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

// shownScopes is how many of the calls and loops around an operation are listed.
const shownScopes = 6

// Blame is the display of :blame.
func (c *Call) Blame() (display.Document, error) {
	if !hasCheckpoint(c.written.Func) {
		return c.blame()
	}
	// A replay hides which trip of the user's loop it is, so do without, if the tape fits.
	plain, written := *c, *c.written
	builtins, keep := purity{}, func(to, from *ir.Block) { ir.NewCopier().Block(to, from) }
	plain.f, written.Func = rewritten(c.f, builtins.isBuiltin, keep), rewritten(written.Func, builtins.isBuiltin, keep)
	plain.written = &written
	if doc, err := plain.blame(); err == nil {
		return doc, nil
	}
	return c.blame()
}

func (c *Call) blame() (display.Document, error) {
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
	var found finding
	for i, result := range results {
		found.search(result, b.passing[i], i, nil)
	}
	if found.cause == nil {
		doc := display.Document{display.Sentence("Nothing to blame: every float of the result is finite.")}
		if b.causes > 0 {
			doc = append(doc, display.Aside("%s along the way gave one that is not, but none of that reaches the result.", display.Count(b.causes, "operation")))
		}
		return doc, nil
	}
	victim := "the result"
	if found.leaf < len(names) {
		victim = names[found.leaf]
	} else if c.op == ir.OpJVP {
		victim = "the tangent"
	}
	outcome := fmt.Sprintf("%s is %s", strings.Replace(indexed(victim, found.path), "the result[", "result[", 1), c.floatText(found.reached))
	if found.in == nil {
		return display.Document{display.Sentence("No operation is to blame: %s, and so %s.", c.blameInput(found), outcome)}, nil
	}
	w := &witness{Tools: c.Tools, position: position{opaque: builtins.isBuiltin}, list: listing.Of(f), seen: map[*event]*[2][]operand{}}
	for _, e := range []*event{&found.event, found.nan} {
		if e != nil {
			w.wanted, w.seen[e] = append(w.wanted, e), &[2][]operand{}
		}
	}
	if _, err := c.watch(f, args, engine.Probe{Tracer: w}); err != nil {
		return nil, err
	}
	return c.blameDocument(found, w, outcome), nil
}

func (c *Call) blameInput(found finding) string {
	switch {
	case found.input < 0:
		return "it is written into the result, or arises where two arrays of derivatives are added"
	case found.input < len(c.inputs):
		return fmt.Sprintf("the argument %s already holds %s", indexed(c.inputs[found.input], nil), c.floatText(found.value))
	}
	return "a seed or a tangent already holds " + c.floatText(found.value)
}

func (c *Call) blameDocument(found finding, w *witness, outcome string) display.Document {
	sweep := [...]string{ir.Primal: "the function itself", ir.Tangent: "forward mode", ir.Adjoint: "the reverse sweep"}[sweepOf(&found.event)]
	if sweepOf(&found.event) == ir.Primal && c.op != ir.OpJVP && c.varies() {
		sweep = "the forward sweep"
	}
	subject := c.quoted(found.span)
	if isSlope(found.in) {
		subject = "the derivative of " + subject
	}
	doc := display.Document{
		display.Paragraph{
			display.Strong.Of(c.lineOf(found.span) + ": "), display.Plain.Of(subject + " gives "),
			display.OutOfScope.Of(c.floatText(found.value)), display.Plain.Of(", in " + sweep + "."),
		},
		excerpt(found.span),
	}
	var table display.Table
	add := func(label string, spans ...display.Span) {
		table.Rows = append(table.Rows, display.Row{Cells: []display.Cell{{display.Faint.Of(label)}, spans}})
	}
	seen := w.seen[&found.event]
	if seen[1] != nil {
		add("computed", described(w.list.Expression(found.in.Origin), seen[1], found.in.Origin.Args, w.list)...)
	}
	add("operation", described(w.list.Statement(found.in), seen[0], nil, nil)...)
	for i, text := range c.scopeTexts(found.scope, w.list) {
		add(map[bool]string{true: "within"}[i == 0], display.Plain.Of(text))
	}
	if nan := found.nan; nan != nil {
		spans := described(w.list.Statement(nan.in), w.seen[nan][0], nil, nil)
		add("becomes NaN", append([]display.Span{display.Plain.Of("at " + c.lineOf(nan.span) + ": ")}, spans...)...)
	}
	add("in the end", number(display.Plain, outcome))
	return append(doc, table, display.Paragraph{display.Strong.Of("help: "), display.Plain.Of(mend(found))})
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

// described is code, and the values of its operands. If listing is given, they take the names of as.
func described(code string, operands []operand, as []*ir.Value, list *listing.Listing) []display.Span {
	spans := []display.Span{display.Plain.Of(code)}
	var named []string
	for i, o := range operands {
		if len(as) == len(operands) {
			o.name = list.Name(as[i])
		}
		if o.value.IsConst() || slices.Contains(named, o.name) {
			continue
		}
		separator := ", "
		if named == nil {
			separator = "  with "
		}
		named = append(named, o.name)
		style := display.ValueStyle(o.value)
		spans = append(spans, display.Faint.Of(separator), style.Of(o.name), display.Plain.Of(" = "), number(style, o.text))
	}
	return spans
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
func mend(found finding) string {
	switch name := operationName(found.in); {
	case slices.ContainsFunc(found.in.Args, func(v *ir.Value) bool { return v.IsConst() && v.Type.HasFloats() && !isFinite(v.Float()) }):
		return "this is a constant that is not finite; a large finite number may serve in its place"
	case name == "global" || name == "host":
		return "the data already holds it; find it with is_nan, and leave it out or fill it in"
	case isSlope(found.in) && (name == "norm" || name == "hypot"):
		return "a length has no slope at zero; use the squared length, or sqrt(dot(v, v) + 1e-12)"
	case (isSlope(found.in) || math.IsInf(found.value, 0)) && (name == "sqrt" || name == "cbrt"):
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
