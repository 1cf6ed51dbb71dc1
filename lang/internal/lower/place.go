package lower

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A Place is a part of a variable, a global or a temporary, with its indices computed.
// Fields choose among the leaves of the root, and indices make a path into each.
type Place struct {
	local  *program.Variable
	global *program.Definition
	root   Value

	t           *typing.Type
	first, last int // the leaves of the root that hold it
	path        []*ir.Value
	whole       bool
	checked     bool // the path is known to be in range
	span        ir.Span

	// A slice or a gather is a selection, by these axes, within the place of an array.
	within *Place
	axes   []Value
}

func (l *Lowerer) place(x syntax.Expr) *Place {
	var p *Place
	switch x := x.(type) {
	case *syntax.Index:
		array, indices := program.IndicesOf(x)
		p = l.placeToEnter(array)
		axes := lists.Map(indices, l.axis)
		for ; len(axes) > 0 && axes[0].Type.Form == typing.ScalarForm; axes = axes[1:] {
			p.path, p.t, p.whole = append(p.path, axes[0].Only()), p.t.Elem(), false
		}
		if len(axes) > 0 {
			p = &Place{within: p, axes: axes, t: l.Types[x]}
		}
	case *syntax.Field:
		p = l.placeToEnter(x.X)
		p.enterPart(check.PartIndex(p.t, x))
	default:
		p = l.rootPlace(x)
	}
	p.span = x.Span()
	return p
}

func (l *Lowerer) rootPlace(x syntax.Expr) *Place {
	if p := l.aliasedPlace(x); p != nil {
		return p
	}
	p := &Place{whole: true}
	name, isName := x.(*syntax.Name)
	switch {
	case isName && l.variableOf(name) != nil:
		p.local = l.variableOf(name)
		p.t = l.Get(p.local).Type
	case isName && l.Applications[name] == nil && l.Builtins[name] == nil:
		defer l.at(name.Span())()
		p.global, p.t = l.defined(name.Name, l.Types[name])
	default:
		p.root = l.Expr(x)
		p.t = p.root.Type
	}
	p.last = len(p.t.Leaves())
	return p
}

// placeToEnter is a place that has parts. A selection has none, so it is copied out.
func (l *Lowerer) placeToEnter(x syntax.Expr) *Place {
	p := l.place(x)
	if p.within != nil {
		copied := l.load(p)
		return &Place{root: copied, t: copied.Type, last: len(copied.Leaves), span: p.span}
	}
	return p
}

// enterPart narrows p to a field.
func (p *Place) enterPart(i int) {
	if offsets := p.t.LaidOut().Offsets; offsets[i] < offsets[i+1] || len(p.path) == 0 {
		p.first, p.last = p.first+offsets[i], p.first+offsets[i+1]
	}
	p.t, p.whole = p.t.Parts[i], false
}

// roots are the whole leaves in which p lies.
func (l *Lowerer) roots(p *Place) []*ir.Value {
	switch {
	case p.local != nil:
		return l.Get(p.local).Leaves[p.first:p.last]
	case p.global != nil:
		return lists.Map(p.global.Globals[p.first:p.last], l.readGlobal)
	}
	return p.root.Leaves[p.first:p.last]
}

func (l *Lowerer) load(p *Place) Value {
	defer l.at(p.span)()
	if p.within != nil {
		return l.selected(l.load(p.within), p.axes, p.t)
	}
	leaves := slices.Clone(l.roots(p))
	if len(p.path) > 0 {
		for i, array := range leaves {
			leaves[i] = l.B.Read(ir.OpGet, array, p.path...)
			leaves[i].Def.InRange, p.checked = p.checked, true
		}
	}
	return Value{p.t, leaves[:len(p.t.Leaves())]}
}

