package builtins

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func derivativeBuiltins() []*builtin {
	list := []*builtin{{
		Builtin: program.Builtin{Name: "detach", Least: 1, Most: 1},
		check:   func(_ *check.Checker, u *check.Use) *typing.Type { return u.Args[0] },
		lower: func(l *lower.Lowerer, args []lower.Value, _ *typing.Type) lower.Value {
			return lower.Value{Type: args[0].Type, Leaves: lists.Map(args[0].Leaves, func(x *ir.Value) *ir.Value {
				if !x.Type.HasFloats() {
					return x
				}
				return l.B.Unary(ir.OpDetach, x)
			})}
		},
	}, {
		Builtin: program.Builtin{Name: "push", Least: 1, Most: 2, CallOnly: true},
		check:   checkPush,
		lower:   push,
	}, {
		Builtin: program.Builtin{Name: "pop", CallOnly: true},
		lower:   pop,
		check: func(c *check.Checker, u *check.Use) *typing.Type {
			checkTapeUse(c, u, "reverse")
			return data(c, u, c.Annotation(poppedType(u.Call)))
		},
	}}
	for _, name := range program.DerivativeOperators {
		list = append(list, &builtin{
			Builtin: program.Builtin{Name: name, Least: 1, Most: 1},
			check:   checkDerivative,
			lower: func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
				return l.FunctionValue(&program.Code{Kind: program.DerivativeCode, Name: name}, t.Sig, args[0])
			},
		})
	}
	return list
}

// checkDerivative is the type of grad(f) or one of its kin.
func checkDerivative(c *check.Checker, u *check.Use) *typing.Type {
	f, result := u.Args[0], c.Fresh(typing.Anything)
	c.ChoosesCode = true
	resultChecked := false
	undecided := func() []*typing.Type {
		var atoms []*typing.Type
		for _, p := range f.Find().Sig.Params {
			if !p.NoDiff && !p.Type.HoldsFloat() {
				atoms = append(atoms, p.Type.Atoms()...)
			}
		}
		return slices.DeleteFunc(atoms, func(t *typing.Type) bool { return !t.IsOpen() && t.Class() != typing.Numbers })
	}
	waiting := c.Constrain(typing.GuessLast, func() []*typing.Type {
		if f.IsOpen() {
			return append(linkArguments(c, u, result, f.Find().Callee), f)
		}
		if !f.Is(typing.FuncForm) {
			fault.At(u.At(0), derivativeMend(u), "%s takes a function, as in %[1]s(f)(x), but this is %s", u.Name, check.Describe(f))
		}
		arguments := linkArguments(c, u, result, f.Find())
		if check.NeedsOneFloat(u.Name) && !resultChecked {
			resultChecked = true
			oneFloat(c, u, f.Find().Sig)
		}
		if atoms := undecided(); len(atoms) > 0 {
			return slices.Concat(atoms, arguments, []*typing.Type{result})
		}
		t := check.DerivativeType(u.Name, u.Text(0), f.Find().Sig, u.Span)
		if !c.Unify(t, result) {
			fault.At(u.Span, "", "expected %s, but this is %s", check.Describe(result), t)
		}
		return nil
	}, func() bool {
		if f.IsOpen() {
			return c.Unify(f, typing.FuncType(c.Fresh(typing.Floats), c.Fresh(typing.Floats)))
		}
		for _, atom := range undecided() {
			c.Narrow(atom, typing.Floats)
		}
		return true
	})
	preferFloatsUnder(c, f, waiting)
	c.Afterwards(func() { refuseMixedData(u, f.Find().Sig) })
	return result
}

