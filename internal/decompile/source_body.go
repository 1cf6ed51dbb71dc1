package decompile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

const (
	maxNoteWidth = 40
	// maxDepth leaves room, below what the parser takes, for the brackets of a statement.
	maxDepth = 900
)

// A sourceBody writes one function in the language itself.
type sourceBody struct {
	*body
	*writer
	// A function is written twice: what the first time assigns, the second declares mutable.
	mutable map[*ir.Value]bool
	wholes  map[string]whole // the compound values in scope, by the text of their first leaf
}

func (w *writer) newSourceBody(s *survey, mutable map[*ir.Value]bool) *sourceBody {
	b := &sourceBody{writer: w, mutable: mutable, wholes: map[string]whole{}}
	b.body = newBody(b, s)
	return b
}

// function writes f, which takes and gives the leaves of sig.
func (w *writer) function(f *ir.Func, sig *Signature) string {
	if w.err != nil {
		return ""
	}
	removeUnused(f)
	s := newSurvey(f)
	// The first draft finds which variables are assigned, and which names they must not hide.
	draft := w.newSourceBody(s, nil)
	if draft.function(f, sig); w.err != nil {
		return ""
	}
	final := w.newSourceBody(s, draft.assigned)
	final.function(f, sig)
	return strings.Join(final.lines, "\n") + "\n"
}

func (b *sourceBody) function(f *ir.Func, sig *Signature) {
	b.line("")
	b.depth++
	names := lists.Map(sig.Params, func(p Param) string { return b.fresh(p.Name) })
	var params []string
	leaves := f.Params()
	for i, p := range sig.Params {
		n, pattern := len(p.Shape.Leaves()), names[i]
		if isLeaf(p.Shape) && leaves[0].Role == ir.Primal {
			pattern = b.pattern(b.declareAs(leaves[0], names[i]))
		} else {
			b.takeApart(atom(names[i]), p.Shape, leaves[:n])
		}
		if p.NoDiff {
			pattern = "no_diff " + pattern
		}
		params, leaves = append(params, pattern+": "+p.typeText()), leaves[n:]
	}
	b.lines[0] = fmt.Sprintf("fn %s(%s) -> %s {", sig.Name, strings.Join(params, ", "), cmp.Or(sig.ResultType, typeText(sig.Result)))
	results := b.statements(f.Body, b.leafOf(sig.Result))
	b.line("%s", b.pack(results, sig.Result).text)
	b.depth--
	b.line("}")
}

func (b *sourceBody) instr(in *ir.Instr) {
	b.fail(b.ctx.Err())
	if len(in.Blocks) > 0 && b.depth == maxDepth {
		b.refuse(in.Span, "its branches and loops nest more than %d deep", maxDepth)
	}
	switch in.Op {
	case ir.OpIf:
		condition, targets := b.beginBranch(in)
		if len(targets) > 0 && !slices.ContainsFunc(targets, func(x *variable) bool { return x != nil }) {
			b.branchValue(in, condition)
		} else {
			b.branch(in, condition, targets)
		}
	case ir.OpFor, ir.OpLoop:
		b.repeat(in)
	case ir.OpCall:
		b.call(in)
	case ir.OpSet, ir.OpAppend:
		b.update(in)
	case ir.OpDropLast:
		b.line("%s.pop();", b.writable(in, b.typed(in.Args[0])).name)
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

func (b *sourceBody) update(in *ir.Instr) {
	old, rest := b.typed(in.Args[0]), lists.Map(in.Args[1:], b.operand)
	x, last := b.writable(in, old), len(rest)-1
	if in.Op == ir.OpAppend {
		b.line("%s.push(%s);", x.name, rest[last].text)
	} else {
		b.line("%s = %s;", indexed(atom(x.name), rest[:last]...).text, rest[last].text)
	}
}

// branchValue writes an if as the value of a let.
func (b *sourceBody) branchValue(in *ir.Instr, condition expr) {
	head := len(b.lines)
	b.line("if %s {", condition.text)
	b.arms(in, func(block *ir.Block) { b.line("%s", tuple(b.statements(block, b.typed)).text) })
	b.line("}")
	lines := b.lines[head:]
	if len(lines) == 5 && len(lines[0])+len(lines[1])+len(lines[3]) <= 2*maxInlineWidth && !strings.Contains(lines[1]+lines[3], "\n") {
		b.lines = b.lines[:head]
		b.line("%s", strings.Join(lists.Map(lines, strings.TrimSpace), " "))
	}
	if v := in.Results[0]; len(in.Results) == 1 && b.isTail(v) && b.depth < maxIndent {
		b.pending, b.waiting[v] = append(b.pending, v), expr{text: strings.TrimSpace(strings.Join(b.lines[head:], "\n")), level: ifLevel}
		b.lines = b.lines[:head]
		return
	}
	b.lines[head] = strings.Replace(b.lines[head], "if", "let "+b.patterns(in.Results)+" = if", 1)
	b.lines[len(b.lines)-1] += ";"
}

// note ends the last line by saying which operation of the function it differentiates.
func (b *sourceBody) note(in *ir.Instr) {
	if in.Role != ir.Adjoint || len(in.Blocks) > 0 || in.Origin == nil || len(in.Origin.Blocks) > 0 {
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

func (b *sourceBody) identifier(name string) string { return identifier(name) }
func (b *sourceBody) isReserved(name string) bool   { return b.reserved[name] }

// pattern is x as a let or a parameter declares it.
func (b *sourceBody) pattern(x *variable) string {
	if x.isMutable || b.mutable[x.first] {
		return "mut " + x.name
	}
	return x.name
}

func (b *sourceBody) let(x *variable, e expr) {
	if e.isEmptyArray {
		b.line("let %s: %s = [];", b.pattern(x), x.t)
	} else {
		b.line("let %s = %s;", b.pattern(x), e.text)
	}
}

func (b *sourceBody) letUnset(x *variable) { b.let(x, b.constant(ir.Zero(x.t), true)) }

func (b *sourceBody) assignAtOnce(targets []*variable, values []expr) {
	b.line("(%s) = (%s);", list(lists.Map(targets, func(x *variable) expr { return atom(x.name) })), list(values))
}

func (b *sourceBody) head(keyword string, condition expr) { b.line("%s %s {", keyword, condition.text) }

func (b *sourceBody) forHead(loop *ir.Instr, counter string, lo, hi expr) {
	span := lo.within(sumLevel) + ".." + hi.within(sumLevel)
	if loop.Reverse {
		span = "(" + span + ").rev()"
	}
	if len(b.uses[loop.Body().Counter()]) == 0 {
		counter = "_"
	}
	b.line("for %s in %s {", counter, span)
}
