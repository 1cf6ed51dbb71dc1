package program

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

var (
	// plainOperators take the arguments of their function, and are made of one kind of sweep. A view looks through them.
	plainOperators      = []string{"grad", "value_and_grad", "jvp", "vjp", "pullback", "jacobian", "jacrev", "jacfwd", "hessian", "hvp"}
	DerivativeOperators = slices.Concat(plainOperators, []string{"jet", "taylor", "sparse_jacobian", "sparse_hessian"})
)

func (c *Code) IsPlainDerivative() bool {
	return c.Kind == DerivativeCode && slices.Contains(plainOperators, c.Name)
}

type CodeKind uint8

const (
	NamedCode       CodeKind = iota // whatever a name means when it is called
	BuiltinCode                     // at the types of its signature
	ClosureCode                     // also a fn within a block; it captures variables
	DerivativeCode                  // captures the function that it differentiates
	ConstructorCode                 // makes a variant or a tuple struct of its arguments
	BackCode                        // captures that function, its arguments and the globals it reads
)

// A Code is the static half of a function value.
type Code struct {
	Kind CodeKind
	Name string  // of the function, built-in or derivative operator
	Span ir.Span // where it was written
	// Owner is the definition whose compiled code this is part of; nil for an entry.
	Owner *Definition

	Pinned   *Definition    // named: the function to keep, since the name now means this very value
	TypeArgs []*typing.Type // named: of a generic function
	Unit     *Unit          // closure
	Node     syntax.Node    // closure

	Target *typing.Signature // back: that of the function, with the marks it had
	Reads  []*ir.Global      // back: the globals whose values it has captured
	Frozen *World            // back: the names as they were, once it is stored
}

// CodeOf is the code of a function value, or nil.
func CodeOf(t *typing.Type) *Code {
	c, _ := t.Code.(*Code)
	return c
}

func (c *Code) Key(t *typing.Type) string {
	switch c.Kind {
	case NamedCode:
		return fmt.Sprintf("named %s %p %s", c.Name, c.Pinned, typing.Keys(c.TypeArgs))
	case ConstructorCode:
		return fmt.Sprintf("constructor %s %s", c.Name, t.Sig.Result.Key())
	case BuiltinCode:
		return fmt.Sprintf("built-in %s %s", c.Name, t)
	}
	return fmt.Sprintf("%d %s %p %d %p %p %p %s", c.Kind, c.Name, c.Span.Source, c.Span.Start, c.Owner, c.Unit, c.Frozen, t.Sig.Text(false))
}

// Anonymous is the name of a closure that no let has named.
const Anonymous = "closure"

// Title is the name of a function value in the IR.
func Title(t *typing.Type) string { return spelt(t, func(c *Code) string { return c.Name }) }

// Label is its name in a plot or a printed value, where a closure is known by its text.
func (*Code) Label(t *typing.Type) string {
	return spelt(t, func(c *Code) string {
		if _, ok := c.Node.(*syntax.Closure); ok && c.Name == Anonymous && fault.Brief(c.Node) != "…" {
			return fault.Brief(c.Node)
		}
		return c.Name
	})
}

func spelt(t *typing.Type, name func(*Code) string) string {
	switch c := CodeOf(t); {
	case c == nil:
		return "fn"
	case c.Kind == DerivativeCode:
		return c.Name + "(" + spelt(t.Parts[0], name) + ")"
	}
	return name(CodeOf(t))
}

// EachCode visits the function values within t, and within what they capture.
func EachCode(t *typing.Type, visit func(*typing.Type)) {
	seen := lists.Set[*typing.Type]{}
	var walk func(*typing.Type)
	walk = func(t *typing.Type) {
		if _, again := seen[t]; again || t.LaidOut().Nesting == 0 {
			return
		}
		seen[t] = struct{}{}
		if CodeOf(t) != nil {
			visit(t)
		}
		if CodeOf(t) == nil || CodeOf(t).Frozen == nil {
			for _, part := range t.Parts {
				walk(part)
			}
		}
	}
	walk(t)
}

// Rewritten is t with change applied to a copy of each function within, innermost first.
func Rewritten(t *typing.Type, done map[*typing.Type]*typing.Type, change func(changed, old *typing.Type)) *typing.Type {
	if t.LaidOut().Nesting == 0 || CodeOf(t) != nil && CodeOf(t).Frozen != nil {
		return t
	}
	if done[t] == nil {
		done[t] = t.WithParts(lists.Map(t.Parts, func(part *typing.Type) *typing.Type { return Rewritten(part, done, change) }))
		if t.Form == typing.FuncForm {
			change(done[t], t)
		}
	}
	return done[t]
}

// StoredIn is the type of a value as the global def keeps it.
func (w *World) StoredIn(def *Definition, t *typing.Type) *typing.Type {
	return Rewritten(t, map[*typing.Type]*typing.Type{}, func(changed, old *typing.Type) {
		c := *CodeOf(old)
		c.Owner = def
		switch previous := w.Names[c.Name]; {
		case c.Kind == NamedCode && c.Pinned == nil && c.Name == def.Name && previous.Kind == FunctionKind:
			c.Pinned = previous
		case c.Kind == BackCode:
			c.Frozen, changed.Parts = w.snapshot(old), old.Parts
		}
		changed.Code = &c
	})
}
