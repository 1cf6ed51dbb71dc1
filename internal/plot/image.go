package plot

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"

	"golang.org/x/image/draw"

	"github.com/adrepl/adrepl/ir"
)

// maxRaster is the most pixels along a side that a picture shows of an image.
const maxRaster = 512

// newImage shows rows of grey levels, or of red, green and blue, from 0 to 1.
func newImage(rows ir.Data) (*Chart, error) {
	if rows.Len() == 0 || rows.At(0).Len() == 0 {
		return nil, nothingToDraw(0, 0)
	}
	width, height := rows.At(0).Len(), rows.Len()
	c := &Chart{pixels: image.NewNRGBA(image.Rect(0, 0, width, height))}
	outside := 0
	for y, row := range rows.Rows {
		if row.Len() != width {
			return nil, &ir.Error{Message: fmt.Sprintf("image needs rows of one length, but row 0 has %d pixels and row %d has %d", width, y, row.Len())}
		}
		for x := range width {
			var levels [3]uint8
			for channel := range levels {
				level, err := channelOf(row.At(x), channel)
				if err != nil {
					err.Message = fmt.Sprintf("the pixel [%d][%d] %s", y, x, err.Message)
					return nil, err
				}
				if level < -0.5/255 || level > 1+0.5/255 {
					outside++
				}
				levels[channel] = uint8(math.Round(255 * min(max(level, 0), 1)))
			}
			c.pixels.SetNRGBA(x, y, color.NRGBA{levels[0], levels[1], levels[2], 0xff})
		}
	}
	if outside > 0 {
		c.note("values outside 0 to 1 are shown as 0 or 1")
	}
	c.raster = shrunk(c.pixels, maxRaster, maxRaster)
	c.x = axis{extent: extent{-0.5, float64(width) - 0.5}, whole: true}
	c.y = axis{extent: extent{-0.5, float64(height) - 0.5}, whole: true, reversed: true}
	return c, nil
}

func channelOf(pixel ir.Data, channel int) (float64, *ir.Error) {
	if pixel.Type.IsArray() {
		if pixel.Len() != 3 {
			return 0, &ir.Error{Message: "has " + count(pixel.Len(), "value"), Help: "give each pixel as [red, green, blue], or as one float for grey"}
		}
		pixel = pixel.At(channel)
	}
	if math.IsNaN(pixel.Float()) {
		return 0, &ir.Error{Message: "is NaN, which has no colour"}
	}
	return pixel.Float(), nil
}

// shrunk is img, or a smaller one of its proportions that fits.
func shrunk(img *image.NRGBA, width, height int) *image.NRGBA {
	if img.Rect.Dx() <= width && img.Rect.Dy() <= height {
		return img
	}
	return fitted(img, width, height, draw.BiLinear)
}

func fitted(img *image.NRGBA, width, height int, scaler draw.Scaler) *image.NRGBA {
	size := img.Rect.Size()
	scale := min(float64(width)/float64(size.X), float64(height)/float64(size.Y))
	scaled := image.NewNRGBA(image.Rect(0, 0, max(int(scale*float64(size.X)), 1), max(int(scale*float64(size.Y)), 1)))
	scaler.Scale(scaled, scaled.Rect, img, img.Rect, draw.Src, nil)
	return scaled
}

// rasterDots draws an image with more dots where it is brighter.
func rasterDots(img *image.NRGBA, columns int) *dotGrid {
	img = fitted(shrunk(img, 2*columns, 4*squareRows), 2*columns, 4*squareRows, draw.NearestNeighbor)
	size := img.Rect.Size()
	grid := newDotGrid((size.X+1)/2, (size.Y+3)/4)
	for y := range size.Y {
		for x := range size.X {
			pixel := img.NRGBAAt(x, y)
			if isDotted(float64(max(pixel.R, pixel.G, pixel.B))/255, x, y) {
				grid.dot(x, y, ink(pixel.R)<<16|ink(pixel.G)<<8|ink(pixel.B))
			}
		}
	}
	return grid
}

func encodePixels(img *image.NRGBA) ([]byte, error) {
	var data bytes.Buffer
	err := png.Encode(&data, img)
	return data.Bytes(), err
}
