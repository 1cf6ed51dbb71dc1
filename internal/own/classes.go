package own

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// Classes sorts the arrays of a function into alias classes. A program that updates
// an array makes a chain of values, each of which hands its reference to the next:
//
//	a1 = fill n, 0
//	a4 = for i (a2 = a1) { a3 = set a2, i, x; yield a3 }
//
// Only one of them is live at a time, so compiled code keeps them all in one variable.
type Classes struct {
	plan *Plan
	// origins has the first value that each array continues. It does not look out of a loop.
	origins map[*ir.Value]*ir.Value
	// results leads from a carry that stays in its class to the result of its loop.
	results map[*ir.Value]*ir.Value
}

// ClassesOf finds the alias classes of f.
func ClassesOf(f *ir.Func) *Classes {
	c := &Classes{Of(f), map[*ir.Value]*ir.Value{}, map[*ir.Value]*ir.Value{}}
	c.trace(f.Body)
	return c
}

// Representative is the first value of the class of v, or nil if v is a constant under any name.
func (c *Classes) Representative(v *ir.Value) *ir.Value {
	for v = c.origin(v); c.results[v] != nil; {
		v = c.origin(c.results[v])
	}
	if v.IsConst() {
		return nil
	}
	return v
}

// Keeps reports whether carry k of a loop stays in one class from trip to trip.
func (c *Classes) Keeps(loop *ir.Instr, k int) bool {
	return c.yielded(loop.Body(), k) == loop.Body().Carried()[k]
}

// TakesRow reports whether two instructions move a row out of its array, as a derivative
// or a &mut argument does to write to it. If the array is unshared, no count need change.
func (c *Classes) TakesRow(read, write *ir.Instr) bool {
	if !IsRead(read) || write.Op != ir.OpSet && write.Op != ir.OpPut || len(read.Args) != 2 || len(write.Args) != 3 {
		return false
	}
	retain, release := c.plan.After(read)
	i, j := read.Args[1], write.Args[1]
	return len(retain) == 1 && len(release) == 0 && !c.plan.Counts(write) && read.Args[0] == write.Args[0] &&
		(i == j || i.IsConst() && j.IsConst() && i.Bits == j.Bits) && write.Last().IsZero() &&
		c.Representative(write.Result()) == c.Representative(read.Args[0])
}

// IsWrite reports whether in gives a changed version of its first operand.
func IsWrite(in *ir.Instr) bool {
	return in.Op == ir.OpSet || in.Op == ir.OpAppend || in.Op == ir.OpPut || in.Op == ir.OpAccum
}

// IsRead reports whether in reads an element or a row.
func IsRead(in *ir.Instr) bool { return in.Op == ir.OpGet || in.Op == ir.OpPeek }

func (c *Classes) origin(v *ir.Value) *ir.Value {
	if origin := c.origins[v]; origin != nil {
		return origin
	}
	return v
}

// moved gives the origin of the array v if v hands on its own reference, since it is
// not among those retained, and else nil.
func (c *Classes) moved(v *ir.Value, retained []*ir.Value) *ir.Value {
	origin := c.origin(v)
	if !v.IsArray() || origin.IsConst() || slices.ContainsFunc(retained, func(r *ir.Value) bool { return c.origin(r) == origin }) {
		return nil
	}
	return origin
}

func (c *Classes) yielded(block *ir.Block, k int) *ir.Value {
	return c.moved(block.Yield[k], c.plan.Exit(block))
}

func (c *Classes) trace(block *ir.Block) {
	for _, in := range block.Instrs {
		for _, inner := range in.Blocks {
			c.trace(inner)
		}
		for k, result := range in.Results {
			var origin *ir.Value
			switch {
			case !result.IsArray():
			case IsAlias(in):
				origin = c.origin(in.Args[0])
			case IsWrite(in):
				origin = c.moved(in.Args[0], c.plan.Before(in))
			case in.Op == ir.OpIf && c.yielded(in.Blocks[0], k) == c.yielded(in.Blocks[1], k):
				origin = c.yielded(in.Blocks[0], k)
			case in.Op.IsLoop() && c.Keeps(in, k):
				origin = c.moved(in.Starts()[k], c.plan.Before(in))
				c.results[in.Body().Carried()[k]] = result
			}
			if origin != nil {
				c.origins[result] = origin
			}
		}
	}
}

// Counts reports whether anything is retained or released around in.
func (p *Plan) Counts(in *ir.Instr) bool {
	s := p.instrs[in]
	return s != nil && len(s.retainOperands)+len(s.retainResults)+len(s.release) > 0
}
