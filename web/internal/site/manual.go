package site

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const readme = "README.md"

// A chapter is a page of the manual.
type chapter struct {
	Name     string // of its file in manual/
	Title    string
	Sections []section
	Body     template.HTML
}

type section struct{ ID, Title string }

// manual makes a page of the README and of each file in docs/.
func (b *builder) manual() error {
	b.Log("Writing the manual")
	sources, err := b.chapterSources()
	if err != nil {
		return err
	}
	chapters := make([]chapter, len(sources))
	for i, source := range sources {
		if chapters[i], err = b.convert(source); err != nil {
			return err
		}
	}
	chapters[0].Title = "Overview"
	for _, c := range chapters {
		path := "manual/" + c.Name
		err := page(b, path, "manual.html", struct {
			frame
			Chapter  chapter
			Chapters []chapter
		}{b.frame("manual", c.Title+" · adrepl", path), c, chapters})
		if err != nil {
			return err
		}
	}
	images, _ := filepath.Glob(b.source("docs/images/*.png")) // the pattern is valid
	for _, image := range images {
		if err := copyFile(filepath.Join(b.out, "manual", "images", filepath.Base(image)), image); err != nil {
			return err
		}
	}
	return nil
}

// chapterSources are in the order of the README's table of them, which is its last mention of each.
func (b *builder) chapterSources() ([]string, error) {
	overview, err := os.ReadFile(b.source(readme))
	if err != nil {
		return nil, err
	}
	sources, _ := fs.Glob(os.DirFS(b.root), "docs/*.md")                                         // the pattern is valid
	place := func(source string) uint { return uint(bytes.LastIndex(overview, []byte(source))) } // last, if it has none
	slices.SortStableFunc(sources, func(a, b string) int { return cmp.Compare(place(a), place(b)) })
	return append([]string{readme}, sources...), nil
}

func chapterName(source string) string {
	if source == readme {
		return "index.html"
	}
	return strings.TrimSuffix(path.Base(source), ".md") + ".html"
}

func (b *builder) convert(source string) (chapter, error) {
	markdown, err := os.ReadFile(b.source(source))
	if err != nil {
		return chapter{}, err
	}
	markdown = bytes.ReplaceAll(markdown, []byte(`src="docs/images/`), []byte(`src="images/`))
	converter := goldmark.New(
		goldmark.WithExtensions(extension.Table),
		goldmark.WithRendererOptions(html.WithUnsafe(), renderer.WithNodeRenderers(util.Prioritized(&listings{}, 0))),
	)
	c := chapter{Name: chapterName(source)}
	document := converter.Parser().Parse(text.NewReader(markdown))
	var links []*ast.Link
	taken := map[string]int{}
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // nothing here fails
		if link, ok := n.(*ast.Link); ok && entering {
			links = append(links, link)
		} else if heading, ok := n.(*ast.Heading); ok && entering {
			c.addHeading(heading, markdown, taken)
		}
		return ast.WalkContinue, nil
	})
	for _, link := range links {
		b.redirect(link, source)
	}
	var body strings.Builder
	err = converter.Renderer().Render(&body, markdown, document)
	c.Body = template.HTML(body.String())
	return c, err
}

// addHeading gives a heading the id that GitHub would, since the docs link to those.
func (c *chapter) addHeading(heading *ast.Heading, markdown []byte, taken map[string]int) {
	title := strings.NewReplacer("`", "", `\`, "").Replace(string(heading.Lines().Value(markdown)))
	id := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, title)
	if taken[id]++; taken[id] > 1 {
		id = fmt.Sprintf("%s-%d", id, taken[id]-1)
	}
	heading.SetAttributeString("id", []byte(id))
	switch heading.Level {
	case 1:
		c.Title = title
	case 2:
		c.Sections = append(c.Sections, section{id, title})
	}
}

// redirect points a link at the site's copy of its target. If the site has none, only the link's text stays.
func (b *builder) redirect(link *ast.Link, source string) {
	to, err := url.Parse(string(link.Destination))
	if err != nil || to.IsAbs() || to.Path == "" {
		return
	}
	target := path.Join(path.Dir(source), to.Path)
	switch folder, name := path.Split(target); {
	case target == readme || folder == "docs/" && path.Ext(name) == ".md":
		to.Path = chapterName(target)
		link.Destination = []byte(to.String())
	case folder == "notebooks/" && path.Ext(name) == ".ipynb" && !b.NoCourse:
		link.Destination = []byte("../" + labURL + "?path=" + name)
	default:
		for link.HasChildren() {
			link.Parent().InsertBefore(link.Parent(), link, link.FirstChild())
		}
		link.Parent().RemoveChild(link.Parent(), link)
	}
}
