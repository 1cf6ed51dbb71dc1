package ad

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// This file keeps the books of transposition: the signatures of the reverse halves, and of the root.

// A transposition is the work on all the functions of one derivative.
type transposition struct {
	d        *derivative
	free     *rewrite.FreeValues
	reversed map[*ir.Func]*ir.Func
}

// isThreaded reports whether v has an adjoint that is a running sum. A tape's is a tape.
func isThreaded(v *ir.Value) bool { return isTangent(v) && !v.IsTape() }

// isHandedIn reports whether a reverse half takes a value for this parameter of the tangent half.
// A scalar's adjoint is summed from zero and returned.
func isHandedIn(param *ir.Value) bool { return param.Type.IsArray() || param.IsTape() }

// declare makes the reverse half of the tangent half f. It takes the adjoints of
// f's results, then its tapes and the adjoints so far of its arrays.
func (all *transposition) declare(f *ir.Func) {
	reverse := f.Shell()
	reverse.Name = strings.TrimSuffix(f.Name, tangentSuffix) + reverseSuffix
	reverse.Body.Twin = f.Body.Twin
	reverse.Results = ir.TypesOf(lists.Filter(f.Params(), isThreaded))
	for _, v := range slices.Concat(f.Body.Yield, lists.Filter(f.Params(), isHandedIn)) {
		nameAdjoint(reverse.Body.AddParam(v.Type, ""), v)
	}
	all.reversed[f], all.d.forwardHalf[reverse], all.d.private[reverse] = reverse, all.d.forwardHalf[f], true
}

func (all *transposition) half(f *ir.Func) {
	reverse := all.reversed[f]
	t := all.begin(f.Body, reverse.Body, map[*ir.Value]*ir.Value{})
	t.b.Span = f.Span
	seeds, handed := reverse.Params()[:len(f.Results)], reverse.Params()[len(f.Results):]
	for i, param := range lists.Filter(f.Params(), isHandedIn) {
		if param.IsTape() {
			t.tapes[param] = handed[i]
		} else {
			t.adjoints[param] = handed[i]
		}
	}
	t.run(f.Body.Yield, seeds, f.Body.Instrs)
	reverse.Body.Yield = t.adjointsOf(lists.Filter(f.Params(), isThreaded))
}

// transposeRoot gives the root the signature that was asked for.
func (all *transposition) transposeRoot() {
	body, primal := all.d.root.Body, all.d.request.primal
	xs, dxs := body.Params[:len(all.d.request.wrt):len(all.d.request.wrt)], body.Params[len(all.d.request.wrt):]
	ys, dys := body.Yield[:len(primal.Results):len(primal.Results)], body.Yield[len(primal.Results):]
	forward := len(body.Instrs)
	if first := slices.IndexFunc(body.Instrs, func(in *ir.Instr) bool { return in.Role == ir.Tangent }); first >= 0 {
		forward = first
	}
	tangentCode := body.Instrs[forward:]
	body.Params, body.Instrs = xs, body.Instrs[:forward:forward]

	t := all.begin(body, body, map[*ir.Value]*ir.Value{})
	t.b.Span = primal.Span
	t.run(dys, t.seeds(dys), tangentCode)
	t.b.Span, t.b.Origin = primal.Span, nil
	adjoints := t.adjointsOf(dxs)
	if !all.d.request.sparse {
		adjoints = fitAll(t.b.Builder, adjoints, lists.Pick(xs, all.d.request.wrt))
	}
	if all.d.request.withValue {
		adjoints = slices.Concat(ys, adjoints)
	}
	all.d.root.Return(adjoints...)
	if all.d.root.Name = "∇" + primal.Name; all.d.request.op != ir.OpGrad {
		all.d.root.Name = primal.Name + ".vjp"
	}
}

// seeds are the adjoints of the root's results: 1 for a gradient, else parameters.
func (t *transposer) seeds(dys []*ir.Value) []*ir.Value {
	if t.all.d.request.op == ir.OpGrad {
		return []*ir.Value{ir.FloatConst(dys[0].Type.Kind, 1)}
	}
	seeds := lists.Map(dys, func(dy *ir.Value) *ir.Value { return nameAdjoint(t.b.Block.AddParam(dy.Type, ""), dy) })
	if t.all.d.request.sparse {
		return seeds
	}
	for _, seed := range seeds {
		seed.Type = seed.Type.Plain()
	}
	return sparseAll(t.b.Builder, seeds)
}
