package inspect

// The numbers on a graph come from the compiler's own derivatives. To learn the
// adjoint of a value, we pass it through a tap: the identity, with a rule that
// hands the adjoint to the host. A partial is the gradient of one instruction.

import (
	"errors"
	"slices"

	"github.com/adrepl/adrepl/internal/display/graph"
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/ir"
)

const (
	// askHost takes the number of a site, and gives the node that its value now is, or -1.
	askHost = "which_node"
	// tellHost takes a node and its derivative.
	tellHost = "node_derivative"
)

func callHost(b *ir.Builder, name string, args []*ir.Value, results ...ir.Type) *ir.Instr {
	in := b.Emit(ir.OpHost, args, results...)
	in.Host = &ir.Host{Name: name}
	for _, arg := range args {
		shape := &ir.Shape{Kind: arg.Type.Kind}
		for range arg.Type.Rank {
			shape = &ir.Shape{Form: ir.ArrayForm, Parts: []*ir.Shape{shape}}
		}
		in.Host.Args = append(in.Host.Args, shape)
	}
	return in
}

// A tapSite is a result that is a node in some of the times that it is computed.
type tapSite struct {
	nodes map[int]int // by occurrence
	runs  int
}

func (g *grapher) tapDerivatives(root *ir.Func) error {
	var sites []*tapSite
	siteOf := map[*ir.Value]int{}
	for i, n := range g.nodes {
		if n.in == nil || n.value.Type.Sparse > 0 {
			continue
		}
		if _, ok := siteOf[n.value]; !ok {
			siteOf[n.value], sites = len(sites), append(sites, &tapSite{nodes: map[int]int{}})
		}
		// A tap that is never told is of a value that the result does not use.
		sites[siteOf[n.value]].nodes[n.occurrence], n.derivative = i, "zero"
	}
	tapped := rewritten(root, g.opaque, func(copier *ir.Copier, b *ir.Builder, in *ir.Instr) bool {
		if len(in.Blocks) > 0 {
			return false
		}
		copier.Instr(b, in)
		for _, result := range in.Results {
			if site, ok := siteOf[result]; ok {
				copier.Values[result] = tap(b, site, copier.Value(result))
			}
		}
		return true
	})
	tools := g.withStack()
	tools.Env.Host = func(in *ir.Instr, args []ir.Data) ([]ir.Data, error) {
		switch in.Host.Name {
		case askHost:
			site := sites[args[0].Bits]
			index, ok := site.nodes[site.runs]
			if site.runs++; !ok {
				index = -1
			}
			return []ir.Data{{Type: args[0].Type, Bits: uint64(index)}}, nil
		case tellHost:
			g.nodes[args[0].Bits].derivative = g.dataText(args[1])
			return nil, nil
		}
		return g.Env.Host(in, args)
	}
	results, err := tools.evaluate(point{tapped, g.wrt, g.args}.derivative(g.op, true), g.Call.operands())
	if err != nil {
		return err
	}
	ofInputs := g.linear
	if g.op != ir.OpJVP {
		ofInputs = results[len(root.Results):]
	}
	for _, n := range g.nodes {
		if n.kind == graph.Input {
			n.derivative = g.dataText(ofInputs[n.occurrence])
		}
	}
	return nil
}

// tap appends: node = ask(site); if node >= 0 { tap(node, v) } else { v }.
func tap(b *ir.Builder, site int, v *ir.Value) *ir.Value {
	index := callHost(b, askHost, []*ir.Value{ir.Index(site)}, ir.I64.Type()).Result()
	return b.If(b.Binary(ir.OpGe, index, ir.Index(0)),
		func(b *ir.Builder) []*ir.Value { return b.Call(tapFunc(v.Type), index, v).Results },
		func(*ir.Builder) []*ir.Value { return []*ir.Value{v} }).Result()
}

func tapFunc(t ir.Type) *ir.Func {
	// Each takes the node and the value, and a rule the derivative too. Its last parameters are its results.
	identity := func(name string, params, results int) *ir.Func {
		f := ir.NewFunc(name, ir.Span{})
		index := f.Body.AddParam(ir.I64.Type(), "node")
		for range params {
			f.Body.AddParam(t, "")
		}
		if params == 2 {
			callHost(&ir.Builder{Block: f.Body}, tellHost, []*ir.Value{index, f.Params()[2]})
		}
		f.Return(f.Params()[1+params-results:]...)
		return f
	}
	f := identity("tap", 1, 1)
	rules := &ir.Rules{Wrt: []bool{false, true}, Blind: make([]*ir.Error, 2), JVP: identity("tap_jvp", 2, 2), VJP: identity("tap_vjp", 2, 1)}
	f.Rules = func() (*ir.Rules, error) { return rules, nil }
	return f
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

// elementsOf counts the scalars of a value, but stops some way past maxOperandElements.
func elementsOf(h *heap.Heap, word uint64, t ir.Type) int {
	if !t.IsArray() {
		return 1
	}
	n := h.Len(heap.Ref(word))
	for i := 0; t.Rank > 1 && i < h.Len(heap.Ref(word)) && n <= maxOperandElements; i++ {
		n += elementsOf(h, h.Peek(heap.Ref(word), int64(i)), t.At(1))
	}
	return n
}
