package lang

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
)

type loopInfo struct {
	label    string
	serial   int  // of the last variable declared before it
	value    *typ // what break gives; nil for while and for
	carried  []*variable
	assigns  set[*variable]
	counters []*variable // what a failed assertion shows of it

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
		info.testInBody = c.jumps > jumps || len(c.loops) > loops || !isSimple(x.Cond)
		c.loopBody(x.Body)
		syntax.Walk(x.Cond, func(n syntax.Node) bool {
			if name, ok := n.(*syntax.Name); ok && slices.Contains(info.carried, c.locals[name]) {
				info.counters = append(info.counters, c.locals[name])
			}
			return true
		})
	})
	if isForever(x) && !info.broken {
		return c.diverge()
	}
	return tupleOf()
}

// isSimple reports whether a condition declares no variable, so that it can be lowered twice.
func isSimple(cond syntax.Expr) bool {
	if and, ok := cond.(*syntax.Binary); ok {
		return isSimple(and.X)
	}
	_, declares := cond.(*syntax.Is)
	return !declares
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
	ref := c.itemReference(x.Iter)
	c.loop(x, x.LoopHead, func(info *loopInfo) {
		mark := len(c.variables)
		c.pattern(x.Pattern, item, "loop variable", ref)
		info.counters = slices.Clone(c.variables[mark:])
		c.refuseDuplicates(mark)
		c.loopBody(x.Body)
	})
	return tupleOf()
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
