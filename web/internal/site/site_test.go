package site

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/session"
	"github.com/adrepl/adrepl/web/internal/evaluator"
)

func testBuilder(t *testing.T) *builder {
	return &builder{Options: Options{Log: func(string) {}}, ctx: t.Context(), root: "../../..", out: t.TempDir()}
}

func programIn(t *testing.T, code string) string {
	packed, err := base64.RawURLEncoding.DecodeString(code)
	if err != nil {
		t.Fatal(err)
	}
	unpacker, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	program, err := io.ReadAll(unpacker)
	if err != nil {
		t.Fatal(err)
	}
	return string(program)
}

// A page's examples build on one another, and a link has to bring along what its own needs.
func TestTheManualsExamplesRunAlone(t *testing.T) {
	b := testBuilder(t)
	sources, err := b.chapterSources()
	if err != nil {
		t.Fatal(err)
	}
	links := 0
	for _, source := range sources {
		c, err := b.convert(source)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`#v=1&amp;code=([\w-]+)`).FindAllStringSubmatch(string(c.Body), -1) {
			links++
			program := programIn(t, match[1])
			evaluator.New().Play(t.Context(), evaluator.Program{Text: program}, func(out evaluator.Output) {
				needsFile := strings.Contains(out.Text, "cannot read")
				if out.Kind == "error" && !needsFile && !strings.Contains(program, "// error:") {
					t.Errorf("%s:\n%s\n%s", source, program, out.Text)
				}
			})
		}
	}
	if links < 100 {
		t.Errorf("the manual links only %d examples", links)
	}
}

func TestTheEditorColoursWhatTheTerminalDoes(t *testing.T) {
	w := colouredWords()
	text, err := os.ReadFile("../../../docs/language.md")
	if err != nil {
		t.Fatal(err)
	}
	lists := map[session.Class][]string{session.Keyword: slices.Concat(w.Keywords, w.Contextual), session.TypeName: w.Types, session.Builtin: w.Builtins}
	missing := map[string]bool{}
	for _, example := range regexp.MustCompile("(?s)```rust(.*?)```").FindAllStringSubmatch(string(text), -1) {
		for _, token := range session.Highlight(example[1]) {
			if list, isWord := lists[token.Class]; isWord && !slices.Contains(list, example[1][token.Start:token.End]) {
				missing[example[1][token.Start:token.End]] = true
			}
		}
	}
	if len(missing) > 0 {
		t.Errorf("the editor does not colour %v", missing)
	}
}

func TestAFolderWithOtherPagesIsLeftAlone(t *testing.T) {
	folder := t.TempDir()
	if err := writeFile(filepath.Join(folder, "manual", "notes.txt"), nil); err != nil {
		t.Fatal(err)
	}
	if err := Build(t.Context(), folder, Options{}); err == nil || !strings.Contains(err.Error(), "not an earlier build") {
		t.Errorf("got %v", err)
	}
}

func TestAMissingToolIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	b := testBuilder(t)
	if err := b.checkLite(); !errors.Is(err, ErrNoLite) || !strings.Contains(err.Error(), "pip install") {
		t.Errorf("got %v", err)
	}
	if err := b.install(); err == nil || !strings.Contains(err.Error(), "install Node.js") {
		t.Errorf("got %v", err)
	}
}
