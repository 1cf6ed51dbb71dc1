package ad_test

import (
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/ir"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// explain takes the first derivative instruction of a program's last entry through the stages.
func explain(t *testing.T, program string) *ad.Derivation {
	t.Helper()
	for _, f := range ir.Reachable(lower(t, program)) {
		for in := range f.Body.All() {
			if in.Op.IsDerivative() {
				d, err := ad.Explain(t.Context(), in, ad.Options{Tape: ad.TapeStack})
				check(t, err)
				return d
			}
		}
	}
	t.Fatal("the program takes no derivative")
	return nil
}

// A golden file can record a bug, so the numbers are checked too.
func TestGoldenStages(t *testing.T) {
	slopes := map[string]float64{"array_write": 6, "call": 13.5, "array_to_callee": math.Sin(1)}
	eachProgram(t, "testdata/stages/*.ad", func(t *testing.T, program string) {
		name := strings.TrimSuffix(filepath.Base(t.Name()), ".ad")
		checkClose(t, "the slope", run(t, program, defaults).value, slopes[name], 1e-15)
		d := explain(t, program)
		var got strings.Builder
		for _, stage := range slices.Concat([]ad.Stage{{Name: "primal", Func: d.Primal}}, d.Stages) {
			got.WriteString("== " + stage.Name + "\n\n")
			for _, f := range ir.Reachable(stage.Func) {
				if !f.Builtin {
					got.WriteString(f.String() + "\n")
				}
			}
		}
		path := "testdata/stages/" + name + ".txt"
		if *update {
			check(t, os.WriteFile(path, []byte(got.String()), 0o644))
		}
		want, err := os.ReadFile(path)
		check(t, err)
		if diff := cmp.Diff(string(want), got.String()); diff != "" {
			t.Errorf("%s (-want +got; -update rewrites it)\n%s", path, diff)
		}
	})
}

func TestTheTableNamesTheStagesThatRun(t *testing.T) {
	names := func(stages []ad.Stage) (all []string) {
		for _, s := range stages {
			all = append(all, s.Name+": "+s.Summary)
		}
		return all
	}
	table := names(ad.Stages())
	if diff := cmp.Diff(table[1:len(table)-1], names(explain(t, "grad(sin)(1.0)").Stages)); diff != "" {
		t.Errorf("between primal and opt (-table +ran)\n%s", diff)
	}
}

func TestTheReadingOrderCoversEveryFile(t *testing.T) {
	doc, err := os.ReadFile("doc.go")
	check(t, err)
	paths, err := filepath.Glob("*.go")
	check(t, err)
	for _, path := range paths {
		subject, _, _ := strings.Cut(strings.TrimSuffix(path, ".go"), "_")
		if subject != "doc" && !strings.HasSuffix(path, "_test.go") && !strings.Contains(string(doc), " "+subject+".go") && !strings.Contains(string(doc), "\t"+subject+".go") {
			t.Errorf("doc.go does not name %s.go", subject)
		}
	}
}
