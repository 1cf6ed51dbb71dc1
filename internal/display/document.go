// Package display holds what a command shows: a [Document] of styled lines,
// tables, columns, tabs and figures, and its forms as plain text, ANSI, HTML and
// SVG.
//
// Text in a document is only ever text. Each form escapes it, so a user's names
// and comments cannot become markup or terminal commands.
package display

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// A Span is a run of text in one style.
type Span struct {
	Text  string
	Style Style
}

// Of is text in this style.
func (s Style) Of(text string) Span { return Span{text, s} }

// Links ties lines and table rows together in a notebook: pointing at one lights
// all that are one of the keys it lights. A key is made of ASCII letters, digits
// and dashes, and a script finds what is k by the class ad-is-k.
type Links struct {
	Is, Lights []string
	Tooltip    string
	// At is the user's text that this stems from. An editor finds its line in data-line, and its input in data-source.
	At ir.Span
}

// A Mark stands in the gutter, and says without colour what colour says too.
type Mark uint8

// The marks.
const (
	NoMark         Mark = iota
	TapeMark            // + a push or a pop
	OutOfScopeMark      // ! a recall, or a fault
	AddedMark           // + any other new line
	RemovedMark         // - a line that is gone
	CurrentMark         // > the line that is running
)

// A Line is one line of code or of other text that is not wrapped.
type Line struct {
	Mark  Mark
	Spans []Span
	Note  string // a trailing comment; it is aligned, and cut short where there is no room
	// Filler marks an empty line that only keeps columns level.
	Filler bool
	Links
}

// NewLine is a line of spans.
func NewLine(spans ...Span) Line { return Line{Spans: spans} }

// A Block is a part of a document. An empty line separates it from the next.
type Block interface {
	layout(t terminal) []Line
	html(w *htmlWriter)
}

// A Heading names the block after it.
type Heading string

// A Paragraph is prose, wrapped to the width. A notebook sets what is in backticks as code.
type Paragraph []Span

// Code is lines in a fixed font, with a gutter if any is marked.
type Code []Line

// Sentence is a paragraph of plain text.
func Sentence(format string, args ...any) Paragraph {
	return Paragraph{Plain.Of(fmt.Sprintf(format, args...))}
}

// Aside is a faint paragraph, as for what a display left out.
func Aside(format string, args ...any) Paragraph {
	return Paragraph{Faint.Of(fmt.Sprintf(format, args...))}
}

// Verbatim is text as it stands, line by line.
func Verbatim(text string) Code {
	var code Code
	for line := range strings.Lines(text) {
		code = append(code, NewLine(Plain.Of(strings.TrimSuffix(line, "\n"))))
	}
	return code
}

// A Table has a header, which may be empty, and rows. Where it is too wide, the
// widest columns wrap.
type Table struct {
	Header []string
	Right  []bool // which columns align right
	Rows   []Row
	Code   int  // the column, from 1, that holds indented code; it has a hanging indent where it wraps
	Tight  bool // one space between columns, as in an equation
}

// A Row is one row of a table.
type Row struct {
	Cells []Cell
	// Margin stands before the row in a terminal: before its first line, and before any others. All rows' are as wide.
	Margin [2]string
	// Wide lets the last cell run on over the columns after it.
	Wide bool
	// Continues says that the row goes on with the subject of the one above, so no rule is drawn between them.
	Continues bool
	Links
}

// A Cell is one cell of a row.
type Cell []Span

// Text is the cell without its styles.
func (c Cell) Text() (text string) {
	for _, span := range c {
		text += span.Text
	}
	return text
}

// NewRow is a row with one span in each cell.
func NewRow(cells ...Span) Row {
	var row Row
	for _, span := range cells {
		row.Cells = append(row.Cells, Cell{span})
	}
	return row
}

// Columns stand side by side where they fit, else one after the other.
type Columns []Column

// A Column is code under a title.
type Column struct {
	Title string
	Code  Code
}

// Tabs show one section at a time in a notebook, and all of them elsewhere.
type Tabs []Tab

// A Tab is one section of Tabs.
type Tab struct {
	Title string
	Body  []Block
}

// A Fold can be opened and closed in a notebook. Elsewhere it is a heading and its body.
type Fold struct {
	Title string
	Open  bool
	Body  []Block
}

// Raw is a block that brings its own forms, as a plot does. Its maker has escaped them.
type Raw struct {
	// Text draws it for a terminal. If it is nil, Fallback stands there.
	Text     func(width int, colour bool) string
	Fallback []Block
	// HTML stands in a notebook. If it is empty, SVG does, else the text.
	HTML string
	// SVG, DOT and LaTeX are what a file of that kind gets; each may be empty.
	// An SVG has an opaque background. LaTeX is mathematics, with its delimiters.
	SVG, DOT, LaTeX string
}

// NotebookOnly is blocks that a terminal leaves out.
type NotebookOnly []Block

// TerminalOnly is blocks that a notebook leaves out.
type TerminalOnly []Block

// A Document is what one command shows.
type Document []Block

// LaTeX is the document's mathematics, or "". A notebook should be sent it in place of HTML.
func (d Document) LaTeX() string { return d.rawForm(func(r Raw) string { return r.LaTeX }) }

// DOT is the document's graph for Graphviz, or "".
func (d Document) DOT() string { return d.rawForm(func(r Raw) string { return r.DOT }) }

func (d Document) rawForm(form func(Raw) string) string {
	i := slices.IndexFunc(d, func(b Block) bool {
		raw, ok := b.(Raw)
		return ok && form(raw) != ""
	})
	if i < 0 {
		return ""
	}
	return form(d[i].(Raw))
}

// FileWidth is the width of the text in a file: what a slide holds.
const FileWidth = 120

// File is the contents for a file of this name. Its error says which kinds the document has.
func (d Document) File(name string) (string, error) {
	kinds := ".txt, .html or .svg"
	if d.DOT() != "" {
		kinds = ".txt, .html, .svg or .dot"
	} else if d.LaTeX() != "" {
		kinds = ".txt, .html, .svg or .tex"
	}
	switch kind := strings.ToLower(filepath.Ext(name)); {
	case kind == ".txt":
		return d.Text(FileWidth), nil
	case kind == ".html":
		return d.Page(), nil
	case kind == ".svg":
		return d.SVG(), nil
	case kind == ".dot" && d.DOT() != "":
		return d.DOT(), nil
	case kind == ".tex" && d.LaTeX() != "":
		return d.LaTeX() + "\n", nil
	}
	return "", fmt.Errorf("this display can be written as %s", kinds)
}
