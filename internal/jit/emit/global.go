package emit

import (
	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/ir"
)

// A global is the module's copy of one of the workspace.
type global struct {
	value, loaded wasm.Var
	read          *ir.Instr
	// lazy marks one that is fetched when it is first read: an array, which may be
	// large, or one that the run sets, which may have no value before that.
	lazy bool
}

func (m *module) declareGlobals(funcs []*ir.Func) []*global {
	var globals []*global
	for _, f := range funcs {
		for in := range f.Body.All() {
			if in.Op != ir.OpGlobal && in.Op != ir.OpSetGlobal {
				continue
			}
			g := m.globals[in.Global]
			if g == nil {
				g = &global{lazy: in.Global.Type.IsArray()}
				m.globals[in.Global] = g
			}
			if in.Op == ir.OpSetGlobal {
				g.lazy = true
			} else if g.read == nil {
				g.read, g.value, g.loaded = in, m.Global("", typeOf(in.Global.Type)), m.Global("", wasm.I32)
				globals = append(globals, g)
			}
		}
	}
	return globals
}

func (g *global) reset(c coder) {
	if g.lazy {
		c.Set(g.loaded, wasm.Int32(0))
	} else {
		g.fetch(c, g.read)
	}
}

func (g *global) fetch(c coder, read *ir.Instr) {
	g.set(c, fromWord(c.ask(Perform, c.site(read)), read.Global.Type))
}

func (g *global) get(c coder, read *ir.Instr) wasm.Expr {
	if g.lazy {
		c.IfElse(g.loaded.Expr, func() {}, func() { g.fetch(c, read) })
	}
	return g.value.Expr
}

func (g *global) set(c coder, x wasm.Expr) {
	if g.read != nil {
		c.Set(g.value, x)
		c.Set(g.loaded, wasm.Int32(1))
	}
}
