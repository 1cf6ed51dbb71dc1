package decompile

import (
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

const (
	maxIndent      = 16
	maxInlineWidth = 48 // a longer expression gets a let of its own
)

// A language is what differs between writing source and writing C.
type language interface {
	// instr writes any instruction, with the help of its body.
	instr(*ir.Instr)
	// note says, beside the last line, where an instruction comes from.
	note(*ir.Instr)

	identifier(name string) string
	isReserved(name string) bool
	constant(v *ir.Value, saysType bool) expr

	let(*variable, expr)
	// letUnset declares a variable that each arm of a branch will assign.
	letUnset(*variable)
	// assignAtOnce reads all values before it writes any variable.
	assignAtOnce([]*variable, []expr)
	// head opens an if or a while, and forHead a for.
	head(keyword string, condition expr)
	forHead(loop *ir.Instr, counter string, lo, hi expr)
}

// A body writes one function as statements. It turns SSA back into variables, and
// temporaries back into nested expressions.
type body struct {
	language language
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

	assigned map[*ir.Value]bool // the variables that change, by their first value
	lastNote string
}

func newBody(l language, s *survey) *body {
	return &body{
		language: l, survey: s, assigned: map[*ir.Value]bool{},
		homes: map[*ir.Value]*variable{}, destinations: map[*ir.Value]*variable{}, latest: map[string]*variable{},
		visible: map[string]bool{}, suffixes: map[string]int{}, waiting: map[*ir.Value]expr{},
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
			b.language.let(b.declare(v), e)
			b.language.note(v.Def)
		}
	}
	b.pending = nil
}

// statements writes the instructions of a block, and gives what it yields.
func (b *body) statements(block *ir.Block, operand func(*ir.Value) expr) []expr {
	for _, in := range block.Instrs {
		b.position++
		b.language.instr(in)
	}
	b.position++
	yields := lists.Map(block.Yield, operand)
	b.flush()
	return yields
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
	if b.isTail(v) && b.reuse(v, b.position) == nil || isPure && len(b.uses[v]) == 1 && isTemporary(v) && b.destinations[v] == nil && len(e.text) <= maxInlineWidth {
		b.pending, b.waiting[v] = append(b.pending, v), e
		return
	}
	b.flush()
	x := b.reuse(v, b.position)
	switch {
	case x == nil:
		b.language.let(b.declare(v), e)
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
	b.language.note(in)
}

// writable is the variable in which to carry out a write to the array old: its own, unless the old array is still needed.
func (b *body) writable(in *ir.Instr, old expr) *variable {
	b.flush()
	x := b.homes[in.Args[0]]
	if x == nil || x.holder != in.Args[0] || !b.canTake(x, in.Result(), b.position) {
		x = b.declare(in.Result())
		b.language.let(x, old)
	}
	b.assign(x, in.Result())
	return x
}
