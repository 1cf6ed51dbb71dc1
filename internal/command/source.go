package command

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/decompile"
	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/view"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

func (c *call) showSource() error {
	f, err := c.functionArgument()
	if err != nil {
		return err
	}
	if f.Of != nil {
		f = f.Of
	}
	if _, err := derivativeOf(f, ir.OpVJP); err != nil {
		return err
	}
	workspace := &sourceWorkspace{call: c, functions: map[string]*lang.Function{}}
	sig := workspace.Signature(f.Func)
	if sig == nil {
		return &ir.Error{
			Span:    c.arg(),
			Message: ":source needs the name of a fn of yours that takes no function and no &mut, since it writes rules for that name",
			Help:    fmt.Sprintf("wrap %s in such a fn, or look at its derivative with :ir or :rule", c.arg().Text()),
		}
	}
	// The derivative of a function with a pair of its own is that pair.
	text := workspace.Text(sig.Forward) + "\n\n" + workspace.Text(sig.Reverse)
	if sig.Forward == "" {
		if text, err = decompile.Write(c.ctx, f.Func, workspace, c.Settings().Derivatives()); err != nil {
			return err
		}
	}
	doc := display.Document{view.Source(text)}
	if strings.EqualFold(filepath.Ext(pathIn(c.to)), ".ad") {
		return c.write(doc.Text(0), nil)
	}
	return c.show(doc)
}

// A sourceWorkspace tells package source which names it can use.
type sourceWorkspace struct {
	*call
	functions map[string]*lang.Function // nil for a name that cannot be called with plain data
	globals   []lang.Definition
}

func (s *sourceWorkspace) Text(name string) string {
	if definition, ok := s.workspace.Lookup(name); ok {
		return definition.Span.Text()
	}
	return ""
}

func (s *sourceWorkspace) Signature(f *ir.Func) *decompile.Signature {
	named, ok := s.functions[f.Name]
	if !ok && s.Text(f.Name) != "" {
		named, _ = s.functionOf(f.Name) // one that takes a function fails, and is written out instead
		s.functions[f.Name] = named
	}
	if named == nil || named.Item == nil || named.Captures > 0 || named.Func.Span != f.Span ||
		!slices.Equal(named.Result.Leaves(), f.Results) || !slices.Equal(ir.TypesOf(named.Func.Params()), ir.TypesOf(f.Params())) {
		return nil
	}
	sig := &decompile.Signature{Name: f.Name, Result: named.Result}
	for _, p := range named.Params {
		if strings.HasPrefix(p.Type, "&mut") || strings.Contains(p.Type, "fn(") {
			return nil
		}
		sig.Params = append(sig.Params, decompile.Param{Name: p.Name, Shape: p.Shape, NoDiff: p.NoDiff})
	}
	halves := map[string]string{}
	for _, rule := range s.workspace.Rules(f.Name) {
		if definition, ok := s.workspace.Lookup(rule.Name); ok && definition.Span == rule.Span {
			halves[rule.Attribute] = rule.Name
		}
	}
	if halves["forward"] != "" && halves["reverse"] != "" {
		sig.Forward, sig.Reverse = halves["forward"], halves["reverse"]
	}
	return sig
}

func (s *sourceWorkspace) Global(g *ir.Global) (name string, shape *ir.Shape, leaf int) {
	if s.globals == nil {
		s.globals = s.workspace.Definitions()
	}
	for _, definition := range s.globals {
		if leaf := slices.Index(definition.Globals, g); leaf >= 0 && len(definition.Shape.Leaves()) == len(definition.Globals) {
			return definition.Name, definition.Shape, leaf
		}
	}
	return "", nil, 0
}
