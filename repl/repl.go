// Package repl is the terminal front end. It holds no language logic: it gathers
// an input, gives it to a session, and shows what comes back.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"golang.org/x/term"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/session"
)

// A Config says where the REPL reads and writes.
type Config struct {
	In, Out, Err *os.File
	// NewSession makes the session, with whatever settings the caller was given.
	NewSession func(session.Options) *session.Session
}

// ErrFailed is what Run returns if a piped entry failed. Its error has been shown.
var ErrFailed = errors.New("an entry failed")

// errInterrupt is Ctrl-C while waiting for input.
var errInterrupt = errors.New("interrupted")

// Run reads and evaluates inputs until :quit or the end of input. It handles
// SIGINT while it runs.
func Run(ctx context.Context, config Config) error {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	r := &repl{Config: config, interrupts: interrupts, printer: NewPrinter(config.Out, config.Err)}
	options := session.Options{
		Frontend:   session.Terminal,
		Color:      WantsColor(config.Out),
		ErrorColor: WantsColor(config.Err),
		Width:      func() int { return Width(config.Out) },
	}
	switch {
	case !isTerminal(config.In):
		options.Frontend = session.Pipe
		return r.runPiped(ctx, options)
	case !takesEscapes(config.Out):
		return r.runPlain(ctx, options)
	}
	return r.runEditing(ctx, options)
}

type repl struct {
	Config
	interrupts chan os.Signal
	printer    *Printer
	session    *session.Session
	// linesBefore counts the lines of a pipe before the entry in hand.
	linesBefore int
}

func (r *repl) runPiped(ctx context.Context, options session.Options) error {
	if chosenEditor() != "" {
		options.Edit = r.editApart
	}
	r.session = r.NewSession(options)
	defer r.session.Close()
	lines := newLineReader(r.In, r.interrupts)
	failed, err := r.loop(ctx, func() (string, error) {
		entry, err := lines.entry(ctx)
		r.linesBefore = lines.taken - strings.Count(entry, "\n")
		return entry, err
	})
	if err == nil && failed {
		return ErrFailed
	}
	return err
}

// runPlain serves a terminal that can only print lines.
func (r *repl) runPlain(ctx context.Context, options session.Options) error {
	options.Edit = r.edit
	r.session = r.NewSession(options)
	defer r.session.Close()
	r.greet()
	lines := newLineReader(r.In, r.interrupts)
	_, err := r.loop(ctx, func() (string, error) {
		text := ""
		for prompt := syntax.Prompt; ; prompt = syntax.ContinuationPrompt {
			write(r.Out, prompt)
			line, err := lines.take(ctx)
			if err != nil {
				write(r.Out, "\n")
				if errors.Is(err, errInterrupt) {
					return "", nil
				}
				return "", err
			}
			if text += line; !needsMore(text) {
				return text, nil
			}
			text += "\n"
		}
	})
	return err
}

func (r *repl) runEditing(ctx context.Context, options session.Options) error {
	tty := newTerminal(r.In, r.Out)
	options.Edit = r.edit
	options.ReadKey = tty.readKey
	r.printer.beforeLine = tty.cook
	r.session = r.NewSession(options)
	defer r.session.Close()

	prompt, err := newPrompt(tty, &editor{
		history:  loadHistory(historyPath()),
		complete: r.session.Complete,
	})
	if err != nil {
		return err
	}
	defer prompt.close()
	r.greet()
	_, err = r.loop(ctx, func() (string, error) {
		if err := tty.makeRaw(); err != nil {
			return "", err
		}
		defer tty.cook()
		color := r.session.Get("color")
		return prompt.read(newPalette(color == "always" || color == "auto" && options.Color))
	})
	return err
}

func (r *repl) greet() {
	write(r.Out, fmt.Sprintf("adrepl %s. Try grad(|x| x * x)(3.0), :tour or :help. Ctrl-D leaves.\n", session.Version()))
}

// loop evaluates what read gives, and reports whether any of it failed.
func (r *repl) loop(ctx context.Context, read func() (string, error)) (failed bool, err error) {
	for ctx.Err() == nil {
		text, err := read()
		if errors.Is(err, io.EOF) {
			return failed, nil
		} else if err != nil {
			return failed, err
		}
		if strings.TrimSpace(text) == "" {
			continue
		}
		err = r.eval(ctx, syntax.StripPrompts(text))
		if errors.Is(err, session.ErrQuit) {
			return failed, nil
		}
		failed = failed || err != nil
	}
	return failed, ctx.Err()
}

func (r *repl) eval(ctx context.Context, text string) error {
	select {
	case <-r.interrupts: // one that came too late for the input before
	default:
	}
	ctx, cancel := context.WithCancel(ctx)
	watching := make(chan struct{})
	go func() {
		defer close(watching)
		select {
		case <-r.interrupts:
			r.printer.Interrupted()
			cancel()
		case <-ctx.Done():
		}
	}()
	err := r.session.Eval(ctx, session.Input{Text: text, LinesBefore: r.linesBefore}, r.printer.Print)
	cancel()
	<-watching
	return err
}

// needsMore reports whether Enter after text should open a line. A block with a
// mistake in it stays open too, lest the rest of it be run as entries. Two
// empty lines end any input.
func needsMore(text string) bool {
	lines := strings.Split(text, "\n")
	if n := len(lines); n > 2 && strings.TrimSpace(lines[n-1]+lines[n-2]) == "" {
		return false
	}
	if more, _ := session.NeedsMore(text); more {
		return true
	}
	return syntax.Depth(text) > 0 && (len(lines) > 1 || strings.HasSuffix(strings.TrimSpace(text), "{"))
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func takesEscapes(f *os.File) bool {
	return isTerminal(f) && os.Getenv("TERM") != "dumb" && enableEscapes(f)
}

// WantsColor reports whether "color auto" means colour on f.
func WantsColor(f *os.File) bool { return os.Getenv("NO_COLOR") == "" && takesEscapes(f) }

// Width is the columns of the terminal that f is, or 0 if it is none.
func Width(f *os.File) int {
	if !isTerminal(f) {
		return 0
	}
	return sizeOf(f).width
}

type size struct{ width, height int }

func sizeOf(f *os.File) size {
	width, height, err := term.GetSize(int(f.Fd()))
	if err != nil || width <= 0 || height <= 0 {
		return size{80, 24}
	}
	return size{width, height}
}

// write ignores failure: a terminal that is gone ends the input as well, and a
// closed pipe ends the process.
func write(w io.Writer, text string) { _, _ = io.WriteString(w, text) }
