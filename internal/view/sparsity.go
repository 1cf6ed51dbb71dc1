package view

import (
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/ir"
)

// A Pattern says where the entries of a sparse Jacobian or Hessian are, and which sweep gives each.
type Pattern struct {
	Function  string
	IsHessian bool
	Rows      ir.Data // [[i64]]: the columns of each row's entries
	Sweeps    ir.Data // [[i64]]: the sweep of each of those
	Columns   int
	Colours   ir.Data // [i64]: the sweep that seeds each column, or each row, or -1
	Count     int     // of the sweeps
	ByRows    bool
}

const (
	maxPatternSide = 36 // cells
	cornerSide     = 12
	maxSweepLines  = 8
	maxSweepSeeds  = 10
)

// Sparsity draws a pattern with its colours, and says what they save.
func Sparsity(p Pattern, width int) display.Document {
	height, entries := p.Rows.Len(), 0
	for _, row := range p.Rows.Rows {
		entries += row.Len()
	}
	kind := "Jacobian"
	if p.IsHessian {
		kind = "Hessian"
	}
	summary := fmt.Sprintf("The %s of %s is %s × %s", kind, p.Function, format.Count(height), format.Count(p.Columns))
	if entries == 0 {
		return display.Document{display.Sentence("%s, and this run links none of its entries. It takes no sweep.", summary)}
	}
	doc := display.Document{display.Sentence("%s, and this run links %s of its %s entries.", summary, format.Count(entries), format.Count(height*p.Columns))}

	const labelsWidth = 4
	side := min(maxPatternSide, max((width-labelsWidth)/p.cellWidth(), cornerSide))
	drawn := p.picture(height, p.Columns, side)
	if drawn.block > 1 {
		whole := p.picture(height, p.Columns, cornerSide)
		doc = append(doc, display.Heading(fmt.Sprintf("The whole, in blocks of %[1]s × %[1]s", format.Count(whole.block))), whole.raw(), display.Heading("Its top left corner"))
		drawn = p.picture(min(height, cornerSide), min(p.Columns, cornerSide), side)
	}
	doc = append(doc, drawn.raw(), p.sweepTable(), p.saving())
	lines, across := p.lineNames()
	key := fmt.Sprintf("The %ss of one sweep share no %s, so no two entries are added together.", lines, across)
	if p.IsHessian {
		key = "One marked ' is read from its mirror image, so it need not be alone in its row."
	}
	return append(doc, display.Aside("Each entry shows the sweep that gives it. %s", key))
}

// cellWidth leaves room in a Hessian for the mark of a mirrored entry.
func (p Pattern) cellWidth() int {
	if p.IsHessian {
		return 3
	}
	return 2
}

func (p Pattern) lineNames() (seeded, across string) {
	if p.ByRows {
		return "row", "column"
	}
	return "column", "row"
}

func (p Pattern) saving() display.Paragraph {
	mode, dense, others := "forward sweep", p.Columns, fmt.Sprintf("`hessian` takes %s", format.Count(p.Columns))
	switch {
	case p.IsHessian:
		mode = "sweep"
	case p.ByRows:
		mode = "reverse sweep"
	}
	operator := "`sparse_hessian`"
	if !p.IsHessian {
		operator, dense = "`sparse_jacobian`", min(dense, p.Rows.Len())
		others = fmt.Sprintf("`jacfwd` takes %s and `jacobian` %s", format.Count(p.Columns), format.Count(p.Rows.Len()))
	}
	saved := "none"
	if dense > p.Count {
		saved = format.Count(dense - p.Count)
	}
	return display.Sentence("%s takes %s, where %s. That saves %s.", operator, counted(p.Count, mode), others, saved)
}

// sweepTable lists what the first sweeps are seeded with.
func (p Pattern) sweepTable() display.Table {
	seeds, counts := make([][]string, min(p.Count, maxSweepLines)), make([]int, p.Count)
	for line, bits := range p.Colours.Words {
		if sweep := int(int64(bits)); sweep >= 0 && sweep < len(seeds) {
			if counts[sweep]++; counts[sweep] <= maxSweepSeeds {
				seeds[sweep] = append(seeds[sweep], fmt.Sprint(line))
			}
		}
	}
	lines, _ := p.lineNames()
	table := display.Table{Header: []string{"sweep", lines + "s"}}
	for sweep, first := range seeds {
		text := strings.Join(first, ", ")
		if counts[sweep] > len(first) {
			text += fmt.Sprintf(", … %s in all", format.Count(counts[sweep]))
		}
		table.Rows = append(table.Rows, display.NewRow(cell{sweep: sweep + 1}.span(), display.Plain.Of(text)))
	}
	if more := p.Count - len(seeds); more > 0 {
		table.Rows = append(table.Rows, display.NewRow(display.Faint.Of("…"), display.Faint.Of(format.Count(more)+" more")))
	}
	return table
}

