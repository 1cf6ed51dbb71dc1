package x64

import (
	"slices"
	"unsafe"
)

// A Program is a module that is ready to run, with its frame.
type Program struct {
	code  []byte
	frame []uint64
}

// Load makes the code of a module executable. All its functions must be finished.
func (m *Module) Load() (*Program, error) {
	code, err := mapCode(m.code)
	if err != nil {
		return nil, err
	}
	// Vectors are quickest when aligned, and one may be read from the last word.
	frame := make([]uint64, len(m.frame)+2*MostLanes)
	frame = frame[-uintptr(unsafe.Pointer(&frame[0]))/wordSize%MostLanes:]
	copy(frame, m.frame)
	return &Program{code, frame}, nil
}

// Words are n words of the frame.
func (p *Program) Words(at Mem, n int) []uint64 { return slices.Clip(p.frame[at.Offset/wordSize:][:n]) }

// Start runs f until it suspends itself, and gives its code. The function must never return.
func (p *Program) Start(f *Func) int {
	p.frame[0] = uint64(uintptr(unsafe.Pointer(&p.code[f.entry.at])))
	return p.Resume()
}

// Resume goes on from where the program suspended itself, as Start does.
func (p *Program) Resume() int { return int(enter(&p.code[0], &p.frame[0])) }

// Close frees the code.
func (p *Program) Close() error { return unmapCode(p.code) }
