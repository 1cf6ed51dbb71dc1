package lang

// A generic function is a template. A use needs only its signature, with an unknown
// for each type parameter. Its body is checked when it is lowered, once for each
// list of types, so bounds have nothing to say.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A typeScope is what the names of types mean in the item at hand.
type typeScope struct {
	params   map[string]*typ // the type parameters, and Self
	aliases  []*syntax.Alias // Self::Output and the like
	standard bool            // the item is the library's, and sees no type of the user's
}

func (c *checker) within(scope typeScope, work func()) {
	defer func(outer typeScope) { c.typeScope = outer }(c.typeScope)
	c.typeScope = scope
	work()
}

// typeParams lists those of a function, after those of its impl.
func (def *definition) typeParams() []*syntax.TypeParam {
	if def.impl == nil {
		return def.fn.TypeParams
	}
	return slices.Concat(def.impl.TypeParams, def.fn.TypeParams)
}

// freeParams leaves out those that only name another type, as F: Fn(f64) -> f64 does.
func (def *definition) freeParams() []*syntax.TypeParam {
	return slices.DeleteFunc(slices.Clone(def.typeParams()), func(p *syntax.TypeParam) bool { return p.Implied != nil })
}

func (def *definition) isGeneric() bool { return def.kind == FunctionKind && len(def.freeParams()) > 0 }

// unknownArgs makes an unknown for each type parameter of a function.
func (c *checker) unknownArgs(def *definition) []*typ {
	return mapped(def.freeParams(), func(p *syntax.TypeParam) *typ {
		if allowed, ok := standardClasses[p.Name]; ok && def.isStandard() {
			return c.fresh(allowed)
		}
		return c.fresh(anything)
	})
}

// scopeOf is the scope of a function whose type parameters stand for args.
func (c *checker) scopeOf(def *definition, args []*typ) typeScope {
	scope := typeScope{params: map[string]*typ{}, standard: def.isStandard()}
	for i, p := range def.freeParams() {
		scope.params[p.Name] = args[i]
	}
	c.within(scope, func() {
		if def.impl != nil {
			c.bindImplied(def.impl.TypeParams)
			scope.params["Self"], scope.aliases = c.writtenType(def.impl.Type), def.impl.Aliases
		}
	})
	c.within(scope, func() { c.bindImplied(def.fn.TypeParams) })
	return scope
}

func (c *checker) bindImplied(params []*syntax.TypeParam) {
	for _, p := range params {
		if p.Implied != nil {
			c.typeScope.params[p.Name] = c.writtenType(p.Implied)
		}
	}
}

// An application is a function with types, or unknowns, for its type parameters.
type application struct {
	def  *definition
	args []*typ
	self *typ // of a method
	t    *typ
}

func (c *checker) applied(def *definition, args []*typ) *application {
	scope := c.scopeOf(def, args)
	a := &application{def: def, args: args, self: scope.params["Self"]}
	c.within(scope, func() { a.t = c.itemType(def.fn) })
	return a
}

// applyAnew starts a use of a function.
func (c *checker) applyAnew(def *definition) *application { return c.applied(def, c.unknownArgs(def)) }

// use notes that a name means the function of an application, and gives its type.
func (c *checker) use(x *syntax.Name, a *application) *typ {
	own := slices.DeleteFunc(slices.Clone(a.def.fn.TypeParams), func(p *syntax.TypeParam) bool { return p.Implied != nil })
	if len(x.TypeArgs) > len(a.def.fn.TypeParams) {
		fail(x.Span(), "leave the types out", "%s takes %s, but is given %d", x.Name, count(len(a.def.fn.TypeParams), "type"), len(x.TypeArgs))
	}
	for i, written := range x.TypeArgs {
		if k := slices.Index(own, a.def.fn.TypeParams[i]); k >= 0 {
			if t, want := c.annotation(written), a.args[len(a.args)-len(own)+k]; !c.unify(t, want) {
				fail(written.Span(), "", "%s needs %s here, but this is %s", x.Name, describe(want), t)
			}
		}
	}
	c.noteApplication(x, a)
	if a.def.fn.Const {
		return a.t.sig.result
	}
	return a.t
}

