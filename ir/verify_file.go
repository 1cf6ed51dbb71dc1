package ir

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// verifyFile is Verify for the functions of a file. It also checks what our own
// passes never get wrong, and gives each push and its pops one slot.
func verifyFile(funcs []*Func) error {
	components := Components(nil, funcs...)
	if err := verifyFuncs(components); err != nil {
		return err
	}
	var tapeInstrs []*Instr
	isDynamic := false
	for _, f := range funcs {
		if err := verifyRules(f); err != nil {
			return inFunc(f, err)
		}
		for in := range f.Body.All() {
			if err := verifyUnusual(in); err != nil {
				return inFunc(f, atInstr(in, err))
			}
			if in.Slot != nil {
				tapeInstrs = append(tapeInstrs, in)
			}
			isDynamic = isDynamic || in.Op == OpStore || in.Op == OpLoad || in.Slot != nil && in.Slot.InFrame
		}
		isDynamic = isDynamic || givenRules(f).Forward != nil
	}
	if !isDynamic {
		slots := slotClasses{}
		tapes := newTapeChecker(slots.join)
		if err := tapes.check(components); err != nil {
			return err
		}
		slots.assign(tapeInstrs)
		isDynamic = !provePaths(tapes)
	}
	for _, in := range tapeInstrs {
		in.Slot.InFrame = isDynamic
	}
	return nil
}

// slotClasses is a union-find forest: it leads from a slot to one that it has been joined to.
type slotClasses map[*Slot]*Slot

func (c slotClasses) find(s *Slot) *Slot {
	if c[s] == nil {
		return s
	}
	c[s] = c.find(c[s])
	return c[s]
}

// join makes one slot of those of a push and a pop, unless the file has given them different numbers.
func (c slotClasses) join(push, pop *Instr) bool {
	a, b := c.find(push.Slot), c.find(pop.Slot)
	if a.Number != 0 && b.Number != 0 && a.Number != b.Number {
		return false
	}
	if a != b {
		a.Number, c[b] = cmp.Or(a.Number, b.Number), a
	}
	return true
}

// assign gives each instruction the slot of its class, with a number.
func (c slotClasses) assign(instrs []*Instr) {
	last := 0
	for _, in := range instrs {
		last = max(last, in.Slot.Number)
	}
	for _, in := range instrs {
		if in.Slot = c.find(in.Slot); in.Slot.Number == 0 {
			last++
			in.Slot.Number = last
		}
	}
}

func verifyUnusual(in *Instr) error {
	tapes := map[*Value]bool{}
	for _, arg := range in.Args {
		if arg.IsTape() && tapes[arg] {
			return fmt.Errorf("it passes the tape %s twice", arg.Name)
		} else if arg.IsTape() {
			tapes[arg] = true
		}
	}
	switch {
	case in.Op == OpCast && in.Result().Type.Kind == Bool:
		return &Error{Message: "nothing can be cast to a bool", Help: "compare it with zero"}
	case in.Op == OpAssert && in.TakesTape():
		return errors.New("a message cannot show a tape")
	case in.Op == OpSameShape && in.Args[0].Type.Rank != in.Args[1].Type.Rank:
		return errors.New("its arrays differ in depth")
	case in.Op == OpSameShape && !allPlain(TypesOf(in.Args)), in.Op == OpFit && in.Last().Type.Sparse > 0:
		return errors.New("an array of sparse arrays has no shape")
	case in.Op == OpMatMul && (in.Args[0].Type.Sparse == 1 || in.Args[1].Type.Sparse == 1):
		return errors.New("a matrix must be wholly plain or wholly sparse")
	case in.Op.IsDerivative() && !isPlain(in.Callee):
		return fmt.Errorf("%s takes or gives a tape or a sparse array, so it has no derivative of its own", in.Callee.Name)
	case in.Op.IsDerivative() && !slices.Contains(in.Wrt, true):
		return errors.New("its wrt marks no parameter")
	}
	return nil
}

func allPlain(types []Type) bool {
	return !slices.ContainsFunc(types, func(t Type) bool { return t.Kind == Tape || t.Sparse > 0 })
}

func isPlain(f *Func) bool { return allPlain(TypesOf(f.Params())) && allPlain(f.Results) }

// givenRules are the rules of a function from a file, which are not lazy. They may be empty.
func givenRules(f *Func) *Rules {
	if f.Rules != nil {
		if rules, err := f.Rules(); err == nil {
			return rules
		}
	}
	return &Rules{}
}

func verifyRules(f *Func) error {
	rules, params := givenRules(f), TypesOf(f.Params())
	switch {
	case f.Rules != nil && !isPlain(f):
		return errors.New("a function that takes or gives a tape or a sparse array can have no rules")
	case rules.Wrt == nil:
		return nil
	case len(rules.Wrt) != len(params):
		return fmt.Errorf("the wrt of the rules has %d marks, for %d parameters", len(rules.Wrt), len(params))
	case (rules.Forward == nil) != (rules.Reverse == nil):
		return errors.New("a forward rule and a reverse rule come as a pair")
	}
	var inputs []Type
	for i, t := range params {
		if rules.Wrt[i] && !t.HasFloats() {
			return fmt.Errorf("the rules differentiate by a %v", t)
		} else if rules.Wrt[i] {
			inputs = append(inputs, t)
		}
	}
	outputs, tape := slices.DeleteFunc(slices.Clone(f.Results), func(t Type) bool { return !t.HasFloats() }), []Type{Tape.Type()}
	fits := func(rule *Func, takes, gives []Type) error {
		if rule == nil {
			return nil
		}
		return cmp.Or(sameTypes("the rule "+rule.Name+" takes", rule.Params(), takes), sameTypes("the rule "+rule.Name+" gives", rule.Body.Yield, gives))
	}
	return cmp.Or(
		fits(rules.JVP, slices.Concat(params, inputs), slices.Concat(f.Results, outputs)),
		fits(rules.Recurrence, slices.Concat(params, inputs), slices.Concat(f.Results, outputs)),
		fits(rules.VJP, slices.Concat(params, outputs), inputs),
		fits(rules.Forward, slices.Concat(tape, params), f.Results),
		fits(rules.Reverse, slices.Concat(tape, outputs), inputs))
}
