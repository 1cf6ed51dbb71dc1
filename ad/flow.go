package ad

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// marks are what an analysis has found out about a value, as a set of bits.
type marks uint8

// A flow spreads marks from operands to results until nothing changes. It knows
// branches, loops and the tape, and leaves the other operations to its transfer
// function. A callee is analysed once for each way its arguments are marked.
//
// A pop gets the marks of its slot's pushes, but only of those on the same tape: two
// calls of one gradient share code and slots, and may vary in different arguments.
type flow struct {
	constant func(*ir.Value) marks
	transfer func(at *facts, in *ir.Instr)

	contexts map[flowContext]*facts
	round    int
	changes  int
}

type flowContext struct {
	f      *ir.Func
	inRule bool
	args   string
	lender *facts // if f takes a tape, the keeper of its caller
}

// facts are the marks of one function's values, in one context.
type facts struct {
	flowContext
	flow    *flow
	marks   map[*ir.Value]marks
	methods map[*ir.Instr]*method // of the calls with a varied argument
	round   int

	// The keeper is the nearest call, this one included, that takes no tape. All that
	// is pushed under it is popped under it, so it has the marks of the slots.
	keeper *facts
	slots  map[*ir.Slot]marks
}

// solve analyses f. Recursion and the tape carry marks to code that has been
// visited already, so it takes rounds.
func (fl *flow) solve(f *ir.Func, args []marks, stop func() bool) *facts {
	fl.contexts = map[flowContext]*facts{}
	for {
		before := fl.changes
		fl.round++
		root := fl.enter(nil, f, false, args)
		if fl.changes == before || stop() {
			return root
		}
	}
}

// enter analyses a call of f, once in each round. The root has no caller.
func (fl *flow) enter(caller *facts, f *ir.Func, inRule bool, args []marks) *facts {
	context := flowContext{f: f, inRule: inRule, args: string(apply(args, func(m marks) byte { return byte(m) }))}
	if takesTape(f) {
		context.lender = caller.keeper
	}
	at := fl.contexts[context]
	if at == nil {
		at = &facts{flowContext: context, flow: fl, marks: map[*ir.Value]marks{}, methods: map[*ir.Instr]*method{}}
		if at.keeper = context.lender; at.keeper == nil {
			at.keeper, at.slots = at, map[*ir.Slot]marks{}
		}
		fl.contexts[context] = at
		for i, param := range f.Params() {
			at.add(param, args[i])
		}
	}
	if at.round < fl.round {
		at.round = fl.round
		at.block(f.Body)
	}
	return at
}

func takesTape(f *ir.Func) bool { return slices.ContainsFunc(f.Params(), (*ir.Value).IsTape) }

func (at *facts) of(v *ir.Value) marks {
	if v.IsConst() {
		return at.flow.constant(v)
	}
	return at.marks[v]
}

// add gives v the marks m, and reports whether any was new.
func (at *facts) add(v *ir.Value, m marks) bool {
	if m == 0 || at.marks[v]&m == m {
		return false
	}
	at.marks[v] |= m
	at.flow.changes++
	return true
}

func (at *facts) block(block *ir.Block) {
	for _, in := range block.Instrs {
		switch in.Op {
		case ir.OpIf:
			for _, arm := range in.Blocks {
				at.block(arm)
				for k, result := range in.Results {
					at.add(result, at.of(arm.Yield[k]))
				}
			}
		case ir.OpFor, ir.OpLoop:
			at.loop(in)
		case ir.OpPush:
			if key, m := slotKey(in), at.of(in.Last()); at.keeper.slots[key]&m != m {
				at.keeper.slots[key] |= m
				at.flow.changes++
			}
		case ir.OpPop:
			if in.Result().Type.HasFloats() {
				at.add(in.Result(), at.keeper.slots[slotKey(in)])
			}
		default:
			at.flow.transfer(at, in)
		}
	}
}

func (at *facts) loop(in *ir.Instr) {
	body := in.Body()
	carry := func(values []*ir.Value) (changed bool) {
		for k, param := range body.Carried() {
			changed = at.add(param, at.of(values[k])) || changed
			at.add(in.Results[k], at.of(param))
		}
		return changed
	}
	carry(in.Starts())
	for again := true; again; again = carry(body.Yield) {
		at.block(body)
	}
}

func (at *facts) anyMarked(values []*ir.Value, m marks) bool {
	return slices.ContainsFunc(values, func(v *ir.Value) bool { return at.of(v)&m != 0 })
}

// slotKey is the slot of a push or pop, for an analysis. Which push feeds which pop
// in a user's frame is not known until it runs, so all those count as one slot.
func slotKey(in *ir.Instr) *ir.Slot {
	if in.Slot.InFrame {
		return nil
	}
	return in.Slot
}
