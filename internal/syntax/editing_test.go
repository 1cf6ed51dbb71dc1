package syntax

import (
	"fmt"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		text   string
		status Status
		levels int
	}{
		{"", Complete, 0},
		{"grad(f)(1.0) // {", Complete, 0},
		{":help (", Complete, 0},
		{"fn f(x: f64) -> f64", Unfinished, 0},
		{"fn f(x: f64) -> f64 {", Unfinished, 1},
		{"fn f() {\n    if c {\n    } else {", Unfinished, 2},
		{"fn f(a: f64,\n     b: f64) {", Unfinished, 1},
		{"grad(|x| {", Unfinished, 1},
		{"let x =", Unfinished, 1},
		{"1 +", Unfinished, 1},
		{"#[jvp(f)]", Unfinished, 0},
		{"/// Squares.", Unfinished, 0},
		{"/* a", Unfinished, 0},
		{":time f(1,", Unfinished, 1},
		{"def f(x):", Invalid, 0},
		{"f(1]", Invalid, 0},
		{"i--", Invalid, 0},
		{`print("a`, Invalid, 0},
	} {
		if status, indent := Check(c.text); status != c.status || indent != strings.Repeat(IndentUnit, c.levels) {
			t.Errorf("%q: got %v, %q", c.text, status, indent)
		}
	}
}

func TestClassify(t *testing.T) {
	const text = ":ir f\n#[jvp(f)] fn g(x: f64) 1.5 // c\n\"open"
	var got []string
	for _, piece := range Classify(text) {
		got = append(got, fmt.Sprintf("%c=%s", "nktdscaCo"[piece.Class], text[piece.Start:piece.End]))
	}
	const want = `C=:ir n=f a=#[jvp(f)] k=fn n=g o=( n=x o=: t=f64 o=) d=1.5 c=// c s="open`
	if got := strings.Join(got, " "); got != want {
		t.Errorf("got %s", got)
	}
}

func TestStripPrompts(t *testing.T) {
	for text, want := range map[string]string{
		"ad> fn f() {\n..>     1\n..>\n..> }\nad> f()\n1\n": "fn f() {\n    1\n\n}\nf()\n",
		"\n  ad> 1 + 1\n  2": "1 + 1\n",
		"ad>1":               "ad>1",
		"let x = 1\nad> 2":   "let x = 1\nad> 2",
	} {
		if got := StripPrompts(text); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestNearest(t *testing.T) {
	names := []string{"sin", "sinh", "grad", "jacobian", "x", "PI"}
	for word, want := range map[string]string{"gard": "grad", "jacobain": "jacobian", "Sin": "sin", "pi": "PI", "y": "", "plot": ""} {
		if got := Nearest(word, names); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
