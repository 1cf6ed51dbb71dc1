// Package evaluator is what runs in the site's worker: a session, behind the
// requests of web/src/evaluator/protocol.ts. It knows nothing of JavaScript, so
// tests can compare it natively with the same code in a browser.
package evaluator

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/adrepl/adrepl/session"
)

// An Evaluator serves one playground or one notebook, a request at a time.
type Evaluator struct {
	Files Files

	session *session.Session
	width   int
}

// New returns an evaluator with no definitions and no files.
func New() *Evaluator {
	e := &Evaluator{}
	e.session = e.newSession()
	return e
}

func (e *Evaluator) newSession() *session.Session {
	return session.New(session.Options{
		Frontend: session.Notebook, ErrorColor: true,
		Width: func() int { return e.width }, Files: &e.Files,
	})
}

// Answer carries out a request. The parameters, each event on the way and the result are JSON.
func (e *Evaluator) Answer(ctx context.Context, method string, params []byte, emit func(event []byte)) ([]byte, error) {
	switch method {
	case "play":
		return answer(params, func(p Program) Outcome { return e.Play(ctx, p, encoding[Output](emit)) })
	case "view":
		return answer(params, func(v View) []Output { return e.View(ctx, v) })
	case "execute":
		return answer(params, func(c Cell) CellOutcome { return e.Execute(ctx, c, encoding[Message](emit)) })
	case "complete":
		return answer(params, e.Complete)
	case "help":
		return answer(params, e.Help)
	}
	return nil, fmt.Errorf("there is no request %q", method)
}

func answer[Params, Result any](encoded []byte, serve func(Params) Result) ([]byte, error) {
	var params Params
	if err := json.Unmarshal(encoded, &params); err != nil {
		return nil, err
	}
	return json.Marshal(serve(params))
}

func encoding[Event any](emit func([]byte)) func(Event) {
	return func(event Event) {
		encoded, _ := json.Marshal(event) // events hold only text and integers
		emit(encoded)
	}
}
