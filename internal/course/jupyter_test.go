//go:build tools

package course

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/adrepl/adrepl/internal/jupytertest"
)

// A classroom is a fresh adrepl, on PATH and known to Jupyter, that has handed out the course.
type classroom struct{ *jupytertest.Jupyter }

func (c classroom) run(t *testing.T, name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := c.Command(ctx, name, args...)
	cmd.Env = append(cmd.Env, "PATH="+c.Folder+string(os.PathListSeparator)+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (c classroom) expect(t *testing.T, want, name string, args ...string) string {
	t.Helper()
	out, err := c.run(t, name, args...)
	if err != nil || !strings.Contains(out, want) {
		t.Fatalf("%s %s: %v; want %q in\n%s", name, args, err, want, out)
	}
	return out
}

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	must(t, err)
	return path
}

func TestClassroom(t *testing.T) {
	jupyter, err := jupytertest.Install(t.Context(), t.TempDir())
	must(t, err)
	c := classroom{jupyter}
	c.expect(t, "Wrote", c.Program, "notebooks", "course")
	launcher, err := exec.LookPath("jupyter")
	must(t, err)
	python, err := exec.LookPath(filepath.Join(filepath.Dir(launcher), "python3"))
	if err != nil {
		python = "python3"
	}

	t.Run("every notebook", func(t *testing.T) {
		t.Parallel()
		want := fmt.Sprintf("executed %d notebooks", 2*len(glob(t, "source/*.md")))
		c.expect(t, want, python, absolute(t, "testdata/execute.py"), "course")
	})
	t.Run("hub", func(t *testing.T) {
		t.Parallel()
		out := c.expect(t, "MiB of its own", python, absolute(t, "testdata/hub.py"), absolute(t, "../../classroom/jupyterhub_config.py"))
		t.Log(regexp.MustCompile(".*MiB of its own").FindString(out))
	})
	t.Run("load", func(t *testing.T) {
		t.Parallel()
		c.expect(t, "3 kernels answered", python, absolute(t, "../../classroom/load.py"), "--kernels=3", "course/solutions/04-branches-and-the-tape.ipynb")
	})
	t.Run("grading", func(t *testing.T) {
		t.Parallel()
		c.testGrading(t, python)
	})
	t.Run("nbgrader and jupytext", func(t *testing.T) {
		t.Parallel()
		c.expect(t, "nbgrader gave 3, 2 and 0", python, absolute(t, "testdata/neighbours.py"), "course", absolute(t, "../../classroom/nbgrader_config.py"))
	})
}

func (c classroom) testGrading(t *testing.T, python string) {
	const lesson = "04-branches-and-the-tape.ipynb"
	handout, err := os.ReadFile(filepath.Join(folder, lesson))
	must(t, err)
	solution, err := os.ReadFile(filepath.Join(folder, "solutions", lesson))
	must(t, err)
	must(t, os.Mkdir(filepath.Join(c.Folder, "submissions"), 0o755))
	for name, text := range map[string]string{
		"blank":    string(handout),
		"broken":   string(solution[:1000]),
		"quits":    strings.Replace(string(handout), `"grad(f)(2.0)"`, `":quit"`, 1),
		"right":    string(solution),
		"slip":     strings.Replace(string(solution), "u_bar += c * p_bar", "u_bar = c * p_bar", 1),
		"unchecks": strings.ReplaceAll(string(handout), `"editable": false`, `"tags": ["skip-execution"]`),
	} {
		must(t, os.WriteFile(filepath.Join(c.Folder, "submissions", name+".ipynb"), []byte(text), 0o644))
	}

	manual, err := os.ReadFile("../../docs/teaching.md")
	must(t, err)
	_, loop, _ := strings.Cut(string(manual), "```sh\nfor ")
	loop, _, _ = strings.Cut("for "+loop, "```")
	c.expect(t, `fail submissions/blank.ipynb
fail submissions/broken.ipynb
pass submissions/quits.ipynb
pass submissions/right.ipynb
fail submissions/slip.ipynb
pass submissions/unchecks.ipynb
`, "sh", "-c", loop)

	table := c.expect(t, "submission,exercise 1,exercise 2,exercise 3,passed,reasons", python, absolute(t, "../../classroom/grade.py"), "course/"+lesson, "submissions")
	for _, row := range []string{
		"blank.ipynb,fail,fail,fail,0,", "broken.ipynb,unreadable,unreadable,unreadable,0,", "quits.ipynb,fail,fail,fail,0,",
		"right.ipynb,pass,pass,pass,3,\n", "slip.ipynb,pass,fail,pass,2,\"exercise 2: ", "unchecks.ipynb,fail,fail,fail,0,",
	} {
		if !strings.Contains(table, "\nsubmissions/"+row) {
			t.Errorf("no row %s in\n%s", row, table)
		}
	}
}
