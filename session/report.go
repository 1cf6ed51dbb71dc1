package session

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/syntax"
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
			err = ourBug(entry, fmt.Sprintf("%v (in %s)", thrown, panicSite()))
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
	return &ir.Error{Span: fault.Span.Or(entry), Message: fault.Message, Help: fault.Help}
}

func ourBug(entry ir.Span, cause string) *ir.Error {
	return &ir.Error{
		Span:    entry,
		Message: "internal error: " + cause,
		Help:    fmt.Sprintf("this is a bug in adrepl %s, not in your program; please report it with this entry and the file that :save writes", Version()),
	}
}

// panicSite names the function that panicked. It is for a deferred function to call.
func panicSite() string {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s, line %d", frame.Function[strings.LastIndexByte(frame.Function, '/')+1:], frame.Line)
		}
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
		e.report(format.Error, &ir.Error{Span: stopped.entry, Message: "interrupted"})
		return stopped.error
	}
	fault, _ := errors.AsType[*ir.Error](err)
	e.report(format.Error, fault)
	message, _, _ := strings.Cut(format.Tame(fault.Message), "\n")
	return errors.New(message)
}

func (e *evaluation) report(severity format.Severity, messages ...*ir.Error) {
	if extra := len(messages) - maxWarnings; extra > 1 {
		messages = append(messages[:maxWarnings:maxWarnings], &ir.Error{Message: fmt.Sprintf("and %s more", format.Count(extra))})
	}
	for _, message := range messages {
		out := Output{Kind: Warning, Text: format.Report(severity, message, false)}
		if severity == format.Error {
			out.Kind = Error
		}
		if e.inForce().colours(e.options.ErrorColor) {
			out.ANSI = format.Report(severity, message, true)
		}
		e.out.send(out)
	}
}

func (e *evaluation) note(message string, args ...any) {
	e.report(format.Note, &ir.Error{Message: fmt.Sprintf(message, args...)})
}

// render gives a document in the forms that the front end can show.
func (s *Session) render(kind Kind, doc display.Document, set settings) Output {
	out := Output{Kind: kind, Text: strings.TrimSuffix(doc.Text(s.width()), "\n")}
	if set.colours(s.options.Color) {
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

// didYouMean offers the closest of names, or if none is close, the fallback.
func didYouMean(name string, names []string, fallback string) string {
	if closest := syntax.Nearest(name, names); closest != "" {
		return "did you mean " + closest + "?"
	}
	return fallback
}

// reason is an error's message without its place.
func reason(err error) string {
	if fault, ok := errors.AsType[*ir.Error](err); ok {
		return fault.Message
	}
	return err.Error()
}
