package decompile

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

func (w *writer) constant(v *ir.Value, saysType bool) expr {
	kind := v.Type.Kind
	switch {
	case v.Type.IsArray() && !saysType:
		return atom("[]")
	case v.Type.IsArray():
		e := atom("[" + w.constant(ir.Zero(v.Type.At(1)), true).text + "; 0]")
		e.isEmptyArray = true
		return e
	case kind == ir.Bool:
		return atom(strconv.FormatBool(v.Bits != 0))
	case kind == ir.I64 && v.Int() == math.MinInt64, kind == ir.I32 && v.Int() == math.MinInt32:
		return binary(w.constant(ir.IntConst(kind, v.Int()+1), saysType), "-", atom("1"))
	}
	text := strconv.FormatInt(v.Int(), 10)
	if kind.IsFloat() {
		text = ir.FloatText(kind, v.Float())
	}
	text, isNegative := strings.CutPrefix(text, "-")
	switch name := map[string]string{"inf": "INF", "NaN": "NAN"}[text]; {
	case name != "" && kind == ir.F32:
		text = "(" + w.builtin(name) + " as f32)"
	case name != "":
		text = w.builtin(name)
	case saysType && (kind == ir.F32 || kind == ir.I32):
		text += kind.String()
	}
	if isNegative {
		return expr{text: "-" + text, level: unaryLevel}
	}
	return atom(text)
}

func (b *sourceBody) expression(in *ir.Instr) expr {
	switch op := in.Op; op {
	case ir.OpCopy:
		return b.typed(in.Args[0])
	case ir.OpNeg, ir.OpNot:
		return prefixed(map[ir.Op]string{ir.OpNeg: "-", ir.OpNot: "!"}[op], b.typed(in.Args[0]))
	case ir.OpBitAnd, ir.OpBitOr, ir.OpShl, ir.OpShr:
		return bitwise(b.typed(in.Args[0]), op.Symbol(), b.operand(in.Args[1]))
	case ir.OpCast:
		x := b.typed(in.Args[0])
		return compose(x.within(castLevel)+" as "+in.Result().Type.String(), castLevel, x)
	case ir.OpMath:
		return b.primitive(in)
	case ir.OpSelect:
		c, arms := b.operand(in.Args[0]), b.alike(in.Args[1:])
		return compose(fmt.Sprintf("if %s { %s } else { %s }", c.text, arms[0].text, arms[1].text), ifLevel, c, arms[0], arms[1])
	case ir.OpDetach, ir.OpLen:
		return b.builtinCall(op.String(), b.typed(in.Args[0]))
	case ir.OpXor:
		return b.builtinCall(op.String(), b.alike(in.Args)...)
	case ir.OpArray:
		if len(in.Args) == 0 {
			return b.constant(ir.Zero(in.Result().Type), true)
		}
		items := b.alike(in.Args)
		return compose("["+list(items)+"]", atomLevel, items...)
	case ir.OpFill:
		return filled(b.typed(in.Args[1]), b.operand(in.Args[0]))
	case ir.OpGet:
		return indexed(b.typed(in.Args[0]), lists.Map(in.Path(), b.operand)...)
	case ir.OpMatMul:
		return b.matmul(in)
	case ir.OpPeek, ir.OpPut, ir.OpAccum, ir.OpFit:
		return b.sparse(in)
	}
	if in.Op.Symbol() == "" {
		b.refuse(in.Span, "the language has no form for the operation %s", in.Op)
		return atom("?")
	}
	args := b.alike(in.Args)
	return binary(args[0], in.Op.Symbol(), args[1])
}

func filled(item, n expr) expr { return compose("["+item.text+"; "+n.text+"]", atomLevel, item, n) }

func (b *sourceBody) primitive(in *ir.Instr) expr {
	if in.Math != ir.Polygamma {
		return b.builtinCall(in.Math.String(), b.alike(in.Args)...)
	}
	// Only derivatives of lgamma use it, and it has no name of its own.
	order := in.Args[0].Float()
	if cast := in.Args[0].Def; cast != nil && cast.Op == ir.OpCast && cast.Args[0].IsConst() {
		order = float64(cast.Args[0].Int())
		delete(b.waiting, in.Args[0])
	} else if !in.Args[0].IsConst() {
		b.refuse(in.Span, "the language has no name for the polygamma function")
	}
	f := atom("|x: " + in.Result().Type.String() + "| " + b.builtin("lgamma") + "(x)")
	for range int(order) + 1 {
		f = b.builtinCall("grad", f)
	}
	return apply(f.text, b.operand(in.Args[1]))
}

// matmul gives an adjoint the full shape of a matrix first.
func (b *sourceBody) matmul(in *ir.Instr) expr {
	// A size may stand twice or not at all, so it cannot be a temporary that waits.
	matrices := lists.Map(in.Args[:2], b.typed)
	b.flush()
	sizes := lists.Map(in.Args[2:], b.operand)
	zeros := func(rows, columns expr) expr {
		return filled(filled(b.constant(ir.Zero(in.Result().Type.At(2)), true), columns), rows)
	}
	if in.Args[3].IsZero() { // a product with no terms, whatever its operands hold
		return zeros(sizes[0], sizes[2])
	}
	for i, v := range in.Args[:2] {
		if rows, columns := sizes[i], sizes[i+1]; v.Type.IsSparse() {
			if in.Flip[i] {
				rows, columns = columns, rows
			}
			matrices[i] = apply(b.helper(fitHelper, v.Type.Plain(), 0), matrices[i], zeros(rows, columns))
		}
		if in.Flip[i] {
			matrices[i] = b.builtinCall("transpose", matrices[i])
		}
	}
	return b.builtinCall("matmul", matrices...)
}

func (b *sourceBody) sparse(in *ir.Instr) expr {
	t, args := in.Args[0].Type.Plain(), lists.Map(in.Args, b.operand)
	switch in.Op {
	case ir.OpFit:
		return apply(b.helper(fitHelper, t, 0), args...)
	case ir.OpPut:
		return apply(b.helper(setHelper, t, len(in.Path())), args...)
	case ir.OpAccum:
		return apply(b.helper(addHelper, t, len(in.Path())), args...)
	}
	e := args[0]
	for depth, i := range args[1:] {
		e = apply(b.helper(getHelper, t.At(depth), 1), e, i)
	}
	return e
}
