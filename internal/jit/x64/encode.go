package x64

// The encodings are those of Intel's manual, volume 2, chapter 2.

import "encoding/binary"

// A place is the operand of an instruction that may be in memory.
type place struct {
	register    int
	inMemory    bool
	base, index int // an index counts words
	offset      int
}

const noIndex = 4 // as the encoding has it

func inRegister(r int) place { return place{register: r} }
func inFrame(offset int) place {
	return place{inMemory: true, base: framePointer, index: noIndex, offset: offset}
}

func (p place) is(register int) bool { return !p.inMemory && p.register == register }

// Opcodes on words.
const (
	opStore   = 0x89
	opLoad    = 0x8b
	opAddress = 0x8d
	opJump    = 0xe9
)

func (m *Module) bytes(bytes ...byte) { m.code = append(m.code, bytes...) }
func (m *Module) dword(n int)         { m.code = binary.LittleEndian.AppendUint32(m.code, uint32(n)) }

func fitsByte(n int) bool { return n == int(int8(n)) }

func flag(set bool, bits byte) byte {
	if set {
		return bits
	}
	return 0
}

// extensions are the fourth bits of the register numbers, in the order R, X, B.
func extensions(register int, p place) byte {
	if p.inMemory {
		return byte(register>>3<<2 | p.index>>3<<1 | p.base>>3)
	}
	return byte(register>>3<<2 | p.register>>3)
}

// operands writes the ModRM byte and what follows it. A short offset takes one byte.
func (m *Module) operands(register int, p place, short bool) {
	first := byte(register & 7 << 3)
	if !p.inMemory {
		m.bytes(0xc0 | first | byte(p.register&7))
		return
	}
	if first |= flag(short, 0x40) | flag(!short, 0x80); p.index != noIndex || p.base&7 == noIndex {
		m.bytes(first|noIndex, byte(0xc0|p.index&7<<3|p.base&7))
	} else {
		m.bytes(first | byte(p.base&7))
	}
	if short {
		m.bytes(byte(p.offset))
	} else {
		m.dword(p.offset)
	}
}

// legacy writes an instruction on 64 bits, or else on 32. For some opcodes,
// register is a further part of the opcode.
func (m *Module) legacy(quad bool, register int, p place, opcode ...byte) {
	if rex := flag(quad, 8) | extensions(register, p); rex != 0 {
		m.bytes(0x40 | rex)
	}
	m.bytes(opcode...)
	m.operands(register, p, fitsByte(p.offset))
}

// immediate writes one of the group of add, or, and, sub, xor and cmp, with a constant.
func (m *Module) immediate(quad bool, op WordOp, p place, n int) {
	if fitsByte(n) {
		m.legacy(quad, int(op), p, 0x83)
		m.bytes(byte(n))
		return
	}
	m.legacy(quad, int(op), p, 0x81)
	m.dword(n)
}

// An Op is an instruction with a VEX prefix.
type Op struct {
	prefix, table, opcode byte
	quad                  bool // the bit W, for operands of 64 bits
	commutes, compares    bool
	immediate             []byte
}

// The prefixes, by the floats that they choose.
const (
	packedDouble = 1
	scalarSingle = 2
	scalarDouble = 3
)

// vex writes op on registers of the size that class needs.
func (m *Module) vex(op Op, class Class, register, source int, p place) {
	if class == Wide {
		m.evex(op, noMask, register, source, p)
		return
	}
	last := flag(op.quad, 0x80) | byte(^source&15<<3) | flag(class == Vector, 4) | op.prefix
	if ext := extensions(register, p); ext&3 == 0 && op.table == 1 && !op.quad {
		m.bytes(0xc5, ^ext&4<<5|last)
	} else {
		m.bytes(0xc4, ^ext<<5|op.table, last)
	}
	m.bytes(op.opcode)
	m.operands(register, p, fitsByte(p.offset))
	m.bytes(op.immediate...)
}
