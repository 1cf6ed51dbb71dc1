package session

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/command"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/help"
	"github.com/adrepl/adrepl/internal/settings"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// Complete offers ways to finish the word that ends at cursor: names, fields,
// commands, settings, paths, and symbols such as \theta.
func (s *Session) Complete(text string, cursor int) Completion {
	return s.CompleteContext(context.Background(), text, cursor)
}

// CompleteContext is Complete, but offers nothing if ctx ends first. Completing
// may have to wait for the compiler, when an interrupt has just left it behind.
func (s *Session) CompleteContext(ctx context.Context, text string, cursor int) Completion {
	cursor = min(max(cursor, 0), len(text))
	completion := Completion{Start: cursor, End: cursor}
	if !s.straggler.settleBefore(ctx) {
		return completion
	}
	// A key press has nowhere to report a fault of ours, and must not end the session.
	_ = guard(ir.Span{}, func() error {
		completion = s.complete(text, cursor)
		return nil
	})
	return completion
}

func (s *Session) complete(text string, cursor int) Completion {
	line := text[strings.LastIndexByte(text[:cursor], '\n')+1 : cursor]
	word, candidates, isCommand := s.completeCommand(strings.TrimLeft(line, " \t"))
	if !isCommand {
		word, candidates = s.completeCode(line, text[:cursor])
	}
	candidates = slices.DeleteFunc(candidates, func(c Candidate) bool {
		return c.Kind != "symbol" && !strings.HasPrefix(syntax.Composed(c.Text), syntax.Composed(word))
	})
	// The sort is stable, so that a user's name hides the built-in one.
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return cmp.Compare(a.Text, b.Text) })
	candidates = slices.CompactFunc(candidates, func(a, b Candidate) bool { return a.Text == b.Text })
	return Completion{Start: cursor - len(word), End: cursor, Candidates: candidates}
}

