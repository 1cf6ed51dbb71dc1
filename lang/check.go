package lang

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A unit is what checking one item or entry found out, for lowering to use.
type unit struct {
	types     map[syntax.Expr]*typ
	locals    map[*syntax.Name]*variable // a name that is in neither map is the workspace's
	builtins  map[*syntax.Name]*builtin
	declared  map[*syntax.NamePattern]*variable
	functions map[syntax.Node]*frame
	loops     map[syntax.Expr]*loopInfo
	targets   map[syntax.Expr]*loopInfo // of break and continue
	diverging set[syntax.Expr]          // the arms of ifs that never reach their end
	sequences set[syntax.Expr]          // the ranges, and the calls of adapters
	consumers set[syntax.Expr]          // the calls that end a chain of those
	records   map[*syntax.StructLit]*syntax.Struct
	written   []*variable // a stand-in for each global that an entry assigns to
	warnings  []*ir.Error

	applications   map[syntax.Node]*application           // the names and operators that mean a method or a generic function
	constructors   set[*syntax.Name]                      // the names of variants and tuple structs
	fixed          set[*syntax.Name]                      // the names that mean a built-in, though the user has defined them
	meanings       map[*syntax.NamePattern]syntax.Pattern // of the names in patterns that are variants or constants
	writtenThrough set[*syntax.Name]                      // the roots of the references that are assigned to

	specialised map[string]*unit // of a generic function, by its types

	// choosesCode is set if lowering may find a function that is not known when compiling.
	choosesCode bool
}

type variable struct {
	name     string
	t        *typ
	mutable  bool
	refMut   bool
	serial   int
	frame    *frame
	span     ir.Span
	role     string       // "parameter", "loop variable" or "" for a let
	item     *syntax.Func // if it names a fn within a block
	literal  bool         // its let gives it a bare integer literal
	isFlag   bool         // made by lowering, for a jump
	constant bool         // declared with const
	faulty   bool         // its let has an error

	reference *reference      // the place that it is another name for
	written   bool            // something assigns to that place through it
	closure   *syntax.Closure // of `let mut f = |…| …`
}

func (v *variable) roleName() string { return cmp.Or(v.role, "variable") }

// A frame is a function, closure or entry.
type frame struct {
	outer    *frame
	name     string
	t        *typ // nil for an entry
	isItem   bool
	half     string // "forward" or "reverse", for a half of a rule
	captures []*variable
	captured set[*variable]
	loops    []*loopInfo // those around the code being checked

	mayChange    bool // it is a closure that may assign to what it captures
	changes      []*variable
	changedNames []*syntax.Name // where it first does so
	returns      ir.Span        // its first return
}

type checker struct {
	solver
	*unit
	job   *job
	world *world
	uses  set[string]

	// generic is what Float and Number stand for, in the prelude.
	generic    *typ
	typeScope  typeScope
	namedTypes map[*definition]*typ // nil while its fields are being resolved
	def        *definition          // the function being checked, if any

	frame     *frame
	naming    string // what the let being checked calls its closure
	scope     map[string][]*variable
	variables []*variable // those in scope, in the order declared
	serial    int
	diverged  bool             // the code being checked is never reached
	jumps     int              // how many break, continue and return have been seen
	blocks    int              // around the code being checked
	statement syntax.Expr      // the expression whose value is being discarded
	divisions []*syntax.Binary // of whole-number literals, in the statement being checked
	problems  []*ir.Error
	finally   []func() // checks that need every type
}

func newChecker(j *job, w *world) *checker {
	return &checker{
		job: j, world: w, uses: set[string]{}, frame: &frame{}, scope: map[string][]*variable{}, namedTypes: map[*definition]*typ{},
		unit: &unit{
			types: map[syntax.Expr]*typ{}, locals: map[*syntax.Name]*variable{}, builtins: map[*syntax.Name]*builtin{},
			declared: map[*syntax.NamePattern]*variable{}, functions: map[syntax.Node]*frame{},
			loops: map[syntax.Expr]*loopInfo{}, targets: map[syntax.Expr]*loopInfo{}, diverging: set[syntax.Expr]{},
			sequences: set[syntax.Expr]{}, consumers: set[syntax.Expr]{}, records: map[*syntax.StructLit]*syntax.Struct{},
			applications: map[syntax.Node]*application{}, constructors: set[*syntax.Name]{}, fixed: set[*syntax.Name]{},
			meanings: map[*syntax.NamePattern]syntax.Pattern{}, writtenThrough: set[*syntax.Name]{},
		},
	}
}

