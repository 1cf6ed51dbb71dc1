package wasm

import (
	"encoding/binary"
	"fmt"
	"math"
)

// An Expr is code that gives one value. It runs wherever it is used, and as often,
// until Func.Let pins it. A condition is an I32, or a mask in each lane of a V128.
type Expr struct {
	Type Type
	code string
}

// An operation has its encoding for each type, in the order I32, I64, F32, F64, V128.
type operation [5]string

func op(bytes ...byte) string { return string(bytes) }
func simd(n int) string       { return "\xfd" + unsigned(n) }

func (o operation) of(t Type) string {
	code := o[I32-t]
	if code == "" {
		panic(fmt.Sprintf("wasm: type %#x lacks the operation %x", t, o))
	}
	return code
}

var (
	loads  = operation{"\x28", "\x29", "\x2a", "\x2b", simd(0)}
	stores = operation{"\x36", "\x37", "\x38", "\x39", simd(11)}
)

// place encodes an offset, with no promise of alignment.
func place(offset int) string { return "\x00" + unsigned(offset) }

// Const is the value of type t with these bits, which a V128 has in both lanes.
func Const(t Type, bits uint64) Expr {
	word := string(binary.LittleEndian.AppendUint64(nil, bits))
	switch t {
	case I32:
		return Expr{t, "\x41" + signed(int64(int32(bits)))}
	case I64:
		return Expr{t, "\x42" + signed(int64(bits))}
	case F32:
		return Expr{t, "\x43" + word[:4]}
	case F64:
		return Expr{t, "\x44" + word}
	}
	return Expr{t, simd(12) + word + word}
}

// Int32 is a constant.
func Int32(n int) Expr { return Const(I32, uint64(n)) }

// Int64 is a constant.
func Int64(n int64) Expr { return Const(I64, uint64(n)) }

// Float is the constant x as an F32, an F64, or two F64.
func Float(t Type, x float64) Expr {
	if t == F32 {
		return Const(t, uint64(math.Float32bits(float32(x))))
	}
	return Const(t, math.Float64bits(x))
}

// Load reads at address + offset.
func Load(t Type, address Expr, offset int) Expr {
	return Expr{t, address.located() + loads.of(t) + place(offset)}
}

// LoadCount reads 32 unsigned bits as an I64.
func LoadCount(address Expr, offset int) Expr {
	return Expr{I64, address.located() + "\x35" + place(offset)}
}

// isIntZero serves the only folding that is done: loops start at zero, and wazero folds nothing.
func (x Expr) isIntZero() bool { return x.code == "\x41\x00" || x.code == "\x42\x00" }

func (x Expr) unary(o operation) Expr { return Expr{x.Type, x.code + o.of(x.Type)} }

func (x Expr) binary(y Expr, o operation) Expr { return Expr{x.Type, x.code + y.code + o.of(x.Type)} }

func (x Expr) compare(y Expr, o operation) Expr {
	result := x.binary(y, o)
	if x.Type != V128 {
		result.Type = I32
	}
	return result
}

// Add is x + y. Like all arithmetic here, it takes integers as signed and lanes as floats.
func (x Expr) Add(y Expr) Expr {
	switch {
	case y.isIntZero():
		return x
	case x.isIntZero():
		return y
	}
	return x.binary(y, operation{"\x6a", "\x7c", "\x92", "\xa0", simd(240)})
}

// Sub is x - y.
func (x Expr) Sub(y Expr) Expr {
	if y.isIntZero() {
		return x
	}
	return x.binary(y, operation{"\x6b", "\x7d", "\x93", "\xa1", simd(241)})
}

// Mul is x * y.
func (x Expr) Mul(y Expr) Expr {
	return x.binary(y, operation{"\x6c", "\x7e", "\x94", "\xa2", simd(242)})
}

// Div is x / y. On integers it traps at zero and at overflow.
func (x Expr) Div(y Expr) Expr {
	return x.binary(y, operation{"\x6d", "\x7f", "\x95", "\xa3", simd(243)})
}

// Rem is x % y, of integers.
func (x Expr) Rem(y Expr) Expr { return x.binary(y, operation{"\x6f", "\x81"}) }

