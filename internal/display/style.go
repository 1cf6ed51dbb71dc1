package display

import (
	"cmp"

	"github.com/fatih/color"

	"github.com/adrepl/adrepl/ir"
)

// A Style is what a piece of text means. Each colour has one meaning everywhere.
type Style uint8

// The styles.
const (
	Plain  Style = iota
	Strong       // keywords and headings
	Faint        // comments and asides
	Primal
	Tangent
	Adjoint
	OutOfScope // and faults: a NaN, a derivative that differs
	Tape
	styleCount

	drawn // text that a Raw has drawn, with its own escapes
)

// RoleStyle is the style of a value with this role.
func RoleStyle(role ir.Role) Style {
	return [...]Style{ir.Primal: Primal, ir.Tangent: Tangent, ir.Adjoint: Adjoint}[role]
}

// A look is how a style appears. The hues are those that stay apart under the
// common kinds of colour blindness; the two that come nearest to another are bold.
type look struct {
	class            string
	ansi             color.Attribute // one of the 256 colours, mid-toned, or 0
	mid, light, dark string          // for an unknown, a light and a dark background
	bold             bool
}

var looks = [styleCount]look{
	Strong:     {class: "strong", bold: true},
	Faint:      {"faint", 244, "#808080", "#6b6b6b", "#a0a0a0", false},
	Primal:     {"primal", 32, "#2b88dc", "#0b63b0", "#6cb8f5", false},
	Tangent:    {"tangent", 29, "#0f9a72", "#007a57", "#3fd0a2", false},
	Adjoint:    {"adjoint", 166, "#cf6c06", "#b35400", "#f5a742", false},
	OutOfScope: {"scope", 197, "#e5345a", "#c8103c", "#ff7b93", true},
	Tape:       {"tape", 134, "#a855d4", "#8a2fbd", "#d59bf6", true},
}

// Colour is the style's colour on a light background, as #rrggbb, for a figure.
func (s Style) Colour() string {
	if looks[s].light == "" {
		return "#1a1a1a"
	}
	return looks[s].light
}

// Class is the style's class in HTML and SVG.
func (s Style) Class() string { return "ad-" + cmp.Or(looks[s].class, "plain") }

// markLooks has each mark's sign, its style and the translucent wash behind its line.
var markLooks = [...]struct {
	sign Span
	wash string
}{
	NoMark:         {sign: Span{" ", Plain}},
	TapeMark:       {sign: Span{"+", Tape}, wash: "rgba(168,85,212,0.15)"},
	OutOfScopeMark: {sign: Span{"!", OutOfScope}, wash: "rgba(229,52,90,0.14)"},
	AddedMark:      {sign: Span{"+", Strong}, wash: "rgba(128,128,128,0.14)"},
	RemovedMark:    {sign: Span{"-", Faint}},
	CurrentMark:    {sign: Span{">", Strong}, wash: "rgba(240,200,40,0.3)"},
}

// A palette colours one stream. It ignores the process's own terminal and
// environment, since whoever asks for ANSI has decided already.
type palette [styleCount]*color.Color

func newPalette() *palette {
	const foreground, indexed = 38, 5
	var p palette
	for style, look := range looks {
		if look.class == "" {
			continue
		}
		c := color.New()
		if look.bold {
			c.Add(color.Bold)
		}
		if look.ansi != 0 {
			c.Add(foreground, indexed, look.ansi)
		}
		c.EnableColor()
		p[style] = c
	}
	return &p
}

func (p *palette) paint(span Span) string {
	if p == nil || span.Style == drawn || p[span.Style] == nil {
		return span.Text
	}
	return p[span.Style].Sprint(span.Text)
}
