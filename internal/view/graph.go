package view

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/display/graph"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/inspect"
)

const (
	maxLanes = 10
	// boxWidth is the characters in a line of a node, and edgeWidth those in a label.
	boxWidth  = 34
	edgeWidth = 20
	// maxResults is how many values of one trip or call a picture shows.
	maxResults = 4
)

// Graph shows what depends on what: as a picture, and as a table with the edges drawn beside it.
func Graph(g *inspect.Graph, o Options) display.Document {
	word, sign := derivativeWords(g.Mode)
	v := grapher{o, g, display.RoleStyle(g.Mode), sign}
	var drawn graph.Graph
	for _, n := range g.Nodes {
		drawn = append(drawn, v.box(n))
	}
	table := v.table(word, nil)
	doc := display.Document{
		display.Raw{Fallback: []display.Block{v.table(word, drawn)}, HTML: display.Figure(drawn.SVG(false), "graph of "+g.Name), SVG: drawn.SVG(true), DOT: drawn.DOT()},
		display.NotebookOnly{
			display.Paragraph{
				display.Faint.Of("Each node has its "), display.Primal.Of("value"), display.Faint.Of(" and its "), v.style.Of(sign + " " + word),
				display.Faint.Of("; each edge, the partial derivative of the node below by the node above."),
			},
			display.Fold{Title: "as a table", Body: []display.Block{table}},
		},
	}
	if grouping := groupingText(g); grouping != "" {
		doc = append(doc, display.Aside("%s; --detail all has one for each operation.", grouping))
	}
	return noted(g.Subject, doc)
}

func groupingText(g *inspect.Graph) string {
	has := func(kind inspect.NodeKind) bool {
		return slices.ContainsFunc(g.Nodes, func(n *inspect.Node) bool { return n.Kind == kind })
	}
	switch {
	case has(inspect.GroupNode):
		return "A node is a whole statement, trip or call"
	case g.ByStatement:
		return "A node is a whole statement"
	}
	return ""
}

type grapher struct {
	Options
	*inspect.Graph
	style display.Style // of a derivative
	sign  string
}

func title(n *inspect.Node) string {
	if n.Kind != inspect.GapNode {
		return n.Title
	}
	var parts []string
	if n.Trips > 0 {
		parts = append(parts, counted(n.Trips, "more trip"))
	}
	if n.Others > 0 {
		parts = append(parts, counted(n.Others, "more node"))
	}
	return "… " + format.List(parts, "and")
}

// namesResults reports whether a node's results need their names, since its title does not have them.
func namesResults(n *inspect.Node) bool {
	return n.Kind == inspect.GroupNode || n.Kind == inspect.GapNode
}

// derivative is "zero" for a value that the result does not use.
func (v grapher) derivative(r *inspect.Result, width int) display.Span {
	if !r.Derivative.Known {
		return v.style.Of("zero")
	}
	return v.span(v.style, r.Derivative.Value, width)
}

func prefixed(prefix string, span display.Span) display.Span {
	return span.Style.Of(prefix + span.Text)
}

func (v grapher) box(n *inspect.Node) graph.Node {
	box := graph.Node{At: n.At, Kind: [...]graph.Kind{inspect.InputNode: graph.Input, inspect.GroupNode: graph.Group, inspect.GapNode: graph.Gap}[n.Kind]}
	if n.IsOutput && n.Kind != inspect.InputNode {
		box.Kind = graph.Output
	}
	for _, line := range display.Wrap([]display.Span{display.Strong.Of(display.Shorten(title(n), 3*boxWidth))}, boxWidth) {
		box.Lines = append(box.Lines, display.Strong.Of(display.Cell(line).Text()))
	}
	if n.Where != "" {
		box.Lines = append(box.Lines, display.Faint.Of(display.Shorten(n.Where, boxWidth)))
	}
	for i, r := range n.Results {
		if i == v.limit(maxResults) {
			box.Lines = append(box.Lines, display.Faint.Of("… "+counted(len(n.Results)-i, "more value")))
			break
		}
		value, derivative := "", v.sign+" "
		if namesResults(n) {
			value, derivative = r.Name+" = ", v.sign+r.Name+" = "
		}
		room := boxWidth - display.Width(derivative)
		box.Lines = append(box.Lines, prefixed(value, v.span(display.Primal, r.Value, room)), prefixed(derivative, v.derivative(r, room)))
	}
	if n.At.IsUsers() {
		box.Tooltip = v.LineOf(n.At) + ": " + excerpt(n.At)
	}
	for _, e := range n.Edges {
		edge := graph.Edge{From: slices.Index(v.Nodes, e.From)}
		if e.Partial != nil {
			edge.Label = v.text(*e.Partial, edgeWidth)
		}
		box.Edges = append(box.Edges, edge)
	}
	return box
}

// table has a row for each result. Given the drawn graph, it has its edges in lanes if there is room.
func (v grapher) table(word string, drawn graph.Graph) display.Table {
	table := display.Table{Header: []string{"node", "value", word, "partials"}, Code: 1}
	var lanes, between []string
	if drawn != nil {
		if lanes, between = drawn.Lanes(); display.Width(lanes[0]) > min(2*maxLanes, v.Width/5) {
			lanes = nil
		}
	}
	width := max(len("[0.123, 0.123]"), v.Width/5)
	for i, n := range v.Nodes {
		row := display.Row{Cells: []display.Cell{{display.Plain.Of(title(n))}, nil, nil, nil}, Links: display.Links{At: n.At}}
		if n.Where != "" {
			row.Cells[0] = append(row.Cells[0], display.Faint.Of(" ("+n.Where+")"))
		}
		var partials []string
		for _, e := range n.Edges {
			if e.Partial != nil {
				partials = append(partials, e.By+": "+v.text(*e.Partial, edgeWidth))
			}
		}
		row.Cells[3] = display.Cell{display.Plain.Of(strings.Join(partials, ", "))}
		rows := []display.Row{row}
		for k, r := range n.Results {
			if k > 0 {
				rows = append(rows, display.Row{Cells: make([]display.Cell, 4), Links: row.Links})
			}
			name := ""
			if namesResults(n) {
				name = r.Name + " = "
			}
			rows[k].Cells[1], rows[k].Cells[2] = display.Cell{prefixed(name, v.span(display.Primal, r.Value, width))}, display.Cell{v.derivative(r, width)}
		}
		for k := range rows {
			if lanes != nil {
				rows[k].Margin = [2]string{between[i], between[i]}
				rows[0].Margin[0] = lanes[i]
			}
		}
		table.Rows = append(table.Rows, rows...)
	}
	return table
}
