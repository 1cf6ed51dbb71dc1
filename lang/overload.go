package lang

// An operator on a struct or enum is the method of its impl, if there is one. On
// arrays of them it is that method for each element. Otherwise it is built in.

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// An overload is the trait and method that define an operator.
type overload struct {
	trait, method string
	operands      int
}

var (
	equality = overload{"PartialEq", "eq", 2}
	ordering = overload{"PartialOrd", "partial_cmp", 2}

	overloadable = map[syntax.Op]overload{
		syntax.Add: {"Add", "add", 2}, syntax.Sub: {"Sub", "sub", 2}, syntax.Mul: {"Mul", "mul", 2}, syntax.Div: {"Div", "div", 2},
		syntax.Rem: {"Rem", "rem", 2}, syntax.Neg: {"Neg", "neg", 1},
		syntax.Eq: equality, syntax.Ne: equality, syntax.Lt: ordering, syntax.Le: ordering, syntax.Gt: ordering, syntax.Ge: ordering,
	}
)

func isOperatorTrait(trait string) bool {
	for _, o := range overloadable {
		if o.trait == trait {
			return true
		}
	}
	return false
}

// assigning is the overload of += for that of +.
func (o overload) assigning() overload { return overload{o.trait + "Assign", o.method + "_assign", 2} }

// implementations lists the methods that define an operator, for whatever types.
func (c *checker) implementations(o overload, operands ...*typ) []*definition {
	if o.trait == "" || !slices.ContainsFunc(operands, func(t *typ) bool { return t.core().isOpen() || t.core().isNamed() }) {
		return nil
	}
	return slices.DeleteFunc(c.usersMethods(o.method), func(def *definition) bool { return def.impl.Trait != o.trait })
}

// operate is the type of an operator at node x. If no impl defines it, builtIn says.
func (c *checker) operate(x syntax.Node, op syntax.Op, operands []*typ, builtIn func() *typ) *typ {
	methods := c.implementations(overloadable[op], operands...)
	decide := func() *typ {
		if t := c.implemented(x, methods, operands); t != nil {
			return t
		}
		refuseWithoutImpl(x, op, operands)
		if op != syntax.Add || !slices.ContainsFunc(operands, func(t *typ) bool { return t.is(stringForm) }) {
			return builtIn()
		}
		if !c.unify(operands[0], operands[1]) {
			fail(x.Span(), `write a value into a string with format!("… {}", x)`, "+ cannot combine %s and %s", describe(operands[0]), describe(operands[1]))
		}
		return operands[0]
	}
	undecided := func() []*typ {
		return slices.DeleteFunc(mapped(operands, (*typ).core), func(t *typ) bool { return !t.isOpen() })
	}
	if len(methods) == 0 || len(undecided()) == 0 {
		return decide()
	}
	result := c.fresh(anything)
	c.when(guessLiterals, undecided, func() {
		if t := decide(); !c.unify(t, result) {
			fail(x.Span(), "", "expected %s, but this %s gives %s", describe(result), op, describe(t))
		}
	})
	return result
}

// refuseWithoutImpl rejects the arithmetic on a struct or enum that is not done field by field.
func refuseWithoutImpl(x syntax.Node, op syntax.Op, operands []*typ) {
	a, b := operands[0].find(), operands[len(operands)-1].find()
	isProduct, isSum := op == syntax.Mul || op == syntax.Div, op == syntax.Add || op == syntax.Sub
	switch {
	case len(operands) == 2 && (a.isOption() && !b.isOpen() && !b.isOption() || b.isOption() && !a.isOpen() && !a.isOption()) && (isSum || op.IsComparison()):
		fail(x.Span(), "take the value out, with match, if let, .unwrap() or .unwrap_or(…)", "%s cannot combine %s and %s", op, describe(a), describe(b))
	case isProduct && a.isNamed() && b.isNamed() && sameType(a.copied(), b.copied()):
		fail(x.Span(), fmt.Sprintf("define it: impl %s for %s { … }; or, to work float by float, write map_floats(a, b, |x, y| x %s y)", overloadable[op].trait, a, op),
			"%s cannot combine %s and %s", op, a, b)
	case isSum && (a.isNamed() && b.isFloat() || a.isFloat() && b.isNamed()), op == syntax.Div && a.isFloat() && b.isNamed():
		fail(x.Span(), fmt.Sprintf("define it: impl %s<%s> for %s { … }; or, to work float by float, use map_floats", overloadable[op].trait, b, a),
			"%s cannot combine %s and %s", op, a, b)
	}
}

