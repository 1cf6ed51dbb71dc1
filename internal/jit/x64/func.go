package x64

// A Class is the kind of machine register that a value needs.
type Class uint8

// The classes.
const (
	Word   Class = iota // an integer or an address
	Scalar              // one float
	Vector              // a word in each of four lanes
	Wide                // the same in eight, which needs [HasWide]
)

// MostLanes is the number of words in the largest class.
const MostLanes = 8

// Lanes is the number of words in a value of the class.
func (c Class) Lanes() int { return [...]int{Word: 1, Scalar: 1, Vector: 4, Wide: MostLanes}[c] }

// room is the words that a float takes in the frame. A Scalar may be read as a Vector.
func (c Class) room() int { return max(c, Vector).Lanes() }

// A Reg is a virtual register or a constant. A register may be assigned many times.
type Reg struct {
	Class Class

	first, last int     // the positions between which it is live
	weight      float64 // of its uses, by how often each may run
	hints       []*Reg  // to share a machine register with, which saves a move

	home     place
	placed   bool
	constant bool // of a Word that an instruction can hold
	number   int
}

// A Mem is the memory at Base + 8*Index + Offset. A nil Base is the frame.
type Mem struct {
	Base, Index *Reg
	Offset      int
}

// Plus is the memory some bytes further on.
func (at Mem) Plus(bytes int) Mem { return Mem{at.Base, at.Index, at.Offset + bytes} }

// A Func is a function that is being written.
type Func struct {
	*Module
	entry      Label
	returnTo   Mem
	steps      []step
	registers  []*Reg
	loops      []*openLoop
	coldness   int   // how many unlikely branches lead here
	widest     Class // of the values that may be live here
	allocation allocation
	saved      int // where calls save the live registers, or 0
}

// A step writes its instructions once the registers have been allocated.
type step struct {
	write    func()
	coldness int
}

type openLoop struct {
	start  int
	liveIn []*Reg
}

// NewFunc starts a function.
func (m *Module) NewFunc() *Func {
	f := &Func{Module: m, returnTo: m.Reserve(1), widest: Vector}
	f.Place(&f.entry)
	return f
}

// Var is a new register.
func (f *Func) Var(class Class) *Reg { return &Reg{Class: class} }

// InFrame is a register that lives at a place in the frame.
func InFrame(class Class, at Mem) *Reg {
	return &Reg{Class: class, home: inFrame(at.Offset), placed: true}
}

// Const is a constant. It is the same in every lane.
func (f *Func) Const(class Class, bits uint64) *Reg {
	if n := int64(bits); class == Word && n == int64(int32(n)) {
		return &Reg{constant: true, placed: true, number: int(n)}
	}
	return f.Ramp(class, int64(bits), 0)
}

// Int is a constant Word.
func (f *Func) Int(n int64) *Reg { return f.Const(Word, uint64(n)) }

// Ramp is the constant with the lanes first, first + step, first + 2*step and so on.
func (f *Func) Ramp(class Class, first, step int64) *Reg {
	return InFrame(class, f.constant(ramp{first, step, class.room()}))
}

// add appends a step, which reads its operands and then writes result. Any may be nil.
func (f *Func) add(write func(), result *Reg, operands ...*Reg) *Reg {
	for _, r := range operands {
		f.mention(r, f.position())
	}
	f.mention(result, f.position()+1)
	f.steps = append(f.steps, step{write, f.coldness})
	return result
}

// position is that of the next step's operands. Its result has the one after.
func (f *Func) position() int { return 2 * (len(f.steps) + 1) }

func (f *Func) mention(r *Reg, position int) {
	if r == nil || r.placed {
		return
	}
	if r.first == 0 {
		r.first, f.registers = position, append(f.registers, r)
	}
	// What comes from before a loop must last through all its trips.
	for _, l := range f.loops {
		if r.first < l.start {
			if r.last < l.start {
				l.liveIn = append(l.liveIn, r)
			}
			break
		}
	}
	r.last = position
	const tripsPerLoop, coldShare = 6, 0.001
	weight := 1.0
	for range f.loops {
		weight *= tripsPerLoop
	}
	if f.coldness > 0 {
		weight *= coldShare
	}
	r.weight += weight
}

