package help_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/internal/help"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/session"
)

var (
	// An example is a block fenced as rust, or a transcript.
	fenced      = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	wantedValue = regexp.MustCompile(`// => (.*)`)
	wantedError = regexp.MustCompile(`// error: (.*)`)
	float       = regexp.MustCompile(`\d+\.\d+(?:e[-+]?\d+)?|\d+e[-+]?\d+`)
)

// scratchSession works in an empty folder, with the table that the examples read.
func scratchSession(t *testing.T) *session.Session {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("points.csv", []byte("x,y\n1,2.5\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	s := session.New(session.Options{Frontend: session.Pipe})
	t.Cleanup(s.Close)
	return s
}

// runExample fails unless code runs, or stops with the error that it states. If
// it states any result, it must state every value and printed line.
func runExample(t *testing.T, s *session.Session, code string) {
	var got, want []string
	failure := ""
	err := s.Eval(context.Background(), session.Input{Text: code}, func(out session.Output) {
		switch out.Kind {
		case session.Result, session.Print:
			got = append(got, out.Text)
		case session.Error:
			failure = out.Text
		}
	})
	if match := wantedError.FindStringSubmatch(code); match != nil {
		if err == nil || !strings.Contains(err.Error(), match[1]) {
			t.Errorf("%s\ngave the error %v", code, err)
		}
	} else if err != nil {
		t.Errorf("%s\n%s", code, failure)
		return
	}
	for _, match := range wantedValue.FindAllStringSubmatch(code, -1) {
		want = append(want, strings.TrimSpace(match[1]))
	}
	if want != nil && !slices.EqualFunc(got, want, sameButForRounding) {
		t.Errorf("%s\ngave %q", code, got)
	}
}

func sameButForRounding(got, want string) bool {
	return slices.Equal(float.Split(got, -1), float.Split(want, -1)) &&
		slices.EqualFunc(float.FindAllString(got, -1), float.FindAllString(want, -1), func(a, b string) bool {
			x, _ := strconv.ParseFloat(a, 64)
			y, _ := strconv.ParseFloat(b, 64)
			return math.Abs(x-y) <= 1e-12*y
		})
}

func TestHelpExamples(t *testing.T) {
	for _, group := range help.Groups() {
		for _, topic := range group.Topics {
			if topic.Example != "" {
				t.Run(topic.Name, func(t *testing.T) { runExample(t, scratchSession(t), topic.Example) })
			}
		}
	}
}

// The examples of one page share a session, in order.
func TestDocumentExamples(t *testing.T) {
	docs, _ := filepath.Glob("../../docs/*.md")
	top, _ := filepath.Glob("../../*.md")
	examples := 0
	for _, path := range append(docs, top...) {
		if filepath.Base(path) == "reference.md" { // made of the help, which is run above
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			s := scratchSession(t)
			for _, block := range fenced.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r", ""), -1) {
				if code := syntax.StripPrompts(block[2]); block[1] == "rust" || code != block[2] {
					examples++
					runExample(t, s, code)
				}
			}
		})
	}
	if examples == 0 {
		t.Error("no example was found")
	}
}

func TestStatedDerivativesAreTheRealOnes(t *testing.T) {
	formula := regexp.MustCompile("^`([^`]*)`")
	s, checked := scratchSession(t), 0
	for _, group := range help.Groups() {
		for _, topic := range group.Topics {
			match := formula.FindStringSubmatch(topic.Derivative)
			if match == nil || !strings.HasPrefix(topic.Usage, topic.Name+"(x: F)") {
				continue
			}
			x := 0.7
			if topic.Name == "acosh" {
				x = 1.7
			}
			runExample(t, s, fmt.Sprintf("let x = %v\nassert_close(grad(%s)(x), %s, 1e-12)", x, topic.Name, match[1]))
			checked++
		}
	}
	if checked == 0 {
		t.Error("no formula was found")
	}
}
