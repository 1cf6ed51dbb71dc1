package lang

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A blueprint says how to lower one instance.
type blueprint struct {
	key, name string
	span      ir.Span
	unit      *unit
	owner     *definition
	captures  *typ // the function value itself, if the instance takes its captures
	sig       *signature
	args      []*typ // with their code
	hasTape   bool
	// body gives the result, followed by the last values of the &mut parameters.
	body func(l *lowerer, captures value, args []value) []value
}

// instantiate finds an instance in the cache of w, or lowers it.
func (l *lowerer) instantiate(w *world, plan blueprint) *instance {
	inst := w.instances[plan.key]
	if inst == nil {
		inst = l.lowerInstance(w, plan)
	}
	if inst.result == nil {
		fail(l.b.Span, "return data, and make the function from it afterwards",
			"%s is recursive and returns a function, but which code that is must be known at compile time", plan.name)
	}
	l.instance.calls(inst)
	return inst
}

func (l *lowerer) lowerInstance(w *world, plan blueprint) *instance {
	j := l.job
	if len(j.created) > MaxSpecialisations {
		fail(l.b.Span, "pass data rather than new closures", "this needs more than %d specialised functions", MaxSpecialisations)
	}
	fn := ir.NewFunc(plan.name, plan.span)
	fn.Builtin = w.isPrelude()
	inst := &instance{world: w, key: plan.key, fn: fn, topics: set[topic]{}, callers: set[*instance]{}, callees: set[*instance]{}}
	w.instances[plan.key], j.created = inst, append(j.created, inst)

	inner := newLowerer(j, w, plan.unit, fn)
	inner.instance, inner.owner = inst, plan.owner
	if plan.hasTape {
		inner.tape = fn.Body.AddParam(ir.Tape.Type(), "tape")
	}
	var captures value
	if plan.captures != nil {
		captures = parameter(fn.Body, plan.captures, "")
		inst.dependOnCode(plan.captures)
	}
	args := make([]value, len(plan.args))
	results := []*typ{plan.sig.result}
	for i, t := range plan.args {
		args[i] = parameter(fn.Body, t, plan.sig.params[i].name)
		inst.dependOnCode(t)
		if plan.sig.params[i].refMut {
			results = append(results, t)
		}
	}
	if !plan.sig.result.holdsFunc() {
		inst.result, fn.Results = plan.sig.result, tupleOf(results...).leaves()
	}
	values := plan.body(inner, captures, args)
	for i, t := range results[1:] {
		inner.requireSameCode(t, values[1+i].t, "a &mut parameter")
	}
	inst.result = cmp.Or(inst.result, values[0].t)
	fn.Return(leavesOf(values)...)
	inner.finish()
	inst.finished = true
	return inst
}

// dependOnCode ties the instance to whatever owns the code in t, so that it is freed with it.
func (inst *instance) dependOnCode(t *typ) {
	t.eachCode(func(t *typ) {
		if t.code.kind == namedCode {
			inst.dependOn(topic{name: t.code.name})
		}
		if t.code.kind != namedCode && t.code.kind != builtinCode || t.code.pinned != nil {
			inst.dependOn(topic{def: t.code.owner})
		}
	})
}

// item lowers a top-level function that is not generic.
func (l *lowerer) item(def *definition, args []*typ) *instance { return l.itemAt(def, nil, args) }

// genericItem lowers a generic function at the types of the function value f. A fault within it is reported at this use.
func (l *lowerer) genericItem(def *definition, f *typ, args []*typ) (inst *instance) {
	var typeArgs []*typ
	l.withTypes(func(c *checker) { typeArgs = c.appliedLike(def, f, f.code.typeArgs).args })
	refuseEndlessTypes(l.b.Span, def, typeArgs)
	problem := fault(func() { inst = l.itemAt(def, typeArgs, args) })
	if problem != nil && within(problem.Span, def.span) && !within(l.b.Span, def.span) {
		refuseTypes(l.b.Span, def, typeArgs, problem)
	} else if problem != nil {
		panic(failure{problem})
	}
	return inst
}

