package lang

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/ir"
)

// Each line that ends in `// error: a … b` must get an error whose message and
// mend hold a and then b. So too for warnings and notes. No other line gets any.
func TestDiagnostics(t *testing.T) {
	marker := regexp.MustCompile(`// (error|warning|note): (.*)`)
	for _, path := range sources(t, "testdata/errors/*.ad") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			w := NewWorkspace()
			for input := range strings.SplitSeq(read(t, path), "// next input\n") {
				got := map[int]string{}
				enterReporting(t, w, parse(t, input), func(level string, problem *ir.Error) {
					if !problem.Span.IsUsers() {
						t.Errorf("%s has no place in the user's text", problem)
					}
					got[problem.Span.Line()] += fmt.Sprintf("%s: %s; %s\n", level, problem.Message, problem.Help)
				})
				for i, line := range strings.Split(input, "\n") {
					want := "^$"
					if m := marker.FindStringSubmatch(line); m != nil {
						want = "^" + m[1] + ": .*" + strings.ReplaceAll(regexp.QuoteMeta(m[2]), " … ", ".*") + ".*\n$"
					}
					if !regexp.MustCompile(want).MatchString(got[i+1]) {
						t.Errorf("%s\ngot %q", line, got[i+1])
					}
				}
			}
		})
	}
}
