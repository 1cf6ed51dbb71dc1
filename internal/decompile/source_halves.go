package decompile

import (
	"slices"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// halves cuts the derivative of p in two functions, which take and give the leaves of its two signatures.
func (w *writer) halves(p *pair) (forward, reverse *ir.Func) {
	vjp := w.vjp(p)
	if vjp == nil {
		return nil, nil
	}
	hasFrames := false
	for _, f := range ir.Reachable(vjp) {
		for in := range f.Body.All() {
			hasFrames = hasFrames || in.Slot != nil && in.Slot.InFrame
		}
	}
	body, arguments, outputs := vjp.Body, len(p.wrt), len(p.f.Results)
	cut := slices.IndexFunc(body.Instrs, func(in *ir.Instr) bool { return in.Role != ir.Primal })
	if cut < 0 {
		cut = len(body.Instrs)
	}
	forward, reverse = ir.NewFunc("", p.f.Span), ir.NewFunc("", p.f.Span)
	l := w.newFlattener(hasFrames)

	l.may = ir.OpPush
	l.Params(forward.Body, body.Params[:arguments])
	forward.Return(l.splice(forward.Body, &ir.Block{Instrs: body.Instrs[:cut], Yield: body.Yield[:outputs]})...)

	l.may = ir.OpPop
	seeds := body.Params[arguments:]
	for _, t := range p.f.Results {
		if dy := reverse.Body.AddParam(t, "∂y"); t.HasFloats() {
			l.Values[seeds[0]], seeds = dy.Like(seeds[0]), seeds[1:]
		}
	}
	adjoints := l.splice(reverse.Body, &ir.Block{Instrs: body.Instrs[cut:], Yield: body.Yield[outputs:]})
	reverse.Return(p.fillAdjoints(&ir.Builder{Block: reverse.Body}, forward.Params(), adjoints)...)
	carryAcross(forward, reverse)
	return forward, reverse
}

// fillAdjoints gives each leaf of each differentiable parameter a derivative.
func (p *pair) fillAdjoints(b *ir.Builder, leaves, adjoints []*ir.Value) (filled []*ir.Value) {
	for _, param := range p.target.Params {
		n := len(param.Shape.Leaves())
		if param.isDifferentiable() {
			used := len(floats(param.Shape.Leaves()))
			filled, adjoints = append(filled, fillDerivative(b, param.Shape, leaves[:n], adjoints[:used])...), adjoints[used:]
		}
		leaves = leaves[n:]
	}
	return filled
}

// fillDerivative is the derivative of a value, from those of its floats. It keeps
// the value's variants and text, and has zeros for its other leaves.
func fillDerivative(b *ir.Builder, s *ir.Shape, leaves, derivatives []*ir.Value) (filled []*ir.Value) {
	for k, isLabel := range labels(s) {
		switch leaf := leaves[k]; {
		case leaf.Type.HasFloats():
			filled, derivatives = append(filled, derivatives[0]), derivatives[1:]
		case isLabel:
			filled = append(filled, leaf)
		case leaf.Type.IsArray():
			zeros := b.Value(ir.OpHost, leaf.Type, leaf)
			zeros.Name, zeros.Def.Host = "∂"+leaf.Name, &ir.Host{Name: "zeros_like", Args: []*ir.Shape{shapeOf(leaf.Type)}}
			filled = append(filled, zeros)
		default:
			filled = append(filled, ir.Zero(leaf.Type))
		}
	}
	return filled
}

// carryAcross pushes, last of all, the values of forward that reverse uses, and pops them first.
func carryAcross(forward, reverse *ir.Func) {
	removeUnused(reverse)
	popped := map[*ir.Value]*ir.Value{}
	reverse.Body.ReplaceUses(func(v *ir.Value) *ir.Value {
		if v.Block() == forward.Body && popped[v] == nil {
			popped[v] = (&ir.Builder{Block: &ir.Block{}}).Value(ir.OpPop, v.Type).Like(v)
		}
		if popped[v] != nil {
			return popped[v]
		}
		return v
	})
	defined := slices.Clone(forward.Params())
	for _, in := range forward.Body.Instrs {
		defined = append(defined, in.Results...)
	}
	var pops []*ir.Instr
	for _, v := range defined {
		if popped[v] != nil {
			(&ir.Builder{Block: forward.Body}).Emit(ir.OpPush, []*ir.Value{v})
			popped[v].Def.Parent, pops = reverse.Body, append(pops, popped[v].Def)
		}
	}
	slices.Reverse(pops)
	reverse.Body.Instrs = append(pops, reverse.Body.Instrs...)
}

// maxSize bounds the instructions of one text, which inlining can multiply.
const maxSize = 200_000

// A flattener copies code into the form that a body writes: with one implicit
// tape, no sparse conversions, and calls only of what has a name.
type flattener struct {
	*writer
	*ir.Copier
	may ir.Op // the tape operation that this function may do, if any
	// gathers moves each block's pushes to its end and its pops to its start. The IR keeps rules'
	// frames on a second tape, and only in that order do the two make one stack.
	gathers  bool
	inlining []*ir.Func
	// endsFrame says that the next pop is ad's check that a stub emptied its frame.
	endsFrame bool
}

func (w *writer) newFlattener(gathers bool) *flattener {
	l := &flattener{writer: w, gathers: gathers}
	l.use(ir.NewCopier())
	return l
}

func (l *flattener) use(c *ir.Copier) { l.Copier, c.Rewrite = c, l.rewrite }

func (l *flattener) splice(to, from *ir.Block) []*ir.Value {
	if l.gathers {
		rank := func(in *ir.Instr) int {
			if in.Slot == nil || in.Slot.InFrame {
				return 0
			}
			return map[ir.Op]int{ir.OpPop: -1, ir.OpPush: 1}[in.Op]
		}
		sorted := slices.SortedStableFunc(slices.Values(from.Instrs), func(x, y *ir.Instr) int { return rank(x) - rank(y) })
		from = &ir.Block{Instrs: sorted, Yield: from.Yield}
	}
	return l.Splice(&ir.Builder{Block: to}, from)
}

func (l *flattener) rewrite(b *ir.Builder, in *ir.Instr) bool {
	if l.size++; l.size > maxSize {
		l.refuse(ir.Span{}, "it would have over %d operations", maxSize)
	}
	l.fail(l.ctx.Err())
	switch {
	case l.err != nil, in.Op == ir.OpTape:
	case in.Op == ir.OpSameShape && in.Role == ir.Adjoint:
	case in.Op == ir.OpAssert && holdsAlways(l.Value(in.Args[0])):
	case in.Op == ir.OpSparse, in.Op == ir.OpCopy && in.Role == ir.Adjoint:
		l.Bind(in.Results, l.List(in.Args))
	case in.Op == ir.OpPop && l.endsFrame && in.Slot.InFrame:
		l.Values[in.Result()], l.endsFrame = ir.Index(ir.FrameBottom), false
	case (in.Op == ir.OpPush || in.Op == ir.OpPop) && in.Op != l.may, in.Op == ir.OpStore, in.Op == ir.OpLoad, in.Op.IsDerivative():
		l.refuse(in.Span, "it takes a derivative itself, or in a rule, and source cannot hold the tape of that")
	case in.Op == ir.OpCall:
		l.call(b, in)
	default:
		out := l.Head(b, in)
		switch in.Op {
		case ir.OpPush, ir.OpPop:
			out.Args = out.Args[1:]
		case ir.OpAssert:
			out.Args = out.Args[:1]
		}
		for _, block := range in.Blocks {
			to := out.AddBlock()
			l.Params(to, block.Params)
			to.Yield = l.splice(to, block)
		}
	}
	return true
}

func holdsAlways(c *ir.Value) bool {
	return c.Def != nil && c.Def.Op == ir.OpEq && c.Def.Args[0].IsZero() && c.Def.Args[1].IsZero()
}

func (l *flattener) call(b *ir.Builder, in *ir.Instr) {
	f, args := in.Callee, l.List(in.Args)
	if p := l.stubs[f.Span.Source]; p != nil {
		l.callHalf(b, in, p, args[1:])
		return
	}
	l.findRecursion(f)
	var sig *Signature
	switch takesTape := slices.ContainsFunc(args, (*ir.Value).IsTape); {
	case takesTape:
	case f.Builtin:
		sig = l.builtinSignature(f)
	default:
		if sig = l.workspace.Signature(f); sig == nil && l.recursive[f] {
			sig = l.helperFunction(f)
		}
	}
	if sig != nil {
		l.bindResults(in.Results, l.callNamed(b, sig, args))
	} else {
		l.inline(b, in, args)
	}
}

func (l *flattener) callNamed(b *ir.Builder, sig *Signature, args []*ir.Value) []*ir.Value {
	out := b.Emit(ir.OpCall, args, sig.Result.Leaves()...)
	out.Callee = &ir.Func{}
	l.callables[out.Callee], l.reserved[sig.Name] = sig, true
	return out.Results
}

func (l *flattener) bindResults(old, results []*ir.Value) {
	for i, v := range old {
		l.Values[v] = results[i].Like(v)
	}
}

// callHalf calls a half of p in place of its stub, without the tag that ad puts under a frame.
func (l *flattener) callHalf(b *ir.Builder, in *ir.Instr, p *pair, args []*ir.Value) {
	l.want(p)
	if in.Callee.Name == forwardStub {
		b.Block.Instrs = b.Block.Instrs[:len(b.Block.Instrs)-1]
		l.bindResults(in.Results, l.callNamed(b, p.forward, args))
		return
	}
	seeds := lists.Map(p.f.Results, ir.Zero)
	for i, t := range p.f.Results {
		if t.HasFloats() {
			seeds[i], args = args[0], args[1:]
		}
	}
	adjoints := slices.Clone(l.callNamed(b, p.reverse, seeds))
	l.bindResults(in.Results, slices.DeleteFunc(adjoints, func(v *ir.Value) bool { return !v.Type.HasFloats() }))
	l.endsFrame = true
}

func (l *flattener) inline(b *ir.Builder, in *ir.Instr, args []*ir.Value) {
	f := in.Callee
	if slices.Contains(l.inlining, f) {
		l.refuse(in.Span, "a rule that it uses is recursive")
		return
	}
	if slices.ContainsFunc(f.Body.Instrs, func(in *ir.Instr) bool { return in.Op == ir.OpTape }) && !slices.ContainsFunc(args, (*ir.Value).IsTape) {
		// This is a derivative within a rule. Where its tape can be plain variables, it is no obstacle.
		if lowered, err := ad.Lower(l.ctx, f, ad.Options{Tape: ad.TapeStatic}); err == nil {
			f = lowered
		}
	}
	outer, first := l.Copier, len(b.Block.Instrs)
	l.use(ir.NewCopier())
	l.Site = b.Span
	l.inlining = append(l.inlining, in.Callee)
	l.Bind(f.Params(), args)
	results := l.splice(b.Block, f.Body)
	l.inlining, l.Copier = l.inlining[:len(l.inlining)-1], outer
	l.Bind(in.Results, results)
	for i, v := range results {
		// What the callee made for its result goes by the caller's name for it.
		if v.Def != nil && !isTemporary(in.Results[i]) && slices.Contains(b.Block.Instrs[first:], v.Def) {
			v.Name = in.Results[i].Name
		}
	}
}
