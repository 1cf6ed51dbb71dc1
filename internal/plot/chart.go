package plot

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/adrepl/adrepl/ir"
)

const (
	maxSeries    = 64 // in one chart
	maxNameRunes = 60 // a longer name or title is cut short
)

// A Chart is a figure that is ready to draw.
type Chart struct {
	title, xLabel, yLabel string
	x, y                  axis
	layers                []layer
	matrix                *matrix      // of a heatmap
	pixels, raster        *image.NRGBA // of an image: whole, and small enough to show
	key                   []swatch     // what the colours of a heatmap or of level curves mean, lowest first
	notes                 []string     // what was left out
}

// A point lies in the unit square, whose corners are the ends of the axes.
type point struct{ x, y float64 }

// A layer is lines and marks in one ink. One with a name is in the legend.
type layer struct {
	name   string
	ink    ink
	dash   int // 0 is solid; tells series apart where colour cannot
	fine   bool
	lines  [][]point
	marks  []point
	crowds [][]point  // in place of too many marks: cells of a grid, from the emptiest to the fullest
	bars   [][2]point // opposite corners
	arrows bool       // each line is a tail, a tip and a head
}

// A swatch is one step of a colour key. Not all have a label.
type swatch struct {
	ink   ink
	label string
}

// New lays out a figure. Its errors are *ir.Error, without a span.
func New(f Figure) (*Chart, error) { return layOut(context.Background(), f) }

func layOut(ctx context.Context, f Figure) (*Chart, error) {
	if len(f.Series) > maxSeries {
		return nil, &ir.Error{
			Message: fmt.Sprintf("a plot can show %d series, but this has %d", maxSeries, len(f.Series)),
			Help:    "draw a matrix with heatmap",
		}
	}
	c := &Chart{title: clean(f.Title), xLabel: clean(f.XLabel), yLabel: clean(f.YLabel)}
	c.x.log, c.y.log = f.LogX, f.LogY
	xs, ys := emptyExtent(), emptyExtent()
	points, nonPositive, infinite, absent := 0, 0, 0, 0
	for _, s := range f.Series {
		if s.X != nil && len(s.X) != len(s.Y) {
			return nil, &ir.Error{
				Message: fmt.Sprintf("cannot plot %d x values against %d y values", len(s.X), len(s.Y)),
				Help:    "give one y for each x",
			}
		}
		points += len(s.Y)
		for i, y := range s.Y {
			if i%batch == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			// The axis spans every x, or a run that ended in NaN would look complete.
			x := s.x(i, f.LogX)
			if finite(x) && (x > 0 || !f.LogX) {
				xs.add(x)
			}
			switch {
			case math.IsNaN(x) || math.IsNaN(y):
				if !s.sampled { // a function is just not defined there
					absent++
				}
			case math.IsInf(x, 0) || math.IsInf(y, 0):
				infinite++
			case f.LogX && x <= 0 || f.LogY && y <= 0:
				nonPositive++
			default:
				ys.add(y)
			}
		}
	}
	if ys.isEmpty() {
		return nil, nothingToDraw(points, nonPositive)
	}
	if absent > 0 {
		c.note("left out: %s", count(absent, "NaN"))
	}
	if infinite > 0 {
		c.note("left out: %s", count(infinite, "infinite value"))
	}
	if nonPositive > 0 {
		c.note("left out: %s of zero or less, which a log axis cannot show", count(nonPositive, "value"))
	}
	if body, ok := withoutPoles(f, ys); ok {
		c.note("cut off: the values run from %s to %s", number(ys.lo, 3), number(ys.hi, 3))
		ys = body
	}
	xMargin := 0.0
	if slices.ContainsFunc(f.Series, func(s Series) bool { return s.Style != Line }) {
		xMargin = 0.03
	}
	c.x, c.y = newAxis(xs, f.LogX, xMargin), newAxis(ys, f.LogY, 0.04)
	c.x.whole = !slices.ContainsFunc(f.Series, func(s Series) bool { return s.X != nil })
	joined := 0
	for i, s := range f.Series {
		l := c.trace(ctx, s)
		l.ink = seriesInk(i)
		if s.Style != Points {
			l.dash = joined
			joined++
		}
		c.layers = append(c.layers, l)
	}
	return c, ctx.Err()
}

func nothingToDraw(points, nonPositive int) *ir.Error {
	switch {
	case points == 0:
		return &ir.Error{Message: "nothing to plot: the data is empty"}
	case nonPositive > 0:
		return &ir.Error{
			Message: "nothing to plot: a log axis shows only values above zero",
			Help:    "use plot, or take abs of the values",
		}
	}
	return &ir.Error{Message: "nothing to plot: every point is NaN or infinite"}
}

func (s *Series) x(i int, log bool) float64 {
	switch {
	case s.X != nil:
		return s.X[i]
	case log:
		return float64(i + 1)
	}
	return float64(i)
}

// withoutPoles gives the range to show if a few samples beside a pole, as of
// tan, would squash all the others flat. A narrow peak on level ground is no pole.
func withoutPoles(f Figure, all extent) (extent, bool) {
	if f.LogY || !slices.ContainsFunc(f.Series, func(s Series) bool { return s.sampled }) {
		return all, false
	}
	body := emptyExtent()
	for _, s := range f.Series {
		if !s.sampled {
			for _, y := range s.Y {
				if finite(y) {
					body.add(y)
				}
			}
			continue
		}
		ys := sortedFinite(s.Y)
		if len(ys) == 0 {
			continue
		}
		at := func(q float64) float64 { return ys[int(q*float64(len(ys)-1))] }
		lo, hi := at(0), at(1)
		most, middle := at(0.97)-at(0.03), at(0.75)-at(0.25)
		if hi-lo > 8*most && middle > most/200 {
			lo, hi = max(lo, at(0.03)-most/4), min(hi, at(0.97)+most/4)
		}
		body.add(lo)
		body.add(hi)
	}
	return body, body.lo > all.lo || body.hi < all.hi
}

func sortedFinite(values []float64) []float64 {
	kept := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !finite(v) })
	slices.Sort(kept)
	return kept
}

// legend lists the layers that have a name.
func (c *Chart) legend() []layer {
	return slices.DeleteFunc(slices.Clone(c.layers), func(l layer) bool { return l.name == "" })
}

func (c *Chart) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(c.notes, text) {
		c.notes = append(c.notes, text)
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// clean makes a user's text one short line that no terminal or XML reader will act on.
func clean(text string) string {
	runes := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' }), " "))
	if len(runes) > maxNameRunes {
		runes = append(runes[:maxNameRunes-1], '…')
	}
	return string(runes)
}
