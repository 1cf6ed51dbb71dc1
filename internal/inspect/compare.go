package inspect

import (
	"errors"
	"math"
	"slices"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/ir"
)

// An experiment takes the derivative at a point in three ways. A result of several
// floats is reduced to one, by a sum with irregular weights.
type experiment struct {
	Tools
	point
	x, gradient []float64 // by the varying floats
	movable     []int     // those of them that are a part of the arguments, and not of another variant of an enum
	seed        float64   // reverse mode starts from this times the weights
	weights     []float64
	outputs     []ir.Data // the results that hold floats
	value, size float64   // the weighted sum, and that of the magnitudes
	swept       float64   // the value as the forward sweep gives it, through any rules
	single      bool      // some float is an f32
	cost        int64     // instructions in one run

	plain   *ir.Func // compiled
	forward *ir.Func
}

// A comparison is the three slopes along one direction.
type comparison struct {
	// floats are those that move: one alone, or several by irregular amounts.
	floats           []int
	reverse, forward float64
	rounding         float64 // what the two may differ by
	immovable        bool    // its one float is not finite
	searched         bool    // it is one of many, and has a row only if it is wrong
	ladder
}

// irregular is between 0.5 and 1.5, and has no pattern that errors could cancel in.
func irregular(k int) float64 {
	_, fraction := math.Modf(float64(k+1) * math.Sqrt(float64(k+2)) * math.Phi)
	return 0.5 + fraction
}

func (t Tools) experiment(p point) (*experiment, error) {
	e := &experiment{Tools: t, point: p, x: flatten(p.varying()), seed: 1}
	for k := range e.x {
		e.movable = append(e.movable, k)
	}
	options := t.Options
	if t.runsAgain(p) {
		options.NaN, options.Tape = ad.RepairNaN, ad.TapeStack
	}
	var err error
	if e.plain, err = t.Compile(p.f, options); err != nil {
		return nil, err
	}
	e.forward = p.derivative(ir.OpJVP, true)
	var counts engine.Counts
	results, err := t.watch(e.plain, p.args, engine.Probe{Counts: &counts})
	if err != nil {
		return nil, err
	}
	const perInput = 4 // to move it and hand it to the run
	e.cost = 1 + counts.Instrs + counts.Flops/8 + perInput*int64(len(e.x))
	e.single = contains(e.plain, givesSingle) ||
		slices.ContainsFunc(slices.Concat(p.varying(), results), func(d ir.Data) bool { return d.Type.Kind == ir.F32 })
	for k := range flatten(results) {
		e.weights = append(e.weights, float64(float32(irregular(k))))
	}
	if len(e.weights) == 1 {
		e.weights[0] = 1
	}
	e.value, e.size = e.weigh(results)
	e.outputs = withFloats(results)
	e.swept, e.gradient, err = e.gradientOf(p.f)
	return e, err
}

func givesSingle(in *ir.Instr) bool {
	return slices.ContainsFunc(in.Results, func(v *ir.Value) bool { return v.Type.Kind == ir.F32 })
}

// tangentOf runs forward mode along a direction. Its size is the weighted sum of the magnitudes.
func (e *experiment) tangentOf(forward *ir.Func, direction []float64) (tangent, size float64, err error) {
	tangents := filled(e.varying(), func(k int) float64 { return direction[k] })
	results, err := e.evaluate(forward, slices.Concat(e.args, tangents))
	if err != nil {
		return 0, 0, err
	}
	tangent, size = e.weigh(results[len(e.f.Results):])
	return tangent, size, nil
}

// gradientOf runs reverse mode on f, or on a variant of it.
func (e *experiment) gradientOf(f *ir.Func) (value float64, gradient []float64, err error) {
	seeds := filled(e.outputs, func(k int) float64 { return e.seed * e.weights[k] })
	results, err := e.evaluate(point{f, e.wrt, e.args}.derivative(ir.OpVJP, true), slices.Concat(e.args, seeds))
	if err != nil {
		return 0, nil, err
	}
	value, _ = e.weigh(results[:len(f.Results)])
	gradient = flatten(results[len(f.Results):])
	for k := range gradient {
		gradient[k] /= e.seed
	}
	return value, gradient, nil
}

// reseeded is the experiment with another seed, or nil if the gradient is in proportion to that, as it should be.
func (e *experiment) reseeded(seed float64) (_ *experiment, err error) {
	other := *e
	other.seed = seed
	if _, other.gradient, err = other.gradientOf(e.f); err != nil {
		return nil, err
	}
	const precision = 1e-6
	if slices.EqualFunc(e.gradient, other.gradient, func(a, b float64) bool {
		// Scaling is exact, unless it overflows or underflows.
		return !isFinite(a*b) || math.Abs(a-b) <= precision*math.Abs(a)+0x1p-100/math.Abs(seed)
	}) {
		return nil, nil
	}
	return &other, nil
}

// slopeOf gives what the mode at fault makes of a row in a variant of the function, and whether that is another slope.
// It is NaN if the variant is refused.
func (e *experiment) slopeOf(variant *ir.Func, row *comparison) (slope float64, changes bool, err error) {
	mode, before := row.atFault()
	direction := e.direction(row.floats)
	var gradient []float64
	if mode == forwardMode {
		slope, _, err = e.tangentOf(point{variant, e.wrt, e.args}.derivative(ir.OpJVP, true), direction)
	} else if _, gradient, err = e.gradientOf(variant); err == nil {
		for _, k := range row.floats {
			slope += float64(direction[k] * gradient[k])
		}
	}
	if _, refused := errors.AsType[*ir.Error](err); refused {
		return math.NaN(), true, nil
	}
	return slope, !row.near(slope, before, row.rounding), err
}

