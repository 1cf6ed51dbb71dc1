package lang

// jet and taylor. The user lists a value's coefficients, [c0, c1, …], each shaped like
// the value. OpJet wants c0 apart, and the rest as one series for each float in it.

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// fitSeries learns the type of a parameter from what jet is given for it.
func (c *checker) fitSeries(p param, given *typ) {
	mayHoldFloats := given.holds(func(t *typ) bool { return t.class()&floats != 0 })
	switch {
	case given.isOpen():
	case !p.noDiff && given.is(arrayForm) && mayHoldFloats && c.unify(p.t, given.elem()):
	case !p.differentiable():
		if c.unify(p.t, given); given.class() == numbers && !p.noDiff {
			c.narrow(given, integers) // a float would need a series
		}
	}
}

// seriesParams are the parameters of jet(f).
func seriesParams(s *signature) []param {
	return mapped(s.params, func(p param) param {
		if p.differentiable() {
			return param{name: p.name, t: arrayOf(p.t)}
		}
		return p
	})
}

func requireOneVariable(name string, s *signature, at ir.Span) {
	if varying := differentiable(s); len(varying) > 1 || !varying[0].t.isFloat() {
		fail(at, fmt.Sprintf("use jet(%s), which takes a series for each parameter", name),
			"taylor needs a function of one float, but %s varies in %s", name, gradientType(s, name))
	}
}

// taylor lowers taylor(f)(x, n), which follows the line x + t.
func (l *lowerer) taylor(s subject, order *ir.Value) value {
	l.b.Assert(l.b.Binary(ir.OpLt, ir.Index(-1), order), "taylor needs an order of 0 or more, but this is {}", "", order)
	count := l.plus(order, ir.Index(1))
	l.b.Assert(l.b.Binary(ir.OpLt, order, count), "a series of order {} cannot fit in memory", "", order)
	line := l.b.Value(ir.OpArray, seriesType(0), ir.FloatConst(ir.F64, 1))
	return l.coefficients(s, count, []*ir.Value{line})
}

// jet lowers jet(f)(series…).
func (l *lowerer) jet(f value, args []value) value {
	lists := varying(f.t.sig, args)
	count := l.length(lists[0])
	l.b.Assert(l.b.Binary(ir.OpLt, ir.Index(0), count), "jet needs at least one coefficient in a series", "the first is the value: [x, 1.0, 0.0] is the line x + t")
	var series []*ir.Value
	for _, list := range lists {
		n := l.length(list)
		l.b.Assert(l.b.Binary(ir.OpEq, count, n), "jet needs series of one length, but these have {} and {} coefficients", "add zeros to the shorter", count, n)
		if list.t.holdsEnum() {
			l.count(n, nil, func(k *ir.Value, _ []*ir.Value) []*ir.Value {
				l.requireSameVariants(l.element(list, ir.Index(0)), l.element(list, k), "jet")
				return nil
			})
		}
		series = append(series, mapped(floatLeaves(list.leaves), l.seriesOf)...)
	}
	points := slices.Clone(args)
	for i, p := range f.t.sig.params {
		if p.differentiable() {
			points[i] = l.element(args[i], ir.Index(0))
		}
	}
	return l.coefficients(l.subject(f, f.t.sig, points), count, series)
}

func seriesType(rank int) ir.Type { return ir.Type{Kind: ir.F64, Rank: rank + 1} }

// seriesOf turns a list of coefficients inside out, and leaves off the first.
func (l *lowerer) seriesOf(list *ir.Value) *ir.Value {
	return l.helper("series", leafType(seriesType(list.Type.Rank-1)), []value{leaf(list)}, func(l *lowerer, args []value) value {
		list := args[0].only()
		point, order := l.read(list, ir.Index(0)), l.minus(l.b.Len(list), ir.Index(1))
		if point.IsArray() {
			l.count(l.b.Len(list), nil, func(k *ir.Value, _ []*ir.Value) []*ir.Value {
				l.b.Emit(ir.OpSameShape, []*ir.Value{l.read(list, k), point}).Text = "each coefficient of a series must have the shape of the first"
				return nil
			})
		}
		return l.eachFloat(point, seriesType(0), nil, func(path []*ir.Value) value {
			// Zeros that the caller gave are left out, so that they meet no infinite slope.
			return l.libraryCall("without_last_zeros", ir.F64, l.tabulate(order, scalar(ir.F64), func(k *ir.Value) value {
				c := l.read(list, l.plus(k, ir.Index(1)))
				for _, i := range path {
					c = l.read(c, i)
				}
				return leaf(l.convert(c, ir.F64))
			}))
		})
	}).only()
}

// eachFloat makes a value shaped like the float or array like, with an element of type elem for each path in it.
func (l *lowerer) eachFloat(like *ir.Value, elem ir.Type, path []*ir.Value, at func(path []*ir.Value) value) value {
	if !like.IsArray() {
		return at(path)
	}
	row := leafType(ir.Type{Kind: elem.Kind, Rank: elem.Rank + like.Type.Rank - 1})
	return l.tabulate(l.b.Len(like), row, func(i *ir.Value) value {
		return l.eachFloat(l.read(like, i), elem, append(slices.Clip(path), i), at)
	})
}

// coefficients emits the jet of s, and lists the first count coefficients of its result.
func (l *lowerer) coefficients(s subject, count *ir.Value, series []*ir.Value) value {
	// The room comes first, so that an order too large for memory fails before the work and not after.
	t := arrayOf(s.sig.result)
	list, order := l.blank(count, t), l.minus(count, ir.Index(1))

	types := s.sig.result.leaves()
	in := l.b.Emit(ir.OpJet, slices.Concat(s.operands, []*ir.Value{order}, series), types...)
	in.Callee, in.Wrt = s.fn, s.wrt
	y := value{s.sig.result, slices.Clone(in.Results)}
	floats := floatLeaves(y.leaves)
	// Read as sparse, a series that stops short gives zeros.
	padded := mapped(floats, func(x *ir.Value) *ir.Value {
		t := seriesType(x.Type.Rank)
		return l.b.Value(ir.OpSparse, t.Tangent(), in.AddResult(t))
	})

	return value{t, l.count(order, l.writeFresh(list, ir.Index(0), y), func(k *ir.Value, list []*ir.Value) []*ir.Value {
		coefficient := make([]*ir.Value, len(floats))
		for i, x := range floats {
			coefficient[i] = l.eachFloat(x, x.Type.Kind.Type(), nil, func(path []*ir.Value) value {
				return leaf(l.convert(l.b.Read(ir.OpPeek, padded[i], append(slices.Clip(path), k)...), x.Type.Kind))
			}).only()
		}
		return l.writeFresh(list, l.plus(k, ir.Index(1)), l.withFloats(y, coefficient))
	})}
}

// recurrences names the prelude's second rule for a built-in: see ir.Rules.
var recurrences = map[string]string{"pow": "pow_recurrence", "powi": "powi_recurrence"}

// attachRecurrence adds to the rules of the built-in being lowered its recurrence, if it has one.
func (l *lowerer) attachRecurrence(name string, sig *signature) {
	def, usual := parsedPrelude().functions[recurrences[name]], l.fn.Rules
	if def == nil {
		return
	}
	recurrence := later(l, func(l *lowerer) *ir.Func { return l.ruleFunc(rule{attribute: "jvp", def: def}, name, sig, sig.types()) })
	l.fn.Rules = func() (*ir.Rules, error) {
		rules, err := usual()
		if err == nil {
			rules.Recurrence, err = recurrence()
		}
		return rules, err
	}
}
