package lang

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// control checks the expressions that steer the run.
func (c *checker) control(x syntax.Expr) *typ {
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
		fail(x.Span(), "", "this cannot stand here")
	}
	return c.diverge()
}

func (c *checker) diverge() *typ {
	c.diverged = true
	c.jumps++
	return c.never()
}

func (c *checker) block(x *syntax.Block) *typ {
	mark, unreachable := len(c.variables), c.diverged
	c.blocks++
	defer func() { c.blocks-- }()
	defer c.leaveScope(mark)
	for _, s := range x.Stmts {
		if fn, ok := s.(*syntax.Func); ok {
			if len(fn.TypeParams) > 0 {
				fail(fn.Name.Span(), "move it out of the block", "a generic function can only stand at top level")
			}
			c.declare(&variable{name: fn.Name.Name, t: c.itemType(fn), span: fn.Name.Span(), item: fn})
		}
	}
	c.refuseDuplicates(mark)
	c.diverged = false
	for _, s := range x.Stmts {
		if !c.attempt(func() { c.stmt(s) }) {
			c.declareFaulty(s)
			c.diverged = true // it may have been a return, so nothing is asked of the block's value
		}
	}
	t := tupleOf()
	if x.Result != nil {
		t = c.expr(x.Result)
	}
	if c.diverged && (x.Result == nil || t.isUnit()) {
		t = c.never()
	}
	c.diverged = c.diverged || unreachable
	return t
}

func (c *checker) stmt(s syntax.Stmt) {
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
		if rules := ruleAttrs(s); len(rules) > 0 {
			fail(rules[0].Span(), "move it out of the block", "a rule can only be given at top level")
		}
		c.function(s, c.itemType(s))
	default:
		fail(s.Span(), "move it out of the block", "this can only stand at top level")
	}
}

func (c *checker) let(s *syntax.Let) {
	name, isName := s.Pattern.(*syntax.NamePattern)
	closure, isClosure := s.Value.(*syntax.Closure)
	if isName && isClosure {
		defer func(outer string) { c.naming = outer }(c.naming)
		c.naming = name.Name
	}
	divisions, local := len(c.divisions), c.blocks > 0
	mayChange := isName && isClosure && name.Mut && local
	if _, borrows := s.Value.(*syntax.RefMut); borrows && !local {
		fail(s.Value.Span(), "assign to the place itself", "a global cannot be a &mut")
	}
	t := c.expecting(placeOf(s.Value), closureSite{mayChange: mayChange})
	if s.Type != nil {
		want := c.annotation(s.Type)
		c.fit(s.Value, t, want)
		c.lengths(s.Type)
		t = want
	}
	c.warnOfDivisions(divisions)
	if s.Else != nil {
		c.letElse(s, t)
		return
	}
	mark := len(c.variables)
	c.pattern(s.Pattern, t, "", c.referenceIn(s.Value, s.Pattern))
	if isName {
		v := c.declared[name]
		_, isLiteral := s.Value.(*syntax.Int)
		if v.literal, v.constant = isLiteral && s.Type == nil, s.Const; mayChange {
			v.closure = closure
		}
	}
	c.refuseDuplicates(mark)
}

// warnIfDivisionBecomesFloat notes a division whose operands are whole numbers so far.
func (c *checker) warnIfDivisionBecomesFloat(x *syntax.Binary, operands []*typ) {
	if operands[0].class() != numbers || operands[1].class() != numbers {
		return
	}
	if name, ok := x.X.(*syntax.Name); ok && c.locals[name] != nil && c.locals[name].literal {
		c.warnOfDivision(x)
	} else {
		c.divisions = append(c.divisions, x)
	}
}

// warnOfDivisions looks at the divisions of a let that it has left undecided.
func (c *checker) warnOfDivisions(first int) {
	for _, x := range c.divisions[first:] {
		if c.types[x].class() == numbers {
			c.warnOfDivision(x)
		}
	}
	c.divisions = c.divisions[:first]
}

func (c *checker) warnOfDivision(x *syntax.Binary) {
	c.afterwards(func() {
		if t := c.types[x]; t.isFloat() {
			c.warn(x.Span(), fmt.Sprintf("write %s as %s / %s as %[2]s to say so; to truncate, make them i64, and convert the quotient with `as %[2]s`", operand(x.X), t, operand(x.Y)),
				"a later use makes these whole numbers floats, so this division does not truncate")
		}
	})
}

