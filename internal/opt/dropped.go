package opt

import (
	"cmp"
	"slices"

	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/ir"
)

// skipDropped leaves out the trips of a reverse loop for values that the run dropped, as
// minimum drops all elements but one. Nothing was written to such a value's adjoint, so all
// that its trip would add is zero:
//
//	d = for i { if won[i] { d[i] += g } }       d, written = for i { if won[i] { d[i] += g; written[i] = 1 } }
//	for i { g′ = d[i]; … }                =>    for i { if written[i] != 0 { g′ = d[i]; … } }
//
// An adjoint that was written, and happens to be zero, is not skipped: times an infinity it is NaN.
func skipDropped(f *ir.Func) (changed bool) {
	shadows := map[*ir.Value]*ir.Value{}
	for _, loop := range slices.Collect(f.Body.All()) {
		if loop.Op != ir.OpFor || loops.IsInnermost(loop) {
			continue
		}
		body := loop.Body()
		for _, read := range body.Instrs {
			if read.Op != ir.OpPeek || !isFlat(read.Args[0]) || read.Args[1] != body.Counter() || body.Encloses(read.Args[0].Block()) {
				continue
			}
			if d := read.Args[0]; isThinlyWritten(d, map[*ir.Value]bool{}) && doesNothingWithout(loop, read.Result()) {
				guardTrips(loop, shadowOf(d, shadows))
				changed = true
				break
			}
		}
	}
	return changed
}

// isThinlyWritten reports whether a sparse array is built from zero by additions, none of
// which is made on every trip of a loop.
func isThinlyWritten(d *ir.Value, seen map[*ir.Value]bool) bool {
	if d.IsConst() || seen[d] {
		return true
	}
	const mostVersions = 32
	if seen[d] = true; len(seen) > mostVersions {
		return false
	}
	if in := d.Def; in != nil && (in.Op == ir.OpAccum || in.Op == ir.OpPut) && len(in.Path()) == 1 {
		inLoop := in.Parent.Parent != nil && in.Parent.Parent.Op.IsLoop() && in.Args[0].Owner == in.Parent
		return !inLoop && isThinlyWritten(in.Args[0], seen)
	}
	in, k := junctionOf(d)
	return in != nil && all(inflows(in, k), func(v *ir.Value) bool { return isThinlyWritten(v, seen) })
}

// junctionOf gives the branch or loop of which v is result k, or carry k.
func junctionOf(v *ir.Value) (in *ir.Instr, k int) {
	switch {
	case v.Def != nil && len(v.Def.Blocks) > 0:
		return v.Def, slices.Index(v.Def.Results, v)
	case v.Owner != nil && v.Owner.Parent != nil:
		return v.Owner.Parent, slices.Index(v.Owner.Carried(), v)
	}
	return nil, 0
}

// shadowOf builds a sparse array that has a one wherever the thinly written d has been written.
func shadowOf(d *ir.Value, shadows map[*ir.Value]*ir.Value) *ir.Value {
	if d.IsConst() {
		return ir.Zero(d.Type)
	} else if shadows[d] != nil {
		return shadows[d]
	}
	in, k := junctionOf(d)
	switch {
	case in == nil:
		b := ir.BuilderAt(&ir.Block{}, d.Def)
		earlier := shadowOf(d.Def.Args[0], shadows)
		if shadows[d] == nil { // or else the way back has led round a loop, and past here
			shadows[d] = b.Write(ir.OpPut, earlier, d.Def.Path(), ir.FloatConst(d.Type.Kind, 1))
			insertBefore(d.Def, b.Block.Instrs...)
		}
	case in.Op == ir.OpIf:
		shadows[d] = in.AddResult(d.Type)
		at := len(in.Results) - 1
		for _, arm := range in.Blocks {
			arm.Yield = append(slices.Clip(arm.Yield), nil)
		}
		for _, arm := range in.Blocks {
			v := shadowOf(arm.Yield[k], shadows)
			arm.Yield[at] = v
		}
	default:
		body, at := in.Body(), in.Carries()
		result := &ir.Value{Type: d.Type, Def: in}
		shadows[body.Carried()[k]], shadows[in.Results[k]] = body.AddParam(d.Type, ""), result
		in.Args, in.Results = append(in.Args, nil), slices.Insert(slices.Clone(in.Results), at, result)
		body.Yield = slices.Insert(slices.Clone(body.Yield), at, nil)
		start, next := shadowOf(in.Starts()[k], shadows), shadowOf(body.Yield[k], shadows)
		in.Starts()[at], body.Yield[at] = start, next
	}
	return shadows[d]
}

// guardTrips runs a trip of a loop, but for its loads, only where written has an element.
func guardTrips(loop *ir.Instr, written *ir.Value) {
	body := loop.Body()
	b, instrs := ir.BuilderAt(body, loop), body.Instrs
	body.Instrs = slices.DeleteFunc(slices.Clone(instrs), func(in *ir.Instr) bool { return in.Op != ir.OpLoad })
	isWritten := b.Binary(ir.OpNe, b.Read(ir.OpPeek, written, body.Counter()), ir.Zero(written.Type.At(1)))
	body.Yield = b.If(isWritten, func(b *ir.Builder) []*ir.Value {
		b.Keep(slices.DeleteFunc(instrs, func(in *ir.Instr) bool { return in.Op == ir.OpLoad })...)
		return body.Yield
	}, func(*ir.Builder) []*ir.Value { return slices.Clone(body.Carried()) }).Results
}

