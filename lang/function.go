package lang

import (
	"context"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A Param is a parameter as the source has it.
type Param struct {
	Name           string
	Shape          *ir.Shape
	Type           string // as it is written
	NoDiff         bool
	RefMut         bool
	Differentiable bool
	HoldsFunction  bool
	Leaves         int // how many parameters of the Func hold it
}

// A Function is a function expression, lowered.
type Function struct {
	Name          string
	Func          *ir.Func // takes the captures, then the leaves of Params
	Captures      int
	Params        []Param
	Result        *ir.Shape
	ResultType    string
	GivesFunction bool   // the result is a function, or holds one
	Wrt           []bool // per parameter of Func: a float leaf of a differentiable Param
	// Setup has no parameters. It computes the captures and, for a call, the arguments after them.
	Setup *ir.Func

	// If the function is a derivative, Operator is "grad", "jvp", "hessian" or the
	// like, and Of is what it differentiates, with the same captures and no Setup.
	// Derivative is then the derivative instruction in Func; pullback has none.
	Operator   string
	Of         *Function
	Derivative *ir.Instr
	// Item is the definition, if the function is a user's fn.
	Item *syntax.Func
}

// Function lowers a function expression: f, grad(f), |x| x * x.
func (w *Workspace) Function(ctx context.Context, f syntax.Expr) (function *Function, err error) {
	err = w.run(ctx, func(j *job) {
		c := newChecker(j, w.world)
		t := c.whole(f)
		if !t.is(funcForm) {
			help := "name a function, or write a closure: |x| x * x"
			if call, ok := f.(*syntax.Call); ok {
				help = "leave out the arguments: " + brief(call.Fun)
			}
			fail(f.Span(), help, "expected a function, but this is %s", describe(t))
		}
		if params := t.find().sig.types(); tupleOf(params...).holdsFunc() {
			fail(f.Span(), fmt.Sprintf("say which, in a closure: |x| %s(sin, x)", operand(f)), "%s takes a function, so its code depends on which one", brief(f))
		}
		function = w.prepare(j, c.unit, f, nil)
	})
	return function, err
}

// Call splits a call into its callee and a Setup that computes all parameters of the callee's Func.
func (w *Workspace) Call(ctx context.Context, call syntax.Expr) (function *Function, err error) {
	err = w.run(ctx, func(j *job) {
		c := newChecker(j, w.world)
		t := c.whole(call)
		x, ok := call.(*syntax.Call)
		switch {
		case t.is(funcForm):
			fail(call.Span(), fmt.Sprintf("give it arguments: %s(…)", operand(call)), "expected a call, but this is a function")
		case !ok:
			fail(call.Span(), fmt.Sprintf("make it a call: (|x| %s)(…)", brief(call)), "expected a call, such as f(2.0)")
		}
		if name, ok := x.Fun.(*syntax.Name); ok && (c.types[name] == nil || c.builtins[name] != nil && c.builtins[name].callOnly) {
			fail(call.Span(), "call it from a function", "%s has no code to look at", name.Name)
		}
		function = w.prepare(j, c.unit, x.Fun, x)
	})
	return function, err
}

func (w *Workspace) prepare(j *job, u *unit, callee syntax.Expr, call *syntax.Call) *Function {
	l := newLowerer(j, w.world, u, ir.NewFunc("setup", callee.Span()))
	var f *typ
	var args []*typ
	falls := l.whole(func() {
		values := []value{l.expr(callee)}
		f, args = values[0].t, values[0].t.sig.types()
		if call != nil {
			values = append(values, mapped(call.Args, func(arg syntax.Expr) value { return l.expr(placeOf(arg)) })...)
			args = typesOf(values[1:])
		}
		l.set(l.result, tuple(values...))
	})
	if !falls {
		fail(callee.Span(), "", "this never gets as far as a function to look at")
	}
	l.fn.Return(l.get(l.result).leaves...)
	l.finish()
	function := l.describe(f, args)
	function.Setup = l.fn
	return function
}

func (l *lowerer) describe(f *typ, args []*typ) *Function {
	captures := len(f.leaves())
	function := &Function{
		Name: f.title(), Func: l.callable(f, args), Captures: captures, Wrt: wrtOf(captures, f.sig, args),
		Result: l.specialise(f, args).result.shape(), ResultType: f.sig.result.String(), GivesFunction: f.sig.result.holdsFunc(),
	}
	for i, p := range f.sig.params {
		if p.name == "" {
			p.name = defaultName(i, len(f.sig.params))
		}
		function.Params = append(function.Params, Param{
			Name: p.name, Shape: args[i].shape(), Type: p.t.String(), NoDiff: p.noDiff, RefMut: p.refMut,
			Differentiable: p.differentiable(), HoldsFunction: p.t.holdsFunc(), Leaves: len(args[i].leaves()),
		})
	}
	if def := l.namedFunction(f.code); def != nil && !def.isStandard() {
		function.Item = def.fn
	}
	if f.code.isPlainDerivative() {
		inner := f.parts[0]
		function.Operator, function.Of = f.code.name, l.describe(inner, args[:len(inner.sig.params)])
		all := slices.Collect(function.Func.Body.All())
		if i := slices.IndexFunc(all, func(in *ir.Instr) bool { return in.Op.IsDerivative() }); i >= 0 {
			function.Derivative = all[i]
		}
	}
	return function
}

// defaultName names parameter i of n, where the source does not.
func defaultName(i, n int) string {
	if n <= 3 {
		return "xyz"[i : i+1]
	}
	return fmt.Sprint("x", i+1)
}

// TypeOf is the type of an expression, as it is written.
func (w *Workspace) TypeOf(ctx context.Context, x syntax.Expr) (text string, err error) {
	err = w.run(ctx, func(j *job) {
		c := newChecker(j, w.world)
		t := c.whole(x)
		text = t.String()
	})
	return text, err
}
