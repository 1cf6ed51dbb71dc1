package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/session"
)

// maxNotebookBytes is above the limit on an input, because a notebook holds its outputs too.
const maxNotebookBytes = 128 << 20

// A cell is an input to run, from a notebook or not.
type cell struct {
	input   session.Input
	mayFail bool // it is tagged raises-exception
}

type notebook struct {
	Format int `json:"nbformat"`
	Cells  []struct {
		Type     string `json:"cell_type"`
		Source   cellText
		Metadata struct{ Tags []string }
	}
}

// cellText is written as one string or as a list of lines.
type cellText string

func (t *cellText) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = cellText(strings.Join(lines, ""))
	return nil
}

// isNotebook also knows a notebook that was piped in or renamed. No program starts as one does.
func isNotebook(input session.Input) bool {
	start := syntax.NewSource("", []byte(input.Text[:min(len(input.Text), 128)])).Text
	return hasNotebookName(input.Path) || strings.HasPrefix(strings.TrimSpace(start), "{") &&
		regexp.MustCompile(`^\s*\{\s*"(cells|metadata|nbformat)"\s*:`).MatchString(start)
}

// readNotebook gives the code cells. They are numbered among all cells, from 1.
func readNotebook(file session.Input) ([]cell, error) {
	if len(file.Text) > maxNotebookBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB; clear its outputs and save it again", file.Name, maxNotebookBytes>>20)
	}
	var book notebook
	if err := json.Unmarshal([]byte(syntax.NewSource(file.Name, []byte(file.Text)).Text), &book); err != nil {
		return nil, fmt.Errorf("%s is not a Jupyter notebook: %w", file.Name, err)
	}
	if book.Format != 4 {
		return nil, fmt.Errorf("%s is not a notebook of format 4; open it in Jupyter and save it again", file.Name)
	}
	var cells []cell
	hasMain := false
	for i, c := range book.Cells {
		if c.Type == "code" && !slices.Contains(c.Metadata.Tags, "skip-execution") {
			input := session.Input{Name: fmt.Sprintf("%s:cell %d", file.Name, i+1), Text: string(c.Source), Path: file.Path}
			mayFail := slices.Contains(c.Metadata.Tags, "raises-exception")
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
