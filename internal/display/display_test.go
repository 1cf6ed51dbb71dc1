package display

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

var sampleColumns = Document{Columns{
	{"before", Code{
		NewLine(Primal.Of("質量 = x̄")), {Filler: true},
		{Mark: OutOfScopeMark, Spans: []Span{OutOfScope.Of("recall")}, Note: "this is out of scope here"},
	}},
	{"after", Code{NewLine(Plain.Of("質量 = x̄")), {Mark: TapeMark, Spans: []Span{Tape.Of("push #1")}}, NewLine(Tape.Of("pop #1"))}},
}}

func TestColumnsCutNotesBeforeTheyStack(t *testing.T) {
	wantText(t, sampleColumns.Text(80), `
before                                   after
  質量 = x̄                                 質量 = x̄
                                         + push #1
! recall  // this is out of scope here     pop #1
`)
	wantText(t, sampleColumns.Text(40), `
before                      after
  質量 = x̄                    質量 = x̄
                            + push #1
! recall  // this is out…     pop #1
`)
	wantText(t, sampleColumns.Text(20), `
before
  質量 = x̄
! recall

after
  質量 = x̄
+ push #1
  pop #1
`)
}

func TestColumnsBreakAFewLongLinesAndStayLevel(t *testing.T) {
	left := Verbatim("a\nb\n  long = one + two + three + four + five\nc\nd")
	wantText(t, Document{Columns{{"left", left}, {"right", Verbatim("a\nb\nshort = one + two + three\nc\nd")}}}.Text(64), `
left                           right
a                              a
b                              b
  long = one + two + three +   short = one + two + three
      four + five
c                              c
d                              d
`)
}

func TestTableWrapsItsWidestColumn(t *testing.T) {
	table := Table{Header: []string{"n", "why"}, Right: []bool{true}, Rows: []Row{
		NewRow(Plain.Of("100"), Plain.Of("recomputed by one multiplication")),
		NewRow(Plain.Of("2"), Plain.Of("0123456789012345678901234")),
	}}
	wantText(t, Document{table}.Text(25), `
  n  why
100  recomputed by one
     multiplication
  2  01234567890123456789
     01234
`)
}

func TestANSIIsTextWithColoursWhateverTheEnvironment(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	coloured := sampleColumns.ANSI(80)
	if !strings.Contains(coloured, "\x1b[38;5;32m質量") {
		t.Errorf("the primal value has no colour: %q", coloured)
	}
	wantText(t, regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, ""), sampleColumns.Text(80))
}

func TestUsersTextStaysText(t *testing.T) {
	const text = "<b onclick=\"x\">&\x1b[2J\u202e\n"
	line := Line{Spans: []Span{Adjoint.Of(text)}, Note: text, Links: Links{Tooltip: text}}
	doc := Document{
		Heading(text), Sentence("%s", text), Columns{{text, Code{line}}}, Tabs{{text, nil}}, Fold{Title: text},
		Table{Header: []string{text}, Rows: []Row{NewRow(Plain.Of(text))}},
	}
	for form, got := range map[string]string{"text": doc.Text(80), "ANSI": doc.ANSI(80), "HTML": doc.HTML(), "SVG": doc.SVG()} {
		isMarkup := form == "HTML" || form == "SVG"
		if strings.Contains(got, "\x1b[2J") || strings.Contains(got, "\u202e") || isMarkup && (strings.Contains(got, "<b ") || strings.Contains(got, `"x"`)) {
			t.Errorf("%s lets the user's text through: %q", form, got)
		}
	}
	for decoder := xml.NewDecoder(strings.NewReader(doc.SVG())); ; {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatalf("the SVG is not XML: %v", err)
		}
	}
}

func TestBackticksInProseAreCodeInHTML(t *testing.T) {
	if got := (Document{Sentence("see `a < b`, or not")}).HTML(); !strings.Contains(got, "see <code>a &lt; b</code>, or not") {
		t.Error(got)
	}
}

func TestFileSaysWhichKindsThereAre(t *testing.T) {
	graph := Document{Raw{SVG: "<svg/>", DOT: "digraph {}"}}
	for name, want := range map[string]string{"a.svg": "<svg/>", "a.DOT": "digraph {}"} {
		if got, err := graph.File(name); got != want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	if _, err := graph.File("a.tex"); err == nil || !strings.HasSuffix(err.Error(), ".svg or .dot") {
		t.Errorf("a.tex: got %v", err)
	}
}
