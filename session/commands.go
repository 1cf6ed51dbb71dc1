package session

import (
	"github.com/adrepl/adrepl/internal/command"
	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/files"
	"github.com/adrepl/adrepl/internal/settings"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// These methods, with those of pipeline.go, make an evaluation a command.Evaluator.

func (e *evaluation) Workspace() *lang.Workspace  { return e.workspace }
func (e *evaluation) Global(g *ir.Global) ir.Data { return e.globals.get(g) }
func (e *evaluation) FailedEdit() *command.Draft  { return &e.failedEdit }
func (e *evaluation) Machine() *interp.Machine    { return &e.engines.machine }
func (e *evaluation) Files() files.System         { return e.files() }

func (e *evaluation) Frontend() command.Frontend {
	return command.Frontend{
		Interactive: e.isInteractive(), Notebook: e.options.Frontend == Notebook,
		Width: e.width, Edit: e.options.Edit, ReadKey: e.options.ReadKey,
	}
}

func (e *evaluation) Settings() settings.Values {
	if e.own != nil {
		return e.own
	}
	return e.settings
}

func (e *evaluation) Under(values settings.Values) command.Evaluator {
	variant := *e
	variant.own = values
	return &variant
}

func (e *evaluation) Keep(values settings.Values)   { e.settings = values }
func (e *evaluation) Enter(source *ir.Source) error { return e.source(source, false) }
func (e *evaluation) Reset()                        { e.Close() }

func (e *evaluation) Guest() command.Evaluator { return e.guest() }

func (e *evaluation) guest() *evaluation {
	guest := New(e.options)
	guest.settings = e.Settings()
	return &evaluation{Session: guest, ctx: e.ctx, out: e.out, watch: e.watch}
}

func (e *evaluation) Show(doc display.Document)      { e.out.send(e.render(Display, doc, e.Settings())) }
func (e *evaluation) ShowFrame(doc display.Document) { e.out.send(e.render(Frame, doc, e.Settings())) }
func (e *evaluation) ShowText(text string)           { e.out.send(Output{Kind: Display, Text: text}) }

func (e *evaluation) WaitForUser(wait func() error) error {
	e.out.stopProgress()
	defer e.out.startProgress()
	return wait()
}
