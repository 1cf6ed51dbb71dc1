// Package site builds the static site from a clone of the repository.
package site

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Options say what a site leaves out.
type Options struct {
	NoCourse, NoSolutions bool
	// Log is told of each step as it starts.
	Log func(step string)
}

// A builder makes one site.
type builder struct {
	Options
	ctx     context.Context
	root    string // of the repository
	out     string // where the site is put together
	scratch string // for what is not part of it

	evaluatorBytes int
	version        string // changes with the evaluator
}

const module = "github.com/adrepl/adrepl"

// marker shows that a folder holds an earlier build, which may be replaced.
const marker = "assets/evaluator.bin"

// parts are all that a site has at its top. The empty file keeps GitHub Pages from rewriting the rest.
var parts = []string{"index.html", ".nojekyll", "assets", "manual", "course"}

// Build writes the site to a folder. It replaces an earlier build, and leaves whatever else is there.
func Build(ctx context.Context, folder string, options Options) error {
	if err := checkReplaceable(folder); err != nil {
		return err
	}
	root, err := Root(ctx)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "adrepl-build-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // the system clears what is left
	b := &builder{Options: options, ctx: ctx, root: root, out: filepath.Join(scratch, "site"), scratch: scratch}
	for _, step := range []func() error{b.checkLite, b.install, b.evaluator, b.scripts, b.playground, b.manual, b.course} {
		if err := step(); err != nil {
			return err
		}
	}
	for _, part := range parts {
		if err := os.RemoveAll(filepath.Join(folder, part)); err != nil {
			return err
		}
	}
	return os.CopyFS(folder, os.DirFS(b.out))
}

func checkReplaceable(folder string) error {
	if _, err := os.Stat(filepath.Join(folder, marker)); err == nil {
		return nil
	}
	for _, part := range parts {
		if _, err := os.Lstat(filepath.Join(folder, part)); err == nil && part != ".nojekyll" {
			return fmt.Errorf("%s has %s, and is not an earlier build of the site: choose another folder", folder, part)
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Root is the clone that holds the working directory.
func Root(ctx context.Context) (string, error) {
	dir, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return "", errors.New("the site is built from adrepl's sources: run this in a clone of the repository")
	}
	return strings.TrimSpace(string(dir)), nil
}

// run runs a tool in dir, and shows its output only if it fails.
func run(ctx context.Context, dir string, env []string, tool string, args ...string) error {
	command := exec.CommandContext(ctx, tool, args...)
	command.Dir, command.Env = dir, append(os.Environ(), env...)
	output, err := command.CombinedOutput()
	if ctx.Err() != nil {
		return errors.New("interrupted")
	} else if err != nil {
		return fmt.Errorf("%s %s: %w\n%s", tool, args[0], err, output)
	}
	return nil
}

func (b *builder) source(name string) string { return filepath.Join(b.root, filepath.FromSlash(name)) }

// write puts a file in the site.
func (b *builder) write(name string, data []byte) error {
	return writeFile(filepath.Join(b.out, filepath.FromSlash(name)), data)
}

func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

func copyFile(to, from string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return writeFile(to, data)
}
