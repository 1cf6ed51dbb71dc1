package ir

import "slices"

// Callees lists the functions that f calls or differentiates, each once, in written order.
func (f *Func) Callees() []*Func {
	var callees []*Func
	seen := map[*Func]bool{}
	for in := range f.Body.All() {
		if in.Callee != nil && !seen[in.Callee] {
			seen[in.Callee] = true
			callees = append(callees, in.Callee)
		}
	}
	return callees
}

// Reachable lists root and all that it reaches, in the order of first mention.
func Reachable(root *Func) []*Func {
	var order []*Func
	seen := map[*Func]bool{}
	var visit func(*Func)
	visit = func(f *Func) {
		if !seen[f] {
			seen[f] = true
			order = append(order, f)
			for _, callee := range f.Callees() {
				visit(callee)
			}
		}
	}
	visit(root)
	return order
}

// A Component is one function, or several that call each other.
type Component struct {
	Funcs     []*Func
	Recursive bool
}

// Components lists all that roots reach, callees before their callers (Tarjan,
// 1972). It neither lists nor enters a function for which skip, if given, is true.
func Components(skip func(*Func) bool, roots ...*Func) []Component {
	const finished = int(^uint(0) >> 1)
	var components []Component
	var stack []*Func
	depth := map[*Func]int{}
	var visit func(*Func) int
	visit = func(f *Func) int {
		if d, seen := depth[f]; seen {
			return d
		}
		if skip != nil && skip(f) {
			return finished
		}
		own, lowest := len(stack), finished
		depth[f] = own
		stack = append(stack, f)
		for _, callee := range f.Callees() {
			lowest = min(lowest, visit(callee))
		}
		if lowest < own {
			return lowest
		}
		for _, member := range stack[own:] {
			depth[member] = finished
		}
		components = append(components, Component{slices.Clone(stack[own:]), lowest == own})
		stack = stack[:own]
		return finished
	}
	for _, root := range roots {
		visit(root)
	}
	return components
}
