package plot

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math"
	"path/filepath"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// isPictureFile reports whether Encode can make a file of this name.
func isPictureFile(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".svg" || extension == ".png" || extension == ".pdf"
}

// Encode gives the chart as the contents of a file whose name ends in .svg, .png or .pdf.
func (c *Chart) Encode(path string) ([]byte, error) {
	if !isPictureFile(path) {
		return nil, &ir.Error{Message: fmt.Sprintf("cannot write a plot to %q", path), Help: "end the name in .svg, .png or .pdf"}
	}
	extension := strings.ToLower(filepath.Ext(path))
	if extension == ".svg" {
		return []byte(c.SVG()), nil
	}
	if extension == ".png" && c.pixels != nil {
		return encodePixels(c.pixels)
	}
	p := c.picture()
	newCanvas := newPNG
	if extension == ".pdf" {
		newCanvas = newPDF
	}
	canvas := newCanvas(p.width, p.height)
	p.draw(canvasSurface{canvas})
	var data bytes.Buffer
	err := canvas.encode(&data)
	return data.Bytes(), err
}

// pngScale makes a PNG sharp enough for a slide.
const pngScale = 2

// A canvasSurface draws with lines and polygons alone.
type canvasSurface struct{ canvas canvas }

func corners(b box) []point {
	return []point{{b.left, b.top}, {b.right(), b.top}, {b.right(), b.bottom()}, {b.left, b.bottom()}}
}

func (s canvasSurface) stroke(lines [][]point, p pen) {
	// The rasteriser slows with the square of a path's crossings, so a long line goes in pieces.
	const piece = 64
	for _, line := range lines {
		for start := 0; start+1 < len(line); start += piece {
			s.canvas.stroke(line[start:min(start+piece+1, len(line))], p)
		}
	}
}

func (s canvasSurface) mark(centres []point, diameter float64, k ink, square bool) {
	radius := diameter / 2
	for _, centre := range centres {
		if square {
			s.fill(box{centre.x - radius, centre.y - radius, diameter, diameter}, k)
			continue
		}
		var disc [16]point
		for i := range disc {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(disc)))
			disc[i] = point{centre.x + radius*cos, centre.y + radius*sin}
		}
		s.canvas.fill(k.colour(), disc[:])
	}
}

func (s canvasSurface) fill(b box, k ink) { s.canvas.fill(k.colour(), corners(b)) }

// image fills a box for each run of like cells, since a scaled image would blur.
// The boxes overlap a little, so no seam shows.
func (s canvasSurface) image(b box, img image.Image) {
	const overlap = 1
	columns, rows := img.Bounds().Dx(), img.Bounds().Dy()
	width, height := b.width/float64(columns), b.height/float64(rows)
	for y := range rows {
		for start, end := 0, 1; start < columns; end++ {
			if end < columns && img.At(end, y) == img.At(start, y) {
				continue
			}
			left, top := b.left+float64(start)*width, b.top+float64(y)*height
			run := box{left, top, min(float64(end-start)*width+overlap, b.right()-left), min(height+overlap, b.bottom()-top)}
			colour := img.At(start, y)
			if colour == color.Color(color.Transparent) {
				colour = paper.colour()
			}
			s.canvas.fill(colour, corners(run))
			start = end
		}
	}
}

func (s canvasSurface) text(at point, align float64, text string, k ink) {
	outline, width := lettering(text)
	for _, contour := range outline {
		for i, p := range contour {
			contour[i] = point{at.x - align*width + p.x, at.y + baselineDrop - p.y}
		}
	}
	s.canvas.fill(k.colour(), outline...)
}
