package x64

// A Relation is a condition on the flags, by its number in the encoding.
type Relation byte

// The relations. Below and Above compare without signs.
const (
	Below    Relation = 2
	NotBelow Relation = 3
	Equal    Relation = 4
	NotEqual Relation = 5
	Above    Relation = 7
	Less     Relation = 12
	NotLess  Relation = 13
	NotMore  Relation = 14
	MoreThan Relation = 15
	noOrder  Relation = 10
)

// A Cond is a test that is made anew wherever it is used.
type Cond struct {
	holds    Relation
	test     func()
	operands []*Reg
}

// Not is the opposite of c.
func (c Cond) Not() Cond { return Cond{c.holds ^ 1, c.test, c.operands} }

// Compare tests two words.
func (f *Func) Compare(x *Reg, r Relation, y *Reg) Cond {
	return Cond{r, func() {
		if y.constant && !x.constant {
			f.immediate(true, compare, x.home, y.number)
		} else {
			f.apply(compare, f.wordIn(scratch, x), y)
		}
	}, []*Reg{x, y}}
}

// Is tests a word against a constant.
func (f *Func) Is(x *Reg, r Relation, n int64) Cond { return f.Compare(x, r, f.Int(n)) }

// Is32 tests 32 bits of memory against a constant.
func (f *Func) Is32(at Mem, r Relation, n int) Cond { return f.onMemory(compare, at, r, n) }

// Counts adds n to 32 bits of memory, and holds if that makes them zero.
func (f *Func) Counts(at Mem, n int) Cond { return f.onMemory(Add, at, Equal, n) }

func (f *Func) onMemory(op WordOp, at Mem, r Relation, n int) Cond {
	return Cond{r, func() { f.immediate(false, op, f.resolve(at), n) }, []*Reg{at.Base, at.Index}}
}

// Lacks holds if x has none of these bits.
func (f *Func) Lacks(x *Reg, bits int) Cond {
	return Cond{Equal, func() {
		f.legacy(false, 0, f.wordAt(scratch, x), 0xf7)
		f.dword(bits)
	}, []*Reg{x}}
}

// Exceeds holds if the f64 x is more than y, or if orEqual, at least y. A NaN is neither.
func (f *Func) Exceeds(x, y *Reg, orEqual bool) Cond {
	if orEqual {
		return f.compareFloats(x, NotBelow, y)
	}
	return f.compareFloats(x, Above, y)
}

// IsNaN tests an f64.
func (f *Func) IsNaN(x *Reg) Cond { return f.compareFloats(x, noOrder, x) }

func (f *Func) compareFloats(x *Reg, r Relation, y *Reg) Cond {
	return Cond{r, func() { f.vex(packed(0x2e), Scalar, f.floatIn(scratchVector, x), 0, y.home) }, []*Reg{x, y}}
}

// Bool is 1 if c holds, else 0.
func (f *Func) Bool(c Cond) *Reg {
	return f.word(nil, func(register int) {
		c.test()
		f.legacy(false, 0, inRegister(scratch), 0x0f, 0x90|byte(c.holds))
		f.legacy(false, register, inRegister(scratch), 0x0f, 0xb6)
	}, c.operands...)
}

// Select is the Word x if c holds, else y.
func (f *Func) Select(c Cond, x, y *Reg) *Reg {
	return f.word(x, func(register int) {
		c.test()
		f.loadWord(register, y)
		f.legacy(true, register, f.wordAt(scratchIndex, x), 0x0f, 0x40|byte(c.holds))
	}, append([]*Reg{x, y}, c.operands...)...)
}
