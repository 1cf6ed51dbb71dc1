package untrusted_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/internal/export/exporttest"
)

// TestEveryCaseSurvivesJSON sends each expression of each case out and back: as it is
// written and as it runs, and a derivative at each of its stages too.
func TestEveryCaseSurvivesJSON(t *testing.T) {
	t.Setenv("ADREPL_VERIFY", "1")
	trips := map[string]int{}
	cannotCome := regexp.MustCompile(`imported code cannot call|a recall cannot run|a linear instruction cannot run`)
	ownWords := regexp.MustCompile(`cannot account for|has no push|has another type`)
	exporttest.EachCase(t, "../../testdata/cases", func(t *testing.T, s *exporttest.Session, expression string) {
		trip := func(function, stage, args string) (exporttest.Answer, bool) {
			if s.Ask(fmt.Sprintf(":ir %s %s --to trip.json", function, stage)).Report != "" {
				return exporttest.Answer{}, false
			}
			if refusal := s.Ask(":import trip.json as back_"); refusal.Report != "" {
				if !cannotCome.MatchString(refusal.Message) {
					t.Errorf("%s at %s\n%s", function, stage, refusal.Report)
				}
				return exporttest.Answer{}, false
			}
			trips[stage]++
			return s.Ask("back_(" + args + ")"), true
		}
		compare := func(stage string, got, want exporttest.Answer) {
			if ownWords.MatchString(got.Message) && want.Report != "" {
				return
			}
			if got.Message != want.Message || got.Output != want.Output || !exporttest.Close(exporttest.Numbers(got.Result), exporttest.Numbers(want.Result), 1e-12) {
				t.Errorf("%s at %s\n got %.500v\nwant %.500v", expression, stage, got, want)
			}
		}

		closure := "(|| { " + expression + "\n})"
		want := s.Ask(closure + "()")
		function, args := closure, ""
		callee, list, isCall := s.Parts(expression)
		if isCall && s.Ask(":ir "+callee).Report == "" && s.Ask("let callee_ = "+callee+";\ncallee_("+strings.Join(list, ", ")+")") == want {
			function, args = "("+callee+")", strings.Join(list, ", ")
		}
		for _, stage := range []string{"primal", "opt"} {
			if got, came := trip(function, stage, args); came {
				compare(stage, got, want)
			}
		}
		// The stages are the ordinary derivative, without the careful one that a NaN calls for.
		if strings.Contains(t.Name(), "/dropped/") {
			return
		}
		if !regexp.MustCompile(`^\((grad|value_and_grad|jvp|vjp)\(`).MatchString(function) || !strings.HasSuffix(callee, ")") || want.Report != "" {
			return
		}
		stages := []string{"transpose", "tape", "trim", "lower"}
		if strings.HasPrefix(callee, "jvp") {
			stages = []string{"linearize"}
		}
		for _, stage := range stages {
			if got, came := trip(function, stage, args); came && !strings.Contains(got.Result, "NaN") {
				compare(stage, got, want)
			}
		}
	})
	t.Log(trips)
	for _, stage := range []string{"primal", "transpose", "tape", "trim", "lower", "opt"} {
		if trips[stage] == 0 {
			t.Errorf("nothing made the trip at %s", stage)
		}
	}
}
