package site

import (
	"context"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/session"
)

// listings renders the fenced blocks of one page. It colours each example, and links it to the playground.
type listings struct {
	earlier []definition // of the examples so far, which later ones may use
}

// A definition is an entry that gives names a meaning.
type definition struct {
	text  string
	names []string
}

// RegisterFuncs is that of [renderer.NodeRenderer].
func (l *listings) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindFencedCodeBlock, func(w util.BufWriter, markdown []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		block := n.(*ast.FencedCodeBlock)
		_, err := w.WriteString(l.render(string(block.Language(markdown)), string(block.Lines().Value(markdown))))
		return ast.WalkContinue, err
	})
}

func (l *listings) render(language, code string) string {
	shown, program := html.EscapeString(code), syntax.StripPrompts(code)
	if language == "rust" {
		shown = coloured(code)
	} else if program == code {
		return "<pre tabindex=\"0\"><code>" + shown + "</code></pre>\n"
	}
	return fmt.Sprintf(`<div class="example"><pre tabindex="0"><code>%s</code></pre><a class="try" href="../%s">Open in the playground</a></div>`+"\n",
		shown, html.EscapeString(fragment(l.standAlone(program))))
}

var classNames = map[session.Class]string{
	session.Keyword: "keyword", session.TypeName: "type", session.Number: "number", session.String: "string",
	session.Comment: "comment", session.Attribute: "attribute", session.Command: "command", session.Builtin: "builtin",
}

func coloured(code string) string {
	var out strings.Builder
	done := 0
	for _, token := range session.Highlight(code) {
		fmt.Fprintf(&out, `%s<span class="code-%s">%s</span>`,
			html.EscapeString(code[done:token.Start]), classNames[token.Class], html.EscapeString(code[token.Start:token.End]))
		done = token.End
	}
	return out.String() + html.EscapeString(code[done:])
}

// standAlone puts before an example the latest earlier definition of each name that it uses and does not define.
func (l *listings) standAlone(example string) string {
	own := definitionsIn(example)
	wanted := map[string]bool{}
	want := func(text string, defined []definition) {
		for _, name := range namesIn(text) {
			wanted[name] = wanted[name] || !slices.ContainsFunc(defined, func(d definition) bool { return slices.Contains(d.names, name) })
		}
	}
	want(example, own)
	for _, d := range slices.Backward(l.earlier) {
		if slices.ContainsFunc(d.names, func(name string) bool { return wanted[name] }) {
			for _, name := range d.names {
				wanted[name] = false
			}
			example = d.text + "\n" + example
			want(d.text, append(own, d))
		}
	}
	l.earlier = append(l.earlier, own...)
	return example
}

func definitionsIn(program string) []definition {
	input, err := syntax.Parse(context.Background(), syntax.NewSource("", []byte(program)))
	if err != nil {
		return nil // an example of an error
	}
	var found []definition
	for _, entry := range input.Entries {
		d := definition{text: entry.Span().Text()}
		switch entry := entry.(type) {
		case *syntax.Func:
			d.names = []string{entry.Name.Name}
		case *syntax.Struct:
			d.names = []string{entry.Name.Name}
		case *syntax.Let:
			d.names = namesIn(entry.Pattern.Span().Text())
		}
		found = append(found, d)
	}
	return found
}

func namesIn(text string) []string {
	var names []string
	for _, piece := range syntax.Classify(text) {
		if piece.Class == syntax.ClassName {
			names = append(names, text[piece.Start:piece.End])
		}
	}
	return names
}
