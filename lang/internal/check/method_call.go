package check

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// call checks a call of any kind. What x.f(a) means depends on the type of x:
//
//	a method that the user gave that type
//	an adapter or consumer, if x is an iterator
//	the function f(x, a), if the user has defined one
//	a method of the library
//	the built-in f(x, a)
//
// The first of these also serves f(x, a) for a struct or enum, if f is not the user's.
func (c *Checker) call(x *syntax.Call) *typing.Type {
	name, ok := x.Fun.(*syntax.Name)
	switch {
	case ok && c.changingClosureNamed(name, x.Method) != nil:
		return c.callChangingClosure(x, name)
	case !ok || len(x.Args) == 0 && name.Qualifier == "":
		return c.plainCall(x)
	case name.Qualifier != "":
		return c.associatedCall(x, name)
	}
	v, def, b := c.resolve(name, x.Method)
	own := slices.DeleteFunc(c.usersMethods(name.Name), func(def *program.Definition) bool { return !def.Func.HasSelf() })
	_, isLiteral := x.Args[0].(*syntax.String)
	if !x.Method && (v != nil || def != nil || len(own) == 0 || isLiteral) {
		return c.functionCall(x, name)
	}
	if module, ok := x.Args[0].(*syntax.Name); ok && x.Method {
		c.refuseModule(module, x.Span(), name.Name, x)
	}
	if isLiteral && b != nil && b.TakesText && def == nil {
		return c.plainCall(x)
	}
	receiver := c.expr(PlaceOf(x.Args[0]))
	hasDefault := v != nil || def != nil || b != nil || isStage(name.Name)
	if !receiver.IsOpen() || v != nil || hasDefault && len(own) == 0 {
		return c.methodCall(x, name, receiver, own)
	}
	level := typing.GuessLast
	if hasDefault {
		level = typing.GuessLiterals
	}
	return c.postponed(x, level, receiver, func() *typing.Type { return c.methodCall(x, name, receiver, own) })
}

// postponed checks the arguments of a call now, and the rest once something is known of t.
func (c *Checker) postponed(x *syntax.Call, level int, t *typing.Type, check func() *typing.Type) *typing.Type {
	for _, arg := range x.Args {
		c.expr(PlaceOf(arg))
	}
	for _, arg := range x.Named {
		c.expr(arg.Value)
	}
	result := c.Fresh(typing.Anything)
	c.Once(level, []*typing.Type{t}, c.resumable(func() { c.fit(x, check(), result) }))
	return result
}

// resumable lets work run later as if it ran here. It sees no variables, so its names must have been resolved.
func (c *Checker) resumable(work func()) func() {
	here, types := c.Frame, c.typeScope
	loops := map[*program.Frame][]*program.LoopInfo{}
	for f := here; f != nil; f = f.Outer {
		loops[f] = slices.Clone(f.Loops)
	}
	exchangeLoops := func() {
		for f := range loops {
			f.Loops, loops[f] = loops[f], f.Loops
		}
	}
	return func() {
		defer func(f *program.Frame, scope map[string][]*program.Variable) { c.Frame, c.scope = f, scope }(c.Frame, c.scope)
		c.Frame, c.scope = here, map[string][]*program.Variable{}
		exchangeLoops()
		defer exchangeLoops()
		c.within(types, work)
	}
}

// functionCall checks f(x), or x.f() where that means the same.
func (c *Checker) functionCall(x *syntax.Call, name *syntax.Name) *typing.Type {
	if v, def, _ := c.resolve(name, true); v == nil && def == nil && program.AdapterArity(name.Name) > 0 {
		return c.adapter(name.Name, x)
	} else if v == nil && def == nil && c.Local(name.Name) == nil && c.Lookup(name.Name) == nil && c.sumsWithImpl(x, name) {
		c.Consumers[x] = struct{}{}
		return c.reduction(x, c.sequence(x.Args[0]))
	}
	return c.plainCall(x)
}

// sumsWithImpl reports whether x is sum(a), for elements that have a + of their own.
func (c *Checker) sumsWithImpl(x *syntax.Call, name *syntax.Name) bool {
	if name.Name != "sum" || len(x.Args) != 1 || len(x.Named) > 0 {
		return false
	}
	t := c.expr(x.Args[0])
	return t.Rank() == 1 && c.OwnsOperator(t, syntax.Add)
}

// isMutable reports whether x, which has been checked, is a place that may be changed.
func (c *Checker) isMutable(x syntax.Expr) bool {
	root, ok := writtenRoot(x).(*syntax.Name)
	if !ok {
		return false
	} else if v := c.Locals[root]; v != nil {
		return v.Mutable || v.Reference != nil && !v.Reference.OnRequest
	}
	def := c.Lookup(root.Name)
	return def != nil && def.Mutable && c.reachesEntry()
}

