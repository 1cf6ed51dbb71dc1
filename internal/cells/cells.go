package cells

import (
	"context"
	"errors"
	"strings"

	"github.com/adrepl/adrepl/session"
)

// A Bundle has the forms of one output, by MIME type.
type Bundle map[string]string

// A Failure is the error that ends a cell.
type Failure struct {
	Name      string   `json:"ename"`
	Value     string   `json:"evalue"`
	Traceback []string `json:"traceback"` // all that JupyterLab shows
}

type stream struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// DisplayData is one output.
type DisplayData struct {
	Data      Bundle    `json:"data"`
	Metadata  struct{}  `json:"metadata"`
	Transient transient `json:"transient,omitzero"`
}

type transient struct {
	DisplayID string `json:"display_id"`
}

type executeResult struct {
	DisplayData
	Count int `json:"execution_count"`
}

type clearOutput struct {
	Wait bool `json:"wait"`
}

// An Evaluator is a session, or a test's stand-in for one.
type Evaluator interface {
	Eval(context.Context, session.Input, func(session.Output)) error
}

// Evaluate runs an input, and shows each output but the error, which Jupyter wants once and last.
func Evaluate(ctx context.Context, s Evaluator, input session.Input, show func(session.Output)) (result session.Output, fault *Failure, quit bool) {
	var traceback []string
	err := s.Eval(ctx, input, func(out session.Output) {
		if out.Kind == session.Error {
			traceback = append(traceback, strings.Split(out.String(), "\n")...)
			return
		}
		if out.Kind == session.Result {
			result = out
		}
		show(out)
	})
	if err == nil || errors.Is(err, session.ErrQuit) {
		return result, nil, err != nil
	}
	fault = &Failure{"Error", err.Error(), traceback}
	if errors.Is(err, context.Canceled) {
		fault.Name, fault.Value = "Interrupted", "interrupted"
	}
	if traceback == nil {
		fault.Traceback = []string{fault.Value}
	}
	return result, fault, false
}

// BundleOf has the text of an output and its best rich form. Jupyter would show only one, and store them all.
func BundleOf(out session.Output) Bundle {
	b := Bundle{"text/plain": out.String()}
	switch {
	case out.LaTeX != "":
		b["text/latex"] = out.LaTeX
	case out.HTML != "":
		b["text/html"] = out.HTML
	case out.SVG != "":
		b["image/svg+xml"] = out.SVG
	}
	return b
}
