// Package binomial reverses a loop from a few snapshots of its state (Griewank, 1992).
// With s snapshots, and no trip run more than r extra times, it can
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
package binomial

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/strongzero"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// maxSnapshots keeps that recursion far from the engines' limit.
const maxSnapshots = 10_000

// A Loop is a checkpointed loop. Its state is its carries and then its free values;
// so are its adjoints, where active.
type Loop struct {
	Instr *ir.Instr
	// Step is from a counter and the state to the next carries. StepVJP is from those
	// and the adjoints of the active carries, of which there are Seeds, to all the adjoints.
	Step, StepVJP *ir.Func
	Seeds         int
	// InBlocks says that Step was made by Block.
	InBlocks bool
}

func (r *Loop) countsDown() bool { return r.Instr.Reverse && !r.InBlocks }

// Transpose gives the function from the loop's range, its first state and the
// adjoints of its results to the adjoints of that state.
func (r *Loop) Transpose() *ir.Func {
	f, b := r.newFunc(".reverse")
	lo, hi := f.Body.AddParam(ir.I64.Type(), "lo"), f.Body.AddParam(ir.I64.Type(), "hi")
	state := r.addState(f)
	adjoints := r.addAdjoints(f, r.Seeds)
	for _, t := range r.StepVJP.Results[r.Seeds:] {
		adjoints = append(adjoints, strongzero.Zero(t))
	}
	f.Return(b.If(b.Binary(ir.OpLt, lo, hi), func(b *ir.Builder) []*ir.Value {
		trips, first := b.Binary(ir.OpSub, hi, lo), lo
		if r.countsDown() {
			first = b.Binary(ir.OpSub, hi, ir.Index(1))
		}
		head := []*ir.Value{ir.Index(0), trips, r.snapshots(b, trips), first}
		return b.Call(r.segment(), slices.Concat(head, state, adjoints)...).Results
	}, build.Just(adjoints...)).Results...)
	return f
}

func (r *Loop) newFunc(suffix string) (*ir.Func, *ir.Builder) {
	f := ir.NewFunc(r.Step.Name+suffix, r.Instr.Span)
	f.Schedule = &ir.Schedule{}
	return f, &ir.Builder{Block: f.Body, Span: r.Instr.Span, Role: ir.Adjoint}
}

func (r *Loop) addState(f *ir.Func) []*ir.Value {
	return lists.Map(r.Step.Params()[1:], func(p *ir.Value) *ir.Value { return f.Body.AddParam(p.Type, p.Name) })
}

func (r *Loop) addAdjoints(f *ir.Func, n int) []*ir.Value {
	adjoints := make([]*ir.Value, n)
	for k := range adjoints {
		adjoints[k] = f.Body.AddParam(r.StepVJP.Results[k], r.StepVJP.Body.Yield[k].Name)
		adjoints[k].Role = ir.Adjoint
	}
	return adjoints
}

// snapshots is the loop's budget, or else the number of bits in trips.
func (r *Loop) snapshots(b *ir.Builder, trips *ir.Value) *ir.Value {
	if r.Instr.Snapshots != ir.AutoSnapshots {
		return ir.Index(min(r.Instr.Snapshots, maxSnapshots))
	}
	return build.While(b, ir.BoolConst(true), []*ir.Value{trips}, func(b *ir.Builder, _ *ir.Value, rest []*ir.Value) []*ir.Value {
		half := b.Binary(ir.OpDiv, rest[0], ir.Index(2))
		return []*ir.Value{half, b.Binary(ir.OpGt, half, ir.Index(0))}
	})[1]
}

// segment builds the function reverse of the comment above. It numbers trips from 0.
func (r *Loop) segment() *ir.Func {
	f, b := r.newFunc(".segment")
	index := func(name string) *ir.Value { return f.Body.AddParam(ir.I64.Type(), name) }
	lo, hi, snapshots, first := index("lo"), index("hi"), index("snapshots"), index("first")
	state, adjoints := r.addState(f), r.addAdjoints(f, len(r.StepVJP.Results))
	carries, free := state[:r.Instr.Carries()], state[r.Instr.Carries():]
	f.Results, f.Schedule.Budget = r.StepVJP.Results, slices.Index(f.Params(), snapshots)
	kept := len(state)
	if r.InBlocks {
		kept -= blockParams
	}
	for k := range kept {
		f.Schedule.State = append(f.Schedule.State, slices.Index(f.Params(), first)+1+k)
	}
	counter := func(b *ir.Builder, trip *ir.Value) []*ir.Value {
		if r.countsDown() {
			return []*ir.Value{b.Binary(ir.OpSub, first, trip)}
		}
		return []*ir.Value{b.Binary(ir.OpAdd, first, trip)}
	}
	isLong := func(b *ir.Builder, hi *ir.Value) *ir.Value {
		return b.Binary(ir.OpGt, b.Binary(ir.OpSub, hi, lo), ir.Index(1))
	}

	adjoints = build.While(b, isLong(b, hi), append(adjoints, hi), func(b *ir.Builder, _ *ir.Value, carried []*ir.Value) []*ir.Value {
		adjoints, hi := carried[:len(carried)-1], carried[len(carried)-1]
		mid := b.Binary(ir.OpAdd, lo, split(b, b.Binary(ir.OpSub, hi, lo), snapshots))
		mid.Name = "mid"
		advance := b.For(lo, mid, carries, func(b *ir.Builder, trip *ir.Value, carries []*ir.Value) []*ir.Value {
			return b.Call(r.Step, slices.Concat(counter(b, trip), carries, free)...).Results
		})
		advance.Bounded = true
		head := []*ir.Value{mid, hi, b.Binary(ir.OpSub, snapshots, ir.Index(1)), first}
		rest := b.Call(f, slices.Concat(head, advance.Results, free, adjoints)...)
		rest.Bounded = true
		return slices.Concat(rest.Results, []*ir.Value{mid, isLong(b, mid)})
	})[:len(adjoints)]

	results := slices.Clone(b.Call(r.StepVJP, slices.Concat(counter(b, lo), state, adjoints[:r.Seeds])...).Results)
	for k := r.Seeds; k < len(results); k++ {
		if results[k].IsArray() {
			results[k] = b.Write(ir.OpAccum, adjoints[k], nil, results[k])
		} else {
			results[k] = b.Binary(ir.OpAdd, adjoints[k], results[k])
		}
	}
	f.Return(results...)
	return f
}

// split gives how many of n trips to run before the next of s snapshots. It finds
// the least r with β(s, r) ≥ n. The second part may then have β(s-1, r) trips, and
// the total of repeats is least if the first has no fewer than β(s, r-2).
func split(b *ir.Builder, n, s *ir.Value) *ir.Value {
	zero, one := ir.Index(0), ir.Index(1)
	// The carries are β(s, r-2), β(s, r-1) and β(s, r).
	beta := build.While(b, ir.BoolConst(true), []*ir.Value{zero, zero, one}, func(b *ir.Builder, trip *ir.Value, beta []*ir.Value) []*ir.Value {
		r := b.Binary(ir.OpAdd, trip, one)
		next := b.Binary(ir.OpDiv, b.Binary(ir.OpMul, beta[2], b.Binary(ir.OpAdd, s, r)), r)
		return []*ir.Value{beta[1], beta[2], next, b.Binary(ir.OpLt, next, n)}
	})
	rest := b.Binary(ir.OpSub, beta[2], beta[1])
	return build.Max(b, build.Max(b, beta[0], one), b.Binary(ir.OpSub, n, rest))
}
