package opt

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// splitArrays passes a small array through loops and branches as its elements, if
// all its indices are constants. The simplifier then folds the array away:
//
//	for … carry s = [a, b] { …; yield [c, d] }    =>    for … carry s0 = a, s1 = b { s = [s0, s1]; …; yield c, d }
func splitArrays(f *ir.Func) bool {
	w := &webs{of: map[*ir.Value]*web{}}
	w.join(f.Body)
	if !w.joined {
		return false
	}
	w.survey(f.Body, 0)
	ir.Rebuild(f.Body, w.split)
	return w.changed
}

// A web is the flat arrays that flow into one another, through writes, carries and yields.
type web struct {
	parent   *web // once it has been merged into another
	size     int  // the longest of its literals
	reach    int  // one more than its highest index
	literals int
	refused  bool
	// An array is built again for a use that wants it whole. That must not
	// happen within more loops than its making did.
	shallowest, deepestEscape int
}

type webs struct {
	of              map[*ir.Value]*web
	joined, changed bool
}

func isFlat(v *ir.Value) bool { return v.Type.Rank == 1 }

func (w *webs) find(v *ir.Value) *web {
	if w.of[v] == nil {
		w.of[v] = &web{}
	}
	at := w.of[v]
	for ; at.parent != nil; at = at.parent {
		if at.parent.parent != nil {
			at.parent = at.parent.parent
		}
	}
	return at
}

func (w *webs) unite(v *ir.Value, others ...*ir.Value) {
	for _, other := range others {
		if isFlat(v) && !other.IsConst() && w.find(v) != w.find(other) {
			w.find(other).parent = w.find(v)
		}
	}
}

func isWrite(in *ir.Instr) bool { return in.Op == ir.OpSet || in.Op == ir.OpPut || in.Op == ir.OpAccum }

// inflows lists what may become result k of a branch or loop.
func inflows(in *ir.Instr, k int) []*ir.Value {
	if in.Op == ir.OpIf {
		return []*ir.Value{in.Blocks[0].Yield[k], in.Blocks[1].Yield[k]}
	}
	return []*ir.Value{in.Starts()[k], in.Body().Yield[k], in.Body().Carried()[k]}
}

func (w *webs) join(body *ir.Block) {
	for in := range body.All() {
		if isWrite(in) {
			w.unite(in.Result(), in.Args[0])
		}
		if in.Op == ir.OpAccum && len(in.Path()) == 0 {
			w.unite(in.Result(), in.Last())
		}
		for k, v := range in.Results {
			if len(in.Blocks) > 0 && isFlat(v) {
				w.unite(v, inflows(in, k)...)
				w.joined = true
			}
		}
	}
}

func (w *webs) survey(b *ir.Block, depth int) {
	for _, p := range b.Params {
		if b.Parent == nil && isFlat(p) {
			w.find(p).refused = true
		}
	}
	for _, in := range b.Instrs {
		for _, inner := range in.Blocks {
			if in.Op.IsLoop() {
				w.survey(inner, depth+1)
			} else {
				w.survey(inner, depth)
			}
		}
		for k, v := range in.Results {
			if isFlat(v) {
				w.source(in, k, depth)
			}
		}
		for k, v := range in.Args {
			if k == 0 && isWrite(in) {
				v = in.Result() // a constant zero is in no web, but what is written to it is
			}
			if isFlat(v) && !v.IsConst() && len(in.Blocks) == 0 {
				w.find(v).use(in, k, depth)
			}
		}
	}
}

func (w *webs) source(in *ir.Instr, k, depth int) {
	v := in.Results[k]
	web := w.find(v)
	switch {
	case len(in.Blocks) > 0:
		isEmpty := func(v *ir.Value) bool { return v.IsConst() && !v.Undef && !v.Type.IsSparse() }
		web.refused = web.refused || slices.ContainsFunc(inflows(in, k), isEmpty)
	case isWrite(in):
		web.refused = web.refused || in.Args[0].IsConst() && !v.Type.IsSparse()
	default:
		elements, ok := smallElements(v)
		web.refused = web.refused || !ok || web.literals > 0 && len(elements) != web.size && !v.Type.IsSparse()
		if web.literals == 0 || depth < web.shallowest {
			web.shallowest = depth
		}
		web.size, web.literals = max(web.size, len(elements)), web.literals+1
	}
}