// finish decides what is still unknown, and runs the checks that waited for it.
func (c *checker) finish() {
	c.stopIfFaulty()
	for c.guessOnce() {
		c.job.step()
	}
	for _, f := range c.functions {
		if !f.t.sig.applied {
			c.preferFloats(tupleOf(f.t.sig.types()...))
		}
	}
	c.applyDefaults()
	for x, t := range c.types {
		c.types[x] = t.settle()
	}
	for _, t := range c.types {
		bounded(c.at, t)
	}
	for _, v := range c.declared {
		v.t = v.t.settle()
	}
	for _, f := range c.functions {
		f.t.settle()
	}
	for _, a := range c.applications {
		a.settle()
	}
	for _, check := range c.finally {
		c.attempt(check)
	}
	c.stopIfFaulty()
}

func (c *checker) afterwards(check func()) { c.finally = append(c.finally, check) }

func (c *checker) warn(span ir.Span, help, format string, args ...any) {
	c.warnings = append(c.warnings, &ir.Error{Span: span, Message: fmt.Sprintf(format, args...), Help: help})
}

// item checks a top-level function.
func (c *checker) item(fn *syntax.Func) {
	c.wholly(func() { c.function(fn, c.itemType(fn)) })
	if fn.Imported != nil {
		c.checkImported(fn, fn.Imported)
	}
}

func (c *checker) itemType(fn *syntax.Func) *typ {
	s := &signature{result: tupleOf()}
	for _, p := range fn.Params {
		s.params = append(s.params, c.param(p, c.writtenType(p.Type)))
	}
	if fn.Result != nil {
		s.result = c.writtenType(fn.Result)
	}
	return funcOf(s)
}

func (c *checker) param(p *syntax.Param, t *typ) param {
	result := param{t: t, noDiff: p.NoDiff, refMut: p.RefMut, written: p.Type, inferred: p.Type == nil}
	if name, ok := p.Pattern.(*syntax.NamePattern); ok {
		result.name = name.Name
	} else if p.RefMut {
		fail(p.Span(), "give it a name, and take it apart in the body", "a &mut parameter needs a plain name")
	}
	return result
}

func (c *checker) function(fn *syntax.Func, t *typ) {
	f := &frame{name: fn.Name.Name, t: t, isItem: true, half: halfOf(fn)}
	c.body(fn, f, fn.Params, fn.Result, fn.Body, nil)
}

// expecting checks an expression that, if it is a closure, stands at the given site.
func (c *checker) expecting(x syntax.Expr, site closureSite) *typ {
	if closure, ok := x.(*syntax.Closure); ok && c.types[x] == nil {
		c.types[x] = c.closure(closure, site)
	}
	return c.expr(x)
}

func (c *checker) closure(x *syntax.Closure, site closureSite) *typ {
	s := &signature{result: c.annotation(x.Result)}
	for i, p := range x.Params {
		own := c.param(p, c.annotation(p.Type))
		if len(site.params) == len(x.Params) && p.Type == nil {
			c.unify(own.t, site.params[i].t)
			own.refMut = site.params[i].refMut && own.name != ""
		}
		s.params = append(s.params, own)
	}
	f := &frame{name: "closure", t: funcOf(s), mayChange: site.mayChange && !x.Move}
	c.body(x, f, x.Params, x.Result, x.Body, site.reference)
	if f.mayChange {
		c.afterwards(func() {
			if len(f.changes) > 0 && (f.returns.Source != nil || slices.ContainsFunc(s.params, func(p param) bool { return p.refMut })) {
				fail(cmp.Or(f.returns, x.Span()), "write it with if and else, or as a fn with &mut parameters",
					"a closure that assigns to %s can have no return and no &mut parameter", f.changes[0].name)
			}
		})
	}
	return f.t
}

