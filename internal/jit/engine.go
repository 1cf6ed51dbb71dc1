//go:build (amd64 || arm64) && (linux || darwin || freebsd || netbsd || windows)

package jit

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/cpu"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/emit"
	"github.com/adrepl/adrepl/internal/jit/native"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
)

// An Engine compiles a function with all that it calls, runs it, and drops the
// code. Its zero value is ready to use.
type Engine struct {
	// Portable keeps all the code in WebAssembly, as on a machine that cannot run kernels.
	Portable bool
	width    native.Width

	runtime wazero.Runtime
	memory  *memory
	heap    *heap.Heap
	host    *host // of the run under way
	// abandoned counts the compilations that go on after their run was interrupted.
	abandoned *sync.WaitGroup
}

// Available reports whether an [Engine] can run here.
func Available() bool { return runtime.GOARCH != "amd64" || cpu.X86.HasSSE41 }

// Run is that of [engine.Engine].
func (e *Engine) Run(ctx context.Context, f *ir.Func, args []ir.Data, env interp.Env) (interp.Result, error) {
	return e.run(ctx, f, args, env, nil)
}

// run calls finished, if it is set, when a successful run has released all that it held.
func (e *Engine) run(ctx context.Context, f *ir.Func, args []ir.Data, env interp.Env, finished func()) (_ interp.Result, err error) {
	if err := e.start(); err != nil {
		return interp.Result{}, err
	}
	var kernels kernels
	if !e.Portable && native.Available() && e.memory.space.IsFixed() {
		if f, err = kernels.offload(ctx, f, e.width); err != nil {
			return interp.Result{}, err
		}
		defer kernels.close()
	}
	program, err := emit.Compile(ctx, f, kernels.funcs...)
	if err != nil {
		return interp.Result{}, err
	}
	code, err := e.compile(ctx, program.Binary)
	if err != nil {
		return interp.Result{}, err
	}
	// Wazero is not to watch the context: the code polls.
	background := experimental.WithMemoryAllocator(context.Background(), e.memory)
	module, err := e.runtime.InstantiateModule(background, code, wazero.NewModuleConfig().WithName(""))
	if err != nil {
		return interp.Result{}, errors.Join(err, code.Close(background))
	}
	defer func() {
		e.host, e.memory.view = nil, nil
		if failure := errors.Join(module.Close(background), code.Close(background)); err == nil {
			err = failure
		}
	}()
	env.MaxMemory = min(env.MaxMemory, heap.MaxSize-heap.ScratchEnd-emit.Margin)
	e.host = &host{State: engine.NewState(ctx, e.heap, env), sites: program.Sites}
	e.host.Fraction, e.host.Finished = func() float64 { return fraction(module, &kernels) }, finished
	e.host.runKernel = kernels.runner(e.host)
	e.memory.view = module.Memory()
	entry := module.ExportedFunction(emit.RunExport)
	return e.host.Execute(f, program.Owned, args, func(words []uint64) ([]uint64, error) {
		e.host.offered = words
		if err := entry.CallWithStack(background, nil); err != nil {
			// Wazero does not export this error.
			if program.Recursion != nil && strings.Contains(err.Error(), "stack overflow") {
				return nil, engine.StackError(program.Recursion)
			}
			return nil, err
		}
		return e.host.results[:len(f.Results)], nil
	})
}

func fraction(module api.Module, k *kernels) float64 {
	done, total := module.ExportedGlobal(emit.DoneExport).Get(), module.ExportedGlobal(emit.TotalExport).Get()
	if total == 0 && k.program != nil {
		done, total = k.program.Progress()
	}
	if total == 0 {
		return engine.NoFraction
	}
	return min(float64(done)/float64(total), 1)
}

