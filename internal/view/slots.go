package view

// The slot table has a row for each value that the tape stage pushes, with what trim
// did with it, and then one for all else that the final code saves.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/inspect"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

const (
	maxSlots   = 24 // rows of the table
	maxSaved   = 64 // rows, if they are all saved
	maxNeeders = 2  // uses of one slot
	// maxSourceWidth is that of an expression in the table.
	maxSourceWidth = 36
)

// A slotRow is one slot, or all that one call of a built-in saves.
type slotRow struct {
	numbers []int
	values  []string
	types   []string
	style   display.Style
	builtin string // that it is for, if that is worth saying
	at      ir.Span
	from    string
	needers display.Cell
	fate    string // if it is not saved
	// saved is "" or says when the final code saves it.
	saved string
}

// A slotKind is what the copies of a push have in common, in every stage.
type slotKind struct {
	what, builtin string
	at            ir.Span
}

const (
	savedAlways    = "saved"
	savedWithValue = "saved by value_and_grad"
)

type slotTable struct {
	Options
	list       *listing.Listing
	funcs      []*ir.Func // the user's
	rows       []*slotRow
	byKind     map[slotKind]*slotRow
	recomputed map[*ir.Value]bool
}

func newSlotTable(d, withValue *ad.Derivation, list *listing.Listing, o Options) *slotTable {
	t := &slotTable{Options: o, list: list, byKind: map[slotKind]*slotRow{}}
	t.funcs = lists.Filter(ir.Reachable(d.Primal), func(f *ir.Func) bool { return !f.Builtin && f.Span.IsUsers() })
	if !o.Whole {
		t.recomputed = inspect.RecomputedIntegers(list, d, cmp.Or(withValue, d))
	}
	integers := &slotRow{values: []string{"counters and indices"}, fate: "recomputed"}
	savings := map[*ir.Slot]inspect.Saving{}
	for _, saving := range inspect.SavingsOf(list.Funcs[0], d.Primal).All {
		savings[saving.Push.Slot] = saving
	}
	for _, slot := range d.Slots {
		switch {
		case t.recomputed[slot.Value.Origin]:
			integers.add(slot.Slot.Number, "counters and indices", slot.Value.Type)
		case o.Whole || !slot.In.Builtin || d.Primal.Builtin:
			t.addSlot(slot, savings[slot.Slot])
		}
	}
	t.addFinal(d, savedAlways)
	if withValue != nil {
		t.addFinal(withValue, savedWithValue)
	}
	t.addSnapshots(d.Primal)
	if integers.numbers != nil {
		t.rows = append(t.rows, integers)
	}
	return t
}

func (r *slotRow) add(number int, value string, of ir.Type) {
	if number > 0 && !slices.Contains(r.numbers, number) {
		r.numbers = append(r.numbers, number)
	}
	// Arrays come last, next to the built-in that they are for.
	if !slices.Contains(r.values, value) && of.IsArray() {
		r.values = append(r.values, value)
	} else if !slices.Contains(r.values, value) {
		r.values = slices.Insert(r.values, 0, value)
	}
	if !slices.Contains(r.types, of.String()) {
		r.types = append(r.types, of.String())
	}
}

func (t *slotTable) addSlot(slot ad.Slot, saving inspect.Saving) {
	row := &slotRow{style: display.ValueStyle(slot.Value), at: saving.At, needers: t.needers(slot), fate: slot.Fate}
	row.from = t.place(saving.At, slot.In)
	value, name := display.Shorten(saving.What, maxSourceWidth), t.list.Name(slot.Value)
	switch {
	case !saving.Named && (t.Whole || slot.In.Builtin):
		value = name
	case !saving.Named: // it has one of lowering's own variables, as the code above has
		if source, whole := t.list.Source(slot.Value); whole {
			value = display.Shorten(source, maxSourceWidth)
		}
	case t.Whole && listing.Variable(slot.Value) == "":
		value = name + " = " + saving.What
	case t.Whole:
		value = name
	}
	if row.add(slot.Slot.Number, value, slot.Value.Type); slot.Saved {
		row.saved = savedAlways
	}
	if kind := kindOf(saving); !saving.Within && (t.byKind[kind] == nil || slot.Saved) {
		t.byKind[kind] = row
	}
	t.rows = append(t.rows, row)
}

