package shadow

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/strongzero"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// Arrays carries shadows through arrays, for a pass that gives each float one shadow. The
// shadow of an array is then a plain array of its elements' shadows. It may stop short, since
// what is missing is blank. So a constant array needs none, and a sparse one needs no length.
type Arrays struct {
	// Add gives the shadow of the sum of two floats. It may change the walker's State.
	Add func(w *Walker, b *ir.Builder, u, v *ir.Value) *ir.Value

	Helpers Helpers
}

// Operation emits in, which makes, reads or writes an array, and gives its result a shadow.
func (a *Arrays) Operation(w *Walker, b *ir.Builder, in *ir.Instr) {
	var path []*ir.Value
	switch in.Op {
	case ir.OpGet, ir.OpPeek, ir.OpSet, ir.OpPut, ir.OpAccum:
		path = w.Values(in.Path())
	case ir.OpAppend:
		path = lists.Of(b.Len(w.Value(in.Args[0]))) // first, so that the array can grow in place
	case ir.OpDropLast:
		path = lists.Of(b.Binary(ir.OpSub, b.Len(w.Value(in.Args[0])), ir.Index(1)))
	}
	w.Copy(b, in)

	z := in.Result()
	first, last, t := in.Args[0], in.Last(), w.pass.Blank(z)[0].Type
	switch in.Op {
	case ir.OpArray:
		w.Bind(z, b.Value(ir.OpArray, t, w.allShadows(in.Args)...))
	case ir.OpFill:
		w.Bind(z, b.Value(ir.OpFill, t, w.Value(first), w.Shadow(last)))
	case ir.OpGet, ir.OpPeek:
		w.Bind(z, a.Read(b, w.Shadow(first), path...))
	case ir.OpSet, ir.OpPut, ir.OpAppend:
		w.Bind(z, a.Write(b, w.Shadow(first), path, w.Shadow(last)))
	case ir.OpAccum:
		sum := a.merge(w, b, a.Read(b, w.Shadow(first), path...), w.Shadow(last), last.Type.Rank)
		w.Bind(z, a.Write(b, w.Shadow(first), path, sum))
	case ir.OpDropLast:
		old := w.Shadow(first)
		w.Bind(z, build.Unless(b, b.Binary(ir.OpLe, b.Len(old), path[0]), old, func(b *ir.Builder) *ir.Value { return b.Unary(ir.OpDropLast, old) }))
	case ir.OpSparse:
		w.Bind(z, w.Shadow(first))
	case ir.OpFit:
		w.Bind(z, a.cut(b, w.Shadow(first), w.Value(z)))
	case ir.OpMatMul:
		w.Bind(z, w.Through(b, a.matmul(b, in), in.Args))
	default:
		panic(fmt.Sprintf("ad: %s has no shadow", in.Op))
	}
}

// Read gives the shadow at a path, which is blank past an end.
func (a *Arrays) Read(b *ir.Builder, array *ir.Value, path ...*ir.Value) *ir.Value {
	if array.IsConst() {
		return ir.Zero(array.Type.At(len(path)))
	}
	for _, i := range path {
		array = a.Helpers.Glue(b, "element", lists.Of(array, i), func(b *ir.Builder, p []*ir.Value) *ir.Value {
			array, i := p[0], p[1]
			missing := b.Binary(ir.OpOr, b.Binary(ir.OpLt, i, ir.Index(0)), b.Binary(ir.OpGe, i, b.Len(array)))
			return build.Unless(b, missing, strongzero.Zero(array.Type.At(1)), func(b *ir.Builder) *ir.Value { return build.Get(b, array, i) })
		})
	}
	return array
}

// Write puts a shadow at a path, and first lengthens what is too short.
func (a *Arrays) Write(b *ir.Builder, array *ir.Value, path []*ir.Value, v *ir.Value) *ir.Value {
	if len(path) == 0 {
		return v
	}
	return a.Helpers.Glue(b, "with_element", slices.Concat(lists.Of(array, v), path), func(b *ir.Builder, p []*ir.Value) *ir.Value {
		array, v, here, below := p[0], p[1], p[2:3], p[3:]
		blank := ir.Zero(array.Type.At(1))
		return build.Unless(b, b.Binary(ir.OpLt, here[0], ir.Index(0)), array, func(b *ir.Builder) *ir.Value {
			missing := b.Binary(ir.OpSub, b.Binary(ir.OpAdd, here[0], ir.Index(1)), b.Len(array))
			long := build.Count(b, missing, lists.Of(array), func(b *ir.Builder, _ *ir.Value, long []*ir.Value) []*ir.Value {
				return lists.Of(b.Value(ir.OpAppend, array.Type, long[0], blank))
			})[0]
			if len(below) > 0 {
				// The row is taken out, so that it can be written in place.
				row := build.Get(b, long, here...)
				long = build.Set(b, long, here, blank)
				v = a.Write(b, row, below, v)
			}
			return build.Set(b, long, here, v)
		})
	})
}

