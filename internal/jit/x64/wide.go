package x64

// AVX-512 has the opcodes of AVX2 under another prefix. But it keeps the outcome of a
// comparison in a mask register, a bit for each lane. So that the rest of the code need
// not know, a mask is in that register only within one step, and is otherwise a Wide.

// The mask registers.
const noMask, scratchMask = 0, 1

var (
	maskToLanes = Op{prefix: scalarSingle, table: 2, opcode: 0x38}
	lanesToMask = Op{prefix: scalarSingle, table: 2, opcode: 0x39}
	maskToWord  = packed(0x93)
	blendByMask = Op{prefix: packedDouble, table: 2, opcode: 0x65}
	permuteWide = Op{prefix: packedDouble, table: 2, opcode: 0x16}
	alignWide   = Op{prefix: packedDouble, table: 3, opcode: 0x03}
	insertWide  = Op{prefix: packedDouble, table: 3, opcode: 0x1a}
)

// evex writes op on eight lanes of 64 bits.
func (m *Module) evex(op Op, mask byte, register, source int, p place) {
	m.bytes(0x62, ^extensions(register, p)<<5|0x10|op.table, 0x84|byte(^source&15<<3)|op.prefix, 0x48|mask, op.opcode)
	m.operands(register, p, false) // a short offset would count in units that differ between instructions
	m.bytes(op.immediate...)
}

// Widely runs body, which is the only place where a Wide may live. No Vector outlives it.
func (f *Func) Widely(body func()) {
	f.widest = Wide
	body()
	f.widest = Vector
	f.add(f.clearUpperLanes, nil)
}

// clearUpperLanes keeps only the first two lanes of each register. Until then, some processors run slower.
func (m *Module) clearUpperLanes() { m.bytes(0xc5, 0xf8, 0x77) }

func (f *Func) compareWide(op Op, x, y *Reg) *Reg {
	return f.float(Wide, func(register int) {
		f.vex(op, Wide, scratchMask, f.floatIn(scratchVector, x), y.home)
		f.vex(maskToLanes, Wide, register, 0, inRegister(scratchMask))
	}, x, y)
}

func (f *Func) loadMask(x *Reg) {
	f.vex(lanesToMask, Wide, scratchMask, 0, inRegister(f.floatIn(scratchVector, x)))
}

func (f *Func) blendWide(mask, x, y *Reg) *Reg {
	return f.float(Wide, func(register int) {
		f.loadMask(mask)
		f.evex(blendByMask, scratchMask, register, f.floatIn(scratchVector, y), x.home)
	}, mask, x, y)
}

func (f *Func) wideSigns(x *Reg) *Reg {
	return f.word(nil, func(register int) {
		f.loadMask(x)
		f.vex(maskToWord, Word, register, 0, inRegister(scratchMask))
	}, x)
}
