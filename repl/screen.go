package repl

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/session"
)

const (
	eraseLine = "\x1b[K"
	// From the top left corner tmux would save the screen to its scrollback at
	// each erasure, so erase from the second column.
	eraseBelow  = "\r \x1b[J\r"
	eraseScreen = "\x1b[H\x1b[2J"
	reverse     = "\x1b[7m"
	normal      = "\x1b[0m"
)

func up(rows int) string {
	if rows <= 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%dA", rows)
}

// A screen draws the editor over what it drew before.
type screen struct {
	out    io.Writer
	colors palette

	drawn     buffer
	size      size
	top       int // the first row shown, of an input taller than the terminal
	cursorRow int // counted from top
}

// A row is one line of the terminal.
type row struct {
	text  string
	wraps bool // it is full, and the terminal starts the next row by itself
}

type point struct{ row, column int }

func (s *screen) draw(e *editor, now size) {
	if s.size.width != 0 && s.size.width != now.width {
		// The terminal has wrapped what is there anew.
		_, cursor := layOut(s.drawn, now.width, palette{})
		s.cursorRow = max(0, cursor.row-s.top)
	}
	rows, cursor := layOut(e.buffer, now.width, s.colors)
	footer := s.footer(e, now)

	room := max(1, now.height-len(footer))
	s.top = max(0, min(s.top, cursor.row, len(rows)-room), cursor.row-room+1)
	rows = rows[s.top:min(len(rows), s.top+room)]
	rows[len(rows)-1].wraps = false
	for _, text := range footer {
		rows = append(rows, row{text: text})
	}
	cursor.row -= s.top

	moves := up(len(rows)-1-cursor.row) + "\r"
	if cursor.column > 0 {
		moves += fmt.Sprintf("\x1b[%dC", cursor.column)
	}
	s.paint(rows, moves)
	s.drawn, s.size, s.cursorRow = e.buffer, now, cursor.row
}

func (s *screen) footer(e *editor, now size) []string {
	const menuRows = 8
	switch {
	case e.menu != nil && now.height > 2:
		return e.menu.rows(now.width-1, min(menuRows, now.height-2), s.colors)
	case e.search != nil && e.search.failed:
		return []string{clip("search (no match): "+printable(e.search.query), now.width-1)}
	case e.search != nil:
		return []string{clip("search: "+printable(e.search.query), now.width-1)}
	}
	return nil
}

func (s *screen) paint(rows []row, then string) {
	var b strings.Builder
	b.WriteString(up(s.cursorRow) + eraseBelow)
	for i, r := range rows {
		b.WriteString(r.text)
		if !r.wraps && i < len(rows)-1 {
			b.WriteString("\r\n")
		}
	}
	write(s.out, b.String()+then)
}

// leave draws the whole input for the last time, and moves below it.
func (s *screen) leave(e *editor, mark string) {
	rows, _ := layOut(buffer{text: e.text}, s.size.width, s.colors)
	s.paint(rows, mark+"\r\n")
	s.forget()
}

func (s *screen) clear() {
	write(s.out, eraseScreen)
	s.forget()
}

func (s *screen) forget() { s.drawn, s.top, s.cursorRow = buffer{}, 0, 0 }

// layOut breaks the prompts and text into rows, and finds the cursor among them.
func layOut(b buffer, width int, colors palette) (rows []row, cursor point) {
	l := layout{width: width, colors: colors}
	l.add(syntax.Prompt, stylePrompt)
	tokens := session.Highlight(b.text)
	for at, state := 0, -1; ; {
		var cluster string
		cluster, _, _, state = uniseg.FirstGraphemeClusterInString(b.text[at:], state)
		shown := printable(cluster)
		if cluster == "\n" {
			shown = ""
		}
		if at <= b.cursor && b.cursor < at+max(1, len(cluster)) {
			if shown == "" && l.column >= width {
				shown = " " // gives the cursor a row to stand on
			}
			l.makeRoom(min(2, uniseg.StringWidth(shown)))
			cursor = point{len(l.rows), l.column}
		}
		for len(tokens) > 0 && tokens[0].End <= at {
			tokens = tokens[1:]
		}
		if len(tokens) > 0 && tokens[0].Start <= at {
			l.add(shown, style(tokens[0].Class))
		} else {
			l.add(shown, stylePlain)
		}
		switch at += len(cluster); cluster {
		case "":
			l.endRow(false)
			return l.rows, cursor
		case "\n":
			l.endRow(false)
			l.add(syntax.ContinuationPrompt, stylePrompt)
		}
	}
}

// A layout is rows in the making.
type layout struct {
	width  int
	colors palette
	rows   []row
	column int
	row    strings.Builder
	run    strings.Builder // the end of the row, all in one style
	style  style
}

func (l *layout) add(text string, s style) {
	if s != l.style {
		l.endRun()
		l.style = s
	}
	for state := -1; text != ""; {
		var cluster string
		var width int
		cluster, text, width, state = uniseg.FirstGraphemeClusterInString(text, state)
		l.makeRoom(width)
		l.run.WriteString(cluster)
		l.column += width
	}
}

func (l *layout) makeRoom(width int) {
	if l.column > 0 && l.column+width > l.width {
		l.endRow(true)
	}
}

func (l *layout) endRun() {
	l.row.WriteString(l.colors.paint(l.style, l.run.String()))
	l.run.Reset()
}

func (l *layout) endRow(wraps bool) {
	l.endRun()
	l.rows = append(l.rows, row{l.row.String(), wraps})
	l.row.Reset()
	l.column = 0
}

// printable keeps text from moving the cursor or commanding the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\t", syntax.IndentUnit))
}

// clip cuts text to at most width columns.
func clip(text string, width int) string {
	for g := uniseg.NewGraphemes(text); g.Next(); {
		if width -= g.Width(); width < 0 {
			start, _ := g.Positions()
			return text[:start]
		}
	}
	return text
}
