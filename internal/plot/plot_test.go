package plot

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"flag"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/adrepl/adrepl/ir"
)

var (
	update   = flag.Bool("update", false, "rewrite the golden files")
	pictures = flag.String("pictures", "", "write the gallery's pictures into this folder")
)

// A sampled value is a function as the program hands it over.
type sampled struct {
	name   string
	leaves []ir.Data
}

func vector(values []float64) ir.Data {
	d := ir.Data{Type: ir.F64.Type().Array()}
	for _, v := range values {
		d.Words = append(d.Words, math.Float64bits(v))
	}
	return d
}

func table(rows [][]float64) ir.Data {
	d := ir.Data{Type: ir.F64.Type().Array().Array()}
	for _, row := range rows {
		d.Rows = append(d.Rows, vector(row))
	}
	return d
}

func shapeOf(t ir.Type) *ir.Shape {
	if t.Rank == 0 {
		return &ir.Shape{Kind: t.Kind}
	}
	return &ir.Shape{Form: ir.ArrayForm, Parts: []*ir.Shape{shapeOf(t.At(1))}}
}

func call(name string, args ...any) (*Chart, string, error) {
	host := &ir.Host{Name: name}
	var leaves []ir.Data
	add := func(d ir.Data) *ir.Shape {
		leaves = append(leaves, d)
		return shapeOf(d.Type)
	}
	for _, arg := range args {
		var shape *ir.Shape
		switch arg := arg.(type) {
		case string:
			shape = &ir.Shape{Form: ir.TextForm, Name: arg}
		case []float64:
			shape = add(vector(arg))
		case [][]float64:
			shape = add(table(arg))
		case sampled:
			shape = &ir.Shape{Form: ir.StructForm, Name: arg.name}
			for _, leaf := range arg.leaves {
				shape.Parts = append(shape.Parts, add(leaf))
			}
		}
		host.Args = append(host.Args, shape)
	}
	return ForCall(context.Background(), host, leaves)
}

