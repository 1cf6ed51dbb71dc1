package inspect

// Most trips of a long loop repeat an earlier one. A plan keeps a loop's first and last
// trips, and each that takes a path for the first time. A recursive call is treated like
// a trip. A trip of the reverse sweep has the key of the one that it undoes, so both are kept.

import (
	"cmp"
	"hash/maphash"

	"github.com/adrepl/adrepl/ir"
)

const (
	// maxPaths is how many paths through one loop are shown. After those, only a trip that takes a new arm is.
	maxPaths = 8
	// maxPlanDepth is that of the deepest trip or call that is folded.
	maxPlanDepth = 24
)

var seed = maphash.MakeSeed()

// An identity tells one trip or call from all others in a run, but for its mirror image.
type identity struct {
	outer uint64
	in    *ir.Instr
	trip  int64
}

func keyOf(outer uint64, s *scope) uint64 {
	return maphash.Comparable(seed, identity{outer, cmp.Or(s.in.Origin, s.in), s.trip})
}

func isArm(block *ir.Block) bool { return block.Parent != nil && block.Parent.Op == ir.OpIf }

// A path is the arms that a trip or a call has taken.
type path struct {
	before uint64
	arm    *ir.Block
}

// A stretch is a trip or a call that is under way.
type stretch struct {
	body      *ir.Block
	key, path uint64
	novel     bool
	keys      []uint64 // of those within it that are kept if it is
	// Of the loop that is running within it: whether a trip has ended, and the keys of the latest.
	looping bool
	latest  []uint64
}

type planner struct {
	open   []stretch
	kept   map[uint64]bool
	arms   map[*ir.Block]bool
	paths  map[*ir.Block]map[uint64]bool
	active map[*ir.Block]int // how many calls of each function are under way
}

func newPlanner() *planner {
	return &planner{
		open: make([]stretch, 1), kept: map[uint64]bool{}, arms: map[*ir.Block]bool{},
		paths: map[*ir.Block]map[uint64]bool{}, active: map[*ir.Block]int{},
	}
}

func (p *planner) enter(block *ir.Block, s *scope) {
	top := &p.open[len(p.open)-1]
	if !isArm(block) {
		p.open = append(p.open, stretch{body: block, key: keyOf(top.key, s)})
		p.active[block]++
		return
	}
	if top.path = maphash.Comparable(seed, path{top.path, block}); !p.arms[block] {
		p.arms[block], top.novel = true, true
	}
}

func (p *planner) leave(block *ir.Block) {
	if isArm(block) {
		return
	}
	depth := len(p.open) - 1
	s, outer := p.open[depth], &p.open[depth-1]
	p.open = p.open[:depth]
	p.active[block]--
	isTrip, isRecursive := block.Parent != nil, p.active[block] > 0
	if !isTrip && !isRecursive {
		outer.path = maphash.Comparable(seed, [2]uint64{outer.path, s.path})
	} else if paths := p.paths[block]; len(paths) < maxPaths && !paths[s.path] {
		if paths == nil {
			p.paths[block] = map[uint64]bool{}
		}
		p.paths[block][s.path], s.novel = true, true
	}
	keys := append(s.keys, s.key)
	switch {
	case depth > maxPlanDepth:
		outer.novel = outer.novel || s.novel
	case block.Twin != nil && !p.kept[s.key]:
	case block.Twin != nil || s.novel || isTrip && !outer.looping || !isTrip && !isRecursive:
		outer.keys, outer.latest, outer.novel = append(outer.keys, keys...), nil, outer.novel || s.novel
	case isTrip:
		outer.latest = keys
	}
	outer.looping = isTrip
	p.commit()
}

func (p *planner) endLoop() {
	top := &p.open[len(p.open)-1]
	top.keys, top.latest, top.looping = append(top.keys, top.latest...), nil, false
	p.commit()
}

// commit keeps what has reached the root, where the reverse sweep will look for it.
func (p *planner) commit() {
	for _, key := range p.open[0].keys {
		p.kept[key] = true
	}
	p.open[0].keys = nil
}

// finish gives the keys to keep. If the run has failed, those include the trips and calls that it failed in.
func (p *planner) finish() map[uint64]bool {
	for _, s := range p.open[1:min(len(p.open), maxPlanDepth+1)] {
		p.open[0].keys = append(append(p.open[0].keys, s.keys...), s.key)
	}
	p.commit()
	return p.kept
}

// A folder follows a plan.
type folder struct {
	kept   map[uint64]bool // nil if nothing is folded
	keys   []uint64        // of the trips and calls under way
	folded int             // how many of those are within one that is folded
	gap    Gap
}

func (f *folder) enter(block *ir.Block, s *scope) {
	if isArm(block) || f.kept == nil {
		return
	}
	outer := uint64(0)
	if len(f.keys) > 0 {
		outer = f.keys[len(f.keys)-1]
	}
	switch f.keys = append(f.keys, keyOf(outer, s)); {
	case f.folded > 0:
		f.folded++
	case f.kept[f.keys[len(f.keys)-1]] || len(f.keys) > maxPlanDepth:
	case block.Parent == nil:
		f.folded, f.gap.Calls = 1, f.gap.Calls+1
	default:
		f.folded, f.gap.Trips = 1, f.gap.Trips+1
	}
}

func (f *folder) leave(block *ir.Block) {
	if !isArm(block) && f.kept != nil {
		f.keys, f.folded = f.keys[:len(f.keys)-1], max(0, f.folded-1)
	}
}
