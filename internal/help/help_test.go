package help_test

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rivo/uniseg"

	"github.com/adrepl/adrepl/internal/help"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang"
	"github.com/adrepl/adrepl/session"
)

var update = flag.Bool("update", false, "rewrite docs/reference.md")

func TestReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/reference.md"
	if *update {
		if err := os.WriteFile(path, []byte(help.Reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if text, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(text), "\r", "") != help.Reference() {
		t.Errorf("%s is stale (%v): run go test ./internal/help -update", path, err)
	}
}

func TestEverythingHasHelp(t *testing.T) {
	names := slices.Concat(lang.Builtins(), syntax.Keywords(), help.Names())
	for _, setting := range session.Settings() {
		names = append(names, "--"+setting.Name)
	}
	s := session.New(session.Options{})
	defer s.Close()
	commands := s.Complete(":", 1).Candidates
	if len(commands) == 0 {
		t.Fatal("no command was offered")
	}
	for _, command := range commands {
		names = append(names, ":"+strings.TrimPrefix(command.Text, ":"))
	}
	for _, name := range names {
		topics := help.Lookup(name)
		if len(topics) == 0 || topics[0].Usage == "" || topics[0].Text == "" {
			t.Errorf("%s has no help", name)
		}
	}
}

func TestLookup(t *testing.T) {
	for name, want := range map[string][]string{
		"tape": {":tape", "--tape"}, ":tape": {":tape"}, "%tape": {":tape"}, "jvp": {"jvp", "#[jvp]"},
		"#[jvp(f)]": {"#[jvp]"}, "ln": {"log"}, "%": {"operators"}, "Maths": {"maths"}, "nothing": nil,
	} {
		var got []string
		for _, topic := range help.Lookup(name) {
			got = append(got, topic.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s finds %v, want %v", name, got, want)
		}
	}
}

func TestPagesFitEightyColumns(t *testing.T) {
	text := help.Overview()
	for _, name := range help.Names() {
		text += "\n" + help.Lookup(name)[0].Plain(80)
	}
	for line := range strings.SplitSeq(text, "\n") {
		if uniseg.StringWidth(line) > 80 {
			t.Errorf("too wide: %s", line)
		}
	}
}
