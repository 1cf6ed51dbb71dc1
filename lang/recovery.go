package lang

// The checker goes on after a faulty statement, so that one run reports all the
// independent errors of a function. A statement that uses a variable of a faulty
// let is not independent, and is passed over in silence.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// errFollowsOn stops the checking of code that depends on an error already recorded.
var errFollowsOn = &ir.Error{Message: "this follows from an earlier error"}

// attempt does work, and reports whether it found no error. If it did, the checker is as before.
func (c *checker) attempt(work func()) bool {
	frame, loops, mark, diverged := c.frame, c.frame.loops, len(c.variables), c.diverged
	problem := fault(work)
	if problem == nil {
		return true
	}
	c.leaveScope(mark)
	c.frame, frame.loops, c.diverged = frame, loops, diverged
	c.solving, c.woken = false, nil
	for _, each := range problem.All() {
		c.record(each)
	}
	return false
}

func (c *checker) record(problem *ir.Error) {
	repeats := func(earlier *ir.Error) bool {
		return earlier.Message == problem.Message && earlier.Span.Text() == problem.Span.Text()
	}
	if problem != errFollowsOn && !slices.ContainsFunc(c.problems, repeats) {
		c.problems = append(c.problems, problem)
	}
}

// declareFaulty gives names to what a faulty statement should have declared.
func (c *checker) declareFaulty(s syntax.Stmt) {
	declare := func(name string) { c.declare(&variable{name: name, t: c.fresh(anything), faulty: true}) }
	switch s := s.(type) {
	case *syntax.Let:
		if s.Type != nil && fault(func() { c.pattern(s.Pattern, c.annotation(s.Type), "", nil) }) == nil {
			return
		}
		syntax.Walk(s.Pattern, func(n syntax.Node) bool {
			if name, ok := n.(*syntax.NamePattern); ok {
				declare(name.Name)
			}
			return true
		})
	case *syntax.Assign:
		if name, ok := s.Target.(*syntax.Name); ok && c.local(name.Name) == nil && c.lookup(name.Name) == nil {
			declare(name.Name)
		}
	}
}

// stopIfFaulty fails with all the errors so far, if there are any.
func (c *checker) stopIfFaulty() {
	if len(c.problems) > 0 {
		panic(failure{ir.Chain(c.problems)})
	}
}

// wholly checks a function or entry, and then all that had to wait.
func (c *checker) wholly(check func()) {
	c.attempt(check)
	c.finish()
}

// whole is the type of an expression that stands alone.
func (c *checker) whole(x syntax.Expr) *typ {
	c.wholly(func() { c.expr(x) })
	return c.types[x]
}