// A zeroFlow follows a dropped adjoint through code that is linear in it.
type zeroFlow struct {
	dropped *ir.Value               // stands for every zero that comes from it
	equals  map[*ir.Value]*ir.Value // dropped, or an earlier value
	changes map[*ir.Value]bool      // the carries of inner loops that do not stay as they start
}

// doesNothingWithout reports whether a trip of a loop changes nothing if adjoint was dropped.
func doesNothingWithout(loop *ir.Instr, adjoint *ir.Value) bool {
	body := loop.Body()
	for in := range body.All() {
		if (in.HasEffect() || in.Callee != nil) && (in.Op != ir.OpLoad || in.Parent != body) {
			return false
		}
	}
	z := &zeroFlow{dropped: &ir.Value{}, changes: map[*ir.Value]bool{}}
	for known := -1; known < len(z.changes); {
		known, z.equals = len(z.changes), map[*ir.Value]*ir.Value{adjoint: z.dropped}
		z.block(body)
	}
	return slices.EqualFunc(body.Yield, body.Carried(), func(next, carry *ir.Value) bool { return z.of(next) == carry })
}

func (z *zeroFlow) of(v *ir.Value) *ir.Value {
	if v.IsZero() && v.Type.IsSparse() {
		return z.dropped
	}
	return cmp.Or(z.equals[v], v)
}

func (z *zeroFlow) isZero(v *ir.Value) bool { return z.of(v) == z.dropped || z.of(v).IsZero() }

// meet is what two paths agree on, or nil.
func (z *zeroFlow) meet(x, y *ir.Value) *ir.Value {
	switch {
	case z.of(x) == z.of(y):
		return z.of(x)
	case z.isZero(x) && z.isZero(y) && (z.of(x) == z.dropped || z.of(y) == z.dropped):
		return z.dropped
	}
	return nil
}

func (z *zeroFlow) block(block *ir.Block) {
	for _, in := range block.Instrs {
		switch {
		case in.Op == ir.OpIf:
			z.block(in.Blocks[0])
			z.block(in.Blocks[1])
			for k, v := range in.Results {
				z.equals[v] = z.meet(in.Blocks[0].Yield[k], in.Blocks[1].Yield[k])
			}
		case in.Op == ir.OpFor:
			z.loop(in)
		case len(in.Results) == 1 && in.Result().Type.HasFloats() && z.equals[in.Result()] == nil && len(in.Args) > 0:
			z.equals[in.Result()] = z.result(in)
		}
	}
}

func (z *zeroFlow) loop(in *ir.Instr) {
	body := in.Body()
	for k, carry := range body.Carried() {
		if !z.changes[carry] {
			z.equals[carry] = z.of(in.Starts()[k])
		}
	}
	z.block(body)
	for k, carry := range body.Carried() {
		if z.equals[in.Results[k]] = z.meet(in.Starts()[k], body.Yield[k]); z.equals[in.Results[k]] == nil {
			z.changes[carry] = true
		}
	}
}

func (z *zeroFlow) result(in *ir.Instr) *ir.Value {
	x, y := in.Args[0], in.Last()
	first, last := z.of(x) == z.dropped, z.of(y) == z.dropped
	switch op := in.Op; {
	case op == ir.OpMul && (first || last), first && (op == ir.OpDiv || op == ir.OpNeg || op == ir.OpCast || op == ir.OpCopy || op == ir.OpPeek):
		return z.dropped
	case (op == ir.OpAdd || op == ir.OpSub || op == ir.OpPut) && z.isZero(x) && z.isZero(y) && (first || last):
		return z.dropped
	case (op == ir.OpAdd || op == ir.OpSub || op == ir.OpAccum) && last:
		return z.of(x)
	case op == ir.OpAdd && first:
		return z.of(y)
	case op == ir.OpFill && in.Result().Type.IsSparse() && z.isZero(y):
		return z.dropped
	case op == ir.OpSelect:
		return z.meet(in.Args[1], y)
	case op == ir.OpAccum || op == ir.OpPut:
		return z.restored(in)
	}
	return nil
}

// restored gives a matrix from which a row was taken, if write puts that back unchanged.
func (z *zeroFlow) restored(write *ir.Instr) *ir.Value {
	emptied, row := definedBy(z.of(write.Args[0]), ir.OpPut), definedBy(z.of(write.Last()), ir.OpPeek)
	if emptied == nil || row == nil || !emptied.Last().IsZero() || emptied.Args[0] != row.Args[0] ||
		!slices.Equal(emptied.Path(), row.Path()) || !slices.Equal(write.Path(), row.Path()) {
		return nil
	}
	return z.of(row.Args[0])
}
