package ir

import (
	"fmt"
	"slices"
)

// These are the tape checker's errors, in words for the author of a first reverse mode.

const (
	lastInFirstOut = "a tape is a stack: pop in the opposite order of the pushes"
	sameNesting    = "a pop must lie in the mirror image of what its push lies in: an `if` for an `if`, a loop for a loop, a call for a call"
	oneWay         = "a branch, a loop or a callee may leave pushes for later, or pop earlier ones, but not both"
)

// during says when block i of a branch or loop runs.
func during(in *Instr, i int) string {
	if in.Op == OpIf {
		return fmt.Sprintf(" when the `%s` arm runs", [...]string{"then", "else"}[i])
	}
	return " on each trip of the loop"
}

// innermost is a push or pop within a step, or else a call that only recurs.
func (c *tapeChecker) innermost(step tapeStep) *Instr {
	for seen := map[*Instr]bool{}; step.in.Slot == nil && !seen[step.in]; {
		seen[step.in] = true
		within := slices.Concat(slices.Concat(step.blocks...), c.unmatched[step.param])
		if len(within) > 0 {
			step = within[max(0, slices.IndexFunc(within, func(s tapeStep) bool { return s.in.Slot != nil }))]
		}
	}
	return step.in
}

// unpaired is the error for a step that has no partner at all.
func (c *tapeChecker) unpaired(step tapeStep, when string) *Error {
	if step.grows {
		return atInstr(c.innermost(step), &Error{Message: "this push has no pop" + when, Help: "each value is popped once: a tape is empty again at the end of its block"})
	}
	return atInstr(c.innermost(step), &Error{Message: "this pop has no push" + when, Help: "push the value in the forward sweep, on the same path"})
}

func misordered(push, pop *Instr, problem string) *Error {
	return atInstr(pop, &Error{Message: "this pop " + problem + " " + locateInstr(push), Help: lastInFirstOut})
}

// mismatch is the error for two steps of different kinds.
func (c *tapeChecker) mismatch(push, pull tapeStep) *Error {
	isEmpty := func(steps []tapeStep) bool { return len(steps) == 0 }
	if arm := slices.IndexFunc(push.blocks, isEmpty); arm >= 0 && pull.in.Op == OpPop {
		fault := c.unpaired(pull, during(push.in, arm))
		fault.Help = fmt.Sprintf("the latest push is in one arm of %s, and %s", locateInstr(push.in), sameNesting)
		return fault
	}
	if arm := slices.IndexFunc(pull.blocks, isEmpty); arm >= 0 && push.in.Op == OpPush {
		fault := c.unpaired(push, during(pull.in, arm))
		fault.Help = fmt.Sprintf("the next pop is in one arm of %s, and %s", locateInstr(pull.in), sameNesting)
		return fault
	}
	message := fmt.Sprintf("this pop does not mirror the latest push, %s: that is %s, and this is %s",
		locateInstr(c.innermost(push)), placeOfStep(push), placeOfStep(pull))
	return atInstr(c.innermost(pull), &Error{Message: message, Help: sameNesting})
}

func placeOfStep(step tapeStep) string {
	switch {
	case step.in.Slot != nil:
		return "directly in its block"
	case step.in.Op.IsLoop():
		return "on every trip of " + locateInstr(step.in)
	}
	return "within " + locateInstr(step.in)
}
