package fault

import (
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// Brief is the text of a node, for a message.
func Brief(x syntax.Node) string {
	const longest = 60
	text := x.Span().Text()
	if len(text) > longest || strings.Contains(text, "\n") {
		return "…"
	}
	return text
}

// Count writes "1 argument" or "2 arguments".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Within reports whether one span lies inside another.
func Within(inner, outer ir.Span) bool {
	return inner.Source == outer.Source && outer.Start <= inner.Start && inner.End <= outer.End
}
