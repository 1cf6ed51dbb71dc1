package native

import (
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/emit"
	"github.com/adrepl/adrepl/internal/jit/x64"
	"github.com/adrepl/adrepl/ir"
)

// A tape keeps its top and its end in registers. The heap hears of the top only
// when the tape must grow, and at calls.
type tape struct{ address, top, end *x64.Reg }

// tapeType is what a tape is to the heap: an array whose one row is its buffer.
var tapeType = ir.I64.Type().Array().Array()

func (c coder) openTape(address *x64.Reg) *tape {
	t := &tape{address, c.Var(x64.Word), c.Var(x64.Word)}
	c.loadTop(t)
	return t
}

func (c coder) loadTop(t *tape) {
	c.Set(t.top, c.pointer(c.Load32(field(t.address, heap.TapeTop))))
	c.Set(t.end, c.pointer(c.Load32(field(t.address, heap.TapeEnd))))
}

func (c coder) storeTop(t *tape) { c.Store32(field(t.address, heap.TapeTop), c.ref(t.top)) }

func (e *function) eachTape(values []*ir.Value, visit func(*tape)) {
	for _, v := range values {
		if v.IsTape() {
			visit(e.tapes[v])
		}
	}
}

// newTape takes both blocks from the free lists, where the last tape has left them.
func (e *function) newTape(in *ir.Instr) {
	buffer := e.ref(e.alloc(in, e.Int(heap.FirstTapeWords), tapeType.At(1)))
	address := e.alloc(in, e.Int(1), tapeType)
	e.Store(element(address, nil), buffer)
	e.Store32(field(address, heap.TapeTop), e.Plus(buffer, heap.HeaderSize))
	e.Store32(field(address, heap.TapeEnd), e.Plus(buffer, heap.HeaderSize+heap.WordSize*heap.FirstTapeWords))
	e.bind(in.Result(), address)
}

// reserve makes room for some words, on behalf of in.
func (c coder) reserve(t *tape, words *x64.Reg, in *ir.Instr) {
	c.Rarely(c.Compare(c.Address(x64.Mem{Base: t.top, Index: words}), x64.Above, t.end), func() {
		c.storeTop(t)
		c.ask(emit.Reserve, in, c.ref(t.address), words)
		c.loadTop(t)
	})
}

func (e *function) push(in *ir.Instr) {
	t, values := e.tapes[in.Args[0]], emit.TapeValues(in)
	e.reserve(t, e.Int(int64(len(values))), in)
	e.storeAll(x64.Mem{Base: t.top}, values)
	e.Update(x64.Add, t.top, e.Int(int64(heap.WordSize*len(values))))
}

func (e *function) pop(in *ir.Instr) {
	t, values := e.tapes[in.Args[0]], emit.TapeValues(in)
	e.Update(x64.Sub, t.top, e.Int(int64(heap.WordSize*len(values))))
	e.loadAll(x64.Mem{Base: t.top}, values)
}

func (e *function) loadAll(at x64.Mem, values []*ir.Value) {
	for i, v := range values {
		e.bind(v, e.load(wordOf(at, i), v.Type))
	}
}
