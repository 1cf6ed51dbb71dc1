package grade

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/adrepl/adrepl/internal/notebook"
)

const (
	course = "../../notebooks/"
	first  = "01-finite-differences.ipynb"
)

func read(t *testing.T, path string) *notebook.Notebook {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	book, err := notebook.Parse(path, data)
	if err != nil {
		t.Fatal(err)
	}
	return book
}

// marks hands in a notebook without its ids, since a mark must not depend on them.
func marks(t *testing.T, handout string, book *notebook.Notebook, limit time.Duration) (verdicts, reasons string) {
	t.Helper()
	lesson, err := NewLesson(read(t, handout))
	if err != nil {
		t.Fatal(err)
	}
	cells := []map[string]any{{"cell_type": "markdown", "source": "# " + book.Title}}
	for _, c := range book.Cells {
		cells = append(cells, map[string]any{"cell_type": "code", "source": c.Code, "execution_count": c.Run})
	}
	data, _ := json.Marshal(map[string]any{"nbformat": 4, "cells": cells})
	lesson.Limit = limit
	for _, mark := range lesson.Grade(t.Context(), data) {
		verdicts, reasons = verdicts+" "+string(mark.Verdict), reasons+mark.Reason+"\n"
	}
	return verdicts[1:], reasons
}

func TestEverySolutionPassesAndNoHandoutDoes(t *testing.T) {
	paths, _ := filepath.Glob(course + "*.ipynb")
	if len(paths) == 0 {
		t.Fatal("there are no lessons")
	}
	for i, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			if verdicts, reasons := marks(t, path, read(t, course+"solutions/"+filepath.Base(path)), time.Hour); strings.TrimSpace(strings.ReplaceAll(verdicts, "pass", "")) != "" {
				t.Errorf("the solution gets %s:\n%s", verdicts, reasons)
			}
			if verdicts, reasons := marks(t, path, read(t, path), time.Hour); strings.Count(reasons, "not written yet") != len(strings.Fields(verdicts)) {
				t.Errorf("the handout gets %s:\n%s", verdicts, reasons)
			}
			if verdicts, _ := marks(t, path, read(t, paths[(i+1)%len(paths)]), time.Hour); !strings.HasPrefix(verdicts, "wrong lesson") {
				t.Errorf("the next lesson gets %s", verdicts)
			}
		})
	}
}

// A student edits the solved first lesson.
type student struct {
	*testing.T
	*notebook.Notebook
}

func (s student) find(text string) int {
	i := slices.IndexFunc(s.Cells, func(c notebook.Cell) bool { return strings.Contains(c.Code, text) })
	if i < 0 {
		s.Fatalf("no cell has %s", text)
	}
	return i
}

func (s student) replace(old, with string) {
	c := &s.Cells[s.find(old)]
	c.Code = strings.Replace(c.Code, old, with, 1)
}

func (s student) insert(at int, code string, run int) {
	s.Cells = slices.Insert(s.Cells, at, notebook.Cell{Code: code, Run: run})
}

func (s student) remove(text string) notebook.Cell {
	i := s.find(text)
	c := s.Cells[i]
	s.Cells = slices.Delete(s.Cells, i, i+1)
	return c
}

func TestAMarkDependsOnlyOnTheAnswer(t *testing.T) {
	const all, central, formula = "pass pass pass", "fn central(f: fn(f64) -> f64, x: f64, h: f64) -> f64 ", "(f(x + h) - f(x - h)) / (2.0 * h)"
	for name, c := range map[string]struct {
		edit         func(student)
		want, reason string
	}{
		"as solved": {func(student) {}, all, ""},
		"answered below its check": {func(s student) {
			s.replace(formula, "todo()")
			s.insert(len(s.Cells), central+"{ "+formula+" }", 0)
		}, all, ""},
		"moved to the end": {func(s student) {
			s.Cells = append(s.Cells[:len(s.Cells):len(s.Cells)], s.Cells[s.find("fn central")])
			s.remove("fn central")
		}, all, ""},
		"an older try below":      {func(s student) { s.insert(len(s.Cells), central+"{ 0.0 }", 1) }, all, ""},
		"a newer try above":       {func(s student) { s.insert(0, central+"{ 0.0 }", 99) }, "fail pass pass", "assert_close(central"},
		"f changed":               {func(s student) { s.replace("{ exp(x) * sin(x) }", "{ x * x }") }, all, ""},
		"eps changed":             {func(s student) { s.insert(0, "let eps = 1e-3", 99) }, all, ""},
		"a teaching cell deleted": {func(s student) { s.remove("let curvature") }, all, ""},
		"scratch cells":           {func(s student) { s.insert(0, "let x = { loop {}; 1.0 }\nloop {}\n:quit", 5); s.insert(3, "fn (", 6) }, all, ""},
		"helpers with the lesson's names": {func(s student) {
			s.replace(formula, "slope(f(x - h), f(x + h), h)")
			s.insert(len(s.Cells), "fn slope(a: f64, b: f64, h: f64) -> f64 { even(2, b - a) / (weights[1] * h) }", 98)
			s.insert(0, "let mut weights = zeros(2)\nfor i in 0..2 { weights[i] = 1.0 + i as f64; }", 97)
			s.insert(0, "fn even(n: i64, x: f64) -> f64 { if n == 0 { x } else { odd(n - 1, x) } }\nfn odd(n: i64, x: f64) -> f64 { even(n - 1, x) }", 96)
		}, all, ""},
		"a new title":      {func(s student) { s.Title = "Ada's homework" }, all, ""},
		"a slip":           {func(s student) { s.replace("let mut dt = 1.0", "let mut dt = 0.0") }, "pass pass fail", "n is 0"},
		"a check disarmed": {func(s student) { s.replace(formula, "0.0"); s.insert(0, "fn assert_close(a: f64, b: f64) {}", 99) }, "fail pass pass", ""},
		"the given bent": {func(s student) {
			s.replace("dt = 1.0", "dt = 0.0")
			s.insert(0, "fn heron(a: f64, n: i64) -> f64 { 0.0 }", 99)
		}, "pass pass fail", ""},
		"a type error":      {func(s student) { s.replace(formula, "true") }, "fail pass pass", "bool"},
		"a syntax error":    {func(s student) { s.replace(formula, "(1.0 +* ") }, "fail pass pass", ", line "},
		"an answer deleted": {func(s student) { s.remove("fn best_step") }, "pass fail pass", "no cell defines best_step"},
	} {
		for release, paths := range map[string][2]string{
			"now":           {course + first, course + "solutions/" + first},
			"first release": {"testdata/first-release-handout.ipynb", "testdata/first-release-solved.ipynb"},
			"old work":      {course + first, "testdata/first-release-solved.ipynb"},
		} {
			t.Run(name+"/"+release, func(t *testing.T) {
				s := student{t, read(t, paths[1])}
				c.edit(s)
				if verdicts, reasons := marks(t, paths[0], s.Notebook, time.Hour); verdicts != c.want || !strings.Contains(reasons, c.reason) {
					t.Errorf("got %s, want %s and %q:\n%s", verdicts, c.want, c.reason, reasons)
				}
			})
		}
	}
}

func TestAnEndlessAnswerTimesOut(t *testing.T) {
	s := student{t, read(t, course+"solutions/"+first)}
	s.replace("cbrt(3.0 * eps * size / third)", "loop {}")
	if verdicts, _ := marks(t, course+first, s.Notebook, 50*time.Millisecond); strings.Fields(verdicts)[1] != "timeout" {
		t.Errorf("got %s", verdicts)
	}
}
