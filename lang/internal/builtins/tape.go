package builtins

import (
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// poppedType is the T of pop::<T>(), or nil.
func poppedType(call *syntax.Call) syntax.Type {
	if written := call.Fun.(*syntax.Name).TypeArgs; len(written) > 0 {
		return written[0]
	}
	return nil
}

// checkPush is the tape's push(v), or a.push(v).
func checkPush(c *check.Checker, u *check.Use) *typing.Type {
	if len(u.Args) == 2 {
		elem, added := elementOf(c, u, 0), u.Args[1]
		if name, ok := check.PlaceOf(u.Exprs[0]).(*syntax.Name); ok && c.Locals[name] == nil && elem.IsFloat() && !c.Unify(added, elem) {
			fault.At(u.At(1), fmt.Sprintf("a global's type is fixed by its own let, so for other elements write let mut %s: [%s] = []", name.Name, added),
				"%s is %s, so it cannot take %s", name.Name, u.Args[0], check.Describe(added))
		}
		c.Need(u, 1, elem)
		c.Afterwards(func() { check.RefuseFunctionElements(u.Span, u.Args[1]) })
		return typing.TupleOf()
	}
	if u.Call.Method {
		fault.At(u.Span, "say what to append: a.push(v)", ".push takes 1 argument, but is given 0")
	}
	checkTapeUse(c, u, "forward")
	data(c, u, u.Args[0])
	return typing.TupleOf()
}

// checkTapeUse holds push and pop to the halves of a rule.
func checkTapeUse(c *check.Checker, u *check.Use, half string) {
	if c.Frame.Half == half {
		return
	}
	help := fmt.Sprintf("use it directly in the body of a #[%s(f)] function", half)
	if u.Name == "push" {
		help += "; to append to an array, write a.push(v)"
	}
	where := "this is not one"
	for f := c.Frame; f != nil; f = f.Outer {
		if f.IsItem && f == c.Frame {
			where = f.Name + " is not one"
		} else if f.IsItem {
			where = "this is a closure in " + f.Name
		}
	}
	fault.At(u.Span, help, "%s works on the tape, so it belongs in the #[%s] half of a rule, and %s", u.Name, half, where)
}

// typeTag stands for a type on the tape.
func typeTag(t *typing.Type) *ir.Value {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(t.Key())) // a hash never fails
	return ir.IntConst(ir.I64, ir.FrameBottom+1+int64(hash.Sum32()>>2))
}

func frameSlot(l *lower.Lowerer) *ir.Slot {
	l.Slots++
	return &ir.Slot{Number: l.Slots, InFrame: true}
}

func push(l *lower.Lowerer, args []lower.Value, _ *typing.Type) lower.Value {
	for _, leaf := range append(slices.Clone(args[0].Leaves), typeTag(args[0].Type)) {
		l.B.Emit(ir.OpPush, []*ir.Value{l.Tape, leaf}).Slot = frameSlot(l)
	}
	return lower.UnitValue()
}

func pop(l *lower.Lowerer, _ []lower.Value, t *typing.Type) lower.Value {
	pop := func(t ir.Type) *ir.Value {
		v := l.B.Value(ir.OpPop, t, l.Tape)
		v.Def.Slot = frameSlot(l)
		return v
	}
	tag := pop(ir.I64.Type())
	tag.Name = "tag"
	l.B.Assert(l.B.Binary(ir.OpNe, tag, ir.Index(ir.FrameBottom)),
		l.Func.Name+" pops more than its forward half pushed", "pop each pushed value once, last first")
	l.B.Assert(l.B.Binary(ir.OpEq, tag, typeTag(t)),
		fmt.Sprintf("%s pops the type %s, but its forward half pushed another here", l.Func.Name, t), "pop the values last first, each with the type it was pushed with: pop::<T>()")
	v := lower.Undefined(t)
	for i, leaf := range slices.Backward(t.Leaves()) {
		v.Leaves[i] = pop(leaf)
	}
	return v
}