func (c *checker) noteApplication(x syntax.Node, a *application) {
	c.applications[x] = a
	c.choosesCode = c.choosesCode || a.def.isGeneric() && !a.def.isStandard()
}

// trial is a checker for types alone, whose unknowns are its own.
func (c *checker) trial() *checker {
	return &checker{job: c.job, world: c.world, uses: c.uses, namedTypes: c.namedTypes}
}

// appliedLike gives a function the types that make it most like want, which may be
// nil. Those that this leaves open come from hints, or else are f64.
func (c *checker) appliedLike(def *definition, want *typ, hints []*typ) *application {
	trial := c.trial()
	a := trial.applyAnew(def)
	if def.isGeneric() && want != nil {
		trial.match(a.t, want.copied())
	}
	for i, arg := range a.args {
		if len(hints) == len(a.args) && arg.is(unknownForm) {
			trial.match(arg, hints[i])
		}
	}
	trial.applyDefaults()
	a.settle()
	return a
}

func (a *application) settle() {
	a.args, a.t = mapped(a.args, (*typ).settle), a.t.settle()
}

// checkedAt is the unit of a function whose type parameters stand for args.
func (w *world) checkedAt(j *job, def *definition, args []*typ) *unit {
	open := w.checked(j, def)
	if !def.isGeneric() {
		return open
	}
	key := keys(args)
	if open.specialised[key] == nil {
		c := newChecker(j, w)
		defer func() { w.addUses(def, c.uses) }()
		c.enter(def, args)
		c.item(def.fn)
		open.specialised[key] = c.unit
	}
	return open.specialised[key]
}

// enter prepares to check the body of a function.
func (c *checker) enter(def *definition, args []*typ) { c.typeScope, c.def = c.scopeOf(def, args), def }

// template checks a generic function as far as is possible without its types. It
// guesses nothing, so what it finds is wrong for all of them.
func (c *checker) template(fn *syntax.Func) {
	c.specialised = map[string]*unit{}
	c.attempt(func() { c.function(fn, c.itemType(fn)) })
	c.stopIfFaulty()
}

// refuseTypes reports, at its use, a generic function that does not work with these types.
func refuseTypes(at ir.Span, def *definition, args []*typ, problem *ir.Error) {
	var given []string
	for i, p := range def.freeParams() {
		given = append(given, strings.TrimRight(p.Name, "′")+" = "+args[i].String())
	}
	where := fmt.Sprintf("at %s, in `%s`", problem.Span, strings.TrimSpace(problem.Span.Source.Line(problem.Span.Line())))
	if def.isStandard() {
		fail(at, "", "%s does not work with %s: %s", def.fn.Name.Name, strings.Join(given, ", "), problem.Message)
	}
	fail(at, strings.TrimSuffix("that is "+where+"; "+problem.Help, "; "), "%s does not work with %s: on line %d, %s",
		def.title(), strings.Join(given, ", "), problem.Span.Line(), problem.Message)
}

// refuseEndlessTypes stops a function that calls itself with ever larger types.
func refuseEndlessTypes(at ir.Span, def *definition, args []*typ) {
	if slices.ContainsFunc(args, func(t *typ) bool { return t.depth() > maxTypeDepth }) {
		fail(at, "make the recursive call with the types that the function was given", "%s is used with types that nest without end, or more than %d deep", def.title(), maxTypeDepth)
	}
}

func (t *typ) depth() int {
	t, deepest := t.find(), 0
	inner := t.children()
	if t.isNamed() {
		inner = t.args
	}
	for _, child := range inner {
		deepest = max(deepest, child.depth())
	}
	return 1 + deepest
}
