// Package untrusted makes code from a file safe to run.
//
// ir.ReadJSON refuses what is wrong on its face. The engines rely on more than
// that: a pop finds a value of its type, the columns of an array of structs have
// one length, a host call gets what it expects. Our own passes keep these
// promises. For a file, they become assertions.
package untrusted

import (
	"github.com/adrepl/adrepl/ir"
)

// Guard adds the assertions to main, which ir.ReadJSON made, and to all that it
// reaches through calls and rules. It lists those functions.
func Guard(main *ir.Func) ([]*ir.Func, error) {
	funcs := reachable(main)
	tagged := false
	for _, f := range funcs {
		for in := range f.Body.All() {
			if err := checkHost(in); err != nil {
				return nil, err
			}
			tagged = tagged || isDynamic(in)
		}
	}
	for _, f := range funcs {
		ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
			switch {
			case isDynamic(in):
				tagTape(b, in)
				return
			case in.Op == ir.OpSelect:
				branchFor(in)
			case in.Op == ir.OpLoop:
				guardBound(in)
			case in.Op == ir.OpDropLast:
				b.Assert(b.Binary(ir.OpGt, b.Len(in.Args[0]), ir.Index(0)), "an empty array has no last element to drop", "")
			case in.Op == ir.OpHost:
				guardHost(b, in)
			}
			b.Keep(in)
		})
		if tagged {
			guardTapeEnds(f.Body)
		}
	}
	return funcs, nil
}

func reachable(main *ir.Func) []*ir.Func {
	funcs, seen := []*ir.Func{main}, map[*ir.Func]bool{main: true, nil: true}
	for i := 0; i < len(funcs); i++ {
		next := funcs[i].Callees()
		if funcs[i].Rules != nil {
			if rules, err := funcs[i].Rules(); err == nil {
				next = append(next, rules.JVP, rules.Recurrence, rules.VJP, rules.Forward, rules.Reverse)
			}
		}
		for _, f := range next {
			if !seen[f] {
				funcs, seen[f] = append(funcs, f), true
			}
		}
	}
	return funcs
}

// branchFor turns a select into an if, since only that can be differentiated.
func branchFor(in *ir.Instr) {
	for _, v := range in.Args[1:] {
		in.AddBlock().Yield = []*ir.Value{v}
	}
	in.Op, in.Args = ir.OpIf, in.Args[:1]
}

// guardBound holds a loop to its bound, from which the static tape takes its size.
func guardBound(loop *ir.Instr) {
	bound, none := loop.Bound(), ir.Index(ir.NoBound)
	if bound.IsConst() && bound.Bits == none.Bits {
		return
	}
	b := ir.BuilderAt(loop.Body(), loop)
	within := b.Binary(ir.OpOr, b.Binary(ir.OpLt, loop.Body().Counter(), bound), b.Binary(ir.OpEq, bound, none))
	b.Assert(within, "this loop makes more trips than its bound, {}", "its first operand is the most trips that it makes, or -1 for no bound", bound)
}

// CheckColumns asserts that leaves make up a value of a shape. An array of structs
// is an array for each field, and code that reads one checks only the first's length.
func CheckColumns(b *ir.Builder, shape *ir.Shape, leaves []*ir.Value) {
	switch {
	case len(leaves) < 2:
	case shape.Form == ir.ArrayForm:
		n := b.Len(leaves[0])
		for _, leaf := range leaves[1:] {
			m := b.Len(leaf)
			b.Assert(b.Binary(ir.OpEq, n, m), "the columns of one array have the lengths {} and {}",
				"an array of structs or tuples is one array for each field, all of one length", n, m)
		}
		b.For(ir.Index(0), n, nil, func(b *ir.Builder, i *ir.Value, _ []*ir.Value) []*ir.Value {
			elements := make([]*ir.Value, len(leaves))
			for k, leaf := range leaves {
				elements[k] = b.Read(ir.OpGet, leaf, i)
			}
			CheckColumns(b, shape.Parts[0], elements)
			return nil
		})
	default:
		for _, part := range shape.Parts {
			n := len(part.Leaves())
			CheckColumns(b, part, leaves[:n])
			leaves = leaves[n:]
		}
	}
}
