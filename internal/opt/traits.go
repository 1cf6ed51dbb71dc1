package opt

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// traits are what a caller must know about a function. They are attached to it,
// so that asking never walks the call graph.
type traits struct {
	recursive  bool
	outward    bool // it, or a callee, calls the host or writes a global
	setsGlobal bool // it or a callee does
}

func traitsOf(f *ir.Func) traits {
	if t := ir.Attached[traits](f); t != nil {
		return *t
	}
	return traits{}
}

func traitsOfComponent(c ir.Component) traits {
	t := traits{recursive: c.Recursive}
	for _, f := range c.Funcs {
		for in := range f.Body.All() {
			var callee traits
			if in.Callee != nil {
				callee = traitsOf(in.Callee)
			}
			t.setsGlobal = t.setsGlobal || callee.setsGlobal || in.Op == ir.OpSetGlobal
			t.outward = t.outward || callee.outward || t.setsGlobal || in.Op == ir.OpHost
		}
	}
	return t
}

// A steered function has a user's reverse rule, or calls one that has. Such a rule may
// clip or print its adjoint, so two calls must stay two until all derivatives are taken.
// It is no trait, because only Clean has cause to ask for rules.
type steered struct{}

func isSteered(f *ir.Func) bool { return ir.Attached[steered](f) != nil }

func steers(f *ir.Func) bool {
	if f.Rules != nil && !f.Builtin {
		if rules, err := f.Rules(); err != nil || rules != nil && (rules.VJP != nil || rules.Reverse != nil) {
			return true
		}
	}
	return slices.ContainsFunc(f.Callees(), isSteered)
}

// writes says which globals can change while a function runs.
type writes struct {
	direct   map[*ir.Global]bool
	indirect bool // a callee sets some global
}

func writesOf(f *ir.Func) writes {
	var w writes
	if !traitsOf(f).setsGlobal {
		return w
	}
	w.direct = map[*ir.Global]bool{}
	for in := range f.Body.All() {
		if in.Op == ir.OpSetGlobal {
			w.direct[in.Global] = true
		}
		w.indirect = w.indirect || in.Callee != nil && traitsOf(in.Callee).setsGlobal
	}
	return w
}

func (w writes) any() bool { return w.indirect || len(w.direct) > 0 }

func (w writes) changes(g *ir.Global) bool { return w.indirect || w.direct[g] }

// sizeOf counts the instructions of b, and stops counting once it is past limit.
func sizeOf(b *ir.Block, limit int) int {
	size := 0
	for in := range b.All() {
		if size += 1 + len(in.Args)/8; size > limit {
			break
		}
	}
	return size
}

// isArithmetic reports whether in computes a scalar from scalars and cannot fail
// wherever it is put.
func isArithmetic(in *ir.Instr) bool {
	if !in.Op.IsScalar() || in.Op == ir.OpDetach || in.Result().Type.IsArray() {
		return false
	}
	if (in.Op == ir.OpDiv || in.Op == ir.OpRem) && in.Result().Type.Kind.IsInt() {
		return in.Args[1].IsConst() && !in.Args[1].IsZero()
	}
	return true
}

// sameValue reports whether x and y are one value, or equal constants.
func sameValue(x, y *ir.Value) bool {
	return x == y || x.IsConst() && y.IsConst() && x.Type == y.Type && x.Bits == y.Bits && x.Undef == y.Undef
}

func isInt(v *ir.Value, n int64) bool { return v.IsConst() && v.Type.Kind.IsInt() && v.Int() == n }

// definedBy is the instruction that gives v, if its operation is op.
func definedBy(v *ir.Value, op ir.Op) *ir.Instr {
	if v.Def != nil && v.Def.Op == op {
		return v.Def
	}
	return nil
}
