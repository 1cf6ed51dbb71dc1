package lang

import (
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// checkTapeUse holds push and pop to the halves of a rule.
func (c *checker) checkTapeUse(u *use, half string) {
	if c.frame.half == half {
		return
	}
	help := fmt.Sprintf("use it directly in the body of a #[%s(f)] function", half)
	if u.name == "push" {
		help += "; to append to an array, write a.push(v)"
	}
	where := "this is not one"
	for f := c.frame; f != nil; f = f.outer {
		if f.isItem && f == c.frame {
			where = f.name + " is not one"
		} else if f.isItem {
			where = "this is a closure in " + f.name
		}
	}
	fail(u.span, help, "%s works on the tape, so it belongs in the #[%s] half of a rule, and %s", u.name, half, where)
}

// typeTag stands for a type on the tape.
func typeTag(t *typ) *ir.Value {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(t.key())) // a hash never fails
	return ir.IntConst(ir.I64, ir.FrameBottom+1+int64(hash.Sum32()>>2))
}

func (l *lowerer) frameSlot() *ir.Slot {
	l.slots++
	return &ir.Slot{Number: l.slots, InFrame: true}
}

func (l *lowerer) push(args []value, _ *typ) value {
	for _, leaf := range append(slices.Clone(args[0].leaves), typeTag(args[0].t)) {
		l.b.Emit(ir.OpPush, []*ir.Value{l.tape, leaf}).Slot = l.frameSlot()
	}
	return unitValue()
}

func (l *lowerer) pop(_ []value, t *typ) value {
	pop := func(t ir.Type) *ir.Value {
		v := l.b.Value(ir.OpPop, t, l.tape)
		v.Def.Slot = l.frameSlot()
		return v
	}
	tag := pop(ir.I64.Type())
	tag.Name = "tag"
	l.b.Assert(l.b.Binary(ir.OpNe, tag, ir.Index(ir.FrameBottom)),
		l.fn.Name+" pops more than its forward half pushed", "pop each pushed value once, last first")
	l.b.Assert(l.b.Binary(ir.OpEq, tag, typeTag(t)),
		fmt.Sprintf("%s pops the type %s, but its forward half pushed another here", l.fn.Name, t), "pop the values last first, each with the type it was pushed with: pop::<T>()")
	v := undefined(t)
	for i, leaf := range slices.Backward(t.leaves()) {
		v.leaves[i] = pop(leaf)
	}
	return v
}
