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
	unmatched map[*Value][]tapeStep // what a function does to a tape parameter
	pairs     []tapePair
	mirrored  map[[2]*Value]bool // pairs of parameters, assumed while they are being compared
	f         *Func
	err       error
}

func verifyTapes(components []Component) error {
	c := &tapeChecker{unmatched: map[*Value][]tapeStep{}, mirrored: map[[2]*Value]bool{}}
	for _, component := range components {
		// A recursive call is a step only once its callee is known to touch the tape.
		for checked, again := len(c.pairs), true; again; {
			c.pairs, c.err, again = c.pairs[:checked], nil, false
			for _, f := range component.Funcs {
				again = c.summarise(f) && component.Recursive || again
			}
		}
		if c.err != nil {
			return c.err
		}
	}
	for _, pair := range c.pairs {
		if err := c.mirror(pair.push, pair.pull); err != nil {
			return fmt.Errorf("invalid IR in %s: %w", pair.in.Name, err)
		}
	}
	return nil
}

// summarise reports whether f turned out to touch one more of its tapes.
func (c *tapeChecker) summarise(f *Func) (news bool) {
	c.f = f
	for _, t := range c.block(f.Body) {
		if len(t.steps) > 0 {
			news = news || len(c.unmatched[t.tape]) == 0
			c.unmatched[t.tape] = t.steps
		}
	}
	return news
}

func (c *tapeChecker) fail(in *Instr, problem string) {
	if c.err == nil {
		c.err = fmt.Errorf("invalid IR in %s: %s %s", c.f.Name, describeInstr(in), problem)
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
		if local && len(t.steps) > 0 && t.steps[0].grows {
			c.fail(t.steps[0].in, "pushes what nothing pops")
		} else if local && len(t.steps) > 0 {
			c.fail(t.steps[0].in, "pops what nothing pushed")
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
		c.fail(in, "leaves both pushes and pops of one tape unmatched")
	}
	return grows
}

func (c *tapeChecker) mirror(push, pull tapeStep) error {
	a, b := push.in, pull.in
	switch {
	case a.Op == OpPush && b.Op == OpPop && a.Slot == b.Slot:
		if a.Last().Type != b.Result().Type {
			return fmt.Errorf("%s gives %v, but %v was pushed", describeInstr(b), b.Result().Type, a.Last().Type)
		}
		return nil
	case a.Op == OpIf && b.Op == OpIf, a.Op.IsLoop() && b.Op.IsLoop():
		for i := range push.blocks {
			if err := c.mirrorAll(push.blocks[i], pull.blocks[i]); err != nil {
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
		return c.mirrorAll(c.unmatched[push.param], c.unmatched[pull.param])
	}
	return fmt.Errorf("%s does not mirror %s", describeInstr(b), describeInstr(a))
}

func (c *tapeChecker) mirrorAll(pushes, pulls []tapeStep) error {
	for i, pull := range pulls {
		if i == len(pushes) {
			return fmt.Errorf("%s pops what nothing pushed", describeInstr(pull.in))
		}
		if err := c.mirror(pushes[len(pushes)-1-i], pull); err != nil {
			return err
		}
	}
	if len(pushes) > len(pulls) {
		return fmt.Errorf("%s pushes what nothing pops", describeInstr(pushes[0].in))
	}
	return nil
}
