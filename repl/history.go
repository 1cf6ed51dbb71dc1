package repl

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/chzyer/readline"
)

const (
	historyLoadBytes  = 4 << 20  // only this much, from the end of the file, is loaded
	historyEntryBytes = 64 << 10 // a longer input is not written to the file
)

// A history is the inputs so far. Its file has a line for each, with \n for a
// line break and \\ for a backslash. The file is only ever appended to, a line
// at a time, so REPLs can share it without a lock.
type history struct {
	path    string // "" keeps no file
	entries []string
}

func historyPath() string {
	if path, set := os.LookupEnv("ADREPL_HISTORY"); set {
		return path
	}
	dir := os.Getenv("XDG_STATE_HOME")
	if dir == "" && runtime.GOOS == "windows" {
		dir = os.Getenv("LOCALAPPDATA")
	}
	if dir == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		dir = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(dir, "adrepl", "history")
}

// loadHistory starts afresh if the file cannot be read: a prompt works without one.
func loadHistory(path string) *history {
	h := &history{path: path}
	file, err := os.Open(path)
	if err != nil {
		return h
	}
	defer func() { _ = file.Close() }()
	_, tooShort := file.Seek(-historyLoadBytes, io.SeekEnd)
	data, _ := io.ReadAll(io.LimitReader(file, historyLoadBytes))
	text := strings.ToValidUTF8(string(data), "")
	if tooShort == nil {
		_, text, _ = strings.Cut(text, "\n") // part of a line
	}
	unescape := strings.NewReplacer(`\\`, `\`, `\n`, "\n")
	for line := range strings.Lines(text) {
		h.remember(unescape.Replace(strings.TrimRight(line, "\r\n")))
	}
	return h
}

func (h *history) remember(entry string) bool {
	if strings.TrimSpace(entry) == "" || len(h.entries) > 0 && h.entries[len(h.entries)-1] == entry {
		return false
	}
	h.entries = append(h.entries, entry)
	return true
}

// add does without the file if it cannot be written.
func (h *history) add(entry string) {
	if !h.remember(entry) || h.path == "" || len(entry) > historyEntryBytes {
		return
	}
	_ = os.MkdirAll(filepath.Dir(h.path), 0o700)
	if file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		write(file, strings.NewReplacer(`\`, `\\`, "\n", `\n`).Replace(entry)+"\n")
		_ = file.Close()
	}
}

// find steps from an index to the first entry that matches, or gives -1.
func (h *history) find(from, step int, matches func(string) bool) int {
	for i := from; 0 <= i && i < len(h.entries); i += step {
		if matches(h.entries[i]) {
			return i
		}
	}
	return -1
}

// A recall is a walk, by Up and Down, over the entries that start with the draft.
type recall struct {
	draft buffer
	index int
}

func (e *editor) stepHistory(step int) {
	r := e.recall
	if r == nil {
		r = &recall{e.buffer, len(e.history.entries)}
	}
	found := e.history.find(r.index+step, step, func(entry string) bool {
		return strings.HasPrefix(entry, r.draft.text) && entry != e.text
	})
	if found >= 0 {
		entry := e.history.entries[found]
		e.buffer, e.recall = buffer{entry, len(entry)}, &recall{r.draft, found}
	} else if step > 0 {
		e.buffer, e.recall = r.draft, nil
	}
}

// A search is Ctrl-R under way.
type search struct {
	draft  buffer
	query  string
	index  int // of the entry shown
	failed bool
}

func (e *editor) startSearch() {
	e.search, e.recall = &search{draft: e.buffer, index: len(e.history.entries)}, nil
}

// searchKey deals with a key, or ends the search and reports false.
func (e *editor) searchKey(key rune) bool {
	s := e.search
	switch {
	case key == readline.CharBckSearch:
		e.seek(s.index-1, -1, e.text)
	case key == readline.CharFwdSearch:
		e.seek(s.index+1, +1, e.text)
	case key == readline.CharBackspace:
		s.index = len(e.history.entries)
		e.refine(s.query[:buffer{s.query, len(s.query)}.left()])
	case key == readline.CharBell:
		e.buffer, e.search = s.draft, nil
	case isText(key):
		e.refine(s.query + string(key))
	default:
		e.search = nil
		return key == readline.CharTab
	}
	return true
}

func (e *editor) refine(query string) {
	e.search.query = query
	e.seek(min(e.search.index, len(e.history.entries)-1), -1, "")
}

func (e *editor) seek(from, step int, except string) {
	s := e.search
	found := e.history.find(from, step, func(entry string) bool {
		return entry != except && strings.Contains(entry, s.query)
	})
	if s.failed = found < 0; !s.failed {
		entry := e.history.entries[found]
		s.index, e.buffer = found, buffer{entry, strings.LastIndex(entry, s.query)}
	}
}
