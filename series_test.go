package main

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/session"
)

// TestSeries compares the Taylor coefficients of every maths built-in with those that
// testdata/series/generate.py found in 50 digits.
func TestSeries(t *testing.T) {
	const order, tolerance = 20, 1e-11
	const matrix = "fn m(x: f64) -> [[f64]] { [[4.0 + x, x, 0.5], [x, 3.0, x * x], [0.5, x * x, 1.0 + x * x]] }\n"
	table, err := os.ReadFile("testdata/series/values.txt")
	if err != nil {
		t.Fatal(err)
	}
	source, function := matrix, ""
	var rows [][]string
	for line := range strings.Lines(string(table)) {
		row := strings.Split(strings.TrimSpace(line), " | ")
		if row[0] != function {
			function = row[0]
			source += fmt.Sprintf("fn f(x: f64) -> f64 { %s }\n", function)
		}
		rows, source = append(rows, row), source+fmt.Sprintf("print(taylor(f)(%s, %d))\n", row[1], order)
	}
	lines, failure := runCase(t, session.Input{Text: source}, "engine=interp,opt=off")
	if failure != "" || len(lines) != len(rows) {
		t.Fatalf("got %d series, want %d: %s", len(lines), len(rows), failure)
	}
	for i, row := range rows {
		got, want := numbersIn(t, lines[i]), numbersIn(t, row[2])
		for k := range order + 1 {
			// A coefficient may be near a change of sign, so its neighbours set the scale.
			scale := max(math.Abs(want[k]), math.Sqrt(math.Abs(want[max(k-1, 0)]*want[k+1])))
			if !(math.Abs(got[k]-want[k]) <= tolerance*scale) {
				t.Errorf("%s at %s: coefficient %d is %v, want %v", row[0], row[1], k, got[k], want[k])
				break
			}
		}
	}
}
