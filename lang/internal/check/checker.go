// Package check resolves the names of a function or an entry, infers its types, and
// records both in a [program.Unit]. The files named mends say how to put an error right.
package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A Checker checks one function or entry.
type Checker struct {
	typing.Solver
	*program.Unit
	job   *Job
	world *program.World
	Uses  lists.Set[string]

	// Generic is what Float and Number stand for, in the prelude.
	Generic    *typing.Type
	typeScope  typeScope
	namedTypes map[*program.Definition]*typing.Type // nil while its fields are being resolved
	def        *program.Definition                  // the function being checked, if any

	Frame     *program.Frame
	naming    string // what the let being checked calls its closure
	scope     map[string][]*program.Variable
	Variables []*program.Variable // those in scope, in the order declared
	serial    int
	diverged  bool             // the code being checked is never reached
	jumps     int              // how many break, continue and return have been seen
	blocks    int              // around the code being checked
	statement syntax.Expr      // the expression whose value is being discarded
	divisions []*syntax.Binary // of whole-number literals, in the statement being checked
	problems  []*ir.Error
	finally   []func() // checks that need every type
}

func NewChecker(j *Job, w *program.World) *Checker {
	return &Checker{
		job: j, world: w, Uses: lists.Set[string]{}, Frame: &program.Frame{}, scope: map[string][]*program.Variable{}, namedTypes: map[*program.Definition]*typing.Type{},
		Unit: &program.Unit{
			Types: map[syntax.Expr]*typing.Type{}, Locals: map[*syntax.Name]*program.Variable{}, Builtins: map[*syntax.Name]*program.Builtin{},
			Declared: map[*syntax.NamePattern]*program.Variable{}, Frames: map[syntax.Node]*program.Frame{},
			Loops: map[syntax.Expr]*program.LoopInfo{}, Targets: map[syntax.Expr]*program.LoopInfo{}, Diverging: lists.Set[syntax.Expr]{},
			Sequences: lists.Set[syntax.Expr]{}, Consumers: lists.Set[syntax.Expr]{}, Records: map[*syntax.StructLit]*syntax.Struct{},
			PartOperators: map[syntax.Node][]*program.Application{},
			Applications:  map[syntax.Node]*program.Application{}, Constructors: lists.Set[*syntax.Name]{}, Fixed: lists.Set[*syntax.Name]{},
			Meanings: map[*syntax.NamePattern]syntax.Pattern{}, WrittenThrough: lists.Set[*syntax.Name]{},
		},
	}
}

// finish decides what is still unknown, and runs the checks that waited for it.
func (c *Checker) finish() {
	c.StopIfFaulty()
	for c.GuessOnce() {
		c.job.Step()
	}
	for _, f := range c.Frames {
		if !f.Type.Sig.Applied {
			c.PreferFloats(typing.TupleOf(f.Type.Sig.Types()...))
		}
	}
	c.ApplyDefaults()
	for x, t := range c.Types {
		c.Types[x] = t.Settle()
	}
	for _, t := range c.Types {
		typing.Bounded(c.At, t)
	}
	for _, v := range c.Declared {
		v.Type = v.Type.Settle()
	}
	for _, f := range c.Frames {
		f.Type.Settle()
	}
	for _, a := range c.Applications {
		a.Settle()
	}
	for _, check := range c.finally {
		c.Attempt(check)
	}
	c.StopIfFaulty()
}

// Afterwards runs a check once every type is known.
func (c *Checker) Afterwards(check func()) { c.finally = append(c.finally, check) }

func (c *Checker) Warn(span ir.Span, help, format string, args ...any) {
	c.Warnings = append(c.Warnings, &ir.Error{Span: span, Message: fmt.Sprintf(format, args...), Help: help})
}

// Item checks a top-level function.
func (c *Checker) Item(fn *syntax.Func) {
	c.Wholly(func() { c.function(fn, c.ItemType(fn)) })
	if fn.Imported != nil {
		c.checkImported(fn, fn.Imported)
	}
}

func (c *Checker) ItemType(fn *syntax.Func) *typing.Type {
	s := &typing.Signature{Result: typing.TupleOf()}
	for _, p := range fn.Params {
		s.Params = append(s.Params, c.param(p, c.writtenType(p.Type)))
	}
	if fn.Result != nil {
		s.Result = c.writtenType(fn.Result)
	}
	return typing.FuncOf(s)
}

func (c *Checker) param(p *syntax.Param, t *typing.Type) typing.Param {
	result := typing.Param{Type: t, NoDiff: p.NoDiff, RefMut: p.RefMut, Written: p.Type, Inferred: p.Type == nil}
	if name, ok := p.Pattern.(*syntax.NamePattern); ok {
		result.Name = name.Name
	} else if p.RefMut {
		fault.At(p.Span(), "give it a name, and take it apart in the body", "a &mut parameter needs a plain name")
	}
	return result
}