// linkArguments lets what a derivative is called with, or passed as, tell what its function f takes.
// A misfit is reported later. It lists the types that may yet tell more.
func linkArguments(c *check.Checker, u *check.Use, derivative, f *typing.Type) []*typing.Type {
	if f == nil {
		return nil
	}
	given := derivative.Find()
	if given.IsOpen() {
		if u.Name != "jet" {
			given.Callee = f
		} else if given.Callee == nil { // it takes series, and not what f does
			given.Callee = typing.FuncType(typing.TupleOf(), lists.Map(f.Sig.Params, func(typing.Param) *typing.Type { return c.Fresh(typing.Anything) })...)
		}
		given = given.Callee
	}
	if !given.Is(typing.FuncForm) || given == f {
		return nil
	}
	for i, p := range f.Sig.Params[:min(len(f.Sig.Params), len(given.Sig.Params))] {
		if u.Name == "jet" {
			fitSeries(c, p, given.Sig.Params[i].Type)
		} else {
			c.Unify(p.Type, given.Sig.Params[i].Type)
		}
	}
	return given.Sig.Types()
}

// preferFloatsUnder makes grad(|x| x * x)(3) a derivative at 3.0.
func preferFloatsUnder(c *check.Checker, f *typing.Type, derivative *typing.Constraint) {
	literals := &typing.Constraint{Try: func() []*typing.Type { return nil }}
	literals.Guess = func() bool {
		if !f.Is(typing.FuncForm) {
			return false
		}
		params := typing.TupleOf(f.Find().Sig.Types()...)
		if !derivative.Done && params.Holds((*typing.Type).IsOpen) {
			return false
		}
		for _, p := range f.Find().Sig.Params {
			if !p.NoDiff && (!p.Type.Core().IsRecord() || !p.Type.HoldsFloat()) {
				c.PreferFloats(p.Type)
			}
		}
		return true
	}
	c.Stuck[typing.GuessLiterals] = append(c.Stuck[typing.GuessLiterals], literals)
}

func oneFloat(c *check.Checker, u *check.Use, s *typing.Signature) {
	// Waiting lets a closure's body speak first, so that the error is this one.
	c.Constrain(typing.GuessLast, func() []*typing.Type {
		if s.Result.IsOpen() {
			return []*typing.Type{s.Result}
		}
		if !c.Narrow(s.Result, typing.Floats) {
			check.RefuseResult(u.Name, u.Text(0), s.Result, u.Span)
		}
		return nil
	}, func() bool { return c.Narrow(s.Result, typing.Floats) })
}

func refuseMixedData(u *check.Use, s *typing.Signature) {
	for _, t := range append(lists.Map(typing.Differentiable(s), func(p typing.Param) *typing.Type { return p.Type }), s.Result) {
		if t.HoldsFunc() {
			fault.At(u.Span, "pass functions as parameters of their own, and return only data",
				"%s cannot differentiate %s: its %s holds a function", u.Name, u.Text(0), t)
		}
	}
}

func derivativeMend(u *check.Use) string {
	if call, ok := u.Expr(0).(*syntax.Call); ok && !call.Method {
		return fmt.Sprintf("pass the function, then the arguments: %s(%s)(%s)", u.Name, fault.Brief(call.Fun), check.ArgumentText(call.Args))
	}
	if _, ok := u.Expr(0).(*syntax.Name); ok {
		return fmt.Sprintf("write the computation as a function f, then %s(f)(x)", u.Name)
	}
	return fmt.Sprintf("make it a closure: %s(|x| %s)(x)", u.Name, u.Text(0))
}

// fitSeries learns the type of a parameter from what jet is given for it.
func fitSeries(c *check.Checker, p typing.Param, given *typing.Type) {
	mayHoldFloats := given.Holds(func(t *typing.Type) bool { return t.Class()&typing.Floats != 0 })
	switch {
	case given.IsOpen():
	case !p.NoDiff && given.Is(typing.ArrayForm) && mayHoldFloats && c.Unify(p.Type, given.Elem()):
	case !p.Differentiable():
		if c.Unify(p.Type, given); given.Class() == typing.Numbers && !p.NoDiff {
			c.Narrow(given, typing.Integers) // a float would need a series
		}
	}
}
