package lang

import (
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// accumulator is a variable of the compiler's own, for a loop to carry.
func (l *lowerer) accumulator(name string, start value) *variable {
	v := &variable{name: name}
	l.declare(v, start)
	return v
}

// each runs body on the items of s, in a loop of the compiler's own.
func (l *lowerer) each(s sequence, body func(item value)) {
	plan := l.over(s, s.stops, nil, body)
	in, _ := l.loop(&loopInfo{}, syntax.LoopHead{}, plan)
	in.Bounded = !s.endless
}

// collect makes an array of a sequence.
func (l *lowerer) collect(x syntax.Expr, t *typ) value { return l.gathered(l.sequence(x), t.elem()) }

func (l *lowerer) gathered(s sequence, elem *typ) value {
	if s.endless && !s.stops {
		fail(l.b.Span, "give it an end, or write .take(n)", "this range has no end, so it cannot be made an array")
	}
	if s.isIndexed() {
		s = l.fromZero(s)
		return l.tabulate(l.atLeastZero(s.hi), elem, s.item)
	}
	t := arrayOf(elem)
	items := l.accumulator("", l.arrayOfValues(t, nil))
	l.each(s.changing(items), func(item value) {
		grown := value{t: t}
		for i, added := range item.stored() {
			array := l.get(items).leaves[i]
			grown.leaves = append(grown.leaves, l.b.Value(ir.OpAppend, array.Type, array, added))
		}
		l.set(items, grown)
	})
	return l.get(items)
}

// consume lowers the last stage of a chain, and with it the whole chain.
func (l *lowerer) consume(x *syntax.Call, t *typ) value {
	s := l.sequence(x.Args[0])
	switch name := stageName(x); name {
	case "collect":
		return l.gathered(s, t.elem())
	case "count":
		return l.folded(s, "count", leaf(ir.Index(0)), func(n, _ value) value { return leaf(l.plus(n.only(), ir.Index(1))) })
	case "sum", "product":
		return l.reduced(x, s, t)
	case "fold":
		start, f := l.expr(x.Args[1]), l.stageFunction(x.Args[2])
		return l.folded(s.changing(f.changes...), firstParameter(x.Args[2]), start, func(total, item value) value { return f.call(total, item) })
	case "for_each":
		f := l.stageFunction(x.Args[1])
		l.each(s.changing(f.changes...), func(item value) { f.call(item) })
		return unitValue()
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

func (l *lowerer) folded(s sequence, name string, start value, step func(total, item value) value) value {
	total := l.accumulator(name, start)
	l.each(s.changing(total), func(item value) { l.set(total, step(l.get(total), item).named(name)) })
	return l.get(total)
}

// reduced is .sum() or .product(). A user's type has no known zero or one, so there the first item starts it.
func (l *lowerer) reduced(x *syntax.Call, s sequence, t *typ) value {
	name, op, start := stageName(x), syntax.Add, int64(0)
	if name == "product" {
		op, start = syntax.Mul, 1
	}
	combine := func(total, item value) value { return l.operated(x.Fun, op, total, item, t) }
	if t.form == scalarForm {
		return l.folded(s, name, leaf(number(t.kind, start)), combine)
	}
	none := tuple(leaf(ir.BoolConst(false)), value{t, mapped(t.leaves(), ir.Zero)})
	result := l.folded(s, "", none, func(state, item value) value {
		return tuple(leaf(ir.BoolConst(true)), l.branch(state.leaves[0], func() value { return combine(state.part(1), item) }, func() value { return item }))
	})
	if op == syntax.Mul {
		l.b.Assert(result.leaves[0], "there is no product of no values of "+t.String(), "write .fold(one, |a, b| a * b)")
	}
	return result.part(1)
}

// searched is any, all, find or position, each of which stops at the first item that decides it.
func (l *lowerer) searched(kind string, s sequence, f stageFunction, t *typ) value {
	unfound := leaf(ir.BoolConst(kind == "all"))
	if t.form == enumForm {
		unfound = construct(t, "None", nil)
	}
	result := l.accumulator(kind, unfound)
	if kind == "position" {
		s = l.numbered(s, func(k *ir.Value, item value) value { return tuple(leaf(k), item) })
	} else {
		s = s.then(func(item value) value { return tuple(item, item) })
	}
	s.stops = true
	l.each(s.changing(result).changing(f.changes...), func(pair value) {
		decides, found := f.call(pair.part(1)).only(), leaf(ir.BoolConst(kind != "all"))
		if kind == "all" {
			decides = l.not(decides)
		} else if t.form == enumForm {
			found = construct(t, "Some", []value{pair.part(0)})
		}
		l.continueUnless(decides)
		l.set(result, found)
		l.leaveLoop()
	})
	return l.get(result)
}
