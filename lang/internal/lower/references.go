package lower

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/program"
)

// scrutinee is the value of x for some patterns. If they refer to its place, it knows that.
func (l *Lowerer) scrutinee(x syntax.Expr, patterns ...syntax.Pattern) Value {
	for _, p := range patterns {
		if slices.ContainsFunc(l.NamesDeclaredIn(p), func(name *syntax.NamePattern) bool { return l.Declared[name].IsAlias() }) {
			p := l.place(check.PlaceOf(x))
			return l.located(l.load(p), p)
		}
	}
	return l.Expr(check.PlaceOf(x))
}

// located is v, knowing that it lies at p.
func (l *Lowerer) located(v Value, p *Place) Value {
	t := v.Type.WithParts(v.Type.Parts)
	l.referents[t] = p
	return Value{t, v.Leaves}
}

// partOf is a field of v, located if v is.
func (l *Lowerer) partOf(v Value, i int) Value {
	if l.referents[v.Type] == nil {
		return v.Part(i)
	}
	p := l.referents[v.Type].copied()
	p.enterPart(i)
	return l.located(v.Part(i), p)
}

func (p *Place) copied() *Place {
	twin := *p
	twin.path, twin.checked = slices.Clone(p.path), false // the array may have changed since
	return &twin
}

func (p *Place) elementAt(i *ir.Value) *Place {
	elem := p.copied()
	elem.path, elem.t, elem.whole = append(elem.path, i), p.t.Elem(), false
	return elem
}

func (l *Lowerer) bindVariable(v *program.Variable, x Value) {
	if v.IsAlias() {
		l.aliases[v] = l.referents[x.Type]
		return
	}
	l.declare(v, x)
}

// aliasedPlace is the place that x is another name for, or nil.
func (l *Lowerer) aliasedPlace(x syntax.Expr) *Place {
	if name, ok := x.(*syntax.Name); ok && l.aliases[l.Locals[name]] != nil {
		return l.aliases[l.Locals[name]].copied()
	}
	return nil
}

// current is the value of a variable, or of the place that it refers to.
func (l *Lowerer) current(v *program.Variable) Value {
	if l.aliases[v] == nil {
		return l.Get(v)
	}
	p := l.aliases[v].copied()
	p.span = l.B.Span
	return l.load(p).Named(v.Name)
}
