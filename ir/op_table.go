package ir

import (
	"fmt"
	"iter"
)

// A class is a family of operations that most passes treat alike.
type class uint8

const (
	otherScalar class = iota + 1
	arithmetic
	comparison
	bitwise
	arrayData
	branch
	loop
	call
	derivative
	outside
	tapeAccess
)

type opInfo struct {
	name   string
	symbol string // if it is written between its operands
	class  class
	// stays marks an operation that always has an effect: see [Instr.HasEffect].
	stays bool
}

var opTable = [...]opInfo{
	OpCopy:   {name: "copy", class: otherScalar},
	OpAdd:    {name: "add", symbol: "+", class: arithmetic},
	OpSub:    {name: "sub", symbol: "-", class: arithmetic},
	OpMul:    {name: "mul", symbol: "*", class: arithmetic},
	OpDiv:    {name: "div", symbol: "/", class: arithmetic},
	OpRem:    {name: "rem", symbol: "%", class: arithmetic},
	OpNeg:    {name: "neg", class: otherScalar},
	OpEq:     {name: "eq", symbol: "==", class: comparison},
	OpNe:     {name: "ne", symbol: "!=", class: comparison},
	OpLt:     {name: "lt", symbol: "<", class: comparison},
	OpLe:     {name: "le", symbol: "<=", class: comparison},
	OpGt:     {name: "gt", symbol: ">", class: comparison},
	OpGe:     {name: "ge", symbol: ">=", class: comparison},
	OpNot:    {name: "not", class: otherScalar},
	OpAnd:    {name: "and", symbol: "&&", class: otherScalar},
	OpOr:     {name: "or", symbol: "||", class: otherScalar},
	OpBitAnd: {name: "bit_and", symbol: "&", class: bitwise},
	OpBitOr:  {name: "bit_or", symbol: "|", class: bitwise},
	OpXor:    {name: "xor", class: bitwise},
	OpShl:    {name: "shl", symbol: "<<", class: bitwise},
	OpShr:    {name: "shr", symbol: ">>", class: bitwise},
	OpCast:   {name: "cast", class: otherScalar},
	OpMath:   {name: "math", class: otherScalar},
	OpSelect: {name: "select", class: otherScalar},
	OpDetach: {name: "detach", class: otherScalar},

	OpArray:     {name: "array", class: arrayData},
	OpFill:      {name: "fill", class: arrayData},
	OpLen:       {name: "len", class: arrayData},
	OpGet:       {name: "get", class: arrayData},
	OpSet:       {name: "set", class: arrayData},
	OpAppend:    {name: "append", class: arrayData},
	OpDropLast:  {name: "drop_last", class: arrayData},
	OpSameShape: {name: "same_shape", class: arrayData, stays: true},
	OpMatMul:    {name: "matmul", class: arrayData},
	OpPeek:      {name: "peek", class: arrayData},
	OpPut:       {name: "put", class: arrayData},
	OpAccum:     {name: "accum", class: arrayData},
	OpSparse:    {name: "sparse", class: arrayData},
	OpFit:       {name: "fit", class: arrayData},

	OpIf:   {name: "if", class: branch},
	OpFor:  {name: "for", class: loop},
	OpLoop: {name: "loop", class: loop, stays: true},
	OpCall: {name: "call", class: call},

	OpGlobal:    {name: "global", class: outside},
	OpSetGlobal: {name: "set_global", class: outside, stays: true},
	OpAssert:    {name: "assert", class: outside, stays: true},
	OpHost:      {name: "host", class: outside, stays: true},

	OpGrad:   {name: "grad", class: derivative, stays: true},
	OpJVP:    {name: "jvp", class: derivative, stays: true},
	OpVJP:    {name: "vjp", class: derivative, stays: true},
	OpJet:    {name: "jet", class: derivative, stays: true},
	OpLinks:  {name: "links", class: derivative, stays: true},
	OpLinear: {name: "linear", class: call},

	OpRecall: {name: "recall", class: tapeAccess},
	OpTape:   {name: "tape", class: tapeAccess},
	OpPush:   {name: "push", class: tapeAccess, stays: true},
	OpPop:    {name: "pop", class: tapeAccess, stays: true},
	OpStore:  {name: "store", class: tapeAccess, stays: true},
	OpLoad:   {name: "load", class: tapeAccess, stays: true},
}

func (op Op) info() opInfo {
	if int(op) < len(opTable) {
		return opTable[op]
	}
	return opInfo{name: fmt.Sprintf("Op(%d)", uint8(op))}
}

// Ops visits every operation.
func Ops() iter.Seq[Op] {
	return func(visit func(Op) bool) {
		for op := range Op(len(opTable)) {
			if !visit(op) {
				return
			}
		}
	}
}

func (op Op) String() string { return op.info().name }

// Symbol is the infix operator of op, or "".
func (op Op) Symbol() string { return op.info().symbol }

// IsScalar reports whether op computes one scalar from scalars. OpCopy and
// OpDetach count as such, though they also pass arrays on.
func (op Op) IsScalar() bool {
	return op.info().class == otherScalar || op.IsArithmetic() || op.IsComparison() || op.IsBitwise()
}

// IsArithmetic reports whether op is one of + - * / %.
func (op Op) IsArithmetic() bool { return op.info().class == arithmetic }

// IsComparison reports whether op is one of == != < <= > >=.
func (op Op) IsComparison() bool { return op.info().class == comparison }

// IsBitwise reports whether op works on the bits of two integers.
func (op Op) IsBitwise() bool { return op.info().class == bitwise }

// IsOnArrays reports whether op makes, reads, writes or compares arrays, plain or sparse.
func (op Op) IsOnArrays() bool { return op.info().class == arrayData }

// IsLoop reports whether op is OpFor or OpLoop.
func (op Op) IsLoop() bool { return op.info().class == loop }

// IsDerivative reports whether op stands for a derivative of its callee, as OpGrad does.
func (op Op) IsDerivative() bool { return op.info().class == derivative }

func (op Op) hasCallee() bool { return op.info().class == call || op.IsDerivative() }

func (op Op) blocks() int {
	switch op.info().class {
	case branch:
		return 2
	case loop:
		return 1
	}
	return 0
}
