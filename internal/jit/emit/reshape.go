package emit

// Before translation the functions are copied, and their borders moved to suit wazero.
//
// Its compile time grows with the square of a function's size, so a long block is
// cut into parts, each a function of its own. And its calls are dear, so a recursive
// call first tests for the base case, which is most calls of a tree.

import (
	"context"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// Sizes, in about instructions of the IR.
const (
	largestBlock    = 2 * largestLeaf
	largestPart     = 300
	largestBaseCase = 40
	loopSize        = 30 // what a loop's versions add to it
)

// depthCheck is the text of an assertion that stands for the depth check of a call.
const depthCheck = "the recursion is not too deep"

type reshaper struct {
	ctx    context.Context
	copies map[*ir.Func]*ir.Func
	parts  map[*ir.Func]bool
	uses   map[*ir.Value]int
}

// reshape gives the new root, and the parts, whose calls do not count as recursion.
// After an interrupt it gives nothing of use.
func reshape(ctx context.Context, root *ir.Func) (*ir.Func, map[*ir.Func]bool) {
	r := &reshaper{ctx, map[*ir.Func]*ir.Func{}, map[*ir.Func]bool{}, map[*ir.Value]int{}}
	for _, component := range ir.Components(nil, root) {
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
					c.Head(b, in).Callee = r.copies[in.Callee]
				}
				return in.Op == ir.OpCall
			}
			body := r.copies[f].Body
			if c.Block(body, f.Body); ctx.Err() != nil {
				return nil, nil
			}
			eachOperand(body.Instrs, body.Yield, func(v *ir.Value) { r.uses[v]++ })
			r.cut(body, f.Name)
		}
	}
	return r.copies[root], r.parts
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
	b.Assert(ir.BoolConst(true), depthCheck, "")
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

func eachOperand(instrs []*ir.Instr, yield []*ir.Value, visit func(*ir.Value)) {
	for _, in := range instrs {
		eachOperand(nil, in.Args, visit)
		for _, block := range in.Blocks {
			eachOperand(block.Instrs, block.Yield, visit)
		}
	}
	for _, v := range yield {
		if !v.IsConst() {
			visit(v)
		}
	}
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

// outline appends to block a call in place of instrs. Their results become those of the call.
func (r *reshaper) outline(block *ir.Block, instrs []*ir.Instr, name string) {
	if len(instrs) == 0 {
		return
	}
	part, c := ir.NewFunc(name+" (part)", instrs[0].Span), ir.NewCopier()
	r.parts[part] = true
	inside := map[*ir.Value]bool{}
	for in := range (&ir.Block{Instrs: instrs}).All() {
		for _, v := range in.Results {
			inside[v] = true
		}
		for _, inner := range in.Blocks {
			for _, v := range inner.Params {
				inside[v] = true
			}
		}
	}
	var args []*ir.Value
	eachOperand(instrs, nil, func(v *ir.Value) {
		if r.uses[v]--; !inside[v] && c.Values[v] == nil {
			c.Params(part.Body, []*ir.Value{v})
			args = append(args, v)
			r.uses[v]++
		}
	})
	call := (&ir.Builder{Block: block, Span: instrs[0].Span}).Call(part, args...)
	for _, in := range instrs {
		c.Instr(&ir.Builder{Block: part.Body}, in)
		for _, v := range in.Results {
			if r.uses[v] > 0 {
				v.Def, call.Results = call, append(call.Results, v)
			}
		}
	}
	part.Return(c.List(call.Results)...)
}
