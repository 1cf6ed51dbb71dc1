package session_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/adrepl/adrepl/session"
)

func drawFormula(t *rapid.T, leaves []string, depth int) string {
	if depth == 0 {
		return rapid.SampledFrom(leaves).Draw(t, "leaf")
	}
	form := rapid.SampledFrom([]string{
		"(A + B)", "(A - B)", "(A * B)", "(A * B)", "(A / (1.5 + B ** 2))", "sin(A)", "exp(-A ** 2)", "sqrt(1.0 + A ** 2)", "tanh(A)", "sigmoid(A)",
		"log(2.0 + cos(A))", "(2.0 + sin(A)) ** (1.0 / 3.0)", "(2.0 + sin(A)) ** cos(B)", "(if A < 0.37 { B } else { -B })", "atan(A)", "max(A, 0.21)", "hidden(A)",
	}).Draw(t, "form")
	return strings.NewReplacer("A", drawFormula(t, leaves, depth-1), "B", drawFormula(t, leaves, rapid.IntRange(0, depth-1).Draw(t, "depth"))).Replace(form)
}

var formulaRow = regexp.MustCompile(`^\s*(?:(?:where )?(\S+) = )?(.*?)(?:\s{3,}(?:if (.*)|otherwise))?$`)

// asProgram turns the text of :math into an expression for each left side, and lets for the parts that have names.
func asProgram(text string) (formulas map[string]string, lets string) {
	formulas = map[string]string{}
	left := ""
	for line := range strings.Lines(text) {
		row := formulaRow.FindStringSubmatch(strings.TrimRight(line, " \n"))
		if row[2] == "" || strings.HasSuffix(row[2], ".") {
			continue
		}
		if row[1] != "" {
			left, formulas[row[1]] = row[1], "NAN"
		}
		if row[3] != "" {
			row[2] = fmt.Sprintf("if %s { %s } else { NAN }", row[3], row[2])
		}
		if formulas[left] = strings.Replace(formulas[left], "NAN", row[2], 1); left[0] == 'u' {
			lets += fmt.Sprintf("let %s: f64 = %s; ", left, row[2])
		}
	}
	return formulas, lets
}

// The names clash on purpose: k is a parameter and a global, and PI a parameter and a constant.
func TestFormulasAgreeWithTheGradient(t *testing.T) {
	checked := 0
	rapid.Check(t, func(t *rapid.T) {
		b := newBench(t, session.Options{Width: func() int { return 10_000 }})
		body := drawFormula(t, []string{"k", "PI", "x[1]", "x1", "u1", "f64::PI", "E", "3.0"}, 3)
		b.ok("let mut k = 1.7\nfn hidden(v: f64) -> f64 { k * v }\nfn f(k: f64, PI: f64, x1: f64, u1: f64, x: [f64]) -> f64 { " + body + " }")
		text := b.ok(":math f")
		if strings.HasPrefix(text, "There is no formula") {
			return
		}
		formulas, lets := asProgram(text)
		for by, partial := range map[string]string{"k": ".0", "PI": ".1", "x1": ".2", "u1": ".3", "x[1]": ".4[1]"} {
			formula, listed := formulas["∂f/∂"+by]
			if !listed {
				formula = "0.0"
			}
			b.ok(fmt.Sprintf("{ let (global_k, k, PI, x1, u1, x) = (k, 0.3, -0.8, 1.1, 0.6, [0.0, 0.9]); %s let shown: f64 = %s; assert_close(shown, grad(f)(k, PI, x1, u1, x)%s, 1e-9) }",
				lets, formula, partial))
		}
		checked++
	})
	if checked < 50 {
		t.Errorf("only %d functions had formulas", checked)
	}
}

func TestNamesThatLookAlikeAreTypesetApart(t *testing.T) {
	b := newBench(t, session.Options{Frontend: session.Notebook})
	latex := b.eval(":math |x1: f64, x: [f64], y2: f64, PI: f64| x1 * x[1] * y2 * PI * f64::PI * E").outputs[0].LaTeX
	for _, want := range []string{`\mathtt{x1}`, `\mathtt{x[1]}`, `y_{2}`, `\mathit{PI}`, `\pi `, `\mathrm{e}`} {
		if !strings.Contains(latex, want) {
			t.Errorf("no %s in\n%s", want, latex)
		}
	}
}

func TestGuardsAgainstInfinityAreNotCases(t *testing.T) {
	b := newBench(t, session.Options{})
	for f, want := range map[string]string{"x ** y": "∂f/∂x = y * x^(y - 1)\n", "logsumexp([x, y])": "∂f/∂x = exp(x) / (exp(x) + exp(y))\n"} {
		if text := b.ok(":math |x: f64, y: f64| " + f); !strings.Contains(text, want) {
			t.Errorf("%s gives\n%s", f, text)
		}
	}
}
