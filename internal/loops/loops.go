// Package loops finds what the trips of a loop have in common: the values that are
// invariant, the induction variables, and the integers that are affine in those.
// It knows nothing of any target, and changes no code.
package loops

import "github.com/adrepl/adrepl/ir"

// A Step is how much an integer changes from one trip to the next. It is the same
// on every trip, and is N if that is Known before the program runs.
type Step struct {
	N     int64
	Known bool
}

// An Analysis is that of one loop.
type Analysis struct {
	body      *ir.Block
	invariant map[*ir.Instr]bool
	steps     map[*ir.Value]Step
}

// Analyse looks at the instructions of a loop in written order. One whose scalar operands
// are all invariant is invariant too if hoistable agrees. That is where a caller judges
// its arrays, and whether it may run before the loop.
func Analyse(loop *ir.Instr, hoistable func(*Analysis, *ir.Instr) bool) *Analysis {
	body := loop.Body()
	a := &Analysis{body, map[*ir.Instr]bool{}, map[*ir.Value]Step{body.Counter(): {Direction(loop), true}}}
	for k, carry := range body.Carried() {
		if stride, ok := Stride(loop, k); ok {
			a.steps[carry] = Step{stride, true}
		}
	}
	for in := range body.All() {
		if a.hasInvariantScalars(in) && hoistable(a, in) {
			a.invariant[in] = true
		} else if IsAffine(in) {
			a.findStep(in)
		}
	}
	return a
}

func (a *Analysis) hasInvariantScalars(in *ir.Instr) bool {
	for _, v := range in.Args {
		if !v.IsArray() && !a.IsInvariant(v) {
			return false
		}
	}
	return true
}

// Direction is what each trip adds to the counter of a loop.
func Direction(loop *ir.Instr) int64 {
	if loop.Reverse {
		return -1
	}
	return 1
}

// Stride is the constant that each trip adds to carry k of a loop, if that is an induction variable.
func Stride(loop *ir.Instr, k int) (int64, bool) {
	carry := loop.Body().Carried()[k]
	if carry.Type != ir.I64.Type() {
		return 0, false
	}
	base, offset := Offset(loop.Body().Yield[k])
	return offset, base == carry
}

// IsHoisted reports whether in, of the loop's body, does the same on every trip.
func (a *Analysis) IsHoisted(in *ir.Instr) bool { return a.invariant[in] }

// IsInvariant reports whether v is defined before the loop, or could be.
func (a *Analysis) IsInvariant(v *ir.Value) bool {
	return v.IsConst() || a.invariant[v.Def] || !a.body.Encloses(v.Block())
}

// Step is that of v, if v is invariant or affine.
func (a *Analysis) Step(v *ir.Value) (Step, bool) {
	if a.IsInvariant(v) {
		return Step{0, true}, true
	}
	return a.Moves(v)
}

// Moves is the step of v, if v is affine but not invariant.
func (a *Analysis) Moves(v *ir.Value) (Step, bool) {
	step, ok := a.steps[v]
	return step, ok
}

// IsAffine reports whether in is of the arithmetic that indices are made of.
func IsAffine(in *ir.Instr) bool {
	op := in.Op
	return (op == ir.OpAdd || op == ir.OpSub || op == ir.OpMul || op == ir.OpNeg || op == ir.OpCopy) && in.Result().Type == ir.I64.Type()
}

func (a *Analysis) findStep(in *ir.Instr) {
	x, y := in.Args[0], in.Last()
	if in.Op == ir.OpMul && a.IsInvariant(x) {
		x, y = y, x
	}
	first, ok := a.Step(x)
	second, okToo := a.Step(y)
	if !ok || !okToo {
		return
	}
	known := first.Known && second.Known
	switch in.Op {
	case ir.OpCopy:
		a.steps[in.Result()] = first
	case ir.OpNeg:
		a.steps[in.Result()] = Step{-first.N, known}
	case ir.OpAdd:
		a.steps[in.Result()] = Step{first.N + second.N, known}
	case ir.OpSub:
		a.steps[in.Result()] = Step{first.N - second.N, known}
	case ir.OpMul:
		if a.IsInvariant(y) {
			a.steps[in.Result()] = Step{first.N * y.Int(), known && y.IsConst()}
		}
	}
}

// MaxOffset bounds the constants that [Offset] looks through, so that sums of them cannot overflow.
const MaxOffset = 1 << 10

// Offset writes the integer v as base + offset. The base of a small constant is nil.
func Offset(v *ir.Value) (base *ir.Value, offset int64) {
	isSmall := func(c *ir.Value) bool { return c.IsConst() && -MaxOffset < c.Int() && c.Int() < MaxOffset }
	for -MaxOffset < offset && offset < MaxOffset {
		in := v.Def
		switch {
		case isSmall(v):
			return nil, offset + v.Int()
		case in == nil:
			return v, offset
		case in.Op == ir.OpCopy:
			v = in.Args[0]
		case in.Op == ir.OpAdd && isSmall(in.Args[0]):
			v, offset = in.Args[1], offset+in.Args[0].Int()
		case in.Op == ir.OpAdd && isSmall(in.Args[1]):
			v, offset = in.Args[0], offset+in.Args[1].Int()
		case in.Op == ir.OpSub && isSmall(in.Args[1]):
			v, offset = in.Args[0], offset-in.Args[1].Int()
		default:
			return v, offset
		}
	}
	return v, offset
}

// IsInnermost reports whether a loop has neither a loop nor a call within.
func IsInnermost(loop *ir.Instr) bool {
	for in := range loop.Body().All() {
		if in.Op.IsLoop() || in.Op == ir.OpCall {
			return false
		}
	}
	return true
}
