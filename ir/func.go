package ir

import (
	"iter"
	"slices"
)

// A Func is a first-order function of leaves. Its results are what its body yields.
type Func struct {
	Name    string
	Body    *Block
	Results []Type // known before the body is, for recursion
	Span    Span

	// Builtin marks code of the prelude and what is derived from it. It is never
	// recursive, and is always inlined in the end, so that its errors have the
	// span of the user's call.
	Builtin bool
	// Wrapper marks glue that only passes values on, and is inlined before anyone looks.
	Wrapper bool
	// Checkpoint asks reverse mode to save only the arguments, and run the call again.
	Checkpoint bool
	// Rules is nil unless the function has derivative rules. It is lazy because a
	// rule may call its own function with a new closure, without end.
	Rules func() (*Rules, error)

	// Replay and Schedule label what reverse mode generates for a checkpoint. A replay runs
	// the checkpointed code again, and reverses it. A schedule decides when a loop does that.
	Replay   bool
	Schedule *Schedule

	attached map[any]any // from (*T)(nil) to a *T: see Attach
}

// A Schedule describes one of the functions that place the snapshots of a checkpointed loop.
type Schedule struct {
	// State has the places of the parameters that are a snapshot, for as long as a call
	// is under way. It is empty if the function keeps none.
	State []int
	// Budget is the place of the parameter that says how many more snapshots may be taken.
	Budget int
}

// Rules are the derivatives given for a function, in the leaves of that function.
// "Tangents" and "adjoints" are those of the parameters in Wrt; "seeds" and "their
// tangents" are those of the results that hold floats. All are plain.
type Rules struct {
	// Wrt marks the parameters that the rules account for. All hold floats.
	Wrt []bool
	// Blind has, for each other parameter that holds floats, the error to give if
	// it varies. Its span is left for the call.
	Blind []*Error

	JVP *Func // arguments, tangents → results, their tangents
	// Recurrence, if set, is another form of JVP, from which Taylor mode gets a shorter recurrence.
	Recurrence *Func

	// The latest reverse rule: VJP, or the pair, or neither.
	VJP     *Func // arguments, seeds → adjoints
	Forward *Func // tape, arguments → results
	Reverse *Func // tape, seeds → adjoints
}

// A Block is a region: a list of instructions with parameters, which yields values.
type Block struct {
	Params []*Value
	Instrs []*Instr
	Yield  []*Value
	Parent *Instr // nil for a function's body

	// Twin is the primal block that this tangent or reverse block mirrors, from
	// unzip to trim. The twin of a callee's second half is the body of its first.
	Twin *Block
}

// An Instr is one operation.
type Instr struct {
	Op      Op
	Args    []*Value
	Results []*Value
	Blocks  []*Block
	Parent  *Block
	Attrs

	Span Span
	// Role is the sweep that the instruction belongs to.
	Role Role
	// Origin is the instruction, in the function that was differentiated, that
	// this one copies or is the derivative of.
	Origin *Instr
}

// Attrs are the parts of an instruction that are not values. Each op uses a few.
type Attrs struct {
	Callee *Func   // call, linear and the derivatives
	Math   Math    // math
	Global *Global // global, set_global
	Host   *Host   // host
	Text   string  // assert, same_shape: the message
	Help   string  // assert: the mend
	Cause  error   // assert: if set, what its failure wraps, for a program to recognise

	// InRange promises that a get, set or integer division cannot fail here. It
	// may rest on the branches and checks before it, so it is no leave to hoist.
	InRange bool
	// Fresh promises that a set overwrites a constant filler, as when an array is
	// built element by element. So it has no adjoint to clear.
	Fresh bool
	Flip  [2]bool // matmul: which operands are read transposed

	Reverse bool // for: i runs down from hi-1
	Bounded bool // for, loop, recursive call: the static tape need not ask for a bound, as under #[max_iters]
	// Sweeps marks a for whose trips each start by calling for one sweep of a derivative,
	// as for a column of a Jacobian. Several such calls may be run together.
	Sweeps bool
	// Snapshots is the budget of a #[checkpoint] loop: k, or AutoSnapshots. It is 0 for other loops.
	Snapshots int

	Wrt       []bool // derivatives: the callee's parameters to differentiate by; all hold floats
	WithValue bool   // grad
	Quiet     bool   // derivatives: leave out the callee's output

	Primals  int    // linear
	Recalled *Value // recall
	Slot     *Slot  // push, pop
	// Slots has the slot that each word of a store or load came from, for the optimiser. It is nil in a user's frame.
	Slots []*Slot
}

