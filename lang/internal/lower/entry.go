package lower

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// DefineGlobal writes v to a new global. Data of the same type takes the place of
// the old, so that what reads it need not be compiled again.
func (l *Lowerer) DefineGlobal(def *program.Definition, v Value, seen *typing.Type) {
	def.Kind, def.Type = program.GlobalKind, l.World.StoredIn(def, v.Type.Marked(seen))
	if old := l.World.Names[def.Name]; old != nil && old.Kind == program.GlobalKind && v.Type.LaidOut().Nesting == 0 && typing.Same(old.Type, v.Type) {
		def.Globals = old.Globals
	} else {
		for i, name := range v.Type.LeafNames(def.Name) {
			def.Globals = append(def.Globals, &ir.Global{Name: name, Type: v.Leaves[i].Type})
		}
	}
	for i, g := range def.Globals {
		l.writeGlobal(g, v.Leaves[i])
	}
	if v.Type.Form == typing.ScalarForm && v.Only().IsConst() && !def.Mutable {
		def.Literal = v.Only()
	}
	l.Defines = append(l.Defines, def)
}

// BorrowGlobals turns into variables the globals that an entry assigns to and
// that none of its functions can read. A loop at the prompt is then as fast as one in a fn.
func (l *Lowerer) BorrowGlobals(entry syntax.Stmt) {
	if len(l.Written) == 0 {
		return
	}
	var names []string
	for _, name := range l.FreeNames(entry, lists.Set[syntax.Node]{}) {
		if def := l.World.Names[name]; def != nil && def.Kind == program.GlobalKind {
			names = append(names, program.NamesIn(def.Type)...)
		} else {
			names = append(names, name)
		}
	}
	for node := range l.Frames {
		names = append(names, l.FreeNames(node, lists.Set[syntax.Node]{})...)
	}
	shared := l.World.Reach(names)
	l.borrowed = map[string]*program.Variable{}
	for _, v := range l.Written {
		if slices.Contains(shared, v.Name) {
			continue
		}
		l.borrowed[v.Name] = v
		l.declare(v, l.definedValue(v.Name, v.Type))
		for _, g := range l.World.Names[v.Name].Globals {
			if g.Type.IsArray() {
				l.writeGlobal(g, ir.Zero(g.Type))
			}
		}
	}
}

func (l *Lowerer) ReturnGlobals() {
	for _, v := range l.Written {
		if l.borrowed[v.Name] != nil {
			l.assignGlobal(l.World.Names[v.Name], l.Get(v), v.Type)
		}
	}
}

// assignGlobal writes a whole global. One that holds a function is defined anew, since its code may differ.
func (l *Lowerer) assignGlobal(def *program.Definition, v Value, seen *typing.Type) {
	if v.Type.LaidOut().Nesting > 0 {
		l.DefineGlobal(&program.Definition{Name: def.Name, Span: def.Span, Doc: def.Doc, Mutable: true}, v, seen)
		return
	}
	for i, g := range def.Globals {
		l.writeGlobal(g, v.Leaves[i])
	}
}
