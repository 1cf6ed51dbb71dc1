package session

import (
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
		return &ir.Error{Span: c.arg(), Message: "there is no help on " + format.Clip(name, 40), Help: didYouMean(name, names, ":help lists the topics")}
	}
	return c.show(doc)
}

// helpOn describes the user's definition of a name, else the topics it finds. It is nil if there are none.
func (s *Session) helpOn(name string) display.Document {
	var doc display.Document
	topics := help.Lookup(strings.TrimPrefix(name, "f64::"))
	if d, ok := s.workspace.Lookup(composed(name)); ok {
		doc = append(doc, display.Code{display.NewLine(display.Strong.Of(s.summary(d)))})
		if d.Doc != "" {
			doc = append(doc, display.Verbatim(d.Doc))
		}
		if d.Broken != nil {
			doc = append(doc, display.Sentence("It cannot be called now: %s.", d.Broken.Message))
		}
		for _, rule := range s.workspace.Rules(d.Name) {
			doc = append(doc, display.Sentence("Its #[%s] rule is %s.", rule.Attribute, rule.Name))
		}
		if d.Span.IsUsers() {
			doc = append(doc, display.Aside("Defined at %s.", d.Span))
		}
		return doc
	}
	for _, topic := range topics {
		doc = append(doc, display.Verbatim(topic.Plain(min(s.width(), helpWidth))))
	}
	return doc
}

func (s *Session) userNames() []string {
	var names []string
	for _, d := range s.workspace.Definitions() {
		if !d.Shadowed {
			names = append(names, d.Name)
		}
	}
	return names
}

// Inspect gives the help on the name at cursor, or on the call around it.
func (s *Session) Inspect(text string, cursor int) (help Output, found bool) {
	s.straggler.settle()
	_ = guard(ir.Span{}, func() error { // as in Complete
		help, found = s.inspect(text, min(max(cursor, 0), len(text)))
		return nil
	})
	return help, found
}

func (s *Session) inspect(text string, cursor int) (Output, bool) {
	var names []string // outermost first: the function of each open bracket, then the word at the cursor
	previous := ""
	for _, piece := range syntax.Classify(text) {
		word := text[piece.Start:piece.End]
		if piece.Start <= cursor && cursor <= piece.End && piece.Class != syntax.ClassOperator {
			if rest, ok := strings.CutPrefix(word, "%"); ok {
				word = ":" + rest
			}
			names = append(names, word)
			break
		}
		if piece.Start >= cursor {
			break
		}
		if word == "(" {
			names = append(names, previous)
		} else if word == ")" && len(names) > 0 {
			// In grad(f)(x), the second bracket is grad's too.
			word, names = names[len(names)-1], names[:len(names)-1]
		}
		if previous = word; piece.Class == syntax.ClassOperator && text[piece.Start] != ')' {
			previous = ""
		}
	}
	for i := len(names) - 1; i >= 0; i-- {
		if doc := s.helpOn(names[i]); names[i] != "" && doc != nil {
			return s.render(Display, doc, s.settings), true
		}
	}
	return Output{}, false
}