// implemented is the type that one of the methods gives for these operands, or for their elements, or nil.
func (c *checker) implemented(x syntax.Node, methods []*definition, operands []*typ) *typ {
	if len(methods) == 0 || !slices.ContainsFunc(operands, func(t *typ) bool { return t.core().isNamed() }) {
		return nil
	}
	fitting := c.fitting(methods, operands[0], operands...)
	if len(fitting) == 0 {
		rank := slices.Max(mapped(operands, (*typ).rank))
		if rank == 0 {
			return nil
		}
		elem := c.implemented(x, methods, mapped(operands, func(t *typ) *typ {
			if t.rank() == rank {
				return t.elem()
			}
			return t
		}))
		if elem == nil {
			return nil
		}
		return arrayOf(elem)
	}
	a := c.applyMethod(fitting[0], operands[0])
	c.unify(tupleOf(a.t.sig.types()...), tupleOf(slices.Clone(operands)...))
	c.noteApplication(x, a)
	return a.t.sig.result
}

func (c *checker) unaryOperator(x *syntax.Unary) *typ {
	if _, literal := x.X.(*syntax.Int); literal || x.Op != syntax.Neg {
		return c.unary(x)
	}
	t := c.expr(x.X)
	return c.operate(x, x.Op, []*typ{t}, func() *typ {
		if !t.isNumber() {
			c.afterwards(func() {
				if t.core().is(stringForm) {
					fail(x.Span(), "", "a String cannot be negated")
				}
			})
		}
		return c.unary(x)
	})
}

func (c *checker) binaryOperator(x *syntax.Binary) *typ {
	if _, ok := overloadable[x.Op]; !ok && x.Op != syntax.Pow {
		return c.binary(x)
	}
	operands := []*typ{c.expr(x.X), c.expr(x.Y)}
	if x.Op == syntax.Div {
		c.warnIfDivisionBecomesFloat(x, operands)
	}
	if x.Op == syntax.Pow {
		methods := slices.Concat(c.usersPowers(operands[0], "pow"), c.usersPowers(operands[0], "powi"), c.usersPowers(operands[0], "powf"))
		if t := c.implemented(x, methods, operands); t != nil {
			return t
		}
		return c.binary(x)
	}
	if !x.Op.IsComparison() {
		return c.operate(x, x.Op, operands, func() *typ { return c.binary(x) })
	}
	want := scalar(ir.Bool)
	t := c.operate(x, x.Op, operands, func() *typ { return c.binary(x) })
	c.afterwards(func() {
		if c.applications[x] != nil && overloadable[x.Op] == ordering {
			want = c.standardType("Option", c.standardType("Ordering"))
		}
		if t.is(arrayForm) {
			fail(x.Span(), "compare one element at a time", "%s has its own %s, so arrays of it cannot be compared", operands[0].core(), x.Op)
		} else if !sameType(t, want) {
			fail(x.Span(), "", "%s needs its fn %s to give %s, but that gives %s", x.Op, overloadable[x.Op].method, want, t)
		}
	})
	return scalar(ir.Bool)
}

func (c *checker) usersPowers(base *typ, name string) []*definition {
	if !base.core().isNamed() {
		return nil
	}
	return slices.DeleteFunc(c.usersMethods(name), func(def *definition) bool { return len(def.fn.Params) != 2 || def.fn.Params[0].RefMut })
}

