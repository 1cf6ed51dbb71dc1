package site

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/adrepl/adrepl/session"
)

// Install puts the packages of the lockfile in web/node_modules, unless they are
// there. With tools, it adds those that only checks and tests need.
func Install(ctx context.Context, root string, tools bool) error {
	if _, err := exec.LookPath("npm"); err != nil {
		return errors.New("the site's scripts need npm, which is not on PATH: install Node.js 20 or later, which comes with it")
	}
	web := filepath.Join(root, "web")
	lockfile, err := os.ReadFile(filepath.Join(web, "package-lock.json"))
	if err != nil {
		return err
	}
	stampPath := filepath.Join(web, "node_modules", ".installed")
	stamp, choice := fmt.Sprintf("%x", sha256.Sum256(lockfile)), "--omit=dev"
	if tools {
		stamp, choice = stamp+" with tools", "--include=dev"
	}
	if old, err := os.ReadFile(stampPath); err == nil && strings.HasPrefix(string(old), stamp) {
		return nil
	}
	if err := run(ctx, web, nil, "npm", "ci", choice, "--no-audit", "--no-fund"); err != nil {
		return err
	}
	return writeFile(stampPath, []byte(stamp))
}

func (b *builder) install() error {
	b.Log("Checking the npm packages")
	return Install(b.ctx, b.root, false)
}

// Inlining would make the download a sixth larger, so only the packages where a run spends its time get it.
var inlined = []string{
	"runtime", "internal/...", "math", "math/bits", "sync/...", "strings", "unicode/utf8",
	module + "/interp", module + "/internal/engine", module + "/internal/heap", module + "/internal/jit", module + "/internal/maths",
}

// evaluator compiles the worker's Go program, and gzips it.
func (b *builder) evaluator() error {
	b.Log("Compiling the evaluator")
	path := filepath.Join(b.scratch, "evaluator.wasm")
	args := []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-gcflags=all=-l"}
	for _, pattern := range inlined {
		args = append(args, "-gcflags="+pattern+"=")
	}
	err := run(b.ctx, b.root, []string{"GOOS=js", "GOARCH=wasm"}, "go", append(args, "-o", path, "./web/internal/evaluator/wasm")...)
	if err != nil {
		return err
	}
	wasm, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if wasm, err = joinSegments(wasm); err != nil {
		return err
	}
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, 8) // the level is valid, and the last would double the time to save little
	_, err = packer.Write(wasm)
	if err = errors.Join(err, packer.Close()); err != nil {
		return err
	}
	b.evaluatorBytes, b.version = packed.Len(), fmt.Sprintf("%.6x", sha256.Sum256(wasm))
	return b.write(marker, packed.Bytes())
}

// scripts bundles the TypeScript and the styles.
func (b *builder) scripts() error {
	b.Log("Bundling the scripts")
	assets := filepath.Join(b.out, "assets")
	err := b.bundle("--outdir="+assets, "--format=esm", "--splitting",
		"--loader:.woff2=file", "--loader:.woff=empty", "--loader:.ttf=empty", "--asset-names=fonts/[name]-[hash]",
		"playground=src/playground/main.ts", "playground=src/style/playground.css", "manual=src/style/manual.css")
	if err != nil {
		return err
	}
	if err := b.bundle("--outdir="+assets, "theme=src/theme.ts", "worker=src/evaluator/worker.ts"); err != nil {
		return err
	}
	// The program needs the support code of the very Go that compiled it.
	goroot, err := exec.CommandContext(b.ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return err
	}
	return errors.Join(
		copyFile(filepath.Join(assets, "wasm_exec.js"), filepath.Join(strings.TrimSpace(string(goroot)), "lib", "wasm", "wasm_exec.js")),
		copyFile(filepath.Join(assets, "logo.svg"), b.source("web/src/style/logo.svg")),
		b.write(".nojekyll", nil),
		b.licences(),
	)
}

func (b *builder) bundle(args ...string) error {
	return run(b.ctx, b.source("web"), nil, filepath.Join(b.source("web"), "node_modules", ".bin", "esbuild"), append(args,
		"--bundle", "--minify", "--target=es2022", "--log-level=warning",
		fmt.Sprintf(`--define:EVALUATOR={"bytes":%d,"version":%q}`, b.evaluatorBytes, b.version),
		fmt.Sprintf("--define:VERSION=%q", session.Version()))...)
}

// licences gathers the notices that the bundled packages ask to be passed on.
func (b *builder) licences() error {
	paths := []string{b.source("LICENSE")}
	for _, packages := range []string{"@codemirror/*", "@lezer/*", "@fontsource-variable/*", "katex", "idb-keyval"} {
		found, _ := filepath.Glob(b.source("web/node_modules/" + packages + "/LICEN[CS]E")) // the pattern is valid
		paths = append(paths, found...)
	}
	var all bytes.Buffer
	for i, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		name := "adrepl"
		if i > 0 {
			name = filepath.ToSlash(strings.TrimPrefix(filepath.Dir(path), b.source("web/node_modules"))[1:])
		}
		fmt.Fprintf(&all, "==== %s ====\n\n%s\n\n", name, text)
	}
	return b.write("assets/licences.txt", all.Bytes())
}