func (l *Lowerer) store(p *Place, v Value) {
	defer l.at(p.span)()
	switch {
	case p.within != nil:
		l.store(p.within, l.replaced(l.take(p.within), p.axes, p.t, v))
		return
	case !p.whole && v.Type.Rank() < p.t.Rank():
		l.store(p, l.replaced(l.take(p), nil, p.t, v))
		return
	case p.whole && p.local != nil:
		l.Set(p.local, v.Named(p.local.Name))
		return
	case p.whole && (l.OnlyAssigns || v.Type.LaidOut().Nesting == 0):
		l.assignGlobal(p.global, v, p.t)
		return
	case len(v.Leaves) == 0 && len(p.path) > 0:
		l.load(p)
		return
	case p.whole:
		l.requireSameCode(p.t, v.Type, "an assignment within an entry that also calls it")
	default:
		l.requireSameCode(p.t, v.Type, "an assignment to a field")
	}
	leaves := slices.Clone(v.Leaves)
	if len(p.path) > 0 {
		for i, array := range l.roots(p) {
			if p.global != nil {
				// The global lets go of the array, so that the write is in place.
				l.writeGlobal(p.global.Globals[p.first+i], ir.Zero(array.Type))
			}
			leaves[i] = l.B.Write(ir.OpSet, array, p.path, leaves[i])
			leaves[i].Def.InRange, p.checked = p.checked, true
		}
	}
	if p.global != nil {
		for i, leaf := range leaves {
			l.writeGlobal(p.global.Globals[p.first+i], leaf)
		}
		return
	}
	old := l.Get(p.local)
	l.Set(p.local, Value{old.Type, slices.Concat(old.Leaves[:p.first], leaves, old.Leaves[p.last:])}.Named(p.local.Name))
}

// take loads a place that is about to be stored again, and makes it let go of
// its arrays meanwhile, so that they can be changed in place. A global keeps
// them if one of the functions that run meanwhile may read it.
func (l *Lowerer) take(p *Place, running ...*typing.Type) Value {
	v := l.load(p)
	if p.within != nil {
		return v // a copy
	}
	letGo := len(p.path) > 0
	if p.global != nil {
		letGo = !p.t.HoldsFunc() && !slices.Contains(l.World.Reach(program.NamesIn(typing.TupleOf(running...))), p.global.Name)
	}
	if letGo && slices.ContainsFunc(p.t.Leaves(), ir.Type.IsArray) {
		l.store(p, Value{p.t, lists.Map(p.t.Leaves(), ir.Zero)})
	}
	return v
}

// appendTo lowers a.push(v).
func (l *Lowerer) appendTo(target, elem syntax.Expr) {
	p := l.place(target)
	added := l.Expr(elem).stored()
	array := l.take(p)
	grown := Value{array.Type, make([]*ir.Value, len(added))}
	for i, leaf := range array.Leaves {
		grown.Leaves[i] = l.B.Value(ir.OpAppend, leaf.Type, leaf, added[i])
	}
	l.store(p, grown)
}

// requireDisjoint checks the &mut arguments that only their indices keep apart.
func (l *Lowerer) requireDisjoint(x *syntax.Call, places []*Place) {
	for i, p := range places {
		for j, q := range places[:i] {
			if p == nil || q == nil {
				continue
			}
			p, q := cmp.Or(p.within, p), cmp.Or(q.within, q)
			if p.local != q.local || p.global != q.global || p.last <= q.first || q.last <= p.first {
				continue
			}
			both := fmt.Sprintf("the arguments %s and %s", fault.Brief(x.Args[j]), fault.Brief(x.Args[i]))
			if len(p.path) == 0 || len(q.path) == 0 {
				fault.At(x.Args[i].Span(), "copy one out before the call, and assign it back afterwards", "%s are parts of one array, and may overlap", both)
			}
			apart := l.B.Binary(ir.OpNe, p.path[0], q.path[0])
			for k := 1; k < min(len(p.path), len(q.path)); k++ {
				apart = l.B.Binary(ir.OpOr, apart, l.B.Binary(ir.OpNe, p.path[k], q.path[k]))
			}
			l.B.Assert(apart, WithoutHoles(both)+" overlap", "skip the call when the indices are equal")
		}
	}
}