func (c *checker) body(node syntax.Node, f *frame, params []*syntax.Param, result syntax.Type, body syntax.Expr, ref *reference) {
	f.outer, f.captured = c.frame, set[*variable]{}
	c.functions[node], c.frame = f, f
	diverged, jumps, mark := c.diverged, c.jumps, len(c.variables)
	c.diverged = false
	for i, p := range params {
		c.pattern(p.Pattern, f.t.sig.params[i].t, "parameter", ref)
		if f.t.sig.params[i].refMut {
			v := c.variables[len(c.variables)-1]
			v.mutable, v.refMut = true, true
		}
	}
	c.refuseDuplicates(mark)
	for _, p := range params {
		c.lengths(p.Type)
	}
	c.lengths(result)
	c.returned(body, c.expr(body))
	c.leaveScope(mark)
	c.frame, c.diverged, c.jumps = f.outer, diverged, jumps
}

// returned checks a value that the current function gives back.
func (c *checker) returned(x syntax.Expr, got *typ) {
	f := c.frame
	want := f.t.sig.result
	if c.unify(got, want) {
		return
	}
	if f.isItem && want.isUnit() {
		fail(lastOf(x).Span(), fmt.Sprintf("write its result type: fn %s(…) -> %s", f.name, got),
			"%s has no result type, but gives %s", f.name, got)
	}
	c.mismatch(x, got, want, fmt.Sprintf("%s must return %s, but this is %s", f.name, want, describe(got)))
}

func (c *checker) declare(v *variable) {
	c.serial++
	v.serial, v.frame = c.serial, c.frame
	c.scope[v.name] = append(c.scope[v.name], v)
	c.variables = append(c.variables, v)
}

func (c *checker) leaveScope(mark int) {
	for _, v := range c.variables[mark:] {
		c.scope[v.name] = c.scope[v.name][:len(c.scope[v.name])-1]
	}
	c.variables = c.variables[:mark]
}

func (c *checker) refuseDuplicates(mark int) {
	for _, v := range c.variables[mark:] {
		if same := c.scope[v.name]; len(same) > 1 && same[len(same)-2] == v {
			fail(same[len(same)-1].span, "rename one of them", "%s is named twice here", v.name)
		}
	}
}

func (c *checker) local(name string) *variable {
	if list := c.scope[name]; len(list) > 0 {
		return list[len(list)-1]
	}
	return nil
}

func (c *checker) lookup(name string) *definition {
	c.uses[name] = struct{}{}
	return c.world.names[name]
}

// resolve finds what a name means: a variable, a definition or a built-in. After
// a dot only a function will do, so `let len = a.len()` spoils no later b.len().
func (c *checker) resolve(x *syntax.Name, method bool) (*variable, *definition, *builtin) {
	if x.Qualifier == "" {
		for _, v := range slices.Backward(c.scope[x.Name]) {
			if !method || v.t.is(funcForm) {
				return v, nil, nil
			}
		}
		if def := c.lookup(x.Name); def != nil && (!method || def.isCallable()) {
			return nil, def, nil
		}
	}
	return nil, nil, c.builtinNamed(x)
}

// builtinNamed is the built-in that x would mean if the user had not defined its name.
func (c *checker) builtinNamed(x *syntax.Name) *builtin {
	b := builtins()[x.Name]
	switch {
	case b == nil, b.private && !c.world.isPrelude(), b.qualified && x.Qualifier == "":
		return nil
	case x.Qualifier != "" && x.Qualifier != "std" && !syntax.IsScalarType(x.Qualifier):
		return nil
	}
	return b
}

func (def *definition) isCallable() bool {
	return def.kind == FunctionKind || def.kind == GlobalKind && def.t.is(funcForm)
}

