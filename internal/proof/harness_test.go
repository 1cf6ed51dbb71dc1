package proof

import (
	"context"
	"flag"
	"fmt"
	"math"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/adrepl/adrepl/session"
)

var (
	programs = flag.Int("programs", 120, "how many programs to generate")
	size     = flag.Int("size", 25, "roughly the most compound statements and expressions in a function")
	seed     = flag.Uint64("seed", 1, "the seed of the generator; 0 draws one")
)

// repeatedly runs a check once for every oneIn of the programs that the flags ask for.
func repeatedly(t *testing.T, oneIn int, check func(*rapid.T)) {
	t.Setenv("ADREPL_VERIFY", "1") // the verifier after every pass, and a count of leaked arrays
	for name, value := range map[string]string{
		"rapid.checks": strconv.Itoa(max(1, *programs/oneIn)), "rapid.seed": strconv.FormatUint(*seed, 10), "rapid.nofailfile": "true",
	} {
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // all that a program makes is garbage at once
	rapid.Check(t, check)
}

// eachProgram runs a check on one in every oneIn of the programs that the flags ask for, and shrinks
// the first that fails it. The session has the program's definitions. Its function is f, and the
// reference has judged it: it either finishes, or fails as it runs. To pass over one, call t.Skip.
func eachProgram(t *testing.T, oneIn int, check func(t *rapid.T, p program, s *session.Session) error) {
	repeatedly(t, oneIn, func(t *rapid.T) {
		p := generate(t, *size)
		if p.verdict == unfit {
			t.Skip("the reference cannot judge it")
		}
		s := newSession()
		defer s.Close()
		if a := ask(t.Context(), s, p.items); a.fault != "" {
			t.Fatalf("the definitions were refused: %s\n\n%s", a.fault, p)
		}
		if err := check(t, p, s); err != nil {
			t.Fatalf("%v\n\n%s", err, p)
		}
	})
}

func newSession() *session.Session { return session.New(session.Options{}) }

// An answer is what an input printed, and the first line of its error.
type answer struct {
	lines []string
	fault string
}

func ask(ctx context.Context, s *session.Session, text string) (a answer) {
	err := s.Eval(ctx, session.Input{Text: text}, func(out session.Output) {
		switch out.Kind {
		case session.Result, session.Print, session.Display:
			a.lines = append(a.lines, out.Text)
		case session.Error:
			a.fault = out.Text
		}
	})
	if err != nil && a.fault == "" {
		a.fault = err.Error()
	}
	return a
}

var floatPattern = regexp.MustCompile(`-?\d+(\.\d+(e[-+]?\d+)?|e[-+]?\d+)`)

func floatsIn(line string) []float64 {
	return mapped(floatPattern.FindAllString(line, -1), func(text string) float64 {
		x, _ := strconv.ParseFloat(text, 64) // the pattern admits only floats
		return x
	})
}

func (p program) close(x, y float64) bool { return math.Abs(x-y) <= p.tolerance*(1+math.Abs(y)) }

func (p program) sameLine(a, b string) bool {
	return floatPattern.ReplaceAllString(a, "#") == floatPattern.ReplaceAllString(b, "#") && slices.EqualFunc(floatsIn(a), floatsIn(b), p.close)
}

// compare says how an answer differs from the reference's.
func (p program) compare(q query, got answer) error {
	if got.fault != "" || !slices.EqualFunc(got.lines, q.want, p.sameLine) {
		return fmt.Errorf("%s\n got %q %s\nwant %q", q.text, got.lines, got.fault, q.want)
	}
	return nil
}
