package ad

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// Unzipping separates the tangent code from the primal code, so that it can be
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
	u := &unzipper{derivative: d, halves: map[*ir.Func]*split{}}
	members := d.members()
	for _, f := range members {
		for in := range f.Body.All() {
			if d.private[in.Callee] && u.halves[in.Callee] == nil {
				u.splitSignature(in)
			}
		}
	}
	for _, f := range members[1:] {
		u.block(f.Body, u.halves[f].tangent.Body)
	}
	tangentCode := &ir.Block{}
	u.block(d.root.Body, tangentCode)
	for _, in := range tangentCode.Instrs {
		(&ir.Builder{Block: d.root.Body}).Keep(in)
	}

	// The frames of users' rules are the one primal thing that cannot be recalled.
	frames := d.passParams((*ir.Value).IsTape)
	for _, f := range d.secondSweep() {
		f.Body.ReplaceUses(frames.of)
	}
	d.removeDead()
	d.placeRecalls()
}

type unzipper struct {
	*derivative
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
	f.Body.Params = moveParams(f.Params(), s.params, s.tangent.Body)
	s.tangent.Return(slices.Clone(f.Body.Yield[s.results:])...)
	f.Return(slices.Clone(f.Body.Yield[:s.results])...)
	u.halves[f], u.forwardHalf[s.tangent], u.private[s.tangent] = s, f, true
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
		block.Instrs = append(block.Instrs, in)
		switch {
		case in.Op == ir.OpIf:
			u.branch(b, in)
		case in.Op.IsLoop():
			u.loop(b, in)
		case u.private[in.Callee]:
			s := u.halves[in.Callee]
			call := b.Emit(ir.OpCall, in.Args[s.params:])
			call.Callee, call.Bounded, u.forwardCall[call] = s.tangent, in.Bounded, in
			in.Args, in.Results = in.Args[:s.params:s.params], moveResults(in.Results, s.results, call)
		}
	}
}

func (u *unzipper) branch(b *ir.Builder, in *ir.Instr) {
	twin, n := b.Emit(ir.OpIf, in.Args), primals(in.Results)
	in.Results = moveResults(in.Results, n, twin)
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
	twin := b.Emit(ir.OpFor, slices.Concat([]*ir.Value{lo, hi}, in.Starts()[n:]))
	twin.Reverse, twin.Bounded = in.Reverse, true
	in.Args = in.Args[: 2+n : 2+n]
	in.Results = slices.Concat(moveResults(in.Results[:all], n, twin), in.Results[all:])

	block := twin.AddBlock()
	block.Twin = body
	block.AddParam(ir.I64.Type(), body.Counter().Name)
	body.Params = moveParams(body.Params, 1+n, block)
	block.Yield, body.Yield = body.Yield[n:all:all], slices.Concat(body.Yield[:n], body.Yield[all:])
	u.block(body, block)
}

// moveParams hands all but the first n of params to another block, and returns those n.
func moveParams(params []*ir.Value, n int, to *ir.Block) []*ir.Value {
	for _, param := range params[n:] {
		param.Owner = to
		to.Params = append(to.Params, param)
	}
	return params[:n:n]
}

// moveResults hands all but the first n of results to another instruction, and returns those n.
func moveResults(results []*ir.Value, n int, to *ir.Instr) []*ir.Value {
	for _, result := range results[n:] {
		result.Def = to
		to.Results = append(to.Results, result)
	}
	return results[:n:n]
}
