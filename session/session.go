package session

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/adrepl/adrepl/internal/command"
	"github.com/adrepl/adrepl/internal/files"
	"github.com/adrepl/adrepl/internal/preempt"
	"github.com/adrepl/adrepl/internal/settings"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

const defaultWidth = 100

// A Session is a workspace of definitions and globals. It is for one goroutine
// at a time; to stop an Eval, cancel its context.
type Session struct {
	options   Options
	settings  settings.Values
	workspace *lang.Workspace
	globals   globals
	engines   engines
	straggler straggler

	// verify checks the IR after every pass, and every run for leaked arrays.
	verify bool
	// failedEdit is the text of an :edit that failed, so that the next one can mend it.
	failedEdit command.Draft
}

// New returns an empty session with the default settings.
//
// If the environment variable ADREPL_VERIFY is set, the session checks its own
// compiler as it goes, which is slower.
func New(options Options) *Session {
	s := &Session{options: options, settings: settings.Defaults(), verify: os.Getenv("ADREPL_VERIFY") != ""}
	s.clear()
	return s
}

func (s *Session) clear() {
	s.straggler = straggler{} // it has only the old workspace
	s.workspace, s.globals = lang.NewWorkspace(), globals{values: map[*ir.Global]stored{}}
	s.workspace.SetInNotebook(s.options.Frontend == Notebook)
}

// Close frees the session's memory and compiled code.
func (s *Session) Close() {
	s.engines.close()
	s.clear()
}

// Eval runs the entries of an input in order, until one fails. It calls emit as
// outputs arise: one call at a time, maybe from another goroutine, and never
// after it returns.
//
// It returns nil, ErrQuit, the context's error after an interrupt, or a *Problem.
// It has emitted those last two as an Error already.
func (s *Session) Eval(ctx context.Context, input Input, emit func(Output)) error {
	s.straggler.settle()
	out := &stream{emit: emit, wanted: s.options.Progress || s.isInteractive()}
	defer out.endLine()
	out.startProgress()
	defer out.stopProgress()

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx = preempt.AtPolls(ctx)
	watch := &watchdog{stop: stop}
	watch.resume()
	defer watch.pause()

	e := &evaluation{Session: s, ctx: ctx, out: out, watch: watch, path: input.Path, aside: input.Aside}
	err := guard(ir.Span{}, func() error {
		e.input = syntax.NewSource(cmp.Or(input.Name, "input"), []byte(input.Text))
		e.input.LinesBefore = max(input.LinesBefore, 0)
		return e.source(e.input, s.options.Frontend == Script)
	})
	if err == nil || errors.Is(err, ErrQuit) {
		return err
	}
	return e.fail(err)
}

// Set changes a setting, as :set does.
func (s *Session) Set(name, value string) error {
	changed, err := s.settings.With(name, value)
	if err != nil {
		return errors.New(err.Message)
	}
	s.settings = changed
	return nil
}

// Get is the value of a setting, or "" if there is none of that name.
func (s *Session) Get(name string) string { return s.settings[settings.Canonical(name)] }

// Settings lists the settings.
func Settings() []Setting {
	var all []Setting
	for _, setting := range settings.All() {
		all = append(all, Setting(setting))
	}
	return all
}

func (s *Session) files() files.System { return files.System{Store: s.options.Files} }

// Version is the version of adrepl.
func Version() string { return "0.1.0" }

func (s *Session) isInteractive() bool {
	return s.options.Frontend == Terminal || s.options.Frontend == Notebook
}

func (s *Session) width() int {
	if s.options.Width == nil {
		return defaultWidth
	}
	return cmp.Or(max(s.options.Width(), 0), defaultWidth)
}
