package ad

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// A reverse rule can be linear without looking so: it may hand dy to an iterative solver, or
// test it. Then it has no transpose, but it can still be run, once for each float of the result:
//
//	dy[i] = rule(x, the i-th unit seed) · dx
//
// A rule that clips would make nonsense of that. So the generated code first tries whether the
// rule scales with its seed at this point, and goes through the function's body if it does not.

// probingRule makes a function like a #[jvp] rule from a reverse rule of f that cannot be shown to be linear.
func (e expander) probingRule(f *ir.Func, rules *ir.Rules) (*ir.Func, error) {
	key := e.key("probing rule")
	if known := key.Recall(f); known != nil {
		return known, nil
	}
	body, err := e.throughBody(f, rules.Wrt)
	if err != nil {
		return nil, err
	}
	pull, err := e.pullback(f, rules)
	if err == nil {
		pull, err = quiet(e.ctx, pull)
	}
	if err != nil {
		return nil, err
	}
	jvp, b := forwardRuleShell(f, rules, ".probed")
	xs, dxs := jvp.Params()[:len(f.Params())], jvp.Params()[len(f.Params()):]
	byBody := b.Call(body, jvp.Params()...).Results
	p := &probe{pull: pull, xs: xs, dxs: dxs, ys: lists.Filter(byBody[:len(f.Results)], hasFloats)}
	once := p.run(b, p.uniform(b, 1))
	jvp.Return(b.If(p.scales(b, p.adjoints(once)), func(b *ir.Builder) []*ir.Value {
		// These values come from a call of f, so that an outer derivative meets the rule again.
		return slices.Concat(once[:len(f.Results)], p.byRows(b))
	}, build.Just(byBody...)).Results...)
	key.Remember(f, jvp)
	return jvp, nil
}

// throughBody is forward mode on the body of f, as at first order.
func (e expander) throughBody(f *ir.Func, wrt []bool) (*ir.Func, error) {
	d := newDerivative(e, request{op: ir.OpJVP, primal: f, wrt: wrt, outputs: floatMask(f.Results)})
	err := d.run(nil)
	return d.root, err
}

// A probe runs a reverse rule at the arguments xs, whose tangents are dxs and whose float results are ys.
type probe struct {
	pull        *ir.Func
	xs, dxs, ys []*ir.Value
}

// run gives the function's results, and then what the rule makes of sparse seeds.
func (p *probe) run(b *ir.Builder, seeds []*ir.Value) []*ir.Value {
	return b.Call(p.pull, slices.Concat(p.xs, seeds)...).Results
}

func (p *probe) adjoints(results []*ir.Value) []*ir.Value { return results[len(results)-len(p.dxs):] }

// uniform gives seeds that are c everywhere.
func (p *probe) uniform(b *ir.Builder, c float64) []*ir.Value {
	return sparseAll(b, lists.Map(p.ys, func(y *ir.Value) *ir.Value {
		return build.Map(b, y, func(*ir.Builder, *ir.Value) *ir.Value { return ir.FloatConst(y.Type.Kind, c) })
	}))
}

// sum adds up, in f64, a term for each float of dxs and the floats at its place in some sparse adjoints.
func (p *probe) sum(b *ir.Builder, term func(b *ir.Builder, dx *ir.Value, at func(adjoints []*ir.Value) *ir.Value) *ir.Value) *ir.Value {
	total := lists.Of(orZero(nil, ir.F64.Type()))
	for k, dx := range p.dxs {
		total = build.Each(b, dx, total, func(b *ir.Builder, dx *ir.Value, path, total []*ir.Value) []*ir.Value {
			wide := func(v *ir.Value) *ir.Value { return b.Value(ir.OpCast, ir.F64.Type(), v) }
			return lists.Of(b.Binary(ir.OpAdd, total[0], term(b, wide(dx), func(adjoints []*ir.Value) *ir.Value {
				if len(path) == 0 {
					return wide(adjoints[k])
				}
				return wide(b.Read(ir.OpPeek, adjoints[k], path...))
			})))
		})
	}
	return total[0]
}

// scales is whether seeds of -2 give -2 times once, the adjoints for seeds of 1. The tolerance is for a solver's own.
func (p *probe) scales(b *ir.Builder, once []*ir.Value) *ir.Value {
	const factor, tolerance = -2, 1e-3
	scaled := p.adjoints(p.run(b, p.uniform(b, factor)))
	excess := p.sum(b, func(b *ir.Builder, _ *ir.Value, at func([]*ir.Value) *ir.Value) *ir.Value {
		want, got := b.Binary(ir.OpMul, at(once), ir.FloatConst(ir.F64, factor)), at(scaled)
		size := func(v *ir.Value) *ir.Value { return b.Math(ir.Abs, b.Unary(ir.OpDetach, v)) }
		over := b.Binary(ir.OpSub, size(b.Binary(ir.OpSub, got, want)), b.Binary(ir.OpMul, size(want), ir.FloatConst(ir.F64, tolerance)))
		return build.Unless(b, build.IsNaN(b, over), ir.Zero(over.Type), func(*ir.Builder) *ir.Value { return over }) // an infinite slope says nothing
	})
	return b.Binary(ir.OpLe, excess, ir.Zero(excess.Type))
}

// byRows gives the tangents of the results.
func (p *probe) byRows(b *ir.Builder) []*ir.Value {
	dys := make([]*ir.Value, len(p.ys))
	for k, y := range p.ys {
		dys[k] = build.Each(b, y, lists.Of(y), func(b *ir.Builder, _ *ir.Value, path, dy []*ir.Value) []*ir.Value {
			seeds := lists.Map(p.ys, func(y *ir.Value) *ir.Value { return orZero(nil, y.Type) })
			seeds[k] = build.Set(b, seeds[k], path, ir.FloatConst(y.Type.Kind, 1))
			row := p.adjoints(p.run(b, seeds))
			slope := p.sum(b, func(b *ir.Builder, dx *ir.Value, at func([]*ir.Value) *ir.Value) *ir.Value {
				return b.Binary(ir.OpMul, at(row), dx)
			})
			return lists.Of(build.Set(b, dy[0], path, b.Value(ir.OpCast, y.Type.Kind.Type(), slope)))
		})[0]
	}
	return dys
}
