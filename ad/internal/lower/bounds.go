package lower

import (
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// checkBounds says why the tape made by the given instruction cannot be static. It
// can if each loop that pushes has max_iters, or a trip count that is known before
// the outermost loop starts. The lengths of arrays count as known.
func checkBounds(l *layouts, f *ir.Func, tape *ir.Instr) error {
	c := &boundsCheck{layouts: l, checked: map[boundsContext]bool{}, running: map[*ir.Func]bool{}}
	frame := c.enter(tape.Result(), nil, ir.Span{})
	if f.Replay {
		frame.replay = f.Body
	}
	return frame.block(tape.Parent, false)
}

type boundsCheck struct {
	layouts *layouts
	checked map[boundsContext]bool
	running map[*ir.Func]bool
}

type boundsContext struct {
	half   tapeParam
	inLoop bool
	late   string
}

// A boundsFrame checks one function.
type boundsFrame struct {
	check *boundsCheck
	tape  *ir.Value
	site  ir.Span
	late  map[*ir.Value]bool // the values that are not known until a loop is under way
	free  *rewrite.FreeValues
	// replay is the body of a checkpoint's replay. To the user that is one trip, though it may loop over several.
	replay *ir.Block
}

func (c *boundsCheck) enter(tape *ir.Value, late []*ir.Value, site ir.Span) *boundsFrame {
	frame := &boundsFrame{check: c, tape: tape, site: site, late: map[*ir.Value]bool{}, free: rewrite.NewFreeValues(nil)}
	frame.markLate(late)
	return frame
}

func (c *boundsFrame) markLate(values []*ir.Value) {
	for _, v := range values {
		c.late[v] = true
	}
}

func (c *boundsFrame) isLate(v *ir.Value) bool { return c.late[v] }

func (c *boundsFrame) block(block *ir.Block, inLoop bool) error {
	for _, in := range block.Instrs {
		if own := c.check.layouts.of(in, c.tape); own.pushes > 0 || own.recursive {
			if err := c.pusher(in, inLoop); err != nil {
				return err
			}
		}
		operands := slices.Concat(in.Args, c.free.Of(in))
		if inLoop && in.Op != ir.OpLen && (in.Op == ir.OpPop || slices.ContainsFunc(operands, c.isLate)) {
			c.markLate(in.Results)
		}
	}
	return nil
}

func (c *boundsFrame) pusher(in *ir.Instr, inLoop bool) error {
	if in.Op == ir.OpCall {
		return c.call(in, inLoop)
	}
	if in.Op.IsLoop() && (in.Parent != c.replay || !in.Bounded) {
		if reason := c.whyUnbounded(in); reason != "" {
			return &ir.Error{
				Span:    in.Span.Or(c.site),
				Message: fmt.Sprintf("the static tape needs a bound for this loop, such as max_iters: %s", reason),
				Help:    "write #[max_iters(n)] before it, or use --tape stack",
			}
		}
		c.markLate(in.Body().Params)
		inLoop = true
	}
	for _, block := range in.Blocks {
		if err := c.block(block, inLoop); err != nil {
			return err
		}
	}
	return nil
}

func (c *boundsFrame) whyUnbounded(loop *ir.Instr) string {
	terms := map[*ir.Value]int64{}
	switch {
	case loop.Bounded:
		return ""
	case loop.Op == ir.OpLoop && hasNoBound(loop):
		return "its trip count is not known until it ends"
	case loop.Op == ir.OpLoop:
		c.addLateTerms(terms, loop.Bound(), 1, 0)
	default:
		c.addLateTerms(terms, loop.Hi(), 1, 0)
		c.addLateTerms(terms, loop.Lo(), -1, 0)
	}
	for _, factor := range terms {
		if factor != 0 {
			return "its trip count depends on the loop around it"
		}
	}
	return ""
}

// addLateTerms adds factor*v to a sum, so that the late part of (i + 3) - i cancels.
func (c *boundsFrame) addLateTerms(terms map[*ir.Value]int64, v *ir.Value, factor int64, depth int) {
	const maxDepth = 8
	if !c.late[v] {
		return
	}
	add := func(v *ir.Value, factor int64) { c.addLateTerms(terms, v, factor, depth+1) }
	switch in := v.Def; {
	case in == nil || depth == maxDepth:
		terms[v] += factor
	case in.Op == ir.OpCopy || in.Op == ir.OpCast && in.Args[0].Type.Kind.IsInt():
		add(in.Args[0], factor)
	case in.Op == ir.OpAdd:
		add(in.Args[0], factor)
		add(in.Args[1], factor)
	case in.Op == ir.OpSub:
		add(in.Args[0], factor)
		add(in.Args[1], -factor)
	case in.Op == ir.OpMul && in.Args[0].IsConst():
		add(in.Args[1], factor*in.Args[0].Int())
	case in.Op == ir.OpMul && in.Args[1].IsConst():
		add(in.Args[0], factor*in.Args[1].Int())
	default:
		terms[v] += factor
	}
}

func (c *boundsFrame) call(in *ir.Instr, inLoop bool) error {
	half, late := tapeParam{in.Callee, slices.Index(in.Args, c.tape)}, lists.Map(in.Args, c.isLate)
	context := boundsContext{half, inLoop, lists.Key(late)}
	switch {
	case c.check.running[half.f] && !in.Bounded && in.Role == ir.Primal:
		name, _, _ := strings.Cut(half.f.Name, ".")
		return &ir.Error{
			Span:    in.Span.Or(c.site),
			Message: fmt.Sprintf("the static tape has no bound for the recursion in %s", name),
			Help:    "use --tape stack, or write it as a loop under #[max_iters(n)]",
		}
	case c.check.running[half.f] || c.check.checked[context]:
		return nil
	}
	c.check.checked[context], c.check.running[half.f] = true, true
	defer delete(c.check.running, half.f)
	return c.check.enter(half.f.Params()[half.place], lists.Pick(half.f.Params(), late), in.Span.Or(c.site)).block(half.f.Body, inLoop)
}
