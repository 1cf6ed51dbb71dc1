package graph

import (
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
)

const (
	edgeColour  = "#8a8a8a"
	arrowLength = 7
)

// SVG draws the graph from top to bottom. For a file it has colours and a background
// of its own; otherwise it takes those of the page, as display.Figure says.
func (g Graph) SVG(forFile bool) string {
	l := g.layout()
	svg := canvas{forFile: forFile}
	svg.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0[1]f" height="%.0[2]f" viewBox="0 0 %.0[1]f %.0[2]f"`, l.width, l.height)
	svg.printf(` font-family="Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="%d" text-anchor="middle">`, fontSize)
	if forFile {
		svg.WriteString("\n" + `<rect width="100%" height="100%" fill="#ffffff"/>` + "\n")
	}
	for _, r := range l.routes {
		r.draw(&svg)
	}
	for i, node := range g {
		node.draw(&svg, l.nodes[i])
	}
	return svg.String() + "</svg>\n"
}

type canvas struct {
	strings.Builder
	forFile bool
}

// paint is the attribute that gives a part the colour of a style.
func (c *canvas) paint(part string, style display.Style) string {
	if c.forFile {
		return fmt.Sprintf(`%s="%s"`, part, style.Colour())
	}
	return fmt.Sprintf(`%s="currentColor" class="%s"`, part, style.Class())
}

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(&c.Builder, format, args...) }

func (r route) draw(svg *canvas) {
	first, last, label := r.boxes[0], r.boxes[len(r.boxes)-1], r.boxes[len(r.boxes)-2]
	x, y := first.port(first.below, r.boxes[1]), first.y+first.height/2
	svg.printf(`<path fill="none" stroke="%s" stroke-width="1.3" d="M%.1f %.1f`, edgeColour, x, y)
	for _, b := range r.boxes[1:] {
		toX, toY := b.x, b.y-b.height/2
		if b == last {
			toX, toY = last.port(last.above, label), toY-arrowLength
		}
		svg.printf("C%.1f %.1[2]f %.1[3]f %.1[2]f %.1[3]f %.1[4]f", x, (y+toY)/2, toX, toY)
		if x, y = toX, toY; b != last {
			y += b.height
			if b == label && r.label != "" { // the line leaves a gap for its label
				svg.printf("V%.1fM%.1f %.1f", b.y-lineHeight/2, x, b.y+lineHeight/2)
			}
			svg.printf("V%.1f", y)
		}
	}
	svg.printf(`"/><path fill="%s" d="M%.1f %.1fh8l-4 %dz"/>`+"\n", edgeColour, x-4, y, arrowLength)
	if r.label != "" {
		drawText(svg, label.x, label.y, display.Plain.Of(r.label))
	}
}

func (n Node) draw(svg *canvas, b *box) {
	const grey = `fill="` + edgeColour + `" fill-opacity="0.1" `
	look := [...]string{
		Operation: grey + `stroke="` + edgeColour + `"`,
		Input:     `fill="#2b88dc" fill-opacity="0.14" ` + svg.paint("stroke", display.Primal),
		Output:    grey + `stroke-width="2" ` + svg.paint("stroke", display.Plain),
		Group:     grey + `stroke-width="3" stroke-opacity="0.5" stroke="` + edgeColour + `"`,
		Gap:       `fill="none" stroke-dasharray="5 4" stroke="` + edgeColour + `"`,
	}[n.Kind]
	place := ""
	if !svg.forFile {
		place = display.PlaceAttributes(n.At)
	}
	svg.printf(`<g%s><title>%s</title><rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="7" %s/>`+"\n",
		place, display.Escape(n.Tooltip), b.x-b.width/2, b.y-b.height/2, b.width, b.height, look)
	for i, line := range n.Lines {
		drawText(svg, b.x, b.y+(float64(i)-float64(len(n.Lines)-1)/2)*lineHeight, line)
	}
	svg.WriteString("</g>\n")
}

// drawText centres a span on x, y.
func drawText(svg *canvas, x, y float64, span display.Span) {
	weight := ""
	if span.Style == display.Strong || span.Style == display.OutOfScope {
		weight = ` font-weight="bold"`
	}
	svg.printf(`<text x="%.1f" y="%.1f" %s%s>%s</text>`+"\n", x, y+fontSize*0.35, svg.paint("fill", span.Style), weight, display.Escape(span.Text))
}
