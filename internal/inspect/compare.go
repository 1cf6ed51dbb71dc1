package inspect

import (
	"errors"
	"math"
	"slices"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/ir"
)

// An experiment takes the derivative at a point in three ways. A result of several
// floats is reduced to one, by a sum with irregular weights.
type experiment struct {
	Tools
	point
	x, gradient []float64 // by the varying floats
	weights     []float64
	seeds       []ir.Data // the weights, in the shape of the results
	value, size float64   // the weighted sum, and that of the magnitudes
	swept       float64   // the value as the forward sweep gives it, through any rules
	single      bool      // some float is an f32
	cost        int64     // instructions in one run

	plain, forward *ir.Func // compiled
}

// A comparison is the three slopes along one direction.
type comparison struct {
	// floats are those that move: one alone, or several by irregular amounts.
	floats           []int
	reverse, forward float64
	rounding         float64 // what the two may differ by
	searched         bool    // it is one of many, and has a row only if it is wrong
	ladder
}

// irregular is between 0.5 and 1.5, and has no pattern that errors could cancel in.
func irregular(k int) float64 {
	_, fraction := math.Modf(float64(k+1) * math.Sqrt(float64(k+2)) * math.Phi)
	return 0.5 + fraction
}

func (t Tools) experiment(p point) (*experiment, error) {
	e := &experiment{Tools: t, point: p, x: flatten(p.varying())}
	var err error
	if e.plain, err = t.Compile(p.f, t.Options); err != nil {
		return nil, err
	}
	if e.forward, err = t.Compile(p.derivative(ir.OpJVP, true), t.Options); err != nil {
		return nil, err
	}
	var counts engine.Counts
	results, err := t.watch(e.plain, p.args, engine.Probe{Counts: &counts})
	if err != nil {
		return nil, err
	}
	const perInput = 4 // to move it and hand it to the run
	e.cost = 1 + counts.Instrs + counts.Flops/8 + perInput*int64(len(e.x))
	e.single = slices.ContainsFunc(slices.Concat(p.varying(), results), func(d ir.Data) bool { return d.Type.Kind == ir.F32 })
	for k := range flatten(results) {
		e.weights = append(e.weights, float64(float32(irregular(k))))
	}
	if len(e.weights) == 1 {
		e.weights[0] = 1
	}
	e.value, e.size = e.weigh(results)
	e.seeds = filled(withFloats(results), func(k int) float64 { return e.weights[k] })
	e.swept, e.gradient, err = e.gradientOf(p.f)
	return e, err
}

// gradientOf runs reverse mode on f, or on a variant of it.
func (e *experiment) gradientOf(f *ir.Func) (value float64, gradient []float64, err error) {
	results, err := e.evaluate(point{f, e.wrt, e.args}.derivative(ir.OpVJP, true), slices.Concat(e.args, e.seeds))
	if err != nil {
		return 0, nil, err
	}
	value, _ = e.weigh(results[:len(f.Results)])
	return value, flatten(results[len(f.Results):]), nil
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

func (e *experiment) compare(floats ...int) (*comparison, error) {
	epsilon, rungs, precision := 0x1p-52, 11, 1e-6
	if e.single {
		epsilon, rungs, precision = 0x1p-23, 6, 1e-3
	}
	c := &comparison{floats: floats, ladder: ladder{value: e.value, noise: 2 * epsilon * e.size, precision: precision}}
	direction := e.direction(floats)
	for _, k := range floats {
		c.reverse += float64(direction[k] * e.gradient[k])
		c.rounding += 100 * epsilon * math.Abs(direction[k]*e.gradient[k])
	}
	tangents := filled(e.varying(), func(k int) float64 { return direction[k] })
	result, err := e.Run(e.forward, slices.Concat(e.args, tangents), e.Env)
	if err != nil {
		return nil, err
	}
	forward, size := e.weigh(result.Values[len(e.f.Results):])
	c.forward, c.rounding = forward, c.rounding+100*epsilon*size
	at := 0.0
	if len(floats) == 1 {
		at = e.x[floats[0]]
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

// tooSteep reports whether the function changes faster than the smallest step can follow, as under chaos.
func (c *comparison) tooSteep() bool {
	e := c.slope()
	return e.diverges && isFinite(c.reverse) && math.Abs(c.reverse) >= math.Abs(e.slope)/2
}

// isConfirmed reports whether all three agree. The point may still be on a symmetric kink.
func (c *comparison) isConfirmed() bool {
	return c.modesAgree() && (c.confirms(c.reverse) || c.tooSteep())
}
