// Package exporttest sends expressions out of a session, as C or as JSON, and says whether they still give the same.
package exporttest

import (
	"flag"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/session"
)

// A Session fails its test on an internal error.
type Session struct {
	*session.Session
	t    testing.TB
	path string
}

// NewSession lasts as long as its test.
func NewSession(t testing.TB) *Session {
	s := &Session{Session: session.New(session.Options{}), t: t}
	t.Cleanup(s.Close)
	return s
}

// An Answer is what an input gave: its last result, all that it printed or displayed, or its error.
type Answer struct {
	Result, Output, Report string
	Message                string // of the error, without its place
}

// Ask evaluates an input.
func (s *Session) Ask(text string) (a Answer) {
	s.t.Helper()
	_ = s.Eval(s.t.Context(), session.Input{Text: text, Path: s.path}, func(out session.Output) { // an error is an output too
		switch out.Kind {
		case session.Result:
			a.Result = out.Text
		case session.Print, session.Display:
			a.Output += out.Text + "\n"
		case session.Error:
			first, _, _ := strings.Cut(out.Text, "\n")
			_, a.Message, _ = strings.Cut(first, "error: ")
			a.Report = out.Text
		}
	})
	if strings.Contains(a.Report, "internal error") {
		s.t.Fatalf("%.3000s\ngave %s", text, a.Report)
	}
	return a
}

// Must is Ask for an input that has to succeed.
func (s *Session) Must(text string) Answer {
	s.t.Helper()
	a := s.Ask(text)
	if a.Report != "" {
		s.t.Fatalf("%.3000s\nfailed: %s", text, a.Report)
	}
	return a
}

// Parts are the callee and the arguments of an expression that is a call.
func (s *Session) Parts(text string) (callee string, args []string, isCall bool) {
	source := &ir.Source{Text: text}
	x, _ := syntax.ParseExpr(s.t.Context(), ir.Span{Source: source, End: len(text)})
	call, ok := x.(*syntax.Call)
	if !ok || call.Method || len(call.Named) > 0 {
		return "", nil, false
	}
	for _, arg := range call.Args {
		args = append(args, arg.Span().Text())
	}
	return call.Fun.Span().Text(), args, true
}

var all = flag.Bool("all", false, "try every expression of the cases, and not a sample")

// EachCase runs the cases in a folder, entry by entry. It calls visit just before
// each expression that may give a value: under -all, or else before one in eight.
func EachCase(t *testing.T, folder string, visit func(t *testing.T, s *Session, expression string)) {
	folder, _ = filepath.Abs(folder)
	paths, _ := filepath.Glob(filepath.Join(folder, "*", "*.ad"))
	if len(paths) == 0 {
		t.Fatal("there are no cases")
	}
	t.Chdir(t.TempDir())
	for _, path := range paths {
		t.Run(filepath.ToSlash(path[len(folder)+1:]), func(t *testing.T) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			input, err := syntax.Parse(t.Context(), syntax.NewSource(path, data))
			if err != nil {
				return // a case of a syntax error
			}
			s, waiting := NewSession(t), ""
			s.path = path
			for _, entry := range input.Entries {
				text := entry.Span().Text()
				if x, ok := entry.(*syntax.ExprStmt); ok && !x.HasSemicolon() {
					// Items are entered together, since one may use the next.
					if s.Ask(waiting).Report != "" {
						return
					}
					if *all || crc32.ChecksumIEEE([]byte(text))%8 == 0 {
						visit(t, s, text)
					}
					waiting = ""
				} else if _, isCommand := entry.(*syntax.Command); !isCommand && !strings.HasSuffix(text, ";") {
					text += ";"
				}
				waiting += text + "\n"
			}
		})
	}
}

var numberPattern = regexp.MustCompile(`-?\b(\d+(\.\d+)?(e[-+]?\d+)?|inf|NaN|nan|true|false)\b`)

// Numbers lists the numbers in a printed value, with 1 and 0 for true and false.
func Numbers(text string) (numbers []float64) {
	for _, word := range numberPattern.FindAllString(text, -1) {
		x, _ := strconv.ParseFloat(strings.NewReplacer("true", "1", "false", "0", "-nan", "nan").Replace(word), 64)
		numbers = append(numbers, x)
	}
	return numbers
}

// Close reports whether two lists agree to within tolerance times one more than their largest number.
func Close(got, want []float64, tolerance float64) bool {
	scale := 0.0
	for _, x := range want {
		if math.Abs(x) < math.Inf(1) {
			scale = max(scale, math.Abs(x))
		}
	}
	return slices.EqualFunc(got, want, func(x, y float64) bool {
		return x == y || math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) <= tolerance*(1+scale)
	})
}
