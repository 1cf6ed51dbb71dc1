package check

import (
	"fmt"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// control checks the expressions that steer the run.
func (c *Checker) control(x syntax.Expr) *typing.Type {
	switch x := x.(type) {
	case *syntax.Block:
		return c.block(x)
	case *syntax.If:
		return c.conditional(x)
	case *syntax.Match:
		return c.matchArms(x)
	case *syntax.Is:
		return c.is(x)
	case *syntax.While:
		return c.while(x)
	case *syntax.Loop:
		return c.endless(x)
	case *syntax.For:
		return c.forLoop(x)
	case *syntax.Break:
		c.breakOut(x)
	case *syntax.Continue:
		c.target(x, x.Label, "continue")
	case *syntax.Return:
		c.returnFrom(x)
	default:
		fault.At(x.Span(), "", "this cannot stand here")
	}
	return c.Diverge()
}

// Diverge notes that the code after this is never reached, and gives a type that fits anywhere.
func (c *Checker) Diverge() *typing.Type {
	c.diverged = true
	c.jumps++
	return c.Never()
}

func (c *Checker) block(x *syntax.Block) *typing.Type {
	mark, unreachable := len(c.Variables), c.diverged
	c.blocks++
	defer func() { c.blocks-- }()
	defer c.leaveScope(mark)
	refuseTopLevelItems(x)
	for _, s := range x.Stmts {
		if fn, ok := s.(*syntax.Func); ok {
			c.declare(&program.Variable{Name: fn.Name.Name, Type: c.ItemType(fn), Span: fn.Name.Span(), Item: fn})
		}
	}
	c.refuseDuplicates(mark)
	c.diverged = false
	for _, s := range x.Stmts {
		if !c.Attempt(func() { c.Stmt(s) }) {
			c.declareFaulty(s)
			c.diverged = true // it may have been a return, so nothing is asked of the block's value
		}
	}
	t := typing.TupleOf()
	if x.Result != nil {
		t = c.expr(x.Result)
	}
	if c.diverged && (x.Result == nil || t.IsUnit()) {
		t = c.Never()
	}
	c.diverged = c.diverged || unreachable
	c.refuseReadsOfUnset(x)
	return t
}

// refuseTopLevelItems comes before the rest of a block, which would only say that they are not defined.
func refuseTopLevelItems(x *syntax.Block) {
	for _, s := range x.Stmts {
		switch s := s.(type) {
		case *syntax.Func:
			if len(s.TypeParams) > 0 {
				fault.At(s.Name.Span(), "move it out of the block", "a generic function can only stand at top level")
			}
		case *syntax.Struct, *syntax.Enum, *syntax.Alias, *syntax.Impl, *syntax.Trait:
			fault.At(s.Span(), "move it out of the block", "this can only stand at top level")
		}
	}
}

func (c *Checker) Stmt(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.ExprStmt:
		if s.HasSemicolon() {
			c.statement = s.X
		}
		c.expr(s.X)
	case *syntax.Let:
		c.let(s)
	case *syntax.Assign:
		c.assign(s)
	case *syntax.Func:
		if rules := program.RuleAttrs(s); len(rules) > 0 {
			fault.At(rules[0].Span(), "move it out of the block", "a rule can only be given at top level")
		}
		c.function(s, c.ItemType(s))
	default:
		fault.At(s.Span(), "move it out of the block", "this can only stand at top level")
	}
}

func (c *Checker) let(s *syntax.Let) {
	name, isName := s.Pattern.(*syntax.NamePattern)
	closure, isClosure := s.Value.(*syntax.Closure)
	if isName && isClosure {
		defer func(outer string) { c.naming = outer }(c.naming)
		c.naming = name.Name
	}
	divisions, local := len(c.divisions), c.blocks > 0
	mayChange := isName && isClosure && name.Mut && local
	if _, borrows := s.Value.(*syntax.RefMut); borrows && !local {
		fault.At(s.Value.Span(), "assign to the place itself", "a global cannot be a &mut")
	}
	t := c.expecting(PlaceOf(s.Value), closureSite{mayChange: mayChange})
	if s.Type != nil {
		want := c.Annotation(s.Type)
		c.fit(s.Value, t, want)
		c.lengths(s.Type)
		t = want
	}
	c.warnOfDivisions(divisions)
	if s.Else != nil {
		c.letElse(s, t)
		return
	}
	mark := len(c.Variables)
	c.pattern(s.Pattern, t, "", c.referenceIn(s.Value, s.Pattern))
	for _, v := range c.unsetBy(s) {
		v.Mutable = true
	}
	if isName {
		v := c.Declared[name]
		_, isLiteral := s.Value.(*syntax.Int)
		if v.Literal, v.Constant = isLiteral && s.Type == nil, s.Const; mayChange {
			v.Closure = closure
		}
	}
	c.refuseDuplicates(mark)
}

