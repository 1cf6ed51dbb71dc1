package view_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/session"
)

// A homework is a program of the size that a student writes. Its first line has a call of it.
type homework struct{ name, text, call, function string }

func homeworks(t *testing.T) (all []homework) {
	t.Helper()
	for _, name := range []string{"layers", "logistic", "recurrent", "springs"} {
		text := read(t, "testdata/homework/"+name+".ad")
		first, _, _ := strings.Cut(text, "\n")
		call := strings.TrimPrefix(first, "// call: ")
		all = append(all, homework{name, text, call, call[:strings.Index(call, "(")]})
	}
	return all
}

func (h homework) show(t *testing.T, frontend session.Frontend, width int, command string) outcome {
	t.Helper()
	o := evalAt(t, session.Options{Frontend: frontend}, width, h.text+strings.NewReplacer("CALL", h.call, "FUNC", h.function).Replace(command))
	if o.errors != "" {
		t.Fatalf("%s: %s gave %s", h.name, command, o.errors)
	}
	return o
}

func TestHomeworkGoldens(t *testing.T) {
	for _, h := range homeworks(t) {
		var texts []string
		for _, command := range []string{":explain CALL", ":tape FUNC", ":trace CALL", ":graph CALL"} {
			texts = append(texts, command+"\n"+h.show(t, session.Pipe, 100, command).text)
		}
		matchGolden(t, "testdata/homework/"+h.name+".txt", strings.Join(texts, "\n\n"))
	}
}

func TestFoldedViewsAreShort(t *testing.T) {
	for _, h := range homeworks(t) {
		for _, command := range []string{":tape FUNC", ":stages FUNC"} {
			folded, whole := h.show(t, session.Pipe, 100, command).text, h.show(t, session.Pipe, 100, command+" --detail all").text
			if short, long := strings.Count(folded, "\n"), strings.Count(whole, "\n"); short*100 > long*60 {
				t.Errorf("%s: %s has %d lines, and %d with every instruction", h.name, command, short, long)
			}
		}
	}
}

func TestRunsFitANarrowTerminal(t *testing.T) {
	const width = 80
	for _, h := range homeworks(t) {
		for _, command := range []string{":explain CALL", ":trace CALL", ":graph CALL"} {
			for line := range strings.Lines(h.show(t, session.Pipe, width, command).text) {
				if display.Width(strings.TrimSuffix(line, "\n")) > width {
					t.Errorf("%s: %s has the line %q", h.name, command, line)
				}
			}
		}
	}
}

func TestEveryViewSaysWhichLineItStemsFrom(t *testing.T) {
	h := homeworks(t)[3]
	for _, command := range []string{":explain CALL", ":tape FUNC", ":stages FUNC", ":ir FUNC", ":trace CALL", ":graph CALL"} {
		html := h.show(t, session.Notebook, 100, command).html
		// Only line 17 has this number.
		if !regexp.MustCompile(`data-line="17" data-source="[^"]+"[^>]*>(?:[^<]|<[^>]*>){0,200}?9\.8`).MatchString(html) {
			t.Errorf("%s does not place line 17", command)
		}
	}
}
