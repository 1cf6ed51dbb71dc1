package native

// With AVX-512 a group can have eight lanes. That speeds up arithmetic in lanes, by a
// quarter or so. But it slows a running sum, and lanes that are loaded or stored one
// by one. So each loop is judged by what it has of each.

import (
	"github.com/adrepl/adrepl/internal/jit/x64"
	"github.com/adrepl/adrepl/internal/maths/formula"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// A Width says which loops have eight lanes, on a processor with AVX-512.
type Width uint8

// The widths.
const (
	WideWherePaying Width = iota
	WideEverywhere        // for tests, whose loops are short
)

const narrowLanes = 4

// Against one for each operation in lanes, found by timing the benchmark.
const (
	lateLoss      = 24
	scatteredLoss = 4
)

// fewestWideTrips is how many trips must remain for a strip of eight lanes.
func (w Width) fewestWideTrips() int64 {
	if w == WideEverywhere {
		return x64.MostLanes
	}
	return 32
}

func (p *groupPlan) hasWideStrip() bool {
	return x64.HasWide() && len(p.bundles) == 0 && (p.m.width == WideEverywhere || p.gainFromWidth() > 0)
}

func (p *groupPlan) gainFromWidth() (gain int) {
	for _, in := range p.instrs {
		switch a := p.accesses[in]; {
		case !p.skips(in):
			gain -= lateLoss
		case !p.inLanes[in] || a != nil && max(a.step, -a.step) <= 1:
		case a != nil || own.IsRead(in):
			gain -= scatteredLoss
		case in.Op == ir.OpMath && formula.Has(in.Math):
			gain += mathCost
		default:
			gain++
		}
	}
	return gain
}
