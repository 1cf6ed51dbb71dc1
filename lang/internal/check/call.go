package check

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// Whole is the call, or nil if the built-in is used as a value.
func (u *Use) Whole() syntax.Expr {
	if u.Call == nil {
		return nil
	}
	return u.Call
}

// plainCall checks a call that is not of a method.
func (c *Checker) plainCall(x *syntax.Call) *typing.Type {
	callee := c.callee(x)
	if callee == nil {
		return c.builtinCall(x)
	}
	return c.callValue(x, callee)
}

// callValue checks a call of a function of some type.
func (c *Checker) callValue(x *syntax.Call, callee *typing.Type) *typing.Type {
	refuseNamed(x.Named)
	c.Types[x.Fun] = callee
	args := make([]typing.Param, len(x.Args))
	for i, arg := range x.Args {
		args[i] = c.argument(x, callee, i, arg)
	}
	c.refuseOverlap(x, args)

	result := c.Fresh(typing.Anything)
	if u := callee.Find(); u.IsOpen() && u.Callee != nil {
		// A derivative's own type may hang on those of its first arguments.
		for i, p := range u.Callee.Sig.Params[:min(len(args), len(u.Callee.Sig.Params))] {
			c.pass(x, i, args[i], p)
		}
	}
	c.Constrain(typing.GuessLast, func() []*typing.Type {
		if callee.IsOpen() {
			return []*typing.Type{callee}
		}
		c.fit(x, c.apply(x, callee.Find(), args), result)
		return nil
	}, func() bool {
		if !c.Unify(callee, typing.FuncOf(&typing.Signature{Params: args, Result: result})) {
			fault.At(x.Span(), "for recursion, write a fn", "%s cannot be passed to itself", fault.Brief(x.Fun))
		}
		return true
	})
	return result
}

// callee is the type of what a call calls, or nil for a built-in.
func (c *Checker) callee(x *syntax.Call) *typing.Type {
	name, ok := x.Fun.(*syntax.Name)
	if !ok {
		return c.expr(x.Fun)
	}
	switch v, def, b := c.resolve(name, x.Method); {
	case v == nil && def == nil && b == nil && name.Qualifier == "" && c.typeScope.params[name.Name] == nil && c.bareVariant(name) == nil:
		c.unknownFunction(x, name)
	case b != nil && b.Constant == nil:
		c.Builtins[name] = b
		return nil
	case def != nil && program.HalfOf(def.Func) != "" && program.HalfOf(def.Func) == c.Frame.Half:
		return c.DefinedType(def, name.Span())
	}
	return c.name(name, x.Method)
}

// argument checks argument i, and says whether it is passed as &mut.
func (c *Checker) argument(x *syntax.Call, callee *typing.Type, i int, arg syntax.Expr) typing.Param {
	var want typing.Param
	if f := callee.Find(); f.Form == typing.FuncForm && i < len(f.Sig.Params) {
		want = f.Sig.Params[i]
	}
	_, refMut := arg.(*syntax.RefMut)
	if name, ok := arg.(*syntax.Name); ok && want.RefMut {
		c.expr(arg)
		refMut = c.Locals[name] != nil && (c.Locals[name].RefMut || c.Locals[name].Reference != nil && !c.Locals[name].Reference.OnRequest)
	}
	switch {
	case (refMut || want.RefMut && x.Method && i == 0) && IsTemporary(PlaceOf(arg)):
		c.Types[arg] = c.expr(PlaceOf(arg))
	case refMut || want.RefMut && x.Method && i == 0:
		c.Types[arg] = c.place(PlaceOf(arg), nil)
	case want.Type != nil && want.Type.Is(typing.FuncForm):
		return typing.Param{Type: c.expecting(arg, closureSite{params: want.Type.Find().Sig.Params})}
	default:
		t := c.expr(arg)
		if want.Type != nil && !want.Type.Settled && slices.ContainsFunc(x.Args[i+1:], isClosure) {
			c.Unify(t, want.Type) // so that the closure knows its types; a misfit is reported later
		}
		return typing.Param{Type: t}
	}
	return typing.Param{Type: c.Types[arg], RefMut: true}
}

// IsTemporary reports whether x is a new value, so that a change to it would be seen by nobody.
func IsTemporary(x syntax.Expr) bool {
	switch x.(type) {
	case *syntax.Call, *syntax.StructLit, *syntax.Closure:
		return true
	}
	return false
}

