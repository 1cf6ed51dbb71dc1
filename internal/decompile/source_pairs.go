package decompile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// A pair is the two halves of one function's derivative.
type pair struct {
	f                *ir.Func
	target           *Signature // the function that the rule is given for; nil until a helper is written for f
	wrt              []bool
	forward, reverse *Signature // nil until the pair is wanted
	mark             *ir.Source // in the spans of its stub's halves, which outlast ad's copying
}

func (w *writer) newPair(f *ir.Func, target *Signature) *pair {
	p := &pair{f: f, target: target, mark: &ir.Source{Prelude: true}}
	p.wrt = lists.Map(ir.TypesOf(f.Params()), ir.Type.HasFloats)
	if target != nil {
		p.wrt = nil
		for _, param := range target.Params {
			for _, leaf := range param.Shape.Leaves() {
				p.wrt = append(p.wrt, leaf.HasFloats() && !param.NoDiff)
			}
		}
	}
	w.stubs[p.mark] = p
	return p
}

func (p Param) isDifferentiable() bool {
	return !p.NoDiff && slices.ContainsFunc(p.Shape.Leaves(), ir.Type.HasFloats)
}

func (p Param) typeText() string { return cmp.Or(p.Type, typeText(p.Shape)) }

func floats(types []ir.Type) []ir.Type {
	return slices.DeleteFunc(slices.Clone(types), func(t ir.Type) bool { return !t.HasFloats() })
}

func (p *pair) adjointTypes() (types []ir.Type) {
	for i, param := range p.f.Params() {
		if p.wrt[i] {
			types = append(types, param.Type)
		}
	}
	return types
}

const forwardStub, reverseStub = "forward", "reverse"

// stub is f with a pair of rules that stand for p, so that ad calls them and does not look inside f.
func (p *pair) stub() *ir.Func {
	rules := &ir.Rules{
		Wrt:     p.wrt,
		Blind:   slices.Repeat([]*ir.Error{{Message: "a parameter of " + p.f.Name + " is marked no_diff, yet varies"}}, len(p.wrt)),
		Forward: p.stubHalf(forwardStub, ir.TypesOf(p.f.Params()), p.f.Results),
		Reverse: p.stubHalf(reverseStub, floats(p.f.Results), p.adjointTypes()),
	}
	stub := p.f.Clone()
	stub.Wrapper = false
	stub.Rules = func() (*ir.Rules, error) { return rules, nil }
	return stub
}

// stubHalf uses its frame, as a real half does, so that no pass drops or moves a call of it.
func (p *pair) stubHalf(name string, params, results []ir.Type) *ir.Func {
	f := ir.NewFunc(name, ir.Span{Source: p.mark})
	tape, b := f.Body.AddParam(ir.Tape.Type(), ""), &ir.Builder{Block: f.Body}
	for _, t := range params {
		f.Body.AddParam(t, "")
	}
	if name == forwardStub {
		b.Emit(ir.OpPush, []*ir.Value{tape, ir.Index(1)}).Slot = &ir.Slot{InFrame: true}
	} else {
		b.Emit(ir.OpPop, []*ir.Value{tape}, ir.I64.Type()).Slot = &ir.Slot{InFrame: true}
	}
	f.Return(lists.Map(results, ir.Zero)...)
	return f
}

func (w *writer) findRecursion(root *ir.Func) {
	known := func(f *ir.Func) bool {
		_, ok := w.recursive[f]
		return ok
	}
	for _, component := range ir.Components(known, root) {
		for _, f := range component.Funcs {
			w.recursive[f] = component.Recursive
		}
	}
}

// suitsPair reports whether a caller can make up a dy: it has zeros for the
// parts that are not floats, but no arrays of them in the right lengths, and no variants.
func suitsPair(sig *Signature) bool {
	isWhole := func(t ir.Type) bool { return t.IsArray() && !t.HasFloats() }
	return !holds(sig.Result, ir.EnumForm) && (!isRebuilt(sig.Result) || !slices.ContainsFunc(sig.Result.Leaves(), isWhole))
}

