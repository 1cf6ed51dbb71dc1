package lang

// Each function of an impl is a definition of its own, so it can be redefined alone.
// Its name says which type it is for: Dual::sin, or Dual::mul<f64> for an operator.
// Code that calls a method depends on the name ".sin", which stands for them all.

import (
	"maps"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
)

// methodTopic is the name on which the callers of any method of this name depend.
func methodTopic(method string) string { return "." + method }

func methodDefinitions(impl *syntax.Impl) []*definition {
	defs := []*definition{}
	for _, fn := range impl.Funcs {
		defs = append(defs, &definition{name: methodName(impl, fn), kind: FunctionKind, doc: fn.Doc, span: fn.Span(), fn: fn, impl: impl})
	}
	return defs
}

// traitImpl gives the default methods of a trait to every type, since no bound is needed.
func traitImpl(trait *syntax.Trait) *syntax.Impl {
	at := trait.Name.Span()
	return syntax.At(trait.Span(), &syntax.Impl{
		Head: "trait " + trait.Name.Name, Trait: trait.Name.Name, Funcs: trait.Funcs,
		TypeParams: []*syntax.TypeParam{syntax.At(at, &syntax.TypeParam{Name: "Self"})},
		Type:       syntax.At(at, &syntax.NamedType{Name: "Self"}),
	})
}

func methodName(impl *syntax.Impl, fn *syntax.Func) string {
	isParam := func(t syntax.Type) bool {
		named, ok := t.(*syntax.NamedType)
		return ok && slices.ContainsFunc(impl.TypeParams, func(p *syntax.TypeParam) bool { return p.Name == named.Name })
	}
	spell := func(t syntax.Type) string {
		text := strings.Join(strings.Fields(t.Span().Text()), "")
		if named, ok := t.(*syntax.NamedType); ok && !slices.ContainsFunc(named.Args, func(arg syntax.Type) bool { return !isParam(arg) }) {
			return text[:len(text)-len(strings.TrimLeft(text, "&"))] + named.Name
		}
		return text
	}
	owner := spell(impl.Type)
	name, others := owner+"::"+fn.Name.Name, mapped(impl.TraitArgs, spell)
	if len(others) == 0 && isOperatorTrait(impl.Trait) || slices.Equal(others, []string{"Self"}) {
		others = []string{owner}
	}
	if len(others) > 0 {
		name += "<" + strings.Join(others, ",") + ">"
	}
	return name
}

// title is the name of a function in messages and listings.
func (def *definition) title() string {
	if def.impl == nil || def.isStandard() {
		return def.fn.Name.Name
	}
	return def.owner() + "::" + def.fn.Name.Name
}

// owner is the name of the type that a method is for.
func (def *definition) owner() string {
	if named, ok := def.impl.Type.(*syntax.NamedType); ok {
		return named.Name
	}
	return "Vec"
}

// source is an impl that holds only this method.
func (def *definition) source() string {
	lines := []string{def.impl.Head + " {"}
	for _, alias := range def.impl.Aliases {
		lines = append(lines, syntax.IndentUnit+alias.Span().Text()+";")
	}
	for line := range strings.Lines(def.doc) {
		lines = append(lines, syntax.IndentUnit+strings.TrimSpace("/// "+line))
	}
	return strings.Join(append(lines, syntax.IndentUnit+def.span.Text(), "}"), "\n")
}

// isBlanket reports whether a method is for every type.
func (def *definition) isBlanket() bool {
	named, ok := def.impl.Type.(*syntax.NamedType)
	return ok && slices.ContainsFunc(def.impl.TypeParams, func(p *syntax.TypeParam) bool { return p.Name == named.Name })
}

// methodsNamed lists the user's methods of a name, for whatever type.
func (w *world) methodsNamed(name string) []*definition {
	return mapped(slices.Sorted(maps.Keys(w.methods[name])), func(key string) *definition { return w.names[key] })
}

// methodsUnder lists the names of the methods that a name stands for, if it is a methodTopic.
func (w *world) methodsUnder(name string) []string {
	if method, ok := strings.CutPrefix(name, methodTopic("")); ok {
		return slices.Collect(maps.Keys(w.methods[method]))
	}
	return nil
}

