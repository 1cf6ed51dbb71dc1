package lang

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// plainCall checks a call that is not of a method.
func (c *checker) plainCall(x *syntax.Call) *typ {
	callee := c.callee(x)
	if callee == nil {
		return c.builtinCall(x)
	}
	return c.callValue(x, callee)
}

// callValue checks a call of a function of some type.
func (c *checker) callValue(x *syntax.Call, callee *typ) *typ {
	refuseNamed(x.Named)
	c.types[x.Fun] = callee
	args := make([]param, len(x.Args))
	for i, arg := range x.Args {
		args[i] = c.argument(x, callee, i, arg)
	}
	c.refuseOverlap(x, args)

	result := c.fresh(anything)
	if u := callee.find(); u.isOpen() && u.callee != nil {
		// A derivative's own type may hang on those of its first arguments.
		for i, p := range u.callee.sig.params[:min(len(args), len(u.callee.sig.params))] {
			c.pass(x, i, args[i], p)
		}
	}
	c.constrain(guessLast, func() []*typ {
		if callee.isOpen() {
			return []*typ{callee}
		}
		c.fit(x, c.apply(x, callee.find(), args), result)
		return nil
	}, func() bool {
		if !c.unify(callee, funcOf(&signature{params: args, result: result})) {
			fail(x.Span(), "for recursion, write a fn", "%s cannot be passed to itself", brief(x.Fun))
		}
		return true
	})
	return result
}

// callee is the type of what a call calls, or nil for a built-in.
func (c *checker) callee(x *syntax.Call) *typ {
	name, ok := x.Fun.(*syntax.Name)
	if !ok {
		return c.expr(x.Fun)
	}
	switch v, def, b := c.resolve(name, x.Method); {
	case v == nil && def == nil && b == nil && name.Qualifier == "" && c.typeScope.params[name.Name] == nil && c.bareVariant(name) == nil:
		c.unknownFunction(x, name)
	case b != nil && b.constant == nil:
		c.builtins[name] = b
		return nil
	case def != nil && halfOf(def.fn) != "" && halfOf(def.fn) == c.frame.half:
		return c.definedType(def, name.Span())
	}
	return c.name(name, x.Method)
}

// argument checks argument i, and says whether it is passed as &mut.
func (c *checker) argument(x *syntax.Call, callee *typ, i int, arg syntax.Expr) param {
	var want param
	if f := callee.find(); f.form == funcForm && i < len(f.sig.params) {
		want = f.sig.params[i]
	}
	_, refMut := arg.(*syntax.RefMut)
	if name, ok := arg.(*syntax.Name); ok && want.refMut {
		c.expr(arg)
		refMut = c.locals[name] != nil && (c.locals[name].refMut || c.locals[name].reference != nil && !c.locals[name].reference.onRequest)
	}
	switch {
	case (refMut || want.refMut && x.Method && i == 0) && isTemporary(placeOf(arg)):
		c.types[arg] = c.expr(placeOf(arg))
	case refMut || want.refMut && x.Method && i == 0:
		c.types[arg] = c.place(placeOf(arg), nil)
	case want.t != nil && want.t.is(funcForm):
		return param{t: c.expecting(arg, closureSite{params: want.t.find().sig.params})}
	default:
		t := c.expr(arg)
		if want.t != nil && !want.t.settled && slices.ContainsFunc(x.Args[i+1:], isClosure) {
			c.unify(t, want.t) // so that the closure knows its types; a misfit is reported later
		}
		return param{t: t}
	}
	return param{t: c.types[arg], refMut: true}
}

// isTemporary reports whether x is a new value, so that a change to it would be seen by nobody.
func isTemporary(x syntax.Expr) bool {
	switch x.(type) {
	case *syntax.Call, *syntax.StructLit, *syntax.Closure:
		return true
	}
	return false
}