// A picture has a cell for each entry, or for each square block of them.
type picture struct {
	cells     [][]cell
	block     int
	cellWidth int
}

type cell struct {
	sweep    int // from 1; 0 for no entry, and someSweep in a block
	mirrored bool
}

const someSweep = -1

// picture draws the first rows and columns, in at most side cells each way.
func (p Pattern) picture(rows, columns, side int) picture {
	block := (max(rows, columns) + side - 1) / side
	drawn := picture{cells: make([][]cell, (rows+block-1)/block), block: block, cellWidth: p.cellWidth()}
	for i := range drawn.cells {
		drawn.cells[i] = make([]cell, (columns+block-1)/block)
	}
	for i, row := range p.Rows.Rows[:rows] {
		for k, column := range row.Words {
			if j, sweep := int(column), p.Sweeps.Rows[i].Words[k]; j < columns && block > 1 {
				drawn.cells[i/block][j/block].sweep = someSweep
			} else if j < columns {
				drawn.cells[i][j] = cell{sweep: int(sweep) + 1, mirrored: p.IsHessian && p.Colours.Words[j] != sweep}
			}
		}
	}
	return drawn
}

func (p picture) raw() display.Raw {
	var code display.Code
	var html strings.Builder
	const box = "display:inline-block;box-sizing:border-box;height:20px;line-height:18px;margin:0 1px 1px 0;vertical-align:top;"
	html.WriteString(`<div style="margin:0 0 0.8em 0;font-size:12px;white-space:nowrap;overflow-x:auto">`)
	digits := len(fmt.Sprint((len(p.cells) - 1) * p.block))
	for i, row := range p.cells {
		line := display.NewLine(display.Faint.Of(fmt.Sprintf("%*d  ", digits, i*p.block)))
		fmt.Fprintf(&html, `<div><span style="%swidth:%dpx;padding-right:6px;text-align:right;opacity:0.7">%d</span>`, box, 8*digits+8, i*p.block)
		for j, c := range row {
			span := c.span()
			fmt.Fprintf(&html, `<span style="%swidth:20px;text-align:center;%s">%s</span>`, box, c.look(), c.htmlText())
			if j < len(row)-1 {
				span.Text += strings.Repeat(" ", p.cellWidth-display.Width(span.Text))
			}
			line.Spans = append(line.Spans, span)
		}
		code = append(code, line)
		html.WriteString("</div>")
	}
	return display.Raw{Fallback: []display.Block{code}, HTML: html.String() + "</div>"}
}

// Sweeps are told apart by their labels. The colours only help, so they may repeat.
var sweepLooks = []struct {
	style display.Style
	fill  string // dark enough for white text, and light enough for a dark page
}{{display.Primal, "#1f74c4"}, {display.Adjoint, "#b85c00"}, {display.Tangent, "#0a8360"}, {display.Tape, "#9747c4"}, {display.OutOfScope, "#d32450"}}

const sweepLabels = "123456789abcdefghijklmnopqrstuvwxyz"

func (c cell) span() display.Span {
	switch c.sweep {
	case 0:
		return display.Faint.Of("·")
	case someSweep:
		return display.Plain.Of("■")
	}
	label := "+"
	if c.sweep <= len(sweepLabels) {
		label = sweepLabels[c.sweep-1 : c.sweep]
	}
	if c.mirrored {
		label += "'"
	}
	return sweepLooks[(c.sweep-1)%len(sweepLooks)].style.Of(label)
}

func (c cell) htmlText() string {
	if c.sweep <= 0 {
		return "&nbsp;"
	}
	return display.Escape(c.span().Text)
}

func (c cell) look() string {
	switch c.sweep {
	case 0:
		return "background-color:rgba(128,128,128,0.14)"
	case someSweep:
		return "background-color:#808080"
	}
	fill := sweepLooks[(c.sweep-1)%len(sweepLooks)].fill
	if c.mirrored {
		return "border:1px solid " + fill + ";background-color:" + fill + "33"
	}
	return "border:1px solid " + fill + ";background-color:" + fill + ";color:#ffffff"
}
