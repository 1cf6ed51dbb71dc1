package lower

// A pullback's back runs the function again, quietly, and sweeps back. It must
// see the program as pullback did. So it captures the values of the globals
// that the function may read, and once it is stored, the meaning of its names.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func (l *Lowerer) pullback(f Value, xs []Value, sig *typing.Signature) Value {
	c := &program.Code{Kind: program.BackCode, Name: "back", Target: f.Type.Sig}
	for _, name := range l.World.Reach(program.NamesIn(typing.TupleOf(f.Type, Tuple(xs...).Type))) {
		if def := l.lookup(name); def != nil {
			c.Reads = append(c.Reads, def.Globals...)
		}
	}
	globals := lists.Map(c.Reads, func(g *ir.Global) Value { return Leaf(l.readGlobal(g)) })
	return l.FunctionValue(c, sig, f, Tuple(xs...), Tuple(globals...))
}

func (l *Lowerer) back(back, seed Value) Value {
	c := program.CodeOf(back.Type)
	lookups := l
	if c.Frozen != nil {
		lookups = NewLowerer(l.job, c.Frozen, nil, ir.NewFunc("", l.B.Span))
	}
	s := lookups.Subject(back.Part(0), c.Target, back.Part(1).Parts())
	if len(c.Reads) > 0 {
		s.fn = (&lifter{globals: c.Reads, lifted: map[*ir.Func]*ir.Func{}}).lift(s.fn)
		s.operands = append(s.operands, back.Part(2).Leaves...)
		s.wrt = append(s.wrt, make([]bool, len(c.Reads))...)
	}
	y, dxs := l.Reverse(ir.OpVJP, s, seed.Leaves, true, true)
	l.RequireSameVariants(y, seed, "back")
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
	values := lists.Map(t.globals, func(g *ir.Global) *ir.Value { return out.Body.AddParam(g.Type, g.Name) })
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
	slots := lists.Map(t.globals, func(*ir.Global) *ir.Slot { return &ir.Slot{InFrame: true} })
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
	args := lists.Map(f.Params(), func(p *ir.Value) *ir.Value { return glue.Body.AddParam(p.Type, p.Name) })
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
