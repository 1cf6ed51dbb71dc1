package decompile

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

func (b *cBody) constant(v *ir.Value, _ bool) expr {
	if v.IsArray() {
		return atom("NULL")
	}
	text := CConstant(v.Type.Kind, v.Bits)
	if text[0] == '-' {
		return expr{text: text, level: unaryLevel}
	}
	return atom(text)
}

// wide is values of one type. Were all of them small constants, C would compute in int.
func (b *cBody) wide(values []*ir.Value) []expr {
	parts := lists.Map(values, b.operand)
	if values[0].Type.Kind == ir.I64 && !slices.ContainsFunc(values, func(v *ir.Value) bool { return !v.IsConst() }) {
		parts[0] = cCast("int64_t", parts[0])
	}
	return parts
}

// CConstant is a scalar, from its bits.
func CConstant(k ir.Kind, bits uint64) string {
	switch n := int64(bits); {
	case k == ir.Bool:
		return strconv.FormatBool(bits != 0)
	case k.IsInt() && n == math.MinInt64:
		return "INT64_MIN"
	case k.IsInt():
		return strconv.FormatInt(n, 10)
	}
	text := ir.FloatText(k, k.Float(bits))
	if name := map[string]string{"inf": "INFINITY", "-inf": "-INFINITY", "NaN": "NAN"}[text]; name != "" && k == ir.F64 {
		return strings.NewReplacer("INFINITY", "HUGE_VAL", "NAN", "(double)NAN").Replace(name)
	} else if name != "" {
		return name
	} else if k == ir.F32 {
		return text + "f"
	}
	return text
}

func cCast(to string, x expr) expr { return compose("("+to+")"+x.within(unaryLevel), unaryLevel, x) }

func member(word expr, t ir.Type) expr { return compose(word.text+"."+CMember(t), atomLevel, word) }

func (b *cBody) expression(in *ir.Instr) expr {
	switch op, t := in.Op, in.Result().Type; {
	case op == ir.OpCopy, op == ir.OpDetach, op == ir.OpSparse:
		return b.operand(in.Args[0])
	case op == ir.OpNot, op == ir.OpNeg && t.HasFloats():
		return prefixed(map[ir.Op]string{ir.OpNeg: "-", ir.OpNot: "!"}[op], b.operand(in.Args[0]))
	case op == ir.OpAnd, op == ir.OpOr:
		x, y := b.operand(in.Args[0]), b.operand(in.Args[1])
		return compose(x.within(compareLevel)+" "+op.Symbol()+" "+y.within(compareLevel), orLevel, x, y)
	case op.IsComparison():
		return b.comparison(in)
	case op == ir.OpRem && t.HasFloats():
		return rounded(t, apply("fmod", lists.Map(in.Args, b.operand)...))
	case op.IsArithmetic() && t.HasFloats():
		return binary(b.operand(in.Args[0]), op.Symbol(), b.operand(in.Args[1]))
	case op.IsArithmetic(), op.IsBitwise(), op == ir.OpNeg:
		return b.integer(in)
	case op == ir.OpCast && t.Kind.IsInt() && in.Args[0].Type.HasFloats():
		return apply("ad_to_"+t.Kind.String(), b.operand(in.Args[0]))
	case op == ir.OpCast:
		return cCast(cType(t.Kind), b.operand(in.Args[0]))
	case op == ir.OpMath:
		return rounded(t, apply(cPrimitive(in.Math), lists.Map(in.Args, func(v *ir.Value) expr { return widened(t, b.operand(v)) })...))
	case op == ir.OpSelect:
		c, arms := b.operand(in.Args[0]), b.wide(in.Args[1:])
		return compose(c.within(orLevel)+" ? "+arms[0].within(orLevel)+" : "+arms[1].within(orLevel), ifLevel, c, arms[0], arms[1])
	case op == ir.OpTape:
		return b.runtime("ad_new_tape")
	case op == ir.OpGlobal:
		if b.usesRun, b.mentionsRun = true, true; !slices.Contains(b.Globals, in.Global) {
			b.Globals = append(b.Globals, in.Global)
		}
		return atom(fmt.Sprintf("run->globals->at[%d].row", slices.Index(b.Globals, in.Global)))
	}
	return b.arrayExpression(in)
}

// widened and rounded compute a function of an f32 as the engines do.
func widened(t ir.Type, x expr) expr {
	if t.Kind == ir.F32 {
		return cCast("double", x)
	}
	return x
}

func rounded(t ir.Type, x expr) expr {
	if t.Kind == ir.F32 {
		return cCast("float", x)
	}
	return x
}

func cPrimitive(m ir.Math) string {
	switch m {
	case ir.Abs:
		return "fabs"
	case ir.Gamma:
		return "tgamma"
	case ir.Min, ir.Max, ir.Polygamma:
		return "ad_" + m.String()
	}
	return m.String()
}

// comparison avoids the forms of which compilers warn: i < i, and an order on bools.
func (b *cBody) comparison(in *ir.Instr) expr {
	x, y, t := b.operand(in.Args[0]), b.operand(in.Args[1]), in.Args[0].Type
	if x.text == y.text && t.HasFloats() && in.Op == ir.OpNe {
		return cCast("bool", apply("isnan", x))
	} else if x.text == y.text && !t.HasFloats() || t.Kind == ir.Bool && in.Op != ir.OpEq && in.Op != ir.OpNe {
		x, y = apply("ad_order", x, y), atom("0")
	} else if t.Kind == ir.Bool && x.level == unaryLevel {
		x = apply("", x)
	}
	return compose(x.within(sumLevel)+" "+in.Op.Symbol()+" "+y.within(sumLevel), compareLevel, x, y)
}

