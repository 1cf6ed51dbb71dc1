package plot

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"image/color"
	"io"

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

// A pdfCanvas is one page of paths. That takes little of the format, and a library
// for all of it would be a twentieth of the browser's download.
type pdfCanvas struct {
	width, height float64
	page          bytes.Buffer
}

func newPDF(width, height float64) canvas {
	c := &pdfCanvas{width: width, height: height}
	fmt.Fprintf(&c.page, "1 0 0 -1 0 %.2f cm 1 j\n", height) // y runs downwards, and joins are round
	return c
}

// paint sets a colour by one operator, and paints lines by another.
func (c *pdfCanvas) paint(colour color.Color, setColour, paint string, lines ...[]point) {
	r, g, b, _ := colour.RGBA()
	fmt.Fprintf(&c.page, "%.3f %.3f %.3f %s\n", float64(r)/0xffff, float64(g)/0xffff, float64(b)/0xffff, setColour)
	for _, line := range lines {
		operator := "m"
		for _, p := range line {
			fmt.Fprintf(&c.page, "%.2f %.2f %s ", p.x, p.y, operator)
			operator = "l"
		}
	}
	fmt.Fprintln(&c.page, paint)
}

func (c *pdfCanvas) stroke(line []point, p pen) {
	fmt.Fprintf(&c.page, "%.2f w %.2f 0 d\n", p.width, p.dashes)
	c.paint(p.ink.colour(), "RG", "S", line)
}

func (c *pdfCanvas) fill(colour color.Color, polygons ...[]point) {
	if len(polygons) > 0 {
		c.paint(colour, "rg", "f", polygons...)
	}
}

func (c *pdfCanvas) encode(w io.Writer) error {
	var packed, file, index bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_, _ = c.page.WriteTo(packer) // a buffer takes everything
	_ = packer.Close()
	objects := []string{
		"<< /Type /Catalog /Pages 2 0 R >>",
		"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
		fmt.Sprintf("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 %.2f %.2f] /Resources << >> /Contents 4 0 R >>", c.width, c.height),
		fmt.Sprintf("<< /Length %d /Filter /FlateDecode >>\nstream\n%s\nendstream", packed.Len(), &packed),
	}
	file.WriteString("%PDF-1.4\n")
	for i, object := range objects {
		fmt.Fprintf(&index, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(&file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	_, err := fmt.Fprintf(w, "%sxref\n0 %d\n0000000000 65535 f \n%strailer\n<< /Size %[2]d /Root 1 0 R >>\nstartxref\n%[4]d\n%%%%EOF\n",
		&file, len(objects)+1, &index, file.Len())
	return err
}
