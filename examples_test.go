package main

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/session"
)

// A finding is a printed line, with # for each number that matters, and what those should be.
type finding struct {
	line   string
	want   []float64
	within float64
}

// The wanted values come from the problems, and not from a run: the truth that
// made the data, the exact posterior, beam theory, and answers that are all right.
var findings = map[string][]finding{
	"ode_fit.ad": {
		{"birth #, predation #, growth #, death #", []float64{1.5, 1, 0.75, 1}, 0.03},
		{"noise #", []float64{0.05}, 0.005},
	},
	"hamiltonian.ad": {
		{"accepted #", []float64{0.9}, 0.099},
		{"exactly # ±.*\n.*exactly # ±.*\n.*exactly # ±", []float64{1, -2, 0.5}, 0.1},
		{"means off by #, spreads by #", []float64{0, 0}, 0.005},
	},
	"topology.ad": {
		{"compliance # before", []float64{931}, 20},
		{", # after", []float64{300}, 70}, // a solid beam would have 117
		{"material #", []float64{0.5}, 0.001},
	},
	"ray_marcher.ad": {{`ball at \(#, #\), light from \(#, #, #\)`, []float64{0.2, -0.1, -0.4, 0.5, -0.7}, 0.002}},
	"attention.ad": {
		{"before: loss #", []float64{math.Log(6)}, 0.1},
		{"after: loss #, accuracy #", []float64{0, 1}, 0.01},
	},
	"convolution.ad": {{"accuracy #", []float64{1}, 0.03}},
}

func TestExamples(t *testing.T) {
	paths, _ := filepath.Glob("examples/*.ad")
	if len(paths) != len(findings) {
		t.Errorf("there are %d examples, and findings for %d", len(paths), len(findings))
	}
	for name, findings := range findings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(filepath.Join("examples", name))
			if err != nil {
				t.Fatal(err)
			}
			lines, failure := runCase(t, session.Input{Name: name, Text: string(source) + "main()"}, "engine=auto")
			if failure != "" {
				t.Fatal(failure)
			}
			for _, f := range findings {
				f.check(t, strings.Join(lines, "\n"))
			}
		})
	}
}

func (f finding) check(t *testing.T, output string) {
	match := regexp.MustCompile(strings.ReplaceAll(f.line, "#", ` *(-?[\d.]+)`)).FindStringSubmatch(output)
	if match == nil {
		t.Fatalf("no line is like %q in\n%s", f.line, output)
	}
	for i, want := range f.want {
		if got, err := strconv.ParseFloat(match[1+i], 64); err != nil || math.Abs(got-want) > f.within {
			t.Errorf("%s: number %d should be within %v of %v", match[0], 1+i, f.within, want)
		}
	}
}