// AutoSnapshots lets a checkpointed loop keep as many snapshots as its trip count has bits.
const AutoSnapshots = -1

// A Slot is the identity that a push shares with its pop.
type Slot struct {
	Number int // as shown: #1
	// InFrame marks the pushes and pops of a user's rule. They pair up only as the
	// program runs, so no pass may drop one. They have a tape to themselves.
	InFrame bool
}

// FrameBottom is the tag under a rule's frame. A user's push(v) pushes the leaves
// of v and then a tag for its type, an i64 above FrameBottom; a user's pop checks
// the tag first, so it can never read what its own forward half did not push.
const FrameBottom = 0

// NewFunc returns a function with an empty body.
func NewFunc(name string, span Span) *Func { return &Func{Name: name, Span: span, Body: &Block{}} }

// Params are the parameters of f's body.
func (f *Func) Params() []*Value { return f.Body.Params }

// Return ends f's body, and sets its result types.
func (f *Func) Return(values ...*Value) { f.Body.Yield, f.Results = values, TypesOf(values) }

// AddParam gives b one more parameter.
func (b *Block) AddParam(t Type, name string) *Value {
	param := &Value{Type: t, Name: name, Owner: b}
	b.Params = append(b.Params, param)
	return param
}

// Outer is the block around b, or nil for a function's body.
func (b *Block) Outer() *Block {
	if b.Parent == nil {
		return nil
	}
	return b.Parent.Parent
}

// Encloses reports whether inner is b or lies within it.
func (b *Block) Encloses(inner *Block) bool {
	for inner != nil && inner != b {
		inner = inner.Outer()
	}
	return inner == b
}

// All visits the instructions of b and of the blocks within, in written order.
func (b *Block) All() iter.Seq[*Instr] {
	return func(visit func(*Instr) bool) { b.walk(visit) }
}

func (b *Block) walk(visit func(*Instr) bool) bool {
	for _, in := range b.Instrs {
		if !visit(in) {
			return false
		}
		for _, inner := range in.Blocks {
			if !inner.walk(visit) {
				return false
			}
		}
	}
	return true
}

// Result is the only result of in.
func (in *Instr) Result() *Value { return in.Results[0] }

// AddResult gives in one more result.
func (in *Instr) AddResult(t Type) *Value {
	result := &Value{Type: t, Def: in, Role: in.Role}
	in.Results = append(in.Results, result)
	return result
}

// AddBlock gives in one more block.
func (in *Instr) AddBlock() *Block {
	block := &Block{Parent: in}
	in.Blocks = append(in.Blocks, block)
	return block
}

// Path is the indices of a get, set, peek, put or accum.
func (in *Instr) Path() []*Value {
	if in.Op == OpGet || in.Op == OpPeek {
		return in.Args[1:]
	}
	return in.Args[1 : len(in.Args)-1]
}

// Last is the last operand: what a write or a push stores.
func (in *Instr) Last() *Value { return in.Args[len(in.Args)-1] }

// TakesTape reports whether one of in's operands is a tape.
func (in *Instr) TakesTape() bool { return slices.ContainsFunc(in.Args, (*Value).IsTape) }

// HasEffect reports whether in itself can fail, run for ever or be seen from
// outside, so that it must stay though nobody uses its results. It does not look
// into blocks or callees. Running out of memory does not count.
func (in *Instr) HasEffect() bool {
	switch in.Op {
	case OpDiv, OpRem:
		divisor := in.Args[1]
		return divisor.Type.Kind.IsInt() && !in.InRange && (!divisor.IsConst() || divisor.IsZero())
	case OpGet, OpSet:
		return !in.InRange
	case OpFill:
		n := in.Args[0]
		knownLength := n.Def != nil && n.Def.Op == OpLen || n.IsConst() && n.Int() >= 0
		return !in.InRange && !knownLength
	case OpLinear: // a rule's reverse half must pop what its forward half pushed
		return in.TakesTape()
	}
	return in.Op.info().stays
}
