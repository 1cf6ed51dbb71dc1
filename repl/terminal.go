package repl

import (
	"context"
	"os"
	"sync"

	"github.com/chzyer/readline"
	"golang.org/x/term"
)

const (
	pasteOn  = "\x1b[?2004h"
	pasteOff = "\x1b[?2004l"
)

// A terminal is raw while it waits for keys, and cooked otherwise, so that
// Ctrl-C is a signal while an entry runs.
type terminal struct {
	in, out  *os.File
	keyboard *keyboard

	mu     sync.Mutex
	cooked *term.State // to go back to; nil unless raw
}

func newTerminal(in, out *os.File) *terminal {
	return &terminal{in: in, out: out, keyboard: newKeyboard(in)}
}

func (t *terminal) makeRaw() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cooked != nil {
		return nil
	}
	state, err := term.MakeRaw(int(t.in.Fd()))
	if err != nil {
		return err
	}
	t.cooked = state
	write(t.out, pasteOn)
	return nil
}

func (t *terminal) cook() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cooked != nil {
		write(t.out, pasteOff)
		_ = term.Restore(int(t.in.Fd()), t.cooked) // fails only if the terminal is gone
		t.cooked = nil
	}
}

var keyNames = map[rune]string{
	readline.CharEnter:     "enter",
	readline.CharBackspace: "backspace",
	readline.CharBackward:  "left",
	readline.CharForward:   "right",
	readline.CharPrev:      "up",
	readline.CharNext:      "down",
	readline.CharLineStart: "home",
	readline.CharLineEnd:   "end",
	keyEscape:              "escape",
}

// readKey is session.Options.ReadKey. It leaves the terminal raw, so that a key
// held down is not echoed between frames.
func (t *terminal) readKey(ctx context.Context) (string, error) {
	if err := t.makeRaw(); err != nil {
		return "", err
	}
	for ctx.Err() == nil {
		key, err := t.keyboard.next()
		switch {
		case err != nil:
			return "", err
		case key == readline.CharInterrupt, key == readline.CharDelete:
			return "", context.Canceled
		case key == keyPaste:
			t.keyboard.takePaste()
		case keyNames[key] != "":
			return keyNames[key], nil
		case isText(key):
			return string(key), nil
		}
	}
	return "", ctx.Err()
}
