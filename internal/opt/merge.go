package opt

import (
	"slices"

	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// mergeLoops makes one loop of two over the same range, if a trip of the second needs
// nothing of the first but what the same trip wrote. The simplifier then hands each
// element straight to its readers, and arrays that nobody else wants become dead:
//
//	t = for i in 0..n { t[i] = exp(a[i]) }
//	u = for j in 0..n { u[j] = t[j] * t[j] }    =>    t, u = for i in 0..n { t[i] = exp(a[i]); u[i] = t[i] * t[i] }
//
// Each element and each sum still gets its terms in the same order.
func mergeLoops(f *ir.Func) bool {
	if len(arrayLoops(f)) == 0 {
		return false
	}
	m := &merger{uses: map[*ir.Value]int{}, summaries: map[*ir.Instr]*summary{}}
	eachUse(f.Body, func(v *ir.Value, _ *ir.Instr) {
		if v.IsArray() {
			m.uses[v]++
		}
	})
	m.block(f.Body)
	return m.changed
}

const (
	mergeWindow     = 64  // how many instructions may lie between two loops
	maxMergedSize   = 300 // of their bodies together
	maxMergedArrays = 9   // about as many as have registers for their addresses
)

type merger struct {
	uses      map[*ir.Value]int // of arrays
	summaries map[*ir.Instr]*summary
	changed   bool
}

// A summary is what decides whether an instruction, with its blocks, may change places with another.
type summary struct {
	free     []*ir.Value // what it uses from outside
	consumed []*ir.Value // the arrays among those that it may write
	size     int
	fails    bool // or is seen from outside
	indexes  bool // and fails if an index is out of range
	taped    bool
	proved   bool // it rests on checks that have passed
}

func summarise(top *ir.Instr) *summary {
	s, seen := &summary{}, map[*ir.Value]bool{}
	use := func(v *ir.Value, consumes bool) {
		if v.IsConst() || slices.ContainsFunc(top.Blocks, func(b *ir.Block) bool { return b.Encloses(v.Block()) }) {
			return
		}
		if !seen[v] {
			seen[v], s.free = true, append(s.free, v)
		}
		if consumes && v.IsArray() {
			s.consumed = append(s.consumed, v)
		}
	}
	for in := range (&ir.Block{Instrs: []*ir.Instr{top}}).All() {
		isTapeOp := in.Op == ir.OpStore || in.Op == ir.OpLoad
		s.size, s.taped, s.proved = s.size+1, s.taped || in.TakesTape(), s.proved || in.InRange
		s.fails = s.fails || in.HasEffect() && !isTapeOp || in.Callee != nil || in.Op == ir.OpGlobal
		s.indexes = s.indexes || in.Op.IsOnArrays() && in.HasEffect()
		for i, v := range in.Args {
			use(v, in.Callee != nil || own.IsAlias(in) || !isTapeOp && own.Consumes(in, i))
		}
		for _, inner := range in.Blocks {
			for _, v := range inner.Yield {
				use(v, true)
			}
		}
	}
	return s
}

func (m *merger) of(in *ir.Instr) *summary {
	if m.summaries[in] == nil {
		m.summaries[in] = summarise(in)
	}
	return m.summaries[in]
}

// mayPass reports whether an instruction may run before an earlier one, none of whose results it needs.
func (s *summary) mayPass(earlier *summary) bool {
	conflict := s.taped && earlier.taped || earlier.fails && (s.fails || s.proved) || s.writesInputOf(earlier)
	return !conflict
}

// writesInputOf counts the rows of a matrix too: while that is in use, a write to one would copy it.
func (s *summary) writesInputOf(earlier *summary) bool {
	return slices.ContainsFunc(s.consumed, func(v *ir.Value) bool {
		return slices.Contains(earlier.free, v) || definedBy(v, ir.OpPeek) != nil && slices.Contains(earlier.free, v.Def.Args[0])
	})
}

func (m *merger) block(block *ir.Block) {
	instrs := block.Instrs
	block.Instrs = make([]*ir.Instr, 0, len(instrs))
	for _, in := range instrs {
		for _, inner := range in.Blocks {
			m.block(inner)
		}
		if in.Op != ir.OpFor || !m.mergeBack(block, in) {
			block.Instrs = append(block.Instrs, in)
		}
	}
}

// mergeBack merges second into one of the loops at the end of block, if it can.
func (m *merger) mergeBack(block *ir.Block, second *ir.Instr) bool {
	window := block.Instrs[max(0, len(block.Instrs)-mergeWindow):]
	if !slices.ContainsFunc(window, func(in *ir.Instr) bool { return in.Op == ir.OpFor && sameRange(in, second) }) {
		return false
	}
	// What second needs moves up with it, past the instructions that stay.
	var moving, staying []*ir.Instr
	needed := map[*ir.Instr]bool{} // by what moves
	needs := func(user, in *ir.Instr) bool {
		return slices.ContainsFunc(m.of(user).free, func(v *ir.Value) bool { return v.Def == in })
	}
	for i, in := range slices.Backward(window) {
		independent := !needed[in] && all(moving, func(later *ir.Instr) bool { return m.of(later).mayPass(m.of(in)) })
		if independent && in.Op == ir.OpFor && sameRange(in, second) && m.canMerge(in, second) {
			block.Instrs = append(block.Instrs[:len(block.Instrs)-len(window)+i], reversed(moving)...)
			if m.of(in).fails && m.of(second).fails {
				splitChecks(ir.BuilderAt(block, in), in)
			}
			block.Instrs = append(append(block.Instrs, in), reversed(staying)...)
			m.merge(in, second)
			return true
		}
		if independent && !needs(second, in) && m.of(second).mayPass(m.of(in)) {
			staying = append(staying, in)
			continue
		}
		moving = append(moving, in)
		for _, v := range m.of(in).free {
			needed[v.Def] = true
		}
	}
	return false
}

func (m *merger) canMerge(first, second *ir.Instr) bool {
	a, b := m.of(first), m.of(second)
	switch {
	case a.size+b.size > maxMergedSize, a.fails && b.fails && checksOf(first) == nil, a.indexes && b.proved, a.taped && b.taped, b.writesInputOf(a):
		return false
	case first.Reverse != second.Reverse && (a.fails || !m.isUnordered(second) && !m.isUnordered(first)):
		return false
	}
	dependent := false
	for k, v := range first.Results {
		if slices.Contains(b.free, v) {
			if dependent = true; !m.canShare(first, k, second) {
				return false
			}
		}
	}
	if !loops.IsInnermost(first) || !loops.IsInnermost(second) {
		return dependent && !loops.IsInnermost(first) && !loops.IsInnermost(second)
	}
	arrays := slices.DeleteFunc(slices.Concat(a.free, b.free), func(v *ir.Value) bool { return !v.IsArray() || v.Def == first })
	distinct := map[*ir.Value]bool{}
	for _, v := range arrays {
		distinct[v] = true
	}
	return (dependent || len(distinct) <= maxMergedArrays) && isElementwise(first) && isElementwise(second)
}

// checksOf lists the assertions of a loop over rows, with what they need, if nothing else
// in it can fail and they need only lengths.
func checksOf(loop *ir.Instr) (checks []*ir.Instr) {
	body, needed := loop.Body(), map[*ir.Value]bool{}
	for _, in := range slices.Backward(body.Instrs) {
		switch {
		case in.Op == ir.OpAssert:
		case !slices.ContainsFunc(in.Results, func(v *ir.Value) bool { return needed[v] }):
			if summarise(in).fails {
				return nil
			}
			continue
		case !isCheap(in) && in.Op != ir.OpLen && (in.Op != ir.OpGet || !in.InRange):
			return nil
		}
		checks = append(checks, in)
		for _, v := range in.Args {
			needed[v] = true
		}
	}
	if loops.IsInnermost(loop) || slices.ContainsFunc(body.Carried(), func(v *ir.Value) bool { return needed[v] }) {
		return nil
	}
	return reversed(checks)
}

// splitChecks moves the assertions of a loop to a loop of their own, which b emits. Their
// errors then still come before those of any loop that it merges with.
func splitChecks(b *ir.Builder, loop *ir.Instr) {
	body, c := loop.Body(), ir.NewCopier()
	b.For(loop.Lo(), loop.Hi(), nil, func(b *ir.Builder, i *ir.Value, _ []*ir.Value) []*ir.Value {
		c.Values[body.Counter()] = i
		return c.Splice(b, &ir.Block{Instrs: checksOf(loop)})
	}).Reverse = loop.Reverse
	body.Instrs = slices.DeleteFunc(body.Instrs, func(in *ir.Instr) bool { return in.Op == ir.OpAssert })
}

// isUnordered reports whether the trips of a loop may run in any order.
func (m *merger) isUnordered(loop *ir.Instr) bool {
	for k, v := range loop.Results {
		if !v.IsArray() {
			return false
		}
		if _, ok := ownElementAccesses(loop, k); !ok {
			return false
		}
	}
	return !m.of(loop).fails && !m.of(loop).taped
}

// canShare reports whether second only reads the element of its counter from result k of
// first, or else is alone in carrying it on, and touches only that element.
func (m *merger) canShare(first *ir.Instr, k int, second *ir.Instr) bool {
	v := first.Results[k]
	if !v.IsArray() {
		return false
	}
	if _, ok := ownElementAccesses(first, k); !ok {
		return false
	}
	if j := slices.Index(second.Starts(), v); j >= 0 {
		_, ok := ownElementAccesses(second, j)
		return ok && m.uses[v] == 1
	}
	ok := true
	eachUse(second.Body(), func(used *ir.Value, by *ir.Instr) {
		ok = ok && (used != v || own.IsRead(by) && by.Args[1] == second.Body().Counter())
	})
	return ok
}

// isElementwise reports whether the trips of an innermost loop could run together, but for
// sums of their results. Merging it with any other kind could only slow it down.
func isElementwise(loop *ir.Instr) bool {
	body := loop.Body()
	a := loops.Analyse(loop, func(_ *loops.Analysis, in *ir.Instr) bool { return isArithmetic(in) })
	serial := map[*ir.Value]bool{}
	for _, carry := range body.Carried() {
		serial[carry] = !carry.IsArray()
	}
	for in := range body.All() {
		if slices.ContainsFunc(in.Args, func(v *ir.Value) bool { return serial[v] }) {
			if !isCheap(in) && in.Op != ir.OpMath {
				return false
			}
			serial[in.Result()] = true
		}
		if own.IsRead(in) || isWrite(in) {
			path := in.Path()
			if len(path) < in.Args[0].Type.Rank || !all(path[:len(path)-1], a.IsInvariant) {
				return false
			}
			if step, ok := a.Step(path[len(path)-1]); !ok || !step.Known {
				return false
			}
		} else if in.Op.IsOnArrays() && in.Op != ir.OpLen {
			return false
		}
	}
	return true
}

// merge moves the body of second to the end of that of first.
func (m *merger) merge(first, second *ir.Instr) {
	if first.Reverse != second.Reverse && !m.isUnordered(second) {
		first.Reverse = second.Reverse
	}
	body, rest := first.Body(), second.Body()
	renamed := map[*ir.Value]*ir.Value{rest.Counter(): body.Counter()}
	for k, v := range first.Results {
		renamed[v] = body.Yield[k]
	}
	body.Yield = slices.Clone(body.Yield)
	places := make([]int, second.Carries())
	for j, start := range second.Starts() {
		carry, result := rest.Carried()[j], second.Results[j]
		if places[j] = slices.Index(first.Results, start); places[j] >= 0 {
			renamed[carry], first.Results[places[j]] = body.Yield[places[j]], result
		} else {
			places[j], carry.Owner = first.Carries(), body
			first.Args, first.Results = append(first.Args, start), append(first.Results, result)
			body.Params, body.Yield = append(body.Params, carry), append(body.Yield, nil)
		}
		result.Def = first
	}
	rest.ReplaceUses(func(v *ir.Value) *ir.Value {
		if renamed[v] == nil {
			return v
		}
		m.uses[v]--
		return renamed[v]
	})
	for j, k := range places {
		body.Yield[k] = rest.Yield[j]
	}
	(&ir.Builder{Block: body}).Keep(rest.Instrs...)
	delete(m.summaries, first)
	m.changed = true
}

// hoistChecks moves each assertion above the loops before it that can neither fail nor be seen.
// Their lengths are then known to be equal before they start, so that they can be merged.
func hoistChecks(f *ir.Func) (changed bool) {
	var visit func(*ir.Block)
	visit = func(block *ir.Block) {
		harmless := 0 // from here on, nothing can fail
		for i, in := range block.Instrs {
			for _, inner := range in.Blocks {
				visit(inner)
			}
			switch {
			case in.Op == ir.OpAssert:
				from := max(harmless, i-mergeWindow)
				at := hoistCheck(block.Instrs[from : i+1])
				harmless, changed = from+at+1, changed || from+at < i
			case in.Op != ir.OpStore && in.Op != ir.OpLoad && mayStop(in) && (sizeOf(&ir.Block{Instrs: []*ir.Instr{in}}, maxMergedSize) > maxMergedSize || summarise(in).fails):
				harmless = i + 1
			}
		}
	}
	visit(f.Body)
	return changed
}

// hoistCheck moves the assertion that ends instrs, with the arithmetic that it needs, as far up
// as that passes a loop or a store. It gives its new place.
func hoistCheck(instrs []*ir.Instr) int {
	last := len(instrs) - 1
	moving, needed := []*ir.Instr{instrs[last]}, slices.Clone(instrs[last].Args)
	top, count := last, 1
	for i, in := range slices.Backward(instrs[:last]) {
		if slices.ContainsFunc(needed, func(v *ir.Value) bool { return v.Def == in }) {
			if !isArithmetic(in) && in.Op != ir.OpLen && (in.Op != ir.OpGet || !in.InRange) {
				break
			}
			moving, needed = append(moving, in), append(needed, in.Args...)
		} else if in.Op == ir.OpFor || in.Op == ir.OpStore {
			top, count = i, len(moving)
		}
	}
	moving = reversed(moving[:count])
	staying := slices.DeleteFunc(slices.Clone(instrs[top:]), func(in *ir.Instr) bool { return slices.Contains(moving, in) })
	copy(instrs[top:], append(moving, staying...))
	return top + count - 1
}
