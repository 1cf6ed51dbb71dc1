package evaluator

import (
	"unicode/utf16"

	"github.com/adrepl/adrepl/internal/cells"
)

// A Cursor is a place in a text, given by the two sides so that nobody need convert offsets.
type Cursor struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

// A Completion offers candidates for the word that ends at the cursor.
type Completion struct {
	// Replaces is the length of that word, as JavaScript counts.
	Replaces   int         `json:"replaces"`
	Candidates []Candidate `json:"candidates"`
}

// A Candidate is a session.Candidate.
type Candidate struct {
	Text   string `json:"text"`
	Kind   string `json:"kind"`
	Detail string `json:"detail"`
}

// Complete is that of a session.
func (e *Evaluator) Complete(at Cursor) Completion {
	found := e.session.Complete(at.Before+at.After, len(at.Before))
	completion := Completion{len(utf16.Encode([]rune(at.Before[found.Start:]))), []Candidate{}}
	for _, c := range found.Candidates {
		completion.Candidates = append(completion.Candidates, Candidate{c.Text, c.Kind, c.Detail})
	}
	return completion
}

// A Help describes a name, for the playground and for Jupyter.
type Help struct {
	Text   string       `json:"text"`
	Bundle cells.Bundle `json:"bundle"`
}

// helpWidth suits a tooltip.
const helpWidth = 64

// Help describes the name at the cursor or the call around it, or is nil.
func (e *Evaluator) Help(at Cursor) *Help {
	defer func(width int) { e.width = width }(e.width)
	e.width = helpWidth
	help, found := e.session.Inspect(at.Before+at.After, len(at.Before))
	if !found {
		return nil
	}
	return &Help{help.Text, cells.BundleOf(help)}
}