func (l *lowerer) itemAt(def *definition, typeArgs, args []*typ) *instance {
	w, home := l.world, l.world
	if def.isStandard() {
		if home = w.prelude(); !tupleOf(args...).holdsFunc() { // the user's functions mean something only in the user's world
			w = home
		}
	}
	if problem := fault(func() { home.checked(l.job, def) }); problem != nil && def.serial == 0 {
		panic(failure{problem})
	} else if problem != nil {
		fail(l.b.Span, misfitHelp(def, problem), "%s no longer fits what it uses: %s", def.name, problem.Message)
	}
	u := home.checkedAt(l.job, def, typeArgs)
	sig := u.functions[def.fn].t.sig
	if !slices.EqualFunc(sig.types(), args, sameType) {
		fail(l.b.Span, "define the caller again", "%s no longer fits this call: it is now fn%s", def.name, sig.text(false))
	}
	return l.instantiate(w, blueprint{
		key: fmt.Sprintf("fn %p %s %s", def, keys(typeArgs), keys(args)), name: def.title(), span: def.span, unit: u, owner: def,
		sig: sig, args: args, hasTape: halfOf(def.fn) != "",
		body: func(l *lowerer, _ value, args []value) []value {
			l.instance.dependOn(topic{def: def})
			l.attachRules(def.name, w.rules[topic{def: def}], sig, typesOf(args))
			l.fn.Checkpoint = attrOf(def.fn.Attrs, "checkpoint") != nil
			return l.functionBody(def.fn, args)
		},
	})
}

func misfitHelp(def *definition, problem *ir.Error) string {
	return fmt.Sprintf("mend %s at %s, or what it uses there", def.name, problem.Span)
}

func attrOf(attrs []*syntax.Attr, name string) *syntax.Attr {
	if i := slices.IndexFunc(attrs, func(a *syntax.Attr) bool { return a.Name == name }); i >= 0 {
		return attrs[i]
	}
	return nil
}

// specialise lowers a function value for the given arguments. Its Func takes the captures first.
func (l *lowerer) specialise(f *typ, args []*typ) *instance {
	c := f.code
	if def := l.namedFunction(c); def != nil && def.isGeneric() {
		return l.genericItem(def, f, args)
	} else if def != nil {
		return l.item(def, args)
	}
	plan := blueprint{key: "value " + f.key() + keys(args), name: f.title(), span: c.span, owner: c.owner, captures: f, sig: f.sig, args: args}
	if c.kind == closureCode {
		plan.unit, plan.sig = c.unit, c.unit.functions[c.node].t.sig
		plan.body = func(l *lowerer, captures value, args []value) []value {
			for i, v := range l.functions[c.node].captures {
				l.declare(v, captures.part(i))
			}
			if fn, ok := c.node.(*syntax.Func); ok {
				l.fn.Checkpoint = attrOf(fn.Attrs, "checkpoint") != nil
			}
			return l.functionBody(c.node, args)
		}
		return l.instantiate(l.world, plan)
	}
	// The Func of a built-in is shared by all its uses, so it has no place of its own.
	if c.kind == builtinCode || c.kind == namedCode {
		plan.span = preludeSpan()
	}
	plan.body = func(l *lowerer, captures value, args []value) []value {
		for i, arg := range args {
			arg.named(defaultName(i, len(args)))
		}
		captures.named("f")
		result := l.apply(captures, args)
		if c.kind == builtinCode {
			l.fn.Builtin = !slices.ContainsFunc(l.fn.Callees(), func(f *ir.Func) bool { return !f.Builtin }) && len(l.instance.callees) == 0
		}
		l.fn.Wrapper = !l.fn.Builtin && (c.kind == builtinCode || c.kind == namedCode)
		return result
	}
	return l.instantiate(l.world, plan)
}

// namedFunction is the fn that code stands for, if it stands for one.
func (l *lowerer) namedFunction(c *code) *definition {
	if c.kind != namedCode || c.pinned != nil {
		return c.pinned
	}
	if def := l.lookup(c.name); def != nil && def.kind == FunctionKind {
		return def
	}
	return nil
}

