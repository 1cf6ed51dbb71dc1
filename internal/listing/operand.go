package listing

import (
	"math"

	"github.com/adrepl/adrepl/ir"
)

// A spelling says how to write a value where it is used.
type spelling func(*ir.Value) spelt

// A spelt value is a name, or else the instruction that is written in its place.
type spelt struct {
	name string
	in   *ir.Instr
	// within, if set, spells the operands of in.
	within spelling
}

// A power is how tightly an expression binds.
type power uint8

const (
	loosePower power = iota
	orPower
	andPower
	comparePower
	bitPower
	sumPower
	productPower
	castPower
	prefixPower
	exponentPower
	atomPower
)

var infixPowers = map[string]power{
	"||": orPower, "&&": andPower, "&": bitPower, "|": bitPower, "<<": bitPower, ">>": bitPower,
	"==": comparePower, "!=": comparePower, "<": comparePower, "<=": comparePower, ">": comparePower, ">=": comparePower,
	"+": sumPower, "-": sumPower, "*": productPower, "/": productPower, "%": productPower, "**": exponentPower,
}

// builtinSymbols has the built-ins that the user writes as operators.
var builtinSymbols = map[string]string{"add": "+", "sub": "-", "neg": "-", "mul": "*", "div": "/", "rem": "%", "pow": "**", "powi": "**"}

// Operation is what the user calls a function: tanh, or + for the sum of two arrays.
func Operation(f *ir.Func) string {
	if symbol := builtinSymbols[f.Name]; symbol != "" && f.Builtin {
		return symbol
	}
	return f.Name
}

// symbol is the operator that in is written with, or "".
func (p *printer) symbol(in *ir.Instr) string {
	switch n := len(in.Args); {
	case in.Op == ir.OpNeg && n == 1:
		return "-"
	case in.Op == ir.OpNot && n == 1:
		return "!"
	case in.Op == ir.OpAccum && n == 2:
		return "+"
	case in.Op == ir.OpCall && p.familiar && in.Callee.Builtin && (n == 2 || n == 1 && in.Callee.Name == "neg"):
		return builtinSymbols[in.Callee.Name]
	case n == 2:
		return in.Op.Symbol()
	}
	return ""
}

func (p *printer) powerOf(in *ir.Instr) power {
	switch symbol := p.symbol(in); {
	case symbol != "" && len(in.Args) == 1:
		return prefixPower
	case symbol != "":
		return infixPowers[symbol]
	case in.Op == ir.OpCast:
		return castPower
	case in.Op == ir.OpSelect || in.Op == ir.OpCopy || isWrite(in):
		return loosePower
	}
	return atomPower
}

func isWrite(in *ir.Instr) bool {
	return (in.Op == ir.OpSet || in.Op == ir.OpPut || in.Op == ir.OpAccum) && len(in.Args) > 2
}

// operator writes in if it is one. Parentheses keep the order of operations, since floats do not associate.
func (p *printer) operator(in *ir.Instr) bool {
	symbol, own := p.symbol(in), p.powerOf(in)
	if symbol == "" {
		return false
	}
	if len(in.Args) == 1 {
		p.text(symbol)
		p.operand(in.Args[0], exponentPower)
		return true
	}
	left, right := own, own+1
	switch own {
	case comparePower, exponentPower:
		left = right
	case bitPower:
		left, right = castPower, castPower
	}
	if !p.compact {
		symbol = " " + symbol + " "
	}
	p.operand(in.Args[0], left)
	p.text(symbol)
	p.operand(in.Args[1], right)
	return true
}

func (p *printer) value(v *ir.Value) { p.operand(v, loosePower) }

// operand writes v, in parentheses if it binds less tightly than least.
func (p *printer) operand(v *ir.Value, least power) {
	if v != nil && v.IsConst() {
		text := constantText(v)
		if least >= exponentPower && p.familiar && isNegative(v) {
			text = "(" + text + ")"
		}
		p.tokens = append(p.tokens, Token{Text: text, Class: ConstantToken, Value: v})
		return
	}
	s := p.spell(v)
	if s.in == nil {
		p.tokens = append(p.tokens, Token{Text: s.name, Class: ValueToken, Value: v})
		return
	}
	if s.within != nil {
		defer func(outer spelling) { p.spell = outer }(p.spell)
		p.spell = s.within
	}
	if p.powerOf(s.in) < least {
		p.text("(")
		defer p.text(")")
	}
	p.expression(s.in)
}

func isNegative(constant *ir.Value) bool {
	return !constant.IsArray() && (constant.Type.Kind.IsInt() && constant.Int() < 0 || constant.Type.HasFloats() && math.Signbit(constant.Float()))
}

// alike reports whether two values are written as one name.
func (p *printer) alike(a, b *ir.Value) bool {
	if a != nil && a.IsConst() || b != nil && b.IsConst() {
		return false
	}
	first, second := p.spell(a), p.spell(b)
	return first.in == nil && second.in == nil && second.within == nil && first.name == second.name
}
