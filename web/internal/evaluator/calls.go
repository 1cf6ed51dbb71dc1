package evaluator

import (
	"context"
	"slices"

	"github.com/adrepl/adrepl/internal/command"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A Call is a call in a program that the views could show.
type Call struct {
	Text string `json:"text"`
	// Derivative says that it is written like grad(f)(x), and not like f(x).
	Derivative bool `json:"derivative"`
}

const (
	maxCalls    = 50
	maxCallSize = 200
)

// callsIn finds the calls of the program's own functions, and of derivatives,
// that mean the same at the end of the program as where they stand.
func callsIn(entries []syntax.Stmt) []Call {
	functions := map[string]bool{}
	for _, entry := range entries {
		if f, ok := entry.(*syntax.Func); ok && !isMain(f) {
			functions[f.Name.Name] = true
		}
	}
	calls := []Call{}
	for _, entry := range entries {
		if _, isFunc := entry.(*syntax.Func); isFunc && !isMain(entry) {
			continue
		}
		locals := namesBoundIn(entry)
		if let, ok := entry.(*syntax.Let); ok {
			locals = namesBoundIn(let.Value)
		}
		syntax.Walk(entry, func(n syntax.Node) bool {
			call, ok := n.(*syntax.Call)
			if !ok || call.Method || len(call.Span().Text()) > maxCallSize {
				return len(calls) < maxCalls
			}
			name, isNamed := call.Fun.(*syntax.Name)
			_, isDerived := call.Fun.(*syntax.Call)
			found := Call{call.Span().Text(), isDerived}
			if (isDerived || isNamed && functions[name.Name]) && !usesAny(call, locals) && !slices.Contains(calls, found) {
				calls = append(calls, found)
			}
			return true
		})
	}
	return calls
}

func namesBoundIn(root syntax.Node) map[string]bool {
	names := map[string]bool{}
	syntax.Walk(root, func(n syntax.Node) bool {
		if pattern, ok := n.(*syntax.NamePattern); ok {
			names[pattern.Name] = true
		}
		return true
	})
	return names
}

// usesAny reports whether call uses one of names without binding it itself.
func usesAny(call *syntax.Call, names map[string]bool) (uses bool) {
	own := namesBoundIn(call)
	syntax.Walk(call, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.Name); ok && names[name.Name] && !own[name.Name] {
			uses = true
		}
		return !uses
	})
	return uses
}

func takesFunction(name string) bool {
	c, _ := command.Find(name)
	return c.Takes == command.TakesFunction
}

// calleeOf is what text calls. Any other text stays as it is, for the command to judge.
func calleeOf(ctx context.Context, text string) string {
	source := syntax.NewSource(callName, []byte(text))
	x, _ := syntax.ParseExpr(ctx, ir.Span{Source: source, End: len(source.Text)})
	if call, ok := x.(*syntax.Call); ok && !call.Method {
		return call.Fun.Span().Text()
	}
	return text
}
