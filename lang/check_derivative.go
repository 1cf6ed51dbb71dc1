package lang

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

var (
	// plainOperators take the arguments of their function, and are made of one kind of sweep. A view looks through them.
	plainOperators      = []string{"grad", "value_and_grad", "jvp", "vjp", "pullback", "jacobian", "jacrev", "jacfwd", "hessian", "hvp"}
	derivativeOperators = slices.Concat(plainOperators, []string{"jet", "taylor", "sparse_jacobian", "sparse_hessian"})
)

func (c *code) isPlainDerivative() bool {
	return c.kind == derivativeCode && slices.Contains(plainOperators, c.name)
}

// checkDerivative is the type of grad(f) or one of its kin.
func checkDerivative(c *checker, u *use) *typ {
	f, result := u.args[0], c.fresh(anything)
	c.choosesCode = true
	resultChecked := false
	undecided := func() []*typ {
		var atoms []*typ
		for _, p := range f.find().sig.params {
			if !p.noDiff && !p.t.holdsFloat() {
				atoms = append(atoms, p.t.atoms()...)
			}
		}
		return slices.DeleteFunc(atoms, func(t *typ) bool { return !t.isOpen() && t.class() != numbers })
	}
	waiting := c.constrain(guessLast, func() []*typ {
		if f.isOpen() {
			return append(c.linkArguments(u, result, f.find().callee), f)
		}
		if !f.is(funcForm) {
			fail(u.at(0), derivativeMend(u), "%s takes a function, as in %[1]s(f)(x), but this is %s", u.name, describe(f))
		}
		arguments := c.linkArguments(u, result, f.find())
		if needsOneFloat(u.name) && !resultChecked {
			resultChecked = true
			c.oneFloat(u, f.find().sig)
		}
		if atoms := undecided(); len(atoms) > 0 {
			return slices.Concat(atoms, arguments, []*typ{result})
		}
		t := derivativeType(u.name, u.text(0), f.find().sig, u.span)
		if !c.unify(t, result) {
			fail(u.span, "", "expected %s, but this is %s", describe(result), t)
		}
		return nil
	}, func() bool {
		if f.isOpen() {
			return c.unify(f, funcType(c.fresh(floats), c.fresh(floats)))
		}
		for _, atom := range undecided() {
			c.narrow(atom, floats)
		}
		return true
	})
	c.preferFloatsUnder(f, waiting)
	c.afterwards(func() { refuseMixedData(u, f.find().sig) })
	return result
}

// linkArguments lets what a derivative is called with, or passed as, tell what its function f takes.
// A misfit is reported later. It lists the types that may yet tell more.
func (c *checker) linkArguments(u *use, derivative, f *typ) []*typ {
	if f == nil {
		return nil
	}
	given := derivative.find()
	if given.isOpen() {
		if u.name != "jet" {
			given.callee = f
		} else if given.callee == nil { // it takes series, and not what f does
			given.callee = funcType(tupleOf(), mapped(f.sig.params, func(param) *typ { return c.fresh(anything) })...)
		}
		given = given.callee
	}
	if !given.is(funcForm) || given == f {
		return nil
	}
	for i, p := range f.sig.params[:min(len(f.sig.params), len(given.sig.params))] {
		if u.name == "jet" {
			c.fitSeries(p, given.sig.params[i].t)
		} else {
			c.unify(p.t, given.sig.params[i].t)
		}
	}
	return given.sig.types()
}

// preferFloatsUnder makes grad(|x| x * x)(3) a derivative at 3.0.
func (c *checker) preferFloatsUnder(f *typ, derivative *constraint) {
	literals := &constraint{try: func() []*typ { return nil }}
	literals.guess = func() bool {
		if !f.is(funcForm) {
			return false
		}
		params := tupleOf(f.find().sig.types()...)
		if !derivative.done && params.holds((*typ).isOpen) {
			return false
		}
		for _, p := range f.find().sig.params {
			if !p.noDiff && (!p.t.core().isRecord() || !p.t.holdsFloat()) {
				c.preferFloats(p.t)
			}
		}
		return true
	}
	c.stuck[guessLiterals] = append(c.stuck[guessLiterals], literals)
}

func needsOneFloat(operator string) bool {
	return slices.Contains([]string{"grad", "value_and_grad", "hessian", "hvp", "sparse_hessian"}, operator)
}

