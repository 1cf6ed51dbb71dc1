//go:build unix

package repl

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/adrepl/adrepl/session"
)

// The test binary is also the REPL that the tests drive.
func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_REPL") == "" {
		os.Exit(m.Run())
	}
	if Run(context.Background(), Config{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, NewSession: session.New}) != nil {
		os.Exit(1)
	}
}

func replCommand(t *testing.T, env ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), self)
	command.Dir = t.TempDir()
	command.Env = append(os.Environ(), "BE_THE_REPL=1", "TERM=xterm", "NO_COLOR=", "ADREPL_HISTORY=")
	command.Env = append(command.Env, env...)
	return command
}

// A user sits at a pseudo-terminal.
type user struct {
	t       *testing.T
	command *exec.Cmd
	tty     *os.File
	size    size

	mu     sync.Mutex
	output strings.Builder
}

func sitDown(t *testing.T, env ...string) *user {
	t.Parallel()
	return start(t, env...)
}

func start(t *testing.T, env ...string) *user {
	u := &user{t: t, command: replCommand(t, env...), size: size{80, 50}}
	var err error
	if u.tty, err = pty.StartWithSize(u.command, &pty.Winsize{Cols: 80, Rows: 50}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = u.command.Wait() // the test's context has ended it
		_ = u.tty.Close()
	})
	go func() {
		for chunk := make([]byte, 4096); ; {
			n, err := u.tty.Read(chunk)
			if err != nil {
				return
			}
			u.mu.Lock()
			u.output.Write(chunk[:n])
			u.mu.Unlock()
		}
	}()
	u.sees("ad> ▮")
	return u
}

func (u *user) bytes() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.output.String()
}

func (u *user) screen() string { return emulate(u.bytes(), u.size) }

// waits allows far longer than anything takes: the deadline only ends a hang.
func (u *user) waits(what string, done func() bool) {
	u.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.t.Fatalf("waited for\n%s\nbut saw\n%s", what, u.screen())
		}
	}
}

func (u *user) sees(text string) {
	u.t.Helper()
	u.waits(text, func() bool { return strings.Contains(u.screen(), text) })
}

func (u *user) types(keys, thenSees string) {
	u.t.Helper()
	write(u.tty, keys)
	u.sees(thenSees)
}

func (u *user) leaves(keys string) {
	u.t.Helper()
	write(u.tty, keys)
	if err := u.command.Wait(); err != nil {
		u.t.Fatalf("%v\n%s", err, u.screen())
	}
}

func TestDefineDifferentiateAndSeeTheTape(t *testing.T) {
	u := sitDown(t)
	u.types("fn f(x: f32) -> f32 {\r", "..>     ▮")
	u.types("if x < 0.5 { let k = 2 * x; k * x } else { let k = 3 * x; k * x }\r", "k * x }\n..>     ▮")
	u.types("}\r", "..> }\nad> ▮")
	u.types("grad(f)(2.0)\r", "\n12.0\nad> ▮")
	u.types(":tape f\r", "after tape insertion")
	u.sees("push #1")
	u.types("f(nope)\r", "error")
	u.types("f(1.0)\r", "\n3.0\nad> ▮")
	if !strings.Contains(u.bytes(), newPalette(true).paint(style(session.Keyword), "fn")) {
		t.Error("fn was not coloured")
	}
	u.leaves("\x04")
}

func TestCompletionAndPaste(t *testing.T) {
	u := sitDown(t)
	u.types("let \\theta\t = 2.0\r", "ad> let θ = 2.0\nad> ▮")
	u.types("jac\t", "jac▮\njacfwd")
	u.types("\x03", "ad> jac^C\nad> ▮")
	u.types(pasted("θ"+strings.Repeat(" + 1.0", 1000)+"\n"), "1.0▮")
	u.types("\r", "\n1002.0\nad> ▮")
	u.leaves(":quit\r")
}

func TestInterruptKeepsTheWorkspace(t *testing.T) {
	u := sitDown(t)
	u.types("let x = 7\r", "7\nad> ▮")
	u.types("print(6 * x); loop { }\r", "\n42\n")
	u.types("\x03", "interrupted\nad> ▮")
	u.types("x + 1\r", "\n8\nad> ▮")
}

