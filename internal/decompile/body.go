package decompile

import (
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/ir"
)

const (
	maxIndent      = 16
	maxInlineWidth = 48 // a longer expression gets a let of its own
	maxNoteWidth   = 40
)

// A body writes one function as statements. It turns SSA back into variables, and
// temporaries back into nested expressions.
type body struct {
	*writer
	*survey
	lines []string
	depth int

	position int
	loop     *ir.Instr
	elses    []extent

	homes        map[*ir.Value]*variable
	destinations map[*ir.Value]*variable // where a yield will put a value
	latest       map[string]*variable    // by stem
	visible      map[string]bool
	suffixes     map[string]int
	undo         []func()

	// pending are the temporaries that wait to be written into their one use. No
	// variable is assigned while any waits.
	pending []*ir.Value
	waiting map[*ir.Value]expr

	// A function is written twice: what the first time assigns, the second declares mutable.
	assigned, mutable map[*ir.Value]bool
	wholes            map[string]whole // the compound values in scope, by the text of their first leaf
	lastNote          string
}

func (w *writer) newBody(s *survey, mutable map[*ir.Value]bool) *body {
	return &body{
		writer: w, survey: s, mutable: mutable, assigned: map[*ir.Value]bool{},
		homes: map[*ir.Value]*variable{}, destinations: map[*ir.Value]*variable{}, latest: map[string]*variable{},
		visible: map[string]bool{}, suffixes: map[string]int{}, waiting: map[*ir.Value]expr{}, wholes: map[string]whole{},
	}
}

func (b *body) line(format string, args ...any) {
	b.lines = append(b.lines, strings.Repeat("    ", min(b.depth, maxIndent))+fmt.Sprintf(format, args...))
}

// flush gives each temporary that still waits a let.
func (b *body) flush() {
	for _, v := range b.pending {
		if e, ok := b.waiting[v]; ok {
			delete(b.waiting, v)
			b.let(b.declare(v), e)
			b.note(v.Def)
		}
	}
	b.pending = nil
}

func (b *body) let(x *variable, e expr) {
	if e.isEmptyArray {
		b.line("let %s: %s = [];", b.pattern(x), x.t)
	} else {
		b.line("let %s = %s;", b.pattern(x), e.text)
	}
}

// note ends the last line by saying which operation of the function it differentiates.
func (b *body) note(in *ir.Instr) {
	if in.Role != ir.Adjoint || in.Origin == nil || len(in.Origin.Blocks) > 0 {
		return
	}
	span := in.Origin.Span.Or(in.Span) // within a built-in, the user's call
	if !span.IsUsers() {
		return
	}
	text := span.Text()
	text, _, _ = strings.Cut(text[:min(len(text), 4*maxNoteWidth)], "\n")
	if text = display.Printable(display.Shorten(strings.TrimSuffix(text, ";"), maxNoteWidth)); text != b.lastNote {
		b.lines[len(b.lines)-1] += "  // pullback of " + text
		b.lastNote = text
	}
}

// statements writes the instructions of a block, and gives what it yields.
func (b *body) statements(block *ir.Block, operand func(*ir.Value) expr) []expr {
	for _, in := range block.Instrs {
		b.position++
		b.fail(b.ctx.Err())
		b.instr(in)
	}
	b.position++
	yields := mapped(block.Yield, operand)
	b.flush()
	return yields
}

func (b *body) instr(in *ir.Instr) {
	switch in.Op {
	case ir.OpIf:
		b.branch(in)
	case ir.OpFor, ir.OpLoop:
		b.repeat(in)
	case ir.OpCall:
		b.call(in)
	case ir.OpSet, ir.OpAppend:
		b.update(in)
	case ir.OpPop:
		b.flush()
		b.line("let %s: %s = %s();", b.pattern(b.declare(in.Result())), in.Result().Type.Plain(), b.builtin("pop"))
	case ir.OpPush:
		b.effect(b.builtinCall("push", b.typed(in.Last())))
	case ir.OpAssert:
		b.effect(b.builtinCall("assert", b.operand(in.Args[0])))
	case ir.OpSameShape:
		b.effect(b.builtinCall("assert", binary(b.builtinCall("len", b.typed(in.Args[0])), "==", b.builtinCall("len", b.typed(in.Args[1])))))
	case ir.OpGlobal:
		b.global(in)
	case ir.OpHost:
		b.host(in)
	default:
		b.define(in, b.expression(in), true)
	}
}

func (b *body) effect(e expr) {
	b.flush()
	b.line("%s;", e.text)
}

// isTail reports whether v, which has just been computed, is the value of its block and no more.
func (b *body) isTail(v *ir.Value) bool {
	block := v.Block()
	return b.position+1 == b.extents[block].end && len(block.Yield) == 1 && block.Yield[0] == v && b.destinations[v] == nil
}

// define gives the one result of in the value e.
func (b *body) define(in *ir.Instr, e expr, isPure bool) {
	v := in.Result()
	if b.isTail(v) && b.reuse(v, b.position) == nil || isPure && len(b.uses[v]) == 1 && b.isTemporary(v) && b.destinations[v] == nil && len(e.text) <= maxInlineWidth {
		b.pending, b.waiting[v] = append(b.pending, v), e
		return
	}
	b.flush()
	x := b.reuse(v, b.position)
	switch {
	case x == nil:
		b.let(b.declare(v), e)
	case e.left != nil && e.left.text == x.name:
		b.line("%s %s= %s;", x.name, e.operator, e.right.text)
	case e.left != nil && e.right.text == x.name && e.operator == "+":
		b.line("%s += %s;", x.name, e.left.text)
	case e.text == x.name:
		b.hold(x, v)
		return
	default:
		b.line("%s = %s;", x.name, e.text)
	}
	if x != nil {
		b.assign(x, v)
	}
	b.note(in)
}

// update writes into an array, after copying it if the old one is still needed.
func (b *body) update(in *ir.Instr) {
	old, rest := b.typed(in.Args[0]), mapped(in.Args[1:], b.operand)
	b.flush()
	x := b.homes[in.Args[0]]
	if x == nil || x.holder != in.Args[0] || !b.canTake(x, in.Result(), b.position) {
		x = b.declare(in.Result())
		b.let(x, old)
	}
	b.assign(x, in.Result())
	last := len(rest) - 1
	if in.Op == ir.OpAppend {
		b.line("%s.push(%s);", x.name, rest[last].text)
	} else {
		b.line("%s = %s;", indexed(atom(x.name), rest[:last]...).text, rest[last].text)
	}
}

func mapped[T, U any](list []T, with func(T) U) []U {
	out := make([]U, len(list))
	for i, item := range list {
		out[i] = with(item)
	}
	return out
}
