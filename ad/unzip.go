package ad

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/ir"
)

// Stage 2, unzipping, separates the tangent code from the primal code, so that it can be
// reversed on its own. Each branch and loop gets a twin, and each callee two halves:
//
//	v, dv = if c {               v = if c { k = 2*x; yield k*x }
//	  k = 2*x; dk = 2*dx    =>   dv = if c {
//	  yield k*x, dk*x + k*dx       dk = 2*dx; k′ = recall k
//	}                              yield dk*x + k′*dx }
//
// No primal value depends on a tangent, so the primal code can all go first. But k
// is then out of scope where its tangent code needs it, and has to be recalled.
func (d *derivative) unzip() {
	d.forwardHalf, d.forwardCall = map[*ir.Func]*ir.Func{}, map[*ir.Instr]*ir.Instr{}
	u := &unzipper{d: d, halves: map[*ir.Func]*split{}}
	functions := d.functions()
	// Split each callee's signature in two, first, since a body may call any of them.
	for _, f := range functions {
		for in := range f.Body.All() {
			if d.private[in.Callee] && u.halves[in.Callee] == nil {
				u.splitSignature(in)
			}
		}
	}
	// Move a callee's tangent code to its second half, and the root's to its own end.
	for _, f := range functions[1:] {
		u.block(f.Body, u.halves[f].tangent.Body)
	}
	tangentCode := &ir.Block{}
	u.block(d.root.Body, tangentCode)
	(&ir.Builder{Block: d.root.Body}).Keep(tangentCode.Instrs...)

	// The tape of users' rules is the one primal thing that cannot be recalled, so it is passed again.
	frames := d.passParams((*ir.Value).IsTape)
	for _, f := range d.secondSweep() {
		f.Body.ReplaceUses(frames.Of)
	}
	// Drop the twins that got no code, and recall what the rest use out of scope (recall.go).
	d.removeDead()
	d.placeRecalls()
}

type unzipper struct {
	d      *derivative
	halves map[*ir.Func]*split
}

// A split is a callee's tangent half, and how many of its parameters and results stay behind.
type split struct {
	tangent         *ir.Func
	params, results int
}

const forwardSuffix, tangentSuffix, reverseSuffix = ".forward", ".tangent", ".reverse"

func isTangent(v *ir.Value) bool { return v.Role == ir.Tangent && !v.IsConst() }

// primals counts the values before the first tangent.
func primals(values []*ir.Value) int {
	if first := slices.IndexFunc(values, isTangent); first >= 0 {
		return first
	}
	return len(values)
}

// splitSignature leaves the callee of call as its own forward half.
func (u *unzipper) splitSignature(call *ir.Instr) {
	f := call.Callee
	s := &split{f.Shell(), primals(f.Params()), primals(call.Results)}
	name := strings.TrimSuffix(f.Name, jvpSuffix)
	f.Name, s.tangent.Name = name+forwardSuffix, name+tangentSuffix
	s.tangent.Body.Twin = f.Body
	f.Body.Params = rewrite.MoveParams(f.Params(), s.params, s.tangent.Body)
	s.tangent.Return(slices.Clone(f.Body.Yield[s.results:])...)
	f.Return(slices.Clone(f.Body.Yield[:s.results])...)
	u.halves[f], u.d.forwardHalf[s.tangent], u.d.private[s.tangent] = s, f, true
}

// block moves the tangent code of block to twin.
func (u *unzipper) block(block, twin *ir.Block) {
	instrs := block.Instrs
	block.Instrs = nil
	for _, in := range instrs {
		b := &ir.Builder{Block: twin, Span: in.Span, Role: ir.Tangent, Origin: in.Origin}
		if in.Role == ir.Tangent {
			b.Keep(in)
			continue
		}
		// A primal instruction stays. If there are tangents inside it, they move to a twin of it.
		block.Instrs = append(block.Instrs, in)
		switch {
		case in.Op == ir.OpIf:
			u.branch(b, in)
		case in.Op.IsLoop():
			u.loop(b, in)
		case u.d.private[in.Callee]:
			s := u.halves[in.Callee]
			call := b.Emit(ir.OpCall, in.Args[s.params:])
			call.Callee, call.Bounded, u.d.forwardCall[call] = s.tangent, in.Bounded, in
			in.Args, in.Results = in.Args[:s.params:s.params], rewrite.MoveResults(in.Results, s.results, call)
		}
	}
}

func (u *unzipper) branch(b *ir.Builder, in *ir.Instr) {
	twin, n := b.Emit(ir.OpIf, in.Args), primals(in.Results)
	in.Results = rewrite.MoveResults(in.Results, n, twin)
	for _, arm := range in.Blocks {
		block := twin.AddBlock()
		block.Twin, block.Yield, arm.Yield = arm, arm.Yield[n:], arm.Yield[:n:n]
		u.block(arm, block)
	}
}

// loop gives any loop a counted twin: by then, the number of trips is known.
func (u *unzipper) loop(b *ir.Builder, in *ir.Instr) {
	body, all := in.Body(), in.Carries()
	n := primals(body.Carried())
	lo, hi := in.Lo(), in.Hi()
	if in.Op == ir.OpLoop {
		lo, hi = ir.Index(0), in.Results[all]
	}
	// The twin takes over the tangent carries: their starts and results,
	twin := b.Emit(ir.OpFor, slices.Concat([]*ir.Value{lo, hi}, in.Starts()[n:]))
	twin.Reverse, twin.Bounded = in.Reverse, true
	in.Args = in.Args[: 2+n : 2+n]
	in.Results = slices.Concat(rewrite.MoveResults(in.Results[:all], n, twin), in.Results[all:])

	// and their part of the body.
	block := twin.AddBlock()
	block.Twin = body
	block.AddParam(ir.I64.Type(), body.Counter().Name)
	body.Params = rewrite.MoveParams(body.Params, 1+n, block)
	block.Yield, body.Yield = body.Yield[n:all:all], slices.Concat(body.Yield[:n], body.Yield[all:])
	u.block(body, block)
}
