package ad

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/opt"
	"github.com/adrepl/adrepl/ir"
)

// Options steer the tape. None changes a derivative by more than rounding.
type Options struct {
	SaveAll bool // leave out the trim stage
	Tape    TapeMode
	// AsRules, for Explain, ignores checkpoints: a user's reverse half could not push.
	AsRules bool
	// AfterPass, if set, sees the output of each pass, which the next will change.
	AfterPass func(stage string, f *ir.Func) error
}

// Expand gives f with each derivative instruction replaced by a call of generated
// code. Callees are expanded before their callers, so a derivative only ever
// meets plain code, pushes and pops, and an inner one cannot be taken for an outer.
func Expand(ctx context.Context, f *ir.Func, o Options) (*ir.Func, error) {
	return newExpander(ctx, o).expand(f)
}

type expander struct {
	Options
	ctx    context.Context
	broken map[*ir.Func]error // the rules that could not be expanded
	depth  int                // of derivatives that wait for a rule that takes a derivative
}

func newExpander(ctx context.Context, o Options) *expander {
	return &expander{Options: o, ctx: ctx, broken: map[*ir.Func]error{}}
}

// maxRuleDepth stops a rule that takes the derivative that it is meant to give.
const maxRuleDepth = 16

// An order is attached to an expanded function: how deeply the derivatives in it or under it nest.
type order int

func orderOf(f *ir.Func) order {
	if n := ir.Attached[order](f); n != nil {
		return *n
	}
	return 0
}

// Past lowOrder, code of over maxHighOrderInstrs is not differentiated again. Each
// order can triple it, so it would take minutes to reach the general limit.
const (
	lowOrder           = 2
	maxHighOrderInstrs = 60_000
)

func (e *expander) expand(root *ir.Func) (*ir.Func, error) {
	key := ir.MemoKey{Pass: "expand", Variant: fmt.Sprint(e.SaveAll, e.AsRules)}
	isDerivative := func(in *ir.Instr) bool { return in.Op.IsDerivative() }
	return rewriteGraph(e.ctx, root, key, has(isDerivative), func(f *ir.Func) (err error) {
		var highest order
		ir.Attach(f, &highest)
		ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
			if isDerivative(in) {
				highest = max(highest, orderOf(in.Callee)+1)
			} else if in.Callee != nil {
				highest = max(highest, orderOf(in.Callee))
			}
			switch {
			case err != nil || !isDerivative(in):
				b.Keep(in)
			case in.Callee.Memo(key) == nil:
				err = endlessOrder(in.Span, in.Callee)
			default:
				err = e.replace(b, in)
			}
		})
		return err
	})
}

func endlessOrder(span ir.Span, f *ir.Func) error {
	return &ir.Error{
		Span:    span,
		Message: fmt.Sprintf("the derivative of %s needs a derivative of %s, without end", f.Name, f.Name),
		Help:    "the order must be known when compiling: nest the calls, as in grad(grad(f))",
	}
}

// replace turns the derivative instruction in into a call. The shapes of tangents
// and seeds are checked here, so that the error has the caller's span.
func (e *expander) replace(b *ir.Builder, in *ir.Instr) error {
	derived, err := e.derive(in)
	if err != nil {
		return blame(err, in.Span)
	}
	op, arguments, given := in.Op, in.Args[:len(in.Wrt)], in.Args[len(in.Wrt):]
	if op == ir.OpJVP {
		checkShapes(b, given, pick(arguments, in.Wrt), "a tangent must have the shape of its argument")
	}
	outputs := floatMask(in.Callee.Results)
	in.Op, in.Attrs = ir.OpCall, ir.Attrs{Callee: derived}
	b.Keep(in)
	if op == ir.OpVJP {
		checkShapes(b, given, pick(in.Results, outputs), "the seed must have the shape of the result")
	}
	return nil
}

// blame moves an error that is not in the user's text to span.
func blame(err error, span ir.Span) error {
	if fault := (*ir.Error)(nil); errors.As(err, &fault) && !fault.Span.IsUsers() {
		return &ir.Error{Span: span, Message: fault.Message, Help: fault.Help}
	}
	return err
}

func checkShapes(b *ir.Builder, got, want []*ir.Value, message string) {
	for i, v := range got {
		if v.Type.IsArray() {
			b.Emit(ir.OpSameShape, []*ir.Value{v, want[i]}).Text = message
		}
	}
}

func floatMask(types []ir.Type) []bool { return apply(types, ir.Type.HasFloats) }

// derive gives the function that does what the derivative instruction in does.
func (e *expander) derive(in *ir.Instr) (*ir.Func, error) {
	key := ir.MemoKey{Pass: "derive", Variant: fmt.Sprint(in.Op, in.WithValue, in.Quiet, e.SaveAll, e.AsRules, maskKey(in.Wrt))}
	if known := in.Callee.Memo(key); known != nil {
		return known, nil
	}
	if e.depth == maxRuleDepth {
		return nil, endlessOrder(in.Span, in.Callee)
	}
	e.depth++
	defer func() { e.depth-- }()
	d, err := e.begin(in)
	if err == nil {
		err = d.run(nil)
	}
	if err != nil {
		return nil, err
	}
	in.Callee.Remember(key, d.root)
	return d.root, nil
}

// begin gets the callee of the derivative instruction in ready for the passes.
func (e *expander) begin(in *ir.Instr) (*derivative, error) {
	f, err := e.expand(in.Callee)
	if err == nil && orderOf(f) > 0 {
		f, err = e.clean(f)
	}
	if err == nil && in.Quiet {
		f, err = quiet(e.ctx, f)
	}
	if err != nil {
		return nil, err
	}
	if f.Rules != nil || f.Checkpoint {
		f = caller(f) // rules and checkpoints apply to calls
	}
	if f, err = prepare(e.ctx, f); err != nil {
		return nil, err
	}
	r := request{op: in.Op, primal: f, wrt: in.Wrt, outputs: floatMask(f.Results), withValue: in.WithValue || in.Op == ir.OpVJP}
	return &derivative{expander: e, request: r, replays: newReplays()}, nil
}

// clean tidies a function that holds derivatives. Left as it is, the code would grow many times with each order.
func (e *expander) clean(f *ir.Func) (*ir.Func, error) {
	cleaned, err := opt.Clean(e.ctx, f)
	if err != nil || orderOf(f) <= lowOrder {
		return cleaned, err
	}
	total := 0
	for _, g := range ir.Reachable(cleaned) {
		total += size(g)
	}
	if total > maxHighOrderInstrs {
		return nil, &ir.Error{
			Message: fmt.Sprintf("the order of this derivative is too high: order %d already takes over %d operations", orderOf(f), maxHighOrderInstrs),
			Help:    "take fewer derivatives at once",
		}
	}
	return cleaned, nil
}

// caller is a function that does nothing but call f.
func caller(f *ir.Func) *ir.Func {
	outer := ir.NewFunc(f.Name, f.Span)
	outer.Builtin = f.Builtin
	ir.NewCopier().Params(outer.Body, f.Params())
	b := &ir.Builder{Block: outer.Body, Span: f.Span}
	outer.Return(slices.Clone(b.Call(f, outer.Params()...).Results)...)
	return outer
}
