package ad

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/memo"
	"github.com/adrepl/adrepl/internal/opt"
	"github.com/adrepl/adrepl/ir"
)

// Options steer the generated code. The tape's options change no derivative by more than rounding.
type Options struct {
	SaveAll bool // leave out the trim stage
	Tape    TapeMode
	NaN     NaNMode
	// AsRules, for Explain, ignores checkpoints: a user's reverse half could not push.
	AsRules bool
	// AfterPass, if set, sees the output of each pass, which the next will change.
	AfterPass func(stage string, f *ir.Func) error
	// Warn, if set, is told by Expand of each rule that a higher derivative could not honour.
	Warn func(*ir.Error)
}

// Expand gives f with each derivative instruction replaced by a call of generated
// code. A function is expanded before it is differentiated, so a derivative only ever
// meets plain code, pushes and pops, and an inner one cannot be taken for an outer.
func Expand(ctx context.Context, f *ir.Func, o Options) (*ir.Func, error) {
	expanded, err := newExpander(ctx, o).expand(f)
	if err == nil && o.Warn != nil {
		for _, warning := range summaryOf(expanded).warnings {
			o.Warn(&warning)
		}
	}
	return expanded, err
}

// An expander is the place where a derivative stands. It is a value: a copy with a flag set is another place.
type expander struct {
	ctx     context.Context
	options Options
	shared  *expansion

	nested  bool // in code that will be differentiated in turn
	inRule  bool // in a derivative rule
	careful bool // in the code that runs after a NaN (dropped.go)
}

// An expansion is what all the expanders of one call of Expand share.
type expansion struct {
	underWay    map[expanding]bool // to notice a derivative that needs itself
	rules       []*ir.Func         // being expanded, outermost first
	broken      map[ruleIn]error   // the rules that could not be
	specialised map[variant]*ir.Func
}

type ruleIn struct {
	rule    *ir.Func
	careful bool
}

type expanding struct {
	f     *ir.Func
	rules int
}

func newExpander(ctx context.Context, o Options) expander {
	shared := &expansion{underWay: map[expanding]bool{}, broken: map[ruleIn]error{}, specialised: map[variant]*ir.Func{}}
	return expander{ctx: ctx, options: o, shared: shared}
}

// key names a result, with all that it depends on.
func (e expander) key(pass string, more ...string) memo.Key {
	o := e.options
	return memo.Key{Pass: pass, Variant: fmt.Sprint(o.SaveAll, o.NaN, o.AsRules, e.nested, e.inRule, e.careful, more)}
}

// A summary is what is known of an expanded function, and all that it calls.
type summary struct {
	order    int // how deeply the derivatives nest
	warnings warnings
	// unchecked says that it returns a derivative without looking for a NaN, which is then up to its caller.
	unchecked bool
}

func summaryOf(f *ir.Func) summary {
	if s := ir.Attached[summary](f); s != nil {
		return *s
	}
	return summary{}
}

type warnings []ir.Error

func (w *warnings) add(warning *ir.Error) {
	if !slices.Contains(*w, *warning) {
		*w = append(*w, *warning)
	}
}

func (w *warnings) addAll(more warnings) {
	for _, warning := range more {
		w.add(&warning)
	}
}

func (e expander) expand(root *ir.Func) (*ir.Func, error) {
	p := rewrite.Pass{Key: e.key("expand"), CallsOnly: true, Needs: rewrite.Has(func(in *ir.Instr) bool { return in.Op.IsDerivative() })}
	p.Edit = func(f *ir.Func) (err error) {
		own := &summary{}
		checks := e.newChecks(f, own, rewrite.Has(func(in *ir.Instr) bool { return in.Op == ir.OpCall && !p.IsDone(in.Callee) })(f))
		ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
			if err != nil || !in.Op.IsDerivative() {
				b.Keep(in)
				checks.afterCall(b, in)
			} else {
				err = e.replace(b, in, checks)
			}
		})
		for _, callee := range f.Callees() {
			own.order = max(own.order, summaryOf(callee).order)
			own.warnings.addAll(summaryOf(callee).warnings)
		}
		ir.Attach(f, own)
		return err
	}
	return p.Run(e.ctx, root)
}

// replace turns the derivative instruction in into a call. The shapes of tangents
// and seeds are checked here, so that the error has the caller's span.
func (e expander) replace(b *ir.Builder, in *ir.Instr, checks *nanChecks) error {
	derive := e.derive
	if e.options.NaN == RepairNaN {
		derive = e.repaired
	}
	derived, err := derive(in)
	if err != nil {
		return blame(err, in.Span)
	}
	op, arguments, given := in.Op, in.Args[:len(in.Wrt)], in.Args[len(in.Wrt):]
	if op == ir.OpJVP {
		checkShapes(b, given, lists.Pick(arguments, in.Wrt), "a tangent must have the shape of its argument")
	}
	outputs, suspects := floatMask(in.Callee.Results), mayBeNeedlessNaN(in, in.Results, derived)
	if e.careful {
		derived = withStrongSeeds(in, derived)
	}
	in.Op, in.Attrs = ir.OpCall, ir.Attrs{Callee: derived}
	b.Keep(in)
	if op == ir.OpVJP {
		checkShapes(b, given, lists.Pick(in.Results, outputs), "the seed must have the shape of the result")
	}
	checks.after(b, suspects)
	return nil
}

