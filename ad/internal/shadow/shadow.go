// Package shadow copies a program, and carries something more beside each live
// value: its Taylor series, the inputs that reach it, or its value in other sweeps.
//
// Branches, loops, calls and tapes only move values about, so they move the shadows
// too, in the same way for all three. What a pass adds is the arithmetic.
package shadow

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/dataflow"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// A Pass says what the shadows are. A function that it makes takes the arguments, Given,
// the shadows and State. It gives the results, their shadows and State.
type Pass struct {
	FuncSuffix, ValueSuffix string
	// Blank gives the shadows of a value that is not live. Those of a live value have the same types.
	Blank func(v *ir.Value) []*ir.Value
	// Given is what every function needs to know, and State what any may change. Only their types and names count.
	Given, State []*ir.Value
	// Operation emits an instruction other than a branch, a loop, a push or a pop.
	Operation func(w *Walker, b *ir.Builder, in *ir.Instr)
	// AfterPush, if set, follows each push that has shadows.
	AfterPush func(w *Walker, b *ir.Builder)
	// AfterTrip, if set, ends each trip of a loop. It gets the State that the trip began with.
	AfterTrip func(w *Walker, b *ir.Builder, loop *ir.Instr, before []*ir.Value)

	funcs    map[*dataflow.Liveness]*ir.Func
	made     []*ir.Func
	slots    map[*ir.Slot][]*ir.Slot
	lastSlot int
}

// A Walker is the work on one function.
type Walker struct {
	Live         *dataflow.Liveness
	Given, State []*ir.Value

	pass    *Pass
	copier  *ir.Copier
	shadows map[*ir.Value][]*ir.Value
}

// Root transforms the function that was asked about. It takes shadows for the
// parameters in wrt, whether they are live or not, and starts State from zero.
func (p *Pass) Root(at *dataflow.Liveness, wrt []bool) *ir.Func {
	for _, f := range ir.Reachable(at.Facts.Func) {
		for in := range f.Body.All() {
			if in.Slot != nil {
				p.lastSlot = max(p.lastSlot, in.Slot.Number)
			}
		}
	}
	w, f := p.begin(at, wrt)
	w.State = lists.Map(p.State, func(v *ir.Value) *ir.Value { return ir.Zero(v.Type) })
	f.Return(w.block(f.Body, at.Facts.Func.Body, at.Results)...)
	return f
}

// Func transforms a callee, once for each way in which its values are live.
func (p *Pass) Func(at *dataflow.Liveness) *ir.Func {
	if known := p.funcs[at]; known != nil {
		return known
	}
	body := at.Facts.Func.Body
	w, f := p.begin(at, LiveParams(at))
	w.State = params(f.Body, p.State)
	// The signature comes first, since the function may call itself.
	f.Results = ir.TypesOf(slices.Concat(body.Yield, flatMap(lists.Pick(body.Yield, at.Results), p.Blank), p.State))
	p.funcs[at], p.made = f, append(p.made, f)
	f.Body.Yield = w.block(f.Body, body, at.Results)
	return f
}

// Made lists the callees that Func has made.
func (p *Pass) Made() []*ir.Func { return p.made }

func (p *Pass) begin(at *dataflow.Liveness, wrt []bool) (*Walker, *ir.Func) {
	if p.funcs == nil {
		p.funcs, p.slots = map[*dataflow.Liveness]*ir.Func{}, map[*ir.Slot][]*ir.Slot{}
	}
	from := at.Facts.Func
	f := from.Shell()
	f.Name, f.Rules, f.Schedule, f.Wrapper = f.Name+p.FuncSuffix, nil, nil, false
	w := &Walker{Live: at, pass: p, copier: ir.NewCopier(), shadows: map[*ir.Value][]*ir.Value{}}
	w.copier.Params(f.Body, from.Params())
	w.Given = params(f.Body, p.Given)
	w.addParams(f.Body, lists.Pick(from.Params(), wrt))
	return w, f
}

// block fills to from from. It lists the yield, the shadows of its wanted values, and the state.
func (w *Walker) block(to, from *ir.Block, wanted []bool) []*ir.Value {
	for _, in := range from.Instrs {
		b := ir.BuilderAt(to, in)
		switch {
		case in.Op == ir.OpIf:
			w.branch(b, in)
		case in.Op.IsLoop():
			w.loop(b, in)
		case in.Slot != nil:
			w.tape(b, in)
		default:
			w.pass.Operation(w, b, in)
		}
	}
	return slices.Concat(w.Values(from.Yield), w.allShadows(lists.Pick(from.Yield, wanted)), w.State)
}

func (w *Walker) branch(b *ir.Builder, in *ir.Instr) {
	out, before, live := w.Copy(b, in), w.State, lists.Map(in.Results, w.IsLive)
	for _, arm := range in.Blocks {
		block := out.AddBlock()
		w.State = before
		block.Yield = w.block(block, arm, live)
	}
	w.addResults(out, lists.Pick(in.Results, live))
}

func (w *Walker) loop(b *ir.Builder, in *ir.Instr) {
	body, n := in.Body(), in.Carries()
	live := lists.Map(body.Carried(), w.IsLive)
	out := w.Copy(b, in)
	out.Args = slices.Concat(out.Args, w.allShadows(lists.Pick(in.Starts(), live)), w.State)

	block := out.AddBlock()
	w.copier.Params(block, body.Params)
	w.addParams(block, lists.Pick(body.Carried(), live))
	before := params(block, w.pass.State)
	w.State = before
	yield := w.block(block, body, live)
	if w.pass.AfterTrip != nil {
		w.pass.AfterTrip(w, b.In(block), in, before)
		copy(yield[len(yield)-len(before):], w.State)
	}

	// A while loop's test and its count of trips stay last.
	block.Yield = slices.Concat(yield[:n], yield[len(body.Yield):], yield[n:len(body.Yield)])
	trips := slices.Clone(out.Results[n:])
	out.Results = out.Results[:n]
	w.addResults(out, lists.Pick(in.Results, live))
	out.Results = append(out.Results, trips...)
}

