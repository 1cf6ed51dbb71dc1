package session_test

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/adrepl/adrepl/session"
)

// memoryFiles is a caller's own file system.
type memoryFiles struct{ fstest.MapFS }

func (m memoryFiles) WriteFile(name string, data []byte) error {
	if !fs.ValidPath(name) || strings.HasPrefix(name, "full/") {
		return errors.New("no space is left")
	}
	m.MapFS[name] = &fstest.MapFile{Data: data}
	return nil
}

func TestFilesGoThroughTheCallersSystem(t *testing.T) {
	t.Chdir(t.TempDir())
	files := memoryFiles{fstest.MapFS{
		"data/points.csv": {Data: []byte("x,y\n1,2\n")},
		"data/fit.ad":     {Data: []byte(`let rows = read_csv("points.csv");`)},
		"again.ad":        {Data: []byte(":load ./again.ad")},
	}}
	b := newBench(t, session.Options{Files: files})
	b.gives(":load /data/../data/fit.ad\nrows", "[[1.0, 2.0]]")
	b.ok(":save ../work.ad\nplot([1.0, 2.0], \"line.svg\")")
	if files.MapFS["work.ad"] == nil || files.MapFS["line.svg"] == nil {
		t.Errorf("the files are %v", files.MapFS)
	}
	b.fails(`plot([1.0, 2.0], "full/line.svg")`, "no space is left")
	b.fails(":load again.ad", "already running")
	b.fails(":load data/fits.ad", "did you mean data/fit.ad?")
	if got := b.Complete(":load da", len(":load da")).Candidates; len(got) != 1 || got[0].Text != "data/" {
		t.Errorf("completed %v", got)
	}
}

func TestProblemsAndOutputsHaveTheirPlace(t *testing.T) {
	b := newBench(t, session.Options{})
	b.ok("fn first(a: [f64]) -> f64 { a[0] }")
	r := b.eval("1 + 1\r\nlet θ = 1.0 + nope")
	problem, _ := errors.AsType[*session.Problem](r.err)
	want := session.Range{Start: session.Position{Line: 2, Column: 15, Offset: 21}, End: session.Position{Line: 2, Column: 19, Offset: 25}}
	if problem == nil || !problem.InInput || problem.At != want || *r.outputs[1].Problem != *problem {
		t.Errorf("got %+v, want a problem at %+v", problem, want)
	}
	if entry := r.outputs[0].Entry; entry.Start.Line != 1 || entry.End.Offset != 5 {
		t.Errorf("the result came from %+v", entry)
	}
	if problem, _ = errors.AsType[*session.Problem](b.eval("first([])").err); problem == nil || problem.InInput || problem.At.Start.Column != 29 {
		t.Errorf("got %+v, want a problem in the earlier input", problem)
	}
}

func TestCompletionEndsWithItsContext(t *testing.T) {
	b := newBench(t, session.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	before := b.CompleteContext(ctx, "gra", 3)
	cancel()
	if after := b.CompleteContext(ctx, "gra", 3); len(before.Candidates) == 0 || len(after.Candidates) > 0 {
		t.Errorf("offered %v, and after the end %v", before, after)
	}
}