// conversion checks x.into(), which is T::from(x) for the T that is wanted.
func (c *Checker) conversion(x *syntax.Call, name *syntax.Name, receiver *typing.Type, library []*program.Definition) *typing.Type {
	result := c.Fresh(typing.Anything)
	c.Once(typing.GuessLast, []*typing.Type{result}, c.resumable(func() {
		if own := c.fitting(c.usersMethods("from"), result, receiver); len(own) > 0 && !result.IsOpen() {
			c.fit(x, c.callChosen(x, name, result, own), result)
		} else if len(library) > 0 {
			c.fit(x, c.callChosen(x, name, receiver, library), result)
		} else {
			c.unknownMethod(x, name, receiver)
		}
	}))
	return result
}

func (c *Checker) methodCall(x *syntax.Call, name *syntax.Name, receiver *typing.Type, own []*program.Definition) *typing.Type {
	v, def, _ := c.resolve(name, x.Method)
	b := c.builtinNamed(name)
	isUsers, hasBuiltin := v != nil || def != nil, b != nil && b.Constant == nil
	library := slices.DeleteFunc(c.fitting(program.Standard().Methods[name.Name], receiver), func(def *program.Definition) bool {
		return !x.Method || !def.Func.HasSelf() || hasBuiltin && len(def.Func.Params) != len(x.Args)
	})
	hasOther := isUsers || hasBuiltin || len(library) > 0 || isStage(name.Name)
	own = slices.DeleteFunc(c.fitting(own, receiver), func(def *program.Definition) bool {
		// In `impl Real for f64 { fn sin(self) -> f64 { self.sin() } }` the second sin is the built-in.
		return !receiver.IsNamed() && (!x.Method || hasOther && (def == c.def || def.IsBlanket() || receiver.IsOpen()))
	})
	if isUsers && v == nil && (hasBuiltin || len(library) > 0 || isStage(name.Name)) && c.cannotMean(def, x) {
		isUsers = false
	}
	if name.Name == "sort" && c.statement != syntax.Expr(x) && !c.isMutable(x.Args[0]) || receiver.IsOpen() && (isUsers || hasBuiltin) {
		library = nil // where a cannot be changed, a.sort() is sort(a)
	} else if (name.Name == "min" || name.Name == "max") && !c.IsSequence(x.Args[0]) || name.Name == "flatten" && !c.IsIterator(x.Args[0]) {
		library = nil // only on an iterator are these Rust's
	}
	switch {
	case len(own) > 0:
		return c.callChosen(x, name, receiver, own)
	case !x.Method:
		return c.functionCall(x, name)
	case isUsers && !c.IsIterator(x.Args[0]):
		return c.plainCall(x)
	}
	if t := c.stage(x, name, receiver); t != nil {
		return t
	}
	switch {
	case name.Name == "into" && len(x.Args) == 1:
		return c.conversion(x, name, receiver, library)
	case c.sumsWithImpl(x, name):
		return c.functionCall(x, name)
	case len(library) > 0:
		return c.callChosen(x, name, receiver, library)
	case hasBuiltin:
		if c.Builtins[name] = b; v != nil || def != nil {
			c.Fixed[name] = struct{}{}
		}
		return c.builtinCall(x)
	case !isUsers:
		c.unknownMethod(x, name, receiver)
	}
	return c.plainCall(x)
}

// cannotMean reports whether x.f(…) is plainly not a call of the user's f: it has
// other arguments, or is the whole of f, as in fn tanh(x: f64) -> f64 { x.tanh() }.
func (c *Checker) cannotMean(def *program.Definition, x *syntax.Call) bool {
	return def.Kind == program.FunctionKind && (len(def.Func.Params) != len(x.Args) || def == c.def && def.Func.Body.Result == syntax.Expr(x) && len(def.Func.Body.Stmts) == 0)
}

// callChosen calls the best of some methods. If there are several, the arguments choose.
func (c *Checker) callChosen(x *syntax.Call, name *syntax.Name, self *typing.Type, methods []*program.Definition) *typing.Type {
	if len(methods) > 1 && !slices.ContainsFunc(x.Args, isClosure) {
		args := lists.Map(x.Args, func(arg syntax.Expr) *typing.Type { return c.expr(PlaceOf(arg)) })
		if fitting := c.fitting(methods, self, args...); len(fitting) > 0 {
			methods = fitting
		}
	}
	if name.Name == "default" && methods[0].IsStandard() {
		c.Afterwards(func() { c.refuseOwnDefault(name, self) })
	}
	return c.callValue(x, c.useApplication(name, c.applyMethod(methods[0], self)))
}

