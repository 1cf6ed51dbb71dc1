package listing

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// operandForms has the instructions whose text depends on their operands alone.
var operandForms = [...]string{ir.OpCopy: "$", ir.OpSelect: "`if $ { $ } `else { $ }", ir.OpIf: "`if $"}

// form writes text in which each $ is one of values, and a word after ` is a keyword.
func (p *printer) form(text string, values ...*ir.Value) {
	for text != "" {
		end := strings.IndexAny(text, "$`")
		switch {
		case end < 0:
			end = len(text)
			p.text(text)
		case end > 0:
			p.text(text[:end])
		case text[0] == '$':
			p.value(values[0])
			values, end = values[1:], 1
		default:
			end = strings.IndexByte(text, ' ')
			p.keyword(text[1:end])
		}
		text = text[end:]
	}
}

func (p *printer) separate(i int) {
	if i > 0 {
		p.text(", ")
	}
}

// shown is values without the tape, if there is only one.
func (p *printer) shown(values []*ir.Value) []*ir.Value {
	isHidden := func(v *ir.Value) bool { return v != nil && v.IsTape() && (p.hideTapes || p.unseen[v]) }
	if slices.ContainsFunc(values, isHidden) {
		return slices.DeleteFunc(slices.Clone(values), isHidden)
	}
	return values
}

func (p *printer) list(values []*ir.Value) {
	for i, v := range p.shown(values) {
		p.separate(i)
		p.value(v)
	}
}

func (p *printer) call(name string, args []*ir.Value) {
	p.add(FuncToken, name)
	p.text("(")
	p.list(args)
	p.text(")")
}

func (p *printer) statement(in *ir.Instr) {
	if p.updatesInPlace(in) {
		p.value(in.Results[0])
		p.write(in)
		return
	}
	if len(in.Results) > 0 {
		for i, result := range in.Results {
			p.separate(i)
			p.value(result)
		}
		p.text(" = ")
	}
	p.expression(in)
}

// updatesInPlace reports whether a write hands its array's name on, and so reads as ∂a[i] += v.
func (p *printer) updatesInPlace(in *ir.Instr) bool {
	return isWrite(in) && len(in.Results) == 1 && p.alike(in.Results[0], in.Args[0])
}

func (p *printer) path(in *ir.Instr) {
	compact := p.compact
	p.compact = true
	for _, index := range in.Path() {
		p.form("[$]", index)
	}
	p.compact = compact
}

func (p *printer) write(in *ir.Instr) {
	p.path(in)
	if in.Op == ir.OpAccum {
		p.form(" += $", in.Last())
	} else {
		p.form(" = $", in.Last())
	}
}

// expression writes what follows the results. An instruction without a form of
// its own, or without the operands for it, is written as a call of its op.
func (p *printer) expression(in *ir.Instr) {
	args, n := in.Args, len(in.Args)
	switch op := in.Op; {
	case p.operator(in):
	case int(op) < len(operandForms) && n > 0 && strings.Count(operandForms[op], "$") == n:
		p.form(operandForms[op], args...)
	case op == ir.OpCast && n == 1 && len(in.Results) == 1 && in.Results[0] != nil:
		p.operand(args[0], prefixPower)
		p.form(" `as ")
		p.add(TypeToken, in.Result().Type.String())
	case op == ir.OpMath:
		p.call(in.Math.String(), args)
	case op.IsLoop() && n >= 2 && len(in.Blocks) == 1 && in.Body() != nil && len(in.Body().Params) == n-1:
		p.loop(in)
	case op == ir.OpCall && p.familiar && isBuiltinsRule(in):
		isStandIn := func(v *ir.Value) bool { return v.Def != nil && v.Def.Op == ir.OpDetach && v.Def.Origin == in.Origin }
		p.call(in.Origin.Callee.Name+path.Ext(in.Callee.Name), slices.DeleteFunc(slices.Clone(args), isStandIn))
	case op == ir.OpCall && p.familiar && in.Callee.Builtin:
		p.call(in.Callee.Name, args)
	case op == ir.OpCall:
		p.call(p.FuncName(in.Callee), args)
	case op.IsDerivative() || op == ir.OpLinear:
		p.derivative(in)
	case p.arrayOp(in), p.worldOp(in), p.tapeOp(in):
	default:
		p.call(op.String(), args)
	}
}

// isBuiltinsRule reports whether in calls what was made of a built-in's rule. That is written as the built-in itself.
func isBuiltinsRule(in *ir.Instr) bool {
	return in.Callee.Builtin && in.Origin != nil && in.Origin.Callee != nil && in.Origin.Callee.Rules != nil &&
		in.Origin.Span.IsUsers() && path.Ext(in.Callee.Name) != ""
}

// maxElements is how much of an array literal is printed.
const maxElements = 8

