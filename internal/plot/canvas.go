package plot

import (
	"image/color"
	"io"

	"codeberg.org/go-pdf/fpdf"
	"git.sr.ht/~sbinet/gg"
)

// A canvas is a PNG or a PDF in the making. Everything in a plot comes down to its two operations.
type canvas interface {
	stroke(line []point, p pen)
	// fill takes several polygons, so that a letter can have a hole.
	fill(colour color.Color, polygons ...[]point)
	encode(io.Writer) error
}

type pngCanvas struct{ *gg.Context }

func newPNG(width, height float64) canvas {
	c := pngCanvas{gg.NewContext(int(pngScale*width+0.5), int(pngScale*height+0.5))}
	c.SetColor(color.White)
	c.Clear()
	c.SetLineCapButt()
	return c
}

func (c pngCanvas) trace(line []point) {
	c.NewSubPath()
	for _, p := range line {
		c.LineTo(pngScale*p.x, pngScale*p.y)
	}
}

func (c pngCanvas) stroke(line []point, p pen) {
	var dashes []float64
	for _, length := range p.dashes {
		dashes = append(dashes, pngScale*length)
	}
	c.SetColor(p.ink.colour())
	c.SetLineWidth(pngScale * p.width)
	c.SetDash(dashes...)
	c.trace(line)
	c.Stroke()
}

func (c pngCanvas) fill(colour color.Color, polygons ...[]point) {
	c.SetColor(colour)
	for _, polygon := range polygons {
		c.trace(polygon)
	}
	c.Fill()
}

func (c pngCanvas) encode(w io.Writer) error { return c.EncodePNG(w) }

type pdfCanvas struct{ *fpdf.Fpdf }

func newPDF(width, height float64) canvas {
	c := pdfCanvas{fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width, Ht: height}})}
	c.AddPage()
	c.SetLineJoinStyle("round")
	return c
}

func (c pdfCanvas) trace(line []point) {
	c.MoveTo(line[0].x, line[0].y)
	for _, p := range line[1:] {
		c.LineTo(p.x, p.y)
	}
}

func channels(colour color.Color) (red, green, blue int) {
	r, g, b, _ := colour.RGBA()
	return int(r >> 8), int(g >> 8), int(b >> 8)
}

func (c pdfCanvas) stroke(line []point, p pen) {
	c.SetDrawColor(channels(p.ink.colour()))
	c.SetLineWidth(p.width)
	c.SetDashPattern(p.dashes, 0)
	c.trace(line)
	c.DrawPath("D")
}

func (c pdfCanvas) fill(colour color.Color, polygons ...[]point) {
	if len(polygons) == 0 {
		return
	}
	c.SetFillColor(channels(colour))
	for _, polygon := range polygons {
		c.trace(polygon)
	}
	c.DrawPath("F")
}

func (c pdfCanvas) encode(w io.Writer) error { return c.Output(w) }
