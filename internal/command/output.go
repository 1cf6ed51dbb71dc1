package command

import (
	"errors"
	"fmt"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/ir"
)

// show displays a document, or writes it to the file that --to names.
func (c *call) show(doc display.Document) error {
	c.shown = true
	if c.to.Source == nil {
		c.Show(doc)
		return nil
	}
	return c.write(doc.File(pathIn(c.to)))
}

// write puts a display in the file that --to names, unless making it failed.
func (c *call) write(contents string, err error) error {
	c.shown = true
	path := pathIn(c.to)
	if err == nil {
		err = c.files.Write(path, []byte(contents))
	}
	if err != nil {
		return c.files.Error(c.to, "write", path, err)
	}
	c.note("wrote %s", path)
	return nil
}

// showText is show for a line or two, which needs no HTML.
func (c *call) showText(text string) error {
	if c.to.Source != nil {
		return c.show(display.Document{display.Verbatim(text)})
	}
	c.ShowText(format.Tame(text))
	return nil
}

// canWait reports whether there is a user who can press keys.
func (c *call) canWait() bool { return c.front.ReadKey != nil && c.to.Source == nil }

// readKey is Frontend.ReadKey, but gives "q" for Ctrl-C and Ctrl-D. It needs canWait.
func (c *call) readKey() string {
	key := "q"
	_ = c.WaitForUser(func() error {
		if pressed, err := c.front.ReadKey(c.ctx); err == nil {
			key = pressed
		}
		return nil
	})
	return key
}

func (c *call) note(message string, args ...any) {
	c.Report(format.Note, &ir.Error{Message: fmt.Sprintf(message, args...)})
}

// reason is an error's message without its place.
func reason(err error) string {
	if fault, ok := errors.AsType[*ir.Error](err); ok {
		return fault.Message
	}
	return err.Error()
}
