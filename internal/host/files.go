package host

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // the formats of read_image
	_ "image/png"
	"math"
	"strings"

	"github.com/adrepl/adrepl/internal/abandon"
	"github.com/adrepl/adrepl/internal/charset"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/ir"
)

// The largest files that are read. A character takes 8 bytes in memory, and a pixel about 200.
const (
	maxTableBytes  = 64 << 20
	maxTextBytes   = 16 << 20
	maxImageBytes  = 32 << 20
	maxImagePixels = 2048 * 2048
)

// read reads the file that the first argument names.
func (c call) read(limit int64) (path string, data []byte, err error) {
	path = c.Files.Locate(c.args[0].Text(), c.Span, c.Running)
	if data, err = c.Files.Read(path, limit); err != nil {
		return path, nil, c.Files.Error(c.Span, "read", path, err)
	}
	return path, data, nil
}

func (c call) write(path string, data []byte) error {
	if err := c.Files.Write(path, data); err != nil {
		return c.Files.Error(c.Span, "write", path, err)
	}
	return nil
}

func (c call) readText() ([]ir.Data, error) {
	path, data, err := c.read(maxTextBytes)
	if err != nil {
		return nil, err
	}
	text := charset.Decode(data)
	if strings.Contains(text, "\x00") {
		return nil, &ir.Error{Message: path + " is not a text file"}
	}
	return []ir.Data{format.StringData(text)}, nil
}

func (c call) writeText() ([]ir.Data, error) {
	return nil, c.write(c.args[0].Text(), []byte(c.args[1].Text()))
}

func (c call) arguments() ([]ir.Data, error) {
	args := ir.Data{Type: ir.Type{Kind: ir.I32, Rank: 2}}
	for _, arg := range c.World.Args {
		args.Rows = append(args.Rows, format.StringData(arg))
	}
	return []ir.Data{args}, nil
}

func (c call) readImage() ([]ir.Data, error) {
	path, data, err := c.read(maxImageBytes)
	if err != nil {
		return nil, err
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, &ir.Error{Message: path + " is not a PNG or JPEG image"}
	}
	if float64(size.Width)*float64(size.Height) > maxImagePixels {
		return nil, &ir.Error{
			Message: fmt.Sprintf("%s has %d × %d pixels, and read_image takes at most %s", path, size.Width, size.Height, format.Count(maxImagePixels)),
			Help:    "save a smaller copy",
		}
	}
	pixels, _, err := abandon.Run(c.Context, func() (ir.Data, error) {
		img, _, err := image.Decode(bytes.NewReader(data))
		if err != nil {
			return ir.Data{}, &ir.Error{Message: fmt.Sprintf("%s is damaged: %v", path, err)}
		}
		return pixelsOf(img), nil
	})
	return []ir.Data{pixels}, err
}

// pixelsOf shows white through whatever is transparent, as a page would.
func pixelsOf(img image.Image) ir.Data {
	bounds, all := img.Bounds(), ir.Data{Type: ir.Type{Kind: ir.F64, Rank: 3}}
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		row := ir.Data{Type: all.Type.At(1), Rows: make([]ir.Data, bounds.Dx())}
		for x := range row.Rows {
			p := color.RGBA64Model.Convert(img.At(bounds.Min.X+x, y)).(color.RGBA64)
			level := func(v uint16) uint64 { return math.Float64bits(float64(v+(math.MaxUint16-p.A)) / math.MaxUint16) }
			row.Rows[x] = ir.Data{Type: all.Type.At(2), Words: []uint64{level(p.R), level(p.G), level(p.B)}}
		}
		all.Rows = append(all.Rows, row)
	}
	return all
}