// derive gives the function that does what the derivative instruction in does.
func (e expander) derive(in *ir.Instr) (*ir.Func, error) {
	key := e.key("derive", fmt.Sprint(in.Op, in.WithValue, in.Quiet), lists.Key(in.Wrt))
	if known := key.Recall(in.Callee); known != nil {
		return known, nil
	}
	if in.Op == ir.OpJet || in.Op == ir.OpLinks {
		return e.deriveBeside(in, key)
	}
	d, inner, err := e.begin(in)
	if err == nil {
		err = d.run(nil)
	}
	if err != nil {
		return nil, err
	}
	d.warnings.addAll(inner.warnings)
	ir.Attach(d.root, &summary{order: inner.order + 1, warnings: *d.warnings})
	if inner.unchecked {
		ir.Attach(d.root, &uncheckedValue{})
	}
	key.Remember(in.Callee, d.root)
	return d.root, nil
}

// begin sets up the derivative that the instruction in asks for, and says what is known of its callee.
func (e expander) begin(in *ir.Instr) (*derivative, summary, error) {
	f, inner, err := e.primalOf(in)
	if err != nil {
		return nil, inner, err
	}
	r := request{op: in.Op, primal: f, wrt: in.Wrt, outputs: floatMask(f.Results), withValue: in.WithValue || in.Op == ir.OpVJP}
	d := newDerivative(e, r)
	d.analysis.isHigher = e.nested || inner.order > 0
	return d, inner, nil
}

// maxRuleDepth stops a rule that takes the derivative that it is meant to give.
const maxRuleDepth = 16

// primalOf gets the callee of the derivative instruction in ready for the passes.
func (e expander) primalOf(in *ir.Instr) (*ir.Func, summary, error) {
	place := expanding{in.Callee, len(e.shared.rules)}
	if e.shared.underWay[place] || place.rules == maxRuleDepth {
		return nil, summary{}, endlessOrder(in.Span, in.Callee)
	}
	e.shared.underWay[place], e.nested = true, true
	defer delete(e.shared.underWay, place)

	f, err := e.expand(in.Callee)
	if err != nil {
		return nil, summary{}, err
	}
	inner := summaryOf(f)
	if inner.order > 0 {
		f, err = e.clean(f, inner.order)
	}
	if err == nil && in.Quiet {
		f, err = quiet(e.ctx, f)
	}
	if err != nil {
		return nil, inner, err
	}
	if f.Rules != nil || f.Checkpoint {
		f = caller(f) // rules and checkpoints apply to calls
	}
	f, err = prepare(e.ctx, f)
	return f, inner, err
}

func endlessOrder(span ir.Span, f *ir.Func) error {
	return &ir.Error{
		Span:    span,
		Message: fmt.Sprintf("the derivative of %s needs a derivative of %s, without end", f.Name, f.Name),
		Help:    "the order must be known when compiling: nest the calls, as in grad(grad(f))",
	}
}

// Past lowOrder, code of over maxHighOrderInstrs is not differentiated again. Each
// order can triple it, so it would take minutes to reach the general limit.
const (
	lowOrder           = 2
	maxHighOrderInstrs = 60_000
)

// clean tidies a function that holds derivatives. Left as it is, the code would grow many times with each order.
func (e expander) clean(f *ir.Func, order int) (cleaned *ir.Func, err error) {
	if cleaned = f; !e.careful { // the optimiser would take a strong zero for any other
		cleaned, err = opt.Clean(e.ctx, f)
	}
	if err != nil || order <= lowOrder {
		return cleaned, err
	}
	total := 0
	for _, g := range ir.Reachable(cleaned) {
		total += rewrite.Size(g)
	}
	if total > maxHighOrderInstrs {
		return nil, &ir.Error{
			Message: fmt.Sprintf("the order of this derivative is too high: order %d already takes over %d operations", order, maxHighOrderInstrs),
			Help:    "take fewer derivatives at once",
		}
	}
	return cleaned, nil
}

// caller is a function that does nothing but call f.
func caller(f *ir.Func) *ir.Func {
	outer, b := build.Func(f.Name, f.Span, f.Params())
	outer.Builtin = f.Builtin
	outer.Return(slices.Clone(b.Call(f, outer.Params()...).Results)...)
	return outer
}

// blame moves an error that is not in the user's text to span.
func blame(err error, span ir.Span) error {
	if fault, ok := errors.AsType[*ir.Error](err); ok && !fault.Span.IsUsers() {
		return &ir.Error{Span: span, Message: fault.Message, Help: fault.Help}
	}
	return err
}

func checkShapes(b *ir.Builder, got, want []*ir.Value, message string) {
	for i, v := range got {
		if v.Type.IsArray() {
			b.Emit(ir.OpSameShape, lists.Of(v, want[i])).Text = message
		}
	}
}

func floatMask(types []ir.Type) []bool { return lists.Map(types, ir.Type.HasFloats) }

func hasFloats(v *ir.Value) bool { return v.Type.HasFloats() }
