// Package linearity proves that a derivative rule is linear in its tangents, since
// only a linear map has a transpose. Each float is marked with the terms it may hold:
//
//	0.0          neither: zero fits anywhere
//	cos(x)       a constant term
//	dx * cos(x)  a linear term
//	dx + 1.0     both, which is affine, and not linear
package linearity

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/dataflow"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

const (
	constantTerm dataflow.Marks = 1 << iota
	linearTerm
)

// A Fault is a place where a rule is not linear, or cannot be shown to be.
type Fault struct {
	Span   ir.Span
	Reason string
}

// A verdict is kept with its rule.
type verdict struct {
	fault *Fault
	sites []ir.Span // the calls that lead to the operation being looked at
}

// Check says why rule is not linear in the parameters after its first arguments,
// or returns nil. Its first results must not depend on those at all.
func Check(rule *ir.Func, arguments, results int) *Fault {
	if known := ir.Attached[verdict](rule); known != nil {
		return known.fault
	}
	v := &verdict{}
	solver := &dataflow.Solver{Constant: termsOfConstant, Forward: v.transfer, Stop: func() bool { return v.fault != nil }}
	at := solver.Mark(rule, true, slices.Concat(lists.Repeat(constantTerm, arguments), lists.Repeat(linearTerm, len(rule.Params())-arguments)))
	for k, result := range rule.Body.Yield {
		span := rule.Span
		if result.Def != nil {
			span = result.Def.Span.Or(span)
		}
		if k < results && at.Of(result)&linearTerm != 0 {
			v.refuse(span, "the value that it returns depends on a tangent")
		} else if k >= results && at.Of(result)&constantTerm != 0 {
			v.refuse(span, "the tangent that it returns has a term with no tangent in it")
		}
	}
	ir.Attach(rule, v)
	return v.fault
}

func termsOfConstant(v *ir.Value) dataflow.Marks {
	if v.Type.HasFloats() && (v.Type.IsArray() || v.Float() == 0) {
		return 0
	}
	return constantTerm
}

func (v *verdict) refuse(span ir.Span, reason string) {
	if v.fault != nil {
		return
	}
	for _, site := range slices.Backward(v.sites) {
		span = span.Or(site)
	}
	v.fault = &Fault{span, reason}
}

func (v *verdict) transfer(at *dataflow.Facts, in *ir.Instr) {
	if in.Op == ir.OpCall {
		v.sites = append(v.sites, in.Span)
		callee := at.Enter(in.Callee, true, lists.Map(in.Args, at.Of))
		v.sites = v.sites[:len(v.sites)-1]
		for k, result := range in.Results {
			at.Add(result, callee.Of(in.Callee.Body.Yield[k]))
		}
		return
	}
	terms, reason := termsOf(at, in)
	if reason != "" {
		v.refuse(in.Span, reason)
	}
	for _, result := range in.Results {
		at.Add(result, terms)
	}
}

// termsOf gives the terms in the result of in, or the reason why it is not linear.
func termsOf(at *dataflow.Facts, in *ir.Instr) (terms dataflow.Marks, reason string) {
	switch in.Op {
	case ir.OpMul, ir.OpMatMul:
		if !in.Result().Type.HasFloats() {
			break
		}
		x, y := at.Of(in.Args[0]), at.Of(in.Args[1])
		if x&y&linearTerm != 0 {
			return 0, "this multiplies two tangents"
		}
		if x == 0 || y == 0 {
			return 0, ""
		}
		return (x|y)&linearTerm | x&y&constantTerm, ""
	case ir.OpDiv:
		if at.Of(in.Args[1])&linearTerm != 0 {
			return 0, "this divides by a tangent"
		}
		return at.Of(in.Args[0]), ""
	case ir.OpLen, ir.OpSameShape:
		return constantTerm, ""
	case ir.OpCast:
		if in.Args[0].Type.HasFloats() && in.Result().Type.HasFloats() {
			return at.Of(in.Args[0]), ""
		}
	case ir.OpFit: // its other operand only lends a shape
		return at.Of(in.Args[0]), ""
	case ir.OpCopy, ir.OpAdd, ir.OpSub, ir.OpNeg, ir.OpArray, ir.OpFill, ir.OpGet, ir.OpSet, ir.OpAppend, ir.OpDropLast,
		ir.OpPeek, ir.OpPut, ir.OpAccum, ir.OpSparse:
		for _, arg := range in.Args {
			if arg.Type.HasFloats() {
				terms |= at.Of(arg)
			}
		}
		return terms, ""
	}
	switch {
	case !at.Any(in.Args, linearTerm):
		return constantTerm, ""
	case in.Op.IsComparison():
		return 0, "this compares a tangent"
	case in.Op == ir.OpMath:
		return 0, fmt.Sprintf("this takes %s of a tangent", in.Math)
	case in.Op == ir.OpHost:
		return 0, fmt.Sprintf("this hands a tangent to %s", in.Host.Name)
	}
	return 0, "this is not a linear operation"
}