// warnIfDivisionBecomesFloat notes a division whose operands are whole numbers so far.
func (c *Checker) warnIfDivisionBecomesFloat(x *syntax.Binary, operands []*typing.Type) {
	if operands[0].Class() != typing.Numbers || operands[1].Class() != typing.Numbers {
		return
	}
	_, isVariable := x.X.(*syntax.Name)
	if _, isCall := x.X.(*syntax.Call); isVariable || isCall {
		c.warnOfDivision(x)
	} else {
		c.divisions = append(c.divisions, x)
	}
}

// warnOfDivisions looks at the divisions of a let that it has left undecided.
func (c *Checker) warnOfDivisions(first int) {
	for _, x := range c.divisions[first:] {
		if c.Types[x].Class() == typing.Numbers {
			c.warnOfDivision(x)
		}
	}
	c.divisions = c.divisions[:first]
}

func (c *Checker) warnOfDivision(x *syntax.Binary) {
	c.Afterwards(func() {
		if t := c.Types[x]; t.IsFloat() {
			c.Warn(x.Span(), fmt.Sprintf("write %s as %s / %s as %[2]s to say so; to truncate, make them i64, and convert the quotient with `as %[2]s`", Operand(x.X), t, Operand(x.Y)),
				"a later use makes these whole numbers floats, so this division does not truncate")
		}
	})
}

func (c *Checker) assign(s *syntax.Assign) {
	got := c.expr(s.Value)
	if s.Op == syntax.NoOp {
		c.assignTo(s.Target, got, s)
		return
	}
	c.compoundAssignment(s, c.place(s.Target, s), got)
}

func (c *Checker) assignTo(target syntax.Expr, got *typing.Type, s *syntax.Assign) {
	switch target := target.(type) {
	case *syntax.Tuple:
		for i, part := range c.tupleParts(target.Span(), got, len(target.Elems)) {
			c.assignTo(target.Elems[i], part, s)
		}
	case *syntax.Array:
		elem := c.arrayPart(target.Span(), got)
		for _, inner := range target.Elems {
			c.assignTo(inner, elem, s)
		}
	default:
		if IsDiscard(target) {
			return
		}
		want := c.place(target, s)
		if !c.spreads(target, s.Value, got, want) && !c.Unify(got, want) {
			c.mismatch(s.Value, got, want, fmt.Sprintf("%s is %s, so it cannot be given %s", fault.Brief(target), Describe(want), Describe(got)))
		}
		c.mayChooseCode(want)
	}
}

func (c *Checker) mayChooseCode(t *typing.Type) {
	if !t.IsNumber() {
		c.Afterwards(func() { c.ChoosesCode = c.ChoosesCode || t.HoldsFunc() })
	}
}

func IsDiscard(x syntax.Expr) bool {
	name, ok := x.(*syntax.Name)
	return ok && name.Name == "_"
}

func (c *Checker) condition(x syntax.Expr) {
	if t := c.expr(x); !c.Unify(t, typing.ScalarOf(ir.Bool)) {
		c.mismatch(x, t, typing.ScalarOf(ir.Bool), "a condition must be a bool, but this is "+Describe(t))
	}
}

func (c *Checker) conditional(x *syntax.If) *typing.Type {
	mark := len(c.Variables)
	c.condition(x.Cond)
	before := c.diverged
	then, thenDiverges := c.arm(x.Then)
	c.leaveScope(mark)
	if x.Else == nil {
		c.diverged = before
		if !c.Unify(then, typing.TupleOf()) {
			fault.At(x.Span(), "add an else; or, to leave the function with this value, write return", "this if gives %s, but has no else", Describe(then))
		}
		return then
	}
	otherwise, elseDiverges := c.arm(x.Else)
	c.diverged = before || thenDiverges && elseDiverges
	if !c.Unify(otherwise, then) {
		message := fmt.Sprintf("the arms of an if have one type, but the first is %s and the second %s", Describe(then), Describe(otherwise))
		if then.IsUnit() {
			c.mismatch(x.Then, then, otherwise, message)
		}
		c.mismatch(x.Else, otherwise, then, message)
	}
	c.mayChooseCode(then)
	return then
}

func (c *Checker) arm(x syntax.Expr) (t *typing.Type, diverges bool) {
	c.diverged = false
	t = c.expr(x)
	if c.diverged {
		c.Diverging[x] = struct{}{}
	}
	return t, c.diverged
}

func (c *Checker) returnFrom(x *syntax.Return) {
	if c.Frame.Type == nil {
		fault.At(x.Span(), "write the value alone", "return can only be used in a function")
	}
	want := c.Frame.Type.Sig.Result
	c.Frame.Returns = x.Span()
	if x.Value != nil {
		c.returned(x.Value, c.expr(x.Value))
	} else if !c.Unify(want, typing.TupleOf()) {
		fault.At(x.Span(), "give it a value: return …;", "%s must return %s, but this returns nothing", c.Frame.Name, want)
	}
	c.mayChooseCode(want)
	c.LeaveLoops(0)
}
