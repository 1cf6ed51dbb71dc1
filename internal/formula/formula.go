// Package formula turns a derivative into formulas, by running its IR on
// symbols. It knows algebra but no calculus: each partial derivative is what the
// generated code computes. A branch that the symbols leave open is run both ways,
// and gives a formula by cases.
package formula

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// The limits, past which there is a Refusal.
const (
	maxPaths      = 256
	maxConditions = 32 // on one path
	maxSteps      = 200_000
	maxItems      = 16 // of an array that is written out
	maxCases      = 16 // of one formula
	maxShown      = 40 // partial derivatives; the rest are counted
)

// A Refusal says why there is no formula.
type Refusal struct {
	Span   ir.Span // the code that is the subject of Reason; if it is nowhere, the function is
	Reason string
}

func (r *Refusal) Error() string { return r.Reason }

var (
	errSwell        = &Refusal{Reason: "is too long to write out: formulas swell as operations are nested, while the code of a derivative grows only in step"}
	errTooManyCases = &Refusal{Reason: "has too many cases to list, since each branch can double them"}
)

// A Problem is a function and its derivative.
type Problem struct {
	Primal *ir.Func
	// VJP takes Primal's arguments and a seed for each result that holds floats. It
	// gives the results, then the adjoints of the parameters in Wrt. It has no recall.
	VJP *ir.Func
	Wrt []bool
	// Params and Results name the leaves: p.x, f.0.
	Params, Results []string
}

// An equation gives a result, or its derivative if by is set.
type equation struct {
	of, by string
	pieces []piece
}

// Formulas are a function's results and partial derivatives.
type Formulas struct {
	equations []equation
	shared    []*expr // long parts that stand once, under a name
	names     map[*expr]string
	symbols   []string
	// Renamed has a sentence for each global that a parameter hides.
	Renamed []string
	// Omitted counts the derivatives that are not listed.
	Omitted int
	// HasArrays says that the derivatives by elements that are not listed are zero.
	HasArrays bool
}

// Derive finds the formulas. It fails with a *Refusal or the context's error.
func Derive(ctx context.Context, p *Problem) (*Formulas, error) {
	d := &deriver{algebra: newAlgebra(), ctx: ctx, Problem: p, Formulas: &Formulas{}}
	d.globals, d.Renamed = nameGlobals(p)
	for i, param := range p.Primal.Params() {
		d.args = append(d.args, d.unknown(p.Params[i], param.Type))
		d.HasArrays = d.HasArrays || p.Wrt[i] && param.Type.IsArray()
	}
	values, err := d.explore(p.Primal, d.args)
	if err != nil {
		return nil, err
	}
	var partials []equation
	for i, t := range p.Primal.Results {
		if !t.HasFloats() {
			continue
		}
		places, err := d.resultPlaces(values, i, t.Rank)
		if err != nil {
			return nil, err
		}
		for _, place := range places {
			name := p.Results[i] + pathText(place)
			d.equations = append(d.equations, equation{of: name, pieces: d.pieces(d.project(values, i, place), nil)})
			more, err := d.partials(name, values, i, place)
			if err != nil {
				return nil, err
			}
			partials = append(partials, more...)
		}
	}
	d.Omitted = max(0, len(partials)-maxShown)
	partials = partials[:len(partials)-d.Omitted]
	isLong := func(e equation) bool { return len(e.pieces) > maxCases }
	if slices.ContainsFunc(partials, isLong) {
		return nil, errTooManyCases
	}
	// The function itself is only context, so it gives way.
	d.equations = append(slices.DeleteFunc(d.equations, isLong), partials...)
	for _, e := range d.known {
		if e.kind == symbol {
			d.symbols = append(d.symbols, e.name)
		}
	}
	if d.swollen || !d.shareParts(slices.Concat(p.Params, p.Results, d.symbols)) {
		return nil, errSwell
	}
	return d.Formulas, nil
}

type deriver struct {
	*algebra
	*Problem
	*Formulas
	ctx   context.Context
	args  []value
	steps int
}

// An outcome is what a function gives on each path.
type outcome struct {
	results         []value
	condition       *expr
	then, otherwise *outcome
}

