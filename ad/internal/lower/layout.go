package lower

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// A layout describes what some code does with one tape.
type layout struct {
	pushes, pops int // fields
	weight       int
	touches      bool // if only to pass it on
	loops        bool
	recursive    bool
	frames       bool
}

func (a layout) plus(b layout) layout {
	// The counts can double with each level of calls, and must not overflow.
	add := func(x, y int) int { return min(x+y, 2*maxStaticWeight) }
	return layout{
		add(a.pushes, b.pushes), add(a.pops, b.pops), add(a.weight, b.weight),
		a.touches || b.touches, a.loops || b.loops, a.recursive || b.recursive, a.frames || b.frames,
	}
}

// A tapeParam is a half, and the place of one tape among its parameters.
type tapeParam struct {
	f     *ir.Func
	place int
}

type layouts struct {
	instrs map[*ir.Instr]layout // each function sees the tape under one name
	funcs  map[tapeParam]layout
}

func newLayouts() *layouts { return &layouts{map[*ir.Instr]layout{}, map[tapeParam]layout{}} }

func (l *layouts) ofBlock(block *ir.Block, tape *ir.Value) (total layout) {
	for _, in := range block.Instrs {
		total = total.plus(l.of(in, tape))
	}
	return total
}

func (l *layouts) of(in *ir.Instr, tape *ir.Value) layout {
	place := slices.Index(in.Args, tape)
	if place < 0 && len(in.Blocks) == 0 {
		return layout{}
	}
	own, known := l.instrs[in]
	switch {
	case known:
		return own
	case in.Op == ir.OpPush:
		return layout{pushes: 1, touches: true, frames: in.Slot.InFrame}
	case in.Op == ir.OpPop:
		return layout{pops: 1, touches: true, frames: in.Slot.InFrame}
	case in.Op == ir.OpStore || in.Op == ir.OpLoad:
		return layout{touches: true, frames: true}
	case in.Op == ir.OpCall:
		own = l.ofHalf(tapeParam{in.Callee, place}).plus(layout{touches: true})
	}
	for _, block := range in.Blocks {
		own = own.plus(l.ofBlock(block, tape))
	}
	if own.touches {
		own = own.plus(layout{weight: own.pushes, loops: in.Op.IsLoop()})
	}
	l.instrs[in] = own
	return own
}

func (l *layouts) ofHalf(half tapeParam) layout {
	if _, known := l.funcs[half]; !known {
		l.funcs[half] = layout{recursive: true} // what a call from within finds
		l.funcs[half] = l.ofBlock(half.f.Body, half.f.Params()[half.place])
	}
	return l.funcs[half]
}
