package jit

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"syscall/js"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/browser"
	"github.com/adrepl/adrepl/internal/jit/emit"
	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
)

// An Engine has the browser compile a function with all that it calls, runs it,
// and drops the code. Its zero value is ready to use.
type Engine struct {
	memory *memory
	heap   *heap.Heap
}

// Available reports whether an [Engine] can run here.
func Available() bool { return browser.Self().Truthy() }

var errSmallStack = errors.New("the recursion is too deep for the browser's stack")

// Run is that of [engine.Engine]. A browser's stack is small, so a run that recurses deeply is left to the interpreter.
func (e *Engine) Run(ctx context.Context, f *ir.Func, args []ir.Data, env interp.Env) (interp.Result, error) {
	if !Available() {
		return interp.Result{}, ErrUnavailable
	}
	program, err := emit.Compile(ctx, f)
	if err != nil {
		return interp.Result{}, err
	}
	if program.Recursion == nil {
		return e.run(ctx, f, program, args, env)
	}
	first, second := repeatable(env)
	result, err := e.run(ctx, f, program, args, first)
	if !errors.Is(err, errSmallStack) {
		return result, err
	}
	var machine interp.Machine
	defer machine.Close()
	return machine.Run(ctx, f, args, second)
}

func (e *Engine) run(ctx context.Context, f *ir.Func, program *emit.Program, args []ir.Data, env interp.Env) (interp.Result, error) {
	imports, err := hostImports()
	if err != nil {
		return interp.Result{}, fmt.Errorf("%w (%w)", ErrUnavailable, err)
	}
	module, err := browser.Instantiate(program.Binary, imports)
	if err != nil {
		return interp.Result{}, fmt.Errorf("%w (%w)", ErrUnavailable, err)
	}
	if depth := module.Get(emit.DepthExport); depth.Truthy() {
		depth.Set("value", max(engine.MaxDepth-safeDepth(program), 0))
	}
	if e.heap == nil {
		e.memory = &memory{Space: heap.NewSpace()}
		e.heap = heap.New(e.memory)
	}
	e.memory.lendTo(module)
	h := &host{State: engine.NewState(ctx, e.heap, env), sites: program.Sites}
	h.Fraction = func() float64 { return fraction(module) }
	return h.Execute(f, program.Owned, args, func(words []uint64) ([]uint64, error) {
		h.offered = words
		if err := call(h, module.Get(emit.RunExport)); err != nil {
			return nil, err
		}
		return h.results[:len(f.Results)], nil
	})
}

// safeDepth keeps a recursion well within the stack. If that overflowed while Go
// was answering a request, Go could not go on.
func safeDepth(program *emit.Program) int {
	const stackBytes, frameBytes, localBytes = 320 << 10, 64, 12
	return stackBytes / (frameBytes + localBytes*program.MostLocals)
}

func fraction(module js.Value) float64 {
	read := func(global string) float64 { // syscall/js has no BigInt
		n, _ := strconv.ParseFloat(js.Global().Call("String", module.Get(global).Get("value")).String(), 64)
		return n
	}
	total := read(emit.TotalExport)
	if total == 0 {
		return engine.NoFraction
	}
	return min(read(emit.DoneExport)/total, 1)
}

// Close is that of [engine.Engine]. The engine can still be used.
func (e *Engine) Close() { *e = Engine{} }

// A memory is the heap's. It moves as it grows, and the module that runs is told where to.
type memory struct {
	*heap.Space
	start int
	base  js.Value
}

func (m *memory) lendTo(module js.Value) {
	m.base = module.Get(wasm.BaseExport)
	m.base.Set("value", m.start)
}

// Reallocate is that of [heap.Memory].
func (m *memory) Reallocate(size uint64) []byte {
	bytes := m.Space.Reallocate(size + emit.Margin)
	m.start = browser.Address(&bytes[0])
	m.base.Set("value", m.start)
	return bytes[:size]
}

// running is the compiled code under way. A module calls plain functions, which can find it nowhere else.
var running struct {
	sync.Mutex
	host *host
	// A panic cannot pass through compiled code. It waits here while a trap ends that.
	thrown any
	failed uint32
}

func call(h *host, entry js.Value) error {
	running.Lock()
	defer running.Unlock()
	running.host, running.thrown, running.failed = h, nil, 0
	err := browser.Try(func() { entry.Invoke() })
	if running.host = nil; running.thrown != nil {
		panic(running.thrown)
	}
	return err
}

//go:wasmexport ask
func ask(request, site int32, a, b, c uint64) uint64 {
	defer func() {
		if thrown := recover(); thrown != nil {
			running.thrown, running.failed = thrown, 1
		}
	}()
	if emit.Request(request) == emit.TooDeep {
		engine.Abort(errSmallStack)
	}
	words = [...]uint64{a, b, c}
	return running.host.ask(emit.Request(request), int(site), words[:])
}

// words saves each request an allocation.
var words [emit.AskWords]uint64

//go:wasmexport pass
func pass(a, b, c uint64) { running.host.pass([]uint64{a, b, c}) }

// hostImports puts between a module and ask the function that traps after a failure.
var hostImports = sync.OnceValues(func() (browser.Imports, error) {
	var m wasm.Module
	params, results := []wasm.Type{wasm.I32, wasm.I32, wasm.I64, wasm.I64, wasm.I64}, []wasm.Type{wasm.I64}
	goAsk := m.Import(emit.HostModule, emit.AskImport, params, results)
	m.DeclareBase()
	f := m.Func(emit.AskImport, params, results)
	m.Export(f)
	var args []wasm.Expr
	for _, param := range f.Params {
		args = append(args, param.Expr)
	}
	answer := f.Call(goAsk, args...)
	f.If(wasm.Load(wasm.I32, wasm.Int32(browser.Address(&running.failed)), 0), f.Unreachable)
	f.Return(answer...)

	self := browser.Self()
	guard, err := browser.Instantiate(m.Bytes(), browser.Imports{emit.HostModule: {emit.AskImport: self.Get("ask")}})
	if err != nil {
		return nil, err
	}
	return browser.Imports{emit.HostModule: {emit.AskImport: guard.Get(emit.AskImport), emit.PassImport: self.Get("pass")}}, nil
})