// merge gives the shadow of a sum of two values of some rank. It goes through the shorter.
func (a *Arrays) merge(w *Walker, b *ir.Builder, u, v *ir.Value, rank int) *ir.Value {
	switch {
	case u.IsZero():
		return v
	case v.IsZero():
		return u
	case rank == 0:
		return a.Add(w, b, u, v)
	}
	ordered := b.If(b.Binary(ir.OpLt, b.Len(u), b.Len(v)), build.Just(v, u), build.Just(u, v)).Results
	long, short := ordered[0], ordered[1]
	return w.Count(b, b.Len(short), long, func(b *ir.Builder, i, sum *ir.Value) *ir.Value {
		return build.Set(b, sum, lists.Of(i), a.merge(w, b, build.Get(b, sum, i), build.Get(b, short, i), rank-1))
	})
}

// cut drops the shadows of the elements that like does not have.
func (a *Arrays) cut(b *ir.Builder, array, like *ir.Value) *ir.Value {
	if !like.IsArray() {
		return array
	}
	return a.Helpers.Glue(b, "cut", lists.Of(array, like), func(b *ir.Builder, p []*ir.Value) *ir.Value {
		array, like := p[0], p[1]
		return Tabulate(b, build.Min(b, b.Len(array), b.Len(like)), array.Type, func(b *ir.Builder, i *ir.Value) *ir.Value {
			return a.cut(b, build.Get(b, array, i), build.Get(b, like, i))
		})
	})
}

// matmul is the product in as three loops, for a pass to go through.
func (a *Arrays) matmul(b *ir.Builder, in *ir.Instr) *ir.Func {
	return a.Helpers.Func(fmt.Sprint("matmul", in.Flip), in.Args, true, func(b *ir.Builder, p []*ir.Value) []*ir.Value {
		element := func(b *ir.Builder, side int, i, j *ir.Value) *ir.Value {
			if in.Flip[side] {
				i, j = j, i
			}
			matrix := p[side]
			if !matrix.Type.IsSparse() {
				matrix = b.Value(ir.OpSparse, matrix.Type.Tangent(), matrix)
			}
			return b.Read(ir.OpPeek, matrix, i, j)
		}
		t := p[0].Type.Plain()
		return lists.Of(Tabulate(b, build.Max(b, p[2], ir.Index(0)), t, func(b *ir.Builder, i *ir.Value) *ir.Value {
			return Tabulate(b, build.Max(b, p[4], ir.Index(0)), t.At(1), func(b *ir.Builder, j *ir.Value) *ir.Value {
				return build.Count(b, p[3], lists.Of(ir.Zero(t.At(2))), func(b *ir.Builder, k *ir.Value, sum []*ir.Value) []*ir.Value {
					return lists.Of(b.Binary(ir.OpAdd, sum[0], b.Binary(ir.OpMul, element(b, 0, i, k), element(b, 1, k, j))))
				})[0]
			})
		}))
	})
}

// Count appends a loop from 0 up to n that carries one value, and the walker's State.
func (w *Walker) Count(b *ir.Builder, n, start *ir.Value, next func(b *ir.Builder, i, v *ir.Value) *ir.Value) *ir.Value {
	results := build.Count(b, n, slices.Concat(lists.Of(start), w.State), func(b *ir.Builder, i *ir.Value, carries []*ir.Value) []*ir.Value {
		w.State = carries[1:]
		v := next(b, i, carries[0])
		return slices.Concat(lists.Of(v), w.State)
	})
	w.State = results[1:]
	return results[0]
}

// Tabulate appends the making of an array of type t, with n ≥ 0 elements.
func Tabulate(b *ir.Builder, n *ir.Value, t ir.Type, at func(b *ir.Builder, i *ir.Value) *ir.Value) *ir.Value {
	blank := b.Value(ir.OpFill, t, n, ir.Zero(t.At(1)))
	blank.Def.InRange = true
	return build.Count(b, n, lists.Of(blank), func(b *ir.Builder, i *ir.Value, array []*ir.Value) []*ir.Value {
		written := build.Set(b, array[0], lists.Of(i), at(b, i))
		written.Def.Fresh = true
		return lists.Of(written)
	})[0]
}

// Helpers are small functions that are made on first use, for the types at hand.
type Helpers map[string]*ir.Func

// Func is the helper of this name for operands like args. A hidden one is left out of listings, as a built-in is.
func (h Helpers) Func(name string, args []*ir.Value, hidden bool, body func(b *ir.Builder, params []*ir.Value) []*ir.Value) *ir.Func {
	key := fmt.Sprint(name, ir.TypesOf(args))
	if h[key] == nil {
		f := ir.NewFunc(name, ir.Span{})
		for _, arg := range args {
			f.Body.AddParam(arg.Type, "")
		}
		f.Builtin = hidden
		f.Return(body(&ir.Builder{Block: f.Body}, f.Params())...)
		h[key] = f
	}
	return h[key]
}

// Glue calls a hidden helper that has one result.
func (h Helpers) Glue(b *ir.Builder, name string, args []*ir.Value, body func(b *ir.Builder, params []*ir.Value) *ir.Value) *ir.Value {
	f := h.Func(name, args, true, func(b *ir.Builder, params []*ir.Value) []*ir.Value { return lists.Of(body(b, params)) })
	return b.Call(f, args...).Result()
}
