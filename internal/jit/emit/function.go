package emit

import (
	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// A function is the state of one routine's translation.
type function struct {
	coder
	plan    *own.Plan
	classes *own.Classes
	arrays  map[*ir.Value]*arrayVar // by the representatives of their alias classes
	*routine
	isRoot  bool
	depth   wasm.Expr
	checked checks

	values map[*ir.Value]wasm.Expr // of scalars
	tapes  map[*ir.Value]*tape
	rooms  map[*ir.Instr]int // see roomFor
	// distances has the indices of the loops under way, in bytes.
	distances map[*ir.Value]wasm.Expr
	// fast is the innermost loop whose unchecked version is being written, if any,
	// and trip holds the scalars of the trip that is.
	fast *innermost
	trip *trip
	// bail, if set, is where to go instead of failing, since the code runs ahead of its time.
	bail *wasm.Label
}

func (m *module) define(f *ir.Func, isRoot bool) {
	r := m.routines[f]
	e := &function{
		coder: coder{r.code, m}, routine: r, isRoot: isRoot,
		plan: own.Of(f), classes: own.ClassesOf(f), arrays: map[*ir.Value]*arrayVar{},
		values: map[*ir.Value]wasm.Expr{}, tapes: map[*ir.Value]*tape{},
		rooms: map[*ir.Instr]int{}, distances: map[*ir.Value]wasm.Expr{},
	}
	e.surveyArrays(f.Body)
	params := e.Params
	next := func() wasm.Expr {
		param := params[0]
		params = params[1:]
		return param.Expr
	}
	for _, param := range f.Params() {
		if !param.IsTape() {
			e.bind(param, unpack(next(), param.Type))
		} else if t := e.newTape(param); r.pushes {
			e.Set(t.address, next())
		}
	}
	moving := e.tapeLocals(f.Params(), r)
	for _, local := range moving {
		e.Set(local, next())
	}
	if r.countsDepth {
		e.depth = next()
	}
	e.block(f.Body)
	results := e.list(f.Body.Yield)
	for _, local := range moving {
		results = append(results, local.Expr)
	}
	e.Return(results...)
}

// value is v, or its address. The expression is cheap, and may be used again
// until the end of the instruction.
func (e *function) value(v *ir.Value) wasm.Expr {
	switch {
	case v.IsConst():
		return wasm.Const(typeOf(v.Type), v.Bits)
	case v.Type.IsArray():
		return e.varOf(v).address.Expr
	case v.IsTape():
		return e.tapes[v].address.Expr
	}
	if e.trip != nil {
		if x, ok := e.trip.values[v]; ok {
			return x
		}
	}
	x, ok := e.values[v]
	if !ok {
		panic("jit: the value " + v.Name + " is used before it is defined")
	}
	return x
}

func (e *function) list(values []*ir.Value) []wasm.Expr {
	list := make([]wasm.Expr, len(values))
	for i, v := range values {
		list[i] = e.value(v)
	}
	return list
}

func (e *function) words(values []*ir.Value) []wasm.Expr {
	words := e.list(values)
	for i, v := range values {
		words[i] = toWord(words[i], v.Type)
	}
	return words
}

// bind evaluates x as the value of v, which if it is an array is the first of its class.
func (e *function) bind(v *ir.Value, x wasm.Expr) {
	if !v.Type.IsArray() {
		e.name(v, e.Let(x))
		return
	}
	f := e.varOf(v)
	e.Set(f.address, x)
	e.begin(f)
}

// name lets x stand for the scalar v.
func (e *function) name(v *ir.Value, x wasm.Expr) {
	if e.trip != nil {
		e.trip.values[v] = x
	} else {
		e.values[v] = x
	}
}

// guard goes on if ok holds. Otherwise fail makes a request that does not return.
func (e *function) guard(ok wasm.Expr, fail func()) {
	if e.bail != nil {
		e.JumpUnless(ok, *e.bail)
		return
	}
	e.IfElse(ok, func() {}, func() {
		fail()
		e.Unreachable()
	})
}

// perform leaves in to the host, and gives the word of its first result.
func (e *function) perform(in *ir.Instr) wasm.Expr {
	return e.ask(Perform, e.site(in), e.words(in.Args)...)
}

// block translates all of a block but its yield.
func (e *function) block(block *ir.Block) {
	e.releaseAll(e.plan.Entry(block))
	defer func(outer checks) { e.checked = outer }(e.checked)
	for i := 0; i < len(block.Instrs); i++ {
		in := block.Instrs[i]
		if i+1 < len(block.Instrs) && e.classes.TakesRow(in, block.Instrs[i+1]) && (e.fast == nil || e.fast.accesses[in] == nil) {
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
	if e.fast != nil && e.fast.IsHoisted(in) {
		return
	}
	e.retainAll(e.plan.Before(in))
	e.instr(in)
	retain, release := e.plan.After(in)
	e.retainAll(retain)
	e.releaseAll(release)
}

func (e *function) instr(in *ir.Instr) {
	if e.fast != nil && e.fast.accesses[in] != nil {
		e.streamAccess(in, e.fast.accesses[in])
		return
	}
	switch in.Op {
	case ir.OpCopy, ir.OpDetach, ir.OpSparse:
		if !in.Result().Type.IsArray() {
			e.name(in.Result(), e.value(in.Args[0]))
		}
	case ir.OpLen:
		e.bind(in.Result(), e.varOf(in.Args[0]).length.Expr)
	case ir.OpGet, ir.OpPeek:
		e.read(in)
	case ir.OpSet, ir.OpPut, ir.OpAccum:
		e.write(in)
	case ir.OpAppend:
		e.append(in)
	case ir.OpArray:
		e.literal(in)
	case ir.OpFill:
		e.fill(in)
	case ir.OpSameShape:
		e.sameShape(in)
	case ir.OpFit:
		e.fit(in)
	case ir.OpMatMul, ir.OpDropLast, ir.OpHost:
		e.hostInstr(in)
	case ir.OpAssert:
		e.guard(e.value(in.Args[0]), func() { e.perform(in) })
	case ir.OpGlobal:
		e.bind(in.Result(), e.m.globals[in.Global].get(e.coder, in))
	case ir.OpSetGlobal:
		e.perform(in)
		e.m.globals[in.Global].set(e.coder, e.value(in.Args[0]))
	case ir.OpIf:
		e.branch(in)
	case ir.OpFor, ir.OpLoop:
		e.loop(in)
	case ir.OpCall:
		e.call(in)
	case ir.OpTape:
		e.startTape(in)
	case ir.OpPush, ir.OpStore:
		e.push(in)
	case ir.OpPop, ir.OpLoad:
		e.pop(in)
	default:
		e.bind(in.Result(), e.scalar(in))
	}
}

func (e *function) hostInstr(in *ir.Instr) {
	first := e.perform(in)
	for i, v := range in.Results {
		if i == 0 {
			e.bind(v, fromWord(first, v.Type))
		} else {
			e.bind(v, e.take(i, v.Type))
		}
	}
}

// A junction is where the values of several paths meet: the results of a branch,
// or the carries of a loop.
type junction struct {
	values  []*ir.Value
	indices []int // of those that need a move
	vars    []wasm.Var
}

// join gives variables to values, except to the arrays that stay in their class.
func (e *function) join(values []*ir.Value) junction {
	j := junction{values: values}
	for i, v := range values {
		switch {
		case !v.Type.IsArray():
			j.indices, j.vars = append(j.indices, i), append(j.vars, e.Local(typeOf(v.Type)))
		case e.varOf(v).representative == v:
			j.indices, j.vars = append(j.indices, i), append(j.vars, e.varOf(v).address)
		}
	}
	return j
}

// arrive ends a path with these values.
func (e *function) arrive(j junction, values []*ir.Value) {
	list := make([]wasm.Expr, len(j.indices))
	for k, i := range j.indices {
		list[k] = e.value(values[i])
	}
	e.SetAll(j.vars, list)
}

// depart defines the values, where the paths have met.
func (e *function) depart(j junction) {
	for k, i := range j.indices {
		if v := j.values[i]; v.Type.IsArray() {
			e.begin(e.varOf(v))
		} else {
			e.name(v, j.vars[k].Expr)
		}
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
	e.IfElse(e.value(in.Args[0]), arm(in.Blocks[0]), arm(in.Blocks[1]))
	e.depart(results)
}
