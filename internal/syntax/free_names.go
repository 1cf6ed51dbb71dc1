package syntax

// FreeNames lists the names that an entry takes from the workspace: values and types.
func FreeNames(entry Stmt) []string {
	w := nameWalker{bound: map[string]int{}}
	w.walk(entry)
	return w.free
}

type nameWalker struct {
	free   []string
	locals []string // innermost last
	bound  map[string]int
}

func (w *nameWalker) walk(n Node) {
	switch n := n.(type) {
	case *Name:
		if n.Qualifier != "" {
			w.free = append(w.free, n.Qualifier)
		} else if w.bound[n.Name] == 0 {
			w.free = append(w.free, n.Name)
		}
		Children(n, w.walk)
	case *NamedType:
		w.free = append(w.free, n.Name)
		Children(n, w.walk)
	case *Is:
		w.walkEach(n.X, n.Pattern)
	case *If:
		outer := len(w.locals)
		w.walkEach(n.Cond, n.Then)
		w.leave(outer)
		w.walkEach(n.Else)
	case *NamePattern:
		w.bind(n.Name)
	case *Let: // its value comes before its names
		w.walkEach(n.Type, n.Value)
		if n.Else != nil {
			w.walk(n.Else)
		}
		w.walk(n.Pattern)
	case *For:
		defer w.leave(len(w.locals))
		for _, attr := range n.Attrs {
			w.walk(attr)
		}
		w.walkEach(n.Iter, n.Pattern, n.Body)
	case *Block:
		defer w.leave(len(w.locals))
		for _, stmt := range n.Stmts {
			if item, ok := stmt.(*Func); ok {
				w.bind(item.Name.Name)
			}
		}
		Children(n, w.walk)
	case *Func, *Closure, *Arm, *While:
		defer w.leave(len(w.locals))
		Children(n, w.walk)
	default:
		Children(n, w.walk)
	}
}

func (w *nameWalker) walkEach(nodes ...Node) {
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
