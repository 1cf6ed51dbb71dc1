package session_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/session"
)

func TestComplete(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.MkdirAll("my data/inner", 0o777); err != nil {
		t.Fatal(err)
	}
	b := newBench(t, session.Options{})
	b.ok("struct V { speed: f64 }\nstruct P { mass: f64, vs: [V] }\nlet p = P { mass: 1.0, vs: [V { speed: 1.0 }] }\nlet θ₁ = 1.0\nfn softer() {}")
	b.ok("enum Kind { Light, Heavy(f64) }\nimpl P { fn momentum(&self) -> f64 { 1.0 } }")
	for typed, want := range map[string]string{ // ¦ is the cursor; each completed text ends in ;
		"1 + soft¦(x)":                   "1 + softer(x);1 + softmax(x);1 + softplus(x);",
		"θ¦":                             "θ₁;",
		`2 * \theta¦`:                    "2 * θ;",
		`x\_1¦`:                          "x₁;",
		`\lam¦`:                          "λ;",
		"p.¦":                            "p.mass;p.momentum;p.vs;",
		"P { ma¦":                        "P { mass;",
		"P { mass: f(1.0, 2.0),\n ¦":     "P { mass: f(1.0, 2.0),\n vs;",
		"P { mass: softe¦":               "P { mass: softer;",
		"Kind::¦":                        "Kind::Heavy;Kind::Light;",
		"P::mo¦":                         "P::momentum;",
		"Vec::with¦":                     "Vec::with_capacity;",
		"p.vs.iter().wind¦":              "p.vs.iter().windows;",
		"p.vs.is_em¦":                    "p.vs.is_empty;",
		"printl¦":                        "println!;",
		"p.vs[0].sp¦":                    "p.vs[0].speed;",
		"p.mass.sq¦":                     "p.mass.sqrt;",
		"|q| q.mas¦":                     "|q| q.mass;",
		"1.¦":                            "",
		"fn f(weight: f64) { wei¦":       "fn f(weight: f64) { weight;",
		"#[check¦":                       "#[checkpoint;",
		"1\n:ty¦":                        "1\n:type;",
		"%ty¦":                           "%type;",
		":type softe¦":                   ":type softer;",
		":set ta¦":                       ":set tape;",
		":set tape st¦":                  ":set tape stack;:set tape static;",
		":time f(1.0) --en¦":             ":time f(1.0) --engine;",
		":time f(1.0) --engine j¦":       ":time f(1.0) --engine jit;",
		":load my d¦":                    ":load my data/;",
		`read_csv("my data/i¦")`:         `read_csv("my data/inner/");`,
		"?softe¦":                        "?softer;",
		"fn f() {\n    ¦":                "",
		":set nonesuch ¦":                "",
		":type softer --to m¦":           ":type softer --to my data/;",
		"for i in 0..θ¦":                 "for i in 0..θ₁;",
		"let long_name = 1\nlong_n¦ + 1": "let long_name = 1\nlong_name + 1;",
	} {
		text := strings.Replace(typed, "¦", "", 1)
		completion := b.Complete(text, strings.Index(typed, "¦"))
		got := ""
		for _, c := range completion.Candidates {
			got += text[:completion.Start] + c.Text + text[completion.End:] + ";"
		}
		if got != want {
			t.Errorf("%q completes to %q, want %q", typed, got, want)
		}
	}
}

func TestEverySymbolCanBeTyped(t *testing.T) {
	b := newBench(t, session.Options{})
	for _, c := range b.Complete(`\`, 1).Candidates {
		if !strings.Contains("×÷≤≥≠→", c.Text) {
			b.gives("let x"+c.Text+" = 1\nx"+c.Text, "1")
		}
	}
}

func TestInspect(t *testing.T) {
	b := newBench(t, session.Options{})
	b.ok("/// Mine.\nfn f(x: f64) -> f64 { x }")
	for typed, want := range map[string]string{
		"1 + f¦":             "Mine.",
		"f(1.0 + (2.0¦":      "Mine.",
		"f(sin(1.0), ¦":      "Mine.",
		"f(log¦sumexp(a))":   "logsumexp(",
		"grad(f)(unknown¦":   "grad(",
		"%ti¦me f(1.0)":      ":time",
		"f(1.0) + nonesuch¦": "",
		"¦":                  "",
	} {
		out, found := b.Inspect(strings.Replace(typed, "¦", "", 1), strings.Index(typed, "¦"))
		if found != (want != "") || !strings.Contains(out.Text, want) {
			t.Errorf("%q gives %q, want %q", typed, out.Text, want)
		}
	}
}

func TestNeedsMoreAndHighlight(t *testing.T) {
	if more, indent := session.NeedsMore("fn f() {"); !more || indent != "    " {
		t.Errorf("an open brace gives %v, %q", more, indent)
	}
	if more, _ := session.NeedsMore("f(]"); more {
		t.Error("no further line can mend f(]")
	}
	want := []session.Token{{0, 3, session.Keyword}, {8, 11, session.Builtin}, {12, 15, session.Number}, {17, 21, session.Comment}}
	if got := session.Highlight("let y = sin(1.0) // a"); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
