package repl

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"
)

func TestPipedEntries(t *testing.T) {
	long := "fn f() {\n" + strings.Repeat("g();\n", 5000) + "}\n"
	for text, want := range map[string][]string{
		"1\r\n2\r3":                             {"1\n", "2\n", "3\n"},
		"\xff\xfe1\x00\r\x00\n\x002\x00":        {"1\n", "2\n"},
		"\ufeff\x31\n\"\xe9\"":                  {"1\n", "\"é\"\n"},
		"a\n\n  // more\n  + b\n-c":             {"a\n\n  // more\n  + b\n", "-c\n"},
		"if a { b }\nelse { c }\nd":             {"if a { b }\nelse { c }\n", "d\n"},
		"/// Doc.\n#[checkpoint]\nfn f() {}\n1": {"/// Doc.\n#[checkpoint]\nfn f() {}\n", "1\n"},
		"fn f() {\n  a b\n  c\n}\n1":            {"fn f() {\n  a b\n  c\n}\n", "1\n"},
		"def f(x):\n\treturn x\n1":              {"def f(x):\n\treturn x\n", "1\n"},
		"f(1 +* 2\n3":                           {"f(1 +* 2\n", "3\n"},
		":help (\n/* (\n*/ 1\nf(":               {":help (\n", "/* (\n*/ 1\n", "f(\n"},
		long + "1":                              {long, "1\n"},
	} {
		lines := newLineReader(strings.NewReader(text), nil)
		var got []string
		for entry, err := lines.entry(context.Background()); err == nil; entry, err = lines.entry(context.Background()) {
			got = append(got, entry)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%.40q: got %.40q", text, got)
		}
	}
}

func TestAnEntryRunsWhileItsPipeIsOpen(t *testing.T) {
	in, out := io.Pipe()
	defer func() { _ = out.Close() }()
	go write(out, "1 + 1\n")
	if entry, err := newLineReader(in, nil).entry(context.Background()); entry != "1 + 1\n" {
		t.Errorf("got %q, %v", entry, err)
	}
}
