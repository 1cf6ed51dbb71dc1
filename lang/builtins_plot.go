package lang

// A plot is a host call that gets only data, as f64. A function among its
// arguments is sampled here, and becomes a struct with the function's name.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

const (
	curveSamples   = 401
	contourSamples = 81 // along each axis
	arrowSamples   = 13
)

// plotLabels are the named arguments of every plot. The host call takes them first.
var plotLabels = []string{"title", "xlabel", "ylabel"}

func plotBuiltins() []*builtin {
	asGiven := func(_ *lowerer, args []value) []value { return args }
	list := []*builtin{
		plotBuiltin("heatmap", 1, checkHeatmap, asGiven),
		plotBuiltin("image", 1, checkImage, asGiven),
		plotBuiltin("contour", 3, checkContour, (*lowerer).contour),
		plotBuiltin("hist", 1, checkHistogram, asGiven),
	}
	list[len(list)-1].namesArrays = true
	for _, name := range []string{"plot", "semilogy", "loglog", "scatter"} {
		b := plotBuiltin(name, 1, checkCurves, func(l *lowerer, args []value) []value { return l.curves(name, args) })
		b.namesArrays, list = true, append(list, b)
	}
	return list
}

// plotBuiltin makes a plot whose arguments sample turns into data.
func plotBuiltin(name string, least int, check func(*checker, *use), sample func(*lowerer, []value) []value) *builtin {
	lower := func(l *lowerer, args []value, options map[string]value, t *typ) value {
		data := mapped(plotLabels, func(label string) value { return textOption(options, label) })
		for _, v := range sample(l, args) {
			if v.t.form == arrayForm && v.t.name == "" { // namedSeries has converted the others
				v = l.converted(v, ir.F64)
			}
			data = append(data, v)
		}
		return l.host(name, ir.Output, data, t)
	}
	return &builtin{
		name: name, least: least, most: anyNumber, takesText: true, callOnly: true, options: plotLabels, lowerWith: lower,
		lower: func(l *lowerer, args []value, t *typ) value { return lower(l, args, nil, t) },
		check: func(c *checker, u *use) *typ {
			check(c, u)
			for _, label := range plotLabels {
				c.needStringOption(u, label, `"time"`)
			}
			return tupleOf()
		},
	}
}

func checkImage(c *checker, u *use) {
	c.needNumberArray(u, 0, 2, 3, "rows of grey levels, or rows of [red, green, blue]")
	c.needStrings(u, 1)
}

func checkHistogram(c *checker, u *use) {
	for i, t := range u.args {
		if i == 0 || !isText(t) {
			c.needNumberArray(u, i, 1, 2, "an array of numbers")
		}
	}
}

func checkHeatmap(c *checker, u *use) {
	c.need(u, 0, arrayOf(arrayOf(c.fresh(numbers))))
	c.needStrings(u, 1)
}

func checkCurves(c *checker, u *use) {
	for i, t := range u.args {
		c.constrain(guessLast, func() []*typ {
			switch {
			case t.isOpen():
				return []*typ{t}
			case t.is(funcForm):
				c.need(u, i, funcType(c.fresh(numbers), c.fresh(floats)))
			}
			return nil
		}, func() bool { return c.unify(t, arrayOf(c.fresh(floats))) })
	}
	c.afterwards(func() {
		const usage = "write plot(f, a, b) for a function over an interval, or plot(xs, ys) for data"
		var ends, functions, vectors int
		for i, t := range u.args {
			switch {
			case t.isNumber():
				ends++
			case t.is(funcForm):
				functions++
			case t.rank() == 1 && t.core().isNumber():
				vectors++
			case !isText(t) && (t.rank() != 2 || !t.core().isNumber()):
				fail(u.at(i), usage, "%s cannot draw %s", u.name, describe(t))
			}
		}
		switch {
		case ends > 0 && functions == 0:
			fail(u.span, usage, "%s is given a single number, but no function to draw over an interval", u.name)
		case functions > 0 && ends != 2 && (ends > 0 || vectors == 0):
			fail(u.span, usage, "%s needs the two ends of an interval to draw a function over", u.name)
		}
	})
}

func checkContour(c *checker, u *use) {
	f := u.args[0]
	c.constrain(guessLast, func() []*typ {
		switch {
		case f.isOpen():
			return []*typ{f}
		case f.is(funcForm) && len(f.find().sig.params) == 1:
			c.need(u, 0, funcType(c.fresh(floats), arrayOf(c.fresh(floats))))
		default:
			c.need(u, 0, funcType(c.fresh(floats), c.fresh(floats), c.fresh(floats)))
		}
		return nil
	}, func() bool { return c.unify(f, funcType(c.fresh(floats), c.fresh(floats), c.fresh(floats))) })
	for i := 1; i <= 2; i++ {
		c.need(u, i, tupleOf(c.fresh(numbers), c.fresh(numbers)))
	}
	for i := 3; i < len(u.args); i++ {
		if !isText(u.args[i]) {
			c.need(u, i, arrayOf(arrayOf(c.fresh(numbers))))
		}
	}
}

