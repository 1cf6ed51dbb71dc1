package strongzero

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/list"
	"github.com/adrepl/adrepl/ir"
)

// Resolve gives root in ordinary arithmetic. Nothing may call root: no ∅ comes in, and any that goes out is 0.
//
// Each value that may hold one gets a shadow, which travels with it through branches,
// loops, calls and tapes, and says where the ∅ is:
//
//	value           its shadow
//	a float         a bool: true for ∅
//	a plain array   a sparse array, non-zero at each ∅
//	a sparse array  a sparse array, non-zero at each number
//
// So an array that nobody has written to has a shadow that costs nothing, and adding
// two sparse arrays adds their shadows. The value itself is 0 wherever it is ∅.
func Resolve(root *ir.Func) *ir.Func {
	funcs := ir.Reachable(root)
	all := &resolution{reach: findReach(funcs), funcs: map[*ir.Func]*ir.Func{}, slots: map[*ir.Slot]*ir.Slot{}}
	shadowedResults := func(f *ir.Func) []bool {
		return list.Map(f.Body.Yield, func(v *ir.Value) bool { return f != root && all.reach.has(v) })
	}
	for _, f := range funcs {
		out := f.Shell()
		out.Rules, out.Checkpoint, out.Schedule = nil, false, nil
		out.Results = slices.Concat(f.Results, list.Map(list.Pick(f.Body.Yield, shadowedResults(f)), shadowType))
		all.funcs[f] = out
	}
	for _, f := range funcs {
		r := &resolver{all: all, copier: ir.NewCopier(), shadows: map[*ir.Value]*ir.Value{}}
		r.block(all.funcs[f].Body, f.Body, shadowedResults(f))
	}
	return all.funcs[root]
}

// A resolution is the work on a call graph.
type resolution struct {
	reach *reach
	funcs map[*ir.Func]*ir.Func
	slots map[*ir.Slot]*ir.Slot // for the shadows
}

// A resolver is the work on one function.
type resolver struct {
	all     *resolution
	copier  *ir.Copier
	shadows map[*ir.Value]*ir.Value // by original value
}

func shadowType(v *ir.Value) ir.Type {
	if v.IsArray() {
		return v.Type.Tangent()
	}
	return ir.Bool.Type()
}

func (r *resolver) shadow(v *ir.Value) *ir.Value {
	switch {
	case r.shadows[v] != nil:
		return r.shadows[v]
	case v.IsConst() && v.Origin == zeroMark:
		return ir.BoolConst(true)
	}
	return ir.Zero(shadowType(v))
}

func (r *resolver) mask(values []*ir.Value) []bool { return list.Map(values, r.all.reach.has) }

// block copies from. The shadows of its parameters follow them, and those of
// the shadowed yields follow the first len(shadowed) yields.
func (r *resolver) block(to, from *ir.Block, shadowed []bool) {
	r.copier.Params(to, from.Params)
	for _, param := range list.Filter(from.Params, r.all.reach.has) {
		r.shadows[param] = to.AddParam(shadowType(param), "")
	}
	for _, in := range from.Instrs {
		r.instr(ir.BuilderAt(to, in), in)
	}
	to.Yield = slices.Insert(r.copier.List(from.Yield), len(shadowed), list.Map(list.Pick(from.Yield, shadowed), r.shadow)...)
}

