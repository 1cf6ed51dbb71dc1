package lower

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/prelude"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// DefaultName names parameter i of n, where the source does not.
func DefaultName(i, n int) string {
	if n <= 3 {
		return "xyz"[i : i+1]
	}
	return fmt.Sprint("x", i+1)
}

// refuseTypes reports, at its use, a generic function that does not work with these types.
func refuseTypes(at ir.Span, def *program.Definition, args []*typing.Type, problem *ir.Error) {
	var given []string
	for i, p := range def.FreeParams() {
		given = append(given, strings.TrimRight(p.Name, "′")+" = "+args[i].String())
	}
	where := fmt.Sprintf("at %s, in `%s`", problem.Span, strings.TrimSpace(problem.Span.Source.Line(problem.Span.Line())))
	if def.IsStandard() {
		fault.At(at, "", "%s does not work with %s: %s", def.Func.Name.Name, strings.Join(given, ", "), problem.Message)
	}
	fault.At(at, strings.TrimSuffix("that is "+where+"; "+problem.Help, "; "), "%s does not work with %s: on line %d, %s",
		def.Title(), strings.Join(given, ", "), problem.Span.Line(), problem.Message)
}

// refuseEndlessTypes stops a function that calls itself with ever larger types.
func refuseEndlessTypes(at ir.Span, def *program.Definition, args []*typing.Type) {
	if slices.ContainsFunc(args, func(t *typing.Type) bool { return t.Depth() > maxTypeDepth }) {
		fault.At(at, "make the recursive call with the types that the function was given", "%s is used with types that nest without end, or more than %d deep", def.Title(), maxTypeDepth)
	}
}

// functionOf is the function value of an application.
func (l *Lowerer) functionOf(a *program.Application) Value {
	c := &program.Code{Kind: program.NamedCode, Name: a.Def.Name, TypeArgs: a.Args}
	if a.Def.IsStandard() {
		c.Name, c.Pinned = a.Def.Title(), a.Def
	} else {
		l.defined(a.Def.Name, a.Type)
	}
	return l.FunctionValue(c, a.Type.Sig)
}

// A blueprint says how to lower one instance.
type blueprint struct {
	key, name string
	span      ir.Span
	unit      *program.Unit
	owner     *program.Definition
	captures  *typing.Type // the function value itself, if the instance takes its captures
	sig       *typing.Signature
	args      []*typing.Type // with their code
	hasTape   bool
	// body gives the result, followed by the last values of the &mut parameters.
	body func(l *Lowerer, captures Value, args []Value) []Value
}

// instantiate finds an instance in the cache of w, or lowers it.
func (l *Lowerer) instantiate(w *program.World, plan blueprint) *program.Instance {
	inst := w.Instances[plan.key]
	if inst == nil {
		inst = l.lowerInstance(w, plan)
	}
	if inst.Result == nil {
		fault.At(l.B.Span, "return data, and make the function from it afterwards",
			"%s is recursive and returns a function, but which code that is must be known at compile time", plan.name)
	}
	l.Instance.Calls(inst)
	return inst
}

func (l *Lowerer) lowerInstance(w *program.World, plan blueprint) *program.Instance {
	j := l.job
	if len(j.created) > typing.MaxSpecialisations {
		fault.At(l.B.Span, "pass data rather than new closures", "this needs more than %d specialised functions", typing.MaxSpecialisations)
	}
	fn := ir.NewFunc(plan.name, plan.span)
	fn.Builtin = w.IsPrelude()
	inst := &program.Instance{World: w, Key: plan.key, Func: fn, Topics: lists.Set[program.Topic]{}, Callers: lists.Set[*program.Instance]{}, Callees: lists.Set[*program.Instance]{}}
	w.Instances[plan.key], j.created = inst, append(j.created, inst)

	inner := NewLowerer(j, w, plan.unit, fn)
	inner.Instance, inner.owner = inst, plan.owner
	if plan.hasTape {
		inner.Tape = fn.Body.AddParam(ir.Tape.Type(), "tape")
	}
	var captures Value
	if plan.captures != nil {
		captures = parameter(fn.Body, plan.captures, "")
		inst.DependOnCode(plan.captures)
	}
	args := make([]Value, len(plan.args))
	results := []*typing.Type{plan.sig.Result}
	for i, t := range plan.args {
		args[i] = parameter(fn.Body, t, plan.sig.Params[i].Name)
		inst.DependOnCode(t)
		if plan.sig.Params[i].RefMut {
			results = append(results, t)
		}
	}
	if !plan.sig.Result.HoldsFunc() {
		inst.Result, fn.Results = plan.sig.Result, typing.TupleOf(results...).Leaves()
	}
	values := plan.body(inner, captures, args)
	for i, t := range results[1:] {
		inner.requireSameCode(t, values[1+i].Type, "a &mut parameter")
	}
	inst.Result = cmp.Or(inst.Result, values[0].Type)
	fn.Return(LeavesOf(values)...)
	inner.Finish()
	inst.Finished = true
	return inst
}

