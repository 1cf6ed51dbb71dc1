package lower

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// The static lowering runs the stack while compiling. A push makes a field; the
// field leaves a branch as a result, a loop as an array with an element per trip,
// and a callee as one more returned value. The reverse sweep takes the same way in:
//
//	for i { push #1 k }              tape.k = for i { tape.k[i] = k }
//	for i rev { k′ = pop #1 }   =>   for i rev { k′ = tape.k[i] }
//
// The fields are the leaves of one struct, and like any struct's they live in
// registers. The frames of users' rules always stay on a stack.

const (
	// A tape's weight counts each field once for every branch, loop and call that it has to leave.
	maxAutoWeight   = 256
	maxStaticWeight = 500_000
)

// lowerStatic lowers the tapes that f makes.
func lowerStatic(f *ir.Func, always bool) error {
	for _, in := range slices.Collect(f.Body.All()) {
		if in.Op != ir.OpTape {
			continue
		}
		l := newLayouts()
		whole := l.ofBlock(in.Parent, in.Result())
		if always && !whole.frames {
			if err := checkBounds(l, f, in); err != nil {
				return err
			}
			if whole.weight > maxStaticWeight && !whole.recursive {
				return &ir.Error{Span: f.Span, Message: fmt.Sprintf("the static tape of %s would have too many fields", f.Name), Help: "use --tape stack"}
			}
		}
		if whole.frames || whole.recursive || !always && (whole.loops || whole.weight > maxAutoWeight) {
			continue
		}
		s := &staticTape{layouts: l, halves: map[tapeParam]*ir.Func{}, popped: rewrite.Substitution{}}
		s.block(in.Parent, in.Result(), nil)
		f.Body.ReplaceUses(s.popped.Of)
	}
	return nil
}

// A staticTape lowers one tape.
type staticTape struct {
	layouts *layouts
	halves  map[tapeParam]*ir.Func
	popped  rewrite.Substitution
}

// block lowers the pushes and pops of block. It takes the fields that are on the
// tape before, and returns those that are on it after.
func (s *staticTape) block(block *ir.Block, tape *ir.Value, fields []*ir.Value) []*ir.Value {
	instrs := block.Instrs
	block.Instrs = nil
	for _, in := range instrs {
		b, own := ir.BuilderAt(block, in), s.layouts.of(in, tape)
		taken := slices.Clone(fields[len(fields)-own.pops:])
		fields = fields[:len(fields)-own.pops]
		switch {
		case in.Op == ir.OpTape && in.Result() == tape:
			continue
		case !own.touches:
		case in.Op == ir.OpPush:
			fields = append(fields, in.Last())
			continue
		case in.Op == ir.OpPop:
			s.popped[in.Result()] = taken[0]
			if read := taken[0].Def; read != nil && read.Op == ir.OpGet && read.Parent == block && taken[0].InTape {
				taken[0].Like(in.Result())
			}
			continue
		case in.Op == ir.OpIf:
			fields = append(fields, s.branch(in, tape, taken)...)
		case in.Op.IsLoop():
			fields = append(fields, s.loop(b, in, tape, taken)...)
		default:
			fields = append(fields, s.call(in, tape, taken)...)
		}
		b.Keep(in)
	}
	return fields
}

// field names v as the tape's copy of another value.
func field(v, of *ir.Value) *ir.Value {
	name := of.Name
	if !of.InTape {
		name = "tape." + name
	}
	v.Name, v.Role, v.InTape = name, ir.Primal, true
	return v
}

// branch yields the fields of both arms, with undef for those of the arm not taken.
func (s *staticTape) branch(in *ir.Instr, tape *ir.Value, taken []*ir.Value) (fields []*ir.Value) {
	then, otherwise := in.Blocks[0], in.Blocks[1]
	split := s.layouts.ofBlock(then, tape).pops
	first, second := s.block(then, tape, taken[:split:split]), s.block(otherwise, tape, taken[split:])
	undef := func(v *ir.Value) *ir.Value { return ir.Undef(v.Type) }
	then.Yield = slices.Concat(then.Yield, first, lists.Map(second, undef))
	otherwise.Yield = slices.Concat(otherwise.Yield, lists.Map(first, undef), second)
	return lists.Map(slices.Concat(first, second), func(v *ir.Value) *ir.Value { return field(in.AddResult(v.Type), v) })
}