// callee is what a function that is being differentiated calls in place of f.
func (w *writer) callee(f *ir.Func) *ir.Func {
	if w.prepared[f] != nil {
		return w.prepared[f]
	}
	var sig *Signature
	if w.pairsCallees {
		if sig = w.workspace.Signature(f); sig != nil && !suitsPair(sig) {
			sig = nil
		}
	}
	switch outputs := len(floats(f.Results)); {
	case outputs == 0 || len(floats(ir.TypesOf(f.Params()))) == 0:
		w.prepared[f] = f
	case sig != nil && sig.Forward != "":
		w.prepared[f] = w.newPair(f, sig).stub()
	case f.Rules != nil:
		w.prepared[f] = f
	// A pair is given a zero for a result that goes unused, and zero times an infinite slope is NaN.
	// So a function with several results is inlined, where it can be.
	case w.recursive[f] || sig != nil && outputs == 1:
		w.prepared[f] = w.newPair(f, sig).stub()
	default:
		w.prepared[f] = w.subject(f)
	}
	return w.prepared[f]
}

// subject is f as it is differentiated: calling stubs.
func (w *writer) subject(f *ir.Func) *ir.Func {
	clone := f.Clone()
	if f.Rules != nil {
		return clone
	}
	for in := range clone.Body.All() {
		if in.Op.IsDerivative() {
			w.refuse(in.Span, "%s takes a derivative itself, and a half cannot hold a tape of its own", f.Name)
		} else if in.Callee != nil {
			in.Callee = w.callee(in.Callee)
		}
	}
	return clone
}

// want names the halves of p, and has them written unless they are the user's.
func (w *writer) want(p *pair) {
	if p.forward != nil {
		return
	}
	if p.target == nil {
		p.target = w.helperFunction(p.f)
	}
	var dxs []*ir.Shape
	var dxTypes []expr
	for _, param := range p.target.Params {
		if param.isDifferentiable() {
			dxs, dxTypes = append(dxs, param.Shape), append(dxTypes, atom(param.typeText()))
		}
	}
	p.forward = &Signature{Name: p.target.Forward, Params: p.target.Params, Result: p.target.Result, ResultType: p.target.ResultType}
	p.reverse = &Signature{
		Name: p.target.Reverse, Params: []Param{{Name: "dy", Shape: p.target.Result, Type: p.target.ResultType}},
		Result: shapeOfAll(dxs), ResultType: tuple(dxTypes).text,
	}
	if p.target.Forward != "" {
		return
	}
	p.forward.Name, p.reverse.Name = w.ruleName("forward", p.target), w.ruleName("reverse", p.target)
	w.items = append(w.items, func() string {
		forward, reverse := w.halves(p)
		return attribute("forward", p.target) + "\n" + w.function(forward, p.forward) + "\n" +
			attribute("reverse", p.target) + "\n" + w.function(reverse, p.reverse)
	})
}

func attribute(kind string, target *Signature) string { return "#[" + kind + "(" + target.Name + ")]" }

// ruleName replaces nothing but an earlier rule of the same kind.
func (w *writer) ruleName(kind string, target *Signature) string {
	return w.itemName(target.Name+"_"+kind, func(_, text string) bool { return strings.Contains(text, attribute(kind, target)) })
}

// helperFunction has f written under a new name, with its leaves as parameters.
func (w *writer) helperFunction(f *ir.Func) *Signature {
	if w.callables[f] != nil {
		return w.callables[f]
	}
	sig := &Signature{
		Name:   w.itemName(w.root.Name+"_"+identifier(f.Name), func(string, string) bool { return false }),
		Result: shapeOfAll(lists.Map(f.Results, shapeOf)),
	}
	for _, param := range f.Params() {
		sig.Params = append(sig.Params, Param{Name: identifier(param.Name), Shape: shapeOf(param.Type)})
	}
	w.callables[f] = sig
	w.items = append(w.items, func() string {
		flat, l := f.Shell(), w.newFlattener(false)
		l.Params(flat.Body, f.Params())
		flat.Return(l.Splice(&ir.Builder{Block: flat.Body}, f.Body)...)
		return w.function(flat, sig)
	})
	return sig
}

// vjp is the trim stage of p's derivative: from the arguments and the seeds to the results and the adjoints.
func (w *writer) vjp(p *pair) *ir.Func {
	subject := w.subject(p.f)
	if w.err != nil {
		return nil
	}
	holder := &ir.Builder{Block: &ir.Block{}, Span: p.f.Span}
	args := lists.Map(slices.Concat(ir.TypesOf(p.f.Params()), floats(p.f.Results)), ir.Undef)
	in := holder.Emit(ir.OpVJP, args, slices.Concat(p.f.Results, p.adjointTypes())...)
	in.Callee, in.Wrt = subject, p.wrt
	d, err := ad.Explain(w.ctx, in, w.options)
	if err != nil {
		w.fail(err)
		return nil
	}
	return d.Stages[slices.IndexFunc(d.Stages, func(s ad.Stage) bool { return s.Name == "trim" })].Func
}
