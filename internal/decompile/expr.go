package decompile

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// How tightly an expression binds, loosest first.
const (
	ifLevel = iota
	orLevel
	andLevel
	compareLevel
	sumLevel
	productLevel
	castLevel
	unaryLevel
	atomLevel
)

// An expr is the text of an expression.
type expr struct {
	text  string
	level int
	reads []*variable

	isEmptyArray bool
	// Arithmetic keeps its parts, so that x = x + y can be x += y.
	left, right *expr
	operator    string
}

func atom(text string) expr { return expr{text: text, level: atomLevel} }

// compose is text made of parts.
func compose(text string, level int, parts ...expr) expr {
	e := expr{text: text, level: level}
	for _, part := range parts {
		e.reads = append(e.reads, part.reads...)
	}
	return e
}

// within is e, in brackets unless it binds at least this tightly.
func (e expr) within(level int) string {
	if e.level < level {
		return "(" + e.text + ")"
	}
	return e.text
}

func list(parts []expr) string {
	return strings.Join(mapped(parts, func(e expr) string { return e.text }), ", ")
}

func apply(name string, args ...expr) expr {
	return compose(name+"("+list(args)+")", atomLevel, args...)
}

// tuple is the parts in brackets, or the only one.
func tuple(parts []expr) expr {
	if len(parts) == 1 {
		return parts[0]
	}
	return apply("", parts...)
}

func indexed(array expr, path ...expr) expr {
	for _, i := range path {
		array = compose(array.within(atomLevel)+"["+i.text+"]", atomLevel, array, i)
	}
	return array
}

// binary keeps the order of the operations, since floats round at each.
func binary(x expr, operator string, y expr) expr {
	level := map[string]int{"||": orLevel, "&&": andLevel, "+": sumLevel, "-": sumLevel, "*": productLevel, "/": productLevel, "%": productLevel}[operator]
	if level == 0 {
		left := x.within(sumLevel)
		if strings.Contains(left, " as ") && x.level >= sumLevel && x.level < atomLevel {
			left = "(" + left + ")" // or `as f64 < y` would start type arguments
		}
		return compose(left+" "+operator+" "+y.within(sumLevel), compareLevel, x, y)
	}
	e := compose(x.within(level)+" "+operator+" "+y.within(level+1), level, x, y)
	if level >= sumLevel {
		e.left, e.operator, e.right = &x, operator, &y
	}
	return e
}

// operand is v where its type is known already.
func (b *body) operand(v *ir.Value) expr {
	if v.IsConst() {
		return b.constant(v, false)
	}
	if e, ok := b.waiting[v]; ok {
		delete(b.waiting, v)
		return e
	}
	x := b.homes[v]
	return expr{text: x.name, level: atomLevel, reads: []*variable{x}}
}

// typed is v where nothing else says its type.
func (b *body) typed(v *ir.Value) expr {
	if v.IsConst() {
		return b.constant(v, true)
	}
	return b.operand(v)
}

// alike is values of one type, which the first must say if all are constants.
func (b *body) alike(values []*ir.Value) []expr {
	parts := mapped(values, b.operand)
	if len(values) > 0 && !slices.ContainsFunc(values, func(v *ir.Value) bool { return !v.IsConst() }) {
		parts[0] = b.typed(values[0])
	}
	return parts
}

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

func (b *body) expression(in *ir.Instr) expr {
	switch op := in.Op; op {
	case ir.OpCopy:
		return b.typed(in.Args[0])
	case ir.OpNeg, ir.OpNot:
		x := b.typed(in.Args[0])
		return compose(map[ir.Op]string{ir.OpNeg: "-", ir.OpNot: "!"}[op]+x.within(atomLevel), unaryLevel, x)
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
		return indexed(b.typed(in.Args[0]), mapped(in.Path(), b.operand)...)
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

func (b *body) primitive(in *ir.Instr) expr {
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
func (b *body) matmul(in *ir.Instr) expr {
	// A size may stand twice or not at all, so it cannot be a temporary that waits.
	matrices := mapped(in.Args[:2], b.typed)
	b.flush()
	sizes := mapped(in.Args[2:], b.operand)
	for i, v := range in.Args[:2] {
		if rows, columns := sizes[i], sizes[i+1]; v.Type.IsSparse() {
			if in.Flip[i] {
				rows, columns = columns, rows
			}
			zeros := filled(filled(b.constant(ir.Zero(v.Type.At(2)), true), columns), rows)
			matrices[i] = apply(b.helper(fitHelper, v.Type.Plain(), 0), matrices[i], zeros)
		}
		if in.Flip[i] {
			matrices[i] = b.builtinCall("transpose", matrices[i])
		}
	}
	return b.builtinCall("matmul", matrices...)
}

func (b *body) sparse(in *ir.Instr) expr {
	t, args := in.Args[0].Type.Plain(), mapped(in.Args, b.operand)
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