func draws(t testing.TB, name string, args ...any) *Chart {
	t.Helper()
	c, _, err := call(name, args...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func linspace(a, b float64, n int) []float64 {
	xs := make([]float64, n)
	for i := range xs {
		xs[i] = a + (b-a)*float64(i)/float64(n-1)
	}
	return xs
}

func apply(f func(float64) float64, xs []float64) []float64 {
	ys := make([]float64, len(xs))
	for i, x := range xs {
		ys[i] = f(x)
	}
	return ys
}

func curve(name string, f func(float64) float64, a, b float64) sampled {
	xs := linspace(a, b, 401)
	return sampled{name, []ir.Data{vector(xs), vector(apply(f, xs))}}
}

func grid(rows, columns int, f func(i, j int) float64) [][]float64 {
	m := make([][]float64, rows)
	for i := range m {
		for j := range columns {
			m[i] = append(m[i], f(i, j))
		}
	}
	return m
}

func surfaceOf(name string, f func(x, y float64) float64, x, y extent) sampled {
	xs, ys := linspace(x.lo, x.hi, 81), linspace(y.lo, y.hi, 81)
	var arrows [][]float64
	const h = 1e-6
	for j := 4; j < 81; j += 6 {
		for i := 4; i < 81; i += 6 {
			x, y := xs[i], ys[j]
			arrows = append(arrows, []float64{x, y, (f(x+h, y) - f(x-h, y)) / (2 * h), (f(x, y+h) - f(x, y-h)) / (2 * h)})
		}
	}
	z := grid(81, 81, func(j, i int) float64 { return f(xs[i], ys[j]) })
	return sampled{name, []ir.Data{vector(xs), vector(ys), table(z), table(arrows)}}
}

func gallery(t *testing.T) map[string]*Chart {
	steps := apply(func(p float64) float64 { return math.Pow(10, p) }, linspace(-16, -1, 31))
	xs := linspace(0, 5, 21)
	rosenbrock := func(x, y float64) float64 { return (1-x)*(1-x) + 100*(y-x*x)*(y-x*x) }
	labelled, err := New(Figure{Title: "∇f against ∂f/∂θ", XLabel: "step", YLabel: "error", LogX: true, LogY: true, Series: []Series{
		{Name: "forward", X: steps, Y: apply(func(h float64) float64 { return h + 1e-16/h }, steps), Style: LinePoints},
		{Name: "central", X: steps, Y: apply(func(h float64) float64 { return h*h + 1e-16/h }, steps)},
	}})
	if err != nil {
		t.Fatal(err)
	}
	return map[string]*Chart{
		"functions": draws(t, "plot", curve("f", math.Sin, -3, 3), curve("grad(f)", math.Cos, -3, 3), curve("√", math.Sqrt, -3, 3)),
		"poles":     draws(t, "plot", curve("tan", math.Tan, -4, 4)),
		"loglog":    labelled,
		"semilogy":  draws(t, "semilogy", []float64{90, 20, 7, 0, 3, math.NaN(), 2, 1.5, 1.2}, "loss"),
		"scatter":   draws(t, "scatter", xs, apply(func(x float64) float64 { return 2*x + math.Sin(7*x) }, xs), curve("fit", func(x float64) float64 { return 2 * x }, 0, 5)),
		"heatmap":   draws(t, "heatmap", [][]float64{{2, -1, 0, 0}, {-1, 2.5, -1, 0}, {0, -1, 4, math.NaN()}}),
		"sparsity": draws(t, "heatmap", grid(120, 120, func(i, j int) float64 {
			if i == j || i == 0 || i == j+30 {
				return 1 + float64(j)
			}
			return 0
		})),
		"histogram": draws(t, "hist", normal(1, 2000), "height"),
		"crowd":     draws(t, "scatter", normal(1, 100_000), normal(2, 100_000)),
		"image":     draws(t, "image", grid(24, 32, func(i, j int) float64 { return 1 - math.Hypot(float64(i-12), float64(j-16))/20 })),
		"contour": draws(t, "contour", surfaceOf("rosenbrock", rosenbrock, extent{-2, 2}, extent{-1, 3}),
			[][]float64{{-1.2, 1}, {-0.7, 0.3}, {0, -0.1}, {0.6, 0.3}, {1, 1}}, "Newton"),
	}
}

func TestGallery(t *testing.T) {
	for name, c := range gallery(t) {
		t.Run(name, func(t *testing.T) {
			golden, got := filepath.Join("testdata", name+".txt"), c.Text(72, false)
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(golden)
			if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
				t.Errorf("%v\n%s", err, diff)
			}
			checkForms(t, c)
			if size := len(c.SVG()); size > 24<<10 {
				t.Errorf("the SVG takes %d bytes", size)
			}
			for _, extension := range []string{".svg", ".png", ".pdf"} {
				if *pictures != "" {
					data, err := c.Encode(extension)
					if err := errors.Join(err, os.WriteFile(filepath.Join(*pictures, name+extension), data, 0o666)); err != nil {
						t.Error(err)
					}
				}
			}
		})
	}
}

// checkForms checks what holds of every chart.
func checkForms(t interface{ Fatalf(string, ...any) }, c *Chart) {
	for _, width := range []int{40, 80} {
		for _, colour := range []bool{false, true} {
			text := c.Text(width, colour)
			if !colour && strings.Contains(text, "\x1b") {
				t.Fatalf("an escape in plain text: %q", text)
			}
			for line := range strings.Lines(text) {
				if visibleWidth(line) > width {
					t.Fatalf("wider than %d columns:\n%s", width, text)
				}
			}
		}
	}
	for decoder := xml.NewDecoder(strings.NewReader(c.SVG())); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			return
		} else if err != nil {
			t.Fatalf("%v in\n%s", err, c.SVG())
		}
		if element, ok := token.(xml.StartElement); ok {
			for _, a := range element.Attr {
				if a.Name.Local != "href" && (strings.Contains(a.Value, "NaN") || strings.Contains(a.Value, "Inf")) {
					t.Fatalf("%s=%q", a.Name.Local, a.Value)
				}
			}
		}
	}
}

func TestFiles(t *testing.T) {
	folder := t.TempDir()
	for name, start := range map[string]string{"a.svg": "<svg ", "a.PNG": "\x89PNG", "a.pdf": "%PDF-"} {
		path := filepath.Join(folder, name)
		c, file, err := call("plot", []float64{0, 0}, "θ", path)
		if err != nil || file != path {
			t.Fatalf("file %q, error %v", file, err)
		}
		data, err := c.Encode(file)
		if err != nil || !bytes.HasPrefix(data, []byte(start)) {
			t.Fatalf("%s starts %.8q, error %v", name, data, err)
		}
		if img, err := png.Decode(bytes.NewReader(data)); err == nil {
			middle := c.picture().area.at(point{0.5, 0.5})
			if got := img.At(int(middle.x*pngScale), int(middle.y*pngScale)); got != seriesInk(0).colour() {
				t.Errorf("the middle of the line is %v", got)
			}
		}
	}
}

