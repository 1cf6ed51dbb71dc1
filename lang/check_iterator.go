package lang

// An iterator has the type of the array of its items, and wherever it is stored or
// passed it is that array. But a chain such as a.iter().map(f).sum() is recorded
// stage by stage, so that lowering can make one loop of it.

import (
	"fmt"
	"maps"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A stage is an adapter, which gives an iterator, or a consumer, which ends one.
type stage struct {
	args     int // beside the iterator
	consumes bool
	// check gives the type of an adapter's items, or of a consumer's result.
	check func(c *checker, x *syntax.Call, item *typ) *typ
}

var stages map[string]stage

func init() { // the checks reach the table, so it cannot be its own initialiser
	same := func(_ *checker, _ *syntax.Call, item *typ) *typ { return item }
	counted := func(c *checker, x *syntax.Call, item *typ) *typ {
		c.integer(x.Args[1], "a count")
		return item
	}
	tested := func(c *checker, x *syntax.Call, item *typ) *typ {
		c.stageFunction(x, 1, scalar(ir.Bool), item)
		return item
	}
	grouped := func(c *checker, x *syntax.Call, item *typ) *typ { return arrayOf(counted(c, x, item)) }
	quantified := func(c *checker, x *syntax.Call, item *typ) *typ {
		tested(c, x, item)
		return scalar(ir.Bool)
	}
	searched := func(c *checker, x *syntax.Call, item *typ) *typ { return c.standardType("Option", tested(c, x, item)) }
	stages = map[string]stage{
		"iter": {check: same}, "into_iter": {check: same}, "iter_mut": {check: same}, "copied": {check: same}, "cloned": {check: same},
		"skip": {args: 1, check: counted}, "take": {args: 1, check: counted},
		"filter": {args: 1, check: tested}, "take_while": {args: 1, check: tested},
		"windows": {args: 1, check: grouped}, "chunks": {args: 1, check: grouped}, "chunks_exact": {args: 1, check: grouped},
		"map": {args: 1, check: func(c *checker, x *syntax.Call, item *typ) *typ {
			return c.stageFunction(x, 1, c.fresh(anything), item)
		}},
		"filter_map": {args: 1, check: func(c *checker, x *syntax.Call, item *typ) *typ {
			kept := c.fresh(anything)
			c.stageFunction(x, 1, c.standardType("Option", kept), item)
			return kept
		}},

		"collect": {consumes: true, check: func(_ *checker, _ *syntax.Call, item *typ) *typ { return arrayOf(item) }},
		"count":   {consumes: true, check: func(*checker, *syntax.Call, *typ) *typ { return scalar(ir.I64) }},
		"sum":     {consumes: true, check: (*checker).reduction},
		"product": {consumes: true, check: (*checker).reduction},
		"any":     {args: 1, consumes: true, check: quantified},
		"all":     {args: 1, consumes: true, check: quantified},
		"find":    {args: 1, consumes: true, check: searched},
		"position": {args: 1, consumes: true, check: func(c *checker, x *syntax.Call, item *typ) *typ {
			tested(c, x, item)
			return c.standardType("Option", scalar(ir.I64))
		}},
		"for_each": {args: 1, consumes: true, check: func(c *checker, x *syntax.Call, item *typ) *typ {
			return c.stageFunction(x, 1, tupleOf(), item)
		}},
		"fold": {args: 2, consumes: true, check: func(c *checker, x *syntax.Call, item *typ) *typ {
			total := c.expr(x.Args[1])
			c.mayChooseCode(total)
			return c.stageFunction(x, 2, total, total, item)
		}},
	}
}

// adapterArity is how many arguments each of the adapters takes that can also be written as functions.
func adapterArity(name string) int {
	return map[string]int{"rev": 1, "enumerate": 1, "range": 2, "step_by": 2, "zip": 2}[name]
}

func isStage(name string) bool { return stages[name].check != nil || adapterArity(name) > 0 }

func stageNames() []string {
	return append(slices.Sorted(maps.Keys(stages)), "rev", "enumerate", "step_by", "zip")
}

func stageName(x *syntax.Call) string { return x.Fun.(*syntax.Name).Name }

func (u *unit) isSequence(x syntax.Expr) bool {
	_, ok := u.sequences[x]
	return ok
}

// isIterator reports whether x is a chain that could only be Rust's: it has more than ranges, zip and its kin, and map.
func (u *unit) isIterator(x syntax.Expr) bool {
	call, ok := x.(*syntax.Call)
	if !ok || !u.isSequence(x) {
		return false
	}
	name := stageName(call)
	return name != "map" && adapterArity(name) == 0 || u.isIterator(call.Args[0])
}

// stage checks receiver.name(…) as a part of a chain, or gives nil if it is none.
func (c *checker) stage(x *syntax.Call, name *syntax.Name, receiver *typ) *typ {
	s := stages[name.Name]
	switch {
	case adapterArity(name.Name) > 0:
		return c.adapter(name.Name, x)
	case s.check == nil, !receiver.is(arrayForm) && !receiver.isOpen():
		return nil
	case builtins()[name.Name] != nil && (!c.isSequence(x.Args[0]) || len(x.Named) > 0):
		return nil // on an array, map and sum are the built-ins
	case len(x.Args)-1 != s.args:
		fail(x.Span(), "see :help "+name.Name, ".%s takes %s, but is given %d", name.Name, count(s.args, "argument"), len(x.Args)-1)
	}
	refuseNamed(x.Named)
	if name.Name == "iter_mut" {
		c.borrow(x.Args[0])
	}
	t := s.check(c, x, c.sequence(x.Args[0]))
	if !s.consumes {
		c.sequences[x] = struct{}{}
		c.afterwards(func() { refuseFunctionElements(x.Span(), t) })
		return arrayOf(t)
	}
	c.consumers[x] = struct{}{}
	if len(name.TypeArgs) > 0 {
		c.fit(x, t, c.annotation(name.TypeArgs[0]))
	}
	return t
}

// stageFunction checks the function in argument i of a stage, and gives its result.
func (c *checker) stageFunction(x *syntax.Call, i int, result *typ, params ...*typ) *typ {
	arg, want := x.Args[i], funcType(result, params...)
	site := closureSite{params: want.sig.params, mayChange: true}
	if len(params) == 1 {
		site.reference = c.itemReference(x.Args[0])
	}
	if got := c.expecting(arg, site); !c.unify(got, want) {
		c.mismatch(arg, got, want, fmt.Sprintf(".%s needs %s here, but this is %s", stageName(x), describe(want), describe(got)))
	}
	return result
}

// reduction is the type of .sum() or .product(). Items that are not numbers need an
// impl of the operator; without one, sum is the built-in, which adds all their floats.
func (c *checker) reduction(x *syntax.Call, item *typ) *typ {
	name, op, result := x.Fun.(*syntax.Name), syntax.Add, c.fresh(anything)
	if name.Name == "product" {
		op = syntax.Mul
	}
	c.once(guessArrays, []*typ{item}, c.resumable(func() {
		if item.isOpen() {
			c.narrow(item, numbers)
			c.unify(item, result)
		}
		t := item
		if !item.isNumber() {
			t = c.implemented(name, c.implementations(overloadable[op], item), []*typ{item, item})
		}
		switch {
		case t == nil && op == syntax.Add && !c.isIterator(x.Args[0]):
			c.builtins[name] = builtins()["sum"]
			t = c.builtinCall(x)
		case t == nil && op == syntax.Add && (item.core().isNumber() || item.core().isRecord()):
			fail(name.Span(), "to add all their floats, write sum(…) around the chain; to add them to one another, use fold or write impl Add",
				".sum() adds numbers, or values that have impl Add, but these are %s", describe(item))
		case t == nil || !c.unify(t, item):
			fail(name.Span(), "", ".%s() needs numbers, or values whose %s gives their own type, but these are %s", name.Name, op, describe(item))
		}
		c.fit(x, t, result)
	}))
	return result
}

// itemReference is what the items of a sequence refer to, or nil.
func (c *checker) itemReference(x syntax.Expr) *reference {
	call, ok := x.(*syntax.Call)
	if !c.isSequence(x) {
		if ref := c.referenceIn(x, nil); ref != nil && !ref.onRequest {
			return ref
		}
		return nil
	} else if !ok {
		return nil
	}
	switch stageName(call) {
	case "iter_mut":
		return &reference{root: writtenRoot(call.Args[0]).(*syntax.Name)}
	case "enumerate":
		return &reference{parts: []*reference{nil, c.itemReference(call.Args[0])}}
	case "zip":
		return &reference{parts: mapped(call.Args, c.itemReference)}
	case "rev", "step_by", "skip", "take", "filter", "take_while", "into_iter":
		return c.itemReference(call.Args[0])
	}
	return nil
}

func (c *checker) rangeOf(x *syntax.Range) *typ {
	c.sequences[x] = struct{}{}
	return arrayOf(c.bounds(x.Low, x.High))
}

// sequence checks what a for or a stage runs over, and gives the type of its items.
func (c *checker) sequence(x syntax.Expr) *typ {
	t, item := c.expr(placeOf(x)), c.fresh(anything)
	if ref, ok := x.(*syntax.RefMut); ok {
		c.borrow(ref.X)
	}
	if !c.unify(t, arrayOf(item)) {
		help := ""
		if t.isNumber() {
			help = fmt.Sprintf("count with a range: for i in 0..%s { … }", brief(x))
		} else if t.is(stringForm) {
			help = fmt.Sprintf("run over its characters: chars(%s)", brief(x))
		}
		fail(x.Span(), help, "expected a range or an array to run over, but this is %s", describe(t))
	}
	return item
}

func (c *checker) bounds(low, high syntax.Expr) *typ {
	if call, ok := high.(*syntax.Call); ok && call.Method && isStage(stageName(call)) {
		c.refuseLooseRange(low, call)
	}
	t := c.integer(low, "the bound of a range")
	if high != nil {
		c.fit(high, c.integer(high, "the bound of a range"), t)
	}
	return t
}

// adapter checks zip or one of its kin.
func (c *checker) adapter(name string, x *syntax.Call) *typ {
	args := x.Args
	refuseNamed(x.Named)
	switch {
	case name == "range" && len(args) == 1:
		fail(x.Span(), fmt.Sprintf("write for i in 0..%s { … }", brief(args[0])), "range takes a start and an end, like 0..%s", brief(args[0]))
	case name == "range" && len(args) == 3:
		fail(x.Span(), steppedRange(args[0], args[1], args[2]), "range takes no step")
	case name == "zip" && len(args) > 2:
	case len(args) != adapterArity(name):
		fail(x.Span(), "", "%s takes %s, but is given %d", name, count(adapterArity(name), "argument"), len(args))
	}
	var item *typ
	switch name {
	case "range":
		item = c.bounds(args[0], args[1])
	case "enumerate":
		item = tupleOf(scalar(ir.I64), c.sequence(args[0]))
	case "zip":
		item = tupleOf(mapped(args, c.sequence)...)
	default:
		item = c.sequence(args[0])
	}
	if name == "step_by" {
		c.integer(args[1], "a step")
	}
	c.sequences[x] = struct{}{}
	return arrayOf(item)
}
