package site

import (
	"bytes"
	"embed"
	"html/template"
	"strings"
)

//go:embed pages
var pages embed.FS

var templates = template.Must(template.ParseFS(pages, "pages/*.html"))

// A frame is what every page of the playground and the manual has.
type frame struct {
	Title     string
	Part      string // "playground" or "manual"
	Root      string // the way from the page to the top of the site
	Version   string
	CourseURL string // from the top; empty without a course
}

func (b *builder) frame(part, title, path string) frame {
	f := frame{Title: title, Part: part, Root: "./" + strings.Repeat("../", strings.Count(path, "/")), Version: b.version}
	if !b.NoCourse {
		f.CourseURL = courseURL
	}
	return f
}

// page writes a page of the site from its template.
func page[Data any](b *builder, path, template string, data Data) error {
	var html bytes.Buffer
	if err := templates.ExecuteTemplate(&html, template, data); err != nil {
		return err
	}
	return b.write(path, html.Bytes())
}
