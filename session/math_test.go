package session_test

import (
	"strings"
	"testing"

	"github.com/adrepl/adrepl/session"
)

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

func TestFormulasFollowKnownIntegersAndLengths(t *testing.T) {
	b := newBench(t, session.Options{})
	for f, want := range map[string]string{
		"{ let n = 65536i32; x * (n * n + 3i32) as f64 }":              "∂f/∂x = 3",
		"x * ((1e30 as i32) - 2147483640i32) as f64":                   "∂f/∂x = 7",
		"{ let mut v = [x * x, 5.0 * x]; v.pop(); v.push(x); sum(v) }": "∂f/∂x = 2 * x + 1",
	} {
		if text := b.ok(":math |x: f64| " + f); !strings.HasSuffix(strings.TrimSpace(text), want) {
			t.Errorf("%s gives\n%s", f, text)
		}
	}
}

func TestViewsCountAMutParameterAsAResult(t *testing.T) {
	b := newBench(t, session.Options{})
	b.ok("fn grow(x: &mut f64, k: f64) -> f64 { *x *= k; k * k }\nfn scale(x: &mut f64, k: f64) { *x *= k; }")
	for input, want := range map[string]string{
		":math grow": "∂new_x/∂k = x", ":math scale": "∂new_x/∂x = k", ":tape grow": "fn grow.vjp(", ":stages grow": "fn grow.vjp(", ":ir grow tape": "fn grow.vjp(",
	} {
		if text := b.ok(input); !strings.Contains(text, want) {
			t.Errorf("%s gives\n%s", input, text)
		}
	}
}