func kindOf(saving inspect.Saving) slotKind {
	if saving.Within {
		return slotKind{builtin: cmp.Or(saving.For, wholeName(saving.In)), at: saving.At.Or(saving.In.Span)}
	}
	return slotKind{what: saving.What, at: saving.At}
}

// addFinal accounts for each push of a derivation's final code.
func (t *slotTable) addFinal(d *ad.Derivation, when string) {
	inner, replayed := map[*ir.Slot]bool{}, map[*ir.Func]bool{}
	for _, f := range ir.Reachable(d.Primal) {
		for in := range f.Body.All() {
			inner[in.Slot] = true
		}
	}
	final := inspect.StageOf(d, "trim")
	for _, replay := range lists.Filter(ir.Reachable(final), isReplay) {
		for _, f := range ir.Reachable(replay) {
			replayed[f] = true
		}
	}
	for _, saving := range inspect.SavingsOf(final, d.Primal).All {
		slot, kind := saving.Push.Slot, kindOf(saving)
		if saving.In.Builtin {
			kind.at = saving.In.Span
		}
		row := t.byKind[kind]
		// Where its function is inlined, a parameter goes by its caller's name.
		isSame := func(r *slotRow) bool { return r.fate != "" && r.saved != "" && r.numbers[0] == slot.Number }
		if i := slices.IndexFunc(t.rows, isSame); row == nil && i >= 0 && !saving.Within && !replayed[saving.In] && !inner[slot] {
			row = t.rows[i]
		}
		if row == nil {
			row = &slotRow{style: display.ValueStyle(saving.Push.Last()), builtin: kind.builtin, at: saving.At, from: t.place(saving.At, saving.In)}
			if saving.For != "" && kind.builtin == "" {
				row.needers = display.Cell{display.Plain.Of("pullback of " + saving.For)}
			}
			t.rows, t.byKind[kind] = append(t.rows, row), row
		}
		switch {
		case row.saved != "":
		case slot.InFrame:
			row.saved = "pushed by a rule"
		case replayed[saving.In]:
			row.saved = "saved while a checkpoint runs again"
		case inner[slot]:
			row.saved = "saved by an inner derivative"
		default:
			row.saved = when
		}
		number := slot.Number
		if when != savedAlways {
			number = 0 // it has none in the code that is shown
		}
		if row.fate == "" {
			row.add(number, display.Shorten(saving.What, maxSourceWidth), saving.Push.Last().Type)
		} else if number > 0 && !slices.Contains(row.numbers, number) {
			row.numbers = append(row.numbers, number)
		}
	}
}

func (t *slotTable) addSnapshots(primal *ir.Func) {
	for _, f := range ir.Reachable(primal) {
		for in := range f.Body.All() {
			if in.Snapshots != 0 && slices.ContainsFunc(t.list.Funcs, func(g *ir.Func) bool { return isSchedule(g) && g.Span == in.Span }) {
				t.rows = append(t.rows, &slotRow{values: []string{"snapshots"}, at: in.Span, from: t.place(in.Span, f), saved: "saved while the loop is reversed"})
			}
		}
	}
}

// place is "line 3", with the function's name if that is not the one asked about.
func (t *slotTable) place(at ir.Span, in *ir.Func) string {
	const width = 16
	if !at.IsUsers() || in.Builtin {
		return wholeName(in)
	}
	i := slices.IndexFunc(t.funcs, func(f *ir.Func) bool {
		return f.Span.Source == at.Source && f.Span.Start <= at.Start && at.End <= f.Span.End
	})
	if i <= 0 {
		return fmt.Sprint("line ", at.Line())
	}
	return fmt.Sprintf("%s, line %d", display.Shorten(t.funcs[i].Name, width), at.Line())
}