// refuseOwnDefault allows the derived default, which is all zeros, only where no part has another.
func (c *Checker) refuseOwnDefault(x *syntax.Name, t *typing.Type) {
	if t = t.Find(); t.Form == typing.ArrayForm || t.IsOption() {
		return
	}
	if t.Form == typing.EnumForm || t.Form == typing.FuncForm || len(c.fitting(c.usersMethods("default"), t)) > 0 {
		fault.At(x.Span(), "write it: impl Default for … { fn default() -> Self { … } }", "this default cannot be derived, since zeros will not do for %s", t)
	}
	for _, part := range t.Parts {
		c.refuseOwnDefault(x, part)
	}
}

func isClosure(x syntax.Expr) bool {
	_, ok := x.(*syntax.Closure)
	return ok
}

// associatedCall checks Type::f(…).
func (c *Checker) associatedCall(x *syntax.Call, name *syntax.Name) *typing.Type {
	if _, _, b := c.resolve(name, false); b != nil || name.Qualifier == "std" {
		return c.plainCall(x)
	}
	if name.Qualifier == "Box" && name.Name == "new" && c.TypeDefinition("Box") == nil {
		return c.callValue(x, c.useApplication(name, c.applyAnew(program.Standard().Functions["identity"])))
	}
	owner := c.OwnerOf(name)
	check := func() *typing.Type {
		if methods := c.functionsOf(owner, name.Name); len(methods) > 0 && typing.VariantIndex(owner, name.Name) < 0 {
			return c.callChosen(x, name, owner, methods)
		}
		if b := c.job.builtins.Named(name.Name); b != nil && !b.Private && owner.IsNumber() && b.Constant == nil {
			c.Builtins[name] = b
			return c.builtinCall(x)
		}
		return c.callValue(x, c.member(owner, name))
	}
	if owner.IsOpen() {
		result := c.postponed(x, typing.GuessLast, owner, check)
		if name.Qualifier == "Default" {
			c.Unify(result, owner)
		}
		return result
	}
	return check()
}

// associated is the type of Type::name.
func (c *Checker) associated(x *syntax.Name) *typing.Type {
	if x.Qualifier == "std" {
		def := program.Standard().Functions[x.Name]
		if def == nil {
			c.unknownName(x, false)
		}
		return c.useApplication(x, c.applyAnew(def))
	}
	owner := c.OwnerOf(x)
	if !owner.IsOpen() {
		return c.member(owner, x)
	}
	result := c.Fresh(typing.Anything)
	c.Once(typing.GuessLast, []*typing.Type{owner}, c.resumable(func() { c.fit(x, c.member(owner, x), result) }))
	return result
}

// OwnerOf is the type before the :: of a name.
func (c *Checker) OwnerOf(x *syntax.Name) *typing.Type {
	at := x.Span()
	if x.Qualifier == "Default" && c.TypeDefinition("Default") == nil {
		return c.Fresh(typing.Anything)
	}
	if x.Qualifier == "Vec" && c.TypeDefinition("Vec") == nil {
		if len(x.OwnerArgs) == 1 {
			return typing.ArrayOf(c.Annotation(x.OwnerArgs[0]))
		}
		return typing.ArrayOf(c.Fresh(typing.Anything))
	}
	return c.Annotation(syntax.At(at, &syntax.NamedType{Name: x.Qualifier, Args: x.OwnerArgs}))
}

func (c *Checker) functionsOf(owner *typing.Type, name string) []*program.Definition {
	if own := c.fitting(c.usersMethods(name), owner); len(own) > 0 && (own[0] != c.def || owner.IsNamed() || program.Standard().Methods[name] == nil) {
		return own
	}
	return c.fitting(program.Standard().Methods[name], owner)
}

// member is the type of a variant, function or constant of a type.
func (c *Checker) member(owner *typing.Type, x *syntax.Name) *typing.Type {
	if k := typing.VariantIndex(owner, x.Name); k >= 0 {
		return c.constructor(x, owner, owner.Find().Parts[k])
	}
	if methods := c.functionsOf(owner, x.Name); len(methods) > 0 {
		return c.useApplication(x, c.applyMethod(methods[0], owner))
	}
	b := c.job.builtins.Named(x.Name)
	if b == nil || b.Private || !owner.IsNumber() {
		c.unknownMember(x, owner)
	}
	c.Builtins[x] = b
	if b.Constant != nil && (owner.IsFloat() || b.Qualified) {
		return owner
	}
	return c.builtinValue(b, x)
}
