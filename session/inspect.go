package session

import (
	"strings"

	"github.com/adrepl/adrepl/internal/command"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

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
		if doc := command.HelpOn(&evaluation{Session: s}, names[i]); names[i] != "" && doc != nil {
			return s.render(Display, doc, s.settings), true
		}
	}
	return Output{}, false
}
