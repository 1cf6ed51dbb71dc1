package opt

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// TraceFits lets each fit take its shape from the array that had it first. So a Hessian,
// whose columns have the shape of the gradient, need not finish computing that:
//
//	g = fit a, x; h = fit d, g    =>    h = fit d, x
func TraceFits(f *ir.Func) (changed bool) {
	const deepestCall = 3
	for in := range f.Body.All() {
		if in.Op != ir.OpFit {
			continue
		}
		if model := fittedTo(in.Args[1], deepestCall); model != nil && model.Type == in.Args[1].Type {
			in.Args[1], changed = model, true
		}
	}
	return changed
}

// fittedTo is the array that v was fitted to, here or within so many calls, or nil.
func fittedTo(v *ir.Value, calls int) *ir.Value {
	if fit := definedBy(v, ir.OpFit); fit != nil {
		return fit.Args[1]
	}
	if call := definedBy(v, ir.OpCall); call != nil && calls > 0 {
		body := call.Callee.Body
		if k := slices.Index(body.Params, fittedTo(body.Yield[slices.Index(call.Results, v)], calls-1)); k >= 0 {
			return call.Args[k]
		}
	}
	return nil
}
