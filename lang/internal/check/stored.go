package check

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// rebound is the type of the global holder, now that the names in it may mean something else.
func (c *Checker) rebound(t *typing.Type, holder string, at ir.Span, depth int) *typing.Type {
	misfit := func(format string, args ...any) {
		fault.At(at, "define "+holder+" again", "%s no longer fits: %s", holder, fmt.Sprintf(format, args...))
	}
	return program.Rewritten(t, map[*typing.Type]*typing.Type{}, func(changed, old *typing.Type) {
		switch code := program.CodeOf(old); {
		case code.Kind == program.NamedCode && code.Pinned == nil:
			def := c.Lookup(code.Name)
			if def == nil || !def.IsCallable() || program.HalfOf(def.Func) != "" {
				misfit("%s is not a function any more", code.Name)
			} else if depth > typing.MaxFunctionNesting {
				misfit("%s is defined in terms of itself", code.Name)
			}
			var now *typing.Type
			if def.Kind == program.FunctionKind {
				now = c.AppliedLike(def, old, code.TypeArgs).Type
			} else {
				now = c.rebound(def.Type, holder, at, depth+1)
			}
			if !old.Sig.Written {
				changed.Sig = now.Sig
			} else if !typing.Same(now, old) {
				misfit("%s is now %s, not %s", code.Name, now, old)
			}
		case code.Kind == program.DerivativeCode && !old.Sig.Written:
			if problem := fault.In(func() {
				changed.Sig = DerivativeType(code.Name, program.Title(changed.Parts[0]), changed.Parts[0].Sig, at).Settle().Sig
			}); problem != nil {
				misfit("%s", problem.Message)
			}
		default:
			for i, part := range old.Parts {
				if !typing.Same(part, changed.Parts[i]) {
					misfit("%s is now %s, not %s", program.Title(part), changed.Parts[i], part)
				}
			}
		}
	})
}

// CheckAgain gives the closure t a new unit. Its parameters keep their types if they can.
func (c *Checker) CheckAgain(t *typing.Type, holder string) {
	old := program.CodeOf(t)
	captures := old.Unit.Frames[old.Node].Captures
	reached := lists.Set[syntax.Node]{}
	if old.Unit.FreeNames(old.Node, reached); len(reached) > 1 {
		return // the fns of the block around it are gone
	}
	attempt := func(keepParams bool) {
		inner := NewChecker(c.job, c.world)
		for i, v := range captures {
			inner.declare(&program.Variable{Name: v.Name, Span: v.Span, Type: c.rebound(t.Parts[i], holder, old.Span, 0)})
		}
		var now *typing.Type
		inner.Attempt(func() { now = inner.expr(old.Node.(*syntax.Closure)) })
		inner.StopIfFaulty()
		fits := !t.Sig.Written || inner.Unify(now, typing.FuncOf(t.Sig))
		for i, p := range t.Sig.Params {
			fits = fits && (!keepParams || !now.Sig.Params[i].Inferred || inner.Unify(now.Sig.Params[i].Type, p.Type))
		}
		inner.finish()
		sameName := func(a, b *program.Variable) bool { return a.Name == b.Name }
		if !fits || !slices.EqualFunc(inner.Frames[old.Node].Captures, captures, sameName) {
			fault.At(old.Span, "define the closure again", "this closure no longer fits what it uses")
		}
		fresh := *old
		if fresh.Unit, t.Code = inner.Unit, &fresh; !t.Sig.Written {
			t.Sig = now.Sig
		}
	}
	if fault.In(func() { attempt(true) }) != nil {
		attempt(false)
	}
}
