package command

import (
	"context"
	"errors"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/files"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/settings"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// An Evaluator is what a command needs of its session.
type Evaluator interface {
	Workspace() *lang.Workspace
	Global(*ir.Global) ir.Data
	Files() files.System
	Frontend() Frontend
	// FailedEdit is kept from one :edit to the next.
	FailedEdit() *Draft

	// Settings are those in force. Under gives an evaluator with others, for one
	// command, and Keep makes them the session's.
	Settings() settings.Values
	Under(settings.Values) Evaluator
	Keep(settings.Values)

	// Enter runs the entries of a source, and Load those of the file at path.
	Enter(*ir.Source) error
	Load(path string, at ir.Span) error
	// Rehearse says how loading a saved workspace would go.
	Rehearse(*ir.Source) ([]Step, error)
	// Reset forgets every definition and global.
	Reset()
	// Guest has the same settings and front end, and an empty workspace. Reset frees it.
	Guest() Evaluator

	// Compile takes a function from what lang made to what Run runs. Execute does both.
	Compile(*ir.Func) (*ir.Func, error)
	// CompileWith takes the options of derivatives from its caller, not from the settings.
	CompileWith(*ir.Func, ad.Options) (*ir.Func, error)
	Run(*ir.Func, []ir.Data, interp.Env) (interp.Result, error)
	Execute(*ir.Func, ...ir.Data) (interp.Result, error)
	// Repeat is Execute in silence, for as long as again asks after each run.
	Repeat(f *ir.Func, args []ir.Data, again func() bool) error
	// QuietEnv is for a run that is only measured: it prints and writes nothing.
	QuietEnv() interp.Env
	Machine() *interp.Machine

	Show(display.Document)
	ShowText(string)
	// ShowFrame shows a document in place of the frame before it.
	ShowFrame(display.Document)
	Report(format.Severity, ...*ir.Error)
	// WaitForUser keeps progress out of the way, since waiting is not work.
	WaitForUser(func() error) error
}

// A Step is what became of one entry of a saved workspace.
type Step struct {
	Entry   int       // its place in the file
	StandIn string    // what was entered in its place for the time being, if anything
	Failure *ir.Error // why it was left out, if it was
}

// A Frontend says what the place where outputs are shown can do.
type Frontend struct {
	Interactive, Notebook bool
	Width                 func() int
	// Edit and ReadKey are those of session.Options, and may be nil.
	Edit    func(ctx context.Context, path string) error
	ReadKey func(ctx context.Context) (string, error)
}

// ErrQuit is what Run returns for :quit.
var ErrQuit = errors.New("quit")
