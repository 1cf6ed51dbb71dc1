package interp

import (
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// A compiler turns one function into steps. Each value has a register to the end
// of its block, after which the next block uses it again.
type compiler struct {
	*routine
	plan     *own.Plan
	probed   bool
	assigned map[*ir.Value]register
	constant map[uint64]register
	next     register
	scratch  [2]register // free between any two instructions
	origin   *ir.Instr
}

func compile(f *ir.Func, probed bool) *routine {
	c := &compiler{
		routine: &routine{}, plan: own.Of(f), probed: probed,
		assigned: map[*ir.Value]register{}, constant: map[uint64]register{},
	}
	c.recursive = c.plan.Recursive
	c.addConstant(0)
	c.addConstant(1)
	c.collectConstants(f.Body)
	c.next = register(len(c.constants))
	c.define(f.Params()...)
	c.scratch = [2]register{c.fresh(), c.fresh()}
	c.body(f.Body)
	c.emit(opReturn, c.list(f.Body.Yield), 0, 0)
	if probed {
		c.registers = c.assigned
	}
	return c.routine
}

// The registers of the first two constants.
const zero, one register = 0, 1

func (c *compiler) addConstant(bits uint64) {
	if _, ok := c.constant[bits]; !ok {
		c.constant[bits] = register(len(c.constants))
		c.constants = append(c.constants, bits)
	}
}

func (c *compiler) collectConstants(block *ir.Block) {
	collect := func(values []*ir.Value) {
		for _, v := range values {
			if v.IsConst() {
				c.addConstant(v.Bits)
			}
		}
	}
	collect(block.Yield)
	for _, in := range block.Instrs {
		collect(in.Args)
		for _, inner := range in.Blocks {
			c.collectConstants(inner)
		}
	}
}

func (c *compiler) fresh() register {
	c.next++
	c.frameSize = max(c.frameSize, int(c.next))
	return c.next - 1
}

func (c *compiler) define(values ...*ir.Value) {
	for _, v := range values {
		c.assigned[v] = c.fresh()
	}
}

func (c *compiler) reg(v *ir.Value) register {
	if v.IsConst() {
		return c.constant[v.Bits]
	}
	r, ok := c.assigned[v]
	if !ok {
		panic("interp: the value " + v.Name + " is used before it is defined")
	}
	return r
}

func (c *compiler) regs(values []*ir.Value) []register {
	regs := make([]register, len(values))
	for i, v := range values {
		regs[i] = c.reg(v)
	}
	return regs
}

func (c *compiler) list(values []*ir.Value) int32 {
	c.lists = append(c.lists, c.regs(values))
	return int32(len(c.lists) - 1)
}

// emit returns the step's place, for a later change to it.
func (c *compiler) emit(op opcode, a, b, third register) int {
	c.steps = append(c.steps, step{op: op, a: a, b: b, c: third})
	c.origins = append(c.origins, c.origin)
	return len(c.steps) - 1
}

func (c *compiler) here() int32 { return int32(len(c.steps)) }

func (c *compiler) each(op opcode, values []*ir.Value) {
	for _, v := range values {
		c.emit(op, c.reg(v), 0, 0)
	}
}

func (c *compiler) probe(op opcode, a int32) {
	if c.probed {
		c.emit(op, a, 0, 0)
	}
}

// body compiles all of a block but its yield.
func (c *compiler) body(block *ir.Block) {
	number := int32(len(c.blocks))
	if c.probed {
		c.blocks = append(c.blocks, block)
	}
	c.probe(opEnter, number)
	c.each(opRelease, c.plan.Entry(block))
	for _, in := range block.Instrs {
		c.origin = in
		c.probe(opBefore, 0)
		c.each(opRetain, c.plan.Before(in))
		c.instr(in)
		c.origin = in
		c.probe(opAfter, 0)
		retain, release := c.plan.After(in)
		c.each(opRetain, retain)
		c.each(opRelease, release)
	}
	c.each(opRetain, c.plan.Exit(block))
	c.probe(opLeave, number)
}

// region compiles a block that yields into targets.
func (c *compiler) region(block *ir.Block, targets []register) {
	outer := c.next
	c.body(block)
	c.moveAll(targets, c.regs(block.Yield))
	c.next = outer
}

// moveAll assigns all the sources at once. One that an earlier move would
// overwrite is saved first.
func (c *compiler) moveAll(targets, sources []register) {
	overwritten := map[register]bool{}
	for i, source := range sources {
		if overwritten[source] {
			sources[i] = c.fresh()
			c.emit(opMove, sources[i], source, 0)
		}
		overwritten[targets[i]] = targets[i] != source
	}
	for i, source := range sources {
		if targets[i] != source {
			c.emit(opMove, targets[i], source, 0)
		}
	}
}

func (c *compiler) branch(in *ir.Instr) {
	toElse := c.emit(opUnless, c.reg(in.Args[0]), 0, 0)
	c.region(in.Blocks[0], c.regs(in.Results))
	toEnd := c.emit(opJump, 0, 0, 0)
	c.steps[toElse].c = c.here()
	c.region(in.Blocks[1], c.regs(in.Results))
	c.steps[toEnd].c = c.here()
}

// startCarries keeps each carry of a loop in the register of its result.
func (c *compiler) startCarries(in *ir.Instr) []register {
	carries := c.regs(in.Results[:in.Carries()])
	for k, carry := range carries {
		c.assigned[in.Body().Carried()[k]] = carry
		c.emit(opMove, carry, c.reg(in.Starts()[k]), 0)
	}
	return carries
}

func (c *compiler) countedLoop(in *ir.Instr) {
	carries := c.startCarries(in)
	c.define(in.Body().Counter())
	i, lo, hi := c.reg(in.Body().Counter()), c.reg(in.Lo()), c.reg(in.Hi())
	c.emit(opLtI, c.scratch[0], lo, hi)
	toEnd := c.emit(opUnless, c.scratch[0], 0, 0)
	advance, limit := opNext, hi
	if in.Reverse {
		advance, limit = opPrev, lo
		c.emit(opSubI, i, hi, one)
	} else {
		c.emit(opMove, i, lo, 0)
	}
	start := c.here()
	c.region(in.Body(), carries)
	c.emit(advance, i, limit, start)
	c.steps[toEnd].c = c.here()
	if in.Parent.Parent == nil {
		c.loops = append(c.loops, topLoop{int(start), len(c.steps), i, lo, hi, in.Reverse})
	}
}

func (c *compiler) loop(in *ir.Instr) {
	carries := c.startCarries(in)
	trips, more := c.reg(in.Results[in.Carries()]), c.fresh()
	c.assigned[in.Body().Counter()] = trips
	c.emit(opMove, trips, zero, 0)
	toEnd := c.emit(opUnless, c.reg(in.Args[1]), 0, 0)
	start := c.here()
	c.region(in.Body(), append(carries, more))
	c.emit(opAgain, trips, more, start)
	c.steps[toEnd].c = c.here()
}
