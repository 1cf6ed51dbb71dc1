package ir

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// operandForms has the instructions whose text depends on their operands alone.
var operandForms = [...]string{
	OpCopy: "$", OpNeg: "-$", OpNot: "!$", OpSelect: "`if $ { $ } `else { $ }", OpIf: "`if $",
}

func (p *printer) value(v *Value) {
	class := ValueToken
	if v != nil && v.IsConst() {
		class = ConstantToken
	}
	p.tokens = append(p.tokens, Token{Text: p.Name(v), Class: class, Value: v})
}

// form writes text in which each $ is one of values, and a word after ` is a keyword.
func (p *printer) form(text string, values ...*Value) {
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
func (p *printer) shown(values []*Value) []*Value {
	isTape := func(v *Value) bool { return v != nil && v.Type.Kind == Tape }
	if p.hideTapes && slices.ContainsFunc(values, isTape) {
		return slices.DeleteFunc(slices.Clone(values), isTape)
	}
	return values
}

func (p *printer) list(values []*Value) {
	for i, v := range p.shown(values) {
		p.separate(i)
		p.value(v)
	}
}

func (p *printer) call(name string, args []*Value) {
	p.add(FuncToken, name)
	p.text("(")
	p.list(args)
	p.text(")")
}

func (p *printer) statement(in *Instr) {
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
func (p *printer) updatesInPlace(in *Instr) bool {
	isWrite := in.Op == OpSet || in.Op == OpPut || in.Op == OpAccum
	return isWrite && len(in.Args) > 2 && len(in.Results) == 1 && p.Name(in.Results[0]) == p.Name(in.Args[0])
}

func (p *printer) path(in *Instr) {
	for _, index := range in.Path() {
		p.form("[$]", index)
	}
}

func (p *printer) write(in *Instr) {
	p.path(in)
	if in.Op == OpAccum {
		p.form(" += $", in.Last())
	} else {
		p.form(" = $", in.Last())
	}
}

// expression writes what follows the results. An instruction without a form of
// its own, or without the operands for it, is written as a call of its op.
func (p *printer) expression(in *Instr) {
	args, n := in.Args, len(in.Args)
	switch op := in.Op; {
	case op.Symbol() != "" && n == 2:
		p.form("$ "+op.Symbol()+" $", args...)
	case int(op) < len(operandForms) && n > 0 && strings.Count(operandForms[op], "$") == n:
		p.form(operandForms[op], args...)
	case op == OpCast && n == 1 && len(in.Results) == 1 && in.Results[0] != nil:
		p.form("$ `as ", args...)
		p.add(TypeToken, in.Result().Type.String())
	case op == OpMath && in.Math.isKnown():
		p.call(in.Math.String(), args)
	case op.IsLoop() && n >= 2 && len(in.Blocks) == 1 && in.Body() != nil && len(in.Body().Params) == n-1:
		p.loop(in)
	case op == OpCall:
		p.call(p.FuncName(in.Callee), args)
	case op.IsDerivative() || op == OpLinear:
		p.derivative(in)
	case p.arrayOp(in), p.worldOp(in), p.tapeOp(in):
	default:
		p.call(op.String(), args)
	}
}

// maxElements is how much of an array literal is printed.
const maxElements = 8

func (p *printer) arrayOp(in *Instr) bool {
	args, n := in.Args, len(in.Args)
	switch op := in.Op; {
	case op == OpArray:
		p.text("[")
		if n <= maxElements+1 {
			p.list(args)
		} else {
			p.list(args[:maxElements])
			p.add(CommentToken, fmt.Sprintf(", … %d more", n-maxElements))
		}
		p.text("]")
	case op == OpFill && n == 2:
		p.form("[$; $]", args[1], args[0])
	case (op == OpGet || op == OpPeek) && n >= 2:
		p.value(args[0])
		p.path(in)
	case op == OpAccum && n == 2:
		p.form("$ + $", args...)
	case (op == OpSet || op == OpPut || op == OpAccum) && n > 2:
		p.form("$ `with ", args[0])
		p.write(in)
	case op == OpMatMul && n == 5:
		flip := map[bool]string{true: "ᵀ"}
		p.add(FuncToken, "matmul")
		p.form("($"+flip[in.Flip[0]]+", $"+flip[in.Flip[1]]+"; $ × $ × $)", args...)
	default:
		return false
	}
	return true
}

func (p *printer) worldOp(in *Instr) bool {
	switch op := in.Op; {
	case op == OpGlobal && in.Global != nil:
		p.keyword("global ")
		p.text(in.Global.Name)
	case op == OpSetGlobal && in.Global != nil:
		p.keyword("global ")
		p.text(in.Global.Name + " = ")
		p.list(in.Args)
	case op == OpAssert && len(in.Args) > 0:
		p.form("`assert $, ", in.Args[0])
		p.quote(in.Text)
	case op == OpHost && in.Host != nil:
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
func (p *printer) host(in *Instr) {
	p.add(FuncToken, in.Host.Name)
	p.text("(")
	rest := in.Args
	for i, shape := range in.Host.Args {
		p.separate(i)
		if shape.Form == TextForm {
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

func (p *printer) tapeOp(in *Instr) bool {
	word := in.Op.String()
	switch in.Op {
	case OpRecall:
		p.add(OutOfScopeToken, "recall ")
		p.value(in.Recalled)
		return true
	case OpPush, OpPop:
		if in.Slot == nil {
			word += " #?"
		} else if !in.Slot.InFrame { // a rule's pushes and pops pair up only as it runs
			word += " #" + strconv.Itoa(in.Slot.Number)
		}
	case OpTape, OpStore, OpLoad:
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
func (p *printer) derivative(in *Instr) {
	word, primals := in.Op.String(), len(in.Wrt)
	if in.Op == OpLinear {
		primals = in.Primals
	} else if in.WithValue && in.Op == OpGrad {
		word = "value_and_grad"
	}
	p.keyword(word + " ")
	p.add(FuncToken, p.FuncName(in.Callee))
	p.text("(")
	written := 0
	for i, v := range in.Args {
		if len(p.shown([]*Value{v})) == 0 {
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
