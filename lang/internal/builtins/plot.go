package builtins

// A plot is a host call that gets only data, as f64. A function among its
// arguments is sampled here, and becomes a struct with the function's name.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

const (
	curveSamples   = 401
	contourSamples = 81 // along each axis
	arrowSamples   = 13
)

// plotLabels are the named arguments of every plot. The host call takes them first.
var plotLabels = []string{"title", "xlabel", "ylabel"}

func plotBuiltins() []*builtin {
	asGiven := func(_ *lower.Lowerer, args []lower.Value) []lower.Value { return args }
	list := []*builtin{
		plotBuiltin("heatmap", 1, checkHeatmap, asGiven),
		plotBuiltin("image", 1, checkImage, asGiven),
		plotBuiltin("contour", 3, checkContour, contour),
		plotBuiltin("hist", 1, checkHistogram, asGiven),
	}
	list[len(list)-1].NamesArrays = true
	for _, name := range []string{"plot", "semilogy", "loglog", "scatter"} {
		b := plotBuiltin(name, 1, checkCurves, func(l *lower.Lowerer, args []lower.Value) []lower.Value { return curves(l, name, args) })
		b.NamesArrays, list = true, append(list, b)
	}
	return list
}

// plotBuiltin makes a plot whose arguments sample turns into data.
func plotBuiltin(name string, least int, checkArgs func(*check.Checker, *check.Use), sample func(*lower.Lowerer, []lower.Value) []lower.Value) *builtin {
	emit := func(l *lower.Lowerer, args []lower.Value, options map[string]lower.Value, t *typing.Type) lower.Value {
		data := lists.Map(plotLabels, func(label string) lower.Value { return textOption(options, label) })
		for _, v := range sample(l, args) {
			if v.Type.Form == typing.ArrayForm && v.Type.Name == "" { // namedSeries has converted the others
				v = l.Converted(v, ir.F64)
			}
			data = append(data, v)
		}
		return l.Host(name, ir.Output, data, t)
	}
	return &builtin{
		Builtin:   program.Builtin{Name: name, Least: least, Most: program.AnyNumber, TakesText: true, CallOnly: true, Options: plotLabels},
		lowerWith: emit,
		lower:     func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value { return emit(l, args, nil, t) },
		check: func(c *check.Checker, u *check.Use) *typing.Type {
			checkArgs(c, u)
			for _, label := range plotLabels {
				needStringOption(c, u, label, `"time"`)
			}
			return typing.TupleOf()
		},
	}
}

func checkImage(c *check.Checker, u *check.Use) {
	needNumberArray(c, u, 0, 2, 3, "rows of grey levels, or rows of [red, green, blue]")
	needStrings(c, u, 1)
}

func checkHistogram(c *check.Checker, u *check.Use) {
	for i, t := range u.Args {
		if i == 0 || !isText(t) {
			needNumberArray(c, u, i, 1, 2, "an array of numbers")
		}
	}
}

func checkHeatmap(c *check.Checker, u *check.Use) {
	c.Need(u, 0, typing.ArrayOf(typing.ArrayOf(c.Fresh(typing.Numbers))))
	needStrings(c, u, 1)
}

func checkCurves(c *check.Checker, u *check.Use) {
	for i, t := range u.Args {
		c.Constrain(typing.GuessLast, func() []*typing.Type {
			switch {
			case t.IsOpen():
				return []*typing.Type{t}
			case t.Is(typing.FuncForm):
				c.Need(u, i, typing.FuncType(c.Fresh(typing.Numbers), c.Fresh(typing.Floats)))
			}
			return nil
		}, func() bool { return c.Unify(t, typing.ArrayOf(c.Fresh(typing.Floats))) })
	}
	c.Afterwards(func() {
		const usage = "write plot(f, a, b) for a function over an interval, or plot(xs, ys) for data"
		var ends, functions, vectors int
		for i, t := range u.Args {
			switch {
			case t.IsNumber():
				ends++
			case t.Is(typing.FuncForm):
				functions++
			case t.Rank() == 1 && t.Core().IsNumber():
				vectors++
			case !isText(t) && (t.Rank() != 2 || !t.Core().IsNumber()):
				fault.At(u.At(i), usage, "%s cannot draw %s", u.Name, check.Describe(t))
			}
		}
		switch {
		case ends > 0 && functions == 0:
			fault.At(u.Span, usage, "%s is given a single number, but no function to draw over an interval", u.Name)
		case functions > 0 && ends != 2 && (ends > 0 || vectors == 0):
			fault.At(u.Span, usage, "%s needs the two ends of an interval to draw a function over", u.Name)
		}
	})
}

func checkContour(c *check.Checker, u *check.Use) {
	f := u.Args[0]
	c.Constrain(typing.GuessLast, func() []*typing.Type {
		switch {
		case f.IsOpen():
			return []*typing.Type{f}
		case f.Is(typing.FuncForm) && len(f.Find().Sig.Params) == 1:
			c.Need(u, 0, typing.FuncType(c.Fresh(typing.Floats), typing.ArrayOf(c.Fresh(typing.Floats))))
		default:
			c.Need(u, 0, typing.FuncType(c.Fresh(typing.Floats), c.Fresh(typing.Floats), c.Fresh(typing.Floats)))
		}
		return nil
	}, func() bool {
		return c.Unify(f, typing.FuncType(c.Fresh(typing.Floats), c.Fresh(typing.Floats), c.Fresh(typing.Floats)))
	})
	for i := 1; i <= 2; i++ {
		c.Need(u, i, typing.TupleOf(c.Fresh(typing.Numbers), c.Fresh(typing.Numbers)))
	}
	for i := 3; i < len(u.Args); i++ {
		if !isText(u.Args[i]) {
			c.Need(u, i, typing.ArrayOf(typing.ArrayOf(c.Fresh(typing.Numbers))))
		}
	}
}

