package plot

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"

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
	width, height := vg.Length(p.width), vg.Length(p.height)
	var canvas vg.CanvasWriterTo
	if extension == ".pdf" {
		canvas = vgpdf.New(width, height)
	} else {
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(72*pngScale))}
	}
	p.draw(canvasSurface{canvas, p.height})
	var data bytes.Buffer
	_, err := canvas.WriteTo(&data)
	return data.Bytes(), err
}

// pngScale makes a PNG sharp enough for a slide.
const pngScale = 2

// A canvasSurface draws on one of gonum's canvases, whose y runs upwards.
type canvasSurface struct {
	canvas vg.Canvas
	height float64
}

func (s canvasSurface) point(p point) vg.Point {
	return vg.Point{X: vg.Length(p.x), Y: vg.Length(s.height - p.y)}
}

func (s canvasSurface) rectangle(b box) vg.Rectangle {
	return vg.Rectangle{Min: s.point(b.at(point{0, 0})), Max: s.point(b.at(point{1, 1}))}
}

func (s canvasSurface) stroke(lines [][]point, p pen) {
	var dashes []vg.Length
	for _, length := range p.dashes {
		dashes = append(dashes, vg.Length(length))
	}
	s.canvas.SetColor(p.ink.colour())
	s.canvas.SetLineWidth(vg.Length(p.width))
	s.canvas.SetLineDash(dashes, 0)
	// The rasteriser slows with the square of a path's crossings, so a long line goes in pieces.
	const piece = 64
	for _, line := range lines {
		for start := 0; start+1 < len(line); start += piece {
			var path vg.Path
			path.Move(s.point(line[start]))
			for _, to := range line[start+1 : min(start+piece+1, len(line))] {
				path.Line(s.point(to))
			}
			s.canvas.Stroke(path)
		}
	}
}

func (s canvasSurface) mark(centres []point, diameter float64, k ink, square bool) {
	s.canvas.SetColor(k.colour())
	radius := diameter / 2
	for _, centre := range centres {
		if square {
			s.fill(box{centre.x - radius, centre.y - radius, diameter, diameter}, k)
			continue
		}
		const corners = 16 // gonum's PDF arcs leave stray dots
		var path vg.Path
		path.Move(s.point(point{centre.x + radius, centre.y}))
		for i := range corners {
			sin, cos := math.Sincos(2 * math.Pi * float64(i+1) / corners)
			path.Line(s.point(point{centre.x + radius*cos, centre.y + radius*sin}))
		}
		s.canvas.Fill(path)
	}
}

func (s canvasSurface) fill(b box, k ink) {
	s.canvas.SetColor(k.colour())
	s.canvas.Fill(s.rectangle(b).Path())
}

// image fills a box for each run of like cells, since gonum's PNG would blur an
// image and its PDF turn it over. The boxes overlap a little, so no seam shows.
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
			if s.canvas.SetColor(img.At(start, y)); img.At(start, y) == color.Color(color.Transparent) {
				s.canvas.SetColor(paper.colour())
			}
			s.canvas.Fill(s.rectangle(run).Path())
			start = end
		}
	}
}

func (s canvasSurface) text(at point, align float64, text string, k ink) {
	outline, width := lettering(text)
	s.canvas.Push()
	defer s.canvas.Pop()
	s.canvas.Translate(s.point(point{at.x - align*width, at.y + baselineDrop}))
	s.canvas.SetColor(k.colour())
	s.canvas.Fill(outline)
}
