package ad

import (
	"context"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// rewriteGraph gives root, and all that it calls, after edit. It edits copies,
// callees first, and only of the functions that need it or call one that does.
// The result is remembered under key, and is its own result too.
func rewriteGraph(ctx context.Context, root *ir.Func, key ir.MemoKey, needs func(*ir.Func) bool, edit func(*ir.Func) error) (*ir.Func, error) {
	done := func(f *ir.Func) bool { return f.Memo(key) != nil }
	changed := func(f *ir.Func) bool { return done(f) && f.Memo(key) != f }
	for _, component := range ir.Components(done, root) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if done(component.Funcs[0]) {
			continue // on behalf of a rule, while an earlier component was edited
		}
		results := component.Funcs
		if slices.ContainsFunc(component.Funcs, func(f *ir.Func) bool { return needs(f) || slices.ContainsFunc(f.Callees(), changed) }) {
			results = cloneComponent(component.Funcs, key)
			for _, clone := range results {
				if err := edit(clone); err != nil {
					return nil, err
				}
			}
		}
		for i, f := range component.Funcs {
			f.Remember(key, results[i])
			results[i].Remember(key, results[i])
		}
	}
	return root.Memo(key), nil
}

func cloneComponent(funcs []*ir.Func, key ir.MemoKey) []*ir.Func {
	clones := apply(funcs, (*ir.Func).Clone)
	cloneOf := map[*ir.Func]*ir.Func{}
	for i, f := range funcs {
		cloneOf[f] = clones[i]
	}
	for _, clone := range clones {
		for in := range clone.Body.All() {
			if sibling := cloneOf[in.Callee]; sibling != nil {
				in.Callee = sibling
			} else if in.Callee != nil {
				in.Callee = in.Callee.Memo(key)
			}
		}
	}
	return clones
}

// A substitution says which values have been replaced, perhaps more than once.
type substitution map[*ir.Value]*ir.Value

func (s substitution) of(v *ir.Value) *ir.Value {
	next, replaced := s[v]
	if !replaced {
		return v
	}
	s[v] = s.of(next)
	return s[v]
}

func (s substitution) bind(old, replacements []*ir.Value) {
	for i, v := range old {
		s[v] = replacements[i]
	}
}

// has returns a test of whether a function holds an instruction that matches.
func has(matches func(*ir.Instr) bool) func(*ir.Func) bool {
	return func(f *ir.Func) bool {
		for in := range f.Body.All() {
			if matches(in) {
				return true
			}
		}
		return false
	}
}

func size(f *ir.Func) int {
	n := 0
	for range f.Body.All() {
		n++
	}
	return n
}

// freeValues finds the values that a branch or loop uses in its blocks and does not define.
type freeValues struct {
	wanted func(*ir.Value) bool
	known  map[*ir.Instr][]*ir.Value
}

func newFreeValues(wanted func(*ir.Value) bool) *freeValues {
	return &freeValues{wanted, map[*ir.Instr][]*ir.Value{}}
}

func (fv *freeValues) of(region *ir.Instr) []*ir.Value {
	free, known := fv.known[region]
	if known || len(region.Blocks) == 0 {
		return free
	}
	seen := map[*ir.Value]bool{}
	for _, block := range region.Blocks {
		use := func(values []*ir.Value) {
			for _, v := range values {
				if !v.IsConst() && v.Block() != block && !seen[v] && fv.wanted(v) {
					seen[v] = true
					free = append(free, v)
				}
			}
		}
		for _, in := range block.Instrs {
			use(in.Args)
			use(fv.of(in))
		}
		use(block.Yield)
	}
	fv.known[region] = free
	return free
}
