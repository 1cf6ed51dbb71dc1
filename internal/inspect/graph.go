package inspect

// The graph has a node for each float that a run computes from the inputs. Like a
// trace it is counted first, so that a long run keeps its two ends.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/display/graph"
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

const (
	// maxNodes is the largest graph that is drawn whole, and endNodes what is kept of each end of a larger one.
	maxNodes = 48
	endNodes = 12
	// maxOperandElements is the most that an operation may take and still have its partials computed.
	maxOperandElements = 10_000
	maxLanes           = 10
	leastPartialsWidth = 16
	labelWidth         = 36
)

// A node is one result of one execution of an instruction, or an input.
type node struct {
	kind       graph.Kind
	in         *ir.Instr
	value      *ir.Value
	occurrence int // how often in had run before, or how many inputs come before
	title      string
	where      string
	span       ir.Span
	text       string
	operands   []ir.Data // nil if they are large
	edges      []edge
	derivative string // the adjoint or the tangent
}

type edge struct {
	from    int
	operand int // or -1, if the edge stands for several
	partial string
}

type grapher struct {
	*Call
	position
	flow[int] // the number of a value's node, from 1
	list      *listing.Listing
	total     int // of the nodes, once they have been counted
	count     int
	runs      map[*ir.Instr]int
	operands  []ir.Data
	nodes     []*node
}

// Graph is the display of :graph.
func (c *Call) Graph() (display.Document, error) {
	if err := c.needsDerivative(); err != nil {
		return nil, err
	}
	derivation, err := c.explain(true)
	if err != nil {
		return nil, err
	}
	isAtom := purity{}.isAtom
	root := derivation.Primal
	g, list := &grapher{}, listing.Of(root)
	for range 2 {
		g = &grapher{Call: c, position: position{opaque: isAtom}, list: list, total: g.count, runs: map[*ir.Instr]int{}}
		if _, err := c.watch(root, c.args, engine.Probe{Tracer: g}); err != nil {
			return nil, err
		}
	}
	if err := g.addDerivatives(root); err != nil {
		return nil, err
	}
	if err := g.computePartials(); err != nil {
		return nil, err
	}
	return c.noted(g.document()), nil
}

// place is the index in nodes of node number n. All that are left out share one.
func (g *grapher) place(n int) (index int, shown bool) {
	switch {
	case g.total <= maxNodes || n <= endNodes:
		return n - 1, g.total > 0
	case n > g.total-endNodes:
		return n - g.total + 2*endNodes, true
	}
	return endNodes, false
}

// add numbers a node that depends on operands, and returns it if it is shown.
func (g *grapher) add(v *ir.Value, operands []*ir.Value, frame engine.Frame) *node {
	g.count++
	index, shown := g.place(g.count)
	defer g.set(v, g.count)
	if g.total == 0 {
		return nil
	}
	if index == len(g.nodes) {
		g.nodes = append(g.nodes, &node{kind: graph.Gap, title: "… " + format.Count(g.total-2*endNodes) + " more"})
	}
	n := g.nodes[index]
	for i, operand := range operands {
		from, _ := g.place(g.of(operand))
		if !shown || len(operands) > shownValues {
			i = -1
		}
		if e := (edge{from: from, operand: i}); from >= 0 && from != index && !slices.Contains(n.edges, e) {
			n.edges = append(n.edges, e)
		}
	}
	if !shown {
		return nil
	}
	n.kind, n.value, n.text = graph.Operation, v, g.valueText(v, frame)
	return n
}

func (g *grapher) Enter(block *ir.Block, frame engine.Frame) {
	if g.position.enter(block, frame); g.hidden > 0 {
		return
	}
	if g.flow.enter(block); g.site != nil {
		return
	}
	for i, param := range block.Params {
		if !g.wrt[i] {
			continue
		}
		if n := g.add(param, nil, frame); n != nil {
			n.kind, n.title, n.occurrence = graph.Input, g.list.Name(param), g.count-1
		}
	}
}

func (g *grapher) Leave(block *ir.Block, _ engine.Frame) {
	if g.position.leave(block); g.hidden > 0 {
		return
	}
	if g.flow.leave(block); g.depth > 0 {
		return
	}
	for _, number := range g.passing {
		if index, shown := g.place(number); number > 0 && shown && g.nodes[index].kind != graph.Input {
			g.nodes[index].kind = graph.Output
		}
	}
}

func (g *grapher) Before(in *ir.Instr, frame engine.Frame) {
	if !g.position.before(in) {
		return
	}
	g.flow.before(in, frame)
	g.operands = nil
	if _, shown := g.place(g.count + 1); shown && len(in.Args) <= shownValues && g.isOperation(in) {
		for _, arg := range in.Args {
			if arg.Type.Sparse > 0 || elementsOf(frame.Heap(), frame.Word(arg), arg.Type, maxOperandElements) > maxOperandElements {
				g.operands = nil
				return
			}
			g.operands = append(g.operands, frame.Heap().Export(frame.Word(arg), arg.Type))
		}
	}
}

