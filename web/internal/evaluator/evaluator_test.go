package evaluator

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func play(t *testing.T, e *Evaluator, text string) (outcome Outcome, outputs []Output) {
	t.Helper()
	outcome = e.Play(t.Context(), Program{Text: text}, func(out Output) {
		if out.Kind != "progress" {
			outputs = append(outputs, out)
		}
	})
	return outcome, outputs
}

func TestOnlyCallsThatAViewCanRepeatAreOffered(t *testing.T) {
	outcome, _ := play(t, New(), `
fn f(x: f64) -> f64 { x * x }
fn g(x: f64) -> f64 { f(3.0) * x }
let a = f(sin(1.0));
let b = grad(|x| x * a)(2.0);
for i in 0..2 { print(grad(f)(i as f64), grad(f)(a)); }
fn main() { let local = 1.0; print(g(local), g(b)); }
f(sin(1.0))`)
	want := []Call{{"f(sin(1.0))", false}, {"grad(|x| x * a)(2.0)", true}, {"grad(f)(a)", true}, {"g(b)", false}}
	if diff := cmp.Diff(want, outcome.Calls); diff != "" || outcome.Failed {
		t.Errorf("failed: %v\n%s", outcome.Failed, diff)
	}
}

func TestMainRunsAndItsErrorIsPlacedInTheProgram(t *testing.T) {
	outcome, outputs := play(t, New(), "fn main() {\n    print(1);\n    let a = [1.0];\n    print(a[len(a)]);\n}")
	if !outcome.Failed || len(outputs) != 2 || outputs[0].Text != "1" || outputs[1].Problem == nil || outputs[1].Problem.At.From.Line != 4 {
		t.Errorf("got %+v and %+v", outcome, outputs)
	}
}

func TestEachRunStartsAfreshButHalfTypedTextKeepsTheNames(t *testing.T) {
	e := New()
	play(t, e, "fn θθwave(x: f64) -> f64 { x }")
	if outcome, _ := play(t, e, "1 + ("); outcome.Parsed {
		t.Error("an open bracket parsed")
	}
	if got := e.Complete(Cursor{Before: "1 + (θθ"}); got.Replaces != 2 || len(got.Candidates) == 0 {
		t.Errorf("got %+v", got)
	}
	if outcome, _ := play(t, e, "θθwave(1.0)"); !outcome.Failed {
		t.Error("a definition outlived its text")
	}
}

func TestAViewOfCodeTakesTheFunctionOfTheCall(t *testing.T) {
	e := New()
	play(t, e, "fn f(x: f64) -> f64 { x * x * x }")
	for _, v := range []View{{Command: "tape", Call: "grad(f)(2.0)"}, {Command: "math", Call: "f"}, {Command: "trace", Call: "f(2.0)"}} {
		if outputs := e.View(t.Context(), v); len(outputs) != 1 || outputs[0].Kind != "display" {
			t.Errorf("%+v gave %+v", v, outputs)
		}
	}
}

func TestAWrittenFileLastsForOneRun(t *testing.T) {
	e := New()
	e.Files.Put("a.csv", []byte("1.5\n"))
	_, outputs := play(t, e, `write_csv("a.csv", [[2.5]]); read_csv("a.csv")`)
	if written := e.Files.TakeWritten(); outputs[len(outputs)-1].Text != "[[2.5]]" || string(written["a.csv"]) != "2.5\n" {
		t.Errorf("got %+v, and the files %q", outputs, written)
	}
	if _, outputs = play(t, e, `read_csv("a.csv")`); outputs[0].Text != "[[1.5]]" {
		t.Errorf("the page's file became %s", outputs[0].Text)
	}
	if _, outputs = play(t, e, `write_csv("nowhere/a.csv", [[2.5]])`); !strings.Contains(outputs[0].Text, "cannot write") {
		t.Errorf("got %s", outputs[0].Text)
	}
}
