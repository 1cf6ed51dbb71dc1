package session

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang"
)

// NeedsMore reports whether text stops in the middle of an entry, and gives the
// indentation for its next line. Text that no further line can mend needs no more.
func NeedsMore(text string) (more bool, indent string) {
	status, indent := syntax.Check(text)
	return status == syntax.Unfinished, indent
}

// Highlight lists, in order, the parts of text that take a colour. The text may be unfinished or wrong.
func Highlight(text string) []Token {
	classes := map[syntax.Class]Class{
		syntax.ClassKeyword: Keyword, syntax.ClassType: TypeName, syntax.ClassNumber: Number, syntax.ClassString: String,
		syntax.ClassComment: Comment, syntax.ClassAttribute: Attribute, syntax.ClassCommand: Command,
	}
	builtins := lang.Builtins()
	var tokens []Token
	for _, piece := range syntax.Classify(text) {
		class, coloured := classes[piece.Class]
		if piece.Class == syntax.ClassName {
			class = Builtin
			_, coloured = slices.BinarySearch(builtins, text[piece.Start:piece.End])
		}
		if coloured {
			tokens = append(tokens, Token{piece.Start, piece.End, class})
		}
	}
	return tokens
}