// valueDiffers reports whether a rule gives another value than the function does, by more than a stabler formula would.
func (e *experiment) valueDiffers() bool {
	precision := 1e-6
	if e.single {
		precision = 1e-3
	}
	return math.Abs(e.swept-e.value) > precision*max(1, e.size)
}

// weigh is NaN for results of another size.
func (e *experiment) weigh(results []ir.Data) (sum, size float64) {
	floats := flatten(results)
	if len(floats) != len(e.weights) {
		return math.NaN(), math.NaN()
	}
	for k, y := range floats {
		sum, size = sum+float64(e.weights[k]*y), size+math.Abs(e.weights[k]*y)
	}
	return sum, size
}

// direction is how far each float moves for a step of one.
func (e *experiment) direction(floats []int) []float64 {
	direction := make([]float64, len(e.x))
	for _, k := range floats {
		if direction[k] = 1; len(floats) > 1 {
			direction[k] = float64(float32(irregular(k) * max(1, math.Abs(e.x[k]))))
		}
	}
	return direction
}

// moved gives the arguments a step along a direction.
func (e *experiment) moved(direction []float64, step float64) []ir.Data {
	varying := filled(e.varying(), func(k int) float64 {
		if direction[k] == 0 {
			return e.x[k]
		}
		return e.x[k] + float64(step*direction[k])
	})
	args := slices.Clone(e.args)
	for i := range args {
		if e.wrt[i] {
			args[i], varying = varying[0], varying[1:]
		}
	}
	return args
}

// nearby evaluates the function at another point. It gives NaN if the program
// fails there, or takes so much longer that it may never end.
func (e *experiment) nearby(args []ir.Data, tracer engine.Tracer) (float64, error) {
	const patience, leastSteps = 100, 1 << 22
	results, err := e.watch(e.plain, args, engine.Probe{Budget: patience*e.cost + leastSteps, Tracer: tracer})
	if _, failed := errors.AsType[*ir.Error](err); failed || err == engine.ErrBudget {
		return math.NaN(), nil
	}
	sum, _ := e.weigh(results)
	return sum, err
}

func (e *experiment) epsilon() float64 {
	if e.single {
		return 0x1p-23
	}
	return 0x1p-52
}

// allowForCancellation raises the noise of a row, which was taken from the size of the result. Where terms cancel,
// as in exp(x) - 1 - x, the noise is that of the terms. We take them to be 1 at least, and see how far the values
// at the small steps scatter. That is lenient to tiny functions, so it is for rows in which no cause was found.
func (e *experiment) allowForCancellation(row *comparison) {
	row.noise = max(row.noise, 2*e.epsilon())
	for _, r := range row.rungs[len(row.rungs)/2:] {
		for _, scatter := range []float64{(row.onLeft(r) - row.reverse) * r.step, (row.onRight(r) - row.reverse) * r.step} {
			if isFinite(scatter) {
				row.noise = max(row.noise, math.Abs(scatter))
			}
		}
	}
}

func (e *experiment) compare(floats ...int) (*comparison, error) {
	epsilon, rungs, precision := e.epsilon(), 11, 1e-6
	if e.single {
		rungs, precision = 6, 1e-3
	}
	c := &comparison{floats: floats, ladder: ladder{value: e.value, noise: 2 * epsilon * e.size, precision: precision}}
	direction := e.direction(floats)
	for _, k := range floats {
		c.reverse += float64(direction[k] * e.gradient[k])
		c.rounding += 100 * epsilon * math.Abs(direction[k]*e.gradient[k])
	}
	forward, size, err := e.tangentOf(e.forward, direction)
	if err != nil {
		return nil, err
	}
	c.forward, c.rounding = forward, c.rounding+100*epsilon*size
	at := 0.0
	if len(floats) == 1 {
		at = e.x[floats[0]]
	}
	if c.immovable = !isFinite(at); c.immovable {
		c.rungs = slices.Repeat([]rung{{1, math.NaN(), math.NaN(), 1, 1}}, rungs)
		return c, nil
	}
	for _, step := range steps(at, rungs) {
		left, right := e.moved(direction, -step), e.moved(direction, step)
		r := rung{step: step, leftStep: step, rightStep: step}
		if len(floats) == 1 {
			r.leftStep = at - flatten(point{e.f, e.wrt, left}.varying())[floats[0]]
			r.rightStep = flatten(point{e.f, e.wrt, right}.varying())[floats[0]] - at
		}
		if r.left, err = e.nearby(left, nil); err != nil {
			return nil, err
		}
		if r.right, err = e.nearby(right, nil); err != nil {
			return nil, err
		}
		c.rungs = append(c.rungs, r)
	}
	return c, nil
}

// modesAgree allows for a slope that is all rounding, as when terms cancel.
func (c *comparison) modesAgree() bool {
	doubt := c.rounding + c.noise
	if e := c.slope(); isFinite(e.doubt) {
		doubt += min(e.doubt, 1e-9)
	}
	return c.near(c.reverse, c.forward, doubt)
}

const reverseMode, forwardMode = "reverse mode", "forward mode"

// atFault is the mode whose slope needs explaining in a row that is not confirmed, and that slope.
func (c *comparison) atFault() (mode string, slope float64) {
	if c.confirms(c.reverse) {
		return forwardMode, c.forward
	}
	return reverseMode, c.reverse
}

// tooSteep reports whether the function changes faster than the smallest step can follow, as under chaos.
func (c *comparison) tooSteep() bool {
	e := c.slope()
	return e.diverges && isFinite(c.reverse) && math.Abs(c.reverse) >= math.Abs(e.slope)/2
}

// isConfirmed reports whether all three agree. The point may still be on a symmetric kink.
func (c *comparison) isConfirmed() bool {
	return c.modesAgree() && (c.immovable || c.confirms(c.reverse) || c.tooSteep())
}
