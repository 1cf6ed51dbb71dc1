package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/adrepl/adrepl/ir"
)

const (
	shownElements = 24   // of a list of numbers
	shownRows     = 12   // of any other array; each level inside it gets half
	shownColumns  = 1000 // of a string
	ellipsis      = "…"
	gap           = -1 // the index that stands for what is left out
)

// Short writes v for someone at a prompt that is width columns wide: a long
// array loses its middle and gains a comment with its size, and a matrix has a
// line per row with its decimal points aligned. See Scalar for digits.
func (v Value) Short(digits, width int) string {
	s := shortener{digits: digits}
	text := s.value(v, width, shownRows)
	if s.shortened && v.Shape.Form == ir.ArrayForm {
		text += "  // " + v.size()
	}
	return text
}

func (v Value) size() string {
	rows := v.Leaves[0].Rows
	if v.isMatrix() && !slices.ContainsFunc(rows, func(row ir.Data) bool { return row.Len() != rows[0].Len() }) {
		return fmt.Sprintf("%s × %s", Count(len(rows)), Count(rows[0].Len()))
	}
	if v.Len() == 1 {
		return "1 element"
	}
	return Count(v.Len()) + " elements"
}

func (v Value) isMatrix() bool {
	row := v.Shape.Parts[0]
	return row.Form == ir.ArrayForm && row.Parts[0].Form == ir.ScalarForm && v.Len() > 1
}

type shortener struct {
	digits    int
	shortened bool
}

// pick chooses at most limit of n indices: the first few, a gap, and the last few.
func (s *shortener) pick(n, limit int) []int {
	head, tail := n, 0
	if n > limit {
		s.shortened = true
		kept := max(2, min(limit-1, 8))
		head, tail = kept-kept/2, kept/2
	}
	var picked []int
	for i := range head {
		picked = append(picked, i)
	}
	if tail > 0 {
		picked = append(picked, gap)
	}
	for i := n - tail; i < n; i++ {
		picked = append(picked, i)
	}
	return picked
}

func (s *shortener) value(v Value, width, rows int) string {
	switch v.Shape.Form {
	case ir.TextForm:
		return Tame(v.Shape.Name)
	case ir.ScalarForm:
		return Scalar(v.Shape.Kind, v.Leaves[0].Bits, s.digits)
	case ir.ArrayForm:
		return s.array(v, width, rows)
	case ir.StringForm:
		return Clip(Quote(v.Text()), shownColumns)
	case ir.EnumForm:
		return s.value(v.Variant(), width, rows)
	}
	var parts []string
	for i, part := range v.Parts() {
		name := label(v.Shape, i)
		parts = append(parts, hang(name, s.value(part, width-2-uniseg.StringWidth(name), rows)))
	}
	opening, closing := brackets(v.Shape)
	return enclose(opening, parts, closing, width)
}

func (s *shortener) array(v Value, width, rows int) string {
	if rows == 0 && v.Len() > 0 {
		s.shortened = true
		return "[" + ellipsis + "]"
	}
	if v.isMatrix() && v.Len() > 0 {
		return s.matrix(v, width, max(rows, 2))
	}
	ofScalars := v.Shape.Parts[0].Form == ir.ScalarForm
	limit := max(rows, 2)
	if ofScalars {
		limit = shownElements
	}
	var parts []string
	for _, i := range s.pick(v.Len(), limit) {
		if i == gap {
			parts = append(parts, ellipsis)
		} else {
			parts = append(parts, s.value(v.At(i), width-2, rows/2))
		}
	}
	if ofScalars {
		return hang("[", fill(parts, width-2)+"]")
	}
	return enclose("[", parts, "]", width)
}

// matrix shows as many columns as fit. A small one is shown whole even if it
// does not, since every number of a small Jacobian or Hessian is wanted.
func (s *shortener) matrix(v Value, width, rows int) string {
	const alwaysWhole = 6
	picked := s.pick(v.Len(), rows)
	widest := 0
	for _, i := range picked {
		if i != gap {
			widest = max(widest, v.At(i).Len())
		}
	}
	for limit := min(widest, shownElements); ; limit-- {
		lines := s.alignedRows(v, picked, limit)
		fits := !slices.ContainsFunc(lines, func(line string) bool { return uniseg.StringWidth(line)+2 > width })
		if fits || widest <= alwaysWhole || limit <= 3 {
			return hang("[", strings.Join(lines, ",\n")+"]")
		}
	}
}

func (s *shortener) alignedRows(v Value, picked []int, limit int) []string {
	type extent struct{ whole, fraction int }
	measure := func(cell string) extent {
		point := strings.IndexAny(cell, ".e")
		if point < 0 || cell == "true" || cell == "false" {
			return extent{uniseg.StringWidth(cell), 0}
		}
		return extent{point, len(cell) - point}
	}
	cells, columns := make([][]string, len(picked)), make([]extent, limit)
	for r, i := range picked {
		if i == gap {
			continue
		}
		row := v.Leaves[0].Rows[i]
		for c, j := range s.pick(row.Len(), limit) {
			cell := ellipsis
			if j != gap {
				cell = Scalar(row.Type.Kind, row.Words[j], s.digits)
			}
			e := measure(cell)
			cells[r] = append(cells[r], cell)
			columns[c] = extent{max(columns[c].whole, e.whole), max(columns[c].fraction, e.fraction)}
		}
	}
	lines := make([]string, len(picked))
	for r, row := range cells {
		line := "["
		for c, cell := range row {
			e := measure(cell)
			line += strings.Repeat(" ", columns[c].whole-e.whole) + cell
			if c < len(row)-1 {
				line += ", "
			}
			line += strings.Repeat(" ", columns[c].fraction-e.fraction)
		}
		if lines[r] = line + "]"; picked[r] == gap {
			lines[r] = " " + ellipsis
		}
	}
	return lines
}

// enclose puts parts on one line if they fit, else one under the other.
func enclose(opening string, parts []string, closing string, width int) string {
	if line := opening + strings.Join(parts, ", ") + closing; !strings.Contains(line, "\n") && uniseg.StringWidth(line) <= width {
		return line
	}
	return hang(opening, strings.Join(parts, ",\n")+closing)
}

// fill puts as many parts on each line as fit.
func fill(parts []string, width int) string {
	var text strings.Builder
	column := 0
	for i, part := range parts {
		n := uniseg.StringWidth(part)
		if i > 0 && column+2+n > width {
			text.WriteString(",\n")
			column = 0
		} else if i > 0 {
			text.WriteString(", ")
			column += 2
		}
		text.WriteString(part)
		column += n
	}
	return text.String()
}

// hang puts prefix before text, and indents its other lines to match.
func hang(prefix, text string) string {
	return prefix + strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", uniseg.StringWidth(prefix)))
}