// blocks is the table. If it is long, the rows that are saved are the last to be left out.
func (t *slotTable) blocks(sources sources) []display.Block {
	if t.rows == nil {
		return nil
	}
	table := display.Table{Header: []string{"slot", "value", "type", "from", "needed by", "final code"}}
	saved := len(lists.Filter(t.rows, func(row *slotRow) bool { return row.saved != "" }))
	spare := t.limit(maxSlots) - saved
	for _, row := range t.rows {
		if row.saved == "" {
			spare--
		}
		if len(table.Rows) < t.limit(maxSaved) && (row.saved != "" || spare >= 0) {
			table.Rows = append(table.Rows, row.draw(sources))
		}
	}
	if !slices.ContainsFunc(t.rows, func(row *slotRow) bool { return row.needers != nil }) {
		const needers = 4
		table.Header = slices.Delete(table.Header, needers, needers+1)
		for i, row := range table.Rows {
			table.Rows[i].Cells = slices.Delete(row.Cells, needers, needers+1)
		}
	}
	if gone := len(t.rows) - len(table.Rows); gone > 0 {
		return []display.Block{table, display.Aside("… %s left out; the final code saves %d of all %d.", counted(gone, "more row"), saved, len(t.rows))}
	}
	return []display.Block{table}
}

func (r *slotRow) draw(sources sources) display.Row {
	value := display.Cell{r.style.Of(format.List(r.values, "and"))}
	if r.builtin != "" {
		value = append(value, display.Plain.Of(", for "+r.builtin))
	}
	fate := display.Cell{display.Tape.Of(r.saved)}
	if r.saved == "" {
		fate = display.Cell{display.Plain.Of(r.fate)}
	} else if r.saved == savedWithValue && r.fate != "" {
		reason, _, _ := strings.Cut(r.fate, ":")
		fate = append(display.Cell{display.Plain.Of(reason + "; ")}, fate...)
	}
	row := display.Row{Cells: []display.Cell{
		{display.Tape.Of(numberList(r.numbers))}, value, {display.Plain.Of(strings.Join(r.types, ", "))}, {display.Plain.Of(r.from)}, r.needers, fate,
	}}
	for _, number := range r.numbers {
		row.Is = append(row.Is, slotKey(&ir.Slot{Number: number}))
	}
	row.Lights = slices.Clone(row.Is)
	sources.link(&row.Links, r.at)
	return row
}

// numberList is "#1-3 #7".
func numberList(numbers []int) string {
	slices.Sort(numbers)
	var runs []string
	for start := 0; start < len(numbers); {
		end := start
		for end+1 < len(numbers) && numbers[end+1] == numbers[end]+1 {
			end++
		}
		text := fmt.Sprint("#", numbers[start])
		if end > start {
			text += fmt.Sprint("-", numbers[end])
		}
		runs, start = append(runs, text), end+1
	}
	return strings.Join(runs, " ")
}

// needers says what the reverse sweep wants a value for: ∂x of k * x.
func (t *slotTable) needers(slot ad.Slot) display.Cell {
	most := 1
	if t.Whole {
		most = maxNeeders
	}
	var uses []display.Cell
	for _, in := range slot.NeededBy {
		use := t.need(in)
		if !slices.ContainsFunc(uses, func(c display.Cell) bool { return c[len(c)-1] == use[len(use)-1] }) {
			uses = append(uses, use)
		}
		if len(uses) > most {
			uses[most] = display.Cell{display.Faint.Of("…")}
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

func (t *slotTable) need(in *ir.Instr) display.Cell {
	const width = 24
	switch {
	case in.Op == ir.OpIf:
		return display.Cell{display.Plain.Of("the reverse branch")}
	case in.Op.IsLoop():
		return display.Cell{display.Plain.Of("the reverse loop")}
	case in.Origin == nil || len(in.Origin.Blocks) > 0:
		return display.Cell{display.Plain.Of("the reverse sweep")}
	}
	text := t.list.Expression(in.Origin)
	if !t.Whole && in.Origin.Span.IsUsers() {
		text = t.list.SourceOf(in.Origin)
	}
	of := display.Plain.Of(" of " + display.Shorten(text, width))
	// A term without a name is on its way into a sum that has one.
	for _, next := range in.Parent.Instrs[slices.Index(in.Parent.Instrs, in):] {
		if len(in.Results) == 1 && in.Result().Name == "" && slices.Contains(next.Args, in.Result()) {
			in = next
		}
	}
	name := ""
	if len(in.Results) == 1 && in.Result().Role == ir.Adjoint {
		if name = listing.Variable(in.Result()); t.Whole {
			name = in.Result().Name
		}
	}
	return display.Cell{display.Adjoint.Of(cmp.Or(name, "∂")), of}
}
