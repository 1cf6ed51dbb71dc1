package lang

// A closure copies what it captures, so it cannot change it. Two kinds may: one that
// is written in an iterator chain, as in (0..n).map(|_| rng.next()), and one that
// `let mut` names. These never become functions. Their body is lowered where they are called.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
)

// A closureSite is what is known of a closure before its body is checked.
type closureSite struct {
	params    []param
	mayChange bool
	reference *reference // of its one parameter
}

// noteChange checks that the frames between here and the owner of a variable may assign to it.
func (c *checker) noteChange(x *syntax.Name, v *variable) (allowed bool) {
	for f := c.frame; f != v.frame && f.outer != nil; f = f.outer {
		if !f.mayChange {
			return false
		}
		if !slices.Contains(f.changes, v) {
			f.changes, f.changedNames = append(f.changes, v), append(f.changedNames, x)
		}
	}
	return true
}

func (c *checker) changingClosureNamed(x *syntax.Name, method bool) *syntax.Closure {
	if v := c.local(x.Name); v != nil && x.Qualifier == "" && !method && v.closure != nil && c.isChanging(v.closure) {
		return v.closure
	}
	return nil
}

// isChanging reports whether x is a closure that assigns to something outside it.
func (u *unit) isChanging(x syntax.Expr) bool {
	_, ok := x.(*syntax.Closure)
	return ok && u.functions[x] != nil && len(u.functions[x].changes) > 0
}

// callChangingClosure checks a call as if the closure's body stood there.
func (c *checker) callChangingClosure(x *syntax.Call, name *syntax.Name) *typ {
	v := c.local(name.Name)
	f := c.functions[v.closure]
	if c.frame != v.frame {
		for _, captured := range f.captures {
			c.capture(name, captured)
		}
	}
	for _, changed := range f.changedNames {
		c.write(changed, nil, false)
	}
	c.locals[name] = v
	return c.callValue(x, v.t)
}

// inline lowers the body of a closure here.
func (l *lowerer) inline(x *syntax.Closure, args []value) value {
	for i, p := range x.Params {
		l.bind(p.Pattern, args[i])
	}
	return l.expr(x.Body)
}

// applyInPlace calls a function value. The code of a closure that has no name is copied here, as a loop's body would stand here.
func (l *lowerer) applyInPlace(f value, args ...value) value {
	c := f.t.code
	if _, ok := c.node.(*syntax.Closure); !ok || c.name != anonymous || c.unit != l.unit {
		return l.apply(f, args)[0]
	}
	inst, leaves := l.specialise(f.t, typesOf(args)), leavesOf(args)
	if !inst.finished {
		return l.apply(f, args)[0]
	}
	for i, param := range inst.fn.Params()[len(f.leaves):] {
		leaf(leaves[i]).named(param.Name)
	}
	return value{inst.result, l.b.Inline(inst.fn, slices.Concat(f.leaves, leaves))}
}
