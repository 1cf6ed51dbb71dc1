package site

import (
	"os"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang"
	"github.com/adrepl/adrepl/session"
)

// An example is a program of the playground's menu, and the view that shows it best.
type example struct {
	file    string
	Title   string `json:"title"`
	View    string `json:"view"`
	Program string `json:"program"`
}

var examples = []example{
	{file: "first.ad", Title: "A first gradient", View: "explain"},
	{file: "branch.ad", Title: "A branch", View: "tape"},
	{file: "loop.ad", Title: "A loop", View: "trace"},
	{file: "rule.ad", Title: "A rule of your own", View: "math"},
	{file: "checkpoint.ad", Title: "A checkpoint", View: "cost"},
	{file: "fit.ad", Title: "A fit, with a plot", View: "explain"},
}

// A tab shows a command.
type tab struct{ Command, Caption string }

var tabs = []tab{
	{"explain", "Your own lines, with their values, their adjoints and what they save."},
	{"tape", "The code of the derivative, before and after it is given a tape."},
	{"stages", "Each pass of the compiler, from your function to the final code."},
	{"trace", "The run, step by step: forward, and then in reverse."},
	{"graph", "What depends on what, and how strongly."},
	{"math", "The derivative as a formula."},
	{"cost", "The operations and the tape that each mode takes."},
}

// words are those that the editor colours.
type words struct {
	Keywords []string `json:"keywords"`
	// Contextual words are keywords only before a name.
	Contextual []string `json:"contextual"`
	Types      []string `json:"types"`
	Builtins   []string `json:"builtins"`
}

// colouredWords asks a session, so that the editor keeps no list of its own.
func colouredWords() words {
	s := session.New(session.Options{})
	defer s.Close()
	w := words{Contextual: syntax.ContextualKeywords(), Builtins: lang.Builtins()}
	var candidates []session.Candidate
	for letter := 'a'; letter <= 'z'; letter++ {
		candidates = append(candidates, s.Complete(string(letter), 1).Candidates...)
	}
	for _, candidate := range candidates {
		switch tokens := session.Highlight(candidate.Text); {
		case len(tokens) != 1:
		case tokens[0].Class == session.Keyword:
			w.Keywords = append(w.Keywords, candidate.Text)
		case tokens[0].Class == session.TypeName:
			w.Types = append(w.Types, candidate.Text)
		}
	}
	return w
}

func (b *builder) readExamples() ([]example, error) {
	read := slices.Clone(examples)
	for i, e := range read {
		text, err := os.ReadFile(b.source("web/examples/" + e.file))
		if err != nil {
			return nil, err
		}
		read[i].Program = string(text)
	}
	return read, nil
}

func (b *builder) playground() error {
	type siteData struct {
		Examples []example `json:"examples"`
		Words    words     `json:"words"`
	}
	read, err := b.readExamples()
	if err != nil {
		return err
	}
	return page(b, "index.html", "playground.html", struct {
		frame
		Tabs []tab
		Site siteData
	}{b.frame("playground", "adrepl: a playground for automatic differentiation", "index.html"), tabs, siteData{read, colouredWords()}})
}
