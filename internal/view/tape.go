package view

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/inspect"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// Tape shows a derivative before and after tape insertion, and what became of each saved value.
// withValue, which may be nil, is the same derivative where the function's value is wanted too.
func Tape(name string, d, withValue *ad.Derivation, o Options) display.Document {
	if inspect.StageOf(d, "tape") == nil {
		return forwardMode(name, inspect.StageOf(d, "linearize"), o)
	}
	v := &tapeView{Options: o, before: listing.Of(inspect.StageOf(d, "transpose")), after: listing.Of(inspect.StageOf(d, "tape")), sources: sources{}, earlier: map[string]*ir.Func{}}
	for _, f := range v.before.Funcs {
		v.earlier[v.before.FuncName(f)] = f
	}
	table := newSlotTable(d, withValue, v.after, o)
	v.folding, v.tape = listing.Folding{Recomputed: table.recomputed}, insertedTape(d)
	columns := v.columns(v.after.Funcs[0])
	if len(columns) == 1 {
		columns[0].Title = "before tape insertion, and after tape insertion"
	}
	doc := display.Document{v.sources.pane(d.Primal), columns}
	callees := v.callees(d.Primal)
	doc = append(doc, table.blocks(v.sources)...)
	switch {
	case slices.ContainsFunc(v.after.Funcs, isReplay) && len(d.Slots) == 0:
		doc = append(doc, display.Sentence("%s needs no tape of its own: what a checkpoint starts from is still in scope, and the reverse sweep runs it again from there. :cost weighs what that takes.", name))
	case len(d.Slots) > 0 && len(table.rows) == 0:
		doc = append(doc, display.Sentence("The final code of %s needs no tape: what its built-ins push here is still in scope, or is recomputed.", name))
	case len(d.Slots) > 0:
	case slices.ContainsFunc(v.after.Funcs, usesTape):
		doc = append(doc, display.Sentence("The compiler adds nothing to the tape of %s: each push and pop belongs to a rule or to an inner derivative.", name))
	default:
		doc = append(doc, display.Sentence("%s needs no tape: every value that the reverse sweep uses is still in scope there.", name))
	}
	if doc = append(doc, callees...); v.cut {
		doc = append(doc, howToSeeAll())
	}
	return doc
}

// insertedTape is the tape that the tape stage gave the derivative, or nil.
func insertedTape(d *ad.Derivation) *ir.Value {
	for _, in := range inspect.StageOf(d, "tape").Body.Instrs {
		if in.Op == ir.OpTape && len(d.Slots) > 0 {
			return in.Result()
		}
	}
	return nil
}

func isReplay(f *ir.Func) bool   { return f.Replay }
func isSchedule(f *ir.Func) bool { return f.Schedule != nil }

func forwardMode(name string, f *ir.Func, o Options) display.Document {
	why := display.Sentence("%s needs no tape: forward mode computes each tangent beside its primal value, while that is still in scope.", name)
	if slices.ContainsFunc(ir.Reachable(f), usesTape) {
		why = display.Sentence("%s is forward mode, which needs no tape. The tapes here are that of the reverse mode within it, and its tangent.", name)
	}
	list := listing.Of(f)
	draw := func(g *ir.Func) display.Code { return o.code(o.print(list, g, listing.Folding{Width: o.Width})) }
	return append(display.Document{why}, functions(list, o.funcs(list), o.limit(maxLines), draw)...)
}

type tapeView struct {
	Options
	folding       listing.Folding
	tape          *ir.Value // that was inserted
	before, after *listing.Listing
	earlier       map[string]*ir.Func // before's functions, by name
	sources       sources
	shown         int  // lines
	cut           bool // some code is left out
}

// forms gives f before and after tape insertion, with lines of up to a width.
func (v *tapeView) forms(f *ir.Func, width int) (before, after *listing.Printed) {
	how := v.folding
	how.Width = width
	after = v.print(v.after, f, how)
	if how.Before = v.tape; !v.Whole {
		return v.after.Fold(f, how), after
	} else if earlier := v.earlier[v.after.FuncName(f)]; earlier != nil {
		return v.before.Print(earlier), after
	}
	return after, after
}

