// Package graph draws a computation graph: as SVG in layers, as DOT for Graphviz,
// and as lanes beside a list of its nodes for a terminal.
package graph

import (
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/ir"
)

// A Kind is the part that a node plays.
type Kind uint8

// The kinds.
const (
	Operation Kind = iota
	Input
	Output
	Group // stands for a trip or a call
	Gap   // stands for nodes that were left out
)

// A Node is a box of text, with the edges that lead into it.
type Node struct {
	Kind    Kind
	Lines   []display.Span
	Tooltip string
	At      ir.Span // the user's text that it stems from
	Edges   []Edge
}

// An Edge comes from an earlier node.
type Edge struct {
	From  int
	Label string
}

// A Graph is its nodes, each after all that it depends on.
type Graph []Node

// DOT is the graph in Graphviz's language.
func (g Graph) DOT() string {
	var dot strings.Builder
	dot.WriteString("digraph run {\n  node [shape=box, style=rounded, fontname=monospace];\n  edge [fontname=monospace];\n")
	for i, node := range g {
		var lines []string
		for _, line := range node.Lines {
			lines = append(lines, escapeDOT(line.Text))
		}
		look := [...]string{Input: `, style="rounded,filled"`, Output: ", penwidth=2", Group: ", peripheries=2", Gap: `, style="rounded,dashed"`}[node.Kind]
		fmt.Fprintf(&dot, "  n%d [label=\"%s\"%s];\n", i, strings.Join(lines, `\n`), look)
		for _, edge := range node.Edges {
			fmt.Fprintf(&dot, "  n%d -> n%d [label=\"%s\"];\n", edge.From, i, escapeDOT(edge.Label))
		}
	}
	return dot.String() + "}\n"
}

func escapeDOT(text string) string {
	return strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace(display.Printable(text))
}

// Lanes draws the edges in box characters, one string of equal width per node.
// Each value runs down a lane of its own as far as its last use.
// It also gives the lanes that go on between each node and the next.
func (g Graph) Lanes() (rows, between []string) {
	lastUse := make([]int, len(g))
	for i, node := range g {
		for _, edge := range node.Edges {
			lastUse[edge.From] = i
		}
	}
	laneOf := make([]int, len(g))
	var busyUntil []int // of each lane
	rows, between = make([]string, len(g)), make([]string, len(g))
	for i, node := range g {
		own := 0
		for own < len(busyUntil) && busyUntil[own] > i {
			own++
		}
		joins := map[int]bool{}
		for _, edge := range node.Edges {
			lane := laneOf[edge.From]
			if joins[lane] = true; busyUntil[lane] == i && (!joins[own] || lane < own) {
				own = lane
			}
		}
		if own == len(busyUntil) {
			busyUntil = append(busyUntil, 0)
		}
		rows[i] = laneRow(busyUntil, joins, own, i)
		laneOf[i], busyUntil[own] = own, lastUse[i]
		for _, until := range busyUntil {
			between[i] += map[bool]string{true: "│ ", false: "  "}[until > i]
		}
	}
	for i := range rows {
		rows[i], between[i] = fmt.Sprintf("%-*s ", 2*len(busyUntil), rows[i]), fmt.Sprintf("%-*s ", 2*len(busyUntil), between[i])
	}
	return rows, between
}

func laneRow(busyUntil []int, joins map[int]bool, own, now int) string {
	left, right := own, own
	for lane := range joins {
		left, right = min(left, lane), max(right, lane)
	}
	var row strings.Builder
	for lane, until := range busyUntil {
		side := 1
		switch lane {
		case left:
			side = 0
		case right:
			side = 2
		}
		link := " "
		if left <= lane && lane < right {
			link = "─"
		}
		switch {
		case lane == own:
			row.WriteString("●")
		case joins[lane] && until > now:
			row.WriteString([]string{"├", "┼", "┤"}[side])
		case joins[lane]:
			row.WriteString([]string{"╰", "┴", "╯"}[side])
		case until > now:
			row.WriteString("│")
		default:
			row.WriteString(link)
		}
		row.WriteString(link)
	}
	return row.String()
}
