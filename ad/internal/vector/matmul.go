package vector

// A matrix times the tangent of a vector is a loop in a loop. With a vector for each lane it is
// a product of two matrices, which matmul computes many times faster. Two forms are found:
//
//	for i { for j { total += a[i][j] * d[j] } … }        total is (a Dᵀ)[i][lane]
//	for i { w = …; for j { e[j] += a[i][j] * w } }       e gains (W a)[lane]
//
// The second is the first in reverse. Since matmul fuses its multiply-adds, the last digits may change.

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// fewestRows is the fewest lanes for which a matmul is worth its call.
const fewestRows = 4

// useMatmul rewrites such loops in f, and leaves behind dead code. It takes only the products that differ by lane.
func useMatmul(f *ir.Func, perLane map[*ir.Instr]bool) (changed bool) {
	replaced := rewrite.Substitution{}
	ir.Rebuild(f.Body, func(b *ir.Builder, outer *ir.Instr) {
		var after []func()
		if countsFromZero(outer) {
			for _, inner := range lists.Filter(outer.Body().Instrs, countsFromZero) {
				n := &nest{outer: outer, inner: inner, perLane: perLane, replaced: replaced}
				if len(inner.Results) >= fewestRows && n.isInvariant(inner.Hi()) {
					n.replaceSums(b)
					after = append(after, n.replaceUpdates(b))
				}
			}
		}
		b.Keep(outer)
		for _, finish := range after {
			finish()
		}
	})
	f.Body.ReplaceUses(replaced.Of)
	return len(replaced) > 0
}

func countsFromZero(in *ir.Instr) bool { return in.Op == ir.OpFor && in.Lo().IsZero() }

// A nest is a loop over rows, and a loop over columns directly within it.
type nest struct {
	outer, inner *ir.Instr
	perLane      map[*ir.Instr]bool
	replaced     rewrite.Substitution
}

// A lane is one of the inner loop's carries, with the factor that it multiplies the matrix by.
type lane struct {
	carry  int
	factor *ir.Value
}

// lanes lists the carries to which the inner loop adds a product with an element of one matrix.
// addend picks that product from a carry's update, and accepts judges the other factor.
func (n *nest) lanes(addend func(carry *ir.Value, update *ir.Instr) *ir.Value, accepts func(k int, factor *ir.Value) bool) (matrix *ir.Value, lanes []lane) {
	body := n.inner.Body()
	for k, carry := range body.Carried() {
		update := source(body.Yield[k]).Def
		if update == nil || update.Parent != body || carry.Type.Kind != ir.F64 {
			continue
		}
		product := addend(carry, update)
		if product == nil || product.Def == nil || product.Def.Op != ir.OpMul || !n.perLane[product.Def] {
			continue
		}
		for side, element := range product.Def.Args {
			a, factor := n.matrixOf(source(element)), source(product.Def.Args[1-side])
			if a != nil && (matrix == nil || a == matrix) && accepts(k, factor) {
				matrix, lanes = a, append(lanes, lane{k, factor})
				break
			}
		}
	}
	if len(lanes) < fewestRows {
		return nil, nil
	}
	return matrix, lanes
}

// replaceSums computes the totals of the first form in front of the outer loop.
func (n *nest) replaceSums(b *ir.Builder) {
	j := n.inner.Body().Counter()
	matrix, lanes := n.lanes(func(total *ir.Value, update *ir.Instr) *ir.Value {
		if update.Op != ir.OpAdd {
			return nil
		}
		terms := lists.Map(update.Args, source)
		if side := slices.Index(terms, total); side >= 0 {
			return terms[1-side]
		}
		return nil
	}, func(_ int, factor *ir.Value) bool {
		read := factor.Def
		return read != nil && read.Op == ir.OpPeek && len(read.Path()) == 1 && source(read.Last()) == j && n.isOutside(source(read.Args[0]))
	})
	if lanes == nil {
		return
	}
	vectors := lists.Map(lanes, func(l lane) *ir.Value { return source(l.factor.Def.Args[0]) })
	totals := b.Value(ir.OpMatMul, matrix.Type.Tangent(), matrix, stack(b, vectors), n.outer.Hi(), n.invariant(b, n.inner.Hi()), ir.Index(len(lanes)))
	totals.Def.Flip[1] = true // and not the matrix, which would take longer to turn than to multiply

	body := n.outer.Body()
	rest := slices.Clone(body.Instrs[slices.Index(body.Instrs, n.inner)+1:])
	body.Instrs = body.Instrs[:len(body.Instrs)-len(rest)]
	within := ir.BuilderAt(body, n.inner)
	for row, l := range lanes {
		total := within.Read(ir.OpPeek, totals, body.Counter(), ir.Index(row))
		n.replaced[n.inner.Results[l.carry]] = within.Binary(ir.OpAdd, n.inner.Starts()[l.carry], total)
	}
	within.Keep(rest...)
}