// columns sets each pop level with the recall that it replaces. If tape insertion changed nothing, there is one column.
func (v *tapeView) columns(f *ir.Func) display.Columns {
	const gutters = 7
	old, next := v.forms(f, (v.Width-gutters)/2)
	if slices.Equal(texts(old), texts(next)) {
		_, next = v.forms(f, v.Width)
		return display.Columns{{Code: v.shortened(v.linked(next))}}
	}
	oldCode, nextCode := v.linked(old), v.linked(next)
	var left, right display.Code
	for _, pair := range align(tapeKeys(old), tapeKeys(next)) {
		l, r := display.Line{Filler: true}, display.Line{Filler: true}
		if pair.old >= 0 {
			l = oldCode[pair.old]
		}
		if pair.next >= 0 {
			r = nextCode[pair.next]
		}
		if pair.old >= 0 && pair.next >= 0 {
			r.Note = ""
			l.Is, l.Lights = r.Is, r.Lights
		}
		if pair.next >= 0 && pair.old < 0 || l.Mark == display.OutOfScopeMark {
			r.Mark = display.TapeMark
		}
		left, right = append(left, l), append(right, r)
	}
	return display.Columns{{Title: "before tape insertion", Code: shorten(left, v.limit(maxLines))}, {Title: "after tape insertion", Code: v.shortened(right)}}
}

func (v *tapeView) shortened(lines display.Code) display.Code {
	short := shorten(lines, v.limit(maxLines))
	v.cut, v.shown = v.cut || len(short) < len(lines), v.shown+len(short)
	return short
}

// tapeKeys are the lines of p, with a recall and its pop made alike.
func tapeKeys(p *listing.Printed) []string {
	keys := make([]string, len(p.Lines))
	for i, line := range p.Lines {
		switch {
		case line.Part == listing.HeaderLine:
			keys[i] = "fn"
		case line.Part == listing.InstrLine && (line.Instr.Op == ir.OpRecall || line.Instr.Op == ir.OpPop):
			keys[i] = line.Tokens[0].Text + " restored"
		case line.Part == listing.InstrLine && line.Instr.Op == ir.OpPush:
			keys[i], _, _ = strings.Cut(line.Code(), " on ") // its tape may have gained a name
		case slices.ContainsFunc(line.Tokens, func(t listing.Token) bool { return t.Class == listing.FuncToken }):
			keys[i], _, _ = strings.Cut(line.Code(), "(") // a call may have gained a tape
		default:
			keys[i] = line.Code()
		}
	}
	return keys
}

func (v *tapeView) linked(p *listing.Printed) display.Code {
	lines := v.code(p)
	for i, line := range p.Lines {
		v.sources.link(&lines[i].Links, line.Span())
	}
	return lines
}

// wholeName is g for either half of g.
func wholeName(f *ir.Func) string {
	return strings.TrimSuffix(strings.TrimSuffix(f.Name, ".forward"), ".reverse")
}

// callees has a fold for each function that is called, with its halves together.
func (v *tapeView) callees(primal *ir.Func) []display.Block {
	written := map[string]*ir.Func{}
	for _, f := range slices.Backward(ir.Reachable(primal)[1:]) {
		written[f.Name] = f
	}
	const schedule = "the schedule of snapshots"
	var names []string
	groups := map[string][]*ir.Func{}
	for _, f := range shownFuncs(v.after)[1:] {
		name := wholeName(f)
		if isSchedule(f) {
			name = schedule
		}
		if groups[name] == nil {
			names = append(names, name)
		}
		groups[name] = append(groups[name], f)
	}
	var blocks []display.Block
	var left []string
	// The user's functions come first, while there is room.
	isBuiltin := func(name string) bool { return groups[name][0].Builtin && !primal.Builtin }
	for _, name := range slices.Concat(slices.DeleteFunc(slices.Clone(names), isBuiltin), lists.Filter(names, isBuiltin)) {
		fold := display.Fold{Title: "function " + name}
		for _, f := range groups[name] {
			if v.shown > v.limit(maxTotalLines) {
				left, v.cut = append(left, v.after.FuncName(f)), true
			} else {
				fold.Body = appendColumns(fold.Body, v.columns(f))
			}
		}
		if fold.Body == nil {
			continue
		}
		if f := written[name]; f != nil {
			fold.Body = slices.Insert(fold.Body, 0, display.Block(v.sources.pane(f)))
		}
		if name == schedule {
			fold.Title = schedule
		} else if isBuiltin(name) {
			fold.Title = "built-in " + name
		}
		if (name == schedule || isBuiltin(name)) && !v.Whole {
			blocks = append(blocks, display.NotebookOnly{fold})
		} else {
			blocks = append(blocks, fold)
		}
	}
	return append(blocks, leftOut(left)...)
}

// appendColumns lets the halves of a function share one pair of headings.
func appendColumns(blocks []display.Block, next display.Columns) []display.Block {
	if len(blocks) > 0 {
		if last, ok := blocks[len(blocks)-1].(display.Columns); ok && len(last) == len(next) {
			for i := range last {
				last[i].Code = slices.Concat(last[i].Code, display.Code{{}}, next[i].Code)
			}
			return blocks
		}
	}
	return append(blocks, next)
}
