package lower

// jet and taylor. The user lists a value's coefficients, [c0, c1, …], each shaped like
// the value. OpJet wants c0 apart, and the rest as one series for each float in it.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// taylor lowers taylor(f)(x, n), which follows the line x + t.
func (l *Lowerer) taylor(s Subject, order *ir.Value) Value {
	l.B.Assert(l.B.Binary(ir.OpLt, ir.Index(-1), order), "taylor needs an order of 0 or more, but this is {}", "", order)
	count := l.Plus(order, ir.Index(1))
	l.B.Assert(l.B.Binary(ir.OpLt, order, count), "a series of order {} cannot fit in memory", "", order)
	line := l.B.Value(ir.OpArray, seriesType(0), ir.FloatConst(ir.F64, 1))
	return l.coefficients(s, count, []*ir.Value{line})
}

// jet lowers jet(f)(series…).
func (l *Lowerer) jet(f Value, args []Value) Value {
	given := varying(f.Type.Sig, args)
	count := l.Length(given[0])
	l.B.Assert(l.B.Binary(ir.OpLt, ir.Index(0), count), "jet needs at least one coefficient in a series", "the first is the value: [x, 1.0, 0.0] is the line x + t")
	var series []*ir.Value
	for _, list := range given {
		n := l.Length(list)
		l.B.Assert(l.B.Binary(ir.OpEq, count, n), "jet needs series of one length, but these have {} and {} coefficients", "add zeros to the shorter", count, n)
		if list.Type.HoldsEnum() {
			l.Count(n, nil, func(k *ir.Value, _ []*ir.Value) []*ir.Value {
				l.RequireSameVariants(l.Element(list, ir.Index(0)), l.Element(list, k), "jet")
				return nil
			})
		}
		series = append(series, lists.Map(floatLeaves(list.Leaves), l.seriesOf)...)
	}
	points := slices.Clone(args)
	for i, p := range f.Type.Sig.Params {
		if p.Differentiable() {
			points[i] = l.Element(args[i], ir.Index(0))
		}
	}
	return l.coefficients(l.Subject(f, f.Type.Sig, points), count, series)
}

func seriesType(rank int) ir.Type { return ir.Type{Kind: ir.F64, Rank: rank + 1} }

// seriesOf turns a list of coefficients inside out, and leaves off the first.
func (l *Lowerer) seriesOf(list *ir.Value) *ir.Value {
	return l.Helper("series", typing.LeafType(seriesType(list.Type.Rank-1)), []Value{Leaf(list)}, func(l *Lowerer, args []Value) Value {
		list := args[0].Only()
		point, order := l.Read(list, ir.Index(0)), l.Minus(l.B.Len(list), ir.Index(1))
		if point.IsArray() {
			l.Count(l.B.Len(list), nil, func(k *ir.Value, _ []*ir.Value) []*ir.Value {
				l.B.Emit(ir.OpSameShape, []*ir.Value{l.Read(list, k), point}).Text = "each coefficient of a series must have the shape of the first"
				return nil
			})
		}
		return l.eachFloat(point, seriesType(0), nil, func(path []*ir.Value) Value {
			// Zeros that the caller gave are left out, so that they meet no infinite slope.
			return l.LibraryCall("without_last_zeros", ir.F64, l.Tabulate(order, typing.ScalarOf(ir.F64), func(k *ir.Value) Value {
				c := l.Read(list, l.Plus(k, ir.Index(1)))
				for _, i := range path {
					c = l.Read(c, i)
				}
				return Leaf(l.Convert(c, ir.F64))
			}))
		})
	}).Only()
}

// eachFloat makes a value shaped like the float or array like, with an element of type elem for each path in it.
func (l *Lowerer) eachFloat(like *ir.Value, elem ir.Type, path []*ir.Value, at func(path []*ir.Value) Value) Value {
	if !like.IsArray() {
		return at(path)
	}
	row := typing.LeafType(ir.Type{Kind: elem.Kind, Rank: elem.Rank + like.Type.Rank - 1})
	return l.Tabulate(l.B.Len(like), row, func(i *ir.Value) Value {
		return l.eachFloat(l.Read(like, i), elem, append(slices.Clip(path), i), at)
	})
}

// coefficients emits the jet of s, and lists the first count coefficients of its result.
func (l *Lowerer) coefficients(s Subject, count *ir.Value, series []*ir.Value) Value {
	// The room comes first, so that an order too large for memory fails before the work and not after.
	t := typing.ArrayOf(s.sig.Result)
	list, order := l.blank(count, t), l.Minus(count, ir.Index(1))

	types := s.sig.Result.Leaves()
	in := l.B.Emit(ir.OpJet, slices.Concat(s.operands, []*ir.Value{order}, series), types...)
	in.Callee, in.Wrt = s.fn, s.wrt
	y := Value{s.sig.Result, slices.Clone(in.Results)}
	floats := floatLeaves(y.Leaves)
	// Read as sparse, a series that stops short gives zeros.
	padded := lists.Map(floats, func(x *ir.Value) *ir.Value {
		t := seriesType(x.Type.Rank)
		return l.B.Value(ir.OpSparse, t.Tangent(), in.AddResult(t))
	})

	return Value{t, l.Count(order, l.writeFresh(list, ir.Index(0), y), func(k *ir.Value, list []*ir.Value) []*ir.Value {
		coefficient := make([]*ir.Value, len(floats))
		for i, x := range floats {
			coefficient[i] = l.eachFloat(x, x.Type.Kind.Type(), nil, func(path []*ir.Value) Value {
				return Leaf(l.Convert(l.B.Read(ir.OpPeek, padded[i], append(slices.Clip(path), k)...), x.Type.Kind))
			}).Only()
		}
		return l.writeFresh(list, l.Plus(k, ir.Index(1)), l.withFloats(y, coefficient))
	})}
}

// recurrences names the prelude's second rule for a built-in: see ir.Rules.
var recurrences = map[string]string{"pow": "pow_recurrence", "powi": "powi_recurrence"}

// attachRecurrence adds to the rules of the built-in being lowered its recurrence, if it has one.
func (l *Lowerer) attachRecurrence(name string, sig *typing.Signature) {
	def, usual := program.Prelude().Function(recurrences[name]), l.Func.Rules
	if def == nil {
		return
	}
	recurrence := later(l, func(l *Lowerer) *ir.Func {
		return l.ruleFunc(program.Rule{Attribute: "jvp", Def: def}, name, sig, sig.Types())
	})
	l.Func.Rules = func() (*ir.Rules, error) {
		rules, err := usual()
		if err == nil {
			rules.Recurrence, err = recurrence()
		}
		return rules, err
	}
}
