package check

// The checker goes on after a faulty statement, so that one run reports all the
// independent errors of a function. A statement that uses a variable of a faulty
// let is not independent, and is passed over in silence.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// errFollowsOn stops the checking of code that depends on an error already recorded.
var errFollowsOn = &ir.Error{Message: "this follows from an earlier error"}

// Attempt does work, and reports whether it found no error. If it did, the checker is as before.
func (c *Checker) Attempt(work func()) bool {
	frame, loops, mark, diverged := c.Frame, c.Frame.Loops, len(c.Variables), c.diverged
	problem := fault.In(work)
	if problem == nil {
		return true
	}
	c.leaveScope(mark)
	c.Frame, frame.Loops, c.diverged = frame, loops, diverged
	c.Solving, c.Woken = false, nil
	for _, each := range problem.All() {
		c.record(each)
	}
	return false
}

func (c *Checker) record(problem *ir.Error) {
	repeats := func(earlier *ir.Error) bool {
		return earlier.Message == problem.Message && earlier.Span.Text() == problem.Span.Text()
	}
	if problem != errFollowsOn && !slices.ContainsFunc(c.problems, repeats) {
		c.problems = append(c.problems, problem)
	}
}

// declareFaulty gives names to what a faulty statement should have declared.
func (c *Checker) declareFaulty(s syntax.Stmt) {
	declare := func(name string) {
		c.declare(&program.Variable{Name: name, Type: c.Fresh(typing.Anything), Faulty: true})
	}
	switch s := s.(type) {
	case *syntax.Let:
		if s.Type != nil && fault.In(func() { c.pattern(s.Pattern, c.Annotation(s.Type), "", nil) }) == nil {
			return
		}
		syntax.Walk(s.Pattern, func(n syntax.Node) bool {
			if name, ok := n.(*syntax.NamePattern); ok {
				declare(name.Name)
			}
			return true
		})
	case *syntax.Assign:
		if name, ok := s.Target.(*syntax.Name); ok && c.Local(name.Name) == nil && c.Lookup(name.Name) == nil {
			declare(name.Name)
		}
	}
}

// StopIfFaulty fails with all the errors so far, if there are any.
func (c *Checker) StopIfFaulty() {
	if len(c.problems) > 0 {
		fault.Abort(syntax.Chain(c.problems))
	}
}

// Wholly checks a function or entry, and then all that had to wait.
func (c *Checker) Wholly(check func()) {
	c.Attempt(check)
	c.finish()
}

// Whole is the type of an expression that stands alone.
func (c *Checker) Whole(x syntax.Expr) *typing.Type {
	c.Wholly(func() { c.expr(x) })
	return c.Types[x]
}
