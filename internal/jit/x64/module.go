// Package x64 writes machine code for amd64 processors that have AVX2 and BMI2,
// and can use AVX-512 where they have that too.
//
// A [Func] is written with as many registers as it likes, and [Func.Finish] gives
// each a machine register or a place in the frame. The frame is one block of memory
// for the whole module, so no function may be recursive, and none uses the stack.
//
// The code cannot call Go. Instead it suspends itself: it saves its registers and
// returns a number, and Go resumes it when it has done what the number asked for.
package x64

import "encoding/binary"

// The machine registers that have a fixed job. The rest are allocated.
const (
	scratch      = 0  // rax
	scratchIndex = 1  // rcx
	scratchBase  = 2  // rdx
	framePointer = 15 // r15

	scratchVector, otherScratchVector = 15, 14
)

var (
	wordRegisters   = []int{3, 6, 7, 8, 9, 10, 11, 14, 5, 12, 13}
	vectorRegisters = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13}
)

const wordSize = 8

// A Module is the code and the frame of some functions. Its code starts with the
// routine that resumes it, at the address in the frame's first word.
type Module struct {
	code      []byte
	frame     []uint64 // as it is before the first run
	constants map[ramp]Mem
	suspend   Label
}

// NewModule returns a module without functions.
func NewModule() *Module {
	m := &Module{constants: map[ramp]Mem{}}
	resume := inFrame(m.Reserve(1).Offset)
	saved := m.saveArea()
	m.transfer(Vector, saved, false, nil)
	m.legacy(false, 4, resume, 0xff) // jmp
	m.bind(&m.suspend)
	m.legacy(true, scratchBase, resume, opStore)
	m.transfer(Vector, saved, true, nil)
	m.clearUpperLanes()
	m.bytes(0xc3) // ret
	return m
}

// Reserve sets aside n words of the frame, which start as zeros.
func (m *Module) Reserve(n int) Mem {
	for _, class := range [...]Class{Vector, Wide} {
		for n >= class.Lanes() && len(m.frame)%class.Lanes() != 0 {
			m.frame = append(m.frame, 0)
		}
	}
	at := Mem{Offset: wordSize * len(m.frame)}
	m.frame = append(m.frame, make([]uint64, n)...)
	return at
}

// A ramp is some words that rise in equal steps.
type ramp struct {
	first, step int64
	words       int
}

// constant is where the frame holds r.
func (m *Module) constant(r ramp) Mem {
	if _, known := m.constants[r]; !known {
		m.constants[r] = m.Reserve(r.words)
		for i := range r.words {
			m.frame[len(m.frame)-r.words+i] = uint64(r.first + int64(i)*r.step)
		}
	}
	return m.constants[r]
}

func (m *Module) saveArea() int {
	return m.Reserve(MostLanes*len(vectorRegisters) + len(wordRegisters)).Offset
}

// transfer saves the allocated registers in an area of the frame, or restores them.
// If wanted is set, it picks among them.
func (m *Module) transfer(class Class, area int, saves bool, wanted func(isWord bool, register int) bool) {
	vectorOp, wordOp := loadVector, byte(opLoad)
	if saves {
		vectorOp, wordOp = storeVector, opStore
	}
	for i, r := range vectorRegisters {
		if wanted == nil || wanted(false, r) {
			m.vex(vectorOp, class, r, 0, inFrame(area+wordSize*class.Lanes()*i))
		}
	}
	for i, r := range wordRegisters {
		if wanted == nil || wanted(true, r) {
			m.legacy(true, r, inFrame(area+wordSize*(class.Lanes()*len(vectorRegisters)+i)), wordOp)
		}
	}
}

// A Label is a place in the code. Its zero value is one that has yet to be placed.
type Label struct {
	at     int
	placed bool
	uses   []int // the ends of the displacements that wait for it
}

// displacement writes the distance to l.
func (m *Module) displacement(l *Label) {
	m.dword(l.at - len(m.code) - 4)
	if !l.placed {
		l.uses = append(l.uses, len(m.code))
	}
}

func (m *Module) bind(l *Label) {
	l.at, l.placed = len(m.code), true
	for _, end := range l.uses {
		binary.LittleEndian.PutUint32(m.code[end-4:], uint32(l.at-end))
	}
}
