package plot

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/png"
	"math"
	"strconv"
	"strings"
)

// SVG draws the chart as an SVG document. It has a background of its own, so it reads on any page.
func (c *Chart) SVG() string { return c.svg("") }

func (c *Chart) svg(style string) string {
	p := c.picture()
	s := &svgSurface{}
	s.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%g" height="%g" viewBox="0 0 %[1]g %[2]g" `+
		`font-family="Liberation Sans,Arial,Helvetica,sans-serif" font-size="%d" fill="%s" stroke-linejoin="round">`,
		p.width, p.height, fontSize, textInk.hex())
	s.WriteString(style)
	p.draw(s)
	s.printf("</svg>")
	return s.String()
}

// HTML is the SVG as an <img>, the one form that an untrusted notebook still shows.
func (c *Chart) HTML() string {
	var names []string
	for _, l := range c.legend() {
		names = append(names, l.name)
	}
	alt := strings.TrimSuffix("plot: "+cmp.Or(c.title, strings.Join(names, ", ")), ": ")
	return fmt.Sprintf(`<img alt="%s" style="max-width:100%%;border-radius:4px" src="data:image/svg+xml;base64,%s">`,
		html.EscapeString(alt), base64.StdEncoding.EncodeToString([]byte(c.svg(themeStyle()))))
}

// themeStyle follows the page: an image cannot inherit colours, but it is told the colour scheme of its <img>.
func themeStyle() string {
	rules := "svg{fill:" + darkTextInk.hex() + "}"
	for _, inks := range darkTheme {
		rules += fmt.Sprintf(`[fill="%[1]s"]{fill:%[2]s}[stroke="%[1]s"]{stroke:%[2]s}`, inks[0].hex(), inks[1].hex())
	}
	return "<style>@media(prefers-color-scheme:dark){" + rules + "}</style>\n"
}

// An svgSurface writes a path for a whole layer, in short relative steps. Notebooks
// carry their plots, and gonum's own SVG is several times as large.
type svgSurface struct{ strings.Builder }

func (s *svgSurface) printf(format string, args ...any) {
	s.WriteString(fmt.Sprintf(format, args...) + "\n")
}

func (s *svgSurface) stroke(lines [][]point, p pen) {
	if len(lines) == 0 {
		return
	}
	var path []byte
	for _, line := range lines {
		from := line[0].snapped()
		path = append(appendPair(append(path, 'M'), from), 'l')
		for _, to := range line[1:] {
			to = to.snapped()
			path = appendPair(path, point{to.x - from.x, to.y - from.y})
			from = to
		}
	}
	dashes := ""
	if p.dashes != nil {
		dashes = ` stroke-dasharray="` + strings.Trim(fmt.Sprint(p.dashes), "[]") + `"`
	}
	s.printf(`<path fill="none" stroke="%s" stroke-width="%g"%s d="%s"/>`, p.ink.hex(), p.width, dashes, path)
}

// mark draws each mark as the cap of a line of no length.
func (s *svgSurface) mark(centres []point, diameter float64, k ink, square bool) {
	if len(centres) == 0 {
		return
	}
	var path []byte
	for _, centre := range centres {
		path = append(appendPair(append(path, 'M'), centre), "h.01"...)
	}
	shape := "round"
	if square {
		shape = "square"
	}
	s.printf(`<path stroke="%s" stroke-width="%g" stroke-linecap="%s" d="%s"/>`, k.hex(), diameter, shape, path)
}

func (s *svgSurface) fill(b box, k ink) { s.printf(`<rect %s fill="%s"/>`, b.attributes(), k.hex()) }

func (s *svgSurface) image(b box, img image.Image) {
	var data bytes.Buffer
	if err := png.Encode(&data, img); err != nil {
		panic(err) // only an empty image or a failed write could cause it
	}
	s.printf(`<image %s preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated" href="data:image/png;base64,%s"/>`,
		b.attributes(), base64.StdEncoding.EncodeToString(data.Bytes()))
}

func (s *svgSurface) text(at point, align float64, text string, k ink) {
	attributes := [...]string{"", ` text-anchor="middle"`, ` text-anchor="end"`}[int(2*align)]
	if width := textWidth(text); width > 3*fontSize { // in a wider typeface it would run off the picture
		attributes += ` textLength="` + pixels(width) + `" lengthAdjust="spacingAndGlyphs"`
	}
	if k != textInk {
		attributes += ` fill="` + k.hex() + `"`
	}
	s.printf(`<text x="%s" y="%s"%s>%s</text>`, pixels(at.x), pixels(at.y+baselineDrop), attributes, html.EscapeString(text))
}

func (b box) attributes() string {
	return fmt.Sprintf(`x="%s" y="%s" width="%s" height="%s"`, pixels(b.left), pixels(b.top), pixels(b.width), pixels(b.height))
}

// snapped rounds to the precision that is written, so that relative steps do not drift.
func (p point) snapped() point { return point{math.Round(p.x*10) / 10, math.Round(p.y*10) / 10} }

func pixels(v float64) string { return strconv.FormatFloat(math.Round(v*10)/10+0, 'f', -1, 64) }

func appendPair(path []byte, p point) []byte {
	for _, v := range []float64{p.x, p.y} {
		text := pixels(v)
		if last := path[len(path)-1]; last != 'M' && last != 'l' && text[0] != '-' {
			path = append(path, ' ')
		}
		path = append(path, text...)
	}
	return path
}
