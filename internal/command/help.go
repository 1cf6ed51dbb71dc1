package command

import (
	"context"
	"strings"

	"github.com/adrepl/adrepl/internal/display"
	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/help"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// helpWidth keeps prose readable on a wide screen.
const helpWidth = 88

func (c *call) help() error {
	name := strings.TrimSuffix(c.arg().Text(), "()")
	if name == "" {
		return c.show(display.Document{display.Verbatim(help.Overview())})
	}
	doc := c.helpOn(name)
	if doc == nil {
		names := append(c.userNames(), help.Names()...)
		return &ir.Error{Span: c.arg(), Message: "there is no help on " + format.Clip(name, 40), Help: syntax.DidYouMean(name, names, ":help lists the topics")}
	}
	return c.show(doc)
}

// helpOn describes the user's definition of a name, else the topics it finds. It is nil if there are none.
func (c *call) helpOn(name string) display.Document {
	var doc display.Document
	topics := help.Lookup(strings.TrimPrefix(name, "f64::"))
	if d, ok := c.workspace.Lookup(syntax.Composed(name)); ok {
		doc = append(doc, display.Code{display.NewLine(display.Strong.Of(c.summary(d)))})
		if d.Doc != "" {
			doc = append(doc, display.Verbatim(d.Doc))
		}
		if d.Broken != nil {
			doc = append(doc, display.Sentence("It cannot be called now: %s.", d.Broken.Message))
		}
		for _, rule := range c.workspace.Rules(d.Name) {
			doc = append(doc, display.Sentence("Its #[%s] rule is %s.", rule.Attribute, rule.Name))
		}
		if d.Span.IsUsers() {
			doc = append(doc, display.Aside("Defined at %s.", d.Span))
		}
		return doc
	}
	for _, topic := range topics {
		doc = append(doc, display.Verbatim(topic.Plain(min(c.front.Width(), helpWidth))))
	}
	return doc
}

func (c *call) userNames() []string {
	var names []string
	for _, d := range c.workspace.Definitions() {
		if !d.Shadowed {
			names = append(names, d.Name)
		}
	}
	return names
}

// HelpOn is what :help shows for a name, or nil.
func HelpOn(e Evaluator, name string) display.Document {
	return newCall(context.Background(), e).helpOn(name)
}
