//go:build tools

package course

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A slip is a solution with one piece changed, and what the grader must say of it.
type slip struct{ old, new, verdict string }

const usesGrad = `    return {**function, "instrs": [{"op": "grad", "args": [], "results": []}]}` + "\n"

var slips = map[string][]slip{
	"forward": {
		{`b.op("add", b.op("mul", dx, y), b.op("mul", x, self.tangent(y)))`, `b.op("mul", dx, self.tangent(y))`, `"a product"`},
		{`b.op("neg", b.op("sin", x))`, `b.op("sin", x)`, `"each function"`},
		{`last = 1 if instr["op"] == "loop" else 0`, `last = 0`, "= loop`: its body yields"},
		{`instr["args"] + self.tangents_of(instr["args"])`, `instr["args"] + [f64(0.0) for _ in self.tangents_of(instr["args"])]`, `"a sum in a loop"`},
	},
	"reverse": {
		{`self.op("add", self.adjoints[x], amount) if x in self.adjoints else amount`, `amount`, `"one value, used twice"`},
		{`in reversed(function["instrs"])`, `in function["instrs"]`, "but value_and_grad(f)"},
		{`if instr["results"][0]["name"] in sweep.adjoints:`, `if instr["results"][0]["type"] == "f64":`, "NaN"},
		{"    sweep = Sweep()\n", usesGrad, "has the instruction grad"},
	},
	"tape": {
		{`reversed(self.popped.values())`, `self.popped.values()`, `"values inside an arm"`},
		{`return self.popped[x]["name"]`, `return x`, "is out of scope"},
		{`inner.adjoints.update(zip(free, names(params[len(places) :])))`, `pass`, `"a sum in a loop"`},
		{`["blocks"] = arms`, `["blocks"] = arms[::-1]`, `"a branch"`},
	},
}

func TestAssignments(t *testing.T) {
	folder, tools := absolute(t, "../../classroom/assignments"), t.TempDir()
	for name, path := range map[string]string{"adrepl": "../..", "starter": folder + "/forward-go", "solution": folder + "/solutions/forward-go"} {
		if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", filepath.Join(tools, name), path).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	t.Setenv("PATH", tools+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	grade := func(t *testing.T, passes bool, words string, args ...string) {
		t.Helper()
		output, err := exec.CommandContext(t.Context(), "python3", append([]string{folder + "/grade.py"}, args...)...).CombinedOutput()
		if (err == nil) != passes || !strings.Contains(string(output), words) {
			t.Errorf("want passing to be %v, with %q; got %v\n%s", passes, words, err, output)
		}
	}

	t.Run("Go", func(t *testing.T) {
		grade(t, true, "passed", "forward", "solution")
		grade(t, false, `The smallest program that fails is "one value, used twice"`, "forward", "starter")
	})
	for assignment, wrong := range slips {
		t.Run(assignment, func(t *testing.T) {
			path := filepath.Join(folder, "solutions", assignment+".py")
			solution, err := os.ReadFile(path)
			must(t, err)
			if lines := strings.Count(string(solution), "\n"); lines > 200 {
				t.Errorf("the solution has %d lines", lines)
			}
			grade(t, true, "passed", assignment, "python3", "-S", path)
			grade(t, false, "pass  a sum", "--fail-fast", assignment, "python3", "-S", filepath.Join(folder, assignment+".py"))
			for _, s := range wrong {
				if strings.Count(string(solution), s.old) != 1 {
					t.Fatalf("the solution does not have %s once", s.old)
				}
				answer := filepath.Join(t.TempDir(), "answer.py")
				must(t, os.WriteFile(answer, []byte(strings.Replace(string(solution), s.old, s.new, 1)), 0o644))
				grade(t, false, s.verdict, "--fail-fast", assignment, "python3", "-S", answer)
			}
		})
	}
}
