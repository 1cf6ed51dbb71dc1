// Package grade marks a student's notebook by the checks of the teacher's.
//
// A notebook is not run from top to bottom. A mark depends only on the answer and
// on the definitions that it uses, wherever they stand, so a scratch cell cannot harm it.
package grade

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/adrepl/adrepl/internal/notebook"
	"github.com/adrepl/adrepl/session"
)

// A Verdict is a mark in one word or two.
type Verdict string

// The verdicts.
const (
	Pass        Verdict = "pass"
	Fail        Verdict = "fail"
	Timeout     Verdict = "timeout"
	Unreadable  Verdict = "unreadable"
	WrongLesson Verdict = "wrong lesson"
)

// A Mark is the result of one exercise. All but a pass have a reason.
type Mark struct {
	Verdict Verdict
	Reason  string
}

// A Lesson is the teacher's notebook, as it was handed out.
type Lesson struct {
	title     string
	Exercises []Exercise
	// Limit is the time for one run of a check.
	Limit time.Duration
	// Files are what answers and checks may read. They can write nothing.
	Files fs.FS
}

// An Exercise is a check, and the part of the lesson that stands above it.
type Exercise struct {
	Name    string
	check   notebook.Cell
	uses    []string
	answers []string // the keys of what the student is to write
	givens  *index
}

// NewLesson finds the exercises of a notebook: its cells with the ids check-1, check-2 and so on.
func NewLesson(book *notebook.Notebook) (*Lesson, error) {
	lesson := &Lesson{title: book.Title, Limit: time.Minute}
	var earlier []string
	for i, cell := range book.Cells {
		name, isCheck := strings.CutPrefix(cell.ID, "check-")
		if !isCheck {
			continue
		}
		entries, err := parse(cell)
		if err != nil {
			return nil, err
		}
		e := Exercise{Name: "exercise " + name, check: cell, givens: newIndex(book.Cells[:i+1], func(_, _ *definition) bool { return true })}
		for _, entry := range entries {
			e.uses = append(e.uses, usesOf(entry)...)
		}
		for _, key := range e.givens.keys {
			if e.givens.byKey[key].isUnwritten() && !slices.Contains(earlier, key) {
				e.answers, earlier = append(e.answers, key), append(earlier, key)
			}
		}
		if len(e.answers) == 0 {
			return nil, fmt.Errorf("%s has no todo() to fill in: give the notebook that was handed out, and not its solution", e.Name)
		}
		lesson.Exercises = append(lesson.Exercises, e)
	}
	if len(lesson.Exercises) == 0 {
		return nil, errors.New("it has no exercises")
	}
	return lesson, nil
}

// Grade gives a mark for each exercise of a submission.
func (l *Lesson) Grade(ctx context.Context, data []byte) []Mark {
	book, err := notebook.Parse("the file", data)
	if err != nil {
		return slices.Repeat([]Mark{{Unreadable, err.Error()}}, len(l.Exercises))
	}
	student := newIndex(book.Cells, (*definition).outranks)
	if l.isAnother(book, student) {
		return slices.Repeat([]Mark{{WrongLesson, fmt.Sprintf("this notebook is %q, and not %q", book.Title, l.title)}}, len(l.Exercises))
	}
	var marks []Mark
	for _, e := range l.Exercises {
		marks = append(marks, l.mark(ctx, e, student))
	}
	return marks
}

// isAnother asks for more than a title, which a student may well change.
func (l *Lesson) isAnother(book *notebook.Notebook, student *index) bool {
	attempted := 0
	for _, e := range l.Exercises {
		if student.byKey[e.answers[0]] != nil {
			attempted++
		}
	}
	return book.Title != l.title && book.Title != "" && (attempted == 0 || startsAsALesson(book.Title) && 2*attempted < len(l.Exercises))
}

func startsAsALesson(title string) bool { return strings.IndexAny(title, "0123456789") == 0 }

func (l *Lesson) mark(ctx context.Context, e Exercise, student *index) Mark {
	for _, key := range e.answers {
		if own := student.byKey[key]; own == nil || own.isUnwritten() {
			if i := slices.IndexFunc(student.broken, func(c brokenCell) bool {
				return c.ID == "answer-"+e.check.ID[len("check-"):] || strings.Contains(c.Code, "fn "+key)
			}); i >= 0 {
				fault := student.broken[i].fault
				return Mark{Fail, fmt.Sprintf("%s, line %d: %s", fault.Span.Source.Name, fault.Span.Line(), fault.Message)}
			}
		}
		if student.byKey[key] == nil {
			return Mark{Fail, "no cell defines " + key}
		}
	}
	mark, changed := l.try(ctx, e, student, true)
	if mark.Verdict != Pass && changed {
		if again, _ := l.try(ctx, e, student, false); again.Verdict == Pass {
			return again
		}
	}
	return mark
}

// try also reports whether the answer got a version of its own of one of the givens.
func (l *Lesson) try(ctx context.Context, e Exercise, student *index, keepsChanges bool) (mark Mark, changed bool) {
	a := &attempt{teacher: e.givens, student: student, keepsChanges: keepsChanges, renamed: map[string]bool{}, included: map[*definition]bool{}}
	for _, key := range slices.Concat(e.uses, e.answers) {
		a.resolve(key, false)
	}
	s := session.New(session.Options{Frontend: session.Pipe, Files: readOnly{l.Files}})
	defer s.Close()
	_ = s.Set("max-memory", "256MiB") // a valid setting
	ctx, cancel := context.WithTimeout(ctx, l.Limit)
	defer cancel()
	switch err := a.run(ctx, s, e.check.Code); {
	case err == nil:
		mark = Mark{Verdict: Pass}
	case ctx.Err() != nil:
		mark = Mark{Timeout, fmt.Sprintf("the check was still running after %v", l.Limit)}
	default:
		mark = Mark{Fail, reason(err, e.check.Code)}
	}
	return mark, len(a.renamed) > 0
}

// readOnly drops what is written, so that an answer that saves a plot still passes.
type readOnly struct{ files fs.FS }

func (r readOnly) Open(name string) (fs.File, error) {
	if r.files == nil {
		return nil, fs.ErrNotExist
	}
	return r.files.Open(name)
}

func (readOnly) WriteFile(string, []byte) error { return nil }
