//go:build (amd64 || arm64) && (linux || darwin || freebsd || netbsd || windows)

package jit

import (
	"context"
	"unsafe"

	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/emit"
	"github.com/adrepl/adrepl/internal/jit/native"
	"github.com/adrepl/adrepl/ir"
)

// kernels are the parts of a run that package native has compiled. There may be none.
type kernels struct {
	funcs   []*ir.Func
	program *native.Program
}

// offload compiles what it can of root, and gives what is left for WebAssembly.
func (k *kernels) offload(ctx context.Context, root *ir.Func, width native.Width) (*ir.Func, error) {
	rest, found := native.Offload(root)
	if len(found) == 0 {
		return root, nil
	}
	for _, kernel := range found {
		if max(len(kernel.Params()), len(kernel.Results)) > emit.MostKernelWords {
			return root, nil
		}
	}
	program, err := native.Compile(ctx, found, width)
	if err != nil {
		return root, ctx.Err() // if the system gives no more executable memory, wazero will say so
	}
	k.program = program
	for _, kernel := range found {
		k.funcs = append(k.funcs, kernel.Func)
	}
	return rest, nil
}

func (k *kernels) runner(h *host) func(*ir.Func) {
	answer := h.answer
	return func(f *ir.Func) {
		words := h.Heap.Words
		k.program.Run(f, uintptr(unsafe.Pointer(&words[0])), words[heap.ScratchStart/heap.WordSize:heap.ScratchEnd/heap.WordSize], answer)
	}
}

func (k *kernels) close() {
	if k.program != nil {
		_ = k.program.Close() // the run's outcome matters more
	}
}
