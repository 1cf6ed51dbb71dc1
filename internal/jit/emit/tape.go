package emit

import (
	"slices"

	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/ir"
)

// A tape keeps its top and its end in locals, which go into calls and come back
// out of them. The heap hears of the top only when the tape must grow.
type tape struct{ address, top, end wasm.Var }

// IsPush reports whether in puts words on a tape.
func IsPush(in *ir.Instr) bool { return in.Op == ir.OpStore || in.Op == ir.OpPush }

func isPop(in *ir.Instr) bool { return in.Op == ir.OpLoad || in.Op == ir.OpPop }

func (e *function) newTape(v *ir.Value) *tape {
	e.tapes[v] = &tape{e.Local(i32), e.Local(i32), e.Local(i32)}
	return e.tapes[v]
}

func (e *function) startTape(in *ir.Instr) {
	t := e.newTape(in.Result())
	e.Set(t.address, e.perform(in).To(i32))
	e.SetAll([]wasm.Var{t.top, t.end}, tapeBounds(t.address.Expr))
}

func tapeBounds(address wasm.Expr) []wasm.Expr {
	return []wasm.Expr{wasm.Load(i32, address, heap.TapeTop), wasm.Load(i32, address, heap.TapeEnd)}
}

// tapeLocals are those that r may change, of the tapes among its arguments.
func (e *function) tapeLocals(args []*ir.Value, r *routine) []wasm.Var {
	var locals []wasm.Var
	for _, v := range args {
		if !v.IsTape() {
			continue
		}
		if locals = append(locals, e.tapes[v].top); r.pushes {
			locals = append(locals, e.tapes[v].end)
		}
	}
	return locals
}

// free is the number of bytes left, as an I64.
func (t *tape) free() wasm.Expr { return t.end.Sub(t.top.Expr).Unsigned() }

// reserve makes room for an I64 number of bytes, on behalf of in.
func (e *function) reserve(t *tape, bytes wasm.Expr, in *ir.Instr) {
	e.IfElse(t.free().Ge(bytes), func() {}, func() {
		grow := e.m.helper("reserve", types(i32, i32, i32, i64), types(i32, i32), func(c coder, p []wasm.Expr) {
			site, address, top, bytes := p[0], p[1], p[2], p[3]
			c.Store(address, heap.TapeTop, top)
			c.ask(Reserve, site, address.Unsigned(), bytes.Right(3))
			c.Return(tapeBounds(address)...)
		})
		e.SetAll([]wasm.Var{t.top, t.end}, e.Call(grow, e.site(in), t.address.Expr, t.top.Expr, bytes))
	})
}

// TapeValues are the values that in pushes or pops, deepest first.
func TapeValues(in *ir.Instr) []*ir.Value {
	if IsPush(in) {
		return in.Args[1:]
	}
	values := slices.Clone(in.Results)
	slices.Reverse(values)
	return values
}

func tapeBytes(in *ir.Instr) int { return heap.WordSize * (len(in.Args) - 1 + len(in.Results)) }

func (e *function) push(in *ir.Instr) {
	t, bytes := e.tapes[in.Args[0]], int64(tapeBytes(in))
	at, fixed := e.tapeSlot(in, e.trip)
	if !fixed && (e.fast == nil || e.fast.tapeUse(in.Args[0]) == nil) {
		if room := e.roomFor(in); room > 0 {
			e.reserve(t, wasm.Int64(int64(room)), in)
		}
	}
	for i, v := range slices.Backward(TapeValues(in)) {
		e.storeWord(slot{at.address, at.offset + heap.WordSize*i}, e.value(v), v.Type)
	}
	if !fixed {
		e.Set(t.top, t.top.Plus(bytes))
	}
}

// roomFor is how many bytes to reserve at a push. The first of a run of pushes in
// one block reserves for all, up to where something else uses the tape.
func (e *function) roomFor(push *ir.Instr) int {
	if _, planned := e.rooms[push]; !planned {
		leaders := map[*ir.Value]*ir.Instr{}
		for _, in := range push.Parent.Instrs {
			if !IsPush(in) {
				EachOperand([]*ir.Instr{in}, nil, func(v *ir.Value) { delete(leaders, v) })
				continue
			}
			if e.rooms[in] = 0; leaders[in.Args[0]] == nil {
				leaders[in.Args[0]] = in
			}
			e.rooms[leaders[in.Args[0]]] += tapeBytes(in)
		}
	}
	return e.rooms[push]
}

func (e *function) pop(in *ir.Instr) {
	at, fixed := e.tapeSlot(in, e.trip)
	if t := e.tapes[in.Args[0]]; !fixed {
		e.Set(t.top, t.top.Plus(-int64(tapeBytes(in))))
		if len(in.Results) > 1 {
			e.Touch(t.top.Expr, tapeBytes(in))
		}
	}
	for i, v := range TapeValues(in) {
		e.bind(v, slot{at.address, at.offset + heap.WordSize*i}.load(v.Type))
	}
}

// tapeSlot is where the deepest word of in lies. It is fixed if the loop moves the top for it.
func (e *function) tapeSlot(in *ir.Instr, t *trip) (at slot, fixed bool) {
	at.address = e.tapes[in.Args[0]].top.Expr
	if e.fast == nil {
		return at, false
	}
	use := e.fast.tapeUse(in.Args[0])
	if use == nil || !use.regular {
		return at, false
	}
	if use.pushed > 0 {
		at.offset = t.number*use.pushed + use.before[in]
	} else {
		at.offset = (t.count-t.number)*use.popped - use.before[in] - tapeBytes(in)
	}
	return at, true
}

// A tapeUse is what one trip of an innermost loop does with a tape that it did not make.
type tapeUse struct {
	tape           *ir.Value
	firstPush      *ir.Instr
	pushed, popped int // bytes, at most
	// regular marks a tape that every trip moves alike and in one direction, so
	// that each word has a constant offset.
	regular bool
	before  map[*ir.Instr]int // the bytes that the trip has moved by then
}

func (l *innermost) tapeUse(tape *ir.Value) *tapeUse {
	for _, use := range l.tapes {
		if use.tape == tape {
			return use
		}
	}
	return nil
}

func (l *innermost) noteTape(in *ir.Instr) {
	if l.body.Encloses(in.Args[0].Block()) {
		return
	}
	use := l.tapeUse(in.Args[0])
	if use == nil {
		use = &tapeUse{tape: in.Args[0], regular: true, before: map[*ir.Instr]int{}}
		l.tapes = append(l.tapes, use)
	}
	use.before[in] = use.pushed + use.popped
	if isPop(in) {
		use.popped += tapeBytes(in)
	} else if use.pushed += tapeBytes(in); use.firstPush == nil {
		use.firstPush = in
	}
	use.regular = use.regular && in.Parent == l.body && (use.pushed == 0 || use.popped == 0)
}
