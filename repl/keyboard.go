package repl

import (
	"bufio"
	"bytes"
	"io"
	"sync/atomic"
	"unicode"

	"github.com/chzyer/readline"

	"github.com/adrepl/adrepl/internal/syntax"
)

// The keys that readline has no rune for. They travel through it as Unicode's
// noncharacters, which no text holds.
const (
	keyNone rune = 0xfdd0 + iota
	keyEscape
	keyDelete
	keyBackTab
	keyNewLine
	keyPaste
	keyWordLeft
	keyWordRight
	keyDeleteWordLeft
	keyDeleteWordRight
	keyTop
	keyBottom
	keyLast = keyBottom

	keyUndo rune = 0x1f // Ctrl-_
)

func isText(key rune) bool {
	return key > 0 && !unicode.IsControl(key) && (key < keyNone || key > keyLast)
}

// escapeKeys lists what may follow ESC, for the terminals in common use.
var escapeKeys = map[string]rune{
	"[A": readline.CharPrev, "OA": readline.CharPrev,
	"[B": readline.CharNext, "OB": readline.CharNext,
	"[C": readline.CharForward, "OC": readline.CharForward,
	"[D": readline.CharBackward, "OD": readline.CharBackward,
	"[H": readline.CharLineStart, "OH": readline.CharLineStart, "[1~": readline.CharLineStart, "[7~": readline.CharLineStart,
	"[F": readline.CharLineEnd, "OF": readline.CharLineEnd, "[4~": readline.CharLineEnd, "[8~": readline.CharLineEnd,
	"OM":  readline.CharEnter,
	"[3~": keyDelete,
	"[Z":  keyBackTab,
	"\r":  keyNewLine, "\n": keyNewLine,
	"b": keyWordLeft, "[1;5D": keyWordLeft, "[1;3D": keyWordLeft, "Od": keyWordLeft,
	"f": keyWordRight, "[1;5C": keyWordRight, "[1;3C": keyWordRight, "Oc": keyWordRight,
	"\x7f": keyDeleteWordLeft, "\b": keyDeleteWordLeft,
	"d": keyDeleteWordRight, "[3;5~": keyDeleteWordRight,
	"<": keyTop, "[1;5H": keyTop, "[5~": keyTop,
	">": keyBottom, "[1;5F": keyBottom, "[6~": keyBottom,
}

// A keyboard turns the terminal's bytes into one rune per key. It is readline's
// input, since readline knows too few sequences and nothing of bracketed paste.
type keyboard struct {
	in      *bufio.Reader
	pastes  chan string // one for each keyPaste on its way through readline
	backlog atomic.Bool // more keys wait behind the last one read
}

func newKeyboard(in io.Reader) *keyboard {
	return &keyboard{in: bufio.NewReader(in), pastes: make(chan string, 2)}
}

// Read gives one key at a time, so that none lingers in readline's buffer.
func (k *keyboard) Read(p []byte) (int, error) {
	key, err := k.next()
	if err != nil {
		return 0, err
	}
	return copy(p, string(key)), nil
}

func (k *keyboard) next() (rune, error) {
	defer func() { k.backlog.Store(k.in.Buffered() > 0) }()
	key, _, err := k.in.ReadRune()
	switch {
	case err != nil:
		return 0, err
	case key == readline.CharEsc:
		return k.escape()
	case key == '\r' && k.waiting() == '\n':
		_, err = k.in.ReadByte()
	case key == '\n': // Enter, typed ahead while the terminal was cooked
		key = readline.CharEnter
	case key == readline.CharCtrlH:
		key = readline.CharBackspace
	case key == 0, key >= keyNone && key <= keyLast:
		key = keyNone
	}
	return key, err
}

// waiting gives the next byte if it has already come, else 0.
func (k *keyboard) waiting() byte {
	if next, _ := k.in.Peek(min(1, k.in.Buffered())); len(next) == 1 {
		return next[0]
	}
	return 0
}

func (k *keyboard) escape() (rune, error) {
	if next := k.waiting(); next == 0 || next == readline.CharEsc {
		return keyEscape, nil
	}
	var sequence []rune
	for len(sequence) < 32 {
		r, _, err := k.in.ReadRune()
		if err != nil {
			return 0, err
		}
		sequence = append(sequence, r)
		introduces := len(sequence) == 1 && (r == '[' || r == 'O')
		isParameter := len(sequence) > 1 && ' ' <= r && r <= '?'
		if !introduces && !isParameter {
			break
		}
	}
	if string(sequence) == "[200~" {
		return keyPaste, k.readPaste()
	}
	if key, ok := escapeKeys[string(sequence)]; ok {
		return key, nil
	}
	return keyNone, nil
}

func (k *keyboard) readPaste() error {
	end := []byte("\x1b[201~")
	var text []byte
	for !bytes.HasSuffix(text, end) {
		b, err := k.in.ReadByte()
		if err != nil {
			return err
		}
		if len(text) > 2*syntax.MaxInputBytes { // enough to be refused; keep only what may be the end
			text = append(text[:2*syntax.MaxInputBytes-len(end)], text[len(text)-len(end):]...)
		}
		text = append(text, b)
	}
	k.pastes <- string(text[:len(text)-len(end)])
	return nil
}

func (k *keyboard) takePaste() string { return <-k.pastes }