func TestAHeatmapHasItsFirstRowAtTheTop(t *testing.T) {
	c := draws(t, "heatmap", [][]float64{{-1, 0}, {0, 1}})
	data, err := c.Encode(".png")
	if err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	for corner, want := range map[point]ink{{0.1, 0.9}: signedInk(-1), {0.9, 0.9}: paper, {0.1, 0.1}: paper, {0.9, 0.1}: signedInk(1)} {
		at := c.picture().area.at(corner)
		if got := img.At(int(at.x*pngScale), int(at.y*pngScale)); got != want.colour() {
			t.Errorf("at %v: got %v, want %v", corner, got, want.colour())
		}
	}
}

func TestArraysBecomeSeries(t *testing.T) {
	a, b, c, d := []float64{10, 11}, []float64{20, 21}, []float64{30, 31}, []float64{40, 41}
	for _, test := range []struct {
		args   []any
		names  string
		firstX float64
		lastX  float64
	}{
		{[]any{a}, "", 0, 1},
		{[]any{a, b}, "", 10, 11},
		{[]any{a, "train", b, "test"}, "train,test", 0, 1},
		{[]any{a, b, c}, "series 1,series 2", 10, 11},
		{[]any{a, b, "p", c, d, "q"}, "p,q", 10, 31},
		{[]any{a, b, "p", c, "q", d, "r"}, "p,q,r", 10, 11},
		{[]any{a, [][]float64{b, c}, "y"}, "y[0],y[1]", 10, 11},
	} {
		chart := draws(t, "plot", test.args...)
		var names []string
		for _, l := range chart.layers {
			names = append(names, l.name)
		}
		if got := strings.Join(names, ","); got != test.names || chart.x.extent != (extent{test.firstX, test.lastX}) {
			t.Errorf("plot%v draws %q over %v", test.args, got, chart.x.extent)
		}
	}
}

func TestErrors(t *testing.T) {
	nan := math.NaN()
	flat := func(v float64) func(x, y float64) float64 { return func(x, y float64) float64 { return v } }
	unit := extent{0, 1}
	for _, test := range []struct {
		name string
		args []any
		want string
	}{
		{"plot", []any{[]float64{}}, "the data is empty"},
		{"plot", []any{[]float64{nan, math.Inf(1)}}, "every point is NaN or infinite"},
		{"plot", []any{[]float64{1, 2}, []float64{1}}, "2 x values against 1 y values"},
		{"plot", []any{[]float64{}, []float64{1}}, "0 x values against 1 y values"},
		{"plot", []any{grid(65, 2, func(i, j int) float64 { return 1 })}, "can show 64 series"},
		{"plot", []any{curve("f", math.Sin, 1, 1)}, "two different, finite ends"},
		{"plot", []any{curve("f", math.Sin, 0, math.Inf(1))}, "two different, finite ends"},
		{"semilogy", []any{[]float64{0, -1}}, "only values above zero"},
		{"heatmap", []any{[][]float64{}}, "the data is empty"},
		{"heatmap", []any{[][]float64{{1, 2}, {3}}}, "row 1 has 1"},
		{"contour", []any{surfaceOf("f", flat(nan), unit, unit)}, "NaN or infinite everywhere"},
		{"contour", []any{surfaceOf("f", flat(1), unit, extent{1, 1})}, "two different, finite ends"},
		{"contour", []any{surfaceOf("f", flat(1), unit, unit), [][]float64{{1, 2, 3}}}, "row 0 has 3 values"},
	} {
		_, _, err := call(test.name, test.args...)
		if failure, ok := errors.AsType[*ir.Error](err); !ok || !strings.Contains(failure.Message, test.want) {
			t.Errorf("%s: got %v, want %q", test.name, err, test.want)
		}
	}
}

func TestNaNLeavesAGap(t *testing.T) {
	l := draws(t, "plot", []float64{1, 2, math.NaN(), 3, math.Inf(1), 2, 1}).layers[0]
	if len(l.lines) != 2 || len(l.marks) != 1 || l.marks[0].x != 0.5 {
		t.Errorf("lines %v, marks %v", l.lines, l.marks)
	}
}

func TestANarrowPeakIsNotCutOff(t *testing.T) {
	c := draws(t, "plot", curve("peak", func(x float64) float64 { return math.Exp(-x * x) }, -100, 100))
	if c.y.hi < 1 {
		t.Errorf("the axis ends at %v", c.y.hi)
	}
}

