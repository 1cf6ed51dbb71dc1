package plot

import (
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// baselineDrop is how far the baseline lies below the middle of a digit.
const baselineDrop = 0.35 * fontSize

// typeface has nearly the widths of Arial and Helvetica, so it measures for SVG too.
var typeface = sync.OnceValue(func() *sfnt.Font {
	f, err := sfnt.Parse(goregular.TTF)
	if err != nil {
		panic(err) // the font is part of the program
	}
	return f
})

func textWidth(text string) float64 {
	_, width := lettering(text)
	return width
}

// lettering is the outline of text, with y upwards from its baseline. Files get
// outlines, not text, because a PDF's standard fonts cannot hold Greek.
func lettering(text string) (outline [][]point, width float64) {
	const detail = 16 // outlines are rounded to 1/64 at this many times the size
	size := fixed.I(fontSize * detail)
	var buffer sfnt.Buffer
	for _, r := range text {
		upsideDown := r == '∇' // the typeface has only the delta
		if upsideDown {
			r = 'Δ'
		}
		place := func(p fixed.Point26_6) point {
			x, y := float64(p.X)/64/detail, -float64(p.Y)/64/detail
			if upsideDown {
				y = 2*baselineDrop - y
			}
			return point{width + x, y}
		}
		// A glyph that is missing or fails to load is drawn as a box or left blank.
		index, _ := typeface().GlyphIndex(&buffer, r)
		segments, _ := typeface().LoadGlyph(&buffer, index, size, nil)
		for _, s := range segments {
			switch last := len(outline) - 1; s.Op {
			case sfnt.SegmentOpMoveTo:
				outline = append(outline, []point{place(s.Args[0])})
			case sfnt.SegmentOpLineTo:
				outline[last] = append(outline[last], place(s.Args[0]))
			default: // TrueType's curves are quadratic
				outline[last] = appendCurve(outline[last], place(s.Args[0]), place(s.Args[1]))
			}
		}
		if advance, err := typeface().GlyphAdvance(&buffer, index, size, font.HintingNone); err == nil && index != 0 {
			width += float64(advance) / 64 / detail
		} else {
			width += fontSize
		}
	}
	return outline, width
}

// appendCurve continues a line along a quadratic curve, in steps too short to see.
func appendCurve(line []point, control, to point) []point {
	const steps = 4
	from := line[len(line)-1]
	for i := 1; i <= steps; i++ {
		t := float64(i) / steps
		a, b, c := (1-t)*(1-t), 2*t*(1-t), t*t
		line = append(line, point{a*from.x + b*control.x + c*to.x, a*from.y + b*control.y + c*to.y})
	}
	return line
}
