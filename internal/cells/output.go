// Package cells turns what a session makes of a notebook's cell into the contents of
// Jupyter's messages. The kernel and its counterpart in a browser share it.
package cells

import (
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/adrepl/adrepl/session"
)

// Jupyter's server discards output past 1,000 messages or 1 MB a second, averaged
// over three seconds, and a browser stalls on much more. One cell stays below that.
const (
	printInterval   = 50 * time.Millisecond // prints within it share a message
	maxPrintBytes   = 1 << 20
	maxPrintLines   = 2000
	keptLastLines   = 20 // of what is printed past those two
	maxLastLineSize = 1000
	maxDisplays     = 1000 // results, displays and warnings
	maxDisplayBytes = 32 << 20
)

// An Output publishes the outputs of one cell, in order.
type Output struct {
	// CannotRedraw says that the client may be a console, where nothing that was shown can be cleared.
	CannotRedraw bool

	publish func(kind string, content any)
	count   int

	mutex   sync.Mutex
	pending strings.Builder // printed, and not yet published
	timer   *time.Timer

	printBytes, printLines, displays, displayBytes int
	lastLines                                      []string
	droppedLines, droppedDisplays                  int

	shown      []message // all but progress
	progressID string    // of the display that shows progress, once there is one
}

type message struct {
	kind    string
	content any
}

// NewOutput starts the outputs of the cell with this execution count.
func NewOutput(publish func(kind string, content any), count int) *Output {
	return &Output{publish: publish, count: count}
}

// Add publishes an output, now or along with the next.
func (c *Output) Add(out session.Output) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch out.Kind {
	case session.Print:
		c.print(out.String())
	case session.Progress:
		c.showProgress(out.Text)
	default:
		c.display(out)
	}
}

func (c *Output) print(line string) {
	c.printBytes, c.printLines = c.printBytes+len(line)+1, c.printLines+1+strings.Count(line, "\n")
	if c.printBytes > maxPrintBytes || c.printLines > maxPrintLines {
		if len(line) > maxLastLineSize {
			line = strings.ToValidUTF8(line[:maxLastLineSize], "") + " …"
		}
		if c.lastLines = append(c.lastLines, line); len(c.lastLines) > keptLastLines {
			c.lastLines = c.lastLines[1:]
			c.droppedLines++
		}
		return
	}
	c.pending.WriteString(line + "\n")
	if c.timer == nil {
		c.timer = time.AfterFunc(printInterval, func() {
			c.mutex.Lock()
			defer c.mutex.Unlock()
			c.flush()
		})
	}
}

func (c *Output) flush() {
	if c.timer != nil {
		c.timer.Stop()
		c.timer = nil
		c.show("stream", stream{"stdout", c.pending.String()})
		c.pending.Reset()
	}
}

// flushAll also gives the end of an output that was too long, which is what one looks for in a log.
func (c *Output) flushAll() {
	c.flush()
	if len(c.lastLines) > 0 {
		note := fmt.Sprintf("… a cell shows %d printed lines, of %d MiB in all; lines left out here: %d\n", maxPrintLines, maxPrintBytes>>20, c.droppedLines)
		c.show("stream", stream{"stderr", note})
		c.show("stream", stream{"stdout", strings.Join(c.lastLines, "\n") + "\n"})
		c.lastLines, c.droppedLines = nil, 0
	}
}

func (c *Output) display(out session.Output) {
	data := BundleOf(out)
	size := 0
	for _, form := range data {
		size += len(form)
	}
	if c.displays == maxDisplays || c.displayBytes+size > maxDisplayBytes {
		c.droppedDisplays++
		return
	}
	c.displays++
	c.displayBytes += size
	if out.Kind == session.Result {
		c.flushAll()
	}
	c.flush()
	switch out.Kind {
	case session.Result:
		c.show("execute_result", executeResult{DisplayData{Data: data}, c.count})
	case session.Warning:
		c.show("stream", stream{"stderr", out.String() + "\n"})
	default:
		c.show("display_data", DisplayData{Data: data})
	}
}

// show publishes an output, and keeps it for redraw.
func (c *Output) show(kind string, content any) {
	c.publish(kind, content)
	if last := len(c.shown) - 1; last >= 0 {
		before, wasText := c.shown[last].content.(stream)
		if text, isText := content.(stream); wasText && isText && text.Name == before.Name {
			c.shown[last].content = stream{text.Name, before.Text + text.Text}
			return
		}
	}
	c.shown = append(c.shown, message{kind, content})
}

// showProgress keeps one display up to date, and empties it for "".
func (c *Output) showProgress(text string) {
	isAlone := c.printBytes == 0 && c.displays == 0
	if c.progressID == "" && (text == "" || c.CannotRedraw && !isAlone) {
		return
	}
	kind := "update_display_data"
	if c.progressID == "" {
		c.flush()
		kind, c.progressID = "display_data", rand.Text()
	}
	c.publish(kind, DisplayData{Data: Bundle{"text/plain": text}, Transient: transient{c.progressID}})
	if text == "" && isAlone {
		c.redraw()
	}
}

// redraw removes the display of progress. Jupyter cannot remove one output among others, so it clears them all.
func (c *Output) redraw() {
	if c.progressID == "" {
		return
	}
	c.progressID = ""
	c.publish("clear_output", clearOutput{})
	for _, m := range c.shown {
		c.publish(m.kind, m.content)
	}
}

// Finish publishes what is still held back.
func (c *Output) Finish() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.flushAll()
	if c.droppedDisplays > 0 {
		note := fmt.Sprintf("… a cell shows %d outputs, of %d MiB in all; outputs left out: %d\n", maxDisplays, maxDisplayBytes>>20, c.droppedDisplays)
		c.show("stream", stream{"stderr", note})
	}
	c.redraw()
}