// compoundAssignment checks `target += value` and the like.
func (c *checker) compoundAssignment(s *syntax.Assign, want, got *typ) {
	if o, ok := overloadable[s.Op]; ok && want.isNamed() && !got.isOpen() &&
		c.implemented(s, c.implementations(o.assigning(), want), []*typ{want, got}) != nil {
		return
	}
	result := c.operate(s, s.Op, []*typ{want, got}, func() *typ {
		return c.arithmetic(operation{op: s.Op, span: s.Span(), x: s.Target, y: s.Value, assigns: true}, want, got)
	})
	if !c.unify(result, want) {
		fail(s.Span(), "", "%s is %s, but %s= would make it %s", brief(s.Target), describe(want), s.Op, describe(result))
	}
}

func (l *lowerer) unaryOperator(x *syntax.Unary, t *typ) value {
	v := l.expr(x.X)
	if a := l.applications[x]; a != nil {
		return l.overloaded(l.functionOf(a), []value{v}, t)
	}
	return l.unary(x.Op, v)
}

func (l *lowerer) binaryOperator(x *syntax.Binary, t *typ) value {
	a := l.applications[x]
	switch {
	case a != nil && x.Op.IsComparison():
		return leaf(l.compared(x.Op, l.apply(l.functionOf(a), []value{l.expr(x.X), l.expr(x.Y)})[0]))
	case a != nil, t.is(stringForm), t.holdsEnum():
		return l.operated(x, x.Op, l.expr(x.X), l.expr(x.Y), t)
	}
	return l.binary(x, t)
}

// compared reads the result of a user's eq or partial_cmp.
func (l *lowerer) compared(op syntax.Op, result value) *ir.Value {
	switch op {
	case syntax.Eq:
		return result.only()
	case syntax.Ne:
		return l.not(result.only())
	}
	some := variantIndex(result.t, "Some")
	order := result.part(some).part(0)
	return l.b.Binary(ir.OpAnd, l.isVariant(result, some), l.b.Binary(binaryOps[op], order.only(), tagOf(variantIndex(order.t, "Equal"))))
}

// operated is a op b, as it was checked at node x.
func (l *lowerer) operated(x syntax.Node, op syntax.Op, a, b value, t *typ) value {
	switch application := l.applications[x]; {
	case application != nil && application.t.sig.params[0].refMut:
		return l.apply(l.functionOf(application), []value{a, b})[1]
	case application != nil:
		return l.overloaded(l.functionOf(application), []value{a, b}, t)
	case t.is(stringForm):
		return l.joinStrings(a, b)
	case sameType(a.t, b.t):
		l.requireSameVariants(a, b, op.String())
	}
	return l.arithmetic(op, a, b, t)
}

// overloaded applies an operator's method to its operands, or to their elements.
func (l *lowerer) overloaded(f value, operands []value, t *typ) value {
	if slices.EqualFunc(f.t.sig.types(), typesOf(operands), sameType) {
		return l.apply(f, operands)[0]
	}
	rank := slices.Max(mapped(typesOf(operands), (*typ).rank))
	arrays := slices.DeleteFunc(slices.Clone(operands), func(v value) bool { return v.t.rank() < rank })
	return l.tabulate(l.commonLength(arrays, "this operator"), t.elem(), func(i *ir.Value) value {
		return l.overloaded(f, mapped(operands, func(v value) value {
			if v.t.rank() == rank {
				return l.element(v, i)
			}
			return v
		}), t.elem())
	})
}

// commonLength is the length of some arrays, which must agree.
func (l *lowerer) commonLength(arrays []value, user string) *ir.Value {
	n := l.length(arrays[0])
	for _, other := range arrays[1:] {
		m := l.length(other)
		l.b.Assert(l.b.Binary(ir.OpEq, n, m), user+" needs arrays of one length, but these have lengths {} and {}", "", n, m)
	}
	return n
}
