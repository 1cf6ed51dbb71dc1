// Package memo is the compiler's cache: it keeps what a pass has made of a function with that function.
// A redefinition makes new functions for all that reaches it, so nothing kept is ever stale.
package memo

import "github.com/adrepl/adrepl/ir"

// A Key names a function derived from another: the pass, and what else it depended on.
type Key struct{ Pass, Variant string }

type table map[Key]*ir.Func

// Recall is what was remembered of f, or nil.
func (key Key) Recall(f *ir.Func) *ir.Func {
	if known := ir.Attached[table](f); known != nil {
		return (*known)[key]
	}
	return nil
}

// Remember keeps a finished function derived from f. A pass that can fail or be
// interrupted remembers nothing until all that derived calls is finished too.
func (key Key) Remember(f, derived *ir.Func) {
	if known := ir.Attached[table](f); known != nil {
		(*known)[key] = derived
	} else {
		ir.Attach(f, &table{key: derived})
	}
}
