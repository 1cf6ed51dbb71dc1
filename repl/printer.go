package repl

import (
	"os"
	"strings"
	"sync/atomic"

	"github.com/rivo/uniseg"

	"github.com/adrepl/adrepl/session"
)

// A Printer writes a session's outputs to standard output and standard error.
type Printer struct {
	out, err      *os.File
	showsProgress bool
	beforeLine    func() // called before any output but a frame
	frameRows     int    // of the frame that is the last thing on the screen
	frameSize     size   // of the terminal, when that was drawn
	interrupted   atomic.Bool
}

// NewPrinter returns a printer that shows progress only if err is a terminal.
func NewPrinter(out, err *os.File) *Printer {
	return &Printer{out: out, err: err, showsProgress: takesEscapes(err), beforeLine: func() {}}
}

// Interrupted notes that the terminal has echoed ^C, for the next error to erase.
// It may be called while Print runs.
func (p *Printer) Interrupted() { p.interrupted.Store(true) }

// Print shows one output.
func (p *Printer) Print(output session.Output) {
	if output.Kind == session.Frame {
		p.frame(output)
		return
	}
	p.beforeLine()
	p.frameRows = 0
	switch output.Kind {
	case session.Progress:
		if p.showsProgress {
			// A line that wrapped could not be replaced.
			write(p.err, "\r"+clip(output.Text, sizeOf(p.err).width-1)+eraseLine)
		}
	case session.Warning, session.Error:
		if p.interrupted.Swap(false) && p.showsProgress {
			write(p.err, "\r"+eraseLine)
		}
		write(p.err, output.String()+"\n")
	default:
		write(p.out, output.String()+"\n")
	}
}

func (p *Printer) frame(output session.Output) {
	erase, size := up(p.frameRows)+eraseBelow, sizeOf(p.out)
	if p.frameRows > 0 && size != p.frameSize {
		erase = eraseScreen // the terminal has rewrapped the last frame, so nobody knows where it starts
	}
	write(p.out, erase+strings.ReplaceAll(output.String()+"\n", "\n", "\r\n"))
	width := size.width
	p.frameRows, p.frameSize = 0, size
	for line := range strings.SplitSeq(output.Text, "\n") {
		p.frameRows += max(1, (uniseg.StringWidth(line)+width-1)/width)
	}
}