func (web *web) use(in *ir.Instr, k, depth int) {
	indexes := k == 0 && (isWrite(in) || in.Op == ir.OpGet || in.Op == ir.OpPeek)
	switch {
	case in.Op == ir.OpLen, in.Op == ir.OpStore, in.Op == ir.OpSparse, in.Op == ir.OpFit && k == 1, in.Op == ir.OpAccum && len(in.Path()) == 0:
	case indexes && in.Args[1].IsConst() && in.Args[1].Bits < maxSmallArray:
		web.reach = max(web.reach, int(in.Args[1].Int())+1)
	case indexes && isWrite(in):
		web.refused = true
	default:
		web.deepestEscape = max(web.deepestEscape, depth)
	}
}

// width is how many scalars are to stand for v, or 0 if it stays an array.
func (w *webs) width(v *ir.Value) int {
	if !isFlat(v) {
		return 0
	}
	switch web := w.find(v); {
	case web.refused, web.deepestEscape > web.shallowest:
		return 0
	case v.Type.IsSparse():
		return max(web.size, web.reach)
	default:
		return web.size
	}
}

func (w *webs) split(b *ir.Builder, in *ir.Instr) {
	if len(in.Blocks) == 0 || !slices.ContainsFunc(in.Results, func(v *ir.Value) bool { return w.width(v) > 0 }) {
		b.Keep(in)
		return
	}
	widths := make([]int, len(in.Results))
	for k, v := range in.Results {
		widths[k] = w.width(v)
	}
	splitRegion(b, in, widths)
	w.changed = true
}

// splitRegion emits a branch or loop, with widths[k] scalars for result k where that is not 0.
func splitRegion(b *ir.Builder, in *ir.Instr, widths []int) {
	for _, inner := range in.Blocks {
		inner.Yield = scatter(b.In(inner), inner.Yield, widths)
	}
	if in.Op.IsLoop() {
		body := in.Body()
		in.Args = slices.Concat(in.Args[:2], scatter(b, in.Starts(), widths))
		carries, instrs := body.Carried(), body.Instrs
		body.Params, body.Instrs = body.Params[:1:1], nil
		gather(b.In(body), carries, widths, &body.Params, func(t ir.Type) *ir.Value { return body.AddParam(t, "") })
		body.Instrs = append(body.Instrs, instrs...)
	}
	results := in.Results
	in.Results = nil
	b.Keep(in)
	gather(b, results, widths, &in.Results, in.AddResult)
}

// scatter replaces arrays by their elements.
func scatter(b *ir.Builder, values []*ir.Value, widths []int) (scalars []*ir.Value) {
	for k, v := range values {
		if k >= len(widths) || widths[k] == 0 {
			scalars = append(scalars, v)
			continue
		}
		for i := range widths[k] {
			switch {
			case v.Type.IsSparse():
				scalars = append(scalars, b.Read(ir.OpPeek, v, ir.Index(i)))
			case v.IsConst():
				scalars = append(scalars, ir.Undef(v.Type.At(1)))
			default:
				scalars = append(scalars, b.Read(ir.OpGet, v, ir.Index(i)))
			}
		}
	}
	return scalars
}

// gather fills a list of parameters or results, where add puts a new one, and
// defines each of the old arrays as a literal of its scalars.
func gather(b *ir.Builder, old []*ir.Value, widths []int, list *[]*ir.Value, add func(ir.Type) *ir.Value) {
	for k, v := range old {
		if widths[k] == 0 {
			*list = append(*list, v)
			continue
		}
		var elements []*ir.Value
		for range widths[k] {
			elements = append(elements, add(v.Type.At(1)).Like(v))
		}
		redefine(b, v, ir.OpArray, elements...)
	}
}