func (c *checker) assign(s *syntax.Assign) {
	got := c.expr(s.Value)
	if s.Op == syntax.NoOp {
		c.assignTo(s.Target, got, s)
		return
	}
	c.compoundAssignment(s, c.place(s.Target, s), got)
}

func (c *checker) assignTo(target syntax.Expr, got *typ, s *syntax.Assign) {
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
		if isDiscard(target) {
			return
		}
		want := c.place(target, s)
		if !c.spreads(target, s.Value, got, want) && !c.unify(got, want) {
			c.mismatch(s.Value, got, want, fmt.Sprintf("%s is %s, so it cannot be given %s", brief(target), describe(want), describe(got)))
		}
		c.mayChooseCode(want)
	}
}

func (c *checker) mayChooseCode(t *typ) {
	if !t.isNumber() {
		c.afterwards(func() { c.choosesCode = c.choosesCode || t.holdsFunc() })
	}
}

func isDiscard(x syntax.Expr) bool {
	name, ok := x.(*syntax.Name)
	return ok && name.Name == "_"
}

// rootOf is the expression under all the indices and fields of x, and then those, innermost first.
func rootOf(x syntax.Expr) (root syntax.Expr, steps []syntax.Expr) {
	for {
		switch step := x.(type) {
		case *syntax.Field:
			steps, x = append(steps, step), step.X
			continue
		case *syntax.Index:
			if _, slice := step.Index.(*syntax.Range); !slice {
				steps, x = append(steps, step), step.X
				continue
			}
		}
		slices.Reverse(steps)
		return x, steps
	}
}

// place checks something that is written to, by s if it is an assignment.
func (c *checker) place(x syntax.Expr, s *syntax.Assign) *typ {
	name, ok := writtenRoot(x).(*syntax.Name)
	if !ok {
		c.expr(x)
		fail(x.Span(), "put it in a variable first: let mut v = …", "only a variable, or a part of one, can be changed")
	}
	c.write(name, s, s != nil && syntax.Expr(name) == x)
	t := c.expr(x)
	c.refuseWriteToCopy(x)
	return t
}

// write checks a change to what a name holds: to the whole of it, or to a part.
func (c *checker) write(name *syntax.Name, s *syntax.Assign, whole bool) {
	v, def, _ := c.resolve(name, false)
	if c.types[name] != nil && (c.locals[name] != nil || v != nil) { // it was resolved where it stands
		if v, def = c.locals[name], nil; v == nil {
			def = c.lookup(name.Name)
		}
	}
	switch {
	case v != nil && v.reference != nil:
		c.writeThrough(name, v, whole)
	case v != nil:
		c.writeLocal(name, v)
	case def != nil:
		c.writeGlobal(name, def)
	case s != nil && s.Target == name && s.Op == syntax.NoOp:
		mend := fmt.Sprintf("let %s = %s", name.Name, brief(s.Value))
		if guess := syntax.Nearest(name.Name, mapped(c.variables, func(v *variable) string { return v.name })); guess != "" {
			fail(name.Span(), fmt.Sprintf("did you mean %s? A new variable starts with let: %s", guess, mend), "there is no variable %s: no let has made one", name.Name)
		}
		fail(name.Span(), "a new variable starts with let: "+mend, "there is no variable %s: no let has made one", name.Name)
	default:
		fail(name.Span(), didYouMean(name.Name, c.visibleNames(), "make it first: let mut "+name.Name+" = …"), "there is no variable %s", name.Name)
	}
}

func (c *checker) writeLocal(x *syntax.Name, v *variable) {
	switch {
	case v.faulty:
		panic(failure{errFollowsOn})
	case v.item != nil:
		fail(x.Span(), "make a variable: let mut f = "+v.name, "%s is a function, so it cannot be changed", v.name)
	case v.frame != c.frame && !c.frame.isItem && !c.noteChange(x, v):
		fail(x.Span(), "return the new value from the closure, or work on a copy: let mut "+v.name+" = "+v.name,
			"a closure cannot assign to %s, which it captures by value", v.name)
	case !v.mutable && v.name == "self" && v.role == "parameter":
		fail(x.Span(), "write `&mut self` to change the caller's, or `mut self` for a copy of its own", "cannot change self, which is not mut")
	case !v.mutable && v.role == "parameter":
		fail(x.Span(), fmt.Sprintf("write `mut %s` for a copy of its own, or `%[1]s: &mut %s` to change the caller's", v.name, v.t),
			"cannot change the parameter %s, which is not mut", v.name)
	case !v.mutable && v.role != "":
		fail(x.Span(), fmt.Sprintf("work on a copy: let mut %s = %[1]s; to change an array, write for x in a.iter_mut() { *x = … }", v.name),
			"cannot change the %s %s", v.role, v.name)
	case !v.mutable:
		fail(x.Span(), "declare it with let mut "+v.name, "cannot change %s, which was not declared with let mut", v.name)
	}
	c.carry(v)
}

