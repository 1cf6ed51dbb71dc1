package cli

import (
	"bufio"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/adrepl/adrepl/repl"
	"github.com/adrepl/adrepl/session"
)

// flushDelay is how long printed lines may wait, so that a loop of prints is not a loop of system calls.
const flushDelay = 20 * time.Millisecond

// A printer writes a script's outputs to its two streams, in order.
type printer struct {
	mutex    sync.Mutex
	out      *bufio.Writer
	errs     *repl.Printer
	flusher  *time.Timer // set while lines wait
	err      error
	onBroken func() // stops the work when nobody can see it
}

func newPrinter(out io.Writer, errs *repl.Printer, onBroken func()) *printer {
	return &printer{out: bufio.NewWriter(out), errs: errs, onBroken: onBroken}
}

func (p *printer) print(out session.Output) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.err != nil {
		return
	}
	switch out.Kind {
	case session.Progress, session.Warning, session.Error:
		p.flush()
		p.errs.Print(out)
	default:
		_, _ = fmt.Fprintln(p.out, out) // flush reports it
		if out.Kind != session.Print {
			p.flush()
		} else if p.flusher == nil {
			p.flusher = time.AfterFunc(flushDelay, func() { _ = p.close() })
		}
	}
}

func (p *printer) flush() {
	if p.flusher != nil {
		p.flusher.Stop()
		p.flusher = nil
	}
	if p.err = p.out.Flush(); p.err != nil {
		p.onBroken()
	}
}

// close writes what is waiting, and gives the first error of standard output.
func (p *printer) close() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.flush()
	return p.err
}
