package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/internal/untrusted"
	"github.com/adrepl/adrepl/ir"
)

// exchangeCommands take code in and out.
func exchangeCommands() []Command {
	return []Command{
		{"import", TakesPath, (*call).importIR},
		{"export", TakesFunction, (*call).export},
	}
}

func (c *call) importIR() error {
	name, err := c.takeImportedName()
	if err != nil {
		return err
	}
	source, err := c.importedSource()
	if err != nil {
		return err
	}
	file, err := ir.ReadJSON(source)
	if err != nil {
		return err
	}
	code, err := guarded(file.Main)
	if err != nil {
		return err
	}
	fn, err := c.declaration(name, file, source.Name)
	if err != nil {
		return err
	}
	for _, text := range file.Types {
		if err := c.importType(text, source.Name); err != nil {
			return err
		}
	}
	// The definition's text holds the JSON itself, so that :save does not depend on the file.
	again := &ir.Source{Name: source.Name, Text: ":import " + strings.TrimSpace(source.Text) + " as " + name.Name}
	fn.Imported = code
	return c.define(syntax.At(ir.Span{Source: again, End: len(again.Text)}, fn))
}

// takeImportedName takes `as NAME` off the words.
func (c *call) takeImportedName() (*syntax.Name, error) {
	n := len(c.words)
	if n < 3 || c.words[n-2].Text() != "as" {
		return nil, &ir.Error{Message: ":import needs a file, and a name for its function", Help: "write :import f.json as g, say"}
	}
	file := c.words[:n-2]
	c.words = c.words[n-1:]
	x, _ := c.expr()
	name, ok := x.(*syntax.Name)
	if !ok || name.Qualifier != "" {
		return nil, &ir.Error{Span: c.arg(), Message: c.arg().Text() + " cannot be the name of a function"}
	}
	c.words = file
	return name, nil
}

// importedSource is the JSON in the file that the argument names, or else the argument itself.
func (c *call) importedSource() (*ir.Source, error) {
	arg := c.arg()
	if strings.HasPrefix(arg.Text(), "{") {
		return &ir.Source{Name: arg.Source.Name, Text: arg.Text(), LinesBefore: arg.Line() - 1}, nil
	}
	path := c.files.Locate(pathIn(arg), arg, "")
	data, err := c.files.Read(path, syntax.MaxInputBytes)
	if err != nil {
		return nil, c.files.Error(arg, "read", path, err)
	}
	return syntax.NewSource(path, data), nil
}

func guarded(main *ir.Func) (*syntax.Import, error) {
	for _, v := range slices.Concat(main.Params(), main.Body.Yield) {
		if v.IsTape() || v.Type.Sparse > 0 {
			return nil, &ir.Error{
				Span: main.Span, Message: fmt.Sprintf("%s is the first function, so it cannot take or give a %v", main.Name, v.Type),
				Help: "the first function is the one that is called: it makes its own tape, and deals in plain arrays",
			}
		}
	}
	code := &syntax.Import{Main: main}
	for _, f := range ir.Reachable(main) {
		for in := range f.Body.All() {
			code.IsDerivative = code.IsDerivative || in.Role != ir.Primal || in.Op == ir.OpTape
		}
	}
	var err error
	code.Funcs, err = untrusted.Guard(main)
	return code, err
}

// declaration is a fn with the file's signature, and a body that fits any.
func (c *call) declaration(name *syntax.Name, file *ir.File, path string) (*syntax.Func, error) {
	const body = "{ loop {} }"
	signature := file.Signature
	if signature == "" {
		signature = flatSignature(file.Main).String()
	}
	stmt, err := c.parseItem("fn "+name.Name+signature+" "+body, "the signature in "+path)
	if err != nil {
		return nil, err
	}
	fn, ok := stmt.(*syntax.Func)
	if !ok || !strings.HasPrefix(signature, "(") || fn.Body.Span().Text() != body {
		return nil, &ir.Error{Message: fmt.Sprintf("the signature in %s is not one", path), Help: "a signature looks like (x: f64, p: Point) -> f64"}
	}
	fn.Name = name
	return fn, nil
}

// parseItem gives nil if the text is not one entry.
func (c *call) parseItem(text, place string) (syntax.Stmt, error) {
	input, err := syntax.Parse(c.ctx, &ir.Source{Name: place, Text: text})
	if err != nil || len(input.Entries) != 1 {
		return nil, err
	}
	return input.Entries[0], nil
}

// importType defines a type of the file's, unless the workspace has it already.
func (c *call) importType(text, path string) error {
	stmt, err := c.parseItem(text+";", "a type in "+path)
	if err != nil {
		return err
	}
	name := typeNameOf(stmt)
	if name == "" {
		return &ir.Error{Message: fmt.Sprintf("%s lists as a type what is none: %s", path, format.Clip(text, 60)), Help: "a type is a struct, an enum or an alias"}
	}
	known, isDefined := c.workspace.Lookup(name)
	if !isDefined {
		return c.define(stmt)
	}
	if strings.Join(strings.Fields(known.Signature), "") != strings.Join(strings.Fields(text), "") {
		return &ir.Error{
			Message: fmt.Sprintf("%s needs `%s`, but here %s is `%s`", path, text, name, known.Signature),
			Help:    "define it as the file does, or rename it in the file",
		}
	}
	return nil
}

// typeNameOf is the name that stmt gives to a type, or "".
func typeNameOf(stmt syntax.Stmt) string {
	switch item := stmt.(type) {
	case *syntax.Struct:
		return item.Name.Name
	case *syntax.Enum:
		return item.Name.Name
	case *syntax.Alias:
		return item.Name.Name
	}
	return ""
}

func (c *call) define(item syntax.Stmt) error {
	entry, err := c.workspace.Compile(c.ctx, item)
	if err != nil {
		return err
	}
	warnings, notes := entry.Commit()
	c.Report(format.Warning, warnings...)
	c.Report(format.Note, notes...)
	return nil
}
