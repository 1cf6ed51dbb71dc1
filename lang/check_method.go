package lang

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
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
func (c *checker) call(x *syntax.Call) *typ {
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
	own := slices.DeleteFunc(c.usersMethods(name.Name), func(def *definition) bool { return !def.fn.HasSelf() })
	_, isLiteral := x.Args[0].(*syntax.String)
	if !x.Method && (v != nil || def != nil || len(own) == 0 || isLiteral) {
		return c.functionCall(x, name)
	}
	if module, ok := x.Args[0].(*syntax.Name); ok && x.Method {
		c.refuseModule(module, x.Span(), name.Name, x)
	}
	if isLiteral && b != nil && b.takesText && def == nil {
		return c.plainCall(x)
	}
	receiver := c.expr(placeOf(x.Args[0]))
	hasDefault := v != nil || def != nil || b != nil || isStage(name.Name)
	if !receiver.isOpen() || v != nil || hasDefault && len(own) == 0 {
		return c.methodCall(x, name, receiver, own)
	}
	level := guessLast
	if hasDefault {
		level = guessLiterals
	}
	return c.postponed(x, level, receiver, func() *typ { return c.methodCall(x, name, receiver, own) })
}

// postponed checks the arguments of a call now, and the rest once something is known of t.
func (c *checker) postponed(x *syntax.Call, level int, t *typ, check func() *typ) *typ {
	for _, arg := range x.Args {
		c.expr(placeOf(arg))
	}
	for _, arg := range x.Named {
		c.expr(arg.Value)
	}
	result := c.fresh(anything)
	c.once(level, []*typ{t}, c.resumable(func() { c.fit(x, check(), result) }))
	return result
}

// resumable lets work run later as if it ran here. It sees no variables, so its names must have been resolved.
func (c *checker) resumable(work func()) func() {
	here, types := c.frame, c.typeScope
	loops := map[*frame][]*loopInfo{}
	for f := here; f != nil; f = f.outer {
		loops[f] = slices.Clone(f.loops)
	}
	exchangeLoops := func() {
		for f := range loops {
			f.loops, loops[f] = loops[f], f.loops
		}
	}
	return func() {
		defer func(f *frame, scope map[string][]*variable) { c.frame, c.scope = f, scope }(c.frame, c.scope)
		c.frame, c.scope = here, map[string][]*variable{}
		exchangeLoops()
		defer exchangeLoops()
		c.within(types, work)
	}
}

// functionCall checks f(x), or x.f() where that means the same.
func (c *checker) functionCall(x *syntax.Call, name *syntax.Name) *typ {
	if v, def, _ := c.resolve(name, true); v == nil && def == nil && adapterArity(name.Name) > 0 {
		return c.adapter(name.Name, x)
	}
	return c.plainCall(x)
}

func (c *checker) methodCall(x *syntax.Call, name *syntax.Name, receiver *typ, own []*definition) *typ {
	v, def, _ := c.resolve(name, x.Method)
	b := c.builtinNamed(name)
	isUsers, hasBuiltin := v != nil || def != nil, b != nil && b.constant == nil
	library := slices.DeleteFunc(c.fitting(standard().methods[name.Name], receiver), func(def *definition) bool {
		return !x.Method || !def.fn.HasSelf() || hasBuiltin && len(def.fn.Params) != len(x.Args)
	})
	hasOther := isUsers || hasBuiltin || len(library) > 0 || isStage(name.Name)
	own = slices.DeleteFunc(c.fitting(own, receiver), func(def *definition) bool {
		// In `impl Real for f64 { fn sin(self) -> f64 { self.sin() } }` the second sin is the built-in.
		return !receiver.isNamed() && (!x.Method || hasOther && (def == c.def || def.isBlanket() || receiver.isOpen()))
	})
	if isUsers && v == nil && (hasBuiltin || len(library) > 0 || isStage(name.Name)) && c.cannotMean(def, x) {
		isUsers = false
	}
	if name.Name == "sort" && c.statement != syntax.Expr(x) || receiver.isOpen() && (isUsers || hasBuiltin) {
		library = nil // as a value, a.sort() is sort(a)
	} else if (name.Name == "min" || name.Name == "max") && !c.isSequence(x.Args[0]) || name.Name == "flatten" && !c.isIterator(x.Args[0]) {
		library = nil // only on an iterator are these Rust's
	}
	switch {
	case len(own) > 0:
		return c.callChosen(x, name, receiver, own)
	case !x.Method:
		return c.functionCall(x, name)
	case isUsers && !c.isIterator(x.Args[0]):
		return c.plainCall(x)
	}
	if t := c.stage(x, name, receiver); t != nil {
		return t
	}
	switch {
	case len(library) > 0:
		return c.callChosen(x, name, receiver, library)
	case hasBuiltin:
		if c.builtins[name] = b; v != nil || def != nil {
			c.fixed[name] = struct{}{}
		}
		return c.builtinCall(x)
	case !isUsers:
		c.unknownMethod(x, name, receiver)
	}
	return c.plainCall(x)
}

