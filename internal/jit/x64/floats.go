package x64

func packed(opcode byte) Op { return Op{prefix: packedDouble, table: 1, opcode: opcode} }

func (op Op) commuting() Op {
	op.commutes = true
	return op
}

func (op Op) with(immediate byte) Op {
	op.immediate = []byte{immediate}
	return op
}

// Scalar is the arithmetic op on one f64.
func (op Op) Scalar() Op {
	op.prefix = scalarDouble
	return op
}

// Single is the arithmetic op on one f32.
func (op Op) Single() Op {
	op.prefix = scalarSingle
	return op
}

// Operations on two operands, lane by lane. A comparison gives a mask: all ones or all zeros.
var (
	AddFloats = packed(0x58).commuting()
	MulFloats = packed(0x59).commuting()
	SubFloats = packed(0x5c)
	DivFloats = packed(0x5e)
	Lesser    = packed(0x5d) // x if x < y, else y
	Greater   = packed(0x5f) // x if x > y, else y

	EqualFloats     = packed(0xc2).with(0).commuting()
	LessFloats      = packed(0xc2).with(1)
	LessEqualFloats = packed(0xc2).with(2)
	EitherNaN       = packed(0xc2).with(3).commuting()
	UnequalFloats   = packed(0xc2).with(4).commuting()

	AndBits    = packed(0x54).commuting()
	AndNotBits = packed(0x55) // y without the bits of x
	OrBits     = packed(0x56).commuting()
	XorBits    = packed(0x57).commuting()

	AddInts   = packed(0xd4).commuting()
	SubInts   = packed(0xfb)
	EqualInts = Op{prefix: packedDouble, table: 2, opcode: 0x29, commutes: true}
	MoreInts  = Op{prefix: packedDouble, table: 2, opcode: 0x37}

	// These take one Scalar, which is best given as both operands.
	Widen      = packed(0x5a).Single()
	Narrow     = packed(0x5a).Scalar()
	ScalarSqrt = Sqrt.Scalar()
)

// Operations on one operand, lane by lane.
var (
	Sqrt     = packed(0x51)
	Floor    = round.with(9)
	Ceil     = round.with(10)
	Truncate = round.with(11)
	Reverse  = Op{prefix: packedDouble, table: 3, opcode: 0x01, wide: true}.with(0x1b) // the order of the lanes
)

var (
	round       = Op{prefix: packedDouble, table: 3, opcode: 0x09}
	broadcast   = Op{prefix: packedDouble, table: 2, opcode: 0x19}
	loadVector  = packed(0x10)
	storeVector = packed(0x11)
	storeScalar = storeVector.Scalar()
)

func (f *Func) loadFloat(class Class, register int, from place) {
	switch {
	case from.is(register):
	case !from.inMemory:
		f.vex(packed(0x28), class == Vector, register, 0, from)
	case class == Scalar:
		f.vex(loadVector.Scalar(), false, register, 0, from)
	default:
		f.vex(loadVector, true, register, 0, from)
	}
}

// floatIn is the machine register that has x, which is spare if need be.
func (f *Func) floatIn(spare int, x *Reg) int {
	if !x.home.inMemory {
		return x.home.register
	}
	f.loadFloat(x.Class, spare, x.home)
	return spare
}

func (f *Func) moveFloat(v, x *Reg) {
	if v.home.inMemory {
		f.vex(storeVector, v.Class == Vector, f.floatIn(scratchVector, x), 0, v.home)
	} else {
		f.loadFloat(v.Class, v.home.register, x.home)
	}
}

// float appends a step that computes a new Scalar or Vector.
func (f *Func) float(class Class, compute func(register int), operands ...*Reg) *Reg {
	result := f.Var(class)
	return f.add(func() {
		if !result.home.inMemory {
			compute(result.home.register)
			return
		}
		compute(scratchVector)
		f.vex(storeVector, class == Vector, scratchVector, 0, result.home)
	}, result, operands...)
}

func (f *Func) storeFloat(op Op, long bool, at Mem, x *Reg) {
	f.add(func() { f.vex(op, long, f.floatIn(scratchVector, x), 0, f.resolve(at)) }, nil, at.Base, at.Index, x)
}

// StorePair writes the first two lanes of x.
func (f *Func) StorePair(at Mem, x *Reg) { f.storeFloat(storeVector, false, at, x) }

// Do is op on two Scalars or two Vectors.
func (f *Func) Do(op Op, x, y *Reg) *Reg {
	return f.float(x.Class, func(register int) {
		if op.commutes && x.home.inMemory {
			x, y = y, x
		}
		f.vex(op, x.Class == Vector, register, f.floatIn(scratchVector, x), y.home)
	}, x, y)
}

