package lang

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

func sources(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	return paths
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return syntax.NewSource(path, data).Text
}

func parse(t *testing.T, text string) []syntax.Stmt {
	t.Helper()
	input, err := syntax.Parse(t.Context(), syntax.NewSource("test", []byte(text)))
	if err != nil {
		t.Fatal(err)
	}
	return input.Entries
}

func expression(t *testing.T, text string) syntax.Expr {
	t.Helper()
	return parse(t, text)[0].(*syntax.ExprStmt).X
}

// enterReporting compiles and commits each entry, and goes on after an error.
func enterReporting(t *testing.T, w *Workspace, entries []syntax.Stmt, report func(level string, problem *ir.Error)) {
	t.Helper()
	defer w.Declare(Nodes(entries))()
	for _, s := range entries {
		if _, isCommand := s.(*syntax.Command); isCommand {
			continue
		}
		entry, err := w.Compile(t.Context(), s)
		if problem, ok := errors.AsType[*ir.Error](err); ok {
			for _, each := range problem.All() {
				report("error", each)
			}
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		if entry.Func != nil {
			verify(t, entry.Func, 2, lists.Set[*ir.Func]{})
		}
		warnings, notes := entry.Commit()
		for _, problem := range append(entry.Warnings, warnings...) {
			report("warning", problem)
		}
		for _, problem := range notes {
			report("note", problem)
		}
	}
}

func enter(t *testing.T, w *Workspace, text string) {
	t.Helper()
	enterReporting(t, w, parse(t, text), func(level string, problem *ir.Error) {
		if level == "error" {
			t.Fatal(problem)
		}
	})
}

// verify checks all that root reaches, and the rules of that up to some order.
func verify(t *testing.T, root *ir.Func, order int, seen lists.Set[*ir.Func]) {
	t.Helper()
	for _, f := range ir.Reachable(root) {
		if _, again := seen[f]; again {
			continue
		}
		seen[f] = struct{}{}
		if err := ir.Verify(f); err != nil {
			t.Fatalf("%v\n%s", err, f)
		}
		if f.Rules == nil || order == 0 {
			continue
		}
		rules, err := f.Rules()
		if err != nil {
			t.Fatal(err)
		}
		for _, rule := range []*ir.Func{rules.JVP, rules.VJP, rules.Forward, rules.Reverse} {
			if rule != nil {
				verify(t, rule, order-1, seen)
			}
		}
	}
}

func lowered(t *testing.T, w *Workspace, text string) *Function {
	t.Helper()
	f, err := w.Function(t.Context(), expression(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}