func (p *printer) arrayOp(in *ir.Instr) bool {
	args, n := in.Args, len(in.Args)
	switch op := in.Op; {
	case op == ir.OpArray:
		p.text("[")
		if n <= maxElements+1 {
			p.list(args)
		} else {
			p.list(args[:maxElements])
			p.add(CommentToken, fmt.Sprintf(", … %d more", n-maxElements))
		}
		p.text("]")
	case op == ir.OpFill && n == 2:
		p.form("[$; $]", args[1], args[0])
	case (op == ir.OpGet || op == ir.OpPeek) && n >= 2:
		p.operand(args[0], atomPower)
		p.path(in)
	case (op == ir.OpSet || op == ir.OpPut || op == ir.OpAccum) && n > 2:
		p.form("$ `with ", args[0])
		p.write(in)
	case op == ir.OpMatMul && n == 5:
		flip := map[bool]string{true: "ᵀ"}
		p.add(FuncToken, "matmul")
		p.form("($"+flip[in.Flip[0]]+", $"+flip[in.Flip[1]]+"; $ × $ × $)", args...)
	default:
		return false
	}
	return true
}

func (p *printer) worldOp(in *ir.Instr) bool {
	switch op := in.Op; {
	case op == ir.OpGlobal && in.Global != nil:
		if !p.familiar {
			p.keyword("global ")
		}
		p.text(in.Global.Name)
	case op == ir.OpSetGlobal && in.Global != nil:
		p.keyword("global ")
		p.text(in.Global.Name + " = ")
		p.list(in.Args)
	case op == ir.OpAssert && len(in.Args) > 0:
		p.form("`assert $, ", in.Args[0])
		p.quote(in.Text)
	case op == ir.OpHost && in.Host != nil:
		p.host(in)
	default:
		return false
	}
	return true
}

// maxQuote is how many characters of a string are printed.
const maxQuote = 32

func (p *printer) quote(text string) {
	if letters := []rune(text); len(letters) > maxQuote {
		text = string(letters[:maxQuote]) + "…"
	}
	p.add(ConstantToken, strconv.Quote(text))
}

// host writes a call out of the engine with its strings, which are not operands.
func (p *printer) host(in *ir.Instr) {
	p.add(FuncToken, in.Host.Name)
	p.text("(")
	rest := in.Args
	for i, shape := range in.Host.Args {
		p.separate(i)
		if shape.Form == ir.TextForm {
			p.quote(shape.Name)
			continue
		}
		n := min(len(shape.Leaves()), len(rest))
		p.list(rest[:n])
		rest = rest[n:]
	}
	if len(rest) > 0 {
		p.separate(len(in.Host.Args))
		p.list(rest)
	}
	p.text(")")
}

func (p *printer) tapeOp(in *ir.Instr) bool {
	word := in.Op.String()
	switch in.Op {
	case ir.OpRecall:
		p.add(OutOfScopeToken, "recall ")
		p.value(in.Recalled)
		return true
	case ir.OpPush, ir.OpPop:
		if in.Slot == nil {
			word += " #?"
		} else if !in.Slot.InFrame { // a rule's pushes and pops pair up only as it runs
			word += " #" + strconv.Itoa(in.Slot.Number)
		}
	case ir.OpTape, ir.OpStore, ir.OpLoad:
	default:
		return false
	}
	p.add(TapeToken, word)
	if len(in.Args) == 0 {
		return true
	}
	if len(in.Args) > 1 {
		p.text(" ")
		p.list(in.Args[1:])
	}
	if len(p.shown(in.Args[:1])) > 0 {
		p.form(" `on $", in.Args[0])
	}
	return true
}

// derivative writes grad f(x, no_diff data), jvp f(x; dx) and their kin.
func (p *printer) derivative(in *ir.Instr) {
	word, primals := in.Op.String(), len(in.Wrt)
	if in.Op == ir.OpLinear {
		primals = in.Primals
	} else if in.WithValue && in.Op == ir.OpGrad {
		word = "value_and_grad"
	}
	p.keyword(word + " ")
	p.add(FuncToken, p.FuncName(in.Callee))
	p.text("(")
	written := 0
	for i, v := range in.Args {
		if len(p.shown([]*ir.Value{v})) == 0 {
			continue
		}
		if i == primals && written > 0 {
			p.text("; ")
		} else {
			p.separate(written)
		}
		if i < len(in.Wrt) && !in.Wrt[i] && v != nil && v.Type.HasFloats() {
			p.keyword("no_diff ")
		}
		p.value(v)
		written++
	}
	p.text(")")
}

func constantText(v *ir.Value) string {
	switch {
	case v.Undef:
		return "undef"
	case v.Type.IsSparse():
		return "zero"
	case v.Type.IsArray():
		return "[]"
	case v.Type.Kind == ir.Bool:
		return strconv.FormatBool(v.Bits != 0)
	case v.Type.Kind.IsFloat():
		return ir.FloatText(v.Type.Kind, v.Float())
	}
	return strconv.FormatInt(v.Int(), 10)
}
