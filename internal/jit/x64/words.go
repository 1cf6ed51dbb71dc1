package x64

// A WordOp is an operation on two words, by its number in the encoding.
type WordOp byte

// The operations.
const (
	Add     WordOp = 0
	Or      WordOp = 1
	And     WordOp = 4
	Sub     WordOp = 5
	Xor     WordOp = 6
	compare WordOp = 7
)

// loadWord puts x in a machine register. Like all moves, it leaves the flags alone.
func (f *Func) loadWord(register int, x *Reg) {
	switch {
	case x.constant:
		f.legacy(true, 0, inRegister(register), 0xc7)
		f.dword(x.number)
	case !x.home.is(register):
		f.legacy(true, register, x.home, opLoad)
	}
}

// wordIn is the machine register that has x, which is spare if need be.
func (f *Func) wordIn(spare int, x *Reg) int {
	if !x.constant && !x.home.inMemory {
		return x.home.register
	}
	f.loadWord(spare, x)
	return spare
}

// wordAt is where x is, which for a constant is spare.
func (f *Func) wordAt(spare int, x *Reg) place {
	if x.constant {
		return inRegister(f.wordIn(spare, x))
	}
	return x.home
}

// intoWord lets compute fill the machine register of result, or the scratch
// register if that is in memory or holds avoid, and then stores it.
func (f *Func) intoWord(result, avoid *Reg, compute func(register int)) {
	if !result.home.inMemory && (avoid == nil || avoid.constant || avoid.home != result.home) {
		compute(result.home.register)
		return
	}
	compute(scratch)
	f.legacy(true, scratch, result.home, opStore)
}

// word appends a step that computes a new Word.
func (f *Func) word(avoid *Reg, compute func(register int), operands ...*Reg) *Reg {
	result := f.Var(Word)
	return f.add(func() { f.intoWord(result, avoid, compute) }, result, operands...)
}

func (f *Func) resolve(at Mem) place {
	p := inFrame(at.Offset)
	if at.Base != nil {
		p.base = f.wordIn(scratchBase, at.Base)
	}
	const largestFolded = 1 << 20
	switch i := at.Index; {
	case i == nil:
	case i.constant && -largestFolded < i.number && i.number < largestFolded:
		p.offset += wordSize * i.number
	default:
		p.index = f.wordIn(scratchIndex, i)
	}
	return p
}

// Set assigns x to v.
func (f *Func) Set(v, x *Reg) {
	if v == x {
		return
	}
	v.prefer(x)
	f.add(func() {
		switch {
		case v.Class != Word:
			f.moveFloat(v, x)
		case v.home.inMemory:
			f.legacy(true, f.wordIn(scratch, x), v.home, opStore)
		default:
			f.loadWord(v.home.register, x)
		}
	}, v, x)
}

// Copy is a new register with the value of x.
func (f *Func) Copy(x *Reg) *Reg {
	v := f.Var(x.Class)
	f.Set(v, x)
	return v
}

// SetAll assigns all the values at once.
func (f *Func) SetAll(vars, values []*Reg) {
	assigned := map[*Reg]bool{}
	sources := make([]*Reg, len(values))
	for i, x := range values {
		if sources[i] = x; assigned[x] {
			sources[i] = f.Copy(x)
		}
		assigned[vars[i]] = vars[i] != x
	}
	for i, x := range sources {
		f.Set(vars[i], x)
	}
}

func (f *Func) apply(op WordOp, register int, y *Reg) {
	if y.constant {
		f.immediate(true, op, inRegister(register), y.number)
	} else {
		f.legacy(true, register, y.home, byte(op)<<3|3)
	}
}

// Binary is x op y.
func (f *Func) Binary(op WordOp, x, y *Reg) *Reg {
	if x.constant && op != Sub {
		x, y = y, x
	}
	if y.constant && (op == Add || op == Sub && y.number >= 0) {
		if op == Sub {
			return f.Address(Mem{Base: x, Offset: -y.number})
		}
		return f.Address(Mem{Base: x, Offset: y.number})
	}
	result := f.word(y, func(register int) {
		f.loadWord(register, x)
		f.apply(op, register, y)
	}, x, y)
	result.prefer(x)
	return result
}