// tape pushes a value's shadows after it, and pops them before it.
func (w *Walker) tape(b *ir.Builder, in *ir.Instr) {
	v := in.Last()
	if in.Op == ir.OpPop {
		v = in.Result()
	}
	if !v.Type.HasFloats() || !w.Live.IsLiveSlot(in) {
		w.Copy(b, in)
		return
	}
	tape, blank := w.Value(in.Args[0]), w.pass.Blank(v)
	slots := w.pass.slotsBeside(in.Slot, len(blank))
	if in.Op == ir.OpPush {
		w.Copy(b, in)
		for k, shadow := range w.Shadows(v) {
			b.Emit(ir.OpPush, lists.Of(tape, shadow)).Slot = slots[k]
		}
		if w.pass.AfterPush != nil {
			w.pass.AfterPush(w, b)
		}
		return
	}
	popped := make([]*ir.Value, len(slots))
	for k, slot := range slices.Backward(slots) {
		popped[k] = b.Value(ir.OpPop, blank[k].Type, tape)
		popped[k].Def.Slot = slot
	}
	w.Copy(b, in)
	w.Bind(v, popped...)
}

func (p *Pass) slotsBeside(slot *ir.Slot, n int) []*ir.Slot {
	for len(p.slots[slot]) < n {
		p.lastSlot++
		p.slots[slot] = append(p.slots[slot], &ir.Slot{Number: p.lastSlot, InFrame: slot.InFrame})
	}
	return p.slots[slot]
}

// Call emits a call. If the analysis went into its callee, so do the shadows.
func (w *Walker) Call(b *ir.Builder, in *ir.Instr) {
	if callee, out := w.Live.Callees[in], w.Copy(b, in); callee != nil {
		out.Callee, out.Args = w.pass.Func(callee), w.operands(callee, in.Args)
		w.addResults(out, lists.Pick(in.Results, callee.Results))
	}
}

// Through gives the shadow of the one result of f, as if f were called on some of the program's values.
func (w *Walker) Through(b *ir.Builder, f *ir.Func, args []*ir.Value) *ir.Value {
	callee := w.Live.Enter(nil, enter(w.Live.Facts, f, args), lists.Of(true))
	results := b.Call(w.pass.Func(callee), w.operands(callee, args)...).Results
	w.State = results[len(results)-len(w.State):]
	return results[1]
}

func (w *Walker) operands(callee *dataflow.Liveness, args []*ir.Value) []*ir.Value {
	return slices.Concat(w.Values(args), w.Given, w.allShadows(lists.Pick(args, LiveParams(callee))), w.State)
}

// Copy emits in without its blocks, and gives it no shadows.
func (w *Walker) Copy(b *ir.Builder, in *ir.Instr) *ir.Instr { return w.copier.Head(b, in) }

// Value is the copy of v.
func (w *Walker) Value(v *ir.Value) *ir.Value { return w.copier.Value(v) }

// Values are the copies of some values.
func (w *Walker) Values(values []*ir.Value) []*ir.Value { return w.copier.List(values) }

// IsLive reports whether v has shadows of its own.
func (w *Walker) IsLive(v *ir.Value) bool { return w.Live.IsLive(v) }

// HasLiveResult reports whether in has one result, which needs shadows.
func (w *Walker) HasLiveResult(in *ir.Instr) bool {
	return len(in.Results) == 1 && w.IsLive(in.Result())
}

// Shadows are those of v.
func (w *Walker) Shadows(v *ir.Value) []*ir.Value {
	if w.IsLive(v) {
		return w.shadows[v]
	}
	return w.pass.Blank(w.Value(v))
}

// Shadow is the only shadow of v.
func (w *Walker) Shadow(v *ir.Value) *ir.Value { return w.Shadows(v)[0] }

// Bind gives v its shadows, and names the new ones after it.
func (w *Walker) Bind(v *ir.Value, shadows ...*ir.Value) {
	for _, shadow := range shadows {
		if !shadow.IsConst() && shadow.Name == "" && v.Name != "" {
			shadow.Name = v.Name + w.pass.ValueSuffix
		}
	}
	w.shadows[v] = shadows
}

func (w *Walker) allShadows(values []*ir.Value) []*ir.Value { return flatMap(values, w.Shadows) }

func (w *Walker) addParams(to *ir.Block, of []*ir.Value) {
	for _, v := range of {
		w.Bind(v, lists.Map(w.pass.Blank(v), func(blank *ir.Value) *ir.Value { return to.AddParam(blank.Type, "") })...)
	}
}

func (w *Walker) addResults(out *ir.Instr, of []*ir.Value) {
	for _, v := range of {
		w.Bind(v, lists.Map(w.pass.Blank(v), func(blank *ir.Value) *ir.Value { return out.AddResult(blank.Type) })...)
	}
	w.State = lists.Map(w.pass.State, func(v *ir.Value) *ir.Value { return out.AddResult(v.Type).Like(v) })
}

func params(to *ir.Block, like []*ir.Value) []*ir.Value {
	return lists.Map(like, func(v *ir.Value) *ir.Value { return to.AddParam(v.Type, v.Name) })
}

func flatMap(values []*ir.Value, f func(*ir.Value) []*ir.Value) []*ir.Value {
	return slices.Concat(lists.Map(values, f)...)
}