func (c *Checker) function(fn *syntax.Func, t *typing.Type) {
	f := &program.Frame{Name: fn.Name.Name, Type: t, IsItem: true, Half: program.HalfOf(fn)}
	c.body(fn, f, fn.Params, fn.Result, fn.Body, nil)
}

// expecting checks an expression that, if it is a closure, stands at the given site.
func (c *Checker) expecting(x syntax.Expr, site closureSite) *typing.Type {
	if closure, ok := x.(*syntax.Closure); ok && c.Types[x] == nil {
		c.Types[x] = c.closure(closure, site)
	}
	return c.expr(x)
}

func (c *Checker) closure(x *syntax.Closure, site closureSite) *typing.Type {
	s := &typing.Signature{Result: c.Annotation(x.Result)}
	for i, p := range x.Params {
		own := c.param(p, c.Annotation(p.Type))
		if len(site.params) == len(x.Params) && p.Type == nil {
			c.Unify(own.Type, site.params[i].Type)
			own.RefMut = site.params[i].RefMut && own.Name != ""
		}
		s.Params = append(s.Params, own)
	}
	f := &program.Frame{Name: "closure", Type: typing.FuncOf(s), MayChange: site.mayChange && !x.Move}
	c.body(x, f, x.Params, x.Result, x.Body, site.reference)
	if f.MayChange {
		c.Afterwards(func() {
			if len(f.Changes) > 0 && (f.Returns.Source != nil || slices.ContainsFunc(s.Params, func(p typing.Param) bool { return p.RefMut })) {
				fault.At(cmp.Or(f.Returns, x.Span()), "write it with if and else, or as a fn with &mut parameters",
					"a closure that assigns to %s can have no return and no &mut parameter", f.Changes[0].Name)
			}
		})
	}
	return f.Type
}

func (c *Checker) body(node syntax.Node, f *program.Frame, params []*syntax.Param, result syntax.Type, body syntax.Expr, ref *program.Reference) {
	f.Outer, f.Captured = c.Frame, lists.Set[*program.Variable]{}
	c.Frames[node], c.Frame = f, f
	diverged, jumps, mark := c.diverged, c.jumps, len(c.Variables)
	c.diverged = false
	for i, p := range params {
		c.pattern(p.Pattern, f.Type.Sig.Params[i].Type, "parameter", ref)
		if f.Type.Sig.Params[i].RefMut {
			v := c.Variables[len(c.Variables)-1]
			v.Mutable, v.RefMut = true, true
		}
	}
	c.refuseDuplicates(mark)
	for _, p := range params {
		c.lengths(p.Type)
	}
	c.lengths(result)
	c.returned(body, c.expr(body))
	c.leaveScope(mark)
	c.Frame, c.diverged, c.jumps = f.Outer, diverged, jumps
}

// returned checks a value that the current function gives back.
func (c *Checker) returned(x syntax.Expr, got *typing.Type) {
	f := c.Frame
	want := f.Type.Sig.Result
	if c.Unify(got, want) {
		return
	}
	if f.IsItem && want.IsUnit() {
		fault.At(LastOf(x).Span(), fmt.Sprintf("write its result type: fn %s(…) -> %s", f.Name, got),
			"%s has no result type, but gives %s", f.Name, got)
	}
	c.mismatch(x, got, want, fmt.Sprintf("%s must return %s, but this is %s", f.Name, want, Describe(got)))
}

func (c *Checker) declare(v *program.Variable) {
	c.serial++
	v.Serial, v.Frame = c.serial, c.Frame
	c.scope[v.Name] = append(c.scope[v.Name], v)
	c.Variables = append(c.Variables, v)
}

func (c *Checker) leaveScope(mark int) {
	for _, v := range c.Variables[mark:] {
		c.scope[v.Name] = c.scope[v.Name][:len(c.scope[v.Name])-1]
	}
	c.Variables = c.Variables[:mark]
}

func (c *Checker) refuseDuplicates(mark int) {
	for _, v := range c.Variables[mark:] {
		if same := c.scope[v.Name]; len(same) > 1 && same[len(same)-2] == v {
			fault.At(same[len(same)-1].Span, "rename one of them", "%s is named twice here", v.Name)
		}
	}
}

// Local is the variable that a name means here, or nil.
func (c *Checker) Local(name string) *program.Variable {
	if list := c.scope[name]; len(list) > 0 {
		return list[len(list)-1]
	}
	return nil
}

// Lookup is the definition of a name, or nil. The code being checked then depends on that name.
func (c *Checker) Lookup(name string) *program.Definition {
	c.Uses[name] = struct{}{}
	return c.world.Names[name]
}

// resolve finds what a name means: a variable, a definition or a built-in. After
// a dot only a function will do, so `let len = a.len()` spoils no later b.len().
func (c *Checker) resolve(x *syntax.Name, method bool) (*program.Variable, *program.Definition, *program.Builtin) {
	if x.Qualifier == "" {
		for _, v := range slices.Backward(c.scope[x.Name]) {
			if !method || v.Type.Is(typing.FuncForm) {
				return v, nil, nil
			}
		}
		if def := c.Lookup(x.Name); def != nil && (!method || def.IsCallable()) {
			return nil, def, nil
		}
	}
	return nil, nil, c.builtinNamed(x)
}

