// Package wasm writes WebAssembly modules: as much of the binary format as the
// JIT needs, behind typed expressions and structured statements.
package wasm

import "encoding/binary"

// A Type is that of a value. A V128 is two lanes of 64 bits.
type Type byte

// The types, by their encoding.
const (
	I32  Type = 0x7f
	I64  Type = 0x7e
	F32  Type = 0x7d
	F64  Type = 0x7c
	V128 Type = 0x7b
)

// A Module has imports, functions, globals and one memory, which is its own
// unless it is a [Guest]. Imports must be added before functions.
type Module struct {
	funcs           []*Func
	types           map[string]int
	typeSection     section
	imports         section
	globals, export section
}

// A section is a counted list of encoded entries.
type section struct {
	count int
	bytes []byte
}

func (s *section) add(entry string) {
	s.count++
	s.bytes = append(s.bytes, entry...)
}

func unsigned(n int) string { return string(binary.AppendUvarint(nil, uint64(n))) }

func signed(n int64) string {
	var bytes []byte
	for ; n < -64 || n >= 64; n >>= 7 {
		bytes = append(bytes, byte(n)|0x80)
	}
	return string(append(bytes, byte(n)&0x7f))
}

func sized(text string) string { return unsigned(len(text)) + text }

func typeList(types []Type) string {
	bytes := make([]byte, len(types))
	for i, t := range types {
		bytes[i] = byte(t)
	}
	return sized(string(bytes))
}

// Func adds a function with an empty body. The name is for profilers.
func (m *Module) Func(name string, params, results []Type) *Func {
	signature := "\x60" + typeList(params) + typeList(results)
	if m.types == nil {
		m.types = map[string]int{}
	}
	if _, known := m.types[signature]; !known {
		m.types[signature] = m.typeSection.count
		m.typeSection.add(signature)
	}
	f := &Func{name: name, index: len(m.funcs), signature: m.types[signature], results: results}
	for _, t := range params {
		f.Params = append(f.Params, f.Local(t))
	}
	m.funcs = append(m.funcs, f)
	return f
}

// Import adds a function of the host.
func (m *Module) Import(module, name string, params, results []Type) *Func {
	f := m.Func(name, params, results)
	m.imports.add(sized(module) + sized(name) + "\x00" + unsigned(f.signature))
	return f
}

// Export lets the host call f by its name.
func (m *Module) Export(f *Func) { m.export.add(sized(f.name) + "\x00" + unsigned(f.index)) }

// Global adds a variable that starts at zero. If it has a name, the host can read it.
func (m *Module) Global(name string, t Type) Var {
	index := unsigned(m.globals.count)
	m.globals.add(op(byte(t), 1) + Const(t, 0).code + end)
	if name != "" {
		m.export.add(sized(name) + "\x03" + index)
	}
	return Var{Expr{t, "\x23" + index}, "\x24" + index}
}

// Bytes encodes the module.
func (m *Module) Bytes() []byte {
	var signatures, bodies, names section
	imports, memory := m.withMemory()
	for _, f := range m.funcs[m.imports.count:] {
		signatures.add(unsigned(f.signature))
		bodies.add(sized(f.body()))
		names.add(unsigned(f.index) + sized(f.name))
	}
	bytes := []byte("\x00asm\x01\x00\x00\x00")
	for id, s := range []section{1: m.typeSection, 2: imports, 3: signatures, 5: memory, 6: m.globals, 7: m.export, 10: bodies} {
		if s.count > 0 {
			bytes = append(append(bytes, byte(id)), s.encoded()...)
		}
	}
	return append(bytes, "\x00"+sized(sized("name")+"\x01"+names.encoded())...)
}

func (s section) encoded() string { return sized(unsigned(s.count) + string(s.bytes)) }
