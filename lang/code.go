package lang

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

type codeKind uint8

const (
	namedCode       codeKind = iota // whatever a name means when it is called
	builtinCode                     // at the types of its signature
	closureCode                     // also a fn within a block; it captures variables
	derivativeCode                  // captures the function that it differentiates
	constructorCode                 // makes a variant or a tuple struct of its arguments
	backCode                        // captures that function, its arguments and the globals it reads
)

// A code is the static half of a function value.
type code struct {
	kind codeKind
	name string  // of the function, built-in or derivative operator
	span ir.Span // where it was written
	// owner is the definition whose compiled code this is part of; nil for an entry.
	owner *definition

	pinned   *definition // named: the function to keep, since the name now means this very value
	typeArgs []*typ      // named: of a generic function
	unit     *unit       // closure
	node     syntax.Node // closure

	target *signature   // back: that of the function, with the marks it had
	reads  []*ir.Global // back: the globals whose values it has captured
	frozen *world       // back: the names as they were, once it is stored
}

func (t *typ) codeKey() string {
	c := t.code
	switch {
	case c == nil && t.sig != nil:
		return t.String()
	case c == nil:
		return ""
	case c.kind == namedCode:
		return fmt.Sprintf("named %s %p %s", c.name, c.pinned, keys(c.typeArgs))
	case c.kind == constructorCode:
		return fmt.Sprintf("constructor %s %s", c.name, t.sig.result.key())
	case c.kind == builtinCode:
		return fmt.Sprintf("built-in %s %s", c.name, t)
	}
	return fmt.Sprintf("%d %s %p %d %p %p %p %s", c.kind, c.name, c.span.Source, c.span.Start, c.owner, c.unit, c.frozen, t.sig.text(false))
}

// anonymous is the name of a closure that no let has named.
const anonymous = "closure"

// title is the name of a function value in the IR.
func (t *typ) title() string { return t.spelt(func(c *code) string { return c.name }) }

// label is its name in a plot or a printed value, where a closure is known by its text.
func (t *typ) label() string {
	return t.spelt(func(c *code) string {
		if _, ok := c.node.(*syntax.Closure); ok && c.name == anonymous && brief(c.node) != "…" {
			return brief(c.node)
		}
		return c.name
	})
}

func (t *typ) spelt(name func(*code) string) string {
	switch c := t.code; {
	case c == nil:
		return "fn"
	case c.kind == derivativeCode:
		return c.name + "(" + t.parts[0].spelt(name) + ")"
	}
	return name(t.code)
}

// eachCode visits the function values within t, and within what they capture.
func (t *typ) eachCode(visit func(*typ)) {
	seen := set[*typ]{}
	var walk func(*typ)
	walk = func(t *typ) {
		if _, again := seen[t]; again || t.laidOut().nesting == 0 {
			return
		}
		seen[t] = struct{}{}
		if t.code != nil {
			visit(t)
		}
		if t.code == nil || t.code.frozen == nil {
			for _, part := range t.parts {
				walk(part)
			}
		}
	}
	walk(t)
}

// marked is t with the no_diff marks that the checker saw on the same value.
func (t *typ) marked(seen *typ) *typ {
	switch {
	case t.form == funcForm:
		marked := t.withParts(t.parts)
		marked.sig = seen.sig
		return marked
	case t.isRecord() && t.laidOut().nesting > 0:
		parts := slices.Clone(t.parts)
		for i, part := range parts {
			parts[i] = part.marked(seen.parts[i])
		}
		return t.withParts(parts)
	}
	return t
}

// rewritten is t with change applied to a copy of each function within, innermost first.
func (t *typ) rewritten(done map[*typ]*typ, change func(changed, old *typ)) *typ {
	if t.laidOut().nesting == 0 || t.code != nil && t.code.frozen != nil {
		return t
	}
	if done[t] == nil {
		done[t] = t.withParts(mapped(t.parts, func(part *typ) *typ { return part.rewritten(done, change) }))
		if t.form == funcForm {
			change(done[t], t)
		}
	}
	return done[t]
}

// storedIn is the type of a value as the global def keeps it.
func (w *world) storedIn(def *definition, t *typ) *typ {
	return t.rewritten(map[*typ]*typ{}, func(changed, old *typ) {
		c := *old.code
		c.owner = def
		switch previous := w.names[c.name]; {
		case c.kind == namedCode && c.pinned == nil && c.name == def.name && previous.kind == FunctionKind:
			c.pinned = previous
		case c.kind == backCode:
			c.frozen, changed.parts = w.snapshot(old), old.parts
		}
		changed.code = &c
	})
}

// rebound is the type of the global holder, now that the names in it may mean something else.
func (c *checker) rebound(t *typ, holder string, at ir.Span, depth int) *typ {
	misfit := func(format string, args ...any) {
		fail(at, "define "+holder+" again", "%s no longer fits: %s", holder, fmt.Sprintf(format, args...))
	}
	return t.rewritten(map[*typ]*typ{}, func(changed, old *typ) {
		switch code := old.code; {
		case code.kind == namedCode && code.pinned == nil:
			def := c.lookup(code.name)
			if def == nil || !def.isCallable() || halfOf(def.fn) != "" {
				misfit("%s is not a function any more", code.name)
			} else if depth > MaxFunctionNesting {
				misfit("%s is defined in terms of itself", code.name)
			}
			var now *typ
			if def.kind == FunctionKind {
				now = c.appliedLike(def, old, code.typeArgs).t
			} else {
				now = c.rebound(def.t, holder, at, depth+1)
			}
			if !old.sig.written {
				changed.sig = now.sig
			} else if !sameType(now, old) {
				misfit("%s is now %s, not %s", code.name, now, old)
			}
		case code.kind == derivativeCode && !old.sig.written:
			if problem := fault(func() {
				changed.sig = derivativeType(code.name, changed.parts[0].title(), changed.parts[0].sig, at).settle().sig
			}); problem != nil {
				misfit("%s", problem.Message)
			}
		default:
			for i, part := range old.parts {
				if !sameType(part, changed.parts[i]) {
					misfit("%s is now %s, not %s", part.title(), changed.parts[i], part)
				}
			}
		}
	})
}
