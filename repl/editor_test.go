package repl

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/session"
)

const (
	left      = "\x1b[D"
	right     = "\x1b[C"
	upKey     = "\x1b[A"
	downKey   = "\x1b[B"
	home      = "\x1b[1~"
	end       = "\x1b[4~"
	del       = "\x1b[3~"
	backspace = "\x7f"
)

func pasted(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

// oneByOne gives each of its texts in a read of its own, as typing does.
type oneByOne []string

func (o *oneByOne) Read(p []byte) (int, error) {
	if len(*o) == 0 {
		return 0, io.EOF
	}
	n := copy(p, (*o)[0])
	if (*o)[0] = (*o)[0][n:]; (*o)[0] == "" {
		*o = (*o)[1:]
	}
	return n, nil
}

// typed gives what readline and the editor make of keys, up to the Enter that runs them.
func typed(t *testing.T, keys []string) string {
	t.Helper()
	out, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = out.Close() }()
	p, err := newPrompt(&terminal{in: out, out: out, keyboard: newKeyboard((*oneByOne)(&keys))}, &editor{
		history: &history{entries: []string{"grad(f)(1.0)", "fn f() {\n    1\n}", "sin(2.0)", "grad(g)(2.0)"}},
		complete: func(text string, cursor int) session.Completion {
			c := session.Completion{Start: strings.LastIndexAny(text[:cursor], " (") + 1, End: cursor}
			for _, name := range []string{"jacobian", "jacrev", "hessian"} {
				if strings.HasPrefix(name, text[c.Start:cursor]) {
					c.Candidates = append(c.Candidates, session.Candidate{Text: name})
				}
			}
			return c
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer p.close()
	text, err := p.read(nil)
	if err != nil {
		return err.Error()
	}
	return text
}

func TestKeys(t *testing.T) {
	for _, c := range []struct {
		keys []string
		want string
	}{
		{[]string{"fn f() {\r", "if c {\r", "1\r", "}\r", "}\r"}, "fn f() {\n    if c {\n        1\n    }\n}"},
		{[]string{"fn f() {\r\n  1\r\n}\r\n"}, "fn f() {\n  1\n}"},
		{[]string{"1 +\r", backspace + "2\r"}, "1 +\n2"},
		{[]string{"fn f() {\r", "a b\r", "}\r"}, "fn f() {\n    a b\n}"},
		{[]string{"f(\r", "\r", "\r"}, "f("},
		{[]string{"1\x1b\r", "2\r"}, "1\n2"},
		{[]string{"[1,\r", "2]" + upKey + end + "\r", "3," + downKey + "\r"}, "[1,\n    3,\n    2]"},
		{[]string{"1\x1b\r2" + home + backspace + "\r"}, "12"},
		{[]string{"1\x1b\r2" + upKey + "\x04\r"}, "12"},
		{[]string{"1\x1b\r23" + left + "\x15" + upKey + "\x19" + downKey + "\r"}, "21\n3"},
		{[]string{"ab cd\x1b[1;5Dx" + end + "\x17y\r"}, "ab y"},
		{[]string{"ax\u0304b" + left + left + "1" + right + "2" + left + backspace + "\r"}, "a12b"},
		{[]string{del + "\x00\x1b[15~1\r"}, "1"},
		{[]string{"ab + cd\x1fe\r"}, "ab + e"},
		{[]string{"1 +\r", "2\x03"}, ""},
		{[]string{"\x04"}, "EOF"},
		{[]string{"half typed"}, "EOF"},

		{[]string{pasted("fn f() {\r\t1\r}\r"), "\r"}, "fn f() {\n\t1\n}"},
		{[]string{pasted("ad> 1 +\n..> 2\n3\nad> _\n3\n") + pasted("\x1b + 1"), "\r"}, "1 +\n2\n_ + 1"},

		{[]string{upKey + upKey + upKey + "\r"}, "fn f() {\n    1\n}"},
		{[]string{"gr" + upKey + upKey + upKey + "\r"}, "grad(f)(1.0)"},
		{[]string{"gr" + upKey + downKey + "\r"}, "gr"},
		{[]string{"fn" + upKey + left + upKey + end + "0" + left + "\r"}, "fn f() {\n    10\n}"},
		{[]string{"\x12grad\x12\r"}, "grad(f)(1.0)"},
		{[]string{"\x12sinx" + backspace, "\x1b", end + " + 1\r"}, "sin(2.0) + 1"},
		{[]string{"7\x12sin\a\r"}, "7"},

		{[]string{"he\t(f)\r"}, "hessian(f)"},
		{[]string{"j\t\r"}, "jac"},
		{[]string{"j\t\t\t\r", "(f)\r"}, "jacrev(f)"},
		{[]string{"j\t\x1b[Z", "\x1b", "\r"}, "jac"},
		{[]string{"\t1\r"}, "    1"},
	} {
		if got := typed(t, slices.Clone(c.keys)); got != c.want {
			t.Errorf("%q: got %q, want %q", c.keys, got, c.want)
		}
	}
}

func TestDrawing(t *testing.T) {
	var output strings.Builder
	s, small := screen{out: &output, colors: newPalette(true)}, size{12, 3}
	// Each is drawn over the one before.
	for _, c := range [][2]string{
		{"x̄ + 微▮分", "ad> x̄ + 微▮分"},
		{"1234567▮微分", "ad> 1234567\n▮微分"},
		{"12345678▮", "ad> 12345678\n▮"},
		{"12345678\n\t▮1", "ad> 12345678\n..>     ▮1"},
		{"1\n2\n3\n4\n5▮", "..> 3\n..> 4\n..> 5▮"},
		{"1\n▮2\n3\n4\n5", "..> ▮2\n..> 3\n..> 4"},
		{"\x1b▮", "ad> \ufffd▮"},
	} {
		before, after, _ := strings.Cut(c[0], "▮")
		s.draw(&editor{buffer: buffer{before + after, len(before)}}, small)
		if got := emulate(output.String(), small); got != c[1] {
			t.Errorf("%q is drawn as\n%s", c[0], got)
		}
	}
}

func TestMenuShowsThePageOfTheSelection(t *testing.T) {
	m := &menu{selected: 5}
	for i := range 9 {
		m.candidates = append(m.candidates, session.Candidate{Text: fmt.Sprint("name", i)})
	}
	want := []string{"name4  " + reverse + "name5" + normal, "name6  name7", "5–8 of 9"}
	if got := m.rows(13, 2, nil); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if got := m.rows(3, 1, nil); got[0] != reverse+"nam"+normal {
		t.Errorf("a candidate wider than the terminal gives %q", got)
	}
}

// Every later version must read what this one wrote.
func TestStoredHistoryLoads(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	if err := os.WriteFile(path, []byte(`fn f() {\n    1\n}`+"\n"+`print("a\\n")`+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	want := []string{"fn f() {\n    1\n}", `print("a\n")`}
	if got := loadHistory(path).entries; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHistoryIsSharedAndPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state", "history")
	first, second := loadHistory(path), loadHistory(path)
	want := []string{"fn f() {\n    1\n}", `print("a\nb\\")`, "θ"}
	first.add(want[0])
	second.add(want[1])
	first.add(want[2])
	first.add(want[2])
	if got := loadHistory(path).entries; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}
