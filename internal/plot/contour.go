package plot

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

const (
	contourLevels = 12
	// maxCrossings bounds the picture of a function that is too rough for its samples.
	maxCrossings = 12_000
)

// A field is a function sampled on an even grid that includes its edges.
// Each row of z has the values at one y, from the least.
type field struct {
	name      string
	x, y      extent
	z         [][]float64
	gradients [][]float64 // rows of x, y, ∂z/∂x, ∂z/∂y, on a coarser grid
	paths     []Series
}

func newContour(ctx context.Context, f field) (*Chart, error) {
	f.dropRounding()
	values := sortedFinite(slices.Concat(f.z...))
	if len(values) == 0 {
		return nil, &ir.Error{Message: "nothing to plot: the function is NaN or infinite everywhere in this region"}
	}
	c := &Chart{title: clean(f.name), x: newAxis(f.x, false, 0), y: newAxis(f.y, false, 0)}
	levels := chooseLevels(values)
	if len(levels) == 0 {
		c.note("no level curves: the function is %s throughout", number(values[0], 6))
	}
	curves := make([][][]point, len(levels))
	total := 0
	for i, level := range levels {
		curves[i] = levelCurves(f.z, level)
		total += vertices(curves[i])
	}
	stride := 1 + total/maxCrossings
	if stride > 1 {
		c.note("the function varies too fast for its samples: try a smaller region")
	}
	for i := min(stride, len(levels)) / 2; i < len(levels); i += stride {
		l := layer{ink: levelInk(float64(i) / float64(max(len(levels)-1, 1))), fine: true}
		if levels[i] == 0 {
			l.ink, l.fine = zeroInk, false
		}
		for _, curve := range curves[i] {
			l.lines = append(l.lines, simplify(curve))
		}
		c.layers = append(c.layers, l)
		c.key = append(c.key, swatch{l.ink, number(levels[i], 15)})
	}
	if arrows := f.arrows(); len(arrows) > 0 && len(levels) > 0 {
		c.layers = append(c.layers, layer{name: "gradient", ink: arrowInk, fine: true, lines: arrows, arrows: true})
	}
	for i, path := range f.paths {
		route := c.trace(ctx, path)
		route.ink, route.dash = seriesInk(1+2*i), i
		c.layers = append(c.layers, route)
		for j := range path.Y {
			if !(point{c.x.place(path.X[j]), c.y.place(path.Y[j])}).inside() {
				c.note("part of the path lies outside this region")
				break
			}
		}
	}
	return c, ctx.Err()
}

// dropRounding removes the differences that are only rounding, whose level curves would be noise.
func (f field) dropRounding() {
	values := slices.Compact(sortedFinite(slices.Concat(f.z...)))
	if len(values) == 0 {
		return
	}
	const fewValues, noise = 64, 0x1p-44
	size := max(-values[0], values[len(values)-1])
	// What is left of a cancellation takes only a few values. A function that is just small takes many.
	if len(values) <= fewValues && size > noise/0x1p12 {
		size = max(size, 1)
	}
	_, exponent := math.Frexp(size * noise)
	step := math.Ldexp(1, max(exponent, -1000))
	for _, row := range f.z {
		for i, v := range row {
			if values[len(values)-1]-values[0] <= step && finite(v) {
				v = values[0]
			}
			if coarse := math.Round(v/step) * step; finite(coarse) {
				row[i] = coarse
			}
		}
	}
}

