package listing

import (
	"cmp"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// A printer lays out the lines of one function.
type printer struct {
	*Listing
	spell spelling
	// familiar writes what the user would: x ** 2 for powi(x, 2).
	familiar bool
	// compact leaves out the spaces around operators, as within the brackets of an index.
	compact bool
	unseen  map[*ir.Value]bool // tapes that are not to be shown
	lines   []Line
	tokens  []Token // of the line being written
	depth   int
	open    map[*ir.Block]bool // the blocks around here
}

func (l *Listing) printer(spell spelling) *printer {
	return &printer{Listing: l, spell: spell, open: map[*ir.Block]bool{}}
}

func (p *printer) add(class Class, text string) {
	p.tokens = append(p.tokens, Token{Text: text, Class: class})
}

func (p *printer) text(text string)    { p.add(PlainToken, text) }
func (p *printer) keyword(text string) { p.add(KeywordToken, text) }

func (p *printer) endLine(part Part, in *ir.Instr, note string) {
	p.lines = append(p.lines, Line{Part: part, Depth: p.depth, Tokens: p.tokens, Note: note, Instr: in})
	p.tokens = nil
}

func (p *printer) function(f *ir.Func) {
	p.header(f, true)
	p.block(f.Body, nil)
	p.closeBrace(nil)
}

func (p *printer) closeBrace(in *ir.Instr) {
	p.text("}")
	p.endLine(EndLine, in, "")
}

func (p *printer) openElse(in *ir.Instr) {
	p.form("} `else {")
	p.endLine(ElseLine, in, "")
}

func (p *printer) endYield(b *ir.Block, owner *ir.Instr, values []*ir.Value, note string) {
	p.endLine(YieldLine, owner, note)
	last := &p.lines[len(p.lines)-1]
	last.Block, last.Values = b, values
}

func (p *printer) heading(text string) {
	if text != "" {
		p.add(CommentToken, "// "+text)
		p.endLine(CommentLine, nil, "")
	}
}

func (p *printer) header(f *ir.Func, typed bool) {
	if f.Checkpoint {
		p.keyword("#[checkpoint] ")
	}
	p.keyword("fn ")
	p.add(FuncToken, p.FuncName(f))
	p.text("(")
	if f.Body != nil {
		for i, param := range p.shown(f.Params()) {
			p.separate(i)
			p.value(param)
			if param != nil && typed {
				p.text(": ")
				p.add(TypeToken, param.Type.String())
			}
		}
	}
	if p.text(")"); typed {
		p.resultTypes(f.Results)
	}
	p.text(" {")
	p.endLine(HeaderLine, nil, "")
}

func (p *printer) resultTypes(types []ir.Type) {
	if len(types) == 0 {
		return
	}
	p.text(" -> ")
	if len(types) > 1 {
		p.text("(")
		defer p.text(")")
	}
	for i, t := range types {
		p.separate(i)
		p.add(TypeToken, t.String())
	}
}

func (p *printer) block(b *ir.Block, owner *ir.Instr) {
	if b == nil {
		return
	}
	p.depth++
	p.open[b] = true
	var headings map[*ir.Instr]string
	if owner == nil {
		headings = sweepHeadings(b)
	}
	lastNote := ""
	for i, in := range b.Instrs {
		p.heading(headings[in])
		if in == nil || in.Op == ir.OpTape && len(in.Results) == 1 && len(p.shown(in.Results)) == 0 {
			continue
		}
		note := cmp.Or(frameNote(in, b.Instrs[i+1:]), p.note(in))
		if note == lastNote && in.Op != ir.OpRecall {
			note = "" // one note serves a run of lines
		} else if in.Op != ir.OpRecall && in.Op != ir.OpPop {
			lastNote = note
		}
		p.instr(in, note)
	}
	p.yield(b, owner)
	delete(p.open, b)
	p.depth--
}

// sweepHeadings finds where the halves of a derivative start. Code that mixes them has none.
func sweepHeadings(body *ir.Block) map[*ir.Instr]string {
	var starts []*ir.Instr
	for _, in := range body.Instrs {
		if in != nil && in.Op != ir.OpTape && (starts == nil || in.Role != starts[len(starts)-1].Role) {
			starts = append(starts, in)
		}
	}
	switch {
	case len(starts) < 2 || starts[0].Role != ir.Primal:
	case len(starts) <= 3 && starts[1].Role == ir.Adjoint:
		return map[*ir.Instr]string{starts[0]: "forward sweep", starts[1]: "reverse sweep"}
	case len(starts) == 2 && (starts[0].Blocks != nil || body.Instrs[1] != starts[1]):
		return map[*ir.Instr]string{starts[0]: "primal half", starts[1]: "tangent half"}
	}
	return nil
}

// frameNote explains the constants that guard a rule's frame. A tag ends what one push of the user's pushes.
func frameNote(in *ir.Instr, later []*ir.Instr) string {
	switch {
	case in.Op != ir.OpPush || in.Slot == nil || !in.Slot.InFrame || len(in.Args) != 2 || in.Last() == nil || !in.Last().IsConst():
		return ""
	case len(later) > 0 && later[0] != nil && later[0].Op == ir.OpPush && later[0].Span == in.Span:
		return ""
	case in.Last().IsZero():
		return "the bottom of a rule's frame"
	}
	return "a tag for the type"
}

func isSeed(in *ir.Instr) bool {
	return in.Op == ir.OpCopy && in.Role == ir.Adjoint && in.Origin == nil && len(in.Args) == 1 && in.Args[0] != nil && in.Args[0].IsConst()
}

func (p *printer) note(in *ir.Instr) string {
	origin := in.Origin
	switch {
	case in.Op == ir.OpRecall:
		if in.Recalled != nil && !in.Recalled.IsConst() && !p.open[in.Recalled.Block()] {
			return "out of scope here"
		}
	case isSeed(in):
		return "the seed"
	case origin == nil || len(in.Blocks)+len(origin.Blocks) > 0 || in.Op == ir.OpPop || in.Op == ir.OpLoad:
	case !slices.ContainsFunc(in.Results, func(v *ir.Value) bool { return v != nil && v.Role != ir.Primal }):
	case in.Role == ir.Adjoint:
		return "pullback of " + p.Statement(origin)
	case in.Role == ir.Tangent:
		return "tangent of " + p.Statement(origin)
	}
	return ""
}

func (p *printer) instr(in *ir.Instr, note string) {
	p.statement(in)
	if len(in.Blocks) == 0 {
		p.endLine(InstrLine, in, note)
		return
	}
	p.text(" {")
	p.endLine(InstrLine, in, note)
	for i, inner := range in.Blocks {
		if i > 0 {
			if inner != nil && len(inner.Instrs)+len(inner.Yield) == 0 {
				continue
			}
			p.openElse(in)
		}
		p.block(inner, in)
	}
	p.closeBrace(in)
}

func (p *printer) yield(b *ir.Block, owner *ir.Instr) {
	values, word := b.Yield, "yield "
	var again []*ir.Value
	if owner == nil {
		word = "return "
	} else if owner.Op == ir.OpLoop && len(values) > 0 {
		values, again = values[:len(values)-1], values[len(values)-1:]
	}
	if len(values) > 0 {
		p.keyword(word)
		p.list(values)
		p.endYield(b, owner, values, "")
	}
	if again != nil {
		p.keyword("repeat if ")
		p.list(again)
		p.endYield(b, owner, again, "")
	}
}

// loop writes the head of a loop: for i in 0..n carry s.1 = s.
func (p *printer) loop(in *ir.Instr) {
	p.loopRange(in)
	for i, start := range in.Starts() {
		if i == 0 {
			p.form(" `carry ")
		}
		p.separate(i)
		carried := in.Body().Carried()[i]
		if p.value(carried); !p.alike(carried, start) {
			p.form(" = $", start)
		}
	}
}

func (p *printer) loopRange(in *ir.Instr) {
	params := in.Body().Params
	switch {
	case in.Snapshots == ir.AutoSnapshots:
		p.keyword("#[checkpoint] ")
	case in.Snapshots > 0:
		p.keyword("#[checkpoint(" + constantText(ir.Index(in.Snapshots)) + ")] ")
	}
	first, second := in.Args[0], in.Args[1]
	switch {
	case in.Op == ir.OpLoop:
		p.form("`loop $", params[0])
		if first == nil || !first.IsConst() || first.Int() != ir.NoBound {
			p.form(" `below $", first)
		}
		if second == nil || !second.IsConst() || second.IsZero() {
			p.form(" `if $", second)
		}
	case in.Reverse:
		p.form("`for $ `in ($..$).rev()", params[0], first, second)
	default:
		p.form("`for $ `in $..$", params[0], first, second)
	}
}