// name is the type of a name that is used as a value.
func (c *checker) name(x *syntax.Name, method bool) *typ {
	v, def, b := c.resolve(x, method)
	switch {
	case x.Qualifier != "" && b == nil:
		return c.associated(x)
	case def != nil && def.kind == StructKind, v == nil && def == nil && b == nil && (c.typeScope.params[x.Name] != nil || c.bareVariant(x) != nil):
		whole, made := c.constructed(x)
		return c.constructor(x, whole, made)
	case def != nil && (def.isGeneric() || def.kind == FunctionKind && len(x.TypeArgs) > 0):
		return c.use(x, c.applyAnew(def))
	case len(x.TypeArgs) > 0 && (v != nil || def != nil || b != nil):
		refuseTypeArgs(x)
	case v != nil:
		c.useLocal(x, v)
		return v.t
	case def != nil && halfOf(def.fn) != "":
		fail(x.Span(), "call the function that it is a rule for",
			"%s is a #[%s] half, so only another #[%[2]s] half can call it", x.Name, halfOf(def.fn))
	case def != nil:
		return c.definedType(def, x.Span())
	case b == nil:
		c.unknownName(x, method)
	}
	c.builtins[x] = b
	return c.builtinValue(b, x)
}

func (c *checker) useLocal(x *syntax.Name, v *variable) {
	c.locals[x] = v
	if v.faulty {
		panic(failure{errFollowsOn})
	}
	if v.closure != nil {
		c.afterwards(func() {
			if c.isChanging(v.closure) {
				fail(x.Span(), "call it here, or keep what it changes in a struct with a &mut self method",
					"%s assigns to %s, which it captures, so it can only be called, and only where that is in sight", v.name, c.functions[v.closure].changes[0].name)
			}
		})
	}
	c.capture(x, v)
}

func refuseTypeArgs(x *syntax.Name) {
	fail(x.TypeArgs[0].Span(), "remove it", "%s is not generic, so it takes no type", x.Name)
}

// capture notes that the closures between here and the owner of v use it.
func (c *checker) capture(x *syntax.Name, v *variable) {
	for f := c.frame; f != v.frame && v.item == nil; f = f.outer {
		if f.isItem {
			fail(x.Span(), fmt.Sprintf("pass it as a parameter, or make a closure: let %s = |…| …", f.name),
				"fn %s cannot see %s, a variable of the code around it", f.name, v.name)
		}
		if _, ok := f.captured[v]; !ok {
			f.captured[v] = struct{}{}
			f.captures = append(f.captures, v)
		}
	}
}

// definedType is the type of a function or global, under the present meaning of every name.
func (c *checker) definedType(def *definition, at ir.Span) *typ {
	switch def.kind {
	case StructKind:
		fail(at, "", "%s is a type, not a value", def.name)
	case FunctionKind:
		return c.appliedLike(def, nil, nil).t
	}
	return c.rebound(def.t, def.name, at, 0)
}

// visibleNames lists what a misspelt name may have meant, nearest first.
func (c *checker) visibleNames() []string {
	var names []string
	for _, v := range slices.Backward(c.variables) {
		names = append(names, v.name)
	}
	return slices.Concat(names, slices.DeleteFunc(slices.Sorted(maps.Keys(c.world.names)), func(name string) bool { return c.world.names[name].impl != nil }), Builtins())
}

// expect checks an expression that must have a given type.
func (c *checker) expect(x syntax.Expr, want *typ) { c.fit(x, c.expr(x), want) }

func (c *checker) fit(x syntax.Expr, got, want *typ) {
	if !c.unify(got, want) {
		c.mismatch(x, got, want, fmt.Sprintf("expected %s, but this is %s", describe(want), describe(got)))
	}
}

// integer checks an index, a bound or a count.
func (c *checker) integer(x syntax.Expr, what string) *typ {
	t := c.expr(x)
	if !c.narrow(t, integers) {
		c.mismatch(x, t, scalar(ir.I64), fmt.Sprintf("%s must be an integer, but this is %s", what, describe(t)))
	}
	return t
}
