// Package lang checks the entries of an input and lowers them to IR.
//
// A [Workspace] holds the definitions. Each entry takes two steps:
//
//	check*.go   resolves names and infers types, and records both in a unit
//	lower*.go   turns the checked tree into an ir.Func of leaves
//
// Inference is unification (infer.go). An operation whose meaning depends on its
// operands, such as * or grad, is a constraint that waits until they are known.
//
// Function values are static. While lowering, the type of a function value says
// which code it is, and its leaves are what that code has captured. A function
// is lowered once for each such type that it is given (specialise.go), and the
// result is cached until a name that it reaches is redefined (world.go).
//
// Most built-ins are written in the language itself, in prelude/*.ad.
package lang
