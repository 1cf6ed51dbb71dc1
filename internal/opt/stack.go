package opt

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// forwardLoads hands values straight from a store to the load that takes them
// off again, where nothing between touches that tape:
//
//	store t, x, y; k = load t    =>    store t, x; k = y
func forwardLoads(f *ir.Func) bool {
	var fw forwarder
	fw.block(f.Body)
	return fw.changed
}

type forwarder struct{ changed bool }

// block gives the tapes that b touches.
func (fw *forwarder) block(b *ir.Block) (touched []*ir.Value) {
	stores := map[*ir.Value][]*ir.Instr{} // of each tape, those whose words are still on top, last on top
	touch := func(tape *ir.Value) {
		if !slices.Contains(touched, tape) {
			touched = append(touched, tape)
		}
	}
	instrs := b.Instrs
	b.Instrs = make([]*ir.Instr, 0, len(instrs))
	for _, in := range instrs {
		if in.Op == ir.OpLoad {
			stores[in.Args[0]] = fw.take(b, in, stores[in.Args[0]])
		}
		var disturbed []*ir.Value
		for _, inner := range in.Blocks {
			disturbed = append(disturbed, fw.block(inner)...)
		}
		switch {
		case in.Op == ir.OpStore:
			stores[in.Args[0]] = append(stores[in.Args[0]], in)
			touch(in.Args[0])
		case in.TakesTape() && !isIdle(in):
			disturbed = slices.DeleteFunc(slices.Clone(in.Args), func(v *ir.Value) bool { return !v.IsTape() })
		}
		for _, tape := range disturbed {
			delete(stores, tape)
			touch(tape)
		}
		b.Instrs = append(b.Instrs, in)
	}
	b.Instrs = slices.DeleteFunc(b.Instrs, isIdle)
	return touched
}

func isIdle(in *ir.Instr) bool {
	return in.Op == ir.OpStore && len(in.Args) == 1 || in.Op == ir.OpLoad && len(in.Results) == 0
}

func (fw *forwarder) take(b *ir.Block, load *ir.Instr, stores []*ir.Instr) []*ir.Instr {
	for len(stores) > 0 && len(load.Results) > 0 {
		store, v := stores[len(stores)-1], load.Results[0]
		if isIdle(store) || store.Last().Type != v.Type {
			break
		}
		replaceWord(load, 0, nil, nil)
		redefine(ir.BuilderAt(b, load), v, ir.OpCopy, store.Last())
		replaceWord(store, len(store.Args)-2, nil, nil)
		fw.changed = true
		if isIdle(store) {
			stores = stores[:len(stores)-1]
		}
	}
	return stores
}
