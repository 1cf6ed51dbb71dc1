package interp

import (
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

func (c *compiler) instr(in *ir.Instr) {
	if own.IsAlias(in) {
		c.assigned[in.Result()] = c.reg(in.Args[0])
		return
	}
	c.define(in.Results...)
	switch in.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpDiv, ir.OpRem, ir.OpNeg, ir.OpMath,
		ir.OpEq, ir.OpNe, ir.OpLt, ir.OpLe, ir.OpGt, ir.OpGe, ir.OpNot, ir.OpAnd, ir.OpOr,
		ir.OpBitAnd, ir.OpBitOr, ir.OpXor, ir.OpShl, ir.OpShr:
		c.arithmetic(in)
	case ir.OpCast:
		c.cast(in.Result(), in.Args[0])
	case ir.OpSelect:
		c.emit(opMove, c.reg(in.Result()), c.reg(in.Args[2]), 0)
		c.emit(opUnless, c.reg(in.Args[0]), 0, c.here()+2)
		c.emit(opMove, c.reg(in.Result()), c.reg(in.Args[1]), 0)
	case ir.OpLen:
		c.emit(opLen, c.reg(in.Result()), c.reg(in.Args[0]), 0)
	case ir.OpGet:
		c.follow(opGet, c.reg(in.Result()), in.Args[0], in.Path())
	case ir.OpPeek:
		c.follow(opPeek, c.reg(in.Result()), in.Args[0], in.Path())
	case ir.OpSet, ir.OpPut, ir.OpAccum:
		c.write(in)
	case ir.OpAppend:
		c.emit(opMove, c.reg(in.Result()), c.reg(in.Args[0]), 0)
		c.emit(opAppend, c.reg(in.Result()), c.reg(in.Last()), 0)
		c.slow(in)
	case ir.OpAssert:
		c.emit(opUnless, c.reg(in.Args[0]), 0, c.here()+2)
		c.emit(opJump, 0, 0, c.here()+2)
		c.slow(in)
	case ir.OpArray, ir.OpFill, ir.OpSameShape, ir.OpMatMul, ir.OpFit, ir.OpDropLast, ir.OpGlobal, ir.OpSetGlobal, ir.OpHost, ir.OpTape:
		c.slow(in)
	case ir.OpIf:
		c.branch(in)
	case ir.OpFor:
		c.countedLoop(in)
	case ir.OpLoop:
		c.loop(in)
	case ir.OpCall:
		c.emit(opCall, c.list(in.Results), c.list(in.Args), int32(len(c.callees)))
		c.callees = append(c.callees, callee{f: in.Callee})
	case ir.OpPush, ir.OpStore:
		for _, v := range in.Args[1:] {
			c.emit(opPush, c.reg(in.Args[0]), c.reg(v), 0)
		}
	case ir.OpPop, ir.OpLoad:
		for _, v := range in.Results {
			c.emit(opPop, c.reg(v), c.reg(in.Args[0]), 0)
		}
	default:
		panic("interp: " + in.Op.String() + " cannot run before ad has expanded it")
	}
}

func (c *compiler) slow(in *ir.Instr) { c.emit(opSlow, c.list(in.Results), c.list(in.Args), 0) }

// The opcodes for floats and for integers. Gt and Ge swap their operands.
var arithmetic = [...]struct{ float, integer opcode }{
	ir.OpAdd: {opAddF, opAddI}, ir.OpSub: {opSubF, opSubI}, ir.OpMul: {opMulF, opMulI},
	ir.OpDiv: {opDivF, opDivI}, ir.OpRem: {opRemF, opRemI}, ir.OpNeg: {opNegF, opSubI},
	ir.OpEq: {opEqF, opEqI}, ir.OpNe: {opNeF, opNeI},
	ir.OpLt: {opLtF, opLtI}, ir.OpLe: {opLeF, opLeI}, ir.OpGt: {opLtF, opLtI}, ir.OpGe: {opLeF, opLeI},
	ir.OpNot: {integer: opEqI}, ir.OpAnd: {integer: opAnd}, ir.OpOr: {integer: opOr},
	ir.OpBitAnd: {integer: opAnd}, ir.OpBitOr: {integer: opOr},
	ir.OpXor: {integer: opBits}, ir.OpShl: {integer: opBits}, ir.OpShr: {integer: opBits},
	ir.OpMath: {float: opMath},
}

// arithmetic computes an f32 as an f64. That has over twice the digits, so for
// + - * / and % the second rounding changes nothing.
func (c *compiler) arithmetic(in *ir.Instr) {
	result, operands := c.reg(in.Result()), [2]register{zero, zero}
	for i, arg := range in.Args {
		operands[i] = c.widened(arg, c.scratch[i])
	}
	op, isFloat := arithmetic[in.Op].integer, in.Args[0].Type.Kind.IsFloat()
	if isFloat {
		op = arithmetic[in.Op].float
	}
	if in.Op == ir.OpGt || in.Op == ir.OpGe || in.Op == ir.OpNeg && !isFloat {
		operands[0], operands[1] = operands[1], operands[0]
	}
	at := c.emit(op, result, operands[0], operands[1])
	c.steps[at].aux = uint8(in.Math)
	switch in.Result().Type.Kind {
	case ir.F32:
		c.emit(opNarrow, result, result, 0)
	case ir.I32:
		c.emit(opWrap, result, result, 0)
	}
}

func (c *compiler) widened(v *ir.Value, spare register) register {
	if v.Type.Kind != ir.F32 {
		return c.reg(v)
	}
	c.emit(opWiden, spare, c.reg(v), 0)
	return spare
}

func (c *compiler) cast(result, x *ir.Value) {
	to, fromFloat := result.Type.Kind, x.Type.Kind.IsFloat()
	op := opMove
	switch {
	case fromFloat && to == ir.F32:
		op = opNarrow
	case fromFloat && to.IsInt():
		op = opF64ToInt
	case fromFloat && to == ir.Bool:
		op = opNeF
	case fromFloat:
	case to == ir.F64:
		op = opIntToF64
	case to == ir.F32:
		op = opIntToF32
	case to == ir.I32:
		op = opWrap
	case to == ir.Bool:
		op = opNeI
	}
	at := c.emit(op, c.reg(result), c.widened(x, c.scratch[0]), zero)
	c.steps[at].aux = uint8(to)
}

// follow reads along a path through target, and returns the register that has what it reached.
func (c *compiler) follow(op opcode, target register, array *ir.Value, path []*ir.Value) register {
	from := c.reg(array)
	for _, i := range path {
		c.emit(op, target, from, c.reg(i))
		from = target
	}
	return from
}

// write tries to change one scalar in place, and leaves all else to the heap.
func (c *compiler) write(in *ir.Instr) {
	path, t := in.Path(), in.Last().Type
	if last := len(path) - 1; last >= 0 && !t.IsArray() && (in.Op != ir.OpAccum || t.Kind == ir.F64) {
		op := opStore
		if in.Op == ir.OpAccum {
			op = opAccum
		}
		c.emit(opMove, c.reg(in.Result()), c.reg(in.Args[0]), 0)
		c.emit(op, c.follow(opDescend, c.scratch[0], in.Args[0], path[:last]), c.reg(path[last]), c.reg(in.Last()))
	}
	c.slow(in)
}