func (c *Checker) apply(x *syntax.Call, f *typing.Type, args []typing.Param) *typing.Type {
	name := fault.Brief(x.Fun)
	if f.Form != typing.FuncForm {
		fault.At(x.Fun.Span(), c.notCallableMend(x, f), "%s is %s, not a function", name, Describe(f))
	}
	s := f.Sig
	s.Applied = true
	if len(args) != len(s.Params) {
		help := "its parameters are " + (&typing.Signature{Params: s.Params, Result: typing.TupleOf()}).Text(true)
		if len(args) == 1 && args[0].Type.Is(typing.TupleForm) && len(args[0].Type.Find().Parts) == len(s.Params) {
			help = "pass the parts of the tuple one by one"
		}
		fault.At(x.Span(), help, "%s takes %s, but is given %d", name, fault.Count(len(s.Params), "argument"), len(args))
	}
	for i, p := range s.Params {
		c.pass(x, i, args[i], p)
	}
	return s.Result
}

func (c *Checker) pass(x *syntax.Call, i int, arg, p typing.Param) {
	at, name := x.Args[i], fault.Brief(x.Fun)
	which := fmt.Sprintf("argument %d", i+1)
	if p.Name != "" {
		which = p.Name
	}
	switch {
	case p.RefMut && !arg.RefMut:
		fault.At(at.Span(), "write &mut "+Operand(at), "%s changes its %s in place, so it must be passed as &mut", name, which)
	case arg.RefMut && !p.RefMut:
		fault.At(at.Span(), "remove the &mut, or give the parameter the type &mut "+p.Type.String(), "%s does not take its %s as &mut", name, which)
	case !c.Unify(arg.Type, p.Type):
		message := fmt.Sprintf("%s needs %s for %s, but this is %s", name, Describe(p.Type), which, Describe(arg.Type))
		if p.Inferred && p.Name != "" && p.Type.Settled && !arg.Type.IsNumber() {
			fault.At(at.Span(), fmt.Sprintf("a closure's types are fixed where it is made; write them there: |%s: %s| …", p.Name, arg.Type), "%s", message)
		}
		if len(x.Args) == 1 && p.Type.IsNumber() && arg.Type.Rank() == 1 {
			fault.At(at.Span(), fmt.Sprintf("to apply it to each element, write map(%s, %s)", fault.Brief(at), name), "%s", message)
		}
		c.mismatch(at, arg.Type, p.Type, message)
	}
}

func (c *Checker) notCallableMend(x *syntax.Call, t *typing.Type) string {
	name, isName := x.Fun.(*syntax.Name)
	switch {
	case isName && c.job.builtins.Named(name.Name) != nil && c.job.builtins.Named(name.Name).Constant == nil:
		return fmt.Sprintf("the variable hides the built-in: rename it, or write f64::%s(…)", name.Name)
	case t.Form == typing.ArrayForm:
		return fmt.Sprintf("index an array with brackets: %s[%s]", receiverText(x.Fun), ArgumentText(x.Args))
	case t.IsNumber() && len(x.Args) == 1:
		return fmt.Sprintf("to multiply, write %s * (%s)", Operand(x.Fun), ArgumentText(x.Args))
	}
	return ""
}

// PlaceOf is an argument without its &mut.
func PlaceOf(arg syntax.Expr) syntax.Expr {
	if ref, ok := arg.(*syntax.RefMut); ok {
		return ref.X
	}
	return arg
}

