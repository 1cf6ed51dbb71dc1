package opt_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/adrepl/adrepl/session"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// transcript is all that a program prints, of the kinds that keep admits.
func transcript(t *testing.T, source, engine, optimise string, keep func(session.Kind) bool) string {
	t.Helper()
	s := session.New(session.Options{Frontend: session.Pipe, Width: func() int { return 200 }})
	defer s.Close()
	for name, value := range map[string]string{"engine": engine, "opt": optimise} {
		if err := s.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	var text strings.Builder
	for input := range strings.SplitSeq(source, "\n\n") {
		// An error is an output too, and the file goes on after it.
		_ = s.Eval(t.Context(), session.Input{Text: input}, func(out session.Output) {
			if keep(out.Kind) {
				text.WriteString(out.Text + "\n\n")
			}
		})
	}
	return text.String()
}

// Each file shows the final code of a few functions, and runs them. The code is
// compared with a golden file, and the results and errors with those of --opt off.
func TestFinalCode(t *testing.T) {
	t.Setenv("ADREPL_VERIFY", "1")
	paths, err := filepath.Glob("testdata/*.ad")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no programs in testdata: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			isResult := func(k session.Kind) bool { return k != session.Display }
			if diff := cmp.Diff(transcript(t, string(source), "interp", "off", isResult), transcript(t, string(source), "interp", "on", isResult)); diff != "" {
				t.Errorf("optimising changed the results (-off +on):\n%s", diff)
			}
			got, golden := transcript(t, string(source), "interp", "on", func(session.Kind) bool { return true }), strings.TrimSuffix(path, ".ad")+".golden"
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(golden)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("%s differs; -update rewrites it:\n%s", golden, diff)
			}
		})
	}
}
