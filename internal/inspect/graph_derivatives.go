package inspect

import (
	"errors"
	"slices"

	"github.com/adrepl/adrepl/internal/display/graph"
	"github.com/adrepl/adrepl/ir"
)

func (g *grapher) addDerivatives(root *ir.Func) error {
	wanted, total := map[moment]*Derivative{}, runs{}
	at := func(n *node) moment { return moment{site{value: n.value}, n.occurrence} }
	for _, n := range g.nodes {
		if n.kind == graph.Input {
			n.occurrence = 0
		}
		if n.value != nil {
			wanted[at(n)], total[at(n).site] = &Derivative{}, 1<<62
		}
	}
	_, err := g.tapDerivatives(root, g.opaque, total, wanted)
	for _, n := range g.nodes {
		if n.value != nil {
			n.derivative = g.shortText(wanted[at(n)].Value)
		}
	}
	return err
}

func (g *grapher) shortText(v Value) string {
	if !v.Type.IsArray() {
		return g.scalarText(v.Type.Kind, v.Bits)
	}
	return listText(v.Len, v.Type.Rank, func(i int) string { return g.shortText(v.Elements[min(i, len(v.Elements)-1)]) })
}

// computePartials labels the edges into scalars. Those into an array would be matrices.
func (g *grapher) computePartials() error {
	for _, n := range g.nodes {
		if n.operands == nil || n.value.Type.IsArray() || n.in.Op == ir.OpGet {
			continue
		}
		alone := point{ir.NewFunc("partial", n.span), make([]bool, len(n.operands)), n.operands}
		b := &ir.Builder{Block: alone.f.Body, Span: n.span}
		for _, arg := range n.in.Args {
			alone.f.Body.AddParam(arg.Type, "")
		}
		in := b.Emit(n.in.Op, alone.f.Params(), ir.TypesOf(n.in.Results)...)
		in.Attrs = n.in.Attrs
		alone.f.Return(in.Results[slices.Index(n.in.Results, n.value)])
		for _, e := range n.edges {
			alone.wrt[e.operand] = true
		}
		partials, err := g.withStack().evaluate(alone.derivative(ir.OpGrad, false), n.operands)
		if _, refused := errors.AsType[*ir.Error](err); refused {
			continue // a rule that only serves forward mode
		} else if err != nil {
			return err
		}
		for i := range n.edges {
			n.edges[i].partial = g.dataText(partials[i])
		}
	}
	return nil
}
