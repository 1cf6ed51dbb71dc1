package lang

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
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
func (w *Workspace) reinferred(j *job, def *definition) *definition {
	next, closures := *def, 0
	problem := fault(func() {
		c := newChecker(j, w.world)
		t := def.t.rewritten(map[*typ]*typ{}, func(changed, old *typ) {
			if _, ok := old.code.node.(*syntax.Closure); ok {
				closures++
				c.checkAgain(changed, def.name)
			}
		})
		next.t = w.world.storedIn(&next, t)
	})
	if problem != nil || closures == 0 {
		return nil
	}
	return &next
}

// checkAgain gives the closure t a new unit. Its parameters keep their types if they can.
func (c *checker) checkAgain(t *typ, holder string) {
	old := t.code
	captures := old.unit.functions[old.node].captures
	reached := set[syntax.Node]{}
	if old.unit.freeNames(old.node, reached); len(reached) > 1 {
		return // the fns of the block around it are gone
	}
	attempt := func(keepParams bool) {
		inner := newChecker(c.job, c.world)
		for i, v := range captures {
			inner.declare(&variable{name: v.name, span: v.span, t: c.rebound(t.parts[i], holder, old.span, 0)})
		}
		var now *typ
		inner.attempt(func() { now = inner.expr(old.node.(*syntax.Closure)) })
		inner.stopIfFaulty()
		fits := !t.sig.written || inner.unify(now, funcOf(t.sig))
		for i, p := range t.sig.params {
			fits = fits && (!keepParams || !now.sig.params[i].inferred || inner.unify(now.sig.params[i].t, p.t))
		}
		inner.finish()
		sameName := func(a, b *variable) bool { return a.name == b.name }
		if !fits || !slices.EqualFunc(inner.functions[old.node].captures, captures, sameName) {
			fail(old.span, "define the closure again", "this closure no longer fits what it uses")
		}
		fresh := *old
		if fresh.unit, t.code = inner.unit, &fresh; !t.sig.written {
			t.sig = now.sig
		}
	}
	if fault(func() { attempt(true) }) != nil {
		attempt(false)
	}
}

// replace puts another form of a global in its place.
func (w *world) replace(old, def *definition) {
	w.forget(old)
	w.bind(def.name, def)
	w.recordNamesIn(def)
}

func (w *world) recordNamesIn(global *definition) {
	names := set[string]{}
	for _, name := range namesIn(global.t) {
		names[name] = struct{}{}
	}
	w.recordUses(global, names)
}

// selfMentions warns of `let f = |x| f(x)`, which in a block would use the earlier f.
func selfMentions(def *definition) (warnings []*ir.Error) {
	def.t.eachCode(func(t *typ) {
		c := t.code
		if c.kind != closureCode || len(warnings) > 0 || !within(c.span, def.span) {
			return
		}
		if slices.Contains(c.unit.freeNames(c.node, set[syntax.Node]{}), def.name) {
			warnings = append(warnings, &ir.Error{
				Span: c.span, Message: fmt.Sprintf("names bind late, so %s in this closure means the new %[1]s, not the earlier one", def.name),
				Help: fmt.Sprintf("choose another name, or capture the earlier one: let %s = { let %[1]s = %[1]s; |…| … }", def.name),
			})
		}
	})
	return warnings
}
