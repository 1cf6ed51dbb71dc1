package inspect

import (
	"math"
	"slices"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/ir"
)

// A decision is a place where floats choose what happens next, and a digest of what they chose.
type decision struct {
	site   *ir.Instr
	span   ir.Span
	digest uint64
	tied   bool // it was exactly on the edge at some time
	jumps  bool // its value does at the edge, and not just its slope
}

type decider struct {
	position
	decisions []*decision
	bySite    map[*ir.Instr]*decision
}

func (d *decider) Enter(block *ir.Block, frame engine.Frame) { d.enter(block, frame) }
func (d *decider) Leave(block *ir.Block, _ engine.Frame)     { d.leave(block) }
func (d *decider) Before(in *ir.Instr, _ engine.Frame)       { d.before(in) }

func (d *decider) After(in *ir.Instr, frame engine.Frame) {
	d.after(in)
	if len(in.Args) == 0 || len(in.Results) != 1 || in.Args[0].Type.IsArray() || !in.Args[0].Type.HasFloats() {
		return
	}
	kind := in.Args[0].Type.Kind
	x, y, choice := kind.Float(frame.Word(in.Args[0])), kind.Float(frame.Word(in.Last())), frame.Word(in.Result())
	sign := func(x float64) uint64 { return math.Float64bits(math.Copysign(math.Min(1, math.Ceil(math.Abs(x))), x)) }
	isMath := in.Op == ir.OpMath
	switch {
	case in.Op.IsComparison():
	case in.Op == ir.OpCast && in.Result().Type.Kind.IsInt(), isMath && (in.Math == ir.Floor || in.Math == ir.Ceil):
		y = math.Round(x)
	case isMath && in.Math == ir.Round:
		y = math.Floor(x) + 0.5
	case isMath && (in.Math == ir.Min || in.Math == ir.Max):
		choice = sign(x - y)
	case isMath && in.Math == ir.Abs, isMath && in.Math == ir.Atan2 && y <= 0:
		choice, y = sign(x), 0
	case isMath && in.Math == ir.Hypot, isMath && in.Math == ir.Sqrt:
		x = math.Hypot(x, y)
		choice, y = sign(x), 0
	case in.Op == ir.OpRem:
		choice, x, y = math.Float64bits(math.Trunc(x/y)), kind.Float(choice), 0
	default:
		return
	}
	at := d.bySite[d.site]
	if at == nil {
		at = &decision{site: d.site, span: d.spanOf(d.site)}
		d.bySite[d.site], d.decisions = at, append(d.decisions, at)
	}
	at.digest = (at.digest ^ choice ^ choice>>32 + 1) * 0x9E3779B97F4A7C15
	at.tied = at.tied || x == y
	at.jumps = in.Op == ir.OpCast || in.Op == ir.OpRem || isMath && slices.Contains([]ir.Math{ir.Floor, ir.Ceil, ir.Round, ir.Atan2}, in.Math)
}

// flips lists the decisions that go another way a small step from the point.
func (e *experiment) flips(primal *ir.Func, row *comparison) ([]*decision, error) {
	builtins := purity{}
	decide := func(step float64) (*decider, error) {
		d := &decider{position: position{opaque: builtins.isBuiltin}, bySite: map[*ir.Instr]*decision{}}
		traced := *e
		traced.plain, traced.cost = primal, 10*e.cost
		_, err := traced.nearby(e.moved(e.direction(row.floats), step), d)
		return d, err
	}
	here, err := decide(0)
	if err != nil {
		return nil, err
	}
	var flipped []*decision
	smallest := row.rungs[len(row.rungs)-2].step
	for _, step := range []float64{smallest, -smallest, row.slope().step, -row.slope().step} {
		if len(flipped) > 0 && step > 0 {
			break
		}
		there, err := decide(step)
		if err != nil {
			return nil, err
		}
		for _, d := range here.decisions {
			// A wider step crosses edges that the point is not on. Only a wrong derivative can be blamed on those.
			if other := there.bySite[d.site]; other != nil && other.digest != d.digest && !slices.Contains(flipped, d) &&
				(math.Abs(step) == smallest || !row.isConfirmed()) {
				flipped = append(flipped, d)
			}
		}
	}
	return flipped, nil
}

// preferring keeps the decisions that pass each test in turn, unless that would leave none.
func preferring(decisions []*decision, tests ...func(*decision) bool) []*decision {
	for _, passes := range tests {
		if slices.ContainsFunc(decisions, passes) {
			decisions = slices.DeleteFunc(slices.Clone(decisions), func(d *decision) bool { return !passes(d) })
		}
	}
	return decisions
}

func (d *decision) isTied() bool   { return d.tied }
func (d *decision) isBranch() bool { return d.site.Op.IsComparison() }
