package ad

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/opt"
	"github.com/adrepl/adrepl/ir"
)

// A request says which derivative is wanted.
type request struct {
	op        ir.Op    // OpGrad, OpJVP or OpVJP
	primal    *ir.Func // prepared
	wrt       []bool   // the parameters that have tangents
	outputs   []bool   // the results that have tangents
	withValue bool
	// sparse leaves the seeds and adjoints of arrays sparse, for a caller that is generated too.
	sparse bool
	inRule bool // primal is a rule, and only its tangents or seeds vary
}

func (r request) isReverse() bool { return r.op != ir.OpJVP }

// A derivative is one request on its way through the stages.
type derivative struct {
	expander expander
	request  request
	analysis *analysis
	replays  *replays
	warnings *warnings
	err      error // the first; a pass that fails goes on with zeros

	root *ir.Func
	// private has the callees made for this derivative alone, which passes may change.
	private map[*ir.Func]bool
	// forwardHalf and forwardCall lead from a callee's second half, and from a call of it, to the first.
	forwardHalf map[*ir.Func]*ir.Func
	forwardCall map[*ir.Instr]*ir.Instr

	taped    map[*ir.Func]bool // the halves whose first parameter is this derivative's tape
	slots    []*slot
	lastSlot int // the highest slot number in use, at this order or a lower one
}

func newDerivative(e expander, r request) *derivative {
	return &derivative{expander: e, request: r, analysis: newAnalysis(e, r), replays: newReplays(), warnings: &warnings{}, private: map[*ir.Func]bool{}}
}

func (d *derivative) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *derivative) newSlot() *ir.Slot {
	d.lastSlot++
	return &ir.Slot{Number: d.lastSlot}
}

// functions lists the root, and then the private functions that it still reaches.
func (d *derivative) functions() []*ir.Func {
	functions := []*ir.Func{d.root}
	seen := map[*ir.Func]bool{}
	for i := 0; i < len(functions) && len(d.private) > 0; i++ {
		for _, callee := range functions[i].Callees() {
			if d.private[callee] && !seen[callee] {
				seen[callee] = true
				functions = append(functions, callee)
			}
		}
	}
	return functions
}

// secondSweep lists the functions that hold tangent or reverse code.
func (d *derivative) secondSweep() []*ir.Func {
	return lists.Filter(d.functions(), func(f *ir.Func) bool { return f == d.root || d.forwardHalf[f] != nil })
}

// firstSweep lists the functions that hold primal code.
func (d *derivative) firstSweep() []*ir.Func {
	return lists.Filter(d.functions(), func(f *ir.Func) bool { return d.forwardHalf[f] == nil })
}

// removeDead spares the branches and loops that will push an array for their twins.
func (d *derivative) removeDead() {
	var pinned []*ir.Instr
	for _, f := range d.secondSweep() {
		for in := range f.Body.All() {
			pushedHere := func(v *ir.Value) bool { return wantedWhole(v, in) && v.Role == ir.Primal && v.Block() != d.root.Body }
			if twin := in.Parent.Twin; twin != nil && twin.Parent != nil && slices.ContainsFunc(in.Args, pushedHere) {
				pinned = append(pinned, twin.Parent)
			}
		}
	}
	opt.RemoveDeadExcept(pinned, d.root, d.functions()[1:]...)
}

// liveCalls is the set of calls that the first sweep still makes.
func (d *derivative) liveCalls() map[*ir.Instr]bool {
	live := map[*ir.Instr]bool{}
	for _, f := range d.firstSweep() {
		for in := range f.Body.All() {
			if d.private[in.Callee] {
				live[in] = true
			}
		}
	}
	return live
}
