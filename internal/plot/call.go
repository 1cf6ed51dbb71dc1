package plot

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// An argument of a plot built-in is a text, an array, or a function that the
// program has already sampled, which comes as a struct of arrays.
type argument struct {
	form   ir.Form
	text   string // or the name of the function or array
	label  string // the text that followed it
	leaves []ir.Data
}

// ForCall makes the chart of a call of a plot built-in, and gives the file that
// the call names, if any. Errors in the call are *ir.Error, without a span.
func ForCall(ctx context.Context, host *ir.Host, leaves []ir.Data) (chart *Chart, file string, err error) {
	shapes := host.Args
	if last := len(shapes) - 1; last >= 0 && shapes[last].Form == ir.TextForm && isPictureFile(shapes[last].Name) {
		shapes, file = shapes[:last], shapes[last].Name
	}
	var args []argument
	title := ""
	for _, shape := range shapes {
		n := len(shape.Leaves())
		switch last := len(args) - 1; {
		case shape.Form != ir.TextForm:
			args, leaves = append(args, argument{form: shape.Form, text: shape.Name, leaves: leaves[:n]}), leaves[n:]
		case last >= 0 && args[last].label == "":
			args[last].label = shape.Name
		default: // no series is waiting for a name
			title = shape.Name
		}
	}
	switch {
	case len(args) == 0:
		err = nothingToDraw(0, 0)
	case host.Name == "heatmap":
		chart, err = newHeatmap(ctx, rowsOf(args[0].leaves[0]), cmp.Or(title, args[0].label))
	case host.Name == "image":
		if chart, err = newImage(args[0].leaves[0]); err == nil {
			chart.Label(cmp.Or(title, args[0].label), "", "")
		}
	case host.Name == "hist":
		chart, err = histogramOf(ctx, args, title)
	case host.Name == "contour":
		chart, err = contourOf(ctx, args, title)
	case lacksInterval(args):
		err = &ir.Error{Message: "the interval to plot needs two different, finite ends", Help: "write plot(f, 0.0, 1.0)"}
	default:
		f := Figure{Title: title, LogX: host.Name == "loglog", LogY: host.Name == "loglog" || host.Name == "semilogy"}
		style := Line
		if host.Name == "scatter" {
			style = Points
		}
		f.addArguments(args, style)
		chart, err = layOut(ctx, f)
	}
	return chart, file, err
}

// Label replaces the chart's title and the names of its axes with those that are not empty.
func (c *Chart) Label(title, x, y string) {
	c.title, c.xLabel, c.yLabel = cmp.Or(clean(title), c.title), cmp.Or(clean(x), c.xLabel), cmp.Or(clean(y), c.yLabel)
}

func histogramOf(ctx context.Context, args []argument, title string) (*Chart, error) {
	f := Figure{Title: title}
	for i, a := range args {
		name := cmp.Or(a.label, a.text)
		if len(args) == 1 {
			f.XLabel, name = name, ""
		} else if name == "" {
			name = fmt.Sprintf("series %d", i+1)
		}
		f.Series = append(f.Series, Series{Name: name, Y: slices.Concat(rowsOf(a.leaves[0])...)})
	}
	return newHistogram(ctx, f)
}

// lacksInterval reports whether there are only functions, sampled at one place or out to infinity.
func lacksInterval(args []argument) bool {
	if slices.ContainsFunc(args, func(a argument) bool { return a.form == ir.ArrayForm }) {
		return false
	}
	xs := floats(args[0].leaves[0])
	first, last := xs[0], xs[len(xs)-1]
	return !finite(first) || !finite(last) || first == last
}