// Finish writes the code of f, with the unlikely parts after the rest.
func (f *Func) Finish() {
	f.allocate()
	for coldness, left := 0, len(f.steps); left > 0; coldness++ {
		for _, s := range f.steps {
			if s.coldness == coldness {
				s.write()
				left--
			}
		}
	}
	f.steps, f.registers, f.allocation = nil, nil, allocation{}
}

// Place puts l here.
func (f *Func) Place(l *Label) { f.add(func() { f.bind(l) }, nil) }

func (f *Func) jump(to *Label) {
	f.bytes(opJump)
	f.displacement(to)
}

// Jump goes forwards to a label, or back to the start of a Loop around this place.
func (f *Func) Jump(to *Label) { f.add(func() { f.jump(to) }, nil) }

// JumpIf is Jump under a condition.
func (f *Func) JumpIf(c Cond, to *Label) {
	f.add(func() {
		c.test()
		f.bytes(0x0f, 0x80|byte(c.holds))
		f.displacement(to)
	}, nil, c.operands...)
}

// Block runs body, which may jump to its end.
func (f *Func) Block(body func(end *Label)) {
	var end Label
	body(&end)
	f.Place(&end)
}

// Loop runs body, which may jump to its start.
func (f *Func) Loop(body func(again *Label)) {
	var again Label
	l := &openLoop{start: f.position()}
	f.loops = append(f.loops, l)
	f.Place(&again)
	body(&again)
	f.loops = f.loops[:len(f.loops)-1]
	for _, r := range l.liveIn {
		r.last = f.position()
	}
}

// If runs then if c holds.
func (f *Func) If(c Cond, then func()) {
	f.Block(func(end *Label) {
		f.JumpIf(c.Not(), end)
		then()
	})
}

// IfElse branches.
func (f *Func) IfElse(c Cond, then, otherwise func()) {
	f.Block(func(end *Label) {
		f.If(c, func() {
			then()
			f.Jump(end)
		})
		otherwise()
	})
}

// Try runs usual, which may jump to a label to run rare instead of its own remainder.
// The code of rare lies out of the way, and has last choice of registers.
func (f *Func) Try(usual func(rarely *Label), rare func()) {
	var rarely Label
	f.Block(func(end *Label) {
		usual(&rarely)
		f.coldness++
		f.Place(&rarely)
		rare()
		f.Jump(end)
		f.coldness--
	})
}

// Rarely is If for a condition that seldom holds.
func (f *Func) Rarely(c Cond, then func()) { f.Try(func(rarely *Label) { f.JumpIf(c, rarely) }, then) }

// jumpAndLink jumps, with the address to come back to in a register or in memory.
func (f *Func) jumpAndLink(to *Label, link place) {
	var back Label
	f.bytes(0x48, opAddress, scratchBase<<3|5) // relative to the next instruction
	f.displacement(&back)
	if link.inMemory {
		f.legacy(true, scratchBase, link, opStore)
	}
	f.jump(to)
	f.bind(&back)
}

// Suspend makes [Program.Start] or [Program.Resume] return code.
func (f *Func) Suspend(code int) {
	leave := func() {
		f.bytes(0xb8 + scratch)
		f.dword(code)
		f.jumpAndLink(&f.suspend, inRegister(scratchBase))
	}
	if f.widest == Wide {
		f.preserving(leave) // the module itself saves only Vectors
	} else {
		f.add(leave, nil)
	}
}

// Call runs callee, which must not be under way. Arguments and results go through the frame.
func (f *Func) Call(callee *Func) {
	f.preserving(func() { f.jumpAndLink(&callee.entry, inFrame(callee.returnTo.Offset)) })
}

// preserving appends a step that may change any register.
func (f *Func) preserving(write func()) {
	if f.saved == 0 {
		f.saved = f.saveArea()
	}
	position, class := f.position(), f.widest
	live := func(isWord bool, register int) bool {
		return f.allocation.of(isWord)[register].overlaps(position, position)
	}
	f.add(func() {
		f.transfer(class, f.saved, true, live)
		write()
		f.transfer(class, f.saved, false, live)
	}, nil)
}

// Return goes back to the caller.
func (f *Func) Return() {
	f.add(func() { f.legacy(false, 4, inFrame(f.returnTo.Offset), 0xff) }, nil)
}
