package display

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// A notebook that is not trusted loses style sheets and scripts, so inline styles
// make the whole picture. The sheet adds the theme's colours and pointing, and
// the script turns folds into tabs.
var (
	//go:embed display.css
	styleSheet string
	//go:embed tabs.js
	tabsScript string
)

const (
	fixedFont = "font-family:Menlo,Consolas,'DejaVu Sans Mono',monospace"
	codeStyle = "font-size:13px;margin:0;padding:0;line-height:1.4;white-space:pre-wrap;overflow-wrap:normal;word-break:normal;overflow-x:auto;background-color:transparent"
	hairline  = "1px solid rgba(128,128,128,0.4)"
	faintLine = "1px solid rgba(128,128,128,0.15)"
	emPerCell = 0.61
	spaced    = "margin:0 0 0.8em 0"
)

type htmlWriter struct {
	strings.Builder
	lit  []string // the keys that something lights, in order
	seen map[string]bool
}

// HTML is the document as a fragment for a notebook. It is complete without its style and script.
func (d Document) HTML() string {
	w := &htmlWriter{seen: map[string]bool{}}
	// The last two classes keep MathJax from reading a user's $ as mathematics.
	w.WriteString(`<div class="ad-root tex2jax_ignore mathjax_ignore" style="width:100%;text-align:left">`)
	w.blocks(d)
	w.WriteString("<style>" + styleSheet)
	for _, look := range looks {
		if look.light != "" {
			w.printf(".ad-%s{color:%s!important}", look.class, look.light)
			w.printf(`[data-jp-theme-light="false"] .ad-%[1]s,.vscode-dark .ad-%[1]s{color:%s!important}`, look.class, look.dark)
		}
	}
	for _, key := range w.lit {
		w.printf(".ad-root:has(.ad-lights-%[1]s:hover) .ad-is-%[1]s{background-color:var(--ad-lit)!important}", key)
	}
	w.WriteString("</style></div>")
	return w.String()
}

// Page is the document as a file that a browser opens.
func (d Document) Page() string {
	return `<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>adrepl</title></head>
<body style="margin:2em;font-family:system-ui,sans-serif;color:#1a1a1a;background:#fff">
` + d.HTML() + "\n</body></html>\n"
}

// Escape is text as HTML or SVG shows it.
func Escape(text string) string { return html.EscapeString(Printable(text)) }

func (w *htmlWriter) printf(format string, args ...any) { fmt.Fprintf(&w.Builder, format, args...) }

func (w *htmlWriter) blocks(blocks []Block) {
	for _, block := range blocks {
		block.html(w)
	}
}

func (w *htmlWriter) spans(spans []Span) {
	for _, span := range merged(spans) {
		if span.Style == Plain || span.Style == drawn {
			w.WriteString(Escape(span.Text))
			continue
		}
		look := looks[span.Style]
		var style []string
		if look.mid != "" {
			style = append(style, "color:"+look.mid)
		}
		if look.bold {
			style = append(style, "font-weight:bold")
		}
		w.printf(`<span class="ad-%s" style="%s">%s</span>`, look.class, strings.Join(style, ";"), Escape(span.Text))
	}
}

// open starts an element that takes part in pointing.
func (w *htmlWriter) open(tag, class, style string, links Links) {
	w.printf(`<%s class="%s`, tag, class)
	for _, key := range links.Is {
		w.WriteString(" ad-is-" + Escape(key))
	}
	for _, key := range links.Lights {
		w.WriteString(" ad-lights-" + Escape(key))
		if !w.seen[key] {
			w.seen[key], w.lit = true, append(w.lit, key)
		}
	}
	if links.Tooltip != "" {
		w.WriteString(`" title="` + Escape(links.Tooltip))
	}
	w.printf(`"%s style="%s">`, PlaceAttributes(links.At), style)
}

// PlaceAttributes are those of an element of HTML or SVG that stems from the user's text, with a space before each.
func PlaceAttributes(at ir.Span) string {
	if !at.IsUsers() {
		return ""
	}
	return fmt.Sprintf(` data-line="%d" data-source="%s"`, at.Line(), Escape(at.Source.Name))
}

// HTML is the cell's text, for a script to put in place of another's.
func (c Cell) HTML() string {
	var w htmlWriter
	w.spans(c)
	return w.String()
}

func (h Heading) html(w *htmlWriter) {
	w.printf(`<div style="font-weight:bold;margin:0 0 0.3em 0">%s</div>`, Escape(string(h)))
}

func (p Paragraph) html(w *htmlWriter) {
	w.printf(`<div style="%s;max-width:60em">`, spaced)
	for _, span := range p {
		pieces := strings.Split(span.Text, "`")
		if len(pieces)%2 == 0 {
			pieces = []string{span.Text} // the backticks do not pair up
		}
		for i, piece := range pieces {
			if i%2 == 0 {
				w.spans([]Span{span.Style.Of(piece)})
			} else {
				w.WriteString("<code>" + Escape(piece) + "</code>")
			}
		}
	}
	w.WriteString("</div>")
}

func (c Code) html(w *htmlWriter) { c.htmlWithin(w, unlimited) }

