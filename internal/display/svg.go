package display

import (
	"fmt"
	"strings"
)

// The grid of an SVG of text, in pixels.
const (
	svgFontSize   = 15
	svgCellWidth  = 9
	svgLineHeight = 20
	svgMargin     = 16
)

// SVG is the document's first figure. A document without one is drawn as a terminal shows it.
func (d Document) SVG() string {
	if figure := d.rawForm(func(r Raw) string { return r.SVG }); figure != "" {
		return figure
	}
	lines := layoutAll(d, terminal{width: FileWidth})
	width, height := linesWidth(lines)*svgCellWidth+2*svgMargin, len(lines)*svgLineHeight+2*svgMargin
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" style="%s" font-size="%d" xml:space="preserve">`,
		width, height, fixedFont, svgFontSize)
	svg.WriteString("\n" + `<rect width="100%" height="100%" fill="#ffffff"/>` + "\n")
	for row, line := range lines {
		fmt.Fprintf(&svg, `<text y="%d">`, svgMargin+row*svgLineHeight+svgFontSize)
		column := 0
		for _, span := range merged(line.Spans) {
			// Each word is placed, so that columns stay straight in any font.
			for word := range strings.SplitAfterSeq(span.Text, " ") {
				if strings.TrimSpace(word) != "" {
					writeSVGWord(&svg, word, span.Style, column)
				}
				column += Width(word)
			}
		}
		svg.WriteString("</text>\n")
	}
	return svg.String() + "</svg>\n"
}

func writeSVGWord(svg *strings.Builder, word string, style Style, column int) {
	if style == drawn {
		style = Plain
	}
	weight := ""
	if looks[style].bold {
		weight = ` font-weight="bold"`
	}
	fmt.Fprintf(svg, `<tspan x="%d" fill="%s"%s>%s</tspan>`, svgMargin+column*svgCellWidth, style.Colour(), weight, Escape(word))
}
