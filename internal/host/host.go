// Package host carries out the built-ins that no engine can: output, files and random numbers.
package host

import (
	"context"
	"errors"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/files"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/settings"
	"github.com/adrepl/adrepl/ir"
)

// A World is what lies outside a run.
type World struct {
	Context  context.Context
	Settings settings.Values
	Files    files.System
	Running  string // the path of the file that is running, if any
	Args     []string

	Interactive, Notebook bool

	Print func(line string)
	Write func(text string) // as Print, but the line goes on
	Show  func(display.Document)
	Note  func(text string)
}

// A call is one use of a built-in. An *ir.Error without a span is reported at the call.
type call struct {
	*World
	*ir.Instr
	leaves []ir.Data
	args   []format.Value // the leaves, by argument
}

var builtins = map[string]func(call) ([]ir.Data, error){
	"print":        call.print,
	"println":      writing(func(w *World, text string) { w.Print(text) }),
	"print_text":   writing(func(w *World, text string) { w.Write(text) }),
	"eprintln":     writing(func(w *World, text string) { w.Note(text) }),
	"format":       call.format,
	"panic":        call.panic,
	"lines":        call.lines,
	"split":        call.split,
	"parse_f64":    call.parseFloat,
	"assert_close": func(c call) ([]ir.Data, error) { return nil, assertClose(c.args) },
	"rand":         call.random,
	"randn":        call.random,
	"randint":      call.randomIntegers,
	"permutation":  call.permutation,
	"eigh":         call.factorise,
	"qr":           call.factorise,
	"svd":          call.factorise,
	"plot":         call.plot,
	"semilogy":     call.plot,
	"loglog":       call.plot,
	"scatter":      call.plot,
	"hist":         call.plot,
	"heatmap":      call.plot,
	"contour":      call.plot,
	"image":        call.plot,
	"args":         call.arguments,
	"read_text":    call.readText,
	"write_text":   call.writeText,
	"read_image":   call.readImage,
	"write_csv":    call.writeTable,
	"read_csv":     call.readTable,
}

// Perform carries out an instruction of OpHost.
func (w *World) Perform(in *ir.Instr, leaves []ir.Data) ([]ir.Data, error) {
	perform, ok := builtins[in.Host.Name]
	if !ok {
		return nil, &ir.Error{Span: in.Span, Message: "there is no built-in " + in.Host.Name}
	}
	results, err := perform(call{w, in, leaves, format.Split(in.Host.Args, leaves)})
	if fault, ok := errors.AsType[*ir.Error](err); ok {
		fault.Span = fault.Span.Or(in.Span)
	}
	return results, err
}

// print writes values whole under every front end: it is how to see all of a long one.
func (c call) print() ([]ir.Data, error) {
	texts := make([]string, len(c.args))
	for i, arg := range c.args {
		var err error
		if texts[i], err = arg.Printed(c.Context, c.Settings.Digits()); err != nil {
			return nil, err
		}
	}
	c.Print(strings.Join(texts, " "))
	return nil, nil
}
