package lang

// There are no pointers. A variable that Rust would make a &mut, as in
// `for x in a.iter_mut()` or `let row = &mut m[i]`, is another name for a place: to
// read it loads a[i], and to assign to it stores there. One that is never assigned
// to is an ordinary variable.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A reference says in which variable a value lies, or for a tuple, in which each part does.
type reference struct {
	root  *syntax.Name
	parts []*reference

	implicit  bool // no &mut was written here, so an assignment must say *x
	onRequest bool // only `ref mut x` refers to it
}

func (r *reference) part(i int) *reference {
	switch {
	case r == nil || r.root != nil:
		return r
	case i < len(r.parts):
		return r.parts[i]
	}
	return nil
}

// borrow checks a place that is written after &mut.
func (c *checker) borrow(x syntax.Expr) *reference {
	c.place(x, nil)
	return &reference{root: writtenRoot(x).(*syntax.Name)}
}

// referenceIn is what the variables of a pattern for x refer to, or nil. The place under x has been checked.
func (c *checker) referenceIn(x syntax.Expr, p syntax.Pattern) *reference {
	if ref, ok := x.(*syntax.RefMut); ok {
		t := c.expr(ref.X)
		if c.types[x] = t; !c.isSelection(ref.X) || p == nil {
			return c.borrow(ref.X)
		}
		fail(x.Span(), "assign to the slice itself, or pass it to a function", "a variable cannot refer to a slice")
	}
	root, isPlace := writtenRoot(x).(*syntax.Name)
	if _, whole := p.(*syntax.NamePattern); whole || !isPlace || c.isSelection(x) || c.builtins[root] != nil || c.applications[root] != nil {
		return nil
	}
	if v := c.locals[root]; root == x && v != nil && (v.refMut || v.reference != nil) {
		return &reference{root: root, implicit: true}
	}
	return &reference{root: root, onRequest: true}
}

// writeThrough checks an assignment to a variable that refers to a place.
func (c *checker) writeThrough(x *syntax.Name, v *variable, whole bool) {
	if v.reference.implicit && whole && !x.Starred {
		fail(x.Span(), "write *"+v.name+" to change what it refers to, or work on a copy: let mut "+v.name+" = "+v.name, "cannot change the %s %s", v.roleName(), v.name)
	}
	v.written, c.writtenThrough[v.reference.root] = true, struct{}{}
	c.write(v.reference.root, nil, false)
}

// isAlias reports whether v is lowered as a place.
func (v *variable) isAlias() bool { return v.reference != nil && v.written }

// scrutinee is the value of x for some patterns. If they refer to its place, it knows that.
func (l *lowerer) scrutinee(x syntax.Expr, patterns ...syntax.Pattern) value {
	for _, p := range patterns {
		if slices.ContainsFunc(l.namesDeclaredIn(p), func(name *syntax.NamePattern) bool { return l.declared[name].isAlias() }) {
			p := l.place(placeOf(x))
			return located(l.load(p), p)
		}
	}
	return l.expr(placeOf(x))
}

// located is v, knowing that it lies at p.
func located(v value, p *place) value {
	t := v.t.withParts(v.t.parts)
	t.referent = p
	return value{t, v.leaves}
}

// partOf is a field of v, located if v is.
func partOf(v value, i int) value {
	if v.t.referent == nil {
		return v.part(i)
	}
	p := v.t.referent.copied()
	p.enterPart(i)
	return located(v.part(i), p)
}

func (p *place) copied() *place {
	twin := *p
	twin.path, twin.checked = slices.Clone(p.path), false // the array may have changed since
	return &twin
}

func (p *place) elementAt(i *ir.Value) *place {
	elem := p.copied()
	elem.path, elem.t, elem.whole = append(elem.path, i), p.t.elem(), false
	return elem
}

func (l *lowerer) bindVariable(v *variable, x value) {
	if v.isAlias() {
		l.aliases[v] = x.t.referent
		return
	}
	l.declare(v, x)
}

// aliasedPlace is the place that x is another name for, or nil.
func (l *lowerer) aliasedPlace(x syntax.Expr) *place {
	if name, ok := x.(*syntax.Name); ok && l.aliases[l.locals[name]] != nil {
		return l.aliases[l.locals[name]].copied()
	}
	return nil
}

// current is the value of a variable, or of the place that it refers to.
func (l *lowerer) current(v *variable) value {
	if l.aliases[v] == nil {
		return l.get(v)
	}
	p := l.aliases[v].copied()
	p.span = l.b.Span
	return l.load(p).named(v.name)
}
