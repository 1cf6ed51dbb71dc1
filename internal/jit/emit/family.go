package emit

// A program that updates an array makes a chain of values, each of which dies
// as the next is born:
//
//	a1 = fill n, 0
//	a4 = for i (a2 = a1) { a3 = set a2, i, x; yield a3 }
//
// Such a family shares three locals: the address, the length, and the room, which
// is the length while the array is known to be unshared, and else 0. So a write
// makes one comparison, and reads no header. A room of 0 is always safe: it only
// sends the next write down its slow path, which looks again.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

type family struct {
	address, length, room wasm.Var

	founder *ir.Value
	// uses are the instructions that take a member, or that let one out of the family.
	uses              []*ir.Instr
	measured, written bool // whether anything needs the length, and the room
	// current is a guess that the room is up to date where code is being written.
	current bool
}

// kinship finds the families of one function.
type kinship struct {
	plan *own.Plan
	// elders has the first value that each array continues. It does not look out of a loop.
	elders   map[*ir.Value]*ir.Value
	families map[*ir.Value]*family
	nobody   *family // of the constants, whose locals stay zero
	code     *wasm.Func
}

func findFamilies(f *ir.Func, code *wasm.Func) *kinship {
	k := &kinship{plan: own.Of(f), elders: map[*ir.Value]*ir.Value{}, families: map[*ir.Value]*family{}, code: code}
	k.nobody = k.found(nil)
	k.trace(f.Body)
	k.adopt(f.Params(), nil)
	k.gather(f.Body)
	return k
}

func isWrite(in *ir.Instr) bool {
	return in.Op == ir.OpSet || in.Op == ir.OpAppend || in.Op == ir.OpPut || in.Op == ir.OpAccum
}

func isRead(in *ir.Instr) bool { return in.Op == ir.OpGet || in.Op == ir.OpPeek }

func (k *kinship) elder(v *ir.Value) *ir.Value {
	if elder := k.elders[v]; elder != nil {
		return elder
	}
	return v
}

// moved gives the elder of the array v if v hands on its own reference, since it is
// not among those retained, and else nil.
func (k *kinship) moved(v *ir.Value, retained []*ir.Value) *ir.Value {
	elder := k.elder(v)
	if !v.Type.IsArray() || elder.IsConst() || slices.ContainsFunc(retained, func(r *ir.Value) bool { return k.elder(r) == elder }) {
		return nil
	}
	return elder
}

func (k *kinship) yielded(block *ir.Block, i int) *ir.Value {
	return k.moved(block.Yield[i], k.plan.Exit(block))
}

// keeps reports whether carry i of a loop stays in one family.
func (k *kinship) keeps(loop *ir.Instr, i int) bool {
	return k.yielded(loop.Body(), i) == loop.Body().Carried()[i]
}

func (k *kinship) trace(block *ir.Block) {
	for _, in := range block.Instrs {
		for _, inner := range in.Blocks {
			k.trace(inner)
		}
		for i, result := range in.Results {
			var elder *ir.Value
			switch {
			case !result.Type.IsArray():
			case own.IsAlias(in):
				elder = k.elder(in.Args[0])
			case isWrite(in):
				elder = k.moved(in.Args[0], k.plan.Before(in))
			case in.Op == ir.OpIf && k.yielded(in.Blocks[0], i) == k.yielded(in.Blocks[1], i):
				elder = k.yielded(in.Blocks[0], i)
			case in.Op.IsLoop() && k.keeps(in, i):
				elder = k.moved(in.Starts()[i], k.plan.Before(in))
			}
			if elder != nil {
				k.elders[result] = elder
			}
		}
	}
}

func (k *kinship) found(founder *ir.Value) *family {
	return &family{founder: founder, address: k.code.Local(wasm.I32), length: k.code.Local(wasm.I64), room: k.code.Local(wasm.I64)}
}

func (k *kinship) familyOf(v *ir.Value) *family {
	if f := k.families[k.elder(v)]; f != nil {
		return f
	}
	return k.nobody
}

// adopt starts a family for each of values that continues none. They are the
// carries of loop, if that is not nil.
func (k *kinship) adopt(values []*ir.Value, loop *ir.Instr) {
	for i, v := range values {
		switch {
		case !v.Type.IsArray() || k.elder(v) != v:
		case loop != nil && k.keeps(loop, i):
			k.families[v] = k.familyOf(loop.Results[i])
		default:
			k.families[v] = k.found(v)
		}
	}
}

func (k *kinship) gather(block *ir.Block) {
	for _, in := range block.Instrs {
		k.adopt(in.Results, nil)
		if in.Op.IsLoop() {
			k.adopt(in.Body().Carried(), in)
		}
		for _, arg := range in.Args {
			k.note(arg, in)
		}
		for _, inner := range in.Blocks {
			k.gather(inner)
			for i, v := range inner.Yield {
				if v.Type.IsArray() && k.familyOf(v) != k.familyOf(in.Results[i]) {
					k.note(v, in)
				}
			}
		}
		switch {
		case isWrite(in) && len(in.Args) > 2 || in.Op == ir.OpAppend:
			f := k.familyOf(in.Result())
			f.written, f.measured = true, f.measured || in.Op == ir.OpSet || in.Op == ir.OpAppend
		case isRead(in) || in.Op == ir.OpLen:
			k.familyOf(in.Args[0]).measured = true
		case in.Op == ir.OpSameShape || in.Op == ir.OpFit:
			k.familyOf(in.Args[0]).measured, k.familyOf(in.Args[1]).measured = true, true
		}
	}
}

func (k *kinship) note(v *ir.Value, use *ir.Instr) {
	if v.Type.IsArray() && !own.IsAlias(use) {
		f := k.familyOf(v)
		f.uses = append(f.uses, use)
	}
}

// begin reads what a family needs to know of the array at its address.
func (c coder) begin(f *family) {
	if f.measured {
		c.Set(f.length, lengthOf(f.address.Expr))
	}
	c.share(f)
}

// beginNew is begin for an array that has just been made.
func (c coder) beginNew(f *family, address, length wasm.Expr) {
	c.Set(f.address, address)
	if f.measured {
		c.Set(f.length, length)
	}
	if f.written {
		c.Set(f.room, length)
	}
	f.current = true
}

// share forgets that f is unshared.
func (c coder) share(f *family) {
	if f.written {
		c.Set(f.room, wasm.Int64(0))
		f.current = false
	}
}

// refresh brings the room up to date, if it seems not to be.
func (c coder) refresh(f *family) {
	if f.written && !f.current {
		c.Set(f.room, roomOf(f.address.Expr))
		f.current = true
	}
}

// relocate follows a family to where a slow path has left it.
func (c coder) relocate(f *family, address wasm.Expr, resized bool) {
	c.Set(f.address, address)
	if resized && f.measured {
		c.Set(f.length, lengthOf(f.address.Expr))
	}
	f.current = false
	c.refresh(f)
}
