package evaluator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/session"
)

// The names under which errors and views know the two texts of the playground.
const (
	programName = "program"
	callName    = "call"
)

// A page slows down with much more than this, and it shows it anew after every key.
const (
	maxOutputs     = 1000
	maxOutputBytes = 8 << 20
)

// A Program is the text in the playground's editor.
type Program struct {
	Text  string `json:"text"`
	Width int    `json:"width"` // in characters
}

// An Outcome is how a program ended.
type Outcome struct {
	Parsed bool   `json:"parsed"`
	Failed bool   `json:"failed"`
	Calls  []Call `json:"calls"`
}

// An Output is a session.Output, as the page takes it.
type Output struct {
	Kind  string `json:"kind"`
	Text  string `json:"text"`
	HTML  string `json:"html,omitempty"`
	LaTeX string `json:"latex,omitempty"`
	// Entry is the entry of the program that made it.
	Entry   Range    `json:"entry,omitzero"`
	Problem *Problem `json:"problem,omitempty"`
}

// A Problem is an error or a warning with a place in the program.
type Problem struct {
	Message string `json:"message"`
	Help    string `json:"help"`
	At      Range  `json:"at"`
}

// A Range is a part of the program.
type Range struct {
	From Place `json:"from"`
	To   Place `json:"to"`
}

func rangeOf(r session.Range) Range {
	return Range{Place{r.Start.Line, r.Start.Column}, Place{r.End.Line, r.End.Column}}
}

// A Place counts from 1, and its column counts code points.
type Place struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

var kindNames = map[session.Kind]string{
	session.Result: "result", session.Print: "print", session.Display: "display",
	session.Warning: "warning", session.Error: "error", session.Progress: "progress",
}

func outputOf(out session.Output) Output {
	o := Output{Kind: kindNames[out.Kind], Text: out.Text, HTML: out.HTML, LaTeX: out.LaTeX, Entry: rangeOf(out.Entry)}
	if p := out.Problem; p != nil && p.Source == programName {
		o.Problem = &Problem{p.Message, p.Help, rangeOf(p.At)}
	}
	return o
}

// Play runs a program from nothing, as `adrepl run` would.
func (e *Evaluator) Play(ctx context.Context, p Program, emit func(Output)) Outcome {
	e.width = p.Width
	e.Files.forgetWritten()
	s := e.newSession()
	parsed, syntaxErr := syntax.Parse(ctx, syntax.NewSource(programName, []byte(p.Text)))
	outcome := Outcome{Parsed: syntaxErr == nil, Calls: []Call{}}
	if outcome.Parsed {
		e.session.Close()
		e.session, outcome.Calls = s, callsIn(parsed.Entries)
	} else {
		defer s.Close() // half-typed text leaves completion the names that it had
	}

	shown := limited{emit: emit}
	defer shown.finish()
	err := s.Eval(ctx, session.Input{Name: programName, Text: p.Text}, shown.add)
	if err == nil && outcome.Parsed && slices.ContainsFunc(parsed.Entries, isMain) {
		err = s.Eval(ctx, session.Input{Name: callName, Text: "main()"}, func(out session.Output) {
			out.Entry = session.Range{}
			shown.add(out)
		})
	}
	outcome.Failed = err != nil && !errors.Is(err, session.ErrQuit)
	return outcome
}

func isMain(entry syntax.Stmt) bool {
	f, ok := entry.(*syntax.Func)
	return ok && f.Name.Name == "main"
}

// limited passes on outputs up to the limits, and after them only errors and progress.
type limited struct {
	emit                  func(Output)
	count, bytes, dropped int
}

func (l *limited) add(out session.Output) {
	if out.Kind != session.Error && out.Kind != session.Progress {
		l.count++
		if l.bytes += len(out.Text) + len(out.HTML); l.count > maxOutputs || l.bytes > maxOutputBytes {
			l.dropped++
			return
		}
	}
	l.emit(outputOf(out))
}

func (l *limited) finish() {
	if l.dropped > 0 {
		text := fmt.Sprintf("note: the playground shows %d outputs, of %d MiB in all; outputs left out: %d", maxOutputs, maxOutputBytes>>20, l.dropped)
		l.emit(Output{Kind: kindNames[session.Warning], Text: text})
	}
}

// A View asks for one of the commands that show a call.
type View struct {
	Command string `json:"command"`
	Call    string `json:"call"`
	Width   int    `json:"width"`
}

// View shows a call among the definitions that the last program left. A command
// that shows code is given the function that is called.
func (e *Evaluator) View(ctx context.Context, v View) []Output {
	e.width = v.Width
	subject := strings.TrimSpace(v.Call)
	if takesFunction(v.Command) {
		subject = calleeOf(ctx, subject)
	}
	outputs := []Output{}
	shown := limited{emit: func(out Output) { outputs = append(outputs, out) }}
	// An error is among the outputs.
	_ = e.session.Eval(ctx, session.Input{Name: callName, Text: ":" + v.Command + " " + subject, Aside: true}, func(out session.Output) {
		if out.Kind != session.Progress && out.Kind != session.Print {
			out.Entry = session.Range{}
			shown.add(out)
		}
	})
	return outputs
}
