package own

import "github.com/adrepl/adrepl/ir"

// chooseOwnedParams starts the plans of functions that call each other. A
// parameter is owned if it, or a row of it, is ever consumed, since the caller's
// reference would otherwise make each write a copy.
func chooseOwnedParams(component ir.Component) {
	members := map[*ir.Func]bool{}
	for _, f := range component.Funcs {
		members[f] = true
	}
	var consumed []*ir.Value
	sources := map[*ir.Value][]*ir.Value{} // what is consumed whenever the key is
	for _, f := range component.Funcs {
		consumed = append(consumed, f.Body.Yield...)
		for in := range f.Body.All() {
			for _, block := range in.Blocks {
				consumed = append(consumed, block.Yield...)
			}
			for i, arg := range in.Args {
				switch {
				case !arg.Type.IsArray():
				case IsAlias(in) || readsRow(in):
					sources[in.Result()] = append(sources[in.Result()], arg)
				case in.Op == ir.OpCall && members[in.Callee]:
					param := in.Callee.Params()[i]
					sources[param] = append(sources[param], arg)
				case Consumes(in, i):
					consumed = append(consumed, arg)
				}
			}
		}
	}
	isConsumed := map[*ir.Value]bool{}
	for i := 0; i < len(consumed); i++ {
		if v := consumed[i]; v.Type.IsArray() && !isConsumed[v] {
			isConsumed[v] = true
			consumed = append(consumed, sources[v]...)
		}
	}
	for _, f := range component.Funcs {
		plan := &Plan{Recursive: component.Recursive, instrs: map[*ir.Instr]*steps{}, blocks: map[*ir.Block]*steps{}}
		for _, param := range f.Params() {
			plan.Owned = append(plan.Owned, isConsumed[param])
		}
		ir.Attach(f, plan)
	}
}