// carry notes that the loops inside the scope of v assign to it.
func (c *checker) carry(v *variable) {
	for f := c.frame; f != nil; f = f.outer {
		for _, loop := range slices.Backward(f.loops) {
			if _, known := loop.assigns[v]; known || v.serial > loop.serial {
				break
			}
			loop.assigns[v] = struct{}{}
			loop.carried = append(loop.carried, v)
		}
		if f == v.frame || !f.mayChange {
			return
		}
	}
}

func (c *checker) writeGlobal(x *syntax.Name, def *definition) {
	switch {
	case def.kind != GlobalKind:
		fail(x.Span(), fmt.Sprintf("define it again, or write let %s = …", def.name), "%s is not a variable, so it cannot be changed", def.name)
	case !c.reachesEntry():
		fail(x.Span(), "return the new value, or take it as a &mut parameter", "a function or closure cannot assign to the global %s", def.name)
	case !def.mutable:
		fail(x.Span(), "declare it with let mut "+def.name, "cannot change %s, which was not declared with let mut", def.name)
	}
	i := slices.IndexFunc(c.written, func(v *variable) bool { return v.name == def.name })
	if i < 0 {
		i, c.written = len(c.written), append(c.written, &variable{name: def.name, t: c.definedType(def, x.Span())})
	}
	c.noteChange(x, c.written[i])
	c.carry(c.written[i])
}

// reachesEntry reports whether the code being checked will be lowered as a part of an entry.
func (c *checker) reachesEntry() bool {
	f := c.frame
	for f.mayChange {
		f = f.outer
	}
	return f.t == nil
}

func (c *checker) condition(x syntax.Expr) {
	if t := c.expr(x); !c.unify(t, scalar(ir.Bool)) {
		c.mismatch(x, t, scalar(ir.Bool), "a condition must be a bool, but this is "+describe(t))
	}
}

func (c *checker) conditional(x *syntax.If) *typ {
	mark := len(c.variables)
	c.condition(x.Cond)
	before := c.diverged
	then, thenDiverges := c.arm(x.Then)
	c.leaveScope(mark)
	if x.Else == nil {
		c.diverged = before
		if !c.unify(then, tupleOf()) {
			fail(x.Span(), "add an else; or, to leave the function with this value, write return", "this if gives %s, but has no else", describe(then))
		}
		return then
	}
	otherwise, elseDiverges := c.arm(x.Else)
	c.diverged = before || thenDiverges && elseDiverges
	if !c.unify(otherwise, then) {
		message := fmt.Sprintf("the arms of an if have one type, but the first is %s and the second %s", describe(then), describe(otherwise))
		if then.isUnit() {
			c.mismatch(x.Then, then, otherwise, message)
		}
		c.mismatch(x.Else, otherwise, then, message)
	}
	c.mayChooseCode(then)
	return then
}

func (c *checker) arm(x syntax.Expr) (t *typ, diverges bool) {
	c.diverged = false
	t = c.expr(x)
	if c.diverged {
		c.diverging[x] = struct{}{}
	}
	return t, c.diverged
}

func (c *checker) returnFrom(x *syntax.Return) {
	if c.frame.t == nil {
		fail(x.Span(), "write the value alone", "return can only be used in a function")
	}
	want := c.frame.t.sig.result
	c.frame.returns = x.Span()
	if x.Value != nil {
		c.returned(x.Value, c.expr(x.Value))
	} else if !c.unify(want, tupleOf()) {
		fail(x.Span(), "give it a value: return …;", "%s must return %s, but this returns nothing", c.frame.name, want)
	}
	c.mayChooseCode(want)
	c.leaveLoops(0)
}
