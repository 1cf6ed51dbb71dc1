// Package decompile writes IR as statements that a person can read: a derivative
// in the language itself ([Write], source*.go), or finished code in C ([C], c*.go).
//
// The two share the other files. Those turn SSA values back into variables that
// are assigned again, temporaries into nested expressions, and regions into if,
// for and while. What differs is behind the interface language.
package decompile
