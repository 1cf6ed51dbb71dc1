// Package builtins gives each built-in its typing rule and its code. Most are written
// in the prelude; here are those that take values of any type, or call the host.
// The checker and the lowerer reach them through [Table].
package builtins

import (
	"maps"
	"slices"
	"sync"

	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A builtin is a built-in with its typing rule and its code.
type builtin struct {
	program.Builtin
	check func(*check.Checker, *check.Use) *typing.Type
	lower func(l *lower.Lowerer, args []lower.Value, result *typing.Type) lower.Value
	// lowerWith serves for lower in a call that gives any option.
	lowerWith func(l *lower.Lowerer, args []lower.Value, options map[string]lower.Value, result *typing.Type) lower.Value
}

// Table is the library of all built-ins.
type Table struct{}

// Named is the built-in of a name, or nil.
func (Table) Named(name string) *program.Builtin {
	if b := byName()[name]; b != nil {
		return &b.Builtin
	}
	return nil
}

// Names lists the built-ins that a program may use unqualified, sorted.
func (Table) Names() []string {
	all := byName()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return all[name].Private || all[name].Qualified })
}

// TypeOf checks a use of a built-in.
func (Table) TypeOf(c *check.Checker, b *program.Builtin, u *check.Use) *typing.Type {
	return byName()[b.Name].check(c, u)
}

// Emit lowers a call of a built-in.
func (Table) Emit(l *lower.Lowerer, b *program.Builtin, args []lower.Value, options map[string]lower.Value, result *typing.Type) lower.Value {
	if len(options) > 0 {
		return byName()[b.Name].lowerWith(l, args, options, result)
	}
	return byName()[b.Name].lower(l, args, result)
}

var cached struct {
	once   sync.Once
	byName map[string]*builtin
}

func byName() map[string]*builtin {
	cached.once.Do(func() {
		all := map[string]*builtin{}
		for name, def := range program.Prelude().Heads {
			if len(def.Func.Attrs) == 0 {
				all[name] = writtenBuiltin(def)
			}
		}
		for _, b := range slices.Concat(constants(), primitives(), arrayBuiltins(), randomBuiltins(), outputBuiltins(), plotBuiltins(), fileBuiltins(), derivativeBuiltins()) {
			all[b.Name] = b
		}
		extendMaths(all)
		addLanguageBuiltins(all)
		extendReductions(all)
		extendToAxes(all)
		extendSolvers(all)
		for other, name := range program.Synonyms {
			all[other] = all[name]
		}
		cached.byName = all
	})
	return cached.byName
}

// gives holds a built-in's result, once that is known, to what its use expects.
func gives(c *check.Checker, u *check.Use, got, want *typing.Type) {
	if !c.Unify(got, want) {
		fault.At(u.Span, check.CastMend(u.Whole(), got, want), "expected %s, but this %s gives %s", check.Describe(want), u.Name, check.Describe(got))
	}
}

func hasUsersRules(l *lower.Lowerer, b *builtin) bool {
	l.Instance.DependOn(program.Topic{Name: b.Name})
	return len(l.World.Rules[program.Topic{Name: b.Name}]) > 0
}

// data refuses a type that holds a function.
func data(c *check.Checker, u *check.Use, t *typing.Type) *typing.Type {
	c.Afterwards(func() {
		if t.HoldsFunc() {
			fault.At(u.Span, "call the function, and use its result", "%s takes data, but %s holds a function", u.Name, t)
		}
	})
	return t
}
