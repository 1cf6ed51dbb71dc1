package view

import (
	"math"
	"slices"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/inspect"
	"github.com/adrepl/adrepl/internal/plot"
)

// checkDigits shows where two slopes of f64s part.
const checkDigits = 9

// Check shows the three slopes by each input. Its last line starts with agree or differ.
func Check(c *inspect.Check, o Options) (doc display.Document) {
	if c.Rows == nil {
		return display.Document{display.Verbatim("agree: the arrays are empty, so there is nothing to compare")}
	}
	if c.Lower != "" {
		doc = append(doc, display.Aside("The derivative of %s is at fault already, so that is what is shown.", c.Lower))
	}
	doc = append(doc, checkTable(c, o))
	if c.Outputs > 1 {
		doc = append(doc, display.Aside("The result has %s floats. These are the slopes of their sum with irregular weights.", format.Count(c.Outputs)))
	}
	if c.Seed != 1 {
		doc = append(doc, display.Aside("Reverse mode is right from the seed 1.0. Here it started from %s, and is divided by that.", format.Float(c.Seed, 0)))
	}
	switch inputs := format.Count(c.Inputs); {
	case c.Unlisted == 0:
	case c.Verdict != nil:
		doc = append(doc, display.Aside("Of the %s inputs, others without a row may differ too.", inputs))
	case c.GroupSize > 1:
		doc = append(doc, display.Aside("Of the %s inputs, those without a row were compared too, %s at a time, along irregular directions.", inputs, format.Count(c.GroupSize)))
	default:
		doc = append(doc, display.Aside("Of the %s inputs, those without a row were compared too, one by one.", inputs))
	}
	if doc = append(doc, errorPlot(c.Focus)...); c.Verdict == nil {
		return append(doc, display.Code{display.NewLine(display.Strong.Of("agree"), display.Plain.Of(": "+agreement(c.Rows)))})
	}
	last := display.NewLine(display.OutOfScope.Of("differ"), display.Plain.Of(": "+c.Verdict.Message))
	last.At = c.Verdict.Span
	return append(doc, display.Sentence("%s", c.Verdict.Detail), display.Code{last})
}

// floatSpan is a float in a style, unless it is not finite, which stands out.
func floatSpan(style display.Style, x float64, digits int) display.Span {
	if x-x != 0 {
		style = display.OutOfScope
	}
	return style.Of(format.Float(x, digits))
}

func checkTable(c *inspect.Check, o Options) display.Table {
	digits := o.digits(checkDigits)
	if c.Single {
		digits = o.digits(defaultDigits)
	}
	table := display.Table{
		Header: []string{"input", "at", "reverse", "forward", "finite difference", ""},
		Right:  []bool{false, true, true, true, true},
	}
	for _, row := range c.Rows {
		at, difference, mark := display.Span{}, floatSpan(display.Plain, row.Difference.Value, digits), display.Faint.Of("?")
		if row.At != nil {
			at = display.Primal.Of(format.Float(*row.At, o.digits(defaultDigits)))
		}
		switch {
		case row.Status == inspect.Immovable:
			difference = display.Faint.Of("none")
		case row.Difference.Unbounded:
			difference = display.Plain.Of("unbounded")
		}
		switch row.Status {
		case inspect.Agrees:
			mark = display.Faint.Of("ok")
		case inspect.Differs:
			mark = display.OutOfScope.Of("!")
		}
		table.Rows = append(table.Rows, display.NewRow(
			display.Plain.Of(row.Name), at, floatSpan(display.Adjoint, row.Reverse, digits), floatSpan(display.Tangent, row.Forward, digits), difference, mark))
	}
	return table
}

func agreement(rows []inspect.CheckRow) string {
	has := func(status inspect.RowStatus) bool {
		return slices.ContainsFunc(rows, func(row inspect.CheckRow) bool { return row.Status == status })
	}
	switch {
	case has(inspect.TooSteep) && has(inspect.Immovable):
		return "reverse and forward mode match; ? is too steep or not finite, so has no finite difference"
	case has(inspect.TooSteep):
		return "reverse and forward mode match; ? is too steep for finite differences"
	case has(inspect.Immovable):
		return "reverse and forward mode match; ? is not finite, so has no finite difference"
	}
	return "reverse mode, forward mode and finite differences match"
}

// errorPlot is nothing if the differences are exact, or there are none.
func errorPlot(row inspect.CheckRow) []display.Block {
	figure := plot.Figure{Title: "error of the finite difference, by " + row.Name, XLabel: "step", LogX: true, LogY: true}
	for i, differences := range [][]float64{row.OneSided, row.Central} {
		series := plot.Series{Name: []string{"one-sided", "central"}[i], Style: plot.LinePoints}
		for k, difference := range differences {
			if miss := math.Abs(difference - row.Reverse); miss > 0 && !math.IsInf(miss, 0) {
				series.X, series.Y = append(series.X, row.Steps[k]), append(series.Y, miss)
			}
		}
		if len(series.X) > 1 {
			figure.Series = append(figure.Series, series)
		}
	}
	return charted(figure)
}
