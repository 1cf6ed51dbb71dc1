package formula

import (
	"maps"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// index is e as a place in an array.
func index(e *expr) (int, bool) {
	if e == nil || e.kind != number || !e.value.IsInt() || e.value.Sign() < 0 || e.value.Num().BitLen() > 30 {
		return 0, false
	}
	return int(e.value.Num().Int64()), true
}

func (r *run) arrayOp(in *ir.Instr, args []value) value {
	switch in.Op {
	case ir.OpArray:
		return r.literal(args)
	case ir.OpFill:
		if n, ok := index(args[0].scalar); ok && n <= maxItems {
			return r.literal(slices.Repeat(args[1:], n))
		}
		if args[1].scalar != r.zero {
			r.refuse("makes an array with a term for each element")
		}
		return value{array: &array{length: args[0].scalar}}
	case ir.OpLen:
		return value{scalar: args[0].array.length}
	case ir.OpFit:
		return r.fit(args[0], args[1], in.Result().Type)
	case ir.OpGet, ir.OpPeek:
		v := args[0]
		for depth, i := range args[1:] {
			v = r.item(v.array, i.scalar, in.Args[0].Type.At(depth+1))
		}
		return v
	case ir.OpAppend:
		length := args[0].array.length
		longer := r.write(args[0], []value{{scalar: length}}, args[1], in.Result().Type, false)
		return value{array: &array{longer.array.name, longer.array.items, r.add(length, r.one)}}
	case ir.OpDropLast:
		shorter := &array{args[0].array.name, maps.Clone(args[0].array.items), r.add(args[0].array.length, r.neg(r.one))}
		if last, ok := index(shorter.length); ok {
			delete(shorter.items, last)
		}
		return value{array: shorter}
	case ir.OpSet, ir.OpPut, ir.OpAccum:
		last := len(args) - 1
		return r.write(args[0], args[1:last], args[last], in.Result().Type, in.Op == ir.OpAccum)
	}
	r.refuse("has no formula")
	return value{}
}

func (r *run) literal(items []value) value {
	return value{array: &array{items: maps.Collect(slices.All(items)), length: r.integer(int64(len(items)))}}
}

func (r *run) fit(d, like value, t ir.Type) value {
	if !t.IsArray() {
		return d
	}
	fitted := &array{d.array.name, map[int]value{}, like.array.length}
	for _, i := range slices.Sorted(maps.Keys(d.array.items)) {
		fitted.items[i] = r.fit(d.array.items[i], r.item(like.array, r.integer(int64(i)), t.At(1)), t.At(1))
	}
	return value{array: fitted}
}

const unknownIndex = "indexes an array at a place that is known only in a run"

func (r *run) item(a *array, at *expr, t ir.Type) value {
	i, isKnown := index(at)
	if item, ok := a.items[i]; ok && isKnown {
		return item
	}
	if !isKnown && (len(a.items) > 0 || at.size > maxPlainSize) {
		r.refuse(unknownIndex)
		return r.zeroOf(t)
	}
	if a.name == "" {
		return r.zeroOf(t)
	}
	return r.unknown(a.name+"["+(&writer{}).expr(at)+"]", t)
}

// write puts v in the place that path names within old, or adds it there.
func (r *run) write(old value, path []value, v value, t ir.Type, adds bool) value {
	switch {
	case len(path) == 0 && !adds:
		return v
	case len(path) == 0 && !t.IsArray():
		return value{scalar: r.add(old.scalar, v.scalar)}
	case len(path) == 0:
		if v.array.name != "" {
			r.refuse("adds whole arrays, with a term for each element")
		}
		for _, i := range slices.Sorted(maps.Keys(v.array.items)) {
			old = r.write(old, []value{{scalar: r.integer(int64(i))}}, v.array.items[i], t, true)
		}
		return old
	}
	i, ok := index(path[0].scalar)
	if !ok {
		r.refuse(unknownIndex)
		return old
	}
	items := map[int]value{}
	maps.Copy(items, old.array.items)
	*r.steps += len(items)
	items[i] = r.write(r.item(old.array, path[0].scalar, t.At(1)), path[1:], v, t.At(1), adds)
	return value{array: &array{old.array.name, items, old.array.length}}
}
