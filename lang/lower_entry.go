package lang

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// statement compiles an entry that runs. If keep is set, what it prints becomes _.
func (e *Entry) statement(j *job, s syntax.Stmt, keep bool) {
	c := newChecker(j, e.workspace.world)
	c.wholly(func() { c.stmt(s) })
	e.Func, e.Warnings = ir.NewFunc("entry", s.Span()), c.warnings
	l := newLowerer(j, e.workspace.world, c.unit, e.Func)
	if assign, ok := s.(*syntax.Assign); ok {
		_, l.onlyAssigns = assign.Target.(*syntax.Name)
		syntax.Walk(assign.Value, func(n syntax.Node) bool {
			_, another := n.(*syntax.Assign)
			l.onlyAssigns = l.onlyAssigns && !another
			return l.onlyAssigns
		})
	}
	printed, prints := s.(*syntax.ExprStmt)
	prints = prints && !printed.HasSemicolon() && !c.types[printed.X].isUnit()
	l.whole(func() {
		l.borrowGlobals(s)
		if prints {
			l.set(l.result, l.expr(printed.X))
		} else {
			l.stmt(s)
		}
		l.returnGlobals()
		if prints && keep {
			l.defineGlobal(&definition{name: "_", span: s.Span()}, l.get(l.result), c.types[printed.X])
		}
		if let, ok := s.(*syntax.Let); ok {
			for _, v := range c.variables {
				l.defineGlobal(&definition{name: v.name, doc: let.Doc, span: s.Span(), mutable: v.mutable, constant: let.Const}, l.get(v), v.t)
			}
		}
	})
	if result := l.get(l.result); result.t != nil {
		e.Func.Return(shown(result.t, result.leaves)...)
		e.Shape, e.Derivative = result.t.shape(), result.t.code != nil && result.t.code.isPlainDerivative()
	}
	l.finish()
	e.defines = l.defines
}

// defineGlobal writes v to a new global. Data of the same type takes the place of
// the old, so that what reads it need not be compiled again.
func (l *lowerer) defineGlobal(def *definition, v value, seen *typ) {
	def.kind, def.t = GlobalKind, l.world.storedIn(def, v.t.marked(seen))
	if old := l.world.names[def.name]; old != nil && old.kind == GlobalKind && v.t.laidOut().nesting == 0 && sameType(old.t, v.t) {
		def.globals = old.globals
	} else {
		for i, name := range v.t.leafNames(def.name) {
			def.globals = append(def.globals, &ir.Global{Name: name, Type: v.leaves[i].Type})
		}
	}
	for i, g := range def.globals {
		l.writeGlobal(g, v.leaves[i])
	}
	if v.t.form == scalarForm && v.only().IsConst() && !def.mutable {
		def.literal = v.only()
	}
	l.defines = append(l.defines, def)
}

// borrowGlobals turns into variables the globals that an entry assigns to and
// that none of its functions can read. A loop at the prompt is then as fast as one in a fn.
func (l *lowerer) borrowGlobals(entry syntax.Stmt) {
	if len(l.written) == 0 {
		return
	}
	var names []string
	for _, name := range l.freeNames(entry, set[syntax.Node]{}) {
		if def := l.world.names[name]; def != nil && def.kind == GlobalKind {
			names = append(names, namesIn(def.t)...)
		} else {
			names = append(names, name)
		}
	}
	for node := range l.functions {
		names = append(names, l.freeNames(node, set[syntax.Node]{})...)
	}
	shared := l.world.reach(names)
	l.borrowed = map[string]*variable{}
	for _, v := range l.written {
		if slices.Contains(shared, v.name) {
			continue
		}
		l.borrowed[v.name] = v
		l.declare(v, l.definedValue(v.name, v.t))
		for _, g := range l.world.names[v.name].globals {
			if g.Type.IsArray() {
				l.writeGlobal(g, ir.Zero(g.Type))
			}
		}
	}
}

func (l *lowerer) returnGlobals() {
	for _, v := range l.written {
		if l.borrowed[v.name] != nil {
			l.assignGlobal(l.world.names[v.name], l.get(v), v.t)
		}
	}
}

// assignGlobal writes a whole global. One that holds a function is defined anew, since its code may differ.
func (l *lowerer) assignGlobal(def *definition, v value, seen *typ) {
	if v.t.laidOut().nesting > 0 {
		l.defineGlobal(&definition{name: def.name, span: def.span, doc: def.doc, mutable: true}, v, seen)
		return
	}
	for i, g := range def.globals {
		l.writeGlobal(g, v.leaves[i])
	}
}
