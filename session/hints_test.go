package session_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/session"
)

// Each mistake gets a hint that offers code. Put in place of what the error marks, that code must give the value that was meant.
func TestHintsGiveTheValueMeant(t *testing.T) {
	const setup = "let (x, n, a, m) = (0.25, 3, [1.0, 2.0, 4.0], [[1.0, 2.0], [3.0, 4.0]])\nfn half(v: [f64]) -> [f64] { v / 2.0 }\n"
	offered := regexp.MustCompile("(?:[Ww]rite|compare it:) `?([^`]+)`?$")
	for mistake, want := range map[string]string{
		"int(10*x)":                                "2",
		"int((x + 1.0) * (x + 3.0))":               "4",
		"float(n - 1) ** 3":                        "8.0",
		"x ** -float(n - 2)":                       "4.0",
		"float(-n).abs()":                          "3.0",
		"sqrt(n + 1)":                              "2.0",
		"sqrt([n + 1, n + 6])":                     "[2.0, 3.0]",
		"if n - 3 { 1 } else { 2 }":                "2",
		"if n & 1 { 1 } else { 2 }":                "1",
		"if !n { 1 } else { 2 }":                   "2",
		"[half(row) for row in eye(len(m))]":       "[[0.5, 0.0], [0.0, 0.5]]",
		"[a[i] + a[n - 1] for i in range(n - 1)]":  "[5.0, 6.0]",
		"[i * i for i in range(1, n)]":             "[1, 4]",
		"[p * q for p, q in zip(a, a) if p > 1.0]": "[4.0, 16.0]",
		"[v for v in a + a if v < 5.0]":            "[2.0, 4.0]",
		"sum(v * v for v in a[1..])":               "20.0",
		"[a, a + a][.., -1]":                       "[4.0, 8.0]",
		"(a + a)[..-1]":                            "[2.0, 4.0]",
		"a[-2..]":                                  "[2.0, 4.0]",
		"m[:, 1]":                                  "[2.0, 4.0]",
		"m[n - 2:, :n - 2]":                        "[[3.0]]",
		"half(a)[1:-1]":                            "[1.0]",
		"(a + a)[-2:]":                             "[4.0, 8.0]",
		"{ let mut v = []; for i in 1..len(a).rev() { v.push(i); } v }":         "[2, 1]",
		"{ let mut v = []; for i in n - 3..=n.rev().skip(1) { v.push(i); } v }": "[2, 1, 0]",
		"range(1, n + 4, n - 1)":            "[1, 3, 5]",
		"range(n + 1, n - 3, -2)":           "[4, 2]",
		"1.0 / log(x * 64.0, 1.0 + 1.0)":    "0.25",
		"max(a - 1.0)":                      "3.0",
		"max(m, axis = 0)":                  "[3.0, 4.0]",
		"sum(m, 1)":                         "[3.0, 7.0]",
		"maximum(x, x + x)":                 "0.5",
		"np.max(m, axis = 1)":               "[2.0, 4.0]",
		"np.maximum(a, 2.0)":                "[2.0, 2.0, 4.0]",
		"np.zeros((1, n - 1))":              "[[0.0, 0.0]]",
		"1.0 / np.dot(a + a, a) * 42.0":     "1.0",
		"signum(-x)":                        "-1.0",
		"is_empty(a[..0] + a[..0])":         "true",
		"{ let o: Option<f64> = x + x; o }": "Some(0.5)",
	} {
		s := session.New(session.Options{})
		var problem *session.Problem
		var result string
		eval := func(text string) error {
			return s.Eval(t.Context(), session.Input{Text: text}, func(out session.Output) {
				if out.Kind == session.Error {
					problem = out.Problem
				}
				result = out.Text
			})
		}
		if err := eval(setup); err != nil {
			t.Fatal(err)
		}
		if eval(mistake) == nil {
			t.Errorf("%s is no mistake", mistake)
		} else if code := offered.FindStringSubmatch(problem.Help); code == nil {
			t.Errorf("%s gets no code: %s", mistake, result)
		} else if mended := mistake[:problem.At.Start.Offset] + code[1] + mistake[problem.At.End.Offset:]; eval(mended) != nil || strings.TrimSpace(result) != want {
			t.Errorf("%s is mended to %s, which gives %s, want %s", mistake, mended, result, want)
		}
		s.Close()
	}
}