func sampled(f lower.Value, fields []string, parts ...lower.Value) lower.Value {
	return lower.Assemble(&typing.Type{Form: typing.StructForm, Name: f.Type.Label(), Fields: fields}, parts)
}

func spaced(l *lower.Lowerer, from, to lower.Value, n int) lower.Value {
	return l.LibraryCall("linspace", ir.F64, from, to, lower.Leaf(ir.Index(n)))
}

func curves(l *lower.Lowerer, name string, args []lower.Value) []lower.Value {
	isEnd := func(v lower.Value) bool { return v.Type.Form == typing.ScalarForm }
	ends := slices.DeleteFunc(slices.Clone(args), func(v lower.Value) bool { return !isEnd(v) })
	series := slices.DeleteFunc(slices.Clone(args), isEnd)
	var xs lower.Value
	for i, f := range series {
		if f.Type.Form != typing.FuncForm {
			continue
		}
		if xs.Type == nil {
			xs = abscissae(l, name, ends, args)
		}
		ys := l.Tabulate(l.Length(xs), typing.ScalarOf(ir.F64), func(k *ir.Value) lower.Value {
			return l.Converted(l.Apply(f, []lower.Value{l.Converted(l.Element(xs, k), f.Type.Sig.Params[0].Type.Kind)})[0], ir.F64)
		})
		series[i] = sampled(f, []string{"x", "y"}, xs, ys)
	}
	return series
}

// abscissae spans the interval or, without one, the first array of data.
func abscissae(l *lower.Lowerer, name string, ends, args []lower.Value) lower.Value {
	if len(ends) == 0 {
		vectors := slices.DeleteFunc(slices.Clone(args), func(v lower.Value) bool { return v.Type.Rank() != 1 })
		data := l.Converted(vectors[0], ir.F64)
		ends = []lower.Value{l.LibraryCall("lowest", ir.F64, data), l.Unary(syntax.Neg, l.LibraryCall("lowest", ir.F64, l.Unary(syntax.Neg, data)))}
		if len(vectors) == 1 {
			ends = []lower.Value{lower.Leaf(ir.Index(0)), lower.Leaf(l.Minus(l.Length(data), ir.Index(1)))}
		}
	}
	if name == "loglog" {
		return l.LibraryCall("log_spaced", ir.F64, ends[0], ends[1], lower.Leaf(ir.Index(curveSamples)))
	}
	return spaced(l, ends[0], ends[1], curveSamples)
}

func contour(l *lower.Lowerer, args []lower.Value) []lower.Value {
	f, f64 := args[0], typing.ScalarOf(ir.F64)
	// Both coordinates get an arrow, whatever is marked no_diff.
	sig := typing.FuncType(f.Type.Sig.Result, f.Type.Sig.Types()...).Sig
	at := func(x, y lower.Value) lower.Subject {
		point := []lower.Value{l.Converted(x, sig.Params[0].Type.Core().Kind), l.Converted(y, sig.Params[len(sig.Params)-1].Type.Core().Kind)}
		if len(sig.Params) == 1 {
			point = []lower.Value{l.ArrayOfValues(sig.Params[0].Type, point)}
		}
		return l.Subject(f, sig, point)
	}
	axis := func(bounds lower.Value, n int) lower.Value { return spaced(l, bounds.Part(0), bounds.Part(1), n) }

	xs, ys := axis(args[1], contourSamples), axis(args[2], contourSamples)
	z := l.Tabulate(l.Length(ys), typing.ArrayOf(f64), func(j *ir.Value) lower.Value {
		return l.Tabulate(l.Length(xs), f64, func(i *ir.Value) lower.Value {
			return l.Converted(l.Primal(at(l.Element(xs, i), l.Element(ys, j))), ir.F64)
		})
	})
	// The arrows stand at the centres of a coarser grid, so none is on the frame.
	us, vs, side := axis(args[1], 2*arrowSamples+1), axis(args[2], 2*arrowSamples+1), ir.Index(arrowSamples)
	arrows := l.Tabulate(ir.Index(arrowSamples*arrowSamples), typing.ArrayOf(f64), func(k *ir.Value) lower.Value {
		centre := func(axis lower.Value, op ir.Op) lower.Value {
			cell := l.B.Binary(op, k, side)
			return l.Element(axis, l.Plus(l.Plus(cell, cell), ir.Index(1)))
		}
		x, y := centre(us, ir.OpRem), centre(vs, ir.OpDiv)
		_, slope := l.Reverse(ir.OpGrad, at(x, y), nil, false, true)
		return l.Flatten(lower.Tuple(x, y, slope), ir.F64)
	})
	return append([]lower.Value{sampled(f, []string{"x", "y", "z", "arrows"}, xs, ys, z, arrows)}, args[3:]...)
}
