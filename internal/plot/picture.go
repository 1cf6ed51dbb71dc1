package plot

import (
	"image"
	"math"
)

// Sizes of a picture, in CSS pixels.
const (
	fontSize   = 13
	lineHeight = 18
	margin     = 12
	plotWidth  = 500
	plotHeight = 280
	plotSquare = 380
	sampleSize = 26 // of a line in the legend
)

// A surface is what a picture is drawn on. Its points are in pixels, from the top left.
type surface interface {
	stroke(lines [][]point, p pen)
	mark(centres []point, diameter float64, k ink, square bool)
	fill(b box, k ink)
	image(b box, img image.Image)
	// text is centred vertically on at. Horizontally, align 0 starts there, 0.5 is centred and 1 ends there.
	text(at point, align float64, text string, k ink)
}

type pen struct {
	ink    ink
	width  float64
	dashes []float64
}

type box struct{ left, top, width, height float64 }

func (b box) right() float64  { return b.left + b.width }
func (b box) bottom() float64 { return b.top + b.height }

// at turns a point of the unit square into pixels.
func (b box) at(p point) point { return point{b.left + p.x*b.width, b.bottom() - p.y*b.height} }

func (b box) all(points []point) []point {
	pixels := make([]point, len(points))
	for i, p := range points {
		pixels[i] = b.at(p)
	}
	return pixels
}

func (b box) outline() [][]point {
	return [][]point{b.all([]point{{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}})}
}

// A picture is a chart with a place for each of its parts. The legend stands
// above the data and the colour key beside it, so that neither hides any.
type picture struct {
	*Chart
	width, height  float64
	area           box
	xTicks, yTicks []tick
	legendAt       []point
}

func (c *Chart) picture() *picture {
	p := &picture{Chart: c, area: box{width: plotWidth, height: plotHeight}}
	if m := c.matrix; m != nil {
		cell := min(plotSquare/float64(m.rows), plotWidth/float64(m.columns), 56)
		p.area = box{width: max(cell*float64(m.columns), 56), height: max(cell*float64(m.rows), 56)}
	} else if c.raster != nil {
		size := c.raster.Rect.Size()
		pixel := min(plotSquare/float64(size.Y), plotWidth/float64(size.X))
		p.area = box{width: max(pixel*float64(size.X), 56), height: max(pixel*float64(size.Y), 56)}
	} else if len(c.key) > 0 {
		p.area = box{width: plotSquare, height: plotSquare}
	}
	p.yTicks = c.y.ticks(int(p.area.height/36) + 1)
	for n := int(p.area.width/52) + 1; ; n-- {
		p.xTicks = c.x.ticks(n)
		if n <= 2 || (widestTick(p.xTicks)+10)*float64(len(p.xTicks)) < p.area.width {
			break
		}
	}
	overhang := widestTick(p.xTicks) / 2
	p.area.left = margin + max(widestTick(p.yTicks)+7, overhang)
	p.width = p.area.right() + overhang + margin
	for _, s := range c.key {
		p.width = max(p.width, p.area.right()+34+textWidth(s.label)+margin)
	}
	for _, text := range append([]string{c.title, c.xLabel, c.yLabel}, c.notes...) {
		p.width = max(p.width, p.area.left+textWidth(text)+margin)
	}

	y := float64(margin)
	if c.title != "" {
		y += lineHeight + 2
	}
	x := p.area.left
	for _, l := range c.legend() {
		size := sampleSize + 6 + textWidth(l.name)
		if x > p.area.left && x+size > p.area.right() {
			x, y = p.area.left, y+lineHeight
		}
		p.legendAt = append(p.legendAt, point{x, y + lineHeight/2})
		p.width = max(p.width, x+size+margin)
		x += size + 18
	}
	if len(p.legendAt) > 0 {
		y += lineHeight + 4
	}
	if c.yLabel != "" {
		y += lineHeight + 4
	}
	p.area.top = y
	below := 1 + len(c.notes)
	if c.xLabel != "" {
		below++
	}
	p.width, p.height = math.Ceil(p.width), math.Ceil(p.area.bottom()+4+float64(below)*lineHeight+margin/2)
	return p
}

func widestTick(ticks []tick) float64 {
	widest := 0.0
	for _, t := range ticks {
		widest = max(widest, textWidth(t.label))
	}
	return widest
}

func (p *picture) draw(s surface) {
	s.fill(box{0, 0, p.width, p.height}, paper)
	p.drawAxes(s)
	if p.matrix != nil {
		p.drawMatrix(s)
	}
	if p.raster != nil {
		s.image(p.area, p.raster)
	}
	for i, l := range p.layers {
		for _, bar := range l.bars {
			from, to := p.area.at(bar[0]), p.area.at(bar[1])
			s.fill(box{from.x, to.y, to.x - from.x, from.y - to.y}, blend(0.6, paper, l.ink))
		}
		for step, cells := range l.crowds {
			s.mark(p.area.all(cells), crowdCell+0.6, l.crowdInk(step), true)
		}
		lines := make([][]point, len(l.lines))
		for j, line := range l.lines {
			lines[j] = p.area.all(line)
		}
		s.stroke(lines, l.pen())
		s.mark(p.area.all(l.marks), l.markSize(), l.ink, p.hasSquareMarks(i))
	}
	s.stroke(p.area.outline(), pen{ink: frameInk, width: 1})
	p.drawLegend(s)
	p.drawKey(s)
	p.drawCaptions(s)
}

