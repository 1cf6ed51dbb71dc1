// The evaluator as a WebAssembly program, which web/src/evaluator/worker.ts starts.
package main

import (
	"context"
	"runtime/debug"
	"syscall/js"
	"time"

	"github.com/adrepl/adrepl/internal/memlimit"
	"github.com/adrepl/adrepl/web/internal/evaluator"
)

func main() {
	// Each edit makes a whole session's worth of garbage, and the collector has no thread of its own.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(memlimit.Here().Go)

	e := evaluator.New()
	js.Global().Set("goEvaluator", map[string]any{
		"putFile": procedure(func(args []js.Value) {
			data := make([]byte, args[1].Length())
			js.CopyBytesToGo(data, args[1])
			e.Files.Put(args[0].String(), data)
		}),
		"removeFile": procedure(func(args []js.Value) { e.Files.Remove(args[0].String()) }),
		"answer":     procedure(func(args []js.Value) { go answer(e, args[0].String(), args[1].String(), args[2]) }),
	})
	select {}
}

func procedure(do func(args []js.Value)) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		do(args)
		return nil
	})
}

// answer serves a request, and reports to the worker's Listener.
func answer(e *evaluator.Evaluator, method, params string, listener js.Value) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go watch(ctx, listener, cancel)
	result, err := e.Answer(ctx, method, []byte(params), func(event []byte) { listener.Call("event", string(event)) })
	if err != nil {
		panic(err) // the page and this program were built apart; the page starts a new worker
	}
	for name, data := range e.Files.TakeWritten() {
		bytes := js.Global().Get("Uint8Array").New(len(data))
		js.CopyBytesToJS(bytes, data)
		listener.Call("wrote", name, bytes)
	}
	listener.Call("done", string(result))
}

// watch asks now and then whether to stop, since a busy worker gets no messages.
func watch(ctx context.Context, listener js.Value, stop func()) {
	const interval = 60 * time.Millisecond
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
			if listener.Call("isStopped").Bool() {
				stop()
			}
		}
	}
}
