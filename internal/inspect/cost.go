package inspect

import (
	"errors"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/plot"
	"github.com/adrepl/adrepl/ir"
)

// notableMemory is the least peak of the heap that is more than the allocator's rounding.
const notableMemory = 64 << 10

// Cost is the display of :cost.
func (c *Call) Cost() (display.Document, error) {
	if err := c.needsDerivative(); err != nil {
		return nil, err
	}
	ones := func(int) float64 { return 1 }
	var counts [3]engine.Counts
	results, err := c.count(c.f, c.args, &counts[0])
	if err != nil {
		return nil, err
	}
	tangents := slices.Concat(c.args, filled(c.varying(), ones))
	if _, err := c.count(c.derivative(ir.OpJVP, true), tangents, &counts[1]); err != nil {
		return nil, err
	}
	reverse, operands := c.derivative(ir.OpGrad, true), c.args
	if !c.isScalar() {
		reverse, operands = c.derivative(ir.OpVJP, true), slices.Concat(c.args, filled(withFloats(results), ones))
	}
	if _, err := c.count(reverse, operands, &counts[2]); err != nil {
		return nil, err
	}
	doc := display.Document{operationTable(c.name, counts), passes(len(flatten(c.varying())), len(flatten(results)))}
	tapes, err := c.tapeCosts(reverse, operands, counts[2].PeakBytes)
	return append(doc, tapes...), err
}

func (c *Call) count(f *ir.Func, args []ir.Data, counts *engine.Counts) ([]ir.Data, error) {
	final, err := c.Compile(f, c.Options)
	if err != nil {
		return nil, err
	}
	return c.watch(final, args, engine.Probe{Counts: counts})
}

func operationTable(name string, counts [3]engine.Counts) display.Table {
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
	for i, n := range counts {
		table.Rows = append(table.Rows, display.NewRow(titles[i],
			display.Plain.Of(format.Count(n.Flops)), ratio(n.Flops, counts[0].Flops),
			display.Plain.Of(format.Count(all(n))), ratio(all(n), all(counts[0]))))
	}
	return table
}

func passes(inputs, outputs int) display.Paragraph {
	runs := func(n int) string {
		if n == 1 {
			return "1 run"
		}
		return format.Count(n) + " runs"
	}
	whole := "gradient"
	if outputs != 1 {
		whole = "Jacobian"
	}
	return display.Aside("The whole %s takes %s of forward mode, or %s of reverse mode.", whole, runs(inputs), runs(outputs))
}

func (c *Call) tapeCosts(reverse *ir.Func, operands []ir.Data, memory int64) (display.Document, error) {
	table := display.Table{Header: []string{"", "pushes", "stack bytes", "static bytes"}, Right: []bool{false, true, true, true}}
	figure := plot.Figure{Title: "bytes on the stack tape", XLabel: "operations"}
	var doc display.Document
	var peak, highest int64
	var snapshots int
	for _, save := range []string{"all", "min"} {
		options := c.Options
		options.SaveAll = save == "all"
		expanded, err := ad.Expand(c.Context, reverse, options)
		if err != nil {
			return nil, err
		}
		m := newTapeMeter()
		if _, err := c.watch(expanded, operands, engine.Probe{Tracer: m}); err != nil {
			return nil, err
		}
		if options.SaveAll == c.Options.SaveAll {
			peak = m.stack.peak
			if isStatic, err := c.isStatic(expanded); err != nil {
				return nil, err
			} else if isStatic {
				peak = m.static.peak
			}
		}
		static := display.Plain.Of(format.Count(m.static.peak))
		options.Tape = ad.TapeStatic
		_, err = ad.Lower(c.Context, expanded, options)
		if refusal, refused := errors.AsType[*ir.Error](err); refused {
			static = display.Faint.Of("none")
			doc = display.Document{display.Aside("At %s, %s.", c.lineOf(refusal.Span), refusal.Message)}
		} else if err != nil {
			return nil, err
		}
		table.Rows = append(table.Rows, display.NewRow(
			display.Plain.Of("--save "+save), display.Plain.Of(format.Count(m.pushes)), display.Plain.Of(format.Count(m.stack.peak)), static))
		figure.Series = append(figure.Series, m.series("--save "+save))
		highest, snapshots = max(highest, m.stack.peak), m.mostSnapshots
	}
	if snapshots > 0 {
		figure.Title += " and in snapshots"
		doc = append(doc, display.Aside("The bytes include the snapshots of #[checkpoint] loops: at most %s at a time.", format.Count(snapshots)))
	}
	if memory >= notableMemory || hasCheckpoint(c.f) && memory > 0 {
		doc = append(doc, display.Aside("With its arguments and working arrays, reverse mode takes at most %s bytes of memory.", format.Count(memory)))
	}
	if highest == 0 {
		figure.Series, doc = nil, append(doc, display.Aside("The tape stays empty throughout, so there is nothing to plot."))
	}
	summary := display.Code{display.NewLine(display.Tape.Of(fmt.Sprintf("peak tape: %d bytes", peak)))}
	return slices.Concat(display.Document{table}, doc, charted(figure), display.Document{summary}), nil
}

// isStatic reports whether the settings in force lower the tapes of f to structs.
func (c *Call) isStatic(f *ir.Func) (bool, error) {
	if c.Options.Tape != ad.TapeAuto {
		return c.Options.Tape == ad.TapeStatic, nil
	}
	lowered, err := ad.Lower(c.Context, f, c.Options)
	if err != nil {
		return false, err
	}
	for _, g := range ir.Reachable(lowered) {
		for in := range g.Body.All() {
			if in.Op == ir.OpTape {
				return false, nil
			}
		}
	}
	return true, nil
}
