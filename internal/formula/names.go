package formula

import (
	"fmt"
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// A symbol is known by its name, so no two variables may share one, in either notation.

// constantPrefix keeps the constant PI apart from a variable of that name.
const constantPrefix = "f64::"

func (a *algebra) constant(name string) *expr { return a.symbol(constantPrefix + name) }

// nameGlobals gives each global that p reads a name that no parameter and no other global has.
func nameGlobals(p *Problem) (names map[*ir.Global]string, notes []string) {
	names = map[*ir.Global]string{}
	var globals []*ir.Global
	taken := slices.Clone(p.Params)
	for _, f := range slices.Concat(ir.Reachable(p.Primal), ir.Reachable(p.VJP)) {
		for in := range f.Body.All() {
			if g := in.Global; g != nil && !slices.Contains(globals, g) {
				if globals = append(globals, g); !slices.Contains(taken, g.Name) {
					names[g], taken = g.Name, append(taken, g.Name)
				}
			}
		}
	}
	for _, g := range globals {
		if names[g] != "" {
			continue
		}
		name := g.Name
		for slices.Contains(taken, name) {
			name = "global_" + name
		}
		names[g], taken = name, append(taken, name)
		notes = append(notes, fmt.Sprintf("%s is the global %s.", name, g.Name))
	}
	return names, notes
}

// spellings says how to write each of names that is not written as it is. In LaTeX,
// names that would look alike, as x1 and x[1] do, are set as they were typed.
func spellings(names []string, latex bool) map[string]string {
	spelt, uses := map[string]string{}, map[string]int{}
	for _, name := range names {
		uses[latexName(name)]++
	}
	for _, name := range names {
		switch short, isConstant := strings.CutPrefix(name, constantPrefix); {
		case latex && !isConstant && uses[latexName(name)] > 1:
			spelt[name] = `\mathtt{` + latexLetters(name) + `}`
		case latex:
			spelt[name] = latexName(name)
		case isConstant && !slices.Contains(names, short):
			spelt[name] = short
		}
	}
	return spelt
}

func (f *Formulas) writer(latex bool) *writer {
	names := slices.Clone(f.symbols)
	for _, e := range f.equations {
		names = append(names, e.of, e.by)
	}
	for _, e := range f.shared {
		names = append(names, f.names[e])
	}
	slices.Sort(names)
	return &writer{latex: latex, names: f.names, spelt: spellings(slices.Compact(names), latex)}
}
