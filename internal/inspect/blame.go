package inspect

// Blame follows each NaN and infinity from the operation that made it. One that
// vanishes again, as in 1/inf or an arm not taken, leaves nothing to follow. A
// second run then stops by the operation that was found, and reads its operands.

import (
	"math"
	"slices"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

// An event is one execution of a visible instruction.
type event struct {
	time  int // how many had started before it
	in    *ir.Instr
	scope *scope
	span  ir.Span
}

// A cause is an event that made a NaN or an infinity, or an input that held one.
type cause struct {
	event
	input int
	value float64
	// nan is where an infinity became NaN, if it did.
	nan *event
}

type blamer struct {
	position
	flow[*taint]
	time    int
	causes  int
	path    []uint64
	globals map[*ir.Global]*taint
}

func (b *blamer) now() event { return event{b.time, b.site, b.scope, b.spanOf(b.site)} }

func (b *blamer) newCause(value float64) *cause {
	b.causes++
	return &cause{event: b.now(), value: value}
}

func (b *blamer) Enter(block *ir.Block, frame engine.Frame) {
	b.position.enter(block, frame)
	if b.flow.enter(block); b.site != nil {
		return
	}
	for i, param := range block.Params {
		if x, found := firstNonFinite(frame.Heap(), frame.Word(param), param.Type); found {
			b.causes++
			b.set(param, &taint{cause: &cause{input: i, value: x}})
		}
	}
}

func (b *blamer) Leave(block *ir.Block, _ engine.Frame) {
	b.position.leave(block)
	b.markConstants(block.Yield)
	b.flow.leave(block)
}

// markConstants taints INF and NAN where they are used.
func (b *blamer) markConstants(values []*ir.Value) {
	for _, v := range values {
		if v.IsConst() && v.Type.HasFloats() && !v.Type.IsArray() && !isFinite(v.Float()) && b.site != nil {
			b.set(v, &taint{cause: &cause{event: b.now(), value: v.Float()}})
		}
	}
}

func (b *blamer) Before(in *ir.Instr, frame engine.Frame) {
	if b.position.before(in) {
		b.time++
	}
	b.markConstants(in.Args)
	b.flow.before(in, frame)
}

func (b *blamer) After(in *ir.Instr, frame engine.Frame) {
	if b.position.after(in); b.flow.after(in, frame) {
		return
	}
	for _, result := range in.Results {
		switch {
		case result.Type.IsArray() && result.Type.HasFloats():
			b.set(result, b.ofArray(in, result, frame))
		case result.Type.HasFloats():
			b.set(result, b.ofScalar(in, result.Type.Kind.Float(frame.Word(result)), frame))
		}
	}
}

func (b *blamer) pathOf(in *ir.Instr, frame engine.Frame) []uint64 {
	b.path = b.path[:0]
	for _, i := range in.Path() {
		b.path = append(b.path, frame.Word(i))
	}
	return b.path
}

// reached is the taint of what in's path leads to.
func (b *blamer) reached(in *ir.Instr, frame engine.Frame) *taint {
	t := b.of(in.Args[0])
	for _, i := range b.pathOf(in, frame) {
		t = t.at(i)
	}
	return t
}

func (b *blamer) ofScalar(in *ir.Instr, x float64, frame engine.Frame) *taint {
	if isFinite(x) {
		return nil
	}
	if in.Op == ir.OpGet || in.Op == ir.OpPeek {
		return b.derived(x, b.reached(in, frame))
	}
	var operands []*taint
	for _, arg := range in.Args {
		operands = append(operands, b.of(arg))
	}
	return b.derived(x, operands...)
}

func (c *cause) isNaN() bool { return math.IsNaN(c.value) || c.nan != nil }

// derived is the taint of the scalar x, which is not finite. A NaN among the
// operands is more to blame than an infinity, which may be meant.
func (b *blamer) derived(x float64, operands ...*taint) *taint {
	var chosen *cause
	for _, operand := range operands {
		switch c := operand.first(); {
		case c == nil:
		case chosen == nil || c.isNaN() && !chosen.isNaN():
			chosen = c
		case c.isNaN() == chosen.isNaN():
			chosen = earlier(chosen, c)
		}
	}
	if chosen == nil {
		chosen = b.newCause(x)
	} else if math.IsNaN(x) && !chosen.isNaN() {
		turned, here := *chosen, b.now()
		if turned.nan, chosen = &here, &turned; here.time == turned.time {
			turned.value, turned.nan = x, nil // all within one built-in
		}
	}
	return &taint{cause: chosen}
}

func (b *blamer) ofArray(in *ir.Instr, result *ir.Value, frame engine.Frame) (t *taint) {
	h, word := frame.Heap(), frame.Word(result)
	switch in.Op {
	case ir.OpGet, ir.OpPeek:
		return b.reached(in, frame)
	case ir.OpSet, ir.OpPut:
		return b.of(in.Args[0]).with(b.pathOf(in, frame), b.of(in.Last()))
	case ir.OpAppend:
		return b.of(in.Args[0]).with([]uint64{uint64(h.Len(heap.Ref(word)) - 1)}, b.of(in.Last()))
	case ir.OpAccum:
		sum := union(b.reached(in, frame), b.of(in.Last()))
		if !in.Last().Type.IsArray() {
			for _, i := range b.path {
				word = h.Peek(heap.Ref(word), int64(i))
			}
			if x := result.Type.Kind.Float(word); !isFinite(x) {
				sum = b.derived(x, b.reached(in, frame), b.of(in.Last()))
			}
		}
		return b.of(in.Args[0]).with(b.path, sum)
	case ir.OpFit, ir.OpDropLast:
		return b.of(in.Args[0])
	case ir.OpArray:
		for i, arg := range in.Args {
			t = t.with([]uint64{uint64(i)}, b.of(arg))
		}
		return t
	case ir.OpFill:
		if c := b.of(in.Last()).first(); c != nil {
			return &taint{cause: c}
		}
		return nil
	case ir.OpGlobal:
		// It may be read at every step, so it is searched only once.
		if t, searched := b.globals[in.Global]; searched {
			return t
		}
		defer func() { b.globals[in.Global] = t }()
	}
	x, found := firstNonFinite(h, word, result.Type)
	if !found {
		return nil
	}
	return b.ofScalar(in, x, frame)
}

func firstNonFinite(h *heap.Heap, word uint64, t ir.Type) (float64, bool) {
	if !t.HasFloats() {
		return 0, false
	}
	if !t.IsArray() {
		return t.Kind.Float(word), !isFinite(t.Kind.Float(word))
	}
	for _, element := range h.Entries(heap.Ref(word)) {
		if x, found := firstNonFinite(h, element, t.At(1)); found {
			return x, true
		}
	}
	return 0, false
}

// A finding is the earliest cause that reaches the results, and the first float that it reaches.
type finding struct {
	*cause
	leaf    int
	path    []int
	reached float64
}

func (f *finding) search(d ir.Data, t *taint, leaf int, path []int) {
	if !d.Type.HasFloats() {
		return
	}
	for i := range d.Len() {
		f.search(d.At(i), t.at(uint64(i)), leaf, append(path, i))
	}
	if d.Type.IsArray() || isFinite(d.Float()) {
		return
	}
	c := t.first()
	if c == nil {
		c = &cause{event: event{time: math.MaxInt}, input: -1, value: d.Float()}
	}
	if f.cause == nil || c.time < f.time {
		*f = finding{c, leaf, slices.Clone(path), d.Float()}
	}
}

func isFirstOrder(operator string) bool {
	return slices.Contains([]string{"", "grad", "value_and_grad", "jvp", "vjp"}, operator)
}

// blamed is the code to search, with its arguments and the names of its results.
func (c *Call) blamed() (f *ir.Func, args []ir.Data, names []format.Leaf, err error) {
	if operator := c.written.Operator; isFirstOrder(operator) {
		if operator != "grad" {
			names = slices.Repeat(format.AppendLeaves(nil, "result", &ir.Shape{}), len(c.f.Results))
		}
		if c.op != ir.OpJVP {
			names = append(names, c.varyingLeaves()...)
		}
		f, _, err = c.sweeps(operator != "grad")
		return f, c.operands(), names, err
	}
	options := c.Options
	options.SaveAll = true
	f, err = ad.Expand(c.Context, c.written.Func, options)
	return f, c.writtenArgs, nil, err
}

// A witness reads the operands of chosen events, in a second run.
type witness struct {
	Tools
	position
	list   *listing.Listing
	time   int
	wanted []*event
	// onlyPushed says that the first is a call whose own results are finite, so it was a slope that it saved.
	onlyPushed bool
	// seen has, for each wanted event, its own operands and then those of the primal operation that it derives from.
	seen map[*event]*[2][]Operand
}

func (w *witness) Enter(block *ir.Block, frame engine.Frame) { w.enter(block, frame) }
func (w *witness) Leave(block *ir.Block, _ engine.Frame)     { w.leave(block) }

func (w *witness) After(in *ir.Instr, frame engine.Frame) {
	if w.after(in) && w.time == w.wanted[0].time && in == w.wanted[0].in && in.Op == ir.OpCall {
		w.onlyPushed = !slices.ContainsFunc(in.Results, func(v *ir.Value) bool {
			_, found := firstNonFinite(frame.Heap(), frame.Word(v), v.Type)
			return found
		})
	}
}

func (w *witness) Before(in *ir.Instr, frame engine.Frame) {
	if !w.before(in) {
		return
	}
	w.time++
	for _, e := range w.wanted {
		if w.time == e.time {
			w.seen[e][0] = w.operands(in, frame)
		} else if w.time < e.time && in.Origin != nil && in.Origin == e.in.Origin && !isSlope(in) && sameTrips(w.scope, e.scope) {
			w.seen[e][1] = w.operands(in, frame)
		}
	}
}

// isSlope reports whether in computes part of a derivative, as the cos that the
// forward sweep keeps for a sin does, and is not the function's own operation.
func isSlope(in *ir.Instr) bool {
	isOwn := func(v *ir.Value) bool { return v.Origin != nil && v.Origin.Def == in.Origin }
	return in.Role != ir.Primal || in.Origin != nil && !slices.ContainsFunc(in.Results, isOwn)
}

func (w *witness) operands(in *ir.Instr, frame engine.Frame) (operands []Operand) {
	for _, arg := range in.Args[:min(len(in.Args), 2*shownValues)] {
		if !arg.IsTape() {
			operands = append(operands, Operand{arg, w.list.Name(arg), w.read(arg, frame)})
		}
	}
	return operands
}

// sameTrips reports whether two scopes, one in each sweep, mirror each other.
func sameTrips(a, b *scope) bool {
	for a != nil && b != nil && a.depth == b.depth && a.trip == b.trip && a.in.Origin == b.in.Origin {
		a, b = a.outer, b.outer
	}
	return a == b
}
