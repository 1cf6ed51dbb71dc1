package session_test

import (
	"context"
	"os"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/session"
)

func TestMain(m *testing.M) {
	if err := os.Setenv("ADREPL_VERIFY", "1"); err != nil {
		panic(err)
	}
	debug.SetGCPercent(400) // nearly all that a compilation makes is garbage at once
	m.Run()
}

// A reporter is a *testing.T or a *rapid.T.
type reporter interface {
	Helper()
	Fatalf(string, ...any)
	Cleanup(func())
	Context() context.Context
}

// A bench is a session under test. It fails the test on any internal error.
type bench struct {
	*session.Session
	t reporter
}

func newBench(t reporter, options session.Options) bench {
	s := session.New(options)
	t.Cleanup(s.Close)
	return bench{s, t}
}

// A transcript is what one input gave.
type transcript struct {
	outputs     []session.Output
	out, errors string // the text of the two streams, without the last line break
	err         error
}

func (b bench) evalUnder(ctx context.Context, text string, onOutput func(session.Output)) transcript {
	b.t.Helper()
	var r transcript
	var out, errs []string
	r.err = b.Eval(ctx, session.Input{Text: text}, func(o session.Output) {
		onOutput(o)
		switch o.Kind {
		case session.Progress:
			return
		case session.Warning, session.Error:
			errs = append(errs, o.Text)
		default:
			out = append(out, o.Text)
		}
		r.outputs = append(r.outputs, o)
	})
	r.out, r.errors = strings.Join(out, "\n"), strings.Join(errs, "\n")
	if r.err != nil && strings.HasPrefix(r.err.Error(), "internal error") {
		b.t.Fatalf("%.2000s\ngave %s", text, r.errors)
	}
	return r
}

func (b bench) eval(text string) transcript {
	b.t.Helper()
	return b.evalUnder(b.t.Context(), text, func(session.Output) {})
}

// interrupt cancels an input as soon as it prints.
func (b bench) interrupt(text string) transcript {
	b.t.Helper()
	ctx, cancel := context.WithCancel(b.t.Context())
	defer cancel()
	return b.evalUnder(ctx, text, func(o session.Output) {
		if o.Kind == session.Print {
			cancel()
		}
	})
}

// ok gives the standard output of an input that must succeed.
func (b bench) ok(text string) string {
	b.t.Helper()
	r := b.eval(text)
	if r.err != nil {
		b.t.Fatalf("%.2000s\nfailed: %s", text, r.errors)
	}
	return r.out
}

// fails gives the errors of an input that must fail, which must hold each of words.
func (b bench) fails(text string, words ...string) string {
	b.t.Helper()
	r := b.eval(text)
	if r.err == nil {
		b.t.Fatalf("%.2000s\ndid not fail, but gave %s", text, r.out)
	}
	for _, word := range words {
		if !strings.Contains(r.errors, word) {
			b.t.Fatalf("%.2000s\ngave %s\nwant %q in that", text, r.errors, word)
		}
	}
	return r.errors
}

// gives checks the standard output of an input.
func (b bench) gives(text, want string) {
	b.t.Helper()
	if got := b.ok(text); got != want {
		b.t.Fatalf("%.2000s\ngave\n%s\nwant\n%s", text, got, want)
	}
}
