package decompile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// A cBody writes one function in C.
type cBody struct {
	*body
	*cWriter
	mentionsRun bool
	quoted      quotedLine        // the latest
	magnitudes  map[*ir.Value]int // see magnitude
}

func (b *cBody) instr(in *ir.Instr) {
	b.fail(b.ctx.Err())
	switch in.Op {
	case ir.OpIf:
		condition, targets := b.beginBranch(in)
		b.branch(in, condition, targets)
	case ir.OpFor, ir.OpLoop:
		b.flush() // C would compute the end of a range again on each trip
		b.repeat(in)
	case ir.OpCall:
		b.call(in)
	case ir.OpSet, ir.OpAppend, ir.OpPut, ir.OpAccum:
		b.update(in)
	case ir.OpDropLast:
		array := b.writable(in, b.operand(in.Args[0]))
		b.statement(in, "%s;", b.runtime("ad_drop_last", atom("&"+array.name)).text)
	case ir.OpStore:
		for _, v := range in.Args[1:] {
			b.statement(in, "%s->%s = %s;", b.runtime("ad_push", b.operand(in.Args[0])).text, CMember(v.Type), b.operand(v).text)
		}
	case ir.OpLoad:
		b.load(in)
	case ir.OpAssert:
		b.assert(in)
	case ir.OpSameShape:
		call := b.runtime("ad_same_shape", b.operand(in.Args[0]), b.operand(in.Args[1]), lineOf(in), atom(cString(shapeFormat(in.Text))))
		b.statement(in, "%s;", call.text)
	case ir.OpHost:
		b.results(in, b.hostCall)
	default:
		// C leaves open the order within an expression, so only plain reads and arithmetic nest.
		isPure := !in.HasEffect() && !isNarrowed(in) && (!in.Op.IsOnArrays() && in.Op != ir.OpTape || isRead(in))
		b.result(in, b.expression(in), isPure)
	}
}

func isRead(in *ir.Instr) bool { return in.Op == ir.OpGet || in.Op == ir.OpPeek || in.Op == ir.OpLen }

// isNarrowed reports whether a compiler can see that the result of in has few values.
// Nested, it would draw a warning of a comparison that has only one outcome, so it gets a variable.
func isNarrowed(in *ir.Instr) bool {
	return in.Op.IsBitwise() || in.Op == ir.OpCopy && in.Args[0].IsConst() || in.Op == ir.OpCast && in.Result().Type.Kind.IsInt() && !in.Args[0].Type.HasFloats()
}

func (b *cBody) result(in *ir.Instr, e expr, isPure bool) {
	if len(b.uses[in.Result()]) == 0 {
		b.statement(in, "(void)%s;", e.within(unaryLevel))
	} else {
		b.define(in, e, isPure)
	}
}

func (b *cBody) statement(in *ir.Instr, format string, args ...any) {
	b.flush()
	b.line(format, args...)
	b.note(in)
}

// runtime is a call that takes the run.
func (b *cBody) runtime(name string, args ...expr) expr {
	b.usesRun, b.mentionsRun = true, true
	return apply(name, slices.Concat([]expr{atom("run")}, args)...)
}

func lineOf(in *ir.Instr) expr {
	if !in.Span.IsUsers() {
		return atom("0")
	}
	return atom(strconv.Itoa(in.Span.Line()))
}

func (b *cBody) call(in *ir.Instr) {
	switch {
	case in.Callee == cRetain:
		b.effect(apply(cRetain.Name, b.operand(in.Args[0])))
		return
	case in.Callee == cRelease:
		b.effect(b.runtime(cRelease.Name, b.operand(in.Args[0])))
		return
	case b.recursive[in.Callee]:
		b.statement(in, "%s;", b.runtime("ad_enter", lineOf(in)).text)
		defer func() { b.effect(atom("run->depth--")) }()
	}
	b.results(in, func(in *ir.Instr, args []expr) expr {
		if b.TakesRun {
			return b.runtime(b.names[in.Callee], args...)
		}
		return apply(b.names[in.Callee], args...)
	})
}

// results writes a call, which takes a pointer for each result unless it has exactly one.
func (b *cBody) results(in *ir.Instr, call func(*ir.Instr, []expr) expr) {
	args := lists.Map(in.Args, b.operand)
	if len(in.Results) == 1 {
		b.result(in, call(in, args), false)
		return
	}
	b.flush()
	for _, v := range in.Results {
		x := b.declare(v)
		b.letUnset(x)
		b.note(in)
		args = append(args, atom("&"+x.name))
	}
	b.statement(in, "%s;", call(in, args).text)
}

func (b *cBody) load(in *ir.Instr) {
	for _, v := range in.Results {
		popped := apply("ad_pop", b.operand(in.Args[0])).text
		if b.flush(); len(b.uses[v]) == 0 {
			b.line("%s;", popped)
		} else {
			b.let(b.declare(v), atom(popped+"."+CMember(v.Type)))
		}
		b.note(in)
	}
}

