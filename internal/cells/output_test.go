package cells

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/session"
)

func TestOutputIsCappedAndKeepsItsEnd(t *testing.T) {
	var text, notes strings.Builder
	displays := 0
	out := NewOutput(func(kind string, content any) {
		if s, ok := content.(stream); !ok {
			displays++
		} else if s.Name == "stdout" {
			text.WriteString(s.Text)
		} else {
			notes.WriteString(s.Text)
		}
	}, 1)
	const lines = 300_000
	for i := range lines {
		out.Add(session.Output{Kind: session.Print, Text: fmt.Sprint("line ", i)})
	}
	for range maxDisplays + 7 {
		out.Add(session.Output{Kind: session.Display, Text: "plot"})
	}
	out.Finish()
	shown := strings.Count(text.String(), "\n")
	if shown > maxPrintLines+keptLastLines || !strings.HasSuffix(text.String(), "line 299998\nline 299999\n") {
		t.Errorf("%d bytes, ending %q", text.Len(), text.String()[text.Len()-30:])
	}
	if displays != maxDisplays {
		t.Errorf("%d displays, want %d", displays, maxDisplays)
	}
	for _, want := range []string{fmt.Sprintf("lines left out here: %d\n", lines-shown), "outputs left out: 7\n"} {
		if !strings.Contains(notes.String(), want) {
			t.Errorf("no %q in %q", want, notes.String())
		}
	}
}

func TestProgressAmongOtherOutputsIsNotKept(t *testing.T) {
	var cell []string // as a notebook keeps it
	out := NewOutput(func(kind string, content any) {
		switch kind {
		case "clear_output":
			cell = nil
		case "stream":
			cell = append(cell, content.(stream).Text)
		case "display_data":
			cell = append(cell, content.(DisplayData).Data["text/plain"])
		}
	}, 1)
	for _, o := range []session.Output{
		{Kind: session.Print, Text: "a"}, {Kind: session.Progress, Text: "1%"}, {Kind: session.Progress},
		{Kind: session.Print, Text: "b"}, {Kind: session.Display, Text: "plot"},
	} {
		out.Add(o)
	}
	if out.Finish(); !slices.Equal(cell, []string{"a\nb\n", "plot"}) {
		t.Errorf("the cell holds %q", cell)
	}
}
