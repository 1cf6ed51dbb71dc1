package wasm

import (
	"runtime"
	"slices"
)

// Guest says that this program is itself WebAssembly, in a browser. Go can then
// reach no memory but its own, so a module imports that, and counts its addresses
// from a base within it.
const Guest = runtime.GOOS == "js"

// The names by which a Guest module gets its memory, and its base is set.
const (
	MemoryModule = "go"
	MemoryImport = "mem"
	BaseExport   = "base"
)

// DeclareBase must come before any Global of a module that uses memory.
func (m *Module) DeclareBase() {
	if Guest {
		m.Global(BaseExport, I32)
	}
}

// located is the code of an address, as every instruction on memory must take it.
func (x Expr) located() string {
	if !Guest {
		return x.code
	}
	base := Expr{I32, "\x23\x00"} // the first global
	return x.Add(base).code
}

// withMemory gives the sections of imports and of memories. A module's own memory starts at one page.
func (m *Module) withMemory() (imports, memories section) {
	const onePageOrMore = "\x00\x01"
	imports = section{m.imports.count, slices.Clone(m.imports.bytes)}
	if Guest {
		imports.add(sized(MemoryModule) + sized(MemoryImport) + "\x02" + onePageOrMore)
	} else {
		memories.add(onePageOrMore)
	}
	return imports, memories
}

// LargestFrame is the most locals that any one function has.
func (m *Module) LargestFrame() int {
	most := 0
	for _, f := range m.funcs {
		most = max(most, len(f.locals))
	}
	return most
}

// LoadSplat reads 64 bits into both lanes.
func LoadSplat(address Expr, offset int) Expr {
	return Expr{V128, address.located() + simd(10) + place(offset)}
}

// RelaxedMulAdd is x*y + z in each lane. An engine may lack it, or round it twice.
func RelaxedMulAdd(x, y, z Expr) Expr { return Expr{V128, x.code + y.code + z.code + simd(263)} }
