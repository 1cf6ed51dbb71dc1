package ad

import (
	"fmt"

	"github.com/adrepl/adrepl/ir"
)

// Only a linear map has a transpose, so reverse mode must know that a #[jvp] rule
// is linear in its tangents. Each float is marked with the terms it may hold:
//
//	0.0          neither: zero fits anywhere
//	cos(x)       a constant term
//	dx * cos(x)  a linear term
//	dx + 1.0     both, which is affine, and not linear
const (
	constantTerm marks = 1 << iota
	linearTerm
)

// A linearity is the verdict on a rule, and is kept with it.
type linearity struct {
	rule  *ir.Func
	fault *ir.Error
	sites []ir.Span // the calls that lead to the operation being looked at
}

// checkLinear says why rule is not linear in the parameters after its first
// arguments, or returns nil. Its first results must not depend on those at all.
func checkLinear(rule *ir.Func, arguments, results int) *ir.Error {
	if known := ir.Attached[linearity](rule); known != nil {
		return known.fault
	}
	l := &linearity{rule: rule}
	args := make([]marks, len(rule.Params()))
	for i := range args {
		if args[i] = constantTerm; i >= arguments {
			args[i] = linearTerm
		}
	}
	fl := &flow{transfer: l.transfer, constant: func(v *ir.Value) marks {
		if v.Type.HasFloats() && (v.Type.IsArray() || v.Float() == 0) {
			return 0
		}
		return constantTerm
	}}
	at := fl.solve(rule, args, func() bool { return l.fault != nil })
	for k, v := range rule.Body.Yield {
		span := rule.Span
		if v.Def != nil {
			span = v.Def.Span.Or(span)
		}
		if k < results && at.of(v)&linearTerm != 0 {
			l.refuse(span, "the value that it returns depends on a tangent")
		} else if k >= results && at.of(v)&constantTerm != 0 {
			l.refuse(span, "the tangent that it returns has a term with no tangent in it")
		}
	}
	ir.Attach(rule, l)
	return l.fault
}

func (l *linearity) refuse(span ir.Span, reason string) {
	if l.fault != nil {
		return
	}
	for i := len(l.sites) - 1; i >= 0; i-- {
		span = span.Or(l.sites[i])
	}
	l.fault = &ir.Error{
		Span:    span,
		Message: fmt.Sprintf("reverse mode needs the rule %s to be linear in its tangents, but %s", l.rule.Name, reason),
		Help:    "make each term one tangent times something without tangents, or give a #[vjp] rule too",
	}
}

func (l *linearity) transfer(at *facts, in *ir.Instr) {
	if in.Op == ir.OpCall {
		l.sites = append(l.sites, in.Span)
		callee := at.flow.enter(at, in.Callee, true, apply(in.Args, at.of))
		l.sites = l.sites[:len(l.sites)-1]
		for k, result := range in.Results {
			at.add(result, callee.of(in.Callee.Body.Yield[k]))
		}
		return
	}
	terms, reason := termsOf(at, in)
	if reason != "" {
		l.refuse(in.Span, reason)
	}
	for _, result := range in.Results {
		at.add(result, terms)
	}
}

// termsOf gives the terms in the result of in, or the reason why it is not linear.
func termsOf(at *facts, in *ir.Instr) (terms marks, reason string) {
	switch in.Op {
	case ir.OpMul, ir.OpMatMul:
		if !in.Result().Type.HasFloats() {
			break
		}
		x, y := at.of(in.Args[0]), at.of(in.Args[1])
		if x&y&linearTerm != 0 {
			return 0, "this multiplies two tangents"
		}
		if x == 0 || y == 0 {
			return 0, ""
		}
		return (x|y)&linearTerm | x&y&constantTerm, ""
	case ir.OpDiv:
		if at.of(in.Args[1])&linearTerm != 0 {
			return 0, "this divides by a tangent"
		}
		return at.of(in.Args[0]), ""
	case ir.OpLen, ir.OpSameShape:
		return constantTerm, ""
	case ir.OpCast:
		if in.Args[0].Type.HasFloats() && in.Result().Type.HasFloats() {
			return at.of(in.Args[0]), ""
		}
	case ir.OpCopy, ir.OpAdd, ir.OpSub, ir.OpNeg, ir.OpArray, ir.OpFill, ir.OpGet, ir.OpSet, ir.OpAppend,
		ir.OpPeek, ir.OpPut, ir.OpAccum, ir.OpSparse, ir.OpFit:
		for _, arg := range inputs(in) {
			if arg.Type.HasFloats() {
				terms |= at.of(arg)
			}
		}
		return terms, ""
	}
	switch {
	case !at.anyMarked(in.Args, linearTerm):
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
