package listing

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/adrepl/adrepl/ir"
)

// A writer lays out the lines of a folded function.
type writer struct {
	*printer
	folder   *folder
	lastNote string
}

func (d *folder) write(f *ir.Func) []Line {
	w := &writer{printer: d.printer(d.spell), folder: d}
	w.familiar, w.unseen = true, handedOn(d.Before, d.Funcs[0], map[*ir.Value]bool{})
	if w.header(f, true); uniseg.StringWidth(w.lines[0].Code()) > cmp.Or(d.Width, maxHeaderWidth) {
		w.lines = nil
		w.header(f, false)
	}
	w.block(f.Body, nil)
	w.closeBrace(nil)
	return w.lines
}

// handedOn adds a tape of f to tapes, with the parameters that stand for it in callees.
func handedOn(tape *ir.Value, f *ir.Func, tapes map[*ir.Value]bool) map[*ir.Value]bool {
	if tape != nil && !tapes[tape] {
		tapes[tape] = true
		for in := range f.Body.All() {
			if i := slices.Index(in.Args, tape); i >= 0 && in.Op == ir.OpCall {
				handedOn(in.Callee.Params()[i], in.Callee, tapes)
			}
		}
	}
	return tapes
}

func (d *folder) spell(v *ir.Value) spelt {
	switch v = d.resolve(v); {
	case d.inlined[v] != nil:
		return spelt{in: v.Def}
	case v.Def != nil && d.isRecomputed(v.Def):
		source := d.describer()
		s := source.spell(d.Carries(v))
		s.within = source.spell
		return s
	case d.names[v] == "": // a recall names a value of another function
		return spelt{name: d.Name(v)}
	}
	return spelt{name: d.names[v]}
}

// block reports whether it has left out a push.
func (w *writer) block(b *ir.Block, owner *ir.Instr) (pushes bool) {
	w.depth++
	w.open[b], w.lastNote = true, ""
	var headings map[*ir.Instr]string
	if owner == nil {
		headings = sweepHeadings(b)
	}
	instrs := w.folder.order[b]
	for i, in := range instrs {
		w.heading(headings[b.Instrs[i]])
		switch {
		case !w.folder.hasLine(in) || in.Op == ir.OpTape && len(w.shown(in.Results)) == 0:
		case in.Op == ir.OpPush && w.unseen[in.Args[0]]:
			pushes = true
		case in.Op == ir.OpRecall || in.Op == ir.OpPop && w.unseen[in.Args[0]]:
			w.recall(in)
		case i > 0 && w.takes(instrs[i-1], in):
		case i+1 < len(instrs) && w.takes(in, instrs[i+1]):
			w.form("$ = `take ", in.Result())
			w.expression(in)
			w.endLine(InstrLine, in, w.noteOf(in))
		case len(in.Blocks) > 0:
			w.compound(in)
		default:
			w.assignment(in)
			w.endLine(InstrLine, in, cmp.Or(frameNote(in, instrs[i+1:]), w.noteOf(in)))
		}
	}
	w.yield(b, owner)
	delete(w.open, b)
	w.depth--
	return pushes
}

// takes reports whether two instructions move an element out of an adjoint: they read it, and leave zero in its place.
func (w *writer) takes(read, write *ir.Instr) bool {
	return read.Op == ir.OpPeek && write.Op == ir.OpPut && w.folder.hasLine(read) && write.Last().IsZero() &&
		slices.Equal(read.Args, write.Args[:len(write.Args)-1]) && w.alike(write.Result(), write.Args[0])
}

func (w *writer) recall(in *ir.Instr) {
	recalled, note := w.Carries(in.Result()), ""
	w.form("$ = ", in.Result())
	w.add(OutOfScopeToken, "recall")
	if Variable(recalled) != "" || w.label(recalled) == "" { // else the name on the left says it all
		w.text(" ")
		w.tokens = append(w.tokens, Token{cmp.Or(Variable(recalled), w.Name(recalled)), ValueToken, recalled})
	}
	if !w.open[recalled.Block()] {
		note = "out of scope here"
	}
	w.endLine(InstrLine, in, note)
}

// assignment writes x += y where it can.
func (w *writer) assignment(in *ir.Instr) {
	symbol := w.symbol(in)
	if power := infixPowers[symbol]; len(in.Args) == 2 && (power == sumPower || power == productPower) && w.alike(in.Result(), in.Args[0]) {
		w.form("$ "+symbol+"= $", in.Result(), in.Args[1])
	} else {
		w.statement(in)
	}
}

// noteOf says which expression a statement is the derivative of. One note serves a run of lines.
func (w *writer) noteOf(in *ir.Instr) string {
	if isSeed(in) {
		return "the seed"
	}
	if in.Op == ir.OpPush && w.folder.inlined[in.Last()] == nil && !in.Last().IsConst() && Variable(in.Last()) == "" && !IsBuiltin(in.Last()) {
		source, _ := w.Source(in.Last())
		return source
	}
	if in.Role == ir.Primal || in.Op == ir.OpPop || in.Op == ir.OpLoad || !slices.ContainsFunc(in.Results, func(v *ir.Value) bool { return v.Role != ir.Primal }) {
		return ""
	}
	word := "tangent of "
	if in.Role == ir.Adjoint {
		word, in = "pullback of ", w.firstStep(in)
	}
	if in.Origin == nil || len(in.Origin.Blocks) > 0 || len(in.Origin.Results) == 0 || IsBuiltin(in.Origin.Results[0]) {
		return ""
	}
	note := word + w.SourceOf(in.Origin)
	if note == w.lastNote || strings.HasPrefix(note, word+"…") {
		return ""
	}
	w.lastNote = note
	return note
}

