// Package own decides where the engines retain and release arrays and tapes.
//
// A value is owned or borrowed. An owned value holds one reference, which it
// gives up right at its last use on every path: to the instruction, if that
// consumes it, and else by a release. So a write to an array that nobody reads
// again finds a count of one, and goes in place:
//
//	r = get m, i          retain r, since it outlives m
//	m2 = set m, i, []     m moves; the old row is released
//	r2 = set r, j, v      r moves, and is unshared by now
//
// A borrowed value costs nothing, until something consumes it and it is retained
// for that. Parameters that a function only reads are borrowed, and so is a row
// while the array that it came from is held.
//
// An engine carries out a [Plan], and otherwise keeps to these rules:
//
//   - An instruction takes over one reference to each operand that it [Consumes],
//     and a block to each value that it yields.
//   - copy, detach, sparse, get, peek and global touch no count.
//   - Every other result comes with a reference.
//   - Constants are not counted.
package own

import "github.com/adrepl/adrepl/ir"

// A Plan is the counting that one function does besides that of its instructions.
// A value in it may stand for a copy of itself, and is always in scope.
type Plan struct {
	// Owned marks the parameters that a call consumes.
	Owned []bool
	// Recursive marks a function that can reach itself. Calls of it count towards the depth limit.
	Recursive bool

	instrs map[*ir.Instr]*steps
	blocks map[*ir.Block]*steps
}

type steps struct{ retainOperands, retainResults, release []*ir.Value }

// Before lists what to retain before in.
func (p *Plan) Before(in *ir.Instr) (retain []*ir.Value) {
	if s := p.instrs[in]; s != nil {
		return s.retainOperands
	}
	return nil
}

// After lists what to retain after in, and what to release after that.
func (p *Plan) After(in *ir.Instr) (retain, release []*ir.Value) {
	if s := p.instrs[in]; s != nil {
		return s.retainResults, s.release
	}
	return nil, nil
}

// Entry lists what to release at the start of b.
func (p *Plan) Entry(b *ir.Block) (release []*ir.Value) {
	if s := p.blocks[b]; s != nil {
		return s.release
	}
	return nil
}

// Exit lists what to retain at the end of b, before it yields.
func (p *Plan) Exit(b *ir.Block) (retain []*ir.Value) {
	if s := p.blocks[b]; s != nil {
		return s.retainOperands
	}
	return nil
}

// Of is the plan of f. It is made once, with those of all that f reaches.
func Of(f *ir.Func) *Plan {
	if !planned(f) {
		for _, component := range ir.Components(planned, f) {
			chooseOwnedParams(component)
			for _, member := range component.Funcs {
				place(member, ir.Attached[Plan](member))
			}
		}
	}
	return ir.Attached[Plan](f)
}

func planned(f *ir.Func) bool { return ir.Attached[Plan](f) != nil }

// Consumes reports whether in takes over a reference to operand i.
func Consumes(in *ir.Instr, i int) bool {
	if !in.Args[i].Type.IsArray() {
		return false
	}
	switch in.Op {
	case ir.OpSet, ir.OpAppend, ir.OpDropLast, ir.OpPut, ir.OpAccum, ir.OpArray,
		ir.OpFor, ir.OpLoop, ir.OpSetGlobal, ir.OpPush, ir.OpStore:
		return true
	case ir.OpFit:
		return i == 0
	case ir.OpCall:
		return Of(in.Callee).Owned[i]
	}
	return false
}

// IsAlias reports whether the result of in is its operand under another name or type.
func IsAlias(in *ir.Instr) bool {
	return in.Op == ir.OpCopy || in.Op == ir.OpDetach || in.Op == ir.OpSparse
}

func readsRow(in *ir.Instr) bool {
	return (in.Op == ir.OpGet || in.Op == ir.OpPeek) && in.Result().Type.IsArray()
}
