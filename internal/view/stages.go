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

// maxStageLines is lower than maxLines, since there are eight stages.
const maxStageLines = 80

// Stages shows each stage of a derivative with its changes marked, ending with its final code.
func Stages(d *ad.Derivation, final *ir.Func, o Options) display.Document {
	all := ad.Stages()
	first, last := all[0], all[len(all)-1]
	first.Func, last.Func = d.Primal, final
	stages := slices.Concat([]ad.Stage{first}, d.Stages, []ad.Stage{last})
	var tabs display.Tabs
	var previous *changes
	for _, s := range stages {
		c := &changes{Options: o, previous: previous, list: listing.Of(s.Func), stage: s.Name, printed: map[*ir.Func]*listing.Printed{}}
		c.chooseFolding(d)
		list := c.blocks()
		summary := display.Paragraph{display.Plain.Of(sentence(s.Summary))}
		switch {
		case previous == nil || c.any:
		case s.Name == "lower" && len(d.Slots) > 0:
			summary = append(summary, display.Faint.Of(" Here trim left no tape; --save all keeps one."))
		default:
			summary = append(summary, display.Faint.Of(" Here it changes nothing."))
		}
		tabs = append(tabs, display.Tab{Title: s.Name, Body: slices.Concat([]display.Block{summary}, list)})
		previous = c
	}
	legend := "+ new in this stage, - removed by trim, ! out of scope"
	if !o.Whole {
		legend += ". Counters and indices that trim recomputes are written where they are used; --detail all shows every instruction."
	}
	return display.Document{tabs, display.Aside("%s", legend)}
}

func sentence(text string) string {
	if text == "" {
		return text
	}
	return strings.ToUpper(text[:1]) + strings.TrimSuffix(text[1:], ".") + "."
}

// changes marks what a stage did to each function.
type changes struct {
	Options
	previous *changes
	list     *listing.Listing
	stage    string
	folding  listing.Folding
	printed  map[*ir.Func]*listing.Printed
	any      bool
}

// chooseFolding folds the stages from unzip to tape as :tape does, so that they differ only in what each has done.
func (c *changes) chooseFolding(d *ad.Derivation) {
	taped := inspect.StageOf(d, "tape")
	if c.Whole || taped == nil || !slices.Contains([]string{"unzip", "transpose", "tape"}, c.stage) {
		return
	}
	c.folding.Recomputed = inspect.RecomputedIntegers(listing.Of(taped), d)
	if c.stage == "transpose" {
		c.list, c.folding.Before = listing.Of(taped), insertedTape(d)
	}
}

// blocks has all of the stage for a notebook, and for a terminal the lines that it changed.
func (c *changes) blocks() []display.Block {
	limit, drawn := c.limit(maxStageLines), map[*ir.Func]display.Code{}
	all := functions(c.list, c.funcs(c.list), limit, func(f *ir.Func) display.Code {
		drawn[f] = c.draw(f)
		return drawn[f]
	})
	var fields []display.Block
	if c.stage == "lower" {
		fields = staticTape(c.list, c.limit(maxSlots))
	}
	if c.Whole || c.previous == nil || c.stage == "opt" {
		return append(fields, all...)
	}
	changed := lists.Filter(c.funcs(c.list), func(f *ir.Func) bool { return drawn[f] == nil || slices.ContainsFunc(drawn[f], isMarked) })
	excerpts := functions(c.list, changed, limit, func(f *ir.Func) display.Code {
		if drawn[f] == nil {
			return markedLines(c.draw(f))
		}
		return markedLines(drawn[f])
	})
	return append(fields, display.NotebookOnly(all), display.TerminalOnly(excerpts))
}

func isMarked(line display.Line) bool { return line.Mark != display.NoMark }

// markedLines keeps the lines that are marked, the one before each, and those that open and close the blocks around them.
func markedLines(lines display.Code) (kept display.Code) {
	depth := func(i int) int {
		text := lines[i].Spans[0].Text
		return len(text) - len(strings.TrimLeft(text, " "))
	}
	keep := make([]bool, len(lines))
	for _, step := range []int{1, -1} {
		within := 0 // the depth of the nearest line that is kept
		for n := range lines {
			i := n
			if step < 0 {
				i = len(lines) - 1 - n
			}
			if isMarked(lines[i]) || depth(i) < within {
				keep[i], within = true, depth(i)
				if slices.Contains(lines[i].Spans, display.Strong.Of("else")) {
					within++ // its branch goes on
				}
			}
		}
	}
	for i, line := range lines {
		isKept := func(i int) bool { return i < len(lines) && (keep[i] || i+1 < len(lines) && isMarked(lines[i+1])) }
		switch {
		case isKept(i) || i == 0 || isKept(i-1) && isKept(i+1):
			kept = append(kept, line)
		case isKept(i-1) || i == 1:
			kept = append(kept, display.NewLine(display.Faint.Of(strings.Repeat(" ", depth(i))+"…")))
		}
	}
	return kept
}

// counterpart is the function of the previous stage that f came from, or nil.
func (c *changes) counterpart(f *ir.Func) *ir.Func {
	earlier := c.previous.list
	if f == c.list.Funcs[0] {
		return earlier.Funcs[0]
	}
	var relative *ir.Func
	for _, g := range earlier.Funcs[1:] {
		if earlier.FuncName(g) == c.list.FuncName(f) {
			return g
		}
		if g.Span == f.Span && g.Builtin == f.Builtin && (relative == nil || (g.Body.Twin == nil) == (f.Body.Twin == nil)) {
			relative = g
		}
	}
	return relative
}

func (c *changes) printedOf(f *ir.Func) *listing.Printed {
	if c.printed[f] == nil {
		c.printed[f] = c.print(c.list, f, c.folding)
	}
	return c.printed[f]
}

func (c *changes) draw(f *ir.Func) display.Code {
	printed := c.printedOf(f)
	lines := c.code(printed)
	if c.previous == nil {
		return lines
	}
	old := &listing.Printed{}
	if g := c.counterpart(f); g != nil {
		old = c.previous.printedOf(g)
	}
	before, after := texts(old), texts(printed)
	c.any = c.any || !slices.Equal(before, after)
	heads := map[*ir.Instr]display.Mark{}
	var merged display.Code
	for _, pair := range align(before, after) {
		if pair.next < 0 {
			if gone := old.Lines[pair.old]; c.stage == "trim" && (c.Whole || markOf(gone) == display.TapeMark) {
				merged = append(merged, display.Line{Mark: display.RemovedMark, Spans: clip([]display.Span{display.Faint.Of(gone.Indent() + gone.Code())})})
			}
			continue
		}
		source, line := printed.Lines[pair.next], lines[pair.next]
		switch {
		case source.Part == listing.ElseLine || source.Part == listing.EndLine:
			line.Mark = heads[source.Instr]
		case pair.old >= 0 && line.Mark != display.OutOfScopeMark:
			line.Mark, line.Note = display.NoMark, ""
		case line.Mark == display.NoMark:
			line.Mark = display.AddedMark
		}
		if source.Part == listing.InstrLine {
			heads[source.Instr] = line.Mark
		}
		merged = append(merged, line)
	}
	if c.stage == "opt" {
		return withoutNotes(merged)
	}
	return merged
}

func texts(p *listing.Printed) []string {
	lines := make([]string, len(p.Lines))
	for i, line := range p.Lines {
		lines[i] = line.Indent() + line.Code()
	}
	return lines
}