// integer wraps where the language does, since in C an overflow is undefined.
func (b *cBody) integer(in *ir.Instr) expr {
	op, kind := in.Op, in.Result().Type.Kind
	args := b.wide(in.Args)
	if op == ir.OpNeg {
		op, args = ir.OpSub, []expr{atom("0"), args[0]}
	}
	x, y, last := args[0], args[1], in.Last()
	shift := bitwise(y, "&", atom(map[ir.Kind]string{ir.I64: "63", ir.I32: "31"}[kind]))
	var e expr
	switch divides := op == ir.OpDiv || op == ir.OpRem; {
	case op == ir.OpShl:
		e = apply("ad_wrapping_shl", x, shift)
	case op == ir.OpShr:
		return bitwise(x, ">>", shift)
	case op.IsBitwise():
		return bitwise(x, map[ir.Op]string{ir.OpBitAnd: "&", ir.OpBitOr: "|", ir.OpXor: "^"}[op], y)
	case divides && last.IsConst() && last.Int() > 0:
		return binary(x, op.Symbol(), y)
	case divides:
		e = b.runtime("ad_"+op.String(), x, y, lineOf(in))
	case kind == ir.I64 && (b.magnitude(in.Result()) < wordBits || isNextOfCounter(in)):
		return binary(x, op.Symbol(), y)
	default:
		e = apply("ad_wrapping_"+op.String(), x, y)
	}
	if kind == ir.I32 {
		return cCast("int32_t", e)
	}
	return e
}

const (
	wordBits   = 63 // of an int64_t, without its sign
	lengthBits = 40 // the runtime makes no longer array
)

// magnitude is a number of bits that holds the size of an integer, or wordBits if it may be any.
func (b *cBody) magnitude(v *ir.Value) int {
	n, known := b.magnitudes[v]
	switch in := v.Def; {
	case known:
		return n
	case v.IsConst():
		n = bits.Len64(uint64(max(v.Int(), -v.Int())))
	case v.Type.Kind == ir.I32 || v.Type.Kind == ir.Bool:
		n = 32
	case loopOfCounter(v) != nil:
		n = max(b.magnitude(loopOfCounter(v).Lo()), b.magnitude(loopOfCounter(v).Hi()))
	case in == nil || slices.ContainsFunc(in.Args, func(arg *ir.Value) bool { return !arg.IsArray() && arg.Type.HasFloats() }):
		n = wordBits
	case in.Op == ir.OpLen:
		n = lengthBits + 1
	case in.Op == ir.OpAdd, in.Op == ir.OpSub:
		n = 1 + max(b.magnitude(in.Args[0]), b.magnitude(in.Args[1]))
	case in.Op == ir.OpMul:
		n = b.magnitude(in.Args[0]) + b.magnitude(in.Args[1])
	case in.Op == ir.OpRem:
		n = b.magnitude(in.Args[1])
	case in.Op == ir.OpCopy, in.Op == ir.OpCast, in.Op == ir.OpNeg, in.Op == ir.OpDiv:
		n = b.magnitude(in.Args[0])
	default:
		n = wordBits
	}
	b.magnitudes[v] = min(n, wordBits)
	return b.magnitudes[v]
}

// loopOfCounter is the for of which v is the counter, or nil.
func loopOfCounter(v *ir.Value) *ir.Instr {
	if v.Owner != nil && v.Owner.Parent != nil && v.Owner.Parent.Op == ir.OpFor && v.Owner.Counter() == v {
		return v.Owner.Parent
	}
	return nil
}

// isNextOfCounter reports whether in is i + 1, which is at most the end of the range.
func isNextOfCounter(in *ir.Instr) bool {
	return in.Op == ir.OpAdd && loopOfCounter(in.Args[0]) != nil && in.Args[1].IsConst() && in.Args[1].Int() == 1
}

func (b *cBody) arrayExpression(in *ir.Instr) expr {
	t, args := in.Result().Type, lists.Map(in.Args, b.operand)
	word := func(e expr) expr { return compose("{."+CMember(t.At(1))+" = "+e.text+"}", atomLevel, e) }
	switch in.Op {
	case ir.OpLen:
		return apply("ad_len", args...)
	case ir.OpGet, ir.OpPeek:
		return b.read(in, args[0], args[1:])
	case ir.OpArray:
		if len(args) == 0 {
			return atom("NULL")
		}
		elements := compose("(const ad_word[]){"+list(lists.Map(args, word))+"}", atomLevel, args...)
		return b.runtime("ad_array_of", atom(CContents(t)), atom(strconv.Itoa(len(args))), elements)
	case ir.OpFill:
		return b.runtime("ad_fill", atom(CContents(t)), args[0], cCast("ad_word", word(args[1])), lineOf(in))
	case ir.OpFit:
		return b.runtime("ad_fit", args...)
	case ir.OpMatMul:
		flip := func(i int) expr { return atom(strconv.FormatBool(in.Flip[i])) }
		name := map[bool]string{false: "ad_matmul", true: "ad_sparse_matmul"}[t.IsSparse()]
		return b.runtime(name, args[0], flip(0), args[1], flip(1), args[2], args[3], args[4], cFloatKind(t))
	}
	b.fail(fmt.Errorf("C has no form for the operation %s", in.Op))
	return atom("?")
}

func (b *cBody) read(in *ir.Instr, e expr, path []expr) expr {
	for depth, i := range path {
		switch {
		case in.Op == ir.OpPeek:
			e = apply("ad_peek", e, i)
		case in.InRange:
			e = apply("ad_at", e, i)
		default:
			e = b.runtime("ad_get", e, i, lineOf(in))
		}
		e = member(e, in.Args[0].Type.At(depth+1))
	}
	return e
}
