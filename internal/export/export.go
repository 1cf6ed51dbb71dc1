// Package export writes a function as files that need no adrepl: C99, its header,
// and a Python module that builds those and calls them.
//
// Package decompile writes the code itself, which deals in leaves and counted
// arrays. This package adds what goes around it:
//
//	types.go    the user's types as C structs, for the header
//	entry.go    the public function, which converts between those and the leaves
//	runtime.go  the parts of runtime/*.c that the code uses
//	python.go   the module, on top of runtime/support.py
package export

import (
	"context"
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/internal/decompile"
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/ir"
)

// A Function is what to export.
type Function struct {
	Name string
	// Declaration is how the user would write its head, for comments.
	Declaration string
	Params      []Param
	Result      *ir.Shape
	// Code takes and gives the leaves of those. It comes from opt.Final.
	Code   *ir.Func
	Global func(*ir.Global) ir.Data
}

// A Param is one parameter of a Function.
type Param struct {
	Name  string
	Shape *ir.Shape
}

// Files are the texts of an export.
type Files struct {
	C, Header, Python string
	// CName and PythonName differ from the function's if the language has that name already.
	CName, PythonName string
	// Omitted are the places of the prints that were left out.
	Omitted []ir.Span
}

// An exporter holds what the files of one export agree on.
type exporter struct {
	Function
	stem    string // of the files' names
	names   decompile.CNames
	symbol  string // of the public function
	free    string // of the function that frees its result, if that holds arrays
	types   typeTable
	params  []variable
	result  *cType
	program *decompile.CProgram
}

// Write makes the files, which must be saved as stem.c, stem.h and stem.py in one folder.
func Write(ctx context.Context, f Function, stem string) (*Files, error) {
	e := &exporter{Function: f, stem: stem, symbol: decompile.CIdentifier(f.Name)}
	if decompile.IsInCLibrary(e.symbol) {
		e.symbol += "_fn"
	}
	e.symbol = e.names.Fresh(e.symbol)
	e.declareTypes()
	var err error
	if e.program, err = decompile.C(ctx, f.Code, e.symbol, &e.names, f.Global); err != nil {
		return nil, err
	}
	source, err := e.source()
	if err != nil {
		return nil, err
	}
	python, pythonName := e.python()
	return &Files{C: source, Header: e.header(), Python: python, CName: e.symbol, PythonName: pythonName, Omitted: e.program.Omitted}, nil
}

const statuses = `#ifndef ADREPL_ERRORS
#define ADREPL_ERRORS
typedef enum {
    ADREPL_OK,
    ADREPL_BAD_INDEX,
    ADREPL_BAD_LENGTH, // a negative length, or two that must agree and do not
    ADREPL_DIVISION_BY_ZERO,
    ADREPL_ASSERTION,
    ADREPL_TOO_DEEP, // recursion past ADREPL_MAX_DEPTH
    ADREPL_NO_MEMORY
} adrepl_status;

typedef struct {
    int line; // of the source that was exported, or 0
    char message[256];
} adrepl_error;
#endif
`

// Mark starts the comment that opens each file.
const Mark = "Exported by adrepl: "

func (e *exporter) banner() string { return Mark + decompile.CComment(e.Declaration) }

func (e *exporter) header() string {
	guard := "ADREPL_" + e.symbol + "_H"
	parts := []string{
		fmt.Sprintf("// %s\n#ifndef %s\n#define %[2]s\n", e.banner(), guard),
		"#include <stdbool.h>\n#include <stdint.h>\n",
		"#ifdef __cplusplus\nextern \"C\" {\n#endif\n",
		statuses,
	}
	parts = append(parts, e.types.definitions...)
	parts = append(parts, "// Fills *result and returns ADREPL_OK, or else says what went wrong in *error, which may be NULL.\n"+
		"// It neither changes nor keeps its arguments, and any number of threads may call it at once.\n"+e.prototype()+";\n")
	if e.free != "" {
		parts = append(parts, "// Frees the arrays in a result.\n"+e.freePrototype()+";\n")
	}
	return strings.Join(append(parts, "#ifdef __cplusplus\n}\n#endif\n", "#endif\n"), "\n")
}

func (e *exporter) source() (string, error) {
	globals, err := e.globals()
	if err != nil {
		return "", err
	}
	code := []string{e.program.Code, globals.data, e.entry(globals.loads)}
	runtime := runtimeFor(strings.Join(code, ""))
	parts := []string{fmt.Sprintf("// %s\n// It is C99, and needs only libm: cc -std=c99 -O2 -c %s.c\n#include \"%[2]s.h\"\n", e.banner(), e.stem)}
	includes := "#include <math.h>\n"
	if e.takesRun() {
		includes += "#include <setjmp.h>\n#include <stdarg.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
	}
	parts = append(parts, includes, e.depthLimit())
	if runtime != "" {
		parts = append(parts, "// ---- Support\n", runtime, "// ---- The function, and what it calls\n")
	}
	var text strings.Builder
	for _, part := range append(parts, code...) {
		if part != "" {
			text.WriteString(part + "\n")
		}
	}
	return strings.TrimSuffix(text.String(), "\n"), nil
}

// depthLimit keeps a recursion within half of the usual stack, even unoptimised.
func (e *exporter) depthLimit() string {
	const stackBytes, frameBytes, valueBytes = 4 << 20, 64, 16
	if e.program.FrameValues == 0 {
		return ""
	}
	depth := min(engine.MaxDepth, stackBytes/(frameBytes+valueBytes*e.program.FrameValues))
	return fmt.Sprintf(`// So many recursive calls fit in 4 MiB of stack. One more is an error, so no recursion here is infinite.
#ifndef ADREPL_MAX_DEPTH
#define ADREPL_MAX_DEPTH %d
#endif
#if defined __clang__ || __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Winfinite-recursion"
#endif
`, depth)
}
