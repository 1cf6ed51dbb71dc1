package opt

import "github.com/adrepl/adrepl/ir"

type purity struct{ pure bool }

// IsPure reports whether a call of f can be dropped when nobody uses its results.
// A recursive function is not pure, since it may never return.
func IsPure(f *ir.Func) bool {
	if known := ir.Attached[purity](f); known != nil {
		return known.pure
	}
	if len(f.Body.Instrs) == 0 {
		// It may be a shell that a pass has yet to fill, so nothing is remembered.
		return len(f.Results) > 0 && len(f.Body.Yield) == len(f.Results)
	}
	// A cycle of calls finds this verdict.
	verdict := &purity{}
	ir.Attach(f, verdict)
	for in := range f.Body.All() {
		if in.HasEffect() || in.Op == ir.OpCall && !IsPure(in.Callee) {
			return false
		}
	}
	verdict.pure = true
	return true
}