// addArguments adds the series of plot(ys), plot(xs, ys, …) and their kin.
func (f *Figure) addArguments(args []argument, style Style) {
	data := slices.DeleteFunc(slices.Clone(args), func(a argument) bool { return a.form != ir.ArrayForm })
	roles := assignAxes(data)
	var xs []float64
	for _, a := range args {
		if a.form != ir.ArrayForm {
			f.Series = append(f.Series, Series{Name: cmp.Or(a.label, a.text), X: floats(a.leaves[0]), Y: floats(a.leaves[1]), sampled: true})
			continue
		}
		isX := roles[0]
		roles = roles[1:]
		if isX {
			if xs == nil {
				f.XLabel = a.text
			} else if f.XLabel != a.text {
				f.XLabel = ""
			}
			xs = floats(a.leaves[0])
			continue
		}
		rows := rowsOf(a.leaves[0])
		for i, ys := range rows {
			name := cmp.Or(a.label, a.text)
			if len(rows) > 1 {
				name = fmt.Sprintf("%s[%d]", name, i)
			}
			f.Series = append(f.Series, Series{Name: name, X: xs, Y: ys, Style: style})
		}
	}
	for i := range f.Series {
		if s := &f.Series[i]; s.Name == "" && len(f.Series) > 1 {
			s.Name = fmt.Sprintf("series %d", i+1)
			if i == 0 && !slices.ContainsFunc(f.Series[1:], func(s Series) bool { return !s.sampled }) {
				s.Name = "data"
			}
		}
	}
}

// assignAxes says which arrays hold x values. A name marks y values, so with a
// name on the first, or only one array, none does. Otherwise they come in pairs,
// (xs1, ys1, xs2, ys2), or where they cannot, the first is shared: (xs, ys1, ys2).
func assignAxes(data []argument) (isX []bool) {
	isX = make([]bool, len(data))
	couldBeX := func(a argument) bool { return a.label == "" && a.leaves[0].Type.Rank == 1 }
	if len(data) < 2 || !couldBeX(data[0]) {
		return isX
	}
	paired := len(data)%2 == 0
	for i := 0; i < len(data); i += 2 {
		paired = paired && couldBeX(data[i])
	}
	for i := range isX {
		isX[i] = i == 0 || paired && i%2 == 0
	}
	return isX
}

func contourOf(ctx context.Context, args []argument, title string) (*Chart, error) {
	leaves := args[0].leaves
	xs, ys := floats(leaves[0]), floats(leaves[1])
	f := field{name: cmp.Or(title, args[0].label, args[0].text), z: rowsOf(leaves[2]), gradients: rowsOf(leaves[3])}
	f.x, f.y = extent{xs[0], xs[len(xs)-1]}, extent{ys[0], ys[len(ys)-1]}
	for _, e := range []extent{f.x, f.y} {
		if !finite(e.lo) || !finite(e.hi) || e.lo == e.hi {
			return nil, &ir.Error{Message: "each range of contour needs two different, finite ends", Help: "write contour(f, (-2.0, 2.0), (-1.0, 3.0))"}
		}
	}
	if f.x.lo > f.x.hi {
		f.x = extent{f.x.hi, f.x.lo}
		for _, row := range f.z {
			slices.Reverse(row)
		}
	}
	if f.y.lo > f.y.hi {
		f.y = extent{f.y.hi, f.y.lo}
		slices.Reverse(f.z)
	}
	for _, a := range args[1:] {
		path := Series{Name: cmp.Or(a.label, "path"), Style: LinePoints}
		for i, p := range rowsOf(a.leaves[0]) {
			if len(p) != 2 {
				return nil, &ir.Error{
					Message: fmt.Sprintf("each row of a path is one point, [x, y], but row %d has %s", i, count(len(p), "value")),
					Help:    "if you have [xs, ys], transpose it",
				}
			}
			path.X, path.Y = append(path.X, p[0]), append(path.Y, p[1])
		}
		f.paths = append(f.paths, path)
	}
	return newContour(ctx, f)
}

// floats is never nil, which a Series would take for no x values.
func floats(d ir.Data) []float64 {
	values := make([]float64, len(d.Words))
	for i, bits := range d.Words {
		values[i] = d.Type.Kind.Float(bits)
	}
	return values
}

// rowsOf is the rows of a matrix, or a vector as one row.
func rowsOf(d ir.Data) [][]float64 {
	if d.Type.Rank == 1 {
		return [][]float64{floats(d)}
	}
	rows := make([][]float64, len(d.Rows))
	for i, row := range d.Rows {
		rows[i] = floats(row)
	}
	return rows
}
