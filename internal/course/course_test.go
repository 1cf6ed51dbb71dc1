package course

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the shipped notebooks from their sources")

const (
	folder           = "../../notebooks"
	maxNotebookBytes = 600 << 10
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}

func forEachLesson(t *testing.T, test func(t *testing.T, file string, lesson *Lesson)) {
	for _, path := range glob(t, "source/*.md") {
		name := strings.TrimSuffix(filepath.Base(path), ".md")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(path)
			must(t, err)
			lesson, err := Parse(string(source))
			must(t, err)
			test(t, name+".ipynb", lesson)
		})
	}
}

func TestShippedNotebooksAreFresh(t *testing.T) {
	forEachLesson(t, func(t *testing.T, file string, lesson *Lesson) {
		handout, solution, err := lesson.Build(t.Context())
		must(t, err)
		compare(t, filepath.Join(folder, file), handout)
		compare(t, filepath.Join(folder, "solutions", file), solution)
		if len(handout) > maxNotebookBytes {
			t.Errorf("the handout has %d KiB; draw fewer or smaller pictures", len(handout)>>10)
		}
		if bytes.Contains(handout, []byte(": warning: ")) {
			t.Error("a cell of the handout gives a warning")
		}
	})
}

func compare(t *testing.T, path string, built []byte) {
	t.Helper()
	if *update {
		must(t, os.WriteFile(path, built, 0o644))
	}
	shipped, err := os.ReadFile(path)
	must(t, err)
	have, want := strings.Split(strings.ReplaceAll(string(shipped), "\r\n", "\n"), "\n"), strings.Split(string(built), "\n")
	for i := range min(len(have), len(want)) {
		if have[i] != want[i] {
			t.Errorf("%s:%d is stale; run go test ./internal/course -update\nshipped: %.200s\nbuilt:   %.200s", path, i+1, have[i], want[i])
			return
		}
	}
}

func TestEveryNotebookHasASource(t *testing.T) {
	for _, path := range append(glob(t, "*.ipynb"), glob(t, "solutions/*.ipynb")...) {
		glob(t, "source/"+strings.TrimSuffix(filepath.Base(path), ".ipynb")+".md")
	}
}

// A student runs all, meets the first check, and then solves one exercise at a time.
func TestEachExerciseFailsUntilSolved(t *testing.T) {
	forEachLesson(t, func(t *testing.T, _ string, lesson *Lesson) {
		r := newRunner()
		defer r.Close()
		run := func(code string) error {
			_, err := r.run(t.Context(), code)
			return err
		}
		var answer cell
		checks := 0
		for _, c := range lesson.cells {
			switch c.role {
			case failing:
				_ = run(c.text) // Build sees that it fails
			case example, exercise:
				answer = c
				must(t, run(c.unsolved()))
			case check:
				checks++
				if err := run(c.text); err == nil || !strings.Contains(err.Error(), "not written yet") {
					t.Errorf("line %d: before it is solved, the check gives: %v", c.line, err)
				}
				if !strings.Contains(c.text, "assert") {
					t.Errorf("line %d: the check asserts nothing", c.line)
				}
				if len(answer.slips) < 2 {
					t.Errorf("line %d: the exercise has fewer than two wrong answers", answer.line)
				}
				for _, slip := range answer.slips {
					must(t, run(slip))
					if run(c.text) == nil {
						t.Errorf("line %d: the check passes\n%s", c.line, slip)
					}
				}
				must(t, run(answer.text))
				must(t, run(c.text))
			}
		}
		if checks < 3 {
			t.Errorf("there are only %d exercises", checks)
		}
	})
}

// Formulas, references and counts below 100 are left to the reader.
func TestProseQuotesTheCells(t *testing.T) {
	exempt := regexp.MustCompile(`(?s)\$\$.*?\$\$|\$.*?\$|\*\*Further reading.*`)
	number := regexp.MustCompile(`\d+(\.\d+)?e-?\d+|\d+\.\d+|\d+([,_]\d{3})+|\d{3,}`)
	colour := regexp.MustCompile(`\x1b\[[0-9;]*m`)
	separators := strings.NewReplacer(",", "", "_", "")
	digitsOnly := func(n string) string { return strings.TrimSuffix(separators.Replace(n), ".0") }
	forEachLesson(t, func(t *testing.T, file string, lesson *Lesson) {
		computed := map[string]bool{}
		for _, text := range shownBy(t, filepath.Join(folder, file)) {
			for _, n := range number.FindAllString(colour.ReplaceAllString(text, ""), -1) {
				computed[digitsOnly(n)] = true
			}
		}
		for _, c := range lesson.cells {
			for _, n := range number.FindAllString(exempt.ReplaceAllString(c.text, ""), -1) {
				if c.role == prose && !computed[digitsOnly(n)] {
					t.Errorf("line %d: the prose says %s, which no cell shows", c.line, n)
				}
			}
		}
	})
}

// shownBy gives the code of a notebook and the plain text of its outputs.
func shownBy(t *testing.T, path string) (texts []string) {
	file, err := os.ReadFile(path)
	must(t, err)
	var book struct {
		Cells []struct {
			Type    string `json:"cell_type"`
			Source  []string
			Outputs []output
		}
	}
	must(t, json.Unmarshal(file, &book))
	for _, c := range book.Cells {
		if c.Type == "code" {
			texts = append(texts, c.Source...)
		}
		for _, out := range c.Outputs {
			texts = slices.Concat(texts, out.Text, out.Data["text/plain"], out.Traceback)
		}
	}
	return texts
}

func TestMalformedSources(t *testing.T) {
	const (
		code   = "```rust\n1\n```\n"
		answer = "```rust exercise\nfn f() -> f64 {\n    // BEGIN SOLUTION\n    1.0\n    // END SOLUTION\n}\n```\n"
		test   = "```rust check\nassert(f() == 1.0)\n```\n```rust wrong\n1.0  =>  2.0\n```\n"
	)
	for _, c := range []struct{ source, want string }{
		{"text\n```rust\n1\n", "line 2: this fence is never closed"},
		{"```rust exercize\n1\n```\n", "there may be only"},
		{"```rust exercise\n1\n```\n" + test, "BEGIN SOLUTION"},
		{strings.Replace(answer, " exercise", "", 1), "BEGIN SOLUTION"},
		{code + test, "line 4: exercises and checks come in pairs"},
		{answer + test + code, "the exercises come last"},
		{code + answer, "ends with an exercise, its check"},
		{answer + strings.Replace(test, "1.0  =>", "3.0  =>", 1), "RIGHT is a part of the solution"},
		{"## A\n## A\n" + answer + test, "two cells would have the id a-1"},
		{"```rust raises-exception\n1\n```\n" + answer + test, "raises none"},
		{strings.Replace(answer, "1.0", "1.0 + 1.0", 1) + test, "line 8: "},
	} {
		lesson, err := Parse(c.source)
		if err == nil {
			_, _, err = lesson.Build(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gives %v, want %q", c.source, err, c.want)
		}
	}
}
