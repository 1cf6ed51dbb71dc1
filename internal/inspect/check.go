package inspect

import (
	"math"
	"slices"

	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// A Check is a derivative compared with finite differences. If they differ, its Failure names the cause.
type Check struct {
	Subject
	// Lower names the lower derivative that was at fault already, and that the rest is then about.
	Lower string
	Rows  []CheckRow
	// Focus is the row that the verdict is about, or else the first.
	Focus   CheckRow
	Verdict *Verdict // nil if they agree

	Inputs, Outputs int // floats
	// Unlisted is how many inputs have no row, and GroupSize how many of those moved at a time.
	Unlisted, GroupSize int
	// Seed is what reverse mode started from, and its slopes are divided by.
	Seed   float64
	Single bool // some float is an f32
}

// A CheckRow is the three slopes by one input, or by all at once.
type CheckRow struct {
	Name             string
	At               *float64 // nil for all at once
	Reverse, Forward float64
	Difference       Slope
	Status           RowStatus
	// The finite differences at each step, from the smallest.
	Steps, OneSided, Central []float64
}

// A Slope is what finite differences give.
type Slope struct {
	Value     float64
	Unbounded bool
}

// A RowStatus is what came of a comparison.
type RowStatus uint8

// The outcomes.
const (
	Agrees RowStatus = iota
	Differs
	TooSteep  // the modes agree, and no step is small enough to say more
	Immovable // the modes agree, and the input is not finite
)

// A Verdict is why the derivative and the function part ways.
type Verdict struct {
	ir.Error        // the cause, in a few words
	Detail   string // the evidence
}

// Check runs the call for :check.
func (c *Call) Check() (*Check, error) {
	if err := c.needsDerivative(); err != nil {
		return nil, err
	}
	// A higher derivative may be the true slope of a lower one that is wrong, so those come first.
	var lower []*lang.Function
	for f := c.written.Of; f != nil; f = f.Of {
		lower = append(lower, f)
	}
	if lower != nil && c.name == lower[0].Name {
		lower = lower[1:]
	}
	for _, f := range slices.Backward(lower) {
		inner := *c
		inner.look(f)
		if check, err := inner.checkOneOrder(); err != nil {
			return nil, err
		} else if check.Verdict != nil {
			check.Lower = f.Name
			return check, nil
		}
	}
	return c.checkOneOrder()
}

// checkOneOrder tries a second seed too, since a rule that forgets its dy is right for the seed 1.
func (c *Call) checkOneOrder() (*Check, error) {
	e, err := c.experiment(c.point)
	if err != nil {
		return nil, err
	}
	e.movable = c.presentFloats()
	check, err := c.checkWith(e)
	if err != nil || check.Verdict != nil {
		return check, err
	}
	other, err := e.reseeded(secondSeed)
	if err != nil || other == nil {
		return check, err
	}
	return c.checkWith(other)
}

func (c *Call) checkWith(e *experiment) (*Check, error) {
	check := &Check{Subject: c.subject(), Inputs: len(e.movable), Outputs: len(e.weights), Seed: e.seed, Single: e.single}
	if check.Assumed = ""; check.Inputs == 0 || check.Outputs == 0 {
		return check, nil
	}
	shown, groups := e.affordable(checkBudget, maxCheckRows), e.affordable(groupBudget, maxGroups)
	rows, err := e.survey(shown, groups)
	if err != nil {
		return nil, err
	}
	check.Unlisted = max(0, check.Inputs-shown)
	check.GroupSize = (check.Unlisted + groups - 1) / groups
	// A row that is only suspect may turn out right. The focus is on the first that does not.
	focus, wrong := rows[0], map[*comparison]bool{}
	isNaN := func(row *comparison) bool { return math.IsNaN(row.reverse) }
	first := rows[max(0, slices.IndexFunc(rows, isNaN))]
	for _, row := range append([]*comparison{first}, slices.DeleteFunc(slices.Clone(rows), func(row *comparison) bool { return row == first })...) {
		isOdd := row == first && (e.valueDiffers() || !isFinite(e.value))
		if wrong[row] = !row.isConfirmed(); !row.isSuspect() && !isOdd || check.Verdict != nil && wrong[row] {
			continue
		}
		v, err := c.diagnose(e, row)
		if err != nil {
			return nil, err
		}
		if wrong[row] = v != nil; v != nil && check.Verdict == nil {
			check.Verdict, focus = v, row
		}
	}
	for _, row := range rows {
		if !row.searched || wrong[row] {
			check.Rows = append(check.Rows, c.checkRow(e, row, wrong[row]))
		}
	}
	if check.Focus = c.checkRow(e, focus, wrong[focus]); check.Verdict != nil {
		v := check.Verdict
		check.Failure = &ir.Error{Span: v.Span.Or(c.span), Message: "the derivatives differ: " + v.Message, Help: v.Help}
	}
	return check, nil
}

func (c *Call) rowName(e *experiment, row *comparison) string {
	if len(row.floats) > 1 {
		return "all at once"
	}
	leaf, path := locate(e.varying(), row.floats[0])
	return c.varyingLeaves()[leaf].Name(path...)
}

func (c *Call) checkRow(e *experiment, row *comparison, isWrong bool) CheckRow {
	slope := row.shownSlope()
	r := CheckRow{Name: c.rowName(e, row), Reverse: row.reverse, Forward: row.forward, Difference: Slope{slope.slope, slope.diverges}}
	if len(row.floats) == 1 {
		r.At = &e.x[row.floats[0]]
	}
	switch {
	case isWrong:
		r.Status = Differs
	case row.immovable:
		r.Status = Immovable
	case !row.confirms(row.reverse):
		r.Status = TooSteep
	}
	for _, rung := range slices.Backward(row.rungs) {
		r.Steps, r.OneSided, r.Central = append(r.Steps, rung.step), append(r.OneSided, row.onRight(rung)), append(r.Central, row.central(rung))
	}
	return r
}

// shownSlope is the steadiest estimate, unless it took another rung to confirm the derivative.
func (c *comparison) shownSlope() estimate {
	e := c.slope()
	if !e.diverges && c.near(e.slope, c.reverse, e.doubt) || c.reverse == 0 {
		return e
	}
	for _, r := range c.rungs {
		if c.near(c.central(r), c.reverse, 0) {
			return estimate{slope: c.central(r), step: r.step}
		}
	}
	return e
}

func (t Tools) slopeText(e estimate) string {
	if e.diverges {
		return "unbounded"
	}
	return t.floatText(e.slope)
}
