//go:build tools

package export_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/internal/export/exporttest"
)

// TestEveryCaseInC exports each expression of each case.
func TestEveryCaseInC(t *testing.T) {
	batch, refused := exporttest.NewBatch(t), 0
	unexportable := regexp.MustCompile(`cannot be exported|returns a function|too many to write`)
	// Such sizes are there to show a cost, which in C can be quadratic: see docs/export.md.
	hugeSize := regexp.MustCompile(`([ (])(\d{3}|\d_?\d{3})_?000([,)])`)
	exporttest.EachCase(t, "../../testdata/cases", func(t *testing.T, s *exporttest.Session, expression string) {
		if strings.Contains(t.Name(), "too_large") {
			return // C has no --max-memory
		}
		expression = hugeSize.ReplaceAllString(expression, "${1}2000$3")
		if expression == "grad(deep)(2.0, 50000)" {
			expression = "grad(deep)(2.0, 2000)" // C allows less recursion: see docs/export.md
		}
		tolerance := 1e-10
		if strings.Contains(s.Ask(":type "+expression).Output+expression, "f32") {
			tolerance = 1e-5
		}
		switch refusal := batch.Add(s, expression, t.Name()+": "+expression, tolerance); {
		case refusal.Report == "":
		case unexportable.MatchString(refusal.Message):
			refused++
		case s.Ask(":ir || { "+expression+"\n} opt").Report == "": // else it does not compile as a function
			t.Errorf("%s\n%s", expression, refusal.Report)
		}
	})
	batch.Check()
	if t.Logf("%d compared, %d refused", batch.Compared, refused); batch.Compared < 5*refused+1 {
		t.Error("too few could be exported")
	}
}
