package opt

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// The simplifier copies a function, and emits each instruction only if it cannot
// be folded and has not been computed already:
//
//	k = copy 2.0            y = x * 2.0
//	y = x * k         =>    z = y + y
//	z = y + x * 2.0
//
// It sees operands after their own simplification, so one sweep goes a long way.
// Calls are in inline.go, branches in branch.go and loops in loop.go.
type simplifier struct {
	*optimiser
	inliner
	block *ir.Block // being filled
	site  ir.Span   // of the user's call, while inlining

	values    map[*ir.Value]*ir.Value // old to new
	constants map[constantKey]*ir.Value
	available map[expression]*ir.Instr
	known     map[*ir.Value]*ir.Value // what conditions and integers are equal to in this block
	undo      []func()                // forgets what was learnt in the open blocks

	writes    writes
	holdsTape map[*ir.Instr]bool
	again     bool // another sweep may find more
	steps     int
	err       error
}

type constantKey struct {
	ir.Type
	bits  uint64
	undef bool
}

// An expression is the identity of a computation that may be shared.
type expression struct {
	op     ir.Op
	math   ir.Math
	kind   ir.Kind
	callee *ir.Func
	global *ir.Global
	args   [4]*ir.Value
}

const stepsBetweenPolls = 1024

// simplify gives f a new body, and reports whether doing so again is worth while.
func (o *optimiser) simplify(f *ir.Func, budget *int) (again bool, err error) {
	s := &simplifier{
		optimiser: o, inliner: inliner{budget: budget, calls: countCalls(f), active: []*ir.Func{f}}, block: &ir.Block{},
		values: map[*ir.Value]*ir.Value{}, constants: map[constantKey]*ir.Value{},
		available: map[expression]*ir.Instr{}, known: map[*ir.Value]*ir.Value{},
		writes: writesOf(f), holdsTape: map[*ir.Instr]bool{},
	}
	s.findTapes(f.Body)
	for _, p := range f.Params() {
		s.values[p] = s.block.AddParam(p.Type, "").Like(p)
	}
	s.block.Yield = s.splice(f.Body)
	if s.err == nil {
		f.Body = s.block
	}
	return s.again, s.err
}

// findTapes marks the constructs that must keep their shape for their mirror image's sake.
func (s *simplifier) findTapes(b *ir.Block) (found bool) {
	if s.level != clean {
		return false
	}
	for _, in := range b.Instrs {
		found = found || in.TakesTape()
		for _, inner := range in.Blocks {
			if s.findTapes(inner) {
				s.holdsTape[in], found = true, true
			}
		}
	}
	return found
}

// mayReshape reports whether a branch or loop may be folded, merged or unrolled.
func (s *simplifier) mayReshape(in *ir.Instr) bool {
	return s.level == optimal || s.level == clean && !s.holdsTape[in] && in.Snapshots == 0
}

// splice emits the instructions of from, whose parameters are bound, and returns what it yields.
func (s *simplifier) splice(from *ir.Block) []*ir.Value {
	for rest := from.Instrs; len(rest) > 0 && s.err == nil; {
		if s.steps++; s.steps%stepsBetweenPolls == 0 {
			s.err = s.ctx.Err()
		}
		in := rest[0]
		rest = rest[1:]
		switch {
		case in.Op == ir.OpIf:
			rest = s.branch(in, rest)
		case in.Op.IsLoop():
			s.loop(in)
		case in.Op == ir.OpCall:
			s.call(in)
		default:
			s.plain(in)
		}
	}
	return s.list(from.Yield)
}

// within fills a block with what build yields, then forgets what was learnt there.
func (s *simplifier) within(b *ir.Block, build func() []*ir.Value) {
	outer, learnt := s.block, len(s.undo)
	s.block = b
	b.Yield = build()
	for _, forget := range slices.Backward(s.undo[learnt:]) {
		forget()
	}
	s.block, s.undo = outer, s.undo[:learnt]
}

