package command

import (
	"errors"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/internal/view"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// operatorForms are the operations that have no name, as functions.
var operatorForms = map[string]struct{ name, text string }{
	"+": {"add", "|x, y| { let z = x + y; z }"}, "-": {"subtract", "|x, y| { let z = x - y; z }"},
	"*": {"multiply", "|x, y| { let z = x * y; z }"}, "/": {"divide", "|x, y| { let z = x / y; z }"},
	"%": {"remainder", "|x, y| { let z = x % y; z }"}, "as": {"convert", "|x: f64| { let y = x as f32; y }"},
	"[]": {"index", "|a: [f64], i: i64| { let y = a[i]; y }"},
}

func (c *call) showRule() error {
	name := strings.TrimSuffix(c.arg().Text(), ";")
	if name == "**" || name == "^" {
		name = "pow"
	}
	if slices.Contains([]string{"<", "<=", ">", ">=", "==", "!=", "&&", "||", "!", "if"}, name) {
		return c.show(display.Document{display.Sentence(
			"%s needs no rule: a bool has no derivative. A branch is differentiated along the arm that ran, as :tape shows.", name)})
	}
	if operator, assigns := strings.CutSuffix(name, "="); assigns && operatorForms[operator].text != "" {
		name = operator
	}
	rule := view.Rule{Name: name, IsPrimitive: operatorForms[name].text != ""}
	for _, written := range c.workspace.Rules(name) {
		rule.Written = append(rule.Written, written.Span)
	}
	f, err := c.ruleSubject(name)
	if err == nil && !f.GivesFunction && !slices.ContainsFunc(f.Func.Results, ir.Type.HasFloats) {
		return c.show(display.Document{display.Sentence("%s needs no rule: it gives %s, which has no derivative.", name, f.ResultType)})
	}
	if err == nil {
		rule.Reverse, err = c.derive(f, ir.OpVJP)
	}
	if err == nil && len(rule.Written) == 0 {
		rule.Forward, err = c.derive(f, ir.OpJVP)
	}
	var fault *ir.Error
	if errors.As(err, &fault) && len(rule.Written) > 0 {
		rule.NoPullback, err = fault.Message, nil
	}
	if err != nil {
		return err
	}
	return c.showLayout(rule.Document)
}

// ruleSubject lowers the function that :rule names.
func (c *call) ruleSubject(name string) (*lang.Function, error) {
	form, isOperator := operatorForms[name]
	switch {
	case name == "pow":
		return c.functionOf(name)
	case !isOperator:
		return c.functionArgument()
	}
	f, err := c.functionOf(form.text)
	if err != nil {
		return nil, err
	}
	named := *f
	named.Func = f.Func.Clone()
	named.Func.Name = form.name
	return &named, nil
}

// functionOf lowers a function expression that the user did not write.
func (c *call) functionOf(text string) (*lang.Function, error) {
	source := &ir.Source{Name: ":" + c.name, Text: text, Prelude: true}
	x, err := syntax.ParseExpr(c.ctx, ir.Span{Source: source, End: len(text)})
	if err != nil {
		return nil, err
	}
	return c.workspace.Function(c.ctx, x)
}
