package view

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/ir"
)

// maxStageLines is lower than maxLines, since there are eight stages.
const maxStageLines = 80

// Stages shows each stage of a derivative with its changes marked, ending with its final code.
func Stages(d *ad.Derivation, final *ir.Func) display.Document {
	stages := slices.Concat(
		[]ad.Stage{{Name: "primal", Summary: "The function as it was written, with one operation to a line.", Func: d.Primal}},
		d.Stages,
		[]ad.Stage{{Name: "opt", Summary: "Inlines calls, folds constants, shares equal values and drops dead code. This is the code that runs.", Func: final}},
	)
	var tabs display.Tabs
	var previous *listing.Listing
	printed := map[*ir.Func]*listing.Printed{}
	for _, s := range stages {
		c := &changes{previous: previous, current: listing.Of(s.Func), stage: s.Name, printed: printed}
		list := functions(c.current, maxStageLines, c.draw)
		if s.Name == "lower" {
			list = append(staticTape(c.current, maxSlots), list...)
		}
		summary := display.Paragraph{display.Plain.Of(sentence(s.Summary))}
		switch {
		case previous == nil || c.any:
		case s.Name == "lower" && len(d.Slots) > 0:
			summary = append(summary, display.Faint.Of(" Here trim left no tape; --save all keeps one."))
		default:
			summary = append(summary, display.Faint.Of(" Here it changes nothing."))
		}
		tabs = append(tabs, display.Tab{Title: s.Name, Body: slices.Concat([]display.Block{summary}, list)})
		previous = c.current
	}
	return display.Document{tabs, display.Aside("+ new in this stage, - removed by trim, ! out of scope")}
}

func sentence(text string) string {
	if text == "" {
		return text
	}
	return strings.ToUpper(text[:1]) + strings.TrimSuffix(text[1:], ".") + "."
}

// changes marks what a stage did to each function.
type changes struct {
	previous, current *listing.Listing
	stage             string
	printed           map[*ir.Func]*listing.Printed // by earlier stages
	any               bool
}

// counterpart is the function of the previous stage that f came from, or nil.
func (c *changes) counterpart(f *ir.Func) *ir.Func {
	if f == c.current.Funcs[0] {
		return c.previous.Funcs[0]
	}
	stem := func(name string) string { return strings.Split(name, ".")[0] }
	var relative *ir.Func
	for _, g := range c.previous.Funcs[1:] {
		if c.previous.FuncName(g) == c.current.FuncName(f) {
			return g
		}
		if relative == nil && stem(g.Name) == stem(f.Name) {
			relative = g
		}
	}
	return relative
}

func (c *changes) draw(f *ir.Func) display.Code {
	printed := c.current.Print(f)
	lines := code(printed)
	defer func() { c.printed[f] = printed }()
	if c.previous == nil {
		return lines
	}
	old := &listing.Printed{}
	if g := c.counterpart(f); g != nil {
		if old = c.printed[g]; old == nil {
			old = c.previous.Print(g)
		}
	}
	before, after := texts(old), texts(printed)
	known := map[string]bool{}
	for _, line := range old.Lines {
		known[line.Code()] = true
	}
	heads := map[*ir.Instr]display.Mark{}
	for i, line := range printed.Lines {
		switch isKnown := known[line.Code()]; {
		case line.Part == listing.ElseLine || line.Part == listing.EndLine:
			lines[i].Mark = heads[line.Instr]
		case isKnown && lines[i].Mark != display.OutOfScopeMark:
			lines[i].Mark, lines[i].Note = display.NoMark, ""
		case lines[i].Mark == display.NoMark:
			lines[i].Mark = display.AddedMark
		}
		if line.Part == listing.InstrLine {
			heads[line.Instr] = lines[i].Mark
		}
	}
	c.any = c.any || !slices.Equal(before, after)
	if c.stage == "opt" {
		return withoutNotes(lines)
	}
	if c.stage != "trim" {
		return lines
	}
	var merged display.Code
	for _, pair := range align(before, after) {
		if pair.next >= 0 {
			merged = append(merged, lines[pair.next])
		} else {
			gone := old.Lines[pair.old]
			merged = append(merged, display.Line{Mark: display.RemovedMark, Spans: clip([]display.Span{display.Faint.Of(gone.Indent() + gone.Code())})})
		}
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
