package evaluator

import (
	"context"
	"fmt"

	"github.com/adrepl/adrepl/internal/cells"
	"github.com/adrepl/adrepl/session"
)

// A Cell is a notebook's.
type Cell struct {
	Code string `json:"code"`
	// Count is the cell's execution count, or 0 if it is to leave no trace in the history.
	Count int `json:"count"`
}

// A Message is one of Jupyter's, with an output of a cell.
type Message struct {
	Type    string `json:"type"`
	Content any    `json:"content"`
}

// A CellOutcome is how a cell ended.
type CellOutcome struct {
	Failure *cells.Failure `json:"failure,omitempty"`
}

// Execute runs a cell after those before it.
func (e *Evaluator) Execute(ctx context.Context, cell Cell, emit func(Message)) CellOutcome {
	e.Files.forgetWritten() // the page has saved them, and put them back
	input := session.Input{Text: cell.Code, Aside: cell.Count == 0}
	if !input.Aside {
		input.Name = fmt.Sprintf("In[%d]", cell.Count)
	}
	out := cells.NewOutput(func(kind string, content any) { emit(Message{kind, content}) }, cell.Count)
	defer out.Finish()
	_, failure, _ := cells.Evaluate(ctx, e.session, input, out.Add)
	return CellOutcome{failure}
}
