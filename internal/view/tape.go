package view

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

// stage is the function of the stage with this name, or nil.
func stage(d *ad.Derivation, name string) *ir.Func {
	i := slices.IndexFunc(d.Stages, func(s ad.Stage) bool { return s.Name == name })
	if i < 0 {
		return nil
	}
	return d.Stages[i].Func
}

// Tape shows a derivative before and after tape insertion, and what became of each saved value.
func Tape(name string, d *ad.Derivation) display.Document {
	if stage(d, "tape") == nil {
		return forwardMode(name, stage(d, "linearize"))
	}
	v := &tapeView{before: listing.Of(stage(d, "transpose")), after: listing.Of(stage(d, "tape")), sources: sources{}, earlier: map[string]*ir.Func{}}
	for _, f := range v.before.Funcs {
		v.earlier[v.before.FuncName(f)] = f
	}
	root := v.after.Funcs[0]
	columns := v.columns(v.before.Funcs[0], root)
	if len(d.Slots) == 0 {
		columns = display.Columns{{Title: "before tape insertion, and after tape insertion", Code: columns[0].Code}}
	}
	doc := display.Document{v.sources.pane(d.Primal), columns}
	callees := v.callees(d.Primal)
	switch {
	case len(d.Slots) > 0:
		doc = append(doc, v.slots(d)...)
	case slices.ContainsFunc(v.after.Funcs, isReplay):
		doc = append(doc, display.Sentence("%s needs no tape of its own: what a checkpoint starts from is still in scope, and the reverse sweep runs it again from there. :cost weighs what that takes.", name))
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

// isReplay reports whether f runs a checkpoint again.
func isReplay(f *ir.Func) bool { return strings.HasSuffix(f.Name, ".replay") }

// isSchedule reports whether f only decides where a #[checkpoint] loop takes its snapshots.
func isSchedule(f *ir.Func) bool {
	return strings.HasSuffix(f.Name, ".step.segment") || strings.HasSuffix(f.Name, ".step.reverse")
}

func forwardMode(name string, f *ir.Func) display.Document {
	why := display.Sentence("%s needs no tape: forward mode computes each tangent beside its primal value, while that is still in scope.", name)
	if slices.ContainsFunc(ir.Reachable(f), usesTape) {
		why = display.Sentence("%s is forward mode, which needs no tape. The tapes here are that of the reverse mode within it, and its tangent.", name)
	}
	return append(display.Document{why}, IR(f)...)
}

type tapeView struct {
	before, after *listing.Listing
	earlier       map[string]*ir.Func // before's functions, by name
	sources       sources
	shown         int  // lines
	cut           bool // some code is left out
}

// columns sets each pop level with the recall that it replaces.
func (v *tapeView) columns(before, after *ir.Func) display.Columns {
	old, next := v.before.Print(before), v.after.Print(after)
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
		ls, rs := breakLoopHead(l), breakLoopHead(r)
		if len(ls) != len(rs) {
			ls, rs = display.Code{l}, display.Code{r}
		}
		left, right = append(left, ls...), append(right, rs...)
	}
	v.cut = v.cut || len(right) > maxLines
	left, right = shorten(left, maxLines), shorten(right, maxLines)
	v.shown += len(right)
	return display.Columns{{Title: "before tape insertion", Code: left}, {Title: "after tape insertion", Code: right}}
}

// breakLoopHead moves the carries of a long loop head to a line of their own, so that two columns fit.
func breakLoopHead(line display.Line) display.Code {
	const longest = 34
	at, width := slices.Index(line.Spans, display.Strong.Of("carry")), 0
	if at < 0 {
		return display.Code{line}
	}
	for _, span := range line.Spans {
		width += display.Width(span.Text)
	}
	if width <= longest {
		return display.Code{line}
	}
	rest := line
	rest.Spans = slices.Concat(line.Spans[:1], []display.Span{display.Plain.Of("    ")}, line.Spans[at:])
	line.Spans = line.Spans[:at]
	return display.Code{line, rest}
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
		case line.Part == listing.InstrLine && line.Instr.Op == ir.OpCall:
			keys[i], _, _ = strings.Cut(line.Code(), "(") // it may have gained a tape
		default:
			keys[i] = line.Code()
		}
	}
	return keys
}

func (v *tapeView) linked(p *listing.Printed) display.Code {
	lines := code(p)
	for i, line := range p.Lines {
		if line.Part == listing.InstrLine {
			v.sources.link(&lines[i].Links, line.Instr.Span)
		}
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
	var left, builtins []string
	// The user's functions come first, while there is room.
	isBuiltin := func(name string) bool { return groups[name][0].Builtin && !primal.Builtin }
	for _, name := range slices.Concat(slices.DeleteFunc(slices.Clone(names), isBuiltin), keepIf(names, isBuiltin)) {
		fold := display.Fold{Title: "function " + name}
		for _, f := range groups[name] {
			if v.shown > maxTotalLines {
				left, v.cut = append(left, v.after.FuncName(f)), true
			} else if before := v.earlier[v.after.FuncName(f)]; before != nil && !slices.Equal(texts(v.before.Print(before)), texts(v.after.Print(f))) {
				fold.Body = appendColumns(fold.Body, v.columns(before, f))
			} else {
				lines := shorten(v.linked(v.after.Print(f)), maxLines)
				fold.Body, v.shown = append(fold.Body, lines), v.shown+len(lines)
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
			aside := display.Aside("The code that schedules the snapshots is left out; :ir F tape has it.")
			blocks = append(blocks, display.NotebookOnly{fold}, display.TerminalOnly{aside})
		} else if isBuiltin(name) {
			fold.Title = "built-in " + name
			blocks, builtins = append(blocks, display.NotebookOnly{fold}), append(builtins, name)
		} else {
			blocks = append(blocks, fold)
		}
	}
	if builtins != nil {
		aside := display.Aside("The halves of built-ins are left out (%s); :ir F tape has them.", nameList(builtins))
		blocks = append(blocks, display.TerminalOnly{aside})
	}
	return append(blocks, leftOut(left)...)
}

// appendColumns lets the halves of a function share one pair of headings.
func appendColumns(blocks []display.Block, next display.Columns) []display.Block {
	if len(blocks) > 0 {
		if last, ok := blocks[len(blocks)-1].(display.Columns); ok {
			for i := range last {
				last[i].Code = slices.Concat(last[i].Code, display.Code{{}}, next[i].Code)
			}
			return blocks
		}
	}
	return append(blocks, next)
}