// hasSquareMarks alternates the shape of marks, so that colour is not all that tells series apart.
func (p *picture) hasSquareMarks(layer int) bool { return len(p.key) == 0 && layer%2 == 1 }

func (l *layer) pen() pen {
	if l.fine {
		return pen{ink: l.ink, width: 1.1}
	}
	dashes := [][]float64{nil, {8, 4}, {2, 3}, {10, 3, 2, 3}}
	return pen{l.ink, 2, dashes[l.dash%len(dashes)]}
}

func (l *layer) crowdInk(step int) ink {
	return blend(float64(step)/float64(len(l.crowds)-1), blend(0.4, paper, l.ink), l.ink, blend(0.5, l.ink, black))
}

func (l *layer) markSize() float64 {
	switch {
	case len(l.marks) > 1000:
		return 3
	case len(l.marks) > 200 || len(l.lines) > 0:
		return 4.5
	}
	return 6
}

func (p *picture) drawAxes(s surface) {
	var grid, marks [][]point
	for _, t := range p.xTicks {
		at := p.area.at(point{t.at, 0})
		grid, marks = append(grid, []point{at, {at.x, p.area.top}}), append(marks, []point{at, {at.x, at.y + 4}})
		s.text(point{at.x, at.y + 4 + lineHeight/2}, 0.5, t.label, textInk)
	}
	for _, t := range p.yTicks {
		at := p.area.at(point{0, t.at})
		grid, marks = append(grid, []point{at, {p.area.right(), at.y}}), append(marks, []point{at, {at.x - 4, at.y}})
		s.text(point{at.x - 7, at.y}, 1, t.label, textInk)
	}
	if len(p.key) == 0 && p.raster == nil {
		s.stroke(grid, pen{ink: gridInk, width: 1})
	}
	s.stroke(marks, pen{ink: frameInk, width: 1})
}

// drawMatrix draws the cells, with rules between them and numbers in them where there is room.
func (p *picture) drawMatrix(s surface) {
	m := p.matrix
	s.image(p.area, m.image())
	width, height := p.area.width/float64(m.columns), p.area.height/float64(m.rows)
	if min(width, height) < 12 {
		return
	}
	var rules [][]point
	for i := 1; i < m.rows; i++ {
		y := float64(i) / float64(m.rows)
		rules = append(rules, p.area.all([]point{{0, y}, {1, y}}))
	}
	for j := 1; j < m.columns; j++ {
		x := float64(j) / float64(m.columns)
		rules = append(rules, p.area.all([]point{{x, 0}, {x, 1}}))
	}
	s.stroke(rules, pen{ink: gridInk, width: 1})
	for _, row := range m.cells {
		for _, v := range row {
			if height < lineHeight || textWidth(m.label(v))+4 > width {
				return
			}
		}
	}
	for i, row := range m.cells {
		for j, v := range row {
			k := black
			if !finite(v) || math.Abs(m.shade(v)) > 0.65 {
				k = onDarkInk
			}
			if v != 0 {
				s.text(point{p.area.left + (float64(j)+0.5)*width, p.area.top + (float64(i)+0.5)*height}, 0.5, m.label(v), k)
			}
		}
	}
}

func (p *picture) drawLegend(s surface) {
	places := p.legendAt
	for i, l := range p.layers {
		if l.name == "" {
			continue
		}
		at, end := places[0], point{places[0].x + sampleSize, places[0].y}
		places = places[1:]
		switch {
		case l.arrows:
			s.stroke([][]point{{at, end, {end.x - 5, end.y - 2}, {end.x - 5, end.y + 2}, end}}, l.pen())
		case len(l.lines) > 0:
			s.stroke([][]point{{at, end}}, l.pen())
		}
		if len(l.marks)+len(l.crowds) > 0 {
			s.mark([]point{between(at, end, 0.5)}, 6, l.ink, p.hasSquareMarks(i))
		}
		s.text(point{end.x + 6, end.y}, 0, l.name, textInk)
	}
}

func (p *picture) drawKey(s surface) {
	if len(p.key) == 0 {
		return
	}
	bar := box{p.area.right() + 14, p.area.top, 14, p.area.height}
	step := bar.height / float64(len(p.key))
	for i, swatch := range p.key {
		// Each swatch is drawn over the rest of the one before, so no seam shows.
		s.fill(box{bar.left, bar.top, bar.width, bar.height - float64(i)*step}, swatch.ink)
		if swatch.label != "" {
			s.text(point{bar.right() + 6, bar.bottom() - (float64(i)+0.5)*step}, 0, swatch.label, textInk)
		}
	}
	s.stroke(bar.outline(), pen{ink: frameInk, width: 1})
}

func (p *picture) drawCaptions(s surface) {
	caption := func(at point, align float64, text string, k ink) {
		if text != "" {
			s.text(at, align, text, k)
		}
	}
	caption(point{p.area.left, margin + lineHeight/2}, 0, p.title, textInk)
	caption(point{margin, p.area.top - 5 - lineHeight/2}, 0, p.yLabel, textInk)
	y := p.area.bottom() + 4 + 1.5*lineHeight
	if p.xLabel != "" {
		caption(point{p.area.left + p.area.width/2, y}, 0.5, p.xLabel, textInk)
		y += lineHeight
	}
	for i, note := range p.notes {
		caption(point{p.area.left, y + float64(i)*lineHeight}, 0, note, frameInk)
	}
}
