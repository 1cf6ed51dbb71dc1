package lang

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A selection is a slice or a gather: a[1..3, 0], a[rows]. It has a value for each
// of its axes, whose type says what kind of axis that is:
//
//	i      i64          i..j   (i64, i64)
//	rows   [i64]        i..    (i64,)
//	                    ..     ()
//
// So the library functions that read and write one are keyed by types, like all others.

func (l *lowerer) axis(index syntax.Expr) value {
	bounds, ok := index.(*syntax.Range)
	switch {
	case !ok:
		return l.converted(l.expr(index), ir.I64)
	case bounds.Low == nil && bounds.High == nil:
		return unitValue()
	}
	from := ir.Index(0)
	if bounds.Low != nil {
		from = l.integer(bounds.Low)
	}
	if bounds.High == nil {
		return tuple(leaf(from))
	}
	to := l.integer(bounds.High)
	if bounds.Inclusive {
		to = l.plus(to, ir.Index(1))
	}
	return tuple(leaf(from), leaf(to))
}

// A sweep is the places that a range or an array of indices visits along one axis.
type sweep struct {
	count   *ir.Value
	inRange bool
	// at gives place k, and the axes after this one as they are at that place.
	at func(k *ir.Value) (*ir.Value, []value)
}

// sweep checks the first of axes against the array that it applies to.
func (l *lowerer) sweep(array *ir.Value, axes []value) sweep {
	axis, rest := axes[0], axes[1:]
	if axis.t.form == arrayForm {
		return l.gatherSweep(axis, rest)
	}
	n := l.b.Len(array)
	from, to := ir.Index(0), n
	if len(axis.leaves) > 1 {
		to = axis.leaves[1]
	}
	if len(axis.leaves) > 0 {
		from = axis.leaves[0]
		ordered := l.b.Binary(ir.OpAnd, l.b.Binary(ir.OpLe, ir.Index(0), from), l.b.Binary(ir.OpLe, from, to))
		l.b.Assert(l.b.Binary(ir.OpAnd, ordered, l.b.Binary(ir.OpLe, to, n)),
			"the slice {}..{} is out of range for an array of length {}", "a[i..j] needs 0 ≤ i ≤ j ≤ len(a)", from, to, n)
	}
	return sweep{l.minus(to, from), true, func(k *ir.Value) (*ir.Value, []value) { return l.plus(from, k), rest }}
}

func (l *lowerer) gatherSweep(indices value, rest []value) sweep {
	n := l.length(indices)
	for _, other := range rest {
		if other.t.form == arrayForm {
			m := l.length(other)
			l.b.Assert(l.b.Binary(ir.OpEq, n, m), "two arrays of indices go in step, but these have lengths {} and {}",
				"for every pairing, write a[rows][.., columns]", n, m)
		}
	}
	return sweep{n, false, func(k *ir.Value) (*ir.Value, []value) {
		return l.read(indices.only(), k), mapped(rest, func(other value) value {
			if other.t.form == arrayForm {
				return l.element(other, k)
			}
			return other
		})
	}}
}

// selected reads a selection of type t.
func (l *lowerer) selected(array value, axes []value, t *typ) value {
	for len(axes) > 0 && axes[len(axes)-1].t.isUnit() {
		axes = axes[:len(axes)-1] // whole rows are shared, not copied
	}
	if len(axes) == 0 {
		return array
	}
	name := "slice"
	if axes[0].t.form == arrayForm {
		name = "gather"
	}
	return l.helper(name, t, slices.Concat([]value{array}, axes), func(l *lowerer, args []value) value { return l.pick(args[0], args[1:], t) })
}

func (l *lowerer) pick(array value, axes []value, t *typ) value {
	switch {
	case len(axes) == 0:
		return array
	case axes[0].t.form == scalarForm:
		return l.pick(l.checkedElement(array, axes[0].only()), axes[1:], t)
	}
	s, element := l.sweep(array.leaves[0], axes), l.checkedElement
	if s.inRange {
		element = l.element
	}
	return l.tabulate(s.count, t.elem(), func(k *ir.Value) value {
		i, rest := s.at(k)
		return l.pick(element(array, i), rest, t.elem())
	})
}

// checkedElement fails if i is out of range.
func (l *lowerer) checkedElement(array value, i *ir.Value) value {
	leaves := []*ir.Value{l.b.Read(ir.OpGet, array.leaves[0], i)}
	for _, other := range array.leaves[1:] {
		leaves = append(leaves, l.read(other, i))
	}
	return value{array.t.elem(), leaves[:len(array.t.elem().leaves())]}
}

// replaced is array with v in place of a selection of type t. If v is of lower depth it is repeated.
func (l *lowerer) replaced(array value, axes []value, t *typ, v value) value {
	return l.helper("replace", array.t, slices.Concat([]value{array, v}, axes), func(l *lowerer, args []value) value {
		return value{array.t, l.scatter(args[0].leaves, nil, args[2:], t, args[1])}
	})
}

// scatter writes one element at a time, by its whole path, so that no row is copied.
func (l *lowerer) scatter(arrays, path []*ir.Value, axes []value, t *typ, v value) []*ir.Value {
	switch {
	case len(axes) == 0 && t.form == arrayForm:
		axes = []value{unitValue()}
	case len(axes) == 0:
		written := slices.Clone(arrays)
		for k, leaf := range v.stored() {
			written[k] = l.b.Write(ir.OpSet, arrays[k], path, leaf)
		}
		return written
	case axes[0].t.form == scalarForm:
		return l.scatter(arrays, append(slices.Clone(path), axes[0].only()), axes[1:], t, v)
	}
	row := arrays[0]
	if len(path) > 0 {
		row = l.b.Read(ir.OpGet, row, path...)
	}
	s, repeats := l.sweep(row, axes), v.t.rank() < t.rank()
	if !repeats {
		n := l.length(v)
		l.b.Assert(l.b.Binary(ir.OpEq, s.count, n), "this assigns to {} elements, but is given an array of length {}",
			"make the lengths agree, or assign one number to them all", s.count, n)
	}
	return l.count(s.count, arrays, func(k *ir.Value, arrays []*ir.Value) []*ir.Value {
		i, rest := s.at(k)
		part := v
		if !repeats {
			part = l.element(v, k)
		}
		return l.scatter(arrays, append(slices.Clone(path), i), rest, t.elem(), part)
	})
}
