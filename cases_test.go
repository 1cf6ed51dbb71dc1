package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/adrepl/adrepl/session"
)

// TestCases runs each program in testdata/cases. In one, `// => TEXT` is the next
// line of output, and `// error: WORDS` is the error that ends it, on that line. A line
// `// unbounded` says that it differentiates a loop or a recursion with no known bound,
// which the static tape must refuse.
func TestCases(t *testing.T) {
	t.Setenv("ADREPL_VERIFY", "1")
	cases, _ := filepath.Abs("testdata/cases")
	t.Chdir(t.TempDir()) // for the files that a case writes
	paths, _ := filepath.Glob(filepath.Join(cases, "*", "*.ad"))
	if len(paths) == 0 {
		t.Fatal("there are no cases")
	}
	for _, path := range paths {
		t.Run(filepath.ToSlash(path[len(cases)+1:]), func(t *testing.T) {
			t.Parallel()
			transcripts := map[string][]string{}
			for _, settings := range caseSettings {
				t.Run(settings, func(t *testing.T) { transcripts[settings] = checkCase(t, path, settings) })
			}
			// A case allows for rounding, but between the engines not a character may differ.
			if interpreted, compiled := transcripts["engine=interp"], transcripts["engine=jit"]; interpreted != nil && compiled != nil {
				if diff := cmp.Diff(interpreted, compiled); diff != "" {
					t.Errorf("-interp +jit:\n%s", diff)
				}
			}
		})
	}
}

var caseSettings = []string{
	"engine=auto",
	"engine=interp",
	"engine=jit",
	"engine=interp,opt=off,save=all",
	"engine=jit,opt=off,save=all",
	"tape=stack",
	"tape=static",
}

// checkCase gives the lines that the case printed, and then its error.
func checkCase(t *testing.T, path, settings string) []string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	source := string(data)
	got, failure := runCase(t, session.Input{Name: path, Path: path, Text: source}, settings)
	var want []string
	for _, match := range regexp.MustCompile(`// => (.*)`).FindAllStringSubmatch(source, -1) {
		want = append(want, strings.TrimSpace(match[1]))
	}

	before, words, mustFail := strings.Cut(source, "// error:")
	words, _, _ = strings.Cut(words, "\n")
	switch {
	case settings == "tape=static" && strings.Contains("\n"+source, "\n// unbounded"):
		if !strings.HasPrefix(failure, path+":") || !strings.Contains(failure, "static tape") {
			t.Errorf("want the static tape's refusal, got %q", failure)
		}
		want = want[:min(len(want), len(got))]
	case mustFail:
		place := fmt.Sprintf("%s:%d:", path, 1+strings.Count(before, "\n"))
		head, _, _ := strings.Cut(failure, "\n")
		_, message, _ := strings.Cut(head, " error: ")
		lacks := func(word string) bool { return !strings.Contains(message, word) }
		if !strings.HasPrefix(head, place) || !lacks("internal error") || slices.ContainsFunc(strings.Fields(words), lacks) {
			t.Errorf("want an error at %s with the words%s, got %q", place, words, failure)
		}
	case failure != "":
		t.Fatal(failure)
	}

	if len(got) != len(want) {
		t.Errorf("got %d lines of output, want %d", len(got), len(want))
	}
	for i := range min(len(got), len(want)) {
		if !isSameLine(got[i], want[i]) {
			t.Errorf("line %d of the output is %.300s, want %.300s", i+1, got[i], want[i])
		}
	}
	return append(got, failure)
}

func runCase(t *testing.T, input session.Input, settings string) (lines []string, failure string) {
	s := session.New(session.Options{})
	defer s.Close()
	for setting := range strings.SplitSeq(settings, ",") {
		name, value, _ := strings.Cut(setting, "=")
		if err := s.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	err := s.Eval(t.Context(), input, func(out session.Output) {
		if out.Kind == session.Error {
			failure = out.Text
		} else if out.Kind != session.Warning {
			lines = append(lines, strings.Split(out.Text, "\n")...)
		}
	})
	if (err == nil) != (failure == "") {
		t.Errorf("Eval returned %v, but showed %q", err, failure)
	}
	return lines, failure
}

var floatPattern = regexp.MustCompile(`-?\b\d+(\.\d+(e-?\d+)?|e-?\d+)\b`)

// isSameLine lets floats differ by rounding, and nothing else.
func isSameLine(got, want string) bool {
	return slices.Equal(floatPattern.Split(got, -1), floatPattern.Split(want, -1)) &&
		slices.EqualFunc(floatPattern.FindAllString(got, -1), floatPattern.FindAllString(want, -1), func(a, b string) bool {
			x, _ := strconv.ParseFloat(a, 64)
			y, _ := strconv.ParseFloat(b, 64)
			return math.Abs(x-y) <= max(1e-9*max(math.Abs(x), math.Abs(y)), 1e-11)
		})
}
