package plot

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/adrepl/adrepl/ir"
)

const (
	maxCells = 256 // along a side of a heatmap; a larger matrix is drawn in blocks
	shades   = 60  // of each sign
)

// A matrix is the cells of a heatmap.
type matrix struct {
	rows, columns int // of the user's matrix
	cells         [][]float64
	scale         extent // symmetric about zero if both signs occur
	sparse        bool   // mostly zeros, so where the others are matters more than their size
}

func newHeatmap(ctx context.Context, rows [][]float64, title string) (*Chart, error) {
	if len(rows) == 0 || len(rows[0]) == 0 {
		return nil, nothingToDraw(0, 0)
	}
	m := &matrix{rows: len(rows), columns: len(rows[0]), scale: emptyExtent()}
	zeros, absent := 0, 0
	for i, row := range rows {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if len(row) != m.columns {
			return nil, &ir.Error{Message: fmt.Sprintf("heatmap needs rows of one length, but row 0 has %d values and row %d has %d", m.columns, i, len(row))}
		}
		for _, v := range row {
			if v == 0 {
				zeros++
			}
			if finite(v) {
				m.scale.add(v)
			} else {
				absent++
			}
		}
	}
	m.sparse = 2*zeros >= m.rows*m.columns
	switch size := max(-m.scale.lo, m.scale.hi); {
	case m.scale.isEmpty():
		return nil, nothingToDraw(absent, 0)
	case size < 1e-300:
		m.scale = extent{0, 1}
	case m.scale.lo < 0 && m.scale.hi > 0:
		m.scale = extent{-size, size}
	case m.scale.half() <= size*1e-14:
		m.scale.add(0)
	}
	m.cells = blocks(rows, maxCells, maxCells)

	c := &Chart{title: clean(title), matrix: m}
	c.x = axis{extent: extent{-0.5, float64(m.columns) - 0.5}, whole: true}
	c.y = axis{extent: extent{-0.5, float64(m.rows) - 0.5}, whole: true, reversed: true}
	if max(m.rows, m.columns) > maxCells {
		c.note("each block of entries shows the largest in size")
	}
	if absent > 0 {
		c.note("grey or ×: %s", count(absent, "NaN or infinite value"))
	}
	const steps = 24
	for i := range steps + 1 {
		t := float64(i) / steps
		v := m.scale.lo*(1-t) + m.scale.hi*t
		s := swatch{ink: shadeInk(m.shade(v))}
		if i%(steps/2) == 0 {
			s.label = m.label(v)
		}
		c.key = append(c.key, s)
	}
	return c, nil
}

// label writes v with digits enough to tell the ends of the scale apart.
func (m *matrix) label(v float64) string {
	size := max(-m.scale.lo, m.scale.hi)
	return number(v, 3+max(0, int(math.Log10(size/m.scale.half()))-1))
}

// blocks shrinks a matrix to fit. Each block shows its value of greatest size,
// so that one entry among zeros is not lost.
func blocks(rows [][]float64, height, width int) [][]float64 {
	height, width = min(height, len(rows)), min(width, len(rows[0]))
	small := make([][]float64, height)
	for i := range small {
		small[i] = make([]float64, width)
	}
	for i, row := range rows {
		cells := small[((i+1)*height-1)/len(rows)] // rows are split as columns are
		for j := range cells {
			for _, v := range row[j*len(row)/width : (j+1)*len(row)/width] {
				if math.IsNaN(v) || math.Abs(v) > math.Abs(cells[j]) {
					cells[j] = v
				}
			}
		}
	}
	return small
}

// shade places a finite value in -1..1. Only zero gets 0, which is left blank.
func (m *matrix) shade(v float64) float64 {
	const faintest = 0.12
	var t float64
	switch {
	case v == 0:
		return 0
	case m.scale.lo >= 0:
		t = m.scale.fraction(v)
	case m.scale.hi <= 0:
		t = 1 - m.scale.fraction(v)
	default:
		t = math.Abs(v) / m.scale.hi
	}
	return math.Copysign(faintest+(1-faintest)*min(max(t, 0), 1), v)
}

func shadeInk(shade float64) ink { return signedInk(math.Round(shade*shades) / shades) }

// image has a pixel for each cell, and only the colours that it uses.
func (m *matrix) image() *image.Paletted {
	img := image.NewPaletted(image.Rect(0, 0, len(m.cells[0]), len(m.cells)), color.Palette{})
	index := map[ink]uint8{}
	for i, row := range m.cells {
		for j, v := range row {
			k := absentInk
			if finite(v) {
				k = shadeInk(m.shade(v))
			}
			if _, known := index[k]; !known {
				index[k] = uint8(len(img.Palette))
				if img.Palette = append(img.Palette, k.colour()); k == paper {
					img.Palette[index[k]] = color.Transparent // so that it has the page's theme
				}
			}
			img.SetColorIndex(j, i, index[k])
		}
	}
	return img
}
