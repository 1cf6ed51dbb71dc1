package main

import (
	"testing"

	"github.com/adrepl/adrepl/session"
)

// This case is slow to compile, so it does not run under every setting.
func TestFactorisations(t *testing.T) {
	t.Setenv("ADREPL_VERIFY", "1")
	for _, settings := range []string{"engine=auto", "engine=interp,opt=off,save=all,tape=static"} {
		checkCase(t, "testdata/factorisations.ad", settings)
	}
}

// A tape of every step would take gigabytes for the first of these, and 100 MB and more for the others.
func TestFactorisationsKeepOnlyMatrices(t *testing.T) {
	const positive = "fn positive(n: i64) -> [[f64]] { let r = randn(1, n, n); r @ transpose(r) / n as f64 + eye(n) }\n"
	for _, c := range []struct{ settings, program string }{
		{"max-memory=64MiB,save=all", "assert_close(grad(|a| sum(cholesky(a) ** 2))(positive(500)), eye(500))"},
		{"max-memory=32MiB", "let a = positive(200); assert_close(grad(grad(|t| sum(cholesky(t * t * a) ** 2)))(1.0), 2.0 * sum(a * eye(200)))"},
		{"max-memory=32MiB", "let a = positive(250); assert_close(grad(|t| sum(solve_lower(t * a, a)))(1.0), -sum(solve_lower(a, a)))"},
		{"max-memory=32MiB", "let a = positive(200); assert_close(grad(grad(|t| logdet(t * a) + sum(inv(t * a) @ a)))(1.0), 200.0)"},
	} {
		if _, failure := runCase(t, session.Input{Text: positive + c.program}, c.settings); failure != "" {
			t.Error(failure)
		}
	}
}
