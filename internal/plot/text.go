package plot

import (
	"math"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

const (
	minTextWidth = 24
	maxTextWidth = 80
	textRows     = 15
	squareRows   = 20 // for a heatmap or level curves
)

// Text draws the chart in Braille characters, at most width columns wide. It ends in a line break.
func (c *Chart) Text(width int, colour bool) string {
	width = min(max(width, minTextWidth), maxTextWidth)
	yTicks := c.y.ticks(6)
	gutter := 0
	for _, t := range yTicks {
		gutter = max(gutter, len(t.label))
	}
	columns := max(width-gutter-2, 4)
	var grid *dotGrid
	var key []string
	if c.matrix != nil {
		grid, key = c.matrix.dots(columns, colour)
	} else if c.raster != nil {
		grid = rasterDots(c.raster, columns)
	} else {
		grid, key = c.layerDots(columns, colour)
	}

	lines := wrap(strings.Fields(c.title), " ", width)
	lines = append(lines, wrap(strings.Fields(c.yLabel), " ", width)...)
	labels := make([]string, len(grid.rows))
	for _, t := range yTicks {
		_, y := grid.locate(point{0, t.at})
		labels[y/4] = t.label
	}
	for i, label := range labels {
		rule := " │"
		if label != "" {
			rule = " ┤"
		}
		lines = append(lines, strings.Repeat(" ", gutter-len(label))+label+rule+grid.rowText(i, colour))
	}
	lines = append(lines, c.textXAxis(grid, gutter+2, width)...)
	for _, line := range wrap(strings.Fields(c.xLabel), " ", width) {
		lines = append(lines, strings.Repeat(" ", max(0, min(gutter+2+(grid.columns-visibleWidth(line))/2, width-visibleWidth(line))))+line)
	}
	for _, line := range wrap(key, "   ", columns) {
		lines = append(lines, strings.Repeat(" ", gutter+2)+line)
	}
	for _, note := range c.notes {
		lines = append(lines, wrap(strings.Fields(note), " ", width)...)
	}
	return strings.Join(lines, "\n") + "\n"
}

// textXAxis is the rule under the grid and its labels, less any that would touch.
func (c *Chart) textXAxis(grid *dotGrid, indent, width int) []string {
	rule := []rune(strings.Repeat("─", grid.columns))
	labels := ""
	for _, t := range c.x.ticks(max(grid.columns/8, 5)) {
		x, _ := grid.locate(point{t.at, 0})
		start := min(indent+x/2-len(t.label)/2, width-len(t.label))
		if start > len(labels) {
			labels += strings.Repeat(" ", start-len(labels)) + t.label
			rule[x/2] = '┬'
		}
	}
	return []string{strings.Repeat(" ", indent-1) + "└" + string(rule), labels}
}

// layerDots draws the lines and marks, and gives the entries of their legend.
func (c *Chart) layerDots(columns int, colour bool) (*dotGrid, []string) {
	grid := newDotGrid(columns, textRows)
	if len(c.key) > 0 {
		columns = min(columns, 3*squareRows)
		grid = newDotGrid(columns, max(columns/3, 4))
	}
	var legend, levels []string
	for i, l := range c.layers {
		if i < len(c.key) { // a level: all of them would fill the grid
			if l.fine && i%3 != 1 && len(c.key) > 4 {
				continue
			}
			levels = append(levels, paint(c.key[i].label, l.ink, colour))
		}
		pattern := "-"
		if dashes := []string{"-", "----    ", "-  ", "------  -  "}; !colour {
			pattern = dashes[l.dash%len(dashes)]
		}
		if l.fine && !colour && slices.ContainsFunc(c.layers, func(l layer) bool { return !l.fine }) {
			pattern = "- " // so that a path or the zero level stands out
		}
		large := len(l.marks) <= 150 && (len(l.lines) == 0 || len(c.key) > 0)
		sample := newDotGrid(6, 1)
		for j, line := range l.lines {
			switch {
			case !l.arrows:
				grid.line(line, l.ink, pattern)
				sample.line([]point{{0, 0.6}, {1, 0.6}}, l.ink, pattern)
			case j%3 == 0:
				grid.arrow(line[0], line[1], l.ink)
				sample.arrow(point{0, 0}, point{0.01, 0}, l.ink)
			}
		}
		for _, p := range l.marks {
			grid.mark(p, l.ink, large)
			sample.mark(point{0, 0.6}, l.ink, large)
		}
		for step, cells := range l.crowds {
			for _, p := range cells {
				grid.mark(p, l.ink, 2*step >= len(l.crowds))
				sample.mark(point{0, 0.6}, l.ink, true)
			}
		}
		if l.name != "" {
			legend = append(legend, sample.rowText(0, colour)+" "+shorten(l.name, columns-7))
		}
	}
	if len(levels) > 0 {
		legend = append(legend, wrap(append([]string{"levels"}, levels...), " ", columns)...)
	}
	return grid, legend
}

// dots draws a heatmap in which more dots mean a greater size, and gives its key.
func (m *matrix) dots(columns int, colour bool) (*dotGrid, []string) {
	var key []string
	for _, v := range slices.Compact([]float64{m.scale.lo, m.scale.lo/2 + m.scale.hi/2, m.scale.hi}) {
		sample := newDotGrid(2, 1)
		sample.rows[0] = m.cellGlyphs(v, 2)
		key = append(key, strings.TrimSpace(sample.rowText(0, colour))+" "+m.label(v))
	}
	if width := min(columns/m.columns, 4); width >= 2 && m.rows <= 2*squareRows {
		if m.columns > 12 {
			width = 2 // square
		}
		grid := newDotGrid(width*m.columns, m.rows)
		for i, row := range m.cells {
			for j, v := range row {
				copy(grid.rows[i][width*j:], m.cellGlyphs(v, width))
			}
		}
		return grid, key
	}

	// A dot for each cell or block.
	cells := blocks(m.cells, 4*squareRows, 2*columns)
	if m.rows == m.columns {
		side := min(len(cells), len(cells[0]))
		cells = blocks(m.cells, side, side)
	}
	grid := newDotGrid((len(cells[0])+1)/2, (len(cells)+3)/4)
	for y, row := range cells {
		for x, v := range row {
			if finite(v) && v != 0 && (m.sparse || isDotted(math.Abs(m.shade(v)), x, y)) {
				grid.dot(x, y, signInk(v))
			}
		}
	}
	if m.sparse {
		key = []string{"⠂ not zero"}
	}
	return grid, key
}

// isDotted turns a level from 0 to 1 into a density of dots, by an ordered dither.
func isDotted(level float64, x, y int) bool {
	return 8*level > [4][2]float64{{0, 4}, {6, 2}, {1, 5}, {7, 3}}[y%4][x%2]+0.5
}

// cellGlyphs is a cell as width characters, of which the last two at most are
// dots. A minus comes before them, so the sign needs no colour.
func (m *matrix) cellGlyphs(v float64, width int) []glyph {
	cell := make([]glyph, width)
	switch {
	case !finite(v):
		cell[width/2].char = '×'
	case v == 0:
		cell[width/2].char = '·'
	default:
		ramp := []rune("⠂⠢⠪⢕⢝⢷⣷⣿")
		g := glyph{ramp[int(math.Round(math.Abs(m.shade(v))*8))-1], signInk(v)}
		cell[width-2], cell[width-1] = g, g
		if v < 0 {
			cell[max(width-3, 0)] = glyph{'-', g.ink}
		}
	}
	return cell
}

func signInk(v float64) ink {
	if v < 0 {
		return seriesInk(1)
	}
	return seriesInk(0)
}

// wrap fills lines with items.
func wrap(items []string, separator string, width int) []string {
	var lines []string
	for _, item := range items {
		if last := len(lines) - 1; last >= 0 && visibleWidth(lines[last]+separator+item) <= width {
			lines[last] += separator + item
		} else if strings.Contains(item, "\x1b") {
			lines = append(lines, item)
		} else {
			lines = append(lines, shorten(item, width))
		}
	}
	return lines
}

func shorten(text string, width int) string {
	for runes := []rune(text); len(runes) > 0 && uniseg.StringWidth(text) > width; {
		runes = runes[:len(runes)-1]
		text = string(runes) + "…"
	}
	return text
}

// visibleWidth is the columns that text takes, not counting colour codes.
func visibleWidth(text string) int {
	width := 0
	for text != "" {
		plain, code, _ := strings.Cut(text, "\x1b")
		width += uniseg.StringWidth(plain)
		_, text, _ = strings.Cut(code, "m")
	}
	return width
}
