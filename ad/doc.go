// Package ad turns derivative instructions into code.
//
// It knows forward mode only. Reverse mode follows from it, as in Radul et al.,
// "You only linearize once" (2023): the tangent code is linear, so it can be
// separated from the primal code and run backwards. Read the files in this order:
//
//	passes.go     the table of stages, which compiles and which :stages shows
//	activity.go   which values need a tangent at all
//	linearize.go  forward mode; tangents.go has the calculus, rules.go the users' rules
//	unzip.go      all primal code first, then all tangent code
//	recall.go     how the second sweep names a value of the first
//	transpose.go  the tangent code backwards; adjoints.go has the transposes
//	tape.go       each recall becomes a push and a pop
//	trim.go       recomputing what is cheaper than saving
//	lower.go      the tape as a stack, and in static.go as a struct
//	checkpoint.go running again instead of saving at all
//	expand.go     finding the derivative instructions, innermost first
//
// The output is ordinary IR, and push and pop have tangents of their own, so a
// derivative can be differentiated again.
package ad
