package ad

import (
	"errors"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/careful"
	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/ad/internal/strongzero"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// A run may compute a value and then drop it:
//
//	let r = sqrt(x); if x < 2.0 { 3.0 * x } else { r }
//
// At x = 0 the adjoint of r is zero and the slope of sqrt is infinite, so the
// ordinary derivative is NaN, where the true one is 3. The cure is to tell that zero
// from one that was computed, and never to multiply it (internal/strongzero and internal/careful).
//
// That careful code is several times slower, and gives the same result whenever the
// ordinary code gives no NaN. So it need run, and even be compiled, only after a NaN.

// A NaNMode says what a derivative does about a NaN that may come from a dropped value.
type NaNMode uint8

// The modes.
const (
	// KeepNaN gives the ordinary derivative, NaN and all.
	KeepNaN NaNMode = iota
	// StopAtNaN fails the run as soon as a derivative gives a NaN: see [StoppedAtNaN]. All
	// that the run did before is right, so it can be made again under RepairNaN.
	StopAtNaN
	// RepairNaN adds the careful code, in which a dropped value adds nothing.
	RepairNaN
)

var errNaN = errors.New("a derivative gave a NaN, and must be taken again with care")

// StoppedAtNaN reports whether err is how a run of code made under StopAtNaN ended at a NaN.
func StoppedAtNaN(err error) bool { return errors.Is(err, errNaN) }

// repaired is derive under RepairNaN. It serves an outermost derivative, and all those within it.
func (e expander) repaired(in *ir.Instr) (*ir.Func, error) {
	key := e.key("repair", fmt.Sprint(in.Op, in.WithValue, in.Quiet), lists.Key(in.Wrt))
	if known := key.Recall(in.Callee); known != nil {
		return known, nil
	}
	e.options.NaN = StopAtNaN
	ordinary, err := e.derive(in)
	if err != nil {
		return nil, err
	}
	e.options.NaN = KeepNaN
	f, err := e.carefully(in)
	if _, isTooLarge := errors.AsType[*ir.Error](err); isTooLarge {
		return e.derive(in) // a NaN is better than no answer
	} else if err != nil {
		return nil, err
	}
	if canRunTwice(ordinary) {
		f = firstOrdinary(in, ordinary, f)
	}
	ir.Attach(f, ir.Attached[summary](ordinary))
	key.Remember(in.Callee, f)
	return f, nil
}

// carefully gives the derivative that in asks for, in the arithmetic of strong zeros.
func (e expander) carefully(in *ir.Instr) (*ir.Func, error) {
	e.careful = true
	derived, err := e.derive(in)
	if err != nil {
		return nil, err
	}
	return careful.Resolve(e.ctx, withStrongSeeds(in, derived))
}

func (e expander) ordinary() expander {
	e.careful = false
	return e
}

// canRunTwice reports whether a first run of f does no harm: it has no output, and acts on no NaN of its own.
func canRunTwice(f *ir.Func) bool {
	return !slices.ContainsFunc(ir.Reachable(f), rewrite.Has(func(in *ir.Instr) bool {
		return isOutput(in) || errors.Is(in.Cause, errNaN)
	}))
}

// firstOrdinary calls ordinary, and then fallback if that gave a NaN.
func firstOrdinary(in *ir.Instr, ordinary, fallback *ir.Func) *ir.Func {
	f, b := build.Func(ordinary.Name+".checked", ordinary.Span, ordinary.Params())
	results := b.Call(ordinary, f.Params()...).Results
	f.Return(b.If(build.Any(b, mayBeNeedlessNaN(in, results, ordinary), build.IsNaN), func(b *ir.Builder) []*ir.Value {
		return b.Call(fallback, f.Params()...).Results
	}, build.Just(results...)).Results...)
	return f
}

// withStrongSeeds is the border of a careful derivative. A tangent or seed that the caller
// gives as zero is a strong zero within, and no strong zero gets out to the caller's own arithmetic.
func withStrongSeeds(in *ir.Instr, derived *ir.Func) *ir.Func {
	f, b := build.Func(derived.Name, derived.Span, derived.Params())
	args := slices.Clone(f.Params())
	for k := len(in.Wrt); k < len(args) && (in.Op == ir.OpJVP || in.Op == ir.OpVJP); k++ {
		args[k] = strongzero.Strengthen(b, args[k])
	}
	results := slices.Clone(b.Call(derived, args...).Results)
	for k := valueCount(in); k < len(results); k++ {
		results[k] = strongzero.Weaken(b, results[k])
	}
	f.Return(results...)
	ir.Attach(f, ir.Attached[summary](derived))
	return f
}

// valueCount is how many of the results of a derivative instruction are its callee's own.
func valueCount(in *ir.Instr) int {
	if in.Op == ir.OpGrad && !in.WithValue {
		return 0
	}
	return len(in.Callee.Results)
}

// An uncheckedValue is attached to the derivative of a function that returns an unchecked derivative.
type uncheckedValue struct{}

// mayBeNeedlessNaN picks, from the results of the derivative in, those that careful code could change.
func mayBeNeedlessNaN(in *ir.Instr, results []*ir.Value, derived *ir.Func) []*ir.Value {
	if ir.Attached[uncheckedValue](derived) == nil {
		results = results[valueCount(in):]
	}
	return lists.Filter(results, hasFloats)
}

func stopAtNaN(b *ir.Builder, values []*ir.Value) {
	for _, v := range values {
		build.Each(b, v, nil, func(b *ir.Builder, x *ir.Value, _, _ []*ir.Value) []*ir.Value {
			check := b.Emit(ir.OpAssert, lists.Of(b.Binary(ir.OpEq, x, x)))
			check.Text, check.Cause = errNaN.Error(), errNaN
			return nil
		})
	}
}

// nanChecks places the checks of StopAtNaN in one function. Under an outer derivative, a
// result that is only returned is left to the caller: a Hessian does not look at the gradient.
type nanChecks struct {
	own            *summary
	read, returned map[*ir.Value]bool
}

// newChecks gives nil if there are to be none.
func (e expander) newChecks(f *ir.Func, own *summary, isRecursive bool) *nanChecks {
	if e.options.NaN != StopAtNaN {
		return nil
	}
	c := &nanChecks{own, map[*ir.Value]bool{}, map[*ir.Value]bool{}}
	note := func(set map[*ir.Value]bool, values []*ir.Value) {
		for _, v := range values {
			set[v] = true
		}
	}
	for in := range f.Body.All() {
		note(c.read, in.Args)
		for _, block := range in.Blocks {
			note(c.read, block.Yield)
		}
	}
	if note(c.returned, f.Body.Yield); !e.nested || isRecursive {
		note(c.read, f.Body.Yield)
	}
	return c
}

// after checks the results of a derivative.
func (c *nanChecks) after(b *ir.Builder, results []*ir.Value) {
	if c == nil {
		return
	}
	for _, v := range results {
		if c.read[v] {
			stopAtNaN(b, lists.Of(v))
		} else if c.returned[v] {
			c.own.unchecked = true
		}
	}
}

// afterCall checks what a callee has left to its caller.
func (c *nanChecks) afterCall(b *ir.Builder, in *ir.Instr) {
	if in.Op == ir.OpCall && summaryOf(in.Callee).unchecked {
		c.after(b, lists.Filter(in.Results, hasFloats))
	}
}
