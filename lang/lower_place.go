package lang

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A place is a part of a variable, a global or a temporary, with its indices computed.
// Fields choose among the leaves of the root, and indices make a path into each.
type place struct {
	local  *variable
	global *definition
	root   value

	t           *typ
	first, last int // the leaves of the root that hold it
	path        []*ir.Value
	whole       bool
	checked     bool // the path is known to be in range
	span        ir.Span

	// A slice or a gather is a selection, by these axes, within the place of an array.
	within *place
	axes   []value
}

func (l *lowerer) place(x syntax.Expr) *place {
	var p *place
	switch x := x.(type) {
	case *syntax.Index:
		array, indices := indicesOf(x)
		p = l.placeToEnter(array)
		axes := mapped(indices, l.axis)
		for ; len(axes) > 0 && axes[0].t.form == scalarForm; axes = axes[1:] {
			p.path, p.t, p.whole = append(p.path, axes[0].only()), p.t.elem(), false
		}
		if len(axes) > 0 {
			p = &place{within: p, axes: axes, t: l.types[x]}
		}
	case *syntax.Field:
		p = l.placeToEnter(x.X)
		p.enterPart(partIndex(p.t, x))
	default:
		p = l.rootPlace(x)
	}
	p.span = x.Span()
	return p
}

func (l *lowerer) rootPlace(x syntax.Expr) *place {
	if p := l.aliasedPlace(x); p != nil {
		return p
	}
	p := &place{whole: true}
	name, isName := x.(*syntax.Name)
	switch {
	case isName && l.variableOf(name) != nil:
		p.local = l.variableOf(name)
		p.t = l.get(p.local).t
	case isName && l.applications[name] == nil && l.builtins[name] == nil:
		defer l.at(name.Span())()
		p.global, p.t = l.defined(name.Name, l.types[name])
	default:
		p.root = l.expr(x)
		p.t = p.root.t
	}
	p.last = len(p.t.leaves())
	return p
}

// placeToEnter is a place that has parts. A selection has none, so it is copied out.
func (l *lowerer) placeToEnter(x syntax.Expr) *place {
	p := l.place(x)
	if p.within != nil {
		copied := l.load(p)
		return &place{root: copied, t: copied.t, last: len(copied.leaves), span: p.span}
	}
	return p
}

// enterPart narrows p to a field.
func (p *place) enterPart(i int) {
	if offsets := p.t.laidOut().offsets; offsets[i] < offsets[i+1] || len(p.path) == 0 {
		p.first, p.last = p.first+offsets[i], p.first+offsets[i+1]
	}
	p.t, p.whole = p.t.parts[i], false
}

// roots are the whole leaves in which p lies.
func (l *lowerer) roots(p *place) []*ir.Value {
	switch {
	case p.local != nil:
		return l.get(p.local).leaves[p.first:p.last]
	case p.global != nil:
		return mapped(p.global.globals[p.first:p.last], l.readGlobal)
	}
	return p.root.leaves[p.first:p.last]
}

func (l *lowerer) load(p *place) value {
	defer l.at(p.span)()
	if p.within != nil {
		return l.selected(l.load(p.within), p.axes, p.t)
	}
	leaves := slices.Clone(l.roots(p))
	if len(p.path) > 0 {
		for i, array := range leaves {
			leaves[i] = l.b.Read(ir.OpGet, array, p.path...)
			leaves[i].Def.InRange, p.checked = p.checked, true
		}
	}
	return value{p.t, leaves[:len(p.t.leaves())]}
}

func (l *lowerer) store(p *place, v value) {
	defer l.at(p.span)()
	switch {
	case p.within != nil:
		l.store(p.within, l.replaced(l.take(p.within), p.axes, p.t, v))
		return
	case !p.whole && v.t.rank() < p.t.rank():
		l.store(p, l.replaced(l.take(p), nil, p.t, v))
		return
	case p.whole && p.local != nil:
		l.set(p.local, v.named(p.local.name))
		return
	case p.whole && (l.onlyAssigns || v.t.laidOut().nesting == 0):
		l.assignGlobal(p.global, v, p.t)
		return
	case len(v.leaves) == 0 && len(p.path) > 0:
		l.load(p)
		return
	case p.whole:
		l.requireSameCode(p.t, v.t, "an assignment within an entry that also calls it")
	default:
		l.requireSameCode(p.t, v.t, "an assignment to a field")
	}
	leaves := slices.Clone(v.leaves)
	if len(p.path) > 0 {
		for i, array := range l.roots(p) {
			if p.global != nil {
				// The global lets go of the array, so that the write is in place.
				l.writeGlobal(p.global.globals[p.first+i], ir.Zero(array.Type))
			}
			leaves[i] = l.b.Write(ir.OpSet, array, p.path, leaves[i])
			leaves[i].Def.InRange, p.checked = p.checked, true
		}
	}
	if p.global != nil {
		for i, leaf := range leaves {
			l.writeGlobal(p.global.globals[p.first+i], leaf)
		}
		return
	}
	old := l.get(p.local)
	l.set(p.local, value{old.t, slices.Concat(old.leaves[:p.first], leaves, old.leaves[p.last:])}.named(p.local.name))
}

// take loads a place that is about to be stored again, and makes it let go of
// its arrays meanwhile, so that they can be changed in place. A global keeps
// them if one of the functions that run meanwhile may read it.
func (l *lowerer) take(p *place, running ...*typ) value {
	v := l.load(p)
	if p.within != nil {
		return v // a copy
	}
	letGo := len(p.path) > 0
	if p.global != nil {
		letGo = !p.t.holdsFunc() && !slices.Contains(l.world.reach(namesIn(tupleOf(running...))), p.global.name)
	}
	if letGo && slices.ContainsFunc(p.t.leaves(), ir.Type.IsArray) {
		l.store(p, value{p.t, mapped(p.t.leaves(), ir.Zero)})
	}
	return v
}

// appendTo lowers a.push(v).
func (l *lowerer) appendTo(target, elem syntax.Expr) {
	p := l.place(target)
	added := l.expr(elem).stored()
	array := l.take(p)
	grown := value{array.t, make([]*ir.Value, len(added))}
	for i, leaf := range array.leaves {
		grown.leaves[i] = l.b.Value(ir.OpAppend, leaf.Type, leaf, added[i])
	}
	l.store(p, grown)
}

// requireDisjoint checks the &mut arguments that only their indices keep apart.
func (l *lowerer) requireDisjoint(x *syntax.Call, places []*place) {
	for i, p := range places {
		for j, q := range places[:i] {
			if p == nil || q == nil {
				continue
			}
			p, q := cmp.Or(p.within, p), cmp.Or(q.within, q)
			if p.local != q.local || p.global != q.global || p.last <= q.first || q.last <= p.first {
				continue
			}
			both := fmt.Sprintf("the arguments %s and %s", brief(x.Args[j]), brief(x.Args[i]))
			if len(p.path) == 0 || len(q.path) == 0 {
				fail(x.Args[i].Span(), "copy one out before the call, and assign it back afterwards", "%s are parts of one array, and may overlap", both)
			}
			apart := l.b.Binary(ir.OpNe, p.path[0], q.path[0])
			for k := 1; k < min(len(p.path), len(q.path)); k++ {
				apart = l.b.Binary(ir.OpOr, apart, l.b.Binary(ir.OpNe, p.path[k], q.path[k]))
			}
			l.b.Assert(apart, withoutHoles(both)+" overlap", "skip the call when the indices are equal")
		}
	}
}
