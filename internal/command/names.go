package command

import (
	"github.com/adrepl/adrepl/internal/syntax"
)

// freeNames lists the names that an entry takes from the workspace: values and types.
func freeNames(entry syntax.Stmt) []string {
	w := nameWalker{bound: map[string]int{}}
	w.walk(entry)
	return w.free
}

type nameWalker struct {
	free   []string
	locals []string // innermost last
	bound  map[string]int
}

func (w *nameWalker) walk(n syntax.Node) {
	switch n := n.(type) {
	case *syntax.Name:
		if n.Qualifier == "" && w.bound[n.Name] == 0 {
			w.free = append(w.free, n.Name)
		}
	case *syntax.NamedType:
		w.free = append(w.free, n.Name)
	case *syntax.NamePattern:
		w.bind(n.Name)
	case *syntax.Let: // its value comes before its names
		w.walkEach(n.Type, n.Value, n.Pattern)
	case *syntax.For:
		defer w.leave(len(w.locals))
		for _, attr := range n.Attrs {
			w.walk(attr)
		}
		w.walkEach(n.Iter, n.Pattern, n.Body)
	case *syntax.Block:
		defer w.leave(len(w.locals))
		for _, stmt := range n.Stmts {
			if item, ok := stmt.(*syntax.Func); ok {
				w.bind(item.Name.Name)
			}
		}
		syntax.Children(n, w.walk)
	case *syntax.Func, *syntax.Closure:
		defer w.leave(len(w.locals))
		syntax.Children(n, w.walk)
	default:
		syntax.Children(n, w.walk)
	}
}

func (w *nameWalker) walkEach(nodes ...syntax.Node) {
	for _, n := range nodes {
		if n != nil {
			w.walk(n)
		}
	}
}

func (w *nameWalker) bind(name string) {
	w.locals = append(w.locals, name)
	w.bound[name]++
}

// leave ends a scope that began with this many locals.
func (w *nameWalker) leave(locals int) {
	for _, name := range w.locals[locals:] {
		w.bound[name]--
	}
	w.locals = w.locals[:locals]
}
