package inspect

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/ir"
)

// What a diagnosis needs to put its evidence into words.

const (
	// proseDigits is for the numbers in a sentence, unless the user has chosen.
	proseDigits = 6
	// shownValues is how many operands or arguments a diagnosis tells.
	shownValues = 6
)

func (t Tools) floatText(x float64) string { return format.Float(x, cmp.Or(t.Digits, proseDigits)) }

func (t Tools) dataText(d ir.Data) string {
	const width = 40
	text := valueOf(nil, []ir.Data{d}).Short(cmp.Or(t.Digits, proseDigits), width)
	return format.Clip(strings.Join(strings.Fields(text), " "), width)
}

// LineOf is "line 4", with the name of its input if that is not the command's own.
func (s Subject) LineOf(at ir.Span) string {
	switch {
	case !at.IsUsers():
		return "a built-in"
	case at.Source.Name == s.At.Source.Name:
		return fmt.Sprintf("line %d", at.Line())
	}
	return fmt.Sprintf("line %d of %s", at.Line(), at.Source.Name)
}

func (c *Call) lineOf(at ir.Span) string { return c.subject().LineOf(at) }

// quoted is the start of the text at a span, on one line.
func (c *Call) quoted(at ir.Span) string {
	const most = 40
	if at == c.span {
		return c.name // a built-in that the command itself calls
	}
	first, _, cut := strings.Cut(at.Text(), "\n")
	if cut {
		first += " …"
	}
	return "`" + format.Clip(first, most) + "`"
}
