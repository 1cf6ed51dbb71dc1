// Package notebook reads the cells of a Jupyter notebook.
package notebook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/internal/charset"
)

// MaxBytes is above the limit on an input, because a notebook holds its outputs too.
const MaxBytes = 128 << 20

// A Notebook is the code of a notebook, and its title.
type Notebook struct {
	Title string // its first heading
	Cells []Cell
}

// A Cell is a cell of code.
type Cell struct {
	Number int // among all the cells, from 1
	ID     string
	Code   string
	Tags   []string
	Run    int // its execution count, or 0
}

type file struct {
	Format int `json:"nbformat"`
	Cells  []struct {
		Type     string `json:"cell_type"`
		ID       string
		Source   text
		Run      int `json:"execution_count"`
		Metadata struct {
			Tags     []string
			Nbgrader struct {
				ID string `json:"grade_id"` // it outlasts a conversion that makes new ids
			}
		}
	}
}

// A text is written as one string or as a list of lines.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = text(strings.Join(lines, ""))
	return nil
}

// Parse reads the notebook that is called name.
func Parse(name string, data []byte) (*Notebook, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB; clear its outputs and save it again", name, MaxBytes>>20)
	}
	var f file
	if err := json.Unmarshal([]byte(charset.Decode(data)), &f); err != nil {
		return nil, fmt.Errorf("%s is not a Jupyter notebook: %w", name, err)
	}
	if f.Format != 4 {
		return nil, fmt.Errorf("%s is not a notebook of format 4; open it in Jupyter and save it again", name)
	}
	book := &Notebook{}
	for i, c := range f.Cells {
		line, _, _ := strings.Cut(string(c.Source), "\n")
		if c.Type == "code" {
			book.Cells = append(book.Cells, Cell{i + 1, cmp.Or(c.Metadata.Nbgrader.ID, c.ID), string(c.Source), c.Metadata.Tags, c.Run})
		} else if heading, ok := strings.CutPrefix(line, "# "); ok && book.Title == "" {
			book.Title = strings.TrimSpace(heading)
		}
	}
	return book, nil
}
