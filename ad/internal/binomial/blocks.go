package binomial

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// The schedule takes a snapshot before every trip at some time, and each snapshot of
// an array makes the next write to it a copy. If a trip writes one element of n, that
// is n times the trip's own work. So a loop that carries arrays is reversed in blocks
// of trips: as many as do about the work of one copy. A block is taped whole, which
// takes about the room of one more snapshot.

// blockParams counts the parameters that a block has after those of its step: lo, hi and the trips in a block.
const blockParams = 3

// Block makes a step of several trips. Its counter numbers the blocks from 0.
func Block(loop *ir.Instr, step *ir.Func) *ir.Func {
	f, b := build.Func(step.Name, loop.Span, step.Params())
	block, carries, free := f.Params()[0], f.Params()[1:1+loop.Carries()], slices.Clone(f.Params()[1+loop.Carries():])
	lo, hi, width := f.Body.AddParam(ir.I64.Type(), "lo"), f.Body.AddParam(ir.I64.Type(), "hi"), f.Body.AddParam(ir.I64.Type(), "width")
	block.Name, block.Origin = "block", nil
	before := b.Binary(ir.OpMul, block, width)
	trips := build.Min(b, width, b.Binary(ir.OpSub, b.Binary(ir.OpSub, hi, lo), before))
	all := b.For(ir.Index(0), trips, carries, func(b *ir.Builder, trip *ir.Value, carries []*ir.Value) []*ir.Value {
		return b.Inline(step, slices.Concat(lists.Of(counterAt(b, loop, lo, hi, b.Binary(ir.OpAdd, before, trip))), carries, free))
	})
	all.Bounded = true
	for k, carry := range carries { // the views call them by the user's names
		all.Body().Carried()[k].Like(carry)
		all.Results[k].Like(carry)
	}
	f.Return(all.Results...)
	return f
}

// counterAt is the counter of a loop after some trips.
func counterAt(b *ir.Builder, loop *ir.Instr, lo, hi, trips *ir.Value) *ir.Value {
	if loop.Reverse {
		return b.Binary(ir.OpSub, b.Binary(ir.OpSub, hi, ir.Index(1)), trips)
	}
	return b.Binary(ir.OpAdd, lo, trips)
}

// Partition makes the function from lo, hi, a loop's first state and its last carries
// to the number of blocks and their width. It runs trips to measure their work, and
// stops at one that is worth a copy by itself. For most loops that is the first.
func Partition(loop *ir.Instr, step *ir.Func) *ir.Func {
	params := step.Params()
	f, b := build.Func(step.Name+".partition", loop.Span, slices.Concat(params[:1], params, params[1:1+loop.Carries()]))
	f.Schedule = &ir.Schedule{}
	lo, hi, state, last := f.Params()[0], f.Params()[1], f.Params()[2:1+len(params)], f.Params()[1+len(params):]
	state = lists.Map(state, func(v *ir.Value) *ir.Value {
		if v.Type.HasFloats() {
			return b.Unary(ir.OpDetach, v) // so that an outer derivative need not look at the measuring
		}
		return v
	})
	carries, free := state[:len(last)], state[len(last):]
	trips := b.Binary(ir.OpSub, build.Max(b, hi, lo), lo)
	size := build.Max(b, elements(b, carries), elements(b, last))
	goesOn := func(b *ir.Builder, done, most *ir.Value) *ir.Value {
		return b.Binary(ir.OpAnd, b.Binary(ir.OpLt, done, trips), b.Binary(ir.OpLe, most, b.Binary(ir.OpDiv, size, ir.Index(2))))
	}
	least, metered := ir.Index(leastWork), meters{}.of(step)
	most := build.While(b, goesOn(b, ir.Index(0), least), slices.Concat(lists.Of(least), carries), func(b *ir.Builder, trip *ir.Value, carried []*ir.Value) []*ir.Value {
		results := b.Call(metered, slices.Concat(lists.Of(counterAt(b, loop, lo, hi, trip)), carried[1:], free)...).Results
		most := build.Max(b, carried[0], results[len(last)])
		return slices.Concat(lists.Of(most), results[:len(last)], lists.Of(goesOn(b, b.Binary(ir.OpAdd, trip, ir.Index(1)), most)))
	})[0]
	width := build.Max(b, b.Binary(ir.OpDiv, size, most), ir.Index(1))
	f.Return(b.Binary(ir.OpDiv, b.Binary(ir.OpAdd, trips, b.Binary(ir.OpSub, width, ir.Index(1))), width), width)
	return f
}

