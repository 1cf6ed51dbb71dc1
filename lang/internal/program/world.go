// Package program holds what is known of the user's program: the [Definition] that
// each name has in a [World], the [Unit] that checking made of it, and the [Instance]
// that lowering made of that. Each records which names it used, so that a
// redefinition forgets exactly what it outdates.
package program

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
)

// CellsMend ends the mend for an undefined name. A notebook that is handed out looks as if it had been run.
func (w *World) CellsMend() string {
	if !w.InNotebook {
		return ""
	}
	return "\nif a cell above defines it, run the cells above first (Run > Run All Above Selected Cell)"
}

// Replace puts another form of a global in its place.
func (w *World) Replace(old, def *Definition) {
	w.Forget(old)
	w.Bind(def.Name, def)
	w.RecordNamesIn(def)
}

func (w *World) RecordNamesIn(global *Definition) {
	names := lists.Set[string]{}
	for _, name := range NamesIn(global.Type) {
		names[name] = struct{}{}
	}
	w.RecordUses(global, names)
}

// A World is a meaning for every name, with all that has been compiled under it.
// There is the user's, the prelude's, and one for each stored pullback.
type World struct {
	Names      map[string]*Definition
	Methods    lists.Relation[string, string] // from what a method is called to its names among those
	Rules      map[Topic][]Rule               // in the order of entry: by definition, or by a built-in's name
	Below      lists.Set[string]              // the globals that the running input will make, for a mend
	InNotebook bool
	Preludes   *World          // the prelude's world; nil for that one itself
	Ctx        context.Context // in the prelude's world: see request

	Units    map[*Definition]*Unit
	Uses     map[*Definition][]string
	Mentions lists.Relation[string, *Definition] // the inverse of uses

	Instances  map[string]*Instance
	Dependents lists.Relation[Topic, *Instance]
}

func NewWorld(library *World) *World {
	return &World{
		Names: map[string]*Definition{}, Methods: lists.Relation[string, string]{}, Rules: map[Topic][]Rule{}, Below: lists.Set[string]{}, Preludes: library,
		Units: map[*Definition]*Unit{}, Uses: map[*Definition][]string{}, Mentions: lists.Relation[string, *Definition]{},
		Instances: map[string]*Instance{}, Dependents: lists.Relation[Topic, *Instance]{},
	}
}

func (w *World) IsPrelude() bool { return w.Preludes == nil }

func (w *World) PreludeWorld() *World { return cmp.Or(w.Preludes, w) }

// Request is the context of what was last asked of the workspace. It also
// governs the work that follows from that: a commit, and the lowering of rules.
func (w *World) Request() context.Context { return cmp.Or(w.PreludeWorld().Ctx, context.Background()) }

// Bind gives a name a new meaning, or none, and forgets what was compiled under the old one.
func (w *World) Bind(name string, def *Definition) {
	if method := cmp.Or(def, w.Names[name]); method != nil && method.Impl != nil {
		if w.Methods.Add(method.Func.Name.Name, name); def == nil {
			w.Methods.Remove(method.Func.Name.Name, name)
		}
		w.forgetUsers(MethodTopic(method.Func.Name.Name))
	}
	if w.Names[name] = def; def == nil {
		delete(w.Names, name)
	}
	w.forgetUsers(name)
}

func (w *World) forgetUsers(name string) {
	w.Invalidate(Topic{Name: name})
	for user := range w.Mentions[name] {
		delete(w.Units, user)
		w.Invalidate(Topic{Def: user})
	}
}

// Invalidate drops the instances that depend on a topic.
func (w *World) Invalidate(t Topic) {
	for inst := range w.Dependents[t] {
		inst.Drop()
	}
}

// Forget frees all that is kept about a definition.
func (w *World) Forget(def *Definition) {
	w.RecordUses(def, nil)
	delete(w.Units, def)
	w.Invalidate(Topic{Def: def})
}

// RecordUses replaces the list of names that a definition depends on.
func (w *World) RecordUses(def *Definition, names lists.Set[string]) {
	for _, name := range w.Uses[def] {
		w.Mentions.Remove(name, def)
	}
	delete(w.Uses, def)
	w.AddUses(def, names)
}

func (w *World) AddUses(def *Definition, names lists.Set[string]) {
	for name := range names {
		if _, known := w.Mentions[name][def]; !known {
			w.Uses[def] = append(w.Uses[def], name)
			w.Mentions.Add(name, def)
		}
	}
}

// Users lists the entered definitions that mention a name, in the order of entry.
func (w *World) Users(name string) []*Definition {
	users := slices.DeleteFunc(slices.Collect(maps.Keys(w.Mentions[name])), func(def *Definition) bool {
		return def.Serial == 0
	})
	return InEntryOrder(users)
}

func InEntryOrder(defs []*Definition) []*Definition {
	slices.SortFunc(defs, func(a, b *Definition) int { return cmp.Compare(a.Serial, b.Serial) })
	return defs
}