func (c *checker) usersMethods(name string) []*definition {
	if c.world.isPrelude() || c.typeScope.standard {
		return nil
	}
	c.uses[methodTopic(name)] = struct{}{}
	return c.world.methodsNamed(name)
}

// fitting keeps the methods that can be for self and take args as their first
// arguments, the best first. It decides no unknown.
func (c *checker) fitting(methods []*definition, self *typ, args ...*typ) []*definition {
	methods = slices.DeleteFunc(slices.Clone(methods), func(def *definition) bool {
		trial := c.trial()
		var a *application
		if fault(func() { a = trial.applyAnew(def) }) != nil {
			return !def.isFor(self) // it is kept, so that its use reports what is wrong
		}
		params := a.t.sig.types()
		return len(params) < len(args) || !trial.match(tupleOf(append(params[:len(args)], a.self)...), tupleOf(append(slices.Clone(args), self)...).copied())
	})
	rank := func(def *definition) int {
		n := 2 * len(def.freeParams())
		if def.impl.Trait != "" {
			n++
		}
		if def == c.def { // as in impl Add for V, which adds &V and &V
			n += 1000
		}
		return n
	}
	slices.SortStableFunc(methods, func(a, b *definition) int { return rank(a) - rank(b) })
	return methods
}

func (def *definition) isFor(t *typ) bool {
	named, ok := def.impl.Type.(*syntax.NamedType)
	return ok && t.isNamed() && t.find().name == named.Name
}

// applyMethod starts a use of a method that fits self.
func (c *checker) applyMethod(def *definition, self *typ) *application {
	a := c.applyAnew(def)
	c.unify(a.self, self)
	return a
}

// methodsOf lists the names of the methods that a type has, for a mend or a completion.
func (c *checker) methodsOf(t *typ) []*definition {
	var all []*definition
	for _, name := range slices.Sorted(maps.Keys(c.world.methods)) {
		all = append(all, c.world.methodsNamed(name)...)
	}
	for _, name := range slices.Sorted(maps.Keys(standard().methods)) {
		all = append(all, standard().methods[name]...)
	}
	return c.fitting(all, t)
}

// functionOf is the function value of an application.
func (l *lowerer) functionOf(a *application) value {
	c := &code{kind: namedCode, name: a.def.name, typeArgs: a.args}
	if a.def.isStandard() {
		c.name, c.pinned = a.def.title(), a.def
	} else {
		l.defined(a.def.name, a.t)
	}
	return l.functionValue(c, a.t.sig)
}

// checkMethod refuses what a function of an impl cannot be.
func checkMethod(def *definition) {
	if rules := ruleAttrs(def.fn); len(rules) > 0 {
		fail(rules[0].Span(), "move it out of the impl", "a method cannot be a rule")
	}
	for _, op := range overloadable {
		if op.trait == def.impl.Trait && op.method == def.fn.Name.Name && (len(def.fn.Params) != op.operands || !def.fn.HasSelf()) {
			fail(def.fn.Name.Span(), "", "the %s of impl %s takes self and %s", op.method, op.trait, count(op.operands-1, "other parameter"))
		}
	}
}

// checkImpl refuses an impl that is not what it says.
func (c *checker) checkImpl(impl *syntax.Impl) {
	names := set[string]{}
	for _, fn := range impl.Funcs {
		if _, twice := names[fn.Name.Name]; twice {
			fail(fn.Name.Span(), "rename one of them", "%s is named twice here", fn.Name.Name)
		}
		names[fn.Name.Name] = struct{}{}
	}
	for _, op := range overloadable {
		if _, defined := names[op.method]; op.trait == impl.Trait && !defined {
			fail(impl.Type.Span(), "write fn "+op.method+"(self, …) in it", "impl %s needs a fn named %s", op.trait, op.method)
		}
	}
	if impl.Trait == "Index" || impl.Trait == "IndexMut" {
		fail(impl.Type.Span(), "write a method such as fn get(&self, i: usize, j: usize) -> f64, or keep a matrix as [[f64]]", "only an array can be indexed, so %s cannot be implemented", impl.Trait)
	}
	head := &definition{fn: &syntax.Func{}, impl: impl, span: impl.Span()}
	c.scopeOf(head, c.unknownArgs(head))
}
