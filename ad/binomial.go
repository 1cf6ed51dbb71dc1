package ad

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// Binomial checkpointing (Griewank, 1992) reverses a loop from a few snapshots of
// its state. With s snapshots, and no trip run more than r extra times, it can
// reverse β(s, r) = (s+r)! / (s! r!) trips, because
//
//	β(s, r) = β(s, r-1) + β(s-1, r):
//
// run the first β(s, r-1) trips, take a snapshot, reverse the rest from there with
// one snapshot fewer, and then the first part, which has used up one of its repeats.
// A snapshot is an argument of a recursive call, so there is no store to manage:
//
//	fn reverse(lo, hi, s, state, ∂state) {
//	    while hi - lo > 1 {
//	        mid = lo + split(hi - lo, s)
//	        ∂state = reverse(mid, hi, s - 1, advance(state, lo, mid), ∂state)
//	        hi = mid
//	    }
//	    vjp(step)(lo, state, ∂state)
//	}

// maxSnapshots keeps that recursion far from the engines' limit.
const maxSnapshots = 10_000

// A reversal builds the reverse sweep of one checkpointed loop. Its state is the
// loop's carries and then its free values; so are its adjoints, where active.
type reversal struct {
	loop          *ir.Instr
	step, stepVJP *ir.Func
	seeds         int // how many of the adjoints belong to carries
}

// binomialReversal gives the transpose of a loop: from its range, its first state and the
// adjoints of its results to the adjoints of that state.
func binomialReversal(loop *ir.Instr, step, stepVJP *ir.Func, wrt []bool) *ir.Func {
	r := &reversal{loop, step, stepVJP, len(places(wrt[:loop.Carries()]))}
	f, b := r.newFunc(".reverse")
	lo, hi := f.Body.AddParam(ir.I64.Type(), "lo"), f.Body.AddParam(ir.I64.Type(), "hi")
	state := r.addState(f)
	adjoints := r.addAdjoints(f, r.seeds)
	for _, t := range stepVJP.Results[r.seeds:] {
		adjoints = append(adjoints, ir.Zero(t))
	}
	f.Return(b.If(b.Binary(ir.OpLt, lo, hi), func(b *ir.Builder) []*ir.Value {
		trips, first := b.Binary(ir.OpSub, hi, lo), lo
		if loop.Reverse {
			first = b.Binary(ir.OpSub, hi, ir.Index(1))
		}
		head := []*ir.Value{ir.Index(0), trips, r.snapshots(b, trips), first}
		return b.Call(r.segment(), slices.Concat(head, state, adjoints)...).Results
	}, func(*ir.Builder) []*ir.Value { return adjoints }).Results...)
	return f
}

func (r *reversal) newFunc(suffix string) (*ir.Func, *ir.Builder) {
	f := ir.NewFunc(r.step.Name+suffix, r.loop.Span)
	return f, &ir.Builder{Block: f.Body, Span: r.loop.Span, Role: ir.Adjoint}
}

func (r *reversal) addState(f *ir.Func) []*ir.Value {
	return apply(r.step.Params()[1:], func(p *ir.Value) *ir.Value { return f.Body.AddParam(p.Type, p.Name) })
}

func (r *reversal) addAdjoints(f *ir.Func, n int) []*ir.Value {
	adjoints := make([]*ir.Value, n)
	for k := range adjoints {
		adjoints[k] = f.Body.AddParam(r.stepVJP.Results[k], r.stepVJP.Body.Yield[k].Name)
		adjoints[k].Role = ir.Adjoint
	}
	return adjoints
}

// snapshots is the loop's budget, or else the number of bits in trips.
func (r *reversal) snapshots(b *ir.Builder, trips *ir.Value) *ir.Value {
	if r.loop.Snapshots != ir.AutoSnapshots {
		return ir.Index(min(r.loop.Snapshots, maxSnapshots))
	}
	return while(b, ir.BoolConst(true), []*ir.Value{trips}, func(b *ir.Builder, _ *ir.Value, rest []*ir.Value) []*ir.Value {
		half := b.Binary(ir.OpDiv, rest[0], ir.Index(2))
		return []*ir.Value{half, b.Binary(ir.OpGt, half, ir.Index(0))}
	})[1]
}