// refuseOverlap rejects a &mut argument that is plainly part of another, or the other way round.
func (c *Checker) refuseOverlap(x *syntax.Call, args []typing.Param) {
	for i, arg := range args {
		for j := 0; arg.RefMut && j < len(args); j++ {
			changed, other := PlaceOf(x.Args[i]), PlaceOf(x.Args[j])
			if i != j && (i > 0 || !x.Method || args[j].RefMut) && overlaps(changed, other, sameIndex) {
				fault.At(x.Args[max(i, j)].Span(), fmt.Sprintf("copy one first: let copy = %s;", fault.Brief(other)),
					"&mut %s overlaps the argument %s", fault.Brief(changed), fault.Brief(x.Args[j]))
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

// A Use is a call of a built-in, or the built-in as a value, which has no expressions.
type Use struct {
	Name  string
	Span  ir.Span
	Args  []*typing.Type
	Exprs []syntax.Expr
	Call  *syntax.Call
}

// Expr is argument i, or nil if the built-in is used as a value.
func (u *Use) Expr(i int) syntax.Expr {
	if u.Exprs == nil {
		return nil
	}
	return u.Exprs[i]
}

func (u *Use) At(i int) ir.Span {
	if u.Exprs == nil {
		return u.Span
	}
	return u.Exprs[i].Span()
}

func (u *Use) Text(i int) string {
	if u.Exprs == nil {
		return "x"
	}
	return fault.Brief(u.Exprs[i])
}

func (c *Checker) builtinCall(x *syntax.Call) *typing.Type {
	name := x.Fun.(*syntax.Name)
	b := c.Builtins[name]
	u := &Use{Name: name.Name, Span: x.Span(), Exprs: x.Args, Call: x}
	if len(name.TypeArgs) > 0 && b.Name != "pop" && b.Name != "sum" {
		refuseTypeArgs(name)
	}
	if n := len(x.Args); n < b.Least || n > b.Most {
		fault.At(x.Span(), arityMend(b, x), "%s takes %s, but is given %d", builtinTitle(u.Name), b.ArityText(), n)
	}
	for i, arg := range x.Args {
		if s, ok := arg.(*syntax.String); ok && b.TakesText {
			c.Types[arg] = typing.TextOf(s.Value)
		} else if b.Name == "push" && i == 0 && len(x.Args) == 2 {
			c.Types[arg] = c.place(PlaceOf(arg), nil)
		} else {
			c.expecting(arg, c.siteIn(b, u))
		}
		u.Args = append(u.Args, c.Types[arg])
	}
	c.options(b, u)
	result := c.job.builtins.TypeOf(c, b, u)
	if name.Qualifier == "f32" && b.Elementwise {
		c.Unify(u.Args[0].Core(), typing.ScalarOf(ir.F32)) // only decides a literal
	}
	if len(name.TypeArgs) > 0 && b.Name == "sum" {
		c.fit(x, result, c.Annotation(name.TypeArgs[0]))
	}
	c.Types[name] = typing.FuncType(result, u.Args...)
	return result
}

// siteIn is what the arguments so far say of a closure that follows them.
func (c *Checker) siteIn(b *program.Builtin, u *Use) closureSite {
	if b.Name == "map" && len(u.Args) == 1 && u.Args[0].Is(typing.ArrayForm) {
		return closureSite{params: []typing.Param{{Type: u.Args[0].Elem()}}}
	}
	return closureSite{}
}

// builtinValue is the type of a built-in that is not called on the spot.
func (c *Checker) builtinValue(b *program.Builtin, x *syntax.Name) *typing.Type {
	if b.Constant != nil {
		if k, ok := typing.ScalarKind(x.Qualifier); ok && (k.IsFloat() || b.Qualified) {
			return typing.ScalarOf(k)
		}
		return c.Fresh(typing.Floats)
	}
	if b.CallOnly {
		fault.At(x.Span(), fmt.Sprintf("call it: %s(…)", x.Name), "%s can only be called, not used as a value", x.Name)
	}
	u := &Use{Name: x.Name, Span: x.Span()}
	for range max(b.Least, 1) {
		u.Args = append(u.Args, c.Fresh(typing.Anything))
	}
	t := typing.FuncType(c.job.builtins.TypeOf(c, b, u), u.Args...)
	for i, name := range b.Params {
		t.Sig.Params[i].Name = name
	}
	c.Frames[x] = &program.Frame{Type: t}
	return t
}

// Need checks argument i of a built-in against a type.
func (c *Checker) Need(u *Use, i int, want *typing.Type) {
	if got := u.Args[i]; !c.Unify(got, want) {
		if want.Core().Class() == typing.Numbers {
			want = typing.FloatsLike(want)
		}
		message := fmt.Sprintf("%s needs %s here, but this is %s", builtinTitle(u.Name), Describe(want), Describe(got))
		if help := builtinMend(u, i); help != "" || u.Expr(i) == nil {
			fault.At(u.At(i), help, "%s", message)
		}
		c.mismatch(u.Expr(i), got, want, message)
	}
}

// NeedInteger holds argument i of a built-in to be an integer of either size.
func (c *Checker) NeedInteger(u *Use, i int) {
	if !c.Narrow(u.Args[i], typing.Integers) {
		c.Need(u, i, typing.ScalarOf(ir.I64))
	}
}
