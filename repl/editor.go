package repl

import (
	"strings"
	"unicode"

	"github.com/chzyer/readline"
	"github.com/rivo/uniseg"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/session"
)

// A buffer is text with a cursor, at a byte offset.
type buffer struct {
	text   string
	cursor int
}

// line gives the bounds of the line that the cursor is on.
func (b buffer) line() (start, end int) {
	start = strings.LastIndexByte(b.text[:b.cursor], '\n') + 1
	rest, _, _ := strings.Cut(b.text[b.cursor:], "\n")
	return start, b.cursor + len(rest)
}

// left and right give the offsets one character away, accents and all.
func (b buffer) left() int {
	start, _ := b.line()
	at := max(0, start-1)
	for g := uniseg.NewGraphemes(b.text[start:b.cursor]); g.Next(); {
		from, _ := g.Positions()
		at = start + from
	}
	return at
}

func (b buffer) right() int {
	cluster, _, _, _ := uniseg.FirstGraphemeClusterInString(b.text[b.cursor:], -1)
	return b.cursor + len(cluster)
}

// inIndent reports whether only spaces stand before the cursor on its line, and how many.
func (b buffer) inIndent() (spaces int, ok bool) {
	start, _ := b.line()
	return b.cursor - start, strings.Trim(b.text[start:b.cursor], " ") == ""
}

// An editor is the state of the input being typed. It does no input or output.
type editor struct {
	buffer
	history  *history
	complete func(text string, cursor int) session.Completion

	undo   []buffer
	typing bool    // the last change added to a word, and is undone with it
	recall *recall // while stepping through history
	search *search // while in Ctrl-R
	menu   *menu   // while choosing a completion
}

func (e *editor) reset() { *e = editor{history: e.history, complete: e.complete} }

// replace is the one way to change the text, apart from history and undo.
func (e *editor) replace(start, end int, text string) {
	const undoLevels = 100
	typing := start == end && len(text) == 1 && syntax.IsNamePart(rune(text[0]))
	if !typing || !e.typing {
		e.undo = append(e.undo[max(0, len(e.undo)-undoLevels):], e.buffer)
	}
	e.buffer = buffer{e.text[:start] + text + e.text[end:], start + len(text)}
	e.typing, e.recall = typing, nil
}

func (e *editor) insert(text string) { e.replace(e.cursor, e.cursor, text) }

// setLine takes back the cursor's line from readline.
func (e *editor) setLine(line string, cursor int) {
	start, end := e.line()
	before, after := e.text[start:e.cursor], e.text[e.cursor:end]
	if typed := len(line) - (end - start); typed > 0 && strings.HasPrefix(line, before) && strings.HasSuffix(line, after) {
		e.insert(line[len(before) : len(before)+typed])
	} else if line != e.text[start:end] {
		e.replace(start, end, line)
	}
	e.cursor = start + cursor
}

// press deals with a key, or reports false to leave it to readline.
func (e *editor) press(key rune) bool {
	if e.search != nil && e.searchKey(key) || e.menu != nil && e.menuKey(key) {
		return true
	}
	spaces, inIndent := e.inIndent()
	start, end := e.line()
	switch key {
	case readline.CharBackward:
		e.cursor = e.left()
	case readline.CharForward:
		e.cursor = e.right()
	case readline.CharPrev:
		e.up()
	case readline.CharNext:
		e.down()
	case keyTop:
		e.cursor = 0
	case keyBottom:
		e.cursor = len(e.text)
	case readline.CharBackspace, keyBackTab:
		if inIndent && spaces > 0 {
			e.replace(e.cursor-1-(spaces-1)%len(syntax.IndentUnit), e.cursor, "")
		} else if key == readline.CharBackspace {
			e.replace(e.left(), e.cursor, "")
		}
	case keyDelete:
		e.replace(e.cursor, e.right(), "")
	case readline.CharKill:
		return e.cursor == end && e.press(keyDelete)
	case readline.CharTab:
		if inIndent {
			e.insert(syntax.IndentUnit)
		} else {
			e.startCompletion()
		}
	case keyNewLine:
		e.newLine()
	case readline.CharBckSearch:
		e.startSearch()
	case keyUndo:
		if last := len(e.undo) - 1; last >= 0 {
			e.buffer, e.undo, e.typing = e.undo[last], e.undo[:last], false
		}
	case ')', ']', '}':
		indent := ""
		if inIndent {
			indent = strings.TrimSuffix(syntax.Indent(e.text[:start]), syntax.IndentUnit)
		}
		if !inIndent || spaces <= len(indent) {
			return false
		}
		e.replace(start, e.cursor, indent+string(key))
	case readline.CharLineStart, readline.CharLineEnd, readline.CharCtrlU, readline.CharCtrlW, readline.CharCtrlY,
		readline.CharTranspose, keyWordLeft, keyWordRight, keyDeleteWordLeft, keyDeleteWordRight:
		return false
	default:
		return !isText(key)
	}
	return true
}

// enter opens a line, or reports that the input is ready to run. Text that is
// pouring in, from a paste without brackets, has its own indentation.
func (e *editor) enter(pouring bool) (ready bool) {
	chosen := e.menu != nil && e.menu.selected >= 0
	searched := e.search != nil
	e.menu, e.search = nil, nil
	_, end := e.line()
	switch {
	case chosen:
	case !needsMore(e.text) && (searched || e.cursor < end || end == len(e.text)):
		e.text = strings.TrimRight(e.text, " \n")
		e.cursor = len(e.text)
		return true
	case pouring:
		e.insert("\n")
	default:
		e.newLine()
	}
	return false
}

func (e *editor) newLine() {
	before := strings.TrimRight(e.text[:e.cursor], " ")
	after := strings.TrimLeft(e.text[e.cursor:], " ")
	indent := syntax.Indent(before)
	if strings.IndexAny(after, ")]}") == 0 {
		indent = strings.TrimSuffix(indent, syntax.IndentUnit)
	}
	e.replace(len(before), len(e.text)-len(after), "\n"+indent)
}

// paste inserts text without running it.
func (e *editor) paste(text string) {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, decoded(text))
	if e.search != nil {
		e.refine(e.search.query + strings.TrimSpace(text))
		return
	}
	text = syntax.StripPrompts(text)
	if e.cursor == len(e.text) && !needsMore(e.text+text) {
		text = strings.TrimRight(text, "\n")
	}
	e.menu = nil
	e.insert(text)
}

// up goes to the line above, or else back in history. A recalled entry that
// the cursor has not left the end of is passed over whole.
func (e *editor) up() {
	start, _ := e.line()
	if start == 0 || e.recall != nil && e.cursor == len(e.text) {
		e.stepHistory(-1)
	} else {
		e.moveToLineAt(start - 1)
	}
}

func (e *editor) down() {
	if _, end := e.line(); end == len(e.text) {
		e.stepHistory(+1)
	} else {
		e.moveToLineAt(end + 1)
	}
}

// moveToLineAt puts the cursor in the line that holds offset, in the same column.
func (e *editor) moveToLineAt(offset int) {
	start, _ := e.line()
	column := uniseg.StringWidth(e.text[start:e.cursor])
	e.cursor, e.recall = offset, nil
	start, end := e.line()
	e.cursor = start + len(clip(e.text[start:end], column))
}
