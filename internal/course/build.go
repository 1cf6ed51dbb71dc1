package course

import (
	"context"
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/session"
)

// Build runs the solved lesson, and gives two .ipynb files. The handout has the
// outputs of the teaching, and todo() in its exercises. The solution has the
// outputs of the exercises, and so repeats none of the handout's. It keeps the
// lines that mark each solution, so that nbgrader can take it for a source.
func (l *Lesson) Build(ctx context.Context) (handout, solution []byte, err error) {
	r := newRunner()
	defer r.Close()
	var unsolved, solved []notebookCell
	for _, c := range l.cells {
		student, teacher := newCell(c, c.unsolved()), newCell(c, c.text)
		if c.role != prose {
			outcome, err := r.run(ctx, c.text)
			switch {
			case err != nil && c.role != failing:
				return nil, nil, fmt.Errorf("line %d: %w", c.line, err)
			case err == nil && c.role == failing:
				return nil, nil, fmt.Errorf("line %d: the cell is tagged raises-exception, but raises none", c.line)
			case c.role == exercise || c.role == check || c.role == sequel:
				teacher.execution = outcome
			default:
				student.execution = outcome
			}
		}
		unsolved, solved = append(unsolved, student), append(solved, teacher)
	}
	if handout, err = encode(unsolved); err != nil {
		return nil, nil, err
	}
	solution, err = encode(solved)
	return handout, solution, err
}

// A runner records cells as Jupyter would from our kernel, less their progress, which depends on the clock.
type runner struct {
	*session.Session
	count int
}

func newRunner() *runner {
	return &runner{Session: session.New(session.Options{Frontend: session.Notebook})}
}

func (r *runner) run(ctx context.Context, code string) (*execution, error) {
	r.count++
	e := &execution{Count: new(r.count), Outputs: []output{}}
	var traceback []string
	var message string
	err := r.Eval(ctx, session.Input{Name: fmt.Sprintf("In[%d]", r.count), Text: code}, func(out session.Output) {
		switch out.Kind {
		case session.Print:
			e.write("stdout", out.String())
		case session.Warning:
			e.write("stderr", out.String())
		case session.Result:
			e.Outputs = append(e.Outputs, output{Type: "execute_result", Data: bundleOf(out), Count: r.count, Metadata: &struct{}{}})
		case session.Display:
			e.Outputs = append(e.Outputs, output{Type: "display_data", Data: bundleOf(out), Metadata: &struct{}{}})
		case session.Error:
			traceback, message = append(traceback, strings.Split(out.String(), "\n")...), out.Text
		}
	})
	if err != nil {
		e.Outputs = append(e.Outputs, output{Type: "error", ErrorName: "Error", ErrorValue: err.Error(), Traceback: traceback})
		return e, fmt.Errorf("%w\n%s", err, message)
	}
	return e, nil
}

func (e *execution) write(stream, line string) {
	if n := len(e.Outputs); n == 0 || e.Outputs[n-1].Stream != stream {
		e.Outputs = append(e.Outputs, output{Type: "stream", Stream: stream})
	}
	last := &e.Outputs[len(e.Outputs)-1]
	last.Text = append(last.Text, lines(line+"\n")...)
}

func bundleOf(out session.Output) map[string][]string {
	data := map[string][]string{"text/plain": lines(out.String())}
	switch {
	case out.LaTeX != "":
		data["text/latex"] = lines(out.LaTeX)
	case out.HTML != "":
		data["text/html"] = lines(out.HTML)
	case out.SVG != "":
		data["image/svg+xml"] = lines(out.SVG)
	}
	return data
}