// Unary is op on one operand.
func (f *Func) Unary(op Op, x *Reg) *Reg {
	return f.float(x.Class, func(register int) {
		f.vex(op, x.Class == Vector, register, 0, inRegister(f.floatIn(scratchVector, x)))
	}, x)
}

// ShiftLanes shifts each lane left by n bits, or if n is negative, right with zeros.
func (f *Func) ShiftLanes(x *Reg, n int) *Reg {
	direction := 6
	if n < 0 {
		direction, n = 2, -n
	}
	return f.float(x.Class, func(register int) {
		f.vex(packed(0x73).with(byte(n)), x.Class == Vector, direction, register, inRegister(f.floatIn(scratchVector, x)))
	}, x)
}

// Blend is x in the lanes where mask has its top bit set, else y.
func (f *Func) Blend(mask, x, y *Reg) *Reg {
	return f.float(x.Class, func(register int) {
		op := Op{prefix: packedDouble, table: 3, opcode: 0x4b}.with(byte(f.floatIn(otherScratchVector, mask) << 4))
		f.vex(op, x.Class == Vector, register, f.floatIn(scratchVector, y), x.home)
	}, mask, x, y)
}

// Signs has a bit for each lane of x: its top bit.
func (f *Func) Signs(x *Reg) *Reg {
	return f.word(nil, func(register int) {
		f.vex(packed(0x50), x.Class == Vector, register, 0, inRegister(f.floatIn(scratchVector, x)))
	}, x)
}

// Broadcast has the Word or Scalar x in every lane.
func (f *Func) Broadcast(x *Reg) *Reg {
	if x.constant {
		return f.Const(Vector, uint64(x.number))
	} else if x.Class == Word {
		x = f.AsFloat(x)
	}
	return f.float(Vector, func(register int) { f.vex(broadcast, true, register, 0, x.home) }, x)
}

// First is the first lane of x.
func (f *Func) First(x *Reg) *Reg {
	result := f.float(Scalar, func(register int) { f.loadFloat(Scalar, register, x.home) }, x)
	result.prefer(x)
	return result
}

// Split gives the lanes of x, by way of the frame. They last until this step runs again.
func (f *Func) Split(class Class, x *Reg) (lanes [Lanes]*Reg) {
	at := f.Reserve(Lanes)
	f.Store(at, x)
	for i := range lanes {
		lanes[i] = InFrame(class, at.Plus(wordSize*i))
	}
	return lanes
}

// Join is the Vector of these Scalars.
func (f *Func) Join(lanes [Lanes]*Reg) *Reg {
	low, high := f.Do(packed(0x14), lanes[0], lanes[1]), f.Do(packed(0x14), lanes[2], lanes[3])
	return f.float(Vector, func(register int) {
		f.vex(Op{prefix: packedDouble, table: 3, opcode: 0x18}.with(1), true, register, f.floatIn(scratchVector, low), high.home)
	}, low, high)
}

// AsFloat is the Scalar with the bits of the Word x.
func (f *Func) AsFloat(x *Reg) *Reg {
	return f.float(Scalar, func(register int) {
		f.vex(Op{prefix: packedDouble, table: 1, opcode: 0x6e, wide: true}, false, register, 0, f.wordAt(scratch, x))
	}, x)
}

// AsWord is the bits of the Scalar x, which are 32 if it is single.
func (f *Func) AsWord(x *Reg, single bool) *Reg {
	return f.word(nil, func(register int) {
		f.vex(Op{prefix: packedDouble, table: 1, opcode: 0x7e, wide: !single}, false, f.floatIn(scratchVector, x), 0, inRegister(register))
	}, x)
}

// ToFloat converts the Word x to an f64, or to a single.
func (f *Func) ToFloat(x *Reg, single bool) *Reg {
	op := Op{table: 1, opcode: 0x2a, wide: true}.Scalar()
	if single {
		op = op.Single()
	}
	return f.float(Scalar, func(register int) {
		// The instruction keeps half of a register, and would wait for whatever was there.
		f.vex(XorBits, false, register, register, inRegister(register))
		f.vex(op, false, register, register, f.wordAt(scratch, x))
	}, x)
}

// ToInt truncates an f64. It gives the lowest Word for NaN and for whatever does not fit.
func (f *Func) ToInt(x *Reg) *Reg {
	return f.word(nil, func(register int) {
		f.vex(Op{table: 1, opcode: 0x2c, wide: true}.Scalar(), false, register, 0, x.home)
	}, x)
}
