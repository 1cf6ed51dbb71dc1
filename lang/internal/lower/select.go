package lower

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A selection is a slice or a gather: a[1..3, 0], a[rows]. It has a value for each
// of its axes, whose type says what kind of axis that is:
//
//	i      i64          i..j   (i64, i64)
//	rows   [i64]        i..    (i64,)
//	                    ..     ()
//
// So the library functions that read and write one are keyed by types, like all others.

func (l *Lowerer) axis(index syntax.Expr) Value {
	bounds, ok := index.(*syntax.Range)
	switch {
	case !ok:
		return l.Converted(l.Expr(index), ir.I64)
	case bounds.Low == nil && bounds.High == nil:
		return UnitValue()
	}
	from := ir.Index(0)
	if bounds.Low != nil {
		from = l.integer(bounds.Low)
	}
	if bounds.High == nil {
		return Tuple(Leaf(from))
	}
	to := l.integer(bounds.High)
	if bounds.Inclusive {
		to = l.Plus(to, ir.Index(1))
	}
	return Tuple(Leaf(from), Leaf(to))
}

// A sweep is the places that a range or an array of indices visits along one axis.
type sweep struct {
	count   *ir.Value
	inRange bool
	// at gives place k, and the axes after this one as they are at that place.
	at func(k *ir.Value) (*ir.Value, []Value)
}

// sweep checks the first of axes against the array that it applies to.
func (l *Lowerer) sweep(array *ir.Value, axes []Value) sweep {
	axis, rest := axes[0], axes[1:]
	if axis.Type.Form == typing.ArrayForm {
		return l.gatherSweep(axis, rest)
	}
	n := l.B.Len(array)
	from, to := ir.Index(0), n
	if len(axis.Leaves) > 1 {
		to = axis.Leaves[1]
	}
	if len(axis.Leaves) > 0 {
		from = axis.Leaves[0]
		ordered := l.B.Binary(ir.OpAnd, l.B.Binary(ir.OpLe, ir.Index(0), from), l.B.Binary(ir.OpLe, from, to))
		l.B.Assert(l.B.Binary(ir.OpAnd, ordered, l.B.Binary(ir.OpLe, to, n)),
			"the slice {}..{} is out of range for an array of length {}", "a[i..j] needs 0 ≤ i ≤ j ≤ len(a)", from, to, n)
	}
	return sweep{l.Minus(to, from), true, func(k *ir.Value) (*ir.Value, []Value) { return l.Plus(from, k), rest }}
}

func (l *Lowerer) gatherSweep(indices Value, rest []Value) sweep {
	n := l.Length(indices)
	for _, other := range rest {
		if other.Type.Form == typing.ArrayForm {
			m := l.Length(other)
			l.B.Assert(l.B.Binary(ir.OpEq, n, m), "two arrays of indices go in step, but these have lengths {} and {}",
				"for every pairing, write a[rows][.., columns]", n, m)
		}
	}
	return sweep{n, false, func(k *ir.Value) (*ir.Value, []Value) {
		return l.Read(indices.Only(), k), lists.Map(rest, func(other Value) Value {
			if other.Type.Form == typing.ArrayForm {
				return l.Element(other, k)
			}
			return other
		})
	}}
}

// selected reads a selection of type t.
func (l *Lowerer) selected(array Value, axes []Value, t *typing.Type) Value {
	for len(axes) > 0 && axes[len(axes)-1].Type.IsUnit() {
		axes = axes[:len(axes)-1] // whole rows are shared, not copied
	}
	if len(axes) == 0 {
		return array
	}
	name := "slice"
	if axes[0].Type.Form == typing.ArrayForm {
		name = "gather"
	}
	return l.Helper(name, t, slices.Concat([]Value{array}, axes), func(l *Lowerer, args []Value) Value { return l.pick(args[0], args[1:], t) })
}

func (l *Lowerer) pick(array Value, axes []Value, t *typing.Type) Value {
	switch {
	case len(axes) == 0:
		return array
	case axes[0].Type.Form == typing.ScalarForm:
		return l.pick(l.checkedElement(array, axes[0].Only()), axes[1:], t)
	}
	s, element := l.sweep(array.Leaves[0], axes), l.checkedElement
	if s.inRange {
		element = l.Element
	}
	return l.Tabulate(s.count, t.Elem(), func(k *ir.Value) Value {
		i, rest := s.at(k)
		return l.pick(element(array, i), rest, t.Elem())
	})
}

// checkedElement fails if i is out of range.
func (l *Lowerer) checkedElement(array Value, i *ir.Value) Value {
	leaves := []*ir.Value{l.B.Read(ir.OpGet, array.Leaves[0], i)}
	for _, other := range array.Leaves[1:] {
		leaves = append(leaves, l.Read(other, i))
	}
	return Value{array.Type.Elem(), leaves[:len(array.Type.Elem().Leaves())]}
}

// replaced is array with v in place of a selection of type t. If v is of lower depth it is repeated.
func (l *Lowerer) replaced(array Value, axes []Value, t *typing.Type, v Value) Value {
	return l.Helper("replace", array.Type, slices.Concat([]Value{array, v}, axes), func(l *Lowerer, args []Value) Value {
		return Value{array.Type, l.scatter(args[0].Leaves, nil, args[2:], t, args[1])}
	})
}

// scatter writes one element at a time, by its whole path, so that no row is copied.
func (l *Lowerer) scatter(arrays, path []*ir.Value, axes []Value, t *typing.Type, v Value) []*ir.Value {
	switch {
	case len(axes) == 0 && t.Form == typing.ArrayForm:
		axes = []Value{UnitValue()}
	case len(axes) == 0:
		written := slices.Clone(arrays)
		for k, leaf := range v.stored() {
			written[k] = l.B.Write(ir.OpSet, arrays[k], path, leaf)
		}
		return written
	case axes[0].Type.Form == typing.ScalarForm:
		return l.scatter(arrays, append(slices.Clone(path), axes[0].Only()), axes[1:], t, v)
	}
	row := arrays[0]
	if len(path) > 0 {
		row = l.B.Read(ir.OpGet, row, path...)
	}
	s, repeats := l.sweep(row, axes), v.Type.Rank() < t.Rank()
	if !repeats {
		n := l.Length(v)
		l.B.Assert(l.B.Binary(ir.OpEq, s.count, n), "this assigns to {} elements, but is given an array of length {}",
			"make the lengths agree, or assign one number to them all", s.count, n)
	}
	return l.Count(s.count, arrays, func(k *ir.Value, arrays []*ir.Value) []*ir.Value {
		i, rest := s.at(k)
		part := v
		if !repeats {
			part = l.Element(v, k)
		}
		return l.scatter(arrays, append(slices.Clone(path), i), rest, t.Elem(), part)
	})
}
