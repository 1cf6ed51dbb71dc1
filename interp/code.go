package interp

import "github.com/adrepl/adrepl/ir"

// An opcode is an operation on the registers a, b and c of a step. Floats are f64
// and integers i64: narrower ones are widened before and narrowed after.
type opcode uint8

const (
	opMove opcode = iota // a = b

	opAddF // a = b + c, and so on
	opSubF
	opMulF
	opDivF
	opRemF
	opNegF
	opEqF
	opNeF
	opLtF
	opLeF
	opMath // a = aux(b, c)

	opAddI
	opSubI
	opMulI
	opDivI
	opRemI
	opEqI
	opNeI
	opLtI
	opLeI
	opAnd
	opOr
	opBits // any other bitwise operation

	opWiden    // f32 to f64
	opNarrow   // f64 to f32
	opWrap     // i64 to i32
	opIntToF64 // i64 to f64
	opIntToF32
	opF64ToInt // saturating, to the kind aux

	opLen     // a = len b
	opGet     // a = b[c]
	opPeek    // a = b[c], sparse
	opDescend // a = b[c] if b is unshared and has it, else the empty array
	opStore   // a[b] = c if a is unshared and has it, and then skip a step
	opAccum   // a[b] += c, likewise
	opAppend  // b goes on the end of a if that is unshared and has room, and then skip a step
	opRetain
	opRelease
	opPush // b goes on tape a
	opPop  // a comes off tape b
	opSlow // the IR instruction itself, on the operands in list b, into those of list a

	opJump   // to c
	opUnless // to c, unless a
	opNext   // a++; to c if a < b
	opPrev   // if b < a, then a-- and to c
	opAgain  // a++; to c if b
	opCall   // callee c, on the operands in list b, into those of list a
	opReturn // list a

	opBefore // of the IR instruction, for a Probe
	opAfter
	opEnter // of block a
	opLeave
)

// A register is an index into a frame.
type register = int32

type step struct {
	op      opcode
	aux     uint8
	a, b, c register
}

// A routine is the compiled form of a function. Its frame starts with its
// constants, and its parameters come next.
type routine struct {
	steps     []step
	origins   []*ir.Instr // of each step
	constants []uint64
	frameSize int
	lists     [][]register
	callees   []callee
	loops     []topLoop
	recursive bool

	// Only a routine that is compiled for a Probe has these.
	blocks    []*ir.Block
	registers map[*ir.Value]register
}

// A callee is compiled when it is first called.
type callee struct {
	f       *ir.Func
	routine *routine
}

// A topLoop is a counted loop at the top of a function, whose counter tells its progress.
type topLoop struct {
	start, end      int
	counter, lo, hi register
	reverse         bool
}

// routines are what a function keeps of its compiled code.
type routines struct{ plain, probed *routine }

func routineOf(f *ir.Func, probed bool) *routine {
	kept := ir.Attached[routines](f)
	if kept == nil {
		kept = &routines{}
		ir.Attach(f, kept)
	}
	slot := &kept.plain
	if probed {
		slot = &kept.probed
	}
	if *slot == nil {
		*slot = compile(f, probed)
	}
	return *slot
}