// segment builds the function reverse of the comment above. It numbers trips from 0.
func (r *reversal) segment() *ir.Func {
	f, b := r.newFunc(".segment")
	index := func(name string) *ir.Value { return f.Body.AddParam(ir.I64.Type(), name) }
	lo, hi, snapshots, first := index("lo"), index("hi"), index("snapshots"), index("first")
	state, adjoints := r.addState(f), r.addAdjoints(f, len(r.stepVJP.Results))
	carries, free := state[:r.loop.Carries()], state[r.loop.Carries():]
	f.Results = r.stepVJP.Results
	counter := func(b *ir.Builder, trip *ir.Value) []*ir.Value {
		if r.loop.Reverse {
			return []*ir.Value{b.Binary(ir.OpSub, first, trip)}
		}
		return []*ir.Value{b.Binary(ir.OpAdd, first, trip)}
	}
	isLong := func(b *ir.Builder, hi *ir.Value) *ir.Value {
		return b.Binary(ir.OpGt, b.Binary(ir.OpSub, hi, lo), ir.Index(1))
	}

	adjoints = while(b, isLong(b, hi), append(adjoints, hi), func(b *ir.Builder, _ *ir.Value, carried []*ir.Value) []*ir.Value {
		adjoints, hi := carried[:len(carried)-1], carried[len(carried)-1]
		mid := b.Binary(ir.OpAdd, lo, binomialSplit(b, b.Binary(ir.OpSub, hi, lo), snapshots))
		mid.Name = "mid"
		advance := b.For(lo, mid, carries, func(b *ir.Builder, trip *ir.Value, carries []*ir.Value) []*ir.Value {
			return b.Call(r.step, slices.Concat(counter(b, trip), carries, free)...).Results
		})
		advance.Bounded = true
		head := []*ir.Value{mid, hi, b.Binary(ir.OpSub, snapshots, ir.Index(1)), first}
		rest := b.Call(f, slices.Concat(head, advance.Results, free, adjoints)...)
		rest.Bounded = true
		return slices.Concat(rest.Results, []*ir.Value{mid, isLong(b, mid)})
	})[:len(adjoints)]

	results := slices.Clone(b.Call(r.stepVJP, slices.Concat(counter(b, lo), state, adjoints[:r.seeds])...).Results)
	for k := r.seeds; k < len(results); k++ {
		results[k] = linear{b}.add(adjoints[k], results[k])
	}
	f.Return(results...)
	return f
}

// binomialSplit gives how many of n trips to run before the next of s snapshots. It finds
// the least r with β(s, r) ≥ n. The second part may then have β(s-1, r) trips, and
// the total of repeats is least if the first has no fewer than β(s, r-2).
func binomialSplit(b *ir.Builder, n, s *ir.Value) *ir.Value {
	zero, one := ir.Index(0), ir.Index(1)
	// The carries are β(s, r-2), β(s, r-1) and β(s, r).
	beta := while(b, ir.BoolConst(true), []*ir.Value{zero, zero, one}, func(b *ir.Builder, trip *ir.Value, beta []*ir.Value) []*ir.Value {
		r := b.Binary(ir.OpAdd, trip, one)
		next := b.Binary(ir.OpDiv, b.Binary(ir.OpMul, beta[2], b.Binary(ir.OpAdd, s, r)), r)
		return []*ir.Value{beta[1], beta[2], next, b.Binary(ir.OpLt, next, n)}
	})
	rest := b.Binary(ir.OpSub, beta[2], beta[1])
	return larger(b, larger(b, beta[0], one), b.Binary(ir.OpSub, n, rest))
}

// while builds a loop that is known to end, and returns its results.
func while(b *ir.Builder, start *ir.Value, carries []*ir.Value, body ir.LoopBody) []*ir.Value {
	loop := b.Loop(ir.Index(ir.NoBound), start, carries, body)
	loop.Bounded = true
	return loop.Results
}

func larger(b *ir.Builder, x, y *ir.Value) *ir.Value {
	if x.IsConst() && y.IsConst() {
		return ir.IntConst(ir.I64, max(x.Int(), y.Int()))
	}
	just := func(v *ir.Value) func(*ir.Builder) []*ir.Value {
		return func(*ir.Builder) []*ir.Value { return []*ir.Value{v} }
	}
	return b.If(b.Binary(ir.OpGt, x, y), just(x), just(y)).Result()
}