func (s *simplifier) value(old *ir.Value) *ir.Value {
	v := s.values[old]
	if v == nil {
		v = old
	}
	return s.current(v)
}

// current makes equal constants one value, and replaces a value that is known to equal another.
func (s *simplifier) current(v *ir.Value) *ir.Value {
	if v.IsConst() {
		key := constantKey{v.Type, v.Bits, v.Undef}
		if first := s.constants[key]; first != nil {
			return first
		}
		s.constants[key] = v
	} else if !v.Type.HasFloats() && s.known[v] != nil {
		return s.current(s.known[v])
	}
	return v
}

func (s *simplifier) list(old []*ir.Value) []*ir.Value {
	values := make([]*ir.Value, len(old))
	for i, v := range old {
		values[i] = s.value(v)
	}
	return values
}

// bind says that old has become v, which takes old's name if it has none.
func (s *simplifier) bind(old, v *ir.Value) {
	if v.Def != nil && v.Name == "" && old.Name != "" {
		v.Like(old)
	}
	s.values[old] = v
}

func (s *simplifier) bindAll(old, values []*ir.Value) {
	for i, v := range old {
		s.bind(v, values[i])
	}
}

// assume records the truth of a condition, until the end of the current block.
func (s *simplifier) assume(cond *ir.Value, truth bool) {
	if s.level == runnable || cond.IsConst() || s.known[cond] != nil {
		return
	}
	s.equate(cond, ir.BoolConst(truth))
	switch def := cond.Def; {
	case def == nil:
	case def.Op == ir.OpNot, def.Op == ir.OpAnd && truth, def.Op == ir.OpOr && !truth:
		for _, part := range def.Args {
			s.assume(part, truth != (def.Op == ir.OpNot))
		}
	case s.level == optimal && def.Op.IsComparison() && relation(def.Op, truth) == ir.OpEq && def.Args[0].Type.Kind.IsInt():
		x, y := s.current(def.Args[0]), s.current(def.Args[1])
		if x.IsConst() || !y.IsConst() && comesFirst(x, y) {
			x, y = y, x
		}
		// n - 1 == n only fails, and folding with it would never end.
		if baseOf(x) != baseOf(y) && !x.IsConst() {
			s.equate(x, y)
		}
	}
}

// comesFirst reports whether x is defined before y. Both are in scope.
func comesFirst(x, y *ir.Value) bool {
	if x.Block() != y.Block() {
		return x.Block().Encloses(y.Block())
	}
	const nearby = 256
	instrs := x.Block().Instrs
	for _, in := range slices.Backward(instrs[max(0, len(instrs)-nearby):]) {
		if in == x.Def || in == y.Def {
			return in == y.Def
		}
	}
	return true
}

func (s *simplifier) equate(v, replacement *ir.Value) {
	s.known[v] = replacement
	s.undo = append(s.undo, func() { delete(s.known, v) })
}

// head is a copy of in with new operands, and as yet no results, blocks or place in its block.
func (s *simplifier) head(in *ir.Instr) *ir.Instr {
	out := &ir.Instr{
		Op: in.Op, Args: s.list(in.Args), Attrs: in.Attrs, Parent: s.block,
		Span: in.Span.Or(s.site), Role: in.Role, Origin: in.Origin,
	}
	if in.Callee != nil {
		out.Callee = s.version(in.Callee)
	}
	return out
}

func (s *simplifier) place(in *ir.Instr) {
	in.Parent = s.block
	s.block.Instrs = append(s.block.Instrs, in)
}

func (s *simplifier) plain(in *ir.Instr) {
	out := s.head(in)
	switch {
	case in.Op == ir.OpCopy && s.level != runnable, in.Op == ir.OpDetach && s.level != clean:
		s.bind(in.Result(), out.Args[0])
	case s.level != runnable && s.passes(out):
	case s.level != runnable && len(in.Results) == 1 && (in.Op.IsScalar() || in.Op.IsOnArrays()):
		if v := s.fold(out, in.Result().Type); v != nil {
			s.bind(in.Result(), v)
			return
		}
		fallthrough
	default:
		s.finish(out, in)
	}
}

