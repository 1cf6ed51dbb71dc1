//go:build tools && linux && amd64

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The Windows build has its own memory, paths, sockets and calling convention.
func TestUnderWine(t *testing.T) {
	prefix := t.TempDir()
	env := append(os.Environ(), "WINEPREFIX="+prefix, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml=", "LC_ALL=C.UTF-8", "GOOS=windows", "CGO_ENABLED=0")
	// The output goes to a file, since Wine's own processes would keep a pipe open.
	run := func(ctx context.Context, name string, args ...string) (string, error) {
		log, err := os.CreateTemp(prefix, "log")
		if err != nil {
			return "", err
		}
		defer func() { _ = log.Close() }()
		command := exec.CommandContext(ctx, name, args...)
		command.Env, command.Stdout, command.Stderr = env, log, log
		err = command.Run()
		output, _ := os.ReadFile(log.Name())
		return string(output), err
	}
	t.Cleanup(func() {
		_, _ = run(context.Background(), "wineserver", "--kill")
		_, _ = run(context.Background(), "wineserver", "--wait")
	})
	standIn := filepath.Join(prefix, "drive_c", "windows", "system32", "bcryptprimitives.dll")
	for _, step := range [][]string{
		{"wine", "wineboot", "--init"},
		{"x86_64-w64-mingw32-gcc", "-shared", "-o", standIn, "testdata/wine/prng.c", "-ladvapi32"},
	} {
		if output, err := run(t.Context(), step[0], step[1:]...); err != nil {
			t.Fatalf("%s: %v\n%s", step, err, output)
		}
	}
	root, _ := run(t.Context(), "go", "env", "GOROOT")
	overlay := filepath.Join(prefix, "overlay.json")
	added := fmt.Appendf(nil, `{"Replace": {%q: "testdata/wine/delete.go"}}`, strings.TrimSpace(root)+"/src/internal/syscall/windows/wine.go")
	if err := os.WriteFile(overlay, added, 0o644); err != nil {
		t.Fatal(err)
	}
	for pkg, tests := range map[string]string{
		".":               "TestCases///^engine=jit$",
		"./kernel":        ".",
		"./internal/heap": ".",
		"./session":       "SaveRestores|FailedSave|Interrupt",
	} {
		// Wine 8 has no Unix sockets, and Jupyter does not use them on Windows.
		output, err := run(t.Context(), "go", "test", "-v", "-vet=off", "-exec=wine", "-overlay="+overlay, pkg, "-run="+tests, "-skip=IPC")
		if err != nil || !strings.Contains(output, "--- PASS") {
			progress := regexp.MustCompile(`(?m)^\s*(=== |--- PASS).*\n`)
			t.Errorf("%s: %v\n%s", pkg, err, progress.ReplaceAllString(output, ""))
		}
	}
}
