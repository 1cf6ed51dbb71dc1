package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang"
)

// A command is a row of the command table. Its help is in internal/help.
type command struct {
	name  string
	takes argument
	run   func(*call) error
}

// An argument is what follows a command's name, for checking and completing.
type argument uint8

const (
	takesNothing  argument = iota
	takesFunction          // F, and maybe more words
	takesCall              // CALL
	takesExpr
	takesName
	takesOptionalName
	takesPath
	takesTopic   // any words; --tape is one of them, not a setting
	takesSetting // the same
)

func commands() []command { return slices.Concat(codeCommands(), runCommands(), workspaceCommands()) }

func findCommand(name string) (command, bool) {
	table := commands()
	i := slices.IndexFunc(table, func(c command) bool { return c.name == name })
	if i < 0 {
		return command{}, false
	}
	return table[i], true
}

// A call is one use of a command. An *ir.Error without a span is reported at the command.
type call struct {
	evaluation
	name  string
	span  ir.Span   // the whole command
	words []ir.Span // what follows the name, without settings and --to
	to    ir.Span   // the file for the display, if any
	shown bool
}

func (e *evaluation) command(stmt *syntax.Command) error {
	c := &call{evaluation: *e, name: stmt.Name, span: stmt.Span(), words: syntax.Words(stmt.Rest)}
	if name, ok := map[string]string{"q": "quit", "exit": "quit", "h": "help", "t": "type", "timeit": "time"}[c.name]; ok {
		c.name = name
	}
	cmd, ok := findCommand(c.name)
	if !ok {
		var names []string
		for _, cmd := range commands() {
			names = append(names, ":"+cmd.name)
		}
		at := c.span
		at.End = min(at.End, at.Start+1+len(c.name))
		return &ir.Error{Span: at, Message: "there is no command :" + c.name, Help: didYouMean(":"+c.name, names, ":help lists the commands")}
	}
	if cmd.takes != takesTopic && cmd.takes != takesSetting {
		if err := c.takeOptions(); err != nil {
			return err
		}
	}
	if err := c.checkArgument(cmd.takes); err != nil {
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

func (c *call) setOption(name string, value ir.Span) (err *ir.Error) {
	if name != "to" {
		c.own, err = c.inForce().with(name, value.Text())
	} else if c.to = value; value.Text() == "" {
		err = &ir.Error{Message: "--to needs the name of a file", Help: "write --to slide.html, say"}
	}
	return err
}

func (c *call) checkArgument(takes argument) error {
	if takes == takesNothing && len(c.words) > 0 {
		return &ir.Error{Span: c.arg(), Message: fmt.Sprintf(":%s takes no argument", c.name)}
	}
	wanted, required := map[argument][2]string{
		takesFunction: {"a function", "f"},
		takesCall:     {"a call", "f(2.0)"},
		takesExpr:     {"an expression", "grad(f)(2.0)"},
		takesName:     {"a name", "sin"},
		takesPath:     {"a file", "work.ad"},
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
	args, err := c.execute(f.Setup)
	return f, args.Values, err
}

// show displays a document, or writes it to the file that --to names.
func (c *call) show(doc display.Document) error {
	c.shown = true
	if c.to.Source == nil {
		c.out.send(c.render(Display, doc, c.inForce()))
		return nil
	}
	return c.write(doc.File(pathIn(c.to)))
}

// write puts a display in the file that --to names, unless making it failed.
func (c *call) write(contents string, err error) error {
	c.shown = true
	path := pathIn(c.to)
	if err == nil {
		err = replaceFile(path, contents)
	}
	if err != nil {
		return fileError(c.to, "write", path, err)
	}
	c.note("wrote %s", path)
	return nil
}

// showText is show for a line or two, which needs no HTML.
func (c *call) showText(text string) error {
	if c.to.Source != nil {
		return c.show(display.Document{display.Verbatim(text)})
	}
	c.out.send(Output{Kind: Display, Text: format.Tame(text)})
	return nil
}

// canWait reports whether there is a user who can press keys.
func (c *call) canWait() bool { return c.options.ReadKey != nil && c.to.Source == nil }

// frame shows a document in place of the frame before it. It needs canWait.
func (c *call) frame(doc display.Document) { c.out.send(c.render(Frame, doc, c.inForce())) }

// readKey is Options.ReadKey, but gives "q" for Ctrl-C and Ctrl-D. It needs canWait.
func (c *call) readKey() string {
	key := "q"
	_ = c.waitForUser(func(ctx context.Context) error {
		if pressed, err := c.options.ReadKey(ctx); err == nil {
			key = pressed
		}
		return nil
	})
	return key
}

// waitForUser keeps progress out of the way, since this is not work.
func (c *call) waitForUser(wait func(context.Context) error) error {
	c.out.stopProgress()
	defer c.out.startProgress()
	return wait(c.ctx)
}