// chooseLevels gives round numbers that split the region into parts of like
// area, the smallest at the bottom. Evenly spaced levels would miss a valley like Rosenbrock's.
func chooseLevels(sorted []float64) []float64 {
	lo, hi := sorted[0], sorted[len(sorted)-1]
	quantiles := []float64{lo}
	for i := range contourLevels {
		q := math.Pow((float64(i)+0.6)/contourLevels, 1.4)
		quantiles = append(quantiles, sorted[int(q*float64(len(sorted)-1))])
	}
	quantiles = append(quantiles, hi)
	// A function that is flat over much of the region has too few distinct quantiles.
	distinct := slices.CompactFunc(slices.Clone(quantiles), func(a, b float64) bool { return math.Abs(a/2-b/2) <= (hi/2-lo/2)*1e-7 })
	if len(distinct) < contourLevels*3/4 {
		for i := range quantiles {
			t := float64(i) / float64(len(quantiles)-1)
			quantiles[i] = lo*(1-t) + hi*t
		}
	}
	var levels []float64
	for i := 1; i+1 < len(quantiles); i++ {
		v := quantiles[i]
		slack := min(v-quantiles[i-1], quantiles[i+1]-v) / 3
		level := 0.0
		for digits := 1; math.Abs(level-v) > slack && digits <= 15; digits++ {
			level = rounded(v, digits)
		}
		if level > lo && level < hi {
			levels = append(levels, level)
		}
	}
	if lo < 0 && hi > 0 && len(levels) > 0 { // where the sign changes matters most: a classifier's boundary, say
		nearest := slices.MinFunc(levels, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
		levels[slices.Index(levels, nearest)] = 0
	}
	slices.Sort(levels)
	return slices.Compact(levels)
}

// An edge joins the sample at (row, column) to the one above it or to its right.
type edge struct {
	row, column int
	up          bool
}

// levelCurves finds where z crosses level, by marching squares. Segments run
// with the higher ground on their left, so each edge starts at most one.
func levelCurves(z [][]float64, level float64) [][]point {
	next := map[edge]edge{}
	entered := map[edge]bool{}
	var starts []edge
	for i := range len(z) - 1 {
		for j := range len(z[i]) - 1 {
			corners := [4]float64{z[i][j], z[i][j+1], z[i+1][j+1], z[i+1][j]} // anticlockwise
			sides := [4]edge{{i, j, false}, {i, j + 1, true}, {i + 1, j, false}, {i, j, true}}
			centre := corners[0]/4 + corners[1]/4 + corners[2]/4 + corners[3]/4
			if !finite(centre) {
				continue
			}
			high := func(k int) bool { return corners[k%4] > level }
			turn := 3 // at a saddle, the centre decides which corners are joined
			if centre > level {
				turn = 1
			}
			for from := range 4 {
				if !high(from) || high(from+1) {
					continue
				}
				to := from
				for high(to) || !high(to+1) {
					to = (to + turn) % 4
				}
				next[sides[from]], entered[sides[to]] = sides[to], true
				starts = append(starts, sides[from])
			}
		}
	}
	var curves [][]point
	for _, closed := range []bool{false, true} { // an open curve must be followed from its start
		for _, e := range starts {
			if _, left := next[e]; !left || entered[e] != closed {
				continue
			}
			curve := []point{e.crossing(z, level)}
			for to, ok := next[e]; ok; to, ok = next[e] {
				delete(next, e)
				e = to
				curve = append(curve, e.crossing(z, level))
			}
			curves = append(curves, curve)
		}
	}
	return curves
}

func (e edge) crossing(z [][]float64, level float64) point {
	row, column := e.row, e.column+1
	if e.up {
		row, column = e.row+1, e.column
	}
	t := extent{z[e.row][e.column], z[row][column]}.fraction(level)
	if !finite(t) {
		t = 0.5
	}
	p := between(point{float64(e.column), float64(e.row)}, point{float64(column), float64(row)}, t)
	return point{p.x / float64(len(z[0])-1), p.y / float64(len(z)-1)}
}

// arrows point uphill, at right angles to the level curves as drawn; a steeper slope has a longer one.
func (f field) arrows() [][]point {
	type slope struct {
		at           point
		dx, dy, size float64
	}
	var slopes []slope
	var sizes []float64
	for _, g := range f.gradients {
		dx, dy := g[2]*f.x.half(), g[3]*f.y.half()
		if size := math.Hypot(dx, dy); finite(size) && size > 0 {
			at := point{f.x.fraction(g[0]), f.y.fraction(g[1])}
			slopes, sizes = append(slopes, slope{at, dx / size, dy / size, size}), append(sizes, size)
		}
	}
	slices.Sort(sizes)
	var lines [][]point
	for _, s := range slopes {
		length := (0.25 + 0.4*math.Sqrt(min(s.size/sizes[len(sizes)*9/10], 1))) / math.Sqrt(float64(len(f.gradients)))
		along := func(forward, left float64) point {
			return point{s.at.x + forward*s.dx - left*s.dy, s.at.y + forward*s.dy + left*s.dx}
		}
		const head = 0.011
		tail, tip := along(-length/2, 0), along(length/2, 0)
		if tail.inside() && tip.inside() {
			lines = append(lines, []point{tail, tip, along(length/2-head, head/2), along(length/2-head, -head/2), tip})
		}
	}
	return lines
}