// update writes through a pointer into the array, which the runtime first makes the variable's own.
func (b *cBody) update(in *ir.Instr) {
	if slices.ContainsFunc(in.Args[1:], b.waitsOnArray) {
		b.flush() // finding the place may move an array
	}
	old, rest := b.operand(in.Args[0]), lists.Map(in.Args[1:], b.operand)
	path, value := rest[:len(rest)-1], rest[len(rest)-1]
	t, array, element := in.Result().Type, atom("&"+b.writable(in, old).name), ""
	step := func(place expr) {
		t = t.At(1)
		element = place.text + "->" + CMember(t)
		array = atom("&" + element)
	}
	for _, i := range path {
		switch {
		case in.Op == ir.OpSet:
			step(b.runtime("ad_element", array, i, lineOf(in)))
		case t.Rank > 1:
			step(b.runtime("ad_row_entry", array, i))
		default:
			step(b.runtime("ad_entry", array, i))
		}
	}
	switch {
	case in.Op == ir.OpAppend:
		step(b.runtime("ad_append", array, atom(CContents(t))))
		b.statement(in, "%s = %s;", element, value.text)
	case in.Op == ir.OpAccum && t.IsArray():
		b.statement(in, "%s;", b.runtime("ad_add", array, value, cFloatKind(t)).text)
	case in.Op == ir.OpAccum:
		b.statement(in, "%s += %s;", element, value.text)
	case t.IsArray():
		b.statement(in, "%s;", b.runtime("ad_replace", array, value).text)
	default:
		b.statement(in, "%s = %s;", element, value.text)
	}
}

func (b *cBody) waitsOnArray(v *ir.Value) bool {
	return slices.ContainsFunc(b.waiting[v].reads, func(x *variable) bool { return x.t.IsArray() })
}

func cFloatKind(t ir.Type) expr { return atom("AD_" + strings.ToUpper(t.Kind.String())) }

func (b *cBody) assert(in *ir.Instr) {
	ok, format := b.operand(in.Args[0]), strings.ReplaceAll(in.Text, "%", "%%")
	var values []expr
	for _, v := range in.Args[1:] {
		verb, value := "%g", b.operand(v)
		if v.Type.Kind == ir.Bool {
			verb, value = "%s", atom(value.within(orLevel)+` ? "true" : "false"`)
		} else if v.Type.Kind.IsInt() {
			verb, value = "%lld", cCast("long long", value)
		}
		format, values = strings.Replace(format, "{}", verb, 1), append(values, value)
	}
	failure := b.runtime("ad_fail", slices.Concat([]expr{atom("ADREPL_ASSERTION"), lineOf(in), atom(cString(format))}, values)...)
	b.statement(in, "if (%s) %s;", prefixed("!", ok).text, failure.text)
}

// shapeFormat is the message of a same_shape, for printf with the two lengths.
func shapeFormat(text string) string {
	if text = strings.ReplaceAll(text, "%", "%%"); !strings.Contains(text, "{}") {
		text = strings.TrimPrefix(text+": the lengths are {} and {}", ": ")
	}
	return strings.Replace(text, "{}", "%lld", 2)
}

// note puts the user's line above the first statement that comes from it.
func (b *cBody) note(in *ir.Instr) {
	here := quotedLine{in.Span.Source, in.Span.Line(), in.Role == ir.Adjoint}
	isRecomputed := here == quotedLine{b.quoted.source, b.quoted.number, false}
	if !in.Span.IsUsers() || here == b.quoted || isRecomputed || in.Op == ir.OpTape || in.Op == ir.OpFit {
		return
	}
	b.quoted = here
	start := strings.LastIndexByte(in.Span.Source.Text[:in.Span.Start], '\n') + 1
	text := in.Span.Source.Text[max(start, in.Span.Start-maxQuoted):]
	text, _, _ = strings.Cut(text[:min(len(text), 2*maxQuoted)], "\n")
	b.line("// %sline %d: %s", map[bool]string{true: "pullback of "}[here.isPullback], here.number, CComment(strings.ToValidUTF8(text, "")))
	last := len(b.lines) - 1
	b.lines[last-1], b.lines[last] = b.lines[last], b.lines[last-1]
}

type quotedLine struct {
	source     *ir.Source
	number     int
	isPullback bool
}

// maxQuoted bounds the work on a line of megabytes.
const maxQuoted = 400

func (b *cBody) identifier(name string) string { return CIdentifier(name) }
func (b *cBody) isReserved(name string) bool   { return b.taken.Has(name) }

func (b *cBody) let(x *variable, e expr) { b.line("%s = %s;", CDeclaration(x.t, x.name), e.text) }
func (b *cBody) letUnset(x *variable)    { b.line("%s;", CDeclaration(x.t, x.name)) }

func (b *cBody) assignAtOnce(targets []*variable, values []expr) {
	next := make([]string, len(targets))
	for i, x := range targets {
		next[i] = b.fresh("next_" + x.name)
		b.line("%s = %s;", CDeclaration(x.t, next[i]), values[i].text)
	}
	for i, x := range targets {
		b.line("%s = %s;", x.name, next[i])
	}
}

func (b *cBody) head(keyword string, condition expr) { b.line("%s (%s) {", keyword, condition.text) }

func (b *cBody) forHead(loop *ir.Instr, counter string, lo, hi expr) {
	switch {
	case !loop.Reverse:
		b.line("for (int64_t %[1]s = %[2]s; %[1]s < %[3]s; %[1]s++) {", counter, lo.text, hi.text)
	case b.magnitude(loop.Lo()) < wordBits && b.magnitude(loop.Hi()) < wordBits:
		b.line("for (int64_t %[1]s = %[3]s - 1; %[1]s >= %[2]s; %[1]s--) {", counter, lo.text, hi.text)
	default: // this form cannot overflow
		b.line("for (int64_t %[1]s = %[3]s; %[1]s > %[2]s;) { %[1]s--;", counter, lo.text, hi.text)
	}
}
