package check

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// rootOf is the expression under all the indices and fields of x, and then those, innermost first.
func rootOf(x syntax.Expr) (root syntax.Expr, steps []syntax.Expr) {
	for {
		switch step := x.(type) {
		case *syntax.Field:
			steps, x = append(steps, step), step.X
			continue
		case *syntax.Index:
			if _, slice := step.Index.(*syntax.Range); !slice {
				steps, x = append(steps, step), step.X
				continue
			}
		}
		slices.Reverse(steps)
		return x, steps
	}
}

// place checks something that is written to, by s if it is an assignment.
func (c *Checker) place(x syntax.Expr, s *syntax.Assign) *typing.Type {
	name, ok := writtenRoot(x).(*syntax.Name)
	if !ok {
		c.expr(x)
		fault.At(x.Span(), "put it in a variable first: let mut v = …", "only a variable, or a part of one, can be changed")
	}
	c.write(name, s, s != nil && syntax.Expr(name) == x)
	t := c.expr(x)
	c.refuseWriteToCopy(x)
	return t
}

// write checks a change to what a name holds: to the whole of it, or to a part.
func (c *Checker) write(name *syntax.Name, s *syntax.Assign, whole bool) {
	v, def, _ := c.resolve(name, false)
	if c.Types[name] != nil && (c.Locals[name] != nil || v != nil) { // it was resolved where it stands
		if v, def = c.Locals[name], nil; v == nil {
			def = c.Lookup(name.Name)
		}
	}
	switch {
	case v != nil && v.Reference != nil:
		c.writeThrough(name, v, whole)
	case v != nil:
		c.writeLocal(name, v)
	case def != nil:
		c.writeGlobal(name, def)
	case s != nil && s.Target == name && s.Op == syntax.NoOp:
		mend := fmt.Sprintf("let %s = %s", name.Name, fault.Brief(s.Value))
		if guess := syntax.Nearest(name.Name, lists.Map(c.Variables, func(v *program.Variable) string { return v.Name })); guess != "" {
			fault.At(name.Span(), fmt.Sprintf("did you mean %s? A new variable starts with let: %s", guess, mend), "there is no variable %s: no let has made one", name.Name)
		}
		fault.At(name.Span(), "a new variable starts with let: "+mend, "there is no variable %s: no let has made one", name.Name)
	default:
		fault.At(name.Span(), didYouMean(name.Name, c.visibleNames(), "make it first: let mut "+name.Name+" = …"), "there is no variable %s", name.Name)
	}
}

func (c *Checker) writeLocal(x *syntax.Name, v *program.Variable) {
	switch {
	case v.Faulty:
		fault.Abort(errFollowsOn)
	case v.Item != nil:
		fault.At(x.Span(), "make a variable: let mut f = "+v.Name, "%s is a function, so it cannot be changed", v.Name)
	case v.Frame != c.Frame && !c.Frame.IsItem && !c.noteChange(x, v):
		fault.At(x.Span(), "return the new value from the closure, or work on a copy: let mut "+v.Name+" = "+v.Name,
			"a closure cannot assign to %s, which it captures by value", v.Name)
	case !v.Mutable && v.Name == "self" && v.Role == "parameter":
		fault.At(x.Span(), "write `&mut self` to change the caller's, or `mut self` for a copy of its own", "cannot change self, which is not mut")
	case !v.Mutable && v.Role == "parameter":
		fault.At(x.Span(), fmt.Sprintf("write `mut %s` for a copy of its own, or `%[1]s: &mut %s` to change the caller's", v.Name, v.Type),
			"cannot change the parameter %s, which is not mut", v.Name)
	case !v.Mutable && v.Role != "":
		fault.At(x.Span(), fmt.Sprintf("work on a copy: let mut %s = %[1]s; to change an array, write for x in a.iter_mut() { *x = … }", v.Name),
			"cannot change the %s %s", v.Role, v.Name)
	case !v.Mutable:
		fault.At(x.Span(), "declare it with let mut "+v.Name, "cannot change %s, which was not declared with let mut", v.Name)
	}
	c.carry(v)
}

// carry notes that the loops inside the scope of v assign to it.
func (c *Checker) carry(v *program.Variable) {
	for f := c.Frame; f != nil; f = f.Outer {
		for _, loop := range slices.Backward(f.Loops) {
			if _, known := loop.Assigns[v]; known || v.Serial > loop.Serial {
				break
			}
			loop.Assigns[v] = struct{}{}
			loop.Carried = append(loop.Carried, v)
		}
		if f == v.Frame || !f.MayChange {
			return
		}
	}
}

func (c *Checker) writeGlobal(x *syntax.Name, def *program.Definition) {
	switch {
	case def.Kind != program.GlobalKind:
		fault.At(x.Span(), fmt.Sprintf("define it again, or write let %s = …", def.Name), "%s is not a variable, so it cannot be changed", def.Name)
	case !c.reachesEntry():
		fault.At(x.Span(), "return the new value, or take it as a &mut parameter", "a function or closure cannot assign to the global %s", def.Name)
	case !def.Mutable:
		fault.At(x.Span(), "declare it with let mut "+def.Name, "cannot change %s, which was not declared with let mut", def.Name)
	}
	i := slices.IndexFunc(c.Written, func(v *program.Variable) bool { return v.Name == def.Name })
	if i < 0 {
		i, c.Written = len(c.Written), append(c.Written, &program.Variable{Name: def.Name, Type: c.DefinedType(def, x.Span())})
	}
	c.noteChange(x, c.Written[i])
	c.carry(c.Written[i])
}

// reachesEntry reports whether the code being checked will be lowered as a part of an entry.
func (c *Checker) reachesEntry() bool {
	f := c.Frame
	for f.MayChange {
		f = f.Outer
	}
	return f.Type == nil
}
