package opt

// The length of a slice is a difference of two indices, such as (i + 1) * d - i * d. Where
// nearly all of it cancels, the length is known. Integers wrap, which keeps the laws of a ring.

import (
	"maps"

	"github.com/adrepl/adrepl/ir"
)

// A polynomial has the coefficient of each product of up to two integers. A factor that is nil is 1.
type polynomial map[[2]*ir.Value]int64

// difference is x - y, if that is a constant or one of the values that x is made of, and otherwise nil.
func difference(x, y *ir.Value) *ir.Value {
	const depth = 4
	p := polynomial{}
	p.add(x, nil, 1, depth)
	p.add(y, nil, -1, depth)
	maps.DeleteFunc(p, func(_ [2]*ir.Value, coefficient int64) bool { return coefficient == 0 })
	if constant, has := p[[2]*ir.Value{}]; len(p) == 0 || len(p) == 1 && has {
		return ir.IntConst(x.Type.Kind, constant)
	}
	for term, coefficient := range p {
		if len(p) == 1 && coefficient == 1 && term[1] == nil {
			return term[0]
		}
	}
	return nil
}

// add adds scale * v * factor.
func (p polynomial) add(v, factor *ir.Value, scale int64, depth int) {
	in := v.Def
	switch {
	case v.IsConst():
		p[[2]*ir.Value{factor}] += scale * v.Int()
	case in != nil && depth > 0 && (in.Op == ir.OpAdd || in.Op == ir.OpSub):
		p.add(in.Args[0], factor, scale, depth-1)
		p.add(in.Args[1], factor, arithmetic(in.Op, 0, scale), depth-1)
	case in != nil && depth > 0 && in.Op == ir.OpMul && (factor == nil || in.Args[0].IsConst() || in.Args[1].IsConst()):
		x, y := in.Args[0], in.Args[1]
		if x.IsConst() || !y.IsConst() && baseOf(y) != y {
			x, y = y, x
		}
		if y.IsConst() {
			p.add(x, factor, scale*y.Int(), depth-1)
		} else {
			p.add(x, y, scale, depth-1)
		}
	case p[[2]*ir.Value{factor, v}] != 0:
		p[[2]*ir.Value{factor, v}] += scale
	default:
		p[[2]*ir.Value{v, factor}] += scale
	}
}
