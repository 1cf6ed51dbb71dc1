package inspect

import (
	"math"
	"slices"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/plot"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// A verdict is why the derivative and the function part ways.
type verdict struct {
	ir.Error        // the cause, in a few words
	detail   string // the evidence
}

// Check is the display of :check. If the derivatives differ it comes with an error, which names the cause.
func (c *Call) Check() (display.Document, error) {
	if err := c.needsDerivative(); err != nil {
		return nil, err
	}
	// A higher derivative may be the true slope of a lower one that is wrong, so those come first.
	var lower []*lang.Function
	for f := c.written.Of; f != nil; f = f.Of {
		lower = append(lower, f)
	}
	if lower != nil && c.name == lower[0].Name {
		lower = lower[1:]
	}
	for _, f := range slices.Backward(lower) {
		inner := *c
		inner.look(f)
		if doc, err := inner.checkOneOrder(); doc != nil && err != nil {
			return append(display.Document{display.Aside("The derivative of %s is at fault already, so that is what is shown.", f.Name)}, doc...), err
		} else if err != nil {
			return nil, err
		}
	}
	return c.checkOneOrder()
}

func (c *Call) checkOneOrder() (display.Document, error) {
	e, err := c.experiment(c.point)
	if err != nil {
		return nil, err
	}
	if len(e.x) == 0 || len(e.weights) == 0 {
		return display.Document{display.Verbatim("agree: the arrays are empty, so there is nothing to compare")}, nil
	}
	shown, groups := e.affordable(checkBudget, maxCheckRows), e.affordable(groupBudget, maxGroups)
	rows, err := e.survey(shown, groups)
	if err != nil {
		return nil, err
	}
	// A row that is only suspect may turn out right. The plot is of the first that does not.
	var found *verdict
	plotted, wrong := rows[0], map[*comparison]bool{}
	isNaN := func(row *comparison) bool { return math.IsNaN(row.reverse) }
	// A NaN by one input spoils forward mode by all, so it is the first to explain.
	first := rows[max(0, slices.IndexFunc(rows, isNaN))]
	for _, row := range append([]*comparison{first}, slices.DeleteFunc(slices.Clone(rows), func(row *comparison) bool { return row == first })...) {
		if wrong[row] = !row.isConfirmed(); !row.isSuspect() && (row != first || !e.valueDiffers()) || found != nil && wrong[row] {
			continue
		}
		v, err := c.diagnose(e, row)
		if err != nil {
			return nil, err
		}
		if wrong[row] = v != nil; v != nil && found == nil {
			found, plotted = v, row
		}
	}
	rows = slices.DeleteFunc(rows, func(row *comparison) bool { return row.searched && !wrong[row] })
	doc := display.Document{c.checkTable(e, rows, wrong)}
	if len(e.weights) > 1 {
		doc = append(doc, display.Aside("The result has %s floats. These are the slopes of their sum with irregular weights.", format.Count(len(e.weights))))
	}
	if others := len(e.x) - shown; others > 0 && found == nil {
		how := "one by one"
		if size := (others + groups - 1) / groups; size > 1 {
			how = format.Count(size) + " at a time, along irregular directions"
		}
		doc = append(doc, display.Aside("Of the %s inputs, those without a row were compared too, %s.", format.Count(len(e.x)), how))
	} else if others > 0 {
		doc = append(doc, display.Aside("Of the %s inputs, others without a row may differ too.", format.Count(len(e.x))))
	}
	doc = append(doc, errorPlot(c.rowName(e, plotted), plotted)...)
	if found == nil {
		return append(doc, agreement(rows)), nil
	}
	found.Span = found.Span.Or(c.span)
	last := display.NewLine(display.OutOfScope.Of("differ"), display.Plain.Of(": "+found.Message))
	found.Message = "the derivatives differ: " + found.Message
	return append(doc, display.Sentence("%s", found.detail), display.Code{last}), &found.Error
}

func (c *Call) rowName(e *experiment, row *comparison) string {
	if len(row.floats) > 1 {
		return "all at once"
	}
	leaf, path := locate(e.varying(), row.floats[0])
	return indexed(c.varyingNames()[leaf], path)
}

func (c *Call) checkTable(e *experiment, rows []*comparison, wrong map[*comparison]bool) display.Table {
	tools := c.Tools
	if tools.Digits == 0 && !e.single {
		tools.Digits = 9
	}
	table := display.Table{
		Header: []string{"input", "at", "reverse", "forward", "finite difference", ""},
		Right:  []bool{false, true, true, true, true},
	}
	for _, row := range rows {
		at, mark := "", display.Faint.Of("ok")
		if len(row.floats) == 1 {
			at = c.floatText(e.x[row.floats[0]])
		}
		if wrong[row] {
			mark = display.OutOfScope.Of("!")
		} else if !row.confirms(row.reverse) {
			mark = display.Faint.Of("?")
		}
		table.Rows = append(table.Rows, display.NewRow(
			display.Plain.Of(c.rowName(e, row)), display.Primal.Of(at),
			number(display.Adjoint, tools.floatText(row.reverse)), number(display.Tangent, tools.floatText(row.forward)),
			number(display.Plain, tools.slopeText(row.shownSlope())), mark))
	}
	return table
}

// shownSlope is the steadiest estimate, unless it took another rung to confirm the derivative.
func (c *comparison) shownSlope() estimate {
	e := c.slope()
	if !e.diverges && c.near(e.slope, c.reverse, e.doubt) || c.reverse == 0 {
		return e
	}
	for _, r := range c.rungs {
		if c.near(c.central(r), c.reverse, 0) {
			return estimate{slope: c.central(r), step: r.step}
		}
	}
	return e
}

func (t Tools) slopeText(e estimate) string {
	if e.diverges {
		return "unbounded"
	}
	return t.floatText(e.slope)
}

func agreement(rows []*comparison) display.Code {
	text := ": reverse mode, forward mode and finite differences match"
	if slices.ContainsFunc(rows, func(row *comparison) bool { return !row.confirms(row.reverse) }) {
		text = ": reverse and forward mode match; ? is too steep for finite differences"
	}
	return display.Code{display.NewLine(display.Strong.Of("agree"), display.Plain.Of(text))}
}

// errorPlot is nothing if the differences are exact, or there are none.
func errorPlot(name string, row *comparison) []display.Block {
	figure := plot.Figure{Title: "error of the finite difference, by " + name, XLabel: "step", LogX: true, LogY: true}
	for i, difference := range []func(rung) float64{row.onRight, row.central} {
		series := plot.Series{Name: []string{"one-sided", "central"}[i], Style: plot.LinePoints}
		for _, r := range slices.Backward(row.rungs) {
			if miss := math.Abs(difference(r) - row.reverse); miss > 0 && isFinite(miss) {
				series.X, series.Y = append(series.X, r.step), append(series.Y, miss)
			}
		}
		if len(series.X) > 1 {
			figure.Series = append(figure.Series, series)
		}
	}
	return charted(figure)
}

func charted(figure plot.Figure) []display.Block {
	if figure.Series == nil {
		return nil
	}
	chart, err := plot.New(figure)
	if err != nil {
		return []display.Block{display.Aside("There is no plot of the %s.", figure.Title)}
	}
	return []display.Block{display.Raw{Text: chart.Text, HTML: chart.HTML(), SVG: chart.SVG()}}
}