func (e *Engine) start() (err error) {
	if e.runtime != nil {
		return nil
	}
	if !Available() {
		return ErrUnavailable
	}
	defer func() {
		// This is how wazero says that the system forbids executable memory.
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%w (%v)", ErrUnavailable, thrown)
		}
	}()
	ctx := context.Background()
	// Left to choose, wazero would fall back on its own interpreter, which is far slower than ours.
	r := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigCompiler().WithDebugInfoEnabled(false))
	words := []api.ValueType{api.ValueTypeI64, api.ValueTypeI64, api.ValueTypeI64}
	ask := api.GoFunc(func(_ context.Context, stack []uint64) {
		stack[0] = e.host.ask(emit.Request(uint32(stack[0])), int(uint32(stack[1])), stack[2:2+emit.AskWords])
	})
	pass := api.GoFunc(func(_ context.Context, stack []uint64) { e.host.pass(stack[:emit.AskWords]) })
	_, err = r.NewHostModuleBuilder(emit.HostModule).
		NewFunctionBuilder().WithGoFunction(ask, append([]api.ValueType{api.ValueTypeI32, api.ValueTypeI32}, words...), words[:1]).Export(emit.AskImport).
		NewFunctionBuilder().WithGoFunction(pass, words, nil).Export(emit.PassImport).
		Instantiate(ctx)
	if err != nil {
		return fmt.Errorf("%w (%w)", ErrUnavailable, errors.Join(err, r.Close(ctx)))
	}
	e.runtime, e.memory, e.abandoned = r, &memory{space: heap.NewSpace()}, new(sync.WaitGroup)
	e.heap = heap.New(e.memory)
	return nil
}

// quickModule is the size in bytes up to which wazero needs only a few milliseconds.
const quickModule = 16 << 10

// compile returns at once on an interrupt. Wazero cannot stop within a function,
// so it works on a large module in a goroutine that is left to finish.
func (e *Engine) compile(ctx context.Context, binary []byte) (wazero.CompiledModule, error) {
	r := e.runtime
	if len(binary) <= quickModule {
		return r.CompileModule(context.Background(), binary)
	}
	type outcome struct {
		code wazero.CompiledModule
		err  error
	}
	done := make(chan outcome)
	e.abandoned.Go(func() {
		var o outcome
		defer func() {
			if thrown := recover(); thrown != nil {
				o.err = fmt.Errorf("wazero could not compile: %v", thrown)
			}
			select {
			case done <- o:
			case <-ctx.Done():
				if o.err == nil {
					_ = o.code.Close(ctx) // nobody is left to tell
				}
			}
		}()
		// With more than one worker, wazero also heeds an interrupt between functions.
		o.code, o.err = r.CompileModule(experimental.WithCompilationWorkers(ctx, 2), binary)
	})
	select {
	case o := <-done:
		if o.err == nil || ctx.Err() == nil {
			return o.code, o.err
		}
	case <-ctx.Done():
	}
	return nil, ctx.Err()
}

// Close is that of [engine.Engine]. The engine can still be used.
func (e *Engine) Close() {
	if e.runtime == nil {
		return
	}
	e.memory.space.Free()
	go func(r wazero.Runtime, abandoned *sync.WaitGroup) {
		abandoned.Wait()
		_ = r.Close(context.Background()) // nobody is left to tell
	}(e.runtime, e.abandoned)
	*e = Engine{Portable: e.Portable}
}

// A memory is the heap's. Each module sees it as a memory of its own, which wazero
// reaches with one load fewer than an imported one.
type memory struct {
	space *heap.Space
	view  api.Memory // of the module that runs
}

// Reallocate is that of [heap.Memory].
func (m *memory) Reallocate(size uint64) []byte {
	if known := uint64(m.view.Size()); size+emit.Margin > known {
		if _, ok := m.view.Grow(uint32((size + emit.Margin - known) / heap.PageSize)); !ok {
			return nil
		}
	}
	return m.space.Reallocate(size)
}

// Trim is that of [heap.Memory].
func (m *memory) Trim() { m.space.Trim() }

// Allocate is that of [experimental.MemoryAllocator].
func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return lent{m.space} }

// A lent space outlives the module that uses it.
type lent struct{ *heap.Space }

func (lent) Free() {}
