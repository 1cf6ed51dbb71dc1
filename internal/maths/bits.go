package maths

import "github.com/adrepl/adrepl/ir"

// Bits computes a bitwise operation on integers of kind k. An i32 still has to be wrapped.
func Bits(op ir.Op, k ir.Kind, x, y int64) int64 {
	places := y & 63
	if k == ir.I32 {
		places = y & 31
	}
	switch op {
	case ir.OpBitAnd:
		return x & y
	case ir.OpBitOr:
		return x | y
	case ir.OpXor:
		return x ^ y
	case ir.OpShl:
		return x << places
	}
	return x >> places
}
