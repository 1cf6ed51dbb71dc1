package emit

import (
	"slices"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// A routine is how to call a function. After its own parameters come the locals of
// each tape, and then the depth of recursion; after its results, those locals again.
type routine struct {
	code        *wasm.Func
	cost        int64
	pushes      bool // it, or what it calls, may need more room on a tape
	countsDepth bool // it is or reaches a recursive function
}

func (m *module) declare(component ir.Component) {
	shared := routine{countsDepth: component.Recursive}
	for _, f := range component.Funcs {
		for in := range f.Body.All() {
			shared.pushes = shared.pushes || IsPush(in)
			if callee := m.routines[in.Callee]; callee != nil {
				shared.pushes = shared.pushes || callee.pushes
				shared.countsDepth = shared.countsDepth || callee.countsDepth
			}
		}
	}
	for _, f := range component.Funcs {
		r := shared
		var params, results, tapes []wasm.Type
		for _, param := range f.Params() {
			if !param.IsTape() {
				params = append(params, pack(wasm.Const(typeOf(param.Type), 0)).Type)
			} else if tapes = append(tapes, wasm.I32); r.pushes {
				params, tapes = append(params, wasm.I32), append(tapes, wasm.I32)
			}
		}
		for _, t := range f.Results {
			results = append(results, typeOf(t))
		}
		if params = append(params, tapes...); r.countsDepth {
			params = append(params, wasm.I32)
		}
		r.code, r.cost = m.Func(f.Name, params, append(results, tapes...)), cost(f.Body)
		m.routines[f] = &r
	}
}

// pack makes an argument of x. Moving a bare F64 to its register would have the
// fault that afresh avoids, so that a call would wait for the result of the last.
func pack(x wasm.Expr) wasm.Expr {
	if x.Type != wasm.F64 {
		return x
	}
	return wasm.Const(wasm.V128, 0).WithLane(1, x)
}

func unpack(x wasm.Expr, t ir.Type) wasm.Expr {
	if x.Type != wasm.V128 {
		return x
	}
	return x.Lane(wasm.F64, 1)
}

// checks says what has been checked on the way to some place, which answers for the calls there.
type checks struct{ fuel, depth bool }

// payForCalls burns fuel for all the calls within block.
func (e *function) payForCalls(block *ir.Block) {
	var units int64
	for in := range block.All() {
		if in.Op == ir.OpCall {
			units += e.m.routines[in.Callee].cost
		}
	}
	e.burn(wasm.Int64(units))
	e.refuel()
	e.checked.fuel = true
}

func (e *function) checkDepth(call *ir.Instr) {
	if e.checked.depth {
		return
	}
	e.guard(e.depth.Below(wasm.Int32(engine.MaxDepth)), func() { e.ask(TooDeep, e.site(call)) })
	if e.checked.depth = true; e.plan.Recursive && e.m.Recursion == nil {
		e.m.Recursion = call
	}
}

func (e *function) callKernel(in *ir.Instr) {
	word := func(i int) slot { return slot{wasm.Int32(0), heap.ScratchStart + heap.WordSize*i} }
	for i, v := range in.Args {
		if e.storeWord(word(i), e.value(v), v.Type); v.IsTape() {
			e.Store(e.value(v), heap.TapeTop, e.tapes[v].top.Expr)
		}
	}
	e.ask(Kernel, e.site(in))
	for _, v := range in.Args {
		if t := e.tapes[v]; t != nil {
			e.SetAll([]wasm.Var{t.top, t.end}, tapeBounds(t.address.Expr))
		}
	}
	e.finishCall(in, func(i int) wasm.Expr { return word(i).load(in.Results[i].Type) })
}

func (e *function) call(in *ir.Instr) {
	if in.Callee == e.m.depthCheck {
		e.checkDepth(in)
		return
	}
	callee, deepens := e.m.routines[in.Callee], own.Of(in.Callee).Recursive && !e.m.parts[in.Callee]
	if !e.checked.fuel {
		e.payForCalls(in.Parent)
	}
	if e.m.isForeign(in.Callee) {
		e.callKernel(in)
		return
	}
	if deepens {
		e.checkDepth(in)
	}
	args := e.list(slices.DeleteFunc(slices.Clone(in.Args), func(v *ir.Value) bool { return v.IsTape() && !callee.pushes }))
	for i, arg := range args {
		args[i] = pack(arg)
	}
	moving := e.tapeLocals(in.Args, callee)
	for _, local := range moving {
		args = append(args, local.Expr)
	}
	if deepens {
		args = append(args, e.depth.Plus(1))
	} else if callee.countsDepth {
		args = append(args, e.depth)
	}
	results := e.Call(callee.code, args...)
	e.SetAll(moving, results[len(in.Results):])
	e.finishCall(in, func(i int) wasm.Expr { return results[i] })
}

func (e *function) finishCall(in *ir.Instr, result func(i int) wasm.Expr) {
	for _, arg := range in.Args {
		if arg.Type.IsArray() {
			e.share(e.varOf(arg)) // the callee may have filled an array with it
		}
	}
	for i, v := range in.Results {
		e.bind(v, result(i))
	}
}
