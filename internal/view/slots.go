package view

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/ir"
)

const (
	maxSlots   = 24 // rows of the table
	maxNeeders = 2  // uses of one slot
)

// slots is the table of what the tape stage saves, and what trim did with each.
func (v *tapeView) slots(d *ad.Derivation) []display.Block {
	table := display.Table{Header: []string{"slot", "value", "type", "from", "needed by", "final code"}}
	// What a built-in pushes and trim takes off again would bury the user's own values.
	shown := keepIf(d.Slots, func(slot ad.Slot) bool { return slot.Saved || !slot.In.Builtin || d.Primal.Builtin })
	shown = shown[:min(len(shown), maxSlots)]
	for _, slot := range shown {
		fate := display.Plain.Of(slot.Fate)
		if slot.Saved {
			fate.Style = display.Tape
		}
		span := definition(slot)
		row := display.Row{Cells: []display.Cell{
			{display.Tape.Of(fmt.Sprint("#", slot.Slot.Number))},
			{display.ValueStyle(slot.Value).Of(v.after.Name(slot.Value))},
			{display.Plain.Of(slot.Value.Type.String())},
			{display.Plain.Of(place(span, slot.In, v.after.Funcs[0]))},
			v.needers(slot),
			{fate},
		}}
		row.Is, row.Lights = []string{slotKey(slot.Slot)}, []string{slotKey(slot.Slot)}
		v.sources.link(&row.Links, span)
		table.Rows = append(table.Rows, row)
	}
	var blocks []display.Block
	if len(shown) > 0 {
		blocks = append(blocks, table)
	}
	if gone := len(d.Slots) - len(shown); gone > 0 && len(shown) < maxSlots {
		blocks = append(blocks, display.Aside("Left out: %s within built-ins, which the final code does not save.", display.Count(gone, "slot")))
	} else if gone > 0 {
		saved := len(keepIf(d.Slots, func(slot ad.Slot) bool { return slot.Saved }))
		blocks = append(blocks, display.Aside("… %s left out; the final code saves %d of all %d.", display.Count(gone, "more slot"), saved, len(d.Slots)))
	}
	return blocks
}

func keepIf[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}

// definition is the place where a slot's value is made.
func definition(slot ad.Slot) ir.Span {
	switch v := slot.Value; {
	case v.Def != nil:
		return v.Def.Span
	case v.Owner != nil && v.Owner.Parent != nil:
		return v.Owner.Parent.Span
	}
	return slot.In.Span
}

func place(span ir.Span, in, root *ir.Func) string {
	switch {
	case !span.IsUsers() || in.Builtin:
		return wholeName(in)
	case in == root:
		return fmt.Sprint("line ", span.Line())
	}
	return fmt.Sprintf("%s, line %d", display.Shorten(wholeName(in), 16), span.Line())
}

// needers says what the reverse sweep wants a value for: ∂x of k * x.
func (v *tapeView) needers(slot ad.Slot) display.Cell {
	var uses []display.Cell
	for _, in := range slot.NeededBy {
		use := v.need(in)
		if !slices.ContainsFunc(uses, func(c display.Cell) bool { return slices.Equal(c, use) }) {
			uses = append(uses, use)
		}
		if len(uses) > maxNeeders {
			uses[maxNeeders] = display.Cell{display.Faint.Of("…")}
			break
		}
	}
	var cell display.Cell
	for i, use := range uses {
		if i > 0 {
			cell = append(cell, display.Plain.Of(", "))
		}
		cell = append(cell, use...)
	}
	return cell
}

func (v *tapeView) need(in *ir.Instr) display.Cell {
	const width = 32
	switch {
	case in.Op == ir.OpIf:
		return display.Cell{display.Plain.Of("the reverse branch")}
	case in.Op.IsLoop():
		return display.Cell{display.Plain.Of("the reverse loop")}
	case in.Origin == nil || len(in.Origin.Blocks) > 0:
		return display.Cell{display.Plain.Of(display.Shorten(v.after.Statement(in), width))}
	}
	of := display.Plain.Of(" of " + display.Shorten(v.after.Expression(in.Origin), width))
	// A term without a name is on its way into a sum that has one.
	for _, next := range in.Parent.Instrs[slices.Index(in.Parent.Instrs, in):] {
		if len(in.Results) == 1 && in.Result().Name == "" && slices.Contains(next.Args, in.Result()) {
			in = next
		}
	}
	if len(in.Results) == 1 && in.Result().Role == ir.Adjoint && in.Result().Name != "" {
		return display.Cell{display.Adjoint.Of(in.Result().Name), of}
	}
	return display.Cell{display.Plain.Of("pullback"), of}
}
