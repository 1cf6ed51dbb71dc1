package cells

import (
	"fmt"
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
	if text.Len() > maxPrintBytes+1000 || !strings.HasSuffix(text.String(), "line 299998\nline 299999\n") {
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
