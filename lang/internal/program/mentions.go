package program

import (
	"maps"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// NamesIn lists the names that the functions within t mention, with repeats.
func NamesIn(t *typing.Type) []string {
	var names []string
	EachCode(t, func(t *typing.Type) {
		switch c := CodeOf(t); {
		case c.Kind == ClosureCode:
			names = append(names, c.Unit.FreeNames(c.Node, lists.Set[syntax.Node]{})...)
			names = append(names, typeNames(c.Node)...)
		case c.Pinned != nil && c.Pinned.IsStandard():
		case c.Pinned != nil:
			names = append(names, mentioned(c.Pinned.Func)...)
		case c.Kind == NamedCode || c.Kind == BuiltinCode:
			names = append(names, c.Name)
		}
	})
	return names
}

// FreeNames lists the names in a closure, and in the local fns that it calls, that are
// not variables. A call or an operator may be of a method, so it names those too.
func (u *Unit) FreeNames(node syntax.Node, seen lists.Set[syntax.Node]) []string {
	var names []string
	operator := func(op syntax.Op, operands ...syntax.Expr) {
		if !slices.ContainsFunc(operands, func(x syntax.Expr) bool { return u.Types[x] == nil || !u.Types[x].Core().IsNumber() }) {
			return
		}
		if o, ok := Overloadable[op]; ok {
			names = append(names, MethodTopic(o.Method), MethodTopic(o.Assigning().Method))
		} else if op == syntax.Pow {
			names = append(names, MethodTopic("pow"), MethodTopic("powi"), MethodTopic("powf"))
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
			if v := u.Locals[x]; v == nil {
				names = append(names, x.Name, MethodTopic(x.Name))
				if x.Name == "sum" || x.Name == "product" {
					names = append(names, MethodTopic("add"), MethodTopic("mul"))
				}
			} else if _, again := seen[v.Item]; v.Item != nil && !again {
				names = append(names, u.FreeNames(v.Item, seen)...)
			}
		case *syntax.NamePattern:
			if u.Declared[x] == nil && (u.Declared == nil || u.Meanings[x] != nil) {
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
func mentioned(item syntax.Node) []string { return new(Unit).FreeNames(item, lists.Set[syntax.Node]{}) }

// Reach lists the names that some names may come to use, through calls, globals and rules.
func (w *World) Reach(names []string) []string {
	seen := lists.Set[string]{}
	// The operator ** is not a name, but follows the rules of pow.
	for pending := append(names, "pow"); len(pending) > 0; {
		name := pending[0]
		pending = pending[1:]
		if _, again := seen[name]; again {
			continue
		}
		seen[name] = struct{}{}
		rules := w.Rules[Topic{Name: Canonical(name)}]
		pending = append(pending, Canonical(name))
		switch def := w.Names[name]; {
		case def == nil:
			pending = append(pending, w.methodsUnder(name)...)
		case def.Kind == FunctionKind:
			pending, rules = append(pending, w.mentionedBy(def)...), slices.Concat(rules, w.Rules[Topic{Def: def}])
		case def.Kind == TypeKind:
			pending = append(pending, mentioned(def.Declaration)...)
		default:
			pending = append(pending, NamesIn(def.Type)...)
		}
		for _, r := range rules {
			pending = append(pending, w.mentionedBy(r.Def)...)
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// mentionedBy leaves out a function's variables, once it is checked. A parameter
// named like a global would otherwise stop that global being changed in place.
func (w *World) mentionedBy(def *Definition) []string {
	if u := w.Units[def]; u != nil {
		return u.FreeNames(def.Func, lists.Set[syntax.Node]{})
	}
	return mentioned(def.Func)
}

// snapshot is a world of its own for a back, with no more in it than that may need.
func (w *World) snapshot(back *typing.Type) *World {
	frozen := NewWorld(w.Preludes)
	for name, def := range w.Names {
		if def.Kind == TypeKind {
			frozen.Names[name] = def
		}
	}
	for _, name := range w.Reach(NamesIn(back)) {
		frozen.Rules[Topic{Name: name}] = w.Rules[Topic{Name: name}]
		if def := w.Names[name]; def != nil {
			frozen.Bind(name, def)
			frozen.Rules[Topic{Def: def}] = w.Rules[Topic{Def: def}]
		}
	}
	return frozen
}
