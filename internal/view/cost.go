package view

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/inspect"
	"github.com/adrepl/adrepl/internal/plot"
)

// notableMemory is the least peak of the heap that is more than the allocator's rounding.
const notableMemory = 64 << 10

// Cost shows the operations of each mode, and the size of the tape under each setting.
func Cost(c *inspect.Cost, _ Options) display.Document {
	doc := display.Document{operationTable(c.Name, c.Runs)}
	if len(c.Runs) > 1 {
		whole := "gradient"
		if c.Outputs != 1 {
			whole = "Jacobian"
		}
		doc = append(doc, display.Aside("The whole %s takes %s of forward mode, or %s of reverse mode.", whole, counted(c.Inputs, "run"), counted(c.Outputs, "run")))
	}
	return slices.Concat(doc, tapeCosts(c), display.Document{display.Code{display.NewLine(display.Tape.Of(fmt.Sprintf("peak tape: %d bytes", c.Peak)))}})
}

func operationTable(name string, runs []engine.Counts) display.Table {
	table := display.Table{
		Header: []string{"one run of", "float operations", "ratio", "all operations", "ratio"},
		Right:  []bool{false, true, true, true, true},
	}
	ratio := func(n, base int64) display.Span {
		if base == 0 {
			return display.Faint.Of("-")
		}
		return display.Strong.Of(fmt.Sprintf("%.2f", float64(n)/float64(base)))
	}
	// An instruction on whole arrays counts once for each element that it works on.
	all := func(n engine.Counts) int64 { return n.Instrs + n.BulkFlops + n.Copied }
	titles := []display.Span{
		display.Primal.Of("the function " + display.Shorten(name, 16)), display.Tangent.Of("forward mode"), display.Adjoint.Of("reverse mode"),
	}
	for i, n := range runs {
		table.Rows = append(table.Rows, display.NewRow(titles[i],
			display.Plain.Of(format.Count(n.Flops)), ratio(n.Flops, runs[0].Flops),
			display.Plain.Of(format.Count(all(n))), ratio(all(n), all(runs[0]))))
	}
	return table
}

func tapeCosts(c *inspect.Cost) display.Document {
	table := display.Table{Header: []string{"", "pushes", "stack bytes", "static bytes"}, Right: []bool{false, true, true, true}}
	figure := plot.Figure{Title: "bytes on the stack tape", XLabel: "operations"}
	var notes display.Document
	for _, tape := range c.Tapes {
		name, static := "--save "+tape.Save, display.Plain.Of(format.Count(tape.Static))
		if tape.Save == "" {
			name = "its tape"
		}
		if refusal := tape.NoStatic; refusal != nil {
			static, notes = display.Faint.Of("none"), display.Document{display.Aside("At %s, %s.", c.LineOf(refusal.Span), refusal.Message)}
		}
		table.Rows = append(table.Rows, display.NewRow(display.Plain.Of(name), display.Plain.Of(format.Count(tape.Pushes)), display.Plain.Of(format.Count(tape.Stack)), static))
		figure.Series = append(figure.Series, plot.Series{Name: name, X: tape.Times, Y: tape.Bytes})
	}
	if snapshots := c.Tapes[len(c.Tapes)-1].Snapshots; snapshots > 0 {
		figure.Title += " and in snapshots"
		notes = append(notes, display.Aside("The bytes include the snapshots of #[checkpoint] loops: at most %s at a time.", format.Count(snapshots)))
	}
	if memory := c.Runs[len(c.Runs)-1].PeakBytes; memory >= notableMemory || c.HasCheckpoint && memory > 0 {
		notes = append(notes, display.Aside("With its arguments and working arrays, reverse mode takes at most %s bytes of memory.", format.Count(memory)))
	}
	if !slices.ContainsFunc(c.Tapes, func(tape inspect.TapeCost) bool { return tape.Stack > 0 }) {
		figure.Series, notes = nil, append(notes, display.Aside("The tape stays empty throughout, so there is nothing to plot."))
	}
	return slices.Concat(display.Document{table}, notes, charted(figure))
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
