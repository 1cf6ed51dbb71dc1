package lang

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
)

// namesIn lists the names that the functions within t mention, with repeats.
func namesIn(t *typ) []string {
	var names []string
	t.eachCode(func(t *typ) {
		switch c := t.code; {
		case c.kind == closureCode:
			names = append(names, c.unit.freeNames(c.node, set[syntax.Node]{})...)
			names = append(names, typeNames(c.node)...)
		case c.pinned != nil && c.pinned.isStandard():
		case c.pinned != nil:
			names = append(names, mentioned(c.pinned.fn)...)
		case c.kind == namedCode || c.kind == builtinCode:
			names = append(names, c.name)
		}
	})
	return names
}

// freeNames lists the names in a closure, and in the local fns that it calls, that are
// not variables. A call or an operator may be of a method, so it names those too.
func (u *unit) freeNames(node syntax.Node, seen set[syntax.Node]) []string {
	var names []string
	operator := func(op syntax.Op, operands ...syntax.Expr) {
		if !slices.ContainsFunc(operands, func(x syntax.Expr) bool { return u.types[x] == nil || !u.types[x].core().isNumber() }) {
			return
		}
		if o, ok := overloadable[op]; ok {
			names = append(names, methodTopic(o.method), methodTopic(o.assigning().method))
		} else if op == syntax.Pow {
			names = append(names, methodTopic("pow"), methodTopic("powi"), methodTopic("powf"))
		}
	}
	seen[node] = struct{}{}
	syntax.Walk(node, func(n syntax.Node) bool {
		switch x := n.(type) {
		case *syntax.Binary:
			operator(x.Op, x.X, x.Y)
		case *syntax.Unary:
			operator(x.Op, x.X)
		case *syntax.Assign:
			operator(x.Op, x.Target, x.Value)
		case *syntax.Name:
			if v := u.locals[x]; v == nil {
				names = append(names, x.Name, methodTopic(x.Name))
				if x.Name == "sum" || x.Name == "product" {
					names = append(names, methodTopic("add"), methodTopic("mul"))
				}
			} else if _, again := seen[v.item]; v.item != nil && !again {
				names = append(names, u.freeNames(v.item, seen)...)
			}
		case *syntax.NamePattern:
			if u.declared[x] == nil && (u.declared == nil || u.meanings[x] != nil) {
				names = append(names, x.Name) // it may be a constant
			}
		}
		return true
	})
	return names
}

// typeNames lists the types that are written in a closure.
func typeNames(node syntax.Node) []string {
	var names []string
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.NamedType:
			names = append(names, n.Name)
		case *syntax.StructLit:
			names = append(names, n.Name.Name)
		case *syntax.Name:
			if n.Qualifier != "" {
				names = append(names, n.Qualifier)
			}
		}
		return true
	})
	return names
}

// mentioned lists every name in an item, those of variables too.
func mentioned(item syntax.Node) []string { return new(unit).freeNames(item, set[syntax.Node]{}) }
