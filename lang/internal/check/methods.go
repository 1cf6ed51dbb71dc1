package check

import (
	"maps"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func (c *Checker) usersMethods(name string) []*program.Definition {
	if c.world.IsPrelude() || c.typeScope.standard {
		return nil
	}
	c.Uses[program.MethodTopic(name)] = struct{}{}
	return c.world.MethodsNamed(name)
}

// fitting keeps the methods that can be for self and take args as their first
// arguments, the best first. It decides no unknown.
func (c *Checker) fitting(methods []*program.Definition, self *typing.Type, args ...*typing.Type) []*program.Definition {
	methods = slices.DeleteFunc(slices.Clone(methods), func(def *program.Definition) bool {
		trial := c.trial()
		var a *program.Application
		if fault.In(func() { a = trial.applyAnew(def) }) != nil {
			return !def.IsFor(self) // it is kept, so that its use reports what is wrong
		}
		params := a.Type.Sig.Types()
		return len(params) < len(args) || !trial.Match(typing.TupleOf(append(params[:len(args)], a.Self)...), typing.TupleOf(append(slices.Clone(args), self)...).Copied())
	})
	rank := func(def *program.Definition) int {
		n := 2 * len(def.FreeParams())
		if def.Impl.Trait != "" {
			n++
		}
		if def == c.def { // as in impl Add for V, which adds &V and &V
			n += 1000
		}
		return n
	}
	slices.SortStableFunc(methods, func(a, b *program.Definition) int { return rank(a) - rank(b) })
	return methods
}

// applyMethod starts a use of a method that fits self.
func (c *Checker) applyMethod(def *program.Definition, self *typing.Type) *program.Application {
	a := c.applyAnew(def)
	c.Unify(a.Self, self)
	return a
}

// MethodsOf lists the names of the methods that a type has, for a mend or a completion.
func (c *Checker) MethodsOf(t *typing.Type) []*program.Definition {
	var all []*program.Definition
	for _, name := range slices.Sorted(maps.Keys(c.world.Methods)) {
		all = append(all, c.world.MethodsNamed(name)...)
	}
	for _, name := range slices.Sorted(maps.Keys(program.Standard().Methods)) {
		all = append(all, program.Standard().Methods[name]...)
	}
	return c.fitting(all, t)
}

// Method refuses what a function of an impl cannot be.
func Method(def *program.Definition) {
	if rules := program.RuleAttrs(def.Func); len(rules) > 0 {
		fault.At(rules[0].Span(), "move it out of the impl", "a method cannot be a rule")
	}
	for _, op := range program.Overloadable {
		if op.Trait == def.Impl.Trait && op.Method == def.Func.Name.Name && (len(def.Func.Params) != op.Operands || !def.Func.HasSelf()) {
			fault.At(def.Func.Name.Span(), "", "the %s of impl %s takes self and %s", op.Method, op.Trait, fault.Count(op.Operands-1, "other parameter"))
		}
	}
}

// CheckImpl refuses an impl that is not what it says.
func (c *Checker) CheckImpl(impl *syntax.Impl) {
	names := lists.Set[string]{}
	for _, fn := range impl.Funcs {
		if _, twice := names[fn.Name.Name]; twice {
			fault.At(fn.Name.Span(), "rename one of them", "%s is named twice here", fn.Name.Name)
		}
		names[fn.Name.Name] = struct{}{}
	}
	for _, op := range program.Overloadable {
		if _, defined := names[op.Method]; op.Trait == impl.Trait && !defined {
			fault.At(impl.Type.Span(), "write fn "+op.Method+"(self, …) in it", "impl %s needs a fn named %s", op.Trait, op.Method)
		}
	}
	if impl.Trait == "Index" || impl.Trait == "IndexMut" {
		fault.At(impl.Type.Span(), "write a method such as fn get(&self, i: usize, j: usize) -> f64, or keep a matrix as [[f64]]", "only an array can be indexed, so %s cannot be implemented", impl.Trait)
	}
	head := &program.Definition{Func: &syntax.Func{}, Impl: impl, Span: impl.Span()}
	c.scopeOf(head, c.unknownArgs(head))
}
