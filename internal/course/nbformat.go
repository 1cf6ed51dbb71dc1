package course

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// These types are the part of nbformat 4.5 that the course uses.

type notebook struct {
	Cells    []notebookCell  `json:"cells"`
	Metadata json.RawMessage `json:"metadata"`
	Major    int             `json:"nbformat"`
	Minor    int             `json:"nbformat_minor"`
}

const notebookMetadata = `{
	"kernelspec": {"display_name": "adrepl", "language": "adrepl", "name": "adrepl"},
	"language_info": {"codemirror_mode": "rust", "file_extension": ".ad", "mimetype": "text/x-rustsrc", "name": "adrepl", "pygments_lexer": "rust"}
}`

type notebookCell struct {
	Type       string       `json:"cell_type"`
	ID         string       `json:"id"`
	Metadata   cellMetadata `json:"metadata"`
	Source     []string     `json:"source"`
	*execution              // nil for Markdown
}

type cellMetadata struct {
	Deletable *bool         `json:"deletable,omitempty"`
	Editable  *bool         `json:"editable,omitempty"`
	Nbgrader  *nbgraderCell `json:"nbgrader,omitempty"`
	Tags      []string      `json:"tags,omitempty"`
}

// nbgraderCell is version 3 of nbgrader's metadata.
type nbgraderCell struct {
	Grade    bool   `json:"grade"`
	ID       string `json:"grade_id"`
	Locked   bool   `json:"locked"`
	Points   int    `json:"points,omitzero"`
	Version  int    `json:"schema_version"`
	Solution bool   `json:"solution"`
	Task     bool   `json:"task"`
}

type execution struct {
	Count   *int     `json:"execution_count"`
	Outputs []output `json:"outputs"`
}

type output struct {
	Type       string              `json:"output_type"`
	Count      int                 `json:"execution_count,omitzero"`
	Data       map[string][]string `json:"data,omitzero"`
	Metadata   *struct{}           `json:"metadata,omitzero"`
	Stream     string              `json:"name,omitzero"`
	Text       []string            `json:"text,omitzero"`
	ErrorName  string              `json:"ename,omitzero"`
	ErrorValue string              `json:"evalue,omitzero"`
	Traceback  []string            `json:"traceback,omitzero"`
}

// newCell is a cell that has not been run.
func newCell(c cell, text string) notebookCell {
	n := notebookCell{Type: "code", ID: c.id, Source: lines(text), execution: &execution{Outputs: []output{}}}
	switch c.role {
	case prose:
		n.Type, n.execution = "markdown", nil
	case failing:
		n.Metadata.Tags = []string{"raises-exception"}
	case exercise:
		n.Metadata.Deletable = new(false)
		n.Metadata.Nbgrader = &nbgraderCell{ID: c.id, Version: 3, Solution: true}
	case check:
		n.Metadata.Deletable, n.Metadata.Editable = new(false), new(false)
		n.Metadata.Nbgrader = &nbgraderCell{ID: c.id, Version: 3, Grade: true, Locked: true, Points: 1}
	}
	return n
}

func lines(text string) []string { return slices.AppendSeq([]string{}, strings.Lines(text)) }

func encode(cells []notebookCell) ([]byte, error) {
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(notebook{cells, json.RawMessage(notebookMetadata), 4, 5})
	return file.Bytes(), err
}
