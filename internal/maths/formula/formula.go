// Package formula describes the hot maths functions once, as straight-line code
// over 64-bit words. The JIT emits a description as vector instructions, and a
// test prints it as the Go code of package maths, so the two agree bit for bit.
//
// Every operation rounds on its own: WebAssembly has no fused multiply-add.
package formula

import (
	"math"

	"github.com/adrepl/adrepl/ir"
)

// An Op is one step of a formula, on operands X, Y and Z.
type Op uint8

// The operations. The first group reads words as floats, the second as integers.
const (
	Input Op = iota // the input numbered Bits
	Const           // Bits
	Add
	Sub
	Mul
	Div
	AtMost  // Y if Y < X, else X; so a NaN in X stays
	AtLeast // Y if X < Y, else X

	And
	Or
	Xor
	IntAdd
	IntSub
	ShiftLeft  // by Bits
	ShiftRight // by Bits, bringing in zeros
	Pick       // the bits of X where Z has ones, else those of Y
)

// A Node is an operation, and the value that it gives.
type Node struct {
	Op   Op
	Args []*Node
	Bits uint64
}

// A Range is the floats from Low to High, so never NaN.
type Range struct{ Low, High float64 }

// A Formula computes Results from Inputs.
type Formula struct {
	Inputs  int
	Results []*Node
	// Domain has the range of each input in which the formula is right. If it is
	// nil, the formula is right everywhere.
	Domain []Range
}

// Steps lists the nodes of f, each after its operands.
func (f *Formula) Steps() []*Node {
	var steps []*Node
	seen := map[*Node]bool{}
	var visit func(*Node)
	visit = func(n *Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, arg := range n.Args {
			visit(arg)
		}
		steps = append(steps, n)
	}
	for _, result := range f.Results {
		visit(result)
	}
	return steps
}

// Limits of the domains, which package maths shares.
const (
	SmallestNormal = 0x1p-1022
	LargestAngle   = 0x1p20
	LargestExpm1   = 709
	LargestPower   = 1e300
)

// Has reports whether m has a formula.
func Has(m ir.Math) bool { return catalogue[m].result != nil }

// For is the formula of m, which must have one.
func For(m ir.Math) *Formula {
	entry := catalogue[m]
	return &Formula{Inputs: m.Arity(), Results: []*Node{entry.result(input(0), input(1))}, Domain: entry.domain}
}

var (
	angles   = Range{-LargestAngle, LargestAngle}
	positive = Range{SmallestNormal, math.MaxFloat64}
)

var catalogue = map[ir.Math]struct {
	result func(x, y *Node) *Node
	domain []Range
}{
	ir.Sin:   {func(x, _ *Node) *Node { return reduceAngle(abs(x)).sin().xor(sign(x)) }, []Range{angles}},
	ir.Cos:   {func(x, _ *Node) *Node { return reduceAngle(abs(x)).cos() }, []Range{angles}},
	ir.Tan:   {func(x, _ *Node) *Node { return reduceAngle(abs(x)).tan().xor(sign(x)) }, []Range{angles}},
	ir.Exp:   {func(x, _ *Node) *Node { return exp(x, nil) }, nil},
	ir.Expm1: {func(x, _ *Node) *Node { return expm1(x) }, []Range{{-math.MaxFloat64, LargestExpm1}}},
	ir.Tanh:  {func(x, _ *Node) *Node { return tanh(x) }, nil},
	ir.Log:   {func(x, _ *Node) *Node { return log(x, nil) }, []Range{positive}},
	ir.Log1p: {func(x, _ *Node) *Node { return log1p(x) }, []Range{{-1 + 0x1p-53, math.MaxFloat64}}},
	ir.Pow:   {func(x, y *Node) *Node { return pow(x, y, nil) }, []Range{positive, {-LargestPower, LargestPower}}},
}

func input(n uint64) *Node              { return &Node{Op: Input, Bits: n} }
func word(bits uint64) *Node            { return &Node{Op: Const, Bits: bits} }
func number(x float64) *Node            { return word(math.Float64bits(x)) }
func apply(op Op, args ...*Node) *Node  { return &Node{Op: op, Args: args} }
func (x *Node) add(y *Node) *Node       { return apply(Add, x, y) }
func (x *Node) sub(y *Node) *Node       { return apply(Sub, x, y) }
func (x *Node) mul(y *Node) *Node       { return apply(Mul, x, y) }
func (x *Node) div(y *Node) *Node       { return apply(Div, x, y) }
func (x *Node) xor(y *Node) *Node       { return apply(Xor, x, y) }
func (x *Node) plus(c float64) *Node    { return x.add(number(c)) }
func (x *Node) times(c float64) *Node   { return x.mul(number(c)) }
func (x *Node) mask(bits uint64) *Node  { return apply(And, x, word(bits)) }
func (x *Node) left(n uint64) *Node     { return &Node{Op: ShiftLeft, Args: []*Node{x}, Bits: n} }
func (x *Node) right(n uint64) *Node    { return &Node{Op: ShiftRight, Args: []*Node{x}, Bits: n} }
func (x *Node) atMost(c float64) *Node  { return apply(AtMost, x, number(c)) }
func (x *Node) atLeast(c float64) *Node { return apply(AtLeast, x, number(c)) }

func sign(x *Node) *Node { return x.mask(1 << 63) }
func abs(x *Node) *Node  { return x.mask(1<<63 - 1) }

// leading keeps the first n significant bits of x, so that products of it are exact.
func leading(x *Node, n int) *Node { return x.mask(^uint64(0) << (53 - n)) }

// sum is x + y and its rounding error, where x is the larger (Dekker, 1971).
func sum(x, y *Node) (high, low *Node) {
	high = x.add(y)
	return high, x.sub(high).add(y)
}

// polynomial is c[0] + c[1]·x + …, by Estrin's scheme, whose steps overlap in time.
// All coefficients in this package interpolate their function at Chebyshev nodes.
func polynomial(x *Node, c ...float64) *Node {
	terms := make([]*Node, len(c))
	for i := range c {
		terms[i] = number(c[i])
	}
	for ; len(terms) > 1; x = x.mul(x) {
		var pairs []*Node
		for ; len(terms) > 1; terms = terms[2:] {
			pairs = append(pairs, terms[1].mul(x).add(terms[0]))
		}
		terms = append(pairs, terms...)
	}
	return terms[0]
}

// rounder, added to a small float, leaves the nearest integer in the low bits of the sum.
const rounder = 0x1.8p52
