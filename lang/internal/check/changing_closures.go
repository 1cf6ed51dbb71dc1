package check

// A closure copies what it captures, so it cannot change it. Two kinds may: one that
// is written in an iterator chain, as in (0..n).map(|_| rng.next()), and one that
// `let mut` names. These never become functions. Their body is lowered where they are called.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A closureSite is what is known of a closure before its body is checked.
type closureSite struct {
	params    []typing.Param
	mayChange bool
	reference *program.Reference // of its one parameter
}

// noteChange checks that the frames between here and the owner of a variable may assign to it.
func (c *Checker) noteChange(x *syntax.Name, v *program.Variable) (allowed bool) {
	for f := c.Frame; f != v.Frame && f.Outer != nil; f = f.Outer {
		if !f.MayChange {
			return false
		}
		if !slices.Contains(f.Changes, v) {
			f.Changes, f.ChangedNames = append(f.Changes, v), append(f.ChangedNames, x)
		}
	}
	return true
}

func (c *Checker) changingClosureNamed(x *syntax.Name, method bool) *syntax.Closure {
	if v := c.Local(x.Name); v != nil && x.Qualifier == "" && !method && v.Closure != nil && c.IsChanging(v.Closure) {
		return v.Closure
	}
	return nil
}

// callChangingClosure checks a call as if the closure's body stood there.
func (c *Checker) callChangingClosure(x *syntax.Call, name *syntax.Name) *typing.Type {
	v := c.Local(name.Name)
	f := c.Frames[v.Closure]
	if c.Frame != v.Frame {
		for _, captured := range f.Captures {
			c.capture(name, captured)
		}
	}
	for _, changed := range f.ChangedNames {
		c.write(changed, nil, false)
	}
	c.Locals[name] = v
	return c.callValue(x, v.Type)
}
