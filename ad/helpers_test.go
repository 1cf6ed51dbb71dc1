package ad_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/opt"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// A setting is one way to compile.
type setting struct {
	name     string
	options  ad.Options
	optimise bool
}

var (
	defaults = setting{"defaults", ad.Options{}, true}
	plainest = setting{"save all, opt off", ad.Options{SaveAll: true, Tape: ad.TapeStack}, false}
)

// lower gives the IR of the last entry of a program whose other entries are items.
func lower(t *testing.T, program string) *ir.Func {
	t.Helper()
	input, err := syntax.Parse(t.Context(), syntax.NewSource("test.ad", []byte(program)))
	check(t, err)
	w := lang.NewWorkspace()
	defer w.Declare(lang.Nodes(input.Entries))()
	var entry *lang.Entry
	for _, stmt := range input.Entries {
		entry, err = w.Compile(t.Context(), stmt)
		check(t, err)
		entry.Commit()
	}
	return entry.Func
}

// compile verifies every stage.
func compile(t *testing.T, f *ir.Func, s setting) (*ir.Func, error) {
	t.Helper()
	s.options.AfterPass = func(_ string, f *ir.Func) error { return ir.Verify(f) }
	f, err := ad.Expand(t.Context(), f, s.options)
	if err == nil {
		f, err = ad.Lower(t.Context(), f, s.options)
	}
	if err == nil {
		f, err = opt.Final(t.Context(), f, s.optimise)
	}
	return f, err
}

// An outcome is the last float that a program gave, and what that took.
type outcome struct {
	value  float64
	counts engine.Counts
}

// work counts operations and the elements that were allocated, copied or merged.
func (o outcome) work() float64 {
	return float64(o.counts.Instrs + o.counts.Allocated + o.counts.Copied + o.counts.Merged)
}

func tryRun(t *testing.T, program string, s setting, env interp.Env) (outcome, error) {
	t.Helper()
	f, err := compile(t, lower(t, program), s)
	if err != nil {
		return outcome{}, err
	}
	var m interp.Machine
	defer m.Close()
	var o outcome
	result, err := engine.Watch(t.Context(), &m, f, nil, env, engine.Probe{Counts: &o.counts})
	if err != nil {
		return o, err
	}
	if o.counts.Live != 0 {
		t.Fatalf("%d arrays leaked", o.counts.Live)
	}
	o.value = result.Values[len(result.Values)-1].Float()
	return o, nil
}

func run(t *testing.T, program string, s setting) outcome {
	t.Helper()
	o, err := tryRun(t, program, s, interp.Env{})
	check(t, err)
	return o
}

// refusal is the user's error that a program must give.
func refusal(t *testing.T, program string, s setting, env interp.Env) *ir.Error {
	t.Helper()
	_, err := tryRun(t, program, s, env)
	var fault *ir.Error
	if !errors.As(err, &fault) {
		t.Fatalf("got %v, want an error in the program", err)
	}
	return fault
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func checkClose(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// eachProgram runs a subtest on the text of each file that matches.
func eachProgram(t *testing.T, pattern string, test func(t *testing.T, program string)) {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		check(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, string(text)) })
	}
}
