package lang

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A stored closure was checked when its let ran, but its names bind late. When one
// of them changes type, the closure is checked again, as a fn would be:
//
//	let k = 2.0
//	let scale = |x| k * x   // fn(f64) -> f64
//	let k = [1.0, 2.0]      // scale is now fn(f64) -> [f64]
//
// What it has captured stays as it is.

// reinferred is a global with its closures checked under the present names, or nil if they do not fit them.
func (w *Workspace) reinferred(j *lower.Job, def *program.Definition) *program.Definition {
	next, closures := *def, 0
	problem := fault.In(func() {
		c := check.NewChecker(j.Job, w.world)
		t := program.Rewritten(def.Type, map[*typing.Type]*typing.Type{}, func(changed, old *typing.Type) {
			if _, ok := program.CodeOf(old).Node.(*syntax.Closure); ok {
				closures++
				c.CheckAgain(changed, def.Name)
			}
		})
		next.Type = w.world.StoredIn(&next, t)
	})
	if problem != nil || closures == 0 {
		return nil
	}
	return &next
}

// selfMentions warns of `let f = |x| f(x)`, which in a block would use the earlier f.
func selfMentions(def *program.Definition) (warnings []*ir.Error) {
	program.EachCode(def.Type, func(t *typing.Type) {
		c := program.CodeOf(t)
		if c.Kind != program.ClosureCode || len(warnings) > 0 || !fault.Within(c.Span, def.Span) {
			return
		}
		if slices.Contains(c.Unit.FreeNames(c.Node, lists.Set[syntax.Node]{}), def.Name) {
			warnings = append(warnings, &ir.Error{
				Span: c.Span, Message: fmt.Sprintf("names bind late, so %s in this closure means the new %[1]s, not the earlier one", def.Name),
				Help: fmt.Sprintf("choose another name, or capture the earlier one: let %s = { let %[1]s = %[1]s; |…| … }", def.Name),
			})
		}
	})
	return warnings
}
