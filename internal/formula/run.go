package formula

import (
	"context"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// A value is a scalar, an array or a tape, during a run on symbols.
type value struct {
	scalar *expr
	array  *array
	tape   *[]value
}

// An array has the items that are known. The others are elements of the
// parameter or global called name, or zero if there is no name.
type array struct {
	name   string
	items  map[int]value
	length *expr
}

// A run follows one path through a function, with formulas for its values.
type run struct {
	*algebra
	ctx   context.Context
	steps *int // shared by all runs

	choices []bool  // the way to go at the first open conditions; after them it is true
	opened  []*expr // the open conditions met so far
	facts   []*expr // each of them, or its opposite

	// unrolls says that the user's loops were refused already. In a derivative, built-ins may have been inlined.
	unrolls bool
	calls   []*ir.Func
	where   ir.Span // the latest place in the user's text
	err     error
}

func (r *run) refuse(format string, args ...any) {
	if r.err == nil {
		r.err = &Refusal{Span: r.where, Reason: fmt.Sprintf(format, args...)}
	}
}

// decide says whether c holds on this path.
func (r *run) decide(c *expr) bool {
	switch {
	case c.kind == number:
		return c != r.zero
	case c.kind == call && c.name == "!":
		return !r.decide(c.args[0])
	case c.kind == call && c.name == "&&":
		return r.decide(c.args[0]) && r.decide(c.args[1])
	case c.kind == call && c.name == "||":
		return r.decide(c.args[0]) || r.decide(c.args[1])
	case isComparison(c) && r.infinity(c.args[0]) != r.infinity(c.args[1]): // any other formula stands for a finite number
		return r.decide(r.compare(c.name, r.integer(r.infinity(c.args[0])), r.integer(r.infinity(c.args[1]))))
	case isComparison(c) && slices.ContainsFunc(c.args, isChoice):
		return r.decide(r.compare(c.name, r.choose(c.args[0]), r.choose(c.args[1])))
	case !r.possible(c, r.facts):
		return false
	case !r.possible(r.not(c), r.facts):
		return true
	case len(r.opened) == maxConditions:
		r.err = errTooManyCases
		return false
	}
	choice := len(r.opened) >= len(r.choices) || r.choices[len(r.opened)]
	r.opened = append(r.opened, c)
	if !choice {
		c = r.not(c)
	}
	r.facts = append(r.facts, c)
	return choice
}

// infinity is 1 for INF, -1 for -INF, and else 0.
func (a *algebra) infinity(e *expr) int64 {
	switch inf := a.constant("INF"); e {
	case inf:
		return 1
	case a.neg(inf):
		return -1
	}
	return 0
}

func isChoice(e *expr) bool { return e.kind == call && (e.name == "max" || e.name == "min") }

// choose is the operand that a max or a min picks on this path, so that a case reads x < 1 and not max(x, 0) < 1.
func (r *run) choose(e *expr) *expr {
	switch {
	case !isChoice(e):
		return e
	case r.decide(r.compare(">", e.args[0], e.args[1])) == (e.name == "max"):
		return e.args[0]
	}
	return e.args[1]
}

func (r *run) function(f *ir.Func, args []value) []value {
	if slices.Contains(r.calls, f) {
		r.refuse("is a recursion: how deep it goes, and so which operations run, is known only in a run")
		return nil
	}
	r.calls = append(r.calls, f)
	results := r.block(f.Body, args, map[*ir.Value]value{})
	r.calls = r.calls[:len(r.calls)-1]
	return results
}

// block gives nothing once r.err is set.
func (r *run) block(b *ir.Block, args []value, values map[*ir.Value]value) []value {
	for i, param := range b.Params {
		values[param] = args[i]
	}
	for _, in := range b.Instrs {
		r.where = in.Span.Or(r.where)
		results := r.instr(in, r.list(in.Args, values), values)
		if *r.steps++; r.swollen || *r.steps > maxSteps {
			r.err = errSwell
		} else if r.err == nil {
			r.err = r.ctx.Err()
		}
		if r.err != nil {
			return nil
		}
		for i, result := range in.Results {
			values[result] = results[i]
		}
	}
	return r.list(b.Yield, values)
}

func (r *run) list(operands []*ir.Value, values map[*ir.Value]value) []value {
	list := make([]value, len(operands))
	for i, v := range operands {
		switch {
		case !v.IsConst():
			list[i] = values[v]
		case v.Type.IsArray():
			list[i] = r.zeroOf(v.Type)
		case v.Type.Kind == ir.F64:
			list[i].scalar = r.float(v.Float(), 64)
		case v.Type.Kind == ir.F32:
			list[i].scalar = r.float(v.Float(), 32)
		default:
			list[i].scalar = r.integer(v.Int())
		}
	}
	return list
}

func (a *algebra) zeroOf(t ir.Type) value {
	if t.IsArray() {
		return value{array: &array{length: a.zero}}
	}
	return value{scalar: a.zero}
}

func (a *algebra) unknown(name string, t ir.Type) value {
	if t.IsArray() {
		return value{array: &array{name: name, length: a.symbol("len(" + name + ")")}}
	}
	return value{scalar: a.symbol(name)}
}

func scalars(values []value) []*expr {
	list := make([]*expr, len(values))
	for i, v := range values {
		list[i] = v.scalar
	}
	return list
}

func (r *run) instr(in *ir.Instr, args []value, values map[*ir.Value]value) []value {
	switch in.Op {
	case ir.OpCopy, ir.OpDetach, ir.OpSparse:
		return args
	case ir.OpAssert, ir.OpSameShape:
	case ir.OpIf:
		if r.decide(args[0].scalar) {
			return r.block(in.Blocks[0], nil, values)
		}
		return r.block(in.Blocks[1], nil, values)
	case ir.OpFor, ir.OpLoop, ir.OpMatMul:
		return r.loop(in, args, values)
	case ir.OpCall:
		return r.invoke(in.Callee, args)
	case ir.OpGlobal:
		return []value{r.unknown(r.globals[in.Global], in.Global.Type)}
	case ir.OpHost:
		if len(in.Results) > 0 {
			r.refuse("gets its numbers from %s, which has no formula", in.Host.Name)
		}
	case ir.OpTape:
		return []value{{tape: new([]value)}}
	case ir.OpPush:
		*args[0].tape = append(*args[0].tape, args[1])
	case ir.OpPop:
		return r.pop(args[0].tape, in.Result().Type)
	default:
		if in.Op.IsOnArrays() {
			return []value{r.arrayOp(in, args)}
		}
		return []value{{scalar: r.wrap(r.scalarOp(in, scalars(args)), in.Result().Type.Kind)}}
	}
	return nil
}

func (r *run) pop(tape *[]value, t ir.Type) []value {
	last := len(*tape) - 1
	if last < 0 || ((*tape)[last].array != nil) != t.IsArray() {
		r.refuse("pops what its rule did not push")
		return nil
	}
	top := (*tape)[last]
	*tape = (*tape)[:last]
	return []value{top}
}

// invoke writes the built-ins that are arranged for accuracy as a textbook has them.
func (r *run) invoke(callee *ir.Func, args []value) []value {
	x := scalars(args)
	if callee.Builtin && len(args) == 1 && args[0].array != nil {
		if y := r.reduction(callee, args[0].array); y != nil {
			return []value{{scalar: y}}
		}
	}
	if !callee.Builtin || slices.Contains(x, nil) || len(callee.Results) != 1 {
		return r.function(callee, args)
	}
	var y *expr
	switch isOpen := slices.ContainsFunc(x, func(e *expr) bool { return e.kind != number }); {
	case callee.Name == "powi" && len(x) == 2:
		y = r.primitive(ir.Pow, x)
	case callee.Name == "pow_log" && len(x) == 3:
		y = r.mul(r.primitive(ir.Pow, x[:2]), r.primitive(ir.Pow, []*expr{r.primitive(ir.Log, x[:1]), x[2]}))
	case callee.Name == "sech2" && len(x) == 2:
		y = r.add(r.one, r.neg(r.mul(x[1], x[1])))
	case callee.Name == "sigmoid" && len(x) == 1 && isNegative(terms(x[0])[0]):
		y = r.add(r.one, r.neg(r.call("sigmoid", r.neg(x[0]))))
	case isOpen && slices.Contains([]string{"sigmoid", "softplus", "relu", "sign", "clamp"}, callee.Name):
		y = r.call(callee.Name, x...)
	default:
		return r.function(callee, args)
	}
	return []value{{scalar: y}}
}

// reduction is invoke for the built-ins of one array. It is nil for those that need no rewriting.
func (r *run) reduction(callee *ir.Func, a *array) *expr {
	n, known := index(a.length)
	sum := func(term func(x *expr) *expr) *expr {
		total := r.zero
		for i := range n {
			total = r.add(total, term(r.item(a, r.integer(int64(i)), callee.Results[0]).scalar))
		}
		return total
	}
	switch {
	case callee.Name == "shift": // softmax subtracts it only against overflow
		return r.zero
	case callee.Name == "saturated":
		return r.integer(-1)
	case !known || n > maxItems:
	case callee.Name == "norm":
		return r.primitive(ir.Sqrt, []*expr{sum(func(x *expr) *expr { return r.mul(x, x) })})
	case callee.Name == "logsumexp":
		return r.primitive(ir.Log, []*expr{sum(func(x *expr) *expr { return r.primitive(ir.Exp, []*expr{x}) })})
	}
	return nil
}

// loop writes out a built-in's loop over an array of known length, and refuses all others.
func (r *run) loop(in *ir.Instr, args []value, values map[*ir.Value]value) []value {
	if !r.unrolls && in.Op != ir.OpMatMul && !r.calls[len(r.calls)-1].Builtin {
		r.refuse("is a loop: it repeats operations, so the derivative is a recurrence and not one formula")
		return nil
	}
	lo, knowsLo := index(args[0].scalar)
	hi, knowsHi := index(args[1].scalar)
	if in.Op != ir.OpFor || !knowsLo || !knowsHi || hi > maxItems {
		r.refuse("is a loop over an array, with a term for each element")
		return nil
	}
	carries := args[2:]
	for trip := 0; trip < hi-lo && r.err == nil; trip++ {
		i := lo + trip
		if in.Reverse {
			i = hi - 1 - trip
		}
		carries = r.block(in.Body(), slices.Concat([]value{{scalar: r.integer(int64(i))}}, carries), values)
	}
	return carries
}
