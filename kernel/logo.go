package kernel

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"

	"golang.org/x/image/vector"
)

const logoSide = 64

type polygon struct {
	colour  color.RGBA
	corners [][2]float32
}

// logo is a nabla: down one side in blue for the forward sweep, and back in orange for the reverse.
func logo() []polygon {
	return []polygon{
		{color.RGBA{0x1f, 0x8a, 0xd0, 0xff}, [][2]float32{{2, 6}, {17, 6}, {39.5, 47}, {32, 61}}},
		{color.RGBA{0xe6, 0x7e, 0x00, 0xff}, [][2]float32{{20, 6}, {62, 6}, {41, 44.3}, {37.3, 37.5}, {50.4, 13}, {23.8, 13}}},
	}
}

func logoPNG(side int) ([]byte, error) {
	img := image.NewRGBA(image.Rect(0, 0, side, side))
	scale := float32(side) / logoSide
	for _, p := range logo() {
		r := vector.NewRasterizer(side, side)
		r.MoveTo(p.corners[0][0]*scale, p.corners[0][1]*scale)
		for _, corner := range p.corners[1:] {
			r.LineTo(corner[0]*scale, corner[1]*scale)
		}
		r.ClosePath()
		r.Draw(img, img.Bounds(), image.NewUniform(p.colour), image.Point{})
	}
	var data bytes.Buffer
	err := png.Encode(&data, img)
	return data.Bytes(), err
}

func logoSVG() []byte {
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%[1]d" viewBox="0 0 %[1]d %[1]d">`, logoSide)
	for _, p := range logo() {
		svg = fmt.Appendf(svg, `<polygon fill="#%02x%02x%02x" points="`, p.colour.R, p.colour.G, p.colour.B)
		for _, corner := range p.corners {
			svg = fmt.Appendf(svg, "%g,%g ", corner[0], corner[1])
		}
		svg = append(svg, `"/>`...)
	}
	return append(svg, "</svg>\n"...)
}