func (c *checker) oneFloat(u *use, s *signature) {
	// Waiting lets a closure's body speak first, so that the error is this one.
	c.constrain(guessLast, func() []*typ {
		if s.result.isOpen() {
			return []*typ{s.result}
		}
		if !c.narrow(s.result, floats) {
			refuseResult(u.name, u.text(0), s.result, u.span)
		}
		return nil
	}, func() bool { return c.narrow(s.result, floats) })
}

func refuseResult(operator, name string, result *typ, at ir.Span) {
	help := ""
	switch {
	case result.isUnit():
		help = "make it return the value to differentiate; a ; after the last expression discards it"
	case result.is(funcForm):
		help = fmt.Sprintf("call %s first, and differentiate the function that it returns", name)
	case !result.holds(func(t *typ) bool { return t.class()&floats != 0 }):
		help = "only a float has a derivative: make it return f64"
	default:
		fail(at, fmt.Sprintf("use jacobian(%s), or sum the result", name), "%s needs one float, but %s returns %s, whose derivative is a jacobian", operator, name, result)
	}
	fail(at, help, "%s needs one float, but %s returns %s", operator, name, result)
}

func refuseMixedData(u *use, s *signature) {
	for _, t := range append(mapped(differentiable(s), func(p param) *typ { return p.t }), s.result) {
		if t.holdsFunc() {
			fail(u.span, "pass functions as parameters of their own, and return only data",
				"%s cannot differentiate %s: its %s holds a function", u.name, u.text(0), t)
		}
	}
}

func derivativeMend(u *use) string {
	if call, ok := u.expr(0).(*syntax.Call); ok && !call.Method {
		return fmt.Sprintf("pass the function, then the arguments: %s(%s)(%s)", u.name, brief(call.Fun), argumentText(call.Args))
	}
	if _, ok := u.expr(0).(*syntax.Name); ok {
		return fmt.Sprintf("write the computation as a function f, then %s(f)(x)", u.name)
	}
	return fmt.Sprintf("make it a closure: %s(|x| %s)(x)", u.name, u.text(0))
}

func differentiable(s *signature) []param {
	return slices.DeleteFunc(slices.Clone(s.params), func(p param) bool { return !p.differentiable() })
}

// gradientType is the type of dxs: one value per differentiable parameter.
func gradientType(s *signature, name string) *typ {
	varying := differentiable(s)
	if len(varying) == 1 {
		return varying[0].t
	}
	t := tupleOf(mapped(varying, func(p param) *typ { return p.t })...)
	t.gradientOf = name
	return t
}

func tangentParams(s *signature) []param {
	return mapped(differentiable(s), func(p param) param {
		if p.name == "" {
			p.name = "x"
		}
		return param{name: "d" + p.name, t: p.t}
	})
}

// derivativeType is the type of an operator applied to the function name, of signature s.
func derivativeType(operator, name string, s *signature, at ir.Span) *typ {
	if i := slices.IndexFunc(s.params, func(p param) bool { return p.refMut }); i >= 0 {
		fail(at, fmt.Sprintf("wrap it: |x| { let mut v = x; %s(&mut v, …); v }", name),
			"%s cannot differentiate %s, which has a &mut parameter", operator, name)
	}
	if len(differentiable(s)) == 0 {
		fail(at, "a parameter is differentiable if it holds a float and is not marked no_diff",
			"%s has no differentiable parameter", name)
	}
	if needsOneFloat(operator) && s.result.class()&floats == 0 {
		refuseResult(operator, name, s.result, at)
	}
	y, dxs := s.result, gradientType(s, name)
	d := &signature{params: slices.Clone(s.params), result: dxs}
	seed := param{name: "dy", t: y}
	switch operator {
	case "grad":
	case "value_and_grad":
		d.result = tupleOf(y, dxs)
	case "jvp":
		d.params, d.result = append(d.params, tangentParams(s)...), tupleOf(y, y)
	case "hvp":
		d.params = append(d.params, tangentParams(s)...)
	case "vjp":
		d.params, d.result = append(d.params, seed), tupleOf(y, dxs)
	case "pullback":
		d.result = tupleOf(y, funcOf(&signature{params: []param{seed}, result: dxs}))
	case "jet":
		d.params, d.result = seriesParams(s), arrayOf(y)
	case "taylor":
		requireOneVariable(name, s, at)
		d.params, d.result = append(d.params, param{name: "order", t: scalar(ir.I64)}), arrayOf(y)
	case "sparse_jacobian", "sparse_hessian":
		d.result = arrayOf(tupleOf(scalar(ir.I64), scalar(ir.I64), scalar(ir.F64)))
	default:
		d.result = arrayOf(arrayOf(scalar(ir.F64)))
	}
	return funcOf(d)
}
