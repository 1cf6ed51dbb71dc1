package decompile

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// builtinArities has the built-ins that are called by name when each argument is one leaf.
// Any other is written out.
var builtinArities = map[string]int{
	"sigmoid": 1, "softplus": 1, "relu": 1, "sign": 1, "clamp": 3, "ln": 1, "powf": 2, "powi": 2, "is_nan": 1,
	"ones": 1, "eye": 1, "linspace": 3, "concat": 2, "sum": 1, "prod": 1, "mean": 1, "minimum": 1, "maximum": 1,
	"argmax": 1, "dot": 2, "norm": 1, "logsumexp": 1, "softmax": 1, "transpose": 1, "outer": 2, "matvec": 2,
	"matmul": 2, "solve": 2, "det": 1, "cholesky": 1,
}

func (w *writer) builtinSignature(f *ir.Func) *Signature {
	arity := builtinArities[f.Name]
	for m := range ir.Polygamma {
		if m.String() == f.Name {
			arity = m.Arity()
		}
	}
	if arity == 0 || arity != len(f.Params()) || len(f.Results) != 1 {
		return nil
	}
	params := mapped(f.Params(), func(v *ir.Value) Param { return Param{Shape: shapeOf(v.Type)} })
	return &Signature{Name: w.builtin(f.Name), Params: params, Result: shapeOf(f.Results[0]), isBuiltin: true}
}

// leafOf is how to write the leaves of a value of this shape. Packing may repeat
// a leaf, and then none can be a temporary that waits.
func (b *sourceBody) leafOf(s *ir.Shape) func(*ir.Value) expr {
	if !hasArrayOfParts(s) {
		return b.operand
	}
	return func(v *ir.Value) expr {
		b.flush()
		return b.typed(v)
	}
}

func (b *sourceBody) call(in *ir.Instr) {
	sig := b.callables[in.Callee]
	all := &ir.Shape{Form: ir.TupleForm, Parts: mapped(sig.Params, func(p Param) *ir.Shape { return p.Shape })}
	leaf := b.leafOf(all)
	if sig.isBuiltin && !slices.ContainsFunc(in.Args, func(v *ir.Value) bool { return !v.IsConst() && v.Type.HasFloats() }) {
		leaf = b.typed
	}
	b.results(in, apply(sig.Name, b.packAll(mapped(in.Args, leaf), all.Parts)...), sig.Result, sig.isBuiltin)
}

// results gives the results of in the leaves of e.
func (b *sourceBody) results(in *ir.Instr, e expr, s *ir.Shape, isPure bool) {
	switch {
	case !slices.ContainsFunc(in.Results, func(v *ir.Value) bool { return len(b.uses[v]) > 0 }):
		b.effect(e)
		return
	case isLeaf(s):
		b.define(in, e, isPure)
		return
	}
	b.flush()
	if s.Form == ir.TupleForm && len(s.Parts) > 1 && !slices.ContainsFunc(s.Parts, func(part *ir.Shape) bool { return !isLeaf(part) }) {
		b.line("let %s = %s;", b.patterns(in.Results), e.text)
		b.note(in)
		return
	}
	name := b.fresh("result")
	b.line("let %s = %s;", name, e.text)
	b.note(in)
	b.takeApart(atom(name), s, in.Results)
}

// patterns declares the values that are used.
func (b *sourceBody) patterns(values []*ir.Value) string {
	return tuple(mapped(values, func(v *ir.Value) expr {
		if len(b.uses[v]) == 0 {
			return atom("_")
		}
		return atom(b.pattern(b.declare(v)))
	})).text
}

// A whole is a value that was taken apart. If its leaves are packed again as they were, it stands for them.
type whole struct {
	expr
	typeText, leaves string
}

// takeApart gives each of leaves its part of e. A field is read where it is used.
func (b *sourceBody) takeApart(e expr, s *ir.Shape, leaves []*ir.Value) {
	parts := b.unpack(e, s)
	if len(parts) > 0 && !hasArrayOfParts(s) {
		b.wholes[parts[0].text] = whole{e, typeText(s), list(parts)}
	}
	for i, part := range parts {
		switch v := leaves[i]; {
		case len(b.uses[v]) == 0:
		case v.Type.IsArray() && hasArrayOfParts(s):
			b.let(b.declare(v), part)
		default:
			b.declareConstant(v, part.text)
		}
	}
}

func (b *sourceBody) host(in *ir.Instr) {
	if in.Host.Effect == ir.Output && in.Host.Name != "print" {
		b.flush()
		b.line("// The call of %s is left out.", in.Host.Name)
		return
	}
	b.flush()
	args := b.packAll(mapped(in.Args, b.typed), in.Host.Args)
	b.results(in, b.builtinCall(in.Host.Name, args...), shapeOfAll(mapped(ir.TypesOf(in.Results), shapeOf)), false)
}

func (b *sourceBody) global(in *ir.Instr) {
	name, shape, leaf := b.workspace.Global(in.Global)
	if shape == nil {
		b.refuse(in.Span, "it reads %s, which a stored function has captured", in.Global.Name)
		b.declareConstant(in.Result(), "?")
		return
	}
	b.reserved[name] = true
	if e := b.unpack(atom(name), shape)[leaf]; hasArrayOfParts(shape) {
		b.define(in, e, true)
	} else {
		b.declareConstant(in.Result(), e.text)
	}
}
