package session

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/internal/abandon"
	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/settings"
	"github.com/adrepl/adrepl/ir"
)

// maxWarnings is the most warnings or notes that one entry shows at a time.
const maxWarnings = 10

// An interruption is a context's error, and the entry that it stopped.
type interruption struct {
	error
	entry ir.Span
}

func (i *interruption) Unwrap() error { return i.error }

// guard runs the work of one entry. Whatever goes wrong, it returns ErrQuit, an
// *interruption or an *ir.Error, which is placed at the entry if nowhere better.
func guard(entry ir.Span, work func() error) (err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = ourBug(entry, fmt.Sprintf("%v (in %s)", thrown, abandon.PanicSite()))
		}
	}()
	err = work()
	if _, placed := errors.AsType[*interruption](err); placed || err == nil || errors.Is(err, ErrQuit) {
		return err
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return &interruption{err, entry}
	}
	fault, ok := errors.AsType[*ir.Error](err)
	if !ok {
		return ourBug(entry, err.Error())
	}
	return &ir.Error{Span: fault.Span.Or(entry), Message: fault.Message, Help: fault.Help, Next: fault.Next, Within: fault.Within}
}

func ourBug(entry ir.Span, cause string) *ir.Error {
	return &ir.Error{
		Span:    entry,
		Message: "internal error: " + cause,
		Help:    fmt.Sprintf("this is a bug in adrepl %s, not in your program; please report it with this entry and the file that :save writes", Version()),
	}
}

// fail shows an error of guard's, and gives what Eval returns for it.
func (e *evaluation) fail(err error) error {
	stopped, interrupted := errors.AsType[*interruption](err)
	if refusal, ok := errors.AsType[*ir.Error](context.Cause(e.ctx)); ok && interrupted { // by the watchdog
		refusal.Span, err = stopped.entry, refusal
	} else if interrupted {
		if e.isInteractive() && e.path == "" && stopped.entry.Source != nil && !strings.Contains(strings.TrimSpace(stopped.entry.Source.Text), "\n") {
			stopped.entry = ir.Span{} // the one line is still in sight
		}
		e.Report(format.Error, &ir.Error{Span: stopped.entry, Message: "interrupted"})
		return stopped.error
	}
	fault, _ := errors.AsType[*ir.Error](err)
	e.Report(format.Error, fault.All()...)
	return e.problem(fault)
}

func (e *evaluation) Report(severity format.Severity, messages ...*ir.Error) {
	if extra := len(messages) - maxWarnings; extra > 1 {
		messages = append(messages[:maxWarnings:maxWarnings], &ir.Error{Message: fmt.Sprintf("and %s more", format.Count(extra))})
	}
	for _, message := range messages {
		out := Output{Kind: Warning, Text: format.Report(severity, message, false), Problem: e.problem(message)}
		if severity == format.Error {
			out.Kind = Error
		}
		if e.Settings().Colours(e.options.ErrorColor) {
			out.ANSI = format.Report(severity, message, true)
		}
		e.out.send(out)
	}
}

// render gives a document in the forms that the front end can show.
func (s *Session) render(kind Kind, doc display.Document, set settings.Values) Output {
	out := Output{Kind: kind, Text: strings.TrimSuffix(doc.Text(s.width()), "\n")}
	if set.Colours(s.options.Color) {
		out.ANSI = strings.TrimSuffix(doc.ANSI(s.width()), "\n")
	}
	if s.options.Frontend == Notebook {
		// Given both, Jupyter would choose the HTML.
		if out.LaTeX = doc.LaTeX(); out.LaTeX == "" {
			out.HTML = doc.HTML()
		}
	}
	return out
}
