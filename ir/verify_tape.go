package ir

import (
	"fmt"
	"slices"
)

// The tape is checked as one checks brackets. A push opens and a pop closes; so
// does a branch, a loop or a call, by what it does to the tape as a whole. Each
// closing step must mirror the step it closes, and a tape's block leaves none open.

// A tapeStep is an instruction that grows or shrinks one tape.
type tapeStep struct {
	in     *Instr
	grows  bool
	blocks [][]tapeStep // of a branch or loop: the unmatched steps in each
	param  *Value       // of a call: the callee's name for the tape
}

type tapePair struct {
	in         *Func
	push, pull tapeStep
}

type tapeChecker struct {
	// shareSlot is asked of each push and the pop that takes its value.
	shareSlot func(push, pop *Instr) bool
	unmatched map[*Value][]tapeStep // what a function does to a tape parameter
	pairs     []tapePair
	mirrored  map[[2]*Value]bool // pairs of parameters, assumed while they are being compared
	f         *Func
	err       error
}

func newTapeChecker(shareSlot func(push, pop *Instr) bool) *tapeChecker {
	return &tapeChecker{shareSlot: shareSlot, unmatched: map[*Value][]tapeStep{}, mirrored: map[[2]*Value]bool{}}
}

func (c *tapeChecker) check(components []Component) error {
	for _, component := range components {
		if c.settle(component); c.err != nil {
			return c.err
		}
	}
	for _, pair := range c.pairs {
		if err := c.mirror(pair.push, pair.pull); err != nil {
			return inFunc(pair.in, err)
		}
	}
	return nil
}

// settle summarises functions that call each other. A recursive call is a step
// only once its callee is known to touch the tape, so that takes rounds.
func (c *tapeChecker) settle(component Component) {
	checked, rounds := len(c.pairs), 2
	for _, f := range component.Funcs {
		rounds += len(f.Params())
	}
	for range rounds {
		c.pairs, c.err = c.pairs[:checked], nil
		changed := false
		for _, f := range component.Funcs {
			changed = c.summarise(f) || changed
		}
		if !changed || !component.Recursive {
			return
		}
	}
	c.err = inFunc(c.f, &Error{Message: "the recursion both pushes and pops a tape that it was given", Help: oneWay})
}

// summarise reports whether it has changed its mind on which way f moves a tape.
func (c *tapeChecker) summarise(f *Func) (changed bool) {
	c.f = f
	found := map[*Value][]tapeStep{}
	for _, t := range c.block(f.Body) {
		found[t.tape] = t.steps
	}
	for _, param := range f.Params() {
		if old, now := c.unmatched[param], found[param]; len(old)+len(now) > 0 {
			changed = changed || len(old) == 0 || len(now) == 0 || old[0].grows != now[0].grows
			c.unmatched[param] = now
		}
	}
	return changed
}

func (c *tapeChecker) fail(err *Error) {
	if c.err == nil {
		c.err = inFunc(c.f, err)
	}
}

type tapeTrace struct {
	tape  *Value
	steps []tapeStep
}

// block gives the unmatched steps of b on each tape made outside it.
func (c *tapeChecker) block(b *Block) []*tapeTrace {
	var traces []*tapeTrace
	place := map[*Value]*tapeTrace{}
	add := func(tape *Value, step tapeStep) {
		if place[tape] == nil {
			place[tape] = &tapeTrace{tape: tape}
			traces = append(traces, place[tape])
		}
		c.add(place[tape], step)
	}
	for _, in := range b.Instrs {
		switch {
		case in.Op == OpPush || in.Op == OpPop:
			if !in.Slot.InFrame {
				add(in.Args[0], tapeStep{in: in, grows: in.Op == OpPush})
			}
		case in.Op == OpCall:
			for i, param := range in.Callee.Params() {
				if steps := c.unmatched[param]; len(steps) > 0 {
					add(in.Args[i], tapeStep{in: in, grows: c.direction(in, steps), param: param})
				}
			}
		case len(in.Blocks) > 0:
			c.region(in, add)
		}
	}
	return slices.DeleteFunc(traces, func(t *tapeTrace) bool {
		local := t.tape.Def != nil && t.tape.Def.Parent == b
		if local && len(t.steps) > 0 {
			c.fail(c.unpaired(t.steps[0], ""))
		}
		return local || len(t.steps) == 0
	})
}

func (c *tapeChecker) region(in *Instr, add func(*Value, tapeStep)) {
	var tapes []*Value
	inner := map[*Value][][]tapeStep{}
	for i, block := range in.Blocks {
		for _, t := range c.block(block) {
			if inner[t.tape] == nil {
				inner[t.tape] = make([][]tapeStep, len(in.Blocks))
				tapes = append(tapes, t.tape)
			}
			inner[t.tape][i] = t.steps
		}
	}
	for _, tape := range tapes {
		add(tape, tapeStep{in: in, grows: c.direction(in, slices.Concat(inner[tape]...)), blocks: inner[tape]})
	}
}

func (c *tapeChecker) add(t *tapeTrace, step tapeStep) {
	if top := len(t.steps) - 1; !step.grows && top >= 0 && t.steps[top].grows {
		c.pairs = append(c.pairs, tapePair{c.f, t.steps[top], step})
		t.steps = t.steps[:top]
		return
	}
	t.steps = append(t.steps, step)
}

func (c *tapeChecker) direction(in *Instr, steps []tapeStep) (grows bool) {
	grows = steps[0].grows
	if slices.ContainsFunc(steps, func(s tapeStep) bool { return s.grows != grows }) {
		c.fail(atInstr(in, &Error{Message: "it both pops what was pushed before it, and pushes for what comes after", Help: oneWay}))
	}
	return grows
}

func (c *tapeChecker) mirror(push, pull tapeStep) error {
	switch a, b := push.in, pull.in; {
	case a.Op == OpPush && b.Op == OpPop:
		if pushed, popped := a.Last().Type, b.Result().Type; pushed != popped {
			return misordered(a, b, fmt.Sprintf("wants %v, but the top of the tape is the %v of", popped, pushed))
		} else if !c.shareSlot(a, b) {
			return misordered(a, b, "names another slot than the top of the tape, which is from")
		}
		return nil
	case a.Op == OpIf && b.Op == OpIf, a.Op.IsLoop() && b.Op.IsLoop():
		for i := range push.blocks {
			if err := c.mirrorAll(push.blocks[i], pull.blocks[i], during(a, i)); err != nil {
				return err
			}
		}
		return nil
	case a.Op == OpCall && b.Op == OpCall:
		halves := [2]*Value{push.param, pull.param}
		if c.mirrored[halves] {
			return nil
		}
		c.mirrored[halves] = true
		return c.mirrorAll(c.unmatched[push.param], c.unmatched[pull.param], fmt.Sprintf(" when %s follows %s", b.Callee.Name, a.Callee.Name))
	}
	return c.mismatch(push, pull)
}

func (c *tapeChecker) mirrorAll(pushes, pulls []tapeStep, when string) error {
	for i, pull := range pulls {
		if i == len(pushes) {
			return c.unpaired(pull, when)
		}
		if err := c.mirror(pushes[len(pushes)-1-i], pull); err != nil {
			return err
		}
	}
	if len(pushes) > len(pulls) {
		return c.unpaired(pushes[0], when)
	}
	return nil
}
