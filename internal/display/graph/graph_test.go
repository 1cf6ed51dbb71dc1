package graph

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/adrepl/adrepl/internal/display"
)

func TestNothingOverlapsOrLeavesThePicture(t *testing.T) {
	text := rapid.StringMatching(`[a-z]{0,20}`)
	rapid.Check(t, func(t *rapid.T) {
		var g Graph
		for i := range rapid.IntRange(1, 20).Draw(t, "nodes") {
			node := Node{Lines: []display.Span{display.Plain.Of(text.Draw(t, "title"))}}
			for range min(i, rapid.IntRange(0, 3).Draw(t, "edges")) {
				node.Edges = append(node.Edges, Edge{rapid.IntRange(0, i-1).Draw(t, "from"), text.Draw(t, "label")})
			}
			g = append(g, node)
		}
		l := g.layout()
		boxes := slices.Concat(l.layers...)
		for i, a := range boxes {
			if a.x < a.width/2 || a.x+a.width/2 > l.width || a.y+a.height/2 > l.height {
				t.Fatalf("%+v is outside", a)
			}
			for _, b := range boxes[:i] {
				if 2*math.Abs(a.x-b.x) <= a.width+b.width && 2*math.Abs(a.y-b.y) <= a.height+b.height {
					t.Fatalf("%+v overlaps %+v", a, b)
				}
			}
		}
	})
}

func TestTextStaysText(t *testing.T) {
	const hostile = `"><script>\N&`
	g := Graph{{}, {Lines: []display.Span{display.Plain.Of(hostile)}, Tooltip: hostile, Edges: []Edge{{0, hostile}}}}
	var svg struct {
		Label []string `xml:"text"`
		Lines []string `xml:"g>text"`
	}
	if err := xml.Unmarshal([]byte(g.SVG(false)), &svg); err != nil || !slices.Equal(append(svg.Label, svg.Lines...), []string{hostile, hostile}) {
		t.Errorf("the SVG reads back as %q, %v", svg, err)
	}
	if n := strings.Count(g.DOT(), `label="\"><script>\\N&amp;"`); n != 2 {
		t.Errorf("the DOT is\n%s", g.DOT())
	}
}

func TestLanesFollowEachValueToItsLastUse(t *testing.T) {
	from := func(sources ...int) (n Node) {
		for _, source := range sources {
			n.Edges = append(n.Edges, Edge{From: source})
		}
		return n
	}
	got, _ := Graph{from(), from(), from(0), from(0, 1), from(2, 3), from(1), from(4, 5)}.Lanes()
	want := []string{"●      ", "│ ●    ", "├─│─●  ", "●─┤ │  ", "●─│─╯  ", "│ ●    ", "●─╯    "}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}
