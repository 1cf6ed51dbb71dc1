package grade

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/internal/notebook"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A definition is what one cell says about one name: its fn, type or let, with the statements that fill in a `let mut`.
// A rule and an impl have no name that others use. They are known by what they are for, as "#[jvp(f)]" is.
type definition struct {
	key     string
	belongs []string // for a rule or an impl: the names that bring it along
	isType  bool
	cell    notebook.Cell
	entries []syntax.Stmt
	uses    []string
}

func (d *definition) isUnwritten() bool { return slices.Contains(d.uses, "todo") }

func (d *definition) isLike(other *definition) bool {
	return slices.EqualFunc(d.entries, other.entries, func(a, b syntax.Stmt) bool { return a.Span().Text() == b.Span().Text() })
}

// outranks says which of two definitions counts: one that has been written, and then the one that was run last.
func (d *definition) outranks(earlier *definition) bool {
	if d.isUnwritten() != earlier.isUnwritten() {
		return earlier.isUnwritten()
	}
	return d.cell.Run >= earlier.cell.Run
}

// An index has the definition that counts for each key.
type index struct {
	byKey  map[string]*definition
	keys   []string // in the order of the notebook
	broken []brokenCell
}

type brokenCell struct {
	notebook.Cell
	fault *ir.Error
}

func newIndex(cells []notebook.Cell, outranks func(d, earlier *definition) bool) *index {
	x := &index{byKey: map[string]*definition{}}
	for _, cell := range cells {
		definitions, err := definitionsIn(cell)
		if fault, ok := errors.AsType[*ir.Error](err); ok {
			x.broken = append(x.broken, brokenCell{cell, fault})
		}
		for _, d := range definitions {
			earlier := x.byKey[d.key]
			if earlier == nil {
				x.keys = append(x.keys, d.key)
			}
			if earlier == nil || outranks(d, earlier) {
				x.byKey[d.key] = d
			}
		}
	}
	return x
}

func parse(cell notebook.Cell) ([]syntax.Stmt, error) {
	input, err := syntax.Parse(context.Background(), syntax.NewSource(fmt.Sprint("cell ", cell.Number), []byte(cell.Code)))
	if err != nil {
		return nil, err
	}
	return input.Entries, nil
}

func definitionsIn(cell notebook.Cell) ([]*definition, error) {
	entries, err := parse(cell)
	var all []*definition
	var variables []string
	add := func(entry syntax.Stmt, key string, belongs ...string) *definition {
		i := slices.IndexFunc(all, func(d *definition) bool { return d.key == key })
		if i < 0 {
			i, all = len(all), append(all, &definition{key: key, belongs: belongs, cell: cell})
		}
		d := all[i]
		if _, isFunc := entry.(*syntax.Func); isFunc { // an earlier fn of this cell is replaced whole
			d.entries, d.uses = nil, nil
		}
		d.entries, d.uses = append(d.entries, entry), append(d.uses, usesOf(entry)...)
		return d
	}
	for _, entry := range entries {
		switch e := entry.(type) {
		case *syntax.Command:
		case *syntax.Func:
			if attribute, target := ruleOf(e); target != "" {
				add(e, fmt.Sprintf("#[%s(%s)]", attribute, target), target)
			} else {
				add(e, e.Name.Name)
			}
		case *syntax.Struct:
			add(e, e.Name.Name).isType = true
		case *syntax.Enum:
			add(e, e.Name.Name).isType = true
		case *syntax.Alias:
			add(e, e.Name.Name).isType = true
		case *syntax.Impl:
			key, types := implOf(e)
			add(e, key, types...)
		case *syntax.Let:
			syntax.Walk(e.Pattern, func(n syntax.Node) bool {
				if name, ok := n.(*syntax.NamePattern); ok {
					if add(e, name.Name); name.Mut {
						variables = append(variables, name.Name)
					}
				}
				return true
			})
		default:
			for _, name := range variables {
				if slices.Contains(usesOf(e), name) {
					add(e, name)
				}
			}
		}
	}
	return all, err
}

// usesOf counts macros too, for the sake of todo!().
func usesOf(entry syntax.Stmt) []string {
	uses := syntax.FreeNames(entry)
	syntax.Walk(entry, func(n syntax.Node) bool {
		if macro, ok := n.(*syntax.Macro); ok {
			uses = append(uses, macro.Name)
		}
		return true
	})
	return uses
}

func ruleOf(f *syntax.Func) (attribute, target string) {
	for _, attr := range f.Attrs {
		if name, ok := attr.Arg.(*syntax.Name); ok && slices.Contains([]string{"jvp", "vjp", "forward", "reverse"}, attr.Name) {
			return attr.Name, name.Name
		}
	}
	return "", ""
}

func implOf(impl *syntax.Impl) (key string, types []string) {
	for _, t := range append([]syntax.Type{impl.Type}, impl.TraitArgs...) {
		if named, ok := t.(*syntax.NamedType); ok {
			types = append(types, named.Name)
		}
	}
	what := impl.Trait
	if what == "" && len(impl.Funcs) > 0 {
		what = impl.Funcs[0].Name.Name
	}
	return fmt.Sprintf("%s for %s", what, strings.Join(slices.Compact(slices.Clone(types)), ", ")), types
}