func (c *checker) apply(x *syntax.Call, f *typ, args []param) *typ {
	name := brief(x.Fun)
	if f.form != funcForm {
		fail(x.Fun.Span(), c.notCallableMend(x, f), "%s is %s, not a function", name, describe(f))
	}
	s := f.sig
	s.applied = true
	if len(args) != len(s.params) {
		help := "its parameters are " + (&signature{params: s.params, result: tupleOf()}).text(true)
		if len(args) == 1 && args[0].t.is(tupleForm) && len(args[0].t.find().parts) == len(s.params) {
			help = "pass the parts of the tuple one by one"
		}
		fail(x.Span(), help, "%s takes %s, but is given %d", name, count(len(s.params), "argument"), len(args))
	}
	for i, p := range s.params {
		c.pass(x, i, args[i], p)
	}
	return s.result
}

func (c *checker) pass(x *syntax.Call, i int, arg, p param) {
	at, name := x.Args[i], brief(x.Fun)
	which := fmt.Sprintf("argument %d", i+1)
	if p.name != "" {
		which = p.name
	}
	switch {
	case p.refMut && !arg.refMut:
		fail(at.Span(), "write &mut "+operand(at), "%s changes its %s in place, so it must be passed as &mut", name, which)
	case arg.refMut && !p.refMut:
		fail(at.Span(), "remove the &mut, or give the parameter the type &mut "+p.t.String(), "%s does not take its %s as &mut", name, which)
	case !c.unify(arg.t, p.t):
		message := fmt.Sprintf("%s needs %s for %s, but this is %s", name, describe(p.t), which, describe(arg.t))
		if p.inferred && p.name != "" && p.t.settled && !arg.t.isNumber() {
			fail(at.Span(), fmt.Sprintf("a closure's types are fixed where it is made; write them there: |%s: %s| …", p.name, arg.t), "%s", message)
		}
		if len(x.Args) == 1 && p.t.isNumber() && arg.t.rank() == 1 {
			fail(at.Span(), fmt.Sprintf("to apply it to each element, write map(%s, %s)", brief(at), name), "%s", message)
		}
		c.mismatch(at, arg.t, p.t, message)
	}
}

func (c *checker) notCallableMend(x *syntax.Call, t *typ) string {
	name, isName := x.Fun.(*syntax.Name)
	switch {
	case isName && builtins()[name.Name] != nil && builtins()[name.Name].constant == nil:
		return fmt.Sprintf("the variable hides the built-in: rename it, or write f64::%s(…)", name.Name)
	case t.form == arrayForm:
		return fmt.Sprintf("index an array with brackets: %s[%s]", receiverText(x.Fun), argumentText(x.Args))
	case t.isNumber() && len(x.Args) == 1:
		return fmt.Sprintf("to multiply, write %s * (%s)", operand(x.Fun), argumentText(x.Args))
	}
	return ""
}

func placeOf(arg syntax.Expr) syntax.Expr {
	if ref, ok := arg.(*syntax.RefMut); ok {
		return ref.X
	}
	return arg
}

// refuseOverlap rejects a &mut argument that is plainly part of another, or the other way round.
func (c *checker) refuseOverlap(x *syntax.Call, args []param) {
	for i, arg := range args {
		for j := 0; arg.refMut && j < len(args); j++ {
			changed, other := placeOf(x.Args[i]), placeOf(x.Args[j])
			if i != j && (i > 0 || !x.Method || args[j].refMut) && overlaps(changed, other, sameIndex) {
				fail(x.Args[max(i, j)].Span(), fmt.Sprintf("copy one first: let copy = %s;", brief(other)),
					"&mut %s overlaps the argument %s", brief(changed), brief(x.Args[j]))
			}
		}
	}
}

// overlaps reports whether one place lies within the other, if meet holds of each pair of their indices.
func overlaps(a, b syntax.Expr, meet func(i, j syntax.Expr) bool) bool {
	rootA, stepsA := rootOf(a)
	rootB, stepsB := rootOf(b)
	nameA, okA := rootA.(*syntax.Name)
	nameB, okB := rootB.(*syntax.Name)
	if !okA || !okB || nameA.Name != nameB.Name {
		return false
	}
	for k := range min(len(stepsA), len(stepsB)) {
		switch step := stepsA[k].(type) {
		case *syntax.Field:
			if other, ok := stepsB[k].(*syntax.Field); !ok || other.Name != step.Name {
				return false
			}
		case *syntax.Index:
			if other, ok := stepsB[k].(*syntax.Index); !ok || !meet(step.Index, other.Index) {
				return false
			}
		}
	}
	return true
}

