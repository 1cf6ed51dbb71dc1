package lang

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// checkLengths holds a value to each [T; n] in its written type, and blames a
// place if it does not fit. It skips an n that another unit has checked, unless it is a literal.
func (l *lowerer) checkLengths(written syntax.Type, v value, at ir.Span) {
	if !l.hasLength(written) {
		return
	}
	switch written := written.(type) {
	case *syntax.TupleType:
		for i, elem := range written.Elems {
			l.checkLengths(elem, v.part(i), at)
		}
	case *syntax.ArrayType:
		defer l.at(at)()
		n := l.length(v)
		var want *ir.Value
		if literal, ok := written.Len.(*syntax.Int); ok {
			want = ir.IntConst(ir.I64, literal.Value)
		} else if l.types[written.Len] != nil {
			want = l.integer(written.Len)
		}
		if want != nil {
			l.b.Assert(l.b.Binary(ir.OpEq, n, want), withoutHoles(brief(written))+" is an array of length {}, but this one has length {}",
				fmt.Sprintf("for any length, write the type as %s", v.t), want, n)
		}
		if l.hasLength(written.Elem) {
			l.count(n, nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
				l.checkLengths(written.Elem, l.element(v, i), at)
				return nil
			})
		}
	}
}

func (l *lowerer) hasLength(written syntax.Type) bool {
	switch written := written.(type) {
	case *syntax.ArrayType:
		_, literal := written.Len.(*syntax.Int)
		return literal || l.types[written.Len] != nil || l.hasLength(written.Elem)
	case *syntax.TupleType:
		return slices.ContainsFunc(written.Elems, l.hasLength)
	}
	return false
}
