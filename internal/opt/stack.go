package opt

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// forwardLoads hands values straight from a store to the load that takes them
// off again, where nothing between touches a tape:
//
//	store t, x, y; k = load t    =>    store t, x; k = y
func forwardLoads(f *ir.Func) bool {
	var fw forwarder
	fw.block(f.Body)
	return fw.changed
}

type forwarder struct{ changed bool }

// block reports whether b touches a tape.
func (fw *forwarder) block(b *ir.Block) (touches bool) {
	var stores []*ir.Instr // whose words are still on top, last on top
	instrs := b.Instrs
	b.Instrs = make([]*ir.Instr, 0, len(instrs))
	for _, in := range instrs {
		if in.Op == ir.OpLoad {
			stores = fw.take(b, in, stores)
		}
		disturbs := in.TakesTape() && !isIdle(in)
		for _, inner := range in.Blocks {
			disturbs = fw.block(inner) || disturbs
		}
		if in.Op == ir.OpStore && disturbs {
			stores = append(stores, in)
		} else if disturbs {
			stores = nil
		}
		touches = touches || disturbs
		b.Instrs = append(b.Instrs, in)
	}
	b.Instrs = slices.DeleteFunc(b.Instrs, isIdle)
	return touches
}

func isIdle(in *ir.Instr) bool {
	return in.Op == ir.OpStore && len(in.Args) == 1 || in.Op == ir.OpLoad && len(in.Results) == 0
}

func (fw *forwarder) take(b *ir.Block, load *ir.Instr, stores []*ir.Instr) []*ir.Instr {
	for len(stores) > 0 && len(load.Results) > 0 {
		store, v := stores[len(stores)-1], load.Results[0]
		if store.Args[0] != load.Args[0] || store.Last().Type != v.Type {
			break
		}
		dropWord(ir.BuilderAt(b, load), load, 0, store.Last())
		dropWord(nil, store, len(store.Args)-2, nil)
		fw.changed = true
		if isIdle(store) {
			stores = stores[:len(stores)-1]
		}
	}
	return stores
}
