package opt

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// An array of at most maxSmallArray scalars is followed element by element, so
// that it vanishes if all its indices are constants.
const maxSmallArray = 12

// foldArray answers from the instruction that made an array. It never emits a read
// of an older array, which would keep that array alive across the write.
func (s *simplifier) foldArray(in *ir.Instr, t ir.Type) *ir.Value {
	switch in.Op {
	case ir.OpLen:
		return knownLength(in.Args[0])
	case ir.OpGet, ir.OpPeek:
		return knownElement(in.Args[0], in.Path())
	case ir.OpSparse:
		if in.Args[0].IsConst() {
			return ir.Zero(t)
		}
		if elements, ok := smallElements(in.Args[0]); ok && s.level == optimal {
			return s.emit(in, ir.OpArray, t, elements...)
		}
	case ir.OpFit:
		return s.foldFit(in, t)
	case ir.OpSet, ir.OpPut, ir.OpAccum, ir.OpAppend:
		return s.foldWrite(in, t)
	}
	return nil
}

// compareLengths turns a same_shape of flat arrays into an assertion about their
// lengths, which needs neither array, and reports whether it did.
func (s *simplifier) compareLengths(in *ir.Instr) bool {
	if s.level != optimal || in.Text == "" || in.Args[0].Type.Rank != 1 || in.Args[1].Type.Rank != 1 {
		return false
	}
	m, n := s.emit(in, ir.OpLen, ir.I64.Type(), in.Args[0]), s.emit(in, ir.OpLen, ir.I64.Type(), in.Args[1])
	in.Op, in.Args = ir.OpAssert, []*ir.Value{s.current(s.emit(in, ir.OpEq, ir.Bool.Type(), m, n)), m, n}
	if !strings.Contains(in.Text, "{}") {
		in.Text += ": {} and {}"
	}
	return true
}

func knownLength(array *ir.Value) *ir.Value {
	switch {
	case array.IsConst():
		return ir.Index(0)
	case definedBy(array, ir.OpArray) != nil:
		return ir.Index(len(array.Def.Args))
	case definedBy(array, ir.OpFill) != nil:
		return array.Def.Args[0]
	}
	return nil
}

// knownElement is the value at path, if reading it can neither fail nor give anything else.
func knownElement(array *ir.Value, path []*ir.Value) *ir.Value {
	passedRow := false
	for range 2 * maxSmallArray {
		if len(path) == 0 {
			if passedRow && !isSmall(array) {
				return nil // a long row has to be moved out of its matrix, or a write would copy it
			}
			return array
		}
		def, i, sparse := array.Def, path[0], array.Type.IsSparse()
		switch {
		case def == nil && array.IsConst() && sparse:
			return ir.Zero(array.Type.At(len(path)))
		case def == nil:
			return nil
		case def.Op == ir.OpSet || def.Op == ir.OpPut:
			if written := def.Path(); len(written) <= len(path) && slices.Equal(written, path[:len(written)]) {
				array, path = def.Last(), path[len(written):]
			} else if i.IsConst() && written[0].IsConst() && i != written[0] {
				array, passedRow = def.Args[0], passedRow || sparse && array.Type.Rank > len(path)
			} else {
				return nil
			}
		case def.Op != ir.OpArray && def.Op != ir.OpFill || !i.IsConst() || i.Int() < 0 || !knownLength(array).IsConst():
			return nil
		case i.Int() >= knownLength(array).Int():
			if !sparse {
				return nil
			}
			return ir.Zero(array.Type.At(len(path)))
		case def.Op == ir.OpFill:
			array, path = def.Last(), path[1:]
		default:
			array, path = def.Args[i.Int()], path[1:]
		}
	}
	return nil
}

// isKnownZero reports whether a sparse array is sure to hold nothing at path.
func isKnownZero(array *ir.Value, path []*ir.Value) bool {
	element := knownElement(array, path)
	return element != nil && element.IsZero()
}

func isSmall(array *ir.Value) bool {
	n := knownLength(array)
	return array.Type.Rank == 1 && n != nil && n.IsConst() && n.Bits <= maxSmallArray
}

// smallElements gives a copy of the elements of a small array of known scalars.
func smallElements(array *ir.Value) ([]*ir.Value, bool) {
	switch {
	case !isSmall(array):
		return nil, false
	case array.IsConst():
		return nil, true
	case array.Def.Op == ir.OpFill:
		return slices.Repeat([]*ir.Value{array.Def.Last()}, int(knownLength(array).Int())), true
	}
	return slices.Clone(array.Def.Args), true
}

func padded(elements []*ir.Value, n int, t ir.Type) []*ir.Value {
	for len(elements) < n {
		elements = append(elements, ir.Zero(t))
	}
	return elements
}

func (s *simplifier) foldFit(in *ir.Instr, t ir.Type) *ir.Value {
	d, like := in.Args[0], in.Args[1]
	if def := definedBy(d, ir.OpSparse); def != nil && def.Args[0] == like {
		return like
	}
	if s.level != optimal || !isSmall(like) {
		return nil
	}
	elements := make([]*ir.Value, knownLength(like).Int())
	for i := range elements {
		elements[i] = s.emit(in, ir.OpPeek, t.At(1), d, ir.Index(i))
	}
	return s.emit(in, ir.OpArray, t, elements...)
}

func (s *simplifier) foldWrite(in *ir.Instr, t ir.Type) *ir.Value {
	array, path, v := in.Args[0], in.Path(), in.Last()
	switch {
	case in.Op == ir.OpAccum && v.IsZero() && v.Type.IsArray(), in.Op == ir.OpPut && v.IsZero() && array.IsZero():
		return array
	case in.Op == ir.OpAccum && len(path) == 0 && array.IsZero():
		return v
	case s.level != optimal:
		return nil
	case in.Op == ir.OpPut && v.IsArray() && v.IsZero() && isKnownZero(array, path):
		return array
	case in.Op == ir.OpAccum && len(path) > 0 && v.IsArray() && isKnownZero(array, path):
		return s.emit(in, ir.OpPut, t, in.Args...)
	}
	elements, ok := smallElements(array)
	switch {
	case !ok:
		return nil
	case in.Op == ir.OpAppend:
		return s.emit(in, ir.OpArray, t, append(elements, v)...)
	case len(path) == 0:
		return s.addSmall(in, elements, v)
	case !path[0].IsConst() || path[0].Bits >= maxSmallArray || in.Op == ir.OpSet && int(path[0].Int()) >= len(elements):
		return nil
	}
	i := int(path[0].Int())
	if elements = padded(elements, i+1, v.Type); in.Op == ir.OpAccum {
		v = s.emit(in, ir.OpAdd, v.Type, elements[i], v)
	}
	elements[i] = v
	return s.emit(in, ir.OpArray, t, elements...)
}

func (s *simplifier) addSmall(in *ir.Instr, sums []*ir.Value, d *ir.Value) *ir.Value {
	terms, ok := smallElements(d)
	if !ok {
		return nil
	}
	for i, term := range terms {
		if i < len(sums) {
			sums[i] = s.emit(in, ir.OpAdd, term.Type, sums[i], term)
		} else {
			sums = append(sums, term)
		}
	}
	return s.emit(in, ir.OpArray, d.Type, sums...)
}
