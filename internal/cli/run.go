package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/adrepl/adrepl/internal/notebook"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/repl"
	"github.com/adrepl/adrepl/session"
)

// runFile runs a source file, a notebook, or for "-", standard input.
func (a *app) runFile(path string) error {
	input, err := readInput(path)
	if err != nil {
		return err
	}
	if !isNotebook(input) {
		return a.run(session.Script, []cell{{input: input}})
	}
	cells, err := readNotebook(input)
	if err != nil {
		return failure{err}
	}
	return a.run(session.Pipe, cells)
}

func readInput(path string) (session.Input, error) {
	input, file := session.Input{Name: "stdin"}, os.Stdin
	if path != "-" {
		input.Name, input.Path = path, path
		var err error
		if file, err = os.Open(path); err != nil {
			return input, unreadable(path, err)
		}
		defer func() { _ = file.Close() }() // it was only read
	}
	// One byte past the limit is enough for the parser to refuse it.
	limit := int64(syntax.MaxInputBytes)
	if hasNotebookName(path) {
		limit = notebook.MaxBytes
	}
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return input, unreadable(path, err)
	}
	input.Text = string(data)
	return input, nil
}

func unreadable(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}

func hasNotebookName(path string) bool { return strings.EqualFold(filepath.Ext(path), ".ipynb") }

// run evaluates inputs in one session, until one fails that was not meant to.
func (a *app) run(frontend session.Frontend, cells []cell) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends even a write that is blocked

	out := newPrinter(os.Stdout, repl.NewPrinter(os.Stdout, os.Stderr), stop)
	s := a.newSession(session.Options{
		Frontend:   frontend,
		Progress:   true,
		Color:      repl.WantsColor(os.Stdout),
		ErrorColor: repl.WantsColor(os.Stderr),
		Width:      func() int { return repl.Width(os.Stdout) },
	})
	defer s.Close()

	var err error
	for _, c := range cells {
		if err = s.Eval(ctx, c.input, out.print); err != nil && (!c.mayFail || ctx.Err() != nil || errors.Is(err, session.ErrQuit)) {
			break
		}
		err = nil
	}
	switch writeErr := out.close(); {
	case writeErr != nil:
		return failure{fmt.Errorf("cannot write the output: %w", writeErr)}
	case err == nil || errors.Is(err, session.ErrQuit):
		return nil
	case ctx.Err() != nil:
		return exitStatus(statusInterrupted)
	}
	return exitStatus(statusFailed)
}
