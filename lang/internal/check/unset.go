package check

// `let x;` makes a variable with no value. As in Rust, every path to a read of it must assign to it first.

import (
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func (c *Checker) unset(x *syntax.Unset) *typing.Type {
	t := c.Fresh(typing.Anything)
	c.Afterwards(func() {
		if t.HoldsFunc() {
			fault.At(x.Span(), "give it its value in the let", "a function cannot be assigned later: which code it is must be known at compile time")
		}
	})
	return t
}

// unsetBy lists the variables that s leaves without a value.
func (c *Checker) unsetBy(s syntax.Stmt) (variables []*program.Variable) {
	let, ok := s.(*syntax.Let)
	if !ok {
		return nil
	} else if _, isUnset := let.Value.(*syntax.Unset); !isUnset {
		return nil
	}
	syntax.Walk(let.Pattern, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.NamePattern); ok && c.Declared[name] != nil {
			variables = append(variables, c.Declared[name])
		}
		return true
	})
	return variables
}

func (c *Checker) refuseReadsOfUnset(x *syntax.Block) {
	for _, s := range x.Stmts {
		for _, v := range c.unsetBy(s) {
			assignments{c, v, map[*program.LoopInfo]bool{}}.after(x, false)
		}
	}
}

// assignments follows whether one variable has been set.
type assignments struct {
	*Checker
	variable  *program.Variable
	leftUnset map[*program.LoopInfo]bool // by a break
}

// after reports whether the variable is set after n. It is, where no run arrives.
func (a assignments) after(n syntax.Node, isSet bool) bool {
	if isSet || n == nil {
		return isSet
	}
	switch n := n.(type) {
	case *syntax.Name:
		if a.Locals[n] == a.variable {
			fault.At(n.Span(), "assign to it on every path, or give it a value in its let", "%s may have no value here", n.Name)
		}
	case *syntax.Assign:
		if n.Op == syntax.NoOp {
			return a.afterTarget(n.Target, a.after(n.Value, false))
		}
	case *syntax.If:
		tested := a.after(n.Cond, false)
		then, otherwise := a.after(n.Then, tested), a.after(n.Else, tested)
		return then && otherwise
	case *syntax.Match:
		tested, inEvery := a.after(n.X, false), true
		for _, arm := range n.Arms {
			inEvery = a.after(arm, tested) && inEvery
		}
		return inEvery
	case *syntax.Binary:
		if n.Op == syntax.And || n.Op == syntax.Or {
			return a.afterPerhaps(n.Y, a.after(n.X, false))
		}
	case *syntax.Let:
		if n.Else != nil {
			return a.afterPerhaps(n.Else, a.after(n.Value, false))
		}
	case *syntax.Break:
		if !a.after(n.Value, false) {
			a.leftUnset[a.Targets[n]] = true
		}
		return true
	}
	syntax.Children(n, func(child syntax.Node) { isSet = a.after(child, isSet) })
	switch n := n.(type) {
	case *syntax.While, *syntax.For, *syntax.Closure, *syntax.Func: // the body may not run
		return false
	case *syntax.Loop:
		return !a.leftUnset[a.Loops[n]]
	case *syntax.Continue, *syntax.Return:
		return true
	case *syntax.Macro:
		return Failures[n.Name] != ""
	}
	return isSet
}

// afterPerhaps looks at the reads of code that may not run.
func (a assignments) afterPerhaps(n syntax.Node, isSet bool) bool {
	a.after(n, isSet)
	return isSet
}

func (a assignments) afterTarget(target syntax.Node, isSet bool) bool {
	switch target := target.(type) {
	case *syntax.Name:
		return isSet || a.Locals[target] == a.variable
	case *syntax.Tuple, *syntax.Array:
		syntax.Children(target, func(part syntax.Node) { isSet = a.afterTarget(part, isSet) })
		return isSet
	}
	return a.after(target, isSet)
}
