// Package view makes the displays, a file for each command: those of code from
// the stages of a derivative, and those of a run from the reports of package inspect.
// Each shows what the compiler produced, keeps short, and says what it left out.
package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/listing"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// How much a view shows.
const (
	maxLines      = 160 // of one function
	maxTotalLines = 400 // after these, further functions are only named
	maxLineWidth  = 160
	maxNamed      = 6 // of the functions that are left out
)

// Limits for Stage.
const (
	Screenfuls = 600
	Whole      = math.MaxInt32
)

// howToSeeAll follows code that was cut short.
func howToSeeAll() display.Block {
	return display.Aside("--detail all leaves nothing out, and :ir F STAGE --to FILE.txt writes a stage whole.")
}

// limit is most, unless nothing is to be left out.
func (o Options) limit(most int) int {
	if o.Whole {
		return Whole
	}
	return most
}

// print lays out a function: folded, unless every instruction is wanted.
func (o Options) print(list *listing.Listing, f *ir.Func, how listing.Folding) *listing.Printed {
	if o.Whole {
		return list.Print(f)
	}
	return list.Fold(f, how)
}

func (o Options) code(p *listing.Printed) display.Code {
	if o.Whole {
		return unclipped(p)
	}
	return code(p)
}

// funcs are those of a listing that a view shows. A built-in is one operation, unless every instruction is wanted.
func (o Options) funcs(list *listing.Listing) []*ir.Func {
	if o.Whole || list.Funcs[0].Builtin {
		return shownFuncs(list)
	}
	return lists.Filter(list.Funcs, func(f *ir.Func) bool { return !f.Builtin })
}

// IR shows f and the functions that it calls, as a part of another view.
func IR(f *ir.Func) display.Document { return Stage(f, false, maxLines) }

// Stage is the view of :ir. Final code has no notes. A function of more than limit lines is cut short.
func Stage(f *ir.Func, isFinal bool, limit int) display.Document {
	list := listing.Of(f)
	draw := func(g *ir.Func) display.Code {
		if limit == Whole {
			return unclipped(list.Print(g))
		}
		return code(list.Print(g))
	}
	if isFinal {
		return functions(list, shownFuncs(list), limit, func(g *ir.Func) display.Code { return withoutNotes(draw(g)) })
	}
	return append(staticTape(list, limit), functions(list, shownFuncs(list), limit, draw)...)
}

// staticTape declares the struct whose fields the root of a listing passes from one sweep to the other, if it has any.
func staticTape(list *listing.Listing, limit int) []display.Block {
	var fields display.Code
	for _, in := range list.Funcs[0].Body.Instrs {
		for _, v := range in.Results {
			if in.Op != ir.OpFill && v.InTape {
				_, name, _ := strings.Cut(list.Name(v), ".")
				fields = append(fields, display.NewLine(display.Plain.Of("  "), display.Tape.Of(name), display.Plain.Of(": "+v.Type.String()+",")))
			}
		}
	}
	if fields == nil {
		return nil
	}
	head := display.NewLine(display.Strong.Of("struct "), display.Tape.Of("tape"), display.Plain.Of(" {"))
	return []display.Block{slices.Concat(display.Code{head}, shorten(fields, limit), display.Verbatim("}"))}
}

// withoutNotes is for optimised code, in which an operation may do the work of several.
func withoutNotes(lines display.Code) display.Code {
	for i := range lines {
		lines[i].Note = ""
	}
	return lines
}

// WholeIR is IR with nothing left out.
func WholeIR(f *ir.Func) display.Document {
	return display.Document{display.Verbatim(listing.Of(f).String())}
}

// functions shows those of a listing while there is room.
func functions(list *listing.Listing, funcs []*ir.Func, limit int, draw func(*ir.Func) display.Code) []display.Block {
	var blocks []display.Block
	var left []string
	total, cut := 0, false
	for _, f := range funcs {
		if int64(total) > int64(limit)*maxTotalLines/maxLines {
			left = append(left, list.FuncName(f))
			continue
		}
		all := draw(f)
		lines := shorten(all, limit)
		blocks, total, cut = append(blocks, lines), total+len(lines), cut || len(all) > limit
	}
	if blocks = append(blocks, leftOut(left)...); cut || left != nil {
		blocks = append(blocks, howToSeeAll())
	}
	return blocks
}

// shownFuncs is the root and the user's functions, with the built-ins that use the tape.
func shownFuncs(list *listing.Listing) []*ir.Func {
	return slices.DeleteFunc(slices.Clone(list.Funcs), func(f *ir.Func) bool {
		return f != list.Funcs[0] && f.Builtin && !usesTape(f)
	})
}

func usesTape(f *ir.Func) bool {
	for in := range f.Body.All() {
		if in.Op == ir.OpRecall || in.Op != ir.OpCall && in.Op != ir.OpLinear && in.TakesTape() {
			return true
		}
	}
	return false
}

func leftOut(names []string) []display.Block {
	if len(names) == 0 {
		return nil
	}
	return []display.Block{display.Aside("… %s left out: %s", display.Count(len(names), "more function"), nameList(names))}
}

func nameList(names []string) string {
	if len(names) > maxNamed {
		names = append(names[:maxNamed:maxNamed], "…")
	}
	return strings.Join(names, ", ")
}

func markOf(line listing.Line) display.Mark {
	for _, token := range line.Tokens {
		switch {
		case token.Class == listing.OutOfScopeToken:
			return display.OutOfScopeMark
		case token.Class == listing.TapeToken && line.Instr.Op != ir.OpTape:
			return display.TapeMark
		}
	}
	return display.NoMark
}

// code is unclipped, with the longest lines cut short.
func code(p *listing.Printed) display.Code {
	lines := unclipped(p)
	for i := range lines {
		lines[i].Spans = clip(lines[i].Spans)
	}
	return lines
}

// unclipped has a line for each line of p. Pointing at a push or a pop lights both.
func unclipped(p *listing.Printed) display.Code {
	lines := make(display.Code, len(p.Lines))
	for i, printed := range p.Lines {
		lines[i] = display.IRLine(printed)
		if printed.Part != listing.InstrLine {
			continue
		}
		lines[i].Mark = markOf(printed)
		if slot := printed.Instr.Slot; slot != nil && !slot.InFrame {
			lines[i].Is, lines[i].Lights = []string{slotKey(slot)}, []string{slotKey(slot)}
		}
	}
	return lines
}

func slotKey(slot *ir.Slot) string { return fmt.Sprint("slot", slot.Number) }

// clip ends a line that would fill a screen, as a call with a thousand arguments does.
func clip(spans []display.Span) []display.Span {
	return display.Clip(spans, maxLineWidth)
}

// shorten keeps both ends of long code. In a derivative they mirror each other:
// the first values pushed are the last popped.
func shorten(lines display.Code, limit int) display.Code {
	if len(lines) <= limit {
		return lines
	}
	keep := limit / 4
	gone := lines[keep : len(lines)-keep]
	count := 0
	for _, line := range gone {
		if !line.Filler {
			count++
		}
	}
	gap := display.NewLine(display.Faint.Of("  … " + display.Count(count, "line") + " left out …"))
	return slices.Concat(lines[:keep], display.Code{gap}, lines[len(lines)-keep:])
}