// callable is the Func of a function value, without glue that only passes its parameters on.
func (l *lowerer) callable(f *typ, args []*typ) *ir.Func {
	fn := l.specialise(f, args).fn
	if f.code.kind == builtinCode {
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

// apply calls a function value. It gives the result, then the new values of the &mut arguments.
func (l *lowerer) apply(f value, args []value) []value {
	switch c := f.t.code; c.kind {
	case builtinCode:
		return []value{l.builtin(builtins()[c.name], args, f.t.sig.result)}
	case constructorCode:
		return []value{construct(f.t.sig.result, c.name, args)}
	case derivativeCode:
		return []value{l.derivative(c.name, f.part(0), args, f.t.sig.result)}
	case backCode:
		return []value{l.back(f, args[0])}
	case namedCode:
		if l.namedFunction(c) == nil {
			return l.apply(l.definedValue(c.name, f.t), args)
		}
	}
	return l.invoke(l.specialise(f.t, typesOf(args)), f.t.sig, f.leaves, args)
}

// invoke emits a call that passes some leaves before the arguments.
func (l *lowerer) invoke(inst *instance, sig *signature, leading []*ir.Value, args []value) []value {
	types := []*typ{inst.result}
	for i, p := range sig.params {
		if p.refMut {
			types = append(types, args[i].t)
		}
	}
	values, _ := split(types, l.b.Call(inst.fn, slices.Concat(leading, leavesOf(args))...).Results)
	return values
}

// functionValue makes a function value, and bounds the specialiser: a program
// that needs endlessly many instances builds ever deeper function values.
func (l *lowerer) functionValue(c *code, sig *signature, captures ...value) value {
	c.span, c.owner = l.b.Span, l.owner
	v := assemble(&typ{form: funcForm, sig: sig, code: c, settled: true}, captures)
	if v.t.laidOut().codes > MaxTypeSize && v.t.laidOut().nesting <= MaxFunctionNesting {
		fail(c.span, "apply the function in a loop, instead of composing it with itself", "this function is made of more than %d others, counting each use", MaxTypeSize)
	}
	if v.t.laidOut().nesting > MaxFunctionNesting || len(v.leaves) > MaxTypeSize {
		fail(c.span, "a recursive call cannot pass on a new closure or derivative of its own argument: pass data instead",
			"which code this function is must be known at compile time, but here functions nest without end, or more than %d deep", MaxFunctionNesting)
	}
	return v
}

// refuseEndlessDerivatives rejects a function that reaches its own derivative.
func refuseEndlessDerivatives(created []*instance) {
	fresh := map[*ir.Func]bool{}
	var roots []*ir.Func
	for _, inst := range created {
		fresh[inst.fn], roots = true, append(roots, inst.fn)
	}
	for _, component := range ir.Components(func(f *ir.Func) bool { return !fresh[f] }, roots...) {
		if !component.Recursive {
			continue
		}
		for _, f := range component.Funcs {
			for in := range f.Body.All() {
				if in.Op.IsDerivative() && slices.Contains(component.Funcs, in.Callee) {
					fail(in.Span, "the order of a derivative must be known when compiling: nest the calls, as in grad(grad(f))",
						"%s needs its own derivative, and that the next, without end: a recursion cannot pass through a derivative", in.Callee.Name)
				}
			}
		}
	}
}

// later lowers more on behalf of the current instance, once its job is long over.
func later[T any](l *lowerer, work func(*lowerer) T) func() (T, error) {
	w, inst, owner, span := l.world, l.instance, l.owner, l.fn.Span
	var result T
	done := false
	return func() (T, error) {
		if done {
			return result, nil
		}
		err := run(w.request(), func(j *job) {
			l := newLowerer(j, w, nil, ir.NewFunc("", span))
			l.instance, l.owner = inst, owner
			result = work(l)
		})
		done = err == nil
		return result, err
	}
}
