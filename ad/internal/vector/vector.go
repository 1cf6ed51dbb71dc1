// Package vector is vector mode: it runs several sweeps of a Jacobian together.
//
// Those sweeps differ only in their tangents or seeds. So the primal code, with its branches
// and its tape, runs once for a group of them, and each tangent becomes one for each lane:
//
//	c = cos(x)         c = cos(x)
//	dy = c * dx   =>   dy = c * dx;  dy.1 = c * dx.1;  dy.2 = c * dx.2
//
// Each lane does just what its sweep did, but for matmul.go. The lanes are separate values,
// and not an array, so they stay in registers and every later pass knows what to do with them.
package vector

import (
	"context"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/dataflow"
	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/ad/internal/shadow"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/memo"
	"github.com/adrepl/adrepl/internal/opt"
	"github.com/adrepl/adrepl/ir"
)

const (
	// More lanes would not fit in the registers. But where matmul does most of their work, it needs more to be fast.
	usualLanes, matmulLanes = 8, 16
	// A group costs about as much as four sweeps, so a last group needs more than that to be worth running.
	fewestInGroup = 5
	// maxGrowth is how many instructions the lanes of one loop may add. Large code gets fewer lanes.
	maxGrowth = 8_000
	// maxWords is how much memory the lanes may take together. Past it the sweeps go one by one.
	maxWords = 1 << 20
)

// Group gives f with the trips of each loop of sweeps run in groups. It is for code that is not
// differentiated again, so that an outer derivative sees one sweep and not all the lanes.
func Group(ctx context.Context, f *ir.Func) (*ir.Func, error) {
	return rewrite.Pass{
		Key:   memo.Key{Pass: "vector"},
		Needs: rewrite.Has(func(in *ir.Instr) bool { return in.Sweeps }),
		Edit: func(f *ir.Func) error {
			ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
				if in.Sweeps && in.Op == ir.OpFor && !in.Reverse {
					if s := findSweep(ctx, f.Name+".sweep", in); s != nil {
						s.runGroups(b)
					}
				}
				in.Sweeps = false
				b.Keep(in)
			})
			return ctx.Err()
		},
	}.Run(ctx, f)
}

// runGroups emits the groups in front of the loop, and leaves the loop the trips that remain.
// A last group that is not full repeats its last sweep in the spare lanes.
func (s *sweep) runGroups(b *ir.Builder) {
	wide, hasMatmul := s.widen()
	if more := s.lanesUpTo(matmulLanes); hasMatmul && more > s.lanes {
		s.lanes = more
		wide, _ = s.widen()
	}
	lo, hi, lanes := s.loop.Lo(), s.loop.Hi(), ir.Index(s.lanes)
	spare := ir.Index(s.lanes - min(fewestInGroup, s.lanes/2+1))
	wanted := b.Binary(ir.OpDiv, b.Binary(ir.OpAdd, b.Binary(ir.OpSub, hi, lo), spare), lanes)
	groups := build.Unless(b, b.Binary(ir.OpLe, wanted, ir.Index(0)), ir.Index(0), func(b *ir.Builder) *ir.Value {
		words := b.Call(s.footprint(), slices.Concat(lists.Of(lo), s.free)...).Result()
		return b.If(b.Binary(ir.OpLe, words, ir.Index(maxWords/s.lanes)), build.Just(wanted), build.Just(ir.Index(0))).Result()
	})
	groups.Name = "groups"

	last := b.Binary(ir.OpSub, hi, ir.Index(1))
	carries := build.Count(b, groups, s.loop.Starts(), func(b *ir.Builder, group *ir.Value, carries []*ir.Value) []*ir.Value {
		first := b.Binary(ir.OpAdd, lo, b.Binary(ir.OpMul, group, lanes))
		args := slices.Concat(lists.Of(first), s.free)
		for lane := 1; lane < s.lanes; lane++ {
			args = append(args, build.Min(b, b.Binary(ir.OpAdd, first, ir.Index(lane)), last))
		}
		return s.finishTrips(b, first, b.Call(wide, args...).Results, carries)
	})
	copy(s.loop.Starts(), carries)
	s.loop.Args[0] = b.Binary(ir.OpAdd, lo, b.Binary(ir.OpMul, groups, lanes))
}