// completeCommand completes all of a command but the code in it.
func (s *Session) completeCommand(line string) (word string, candidates []Candidate, ok bool) {
	if topic, asks := strings.CutPrefix(line, "?"); asks {
		line = ":help " + topic
	}
	if !strings.HasPrefix(line, ":") && !strings.HasPrefix(line, "%") {
		return "", nil, false
	}
	name, rest, hasArgument := strings.Cut(line[1:], " ")
	if !hasArgument {
		for _, cmd := range command.All() {
			candidates = append(candidates, Candidate{line[:1] + cmd.Name, "command", usage(":" + cmd.Name)})
		}
		return line, candidates, true
	}
	cmd, _ := command.Find(name)
	word = rest[strings.LastIndexByte(rest, ' ')+1:]
	before := strings.Fields(strings.TrimSuffix(rest, word))
	previous := ""
	if len(before) > 0 {
		previous = before[len(before)-1]
	}
	switch {
	case previous == "--to":
		word = strings.TrimLeft(word, `"`)
		return word, s.pathCandidates(word), true
	case cmd.Takes == command.TakesTopic && !strings.Contains(word, `\`):
		return word, slices.Concat(s.definitionCandidates(), offer("value", help.Names()...)), true
	case cmd.Takes == command.TakesSetting && previous == "":
		return word, settingCandidates(""), true
	case cmd.Takes == command.TakesSetting || strings.HasPrefix(previous, "--") && !strings.Contains(previous, "="):
		if i := slices.Index(settings.Names(), settings.Canonical(previous)); i >= 0 {
			candidates = offer("value", Settings()[i].Values...)
		}
		return word, candidates, true
	case strings.HasPrefix(word, "--"):
		return word, append(settingCandidates("--"), Candidate{"--to", "setting", "write the display to a file"}), true
	case cmd.Takes == command.TakesPath:
		word = strings.TrimLeft(rest, ` "`)
		return word, s.pathCandidates(word), true
	case name == "ir" && previous != "" && strings.Count(rest, "(") == strings.Count(rest, ")") && !strings.Contains(rest, "|"):
		return word, offer("value", command.StageNames()...), true
	}
	return "", nil, false
}

// completeCode completes the last line of text.
func (s *Session) completeCode(line, text string) (word string, candidates []Candidate) {
	if strings.Count(line, `"`)%2 == 1 {
		word = line[strings.LastIndexByte(line, '"')+1:]
		return word, s.pathCandidates(word)
	}
	before := strings.TrimRightFunc(line, syntax.IsNamePart)
	word = line[len(before):]
	switch {
	case strings.HasSuffix(before, `\`):
		return `\` + word, symbolCandidates(word)
	case strings.HasSuffix(before, "#["):
		return word, offer("keyword", "jvp", "vjp", "forward", "reverse", "checkpoint", "max_iters")
	case strings.HasSuffix(before, ".") && !strings.HasSuffix(before, ".."):
		members := s.memberCandidates(strings.TrimSuffix(before, "."))
		if word == "" || hasPrefix(members, word) {
			return word, members
		}
		candidates = offer("function", lang.Methods("")...)
	case strings.HasSuffix(before, "::"):
		return word, s.associatedCandidates(strings.TrimSuffix(before, "::"))
	case hasPrefix(s.literalFields(text[:len(text)-len(word)]), word):
		return word, s.literalFields(text[:len(text)-len(word)])
	case word == "" && !strings.HasPrefix(line, ":"):
		return "", nil
	}
	candidates = append(candidates, s.definitionCandidates()...)
	if word == "" {
		return "", candidates
	}
	for _, name := range lang.Builtins() {
		if strings.HasPrefix(name, word) {
			candidates = append(candidates, Candidate{name, "function", usage(name)})
		}
	}
	candidates = append(candidates, offer("keyword", slices.Concat(syntax.Keywords(), syntax.ContextualKeywords())...)...)
	for _, name := range syntax.Macros() {
		candidates = append(candidates, Candidate{name + "!", "function", usage(name + "!")})
	}
	candidates = append(candidates, offer("keyword", "f64", "f32", "i64", "i32", "usize", "bool", "String", "Vec", "Option", "Some", "None", "Self")...)
	for _, piece := range syntax.Classify(text[:len(text)-len(word)]) { // locals, and what this input defines
		if piece.Class == syntax.ClassName {
			candidates = append(candidates, Candidate{Text: text[piece.Start:piece.End], Kind: "variable"})
		}
	}
	return word, candidates
}

func (s *Session) definitionCandidates() []Candidate {
	kinds := map[lang.Kind]string{lang.FunctionKind: "function", lang.StructKind: "struct", lang.GlobalKind: "variable"}
	var candidates []Candidate
	for _, d := range s.workspace.Definitions() {
		if !d.Shadowed && d.Method == "" {
			candidates = append(candidates, Candidate{d.Name, kinds[d.Kind], d.Signature})
		}
	}
	return candidates
}

func settingCandidates(prefix string) []Candidate {
	var candidates []Candidate
	for _, setting := range Settings() {
		candidates = append(candidates, Candidate{prefix + setting.Name, "setting", setting.Summary})
	}
	return candidates
}

func (s *Session) pathCandidates(typed string) []Candidate {
	folder, start := filepath.Split(typed)
	var candidates []Candidate
	for _, entry := range s.files().List(folder) {
		name := entry.Name()
		if name[0] == '.' && start == "" || format.Tame(name) != name || strings.Contains(name, "\n") {
			continue
		}
		if entry.IsDir() {
			name += "/"
		}
		candidates = append(candidates, Candidate{Text: folder + name, Kind: "path"})
	}
	return candidates
}

func offer(kind string, texts ...string) []Candidate {
	candidates := make([]Candidate, len(texts))
	for i, text := range texts {
		candidates[i] = Candidate{Text: text, Kind: kind}
	}
	return candidates
}

// usage is the first form that the help gives for a built-in or command.
func usage(name string) string {
	topics := help.Lookup(name)
	if len(topics) == 0 {
		return ""
	}
	first, _, _ := strings.Cut(topics[0].Usage, "\n")
	return first
}
