package lower

import (
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// accumulator is a variable of the compiler's own, for a loop to carry.
func (l *Lowerer) accumulator(name string, start Value) *program.Variable {
	v := &program.Variable{Name: name}
	l.declare(v, start)
	return v
}

// each runs body on the items of s, in a loop of the compiler's own.
func (l *Lowerer) each(s sequence, body func(item Value)) {
	plan := l.over(s, s.stops, nil, body)
	in, _ := l.loop(&program.LoopInfo{}, syntax.LoopHead{}, plan)
	in.Bounded = !s.endless
}

// collect makes an array of a sequence.
func (l *Lowerer) collect(x syntax.Expr, t *typing.Type) Value {
	return l.gathered(l.sequence(x), t.Elem())
}

func (l *Lowerer) gathered(s sequence, elem *typing.Type) Value {
	if s.endless && !s.stops {
		fault.At(l.B.Span, "give it an end, or write .take(n)", "this range has no end, so it cannot be made an array")
	}
	if s.isIndexed() {
		s = l.fromZero(s)
		return l.Tabulate(l.atLeastZero(s.hi), elem, s.item)
	}
	t := typing.ArrayOf(elem)
	items := l.accumulator("", l.ArrayOfValues(t, nil))
	l.each(s.changing(items), func(item Value) {
		grown := Value{Type: t}
		for i, added := range item.stored() {
			array := l.Get(items).Leaves[i]
			grown.Leaves = append(grown.Leaves, l.B.Value(ir.OpAppend, array.Type, array, added))
		}
		l.Set(items, grown)
	})
	return l.Get(items)
}

// consume lowers the last stage of a chain, and with it the whole chain.
func (l *Lowerer) consume(x *syntax.Call, t *typing.Type) Value {
	s := l.sequence(x.Args[0])
	switch name := program.StageName(x); name {
	case "collect":
		return l.gathered(s, t.Elem())
	case "count":
		return l.folded(s, "count", Leaf(ir.Index(0)), func(n, _ Value) Value { return Leaf(l.Plus(n.Only(), ir.Index(1))) })
	case "sum", "product":
		return l.reduced(x, s, t)
	case "fold":
		start, f := l.Expr(x.Args[1]), l.stageFunction(x.Args[2])
		return l.folded(s.changing(f.changes...), firstParameter(x.Args[2]), start, func(total, item Value) Value { return f.call(total, item) })
	case "for_each":
		f := l.stageFunction(x.Args[1])
		l.each(s.changing(f.changes...), func(item Value) { f.call(item) })
		return UnitValue()
	default:
		return l.searched(name, s, l.stageFunction(x.Args[1]), t)
	}
}

func firstParameter(f syntax.Expr) string {
	if closure, ok := f.(*syntax.Closure); ok {
		if name, ok := closure.Params[0].Pattern.(*syntax.NamePattern); ok {
			return name.Name
		}
	}
	return "total"
}

func (l *Lowerer) folded(s sequence, name string, start Value, step func(total, item Value) Value) Value {
	total := l.accumulator(name, start)
	l.each(s.changing(total), func(item Value) { l.Set(total, step(l.Get(total), item).Named(name)) })
	return l.Get(total)
}

// reduced is .sum() or .product(). A user's type has no known zero or one, so there the first item starts it.
func (l *Lowerer) reduced(x *syntax.Call, s sequence, t *typing.Type) Value {
	name, op, start := program.StageName(x), syntax.Add, int64(0)
	if name == "product" {
		op, start = syntax.Mul, 1
	}
	combine := func(total, item Value) Value { return l.operated(x.Fun, op, total, item, t) }
	if t.Form == typing.ScalarForm {
		return l.folded(s, name, Leaf(number(t.Kind, start)), combine)
	}
	none := Tuple(Leaf(ir.BoolConst(false)), Value{t, lists.Map(t.Leaves(), ir.Zero)})
	result := l.folded(s, "", none, func(state, item Value) Value {
		return Tuple(Leaf(ir.BoolConst(true)), l.Branch(state.Leaves[0], func() Value { return combine(state.Part(1), item) }, func() Value { return item }))
	})
	if op == syntax.Mul {
		l.B.Assert(result.Leaves[0], "there is no product of no values of "+t.String(), "write .fold(one, |a, b| a * b)")
	}
	return result.Part(1)
}

// searched is any, all, find or position, each of which stops at the first item that decides it.
func (l *Lowerer) searched(kind string, s sequence, f stageFunction, t *typing.Type) Value {
	unfound := Leaf(ir.BoolConst(kind == "all"))
	if t.Form == typing.EnumForm {
		unfound = construct(t, "None", nil)
	}
	result := l.accumulator(kind, unfound)
	if kind == "position" {
		s = l.numbered(s, func(k *ir.Value, item Value) Value { return Tuple(Leaf(k), item) })
	} else {
		s = s.then(func(item Value) Value { return Tuple(item, item) })
	}
	s.stops = true
	l.each(s.changing(result).changing(f.changes...), func(pair Value) {
		decides, found := f.call(pair.Part(1)).Only(), Leaf(ir.BoolConst(kind != "all"))
		if kind == "all" {
			decides = l.not(decides)
		} else if t.Form == typing.EnumForm {
			found = construct(t, "Some", []Value{pair.Part(0)})
		}
		l.continueUnless(decides)
		l.Set(result, found)
		l.leaveLoop()
	})
	return l.Get(result)
}
