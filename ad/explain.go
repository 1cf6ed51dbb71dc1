package ad

import (
	"context"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// A Derivation is one derivative with all its stages kept, for looking at.
type Derivation struct {
	// Primal is what was differentiated, with inner derivatives expanded. Every
	// Origin in the stages is in it or in what it calls.
	Primal *ir.Func
	Stages []Stage // linearize alone for forward mode; else to lower
	Slots  []Slot  // of the tape stage
}

// A Stage is the output of one pass. From transpose on, Func takes and gives what the derivative instruction does.
type Stage struct {
	Name    string
	Summary string
	Func    *ir.Func
}

// A Slot is a value that the tape stage saves.
type Slot struct {
	Slot     *ir.Slot
	Value    *ir.Value   // what is pushed
	In       *ir.Func    // where
	NeededBy []*ir.Instr // the users of the pop
	Saved    bool        // still, after trim
	Fate     string
}

// Explain takes a derivative instruction through the same passes as Expand and Lower.
func Explain(ctx context.Context, instr *ir.Instr, o Options) (*Derivation, error) {
	o.NaN = KeepNaN
	d, _, err := newExpander(ctx, o).begin(instr)
	if err != nil {
		return nil, blame(err, instr.Span)
	}
	out := &Derivation{Primal: d.request.primal}
	var untrimmed []*slot
	err = d.run(func(p pass) {
		root := d.snapshot()
		out.Stages = append(out.Stages, Stage{p.name, p.summary, root})
		if p.name == "tape" {
			untrimmed, out.Slots = d.slots, describeSlots(root, d.slots)
		}
	})
	if err != nil {
		return nil, blame(err, instr.Span)
	}
	for i, s := range untrimmed {
		out.Slots[i].Saved, out.Slots[i].Fate = !s.fate.dropped, "saved"
		if s.fate.dropped {
			out.Slots[i].Fate = s.fate.reason
		}
	}
	if d.request.isReverse() {
		lowered, err := Lower(ctx, d.root, o)
		if err != nil {
			return nil, blame(err, instr.Span)
		}
		out.Stages = append(out.Stages, Stage{"lower", lowerSummary, lowered})
	}
	return out, nil
}

// snapshot copies the derivative as it is now, since the next pass will change it.
func (d *derivative) snapshot() *ir.Func {
	c, copies := ir.NewCopier(), map[*ir.Func]*ir.Func{}
	for _, f := range slices.Concat(d.firstSweep(), d.secondSweep()[1:]) {
		copies[f] = f.Shell()
		c.Block(copies[f].Body, f.Body)
	}
	for _, f := range copies {
		for in := range f.Body.All() {
			if copied := copies[in.Callee]; copied != nil {
				in.Callee = copied
			}
		}
	}
	return copies[d.root]
}

func describeSlots(root *ir.Func, slots []*slot) []Slot {
	described, bySlot := make([]Slot, len(slots)), map[*ir.Slot]*Slot{}
	for i, s := range slots {
		described[i].Slot, bySlot[s.Slot] = s.Slot, &described[i]
	}
	for _, f := range ir.Reachable(root) {
		for in := range f.Body.All() {
			if s := bySlot[in.Slot]; s != nil && in.Op == ir.OpPush {
				s.Value, s.In = in.Last(), f
			}
			for _, arg := range in.Args {
				if arg.Def != nil && bySlot[arg.Def.Slot] != nil && !slices.Contains(bySlot[arg.Def.Slot].NeededBy, in) {
					s := bySlot[arg.Def.Slot]
					s.NeededBy = append(s.NeededBy, in)
				}
			}
		}
	}
	return described
}
