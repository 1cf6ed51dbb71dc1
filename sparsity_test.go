package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/session"
)

const sparseFunctions = `
fn rod(u: [f64]) -> [f64] { array(len(u), |i| u[max(i - 1, 0)] * u[i] + u[min(i + 1, len(u) - 1)]) }
fn summed(v: [f64]) -> [f64] { concat([sum(v)], v * v) }
fn arrow(v: [f64]) -> f64 { v[0] * sum(sin(v)) }
fn ring(v: [f64]) -> f64 { sum(array(len(v), |i| exp(v[i] * v[(i + 3) % len(v)]))) }
`

func sparsityOutput(t *testing.T, input string) []string {
	lines, failure := runCase(t, session.Input{Text: sparseFunctions + input}, "engine=auto")
	if failure != "" {
		t.Fatal(failure)
	}
	return lines
}

// The picture must have the entries that the operator gives, and the sweeps that it shows must keep them apart.
func TestSparsityDrawsTheEntries(t *testing.T) {
	row, entry := regexp.MustCompile(`^ *\d+  ([·\d]'? +){7}[·\d]'?$`), regexp.MustCompile(`\((\d+, \d+),`)
	for f, operator := range map[string]string{"rod": "sparse_jacobian", "summed": "sparse_jacobian", "arrow": "sparse_hessian", "ring": "sparse_hessian"} {
		lines := sparsityOutput(t, fmt.Sprintf("print(%s(%s)(ones(8)))\n:sparsity %[2]s(ones(8))", operator, f))
		var cells [][]string
		for _, line := range lines {
			if row.MatchString(line) {
				cells = append(cells, strings.Fields(line)[1:])
			}
		}
		byRows := strings.Contains(strings.Join(lines, " "), "reverse sweep")
		var drawn, listed []string
		taken := map[string]bool{}
		for i := range cells {
			for j, cell := range cells[i] {
				if cell == "·" {
					continue
				}
				drawn = append(drawn, fmt.Sprint(i, ", ", j))
				place := map[bool]int{false: i, true: j}[byRows]
				if sweep, mirrored := strings.CutSuffix(cell, "'"); mirrored && cells[j][i] != sweep {
					t.Errorf("%s: (%d, %d) is read from sweep %s, but its mirror image shows %s", f, i, j, sweep, cells[j][i])
				} else if key := fmt.Sprint(cell, " ", place); !mirrored && taken[key] {
					t.Errorf("%s: two entries are read from place %d of sweep %s", f, place, cell)
				} else {
					taken[key] = true
				}
			}
		}
		for _, match := range entry.FindAllStringSubmatch(lines[0], -1) {
			listed = append(listed, match[1])
		}
		if len(drawn) == 0 || !slices.Equal(drawn, listed) {
			t.Errorf("%s has the entries %q, but its picture is\n%s", f, listed, strings.Join(lines[1:], "\n"))
		}
	}
}

func TestSparsityCountsTheSweeps(t *testing.T) {
	for call, want := range map[string]string{
		"rod(ones(100_000))":         "takes 3 forward sweeps, where `jacfwd` takes 100,000 and `jacobian` 100,000. That saves 99,997.",
		"arrow(ones(100_000))":       "takes 2 sweeps, where `hessian` takes 100,000. That saves 99,998.",
		"jacobian(summed)(ones(50))": "takes 2 reverse sweeps, where `jacfwd` takes 50 and `jacobian` 51. That saves 48.",
		"sum(ones(3))":               "links none of its entries",
	} {
		if got := strings.Join(sparsityOutput(t, ":sparsity "+call), " "); !strings.Contains(got, want) {
			t.Errorf("%s: want %q in\n%s", call, want, got)
		}
	}
}
