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
	operator := f.Operator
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
			Message: ":source writes rules for a name, so it needs a fn of yours that is neither generic nor a method, and takes no function and no &mut",
			Help:    fmt.Sprintf("wrap %s in such a fn, or look at its derivative with :ir or :rule", c.arg().Text()),
		}
	}
	// The derivative of a function with a rule of its own is that rule.
	text, isForward := "", operator == "jvp" || operator == "jacfwd"
	switch jvp := workspace.rules(sig.Name)["jvp"]; {
	case isForward && jvp != "":
		text = workspace.Text(jvp)
	case isForward:
		text, err = decompile.WriteJVP(c.ctx, f.Func, workspace, c.Settings().Derivatives())
	case sig.Forward != "":
		text = workspace.Text(sig.Forward) + "\n\n" + workspace.Text(sig.Reverse)
	default:
		text, err = decompile.Write(c.ctx, f.Func, workspace, c.Settings().Derivatives())
	}
	if err != nil {
		return err
	}
	if operator == "hessian" || operator == "hvp" {
		c.note("this is the first derivative of %s, which %s differentiates again: :ir %s opt shows all of that", sig.Name, operator, c.shortArg())
	}
	doc := display.Document{view.Source(text)}
	if strings.EqualFold(filepath.Ext(pathIn(c.to)), ".ad") {
		return c.write(doc.Text(0), nil)
	}
	return c.show(doc)
}

// A sourceWorkspace tells package decompile which names it can use.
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
	if definition, isDefined := s.workspace.Lookup(f.Name); !ok && isDefined && definition.Method == "" {
		named, _ = s.functionOf(f.Name) // one that takes a function fails, and is written out instead
		s.functions[f.Name] = named
	}
	if named == nil || !named.IsItem || named.IsGeneric || named.Captures > 0 || named.Func.Span != f.Span ||
		!slices.Equal(named.Result.Leaves(), f.Results) || !slices.Equal(ir.TypesOf(named.Func.Params()), ir.TypesOf(f.Params())) {
		return nil
	}
	sig := &decompile.Signature{Name: f.Name, Result: named.Result, ResultType: named.ResultType}
	for _, p := range named.Params {
		if p.RefMut || p.HoldsFunction {
			return nil
		}
		sig.Params = append(sig.Params, decompile.Param{Name: p.Name, Shape: p.Shape, Type: p.Type, NoDiff: p.NoDiff})
	}
	if rules := s.rules(f.Name); rules["forward"] != "" && rules["reverse"] != "" {
		sig.Forward, sig.Reverse = rules["forward"], rules["reverse"]
	}
	return sig
}

// rules gives, by attribute, the rules of a function that still have their names.
func (s *sourceWorkspace) rules(name string) map[string]string {
	names := map[string]string{}
	for _, rule := range s.workspace.Rules(name) {
		if definition, ok := s.workspace.Lookup(rule.Name); ok && definition.Span == rule.Span {
			names[rule.Attribute] = rule.Name
		}
	}
	return names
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
