package session

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// maxLoadDepth is how many files may be loading each other at once.
const maxLoadDepth = 64

func workspaceCommands() []command {
	return []command{
		{"time", takesExpr, (*call).time},
		{"help", takesTopic, (*call).help},
		{"list", takesNothing, (*call).list},
		{"type", takesExpr, (*call).typeOf},
		{"load", takesPath, (*call).load},
		{"save", takesPath, (*call).save},
		{"save!", takesPath, (*call).save},
		{"edit", takesOptionalName, (*call).edit},
		{"set", takesSetting, (*call).set},
		{"reset", takesNothing, (*call).reset},
		{"quit", takesNothing, func(*call) error { return ErrQuit }},
		{"tour", takesNothing, (*call).tour},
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
func (s *Session) summary(d lang.Definition) string {
	const valueColumns, unbroken = 48, 1 << 20
	if d.Kind != lang.GlobalKind || d.Shape == nil {
		return d.Signature
	}
	if d.Shape.Form == ir.TextForm { // a function, which prints as "name: type"
		name, _, _ := strings.Cut(d.Shape.Name, ": fn(")
		return d.Signature + " = " + format.Clip(name, valueColumns)
	}
	text := s.value(d.Shape, d.Globals).Short(s.settings.digits(), unbroken)
	text, size, shortened := strings.Cut(text, "  // ")
	text = format.Clip(strings.Join(strings.Fields(text), " "), valueColumns)
	if shortened {
		text += "  // " + size
	}
	return d.Signature + " = " + text
}

func (s *Session) value(shape *ir.Shape, globals []*ir.Global) format.Value {
	v := format.Value{Shape: shape}
	for _, g := range globals {
		v.Leaves = append(v.Leaves, s.globals.get(g))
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

func (c *call) load() error {
	path := c.locate(pathIn(c.arg()), c.span)
	if strings.HasSuffix(strings.ToLower(path), ".ipynb") {
		return &ir.Error{Span: c.arg(), Message: ":load reads source files, not notebooks", Help: "run it with `adrepl run " + path + "`, or open it in Jupyter"}
	}
	data, err := readFile(path, syntax.MaxInputBytes)
	if err != nil {
		return fileError(c.arg(), "read", path, err)
	}
	if slices.ContainsFunc(append([]string{c.path}, c.loading...), func(other string) bool { return isSameFile(path, other) }) {
		return &ir.Error{Span: c.arg(), Message: path + " is already running, so loading it here would never end"}
	}
	if len(c.loading) == maxLoadDepth {
		return &ir.Error{Span: c.arg(), Message: fmt.Sprintf("files load each other more than %d deep", maxLoadDepth)}
	}
	file := c.evaluation
	file.path, file.loading = path, append(slices.Clone(c.loading), c.path)
	return file.source(syntax.NewSource(path, data), false)
}

func isSameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

func (c *call) set() error {
	words := strings.Fields(strings.ReplaceAll(strings.TrimSuffix(c.arg().Text(), ";"), "=", " "))
	if len(words) == 0 {
		table := display.Table{Header: []string{"setting", "value", "meaning"}}
		for _, s := range Settings() {
			meaning := s.Summary
			if len(s.Values) > 1 {
				meaning += ": " + list(s.Values, "or")
			}
			table.Rows = append(table.Rows, display.NewRow(display.Plain.Of(s.Name), display.Strong.Of(c.inForce()[s.Name]), display.Faint.Of(meaning)))
		}
		return c.show(display.Document{table})
	}
	if value, ok := c.inForce()[settingName(words[0])]; ok && len(words) == 1 {
		return c.showText(value)
	}
	changed, err := c.settings.with(words[0], strings.Join(words[1:], " "))
	if err != nil {
		err.Span = c.arg()
		return err
	}
	c.settings = changed
	return nil
}

// reset forgets every definition and global. The settings stay.
func (c *call) reset() error {
	c.Close()
	return nil
}