// namedSeries lowers an argument of a plot. An array that is written as a plain name keeps that name in its type.
func (l *lowerer) namedSeries(x syntax.Expr) value {
	v := l.expr(x)
	if name, isName := x.(*syntax.Name); isName && v.t.form == arrayForm {
		v = l.converted(v, ir.F64)
		v.t = &typ{form: arrayForm, parts: v.t.parts, name: name.Name}
	}
	return v
}

func sampled(f value, fields []string, parts ...value) value {
	return assemble(&typ{form: structForm, name: f.t.label(), fields: fields}, parts)
}

func (l *lowerer) spaced(from, to value, n int) value {
	return l.libraryCall("linspace", ir.F64, from, to, leaf(ir.Index(n)))
}

func (l *lowerer) curves(name string, args []value) []value {
	isEnd := func(v value) bool { return v.t.form == scalarForm }
	ends := slices.DeleteFunc(slices.Clone(args), func(v value) bool { return !isEnd(v) })
	series := slices.DeleteFunc(slices.Clone(args), isEnd)
	var xs value
	for i, f := range series {
		if f.t.form != funcForm {
			continue
		}
		if xs.t == nil {
			xs = l.abscissae(name, ends, args)
		}
		ys := l.tabulate(l.length(xs), scalar(ir.F64), func(k *ir.Value) value {
			return l.converted(l.apply(f, []value{l.converted(l.element(xs, k), f.t.sig.params[0].t.kind)})[0], ir.F64)
		})
		series[i] = sampled(f, []string{"x", "y"}, xs, ys)
	}
	return series
}

// abscissae spans the interval or, without one, the first array of data.
func (l *lowerer) abscissae(name string, ends, args []value) value {
	if len(ends) == 0 {
		vectors := slices.DeleteFunc(slices.Clone(args), func(v value) bool { return v.t.rank() != 1 })
		data := l.converted(vectors[0], ir.F64)
		ends = []value{l.libraryCall("lowest", ir.F64, data), l.unary(syntax.Neg, l.libraryCall("lowest", ir.F64, l.unary(syntax.Neg, data)))}
		if len(vectors) == 1 {
			ends = []value{leaf(ir.Index(0)), leaf(l.minus(l.length(data), ir.Index(1)))}
		}
	}
	if name == "loglog" {
		return l.libraryCall("log_spaced", ir.F64, ends[0], ends[1], leaf(ir.Index(curveSamples)))
	}
	return l.spaced(ends[0], ends[1], curveSamples)
}

func (l *lowerer) contour(args []value) []value {
	f, f64 := args[0], scalar(ir.F64)
	// Both coordinates get an arrow, whatever is marked no_diff.
	sig := funcType(f.t.sig.result, f.t.sig.types()...).sig
	at := func(x, y value) subject {
		point := []value{l.converted(x, sig.params[0].t.core().kind), l.converted(y, sig.params[len(sig.params)-1].t.core().kind)}
		if len(sig.params) == 1 {
			point = []value{l.arrayOfValues(sig.params[0].t, point)}
		}
		return l.subject(f, sig, point)
	}
	axis := func(bounds value, n int) value { return l.spaced(bounds.part(0), bounds.part(1), n) }

	xs, ys := axis(args[1], contourSamples), axis(args[2], contourSamples)
	z := l.tabulate(l.length(ys), arrayOf(f64), func(j *ir.Value) value {
		return l.tabulate(l.length(xs), f64, func(i *ir.Value) value {
			return l.converted(l.primal(at(l.element(xs, i), l.element(ys, j))), ir.F64)
		})
	})
	// The arrows stand at the centres of a coarser grid, so none is on the frame.
	us, vs, side := axis(args[1], 2*arrowSamples+1), axis(args[2], 2*arrowSamples+1), ir.Index(arrowSamples)
	arrows := l.tabulate(ir.Index(arrowSamples*arrowSamples), arrayOf(f64), func(k *ir.Value) value {
		centre := func(axis value, op ir.Op) value {
			cell := l.b.Binary(op, k, side)
			return l.element(axis, l.plus(l.plus(cell, cell), ir.Index(1)))
		}
		x, y := centre(us, ir.OpRem), centre(vs, ir.OpDiv)
		_, slope := l.reverse(ir.OpGrad, at(x, y), nil, false, true)
		return l.flatten(tuple(x, y, slope), ir.F64)
	})
	return append([]value{sampled(f, []string{"x", "y", "z", "arrows"}, xs, ys, z, arrows)}, args[3:]...)
}