// Item lowers a top-level function that is not generic.
func (l *Lowerer) Item(def *program.Definition, args []*typing.Type) *program.Instance {
	return l.itemAt(def, nil, args)
}

// genericItem lowers a generic function at the types of the function value f. A fault within it is reported at this use.
func (l *Lowerer) genericItem(def *program.Definition, f *typing.Type, args []*typing.Type) (inst *program.Instance) {
	var typeArgs []*typing.Type
	l.withTypes(func(c *check.Checker) { typeArgs = c.AppliedLike(def, f, program.CodeOf(f).TypeArgs).Args })
	refuseEndlessTypes(l.B.Span, def, typeArgs)
	problem := fault.In(func() { inst = l.itemAt(def, typeArgs, args) })
	if problem != nil && fault.Within(problem.Span, def.Span) && !fault.Within(l.B.Span, def.Span) {
		refuseTypes(l.B.Span, def, typeArgs, problem)
	} else if problem != nil {
		fault.Abort(problem)
	}
	return inst
}

func (l *Lowerer) itemAt(def *program.Definition, typeArgs, args []*typing.Type) *program.Instance {
	w, home := l.World, l.World
	if def.IsStandard() {
		if home = w.PreludeWorld(); !typing.TupleOf(args...).HoldsFunc() { // the user's functions mean something only in the user's world
			w = home
		}
	}
	if problem := fault.In(func() { check.Checked(home, l.job.Job, def) }); problem != nil && def.Serial == 0 {
		fault.Abort(problem)
	} else if problem != nil {
		fault.At(l.B.Span, misfitHelp(def, problem), "%s no longer fits what it uses: %s", def.Name, problem.Message)
	}
	u := check.CheckedAt(home, l.job.Job, def, typeArgs)
	sig := u.Frames[def.Func].Type.Sig
	if !slices.EqualFunc(sig.Types(), args, typing.Same) {
		fault.At(l.B.Span, "define the caller again", "%s no longer fits this call: it is now fn%s", def.Name, sig.Text(false))
	}
	return l.instantiate(w, blueprint{
		key: fmt.Sprintf("fn %p %s %s", def, typing.Keys(typeArgs), typing.Keys(args)), name: def.Title(), span: def.Span, unit: u, owner: def,
		sig: sig, args: args, hasTape: program.HalfOf(def.Func) != "",
		body: func(l *Lowerer, _ Value, args []Value) []Value {
			l.Instance.DependOn(program.Topic{Def: def})
			l.attachRules(def.Name, w.Rules[program.Topic{Def: def}], sig, TypesOf(args))
			l.Func.Checkpoint = program.AttrOf(def.Func.Attrs, "checkpoint") != nil
			return l.functionBody(def.Func, args)
		},
	})
}

func misfitHelp(def *program.Definition, problem *ir.Error) string {
	return fmt.Sprintf("mend %s at %s, or what it uses there", def.Name, problem.Span)
}

// Specialise lowers a function value for the given arguments. Its Func takes the captures first.
func (l *Lowerer) Specialise(f *typing.Type, args []*typing.Type) *program.Instance {
	c := program.CodeOf(f)
	if def := l.NamedFunction(c); def != nil && def.IsGeneric() {
		return l.genericItem(def, f, args)
	} else if def != nil {
		return l.Item(def, args)
	}
	plan := blueprint{key: "value " + f.Key() + typing.Keys(args), name: program.Title(f), span: c.Span, owner: c.Owner, captures: f, sig: f.Sig, args: args}
	if c.Kind == program.ClosureCode {
		plan.unit, plan.sig = c.Unit, c.Unit.Frames[c.Node].Type.Sig
		plan.body = func(l *Lowerer, captures Value, args []Value) []Value {
			for i, v := range l.Frames[c.Node].Captures {
				l.declare(v, captures.Part(i))
			}
			if fn, ok := c.Node.(*syntax.Func); ok {
				l.Func.Checkpoint = program.AttrOf(fn.Attrs, "checkpoint") != nil
			}
			return l.functionBody(c.Node, args)
		}
		return l.instantiate(l.World, plan)
	}
	// The Func of a built-in is shared by all its uses, so it has no place of its own.
	if c.Kind == program.BuiltinCode || c.Kind == program.NamedCode {
		plan.span = prelude.Span()
	}
	plan.body = func(l *Lowerer, captures Value, args []Value) []Value {
		for i, arg := range args {
			arg.Named(DefaultName(i, len(args)))
		}
		captures.Named("f")
		result := l.Apply(captures, args)
		if c.Kind == program.BuiltinCode {
			l.Func.Builtin = !slices.ContainsFunc(l.Func.Callees(), func(f *ir.Func) bool { return !f.Builtin }) && len(l.Instance.Callees) == 0
		}
		l.Func.Wrapper = !l.Func.Builtin && (c.Kind == program.BuiltinCode || c.Kind == program.NamedCode)
		return result
	}
	return l.instantiate(l.World, plan)
}

