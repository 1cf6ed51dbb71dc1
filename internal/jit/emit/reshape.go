package emit

// Before translation the functions are copied, and their borders moved to suit wazero.
//
// Its compile time grows with the square of a function's size, so a long block is
// cut into parts, each a function of its own. And its calls are dear, so a recursive
// call first tests for the base case, which is most calls of a tree.

import (
	"cmp"
	"context"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// Sizes, in about instructions of the IR.
const (
	largestBlock    = 2 * largestInnermost
	largestPart     = 300
	largestBaseCase = 40
	loopSize        = 30 // what a loop's versions add to it
)

type reshaper struct {
	ctx    context.Context
	copies map[*ir.Func]*ir.Func
	parts  map[*ir.Func]bool
	// depthCheck has no code. A call of it stands for the check that a recursive call makes.
	depthCheck *ir.Func
	outliner   *Outliner // of the function in hand
}

// reshape gives the new root, and notes the parts, whose calls do not count as recursion.
// After an interrupt it gives nothing of use.
func (m *module) reshape(ctx context.Context, root *ir.Func) *ir.Func {
	r := &reshaper{ctx: ctx, copies: map[*ir.Func]*ir.Func{}, parts: m.parts, depthCheck: m.depthCheck}
	for _, component := range ir.Components(m.isForeign, root) {
		bases := map[*ir.Func]int{}
		for _, f := range component.Funcs {
			r.copies[f] = f.Shell()
			if arm, ok := baseCase(f); ok && component.Recursive {
				bases[f] = arm
			}
		}
		for _, f := range component.Funcs {
			c := ir.NewCopier()
			c.Rewrite = func(b *ir.Builder, in *ir.Instr) bool {
				if ctx.Err() != nil {
					return true
				}
				if arm, ok := bases[in.Callee]; ok {
					c.Bind(in.Results, r.peel(b, in.Callee, arm, c.List(in.Args)))
				} else if in.Op == ir.OpCall {
					c.Head(b, in).Callee = cmp.Or(r.copies[in.Callee], in.Callee)
				}
				return in.Op == ir.OpCall
			}
			body := r.copies[f].Body
			if c.Block(body, f.Body); ctx.Err() != nil {
				return nil
			}
			r.outliner = NewOutliner(body)
			r.cut(body, f.Name)
		}
	}
	return r.copies[root]
}

// baseCase finds the short arm without calls of the branch that ends f. What comes
// before that branch must be harmless to repeat.
func baseCase(f *ir.Func) (arm int, ok bool) {
	last := len(f.Body.Instrs) - 1
	if last < 0 || last > largestBaseCase || f.Body.Instrs[last].Op != ir.OpIf ||
		slices.ContainsFunc(f.Body.Instrs[:last], func(in *ir.Instr) bool {
			return !in.Op.IsScalar() && in.Op != ir.OpLen && in.Op != ir.OpGlobal || weight(in) > 1
		}) {
		return 0, false
	}
	arm = slices.IndexFunc(f.Body.Instrs[last].Blocks, func(block *ir.Block) bool {
		size := last
		for in := range block.All() {
			if size++; size > largestBaseCase || in.Op == ir.OpCall || in.Op.IsLoop() {
				return false
			}
		}
		return true
	})
	return arm, arm >= 0
}

func (r *reshaper) peel(b *ir.Builder, f *ir.Func, base int, args []*ir.Value) []*ir.Value {
	b.Call(r.depthCheck)
	c, last := ir.NewCopier(), len(f.Body.Instrs)-1
	c.Bind(f.Params(), args)
	for _, in := range f.Body.Instrs[:last] {
		c.Instr(b, in)
	}
	branch := f.Body.Instrs[last]
	var arms [2]func(*ir.Builder) []*ir.Value
	arms[base] = func(b *ir.Builder) []*ir.Value {
		c.Bind(branch.Results, c.Splice(b, branch.Blocks[base]))
		return c.List(f.Body.Yield)
	}
	arms[1-base] = func(b *ir.Builder) []*ir.Value { return b.Call(r.copies[f], args...).Results }
	return b.If(c.Value(branch.Args[0]), arms[0], arms[1]).Results
}

// cut moves the instructions of block to parts if it is too large, and gives the size that is left.
func (r *reshaper) cut(block *ir.Block, name string) int {
	sizes, total := make([]int, len(block.Instrs)), 0
	for i, in := range block.Instrs {
		sizes[i] = 1
		for _, inner := range in.Blocks {
			sizes[i] += r.cut(inner, name)
		}
		if in.Op.IsLoop() {
			sizes[i] += loopSize
		}
		total += sizes[i]
	}
	if total <= largestBlock || r.ctx.Err() != nil {
		return total
	}
	instrs, start, size := block.Instrs, 0, 0
	block.Instrs = nil
	for i, in := range instrs {
		if in.Op == ir.OpTape || size+sizes[i] > largestPart {
			r.outline(block, instrs[start:i], name)
			start, size = i, 0
		}
		if size += sizes[i]; in.Op == ir.OpTape { // a function cannot return a tape
			block.Instrs, start = append(block.Instrs, in), i+1
		}
	}
	r.outline(block, instrs[start:], name)
	return len(block.Instrs)
}

func (r *reshaper) outline(block *ir.Block, instrs []*ir.Instr, name string) {
	if len(instrs) > 0 {
		r.parts[r.outliner.Outline(block, instrs, name+" (part)")] = true
	}
}
