// Package browser hands modules to the WebAssembly engine that this program runs in.
package browser

import (
	"fmt"
	"syscall/js"
	"unsafe"

	"github.com/adrepl/adrepl/internal/jit/wasm"
)

// Self has the exports of this program's own instance, which Go cannot find for
// itself. It is undefined unless whoever started the program has set goExports.
func Self() js.Value { return js.Global().Get("goExports") }

// Imports are the functions that a module imports, by module and name.
type Imports map[string]map[string]js.Value

// Instantiate compiles a [wasm.Guest] module, gives it Go's memory, and returns its exports.
func Instantiate(binary []byte, imports Imports) (exports js.Value, err error) {
	bytes := js.Global().Get("Uint8Array").New(len(binary))
	js.CopyBytesToJS(bytes, binary)
	linked := map[string]any{wasm.MemoryModule: map[string]any{wasm.MemoryImport: Self().Get("mem")}}
	for module, functions := range imports {
		named := map[string]any{}
		for name, function := range functions {
			named[name] = function
		}
		linked[module] = named
	}
	err = Try(func() {
		engine := js.Global().Get("WebAssembly")
		exports = engine.Get("Instance").New(engine.Get("Module").New(bytes), linked).Get("exports")
	})
	return exports, err
}

// Try runs call, and returns what JavaScript threw in it.
func Try(call func()) (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case js.Error:
			err = fmt.Errorf("the browser says: %s", thrown.Call("toString").String())
		default:
			panic(thrown)
		}
	}()
	call()
	return nil
}

// Address is where a module finds what p points to, which must not be on a goroutine's stack.
func Address[T any](p *T) int { return int(int32(uintptr(unsafe.Pointer(p)))) }