// explore runs f once for each path.
func (d *deriver) explore(f *ir.Func, args []value) (*outcome, error) {
	paths := 0
	var from func(choices []bool) (*outcome, error)
	from = func(choices []bool) (*outcome, error) {
		if paths++; paths > maxPaths {
			return nil, errTooManyCases
		}
		r := &run{algebra: d.algebra, ctx: d.ctx, steps: &d.steps, choices: choices, unrolls: f == d.VJP}
		found := &outcome{results: r.function(f, args)}
		if r.err != nil {
			return nil, r.err
		}
		for i := len(r.opened) - 1; i >= len(choices); i-- {
			otherwise, err := from(slices.Concat(choices, slices.Repeat([]bool{true}, i-len(choices)), []bool{false}))
			if err != nil {
				return nil, err
			}
			found = &outcome{condition: r.opened[i], then: found, otherwise: otherwise}
		}
		return found, nil
	}
	return from(nil)
}

// all lists result i on each path.
func (o *outcome) all(i int) []value {
	if o.condition == nil {
		return []value{o.results[i]}
	}
	return append(o.then.all(i), o.otherwise.all(i)...)
}

// resultPlaces lists the paths to the floats of a result, whose lengths must be known.
func (d *deriver) resultPlaces(o *outcome, result, rank int) ([][]int, error) {
	var placesIn func(v value, depth int) ([][]int, bool)
	placesIn = func(v value, depth int) (places [][]int, ok bool) {
		if depth == rank {
			return [][]int{nil}, true
		}
		n, ok := index(v.array.length)
		for i := 0; i < n && ok; i++ {
			var inner [][]int
			inner, ok = placesIn(d.at(v, []int{i}, rank-depth), depth+1)
			for _, place := range inner {
				places = append(places, slices.Concat([]int{i}, place))
			}
			ok = ok && len(places) <= maxItems && n <= maxItems
		}
		return places, ok
	}
	var first [][]int
	for i, v := range o.all(result) {
		places, ok := placesIn(v, 0)
		if !ok || i > 0 && !slices.EqualFunc(first, places, slices.Equal) {
			return nil, &Refusal{Reason: "gives an array that is long, or whose length is known only in a run"}
		}
		first = places
	}
	return first, nil
}

// at is the part of v, an array of this rank, at a place.
func (d *deriver) at(v value, place []int, rank int) value {
	r := &run{algebra: d.algebra}
	for depth, i := range place {
		v = r.item(v.array, d.integer(int64(i)), ir.Type{Rank: rank - depth - 1})
	}
	return v
}

// project is one float of a result, without the conditions that make no difference to it.
func (d *deriver) project(o *outcome, result int, place []int) *tree {
	if o.condition == nil {
		return &tree{value: d.simplify(d.at(o.results[result], place, len(place)).scalar)}
	}
	then, otherwise := d.project(o.then, result, place), d.project(o.otherwise, result, place)
	if then.equal(otherwise) {
		return then
	}
	return &tree{condition: o.condition, then: then, otherwise: otherwise}
}

// partials seeds one float of the results with 1, and the others with 0.
func (d *deriver) partials(name string, values *outcome, result int, place []int) ([]equation, error) {
	args := slices.Clone(d.args)
	for i, t := range d.Primal.Results {
		if !t.HasFloats() {
			continue
		}
		r := &run{algebra: d.algebra, steps: &d.steps}
		seed := d.zeroOf(t)
		if i == result {
			var path []value
			for _, at := range place {
				path = append(path, value{scalar: d.integer(int64(at))})
			}
			seed = r.write(seed, path, value{scalar: d.one}, t, false)
		}
		args = append(args, r.fit(seed, values.all(i)[0], t))
	}
	adjoints, err := d.explore(d.VJP, args)
	if err != nil {
		return nil, err
	}
	var equations []equation
	next := len(d.Primal.Results)
	for i, varies := range d.Wrt {
		if !varies {
			continue
		}
		for _, at := range writtenPlaces(adjoints.all(next)) {
			equations = append(equations, equation{name, d.Params[i] + pathText(at), d.pieces(d.project(adjoints, next, at), nil)})
		}
		next++
	}
	return equations, nil
}

// writtenPlaces lists the paths to the floats that any of values has, in order.
func writtenPlaces(values []value) [][]int {
	if values[0].array == nil {
		return [][]int{nil}
	}
	items := map[int][]value{}
	for _, v := range values {
		for i, item := range v.array.items {
			items[i] = append(items[i], item)
		}
	}
	var places [][]int
	for _, i := range slices.Sorted(maps.Keys(items)) {
		for _, inner := range writtenPlaces(items[i]) {
			places = append(places, slices.Concat([]int{i}, inner))
		}
	}
	return places
}

func pathText(place []int) (text string) {
	for _, i := range place {
		text += fmt.Sprintf("[%d]", i)
	}
	return text
}
