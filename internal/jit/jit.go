// Package jit runs finished IR as machine code. Package emit translates it to
// WebAssembly, wazero compiles that, and the code works on the same heap and
// fails with the same errors as the interpreter. Where the processor has AVX2,
// package native compiles the loops instead.
//
// [Engine] compiles everything. [Auto] compiles only what turns out to be heavy.
package jit

import "errors"

// ErrUnavailable is the error of an [Engine] on a system where it cannot make machine code.
var ErrUnavailable = errors.New("the JIT is not available on this system: use --engine auto or --engine interp")