// htmlWithin cuts the notes to a width. A line wraps only if the page has no room for it.
func (c Code) htmlWithin(w *htmlWriter, width int) {
	w.printf(`<div style="%s"><pre class="ad-code" style="%s;%s">`, spaced, codeStyle, fixedFont)
	for _, line := range c.composed(width) {
		style := "display:block;min-height:1.4em;" + hangingStyle(line.Spans)
		if wash := markLooks[line.Mark].wash; wash != "" {
			style += ";background-color:" + wash
		}
		w.open("span", "ad-line", style, line.Links)
		w.spans(line.Spans)
		w.WriteString("\n</span>")
	}
	w.WriteString("</pre></div>")
}

func (tb Table) html(w *htmlWriter) {
	cell := func(tag string, column, columns int, style string, spans []Span) {
		align := "left"
		if tb.alignsRight(column) {
			align = "right"
		}
		if w.WriteString("<" + tag); columns > 1 {
			w.printf(` colspan="%d"`, columns)
		}
		w.printf(` style="text-align:%s;vertical-align:top;padding:0.15em 0.9em 0.15em 0.3em;%s">`, align, style)
		if column+1 == tb.Code && tag == "td" {
			w.printf(`<div style="%s">`, hangingStyle(spans))
			w.spans(spans)
			w.WriteString("</div>")
		} else {
			w.spans(spans)
		}
		w.printf("</%s>", tag)
	}
	w.printf(`<div style="%s;overflow-x:auto"><table class="ad-table" style="margin:0;border-collapse:collapse;table-layout:auto;font-size:1em">`, spaced)
	if len(tb.Header) > 0 {
		w.WriteString("<thead><tr>")
		for column, title := range tb.Header {
			cell("th", column, 1, "white-space:nowrap;border-bottom:"+hairline, []Span{Plain.Of(title)})
		}
		w.WriteString("</tr></thead>")
	}
	w.WriteString("<tbody>")
	ruled := slices.ContainsFunc(tb.Rows, func(r Row) bool { return r.Continues })
	for i, row := range tb.Rows {
		style := "background-color:transparent"
		if ruled && i > 0 && !row.Continues {
			style += ";border-top:" + faintLine
		}
		w.open("tr", "ad-row", style, row.Links)
		for column, spans := range row.Cells {
			columns := 1
			if row.runsOn(column) {
				columns = len(tb.Header) - column
			}
			cell("td", column, columns, "white-space:pre-wrap;overflow-wrap:normal;word-break:normal;"+fixedFont, spans)
		}
		w.WriteString("</tr>")
	}
	w.WriteString("</tbody></table></div>")
}

// hangingStyle indents the rest of a line of code, where it wraps, further than its start.
func hangingStyle(spans []Span) string {
	indent, _ := margin(spans)
	return fmt.Sprintf("padding-left:%.1[1]fem;text-indent:-%.1[1]fem", emPerCell*float64(SpansWidth(indent)+hang))
}

// Script runs in a trusted notebook. It calls a function of source with the display's element and with data.
func Script[T any](source, function string, data T) Block {
	text, err := json.Marshal(data) // it escapes < and &, so no text can end the script
	if err != nil {
		panic(err)
	}
	return NotebookOnly{Raw{HTML: fmt.Sprintf("<script>{%s\n%s(document.currentScript.parentNode, %s);}</script>", source, function, text)}}
}

// notebookWidth is the characters that a cell holds on a laptop or a projector.
const notebookWidth = 108

// The columns are laid out as for a terminal of that width. In a narrower page they stand one above the other.
func (cs Columns) html(w *htmlWriter) {
	if _, spare := cs.codeWidths(notebookWidth); spare < 0 && len(cs) > 1 {
		if narrower := cs.wrapped(notebookWidth); narrower != nil {
			cs = narrower
		}
	}
	widths, spare := cs.codeWidths(notebookWidth)
	w.WriteString(`<div class="ad-columns" style="display:flex;flex-wrap:wrap">`)
	for i, column := range cs {
		w.WriteString(`<div class="ad-column" style="font-size:13px;margin:0 1.5em 0 0;max-width:100%;min-width:0">`)
		if column.Title != "" {
			w.printf(`<div style="font-weight:bold;margin:0 0 0.3em 0;border-bottom:%s">%s</div>`, hairline, Escape(column.Title))
		}
		room := widths[i] + max(0, spare)
		column.Code.htmlWithin(w, room)
		spare -= max(0, linesWidth(column.Code.composed(room))-widths[i])
		w.WriteString("</div>")
	}
	w.WriteString("</div>")
}

func (ts Tabs) html(w *htmlWriter) {
	w.WriteString(`<div class="ad-tabs">`)
	for i, tab := range ts {
		Fold{tab.Title, i == 0, tab.Body}.html(w)
	}
	w.WriteString("<script>" + tabsScript + "</script></div>")
}

func (f Fold) html(w *htmlWriter) {
	open := ""
	if f.Open {
		open = ` open="open"`
	}
	w.printf(`<details%s style="margin:0 0 0.4em 0"><summary style="cursor:pointer;font-weight:bold;margin:0 0 0.3em 0">%s</summary>`, open, Escape(f.Title))
	w.blocks(f.Body)
	w.WriteString("</details>")
}

func (n NotebookOnly) html(w *htmlWriter) { w.blocks(n) }

func (TerminalOnly) html(*htmlWriter) {}

func (r Raw) html(w *htmlWriter) {
	switch {
	case r.HTML != "":
		w.WriteString(r.HTML)
	case r.Text != nil:
		Verbatim(r.Text(FileWidth, false)).html(w)
	default:
		w.blocks(r.Fallback)
	}
}
