package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/command"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// loadSaved enters a file that :save wrote and nobody has changed. The first release could
// write an entry too early, or one that no longer stood, and that must not cost the rest.
func (e *evaluation) loadSaved(entries []syntax.Stmt) error {
	steps, err := e.restore(entries)
	for _, step := range steps {
		if fault := step.Failure; fault != nil {
			e.Report(format.Warning, &ir.Error{Span: fault.Span, Message: "this definition is left out: " + fault.Message})
		}
	}
	return err
}

// Rehearse restores source in a workspace of its own, and shows nothing.
func (e *evaluation) Rehearse(source *ir.Source) ([]command.Step, error) {
	input, err := syntax.Parse(e.ctx, source)
	if err != nil {
		return nil, err
	}
	guest := e.guest()
	guest.out = &stream{emit: func(Output) {}}
	defer guest.Close()
	return guest.restore(input.Entries)
}

// restore enters each entry as soon as it compiles, and lists what it did. Those that never compile come last.
func (e *evaluation) restore(entries []syntax.Stmt) (steps []command.Step, err error) {
	end := e.workspace.Declare(lang.Nodes(entries))
	defer func() { e.straggler.after(end) }()
	waiting := make([]command.Step, len(entries))
	for i := range waiting {
		waiting[i].Entry = i
	}
	stoodIn := map[int]bool{}
	for len(waiting) > 0 {
		var still []command.Step
		for _, step := range waiting {
			if step.Failure, err = e.attempt(entries[step.Entry]); err != nil {
				return nil, err
			} else if step.Failure != nil {
				still = append(still, step)
			} else {
				steps = append(steps, step)
			}
		}
		isStuck := len(still) == len(waiting)
		if waiting = still; !isStuck {
			continue
		}
		// Closures that call each other need one of them to be there first.
		next := slices.IndexFunc(waiting, func(s command.Step) bool { return !stoodIn[s.Entry] && standIn(entries[s.Entry]) != "" })
		if next < 0 {
			break
		}
		step := command.Step{Entry: waiting[next].Entry, StandIn: standIn(entries[waiting[next].Entry])}
		if stoodIn[step.Entry] = true; e.Enter(&ir.Source{Text: step.StandIn}) == nil {
			steps = append(steps, step)
		}
	}
	return append(steps, waiting...), nil
}

// attempt enters stmt, or gives the reason why it does not compile.
func (e *evaluation) attempt(stmt syntax.Stmt) (refusal *ir.Error, err error) {
	err = guard(stmt.Span(), func() error {
		if _, isCommand := stmt.(*syntax.Command); isCommand {
			return e.entry(stmt)
		}
		entry, err := e.compileEntry(stmt)
		if errors.As(err, &refusal) {
			return nil
		} else if err != nil {
			return err
		}
		return e.perform(stmt, entry)
	})
	return refusal, err
}

// standIn is a let of the same name and type as stmt that uses nothing, if stmt is the let of a function.
func standIn(stmt syntax.Stmt) string {
	if let, ok := stmt.(*syntax.Let); ok {
		if t, ok := let.Type.(*syntax.FuncType); ok {
			params := strings.Join(slices.Repeat([]string{"_"}, len(t.Params)), ", ")
			return fmt.Sprintf("let %s: %s = |%s| todo()", let.Pattern.Span().Text(), t.Span().Text(), params)
		}
	}
	return ""
}
