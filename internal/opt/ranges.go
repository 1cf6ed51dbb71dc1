package opt

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// proveRanges marks the reads, writes and divisions that cannot fail, and decides
// the comparisons of integers that have only one outcome. It knows bounds of the
// form x ≤ y + c, from loops' ranges, branches' conditions and checks already passed
// (after Bodík, Gupta and Sarkar, "ABCD", 2000):
//
//	for i in 0..len(a) - 1 { v = a[i + 1] }    // 0 ≤ i ≤ len(a) - 2, so in range
func proveRanges(f *ir.Func) bool {
	p := &prover{
		lengths: lengthsOf(f), terms: map[*ir.Value]term{},
		above: map[*ir.Value][]term{}, below: map[*ir.Value][]term{}, checked: map[access]bool{},
	}
	p.block(f.Body)
	return p.changed
}

// A term is base + offset, without wrapping. A base that is an array stands for its
// length, and a nil base for zero.
type term struct {
	base   *ir.Value
	offset int64
}

func (t term) plus(n int64) term { return term{t.base, t.offset + n} }

const (
	maxLength = 1 << 40 // no array is longer, and sums of a few such numbers do not wrap
	// A proof follows at most proofDepth bounds, and tries proofBreadth at each step.
	proofDepth   = 4
	proofBreadth = 4
)

// An access is an element of a matrix.
type access struct{ array, row, column *ir.Value }

type prover struct {
	lengths
	terms        map[*ir.Value]term
	above, below map[*ir.Value][]term // what each base is at most, and at least
	checked      map[access]bool
	undo         []func()
	changed      bool
}

func (p *prover) term(v *ir.Value) term {
	if t, ok := p.terms[v]; ok {
		return t
	} else if v.IsConst() && -maxLength <= v.Int() && v.Int() <= maxLength {
		return term{offset: v.Int()}
	}
	return term{base: v}
}

func (p *prover) length(array *ir.Value) term { return p.term(p.identity(array)) }

// learn records that x ≤ y, until the end of the current block.
func (p *prover) learn(x, y term) {
	if x.base == y.base {
		return
	}
	add := func(bounds map[*ir.Value][]term, base *ir.Value, bound term) {
		if old := bounds[base]; base != nil {
			bounds[base] = append(old, bound)
			p.undo = append(p.undo, func() { bounds[base] = old })
		}
	}
	add(p.above, x.base, y.plus(-x.offset))
	add(p.below, y.base, x.plus(-y.offset))
}

func (p *prover) atMost(x, y term) bool { return p.search(x, y, proofDepth) }

func (p *prover) search(x, y term, depth int) bool {
	switch {
	case x.base == y.base:
		return x.offset <= y.offset
	case x.base == nil && isPlain(y.base) && x.offset <= y.offset:
		return true
	case y.base == nil && isPlain(x.base) && x.offset+maxLength <= y.offset:
		return true
	case depth == 0:
		return false
	case x.base == nil:
		return anyBound(p.below[y.base], func(bound term) bool { return p.search(x, bound.plus(y.offset), depth-1) })
	}
	return anyBound(p.above[x.base], func(bound term) bool { return p.search(bound.plus(x.offset), y, depth-1) })
}

// anyBound tries the first bound, which for a counter is its loop's, and the latest few.
func anyBound(bounds []term, proves func(term) bool) bool {
	return len(bounds) > 0 && (proves(bounds[0]) || slices.ContainsFunc(bounds[max(1, len(bounds)-proofBreadth+1):], proves))
}

// isModest reports whether t is far from wrapping.
func (p *prover) isModest(t term) bool {
	return p.atMost(term{offset: -4 * maxLength}, t) && p.atMost(t, term{offset: 4 * maxLength})
}

func (p *prover) scoped(b *ir.Block, assume func()) {
	learnt := len(p.undo)
	assume()
	p.block(b)
	for _, forget := range slices.Backward(p.undo[learnt:]) {
		forget()
	}
	p.undo = p.undo[:learnt]
}

func (p *prover) block(b *ir.Block) {
	for _, in := range b.Instrs {
		switch {
		case in.Op == ir.OpIf:
			p.scoped(in.Blocks[0], func() { p.assume(in.Args[0], true) })
			p.scoped(in.Blocks[1], func() { p.assume(in.Args[0], false) })
		case in.Op.IsLoop():
			p.scoped(in.Body(), func() { p.enter(in) })
		case in.Op == ir.OpAssert:
			p.assume(in.Args[0], true)
		case in.Op == ir.OpGet || in.Op == ir.OpSet:
			p.index(in)
		case in.Op == ir.OpFill:
			n := p.term(in.Args[0])
			p.mark(in, p.atMost(term{}, n))
			p.between(term{}, n, term{offset: maxLength})
		case in.Op == ir.OpMatMul && isPlain(in.Result()):
			p.between(term{}, p.term(in.Args[2]), term{offset: maxLength})
			p.between(term{}, p.term(in.Args[4]), term{offset: maxLength})
		case in.Op == ir.OpSameShape:
			p.between(p.length(in.Args[1]), p.length(in.Args[0]), p.length(in.Args[1]))
		case in.Op == ir.OpSelect && in.Result().Type == ir.I64.Type():
			p.clamp(in)
		case in.Op == ir.OpLen:
			p.terms[in.Result()] = p.length(in.Args[0])
		case (in.Op == ir.OpCopy || in.Op.IsArithmetic() || in.Op.IsComparison()) && in.Args[0].Type == ir.I64.Type():
			p.integer(in)
		}
	}
}

