package main

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/scripts")

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // nearly all that a compilation makes is garbage at once
	testscript.Main(m, map[string]func(){"adrepl": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/scripts",
		UpdateScripts: *update,
		Setup:         func(env *testscript.Env) error { env.Setenv("ADREPL_VERIFY", "1"); return nil },
		Condition:     condition,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"status": status, "windows": windowsText},
	})
}

// condition knows [race], which holds under the race detector.
func condition(name string) (bool, error) {
	info, _ := debug.ReadBuildInfo()
	if name != "race" || info == nil {
		return false, fmt.Errorf("cannot tell whether [%s] holds", name)
	}
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}), nil
}

// status N PROGRAM ARGS... is exec, for a program that must exit with status N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := err.(*exec.ExitError); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// windows FILE rewrites a file as Notepad's "Unicode": UTF-16 with a mark, and CRLF.
func windowsText(ts *testscript.TestScript, _ bool, args []string) {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n"))) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o666))
}

// startEndless starts a run that never ends by itself, and reads its first line.
func startEndless(t *testing.T, code string) (command *exec.Cmd, closeOutput func() error, stderr *strings.Builder) {
	command, stderr = exec.CommandContext(t.Context(), "adrepl", "-e", code), &strings.Builder{}
	command.Stderr = stderr
	stdout, err := command.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	if line, err := bufio.NewReader(stdout).ReadString('\n'); line != "1\n" {
		t.Fatalf("the first line is %q, %v: %s", line, err, stderr)
	}
	return command, stdout.Close, stderr
}

func TestClosedPipeEndsARun(t *testing.T) {
	command, closeOutput, stderr := startEndless(t, "loop { print(1); }")
	if err := closeOutput(); err != nil {
		t.Fatal(err)
	}
	if err := command.Wait(); err == nil || runtime.GOOS != "windows" && stderr.Len() > 0 {
		t.Errorf("want a quiet failure, got %v: %s", err, stderr)
	}
}

func TestCtrlCEndsARun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send Ctrl-C to one process")
	}
	command, _, stderr := startEndless(t, "let a = 2\n{ print(1); loop {} }")
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	err := command.Wait()
	if command.ProcessState.ExitCode() != 130 || !strings.HasPrefix(stderr.String(), "-e:2:1: error: interrupted\n") {
		t.Errorf("got %v: %s", err, stderr)
	}
}

func TestInstalledProgramNeedsNoCheckout(t *testing.T) {
	bin := t.TempDir()
	install := exec.CommandContext(t.Context(), "go", "install", ".")
	install.Env = append(os.Environ(), "GOBIN="+bin)
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	command := exec.CommandContext(t.Context(), filepath.Join(bin, "adrepl"), "-e", "grad(|x| x * sin(x) + exp(x))(0.0)")
	command.Dir, command.Env = t.TempDir(), []string{}
	if output, err := command.CombinedOutput(); err != nil || string(output) != "1.0\n" {
		t.Errorf("got %q, %v", output, err)
	}
}
