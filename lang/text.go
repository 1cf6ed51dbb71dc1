package lang

import (
	"context"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
)

// A Node is an entry or an expression. The workspace parses the text of its span,
// unless it is a node that adrepl's own parser made.
type Node interface {
	Span() ir.Span
}

// Nodes converts a list of nodes.
func Nodes[N Node](list []N) []Node { return lists.Map(list, func(n N) Node { return n }) }

// Define enters the functions, types and impl blocks of a text, in order, until one
// fails. name is what errors call the text. To run statements, use package session.
func (w *Workspace) Define(ctx context.Context, name, text string) error {
	input, err := syntax.Parse(ctx, syntax.NewSource(name, []byte(text)))
	if err != nil {
		return err
	}
	defer w.Declare(Nodes(input.Entries))()
	for _, item := range input.Entries {
		if program.ItemDefinitions(item) == nil {
			return &ir.Error{Span: item.Span(), Message: "only functions and types can be defined, and this must be run", Help: "run it with package session"}
		}
		entry, err := w.Compile(ctx, item)
		if err != nil {
			return err
		}
		entry.Commit()
	}
	return nil
}

// Lower is [Workspace.Function] for a text: "f", "grad(f)" or "|x| x * x".
func (w *Workspace) Lower(ctx context.Context, expression string) (*Function, error) {
	source := syntax.NewSource("expression", []byte(expression))
	x, err := syntax.ParseExpr(ctx, ir.Span{Source: source, End: len(source.Text)})
	if err != nil {
		return nil, err
	}
	return w.Function(ctx, x)
}

func expressionOf(ctx context.Context, node Node) syntax.Expr {
	x, parsed := node.(syntax.Expr)
	if parsed {
		return x
	}
	x, err := syntax.ParseExpr(ctx, node.Span())
	if err != nil {
		fault.Abort(err)
	}
	return x
}

func statementOf(ctx context.Context, node Node) syntax.Stmt {
	entry, parsed := node.(syntax.Stmt)
	if parsed {
		return entry
	}
	entry, err := syntax.ParseEntry(ctx, node.Span())
	if err != nil {
		fault.Abort(err)
	}
	return entry
}