func TestLargeDataGivesASmallPicture(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noise := func(float64) float64 { return random.Float64() }
	xs, ys := apply(noise, make([]float64, 1_000_000)), apply(noise, make([]float64, 1_000_000))
	ys[654_321] = 50
	spiked := draws(t, "plot", ys)
	top := 0.0
	for _, p := range spiked.layers[0].lines[0] {
		top = max(top, p.y)
	}
	if top != spiked.y.place(50) {
		t.Errorf("the spike was thinned away: the line reaches %v", top)
	}
	for _, c := range []*Chart{
		spiked, draws(t, "plot", xs, ys), draws(t, "scatter", xs, ys),
		draws(t, "heatmap", grid(1000, 1000, func(i, j int) float64 { return xs[1000*i+j] })),
		draws(t, "contour", surfaceOf("noise", func(x, y float64) float64 { return noise(0) }, extent{0, 1}, extent{0, 1})),
	} {
		checkForms(t, c)
		if size := len(c.SVG()); size > 150<<10 {
			t.Errorf("the SVG takes %d bytes", size)
		}
	}
}

func TestLevelCurvesOfABowlAreClosedCircles(t *testing.T) {
	xs := linspace(-1, 1, 81)
	curves := levelCurves(grid(81, 81, func(i, j int) float64 { return math.Hypot(xs[i], xs[j]) }), 0.61)
	if len(curves) != 1 || curves[0][0] != curves[0][len(curves[0])-1] {
		t.Fatalf("got %v", curves)
	}
	for _, p := range curves[0] {
		if radius := math.Hypot(2*p.x-1, 2*p.y-1); math.Abs(radius-0.61) > 1e-3 {
			t.Fatalf("%v lies at radius %v", p, radius)
		}
	}
}

func TestZeroIsALevelWhereTheSignChanges(t *testing.T) {
	if levels := chooseLevels(linspace(-1.37, 40, 1000)); !slices.Contains(levels, 0) {
		t.Errorf("the levels are %v", levels)
	}
}

func TestAnAxisKeepsToOneNotation(t *testing.T) {
	want := []tick{{0, "0"}, {0.5, "5e5"}, {1, "1e6"}}
	if got := newAxis(extent{0, 1e6}, false, 0).ticks(3); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestNamesStayText(t *testing.T) {
	c := draws(t, "plot", []float64{1, 2}, "\"><script>\x1b[2J&\x00")
	checkForms(t, c)
	if strings.Contains(c.SVG()+c.HTML(), "<script") {
		t.Errorf("markup got through:\n%s\n%s", c.SVG(), c.HTML())
	}
}

func TestAnyNumbersGiveAChartOrAnError(t *testing.T) {
	extreme := rapid.SampledFrom([]float64{0, 1, -1, 1 + 1e-15, 1 + 1e-12, 5e-324, 1e-310, 1e-300, math.MaxFloat64, -math.MaxFloat64, math.NaN(), math.Inf(1), math.Inf(-1)})
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 5).Draw(t, "n")
		values := rapid.SliceOfN(rapid.OneOf(extreme, rapid.Float64()), n, n)
		xs, ys := values.Draw(t, "xs"), values.Draw(t, "ys")
		patches := func(x, y float64) float64 { return ys[int(math.Abs(3*x+2*y))%n] }
		for _, test := range []struct {
			name string
			args []any
		}{
			{"plot", []any{xs, ys}}, {"loglog", []any{xs, ys}}, {"scatter", []any{xs, ys}},
			{"plot", []any{sampled{"f", []ir.Data{vector(xs), vector(ys)}}}},
			{"heatmap", []any{[][]float64{xs, ys}}},
			{"contour", []any{surfaceOf("f", patches, extent{1, 0}, extent{0, 1}), [][]float64{{xs[0], ys[0]}, {0.5, 0.5}}}},
		} {
			c, _, err := call(test.name, test.args...)
			if _, isUsers := errors.AsType[*ir.Error](err); err != nil && !isUsers {
				t.Fatal(err)
			} else if err == nil {
				checkForms(t, c)
			}
		}
	})
}

func TestAnInterruptStopsTheLayout(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	m := table([][]float64{{1, 2}})
	for _, name := range []string{"plot", "heatmap"} {
		if _, _, err := ForCall(ctx, &ir.Host{Name: name, Args: []*ir.Shape{shapeOf(m.Type)}}, []ir.Data{m}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