// isOperation reports whether in computes its results, and does not just pass them on.
func (g *grapher) isOperation(in *ir.Instr) bool {
	switch in.Op {
	case ir.OpCall:
		return g.opaque(in.Callee)
	case ir.OpCopy, ir.OpSparse, ir.OpIf, ir.OpFor, ir.OpLoop, ir.OpPush, ir.OpPop:
		return false
	}
	return true
}

func (g *grapher) After(in *ir.Instr, frame engine.Frame) {
	if !g.position.after(in) {
		return
	}
	if !g.isOperation(in) {
		g.flow.after(in, frame)
		return
	}
	varies := slices.ContainsFunc(in.Args, func(v *ir.Value) bool { return g.of(v) > 0 })
	for _, result := range in.Results {
		if !varies || !result.Type.HasFloats() {
			g.set(result, 0)
		} else if n := g.add(result, in.Args, frame); n != nil {
			n.in, n.occurrence, n.operands, n.span = in, g.runs[in], g.operands, g.spanOf(in)
			n.title = g.list.Name(result) + " = " + g.list.Expression(in)
			if g.scope != nil {
				n.where = g.scope.brief(g.list)
			}
		}
	}
	g.runs[in]++
}

// brief is "i = 2" or "in g".
func (s *scope) brief(list *listing.Listing) string {
	if s.in.Op == ir.OpCall {
		return "in " + s.in.Callee.Name
	}
	return fmt.Sprintf("%s = %d", list.Name(s.in.Body().Counter()), s.trip)
}

func (g *grapher) document() display.Document {
	word, sign, style := "adjoint", "∂ ", display.Adjoint
	if g.op == ir.OpJVP {
		word, sign, style = "tangent", "d ", display.Tangent
	}
	var drawn graph.Graph
	table := display.Table{Header: []string{"node", "value", word, "partials"}}
	for _, n := range g.nodes {
		box := graph.Node{Kind: n.kind, Lines: []display.Span{display.Strong.Of(display.Shorten(n.title, labelWidth))}}
		title := display.Cell{display.Plain.Of(n.title)}
		if n.where != "" {
			box.Lines = append(box.Lines, display.Faint.Of(display.Shorten(n.where, labelWidth)))
			title = append(title, display.Faint.Of(" ("+n.where+")"))
		}
		if n.kind != graph.Gap {
			box.Lines = append(box.Lines, number(display.Primal, n.text))
		}
		if n.derivative != "" {
			box.Lines = append(box.Lines, number(style, sign+n.derivative))
		}
		if n.span.IsUsers() {
			box.Tooltip = g.lineOf(n.span) + ": " + g.quoted(n.span)
		}
		var partials []string
		for _, e := range n.edges {
			if box.Edges = append(box.Edges, graph.Edge{From: e.from, Label: e.partial}); e.partial != "" {
				partials = append(partials, g.list.Name(n.in.Args[e.operand])+": "+e.partial)
			}
		}
		drawn = append(drawn, box)
		table.Rows = append(table.Rows, display.Row{Cells: []display.Cell{
			title, {number(display.Primal, n.text)}, {number(style, n.derivative)}, {number(display.Plain, strings.Join(partials, ", "))},
		}})
	}
	doc := display.Document{
		display.Raw{Fallback: []display.Block{g.withLanes(drawn, table)}, SVG: drawn.SVG(), DOT: drawn.DOT()},
		display.NotebookOnly{display.Paragraph{
			display.Faint.Of("Each node has its "), display.Primal.Of("value"), display.Faint.Of(" and its "), style.Of(sign + word),
			display.Faint.Of("; each edge, the partial derivative of the node below by the node above."),
		}},
	}
	if g.total > maxNodes {
		doc = append(doc, display.Aside("The graph has %s nodes; the first and the last %d are shown.", format.Count(g.total), endNodes))
	}
	return doc
}

// withLanes draws the edges beside the table's rows, if it can keep each row to
// one line by cutting its partials and its arrays short.
func (t Tools) withLanes(drawn graph.Graph, table display.Table) display.Table {
	lanes := drawn.Lanes()
	laned := display.Table{Header: append([]string{""}, table.Header...)}
	for i, row := range table.Rows {
		lane := display.Cell{display.Faint.Of(strings.TrimRight(lanes[i], " "))}
		laned.Rows = append(laned.Rows, display.Row{Cells: append([]display.Cell{lane}, row.Cells...)})
	}
	last := len(table.Header)
	if t.Width-widthOf(laned, last) < leastPartialsWidth && t.Digits == 0 {
		const value, derivative = 2, 3
		each := max(leastPartialsWidth, (t.Width-widthOf(laned, value)-leastPartialsWidth)/2-cellGap)
		for _, row := range laned.Rows {
			for _, column := range []int{value, derivative} {
				if hasArray(row.Cells[column]) {
					row.Cells[column] = display.Clip(briefly(row.Cells[column]), each)
				}
			}
		}
	}
	room := t.Width - widthOf(laned, last)
	if room < leastPartialsWidth || display.Width(lanes[0]) > 2*maxLanes {
		return table
	}
	for _, row := range laned.Rows {
		row.Cells[last] = display.Clip(row.Cells[last], room)
	}
	return laned
}
