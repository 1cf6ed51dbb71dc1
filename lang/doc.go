// Package lang checks the entries of an input and lowers them to IR.
//
// A [Workspace] holds the definitions. [Workspace.Define] enters functions and types,
// and [Workspace.Lower] gives the IR of a function. Package session also runs them.
//
// The work is done by the packages under internal, each of which imports only those above it:
//
//	typing     types, their leaves, and unification
//	prelude    the built-ins that are written in the language itself
//	program    definitions, what checking found out about each, and the cache of their IR
//	check      resolves names and infers types
//	lower      turns a checked tree into an ir.Func
//	builtins   the typing rule and the code of each built-in
//
// Function values are static. While lowering, the type of a function value says
// which code it is, and its leaves are what that code has captured. A function
// is lowered once for each such type that it is given, and the result is cached
// until a name that it reaches is redefined.
package lang
