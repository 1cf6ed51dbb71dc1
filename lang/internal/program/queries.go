package program

// What both the checker and the lowerer ask about a checked tree.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// IsChanging reports whether x is a closure that assigns to something outside it.
func (u *Unit) IsChanging(x syntax.Expr) bool {
	_, ok := x.(*syntax.Closure)
	return ok && u.Frames[x] != nil && len(u.Frames[x].Changes) > 0
}

// IndicesOf takes a[i, j] apart.
func IndicesOf(x *syntax.Index) (array syntax.Expr, indices []syntax.Expr) {
	if !x.Comma {
		return x.X, []syntax.Expr{x.Index}
	}
	array, indices = IndicesOf(x.X.(*syntax.Index))
	return array, append(indices, x.Index)
}

func IsRange(x syntax.Expr) bool {
	_, ok := x.(*syntax.Range)
	return ok
}

// IsSelection reports whether x, which has been checked, is a slice or a gather.
func (u *Unit) IsSelection(x syntax.Expr) bool {
	index, ok := x.(*syntax.Index)
	if !ok {
		return false
	}
	_, indices := IndicesOf(index)
	return slices.ContainsFunc(indices, func(i syntax.Expr) bool { return IsRange(i) || u.Types[i].Is(typing.ArrayForm) })
}

// AdapterArity is how many arguments each of the adapters takes that can also be written as functions.
func AdapterArity(name string) int {
	return map[string]int{"rev": 1, "enumerate": 1, "range": 2, "step_by": 2, "zip": 2}[name]
}

func StageName(x *syntax.Call) string { return x.Fun.(*syntax.Name).Name }

func (u *Unit) IsSequence(x syntax.Expr) bool {
	_, ok := u.Sequences[x]
	return ok
}

// IsIterator reports whether x is a chain that could only be Rust's: it has more than ranges, zip and its kin, and map.
func (u *Unit) IsIterator(x syntax.Expr) bool {
	call, ok := x.(*syntax.Call)
	if !ok || !u.IsSequence(x) {
		return false
	}
	name := StageName(call)
	return name != "map" && AdapterArity(name) == 0 || u.IsIterator(call.Args[0])
}

func (u *Unit) NamesDeclaredIn(p syntax.Pattern) (names []*syntax.NamePattern) {
	syntax.Walk(p, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.NamePattern); ok && u.Declared[name] != nil {
			names = append(names, name)
		}
		return true
	})
	return names
}

// Simplified lists the choices of a pattern, with nil for one that matches anything.
func (u *Unit) Simplified(p syntax.Pattern) []syntax.Pattern {
	switch p := p.(type) {
	case *syntax.Wildcard:
		return []syntax.Pattern{nil}
	case *syntax.NamePattern:
		return []syntax.Pattern{u.Meanings[p]}
	case *syntax.BindingPattern:
		return u.Simplified(p.Pattern)
	case *syntax.OrPattern:
		return slices.Concat(lists.Map(p.Choices, u.Simplified)...)
	}
	return []syntax.Pattern{p}
}

func (u *Unit) Diverges(x syntax.Expr) bool {
	_, ok := u.Diverging[x]
	return ok
}
