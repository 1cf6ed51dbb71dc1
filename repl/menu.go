package repl

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/chzyer/readline"
	"github.com/rivo/uniseg"

	"github.com/adrepl/adrepl/session"
)

// A menu is the completions on offer for the text from start to end.
type menu struct {
	candidates []session.Candidate
	start, end int
	typed      string // what stood there before any was selected
	selected   int    // -1 for none
}

func (e *editor) startCompletion() {
	c := e.complete(e.text, e.cursor)
	if len(c.Candidates) == 0 {
		return
	}
	typed := e.text[c.Start:c.End]
	shared := c.Candidates[0].Text
	for _, candidate := range c.Candidates {
		for !strings.HasPrefix(candidate.Text, shared) {
			_, size := utf8.DecodeLastRuneInString(shared)
			shared = shared[:len(shared)-size]
		}
	}
	if len(c.Candidates) == 1 || strings.HasPrefix(shared, typed) {
		typed = shared
	}
	e.replace(c.Start, c.End, typed)
	if len(c.Candidates) > 1 {
		e.menu = &menu{c.Candidates, c.Start, e.cursor, typed, -1}
	}
}

// menuKey deals with a key, or closes the menu and reports false.
func (e *editor) menuKey(key rune) bool {
	m := e.menu
	switch key {
	case readline.CharTab, readline.CharNext:
		m.selected = (m.selected + 1) % len(m.candidates)
	case keyBackTab, readline.CharPrev:
		m.selected = (max(m.selected, 0) + len(m.candidates) - 1) % len(m.candidates)
	case keyEscape, readline.CharBell:
		e.replace(m.start, m.end, m.typed)
		e.menu = nil
		return true
	default:
		e.menu = nil
		return false
	}
	e.replace(m.start, m.end, m.candidates[m.selected].Text)
	m.end = e.cursor
	return true
}

// rows draws the page that holds the selection: a list with details if all the
// candidates fit that way, else columns.
func (m *menu) rows(width, height int, colors palette) []string {
	widest := 0
	for _, c := range m.candidates {
		widest = max(widest, uniseg.StringWidth(printable(c.Text)))
	}
	widest = min(widest, width)
	detailed := len(m.candidates) <= height
	columns := max(1, (width+2)/(widest+2))
	if detailed {
		columns = 1
	}
	page := columns * height
	first := max(0, m.selected) / page * page
	last := min(first+page, len(m.candidates))

	rows := make([]string, (last-first+columns-1)/columns)
	for i := first; i < last; i++ {
		c := m.candidates[i]
		cell := clip(printable(c.Text), widest)
		padding := strings.Repeat(" ", widest-uniseg.StringWidth(cell))
		if i == m.selected {
			cell = reverse + cell + normal
		}
		if (i-first)%columns > 0 {
			cell = "  " + cell
		}
		if detailed {
			padding += colors.quiet(clip("  "+printable(c.Detail), width-widest))
		}
		rows[(i-first)/columns] += cell + padding
	}
	if last-first < len(m.candidates) {
		rows = append(rows, colors.quiet(clip(fmt.Sprintf("%d–%d of %d", first+1, last, len(m.candidates)), width)))
	}
	return rows
}
