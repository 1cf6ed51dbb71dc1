package inspect

import (
	"slices"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

// A grapher makes the nodes of a graph, at one grain, as the function runs.
type grapher struct {
	*Call
	grain
	position
	flow[*term]
	list   *listing.Listing
	merged map[*ir.Value]bool
	runs   runs
	data   []ir.Data // of the operation that is running

	opened map[*ir.Instr][]*scope // the trips of each loop, or the calls from one place, that have nodes

	nodes []*Node
	// group is the node of the trip or the call that is running, once it has computed something.
	group *Node
	// firstTrip is the place among the nodes of the first trip of the loop that is being grouped.
	firstTrip int
}

func (g *grapher) scopeDepth() int {
	if g.scope == nil {
		return 0
	}
	return g.scope.depth
}

func (g *grapher) add(n *Node) *Node {
	g.nodes = append(g.nodes, n)
	if n.isTrip && len(g.nodes)-g.firstTrip > g.trips {
		g.absorb(g.firstTrip + endTrips)
	}
	switch {
	case g.most == 0 && len(g.nodes) > 2*maxNodes:
		g.absorb(maxNodes / 2)
		g.firstTrip = max(maxNodes/2+1, g.firstTrip-1)
	case g.most > 0 && len(g.nodes) > g.most+maxTripNodes:
		engine.Abort(errTooManyNodes)
	}
	return n
}

// absorb makes the node at a place a gap, which takes in the one after it.
func (g *grapher) absorb(at int) {
	gap := g.nodes[at]
	if gap.Kind != GapNode {
		gap = &Node{Kind: GapNode, At: gap.At}
		gap.takeIn(g.nodes[at])
		g.nodes[at] = gap
	}
	gap.takeIn(g.nodes[at+1])
	g.nodes = slices.Delete(g.nodes, at+1, at+2)
}

func (gap *Node) takeIn(n *Node) {
	n.gap, gap.Trips, gap.Others = gap, gap.Trips+n.Trips, gap.Others+n.Others
	if n.isTrip {
		gap.Trips++
	} else if n.Kind != GapNode {
		gap.Others++
	}
	for _, e := range n.Edges {
		gap.link(e.From)
	}
	gap.IsOutput, n.Edges, n.term = gap.IsOutput || n.IsOutput, nil, nil
}

// shown is the node itself, or the gap that stands for it.
func (n *Node) shown() *Node {
	for n.gap != nil {
		n = n.gap
	}
	return n
}

func (n *Node) link(from *Node) {
	if from = from.shown(); from != n && !slices.ContainsFunc(n.Edges, func(e Edge) bool { return e.From.shown() == from }) {
		n.Edges = append(n.Edges, Edge{From: from})
	}
}

// sources visits the results that a term is computed from.
func (t *term) sources(visit func(*Result)) {
	for _, operand := range t.operands {
		if operand != nil && operand.result != nil {
			visit(operand.result)
		} else if operand != nil {
			operand.sources(visit)
		}
	}
}

func (g *grapher) result(n *Node, v *ir.Value, frame engine.Frame) *Result {
	r := &Result{Value: g.read(v, frame), node: n, variable: listing.Variable(v), moment: g.runs.next(site{value: v})}
	if n.Kind != GroupNode {
		n.Results = append(n.Results, r)
	}
	return r
}

func (g *grapher) Enter(block *ir.Block, frame engine.Frame) {
	if g.position.enter(block, frame); g.hidden > 0 {
		return
	}
	if g.flow.enter(block); g.site != nil {
		return
	}
	for i, param := range block.Params {
		if g.wrt[i] && !g.isAbsent(i) {
			g.set(param, &term{result: g.result(g.add(&Node{Kind: InputNode, At: g.f.Span}), param, frame)})
		}
	}
}

func (g *grapher) Leave(block *ir.Block, _ engine.Frame) {
	if g.hidden > 0 {
		return
	}
	endsGroup := !isArm(block) && g.scopeDepth() == g.grain.depth+1
	g.position.leave(block)
	g.flow.leave(block)
	for _, t := range g.passing {
		switch {
		case t == nil:
		case endsGroup && t.result.node == g.group && !slices.Contains(g.group.Results, t.result):
			g.group.Results = append(g.group.Results, t.result)
		case g.flow.depth == 0:
			t.result.node.shown().IsOutput = true
		}
	}
	if endsGroup {
		g.group = nil
	}
	if g.flow.depth == 0 && g.most > 0 && len(g.nodes) > g.most {
		engine.Abort(errTooManyNodes)
	}
}

func (g *grapher) Before(in *ir.Instr, frame engine.Frame) {
	if !g.position.before(in) {
		return
	}
	g.flow.before(in, frame)
	if in.Op.IsLoop() && g.scopeDepth() == g.grain.depth {
		g.firstTrip = len(g.nodes)
	}
	if g.data = nil; g.scopeDepth() > g.grain.depth || !isOperation(in, g.opaque) || !g.variesWith(in) {
		return
	}
	for _, arg := range in.Args {
		if arg.Type.Sparse > 0 || elementsOf(frame.Heap(), frame.Word(arg), arg.Type, maxOperandElements) > maxOperandElements {
			g.data = nil
			return
		}
		g.data = append(g.data, frame.Heap().Export(frame.Word(arg), arg.Type))
	}
}

func (g *grapher) variesWith(in *ir.Instr) bool {
	return slices.ContainsFunc(in.Args, func(v *ir.Value) bool { return g.of(v) != nil })
}

func (g *grapher) After(in *ir.Instr, frame engine.Frame) {
	if !g.position.after(in) {
		return
	}
	if !isOperation(in, g.opaque) {
		g.passOn(in, frame)
		return
	}
	for _, v := range in.Results {
		if !g.variesWith(in) || !v.Type.HasFloats() {
			g.set(v, nil)
			g.runs.next(site{value: v})
			continue
		}
		t := &term{in: in, value: v, data: g.data}
		for _, arg := range in.Args {
			t.operands = append(t.operands, g.of(arg))
		}
		if g.scopeDepth() > g.grain.depth || !g.merged[v] {
			n := g.nodeFor(t)
			t.sources(func(of *Result) { n.link(of.node) })
			t = &term{result: g.result(n, v, frame)}
		}
		g.set(v, t)
	}
}

// passOn follows values out of a call, a branch or a loop. A temporary gets the name of the variable that receives it.
func (g *grapher) passOn(in *ir.Instr, frame engine.Frame) {
	g.flow.after(in, frame)
	for _, v := range in.Results {
		if t := g.of(v); t != nil && t.result != nil && t.result.variable == "" {
			t.result.variable = listing.Variable(v)
		}
	}
	if in.Op.IsLoop() && g.scopeDepth() == g.grain.depth {
		for gap := g.firstTrip + endTrips; gap < len(g.nodes) && g.nodes[gap].Kind == GapNode && len(g.nodes)-gap > 1+endTrips; {
			g.absorb(gap)
		}
	}
}

func (g *grapher) nodeFor(t *term) *Node {
	if s := g.scope; s != nil && s.depth <= g.grain.depth && g.byStatement && !slices.Contains(g.opened[s.in], s) {
		if g.opened[s.in] = append(g.opened[s.in], s); len(g.opened[s.in]) > maxOpenTrips {
			engine.Abort(errTooManyNodes)
		}
	}
	if g.scopeDepth() <= g.grain.depth {
		return g.add(&Node{At: g.spanOf(t.in), Where: g.scope.brief(), term: t})
	}
	if g.group == nil {
		s := g.scope
		for s.depth > g.grain.depth+1 {
			s = s.outer
		}
		group := &Node{Kind: GroupNode, At: s.span, Title: "trip " + s.brief(), Where: s.outer.brief(), isTrip: true}
		if s.in.Op == ir.OpCall {
			group.Title, group.isTrip = "call of "+s.in.Callee.Name, false
		}
		g.group = g.add(group)
	}
	return g.group
}