// NamedFunction is the fn that code stands for, if it stands for one.
func (l *Lowerer) NamedFunction(c *program.Code) *program.Definition {
	if c.Kind != program.NamedCode || c.Pinned != nil {
		return c.Pinned
	}
	if def := l.lookup(c.Name); def != nil && def.Kind == program.FunctionKind {
		return def
	}
	return nil
}

// Callable is the Func of a function value, without glue that only passes its parameters on.
func (l *Lowerer) Callable(f *typing.Type, args []*typing.Type) *ir.Func {
	fn := l.Specialise(f, args).Func
	if program.CodeOf(f).Kind == program.BuiltinCode {
		return withoutGlue(fn)
	}
	return fn
}

func withoutGlue(fn *ir.Func) *ir.Func {
	if len(fn.Body.Instrs) == 1 {
		in := fn.Body.Instrs[0]
		if in.Op == ir.OpCall && slices.Equal(in.Args, fn.Params()) && slices.Equal(in.Results, fn.Body.Yield) {
			return in.Callee
		}
	}
	return fn
}

// Apply calls a function value. It gives the result, then the new values of the &mut arguments.
func (l *Lowerer) Apply(f Value, args []Value) []Value {
	switch c := program.CodeOf(f.Type); c.Kind {
	case program.BuiltinCode:
		return []Value{l.CallBuiltin(l.job.library.Named(c.Name), args, f.Type.Sig.Result)}
	case program.ConstructorCode:
		return []Value{construct(f.Type.Sig.Result, c.Name, args)}
	case program.DerivativeCode:
		return []Value{l.derivative(c.Name, f.Part(0), args, f.Type.Sig.Result)}
	case program.BackCode:
		return []Value{l.back(f, args[0])}
	case program.NamedCode:
		if l.NamedFunction(c) == nil {
			return l.Apply(l.definedValue(c.Name, f.Type), args)
		}
	}
	return l.invoke(l.Specialise(f.Type, TypesOf(args)), f.Type.Sig, f.Leaves, args)
}

// invoke emits a call that passes some leaves before the arguments.
func (l *Lowerer) invoke(inst *program.Instance, sig *typing.Signature, leading []*ir.Value, args []Value) []Value {
	types := []*typing.Type{inst.Result}
	for i, p := range sig.Params {
		if p.RefMut {
			types = append(types, args[i].Type)
		}
	}
	values, _ := split(types, l.B.Call(inst.Func, slices.Concat(leading, LeavesOf(args))...).Results)
	return values
}

// FunctionValue makes a function value, and bounds the specialiser: a program
// that needs endlessly many instances builds ever deeper function values.
func (l *Lowerer) FunctionValue(c *program.Code, sig *typing.Signature, captures ...Value) Value {
	c.Span, c.Owner = l.B.Span, l.owner
	v := Assemble(&typing.Type{Form: typing.FuncForm, Sig: sig, Code: c, Settled: true}, captures)
	if v.Type.LaidOut().Codes > typing.MaxTypeSize && v.Type.LaidOut().Nesting <= typing.MaxFunctionNesting {
		fault.At(c.Span, "apply the function in a loop, instead of composing it with itself", "this function is made of more than %d others, counting each use", typing.MaxTypeSize)
	}
	if v.Type.LaidOut().Nesting > typing.MaxFunctionNesting || len(v.Leaves) > typing.MaxTypeSize {
		fault.At(c.Span, "a recursive call cannot pass on a new closure or derivative of its own argument: pass data instead",
			"which code this function is must be known at compile time, but here functions nest without end, or more than %d deep", typing.MaxFunctionNesting)
	}
	return v
}

// refuseEndlessDerivatives rejects a function that reaches its own derivative.
func refuseEndlessDerivatives(created []*program.Instance) {
	fresh := map[*ir.Func]bool{}
	var roots []*ir.Func
	for _, inst := range created {
		fresh[inst.Func], roots = true, append(roots, inst.Func)
	}
	for _, component := range ir.Components(func(f *ir.Func) bool { return !fresh[f] }, roots...) {
		if !component.Recursive {
			continue
		}
		for _, f := range component.Funcs {
			for in := range f.Body.All() {
				if in.Op.IsDerivative() && slices.Contains(component.Funcs, in.Callee) {
					fault.At(in.Span, "the order of a derivative must be known when compiling: nest the calls, as in grad(grad(f))",
						"%s needs its own derivative, and that the next, without end: a recursion cannot pass through a derivative", in.Callee.Name)
				}
			}
		}
	}
}

// later lowers more on behalf of the current instance, once its job is long over.
func later[T any](l *Lowerer, work func(*Lowerer) T) func() (T, error) {
	w, inst, owner, span, library := l.World, l.Instance, l.owner, l.Func.Span, l.job.library
	var result T
	done := false
	return func() (T, error) {
		if done {
			return result, nil
		}
		err := Run(w.Request(), library, func(j *Job) {
			l := NewLowerer(j, w, nil, ir.NewFunc("", span))
			l.Instance, l.owner = inst, owner
			result = work(l)
		})
		done = err == nil
		return result, err
	}
}
