package opt

import (
	"slices"

	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// arrayUses says where each array of a function is used.
type arrayUses struct {
	uses       map[*ir.Value][]*ir.Instr // a yield counts as a use by its block's instruction
	start, end map[*ir.Instr]int         // in written order
	clock      int
}

// maxSurveyedUses keeps questions about an array quick. One with more uses is taken to be written.
const maxSurveyedUses = 64

func surveyArrays(f *ir.Func) *arrayUses {
	u := &arrayUses{uses: map[*ir.Value][]*ir.Instr{}, start: map[*ir.Instr]int{}, end: map[*ir.Instr]int{}}
	u.survey(f.Body)
	return u
}

func (u *arrayUses) survey(b *ir.Block) {
	for _, in := range b.Instrs {
		u.clock++
		u.start[in] = u.clock
		u.use(in.Args, in)
		for _, inner := range in.Blocks {
			u.survey(inner)
		}
		u.end[in] = u.clock
	}
	u.use(b.Yield, b.Parent)
}

func (u *arrayUses) use(values []*ir.Value, by *ir.Instr) {
	for _, v := range values {
		if v.IsArray() && !v.IsConst() {
			u.uses[v] = append(u.uses[v], by)
		}
	}
}

// arrayLoops lists the for loops of f that carry an array, outer ones first.
func arrayLoops(f *ir.Func) (found []*ir.Instr) {
	for in := range f.Body.All() {
		if in.Op == ir.OpFor && slices.ContainsFunc(in.Results, (*ir.Value).IsArray) {
			found = append(found, in)
		}
	}
	return found
}

// ownElementAccesses lists the reads and writes of carry k of a loop, in written order, if
// each trip touches only the element at its counter, and then hands the array on.
func ownElementAccesses(loop *ir.Instr, k int) (accesses []*ir.Instr, ok bool) {
	body := loop.Body()
	versions := map[*ir.Value]bool{body.Carried()[k]: true}
	isVersion := func(v *ir.Value) bool { return versions[v] }
	var trace func(*ir.Block) bool
	trace = func(block *ir.Block) bool {
		for _, in := range block.Instrs {
			switch {
			case len(in.Blocks) > 0:
				if in.Op.IsLoop() {
					for j, start := range in.Starts() {
						if versions[start] {
							versions[in.Body().Carried()[j]] = true
						}
					}
				}
				for _, inner := range in.Blocks {
					if !trace(inner) {
						return false
					}
				}
				for j, v := range in.Results {
					if !v.IsArray() {
						continue
					}
					sources := inflows(in, j)
					if versions[v] = slices.ContainsFunc(sources, isVersion); versions[v] && !all(sources, isVersion) {
						return false
					}
				}
			case in.Op == ir.OpLen || !slices.ContainsFunc(in.Args, isVersion):
			case !own.IsRead(in) && !isWrite(in) || len(in.Path()) == 0 || in.Path()[0] != body.Counter() || slices.ContainsFunc(in.Args[1:], isVersion):
				return false
			default:
				accesses, versions[in.Result()] = append(accesses, in), isWrite(in)
			}
		}
		return true
	}
	if !trace(body) {
		return nil, false
	}
	for j, v := range body.Yield {
		if versions[v] != (j == k) {
			return nil, false
		}
	}
	return accesses, true
}

func all[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(x T) bool { return !holds(x) })
}
