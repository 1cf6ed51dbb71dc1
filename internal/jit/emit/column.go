package emit

// A loop that walks down a column, m[i][k] with only i moving, meets a new row on
// every trip, so it cannot check them beforehand. Instead a trip starts by checking
// each of its rows once. If one is short or shared, the strip ends there, before
// the trip has done anything, and a checked trip takes over.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

func isSmallIndex(i *ir.Value) bool { return i.IsConst() && i.Bits < loops.MaxOffset }

// isColumn reports whether in takes a scalar at an invariant index from the row
// that a stream reaches at level.
func (l *innermost) isColumn(in *ir.Instr, level int) bool {
	path := in.Path()
	if level < 0 || level != len(path)-2 || len(path) != in.Args[0].Type.Rank || !l.IsInvariant(path[level+1]) {
		return false
	}
	// A lone get gains nothing, since its own check does not return either.
	return in.Op != ir.OpGet || isSmallIndex(path[level+1]) || l.changed[l.e.varOf(in.Args[0])]
}

// findColumns gives t the slots of the column accesses, or jumps to refused.
func (s *strip) findColumns(t *trip, refused wasm.Label) {
	t.columns = map[*ir.Instr]slot{}
	for _, first := range s.columns {
		if _, found := t.columns[first]; found {
			continue
		}
		a := s.accesses[first]
		sharing := slices.DeleteFunc(slices.Clone(s.columns), func(in *ir.Instr) bool { return *s.accesses[in] != *a })
		fields := 0
		for _, in := range sharing {
			if i := in.Path()[a.level+1]; isSmallIndex(i) {
				fields = max(fields, int(i.Bits)+1)
			}
		}
		row := s.Let(slot{a.pointer.Expr, a.offsetOn(t)}.load(a.element))
		s.Touch(row, heap.HeaderSize+fields*heap.WordSize)
		length := s.Let(lengthOf(row))
		if a.written {
			s.JumpUnless(countOf(row).Is(1), refused)
		}
		if fields > 0 {
			s.JumpUnless(length.Ge(wasm.Int64(int64(fields))), refused)
		}
		checked := map[*ir.Value]slot{}
		for _, in := range sharing {
			i := in.Path()[a.level+1]
			if _, ok := checked[i]; !ok {
				if checked[i] = s.slotAt(row, i); !isSmallIndex(i) {
					s.JumpUnless(s.value(i).Below(length), refused)
					checked[i] = s.pin(checked[i])
				}
			}
			t.columns[in] = checked[i]
		}
	}
}

func (e *function) columnAccess(in *ir.Instr, at slot) {
	if own.IsRead(in) {
		e.bind(in.Result(), at.load(in.Result().Type))
	} else {
		t := in.Last().Type
		e.storeWord(at, e.replace(in, at.load(t), e.value(in.Last()), noSite), t)
	}
}
