package native

import (
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/emit"
	"github.com/adrepl/adrepl/internal/jit/x64"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// A function is the state of one routine's translation. It holds an array or a
// tape by its address in the process, where the heap holds one by its offset.
type function struct {
	coder
	plan    *own.Plan
	classes *own.Classes
	atTop   bool

	scalars map[*ir.Value]*x64.Reg
	arrays  map[*ir.Value]*x64.Reg // by the representatives of their alias classes
	tapes   map[*ir.Value]*tape
	trip    *trip // of a group, while one is being written
}

// define translates f, which is a kernel or else is called by one.
func (m *module) define(f *ir.Func, kernel *Kernel) {
	r := &routine{m.NewFunc(), m.Reserve(len(f.Params())), m.Reserve(len(f.Results))}
	m.routines[f] = r
	f = jammed(f)
	e := &function{
		coder: coder{r.code, m, x64.InFrame(x64.Word, m.base)}, plan: own.Of(f), classes: own.ClassesOf(f),
		atTop:   kernel != nil && kernel.atTop,
		scalars: map[*ir.Value]*x64.Reg{}, arrays: map[*ir.Value]*x64.Reg{}, tapes: map[*ir.Value]*tape{},
	}
	e.loadAll(r.params, f.Params())
	e.block(f.Body)
	e.storeAll(r.results, f.Body.Yield)
	e.eachTape(f.Params(), e.storeTop)
	if kernel != nil {
		e.ask(emit.Finish, nil)
	} else {
		e.Return()
	}
	e.Finish()
}

func wordOf(at x64.Mem, i int) x64.Mem { return at.Plus(heap.WordSize * i) }

func isPointer(t ir.Type) bool { return t.IsArray() || t.Kind == ir.Tape }

func classOf(t ir.Type) x64.Class {
	if t.HasFloats() && !t.IsArray() {
		return x64.Scalar
	}
	return x64.Word
}

// toWord is x as the heap and the host hold it.
func (c coder) toWord(x *x64.Reg, t ir.Type) *x64.Reg {
	switch {
	case x == c.base:
		return c.Int(0)
	case isPointer(t):
		return c.Binary(x64.Sub, x, c.base)
	case t.Kind == ir.F32:
		return c.AsWord(x, true)
	}
	return x
}

func (c coder) pointer(word *x64.Reg) *x64.Reg { return c.Binary(x64.Add, word, c.base) }

func (c coder) load(at x64.Mem, t ir.Type) *x64.Reg {
	if isPointer(t) {
		return c.pointer(c.Load(x64.Word, at))
	}
	return c.Load(classOf(t), at)
}

func (e *function) word(v *ir.Value) *x64.Reg {
	if v.IsConst() {
		return e.Const(x64.Word, v.Bits)
	}
	return e.toWord(e.value(v), v.Type)
}

func (e *function) storeAll(at x64.Mem, values []*ir.Value) {
	for i, v := range values {
		e.Store(wordOf(at, i), e.word(v))
	}
}

// array is the variable of the alias class of v.
func (e *function) array(v *ir.Value) *x64.Reg {
	if class := e.classes.Representative(v); class != nil {
		return e.arrays[class]
	}
	return e.base
}

func (e *function) value(v *ir.Value) *x64.Reg {
	switch {
	case v.IsArray():
		return e.array(v)
	case v.IsConst():
		return e.Const(classOf(v.Type), v.Bits)
	case v.IsTape():
		return e.tapes[v].address
	}
	if x := e.computed(v); x != nil {
		return x
	}
	return e.scalar(v.Def)
}

// computed is nil for a value that is computed wherever it is used: a comparison,
// which a branch then finds in the flags, or an index within a group of trips.
func (e *function) computed(v *ir.Value) *x64.Reg {
	if e.trip != nil && !e.trip.IsInvariant(v) {
		return e.trip.value(v)
	}
	return e.scalars[v]
}

func (e *function) list(values []*ir.Value) []*x64.Reg {
	list := make([]*x64.Reg, len(values))
	for i, v := range values {
		list[i] = e.value(v)
	}
	return list
}

// bind lets x stand for v. An array must be the first of its class, which takes x for its own.
func (e *function) bind(v *ir.Value, x *x64.Reg) {
	switch {
	case v.IsArray():
		e.arrays[v] = x
	case v.IsTape():
		e.tapes[v] = e.openTape(x)
	default:
		e.name(v, x)
	}
}

func (e *function) name(v *ir.Value, x *x64.Reg) {
	if e.trip != nil {
		e.trip.scalars[v] = x
	} else {
		e.scalars[v] = x
	}
}

// perform leaves in to the host, and gives its result, if it has one.
func (e *function) perform(in *ir.Instr) *x64.Reg {
	words := make([]*x64.Reg, len(in.Args))
	for i, v := range in.Args {
		words[i] = e.word(v)
	}
	if e.ask(emit.Perform, in, words...); len(in.Results) == 0 {
		return nil
	}
	return e.load(e.m.answer, in.Result().Type)
}

// block translates all of a block but its yield.
func (e *function) block(block *ir.Block) {
	e.releaseAll(e.plan.Entry(block))
	for i := 0; i < len(block.Instrs); i++ {
		if in := block.Instrs[i]; e.trip == nil && i+1 < len(block.Instrs) && e.classes.TakesRow(in, block.Instrs[i+1]) {
			i++
			e.takeRow(in, block.Instrs[i])
		} else {
			e.step(in)
		}
	}
	e.retainAll(e.plan.Exit(block))
}

// step translates an instruction, with the counting around it.
func (e *function) step(in *ir.Instr) {
	if e.trip != nil && e.trip.skips(in) {
		return
	}
	e.retainAll(e.plan.Before(in))
	e.instr(in)
	retain, release := e.plan.After(in)
	e.retainAll(retain)
	e.releaseAll(release)
}

func (e *function) instr(in *ir.Instr) {
	if e.trip != nil && e.trip.accesses[in] != nil {
		e.trip.access(in)
		return
	}
	switch in.Op {
	case ir.OpCopy, ir.OpDetach, ir.OpSparse:
		if !in.Result().IsArray() {
			e.name(in.Result(), e.value(in.Args[0]))
		}
	case ir.OpLen:
		e.name(in.Result(), e.lengthOf(e.array(in.Args[0])))
	case ir.OpGet, ir.OpPeek:
		e.read(in)
	case ir.OpSet, ir.OpPut, ir.OpAccum:
		e.write(in)
	case ir.OpAppend:
		e.append(in)
	case ir.OpDropLast:
		e.dropLast(in)
	case ir.OpArray:
		e.literal(in)
	case ir.OpFill:
		e.fill(in)
	case ir.OpFit:
		e.fit(in)
	case ir.OpSameShape:
		e.sameShape(in)
	case ir.OpAssert:
		e.Rarely(e.cond(in.Args[0]).Not(), func() { e.perform(in) })
	case ir.OpGlobal:
		e.global(in)
	case ir.OpIf:
		e.branch(in)
	case ir.OpFor, ir.OpLoop:
		e.loop(in)
	case ir.OpCall:
		e.call(in)
	case ir.OpTape:
		e.newTape(in)
	case ir.OpPush, ir.OpStore:
		e.push(in)
	case ir.OpPop, ir.OpLoad:
		e.pop(in)
	default:
		e.compute(in)
	}
}

func (e *function) compute(in *ir.Instr) {
	switch {
	case !in.Op.IsScalar():
		e.bind(in.Result(), e.perform(in))
	case !in.Op.IsComparison():
		e.name(in.Result(), e.scalar(in))
	}
}

func (e *function) global(in *ir.Instr) {
	if _, known := e.m.globals[in.Global]; !known {
		e.m.globals[in.Global] = e.Reserve(2)
	}
	fetched := e.m.globals[in.Global]
	e.Rarely(e.Is32(fetched, x64.Equal, 0), func() {
		e.Store(wordOf(fetched, 1), e.ask(emit.Perform, in))
		e.Store(fetched, e.Int(1))
	})
	e.bind(in.Result(), e.load(wordOf(fetched, 1), in.Global.Type))
}

func (e *function) call(in *ir.Instr) {
	callee := e.m.routines[in.Callee]
	e.burn(cost(in.Callee.Body), func() {})
	e.storeAll(callee.params, in.Args)
	e.eachTape(in.Args, e.storeTop)
	e.Call(callee.code)
	e.eachTape(in.Args, e.loadTop)
	e.loadAll(callee.results, in.Results)
}

// A junction is where the values of several paths meet: the results of a branch,
// or the carries of a loop. An array that stays in its class needs no part in it.
type junction struct {
	indices []int
	vars    []*x64.Reg
}

func (e *function) join(values []*ir.Value) junction {
	var j junction
	for i, v := range values {
		if !v.IsArray() || e.classes.Representative(v) == v {
			j.indices, j.vars = append(j.indices, i), append(j.vars, e.Var(classOf(v.Type)))
		}
	}
	return j
}

// arrive ends a path with these values.
func (e *function) arrive(j junction, values []*ir.Value) {
	list := make([]*x64.Reg, len(j.indices))
	for k, i := range j.indices {
		list[k] = e.value(values[i])
	}
	e.SetAll(j.vars, list)
}

// depart lets values stand for what the paths brought.
func (e *function) depart(j junction, values []*ir.Value) {
	for k, i := range j.indices {
		e.bind(values[i], j.vars[k])
	}
}

func (e *function) branch(in *ir.Instr) {
	results := e.join(in.Results)
	arm := func(block *ir.Block) func() {
		return func() {
			e.block(block)
			e.arrive(results, block.Yield)
		}
	}
	e.IfElse(e.cond(in.Args[0]), arm(in.Blocks[0]), arm(in.Blocks[1]))
	e.depart(results, in.Results)
}
