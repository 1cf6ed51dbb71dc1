package session

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/adrepl/adrepl/internal/command"
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/settings"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// An evaluation is one input on its way through a session. A command or a
// loaded file works on a copy, which differs in what is its own.
type evaluation struct {
	*Session
	ctx   context.Context
	out   *stream
	watch *watchdog
	input *ir.Source // what Eval was given
	path  string     // of the file that is running, if any
	aside bool       // leave _ alone

	own     settings.Values // of one command, in place of the session's
	loading []string        // the files whose :load is under way
}

// source parses a whole input and then runs its entries, and its main if asked.
func (e *evaluation) source(source *ir.Source, callMain bool) error {
	if err := command.CheckSavedFormat(source, Version()); err != nil {
		return err
	}
	input, err := syntax.Parse(e.ctx, source)
	if err != nil {
		return err
	}
	e.Report(format.Warning, input.Warnings...)
	if command.IsAsSaved(source) {
		err = e.loadSaved(input.Entries)
	} else {
		err = e.entries(input.Entries)
	}
	if err != nil || !callMain {
		return err
	}
	return e.callMain(input)
}

func (e *evaluation) entries(entries []syntax.Stmt) error {
	workspace := e.workspace
	end := workspace.Declare(lang.Nodes(entries))
	defer func() { e.straggler.after(end) }()
	for i, entry := range entries {
		if e.workspace != workspace { // after a :reset
			end()
			workspace = e.workspace
			end = workspace.Declare(lang.Nodes(entries[i:]))
		}
		if entry.Span().Source == e.input {
			e.out.entry = rangeOf(entry.Span())
		}
		if err := guard(entry.Span(), func() error { return e.entry(entry) }); err != nil {
			return err
		}
	}
	return nil
}

func (e *evaluation) callMain(input *syntax.Input) error {
	main, found := e.workspace.Lookup("main")
	if !found || main.Kind != lang.FunctionKind {
		return nil
	}
	for _, entry := range input.Entries {
		item, ok := entry.(*syntax.Func)
		if !ok || item.Span() != main.Span {
			continue
		}
		at := item.Name.Span()
		if len(item.Params) > 0 {
			return &ir.Error{Span: at, Message: "main is called with no arguments, so it can have no parameters", Help: "give this function another name"}
		}
		call := syntax.At(at, &syntax.Call{Fun: syntax.At(at, &syntax.Name{Name: "main"})})
		return e.entries([]syntax.Stmt{syntax.At(at, &syntax.ExprStmt{X: call})})
	}
	return nil
}

// entry runs one entry as a transaction: all that can fail comes before the commit.
func (e *evaluation) entry(stmt syntax.Stmt) error {
	if err := e.ctx.Err(); err != nil {
		return err
	}
	defer e.out.setFraction(engine.NoFraction)
	if typed, ok := stmt.(*syntax.Command); ok {
		return command.Run(e.ctx, e, typed)
	}
	entry, err := e.compileEntry(stmt)
	if err != nil {
		return err
	}
	return e.perform(stmt, entry)
}

func (e *evaluation) perform(stmt syntax.Stmt, entry *lang.Entry) (err error) {
	e.Report(format.Warning, entry.Warnings...)
	var result interp.Result
	if entry.Func != nil {
		if result, err = e.Execute(entry.Func); err != nil {
			return err
		}
	}
	commitWrites, err := e.globals.stage(result.Writes, e.Settings())
	if err != nil {
		return err
	}
	if err := e.showResult(stmt, entry, result.Values); err != nil {
		return err
	}
	e.hintBlame(stmt, entry, result)

	commitWrites()
	if !e.isAside(stmt) {
		warnings, notes := entry.Commit()
		e.Report(format.Warning, warnings...)
		e.Report(format.Note, notes...)
	}
	for _, global := range e.workspace.Released() {
		e.globals.release(global)
	}
	return nil
}

func (e *evaluation) isAside(stmt syntax.Stmt) bool {
	x, ok := stmt.(*syntax.ExprStmt)
	return e.aside && ok && !x.HasSemicolon()
}

func (e *evaluation) compileEntry(stmt syntax.Stmt) (*lang.Entry, error) {
	if e.isAside(stmt) {
		return e.workspace.Evaluate(e.ctx, stmt.(*syntax.ExprStmt).X)
	}
	return e.workspace.Compile(e.ctx, stmt)
}

func (e *evaluation) showResult(stmt syntax.Stmt, entry *lang.Entry, leaves []ir.Data) error {
	value := format.Value{Shape: entry.Shape, Leaves: leaves}
	if entry.Shape == nil || value.IsUnit() {
		return nil
	}
	if x, ok := stmt.(*syntax.ExprStmt); ok && entry.Derivative {
		return command.Run(e.ctx, e, syntax.At(x.Span(), &syntax.Command{Name: "tape", Rest: x.X.Span()}))
	}
	text, err := e.valueText(value)
	if err == nil {
		e.out.send(Output{Kind: Result, Text: text})
	}
	return err
}

func (e *evaluation) valueText(value format.Value) (string, error) {
	if e.isInteractive() {
		return value.Short(e.Settings().Digits(), e.width()), nil
	}
	return value.Whole(e.ctx, e.Settings().Digits())
}

// hintBlame suggests :blame if an entry at the prompt took a derivative and gave a NaN.
func (e *evaluation) hintBlame(stmt syntax.Stmt, entry *lang.Entry, result interp.Result) {
	if e.options.Frontend == Script || e.path != "" || entry.Func == nil {
		return
	}
	budget := 1 << 20 // elements to look at: a hint must not take long
	var holdsNaN func(ir.Data) bool
	holdsNaN = func(d ir.Data) bool {
		if budget--; budget < 0 || !d.Type.HasFloats() {
			return false
		}
		budget -= len(d.Words)
		isNaN := func(bits uint64) bool { return math.IsNaN(d.Type.Kind.Float(bits)) }
		return isNaN(d.Bits) || slices.ContainsFunc(d.Words[:min(len(d.Words), 1<<20)], isNaN) || slices.ContainsFunc(d.Rows, holdsNaN)
	}
	found := slices.ContainsFunc(result.Values, holdsNaN) ||
		slices.ContainsFunc(result.Writes, func(w interp.Write) bool { return holdsNaN(w.Value) })
	if !found || !slices.ContainsFunc(ir.Reachable(entry.Func), takesDerivative) {
		return
	}
	e.Report(format.Note, &ir.Error{Message: fmt.Sprintf("there is a NaN in this derivative; `:blame %s` finds where it began", blamable(stmt))})
}

func takesDerivative(f *ir.Func) bool {
	for in := range f.Body.All() {
		if in.Op.IsDerivative() {
			return true
		}
	}
	return false
}

// blamable is the text of the call that an entry consists of, if that is short.
func blamable(stmt syntax.Stmt) string {
	var x syntax.Expr
	switch stmt := stmt.(type) {
	case *syntax.ExprStmt:
		x = stmt.X
	case *syntax.Let:
		x = stmt.Value
	}
	if call, ok := x.(*syntax.Call); ok && len(call.Span().Text()) <= 60 {
		return call.Span().Text()
	}
	return "grad(f)(x)"
}
