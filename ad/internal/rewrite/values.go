package rewrite

import "github.com/adrepl/adrepl/ir"

// A Substitution says which values have been replaced, perhaps more than once.
type Substitution map[*ir.Value]*ir.Value

// Of is what stands for v in the end.
func (s Substitution) Of(v *ir.Value) *ir.Value {
	next, replaced := s[v]
	if !replaced {
		return v
	}
	s[v] = s.Of(next)
	return s[v]
}

// Bind replaces each of old with the value at its place in replacements.
func (s Substitution) Bind(old, replacements []*ir.Value) {
	for i, v := range old {
		s[v] = replacements[i]
	}
}

// MoveParams hands all but the first n of params to another block, and returns those n.
func MoveParams(params []*ir.Value, n int, to *ir.Block) []*ir.Value {
	for _, param := range params[n:] {
		param.Owner = to
		to.Params = append(to.Params, param)
	}
	return params[:n:n]
}

// MoveResults hands all but the first n of results to another instruction, and returns those n.
func MoveResults(results []*ir.Value, n int, to *ir.Instr) []*ir.Value {
	for _, result := range results[n:] {
		result.Def = to
		to.Results = append(to.Results, result)
	}
	return results[:n:n]
}

// FreeValues finds the values that a branch or loop uses in its blocks and does not define.
type FreeValues struct {
	wanted func(*ir.Value) bool
	known  map[*ir.Instr][]*ir.Value
}

// NewFreeValues finds those that are wanted, or all if that is nil.
func NewFreeValues(wanted func(*ir.Value) bool) *FreeValues {
	return &FreeValues{wanted, map[*ir.Instr][]*ir.Value{}}
}

// Of lists the free values of region, in the order of their first use.
func (fv *FreeValues) Of(region *ir.Instr) []*ir.Value {
	free, known := fv.known[region]
	if known || len(region.Blocks) == 0 {
		return free
	}
	seen := map[*ir.Value]bool{}
	for _, block := range region.Blocks {
		use := func(values []*ir.Value) {
			for _, v := range values {
				if !v.IsConst() && v.Block() != block && !seen[v] && (fv.wanted == nil || fv.wanted(v)) {
					seen[v] = true
					free = append(free, v)
				}
			}
		}
		for _, in := range block.Instrs {
			use(in.Args)
			use(fv.Of(in))
		}
		use(block.Yield)
	}
	fv.known[region] = free
	return free
}
