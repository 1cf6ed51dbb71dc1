// Package listing writes IR for people: as tokens that a view can colour, either
// with a line for each instruction, or folded back into the user's own terms.
package listing

import (
	"maps"
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// A Class says what a token is, for whoever colours it.
type Class uint8

// The classes.
const (
	PlainToken      Class = iota // operators, brackets and spaces
	KeywordToken                 // fn, if, yield, grad
	ValueToken                   // the name of Token.Value
	ConstantToken                // a number, a string, zero
	TypeToken                    // f64
	FuncToken                    // a callee
	TapeToken                    // push #1, pop #1, store, load
	OutOfScopeToken              // recall
	CommentToken                 // // forward sweep
)

// A Token is a piece of a printed line.
type Token struct {
	Text  string
	Class Class
	Value *ir.Value // of a name or a constant
}

// A Part says what a line shows.
type Part uint8

// The parts.
const (
	HeaderLine  Part = iota // fn f(x: f64) -> f64 {
	InstrLine               // an instruction, or the head of one that has blocks
	YieldLine               // yield, repeat or return
	ElseLine                // } else {
	EndLine                 // }
	CommentLine             // // reverse sweep
)

// A Line is one line of a printed function.
type Line struct {
	Part   Part
	Depth  int
	Tokens []Token
	Note   string      // a trailing comment, without its //
	Instr  *ir.Instr   // the instruction that the line shows, continues or closes
	Block  *ir.Block   // that a YieldLine ends, or that a folded branch or loop opens
	Values []*ir.Value // what a YieldLine hands on
}

// Span is the text that the line stems from.
func (l Line) Span() ir.Span {
	switch {
	case l.Part == InstrLine:
		return l.Instr.Span
	case len(l.Values) > 0 && l.Values[0] != nil && l.Values[0].Def != nil && l.Values[0].Def.Parent == l.Block:
		return l.Values[0].Def.Span
	}
	return ir.Span{}
}

// maxIndent stops a chain of thousands of else-ifs from printing in quadratic space.
const maxIndent = 24

// Indent is the space before the line's tokens.
func (l Line) Indent() string { return strings.Repeat("  ", min(l.Depth, maxIndent)) }

// Code is the text of the line, without its indent and its note.
func (l Line) Code() string {
	var text strings.Builder
	for _, token := range l.Tokens {
		text.WriteString(token.Text)
	}
	return text.String()
}

func (l Line) String() string {
	if l.Note == "" {
		return l.Indent() + l.Code()
	}
	return l.Indent() + l.Code() + "  // " + l.Note
}

// A Printed is the text of one function.
type Printed struct {
	Func  *ir.Func
	Name  string // unique within its listing
	Lines []Line

	list     *Listing
	spell    spelling
	familiar bool
}

func (p *Printed) line(write func(*printer)) Line {
	w := p.list.printer(p.spell)
	w.familiar = p.familiar
	write(w)
	return Line{Tokens: w.tokens}
}

// List is values as the function's lines write them, with commas between.
func (p *Printed) List(values []*ir.Value) Line { return p.line(func(w *printer) { w.list(values) }) }

// Expression is what in computes, as the function's lines write it.
func (p *Printed) Expression(in *ir.Instr) Line { return p.line(func(w *printer) { w.expression(in) }) }

// NameOf is the name of a function that p calls.
func (p *Printed) NameOf(callee *ir.Func) string { return p.list.FuncName(callee) }

func (p *Printed) String() string {
	var text strings.Builder
	for _, line := range p.Lines {
		text.WriteString(line.String())
		text.WriteByte('\n')
	}
	return text.String()
}

// A Listing prints a function and all that it reaches, under names that agree.
// It accepts invalid IR, and shows what is missing as ?.
type Listing struct {
	Funcs []*ir.Func // the root, then the others in the order of first mention

	funcNames map[*ir.Func]string
	names     map[*ir.Value]string
	named     map[*ir.Block]bool // the bodies whose values are in names
	bodies    map[*ir.Block]*ir.Block
	hideTapes bool
	pushed    map[*ir.Slot]*ir.Value
	carried   map[*ir.Value]bool // from one sweep to the other, by a recall or a push
}

// Of prepares to print root and all that it reaches.
func Of(root *ir.Func) *Listing {
	l := &Listing{
		funcNames: map[*ir.Func]string{}, names: map[*ir.Value]string{}, named: map[*ir.Block]bool{},
		bodies: map[*ir.Block]*ir.Block{}, pushed: map[*ir.Slot]*ir.Value{}, carried: map[*ir.Value]bool{}, hideTapes: true,
	}
	counts := map[string]int{}
	var visit func(*ir.Func)
	visit = func(f *ir.Func) {
		if _, seen := l.funcNames[f]; seen || f == nil {
			return
		}
		l.Funcs = append(l.Funcs, f)
		l.funcNames[f] = f.Name
		if n := counts[f.Name]; n > 0 {
			l.funcNames[f] += "." + strconv.Itoa(n)
		}
		counts[f.Name]++
		l.hideTapes = l.hideTapes && countTapes(f.Body) <= 1
		eachInstr(f.Body, func(in *ir.Instr) {
			if in.Op == ir.OpPush && len(in.Args) == 2 && in.Slot != nil && !in.Slot.InFrame {
				l.pushed[in.Slot], l.carried[in.Last()] = in.Last(), true
			} else if in.Op == ir.OpRecall {
				l.carried[in.Recalled] = true
			}
			visit(in.Callee)
		})
	}
	visit(root)
	return l
}

// String is the text of every function but the built-ins that the root calls.
func (l *Listing) String() string {
	var texts []string
	for i, f := range l.Funcs {
		if i == 0 || !f.Builtin {
			texts = append(texts, l.Print(f).String())
		}
	}
	return strings.Join(texts, "\n")
}

// Print lays out one function.
func (l *Listing) Print(f *ir.Func) *Printed {
	l.nameBody(f.Body)
	p := l.printer(l.plainly)
	p.function(f)
	return &Printed{Func: f, Name: l.FuncName(f), Lines: p.lines, list: l, spell: l.plainly}
}

// FuncName is the name of f, with a suffix if an earlier function has the same.
func (l *Listing) FuncName(f *ir.Func) string {
	if name, ok := l.funcNames[f]; ok {
		return name
	}
	if f == nil {
		return "?"
	}
	return f.Name
}

// Name is the text of a constant, or the name that v has in its own function,
// which need not be one of the listing's.
func (l *Listing) Name(v *ir.Value) string {
	switch {
	case v == nil:
		return "?"
	case v.IsConst():
		return constantText(v)
	}
	if _, ok := l.names[v]; !ok {
		l.nameBody(l.bodyOf(v.Block()))
	}
	if name, ok := l.names[v]; ok {
		return name
	}
	return "?" + v.Name
}

// Statement is the first line of in, without an opening brace: v1 = k * x.
func (l *Listing) Statement(in *ir.Instr) string {
	p := l.printer(l.plainly)
	p.statement(in)
	return Line{Tokens: p.tokens}.Code()
}

// Expression is Statement without the results: k * x.
func (l *Listing) Expression(in *ir.Instr) string {
	p := l.printer(l.plainly)
	p.expression(in)
	return Line{Tokens: p.tokens}.Code()
}

func (l *Listing) plainly(v *ir.Value) spelt { return spelt{name: l.Name(v)} }

func (l *Listing) nameBody(body *ir.Block) {
	if body != nil && !l.named[body] {
		l.named[body] = true
		maps.Copy(l.names, ir.Names(&ir.Func{Body: body}))
	}
}

// bodyOf is the outermost block around b.
func (l *Listing) bodyOf(b *ir.Block) *ir.Block {
	if b == nil || b.Outer() == nil {
		return b
	}
	if _, ok := l.bodies[b]; !ok {
		l.bodies[b] = b // ends the search if the parents form a cycle
		l.bodies[b] = l.bodyOf(b.Outer())
	}
	return l.bodies[b]
}

// eachInstr is Block.All for IR that may have holes.
func eachInstr(b *ir.Block, visit func(*ir.Instr)) {
	if b == nil {
		return
	}
	for _, in := range b.Instrs {
		if in != nil {
			visit(in)
			for _, inner := range in.Blocks {
				eachInstr(inner, visit)
			}
		}
	}
}

func countTapes(body *ir.Block) (tapes int) {
	if body == nil {
		return 0
	}
	for _, param := range body.Params {
		if param != nil && param.IsTape() {
			tapes++
		}
	}
	eachInstr(body, func(in *ir.Instr) {
		if in.Op == ir.OpTape {
			tapes++
		}
	})
	return tapes
}
