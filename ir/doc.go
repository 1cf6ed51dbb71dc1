// Package ir is the language that every stage of the compiler reads and writes:
// typed SSA with nested regions.
//
// A [Func] is a [Block] of instructions. An [Instr] may hold blocks of its own
// (if, for, loop), and a [Value] is in scope from its definition to the end of
// its block. op.go lists the operations.
//
// The IR has few types, because lowering takes the others apart:
//
//	source                     IR
//	f64 f32 i64 i32 bool       the same
//	(T, U), a struct           one value per leaf, in written order
//	an enum                    a tag, then the leaves of every variant
//	String                     [i32]
//	[T]                        one array per leaf of T, so [(f64, i64)] is [f64] and [i64]
//	a closure                  a Func whose first parameters are the captures
//	&mut T                     a parameter and a result
//
// So activity is judged field by field, structs live in registers, and an outer
// derivative sees a capture as one more argument. A [Shape] remembers how leaves
// make up a source value, for printing.
//
// Arrays are values: b = set a, i, v leaves a as it was. The engines count
// references and write in place when nobody can tell.
//
// The tangent or adjoint of an array is a sparse array, written ~[f64]. It has no
// length: it is zero wherever nothing was written. So a zero costs nothing and
// needs no shape, and adding two costs no more than it took to write the smaller.
//
// A finished Func never changes. A pass copies what it rewrites, and may
// [Attach] its result to its input, which is then the compiler's cache.
package ir
