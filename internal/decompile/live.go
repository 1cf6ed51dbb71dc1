package decompile

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// An extent is a range of positions. Each instruction and each yield has a
// position, in written order.
type extent struct{ start, end int }

// A survey says where a function's values are used, so that a variable can be
// assigned again once its value is dead.
type survey struct {
	uses    map[*ir.Value][]int // ascending, and once for each operand
	extents map[*ir.Block]extent
	count   int
}

func newSurvey(f *ir.Func) *survey {
	s := &survey{uses: map[*ir.Value][]int{}, extents: map[*ir.Block]extent{}}
	s.block(f.Body)
	return s
}

func (s *survey) block(b *ir.Block) {
	start := s.count + 1
	for _, in := range b.Instrs {
		s.use(in.Args)
		for _, inner := range in.Blocks {
			s.block(inner)
		}
	}
	s.use(b.Yield)
	s.extents[b] = extent{start, s.count}
}

func (s *survey) use(values []*ir.Value) {
	s.count++
	for _, v := range values {
		s.uses[v] = append(s.uses[v], s.count)
	}
}

// maxElses bounds the search for a later use. Giving up only costs one more variable.
const maxElses = 32

// isDead reports whether no use of v can follow a position. Elses are the other
// arms of the branches around it, innermost last.
func (s *survey) isDead(v *ir.Value, after int, elses []extent) bool {
	uses := s.uses[v]
	for i := len(elses) - 1; ; i-- {
		next, _ := slices.BinarySearch(uses, after+1)
		if next == len(uses) {
			return true
		}
		if i < 0 || len(elses)-i > maxElses || uses[next] < elses[i].start {
			return false
		}
		after = elses[i].end
	}
}
