package inspect

import (
	"slices"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

// tracedCode is the listing that a trace moves through. What has no line in it is no step.
type tracedCode struct {
	isWhole  bool
	builtins purity
	root     *listing.Printed
	printed  map[*ir.Func]*listing.Printed
	lines    map[*ir.Instr]CodeLine
	openings map[*ir.Instr]CodeLine // the line that each call is a part of
	yields   map[*ir.Block][]CodeLine
	fresh    map[*ir.Instr][]*ir.Value // what the variables that start anew in each loop start from
	blocks   map[*ir.Block]bool        // that are shown, as the insides of map and its like are not
	// measuring has the functions of a checkpoint's schedule that only measure the loop.
	measuring map[*ir.Func]bool

	pushes *Savings
	// final has what the final code saves for the built-in that is called at each place.
	final map[ir.Span][]Saving
	// unsure says that some built-in was not inlined, so that it saves what it pushes here.
	unsure bool
}

// newTracedCode lists f, which is the tape stage of d unless d is nil.
func newTracedCode(f *ir.Func, d *ad.Derivation, isWhole bool) *tracedCode {
	c := &tracedCode{
		isWhole: isWhole || d == nil, builtins: purity{}, lines: map[*ir.Instr]CodeLine{}, openings: map[*ir.Instr]CodeLine{},
		fresh: map[*ir.Instr][]*ir.Value{}, measuring: map[*ir.Func]bool{}, printed: map[*ir.Func]*listing.Printed{},
		yields: map[*ir.Block][]CodeLine{}, blocks: map[*ir.Block]bool{}, final: map[ir.Span][]Saving{},
	}
	list, how, primal := listing.Of(f), listing.Folding{InOrder: true}, f
	if d != nil {
		how.Recomputed, primal = RecomputedIntegers(list, d), d.Primal
	}
	c.pushes = SavingsOf(f, primal)
	if trimmed := StageOf(d, "trim"); trimmed != nil && !c.isWhole {
		for _, saving := range SavingsOf(trimmed, primal).All {
			if c.unsure = c.unsure || saving.In.Builtin; saving.Within {
				c.final[saving.At] = append(c.final[saving.At], saving)
			}
		}
	}
	for i, g := range list.Funcs {
		switch {
		case i > 0 && (c.isOpaque(g) || g.Builtin && !c.isWhole):
		case c.isWhole:
			c.index(list.Print(g))
		case g.Schedule != nil:
			c.indexSchedule(list.Print(g))
		default:
			c.index(list.Fold(g, how))
		}
	}
	return c
}

// isOpaque reports whether a call of f is one step. With nothing left out, a built-in that uses the tape is opened.
func (c *tracedCode) isOpaque(f *ir.Func) bool {
	return c.measuring[f] || c.builtins.isBuiltin(f) && (!c.isWhole || !takesTape(f))
}

func (c *tracedCode) index(printed *listing.Printed) {
	if c.root == nil {
		c.root = printed
	}
	c.printed[printed.Func] = printed
	guards := map[*ir.Instr]bool{}
	addGuards(guards, printed.Func)
	c.blocks[printed.Func.Body] = true
	for i, line := range printed.Lines {
		switch {
		case line.Part == listing.InstrLine && !guards[line.Instr]:
			c.lines[line.Instr] = CodeLine{printed, i, line.Instr}
			c.addOpenings(line.Instr, CodeLine{printed, i, nil})
			for _, inner := range line.Instr.Blocks {
				c.blocks[inner] = true
			}
			if line.Instr.Op.IsLoop() {
				c.addFresh(printed, line.Instr)
			}
		case line.Part == listing.YieldLine && !c.isWhole:
			for _, v := range line.Values {
				if v.Def != nil {
					c.addOpenings(v.Def, CodeLine{printed, i, nil})
				}
			}
			// A return that only names its values adds nothing to the step that receives them.
			computes := func(v *ir.Value) bool { return v.Def != nil && c.lines[v.Def].Printed == nil && v.Def.Op != ir.OpCopy }
			if line.Instr != nil || slices.ContainsFunc(line.Values, computes) && printed != c.root {
				c.yields[line.Block] = append(c.yields[line.Block], CodeLine{printed, i, line.Instr})
			}
		}
	}
}

// indexSchedule leaves out the arithmetic that places a checkpoint's snapshots, and keeps the trips that it runs again.
func (c *tracedCode) indexSchedule(printed *listing.Printed) {
	c.measuring[printed.Func] = !slices.ContainsFunc(ir.Reachable(printed.Func), func(g *ir.Func) bool { return g.Replay })
	for i, line := range printed.Lines {
		if line.Part == listing.InstrLine && line.Instr.Op == ir.OpCall && line.Instr.Callee.Schedule == nil {
			c.openings[line.Instr] = CodeLine{printed, i, line.Instr}
		}
	}
}

func (c *tracedCode) addFresh(printed *listing.Printed, loop *ir.Instr) {
	for k, start := range loop.Starts() {
		if printed.List(loop.Starts()[k:k+1]).Code() != printed.List(loop.Body().Carried()[k:k+1]).Code() {
			c.fresh[loop] = append(c.fresh[loop], start)
		}
	}
}

// addOpenings finds the calls in the expression that ends with in.
func (c *tracedCode) addOpenings(in *ir.Instr, at CodeLine) {
	if _, known := c.openings[in]; known {
		return
	}
	at.Instr = in
	c.openings[in] = at
	for _, arg := range in.Args {
		if arg.Def != nil {
			c.addOpenings(arg.Def, at)
		}
	}
}
