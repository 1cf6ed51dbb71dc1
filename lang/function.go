package lang

import (
	"context"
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
	// IsItem says that the function is a user's fn, IsGeneric that it has type parameters,
	// and IsImportedDerivative that it was imported from a stage of a derivative.
	IsItem, IsGeneric, IsImportedDerivative bool
}

// Function lowers a function expression: f, grad(f), |x| x * x.
func (w *Workspace) Function(ctx context.Context, node Node) (function *Function, err error) {
	err = w.run(ctx, func(j *lower.Job) {
		f := expressionOf(ctx, node)
		c := check.NewChecker(j.Job, w.world)
		t := c.Whole(f)
		if !t.Is(typing.FuncForm) {
			help := "name a function, or write a closure: |x| x * x"
			if call, ok := f.(*syntax.Call); ok {
				help = "leave out the arguments: " + fault.Brief(call.Fun)
			}
			fault.At(f.Span(), help, "expected a function, but this is %s", check.Describe(t))
		}
		if params := t.Find().Sig.Types(); typing.TupleOf(params...).HoldsFunc() {
			fault.At(f.Span(), fmt.Sprintf("say which, in a closure: |x| %s(sin, x)", check.Operand(f)), "%s takes a function, so its code depends on which one", fault.Brief(f))
		}
		function = w.prepare(j, c.Unit, f, nil)
	})
	return function, err
}

// Call splits a call into its callee and a Setup that computes all parameters of the callee's Func.
func (w *Workspace) Call(ctx context.Context, node Node) (function *Function, err error) {
	err = w.run(ctx, func(j *lower.Job) {
		call := expressionOf(ctx, node)
		c := check.NewChecker(j.Job, w.world)
		t := c.Whole(call)
		x, ok := call.(*syntax.Call)
		switch {
		case t.Is(typing.FuncForm):
			fault.At(call.Span(), fmt.Sprintf("give it arguments: %s(…)", check.Operand(call)), "expected a call, but this is a function")
		case !ok:
			fault.At(call.Span(), fmt.Sprintf("make it a call: (|x| %s)(…)", fault.Brief(call)), "expected a call, such as f(2.0)")
		}
		if name, ok := x.Fun.(*syntax.Name); ok && (c.Types[name] == nil || c.Builtins[name] != nil && c.Builtins[name].CallOnly) {
			fault.At(call.Span(), "call it from a function", "%s has no code to look at", name.Name)
		}
		function = w.prepare(j, c.Unit, x.Fun, x)
	})
	return function, err
}

func (w *Workspace) prepare(j *lower.Job, u *program.Unit, callee syntax.Expr, call *syntax.Call) *Function {
	l := lower.NewLowerer(j, w.world, u, ir.NewFunc("setup", callee.Span()))
	var f *typing.Type
	var args []*typing.Type
	falls := l.Whole(func() {
		values := []lower.Value{l.Expr(callee)}
		f, args = values[0].Type, values[0].Type.Sig.Types()
		if call != nil {
			values = append(values, lists.Map(call.Args, func(arg syntax.Expr) lower.Value { return l.Expr(check.PlaceOf(arg)) })...)
			args = lower.TypesOf(values[1:])
		}
		l.Set(l.Result, lower.Tuple(values...))
	})
	if !falls {
		fault.At(callee.Span(), "", "this never gets as far as a function to look at")
	}
	l.Func.Return(l.Get(l.Result).Leaves...)
	l.Finish()
	function := describe(l, f, args)
	function.Setup = l.Func
	return function
}

func describe(l *lower.Lowerer, f *typing.Type, args []*typing.Type) *Function {
	captures := len(f.Leaves())
	function := &Function{
		Name: program.Title(f), Func: l.Callable(f, args), Captures: captures, Wrt: lower.WrtOf(captures, f.Sig, args),
		Result: l.Specialise(f, args).Result.Shape(), ResultType: f.Sig.Result.String(), GivesFunction: f.Sig.Result.HoldsFunc(),
	}
	for i, p := range f.Sig.Params {
		if p.Name == "" {
			p.Name = lower.DefaultName(i, len(f.Sig.Params))
		}
		function.Params = append(function.Params, Param{
			Name: p.Name, Shape: args[i].Shape(), Type: p.Type.String(), NoDiff: p.NoDiff, RefMut: p.RefMut,
			Differentiable: p.Differentiable(), HoldsFunction: p.Type.HoldsFunc(), Leaves: len(args[i].Leaves()),
		})
	}
	if def := l.NamedFunction(program.CodeOf(f)); def != nil && !def.IsStandard() {
		function.IsItem, function.IsGeneric = true, len(def.TypeParams()) > 0
		function.IsImportedDerivative = def.Func.Imported != nil && def.Func.Imported.IsDerivative
	}
	if program.CodeOf(f).IsPlainDerivative() {
		inner := f.Parts[0]
		function.Operator, function.Of = program.CodeOf(f).Name, describe(l, inner, args[:len(inner.Sig.Params)])
		all := slices.Collect(function.Func.Body.All())
		if i := slices.IndexFunc(all, func(in *ir.Instr) bool { return in.Op.IsDerivative() }); i >= 0 {
			function.Derivative = all[i]
		}
	}
	return function
}

// TypeOf is the type of an expression, as it is written.
func (w *Workspace) TypeOf(ctx context.Context, x Node) (text string, err error) {
	err = w.run(ctx, func(j *lower.Job) {
		c := check.NewChecker(j.Job, w.world)
		t := c.Whole(expressionOf(ctx, x))
		text = t.String()
	})
	return text, err
}

// Sparsity lowers the search for the pattern of a call that [Workspace.Call] accepts: the
// pattern of its Hessian if it gives one float, else of its Jacobian. The function has no
// parameters. It gives the columns of each row's entries, the sweeps that give those entries,
// the number of columns, the colours, their number, and whether they are the rows'.
func (w *Workspace) Sparsity(ctx context.Context, node Node) (search *ir.Func, err error) {
	err = w.run(ctx, func(j *lower.Job) {
		call, ok := expressionOf(ctx, node).(*syntax.Call)
		if !ok {
			fault.At(node.Span(), "", "expected a call, such as f(2.0)")
		}
		c := check.NewChecker(j.Job, w.world)
		c.Whole(call)
		l := lower.NewLowerer(j, w.world, c.Unit, ir.NewFunc("sparsity", call.Span()))
		l.Whole(func() {
			f := l.Expr(call.Fun)
			if check.DerivativeType(":sparsity", program.Title(f.Type), f.Type.Sig, call.Span()); f.Type.Sig.Result.HoldsFunc() {
				fault.At(call.Span(), "", "%s returns a function, which has no derivative", program.Title(f.Type))
			}
			s := l.Subject(f, f.Type.Sig, lists.Map(call.Args, l.Expr))
			var found lower.Colouring
			if y := l.Primal(s); y.Type.IsFloat() {
				found = l.ColourHessian(f, s)
			} else {
				found = l.ColourJacobian(f, s, y)
			}
			sweeps := l.LibraryCall("sweeps_of", ir.F64, found.Rows, found.Colours, found.ByRows, found.Symmetric)
			l.Set(l.Result, lower.Tuple(found.Rows, sweeps, lower.Leaf(l.FloatCount(s.Inputs())), found.Colours, found.Count, found.ByRows))
		})
		l.Func.Return(l.Get(l.Result).Leaves...)
		l.Finish()
		search = l.Func
	})
	return search, err
}
