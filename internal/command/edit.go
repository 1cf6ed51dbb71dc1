package command

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/adrepl/adrepl/internal/files"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// A Draft is text in the editor, and the name that it was opened for.
type Draft struct{ name, text string }

func (c *call) edit() error {
	if c.front.Edit == nil {
		return &ir.Error{Message: ":edit needs a terminal, or piped input and $EDITOR", Help: "enter the definition again with your changes"}
	}
	opened, err := c.draftOf(syntax.Composed(c.arg().Text()))
	if err != nil {
		return err
	}
	text, err := c.runEditor(opened.text)
	if err != nil {
		return &ir.Error{Message: "the editor failed, so nothing was entered: " + err.Error()}
	}
	// Entering a function again would drop its rules.
	if text == opened.text && opened != *c.FailedEdit() {
		c.note("nothing was changed")
		return nil
	}
	*c.FailedEdit() = Draft{}
	if err = c.Enter(syntax.NewSource("edit", []byte(text))); err != nil {
		*c.FailedEdit() = Draft{opened.name, text}
		c.note("your text is kept: :edit opens it again")
	}
	return err
}

// draftOf is the text to edit: an edit that failed, else the definition of name,
// else a new function. With no name, the latest function stands in.
func (c *call) draftOf(name string) (Draft, error) {
	if c.FailedEdit().text != "" && (name == "" || name == c.FailedEdit().name) {
		return *c.FailedEdit(), nil
	}
	if name == "" {
		for _, d := range slices.Backward(c.workspace.Definitions()) {
			if d.Kind == lang.FunctionKind && !d.Shadowed {
				return c.draftOf(d.Name)
			}
		}
		return Draft{}, nil
	}
	d, defined := c.workspace.Lookup(name)
	if !defined {
		x, _ := syntax.ParseExpr(c.ctx, c.arg())
		if _, isName := x.(*syntax.Name); !isName {
			return Draft{}, &ir.Error{Span: c.arg(), Message: ":edit takes the name of a definition", Help: ":list shows them"}
		}
		return Draft{name, "fn " + name + "(x: f64) -> f64 {\n    todo()\n}\n"}, nil
	}
	text, whyNot, err := c.sourceOf(d)
	if err == nil && whyNot != "" {
		err = &ir.Error{Span: c.arg(), Message: name + " cannot be edited: " + whyNot}
	}
	return Draft{name, text + "\n"}, err
}

func (c *call) runEditor(text string) (string, error) {
	folder, err := os.MkdirTemp("", "adrepl")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(folder) }() // at worst, a temporary file stays
	path := filepath.Join(folder, "edit.ad")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return "", err
	}
	if err := c.WaitForUser(func() error { return c.front.Edit(c.ctx, path) }); err != nil {
		return "", err
	}
	data, err := files.System{}.Read(path, syntax.MaxInputBytes)
	return string(data), err
}
