package check

// A generic function is a template. A use needs only its signature, with an unknown
// for each type parameter. Its body is checked when it is lowered, once for each
// list of types, so bounds have nothing to say.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A typeScope is what the names of types mean in the item at hand.
type typeScope struct {
	params   map[string]*typing.Type // the type parameters, and Self
	aliases  []*syntax.Alias         // Self::Output and the like
	standard bool                    // the item is the library's, and sees no type of the user's
}

func (c *Checker) within(scope typeScope, work func()) {
	defer func(outer typeScope) { c.typeScope = outer }(c.typeScope)
	c.typeScope = scope
	work()
}

// unknownArgs makes an unknown for each type parameter of a function.
func (c *Checker) unknownArgs(def *program.Definition) []*typing.Type {
	return lists.Map(def.FreeParams(), func(p *syntax.TypeParam) *typing.Type {
		if allowed, ok := standardClasses[p.Name]; ok && def.IsStandard() {
			return c.Fresh(allowed)
		}
		return c.Fresh(typing.Anything)
	})
}

// scopeOf is the scope of a function whose type parameters stand for args.
func (c *Checker) scopeOf(def *program.Definition, args []*typing.Type) typeScope {
	scope := typeScope{params: map[string]*typing.Type{}, standard: def.IsStandard()}
	for i, p := range def.FreeParams() {
		scope.params[p.Name] = args[i]
	}
	c.within(scope, func() {
		if def.Impl != nil {
			c.bindImplied(def.Impl.TypeParams)
			scope.params["Self"], scope.aliases = c.writtenType(def.Impl.Type), def.Impl.Aliases
		}
	})
	c.within(scope, func() { c.bindImplied(def.Func.TypeParams) })
	return scope
}

func (c *Checker) bindImplied(params []*syntax.TypeParam) {
	for _, p := range params {
		if p.Implied != nil {
			c.typeScope.params[p.Name] = c.writtenType(p.Implied)
		}
	}
}

func (c *Checker) applied(def *program.Definition, args []*typing.Type) *program.Application {
	scope := c.scopeOf(def, args)
	a := &program.Application{Def: def, Args: args, Self: scope.params["Self"]}
	c.within(scope, func() { a.Type = c.ItemType(def.Func) })
	return a
}

// applyAnew starts a use of a function.
func (c *Checker) applyAnew(def *program.Definition) *program.Application {
	return c.applied(def, c.unknownArgs(def))
}

// useApplication notes that a name means the function of an application, and gives its type.
func (c *Checker) useApplication(x *syntax.Name, a *program.Application) *typing.Type {
	own := slices.DeleteFunc(slices.Clone(a.Def.Func.TypeParams), func(p *syntax.TypeParam) bool { return p.Implied != nil })
	if len(x.TypeArgs) > len(a.Def.Func.TypeParams) {
		fault.At(x.Span(), "leave the types out", "%s takes %s, but is given %d", x.Name, fault.Count(len(a.Def.Func.TypeParams), "type"), len(x.TypeArgs))
	}
	for i, written := range x.TypeArgs {
		if k := slices.Index(own, a.Def.Func.TypeParams[i]); k >= 0 {
			if t, want := c.Annotation(written), a.Args[len(a.Args)-len(own)+k]; !c.Unify(t, want) {
				fault.At(written.Span(), "", "%s needs %s here, but this is %s", x.Name, Describe(want), t)
			}
		}
	}
	c.noteApplication(x, a)
	if a.Def.Func.Const {
		return a.Type.Sig.Result
	}
	return a.Type
}

func (c *Checker) noteApplication(x syntax.Node, a *program.Application) {
	c.Applications[x] = a
	c.ChoosesCode = c.ChoosesCode || a.Def.IsGeneric() && !a.Def.IsStandard()
}

// NewTypeChecker makes a checker that can only resolve types.
func NewTypeChecker(j *Job, w *program.World) *Checker {
	return &Checker{job: j, world: w, Uses: lists.Set[string]{}, namedTypes: map[*program.Definition]*typing.Type{}}
}

// trial is a checker for types alone, whose unknowns are its own.
func (c *Checker) trial() *Checker {
	return &Checker{job: c.job, world: c.world, Uses: c.Uses, namedTypes: c.namedTypes}
}

// AppliedLike gives a function the types that make it most like want, which may be
// nil. Those that this leaves open come from hints, or else are f64.
func (c *Checker) AppliedLike(def *program.Definition, want *typing.Type, hints []*typing.Type) *program.Application {
	trial := c.trial()
	a := trial.applyAnew(def)
	if def.IsGeneric() && want != nil {
		trial.Match(a.Type, want.Copied())
	}
	for i, arg := range a.Args {
		if len(hints) == len(a.Args) && arg.Is(typing.UnknownForm) {
			trial.Match(arg, hints[i])
		}
	}
	trial.ApplyDefaults()
	a.Settle()
	return a
}

// CheckedAt is the unit of a function whose type parameters stand for args.
func CheckedAt(w *program.World, j *Job, def *program.Definition, args []*typing.Type) *program.Unit {
	open := Checked(w, j, def)
	if !def.IsGeneric() {
		return open
	}
	key := typing.Keys(args)
	if open.Specialised[key] == nil {
		c := NewChecker(j, w)
		defer func() { w.AddUses(def, c.Uses) }()
		c.enter(def, args)
		c.Item(def.Func)
		open.Specialised[key] = c.Unit
	}
	return open.Specialised[key]
}

// enter prepares to check the body of a function.
func (c *Checker) enter(def *program.Definition, args []*typing.Type) {
	c.typeScope, c.def = c.scopeOf(def, args), def
}

// template checks a generic function as far as is possible without its types. It
// guesses nothing, so what it finds is wrong for all of them.
func (c *Checker) template(fn *syntax.Func) {
	c.Specialised = map[string]*program.Unit{}
	c.Attempt(func() { c.function(fn, c.ItemType(fn)) })
	c.StopIfFaulty()
}

// Checked is the unit of a function.
func Checked(w *program.World, j *Job, def *program.Definition) *program.Unit {
	if u := w.Units[def]; u != nil {
		return u
	}
	c := NewChecker(j, w)
	// Even a check that fails has uses: redefining one of them may mend it.
	defer func() { w.RecordUses(def, c.Uses) }()
	if c.enter(def, c.unknownArgs(def)); def.IsGeneric() {
		c.template(def.Func)
	} else {
		c.Item(def.Func)
	}
	w.Units[def] = c.Unit
	return c.Unit
}