func (p *prover) between(lo, x, hi term) {
	if !p.atMost(lo, x) {
		p.learn(lo, x)
	}
	if !p.atMost(x, hi) {
		p.learn(x, hi)
	}
}

func (p *prover) mark(in *ir.Instr, proved bool) {
	if proved && in.HasEffect() {
		in.InRange, p.changed = true, true
	}
}

func (p *prover) enter(loop *ir.Instr) {
	counter := term{base: loop.Body().Counter()}
	if loop.Op == ir.OpLoop {
		p.learn(term{}, counter)
		return
	}
	p.learn(p.term(loop.Lo()), counter)
	p.learn(counter, p.term(loop.Hi()).plus(-1))
}

func (p *prover) index(in *ir.Instr) {
	array, path := in.Args[0], in.Path()
	i, last := p.term(path[0]), p.length(array).plus(-1)
	if len(path) == 1 {
		p.mark(in, p.atMost(term{}, i) && p.atMost(i, last))
	} else if key := (access{array, path[0], path[1]}); len(path) == 2 {
		if p.mark(in, p.checked[key]); !p.checked[key] {
			p.checked[key] = true
			p.undo = append(p.undo, func() { delete(p.checked, key) })
		}
	}
	p.between(term{}, i, last)
}

func (p *prover) integer(in *ir.Instr) {
	v := in.Result()
	x, y := p.term(in.Args[0]), p.term(in.Last())
	switch in.Op {
	case ir.OpCopy:
		p.terms[v] = x
	case ir.OpAdd, ir.OpSub:
		if in.Op == ir.OpAdd && x.base == nil {
			x, y = y, x
		}
		if y.base == nil && p.isModest(x) {
			p.terms[v] = x.plus(arithmetic(in.Op, 0, y.offset))
		} else if in.Op == ir.OpSub && p.atMost(term{}, y) && p.atMost(y, x) {
			p.between(term{}, term{base: v}, x)
		}
	case ir.OpDiv, ir.OpRem:
		positive := p.atMost(term{offset: 1}, y)
		p.mark(in, positive)
		if in.Op == ir.OpDiv {
			y = x.plus(1)
		}
		if positive && p.atMost(term{}, x) {
			p.between(term{}, term{base: v}, y.plus(-1))
		}
	case ir.OpEq, ir.OpNe, ir.OpLt, ir.OpLe, ir.OpGt, ir.OpGe:
		for _, truth := range []bool{true, false} {
			if p.proves(relation(in.Op, truth), x, y) {
				becomeCopy(in, ir.BoolConst(truth))
				p.changed = true
				return
			}
		}
	}
}

// clamp sees that "if 0 < n { n } else { 0 }", a count of trips, is n when n is not negative.
func (p *prover) clamp(in *ir.Instr) {
	zero, n := lessThan(in.Args[0])
	if n == in.Args[1] && zero.IsZero() && in.Args[2].IsZero() && p.atMost(term{}, p.term(n)) {
		becomeCopy(in, n)
		p.changed = true
	}
}

var opposites = [...]ir.Op{ir.OpEq: ir.OpNe, ir.OpNe: ir.OpEq, ir.OpLt: ir.OpGe, ir.OpLe: ir.OpGt, ir.OpGt: ir.OpLe, ir.OpGe: ir.OpLt}

// relation is the comparison of integers that holds when op gives truth.
func relation(op ir.Op, truth bool) ir.Op {
	if truth {
		return op
	}
	return opposites[op]
}

func (p *prover) proves(op ir.Op, x, y term) bool {
	switch op {
	case ir.OpEq:
		return p.atMost(x, y) && p.atMost(y, x)
	case ir.OpNe:
		return p.atMost(x.plus(1), y) || p.atMost(y.plus(1), x)
	}
	return p.atMost(ordered(op, x, y))
}

// ordered rewrites an ordering of x and y as lesser ≤ greater.
func ordered(op ir.Op, x, y term) (lesser, greater term) {
	if op == ir.OpGt || op == ir.OpGe {
		x, y = y, x
	}
	if op == ir.OpLt || op == ir.OpGt {
		x = x.plus(1)
	}
	return x, y
}

func (p *prover) assume(cond *ir.Value, truth bool) {
	def := cond.Def
	switch {
	case def == nil:
	case def.Op == ir.OpNot:
		p.assume(def.Args[0], !truth)
	case def.Op == ir.OpAnd && truth, def.Op == ir.OpOr && !truth:
		for _, part := range def.Args {
			if part.Def != nil && part.Def.Op.IsComparison() {
				p.assume(part, truth)
			}
		}
	case def.Op.IsComparison() && def.Args[0].Type == ir.I64.Type():
		x, y := p.term(def.Args[0]), p.term(def.Args[1])
		if op := relation(def.Op, truth); op == ir.OpEq {
			p.between(y, x, y)
		} else if op != ir.OpNe {
			p.learn(ordered(op, x, y))
		} else if p.atMost(y, x) {
			p.learn(y.plus(1), x)
		} else if p.atMost(x, y) {
			p.learn(x.plus(1), y)
		}
	}
}