// builtinNamed is the built-in that x would mean if the user had not defined its name.
func (c *Checker) builtinNamed(x *syntax.Name) *program.Builtin {
	b := c.job.builtins.Named(x.Name)
	switch {
	case b == nil, b.Private && !c.world.IsPrelude(), b.Qualified && x.Qualifier == "":
		return nil
	case x.Qualifier != "" && x.Qualifier != "std" && !syntax.IsScalarType(x.Qualifier):
		return nil
	}
	return b
}

// name is the type of a name that is used as a value.
func (c *Checker) name(x *syntax.Name, method bool) *typing.Type {
	v, def, b := c.resolve(x, method)
	switch {
	case x.Qualifier != "" && b == nil:
		return c.associated(x)
	case def != nil && def.Kind == program.TypeKind, v == nil && def == nil && b == nil && (c.typeScope.params[x.Name] != nil || c.bareVariant(x) != nil):
		whole, made := c.constructed(x)
		return c.constructor(x, whole, made)
	case def != nil && (def.IsGeneric() || def.Kind == program.FunctionKind && len(x.TypeArgs) > 0):
		return c.useApplication(x, c.applyAnew(def))
	case len(x.TypeArgs) > 0 && (v != nil || def != nil || b != nil):
		refuseTypeArgs(x)
	case v != nil:
		c.useLocal(x, v)
		return v.Type
	case def != nil && program.HalfOf(def.Func) != "":
		fault.At(x.Span(), "call the function that it is a rule for",
			"%s is a #[%s] half, so only another #[%[2]s] half can call it", x.Name, program.HalfOf(def.Func))
	case def != nil:
		return c.DefinedType(def, x.Span())
	case b == nil:
		c.unknownName(x, method)
	}
	c.Builtins[x] = b
	return c.builtinValue(b, x)
}

func (c *Checker) useLocal(x *syntax.Name, v *program.Variable) {
	c.Locals[x] = v
	if v.Faulty {
		fault.Abort(errFollowsOn)
	}
	if v.Closure != nil {
		c.Afterwards(func() {
			if c.IsChanging(v.Closure) {
				fault.At(x.Span(), "call it here, or keep what it changes in a struct with a &mut self method",
					"%s assigns to %s, which it captures, so it can only be called, and only where that is in sight", v.Name, c.Frames[v.Closure].Changes[0].Name)
			}
		})
	}
	c.capture(x, v)
}

func refuseTypeArgs(x *syntax.Name) {
	fault.At(x.TypeArgs[0].Span(), "remove it", "%s is not generic, so it takes no type", x.Name)
}

// capture notes that the closures between here and the owner of v use it.
func (c *Checker) capture(x *syntax.Name, v *program.Variable) {
	for f := c.Frame; f != v.Frame && v.Item == nil; f = f.Outer {
		if f.IsItem {
			fault.At(x.Span(), fmt.Sprintf("pass it as a parameter, or make a closure: let %s = |…| …", f.Name),
				"fn %s cannot see %s, a variable of the code around it", f.Name, v.Name)
		}
		if _, ok := f.Captured[v]; !ok {
			f.Captured[v] = struct{}{}
			f.Captures = append(f.Captures, v)
		}
	}
}

// DefinedType is the type of a function or global, under the present meaning of every name.
func (c *Checker) DefinedType(def *program.Definition, at ir.Span) *typing.Type {
	switch def.Kind {
	case program.TypeKind:
		fault.At(at, "", "%s is a type, not a value", def.Name)
	case program.FunctionKind:
		return c.AppliedLike(def, nil, nil).Type
	}
	return c.rebound(def.Type, def.Name, at, 0)
}

// visibleNames lists what a misspelt name may have meant, nearest first.
func (c *Checker) visibleNames() []string {
	var names []string
	for _, v := range slices.Backward(c.Variables) {
		names = append(names, v.Name)
	}
	return slices.Concat(names, slices.DeleteFunc(slices.Sorted(maps.Keys(c.world.Names)), func(name string) bool { return c.world.Names[name].Impl != nil }), c.job.builtins.Names())
}

// expect checks an expression that must have a given type.
func (c *Checker) expect(x syntax.Expr, want *typing.Type) { c.fit(x, c.expr(x), want) }

func (c *Checker) fit(x syntax.Expr, got, want *typing.Type) {
	if !c.Unify(got, want) {
		c.mismatch(x, got, want, fmt.Sprintf("expected %s, but this is %s", Describe(want), Describe(got)))
	}
}

// integer checks an index, a bound or a count.
func (c *Checker) integer(x syntax.Expr, what string) *typing.Type {
	t := c.expr(x)
	if !c.Narrow(t, typing.Integers) {
		c.mismatch(x, t, typing.ScalarOf(ir.I64), fmt.Sprintf("%s must be an integer, but this is %s", what, Describe(t)))
	}
	return t
}
