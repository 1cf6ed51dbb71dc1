package ir

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// String is the text of f, with a line for each instruction: its results, its
// operation with any attributes in brackets, and its operands.
//
//	fn f(x: f64) -> (f64) {
//	  v1 = math[sin] x
//	  v2 = mul v1, x
//	  yield v2
//	}
//
// It accepts invalid IR, and shows what is missing as ?.
func (f *Func) String() string {
	p := &printer{names: Names(f)}
	results := make([]string, len(f.Results))
	for i, t := range f.Results {
		results[i] = t.String()
	}
	p.WriteString("fn " + f.Name)
	p.block(f.Body, " -> ("+strings.Join(results, ", ")+")", 0)
	return p.String() + "\n"
}

// maxIndent stops a chain of thousands of else-ifs from printing in quadratic space.
const maxIndent = 24

type printer struct {
	strings.Builder
	names map[*Value]string
}

func (p *printer) newLine(depth int) {
	p.WriteString("\n" + strings.Repeat("  ", min(depth, maxIndent)))
}

func (p *printer) name(v *Value) string {
	if v != nil && v.IsConst() {
		return v.constantText()
	} else if name, ok := p.names[v]; ok {
		return name
	}
	return "?"
}

func (p *printer) list(values []*Value) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = p.name(v)
	}
	return strings.Join(texts, ", ")
}

func (p *printer) block(b *Block, results string, depth int) {
	if b == nil {
		p.WriteString(" ?")
		return
	}
	if len(b.Params) > 0 || results != "" {
		params := make([]string, len(b.Params))
		for i, param := range b.Params {
			if params[i] = p.name(param); param != nil {
				params[i] += ": " + param.Type.String()
			}
		}
		if results == "" {
			p.WriteString(" ")
		}
		p.WriteString("(" + strings.Join(params, ", ") + ")" + results)
	}
	p.WriteString(" {")
	for _, in := range b.Instrs {
		p.newLine(depth + 1)
		p.instr(in, depth+1)
	}
	if len(b.Yield) > 0 {
		p.newLine(depth + 1)
		p.WriteString("yield " + p.list(b.Yield))
	}
	p.newLine(depth)
	p.WriteString("}")
}

func (p *printer) instr(in *Instr, depth int) {
	if in == nil {
		p.WriteString("?")
		return
	}
	if len(in.Results) > 0 {
		p.WriteString(p.list(in.Results) + " = ")
	}
	p.WriteString(in.Op.String())
	if attributes := p.attributes(in); attributes != nil {
		p.WriteString("[" + strings.Join(attributes, ", ") + "]")
	}
	if len(in.Args) > 0 {
		p.WriteString(" " + p.list(in.Args))
	}
	for _, inner := range in.Blocks {
		p.block(inner, "", depth)
	}
}

// attributes are those that decide what in computes.
func (p *printer) attributes(in *Instr) (texts []string) {
	add := func(applies bool, text func() string) {
		if applies {
			texts = append(texts, text())
		}
	}
	add(in.Op == OpMath && in.Math.isKnown(), in.Math.String)
	add(in.Op == OpCast && len(in.Results) == 1 && in.Result() != nil, func() string { return in.Result().Type.String() })
	add(in.Callee != nil, func() string { return in.Callee.Name })
	add(in.Global != nil, func() string { return in.Global.Name })
	add(in.Host != nil, func() string { return in.Host.Name })
	add(in.Text != "", func() string { return strconv.Quote(in.Text) })
	add(in.Slot != nil, func() string { return "#" + strconv.Itoa(in.Slot.Number) })
	add(in.Recalled != nil, func() string { return p.name(in.Recalled) })
	add(in.Wrt != nil, func() string { return fmt.Sprint("wrt ", in.Wrt) })
	add(in.Op == OpMatMul, func() string { return fmt.Sprint("flip ", in.Flip) })
	add(in.WithValue, func() string { return "with value" })
	add(in.Reverse, func() string { return "reverse" })
	return texts
}

func (v *Value) constantText() string {
	switch {
	case v.Undef:
		return "undef"
	case v.Type.IsSparse():
		return "zero"
	case v.Type.IsArray():
		return "[]"
	case v.Type.Kind == Bool:
		return strconv.FormatBool(v.Bits != 0)
	case v.Type.Kind.IsFloat():
		return FloatText(v.Type.Kind, v.Float())
	}
	return strconv.FormatInt(v.Int(), 10)
}

// FloatText is the shortest text that reads back as the float x of kind k: 4.0, 1e-7, inf.
func FloatText(k Kind, x float64) string {
	bits := 64
	if k == F32 {
		bits = 32
	}
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return "NaN"
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	case size != 0 && (size < 1e-5 || size >= 1e16):
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, bits), "e")
		power, _ := strconv.Atoi(exponent)
		return mantissa + "e" + strconv.Itoa(power)
	}
	text := strconv.FormatFloat(x, 'f', -1, bits)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}