func TestHistoryOutlivesTheProcess(t *testing.T) {
	history := "ADREPL_HISTORY=" + filepath.Join(t.TempDir(), "history")
	first := sitDown(t, history)
	first.types("(1,\x1b\r2)\r", "\n(1, 2)\nad> ▮")
	first.leaves("\x04")
	second := start(t, history)
	second.types(upKey, "ad> (1,\n..>     2)▮")
}

func TestSuspendWithoutAShellComesBack(t *testing.T) {
	u := sitDown(t)
	u.types("1 + \x1a", "^Z\nad> 1 + ▮")
	u.types("2\r", "\n3\nad> ▮")
}

func TestResizeRedraws(t *testing.T) {
	u := sitDown(t)
	u.types(strings.Repeat("1", 30), "1▮")
	if err := pty.Setsize(u.tty, &pty.Winsize{Cols: 20, Rows: 50}); err != nil {
		t.Fatal(err)
	}
	u.waits("the cursor in column 14", func() bool { return strings.HasSuffix(u.bytes(), "\r\x1b[14C") })
}

func TestEditorGetsTheKeys(t *testing.T) {
	u := sitDown(t, `EDITOR=sh -c 'echo ready; read line; echo "$line" > "$0"'`)
	u.types("fn f() -> i64 { 1 }\r", "}\nad> ▮")
	u.types(":edit f\r", "ready\n")
	u.types("fn f() -> i64 { 2 }\r", "ad> ▮")
	u.types("f()\r", "\n2\nad> ▮")
}

func TestTourWaitsForKeys(t *testing.T) {
	u := sitDown(t)
	u.types(":tour\r", "1 of ")
	u.types("\r", "2 of ")
	u.types("q", "stop.\nad> ▮")
}

func TestStepRedrawsInPlace(t *testing.T) {
	u := sitDown(t)
	u.types("fn f(x: f64) -> f64 { x * sin(x) }\r:step f(2.0)\r", "f(2.0)\nstep 1 of")
	u.types(right+right, "f(2.0)\nstep 3 of")
	u.types(left, "f(2.0)\nstep 2 of")
	u.types("\x03", "ad> ▮")
}

func TestNoColor(t *testing.T) {
	u := sitDown(t, "NO_COLOR=1")
	u.types("let x = nope\r", "error")
	u.sees("ad> ▮")
	if strings.Contains(u.bytes(), "0m") {
		t.Errorf("there is colour in %q", u.bytes())
	}
}

func TestDumbTerminal(t *testing.T) {
	u := sitDown(t, "TERM=dumb")
	u.types("1 +\r", "..> ▮")
	u.types("\x03", "^C\nad> ▮")
	u.types("(1 +\r", "..> ▮")
	u.types("2)\r", "\n3\nad> ▮")
	u.leaves("\x04")
	if strings.Contains(u.bytes(), "\x1b") {
		t.Errorf("there are escapes in %q", u.bytes())
	}
}

func TestPipeEditsWithTheChosenEditor(t *testing.T) {
	command := replCommand(t, `EDITOR=sh -c 'cat; echo "fn f() -> i64 { 42 }" > "$0"'`)
	command.Stdin = strings.NewReader(":edit f\nf()\n")
	if out, err := command.CombinedOutput(); err != nil || string(out) != "42\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestPipeGoesOnAfterAnError(t *testing.T) {
	for input, want := range map[string]struct {
		output string
		status int
	}{
		"let x = 2.0\r\n\tx * x\r\n:quit\r\n1": {"4.0\n", 0},
		"let x = 2.0\nnope\nf(]\nx":            {"2.0\n", 1},
	} {
		command := replCommand(t)
		command.Stdin = strings.NewReader(input)
		if output, err := command.Output(); string(output) != want.output || command.ProcessState.ExitCode() != want.status {
			t.Errorf("%q: got %q, %v", input, output, err)
		}
	}
}
