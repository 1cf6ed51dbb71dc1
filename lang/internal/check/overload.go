package check

// An operator on a struct or enum is the method of its impl, if there is one. On
// arrays of them it is that method for each element. Otherwise it is built in.

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// implementations lists the methods that define an operator, for whatever types.
func (c *Checker) implementations(o program.Overload, operands ...*typing.Type) []*program.Definition {
	if o.Trait == "" || !slices.ContainsFunc(operands, func(t *typing.Type) bool { return t.Core().IsOpen() || t.Core().IsNamed() }) {
		return nil
	}
	return slices.DeleteFunc(c.usersMethods(o.Method), func(def *program.Definition) bool { return def.Impl.Trait != o.Trait })
}

// operate is the type of an operator at node x. If no impl defines it, builtIn says.
func (c *Checker) operate(x syntax.Node, op syntax.Op, operands []*typing.Type, builtIn func() *typing.Type) *typing.Type {
	methods := c.implementations(program.Overloadable[op], operands...)
	decide := func() *typing.Type {
		if t := c.implemented(x, methods, operands); t != nil {
			return t
		}
		refuseWithoutImpl(x, op, operands)
		if !op.IsComparison() && !allNumbers(operands) {
			c.Afterwards(func() { c.implementParts(x, op, operands) })
		}
		if op != syntax.Add || !slices.ContainsFunc(operands, func(t *typing.Type) bool { return t.Is(typing.StringForm) }) {
			return builtIn()
		}
		if !c.Unify(operands[0], operands[1]) {
			fault.At(x.Span(), `write a value into a string with format!("… {}", x)`, "+ cannot combine %s and %s", Describe(operands[0]), Describe(operands[1]))
		}
		return operands[0]
	}
	undecided := func() []*typing.Type {
		return slices.DeleteFunc(lists.Map(operands, (*typing.Type).Core), func(t *typing.Type) bool { return !t.IsOpen() })
	}
	if len(methods) == 0 || len(undecided()) == 0 {
		return decide()
	}
	result := c.Fresh(typing.Anything)
	c.When(typing.GuessLiterals, undecided, func() {
		if t := decide(); !c.Unify(t, result) {
			fault.At(x.Span(), "", "expected %s, but this %s gives %s", Describe(result), op, Describe(t))
		}
	})
	return result
}

func allNumbers(types []*typing.Type) bool {
	return !slices.ContainsFunc(types, func(t *typing.Type) bool { return !t.Core().IsNumber() })
}

// implementParts finds the fields, at any depth, for which an operator that is done field by field has an impl.
func (c *Checker) implementParts(x syntax.Node, op syntax.Op, operands []*typing.Type) {
	i := slices.IndexFunc(operands, func(t *typing.Type) bool { return t.Core().IsRecord() })
	if i < 0 {
		return
	}
	whole := operands[i].Core()
	inner := func(part *typing.Type) []*typing.Type {
		return lists.Map(operands, func(t *typing.Type) *typing.Type {
			if t.IsNumber() {
				return t
			}
			return part
		})
	}
	types := inner(whole)
	if methods := c.fitting(c.implementations(program.Overloadable[op], whole), types[0], types...); whole.IsNamed() && len(methods) > 0 && methods[0] != c.def {
		a := c.applyMethod(methods[0], types[0])
		if !c.Unify(a.Type, typing.FuncType(whole, types...)) {
			fault.At(x.Span(), "write it field by field", "the %s of %s gives %s, so it cannot be done to a field in place", op, whole, a.Type.Sig.Result)
		}
		c.ApplyDefaults()
		a.Settle()
		c.PartOperators[x] = append(c.PartOperators[x], a)
		return
	}
	for _, part := range whole.Parts {
		c.implementParts(x, op, inner(part))
	}
}

// OwnsOperator reports whether the elements of an array have an impl of an operator.
func (c *Checker) OwnsOperator(array *typing.Type, op syntax.Op) bool {
	elem := array.Core()
	return array.Is(typing.ArrayForm) && elem.IsNamed() && len(c.fitting(c.implementations(program.Overloadable[op], elem), elem, elem, elem)) > 0
}

// refuseWithoutImpl rejects the arithmetic on a struct or enum that is not done field by field.
func refuseWithoutImpl(x syntax.Node, op syntax.Op, operands []*typing.Type) {
	a, b := operands[0].Find(), operands[len(operands)-1].Find()
	isProduct, isSum := op == syntax.Mul || op == syntax.Div, op == syntax.Add || op == syntax.Sub
	switch {
	case len(operands) == 2 && (a.IsOption() && !b.IsOpen() && !b.IsOption() || b.IsOption() && !a.IsOpen() && !a.IsOption()) && (isSum || op.IsComparison()):
		fault.At(x.Span(), "take the value out, with match, if let, .unwrap() or .unwrap_or(…)", "%s cannot combine %s and %s", op, Describe(a), Describe(b))
	case isProduct && a.IsNamed() && b.IsNamed() && typing.Same(a.Copied(), b.Copied()):
		fault.At(x.Span(), fmt.Sprintf("define it: impl %s for %s { … }; or, to work float by float, write map_floats(a, b, |x, y| x %s y)", program.Overloadable[op].Trait, a, op),
			"%s cannot combine %s and %s", op, a, b)
	case isSum && (a.IsNamed() && b.IsFloat() || a.IsFloat() && b.IsNamed()), op == syntax.Div && a.IsFloat() && b.IsNamed():
		fault.At(x.Span(), fmt.Sprintf("define it: impl %s<%s> for %s { … }; or, to work float by float, use map_floats", program.Overloadable[op].Trait, b, a),
			"%s cannot combine %s and %s", op, a, b)
	}
}

