package inspect

// The numbers on a graph come from the compiler's own derivatives: an adjoint from a
// tap, and a partial from the gradient of one node's expression.

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

// brief is "i = 2" or "in g".
func (s *scope) brief() string {
	switch {
	case s == nil:
		return ""
	case s.in.Op == ir.OpCall:
		return "in " + s.in.Callee.Name
	}
	return fmt.Sprintf("%s = %d", listing.Variable(s.in.Body().Counter()), s.trip)
}

func (g *grapher) finish(root *ir.Func) (*Graph, error) {
	for g.most == 0 && len(g.nodes) > maxNodes+1 && slices.ContainsFunc(g.nodes, func(n *Node) bool { return n.Others > 0 }) {
		g.absorb(maxNodes / 2)
	}
	// A gap gives those of its results that a later node names.
	for _, n := range g.nodes {
		if n.term != nil {
			n.term.sources(func(r *Result) {
				if gap := r.node.shown(); gap != r.node && !slices.Contains(gap.Results, r) {
					gap.Results = append(gap.Results, r)
				}
			})
		}
	}
	wanted := map[moment]*Derivative{}
	for _, n := range g.nodes {
		edges := n.Edges
		n.Edges = nil
		for _, e := range edges {
			n.link(e.From)
		}
		for _, r := range n.Results {
			wanted[r.moment] = &r.Derivative
		}
	}
	g.nameResults()
	for _, n := range g.nodes {
		switch n.Kind {
		case InputNode:
			n.Title = n.Results[0].Name
		case OperationNode:
			names := map[*ir.Value]string{}
			g.nameOperands(n.term, names)
			n.Title = n.Results[0].Name + " = " + g.list.SourceWith(n.term.in, names)
			if err := g.addPartials(n); err != nil {
				return nil, err
			}
		}
	}
	_, err := g.tapDerivatives(root, g.opaque, g.runs, wanted)
	return &Graph{Subject: g.followed(), Nodes: g.nodes, ByStatement: g.byStatement}, err
}

// nameResults gives each a name that no other has, and that nothing in the user's code has unless it is that.
func (g *grapher) nameResults() {
	taken, written := map[string]bool{}, map[string]bool{}
	for _, f := range g.list.Funcs {
		for _, param := range f.Params() {
			written[listing.Variable(param)] = !f.Builtin || written[listing.Variable(param)]
		}
		for in := range f.Body.All() {
			for _, v := range in.Results {
				written[listing.Variable(v)] = !f.Builtin || written[listing.Variable(v)]
			}
		}
	}
	counts := map[string]int{}
	for _, n := range g.nodes {
		for _, r := range n.Results {
			stem := r.variable + "."
			if r.Name = r.variable; r.variable == "" {
				stem = "v"
			}
			for r.Name == "" || taken[r.Name] || r.Name != r.variable && written[r.Name] {
				counts[stem]++
				r.Name = stem + strconv.Itoa(counts[stem])
			}
			taken[r.Name] = true
		}
	}
}

// nameOperands names those that vary by their nodes, and writes out the others unless they are long.
func (g *grapher) nameOperands(t *term, names map[*ir.Value]string) {
	const longest = 24
	for i, operand := range t.operands {
		switch arg := t.in.Args[i]; {
		case operand != nil && operand.result == nil:
			g.nameOperands(operand, names)
		case operand != nil:
			names[arg] = operand.result.Name
		case t.data != nil && len(g.dataText(t.data[i])) <= longest:
			if names[arg] = g.dataText(t.data[i]); strings.HasPrefix(names[arg], "-") {
				names[arg] = "(" + names[arg] + ")"
			}
		}
	}
}

// addPartials labels the edges into a scalar. Those into an array would be matrices.
func (g *grapher) addPartials(n *Node) error {
	if n.term.value.IsArray() || n.term.in.Op == ir.OpGet {
		return nil
	}
	e := &expression{point: point{f: ir.NewFunc("partial", n.At)}, params: map[*Result]*ir.Value{}}
	value := e.emit(&ir.Builder{Block: e.f.Body, Span: n.At}, n.term)
	if value == nil {
		return nil
	}
	e.f.Return(value)
	partials, err := g.withStack().evaluate(e.derivative(ir.OpGrad, false), e.args)
	if _, refused := errors.AsType[*ir.Error](err); refused {
		return nil // a rule that only serves forward mode
	} else if err != nil {
		return err
	}
	for i, by := range e.by {
		from := by.node.shown()
		k := slices.IndexFunc(n.Edges, func(e Edge) bool { return e.From == from && e.Partial == nil })
		switch edge := (Edge{from, by.Name, new(g.excerpt(partials[i]))}); {
		case g.byStatement && partials[i].Type.IsArray():
		case k < 0: // a second result of one group
			n.Edges = append(n.Edges, edge)
		default:
			n.Edges[k] = edge
		}
	}
	return nil
}

// An expression is one node's, as a function of the results that lead into it.
type expression struct {
	point
	params map[*Result]*ir.Value
	by     []*Result
}

// emit gives nil if an operand was too large to keep.
func (e *expression) emit(b *ir.Builder, t *term) *ir.Value {
	if t.data == nil {
		return nil
	}
	args := slices.Clone(t.in.Args)
	for i, operand := range t.operands {
		switch {
		case args[i].IsConst():
		case operand != nil && operand.result == nil:
			if args[i] = e.emit(b, operand); args[i] == nil {
				return nil
			}
		case operand != nil && e.params[operand.result] != nil:
			args[i] = e.params[operand.result]
		default:
			args[i] = e.f.Body.AddParam(args[i].Type, "")
			if e.args, e.wrt = append(e.args, t.data[i]), append(e.wrt, operand != nil); operand != nil {
				e.params[operand.result], e.by = args[i], append(e.by, operand.result)
			}
		}
	}
	in := b.Emit(t.in.Op, args, ir.TypesOf(t.in.Results)...)
	in.Attrs = t.in.Attrs
	return in.Results[slices.Index(t.in.Results, t.value)]
}
