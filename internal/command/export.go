package command

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/export"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

func (c *call) export() error {
	path := pathIn(c.to)
	extension := filepath.Ext(path)
	base, stem := strings.TrimSuffix(path, extension), strings.TrimSuffix(filepath.Base(path), extension)
	if extension != ".c" && extension != ".py" {
		return &ir.Error{Span: c.to, Message: ":export writes C or Python, so it needs --to FILE.c or --to FILE.py", Help: ":ir F --to FILE.json writes the IR"}
	}
	if stem == "" || strings.ContainsFunc(stem, func(r rune) bool { return !unicode.IsPrint(r) || strings.ContainsRune(`"\?`, r) }) {
		return &ir.Error{Span: c.to, Message: "C cannot include a header of this name", Help: "use letters, digits and _"}
	}
	f, err := c.functionArgument()
	if err != nil {
		return err
	}
	exported, err := c.exportable(f, stem)
	if err != nil {
		return err
	}
	files, err := export.Write(c.ctx, exported, stem)
	if err != nil {
		return err
	}
	texts, name := map[string]string{".h": files.Header, ".c": files.C, ".py": files.Python}, files.CName
	extensions := []string{".h", ".c"}
	if extension == ".py" {
		extensions, name = append(extensions, ".py"), files.PythonName
	}
	if err := c.writeExport(base, extensions, texts); err != nil {
		return err
	}
	for _, at := range files.Omitted {
		c.Report(format.Warning, &ir.Error{Span: at, Message: "exported code prints nothing, so this is left out"})
	}
	if name != exported.Name {
		c.note("the function is called %s there", name)
	}
	return nil
}

// exportable compiles f. An expression, which has no name, takes that of its file.
func (c *call) exportable(f *lang.Function, stem string) (export.Function, error) {
	exported := export.Function{Name: stem, Result: f.Result, Global: c.Global}
	x, _ := c.expr() // it has been parsed before
	if name, ok := x.(*syntax.Name); ok {
		exported.Name = name.Name
	}
	exported.Declaration = "fn " + exported.Name + signatureOf(f).String()
	outputs := []*ir.Shape{f.Result}
	for _, p := range f.Params {
		if exported.Params = append(exported.Params, export.Param{Name: p.Name, Shape: p.Shape}); p.RefMut {
			outputs = append(outputs, p.Shape)
			exported.Result = &ir.Shape{Form: ir.TupleForm, Parts: outputs}
		}
	}
	code, err := c.standalone(f, f.Func)
	if err == nil {
		exported.Code, err = c.compileForOutside(code)
	}
	return exported, err
}

// compileForOutside builds in the careful derivatives, which a session compiles only once it has met a NaN.
func (c *call) compileForOutside(f *ir.Func) (*ir.Func, error) {
	options := c.Settings().Derivatives()
	options.NaN = ad.RepairNaN
	expanded, err := ad.Expand(c.ctx, f, options)
	if err != nil {
		return nil, err
	}
	return c.Compile(withCallersNames(expanded))
}

// withCallersNames copies root so that what a built-in returns has no name. Once it is inlined, it takes the user's.
func withCallersNames(root *ir.Func) *ir.Func {
	copies := map[*ir.Func]*ir.Func{}
	for _, f := range ir.Reachable(root) {
		copies[f] = f.Clone()
	}
	for _, f := range copies {
		for in := range f.Body.All() {
			in.Callee = copies[in.Callee]
		}
		for _, v := range f.Body.Yield {
			if f.Builtin && v.Def != nil {
				v.Name = ""
			}
		}
	}
	return copies[root]
}

// writeExport replaces the file that --to names, but beside it only what an export wrote.
func (c *call) writeExport(base string, extensions []string, texts map[string]string) error {
	var paths []string
	for _, extension := range extensions {
		path := base + extension
		paths = append(paths, path)
		if _, err := c.files.Stat(path); err != nil || path == pathIn(c.to) {
			continue
		}
		const longest = 1 << 30
		old, _ := c.files.Read(path, longest)
		if first, _, _ := bytes.Cut(old, []byte("\n")); !bytes.Contains(first, []byte(export.Mark)) {
			return &ir.Error{Span: c.to, Message: fmt.Sprintf("this would also replace %s, which :export did not write", path), Help: "choose another name, or remove that file"}
		}
	}
	for i, path := range paths {
		if err := c.files.Write(path, []byte(texts[extensions[i]])); err != nil {
			return c.files.Error(c.to, "write", path, err)
		}
	}
	c.shown = true
	c.note("wrote %s and %s", strings.Join(paths[:len(paths)-1], ", "), paths[len(paths)-1])
	return nil
}