// Plus is x + n. It may be x itself.
func (f *Func) Plus(x *Reg, n int64) *Reg {
	switch {
	case n == 0:
		return x
	case x.constant:
		return f.Int(int64(x.number) + n)
	}
	return f.Binary(Add, x, f.Int(n))
}

// Update is v = v op y.
func (f *Func) Update(op WordOp, v, y *Reg) {
	f.add(func() {
		if y.constant {
			f.immediate(true, op, v.home, y.number)
		} else {
			f.legacy(true, f.wordIn(scratch, y), v.home, byte(op)<<3|1)
		}
	}, v, v, y)
}

// Mul is x * y.
func (f *Func) Mul(x, y *Reg) *Reg {
	return f.word(y, func(register int) {
		f.loadWord(register, x)
		f.legacy(true, register, f.wordAt(scratchIndex, y), 0x0f, 0xaf)
	}, x, y)
}

// Divide is the signed quotient of x by y, or the remainder. It must not overflow.
func (f *Func) Divide(x, y *Reg, remainder bool) *Reg {
	result := f.Var(Word)
	return f.add(func() {
		f.loadWord(scratch, x)
		f.bytes(0x48, 0x99) // cqo
		f.legacy(true, 7, f.wordAt(scratchIndex, y), 0xf7)
		f.legacy(true, int(flag(remainder, scratchBase)), result.home, opStore)
	}, result, x, y)
}

// The shifts of a word.
var (
	Left        = Op{prefix: 1, table: 2, opcode: 0xf7, quad: true}
	RightSigned = Op{prefix: 2, table: 2, opcode: 0xf7, quad: true}
	Right       = Op{prefix: 3, table: 2, opcode: 0xf7, quad: true}
)

// Shift shifts x by n, modulo 64.
func (f *Func) Shift(op Op, x, n *Reg) *Reg {
	return f.word(nil, func(register int) {
		f.vex(op, Word, register, f.wordIn(scratchIndex, n), f.wordAt(scratch, x))
	}, x, n)
}

// Wrap32 extends the sign of the low half of x.
func (f *Func) Wrap32(x *Reg) *Reg {
	return f.word(nil, func(register int) { f.legacy(true, register, f.wordAt(scratch, x), 0x63) }, x)
}

// Address is the address of at.
func (f *Func) Address(at Mem) *Reg { return f.read(true, opAddress, at) }

// Load32 reads 32 unsigned bits.
func (f *Func) Load32(at Mem) *Reg { return f.read(false, opLoad, at) }

func (f *Func) read(quad bool, opcode byte, at Mem) *Reg {
	return f.word(nil, func(register int) { f.legacy(quad, register, f.resolve(at), opcode) }, at.Base, at.Index)
}

// Load reads one word, or one for each lane.
func (f *Func) Load(class Class, at Mem) *Reg {
	if class == Word {
		return f.read(true, opLoad, at)
	}
	return f.float(class, func(register int) { f.loadFloat(class, register, f.resolve(at)) }, at.Base, at.Index)
}

// Store is the reverse of Load.
func (f *Func) Store(at Mem, x *Reg) {
	switch x.Class {
	case Word:
		f.write(true, at, x)
	case Scalar:
		f.storeFloat(storeScalar, Scalar, at, x)
	default:
		f.storeFloat(storeVector, x.Class, at, x)
	}
}

// Store32 writes the low half of x.
func (f *Func) Store32(at Mem, x *Reg) { f.write(false, at, x) }

func (f *Func) write(quad bool, at Mem, x *Reg) {
	f.add(func() {
		if x.constant {
			f.legacy(quad, 0, f.resolve(at), 0xc7)
			f.dword(x.number)
		} else {
			f.legacy(quad, f.wordIn(scratch, x), f.resolve(at), opStore)
		}
	}, nil, at.Base, at.Index, x)
}

// Add32 adds n to 32 bits of memory.
func (f *Func) Add32(at Mem, n int) { f.add(f.Counts(at, n).test, nil, at.Base, at.Index) }
