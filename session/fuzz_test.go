package session_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"testing/fstest"
	"time"

	"github.com/adrepl/adrepl/session"
)

const fuzzWorkspace = `struct P { x: f64, n: i64 }
let mut a = [1.0, 2.0]
fn f(x: f64) -> f64 { if x < 1.0 { x * x } else { sin(x) * a[0] } }
fn g(p: P, v: [f64]) -> f64 { let mut s = p.x; for i in 0..p.n { s *= v[i]; } s }`

// writesFiles finds the inputs that a fuzzer must not run, since they could name any path.
var writesFiles = regexp.MustCompile(`[:%]save|--to|(?i)\.(svg|png|pdf)`)

// survives checks that text gives no panic and no internal error, and leaves the session alive.
func survives(t *testing.T, text string) {
	if writesFiles.MatchString(text) {
		return
	}
	b := newBench(t, session.Options{Frontend: session.Notebook, Files: memoryFiles{fstest.MapFS{}}})
	b.ok(":set max-memory 16MiB\n" + fuzzWorkspace)
	for _, cursor := range []int{len(text) / 2, len(text)} {
		if c := b.Complete(text, cursor); c.Start < 0 || c.Start > c.End || c.End > len(text) {
			t.Errorf("the completion at %d replaces %d..%d", cursor, c.Start, c.End)
		}
		b.Inspect(text, cursor)
	}
	session.Highlight(text)
	session.NeedsMore(text)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	b.evalUnder(ctx, text, func(session.Output) {})
	b.gives("1 + 1", "2")
}

func FuzzInput(f *testing.F) {
	paths, _ := filepath.Glob("../testdata/cases/[dhs]*/*.ad")
	if len(paths) == 0 {
		f.Fatal("there are no cases")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(data))
	}
	f.Fuzz(survives)
}

func FuzzCommand(f *testing.F) {
	for _, command := range []string{
		"help grad", "help", "list", "type grad(g)", "set digits 3", "set", "reset", "load none.ad", "edit f", "time f(2.0) --opt off",
		"ir f trim --save=all", "tape |x| x * x", "stages grad(f)", "rule /", "source f", "math f",
		"trace jvp(f)(2.0, 1.0)", "step f(0.5)", "graph f(2.0)", "cost g(P { x: 1.0, n: 2 }, a) --tape static", "check f(1.0)", "blame f(NAN)",
	} {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) { survives(t, ":"+command) })
}
