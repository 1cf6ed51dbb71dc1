package ir

// An Op is what an instruction does. The comments give results = operands.
// Indices and counters are i64, and a path is one or more indices.
//
// Later releases may add operations, at the end. Their order means nothing:
// op_table.go says what each one is.
type Op uint8

// Scalars. The operands of a binary operation have one type.
const (
	OpCopy   Op = iota // y = x, of any type but tape: it only gives a value a name
	OpAdd              // z = x, y; integers wrap
	OpSub              // z = x, y
	OpMul              // z = x, y
	OpDiv              // z = x, y; integers truncate, and fail on zero
	OpRem              // z = x, y; the sign of x; integers fail on zero
	OpNeg              // y = x
	OpEq               // c = x, y
	OpNe               // c = x, y
	OpLt               // c = x, y
	OpLe               // c = x, y
	OpGt               // c = x, y
	OpGe               // c = x, y
	OpNot              // c = b
	OpAnd              // c = a, b, both already computed
	OpOr               // c = a, b
	OpBitAnd           // z = x, y on integers
	OpBitOr            // z = x, y on integers
	OpXor              // z = x, y on integers
	OpShl              // z = x, n on integers; n is taken modulo the width
	OpShr              // z = x, n, likewise; it keeps the sign
	OpCast             // y = x; float to integer saturates, and NaN gives 0; bool gives 0 or 1
	OpMath             // y = operands of Instr.Math; it has no derivative but its built-in's rule
	OpSelect           // z = c, x, y on scalars; only the final optimiser makes it
	OpDetach           // y = x, of any float type, with derivative zero

	// Plain arrays. A path fails when out of range, unless Instr.InRange.

	OpArray     // a = elements; of a sparse type too
	OpFill      // a = n, element; of a sparse type too; fails if n is negative
	OpLen       // n = a
	OpGet       // v = a, path
	OpSet       // b = a, path, v; see Instr.Fresh
	OpAppend    // b = a, v
	OpDropLast  // b = a: without its last element, which it must have
	OpSameShape // = a, b; fails with Instr.Text and the two lengths if they differ at any level
	OpMatMul    // c = a, b, m, k, n: an m×k by a k×n matrix (after Instr.Flip); sparse if a or b is; never fails

	// Sparse arrays. These never fail: every index from 0 up has an element.

	OpPeek   // v = d, path
	OpPut    // e = d, path, v: overwrites
	OpAccum  // e = d, path, v: adds; with an empty path it is d + v
	OpSparse // d = a: the same elements, in O(1)
	OpFit    // a = d, like: the elements of d that like has, as a plain array of its shape

	// Control. The parts of a loop have names in loop.go.

	OpIf   // results = c; two blocks, which yield the results
	OpFor  // carries = lo, hi, carries; the block takes (i, carries) for lo ≤ i < hi; see Instr.Reverse
	OpLoop // carries, trips = bound, go, carries; while go, the block takes (trip, carries) and yields (carries, go)
	OpCall // results = arguments of Instr.Callee

	// The world outside.

	OpGlobal    // v = ; reads Instr.Global
	OpSetGlobal // = v; only an entry's own function writes a global
	OpAssert    // = c, scalars; fails with Instr.Text, each {} replaced by a scalar, unless c
	OpHost      // results = leaves of Instr.Host's arguments

	// Derivatives of Instr.Callee by the parameters in Instr.Wrt, until ad expands
	// them. Tangents, seeds and adjoints are plain here, and only floats have them.

	OpGrad // (y, if Instr.WithValue), adjoints = arguments
	OpJVP  // results, their tangents = arguments, tangents
	OpVJP  // results, adjoints = arguments, seeds of the results

	// OpJet is Taylor mode: results, their series = arguments, order, series. The series of
	// a float is an [f64] of its coefficients from the first on, and that of an array is an
	// array of series. Any of these arrays may stop short, and what is left out is zero.
	OpJet

	// OpLinks follows which floats reach which: results, their nodes, joins = arguments, nodes.
	// A node is an f64: 0 for none, negative as the caller likes, or k for the kth pair of
	// nodes in the [i64] joins. Arrays of nodes may stop short, as series do. Callee must be
	// linear in each parameter in Wrt, as a derivative is in its tangents and seeds.
	OpLinks

	// OpLinear is a linear map known only by its transpose: tangents = n primal
	// operands, tangents, with n = Instr.Primals. Instr.Callee takes those primals and
	// the results' adjoints, and gives the tangent operands' adjoints. It lasts
	// from linearize to transpose.
	OpLinear

	// The tape.

	OpRecall // v = ; Instr.Recalled, a value of the twin block, which is out of scope here
	OpTape   // t = ; an empty tape, which is empty again at the end of its block
	OpPush   // = t, v; see Instr.Slot
	OpPop    // v = t
	OpStore  // = t, values: the stack lowering of pushes; a word each, first operand deepest
	OpLoad   // values = t: the stack lowering of pops; first result from the top
)

// NoBound is the bound of an OpLoop whose trips nobody has bounded. Any other
// bound is a promise that the loop's own code keeps; the engines ignore it.
const NoBound = -1