// passes reports whether in is a check that is sure to pass, and learns from one that is not.
func (s *simplifier) passes(in *ir.Instr) bool {
	if in.Op == ir.OpSameShape && (in.Args[0] == in.Args[1] || !s.compareLengths(in)) {
		return in.Args[0] == in.Args[1]
	}
	if in.Op != ir.OpAssert {
		return false
	}
	s.assume(in.Args[0], true)
	return in.Args[0].IsConst() && !in.Args[0].IsZero()
}

// finish emits out, or finds its like, and binds the results of old.
func (s *simplifier) finish(out, old *ir.Instr) {
	for _, v := range old.Results {
		out.AddResult(v.Type).Like(v)
	}
	s.bindAll(old.Results, s.share(out).Results)
}

// share returns an earlier instruction that computes the same as in, or else places in.
func (s *simplifier) share(in *ir.Instr) *ir.Instr {
	if s.shareable(in) {
		key := expression{op: in.Op, math: in.Math, callee: in.Callee, global: in.Global}
		copy(key.args[:], in.Args)
		if in.Op == ir.OpCast {
			key.kind = in.Result().Type.Kind
		}
		earlier := s.available[key]
		if earlier == nil && commutes(in.Op) {
			swapped := key
			swapped.args[0], swapped.args[1] = key.args[1], key.args[0]
			earlier = s.available[swapped]
		}
		if earlier != nil && slices.Equal(earlier.Args[min(len(key.args), len(in.Args)):], in.Args[min(len(key.args), len(in.Args)):]) {
			return earlier
		}
		if earlier == nil {
			s.available[key] = in
			if s.block.Parent != nil {
				s.undo = append(s.undo, func() { delete(s.available, key) })
			}
		}
	}
	s.place(in)
	return in
}

func commutes(op ir.Op) bool {
	return op == ir.OpAdd || op == ir.OpMul || op == ir.OpEq || op == ir.OpNe || op == ir.OpAnd || op == ir.OpOr
}

// shareable reports whether a second run of in could only repeat the first. A row
// of a plain array is held by that array anyway; other arrays are never shared.
func (s *simplifier) shareable(in *ir.Instr) bool {
	if s.level == runnable {
		return false
	}
	switch in.Op {
	case ir.OpGet, ir.OpLen, ir.OpSameShape:
		return true
	case ir.OpGlobal:
		return !s.writes.changes(in.Global)
	case ir.OpCall:
		if s.level == clean && isSteered(in.Callee) {
			return false
		}
		return !traitsOf(in.Callee).outward && !s.writes.any() && !in.TakesTape() && !slices.ContainsFunc(in.Results, (*ir.Value).IsArray)
	}
	return (in.Op.IsScalar() || in.Op == ir.OpPeek) && !in.Result().Type.IsArray()
}

// emit folds or emits a new operation that stands where model does.
func (s *simplifier) emit(model *ir.Instr, op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	in := &ir.Instr{Op: op, Span: model.Span, Role: model.Role, Origin: model.Origin}
	for _, v := range args {
		in.Args = append(in.Args, s.current(v))
	}
	if v := s.fold(in, t); v != nil {
		return v
	}
	in.AddResult(t)
	return s.share(in).Result()
}

// fold gives the value of in without running it, or nil. It may emit simpler operations.
func (s *simplifier) fold(in *ir.Instr, t ir.Type) *ir.Value {
	switch {
	case in.Op == ir.OpDetach:
		return nil
	case !in.Op.IsScalar():
		return s.foldArray(in, t)
	case !slices.ContainsFunc(in.Args, func(v *ir.Value) bool { return !v.IsConst() }):
		return evaluate(in, t)
	}
	return s.algebra(in, t)
}
