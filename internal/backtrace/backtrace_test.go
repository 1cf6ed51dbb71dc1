package backtrace_test

import (
	"strings"
	"testing"

	"github.com/adrepl/adrepl/session"
)

const program = `fn at(a: [f64], i: i64) -> f64 { a[i] }
fn two(a: [f64]) -> f64 { at(a, 0) + at(a, 5) }
fn down(a: [f64], n: i64) -> f64 { if n == 0 { two(a) } else { down(a, n - 1) } }
fn late(a: [f64]) -> f64 { let mut s = 0.0; for i in 0..10_000_000 { s += i as f64; } at(a, s as i64) }
fn loud(a: [f64]) -> f64 { print("once"); two(a) }
`

func TestAnErrorNamesTheCallsThatLedToIt(t *testing.T) {
	const inTwo = "in at, called at input:2:38; "
	for entry, want := range map[string]string{
		"[1.0][2]":                   "",
		"at([1.0], 3)":               "in at, called at input:6:1",
		"two([1.0])":                 inTwo + "in two, called at input:6:1",
		"grad(two)([1.0])":           inTwo + "in two, called at input:6:1",
		"down([1.0], 20)":            inTwo + "in two, called at input:3:48; in down, called at input:3:64 (20 deep); in down, called at input:6:1",
		"loud([1.0])":                inTwo + "in two, called at input:5:43; in loud, called at input:6:1",
		"late([1.0])":                "in at, called at input:4:87; in late, called at input:6:1",
		"dot([1.0], ones(2)) + 1.0":  "",
		"late([1.0]) + at([1.0], 0)": "", // either call may have failed, and it takes too long to see which
	} {
		s, report, prints := session.New(session.Options{}), "", 0
		err := s.Eval(t.Context(), session.Input{Text: program + entry}, func(out session.Output) {
			switch out.Kind {
			case session.Error:
				report = out.Text
			case session.Print:
				prints++
			}
		})
		s.Close()
		var calls []string
		for line := range strings.SplitSeq(report, "\n  ") {
			if strings.HasPrefix(line, "in ") {
				calls = append(calls, line)
			}
		}
		if err == nil || strings.Join(calls, "; ") != want || prints > 1 {
			t.Errorf("%s printed %d times, and gave\n%s", entry, prints, report)
		}
	}
}
