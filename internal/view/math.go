package view

import (
	"context"
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/formula"
	"github.com/adrepl/adrepl/internal/inspect"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// Math shows the formulas of a vjp: typeset in a notebook, and elsewhere in the
// language's own notation. It fails as formula.Derive does.
func Math(ctx context.Context, of *lang.Function, d *ad.Derivation) (display.Document, error) {
	problem := &formula.Problem{Primal: d.Primal, VJP: inspect.StageOf(d, "trim"), Wrt: of.Wrt, Results: resultNames(of)}
	names := ir.Names(d.Primal)
	for _, param := range d.Primal.Params() {
		problem.Params = append(problem.Params, names[param])
	}
	f, err := formula.Derive(ctx, problem)
	if err != nil {
		return nil, err
	}
	notes := f.Renamed
	if f.Omitted > 0 {
		notes = append(notes, fmt.Sprintf("%s left out.", display.Count(f.Omitted, "more derivative")))
	} else if f.HasArrays {
		notes = append(notes, "The derivative by any other element is 0.")
	}
	text := []display.Block{formulaTable(f.Rows())}
	for _, note := range notes {
		text = append(text, display.Aside("%s", note))
	}
	return display.Document{display.Raw{Fallback: text, LaTeX: f.LaTeX(notes...)}}, nil
}

// resultNames names the leaves of f's result, and then those of each &mut parameter as f leaves it.
func resultNames(f *lang.Function) []string {
	name := f.Name
	if name == "closure" || strings.ContainsFunc(name, func(r rune) bool { return !syntax.IsNamePart(r) && !syntax.IsNameStart(r) }) {
		name = "f"
	}
	names := format.LeafNames(name, f.Result)
	for _, p := range f.Params {
		if p.RefMut {
			names = append(names, format.LeafNames("new_"+p.Name, p.Shape)...)
		}
	}
	return names
}

func formulaTable(rows []formula.Row) display.Table {
	table := display.Table{Right: []bool{true}, Tight: true}
	for i, row := range rows {
		if i > 0 && row.IsPartial != rows[i-1].IsPartial {
			table.Rows = append(table.Rows, display.Row{})
		}
		var left display.Cell
		if row.Left != "" {
			left = display.Cell{display.Primal.Of(row.Left), display.Plain.Of(" =")}
			if row.IsPartial {
				left[0].Style = display.Adjoint
			}
		}
		cells := []display.Cell{left, {display.Plain.Of(row.Right)}}
		if row.When != "" {
			cells = append(cells, display.Cell{display.Plain.Of("  " + row.When)})
		}
		table.Rows = append(table.Rows, display.Row{Cells: cells})
	}
	return table
}

// NoMath says why the function called name has no formula.
func NoMath(name string, refusal *formula.Refusal) display.Document {
	subject := "it"
	if refusal.Span.IsUsers() {
		subject = fmt.Sprintf("`%s`, on line %d,", excerpt(refusal.Span), refusal.Span.Line())
	}
	return display.Document{
		display.Sentence("There is no formula for the derivative of %s: %s %s.", name, subject, refusal.Reason),
		display.Aside("The derivative is a program all the same, and :tape shows it."),
	}
}
