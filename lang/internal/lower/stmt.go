package lower

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func (l *Lowerer) control(x syntax.Expr) Value {
	switch x := x.(type) {
	case *syntax.Block:
		for _, s := range x.Stmts {
			l.Stmt(s)
		}
		if x.Result != nil {
			return l.Expr(x.Result)
		}
	case *syntax.If:
		return l.conditional(x)
	case *syntax.Match:
		return l.match(x)
	case *syntax.Is:
		return Leaf(l.matches(x.Pattern, l.scrutinee(x.X, x.Pattern), false))
	case *syntax.While:
		l.while(x)
	case *syntax.Loop:
		return l.endless(x)
	case *syntax.For:
		l.forLoop(x)
	case *syntax.Break:
		v := l.optional(x.Value)
		loop := l.leaveUpTo(l.Targets[x])
		loop.broken = true
		l.Set(loop.value, v)
		l.raise(loop.stop)
		l.jump()
	case *syntax.Continue:
		l.leaveUpTo(l.Targets[x])
		l.jump()
	case *syntax.Return:
		l.Set(l.Result, l.optional(x.Value))
		l.leaveUpTo(nil)
		l.jump()
	}
	return UnitValue()
}

func (l *Lowerer) optional(x syntax.Expr) Value {
	if x == nil {
		return UnitValue()
	}
	return l.Expr(x)
}

// leaveUpTo stops every loop within the target, and gives the target.
func (l *Lowerer) leaveUpTo(target *program.LoopInfo) *openLoop {
	for _, loop := range slices.Backward(l.openLoops) {
		if loop.info == target {
			return loop
		}
		l.raise(loop.stop)
		l.raise(loop.escape)
	}
	return nil
}

func (l *Lowerer) conditional(x *syntax.If) Value {
	return l.choose(l.Expr(x.Cond).Only(), l.wayOf(x.Then), l.wayOf(x.Else))
}

// A way is one arm of a choice.
type way struct {
	lower    func() Value
	diverges bool
}

func (l *Lowerer) wayOf(x syntax.Expr) way {
	return way{func() Value { return l.optional(x) }, l.Diverges(x)}
}

func (l *Lowerer) choose(cond *ir.Value, then, otherwise way) Value {
	ways := [2]way{then, otherwise}
	for side, w := range ways {
		if w.diverges {
			in := l.openIf(cond)
			l.guardWith(in, l.region(in.Blocks[side], func() { w.lower() }), 1-side)
			return ways[1-side].lower()
		}
	}
	return l.Branch(cond, then.lower, otherwise.lower)
}

func (l *Lowerer) Stmt(s syntax.Stmt) {
	before := l.B.Span
	l.B.Span = s.Span()
	switch s := s.(type) {
	case *syntax.ExprStmt:
		l.Expr(s.X)
	case *syntax.Let:
		l.let(s)
	case *syntax.Assign:
		v := l.Expr(s.Value)
		if s.Op == syntax.NoOp {
			l.assignTo(s.Target, v)
			break
		}
		p := l.place(s.Target)
		l.store(p, l.operated(s, s.Op, l.load(p), v, p.t))
	}
	l.B.Span = before
}

func (l *Lowerer) let(s *syntax.Let) {
	if l.IsChanging(s.Value) {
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
func nameClosure(x syntax.Expr, v Value, name string) Value {
	if _, ok := x.(*syntax.Closure); ok {
		program.CodeOf(v.Type).Name = name
	}
	return v
}

func (l *Lowerer) assignTo(target syntax.Expr, v Value) {
	switch target := target.(type) {
	case *syntax.Tuple:
		for i, inner := range target.Elems {
			l.assignTo(inner, v.Part(i))
		}
	case *syntax.Array:
		for i, elem := range l.unpack(target.Span(), v, len(target.Elems)) {
			l.assignTo(target.Elems[i], elem)
		}
	default:
		if !check.IsDiscard(target) {
			l.store(l.place(target), v)
		}
	}
}

// unpack gives the elements of an array that must have n.
func (l *Lowerer) unpack(at ir.Span, array Value, n int) []Value {
	defer l.at(at)()
	length := l.Length(array)
	l.B.Assert(l.B.Binary(ir.OpEq, length, ir.Index(n)), "this pattern needs an array of length {}, but its length is {}",
		"name every element, or index the array", ir.Index(n), length)
	elems := make([]Value, n)
	for i := range elems {
		elems[i] = l.Element(array, ir.Index(i))
	}
	return elems
}

func (l *Lowerer) call(x *syntax.Call, t *typing.Type) Value {
	name, isName := x.Fun.(*syntax.Name)
	if _, consumes := l.Consumers[x]; consumes && l.Builtins[name] == nil {
		return l.consume(x, t)
	} else if v := l.Locals[name]; v != nil && v.Closure != nil && l.IsChanging(v.Closure) {
		return l.inline(v.Closure, lists.Map(x.Args, l.Expr))
	}
	if isName && l.Locals[name] == nil {
		if b := l.builtinNamed(name); b != nil && b.Name == "push" && len(x.Args) == 2 {
			l.appendTo(check.PlaceOf(x.Args[0]), x.Args[1])
			return UnitValue()
		} else if b != nil && b.Name == "todo" {
			// Nothing runs after it, as after a return.
			l.job.library.Emit(l, b, lists.Map(x.Args, l.Expr), nil, t)
			l.leaveUpTo(nil)
			l.jump()
		} else if b != nil && b.Name == "assert" {
			l.assert(x.Args[0], remarkFrom(x.Args[1:]))
			return UnitValue()
		} else if b != nil && b.Name == "assert_close" {
			return l.assertClose(lists.Map(x.Args, l.Expr))
		} else if b != nil && len(x.Named) > 0 {
			return l.callWithOptions(b, x, t)
		} else if b != nil && b.NamesArrays {
			return l.CallBuiltin(b, lists.Map(x.Args, l.namedSeries), t)
		} else if b != nil {
			return l.CallBuiltin(b, lists.Map(x.Args, l.Expr), t)
		}
	}
	f, params := l.Expr(x.Fun), l.Types[x.Fun].Sig.Params
	args, places := make([]Value, len(x.Args)), make([]*Place, len(x.Args))
	types := make([]*typing.Type, len(x.Args))
	for i, arg := range x.Args {
		if params[i].RefMut && !check.IsTemporary(check.PlaceOf(arg)) {
			places[i] = l.place(check.PlaceOf(arg))
			types[i] = places[i].t
		} else {
			args[i] = l.Expr(check.PlaceOf(arg))
			types[i] = args[i].Type
			l.checkLengths(params[i].Written, args[i], arg.Span())
		}
	}
	l.requireDisjoint(x, places)
	for i, p := range places {
		if p != nil {
			args[i] = l.take(p, f.Type, typing.TupleOf(types...))
		}
	}
	var results []Value
	if def := l.NamedFunction(program.CodeOf(f.Type)); def != nil && program.HalfOf(def.Func) != "" {
		if l.Tape == nil {
			fault.At(x.Span(), "define the closure again", "%s is now half of a rule, so it cannot be called here", def.Name)
		}
		results = l.invoke(l.Item(def, TypesOf(args)), f.Type.Sig, []*ir.Value{l.Tape}, args)
	} else {
		results = l.Apply(f, args)
	}
	changed := results[1:]
	for i, p := range places {
		if p != nil {
			l.store(p, changed[0])
		}
		if params[i].RefMut {
			changed = changed[1:]
		}
	}
	return results[0]
}
