package command

import (
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/settings"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

func workspaceCommands() []Command {
	return []Command{
		{"time", TakesExpr, (*call).time},
		{"help", TakesTopic, (*call).help},
		{"list", TakesNothing, (*call).list},
		{"type", TakesExpr, (*call).typeOf},
		{"load", TakesPath, (*call).load},
		{"save", TakesPath, (*call).save},
		{"save!", TakesPath, (*call).save},
		{"edit", TakesOptionalName, (*call).edit},
		{"set", TakesSetting, (*call).set},
		{"reset", TakesNothing, (*call).reset},
		{"quit", TakesNothing, func(*call) error { return ErrQuit }},
		{"tour", TakesNothing, (*call).tour},
	}
}

func (c *call) list() error {
	var code display.Code
	for _, d := range c.workspace.Definitions() {
		line := display.NewLine(display.Plain.Of(c.summary(d)))
		switch {
		case d.Broken != nil:
			line.Spans = append(line.Spans, display.OutOfScope.Of("  // broken: "+d.Broken.Message))
		case d.RuleFor != "":
			line.Spans = append(line.Spans, display.Faint.Of("  // a rule for "+d.RuleFor))
		}
		code = append(code, line)
	}
	if code == nil {
		return c.showText("Nothing is defined yet.")
	}
	return c.show(display.Document{code})
}

// summary is a definition on one line: its signature, and the start of a global's value.
func (c *call) summary(d lang.Definition) string {
	const valueColumns, unbroken = 48, 1 << 20
	if d.Kind != lang.GlobalKind || d.Shape == nil {
		return d.Signature
	}
	if d.Shape.Form == ir.TextForm { // a function, which prints as "name: type"
		name, _, _ := strings.Cut(d.Shape.Name, ": fn(")
		return d.Signature + " = " + format.Clip(name, valueColumns)
	}
	text := c.value(d.Shape, d.Globals).Short(c.Settings().Digits(), unbroken)
	text, size, shortened := strings.Cut(text, "  // ")
	text = format.Clip(strings.Join(strings.Fields(text), " "), valueColumns)
	if shortened {
		text += "  // " + size
	}
	return d.Signature + " = " + text
}

func (c *call) value(shape *ir.Shape, globals []*ir.Global) format.Value {
	v := format.Value{Shape: shape}
	for _, g := range globals {
		v.Leaves = append(v.Leaves, c.Global(g))
	}
	return v
}

func (c *call) typeOf() error {
	x, err := c.expr()
	if err != nil {
		return err
	}
	text, err := c.workspace.TypeOf(c.ctx, x)
	if err != nil {
		return err
	}
	return c.showText(text)
}

func (c *call) load() error { return c.Load(pathIn(c.arg()), c.arg()) }

func (c *call) set() error {
	words := strings.Fields(strings.ReplaceAll(strings.TrimSuffix(c.arg().Text(), ";"), "=", " "))
	if len(words) == 0 {
		table := display.Table{Header: []string{"setting", "value", "meaning"}}
		for _, s := range settings.All() {
			meaning := s.Summary
			if len(s.Values) > 1 {
				meaning += ": " + format.List(s.Values, "or")
			}
			table.Rows = append(table.Rows, display.NewRow(display.Plain.Of(s.Name), display.Strong.Of(c.Settings()[s.Name]), display.Faint.Of(meaning)))
		}
		return c.show(display.Document{table})
	}
	if value, ok := c.Settings()[settings.Canonical(words[0])]; ok && len(words) == 1 {
		return c.showText(value)
	}
	changed, err := c.Settings().With(words[0], strings.Join(words[1:], " "))
	if err != nil {
		err.Span = c.arg()
		return err
	}
	c.Keep(changed)
	return nil
}

// reset forgets every definition and global. The settings stay.
func (c *call) reset() error {
	c.Reset()
	return nil
}
