package proof

import (
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// A program is definitions, and derivatives to ask of its function f.
type program struct {
	items     string
	queries   []query // value_and_grad, jvp, and perhaps one of second order
	objective *objective
	direction []dual // the tangents of the jvp
	verdict   verdict
	tolerance float64
	nested    bool // it takes derivatives itself, or has rules
	ruled     bool // it has rules
	drops     bool // its ordinary derivative may be a needless NaN
}

type query struct {
	text string
	want []string // the lines that it prints
}

// String is the program as a file for testdata/cases.
func (p program) String() string {
	text := p.items + "\n"
	for _, q := range p.queries {
		text += q.text + "\n"
		for _, line := range q.want {
			text += "// => " + line + "\n"
		}
	}
	return text
}

func generate(t *rapid.T, size int) program {
	g := &generator{t: t, size: size, taste: scramble(rapid.Uint64().Draw(t, "")), reference: &reference{}, items: []string{recordItem}}
	g.length = pick(g, 2, 2, 2, 3, 3, 3, 5, 9) // the optimiser unrolls all but the last
	if g.oneIn(3) {
		v := g.data(floatType)
		g.items, g.globals = append(g.items, "let K = "+v.text(floatType)+";"), []expr{{"K", func(env) value { return v }}}
	}
	g.repeat(min(4, 1+size/8), g.helper)
	f := g.objective()
	o := &objective{generator: g, function: f, args: mapped(f.params, func(p *variable) value { return g.data(p.typ) })}
	for k, p := range f.params {
		if p.typ.hasFloats() && !p.noDiff {
			o.wrt = append(o.wrt, k)
		}
	}
	o.direction = group(mapped(o.wrt, func(k int) value { return g.data(f.params[k].typ).asDerivative() })...)

	p := program{items: strings.Join(g.items, "\n"), objective: o, direction: o.direction.floats(), nested: g.nested, drops: g.drops}
	p.ruled = slices.ContainsFunc(g.functions, func(f *function) bool { return f.ruled })
	questions := []question{o.gradient(), o.tangent()}
	if second := g.evenly(6); strings.Contains(p.items, "matmul") {
		questions = append(questions, o.secondOrder(1)) // only this reaches the transpose of its transpose
	} else if (second > 2 || p.ruled) && len(p.direction) <= 12 {
		questions = append(questions, o.secondOrder(second%3))
	}
	p.verdict = verdictOf(func() { o.at(o.point()) })
	printed := slices.Clone(g.printed)
	if p.verdict == finishes && g.isChaotic(o.at, o.point()) {
		p.verdict = unfit
	}
	for _, q := range questions {
		p.queries = append(p.queries, query{text: q.text})
		if p.verdict == finishes {
			p.verdict = verdictOf(func() { p.queries[len(p.queries)-1].want = slices.Concat(printed, []string{q.answer()}) })
		}
	}
	p.tolerance = g.tolerance() * (1 + g.peak)
	return p
}

// An objective is f at the point where it is differentiated.
type objective struct {
	*generator
	*function
	args      []value
	wrt       []int
	direction value
}

type question struct {
	text   string
	answer func() string
}

func (o *objective) point() value {
	return group(mapped(o.wrt, func(k int) value { return o.args[k] })...)
}

func (o *objective) at(point value) value {
	args := slices.Clone(o.args)
	for i, k := range o.wrt {
		args[k] = point.parts[i]
	}
	y, _ := o.run(args)
	return y
}

func (o *objective) argsText() string {
	return strings.Join(mapped(indices(len(o.args)), func(k int) string { return o.args[k].text(o.params[k].typ) }), ", ")
}

// listText has one value per differentiable parameter.
func (o *objective) listText(v value) string {
	return strings.Join(mapped(indices(len(o.wrt)), func(i int) string { return v.parts[i].text(o.params[o.wrt[i]].typ) }), ", ")
}

func (o *objective) dxsText(v value) string {
	if len(o.wrt) == 1 {
		return o.listText(v)
	}
	return "(" + o.listText(v) + ")"
}

func (o *objective) gradient() question {
	return question{"value_and_grad(f)(" + o.argsText() + ")", func() string {
		return "(" + o.at(o.point()).text(floatType) + ", " + o.dxsText(o.grad(o.at)(o.point())) + ")"
	}}
}

func (o *objective) hasFlatBody() bool {
	return slices.ContainsFunc(o.functions, func(f *function) bool { return f.flat })
}

func (o *objective) tangent() question {
	text := "jvp(f)(" + o.argsText() + ", " + o.listText(o.direction) + ")"
	if o.hasFlatBody() {
		text = "jvp(|_: f64| " + text + ")(0.0, 1.0).0" // forward mode follows a reverse rule only in a higher derivative
	}
	return question{text, func() string {
		return group(o.jvp(o.at, o.point(), o.direction.floats())).text(tupleOf(floatType, floatType))
	}}
}

// secondOrder is the Hessian, or its product with the direction by reverse mode
// over reverse or forward mode.
func (o *objective) secondOrder(kind int) question {
	if kind == 0 {
		return question{"hessian(f)(" + o.argsText() + ")", func() string { return o.jacobian(o.grad(o.at), o.point()).text(matrixType) }}
	}
	var params []*variable
	args := mapped(indices(len(o.args)), func(k int) string {
		if !slices.Contains(o.wrt, k) {
			return o.args[k].text(o.params[k].typ)
		}
		params = append(params, &variable{name: o.params[k].name, typ: o.params[k].typ})
		return o.params[k].name
	})
	slope := "dot(flatten(grad(f)(" + strings.Join(args, ", ") + ")), " + vector(o.direction.floats()).text(vectorType) + ")"
	if kind == 2 {
		slope = "jvp(f)(" + strings.Join(args, ", ") + ", " + o.listText(o.direction) + ").1"
	}
	return question{"grad(|" + signature(params) + "| " + slope + ")(" + o.listText(o.point()) + ")", func() string {
		_, product := o.jvp(o.grad(o.at), o.point(), o.direction.floats())
		return o.dxsText(product)
	}}
}
