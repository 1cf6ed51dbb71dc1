package x64

func packed(opcode byte) Op { return Op{prefix: packedDouble, table: 1, opcode: opcode} }

func comparison(predicate byte) Op {
	op := packed(0xc2).with(predicate)
	op.compares = true
	return op
}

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

	EqualFloats     = comparison(0).commuting()
	LessFloats      = comparison(1)
	LessEqualFloats = comparison(2)
	EitherNaN       = comparison(3).commuting()
	UnequalFloats   = comparison(4).commuting()

	AndBits    = packed(0x54).commuting()
	AndNotBits = packed(0x55) // y without the bits of x
	OrBits     = packed(0x56).commuting()
	XorBits    = packed(0x57).commuting()

	AddInts   = packed(0xd4).commuting()
	SubInts   = packed(0xfb)
	EqualInts = Op{prefix: packedDouble, table: 2, opcode: 0x29, compares: true, commutes: true}
	MoreInts  = Op{prefix: packedDouble, table: 2, opcode: 0x37, compares: true}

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
)

var (
	round       = Op{prefix: packedDouble, table: 3, opcode: 0x09}
	permute     = Op{prefix: packedDouble, table: 3, opcode: 0x01, quad: true}
	blendByBits = Op{prefix: packedDouble, table: 3, opcode: 0x0d}
	evenLanes   = packed(0x14) // of each operand in turn
	oddLanes    = packed(0x15)
	pickHalves  = Op{prefix: packedDouble, table: 3, opcode: 0x06}
	broadcast   = Op{prefix: packedDouble, table: 2, opcode: 0x19}
	loadVector  = packed(0x10)
	storeVector = packed(0x11)
	storeScalar = storeVector.Scalar()
)

func (f *Func) loadFloat(class Class, register int, from place) {
	switch {
	case from.is(register):
	case !from.inMemory:
		f.vex(packed(0x28), class, register, 0, from)
	case class == Scalar:
		f.vex(loadVector.Scalar(), Scalar, register, 0, from)
	default:
		f.vex(loadVector, class, register, 0, from)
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
		f.vex(storeVector, v.Class, f.floatIn(scratchVector, x), 0, v.home)
	} else {
		f.loadFloat(v.Class, v.home.register, x.home)
	}
}

// float appends a step that computes a new value of any class but Word.
func (f *Func) float(class Class, compute func(register int), operands ...*Reg) *Reg {
	result := f.Var(class)
	return f.add(func() {
		if !result.home.inMemory {
			compute(result.home.register)
			return
		}
		compute(scratchVector)
		f.vex(storeVector, class, scratchVector, 0, result.home)
	}, result, operands...)
}

func (f *Func) storeFloat(op Op, class Class, at Mem, x *Reg) {
	f.add(func() { f.vex(op, class, f.floatIn(scratchVector, x), 0, f.resolve(at)) }, nil, at.Base, at.Index, x)
}

// StorePair writes the first two lanes of x.
func (f *Func) StorePair(at Mem, x *Reg) { f.storeFloat(storeVector, Scalar, at, x) }

// Do is op on two values of one class.
func (f *Func) Do(op Op, x, y *Reg) *Reg {
	if op.compares && x.Class == Wide {
		return f.compareWide(op, x, y)
	}
	return f.float(x.Class, func(register int) {
		if op.commutes && x.home.inMemory {
			x, y = y, x
		}
		f.vex(op, x.Class, register, f.floatIn(scratchVector, x), y.home)
	}, x, y)
}

// Unary is op on one operand.
func (f *Func) Unary(op Op, x *Reg) *Reg {
	return f.float(x.Class, func(register int) {
		f.vex(op, x.Class, register, 0, inRegister(f.floatIn(scratchVector, x)))
	}, x)
}

// ShiftLanes shifts each lane left by n bits, or if n is negative, right with zeros.
func (f *Func) ShiftLanes(x *Reg, n int) *Reg {
	direction := 6
	if n < 0 {
		direction, n = 2, -n
	}
	return f.float(x.Class, func(register int) {
		f.vex(packed(0x73).with(byte(n)), x.Class, direction, register, inRegister(f.floatIn(scratchVector, x)))
	}, x)
}

// Blend is x in the lanes where mask has its top bit set, else y.
func (f *Func) Blend(mask, x, y *Reg) *Reg {
	if x.Class == Wide {
		return f.blendWide(mask, x, y)
	}
	return f.float(x.Class, func(register int) {
		op := Op{prefix: packedDouble, table: 3, opcode: 0x4b}.with(byte(f.floatIn(otherScratchVector, mask) << 4))
		f.vex(op, x.Class, register, f.floatIn(scratchVector, y), x.home)
	}, mask, x, y)
}

// Signs has a bit for each lane of x: its top bit.
func (f *Func) Signs(x *Reg) *Reg {
	if x.Class == Wide {
		return f.wideSigns(x)
	}
	return f.word(nil, func(register int) {
		f.vex(packed(0x50), x.Class, register, 0, inRegister(f.floatIn(scratchVector, x)))
	}, x)
}

