package lower

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
)

// checkLengths holds a value to each [T; n] in its written type, and blames a
// place if it does not fit. It skips an n that another unit has checked, unless it is a literal.
func (l *Lowerer) checkLengths(written syntax.Type, v Value, at ir.Span) {
	if !l.hasLength(written) {
		return
	}
	switch written := written.(type) {
	case *syntax.TupleType:
		for i, elem := range written.Elems {
			l.checkLengths(elem, v.Part(i), at)
		}
	case *syntax.ArrayType:
		defer l.at(at)()
		n := l.Length(v)
		var want *ir.Value
		if literal, ok := written.Len.(*syntax.Int); ok {
			want = ir.IntConst(ir.I64, literal.Value)
		} else if l.Types[written.Len] != nil {
			want = l.integer(written.Len)
		}
		if want != nil {
			l.B.Assert(l.B.Binary(ir.OpEq, n, want), WithoutHoles(fault.Brief(written))+" is an array of length {}, but this one has length {}",
				fmt.Sprintf("for any length, write the type as %s", v.Type), want, n)
		}
		if l.hasLength(written.Elem) {
			l.Count(n, nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
				l.checkLengths(written.Elem, l.Element(v, i), at)
				return nil
			})
		}
	}
}

func (l *Lowerer) hasLength(written syntax.Type) bool {
	switch written := written.(type) {
	case *syntax.ArrayType:
		_, literal := written.Len.(*syntax.Int)
		return literal || l.Types[written.Len] != nil || l.hasLength(written.Elem)
	case *syntax.TupleType:
		return slices.ContainsFunc(written.Elems, l.hasLength)
	}
	return false
}
