package listing

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// len(a) and fit(∂a, a) read only the shape of a. If a changes by its elements alone,
// they can name its latest value, and the earlier one needs no name of its own.

// reshapedIn has the variables of f that may get an array of another shape. The rest change only by their elements.
func reshapedIn(f *ir.Func) map[string]bool {
	reshaped, born := map[string]bool{"": true}, map[string]bool{}
	define := func(v *ir.Value, from ...*ir.Value) {
		name := Variable(v)
		isOther := func(source *ir.Value) bool { return Variable(source) != name }
		if len(from) == 0 || slices.ContainsFunc(from, isOther) {
			reshaped[name], born[name] = reshaped[name] || born[name], true
		}
	}
	for _, param := range f.Params() {
		define(param)
	}
	for in := range f.Body.All() {
		for k, v := range in.Results {
			switch {
			case !v.IsArray():
			case in.Op == ir.OpSet && !in.Last().IsArray():
				define(v, in.Args[0])
			case in.Op == ir.OpIf:
				define(v, in.Blocks[0].Yield[k], in.Blocks[1].Yield[k])
			case in.Op.IsLoop():
				define(v, in.Starts()[k])
				reshaped[Variable(v)] = reshaped[Variable(v)] || Variable(in.Body().Yield[k]) != Variable(v)
			default:
				define(v)
			}
		}
	}
	return reshaped
}

// readsOnlyShape reports whether any value of its variable would do for operand i, as for the a of len(a).
func (d *folder) readsOnlyShape(in *ir.Instr, i int) bool {
	return (in.Op == ir.OpLen || in.Op == ir.OpFit && i == 1) && !d.reshaped[Variable(in.Args[i])] && d.aliases[in.Args[i]] == nil
}