// implemented is the type that one of the methods gives for these operands, or for their elements, or nil.
func (c *Checker) implemented(x syntax.Node, methods []*program.Definition, operands []*typing.Type) *typing.Type {
	if len(methods) == 0 || !slices.ContainsFunc(operands, func(t *typing.Type) bool { return t.Core().IsNamed() }) {
		return nil
	}
	fitting := c.fitting(methods, operands[0], operands...)
	if len(fitting) == 0 {
		rank := slices.Max(lists.Map(operands, (*typing.Type).Rank))
		if rank == 0 {
			return nil
		}
		elem := c.implemented(x, methods, lists.Map(operands, func(t *typing.Type) *typing.Type {
			if t.Rank() == rank {
				return t.Elem()
			}
			return t
		}))
		if elem == nil {
			return nil
		}
		return typing.ArrayOf(elem)
	}
	a := c.applyMethod(fitting[0], operands[0])
	c.Unify(typing.TupleOf(a.Type.Sig.Types()...), typing.TupleOf(slices.Clone(operands)...))
	c.noteApplication(x, a)
	return a.Type.Sig.Result
}

func (c *Checker) unaryOperator(x *syntax.Unary) *typing.Type {
	if _, literal := x.X.(*syntax.Int); literal || x.Op != syntax.Neg {
		return c.unary(x)
	}
	t := c.expr(x.X)
	return c.operate(x, x.Op, []*typing.Type{t}, func() *typing.Type {
		if !t.IsNumber() {
			c.Afterwards(func() {
				if t.Core().Is(typing.StringForm) {
					fault.At(x.Span(), "", "a String cannot be negated")
				}
			})
		}
		return c.unary(x)
	})
}

func (c *Checker) binaryOperator(x *syntax.Binary) *typing.Type {
	if _, ok := program.Overloadable[x.Op]; !ok && x.Op != syntax.Pow {
		return c.binary(x)
	}
	operands := []*typing.Type{c.expr(x.X), c.expr(x.Y)}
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
		return c.operate(x, x.Op, operands, func() *typing.Type { return c.binary(x) })
	}
	want := typing.ScalarOf(ir.Bool)
	t := c.operate(x, x.Op, operands, func() *typing.Type { return c.binary(x) })
	c.Afterwards(func() {
		if c.Applications[x] == nil {
			c.refuseOwnEquality(x, operands[0])
		}
		if c.Applications[x] != nil && program.Overloadable[x.Op] == program.Ordering {
			want = c.StandardType("Option", c.StandardType("Ordering"))
		}
		if t.Is(typing.ArrayForm) {
			fault.At(x.Span(), "compare one element at a time", "%s has its own %s, so arrays of it cannot be compared", operands[0].Core(), x.Op)
		} else if !typing.Same(t, want) {
			fault.At(x.Span(), "", "%s needs its fn %s to give %s, but that gives %s", x.Op, program.Overloadable[x.Op].Method, want, t)
		}
	})
	return typing.ScalarOf(ir.Bool)
}

// refuseOwnEquality stops a comparison field by field from passing over the impl PartialEq of a part.
func (c *Checker) refuseOwnEquality(x *syntax.Binary, t *typing.Type) {
	if t = t.Core(); !t.IsRecord() {
		return
	}
	methods := c.fitting(c.implementations(program.Overloadable[syntax.Eq], t), t, t, t)
	if t.IsNamed() && len(methods) > 0 {
		fault.At(x.Span(), "compare those parts themselves, or write an impl PartialEq for the whole", "%s has its own ==, so what holds it cannot be compared field by field", t)
	}
	for _, part := range t.Parts {
		c.refuseOwnEquality(x, part)
	}
}

func (c *Checker) usersPowers(base *typing.Type, name string) []*program.Definition {
	if !base.Core().IsNamed() {
		return nil
	}
	return slices.DeleteFunc(c.usersMethods(name), func(def *program.Definition) bool { return len(def.Func.Params) != 2 || def.Func.Params[0].RefMut })
}

// compoundAssignment checks `target += value` and the like.
func (c *Checker) compoundAssignment(s *syntax.Assign, want, got *typing.Type) {
	if o, ok := program.Overloadable[s.Op]; ok && want.IsNamed() && !got.IsOpen() &&
		c.implemented(s, c.implementations(o.Assigning(), want), []*typing.Type{want, got}) != nil {
		return
	}
	result := c.operate(s, s.Op, []*typing.Type{want, got}, func() *typing.Type {
		return c.arithmetic(Operation{Op: s.Op, Span: s.Span(), X: s.Target, Y: s.Value, assigns: true}, want, got)
	})
	if !c.Unify(result, want) {
		fault.At(s.Span(), "", "%s is %s, but %s= would make it %s", fault.Brief(s.Target), Describe(want), s.Op, Describe(result))
	}
}
