package check

// An iterator has the type of the array of its items, and wherever it is stored or
// passed it is that array. But a chain such as a.iter().map(f).sum() is recorded
// stage by stage, so that lowering can make one loop of it.

import (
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

// A stage is an adapter, which gives an iterator, or a consumer, which ends one.
type stage struct {
	args     int // beside the iterator
	consumes bool
	// check gives the type of an adapter's items, or of a consumer's result.
	check func(c *Checker, x *syntax.Call, item *typing.Type) *typing.Type
}

var stages map[string]stage

func init() { // the checks reach the table, so it cannot be its own initialiser
	same := func(_ *Checker, _ *syntax.Call, item *typing.Type) *typing.Type { return item }
	counted := func(c *Checker, x *syntax.Call, item *typing.Type) *typing.Type {
		c.integer(x.Args[1], "a count")
		return item
	}
	tested := func(c *Checker, x *syntax.Call, item *typing.Type) *typing.Type {
		c.stageFunction(x, 1, typing.ScalarOf(ir.Bool), item)
		return item
	}
	grouped := func(c *Checker, x *syntax.Call, item *typing.Type) *typing.Type {
		return typing.ArrayOf(counted(c, x, item))
	}
	quantified := func(c *Checker, x *syntax.Call, item *typing.Type) *typing.Type {
		tested(c, x, item)
		return typing.ScalarOf(ir.Bool)
	}
	searched := func(c *Checker, x *syntax.Call, item *typing.Type) *typing.Type {
		return c.StandardType("Option", tested(c, x, item))
	}
	stages = map[string]stage{
		"iter": {check: same}, "into_iter": {check: same}, "iter_mut": {check: same}, "copied": {check: same}, "cloned": {check: same},
		"skip": {args: 1, check: counted}, "take": {args: 1, check: counted},
		"filter": {args: 1, check: tested}, "take_while": {args: 1, check: tested},
		"windows": {args: 1, check: grouped}, "chunks": {args: 1, check: grouped}, "chunks_exact": {args: 1, check: grouped},
		"map": {args: 1, check: func(c *Checker, x *syntax.Call, item *typing.Type) *typing.Type {
			return c.stageFunction(x, 1, c.Fresh(typing.Anything), item)
		}},
		"filter_map": {args: 1, check: func(c *Checker, x *syntax.Call, item *typing.Type) *typing.Type {
			kept := c.Fresh(typing.Anything)
			c.stageFunction(x, 1, c.StandardType("Option", kept), item)
			return kept
		}},

		"collect": {consumes: true, check: func(_ *Checker, _ *syntax.Call, item *typing.Type) *typing.Type { return typing.ArrayOf(item) }},
		"count":   {consumes: true, check: func(*Checker, *syntax.Call, *typing.Type) *typing.Type { return typing.ScalarOf(ir.I64) }},
		"sum":     {consumes: true, check: (*Checker).reduction},
		"product": {consumes: true, check: (*Checker).reduction},
		"any":     {args: 1, consumes: true, check: quantified},
		"all":     {args: 1, consumes: true, check: quantified},
		"find":    {args: 1, consumes: true, check: searched},
		"position": {args: 1, consumes: true, check: func(c *Checker, x *syntax.Call, item *typing.Type) *typing.Type {
			tested(c, x, item)
			return c.StandardType("Option", typing.ScalarOf(ir.I64))
		}},
		"for_each": {args: 1, consumes: true, check: func(c *Checker, x *syntax.Call, item *typing.Type) *typing.Type {
			return c.stageFunction(x, 1, typing.TupleOf(), item)
		}},
		"fold": {args: 2, consumes: true, check: func(c *Checker, x *syntax.Call, item *typing.Type) *typing.Type {
			total := c.expr(x.Args[1])
			c.mayChooseCode(total)
			return c.stageFunction(x, 2, total, total, item)
		}},
	}
}

func isStage(name string) bool { return stages[name].check != nil || program.AdapterArity(name) > 0 }

func StageNames() []string {
	return append(slices.Sorted(maps.Keys(stages)), "rev", "enumerate", "step_by", "zip")
}

// stage checks receiver.name(…) as a part of a chain, or gives nil if it is none.
func (c *Checker) stage(x *syntax.Call, name *syntax.Name, receiver *typing.Type) *typing.Type {
	s := stages[name.Name]
	switch {
	case program.AdapterArity(name.Name) > 0:
		return c.adapter(name.Name, x)
	case s.check == nil, !receiver.Is(typing.ArrayForm) && !receiver.IsOpen():
		return nil
	case c.job.builtins.Named(name.Name) != nil && (!c.IsSequence(x.Args[0]) || len(x.Named) > 0):
		return nil // on an array, map and sum are the built-ins
	case len(x.Args)-1 != s.args:
		fault.At(x.Span(), "see :help "+name.Name, ".%s takes %s, but is given %d", name.Name, fault.Count(s.args, "argument"), len(x.Args)-1)
	}
	refuseNamed(x.Named)
	if name.Name == "iter_mut" {
		c.borrow(x.Args[0])
	}
	t := s.check(c, x, c.sequence(x.Args[0]))
	if !s.consumes {
		c.Sequences[x] = struct{}{}
		c.Afterwards(func() { RefuseFunctionElements(x.Span(), t) })
		return typing.ArrayOf(t)
	}
	c.Consumers[x] = struct{}{}
	if len(name.TypeArgs) > 0 {
		c.fit(x, t, c.Annotation(name.TypeArgs[0]))
	}
	return t
}

// stageFunction checks the function in argument i of a stage, and gives its result.
func (c *Checker) stageFunction(x *syntax.Call, i int, result *typing.Type, params ...*typing.Type) *typing.Type {
	arg, want := x.Args[i], typing.FuncType(result, params...)
	site := closureSite{params: want.Sig.Params, mayChange: true}
	if len(params) == 1 {
		site.reference = c.itemReference(x.Args[0])
	}
	if got := c.expecting(arg, site); !c.Unify(got, want) {
		c.mismatch(arg, got, want, fmt.Sprintf(".%s needs %s here, but this is %s", program.StageName(x), Describe(want), Describe(got)))
	}
	return result
}

// reduction is the type of .sum() or .product(). Items that are not numbers need an
// impl of the operator; without one, sum is the built-in, which adds all their floats.
func (c *Checker) reduction(x *syntax.Call, item *typing.Type) *typing.Type {
	name, op, result := x.Fun.(*syntax.Name), syntax.Add, c.Fresh(typing.Anything)
	if name.Name == "product" {
		op = syntax.Mul
	}
	c.Once(typing.GuessArrays, []*typing.Type{item}, c.resumable(func() {
		if item.IsOpen() {
			c.Narrow(item, typing.Numbers)
			c.Unify(item, result)
		}
		t := item
		if !item.IsNumber() {
			t = c.implemented(name, c.implementations(program.Overloadable[op], item), []*typing.Type{item, item})
		}
		switch {
		case t == nil && op == syntax.Add && !c.IsIterator(x.Args[0]):
			c.Builtins[name] = c.job.builtins.Named("sum")
			t = c.builtinCall(x)
		case t == nil && op == syntax.Add && (item.Core().IsNumber() || item.Core().IsRecord()):
			fault.At(name.Span(), "to add all their floats, write sum(…) around the chain; to add them to one another, use fold or write impl Add",
				".sum() adds numbers, or values that have impl Add, but these are %s", Describe(item))
		case t == nil || !c.Unify(t, item):
			fault.At(name.Span(), "", ".%s() needs numbers, or values whose %s gives their own type, but these are %s", name.Name, op, Describe(item))
		}
		c.fit(x, t, result)
	}))
	return result
}

// itemReference is what the items of a sequence refer to, or nil.
func (c *Checker) itemReference(x syntax.Expr) *program.Reference {
	call, ok := x.(*syntax.Call)
	if !c.IsSequence(x) {
		if ref := c.referenceIn(x, nil); ref != nil && !ref.OnRequest {
			return ref
		}
		return nil
	} else if !ok {
		return nil
	}
	switch program.StageName(call) {
	case "iter_mut":
		return &program.Reference{Root: writtenRoot(call.Args[0]).(*syntax.Name)}
	case "enumerate":
		return &program.Reference{Parts: []*program.Reference{nil, c.itemReference(call.Args[0])}}
	case "zip":
		return &program.Reference{Parts: lists.Map(call.Args, c.itemReference)}
	case "rev", "step_by", "skip", "take", "filter", "take_while", "into_iter":
		return c.itemReference(call.Args[0])
	}
	return nil
}

func (c *Checker) rangeOf(x *syntax.Range) *typing.Type {
	c.Sequences[x] = struct{}{}
	return typing.ArrayOf(c.bounds(x.Low, x.High))
}

// sequence checks what a for or a stage runs over, and gives the type of its items.
func (c *Checker) sequence(x syntax.Expr) *typing.Type {
	t, item := c.expr(PlaceOf(x)), c.Fresh(typing.Anything)
	if ref, ok := x.(*syntax.RefMut); ok {
		c.borrow(ref.X)
	}
	if !c.Unify(t, typing.ArrayOf(item)) {
		help := ""
		if t.IsNumber() {
			help = fmt.Sprintf("count with a range: for i in 0..%s { … }", fault.Brief(x))
		} else if t.Is(typing.StringForm) {
			help = fmt.Sprintf("run over its characters: chars(%s)", fault.Brief(x))
		}
		fault.At(x.Span(), help, "expected a range or an array to run over, but this is %s", Describe(t))
	}
	return item
}

func (c *Checker) bounds(low, high syntax.Expr) *typing.Type {
	if call, ok := high.(*syntax.Call); ok && call.Method && isStage(program.StageName(call)) {
		c.refuseLooseRange(low, call)
	}
	t := c.integer(low, "the bound of a range")
	if high != nil {
		c.fit(high, c.integer(high, "the bound of a range"), t)
	}
	return t
}

// adapter checks zip or one of its kin.
func (c *Checker) adapter(name string, x *syntax.Call) *typing.Type {
	args := x.Args
	refuseNamed(x.Named)
	switch {
	case name == "range" && len(args) == 1:
		fault.At(x.Span(), fmt.Sprintf("write for i in 0..%s { … }", fault.Brief(args[0])), "range takes a start and an end, like 0..%s", fault.Brief(args[0]))
	case name == "range" && len(args) == 3:
		fault.At(x.Span(), steppedRange(args[0], args[1], args[2]), "range takes no step")
	case name == "zip" && len(args) > 2:
	case len(args) != program.AdapterArity(name):
		fault.At(x.Span(), "", "%s takes %s, but is given %d", name, fault.Count(program.AdapterArity(name), "argument"), len(args))
	}
	var item *typing.Type
	switch name {
	case "range":
		item = c.bounds(args[0], args[1])
	case "enumerate":
		item = typing.TupleOf(typing.ScalarOf(ir.I64), c.sequence(args[0]))
	case "zip":
		item = typing.TupleOf(lists.Map(args, c.sequence)...)
	default:
		item = c.sequence(args[0])
	}
	if name == "step_by" {
		c.integer(args[1], "a step")
	}
	c.Sequences[x] = struct{}{}
	return typing.ArrayOf(item)
}
