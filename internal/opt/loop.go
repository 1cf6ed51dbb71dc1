package opt

import (
	"slices"

	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/ir"
)

// A counted loop is unrolled if it has at most maxUnrolledTrips trips, which make
// at most maxUnrolledSize instructions.
const (
	maxUnrolledTrips = 8
	maxUnrolledSize  = 160
)

// loop simplifies a for or a loop: it drops one that never runs, unrolls a tiny
// one, and stops carrying what does not change or follows from the counter.
func (s *simplifier) loop(in *ir.Instr) {
	out := s.head(in)
	if s.mayReshape(in) && s.unroll(in, out.Args) {
		return
	}
	body, starts := in.Body(), out.Starts()
	out.Args = slices.Clone(out.Args[:2])
	results := make([]*ir.Value, len(in.Results))
	block := out.AddBlock()
	s.loops++
	s.within(block, func() []*ir.Value {
		counter := block.AddParam(ir.I64.Type(), "").Like(body.Counter())
		s.values[body.Counter()] = counter
		var yields []*ir.Value
		for k, start := range starts {
			param := body.Carried()[k]
			if s.isConstantCarry(in, k, start) {
				s.values[param], results[k] = start, start
			} else if step := s.stepOf(in, k); step != 0 {
				s.values[param] = s.stepped(out, start, step, s.emit(out, ir.OpSub, counter.Type, counter, out.Lo()))
			} else {
				s.values[param], results[k] = block.AddParam(param.Type, "").Like(param), out.AddResult(param.Type).Like(in.Results[k])
				out.Args, yields = append(out.Args, start), append(yields, body.Yield[k])
			}
		}
		if in.Op == ir.OpLoop {
			trips := in.Results[len(starts)]
			results[len(starts)], yields = out.AddResult(trips.Type).Like(trips), append(yields, body.Yield[len(starts)])
		}
		s.splice(body)
		return s.list(yields)
	})
	s.loops--
	s.place(out)
	for k, start := range starts {
		if results[k] == nil {
			results[k] = s.stepped(out, start, s.stepOf(in, k), s.trips(out))
		}
	}
	s.bindAll(in.Results, results)
	for k, start := range out.Starts() {
		s.again = s.again || s.level != runnable && (block.Yield[k] == start || block.Yield[k] == block.Carried()[k])
	}
}

func (s *simplifier) unroll(in *ir.Instr, args []*ir.Value) bool {
	lo, hi, carries, body := args[0], args[1], args[2:], in.Body()
	switch {
	case in.Op == ir.OpLoop && hi.IsZero():
		s.bindAll(in.Results, append(carries, ir.Index(0)))
		return true
	case in.Op == ir.OpLoop:
		return false
	case lo == hi, lo.IsConst() && hi.IsConst() && lo.Int() >= hi.Int():
		s.bindAll(in.Results, carries)
		return true
	case s.level != optimal || !lo.IsConst() || !hi.IsConst() || hi.Bits-lo.Bits > maxUnrolledTrips:
		return false
	}
	trips := int(hi.Int() - lo.Int())
	if size := trips * sizeOf(body, maxUnrolledSize); size > maxUnrolledSize || !s.spend(size) {
		return false
	}
	for trip := range int64(trips) {
		i := lo.Int() + trip
		if in.Reverse {
			i = hi.Int() - 1 - trip
		}
		s.values[body.Counter()] = ir.IntConst(ir.I64, i)
		for k, v := range carries {
			s.values[body.Carried()[k]] = v
		}
		carries = s.splice(body)
	}
	s.bindAll(in.Results, carries)
	return true
}

// isConstantCarry reports whether carry k of a loop always has the value start.
func (s *simplifier) isConstantCarry(in *ir.Instr, k int, start *ir.Value) bool {
	yield := in.Body().Yield[k]
	return s.level != runnable && (yield == in.Body().Carried()[k] || sameValue(yield, in.Starts()[k]) || yield.IsConst() && sameValue(yield, start))
}

// stepOf is the constant that each trip adds to carry k, or 0. Such a carry is
// better written in terms of the counter, where an index check can be seen through.
func (s *simplifier) stepOf(in *ir.Instr, k int) int64 {
	if step, ok := loops.Stride(in, k); ok && s.level == optimal && in.Op == ir.OpFor && !in.Reverse {
		return step
	}
	return 0
}

func (s *simplifier) stepped(loop *ir.Instr, start *ir.Value, step int64, trips *ir.Value) *ir.Value {
	return s.emit(loop, ir.OpAdd, start.Type, start, s.emit(loop, ir.OpMul, start.Type, trips, ir.IntConst(ir.I64, step)))
}

func (s *simplifier) trips(loop *ir.Instr) *ir.Value {
	lo, hi := loop.Lo(), loop.Hi()
	runs := s.emit(loop, ir.OpLt, ir.Bool.Type(), lo, hi)
	return s.emit(loop, ir.OpSelect, lo.Type, runs, s.emit(loop, ir.OpSub, lo.Type, hi, lo), ir.Index(0))
}
