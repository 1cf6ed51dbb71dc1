package inspect

import (
	"regexp"
	"strings"
	"sync"

	"github.com/adrepl/adrepl/ir"
)

// A vocabulary has the words of some of the user's texts. A value can have a name that is not
// among them: lowering has variables of its own, and so has a built-in that was inlined.
type vocabulary map[ir.Span]map[string]bool

// namePattern matches a name with its fields, and the bracket after it if it is called. Compiling it
// would take a tenth of the time of starting up.
var namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL_][\pL\pM\pN_]*(\.[\pL\pM\pN_]+)*\(?`) })

// covers reports whether the text at a span has every variable of an expression.
func (v vocabulary) covers(at ir.Span, expression string) bool {
	if v[at] == nil {
		v[at] = map[string]bool{"as": true, "f64": true, "f32": true, "i64": true, "i32": true, "trips": true}
		for _, word := range namePattern().FindAllString(strings.ReplaceAll(at.Text(), ".", " "), -1) {
			v[at][strings.TrimSuffix(word, "(")] = true
		}
	}
	for _, name := range namePattern().FindAllString(expression, -1) {
		stem, _, _ := strings.Cut(name, ".")
		if !strings.HasSuffix(name, "(") && !v[at][stem] && !v[at][strings.TrimLeft(stem, "d")] {
			return false
		}
	}
	return true
}

// wholeOf is all of the input that holds a span.
func wholeOf(at ir.Span) ir.Span {
	if at.Source == nil {
		return at
	}
	return ir.Span{Source: at.Source, End: len(at.Source.Text)}
}
