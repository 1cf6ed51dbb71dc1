package grade

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang"
	"github.com/adrepl/adrepl/session"
)

// An attempt gathers a check, the student's answer, and what each of them uses.
//
// The check always gets the teacher's givens. If the student has changed one that
// the answer uses, the answer may get that version too, under another name.
type attempt struct {
	teacher, student *index
	keepsChanges     bool

	renamed  map[string]bool
	included map[*definition]bool
	order    []*definition // each after what it uses
}

const ownSuffix = "_of_the_student"

func (a *attempt) isAnswer(key string) bool {
	given := a.teacher.byKey[key]
	return given != nil && given.isUnwritten()
}

// resolve includes what key means to the student's code, or else to the teacher's.
func (a *attempt) resolve(key string, forStudent bool) {
	own, given := a.student.byKey[key], a.teacher.byKey[key]
	switch {
	case own != nil && a.isAnswer(key):
		a.include(own, true)
	case !forStudent || own == nil:
		a.include(given, false)
	case given == nil:
		if slices.Contains(lang.Builtins(), key) {
			a.renamed[key] = true
		}
		a.include(own, true)
	case a.keepsChanges && !own.isLike(given) && !given.isType && given.belongs == nil && !a.hasAnswerForRule(key):
		a.renamed[key] = true
		a.include(own, true)
	default:
		a.include(given, false)
	}
}

func (a *attempt) hasAnswerForRule(target string) bool {
	return slices.ContainsFunc(a.teacher.keys, func(key string) bool {
		return a.isAnswer(key) && slices.Contains(a.teacher.byKey[key].belongs, target)
	})
}

func (a *attempt) include(d *definition, isStudents bool) {
	if d == nil || a.included[d] {
		return
	}
	a.included[d] = true
	for _, name := range d.uses {
		a.resolve(name, isStudents)
	}
	a.order = append(a.order, d)
	for _, key := range a.teacher.keys {
		if (!isStudents || !a.renamed[d.key]) && slices.Contains(a.teacher.byKey[key].belongs, d.key) {
			a.resolve(key, false)
		}
	}
	// The student's rule for one of the teacher's functions is an experiment, and would mislead the check.
	for _, key := range a.student.keys {
		if (isStudents || d.isType) && slices.Contains(a.student.byKey[key].belongs, d.key) {
			a.resolve(key, true)
		}
	}
}

// inputs has an input for each entry.
func (a *attempt) inputs() []session.Input {
	var inputs []session.Input
	seen := map[syntax.Stmt]bool{} // one let can define several names
	for _, d := range a.order {
		for _, entry := range d.entries {
			if seen[entry] {
				continue
			}
			seen[entry] = true
			span := entry.Span()
			input := session.Input{Name: "the lesson's " + span.Source.Name, Text: span.Text(), LinesBefore: span.Line() - 1}
			if a.student.byKey[d.key] == d {
				input.Name, input.Text = span.Source.Name, a.rename(input.Text)
			}
			inputs = append(inputs, input)
		}
	}
	return inputs
}

func (a *attempt) rename(text string) string {
	for _, piece := range slices.Backward(syntax.Classify(text)) {
		before := text[:piece.Start]
		isMember := strings.HasSuffix(before, "::") || strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "..")
		if piece.Class == syntax.ClassName && a.renamed[text[piece.Start:piece.End]] && !isMember {
			text = text[:piece.End] + ownSuffix + text[piece.End:]
		}
	}
	return text
}

// run gives what went wrong, or nil if the check passed.
func (a *attempt) run(ctx context.Context, s *session.Session, check string) error {
	enter := func(input session.Input) error { return s.Eval(ctx, input, func(session.Output) {}) }
	var refused []string
	var first error
	for _, input := range a.inputs() {
		if err := enter(input); err != nil {
			if refused = append(refused, input.Text); first == nil {
				first = err
			}
		}
	}
	// Functions that call each other have to be entered together.
	if len(refused) > 1 && enter(session.Input{Name: "the answer", Text: strings.Join(refused, "\n")}) == nil {
		first = nil
	}
	err := enter(session.Input{Name: "the check", Text: check})
	if err != nil && first != nil && ctx.Err() == nil {
		return first
	}
	return err
}

// reason says where and why, on one line.
func reason(err error, check string) string {
	problem, ok := errors.AsType[*session.Problem](err)
	if !ok {
		return err.Error()
	}
	place := fmt.Sprintf("%s, line %d", problem.Source, problem.At.Start.Line)
	if lines := strings.Split(check, "\n"); problem.Source == "the check" && problem.At.Start.Line <= len(lines) {
		place = "`" + strings.TrimSpace(lines[problem.At.Start.Line-1]) + "`"
	}
	text := place + ": " + problem.Message
	return strings.Join(strings.Fields(strings.ReplaceAll(text, ownSuffix, "")), " ")
}
