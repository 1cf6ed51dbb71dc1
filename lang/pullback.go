package lang

// A pullback's back runs the function again, quietly, and sweeps back. It must
// see the program as pullback did. So it captures the values of the globals
// that the function may read, and once it is stored, the meaning of its names.

import (
	"maps"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// reach lists the names that some names may come to use, through calls, globals and rules.
func (w *world) reach(names []string) []string {
	seen := set[string]{}
	// The operator ** is not a name, but follows the rules of pow.
	for pending := append(names, "pow"); len(pending) > 0; {
		name := pending[0]
		pending = pending[1:]
		if _, again := seen[name]; again {
			continue
		}
		seen[name] = struct{}{}
		rules := w.rules[topic{name: canonical(name)}]
		pending = append(pending, canonical(name))
		switch def := w.names[name]; {
		case def == nil:
			pending = append(pending, w.methodsUnder(name)...)
		case def.kind == FunctionKind:
			pending, rules = append(pending, w.mentionedBy(def)...), slices.Concat(rules, w.rules[topic{def: def}])
		case def.kind == StructKind:
			pending = append(pending, mentioned(def.record)...)
		default:
			pending = append(pending, namesIn(def.t)...)
		}
		for _, r := range rules {
			pending = append(pending, w.mentionedBy(r.def)...)
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// mentionedBy leaves out a function's variables, once it is checked. A parameter
// named like a global would otherwise stop that global being changed in place.
func (w *world) mentionedBy(def *definition) []string {
	if u := w.units[def]; u != nil {
		return u.freeNames(def.fn, set[syntax.Node]{})
	}
	return mentioned(def.fn)
}

func (l *lowerer) pullback(f value, xs []value, sig *signature) value {
	c := &code{kind: backCode, name: "back", target: f.t.sig}
	for _, name := range l.world.reach(namesIn(tupleOf(f.t, tuple(xs...).t))) {
		if def := l.lookup(name); def != nil {
			c.reads = append(c.reads, def.globals...)
		}
	}
	globals := mapped(c.reads, func(g *ir.Global) value { return leaf(l.readGlobal(g)) })
	return l.functionValue(c, sig, f, tuple(xs...), tuple(globals...))
}

// snapshot is a world of its own for a back, with no more in it than that may need.
func (w *world) snapshot(back *typ) *world {
	frozen := newWorld(w.library)
	for name, def := range w.names {
		if def.kind == StructKind {
			frozen.names[name] = def
		}
	}
	for _, name := range w.reach(namesIn(back)) {
		frozen.rules[topic{name: name}] = w.rules[topic{name: name}]
		if def := w.names[name]; def != nil {
			frozen.bind(name, def)
			frozen.rules[topic{def: def}] = w.rules[topic{def: def}]
		}
	}
	return frozen
}

func (l *lowerer) back(back, seed value) value {
	c := back.t.code
	lookups := l
	if c.frozen != nil {
		lookups = newLowerer(l.job, c.frozen, nil, ir.NewFunc("", l.b.Span))
	}
	s := lookups.subject(back.part(0), c.target, back.part(1).parts())
	if len(c.reads) > 0 {
		s.fn = (&lifter{globals: c.reads, lifted: map[*ir.Func]*ir.Func{}}).lift(s.fn)
		s.operands = append(s.operands, back.part(2).leaves...)
		s.wrt = append(s.wrt, make([]bool, len(c.reads))...)
	}
	y, dxs := l.reverse(ir.OpVJP, s, seed.leaves, true, true)
	l.requireSameVariants(y, seed, "back")
	return dxs
}

// A lifter copies a call graph so that some globals become the last arguments of every function.
type lifter struct {
	globals []*ir.Global
	lifted  map[*ir.Func]*ir.Func
}

func (t *lifter) lift(f *ir.Func) *ir.Func {
	if t.lifted[f] != nil {
		return t.lifted[f]
	}
	out := f.Shell()
	t.lifted[f] = out
	copier := ir.NewCopier()
	copier.Params(out.Body, f.Params())
	values := mapped(t.globals, func(g *ir.Global) *ir.Value { return out.Body.AddParam(g.Type, g.Name) })
	copier.Rewrite = func(b *ir.Builder, in *ir.Instr) bool {
		if i := slices.Index(t.globals, in.Global); i >= 0 {
			copier.Bind(in.Results, values[i:i+1])
			return true
		}
		if in.Callee == nil || in.Callee.Builtin {
			return false
		}
		call := copier.Head(b, in)
		call.Callee, call.Args = t.lift(in.Callee), slices.Insert(call.Args, len(in.Callee.Params()), values...)
		if in.Op.IsDerivative() {
			call.Wrt = slices.Concat(in.Wrt, make([]bool, len(values)))
		}
		return true
	}
	out.Body.Yield = copier.Splice(&ir.Builder{Block: out.Body}, f.Body)
	if f.Rules != nil {
		var rules *ir.Rules
		out.Rules = func() (*ir.Rules, error) {
			original, err := f.Rules()
			if err == nil && rules == nil {
				rules = t.liftRules(original, len(f.Params()))
			}
			return rules, err
		}
	}
	return out
}

// liftRules gives the rules of a function of n parameters the globals, after those. A
// reverse half has no arguments, so its forward half passes them through the tape.
func (t *lifter) liftRules(r *ir.Rules, n int) *ir.Rules {
	out := &ir.Rules{Wrt: slices.Concat(r.Wrt, make([]bool, len(t.globals))), Blind: slices.Clone(r.Blind)}
	for _, g := range t.globals {
		out.Blind = append(out.Blind, &ir.Error{Message: "a rule cannot account for the global " + g.Name})
	}
	slots := mapped(t.globals, func(*ir.Global) *ir.Slot { return &ir.Slot{InFrame: true} })
	out.JVP = t.adapt(r.JVP, n, nil)
	out.VJP = t.adapt(r.VJP, n, nil)
	out.Forward = t.adapt(r.Forward, 1+n, slots)
	out.Reverse = t.adapt(r.Reverse, -1, slots)
	return out
}

// adapt makes glue around the lifted f that takes the globals at a position, or pops them if that is negative.
func (t *lifter) adapt(f *ir.Func, position int, slots []*ir.Slot) *ir.Func {
	if f == nil {
		return nil
	}
	glue := ir.NewFunc(f.Name, f.Span)
	glue.Wrapper = true
	b := &ir.Builder{Block: glue.Body, Span: f.Span}
	args := mapped(f.Params(), func(p *ir.Value) *ir.Value { return glue.Body.AddParam(p.Type, p.Name) })
	values := make([]*ir.Value, len(t.globals))
	for i, g := range slices.Backward(t.globals) {
		if position < 0 {
			values[i] = b.Value(ir.OpPop, g.Type, args[0])
			values[i].Def.Slot = slots[i]
		} else {
			values[i] = &ir.Value{Type: g.Type, Name: g.Name, Owner: glue.Body}
			glue.Body.Params = slices.Insert(glue.Body.Params, position, values[i])
		}
	}
	glue.Return(b.Call(t.lift(f), slices.Concat(args, values)...).Results...)
	for i, slot := range slots {
		if position >= 0 {
			b.Emit(ir.OpPush, []*ir.Value{args[0], values[i]}).Slot = slot
		}
	}
	return glue
}
