package cli

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/notebook"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/session"
)

// A cell is an input to run, from a notebook or not.
type cell struct {
	input   session.Input
	mayFail bool // it is tagged raises-exception
}

// isNotebook also knows a notebook that was piped in or renamed. No program starts as one does.
func isNotebook(input session.Input) bool {
	start := syntax.NewSource("", []byte(input.Text[:min(len(input.Text), 128)])).Text
	return hasNotebookName(input.Path) || strings.HasPrefix(strings.TrimSpace(start), "{") &&
		regexp.MustCompile(`^\s*\{\s*"(cells|metadata|nbformat)"\s*:`).MatchString(start)
}

// readNotebook gives the code cells. They are numbered among all cells, from 1.
func readNotebook(file session.Input) ([]cell, error) {
	book, err := notebook.Parse(file.Name, []byte(file.Text))
	if err != nil {
		return nil, err
	}
	var cells []cell
	hasMain := false
	for _, c := range book.Cells {
		if !slices.Contains(c.Tags, "skip-execution") {
			input := session.Input{Name: fmt.Sprintf("%s:cell %d", file.Name, c.Number), Text: c.Code, Path: file.Path}
			mayFail := slices.Contains(c.Tags, "raises-exception")
			cells = append(cells, cell{input, mayFail})
			hasMain = hasMain || !mayFail && definesMain(input.Text)
		}
	}
	if hasMain {
		cells = append(cells, cell{input: session.Input{Name: file.Name, Text: "main()", Path: file.Path}})
	}
	return cells, nil
}

func definesMain(text string) bool {
	if !strings.Contains(text, "main") {
		return false
	}
	input, err := syntax.Parse(context.Background(), syntax.NewSource("", []byte(text)))
	return err == nil && slices.ContainsFunc(input.Entries, func(entry syntax.Stmt) bool {
		f, ok := entry.(*syntax.Func)
		return ok && f.Name.Name == "main" && len(f.Params) == 0
	})
}
