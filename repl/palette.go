package repl

import (
	"github.com/fatih/color"

	"github.com/adrepl/adrepl/session"
)

// A style is a session.Class, or one of the prompt's own below.
type style int

const (
	stylePlain style = -1 - iota
	stylePrompt
	styleQuiet
)

// A palette has a colour for each style. The empty one paints nothing.
type palette map[style]*color.Color

// newPalette keeps to the terminal's own colours, which suit its background.
func newPalette(on bool) palette {
	if !on {
		return nil
	}
	colors := palette{
		stylePrompt:              color.New(color.FgGreen, color.Bold),
		styleQuiet:               color.New(color.FgHiBlack),
		style(session.Keyword):   color.New(color.FgMagenta, color.Bold),
		style(session.TypeName):  color.New(color.FgYellow),
		style(session.Number):    color.New(color.FgCyan),
		style(session.String):    color.New(color.FgGreen),
		style(session.Comment):   color.New(color.FgHiBlack),
		style(session.Attribute): color.New(color.FgMagenta),
		style(session.Command):   color.New(color.Bold),
		style(session.Builtin):   color.New(color.FgHiBlue),
	}
	for _, c := range colors {
		c.EnableColor()
	}
	return colors
}

func (p palette) paint(s style, text string) string {
	if p[s] == nil || text == "" {
		return text
	}
	return p[s].Sprint(text)
}

func (p palette) quiet(text string) string { return p.paint(styleQuiet, text) }
