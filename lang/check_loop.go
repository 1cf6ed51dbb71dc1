package lang

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

type loopInfo struct {
	label   string
	serial  int  // of the last variable declared before it
	value   *typ // what break gives; nil for while and for
	carried []*variable
	assigns set[*variable]

	stops      bool // something leaves it early
	broken     bool // by a break of its own
	testInBody bool // the condition of a while holds a jump or a loop, so it is not lowered twice
}

func (c *checker) loop(x syntax.Expr, head syntax.LoopHead, body func(*loopInfo)) *loopInfo {
	for _, attr := range head.Attrs {
		if attr.Arg != nil {
			c.integer(attr.Arg, "the argument of "+attr.Name)
		}
	}
	info := &loopInfo{label: head.Label, serial: c.serial, assigns: set[*variable]{}}
	f, before, mark := c.frame, c.diverged, len(c.variables)
	c.loops[x], f.loops = info, append(f.loops, info)
	body(info)
	c.leaveScope(mark)
	f.loops, c.diverged = f.loops[:len(f.loops)-1], before
	return info
}

func (c *checker) loopBody(body *syntax.Block) {
	if t := c.expr(body); !c.unify(t, tupleOf()) {
		fail(lastOf(body).Span(), "end it with a ; or print it; to collect the values, write array(n, |i| …)",
			"the body of a loop has no value, but this is %s", describe(t))
	}
}

func (c *checker) while(x *syntax.While) *typ {
	info := c.loop(x, x.LoopHead, func(info *loopInfo) {
		jumps, loops := c.jumps, len(c.loops)
		c.condition(x.Cond)
		info.testInBody = c.jumps > jumps || len(c.loops) > loops
		c.loopBody(x.Body)
	})
	if isForever(x) && !info.broken {
		return c.diverge()
	}
	return tupleOf()
}

// isForever reports whether x is `while true`.
func isForever(x *syntax.While) bool {
	literal, ok := x.Cond.(*syntax.Bool)
	return ok && literal.Value
}

func (c *checker) endless(x *syntax.Loop) *typ {
	info := c.loop(x, x.LoopHead, func(info *loopInfo) {
		info.value = c.never()
		c.loopBody(x.Body)
	})
	if !info.broken {
		return c.diverge()
	}
	return info.value
}

func (c *checker) forLoop(x *syntax.For) *typ {
	item := c.sequence(x.Iter)
	c.loop(x, x.LoopHead, func(*loopInfo) {
		mark := len(c.variables)
		c.pattern(x.Pattern, item, "loop variable")
		c.refuseDuplicates(mark)
		c.loopBody(x.Body)
	})
	return tupleOf()
}

// adapterArity is how many arguments each of the calls takes that make a sequence.
func adapterArity(name string) int {
	switch name {
	case "rev", "enumerate":
		return 1
	case "range", "step_by", "zip":
		return 2
	}
	return 0
}

// adapted is the type of a range or an adapter, or nil for another call. A for
// runs over its items one by one; anything else gets them as an array.
func (c *checker) adapted(x syntax.Expr) *typ {
	var item *typ
	switch x := x.(type) {
	case *syntax.Range:
		item = c.bounds(x.Low, x.High)
	case *syntax.Call:
		name, ok := x.Fun.(*syntax.Name)
		if !ok || adapterArity(name.Name) == 0 {
			return nil
		}
		if v, def, _ := c.resolve(name, true); v != nil || def != nil {
			return nil
		}
		item = c.adapter(name.Name, x)
	}
	c.sequences[x] = struct{}{}
	return arrayOf(item)
}

// sequence checks what a for runs over, and gives the type of its items.
func (c *checker) sequence(x syntax.Expr) *typ {
	t, item := c.expr(x), c.fresh(anything)
	if !c.unify(t, arrayOf(item)) {
		help := ""
		if t.isNumber() {
			help = fmt.Sprintf("count with a range: for i in 0..%s { … }", brief(x))
		}
		fail(x.Span(), help, "expected a range or an array to run over, but this is %s", describe(t))
	}
	return item
}

func (c *checker) bounds(low, high syntax.Expr) *typ {
	t := c.integer(low, "the bound of a range")
	c.fit(high, c.integer(high, "the bound of a range"), t)
	return t
}

func (c *checker) adapter(name string, x *syntax.Call) *typ {
	args := x.Args
	switch {
	case name == "range" && len(args) == 1:
		fail(x.Span(), fmt.Sprintf("write for i in 0..%s { … }", brief(args[0])), "range takes a start and an end, like 0..%s", brief(args[0]))
	case name == "range" && len(args) == 3:
		fail(x.Span(), fmt.Sprintf("write (%s..%s).step_by(k), with .rev() to count down", brief(args[0]), brief(args[1])), "range takes no step")
	case name == "zip" && len(args) > 2:
	case len(args) != adapterArity(name):
		fail(x.Span(), "", "%s takes %s, but is given %d", name, count(adapterArity(name), "argument"), len(args))
	}
	switch name {
	case "range":
		return c.bounds(args[0], args[1])
	case "enumerate":
		return tupleOf(scalar(ir.I64), c.sequence(args[0]))
	case "zip":
		return tupleOf(mapped(args, c.sequence)...)
	}
	item := c.sequence(args[0])
	if name == "step_by" {
		c.integer(args[1], "a step")
	}
	return item
}

// target finds the loop that a break or continue is for.
func (c *checker) target(x syntax.Expr, label, keyword string) *loopInfo {
	var labels []string
	for i, loop := range slices.Backward(c.frame.loops) {
		if label == "" || label == loop.label {
			c.targets[x] = loop
			c.leaveLoops(i + 1)
			return loop
		}
		labels = append(labels, "'"+loop.label)
	}
	if len(labels) > 0 {
		fail(x.Span(), didYouMean("'"+label, labels, fmt.Sprintf("label one: '%s: for …", label)), "no loop around this is labelled '%s", label)
	}
	fail(x.Span(), "to leave a function or closure, write return", "%s can only be used in a loop", keyword)
	return nil
}

// leaveLoops notes that a jump leaves all but the outermost kept loops.
func (c *checker) leaveLoops(kept int) {
	for _, loop := range c.frame.loops[kept:] {
		loop.stops = true
	}
}

func (c *checker) breakOut(x *syntax.Break) {
	loop := c.target(x, x.Label, "break")
	loop.stops, loop.broken = true, true
	switch {
	case x.Value != nil && loop.value == nil:
		fail(x.Span(), "assign the value to a variable, then break", "only a `loop` can break with a value")
	case x.Value != nil:
		c.expect(x.Value, loop.value)
	case loop.value != nil && !c.unify(loop.value, tupleOf()):
		fail(x.Span(), "give it a value: break …;", "this loop gives %s, but this break gives nothing", loop.value)
	}
}