// firstStep is the adjoint operation that a statement starts with. It belongs to the outermost operation of the user's.
func (w *writer) firstStep(in *ir.Instr) *ir.Instr {
	for _, arg := range in.Args {
		if arg = w.folder.resolve(arg); w.folder.inlined[arg] != nil && arg.Role == ir.Adjoint {
			return w.firstStep(arg.Def)
		}
	}
	return in
}

// openBrace writes the line that opens the first block of in that is shown.
func (w *writer) openBrace(in *ir.Instr, first *ir.Block) {
	w.text(" {")
	w.endLine(InstrLine, in, "")
	w.lines[len(w.lines)-1].Block = first
}

// branch leaves out an arm that has nothing to do. It reports whether it has left out a push.
func (w *writer) branch(in *ir.Instr) (pushes bool) {
	head := len(w.lines)
	w.form("`if $", in.Args[0])
	w.openBrace(in, in.Blocks[0])
	if pushes = w.block(in.Blocks[0], in); !pushes && len(w.lines) == head+1 {
		w.lines = w.lines[:head]
		w.form("`if !")
		w.operand(in.Args[0], atomPower)
		w.openBrace(in, in.Blocks[1])
		return w.block(in.Blocks[1], in)
	}
	w.openElse(in)
	if mark := len(w.lines); w.block(in.Blocks[1], in) {
		return true
	} else if len(w.lines) == mark {
		w.lines = w.lines[:mark-1]
	}
	return pushes
}

func (w *writer) compound(in *ir.Instr) {
	head, pushes := len(w.lines), false
	if in.Op == ir.OpIf {
		pushes = w.branch(in)
	} else {
		w.loop(in)
		w.openBrace(in, in.Body())
		pushes = w.block(in.Body(), in)
	}
	w.closeBrace(in)
	w.lastNote = ""
	if lines := w.lines[head:]; len(lines) == 3 && !pushes && lines[1].Part != ElseLine && !slices.ContainsFunc(lines[1].Tokens, isTapeToken) {
		joined := lines[0]
		joined.Tokens = slices.Concat(lines[0].Tokens, []Token{{Text: " "}}, lines[1].Tokens, []Token{{Text: " }"}})
		if len(lines[1].Instr.Blocks) == 0 || lines[1].Part == YieldLine {
			if uniseg.StringWidth(joined.String()) <= w.folder.Width {
				w.lines = append(w.lines[:head], joined)
			}
		}
	}
}

func isTapeToken(t Token) bool { return t.Class == TapeToken || t.Class == OutOfScopeToken }

// loop writes the head of a loop, with the variables that start anew in it.
func (w *writer) loop(in *ir.Instr) {
	if trips := in.Results[in.Carries():]; len(trips) > 0 && w.folder.demands[trips[0]] != nil {
		w.form("$ = ", trips[0])
	}
	w.loopRange(in)
	separator := " `carry "
	for k, carried := range in.Body().Carried() {
		if !w.alike(carried, in.Starts()[k]) {
			w.form(separator+"$ = $", carried, in.Starts()[k])
			separator = ", "
		}
	}
}

// yield assigns what a block hands on to the names that it has afterwards.
func (w *writer) yield(b *ir.Block, owner *ir.Instr) {
	if owner == nil {
		if len(b.Yield) > 0 {
			w.keyword("return ")
			w.list(b.Yield)
			w.endYield(b, nil, b.Yield, "")
		}
		return
	}
	results := owner.Results
	if owner.Op.IsLoop() {
		results = results[:owner.Carries()]
	}
	var targets, values []*ir.Value
	for k, result := range results {
		if v := b.Yield[k]; !w.alike(result, v) && !v.Undef {
			targets, values = append(targets, result), append(values, v)
		}
	}
	again := b.Yield[len(results):]
	switch {
	case w.overwrites(targets, again):
		w.list(targets)
		w.form(", again = ")
		w.list(slices.Concat(values, again))
		w.endYield(b, owner, slices.Concat(values, again), "")
		w.form("`repeat `if again")
		w.endYield(b, owner, again, "")
		return
	case w.overwritesLater(targets, values):
		w.list(targets)
		w.text(" = ")
		w.list(values)
		w.endYield(b, owner, values, "")
	default:
		for k, target := range targets {
			w.handOn(b, target, values[k])
		}
	}
	if len(again) > 0 {
		w.form("`repeat `if $", again[0])
		w.endYield(b, owner, again, "")
	}
}

func (w *writer) handOn(b *ir.Block, target, v *ir.Value) {
	w.form("$ = $", target, v)
	note := ""
	if v := w.folder.resolve(v); w.folder.inlined[v] != nil {
		note = w.noteOf(v.Def)
	}
	w.endYield(b, b.Parent, []*ir.Value{v}, note)
}

// overwrites reports whether one of values is written with the name of one of targets.
func (w *writer) overwrites(targets, values []*ir.Value) bool {
	return slices.ContainsFunc(values, func(v *ir.Value) bool {
		if v = w.folder.resolve(v); w.folder.inlined[v] != nil {
			return w.overwrites(targets, v.Def.Args)
		}
		return slices.ContainsFunc(targets, func(target *ir.Value) bool { return w.alike(target, v) })
	})
}

// overwritesLater reports whether the assignments of values to targets have to be made all at once, as a swap has.
func (w *writer) overwritesLater(targets, values []*ir.Value) bool {
	const most = 16 // that are worth a line each
	for k := range targets {
		if len(targets) > most || w.overwrites(targets[k:k+1], values[k+1:]) {
			return true
		}
	}
	return false
}