// leastWork is charged for a trip however little it does. So a small state has blocks of one trip.
const leastWork = 32

// elements counts the rows and scalars in the plain arrays among values.
func elements(b *ir.Builder, values []*ir.Value) *ir.Value {
	total := ir.Index(0)
	for _, v := range values {
		if !v.IsArray() || v.Type.IsSparse() {
			continue
		}
		total = b.Binary(ir.OpAdd, total, b.Len(v))
		if v.Type.Rank > 1 {
			total = build.Count(b, b.Len(v), lists.Of(total), func(b *ir.Builder, i *ir.Value, sum []*ir.Value) []*ir.Value {
				return lists.Of(b.Binary(ir.OpAdd, sum[0], elements(b, lists.Of(build.Get(b, v, i)))))
			})[0]
		}
	}
	return total
}

// meters has, for a function, a copy with one more result: its work, in operations and elements.
type meters map[*ir.Func]*ir.Func

func (m meters) of(f *ir.Func) *ir.Func {
	if m[f] == nil {
		out, c := f.Shell(), ir.NewCopier()
		out.Name, out.Rules, out.Checkpoint = f.Name+".metered", nil, false
		out.Results, out.Schedule = slices.Concat(f.Results, lists.Of(ir.I64.Type())), &ir.Schedule{}
		m[f] = out
		c.Params(out.Body, f.Params())
		out.Body.Yield = m.block(c, &ir.Builder{Block: out.Body, Span: f.Span}, f.Body, ir.Index(0), len(f.Results))
	}
	return m[f]
}

// block copies from, and gives what it yields with the work so far at the given place.
func (m meters) block(c *ir.Copier, b *ir.Builder, from *ir.Block, work *ir.Value, place int) []*ir.Value {
	add := func(more *ir.Value) { work = b.Binary(ir.OpAdd, work, more) }
	add(ir.Index(1 + len(from.Instrs)))
	for _, in := range from.Instrs {
		if keepsArrays(in) {
			add(elements(b, c.List(slices.Concat(in.Args, rewrite.NewFreeValues(nil).Of(in)))))
		}
		switch out := c.Head(b, in); {
		case in.Op == ir.OpIf:
			for _, arm := range in.Blocks {
				block := out.AddBlock()
				block.Yield = m.block(c, b.In(block), arm, work, len(in.Results))
			}
			work = out.AddResult(work.Type)
		case in.Op.IsLoop():
			block, n := out.AddBlock(), in.Carries()
			c.Params(block, in.Body().Params)
			out.Args, out.Snapshots = append(out.Args, work), 0
			block.Yield = m.block(c, b.In(block), in.Body(), block.AddParam(work.Type, ""), n)
			work = out.AddResult(work.Type)
			out.Results = slices.Insert(out.Results[:len(in.Results)], n, work)
		case in.Op == ir.OpCall && !isScalarBuiltin(in):
			out.Callee = m.of(in.Callee)
			add(out.AddResult(work.Type))
		case in.Op == ir.OpMatMul || in.Op == ir.OpFit || in.Op == ir.OpHost:
			add(elements(b, slices.Concat(out.Args, out.Results)))
		case in.Op == ir.OpFill:
			add(out.Args[0])
		}
	}
	return slices.Insert(c.List(from.Yield), place, work)
}

// keepsArrays reports whether a derivative may save whole the arrays that in is given, however few elements it reads.
func keepsArrays(in *ir.Instr) bool {
	return in.Snapshots != 0 || in.Op == ir.OpCall && (in.Callee.Checkpoint || in.Callee.Rules != nil)
}

func isScalarBuiltin(call *ir.Instr) bool {
	return call.Callee.Builtin && !call.TakesTape() && !slices.ContainsFunc(slices.Concat(call.Args, call.Results), (*ir.Value).IsArray)
}