// loop keeps an array per field. A loop and its twin give each trip the same counter.
func (s *staticTape) loop(before *ir.Builder, in *ir.Instr, tape *ir.Value, taken []*ir.Value) (arrays []*ir.Value) {
	body, n := in.Body(), in.Carries()
	b, instrs := before.In(body), body.Instrs
	body.Instrs = nil
	trip := body.Counter()
	if in.Op == ir.OpFor && !in.Args[0].IsZero() {
		trip = b.Binary(ir.OpSub, trip, in.Args[0])
	}
	elements := lists.Map(taken, func(array *ir.Value) *ir.Value {
		element := b.Read(ir.OpGet, array, trip)
		element.Def.InRange = true
		return field(element, array)
	})
	body.Instrs = append(body.Instrs, instrs...)
	fields := s.block(body, tape, elements)
	if len(fields) == 0 {
		return nil
	}

	room := roomFor(before, in)
	trips, again := slices.Clone(in.Results[n:]), slices.Clone(body.Yield[n:])
	in.Results, body.Yield = in.Results[:n:n], body.Yield[:n:n]
	for _, v := range fields {
		t := v.Type.Array()
		start, array := ir.Zero(t), field(body.AddParam(t, ""), v)
		if room == nil {
			array = b.Value(ir.OpAppend, t, array, v)
		} else {
			start = field(before.Value(ir.OpFill, t, room, ir.Undef(v.Type)), v)
			array = b.Write(ir.OpSet, array, []*ir.Value{trip}, v)
			array.Def.InRange = in.Op == ir.OpFor
		}
		in.Args, body.Yield = append(in.Args, start), append(body.Yield, field(array, v))
		arrays = append(arrays, field(in.AddResult(t), v))
	}
	in.Results, body.Yield = append(in.Results, trips...), append(body.Yield, again...)
	return arrays
}

// roomFor is the most trips that a loop can make, or nil if a built-in's loop has no bound.
func roomFor(b *ir.Builder, loop *ir.Instr) *ir.Value {
	if loop.Op == ir.OpLoop {
		if hasNoBound(loop) {
			return nil
		}
		return build.Max(b, loop.Bound(), ir.Index(0))
	}
	// Comparing comes first, since hi - lo can wrap around for an empty range.
	lo, hi := loop.Lo(), build.Max(b, loop.Hi(), loop.Lo())
	switch {
	case lo.IsZero():
		return hi
	case hi.IsConst():
		return ir.IntConst(ir.I64, hi.Int()-lo.Int())
	}
	return b.Binary(ir.OpSub, hi, lo)
}

func hasNoBound(loop *ir.Instr) bool {
	return loop.Bound().IsConst() && loop.Bound().Int() == ir.NoBound
}

// call makes a forward half return its fields, and a reverse half take them.
func (s *staticTape) call(in *ir.Instr, tape *ir.Value, taken []*ir.Value) (fields []*ir.Value) {
	half := tapeParam{in.Callee, slices.Index(in.Args, tape)}
	if s.halves[half] == nil {
		f := half.f.Clone()
		param := f.Params()[half.place]
		f.Body.Params = slices.Delete(f.Params(), half.place, half.place+1)
		given := lists.Map(taken, func(v *ir.Value) *ir.Value { return field(f.Body.AddParam(v.Type, ""), v) })
		pushed := s.block(f.Body, param, given)
		f.Return(slices.Concat(f.Body.Yield, pushed)...)
		f.Body.ReplaceUses(s.popped.Of)
		s.halves[half] = f
	}
	in.Callee = s.halves[half]
	in.Args = slices.Concat(in.Args[:half.place], in.Args[half.place+1:], taken)
	return lists.Map(in.Callee.Body.Yield[len(in.Results):], func(v *ir.Value) *ir.Value { return field(in.AddResult(v.Type), v) })
}
