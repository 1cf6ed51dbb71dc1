// Package build writes the small branches and loops that generated code needs.
// Each of its loops is known to end, so the static tape asks no bound for it.
package build

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// Func starts a function with parameters like the given values.
func Func(name string, span ir.Span, params []*ir.Value) (*ir.Func, *ir.Builder) {
	f := ir.NewFunc(name, span)
	for _, p := range params {
		f.Body.AddParam(p.Type, "").Like(p)
	}
	return f, &ir.Builder{Block: f.Body, Span: span}
}

// Just is an arm of a branch that only yields values.
func Just(values ...*ir.Value) func(*ir.Builder) []*ir.Value {
	return func(*ir.Builder) []*ir.Value { return values }
}

// Unless is otherwise if c holds, and else what compute gives.
func Unless(b *ir.Builder, c, otherwise *ir.Value, compute func(*ir.Builder) *ir.Value) *ir.Value {
	return b.If(c, Just(otherwise), func(b *ir.Builder) []*ir.Value { return lists.Of(compute(b)) }).Result()
}

// Max is the larger of two indices.
func Max(b *ir.Builder, x, y *ir.Value) *ir.Value {
	if x.IsConst() && y.IsConst() {
		return ir.IntConst(ir.I64, max(x.Int(), y.Int()))
	}
	return b.If(b.Binary(ir.OpGt, x, y), Just(x), Just(y)).Result()
}

// Min is the smaller of two indices.
func Min(b *ir.Builder, x, y *ir.Value) *ir.Value {
	return b.If(b.Binary(ir.OpLt, x, y), Just(x), Just(y)).Result()
}

// IsNaN tests a float.
func IsNaN(b *ir.Builder, x *ir.Value) *ir.Value { return b.Binary(ir.OpNe, x, x) }

// While appends a loop that runs while its body's last yield is true, and returns its results.
func While(b *ir.Builder, start *ir.Value, carries []*ir.Value, body ir.LoopBody) []*ir.Value {
	loop := b.Loop(ir.Index(ir.NoBound), start, carries, body)
	loop.Bounded = true
	return loop.Results
}

// Count appends a loop from 0 up to n, and returns its results.
func Count(b *ir.Builder, n *ir.Value, carries []*ir.Value, body ir.LoopBody) []*ir.Value {
	loop := b.For(ir.Index(0), n, carries, body)
	loop.Bounded = true
	return loop.Results
}

// Get reads an element that is known to be there, of a plain array or a sparse one.
func Get(b *ir.Builder, array *ir.Value, path ...*ir.Value) *ir.Value {
	if array.Type.IsSparse() {
		return b.Read(ir.OpPeek, array, path...)
	}
	element := b.Read(ir.OpGet, array, path...)
	element.Def.InRange = true
	return element
}

// Set is the write that matches Get. With an empty path it is v.
func Set(b *ir.Builder, array *ir.Value, path []*ir.Value, v *ir.Value) *ir.Value {
	if len(path) == 0 {
		return v
	}
	if array.Type.IsSparse() {
		return b.Write(ir.OpPut, array, path, v)
	}
	written := b.Write(ir.OpSet, array, path, v)
	written.Def.InRange = true
	return written
}

// A Visit is the code for one scalar x, found at a path. It gives the next carries.
type Visit func(b *ir.Builder, x *ir.Value, path, carries []*ir.Value) []*ir.Value

// Each visits the scalars of v, which is one itself or a plain array, and returns the last carries.
func Each(b *ir.Builder, v *ir.Value, carries []*ir.Value, visit Visit) []*ir.Value {
	return each(b, v, nil, carries, visit)
}

func each(b *ir.Builder, v *ir.Value, path, carries []*ir.Value, visit Visit) []*ir.Value {
	if !v.IsArray() {
		return visit(b, v, path, carries)
	}
	return Count(b, b.Len(v), carries, func(b *ir.Builder, i *ir.Value, carries []*ir.Value) []*ir.Value {
		return each(b, Get(b, v, i), slices.Concat(path, lists.Of(i)), carries, visit)
	})
}

// Any is whether a scalar of one of values passes the test.
func Any(b *ir.Builder, values []*ir.Value, test func(b *ir.Builder, x *ir.Value) *ir.Value) *ir.Value {
	found := lists.Of(ir.BoolConst(false))
	for _, v := range values {
		found = Each(b, v, found, func(b *ir.Builder, x *ir.Value, _, found []*ir.Value) []*ir.Value {
			return lists.Of(b.Binary(ir.OpOr, found[0], test(b, x)))
		})
	}
	return found[0]
}

// Map is v with f of each of its scalars in that scalar's place.
func Map(b *ir.Builder, v *ir.Value, f func(b *ir.Builder, x *ir.Value) *ir.Value) *ir.Value {
	return Each(b, v, lists.Of(v), func(b *ir.Builder, x *ir.Value, path, mapped []*ir.Value) []*ir.Value {
		return lists.Of(Set(b, mapped[0], path, f(b, x)))
	})[0]
}
