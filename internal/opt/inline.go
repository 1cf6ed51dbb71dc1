package opt

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// Sizes are in instructions. The limits keep the work on a chain of functions
// linear, and each function small enough to compile at once.
const (
	smallCallee = 40     // is inlined anywhere
	loneCallee  = 80     // is inlined into a function that calls it once
	hotCallee   = 600    // is inlined into a loop, or where its operands are constants or small arrays
	maxGrowth   = 10_000 // of one function, by inlining and unrolling
)

type inliner struct {
	budget *int // what is left of the function's growth
	calls  map[*ir.Func]int
	active []*ir.Func // being inlined
	loops  int        // around the current block
}

func inlineBudget(f *ir.Func) int {
	return min(maxGrowth, 2*hotCallee+smallCallee*sizeOf(f.Body, maxGrowth))
}

func countCalls(f *ir.Func) map[*ir.Func]int {
	calls := map[*ir.Func]int{}
	for in := range f.Body.All() {
		if in.Op == ir.OpCall {
			calls[in.Callee]++
		}
	}
	return calls
}

// spend takes growth from the budget, if there is that much.
func (s *simplifier) spend(growth int) bool {
	if growth > *s.budget {
		return false
	}
	*s.budget -= growth
	return true
}

func (s *simplifier) call(in *ir.Instr) {
	out := s.head(in)
	callee := out.Callee
	if !s.inlines(out, s.calls[in.Callee] == 1) {
		s.finish(out, in)
		return
	}
	site, body := s.site, callee.Body
	s.site, s.active = out.Span, append(s.active, callee)
	s.findTapes(body)
	for i, p := range body.Params {
		s.values[p] = out.Args[i]
	}
	results := s.splice(body)
	s.site, s.active = site, s.active[:len(s.active)-1]
	s.bindAll(in.Results, results)
}

func (s *simplifier) inlines(call *ir.Instr, once bool) bool {
	callee, t := call.Callee, traitsOf(call.Callee)
	switch {
	case t.setsGlobal, t.recursive && slices.Contains(s.active, callee):
		return false
	case s.level == clean && (callee.Rules != nil || callee.Checkpoint || call.TakesTape()):
		return false
	case callee.Wrapper, callee.Builtin && s.level != clean:
		return true
	case s.level == runnable, t.recursive:
		return false
	}
	limit := smallCallee
	if s.level == optimal && (s.loops > 0 || !slices.ContainsFunc(call.Args, varies) || slices.ContainsFunc(call.Args, isSmallArray)) {
		limit = hotCallee
	} else if once {
		limit = loneCallee
	}
	size := s.inlinedSize(callee)
	return size <= limit && s.spend(size)
}

func isSmallArray(v *ir.Value) bool {
	elements, _ := smallElements(v)
	return len(elements) > 0
}

func varies(v *ir.Value) bool { return !v.IsConst() && !v.IsTape() }

// inlinedSize is the size of a finished function, or more than any limit if it
// must stay whole: a second copy of a tape would share the slots of the first.
func (o *optimiser) inlinedSize(f *ir.Func) int {
	size, seen := o.sizes[f]
	if seen {
		return size
	}
	if size = sizeOf(f.Body, hotCallee); size <= hotCallee && o.level == clean {
		for in := range f.Body.All() {
			if in.Op == ir.OpTape {
				size = hotCallee + 1
			}
		}
	}
	o.sizes[f] = size
	return size
}
