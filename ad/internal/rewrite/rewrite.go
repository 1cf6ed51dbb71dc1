// Package rewrite edits functions and call graphs. It knows nothing of derivatives.
package rewrite

import (
	"context"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/memo"
	"github.com/adrepl/adrepl/ir"
)

// A Pass edits a function and all that it calls. It edits copies, callees first,
// and only of the functions that need it or call one that does.
type Pass struct {
	// Key is what each result is remembered under. A result is its own result too.
	Key   memo.Key
	Needs func(*ir.Func) bool
	Edit  func(*ir.Func) error
	// CallsOnly leaves alone the functions that are differentiated but not called.
	CallsOnly bool
}

// Run gives what becomes of root.
func (p Pass) Run(ctx context.Context, root *ir.Func) (*ir.Func, error) {
	skip := p.IsDone
	if p.CallsOnly {
		called := p.calledFrom(root)
		skip = func(f *ir.Func) bool { return !called[f] }
	}
	changed := func(f *ir.Func) bool { return p.IsDone(f) && p.Key.Recall(f) != f }
	for _, component := range ir.Components(skip, root) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if p.IsDone(component.Funcs[0]) {
			continue // by a run that the edit of an earlier component started
		}
		results := component.Funcs
		if slices.ContainsFunc(component.Funcs, func(f *ir.Func) bool { return p.Needs(f) || slices.ContainsFunc(f.Callees(), changed) }) {
			results = p.clone(component.Funcs)
			for _, clone := range results {
				if err := p.Edit(clone); err != nil {
					return nil, err
				}
			}
		}
		for i, f := range component.Funcs {
			p.Key.Remember(f, results[i])
			p.Key.Remember(results[i], results[i])
		}
	}
	return p.Key.Recall(root), nil
}

// IsDone reports whether the pass has finished with f. During an edit, it is
// false only of the callees that call the edited function in turn.
func (p Pass) IsDone(f *ir.Func) bool { return p.Key.Recall(f) != nil }

func (p Pass) follows(in *ir.Instr) bool {
	return in.Callee != nil && (!p.CallsOnly || in.Op == ir.OpCall)
}

// calledFrom is the set of functions that root reaches by calls, and that are still to do.
func (p Pass) calledFrom(root *ir.Func) map[*ir.Func]bool {
	called := map[*ir.Func]bool{}
	for waiting := lists.Of(root); len(waiting) > 0; waiting = waiting[1:] {
		if f := waiting[0]; !called[f] && !p.IsDone(f) {
			called[f] = true
			for in := range f.Body.All() {
				if p.follows(in) {
					waiting = append(waiting, in.Callee)
				}
			}
		}
	}
	return called
}

// clone copies functions that call each other, and points their calls at the edited callees.
func (p Pass) clone(funcs []*ir.Func) []*ir.Func {
	clones := lists.Map(funcs, (*ir.Func).Clone)
	cloneOf := map[*ir.Func]*ir.Func{}
	for i, f := range funcs {
		cloneOf[f] = clones[i]
	}
	for _, clone := range clones {
		for in := range clone.Body.All() {
			switch {
			case !p.follows(in):
			case cloneOf[in.Callee] != nil:
				in.Callee = cloneOf[in.Callee]
			default:
				in.Callee = p.Key.Recall(in.Callee)
			}
		}
	}
	return clones
}

// Has returns a test of whether a function holds an instruction that matches.
func Has(matches func(*ir.Instr) bool) func(*ir.Func) bool {
	return func(f *ir.Func) bool {
		for in := range f.Body.All() {
			if matches(in) {
				return true
			}
		}
		return false
	}
}

// Size counts the instructions of f.
func Size(f *ir.Func) int {
	n := 0
	for range f.Body.All() {
		n++
	}
	return n
}

// TakesTape reports whether one of f's parameters is a tape.
func TakesTape(f *ir.Func) bool { return slices.ContainsFunc(f.Params(), (*ir.Value).IsTape) }
