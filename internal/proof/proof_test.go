package proof

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/adrepl/adrepl/session"
)

// A run has a value for each of these settings.
var settingNames = [...]string{"engine", "tape", "save", "opt"}

type run struct {
	settings [len(settingNames)]string
	queries  []int
}

// runsOf asks every query under the defaults. Two more runs, of one query each,
// give each other value of each setting, in changing company.
func runsOf(t *rapid.T, p program) []run {
	draw := func(values ...string) []string { return rapid.Permutation(values).Draw(t, "") }
	engine, tape, save := draw("interp", "jit"), draw("stack", "static"), draw("min", "all")
	all := indices(len(p.queries))
	one := func() []int { return []int{rapid.SampledFrom(append([]int{0}, all...)).Draw(t, "")} }
	return []run{
		{[...]string{"interp", "auto", "min", "on"}, all},
		{[...]string{engine[0], tape[0], save[0], "off"}, one()},
		{[...]string{engine[1], tape[1], save[1], "on"}, one()},
	}
}

type tally struct{ compared, failing, refusedStatic, roundTrips, withoutCheckpoints int }

func TestGeneratedPrograms(t *testing.T) {
	var count tally
	eachProgram(t, 1, func(t *rapid.T, p program, s *session.Session) error {
		return p.check(t.Context(), s, runsOf(t, p), &count)
	})
	t.Logf("%+v", count)
	if !t.Failed() && count.compared < *programs/2 {
		t.Errorf("only %d of %d programs ran to their end", count.compared, *programs)
	}
}

func (p program) check(ctx context.Context, s *session.Session, runs []run, count *tally) error {
	var first []answer // under the defaults
	for _, r := range runs {
		for _, k := range r.queries {
			got := askUnder(ctx, s, r, p.queries[k].text, count)
			if k == len(first) {
				first = append(first, got)
			}
			if err := p.judge(p.queries[k], got, first[k]); err != nil {
				return fmt.Errorf("with %v = %v: %w", settingNames, r.settings, err)
			}
		}
	}
	if p.verdict == fails {
		count.failing++
		return nil
	}
	count.compared++
	err := p.checkIdentities(mapped(first, func(a answer) []float64 { return floatsIn(a.lines[len(a.lines)-1]) }))
	if err == nil && p.ruled && checkpointPattern.MatchString(p.items) {
		count.withoutCheckpoints++
		err = p.checkCheckpoints(ctx)
	}
	if err != nil || p.nested {
		return err
	}
	count.roundTrips++
	return p.checkSource(ctx, s, "f", p.queries[0])
}

// askUnder falls back on the stack where the static tape refuses a loop or a recursion.
func askUnder(ctx context.Context, s *session.Session, r run, text string, count *tally) answer {
	for k, name := range settingNames {
		if err := s.Set(name, r.settings[k]); err != nil {
			return answer{fault: err.Error()}
		}
	}
	a := ask(ctx, s, text)
	if r.settings[1] == "static" && strings.Contains(a.fault, "static tape") {
		count.refusedStatic++
		r.settings[1] = "stack"
		return askUnder(ctx, s, r, text, count)
	}
	return a
}

// runTimeError matches what a generated program may rightly fail with.
var runTimeError = regexp.MustCompile(`^input:\d+:\d+: error: .*(index|length|zero|assert|row|matmul|element)`)

func (p program) judge(q query, got, first answer) error {
	switch {
	case p.verdict == finishes:
		return p.compare(q, got)
	case !runTimeError.MatchString(got.fault) || strings.Contains(got.fault, "internal error"):
		return fmt.Errorf("%s must fail as it runs, but gave %q %s", q.text, got.lines, got.fault)
	case got.fault != first.fault || !slices.Equal(got.lines, first.lines):
		return fmt.Errorf("%s gave\n%s\nbut under the defaults\n%s", q.text, got, first)
	}
	return nil
}

// checkIdentities needs no reference: the gradient times the direction is the
// tangent, and a Hessian is symmetric.
func (p program) checkIdentities(floats [][]float64) error {
	slope, n := 0.0, len(p.direction)
	for k, x := range p.direction {
		slope += floats[0][1+k] * x[0]
	}
	if tangent := floats[1][1]; !p.close(slope, tangent) {
		return fmt.Errorf("reverse mode gives the slope %v, and forward mode %v", slope, tangent)
	}
	if last := len(floats) - 1; strings.HasPrefix(p.queries[last].text, "hessian") {
		for k, x := range floats[last] {
			if !p.close(x, floats[last][k%n*n+k/n]) {
				return fmt.Errorf("the Hessian is not symmetric at row %d, column %d", k/n, k%n)
			}
		}
	}
	return nil
}

// checkSource enters the derivative that :source prints, and asks a query through it.
func (p program) checkSource(ctx context.Context, s *session.Session, of string, q query) error {
	source := ask(ctx, s, ":set engine interp\n:set tape auto\n:source "+of)
	if source.fault != "" || len(source.lines) == 0 {
		return fmt.Errorf(":source %s failed: %s", of, source.fault)
	}
	text := source.lines[len(source.lines)-1]
	if entered := ask(ctx, s, text); entered.fault != "" {
		return fmt.Errorf("the output of :source %s was refused: %s\n%s", of, entered.fault, text)
	}
	if err := p.compare(q, ask(ctx, s, q.text)); err != nil {
		return fmt.Errorf("through the output of :source %s: %w\n%s", of, err, text)
	}
	return nil
}
