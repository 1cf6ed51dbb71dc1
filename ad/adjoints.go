package ad

import (
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// operation transposes one linear operation, given the adjoint w of its result.
// There is no calculus here: that was all in tangents.go.
func (t *transposer) operation(in *ir.Instr, w *ir.Value) {
	x, y := in.Args[0], in.Last()
	switch in.Op {
	case ir.OpCopy, ir.OpSparse:
		t.addTo(x, w)
	case ir.OpAdd:
		t.addTo(x, w)
		t.addTo(y, w)
	case ir.OpSub:
		t.addTo(x, w)
		t.set(y, t.b.sub(t.adjoints[y], w))
	case ir.OpNeg:
		t.set(x, t.b.sub(t.adjoints[x], w))
	case ir.OpMul:
		if isTangent(x) {
			t.addTo(x, t.b.mul(w, y))
		} else {
			t.addTo(y, t.b.mul(x, w))
		}
	case ir.OpDiv:
		t.addTo(x, t.b.Binary(ir.OpDiv, w, y))
	case ir.OpCast:
		t.addTo(x, t.b.Value(ir.OpCast, x.Type, w))
	default:
		t.arrayOperation(in, w)
	}
}

// arrayOperation turns reads into additions, and writes into reads:
//
//	dv = da[i]    =>   ∂a[i] += ∂v
//	da[i] = dv    =>   ∂v += ∂a[i]; ∂a[i] = 0
func (t *transposer) arrayOperation(in *ir.Instr, w *ir.Value) {
	a, v := in.Args[0], in.Last()
	switch in.Op {
	case ir.OpPeek:
		t.takeRows(in.Args[:1])
		t.set(a, t.b.accum(a.Type, t.adjoints[a], in.Path(), w))
	case ir.OpAccum:
		t.addTo(a, w)
		t.addElement(v, w, in.Path()...)
	case ir.OpPut: // the element that was overwritten had no part in the result
		t.addElement(v, w, in.Path()...)
		if isTangent(a) {
			t.addTo(a, t.b.Write(ir.OpPut, w, in.Path(), orZero(nil, v.Type)))
		}
	case ir.OpArray:
		for i, element := range in.Args {
			t.addElement(element, w, ir.Index(i))
		}
	case ir.OpFill:
		sum := build.Count(t.b.Builder, a, t.adjointsOf(in.Args[1:]), func(b *ir.Builder, i *ir.Value, sum []*ir.Value) []*ir.Value {
			return []*ir.Value{linear{b}.add(sum[0], b.Read(ir.OpPeek, w, i))}
		})
		t.set(v, sum[0])
	case ir.OpFit: // cutting to a shape is its own transpose
		t.addTo(a, t.b.Value(ir.OpSparse, w.Type, t.b.Value(ir.OpFit, w.Type.Plain(), w, v)))
	case ir.OpMatMul:
		t.matmulOperation(in, w)
	default:
		panic(fmt.Sprintf("ad: %s is not linear", in.Op))
	}
}

// matmulOperation uses ∂A = W Bᵀ and ∂B = Aᵀ W, transposed for an operand that was read so.
func (t *transposer) matmulOperation(in *ir.Instr, w *ir.Value) {
	a, b, m, k, n := in.Args[0], in.Args[1], in.Args[2], in.Args[3], in.Args[4]
	flipA, flipB := in.Flip[0], in.Flip[1]
	switch {
	case isTangent(a) && !flipA:
		t.addTo(a, t.b.matmul(w, b, [2]bool{false, !flipB}, m, n, k))
	case isTangent(a):
		t.addTo(a, t.b.matmul(b, w, [2]bool{flipB, true}, k, n, m))
	case !flipB:
		t.addTo(b, t.b.matmul(a, w, [2]bool{!flipA, false}, k, m, n))
	default:
		t.addTo(b, t.b.matmul(w, a, [2]bool{true, flipA}, n, m, k))
	}
}

// takeRows starts the adjoint of a row from that row of its matrix's adjoint,
// in place of zero. Transposing the read of the row adds it back, to the zero left
// here, which is a move. So a row costs O(1), however long it is. A sum may be taken
// in any order, so this is right even if the same row is taken twice.
func (t *transposer) takeRows(values []*ir.Value) {
	for _, row := range values {
		read := row.Def
		if !isTangent(row) || !row.Type.IsArray() || t.adjoints[row] != nil || read == nil || read.Op != ir.OpPeek || read.Parent != t.from {
			continue
		}
		matrix := read.Args[0]
		t.takeRows(read.Args[:1])
		if whole := t.adjoints[matrix]; whole != nil {
			t.set(row, t.b.Read(ir.OpPeek, whole, read.Path()...))
			t.set(matrix, t.b.Write(ir.OpPut, whole, read.Path(), ir.Zero(row.Type)))
		}
	}
}

// addElement adds an element of the adjoint w, or all of it if the path is empty, to the adjoint of v.
func (t *transposer) addElement(v, w *ir.Value, path ...*ir.Value) {
	if isTangent(v) && len(path) > 0 {
		w = t.b.Read(ir.OpPeek, w, path...)
	}
	t.addTo(v, w)
}

// addTo adds w, which may be nil, to the adjoint of v.
func (t *transposer) addTo(v, w *ir.Value) {
	if isTangent(v) && w != nil {
		t.set(v, t.b.add(t.adjoints[v], w))
	}
}

// set makes sum the adjoint of v. A scalar of the user's gets an adjoint under its
// own name even if that takes a copy, so that each can be looked at.
func (t *transposer) set(v, sum *ir.Value) {
	switch {
	case sum.Def != nil && sum.Name == "":
		nameAdjoint(sum, v)
	case v.Origin != nil && sum.Origin != v.Origin && !v.Type.IsArray():
		sum = nameAdjoint(t.b.Unary(ir.OpCopy, sum), v)
	}
	t.adjoints[v] = sum
}

// adjointsOf lists the adjoints of tangents, with the zeros written out.
func (t *transposer) adjointsOf(tangents []*ir.Value) []*ir.Value {
	return lists.Map(tangents, func(v *ir.Value) *ir.Value { return orZero(t.adjoints[v], v.Type) })
}

func nameAdjoint(adjoint, tangent *ir.Value) *ir.Value {
	switch {
	case tangent.IsTape() && !isTangent(tangent):
		return adjoint.Like(tangent)
	case tangent.Origin != nil:
		adjoint.Name, adjoint.Origin = "∂"+strings.TrimPrefix(tangent.Name, "d"), tangent.Origin
	}
	adjoint.Role = ir.Adjoint
	return adjoint
}
