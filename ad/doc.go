// Package ad turns derivative instructions into code.
//
// [Expand] replaces each grad, jvp and vjp in a function with a call of generated
// code, and [Lower] then turns that code's pushes and pops into plain memory.
// [Stages] lists the steps between, and [Explain] keeps the code after each.
//
// The package knows forward mode only. Reverse mode follows from it, as in Radul et
// al., "You only linearize once" (2023): the tangent code is linear, so it can be
// separated from the primal code and run backwards.
//
// # Words
//
//	primal    a value of the function itself, or the code that computes it
//	tangent   dv: how fast v changes as the inputs move in one direction
//	adjoint   ∂v: how fast the result changes with v
//	seed      the adjoint of the result, from which the reverse sweep starts
//	active    said of a value that depends on an input, and that the result depends on
//	carry     a variable that a loop changes, and so hands from trip to trip
//	sweep     one run through the function: forward for the values, reverse for the adjoints
//	twin      the branch or loop of the second sweep that mirrors one of the first
//	half      the part of a callee that belongs to one sweep
//	tape      the stack that carries values from the forward sweep to the reverse sweep
//	slot      a push and its pop
//
// # A loop with an array write
//
// Here is what each stage does to
//
//	for i in 1..n { a[i] = a[i] * a[i-1] }
//
// In the IR an array is a value. The write gives a new array, which the loop carries
// to its next trip, and the engines make that a write in place when they can.
//
//	for i { j = i-1; p = a[j]; q = a[i]; a[i] = q*p }
//
// 1. Linearize finds that a, p and q are active, and follows each of their operations
// with its tangent. The loop carries da too. This much is forward mode.
//
//	for i { j = i-1; p = a[j]; dp = da[j]; q = a[i]; dq = da[i]; a[i] = q*p; da[i] = dq*p + q*dp }
//
// 2. Unzip moves the tangent code to a twin loop, which runs after the first. There
// i, j, p and q are out of scope, so the twin names them by recalls, written with a prime.
//
//	for i { j = i-1; p = a[j]; q = a[i]; a[i] = q*p }
//	for _ { dp = da[j′]; dq = da[i′]; da[i′] = dq*p′ + q′*dp }
//
// 3. Transpose runs the twin backwards, and carries ∂a in place of da. The write becomes a
// read, and then zeroes the element, whose old value had no part in what came after.
// Each read becomes an addition.
//
//	for _ rev { w = ∂a[i′]; ∂a[i′] = 0; ∂p = q′*w; ∂q = w*p′; ∂a[i′] += ∂q; ∂a[j′] += ∂p }
//
// 4. Tape insertion turns each recall into a pop, and adds its push to the first loop.
// The reverse loop reads only numbers, so the array is neither saved nor restored.
//
//	for i     { j = i-1; push j; p = a[j]; push p; q = a[i]; push q; push i; a[i] = q*p }
//	for _ rev { i′ = pop; …; q′ = pop; …; p′ = pop; …; j′ = pop; … }
//
// 5. Trim drops i, which is the twin's own counter, and j, which is one subtraction away.
// It keeps p and q: to read them again would take a copy of the array for every trip.
//
//	for i      { p = a[i-1]; push p; q = a[i]; push q; a[i] = q*p }
//	for i′ rev { …; q′ = pop; …; p′ = pop; …; j′ = i′-1; … }
//
// Lowering comes last, and makes the pushes stores to one growing stack, or to an array for
// each slot. testdata/stages has this loop in full after each stage, and a call too.
//
// # Reading order
//
// The five stages need nothing but each other:
//
//	tangents.go    the calculus: the tangent of each operation
//	linearize.go   stage 1: the tangents of branches, loops and calls
//	activity.go    which values need a tangent at all
//	unzip.go       stage 2: all primal code first, then all tangent code
//	recall.go      how the second sweep names a value of the first
//	transpose.go   stage 3: the tangent code backwards
//	adjoints.go    the transpose of each linear operation
//	tape.go        stage 4: each recall becomes a push and a pop
//	trim.go        stage 5: recomputing what is cheaper than saving
//
// A file named after one of those, such as trim_cost.go, has its details or its
// bookkeeping, and can wait. Each of the rest adds one subject:
//
//	stages.go      the table of stages; derivative.go has the state that they share
//	expand.go      finding the derivative instructions, innermost first; prepare.go readies their callees
//	rules.go       derivatives that are given and not derived, as that of sin is
//	checkpoint.go  running again instead of saving
//	dropped.go     why a value that the run dropped adds no NaN
//	orders.go      Taylor mode, and the patterns of sparse derivatives
//	explain.go     keeping the stages for the views; fate.go says what trim did with each slot
//
// The output is ordinary IR, and push and pop have tangents of their own, so a
// derivative can be differentiated again.
//
// The packages under internal are what those files call on:
//
//	lower        the tape as a stack, or as a struct
//	binomial     when a checkpointed loop takes its snapshots
//	linearity    the proof that a rule is linear
//	strongzero   the zero of a dropped value; careful computes with it
//	taylor       Taylor mode
//	links        which inputs reach which results in one run
//	vector       several sweeps of a Jacobian at once
//	shadow       carrying something beside each value, for careful and the last three
//	dataflow     the solver behind every analysis
//	build and rewrite are small tools
package ad
