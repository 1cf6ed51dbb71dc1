// Package command carries out the :commands, on the evaluator that session gives it.
package command

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/adrepl/adrepl/internal/files"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// A Command is a row of the command table. Its help is in internal/help.
type Command struct {
	Name  string
	Takes Argument
	run   func(*call) error
}

// An Argument is what follows a command's name, for checking and completing.
type Argument uint8

// The arguments.
const (
	TakesNothing  Argument = iota
	TakesFunction          // F, and maybe more words
	TakesCall              // CALL
	TakesExpr
	TakesName
	TakesOptionalName
	TakesPath
	TakesTopic   // any words; --tape is one of them, not a setting
	TakesSetting // the same
)

// All lists the commands.
func All() []Command {
	return slices.Concat(codeCommands(), runCommands(), orderCommands(), workspaceCommands(), exchangeCommands())
}

// Find looks a command up by its full name.
func Find(name string) (Command, bool) {
	table := All()
	i := slices.IndexFunc(table, func(c Command) bool { return c.Name == name })
	if i < 0 {
		return Command{}, false
	}
	return table[i], true
}

// A call is one use of a command. An *ir.Error without a span is reported at the command.
type call struct {
	Evaluator
	ctx       context.Context
	workspace *lang.Workspace
	front     Frontend
	files     files.System

	name  string
	span  ir.Span   // the whole command
	words []ir.Span // what follows the name, without settings and --to
	to    ir.Span   // the file for the display, if any
	shown bool
}

func newCall(ctx context.Context, e Evaluator) *call {
	return &call{Evaluator: e, ctx: ctx, workspace: e.Workspace(), front: e.Frontend(), files: e.Files()}
}

// Run carries out a command.
func Run(ctx context.Context, e Evaluator, stmt *syntax.Command) error {
	c := newCall(ctx, e)
	c.name, c.span, c.words = stmt.Name, stmt.Span(), syntax.Words(stmt.Rest)
	if name, ok := map[string]string{"q": "quit", "exit": "quit", "h": "help", "t": "type", "timeit": "time"}[c.name]; ok {
		c.name = name
	}
	cmd, ok := Find(c.name)
	if !ok {
		var names []string
		for _, cmd := range All() {
			names = append(names, ":"+cmd.Name)
		}
		at := c.span
		at.End = min(at.End, at.Start+1+len(c.name))
		return &ir.Error{Span: at, Message: "there is no command :" + c.name, Help: syntax.DidYouMean(":"+c.name, names, ":help lists the commands")}
	}
	if cmd.Takes != TakesTopic && cmd.Takes != TakesSetting {
		if err := c.takeOptions(); err != nil {
			return err
		}
	}
	if err := c.checkArgument(cmd.Takes); err != nil {
		return err
	}
	if err := cmd.run(c); err != nil {
		return err
	}
	if c.to.Source != nil && !c.shown {
		c.note(":%s has no display, so %s was not written", c.name, c.to.Text())
	}
	return nil
}

// takeOptions takes each `--name value` and `--name=value` out of the words.
func (c *call) takeOptions() error {
	var kept []ir.Span
	for words := c.words; len(words) > 0; words = words[1:] {
		option := words[0]
		text, isOption := strings.CutPrefix(option.Text(), "--")
		if !isOption || strings.IndexFunc(text, unicode.IsLetter) != 0 {
			kept = append(kept, option)
			continue
		}
		name, _, joined := strings.Cut(text, "=")
		value := option
		if joined {
			value.Start += len("--" + name + "=")
		} else if len(words) > 1 {
			words = words[1:]
			value = words[0]
		} else {
			value.Start = value.End
		}
		if err := c.setOption(name, value); err != nil {
			err.Span = option.To(value)
			return err
		}
	}
	c.words = kept
	return nil
}

func (c *call) setOption(name string, value ir.Span) *ir.Error {
	if name == "to" {
		if c.to = value; value.Text() == "" {
			return &ir.Error{Message: "--to needs the name of a file", Help: "write --to slide.html, say"}
		}
		return nil
	}
	changed, err := c.Settings().With(name, value.Text())
	if err == nil {
		c.Evaluator = c.Under(changed)
	}
	return err
}

func (c *call) checkArgument(takes Argument) error {
	if takes == TakesNothing && len(c.words) > 0 {
		return &ir.Error{Span: c.arg(), Message: fmt.Sprintf(":%s takes no argument", c.name)}
	}
	wanted, required := map[Argument][2]string{
		TakesFunction: {"a function", "f"},
		TakesCall:     {"a call", "f(2.0)"},
		TakesExpr:     {"an expression", "grad(f)(2.0)"},
		TakesName:     {"a name", "sin"},
		TakesPath:     {"a file", "work.ad"},
	}[takes]
	if required && len(c.words) == 0 {
		return &ir.Error{Message: fmt.Sprintf(":%s needs %s", c.name, wanted[0]), Help: fmt.Sprintf("write :%s %s, say", c.name, wanted[1])}
	}
	return nil
}

// arg is the text from the first word to the last. A command that ends in a word
// of its own, as :ir does, takes that off c.words first.
func (c *call) arg() ir.Span {
	if len(c.words) == 0 {
		return ir.Span{}
	}
	return c.words[0].To(c.words[len(c.words)-1])
}

// expr parses the argument, which may end in a ; as an entry may.
func (c *call) expr() (syntax.Expr, error) {
	arg := c.arg()
	arg.End = arg.Start + len(strings.TrimSuffix(arg.Text(), ";"))
	return syntax.ParseExpr(c.ctx, arg)
}

// function lowers the argument as an F.
func (c *call) function() (*lang.Function, error) {
	x, err := c.expr()
	if err != nil {
		return nil, err
	}
	return c.workspace.Function(c.ctx, x)
}

// callAndArgs lowers the argument as a CALL, and computes all the arguments of its Func.
func (c *call) callAndArgs() (*lang.Function, []ir.Data, error) {
	x, err := c.expr()
	if err != nil {
		return nil, nil, err
	}
	f, err := c.workspace.Call(c.ctx, x)
	if err != nil {
		return nil, nil, err
	}
	args, err := c.Execute(f.Setup)
	return f, args.Values, err
}

// pathIn reads an argument as a path. Quotes around it are dropped, and a
// backslash is only a backslash, as Windows needs.
func pathIn(arg ir.Span) string { return strings.Trim(arg.Text(), `"'“”‘’`) }