func sameIndex(i, j syntax.Expr) bool {
	switch i.(type) {
	case *syntax.Int, *syntax.Name:
		return i.Span().Text() == j.Span().Text()
	}
	return false
}

// A use is a call of a built-in, or the built-in as a value, which has no expressions.
type use struct {
	name  string
	span  ir.Span
	args  []*typ
	exprs []syntax.Expr
	call  *syntax.Call
}

// expr is argument i, or nil if the built-in is used as a value.
func (u *use) expr(i int) syntax.Expr {
	if u.exprs == nil {
		return nil
	}
	return u.exprs[i]
}

func (u *use) at(i int) ir.Span {
	if u.exprs == nil {
		return u.span
	}
	return u.exprs[i].Span()
}

func (u *use) text(i int) string {
	if u.exprs == nil {
		return "x"
	}
	return brief(u.exprs[i])
}

func (c *checker) builtinCall(x *syntax.Call) *typ {
	name := x.Fun.(*syntax.Name)
	b := c.builtins[name]
	u := &use{name: name.Name, span: x.Span(), exprs: x.Args, call: x}
	if len(name.TypeArgs) > 0 && b.name != "pop" && b.name != "sum" {
		refuseTypeArgs(name)
	}
	if n := len(x.Args); n < b.least || n > b.most {
		fail(x.Span(), arityMend(b, x), "%s takes %s, but is given %d", builtinTitle(u.name), b.arityText(), n)
	}
	for i, arg := range x.Args {
		if s, ok := arg.(*syntax.String); ok && b.takesText {
			c.types[arg] = text(s.Value)
		} else if b.name == "push" && i == 0 && len(x.Args) == 2 {
			c.types[arg] = c.place(placeOf(arg), nil)
		} else {
			c.expecting(arg, c.siteIn(b, u))
		}
		u.args = append(u.args, c.types[arg])
	}
	c.options(b, u)
	result := b.check(c, u)
	if name.Qualifier == "f32" && b.elementwise {
		c.unify(u.args[0].core(), scalar(ir.F32)) // only decides a literal
	}
	if len(name.TypeArgs) > 0 && b.name == "sum" {
		c.fit(x, result, c.annotation(name.TypeArgs[0]))
	}
	c.types[name] = funcType(result, u.args...)
	return result
}

// siteIn is what the arguments so far say of a closure that follows them.
func (c *checker) siteIn(b *builtin, u *use) closureSite {
	if b.name == "map" && len(u.args) == 1 && u.args[0].is(arrayForm) {
		return closureSite{params: []param{{t: u.args[0].elem()}}}
	}
	return closureSite{}
}

// builtinValue is the type of a built-in that is not called on the spot.
func (c *checker) builtinValue(b *builtin, x *syntax.Name) *typ {
	if b.constant != nil {
		if k, ok := scalarKind(x.Qualifier); ok && (k.IsFloat() || b.qualified) {
			return scalar(k)
		}
		return c.fresh(floats)
	}
	if b.callOnly {
		fail(x.Span(), fmt.Sprintf("call it: %s(…)", x.Name), "%s can only be called, not used as a value", x.Name)
	}
	u := &use{name: x.Name, span: x.Span()}
	for range max(b.least, 1) {
		u.args = append(u.args, c.fresh(anything))
	}
	t := funcType(b.check(c, u), u.args...)
	for i, name := range b.params {
		t.sig.params[i].name = name
	}
	c.functions[x] = &frame{t: t}
	return t
}

// need checks argument i of a built-in against a type.
func (c *checker) need(u *use, i int, want *typ) {
	if got := u.args[i]; !c.unify(got, want) {
		if want.core().class() == numbers {
			want = floatsLike(want)
		}
		message := fmt.Sprintf("%s needs %s here, but this is %s", builtinTitle(u.name), describe(want), describe(got))
		if help := builtinMend(u, i); help != "" || u.expr(i) == nil {
			fail(u.at(i), help, "%s", message)
		}
		c.mismatch(u.expr(i), got, want, message)
	}
}