// And works on bits. Wazero miscompiles an ordered comparison of it with zero.
func (x Expr) And(y Expr) Expr { return x.binary(y, operation{"\x71", "\x83", 4: simd(78)}) }

// Or works on bits.
func (x Expr) Or(y Expr) Expr { return x.binary(y, operation{"\x72", "\x84", 4: simd(80)}) }

// Xor works on bits.
func (x Expr) Xor(y Expr) Expr { return x.binary(y, operation{"\x73", "\x85", 4: simd(81)}) }

// Shl shifts left by n, modulo the width.
func (x Expr) Shl(n Expr) Expr { return x.binary(n, operation{"\x74", "\x86"}) }

// Shr shifts right by n, modulo the width, and keeps the sign.
func (x Expr) Shr(n Expr) Expr { return x.binary(n, operation{"\x75", "\x87"}) }

// IntAdd adds lanes as integers.
func (x Expr) IntAdd(y Expr) Expr { return x.binary(y, operation{4: simd(206)}) }

// IntSub subtracts lanes as integers.
func (x Expr) IntSub(y Expr) Expr { return x.binary(y, operation{4: simd(209)}) }

// Plus adds a constant to an integer.
func (x Expr) Plus(n int64) Expr {
	switch {
	case n == 0:
		return x
	case n < 0:
		return x.Sub(Const(x.Type, uint64(-n))) // wazero has no negative immediates
	}
	return x.Add(Const(x.Type, uint64(n)))
}

// Times multiplies an integer by a constant.
func (x Expr) Times(n int64) Expr {
	for shift := range 31 {
		if n == 1<<shift {
			return x.Left(shift)
		}
	}
	return x.Mul(Const(x.Type, uint64(n)))
}

func (x Expr) shift(n int, o operation) Expr {
	switch {
	case n == 0 || x.isIntZero():
		return x
	case x.Type == I64:
		return x.binary(Int64(int64(n)), o)
	}
	return x.binary(Int32(n), o)
}

// Left shifts.
func (x Expr) Left(n int) Expr { return x.shift(n, operation{"\x74", "\x86", 4: simd(203)}) }

// Right shifts zeros in.
func (x Expr) Right(n int) Expr { return x.shift(n, operation{"\x76", "\x88", 4: simd(205)}) }

// Eq is x == y.
func (x Expr) Eq(y Expr) Expr {
	return x.compare(y, operation{"\x46", "\x51", "\x5b", "\x61", simd(71)})
}

// Ne is x != y.
func (x Expr) Ne(y Expr) Expr {
	return x.compare(y, operation{"\x47", "\x52", "\x5c", "\x62", simd(72)})
}

// Lt is x < y.
func (x Expr) Lt(y Expr) Expr {
	return x.compare(y, operation{"\x48", "\x53", "\x5d", "\x63", simd(73)})
}

// Gt is x > y.
func (x Expr) Gt(y Expr) Expr {
	return x.compare(y, operation{"\x4a", "\x55", "\x5e", "\x64", simd(74)})
}

// Le is x <= y.
func (x Expr) Le(y Expr) Expr {
	return x.compare(y, operation{"\x4c", "\x57", "\x5f", "\x65", simd(75)})
}

// Ge is x >= y.
func (x Expr) Ge(y Expr) Expr {
	return x.compare(y, operation{"\x4e", "\x59", "\x60", "\x66", simd(76)})
}

// Below is x < y without signs, so it also says that an index is not negative.
func (x Expr) Below(y Expr) Expr { return x.compare(y, operation{"\x49", "\x54"}) }

// Is compares an integer with a constant.
func (x Expr) Is(n int64) Expr { return x.Eq(Const(x.Type, uint64(n))) }

// IsNot compares an integer with a constant.
func (x Expr) IsNot(n int64) Expr { return x.Ne(Const(x.Type, uint64(n))) }

// Not negates a condition.
func (x Expr) Not() Expr { return x.unary(operation{"\x45", 4: simd(77)}) }

// All is whether a mask holds in both lanes.
func (x Expr) All() Expr { return Expr{I32, x.code + simd(196)}.Is(3) }

// Neg negates a float.
func (x Expr) Neg() Expr { return x.unary(operation{2: "\x8c", "\x9a", simd(237)}) }

