package proof

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/adrepl/adrepl/session"
)

func TestSavedProgramsKeepTheirDerivatives(t *testing.T) {
	path := filepath.Join(t.TempDir(), "work.ad")
	eachProgram(t, 8, func(t *rapid.T, p program, s *session.Session) error {
		if p.verdict == fails {
			t.Skip("it does not run to its end")
		}
		if a := ask(t.Context(), s, ":save "+path); a.fault != "" {
			return fmt.Errorf(":save failed: %s", a.fault)
		}
		fresh := newSession()
		defer fresh.Close()
		if a := ask(t.Context(), fresh, ":set engine interp\n:load "+path); a.fault != "" {
			return fmt.Errorf(":load failed: %s", a.fault)
		}
		for _, q := range p.queries[:2] {
			if err := p.compare(q, ask(t.Context(), fresh, q.text)); err != nil {
				saved, _ := os.ReadFile(path) // it has just been loaded
				return fmt.Errorf("%w\nafter loading\n%s", err, saved)
			}
		}
		return nil
	})
}

// TestGeneratedPrograms enters the output of :source only for reverse mode, and where the program takes no derivative itself.
func TestSourceOfEitherModeGivesTheSameDerivative(t *testing.T) {
	eachProgram(t, 4, func(t *rapid.T, p program, s *session.Session) error {
		if p.verdict == fails || p.nested && p.drops {
			t.Skip("it fails, or needs the careful code of a derivative within it")
		}
		of, q := "jvp(f)", p.queries[1]
		if p.objective.hasFlatBody() || p.nested && rapid.Bool().Draw(t, "") {
			of, q = "f", p.queries[0]
		}
		err := p.checkSource(t.Context(), s, of, q)
		if err != nil && strings.Contains(err.Error(), "cannot be written as source") {
			t.Skip("source cannot hold its tape")
		}
		return err
	})
}

// Each is a wrong reverse rule for sin, which generated programs call everywhere.
var slips = []string{"cos(x)", "dy * sin(x)", "-dy * cos(x)", "abs(dy) * cos(x)", "dy * dy * cos(x)", "1.1 * dy * cos(x)", "dy * cos(x) + 0.01"}

// The reference shows that the program's derivative is right, so :check may
// complain only of what the program has: a tie, a detach or a rule.
func TestCheckBlamesWhatIsAtFault(t *testing.T) {
	planted := 0
	eachProgram(t, 8, func(t *rapid.T, p program, s *session.Session) error {
		if p.verdict == fails {
			t.Skip("it does not run to its end")
		}
		check := ":check f(" + p.objective.argsText() + ")"
		if fault := ask(t.Context(), s, check).fault; fault != "" {
			return p.accountFor(fault)
		}
		if p.nested {
			return nil // a slip would change the function too
		}
		rule := "#[vjp(sin)] fn slipped(x: f64, dy: f64) -> f64 { " + rapid.SampledFrom(slips).Draw(t, "") + " }\n"
		if !p.queries[0].isFarFrom(ask(t.Context(), s, rule+p.queries[0].text)) {
			return nil
		}
		planted++
		if fault := ask(t.Context(), s, check).fault; !strings.Contains(fault, "the rule slipped") {
			return fmt.Errorf("after %s%s gives %q", rule, check, fault)
		}
		return nil
	})
	t.Logf("%d slips were planted", planted)
	if !t.Failed() && planted == 0 {
		t.Error("no slip changed a gradient")
	}
}

// accountFor fails unless the program has what a complaint of :check is about.
func (p program) accountFor(fault string) error {
	for cause, has := range map[string]bool{
		"point sits on": p.objective.tied, "shortcut branch": p.objective.tied, "detach": strings.Contains(p.items, "detach("), "rule": p.ruled,
	} {
		if has && strings.Contains(fault, "the derivatives differ: the "+cause) {
			return nil
		}
	}
	return fmt.Errorf(":check gives %s", fault)
}

// isFarFrom reports whether an answer is wrong by more than finite differences could miss.
func (q query) isFarFrom(got answer) bool {
	if got.fault != "" || strings.Contains(got.lines[len(got.lines)-1], "NaN") {
		return false
	}
	last := func(lines []string) []float64 { return floatsIn(lines[len(lines)-1]) }
	return !slices.EqualFunc(last(got.lines), last(q.want), func(x, y float64) bool { return math.Abs(x-y) < 0.01*(1+math.Abs(y)) })
}