func (r *resolver) instr(b *ir.Builder, in *ir.Instr) {
	switch {
	case in.Op == ir.OpIf:
		out := r.copier.Head(b, in)
		for _, arm := range in.Blocks {
			r.block(out.AddBlock(), arm, r.mask(in.Results))
		}
		r.addResults(out, in.Results, r.mask(in.Results))
	case in.Op.IsLoop():
		out, shadowed := r.copier.Head(b, in), r.mask(in.Body().Carried())
		out.Args, out.Sweeps = append(out.Args, list.Map(list.Pick(in.Starts(), shadowed), r.shadow)...), false
		r.block(out.AddBlock(), in.Body(), shadowed)
		r.addResults(out, in.Results, shadowed)
	case in.Op == ir.OpCall:
		out := r.copier.Head(b, in)
		out.Callee = r.all.funcs[in.Callee]
		out.Args = append(out.Args, list.Map(list.Pick(in.Args, r.mask(in.Callee.Params())), r.shadow)...)
		r.addResults(out, in.Results, r.mask(in.Callee.Body.Yield))
	case in.Slot != nil:
		r.tapeOperation(b, in)
	case hasMark(in, testMark):
		r.copier.Values[in.Result()] = b.Unary(ir.OpNot, r.shadow(in.Args[0]))
	case len(in.Results) != 1 || !r.all.reach.has(in.Result()):
		r.copier.Instr(b, in)
	case in.Op.IsScalar():
		r.copier.Values[in.Result()], r.shadows[in.Result()] = r.scalarOperation(b, in)
	default:
		r.copier.Values[in.Result()], r.shadows[in.Result()] = r.arrayOperation(b, in)
	}
}

// addResults gives out the shadows of the shadowed results, after its first len(shadowed).
func (r *resolver) addResults(out *ir.Instr, results []*ir.Value, shadowed []bool) {
	rest := slices.Clone(out.Results[len(shadowed):])
	out.Results = out.Results[:len(shadowed)]
	for _, v := range list.Pick(results, shadowed) {
		r.shadows[v] = out.AddResult(shadowType(v))
	}
	out.Results = append(out.Results, rest...)
}

// tapeOperation puts a shadow on the tape above its value.
func (r *resolver) tapeOperation(b *ir.Builder, in *ir.Instr) {
	moved, tape := in.Last(), r.copier.Value(in.Args[0])
	if in.Op == ir.OpPop {
		moved = in.Result()
	}
	if !moved.Type.HasFloats() || !r.all.reach.has(r.all.reach.slot(in)) {
		r.copier.Instr(b, in)
		return
	}
	if r.all.slots[in.Slot] == nil {
		r.all.slots[in.Slot] = &ir.Slot{Number: in.Slot.Number, InFrame: in.Slot.InFrame}
	}
	if in.Op == ir.OpPush {
		r.copier.Instr(b, in)
		b.Emit(ir.OpPush, list.Of(tape, r.shadow(moved))).Slot = r.all.slots[in.Slot]
		return
	}
	r.shadows[moved] = b.Value(ir.OpPop, shadowType(moved), tape)
	r.shadows[moved].Def.Slot = r.all.slots[in.Slot]
	r.copier.Instr(b, in)
}

// scalarOperation is the arithmetic of ∅. It gives the result of in, and its shadow.
func (r *resolver) scalarOperation(b *ir.Builder, in *ir.Instr) (value, shadow *ir.Value) {
	plain := func(b *ir.Builder) *ir.Value { return r.copier.Instr(b, in).Result() }
	zero, x, y := ir.Zero(in.Result().Type), r.shadow(in.Args[0]), r.shadow(in.Last())
	switch {
	case hasMark(in, dropMark):
		return zero, ir.BoolConst(true)
	case in.Op == ir.OpAdd || in.Op == ir.OpSub:
		return plain(b), b.Binary(ir.OpAnd, x, y)
	case in.Op == ir.OpMul:
		either := b.Binary(ir.OpOr, x, y)
		return build.Unless(b, either, zero, plain), either
	case in.Op == ir.OpDiv:
		return build.Unless(b, x, zero, plain), x
	case len(in.Args) == 1 && in.Op != ir.OpMath:
		return plain(b), x
	}
	// Only a rule that is not linear gets here. If it clips a ∅ to zero, that is still ∅.
	value = plain(b)
	return value, b.Binary(ir.OpAnd, b.Binary(ir.OpOr, x, y), b.Binary(ir.OpEq, value, zero))
}
