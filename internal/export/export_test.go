package export_test

import (
	"os"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/internal/export/exporttest"
)

func newSession(t *testing.T) *exporttest.Session {
	t.Chdir(t.TempDir())
	return exporttest.NewSession(t)
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestTheCodeHasTheUsersNamesAndLines(t *testing.T) {
	newSession(t).Must(`fn f(θ: f64, rate: f64) -> f64 {
		let decay = exp(-rate * θ);
		decay * decay
	}
	:export grad(f) --to slope.c`)
	code := read(t, "slope.c")
	for _, want := range []string{"adrepl_status slope(double theta, double rate, ", "double decay = exp(", "// pullback of line 2: let decay = exp(-rate * θ);"} {
		if !strings.Contains(code, want) {
			t.Errorf("it lacks %s\n%s", want, code)
		}
	}
	if strings.Contains(code, "ad_") {
		t.Errorf("a formula needs no runtime:\n%s", code)
	}
}

func TestRefusals(t *testing.T) {
	s := newSession(t)
	write(t, "mine.h", "// my own\n")
	s.Must("fn f(x: f64) -> f64 {\nplot([x, x]);\nx }\nfn g(x: f64) -> fn(f64) -> f64 { |y| x * y }\nfn h(x: f64) -> f64 { x }")
	for command, want := range map[string]string{
		":export f --to f.c":       ":2:1: error: plot cannot be exported",
		":export g --to g.c":       "returns a function",
		":export h":                "needs --to FILE.c or --to FILE.py",
		":export h --to h.rs":      "needs --to FILE.c or --to FILE.py",
		":export h(1.0) --to h.c":  "takes a function and not a call",
		":export h --to mine.c":    "would also replace mine.h",
		":export h --to none/h.py": "cannot write none/h.h",
	} {
		if got := s.Ask(command).Report; !strings.Contains(got, want) {
			t.Errorf("%s gives %q, want %q", command, got, want)
		}
	}
	if left, _ := os.ReadDir("."); len(left) != 1 || read(t, "mine.h") != "// my own\n" {
		t.Errorf("the folder has %v", left)
	}
	s.Must(":export h --to h.py\n:export h --to h.py")
}