// Abs is that of a float.
func (x Expr) Abs() Expr { return x.unary(operation{2: "\x8b", "\x99", simd(236)}) }

// Ceil rounds up.
func (x Expr) Ceil() Expr { return x.unary(operation{2: "\x8d", "\x9b", simd(116)}) }

// Floor rounds down.
func (x Expr) Floor() Expr { return x.unary(operation{2: "\x8e", "\x9c", simd(117)}) }

// Trunc rounds towards zero.
func (x Expr) Trunc() Expr { return x.unary(operation{2: "\x8f", "\x9d", simd(122)}) }

// Sqrt is the square root.
func (x Expr) Sqrt() Expr { return x.unary(operation{2: "\x91", "\x9f", simd(239)}) }

// Min is NaN if either float is, and puts -0 below +0.
func (x Expr) Min(y Expr) Expr { return x.binary(y, operation{2: "\x96", "\xa4", simd(244)}) }

// Max is like Min.
func (x Expr) Max(y Expr) Expr { return x.binary(y, operation{2: "\x97", "\xa5", simd(245)}) }

// AtMost is y in each lane where y < x, else x.
func (x Expr) AtMost(y Expr) Expr { return x.binary(y, operation{4: simd(246)}) }

// AtLeast is y in each lane where x < y, else x.
func (x Expr) AtLeast(y Expr) Expr { return x.binary(y, operation{4: simd(247)}) }

// Select is x where cond holds, else y.
func Select(cond, x, y Expr) Expr {
	if cond.Type == V128 {
		return Expr{V128, x.code + y.code + cond.code + simd(82)}
	}
	return Expr{x.Type, x.code + y.code + cond.code + "\x1b"}
}

// conversions has, for each type, the operation that gives it.
var conversions = map[Type]operation{
	I32: {1: "\xa7", "\xfc\x00", "\xfc\x02"},
	I64: {"\xac", 2: "\xfc\x04", "\xfc\x06"},
	F32: {"\xb2", "\xb4", 3: "\xb6"},
	F64: {"\xb7", "\xb9", "\xbb"},
}

// To converts a number. Integers wrap, and floats saturate.
func (x Expr) To(t Type) Expr {
	if x.Type == t {
		return x
	}
	if x.isIntZero() {
		return Const(t, 0)
	}
	return Expr{t, x.code + conversions[t].of(x.Type)}
}

// Unsigned widens an I32 with zeros.
func (x Expr) Unsigned() Expr { return Expr{I64, x.code + operation{"\xad"}.of(x.Type)} }

// Bits reads a float as the integer of its size, or the reverse.
func (x Expr) Bits() Expr {
	other := [...]Type{F32, F64, I32, I64}[I32-x.Type]
	return Expr{other, x.code + operation{"\xbe", "\xbf", "\xbc", "\xbd"}.of(x.Type)}
}

// WithLane is x with an I64 or an F64 in one lane.
func (x Expr) WithLane(lane int, y Expr) Expr {
	return Expr{V128, x.code + y.code + operation{1: simd(30), 3: simd(34)}.of(y.Type) + op(byte(lane))}
}

// Pair has two I64 or two F64 as its lanes. Unlike a splat instruction, it does not
// wait for whatever its register held before.
func Pair(first, second Expr) Expr { return Const(V128, 0).WithLane(0, first).WithLane(1, second) }

// Splat has x in both lanes.
func (x Expr) Splat() Expr { return Pair(x, x) }

// Lane is one lane, as an I64 or an F64.
func (x Expr) Lane(t Type, lane int) Expr {
	return Expr{t, x.code + operation{1: simd(29), 3: simd(33)}.of(t) + op(byte(lane))}
}

// Gather reads two lanes from two offsets.
func Gather(address Expr, first, second int) Expr {
	low := address.located() + simd(93) + place(first)
	return Expr{V128, address.located() + low + simd(87) + place(second) + op(1)}
}

// Scatter writes two lanes to two offsets.
func (f *Func) Scatter(address Expr, first, second int, x Expr) {
	for lane, offset := range []int{first, second} {
		f.emit(address.located(), x.code, simd(91), place(offset), op(byte(lane)))
	}
}
