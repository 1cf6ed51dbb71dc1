package plot

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func normal(seed uint64, n int) []float64 {
	source, values := rand.New(rand.NewPCG(seed, 0)), make([]float64, n)
	for i := range values {
		values[i] = source.NormFloat64()
	}
	return values
}

func TestARunThatDivergedLooksUnfinished(t *testing.T) {
	nan := math.NaN()
	for _, name := range []string{"plot", "semilogy"} {
		if c := draws(t, name, []float64{5, 3, 4, 9, nan, nan, nan}); c.x.hi != 6 || !slices.Contains(c.notes, "left out: 3 NaNs") {
			t.Errorf("%s: the axis ends at %v, with the notes %q", name, c.x.hi, c.notes)
		}
	}
}

func TestASpikeAmongGapsIsDrawn(t *testing.T) {
	for _, every := range []int{2, 3, 10, 1000} {
		ys := normal(1, 100_000)
		for i := 0; i < len(ys); i += every {
			ys[i] = math.NaN()
		}
		ys[77_777] = 100
		c := draws(t, "plot", ys)
		isSpike := func(p point) bool { return math.Abs(p.y-c.y.place(100)) < 0.02 }
		if l := c.layers[0]; !slices.ContainsFunc(slices.Concat(slices.Concat(l.lines, l.crowds, [][]point{l.marks})...), isSpike) {
			t.Errorf("with a NaN in every %d, the spike is lost", every)
		}
	}
}

func TestACrowdIsDarkestWhereItIsDensest(t *testing.T) {
	c := draws(t, "scatter", normal(1, 100_000), normal(2, 100_000))
	centre, crowds, previous := point{c.x.place(0), c.y.place(0)}, c.layers[0].crowds, math.Inf(1)
	for step, cells := range crowds {
		mean := 0.0
		for _, p := range cells {
			mean += math.Hypot(p.x-centre.x, p.y-centre.y) / float64(len(cells))
		}
		if mean >= previous || len(cells) == 0 {
			t.Errorf("step %d has %d cells, at a mean distance of %v", step, len(cells), mean)
		}
		previous = mean
	}
	if len(crowds) < 2 {
		t.Error("there is no crowd")
	}
}

func TestRoundingHasNoLevelCurves(t *testing.T) {
	one := func(x, y float64) float64 { return math.Pow(math.Sin(x*y), 2) + math.Pow(math.Cos(x*y), 2) }
	for name, c := range map[string]struct {
		f    func(x, y float64) float64
		flat bool
	}{
		"one":   {one, true},
		"zero":  {func(x, y float64) float64 { return one(x, y) - 1 }, true},
		"large": {func(x, y float64) float64 { return 3e9 * one(x, y) }, true},
		"small": {func(x, y float64) float64 { return 1e-20 * x * y }, false},
		"steps": {func(x, y float64) float64 { return math.Floor(x) }, false},
	} {
		if chart := draws(t, "contour", surfaceOf(name, c.f, extent{-2, 2}, extent{-2, 2})); (len(chart.layers) == 0) != c.flat {
			t.Errorf("%s has %d layers", name, len(chart.layers))
		}
	}
}

func TestAHistogramCountsEachValueOnce(t *testing.T) {
	for _, values := range [][]float64{{0.1, 0.2, 0.3, 0.3, 1}, {7}, {0, 0}, {-math.MaxFloat64, math.MaxFloat64}, {5e-324, 0}, normal(3, 999)} {
		c, total := draws(t, "hist", append(values, math.NaN())), 0.0
		for _, bar := range c.layers[0].bars {
			total += (bar[1].y - bar[0].y) * (c.y.hi - c.y.lo)
		}
		if checkForms(t, c); math.Abs(total-float64(len(values))) > 1e-6 || !strings.Contains(c.notes[0], "1 NaN") {
			t.Errorf("%.9v: the bars add up to %v, with the notes %q", values, total, c.notes)
		}
	}
}