// cannotMean reports whether x.f(…) is plainly not a call of the user's f: it has
// other arguments, or is the whole of f, as in fn tanh(x: f64) -> f64 { x.tanh() }.
func (c *checker) cannotMean(def *definition, x *syntax.Call) bool {
	return def.kind == FunctionKind && (len(def.fn.Params) != len(x.Args) || def == c.def && def.fn.Body.Result == syntax.Expr(x) && len(def.fn.Body.Stmts) == 0)
}

// callChosen calls the best of some methods. If there are several, the arguments choose.
func (c *checker) callChosen(x *syntax.Call, name *syntax.Name, self *typ, methods []*definition) *typ {
	if len(methods) > 1 && !slices.ContainsFunc(x.Args, isClosure) {
		args := mapped(x.Args, func(arg syntax.Expr) *typ { return c.expr(placeOf(arg)) })
		if fitting := c.fitting(methods, self, args...); len(fitting) > 0 {
			methods = fitting
		}
	}
	if name.Name == "default" && methods[0].isStandard() {
		c.afterwards(func() { c.refuseOwnDefault(name, self) })
	}
	return c.callValue(x, c.use(name, c.applyMethod(methods[0], self)))
}

// refuseOwnDefault allows the derived default, which is all zeros, only where no part has another.
func (c *checker) refuseOwnDefault(x *syntax.Name, t *typ) {
	if t = t.find(); t.form == arrayForm || t.isOption() {
		return
	}
	if t.form == enumForm || t.form == funcForm || len(c.fitting(c.usersMethods("default"), t)) > 0 {
		fail(x.Span(), "write it: impl Default for … { fn default() -> Self { … } }", "this default cannot be derived, since zeros will not do for %s", t)
	}
	for _, part := range t.parts {
		c.refuseOwnDefault(x, part)
	}
}

func isClosure(x syntax.Expr) bool {
	_, ok := x.(*syntax.Closure)
	return ok
}

// associatedCall checks Type::f(…).
func (c *checker) associatedCall(x *syntax.Call, name *syntax.Name) *typ {
	if _, _, b := c.resolve(name, false); b != nil || name.Qualifier == "std" {
		return c.plainCall(x)
	}
	if name.Qualifier == "Box" && name.Name == "new" && c.typeDefinition("Box") == nil {
		return c.callValue(x, c.use(name, c.applyAnew(standard().functions["identity"])))
	}
	owner := c.ownerOf(name)
	check := func() *typ {
		if methods := c.functionsOf(owner, name.Name); len(methods) > 0 && variantIndex(owner, name.Name) < 0 {
			return c.callChosen(x, name, owner, methods)
		}
		if b := builtins()[name.Name]; b != nil && !b.private && owner.isNumber() && b.constant == nil {
			c.builtins[name] = b
			return c.builtinCall(x)
		}
		return c.callValue(x, c.member(owner, name))
	}
	if owner.isOpen() {
		result := c.postponed(x, guessLast, owner, check)
		if name.Qualifier == "Default" {
			c.unify(result, owner)
		}
		return result
	}
	return check()
}

// associated is the type of Type::name.
func (c *checker) associated(x *syntax.Name) *typ {
	if x.Qualifier == "std" {
		def := standard().functions[x.Name]
		if def == nil {
			c.unknownName(x, false)
		}
		return c.use(x, c.applyAnew(def))
	}
	owner := c.ownerOf(x)
	if !owner.isOpen() {
		return c.member(owner, x)
	}
	result := c.fresh(anything)
	c.once(guessLast, []*typ{owner}, c.resumable(func() { c.fit(x, c.member(owner, x), result) }))
	return result
}

// ownerOf is the type before the :: of a name.
func (c *checker) ownerOf(x *syntax.Name) *typ {
	at := x.Span()
	if x.Qualifier == "Default" && c.typeDefinition("Default") == nil {
		return c.fresh(anything)
	}
	if x.Qualifier == "Vec" && c.typeDefinition("Vec") == nil {
		if len(x.OwnerArgs) == 1 {
			return arrayOf(c.annotation(x.OwnerArgs[0]))
		}
		return arrayOf(c.fresh(anything))
	}
	return c.annotation(syntax.At(at, &syntax.NamedType{Name: x.Qualifier, Args: x.OwnerArgs}))
}

func (c *checker) functionsOf(owner *typ, name string) []*definition {
	if own := c.fitting(c.usersMethods(name), owner); len(own) > 0 && (own[0] != c.def || owner.isNamed() || standard().methods[name] == nil) {
		return own
	}
	return c.fitting(standard().methods[name], owner)
}

// member is the type of a variant, function or constant of a type.
func (c *checker) member(owner *typ, x *syntax.Name) *typ {
	if k := variantIndex(owner, x.Name); k >= 0 {
		return c.constructor(x, owner, owner.find().parts[k])
	}
	if methods := c.functionsOf(owner, x.Name); len(methods) > 0 {
		return c.use(x, c.applyMethod(methods[0], owner))
	}
	b := builtins()[x.Name]
	if b == nil || b.private || !owner.isNumber() {
		c.unknownMember(x, owner)
	}
	c.builtins[x] = b
	if b.constant != nil && (owner.isFloat() || b.qualified) {
		return owner
	}
	return c.builtinValue(b, x)
}
