// Package course builds the course's notebooks from their sources in
// notebooks/source, by running them in a real session. docs/teaching.md describes
// the format of a source.
package course

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A role is what a cell is for. That of a code cell is the line that opens its fence.
type role string

const (
	prose    role = ""
	example  role = "```rust"
	failing  role = "```rust raises-exception"
	exercise role = "```rust exercise"
	check    role = "```rust check"
	wrong    role = "```rust wrong"
	sequel   role = "```rust sequel"
)

// A Lesson is a parsed source: the teaching, and then the exercises with their solutions.
type Lesson struct{ cells []cell }

type cell struct {
	role role
	id   string
	text string
	line int // in the source
	// slips are the wrong answers to an exercise, which its check must catch.
	slips []string
}

var (
	solutionBlock = regexp.MustCompile(`(?ms)^( *)// BEGIN SOLUTION\n(.*?)\n *// END SOLUTION$`)
	notInID       = regexp.MustCompile(`[^a-z0-9]+`)
)

func (c cell) unsolved() string { return solutionBlock.ReplaceAllString(c.text, "${1}todo()") }

// Parse splits Markdown into cells, at each heading and each rust fence.
func Parse(source string) (*Lesson, error) {
	lesson := new(Lesson)
	open := cell{line: 1}
	next := func(r role, line int) {
		if open.text = strings.Trim(open.text, "\n"); open.text != "" {
			lesson.cells = append(lesson.cells, open)
		}
		open = cell{role: r, line: line}
	}
	for i, line := range strings.Split(strings.ReplaceAll(source, "\r\n", "\n"), "\n") {
		switch {
		case open.role == prose && strings.HasPrefix(line, string(example)):
			next(role(line), i+1)
		case open.role != prose && line == "```":
			next(prose, i+2)
		case open.role == prose && strings.HasPrefix(line, "#"):
			next(prose, i+1)
			fallthrough
		default:
			open.text += line + "\n"
		}
	}
	if open.role != prose {
		return nil, fmt.Errorf("line %d: this fence is never closed", open.line)
	}
	next(prose, 0)
	if err := lesson.validate(); err != nil {
		return nil, err
	}
	if err := lesson.takeSlips(); err != nil {
		return nil, err
	}
	return lesson, lesson.label()
}

func (l *Lesson) validate() error {
	last := example
	for _, c := range l.cells {
		var fault string
		switch {
		case c.role == prose:
			continue
		case !slices.Contains([]role{example, failing, exercise, check, wrong, sequel}, c.role):
			fault = "after ```rust there may be only raises-exception, exercise, check, wrong or sequel"
		case (c.role == exercise) != solutionBlock.MatchString(c.text):
			fault = "every exercise, and no other cell, has lines between // BEGIN SOLUTION and // END SOLUTION"
		case (c.role == check) != (last == exercise):
			fault = "exercises and checks come in pairs"
		case (c.role == wrong) != (last == check):
			fault = "each check is followed by the wrong answers that it must catch"
		case c.role == sequel && last != wrong:
			fault = "a sequel follows an exercise's wrong answers"
		case (last == wrong || last == sequel) && c.role != exercise && c.role != sequel:
			fault = "the exercises come last, so that Run All shows the whole lesson"
		}
		if fault != "" {
			return fmt.Errorf("line %d: %s", c.line, fault)
		}
		last = c.role
	}
	if last != wrong && last != sequel {
		return errors.New("a lesson ends with an exercise, its check and its wrong answers")
	}
	return nil
}

// takeSlips makes a wrong answer of each line `RIGHT  =>  WRONG`, by that change to the solution.
func (l *Lesson) takeSlips() error {
	var answer *cell
	for i, c := range l.cells {
		if c.role == exercise {
			answer = &l.cells[i]
		}
		if c.role != wrong {
			continue
		}
		for line := range strings.SplitSeq(c.text, "\n") {
			right, slip, ok := strings.Cut(line+" ", "  => ")
			changed := solutionBlock.ReplaceAllStringFunc(answer.text, func(block string) string {
				return strings.ReplaceAll(block, right, strings.TrimSpace(slip))
			})
			if !ok || changed == answer.text {
				return fmt.Errorf("line %d: a wrong answer is `RIGHT  =>  WRONG`, where RIGHT is a part of the solution: %s", c.line, line)
			}
			answer.slips = append(answer.slips, changed)
		}
	}
	l.cells = slices.DeleteFunc(l.cells, func(c cell) bool { return c.role == wrong })
	return nil
}

// label counts cells within their section, so that an edit changes no id outside it,
// and has each check announce its success.
func (l *Lesson) label() error {
	const longestSection = 56 // nbformat allows an id 64 characters
	section, within, exercises := "start", 0, 0
	used := map[string]bool{}
	for i := range l.cells {
		c := &l.cells[i]
		if heading, _, _ := strings.Cut(c.text, "\n"); c.role == prose && strings.HasPrefix(heading, "#") {
			section, within = strings.Trim(notInID.ReplaceAllString(strings.ToLower(heading), "-"), "-"), 0
		}
		within++
		switch c.role {
		case exercise:
			exercises++
			c.id = fmt.Sprintf("answer-%d", exercises)
		case check:
			c.id = fmt.Sprintf("check-%d", exercises)
			c.text += fmt.Sprintf("\nprint(\"Exercise %d passed.\")", exercises)
		default:
			c.id = fmt.Sprintf("%.*s-%d", longestSection, section, within)
		}
		if used[c.id] {
			return fmt.Errorf("line %d: two cells would have the id %s; change a heading", c.line, c.id)
		}
		used[c.id] = true
	}
	return nil
}
