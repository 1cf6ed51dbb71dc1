package check

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func (c *Checker) loop(x syntax.Expr, head syntax.LoopHead, body func(*program.LoopInfo)) *program.LoopInfo {
	for _, attr := range head.Attrs {
		if attr.Arg != nil {
			c.integer(attr.Arg, "the argument of "+attr.Name)
		}
	}
	info := &program.LoopInfo{Label: head.Label, Serial: c.serial, Assigns: lists.Set[*program.Variable]{}}
	f, before, mark := c.Frame, c.diverged, len(c.Variables)
	c.Loops[x], f.Loops = info, append(f.Loops, info)
	body(info)
	c.leaveScope(mark)
	f.Loops, c.diverged = f.Loops[:len(f.Loops)-1], before
	return info
}

func (c *Checker) loopBody(body *syntax.Block) {
	if t := c.expr(body); !c.Unify(t, typing.TupleOf()) {
		fault.At(LastOf(body).Span(), "end it with a ; or print it; to collect the values, write array(n, |i| …)",
			"the body of a loop has no value, but this is %s", Describe(t))
	}
}

func (c *Checker) while(x *syntax.While) *typing.Type {
	info := c.loop(x, x.LoopHead, func(info *program.LoopInfo) {
		jumps, loops := c.jumps, len(c.Loops)
		c.condition(x.Cond)
		info.TestInBody = c.jumps > jumps || len(c.Loops) > loops || !isSimple(x.Cond)
		c.loopBody(x.Body)
		syntax.Walk(x.Cond, func(n syntax.Node) bool {
			if name, ok := n.(*syntax.Name); ok && slices.Contains(info.Carried, c.Locals[name]) {
				info.Counters = append(info.Counters, c.Locals[name])
			}
			return true
		})
	})
	if IsForever(x) && !info.Broken {
		return c.Diverge()
	}
	return typing.TupleOf()
}

// isSimple reports whether a condition declares no variable, so that it can be lowered twice.
func isSimple(cond syntax.Expr) bool {
	if and, ok := cond.(*syntax.Binary); ok {
		return isSimple(and.X)
	}
	_, declares := cond.(*syntax.Is)
	return !declares
}

// IsForever reports whether x is `while true`.
func IsForever(x *syntax.While) bool {
	literal, ok := x.Cond.(*syntax.Bool)
	return ok && literal.Value
}

func (c *Checker) endless(x *syntax.Loop) *typing.Type {
	info := c.loop(x, x.LoopHead, func(info *program.LoopInfo) {
		info.Value = c.Never()
		c.loopBody(x.Body)
	})
	if !info.Broken {
		return c.Diverge()
	}
	return info.Value
}

func (c *Checker) forLoop(x *syntax.For) *typing.Type {
	item := c.sequence(x.Iter)
	ref := c.itemReference(x.Iter)
	c.loop(x, x.LoopHead, func(info *program.LoopInfo) {
		mark := len(c.Variables)
		c.pattern(x.Pattern, item, "loop variable", ref)
		info.Counters = slices.Clone(c.Variables[mark:])
		c.refuseDuplicates(mark)
		c.loopBody(x.Body)
	})
	return typing.TupleOf()
}

// target finds the loop that a break or continue is for.
func (c *Checker) target(x syntax.Expr, label, keyword string) *program.LoopInfo {
	var labels []string
	for i, loop := range slices.Backward(c.Frame.Loops) {
		if label == "" || label == loop.Label {
			c.Targets[x] = loop
			c.LeaveLoops(i + 1)
			return loop
		}
		labels = append(labels, "'"+loop.Label)
	}
	if len(labels) > 0 {
		fault.At(x.Span(), didYouMean("'"+label, labels, fmt.Sprintf("label one: '%s: for …", label)), "no loop around this is labelled '%s", label)
	}
	fault.At(x.Span(), "to leave a function or closure, write return", "%s can only be used in a loop", keyword)
	return nil
}

// LeaveLoops notes that a jump leaves all but the outermost kept loops.
func (c *Checker) LeaveLoops(kept int) {
	for _, loop := range c.Frame.Loops[kept:] {
		loop.Stops = true
	}
}

func (c *Checker) breakOut(x *syntax.Break) {
	loop := c.target(x, x.Label, "break")
	loop.Stops, loop.Broken = true, true
	switch {
	case x.Value != nil && loop.Value == nil:
		fault.At(x.Span(), "assign the value to a variable, then break", "only a `loop` can break with a value")
	case x.Value != nil:
		c.expect(x.Value, loop.Value)
	case loop.Value != nil && !c.Unify(loop.Value, typing.TupleOf()):
		fault.At(x.Span(), "give it a value: break …;", "this loop gives %s, but this break gives nothing", loop.Value)
	}
}
