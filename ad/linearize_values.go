package ad

import (
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// This file keeps the linearizer's books: what each value became, and what it is called.

func (l *linearizer) isActive(v *ir.Value) bool { return !l.primalOnly && l.activity.live.IsLive(v) }

func (l *linearizer) mask(values []*ir.Value) []bool { return lists.Map(values, l.isActive) }

// builderFor appends to a block on behalf of in, so that the views can trace the new code to it.
func (l *linearizer) builderFor(block *ir.Block, in *ir.Instr) *ir.Builder {
	if l.inPlaceOf != nil {
		return &ir.Builder{Block: block, Span: in.Span.Or(l.inPlaceOf.Span), Origin: l.inPlaceOf}
	}
	return &ir.Builder{Block: block, Span: in.Span, Origin: in}
}

// copy appends in, without its blocks, to the primal code.
func (l *linearizer) copy(b *ir.Builder, in *ir.Instr) *ir.Instr {
	out := l.primal.Head(b, in)
	out.Span, out.Role, out.Origin = b.Span, ir.Primal, b.Origin
	for k, result := range out.Results {
		l.nameCopy(result, in.Results[k])
	}
	return out
}

func (l *linearizer) copyParams(to *ir.Block, params []*ir.Value) {
	for _, param := range params {
		l.primal.Values[param] = l.nameCopy(to.AddParam(param.Type, ""), param)
	}
}

// nameCopy and nameTangent leave the insides of an inlined rule nameless: its x is not the user's.
func (l *linearizer) nameCopy(v, of *ir.Value) *ir.Value {
	v.Name, v.Role, v.Origin = "", ir.Primal, nil
	if l.inPlaceOf == nil {
		v.Name, v.Origin = of.Name, of
	}
	return v
}

func (l *linearizer) nameTangent(dv, of *ir.Value) *ir.Value {
	dv.Role = ir.Tangent
	if l.inPlaceOf == nil && of.Name != "" {
		dv.Name, dv.Origin = "d"+of.Name, of
		if l.activity.inRule() && len(of.Name) > 1 && of.Name[0] == 'd' {
			dv.Name = of.Name // the tangent of a rule's dx is the real dx
		}
	}
	l.tangents[of] = dv
	return dv
}

func (l *linearizer) addTangentParam(to *ir.Block, of *ir.Value) *ir.Value {
	return l.nameTangent(to.AddParam(of.Type.Tangent(), ""), of)
}

func (l *linearizer) addTangentResults(out *ir.Instr, of []*ir.Value) {
	for _, v := range of {
		l.nameTangent(out.AddResult(v.Type.Tangent()), v)
	}
}

// bind says that values, which were just computed, stand for the results of a call.
func (l *linearizer) bind(b *ir.Builder, results, values []*ir.Value) {
	for k, result := range results {
		if v := values[k]; isNew(v, b) {
			l.nameCopy(v, result)
		}
	}
	l.primal.Bind(results, values)
}

// bindTangents gives each of values the tangent at its place, unless that is zero.
// Each scalar gets a tangent of its own, so that it will have an adjoint of its own.
func (l *linearizer) bindTangents(b *ir.Builder, values, tangents []*ir.Value) {
	for k, v := range values {
		switch dv := tangents[k]; {
		case dv == nil || dv.IsConst():
		case isNew(dv, b):
			l.nameTangent(dv, v)
		case dv.Type.IsArray() || l.inPlaceOf != nil:
			l.tangents[v] = dv
		default:
			l.nameTangent(tangentBuilder(b).Unary(ir.OpCopy, dv), v)
		}
	}
}

// isNew reports whether v was made for the instruction that b is working on, and has no name yet.
func isNew(v *ir.Value, b *ir.Builder) bool {
	return v.Def != nil && v.Def.Origin == b.Origin && v.Origin == nil
}

// tangentsOf lists the tangents of values, with the zeros written out.
func (l *linearizer) tangentsOf(values []*ir.Value) []*ir.Value {
	return lists.Map(values, func(v *ir.Value) *ir.Value { return orZero(l.tangents[v], v.Type) })
}

func tangentBuilder(b *ir.Builder) *ir.Builder {
	tangent := *b
	tangent.Role = ir.Tangent
	return &tangent
}

// fitAll turns tangents or adjoints into plain values, shaped like their primals.
func fitAll(b *ir.Builder, derivatives, primals []*ir.Value) []*ir.Value {
	plain := make([]*ir.Value, len(derivatives))
	for i, d := range derivatives {
		if plain[i] = d; d.Type.IsArray() {
			plain[i] = b.Value(ir.OpFit, d.Type.Plain(), d, primals[i]).Like(d)
		}
	}
	return plain
}

// sparseAll is the way back from fitAll.
func sparseAll(b *ir.Builder, plain []*ir.Value) []*ir.Value {
	return lists.Map(plain, func(v *ir.Value) *ir.Value {
		if !v.Type.IsArray() {
			return v
		}
		return b.Value(ir.OpSparse, v.Type.Tangent(), v)
	})
}
