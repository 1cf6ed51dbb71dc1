package check

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func NeedsOneFloat(operator string) bool {
	return slices.Contains([]string{"grad", "value_and_grad", "hessian", "hvp", "sparse_hessian"}, operator)
}

func RefuseResult(operator, name string, result *typing.Type, at ir.Span) {
	help := ""
	switch {
	case result.IsUnit():
		help = "make it return the value to differentiate; a ; after the last expression discards it"
	case result.Is(typing.FuncForm):
		help = fmt.Sprintf("call %s first, and differentiate the function that it returns", name)
	case !result.Holds(func(t *typing.Type) bool { return t.Class()&typing.Floats != 0 }):
		help = "only a float has a derivative: make it return f64"
	default:
		fault.At(at, fmt.Sprintf("use jacobian(%s), or sum the result", name), "%s needs one float, but %s returns %s, whose derivative is a jacobian", operator, name, result)
	}
	fault.At(at, help, "%s needs one float, but %s returns %s", operator, name, result)
}

// gradientType is the type of dxs: one value per differentiable parameter.
func gradientType(s *typing.Signature, name string) *typing.Type {
	varying := typing.Differentiable(s)
	if len(varying) == 1 {
		return varying[0].Type
	}
	t := typing.TupleOf(lists.Map(varying, func(p typing.Param) *typing.Type { return p.Type })...)
	t.GradientOf = name
	return t
}

func tangentParams(s *typing.Signature) []typing.Param {
	return lists.Map(typing.Differentiable(s), func(p typing.Param) typing.Param {
		if p.Name == "" {
			p.Name = "x"
		}
		return typing.Param{Name: "d" + p.Name, Type: p.Type}
	})
}

// DerivativeType is the type of an operator applied to the function name, of signature s.
func DerivativeType(operator, name string, s *typing.Signature, at ir.Span) *typing.Type {
	if i := slices.IndexFunc(s.Params, func(p typing.Param) bool { return p.RefMut }); i >= 0 {
		fault.At(at, fmt.Sprintf("wrap it: |x| { let mut v = x; %s(&mut v, …); v }", name),
			"%s cannot differentiate %s, which has a &mut parameter", operator, name)
	}
	if len(typing.Differentiable(s)) == 0 {
		fault.At(at, "a parameter is differentiable if it holds a float and is not marked no_diff",
			"%s has no differentiable parameter", name)
	}
	if NeedsOneFloat(operator) && s.Result.Class()&typing.Floats == 0 {
		RefuseResult(operator, name, s.Result, at)
	}
	y, dxs := s.Result, gradientType(s, name)
	d := &typing.Signature{Params: slices.Clone(s.Params), Result: dxs}
	seed := typing.Param{Name: "dy", Type: y}
	switch operator {
	case "grad":
	case "value_and_grad":
		d.Result = typing.TupleOf(y, dxs)
	case "jvp":
		d.Params, d.Result = append(d.Params, tangentParams(s)...), typing.TupleOf(y, y)
	case "hvp":
		d.Params = append(d.Params, tangentParams(s)...)
	case "vjp":
		d.Params, d.Result = append(d.Params, seed), typing.TupleOf(y, dxs)
	case "pullback":
		d.Result = typing.TupleOf(y, typing.FuncOf(&typing.Signature{Params: []typing.Param{seed}, Result: dxs}))
	case "jet":
		d.Params, d.Result = seriesParams(s), typing.ArrayOf(y)
	case "taylor":
		requireOneVariable(name, s, at)
		d.Params, d.Result = append(d.Params, typing.Param{Name: "order", Type: typing.ScalarOf(ir.I64)}), typing.ArrayOf(y)
	case "sparse_jacobian", "sparse_hessian":
		d.Result = typing.ArrayOf(typing.TupleOf(typing.ScalarOf(ir.I64), typing.ScalarOf(ir.I64), typing.ScalarOf(ir.F64)))
	default:
		d.Result = typing.ArrayOf(typing.ArrayOf(typing.ScalarOf(ir.F64)))
	}
	return typing.FuncOf(d)
}

// seriesParams are the parameters of jet(f).
func seriesParams(s *typing.Signature) []typing.Param {
	return lists.Map(s.Params, func(p typing.Param) typing.Param {
		if p.Differentiable() {
			return typing.Param{Name: p.Name, Type: typing.ArrayOf(p.Type)}
		}
		return p
	})
}

func requireOneVariable(name string, s *typing.Signature, at ir.Span) {
	if varying := typing.Differentiable(s); len(varying) > 1 || !varying[0].Type.IsFloat() {
		fault.At(at, fmt.Sprintf("use jet(%s), which takes a series for each parameter", name),
			"taylor needs a function of one float, but %s varies in %s", name, gradientType(s, name))
	}
}
