package repl

import (
	"io"
	"os"
	"sync"
	"unicode/utf8"

	"github.com/chzyer/readline"
)

// A prompt reads one input through readline, which holds only the line that the
// cursor is on: its keys for moving, killing and yanking then work line by line.
// Keys that reach further go to the editor, and the screen draws it all, since
// readline's own drawing knows neither line breaks nor character widths.
type prompt struct {
	tty         *terminal
	readline    *readline.Instance
	settled     chan struct{} // readline has dealt with the key that ended the input
	stopSignals func()

	mu      sync.Mutex // readline calls back on its own goroutine
	editor  *editor
	screen  screen
	reading bool
	taken   bool  // the editor took the key at hand, so readline has nothing to do
	outcome error // why the input ended: nil for Enter
}

func newPrompt(tty *terminal, e *editor) (*prompt, error) {
	p := &prompt{tty: tty, editor: e, screen: screen{out: tty.out}, settled: make(chan struct{}, 1)}
	var err error
	p.readline, err = readline.NewEx(&readline.Config{
		Stdin:                  io.NopCloser(tty.keyboard),
		Stdout:                 io.Discard,
		Stderr:                 io.Discard,
		HistoryLimit:           -1,
		DisableAutoSaveHistory: true,
		FuncIsTerminal:         func() bool { return false },
		FuncGetWidth:           func() int { return 80 },
		FuncOnWidthChanged:     func(func()) {},
		FuncMakeRaw:            func() error { return nil },
		FuncExitRaw:            func() error { return nil },
		FuncFilterInputRune:    p.filter,
		Listener:               readline.FuncListener(p.changed),
	})
	if err != nil {
		return nil, err
	}
	p.stopSignals = watchSignals(p.resized, func(status int) {
		tty.cook()
		os.Exit(status)
	})
	return p, nil
}

func (p *prompt) close() {
	p.stopSignals()
	p.tty.cook()
	_ = p.readline.Close() // its only error would be FuncExitRaw's
}

// read gives what was typed, "" after Ctrl-C, or io.EOF after Ctrl-D. The
// terminal must be raw.
func (p *prompt) read(colors palette) (string, error) {
	p.mu.Lock()
	p.editor.reset()
	p.reading, p.screen.colors = true, colors
	p.draw()
	p.mu.Unlock()

	_, _ = p.readline.Readline() // the editor has the text, and outcome the reason
	<-p.settled
	switch p.outcome {
	case nil:
		p.editor.history.add(p.editor.text)
		return p.editor.text, nil
	case errInterrupt:
		return "", nil
	}
	return "", p.outcome
}

// filter sees each key before readline does. It never refuses one, as readline
// would then read on past the end of the input, and steal keys from $EDITOR.
func (p *prompt) filter(key rune) (rune, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.reading { // readline is closing
		return 0, true
	}
	e := p.editor
	p.taken = true
	switch {
	case key == 0, key == readline.CharDelete && e.text == "" && e.search == nil:
		return p.finish(io.EOF, "")
	case key == readline.CharInterrupt:
		return p.finish(errInterrupt, "^C")
	case key == readline.CharEnter:
		if e.enter(p.tty.keyboard.backlog.Load()) {
			return p.finish(nil, "")
		}
		p.readline.Terminal.KickRead() // readline pauses after Enter and Ctrl-D
	case key == readline.CharDelete:
		e.press(keyDelete)
		p.readline.Terminal.KickRead()
	case key == readline.CharCtrlL:
		p.screen.clear()
	case key == readline.CharCtrlZ:
		p.screen.leave(e, "^Z")
		p.tty.cook()
		suspend()
		_ = p.tty.makeRaw() // if the terminal is gone, the next read says so
	case key == keyPaste:
		e.paste(p.tty.keyboard.takePaste())
	case !e.press(key):
		p.taken = false
		return readlineKey(key), true
	}
	return readline.CharBell, true // which does nothing
}

func readlineKey(key rune) rune {
	switch key {
	case keyWordLeft:
		return readline.MetaBackward
	case keyWordRight:
		return readline.MetaForward
	case keyDeleteWordLeft:
		return readline.MetaBackspace
	case keyDeleteWordRight:
		return readline.MetaDelete
	}
	return key
}

func (p *prompt) finish(outcome error, mark string) (rune, bool) {
	p.screen.leave(p.editor, mark)
	p.reading, p.outcome = false, outcome
	return readline.CharEnter, true
}

// changed is called after readline has dealt with a key, and gives it its next line.
func (p *prompt) changed(line []rune, pos int, key rune) ([]rune, int, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if key == 0 { // the start of an input
		return nil, 0, false
	}
	if !p.reading {
		p.settled <- struct{}{}
		return nil, 0, false
	}
	e := p.editor
	if !p.taken {
		e.setLine(string(line), len(string(line[:pos])))
	}
	if !p.tty.keyboard.backlog.Load() {
		p.draw()
	}
	start, end := e.line()
	return []rune(e.text[start:end]), utf8.RuneCountInString(e.text[start:e.cursor]), true
}

func (p *prompt) draw() { p.screen.draw(p.editor, sizeOf(p.tty.out)) }

func (p *prompt) resized() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.reading {
		p.draw()
	}
}
