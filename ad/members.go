package ad

import (
	"slices"

	"github.com/adrepl/adrepl/internal/opt"
	"github.com/adrepl/adrepl/ir"
)

// members lists the root, and then the private functions that it still reaches.
func (d *derivative) members() []*ir.Func {
	members := []*ir.Func{d.root}
	seen := map[*ir.Func]bool{}
	for i := 0; i < len(members) && len(d.private) > 0; i++ {
		for _, callee := range members[i].Callees() {
			if d.private[callee] && !seen[callee] {
				seen[callee] = true
				members = append(members, callee)
			}
		}
	}
	return members
}

// secondSweep lists the members that hold tangent or reverse code.
func (d *derivative) secondSweep() []*ir.Func {
	return filter(d.members(), func(f *ir.Func) bool { return f == d.root || d.forwardHalf[f] != nil })
}

// firstSweep lists the members that hold primal code.
func (d *derivative) firstSweep() []*ir.Func {
	return filter(d.members(), func(f *ir.Func) bool { return d.forwardHalf[f] == nil })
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
	opt.RemoveDeadExcept(pinned, d.root, d.members()[1:]...)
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
