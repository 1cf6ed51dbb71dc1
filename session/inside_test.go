package session

import (
	"slices"
	"testing"

	"github.com/adrepl/adrepl/internal/command"
	"github.com/adrepl/adrepl/internal/help"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

func inside(t *testing.T, text string) *evaluation {
	e := &evaluation{Session: New(Options{}), ctx: t.Context(), out: &stream{emit: func(Output) {}}, watch: &watchdog{stop: func(error) {}}}
	t.Cleanup(e.Close)
	t.Cleanup(e.watch.pause)
	enter(t, e, text)
	return e
}

func enter(t *testing.T, e *evaluation, text string) {
	t.Helper()
	if err := e.source(&ir.Source{Name: "test", Text: text}, false); err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func lowered(e *evaluation, text string) *ir.Func {
	x := must(syntax.ParseExpr(e.ctx, ir.Span{Source: &ir.Source{Text: text}, End: len(text)}))
	return must(e.workspace.Evaluate(e.ctx, x)).Func
}

// The functions are recursive, so that none is inlined out of sight.
func TestRedefiningRecompilesCallersAndNothingElse(t *testing.T) {
	const g = "fn g(x: f64) -> f64 { if x < 1.0 { x * x } else { x * g(x - 1.0) } }\n"
	e := inside(t, "let x = 2.5\n"+g+`
fn callee(x: f64) -> f64 { if x < 1.0 { x * x } else { x * callee(x - 1.0) } }
fn caller(x: f64) -> f64 { if x < 1.0 { g(x) * callee(x) } else { x * caller(x - 1.0) } }
fn other(x: f64) -> f64 { if x < 1.0 { callee(x) } else { x * other(x - 1.0) } }`)
	seen := map[*ir.Func]bool{}
	newlyCompiled := func(text string) []string {
		var names []string
		for _, f := range ir.Reachable(must(e.Compile(lowered(e, text))))[1:] {
			if !seen[f] {
				seen[f] = true
				names = append(names, f.Name)
			}
		}
		slices.Sort(names)
		return names
	}
	for _, step := range []struct {
		entry       string
		functions   []string
		derivatives [2]bool // whether those of caller and of other are compiled
	}{
		{"", []string{"callee", "caller", "g", "other"}, [2]bool{true, true}},
		{"", nil, [2]bool{}},
		{"let x = 3.5\nfn unrelated() {}", nil, [2]bool{}},
		{g, []string{"caller", "g"}, [2]bool{true, false}},
	} {
		enter(t, e, step.entry)
		functions := newlyCompiled("(caller(x), other(x))")
		derivatives := [2]bool{newlyCompiled("grad(caller)(x)") != nil, newlyCompiled("grad(other)(x)") != nil}
		if !slices.Equal(functions, step.functions) || derivatives != step.derivatives {
			t.Errorf("after %q, compiled %v and %v, want %v and %v", step.entry, functions, derivatives, step.functions, step.derivatives)
		}
	}
}

func TestEveryCommandAndSettingHasHelp(t *testing.T) {
	var names []string
	for _, c := range command.All() {
		names = append(names, ":"+c.Name)
	}
	for _, s := range Settings() {
		names = append(names, "--"+s.Name)
	}
	for _, name := range names {
		if help.Lookup(name) == nil {
			t.Errorf("%s has no help", name)
		}
	}
}
