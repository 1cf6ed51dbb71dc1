//go:build tools && linux

package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// Wazero has a second back end for arm64, and Go fuses multiply-adds there.
func TestOnArm64(t *testing.T) {
	for _, run := range []struct{ pkg, tests, flags string }{
		{"./internal/maths", "Bits|Edges|Kernel", ""},
		{"./internal/jit", "Agree|Error|Recurs|Endless|Globals|AnAnd", "-programs=30"},
		{".", "TestCases/(scalar|tape)//^engine=(interp|jit)$", ""}, // all would take minutes under qemu
	} {
		args := append([]string{"test", "-v", "-exec=qemu-aarch64", run.pkg, "-run=" + run.tests}, strings.Fields(run.flags)...)
		command := exec.CommandContext(t.Context(), "go", args...)
		command.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
		if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS") {
			progress := regexp.MustCompile(`(?m)^\s*(=== |--- PASS).*\n`)
			t.Errorf("%s: %v\n%s", run.pkg, err, progress.ReplaceAll(output, nil))
		}
	}
}
