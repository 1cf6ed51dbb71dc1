package lang

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

func (l *lowerer) control(x syntax.Expr) value {
	switch x := x.(type) {
	case *syntax.Block:
		for _, s := range x.Stmts {
			l.stmt(s)
		}
		if x.Result != nil {
			return l.expr(x.Result)
		}
	case *syntax.If:
		return l.conditional(x)
	case *syntax.Match:
		return l.match(x)
	case *syntax.Is:
		return leaf(l.matches(x.Pattern, l.scrutinee(x.X, x.Pattern), false))
	case *syntax.While:
		l.while(x)
	case *syntax.Loop:
		return l.endless(x)
	case *syntax.For:
		l.forLoop(x)
	case *syntax.Break:
		v := l.optional(x.Value)
		loop := l.leaveUpTo(l.targets[x])
		loop.broken = true
		l.set(loop.value, v)
		l.raise(loop.stop)
		l.jump()
	case *syntax.Continue:
		l.leaveUpTo(l.targets[x])
		l.jump()
	case *syntax.Return:
		l.set(l.result, l.optional(x.Value))
		l.leaveUpTo(nil)
		l.jump()
	}
	return unitValue()
}

func (l *lowerer) optional(x syntax.Expr) value {
	if x == nil {
		return unitValue()
	}
	return l.expr(x)
}

// leaveUpTo stops every loop within the target, and gives the target.
func (l *lowerer) leaveUpTo(target *loopInfo) *openLoop {
	for _, loop := range slices.Backward(l.flow.loops) {
		if loop.info == target {
			return loop
		}
		l.raise(loop.stop)
		l.raise(loop.escape)
	}
	return nil
}

func (l *lowerer) conditional(x *syntax.If) value {
	return l.choose(l.expr(x.Cond).only(), l.wayOf(x.Then), l.wayOf(x.Else))
}

// A way is one arm of a choice.
type way struct {
	lower    func() value
	diverges bool
}

func (l *lowerer) wayOf(x syntax.Expr) way {
	return way{func() value { return l.optional(x) }, l.diverges(x)}
}

func (u *unit) diverges(x syntax.Expr) bool {
	_, ok := u.diverging[x]
	return ok
}

func (l *lowerer) choose(cond *ir.Value, then, otherwise way) value {
	ways := [2]way{then, otherwise}
	for side, w := range ways {
		if w.diverges {
			in := l.openIf(cond)
			l.guardWith(in, l.region(in.Blocks[side], func() { w.lower() }), 1-side)
			return ways[1-side].lower()
		}
	}
	return l.branch(cond, then.lower, otherwise.lower)
}

func (l *lowerer) stmt(s syntax.Stmt) {
	before := l.b.Span
	l.b.Span = s.Span()
	switch s := s.(type) {
	case *syntax.ExprStmt:
		l.expr(s.X)
	case *syntax.Let:
		l.let(s)
	case *syntax.Assign:
		v := l.expr(s.Value)
		if s.Op == syntax.NoOp {
			l.assignTo(s.Target, v)
			break
		}
		p := l.place(s.Target)
		l.store(p, l.operated(s, s.Op, l.load(p), v, p.t))
	}
	l.b.Span = before
}

func (l *lowerer) let(s *syntax.Let) {
	if l.isChanging(s.Value) {
		return
	}
	v := l.scrutinee(s.Value, s.Pattern)
	l.checkLengths(s.Type, v, s.Value.Span())
	if name, ok := s.Pattern.(*syntax.NamePattern); ok {
		v = nameClosure(s.Value, v, name.Name)
	}
	if s.Else != nil {
		l.letElse(s, v)
	} else {
		l.bind(s.Pattern, v)
	}
}

// nameClosure lets `let f = |x| …` be shown as f.
func nameClosure(x syntax.Expr, v value, name string) value {
	if _, ok := x.(*syntax.Closure); ok {
		v.t.code.name = name
	}
	return v
}

func (l *lowerer) assignTo(target syntax.Expr, v value) {
	switch target := target.(type) {
	case *syntax.Tuple:
		for i, inner := range target.Elems {
			l.assignTo(inner, v.part(i))
		}
	case *syntax.Array:
		for i, elem := range l.unpack(target.Span(), v, len(target.Elems)) {
			l.assignTo(target.Elems[i], elem)
		}
	default:
		if !isDiscard(target) {
			l.store(l.place(target), v)
		}
	}
}

// unpack gives the elements of an array that must have n.
func (l *lowerer) unpack(at ir.Span, array value, n int) []value {
	defer l.at(at)()
	length := l.length(array)
	l.b.Assert(l.b.Binary(ir.OpEq, length, ir.Index(n)), "this pattern needs an array of length {}, but its length is {}",
		"name every element, or index the array", ir.Index(n), length)
	elems := make([]value, n)
	for i := range elems {
		elems[i] = l.element(array, ir.Index(i))
	}
	return elems
}

func (l *lowerer) call(x *syntax.Call, t *typ) value {
	name, isName := x.Fun.(*syntax.Name)
	if _, consumes := l.consumers[x]; consumes && l.builtins[name] == nil {
		return l.consume(x, t)
	} else if v := l.locals[name]; v != nil && v.closure != nil && l.isChanging(v.closure) {
		return l.inline(v.closure, mapped(x.Args, l.expr))
	}
	if isName && l.locals[name] == nil {
		if b := l.builtinNamed(name); b != nil && b.name == "push" && len(x.Args) == 2 {
			l.appendTo(placeOf(x.Args[0]), x.Args[1])
			return unitValue()
		} else if b != nil && b.name == "todo" {
			// Nothing runs after it, as after a return.
			b.lower(l, mapped(x.Args, l.expr), t)
			l.leaveUpTo(nil)
			l.jump()
		} else if b != nil && b.name == "assert" {
			l.assert(x.Args[0], remarkFrom(x.Args[1:]))
			return unitValue()
		} else if b != nil && b.name == "assert_close" {
			return l.assertClose(mapped(x.Args, l.expr))
		} else if b != nil && len(x.Named) > 0 {
			return l.callWithOptions(b, x, t)
		} else if b != nil && b.namesArrays {
			return l.builtin(b, mapped(x.Args, l.namedSeries), t)
		} else if b != nil {
			return l.builtin(b, mapped(x.Args, l.expr), t)
		}
	}
	f, params := l.expr(x.Fun), l.types[x.Fun].sig.params
	args, places := make([]value, len(x.Args)), make([]*place, len(x.Args))
	types := make([]*typ, len(x.Args))
	for i, arg := range x.Args {
		if params[i].refMut && !isTemporary(placeOf(arg)) {
			places[i] = l.place(placeOf(arg))
			types[i] = places[i].t
		} else {
			args[i] = l.expr(placeOf(arg))
			types[i] = args[i].t
			l.checkLengths(params[i].written, args[i], arg.Span())
		}
	}
	l.requireDisjoint(x, places)
	for i, p := range places {
		if p != nil {
			args[i] = l.take(p, f.t, tupleOf(types...))
		}
	}
	var results []value
	if def := l.namedFunction(f.t.code); def != nil && halfOf(def.fn) != "" {
		if l.tape == nil {
			fail(x.Span(), "define the closure again", "%s is now half of a rule, so it cannot be called here", def.name)
		}
		results = l.invoke(l.item(def, typesOf(args)), f.t.sig, []*ir.Value{l.tape}, args)
	} else {
		results = l.apply(f, args)
	}
	changed := results[1:]
	for i, p := range places {
		if p != nil {
			l.store(p, changed[0])
		}
		if params[i].refMut {
			changed = changed[1:]
		}
	}
	return results[0]
}