// replaceUpdates makes the outer loop collect the weights of the second form. The function that it
// gives adds their product with the matrix, and is for after that loop.
func (n *nest) replaceUpdates(b *ir.Builder) (finish func()) {
	body := n.outer.Body()
	outerCarry := func(k int) int { return slices.Index(body.Carried(), n.inner.Starts()[k]) }
	var uses map[*ir.Value]int
	matrix, lanes := n.lanes(func(e *ir.Value, update *ir.Instr) *ir.Value {
		if update.Op != ir.OpAccum || e.Type.Rank != 1 || update.Args[0] != e || len(update.Path()) != 1 || source(update.Path()[0]) != n.inner.Body().Counter() {
			return nil
		}
		return source(update.Last())
	}, func(k int, weight *ir.Value) bool {
		if uses == nil {
			uses = countUses(body)
		}
		// Nothing else may see the array while the loops run.
		inner, c := n.inner.Body(), outerCarry(k)
		onTheWay := lists.Of(n.inner.Starts()[k], inner.Carried()[k], inner.Yield[k], n.inner.Results[k])
		return c >= 0 && body.Yield[c] == n.inner.Results[k] && inner.Yield[k].Def.Op == ir.OpAccum && !inner.Encloses(weight.Block()) &&
			!slices.ContainsFunc(onTheWay, func(v *ir.Value) bool { return uses[v] != 1 })
	})
	if lanes == nil {
		return func() {}
	}
	within := ir.BuilderAt(body, n.inner)
	starts, weights := make([]*ir.Value, len(lanes)), make([]*ir.Value, len(lanes))
	results := slices.Clone(n.outer.Results)
	for row, l := range lanes {
		c := outerCarry(l.carry)
		e := body.Carried()[c]
		starts[row], n.outer.Starts()[c], n.inner.Starts()[l.carry] = n.outer.Starts()[c], ir.Zero(e.Type), ir.Zero(e.Type)
		body.Yield[c] = within.Write(ir.OpAccum, e, lists.Of(body.Counter()), l.factor)
		weights[row] = &ir.Value{Type: e.Type, Def: n.outer, Role: e.Role}
		n.outer.Results[c], lanes[row].carry = weights[row], c
	}
	return func() {
		gains := b.Value(ir.OpMatMul, matrix.Type.Tangent(), stack(b, weights), matrix, ir.Index(len(lanes)), n.outer.Hi(), n.invariant(b, n.inner.Hi()))
		for row, l := range lanes {
			n.replaced[results[l.carry]] = b.Write(ir.OpAccum, starts[row], nil, b.Read(ir.OpPeek, gains, ir.Index(row)))
		}
	}
}

// stack is the matrix with these rows.
func stack(b *ir.Builder, rows []*ir.Value) *ir.Value {
	return b.Value(ir.OpArray, rows[0].Type.Array().Tangent(), rows...)
}

// matrixOf gives a if v is a[i][j], for a matrix that the loops do not change. Else it gives nil.
func (n *nest) matrixOf(v *ir.Value) *ir.Value {
	var path []*ir.Value
	for v.Def != nil && v.Def.Op == ir.OpGet && !n.isOutside(v) {
		path, v = slices.Concat(lists.Map(v.Def.Path(), source), path), source(v.Def.Args[0])
	}
	if n.isOutside(v) && slices.Equal(path, lists.Of(n.outer.Body().Counter(), n.inner.Body().Counter())) {
		return v
	}
	return nil
}

func (n *nest) isOutside(v *ir.Value) bool { return !n.outer.Body().Encloses(v.Block()) }

// isInvariant reports whether v comes from outside the loops, or is the length of an array that does.
func (n *nest) isInvariant(v *ir.Value) bool {
	v = source(v)
	return n.isOutside(v) || v.Def != nil && v.Def.Op == ir.OpLen && n.isOutside(source(v.Def.Args[0]))
}

// invariant gives such a value outside the loops.
func (n *nest) invariant(b *ir.Builder, v *ir.Value) *ir.Value {
	if v = source(v); n.isOutside(v) {
		return v
	}
	return b.Len(source(v.Def.Args[0]))
}

// source follows v back through copies, and through carries that no trip changes.
func source(v *ir.Value) *ir.Value {
	v = withoutCopies(v)
	if body := v.Owner; body != nil && body.Parent != nil {
		if k := slices.Index(body.Carried(), v); k >= 0 && withoutCopies(body.Yield[k]) == v {
			return source(body.Parent.Starts()[k])
		}
	}
	return v
}

func withoutCopies(v *ir.Value) *ir.Value {
	for v.Def != nil && v.Def.Op == ir.OpCopy {
		v = v.Def.Args[0]
	}
	return v
}

func countUses(block *ir.Block) map[*ir.Value]int {
	uses := map[*ir.Value]int{}
	count := func(v *ir.Value) *ir.Value { uses[v]++; return v }
	block.ReplaceUses(count)
	return uses
}