// finishTrips runs the rest of the loop's body for each lane in turn, on the results of the wide sweep.
func (s *sweep) finishTrips(b *ir.Builder, first *ir.Value, results, carries []*ir.Value) []*ir.Value {
	body, c := s.loop.Body(), ir.NewCopier()
	c.Bind(s.outputs, results)
	others, byLane := results[len(s.outputs):], make([]*ir.Value, len(s.outputs))
	for _, k := range lists.Places(s.live.Results) {
		byLane[k] = b.Value(ir.OpArray, results[k].Type.Array(), slices.Concat(results[k:k+1], others[:s.lanes-1])...)
		others = others[s.lanes-1:]
	}
	used := build.Min(b, ir.Index(s.lanes), b.Binary(ir.OpSub, s.loop.Hi(), first))
	return build.Count(b, used, carries, func(b *ir.Builder, lane *ir.Value, carries []*ir.Value) []*ir.Value {
		c.Bind(body.Params, slices.Concat(lists.Of(b.Binary(ir.OpAdd, first, lane)), carries))
		for k, all := range byLane {
			if all != nil {
				c.Values[s.outputs[k]] = build.Get(b, all, lane)
			}
		}
		return c.Splice(b, &ir.Block{Instrs: body.Instrs[s.length:], Yield: body.Yield})
	})
}

// widen gives the sweep with lanes. It takes the other lanes' counters last, and gives their results last.
func (s *sweep) widen() (wide *ir.Func, hasMatmul bool) {
	repeated := map[*ir.Instr]bool{}
	pass := &shadow.Pass{
		FuncSuffix: fmt.Sprint(".x", s.lanes),
		Blank:      func(v *ir.Value) []*ir.Value { return lists.Repeat(v, s.lanes-1) },
		Operation: func(w *shadow.Walker, b *ir.Builder, in *ir.Instr) {
			for _, out := range inEachLane(w, b, in) {
				repeated[out] = true
			}
		},
	}
	wide = pass.Root(s.live, s.counterOnly())
	for _, f := range append(pass.Made(), wide) {
		opt.TraceFits(f)
		hasMatmul = useMatmul(f, repeated) || hasMatmul
	}
	opt.RemoveDead(wide, pass.Made()...)
	return wide, hasMatmul
}

// inEachLane emits an instruction. If it differs by lane, it does so for each, and lists those.
func inEachLane(w *shadow.Walker, b *ir.Builder, in *ir.Instr) (lanes []*ir.Instr) {
	if in.Op == ir.OpCall && shadow.Touches(w.Live.Facts, in) {
		w.Call(b, in)
		return nil
	}
	if lanes = lists.Of(w.Copy(b, in)); !isRepeated(w.Live, in) {
		return nil
	}
	operands := lists.Map(in.Args, w.Shadows)
	for lane := range operands[0] {
		out := b.Emit(in.Op, lists.Map(operands, func(lanes []*ir.Value) *ir.Value { return lanes[lane] }), ir.TypesOf(in.Results)...)
		out.Attrs, lanes = in.Attrs, append(lanes, out)
	}
	if len(in.Results) > 0 {
		w.Bind(in.Result(), lists.Map(lanes[1:], (*ir.Instr).Result)...)
	}
	return lanes
}

// perLane marks the values that differ from lane to lane. Their shapes never do.
const perLane dataflow.Marks = 1

func isRepeated(at *dataflow.Liveness, in *ir.Instr) bool {
	return slices.ContainsFunc(in.Results, at.IsLive) || in.Op == ir.OpAssert && at.Facts.Any(in.Args, perLane)
}

func mark(at *dataflow.Facts, in *ir.Instr) {
	if in.Op == ir.OpCall {
		shadow.MarkCall(at, in)
		return
	}
	for _, result := range in.Results {
		at.Add(result, shadow.MarksOf(at, shadow.Inputs(in)))
	}
}

func use(at *dataflow.Liveness, in *ir.Instr) {
	switch in.Op {
	case ir.OpCall:
		shadow.UseCall(at, in)
	case ir.OpAssert:
		at.Use(in.Args...)
	default:
		shadow.UseInputs(at, in)
	}
}