// Reversed has the lanes of x in the opposite order.
func (f *Func) Reversed(x *Reg) *Reg {
	if x.Class == Wide {
		return f.Do(permuteWide, f.Ramp(Wide, MostLanes-1, -1), x)
	}
	return f.Unary(permute.with(0b00_01_10_11), x)
}

// Slide moves the lanes of x up or down by one, and puts the Scalar fill in the gap.
func (f *Func) Slide(x, fill *Reg, up bool) *Reg {
	switch fill = f.Broadcast(x.Class, fill); {
	case x.Class == Wide && up:
		return f.Do(alignWide.with(MostLanes-1), x, fill)
	case x.Class == Wide:
		return f.Do(alignWide.with(1), fill, x)
	case up:
		return f.Do(blendByBits.with(0b0001), f.Unary(permute.with(0b10_01_00_11), x), fill)
	}
	return f.Do(blendByBits.with(0b1000), f.Unary(permute.with(0b00_11_10_01), x), fill)
}

// Broadcast has the Word or Scalar x in every lane.
func (f *Func) Broadcast(class Class, x *Reg) *Reg {
	if x.constant {
		return f.Const(class, uint64(x.number))
	} else if x.Class == Word {
		x = f.AsFloat(x)
	}
	return f.float(class, func(register int) { f.vex(broadcast, class, register, 0, x.home) }, x)
}

// First is the first lane of x.
func (f *Func) First(x *Reg) *Reg {
	result := f.float(Scalar, func(register int) { f.loadFloat(Scalar, register, x.home) }, x)
	result.prefer(x)
	return result
}

// Split gives the lanes of x, by way of the frame. They last until this step runs again.
func (f *Func) Split(class Class, x *Reg) []*Reg {
	lanes := make([]*Reg, x.Class.Lanes())
	at := f.Reserve(len(lanes))
	f.Store(at, x)
	for i := range lanes {
		lanes[i] = InFrame(class, at.Plus(wordSize*i))
	}
	return lanes
}

// Join is the Vector of four Scalars, or the Wide of eight.
func (f *Func) Join(lanes []*Reg) *Reg {
	if len(lanes) == 2 {
		return f.Do(evenLanes, lanes[0], lanes[1])
	}
	class, insert := Vector, Op{prefix: packedDouble, table: 3, opcode: 0x18}
	if len(lanes) == Wide.Lanes() {
		class, insert = Wide, insertWide
	}
	low, high := f.Join(lanes[:len(lanes)/2]), f.Join(lanes[len(lanes)/2:])
	return f.float(class, func(register int) {
		f.vex(insert.with(1), class, register, f.floatIn(scratchVector, low), high.home)
	}, low, high)
}

// Transposed gives, for each lane of four Vectors, the Vector of what they have there.
func (f *Func) Transposed(a, b, c, d *Reg) [4]*Reg {
	low, high := pickHalves.with(0x20), pickHalves.with(0x31)
	evenAB, oddAB := f.Do(evenLanes, a, b), f.Do(oddLanes, a, b)
	evenCD, oddCD := f.Do(evenLanes, c, d), f.Do(oddLanes, c, d)
	return [4]*Reg{f.Do(low, evenAB, evenCD), f.Do(low, oddAB, oddCD), f.Do(high, evenAB, evenCD), f.Do(high, oddAB, oddCD)}
}

// AsFloat is the Scalar with the bits of the Word x.
func (f *Func) AsFloat(x *Reg) *Reg {
	return f.float(Scalar, func(register int) {
		f.vex(Op{prefix: packedDouble, table: 1, opcode: 0x6e, quad: true}, Scalar, register, 0, f.wordAt(scratch, x))
	}, x)
}

// AsWord is the bits of the Scalar x, which are 32 if it is single.
func (f *Func) AsWord(x *Reg, single bool) *Reg {
	return f.word(nil, func(register int) {
		f.vex(Op{prefix: packedDouble, table: 1, opcode: 0x7e, quad: !single}, Scalar, f.floatIn(scratchVector, x), 0, inRegister(register))
	}, x)
}

// ToFloat converts the Word x to an f64, or to a single.
func (f *Func) ToFloat(x *Reg, single bool) *Reg {
	op := Op{table: 1, opcode: 0x2a, quad: true}.Scalar()
	if single {
		op = op.Single()
	}
	return f.float(Scalar, func(register int) {
		// The instruction keeps half of a register, and would wait for whatever was there.
		f.vex(XorBits, Scalar, register, register, inRegister(register))
		f.vex(op, Scalar, register, register, f.wordAt(scratch, x))
	}, x)
}

// ToInt truncates an f64. It gives the lowest Word for NaN and for whatever does not fit.
func (f *Func) ToInt(x *Reg) *Reg {
	return f.word(nil, func(register int) {
		f.vex(Op{table: 1, opcode: 0x2c, quad: true}.Scalar(), Scalar, register, 0, x.home)
	}, x)
}
