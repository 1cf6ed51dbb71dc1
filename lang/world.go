package lang

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A definition is one function, type or global. A redefinition is another.
type definition struct {
	name     string
	kind     Kind
	doc      string
	span     ir.Span
	serial   int // its place in the order of entry; 0 until it is entered
	fn       *syntax.Func
	impl     *syntax.Impl // of a method
	record   syntax.Stmt  // of a type: a struct, an enum or an alias
	t        *typ         // of a global, with the code of its functions
	globals  []*ir.Global
	mutable  bool
	constant bool      // a global declared with const
	literal  *ir.Value // of a global that cannot change, and was written as one number

	hides  *definition // what it stands in front of, while it is visible ahead of its entry
	warned string      // the misfit that was last reported
}

// A topic is something that compiled code depends on: whatever a name means, or
// one definition. The zero topic is the entry being compiled.
type topic struct {
	name string
	def  *definition
}

type set[T comparable] map[T]struct{}

// A relation maps each key to a set.
type relation[K, V comparable] map[K]set[V]

func (r relation[K, V]) add(key K, v V) {
	if r[key] == nil {
		r[key] = set[V]{}
	}
	r[key][v] = struct{}{}
}

func (r relation[K, V]) remove(key K, v V) {
	if delete(r[key], v); len(r[key]) == 0 {
		delete(r, key)
	}
}

// A world is a meaning for every name, with all that has been compiled under it.
// There is the user's, the prelude's, and one for each stored pullback.
type world struct {
	names      map[string]*definition
	methods    relation[string, string] // from what a method is called to its names among those
	rules      map[topic][]rule         // in the order of entry: by definition, or by a built-in's name
	below      set[string]              // the globals that the running input will make, for a mend
	inNotebook bool
	library    *world          // the prelude's world; nil for that one itself
	ctx        context.Context // in the prelude's world: see request

	units    map[*definition]*unit
	uses     map[*definition][]string
	mentions relation[string, *definition] // the inverse of uses

	instances  map[string]*instance
	dependents relation[topic, *instance]
}

func newWorld(library *world) *world {
	return &world{
		names: map[string]*definition{}, methods: relation[string, string]{}, rules: map[topic][]rule{}, below: set[string]{}, library: library,
		units: map[*definition]*unit{}, uses: map[*definition][]string{}, mentions: relation[string, *definition]{},
		instances: map[string]*instance{}, dependents: relation[topic, *instance]{},
	}
}

func (w *world) isPrelude() bool { return w.library == nil }

func (w *world) prelude() *world { return cmp.Or(w.library, w) }

// request is the context of what was last asked of the workspace. It also
// governs the work that follows from that: a commit, and the lowering of rules.
func (w *world) request() context.Context { return cmp.Or(w.prelude().ctx, context.Background()) }

// bind gives a name a new meaning, or none, and forgets what was compiled under the old one.
func (w *world) bind(name string, def *definition) {
	if method := cmp.Or(def, w.names[name]); method != nil && method.impl != nil {
		if w.methods.add(method.fn.Name.Name, name); def == nil {
			w.methods.remove(method.fn.Name.Name, name)
		}
		w.forgetUsers(methodTopic(method.fn.Name.Name))
	}
	if w.names[name] = def; def == nil {
		delete(w.names, name)
	}
	w.forgetUsers(name)
}

func (w *world) forgetUsers(name string) {
	w.invalidate(topic{name: name})
	for user := range w.mentions[name] {
		delete(w.units, user)
		w.invalidate(topic{def: user})
	}
}

func (w *world) invalidate(t topic) {
	for inst := range w.dependents[t] {
		inst.drop()
	}
}

// forget frees all that is kept about a definition.
func (w *world) forget(def *definition) {
	w.recordUses(def, nil)
	delete(w.units, def)
	w.invalidate(topic{def: def})
}

func (w *world) recordUses(def *definition, names set[string]) {
	for _, name := range w.uses[def] {
		w.mentions.remove(name, def)
	}
	delete(w.uses, def)
	w.addUses(def, names)
}

func (w *world) addUses(def *definition, names set[string]) {
	for name := range names {
		if _, known := w.mentions[name][def]; !known {
			w.uses[def] = append(w.uses[def], name)
			w.mentions.add(name, def)
		}
	}
}

// users lists the entered definitions that mention a name, in the order of entry.
func (w *world) users(name string) []*definition {
	users := slices.DeleteFunc(slices.Collect(maps.Keys(w.mentions[name])), func(def *definition) bool {
		return def.serial == 0
	})
	return inEntryOrder(users)
}

func inEntryOrder(defs []*definition) []*definition {
	slices.SortFunc(defs, func(a, b *definition) int { return cmp.Compare(a.serial, b.serial) })
	return defs
}

// checked is the unit of a function.
func (w *world) checked(j *job, def *definition) *unit {
	if u := w.units[def]; u != nil {
		return u
	}
	c := newChecker(j, w)
	// Even a check that fails has uses: redefining one of them may mend it.
	defer func() { w.recordUses(def, c.uses) }()
	if c.enter(def, c.unknownArgs(def)); def.isGeneric() {
		c.template(def.fn)
	} else {
		c.item(def.fn)
	}
	w.units[def] = c.unit
	return c.unit
}

// An instance is a function lowered for one list of argument types.
type instance struct {
	world    *world
	key      string
	fn       *ir.Func
	result   *typ // nil while the code of a function within it is not known yet
	topics   set[topic]
	callers  set[*instance]
	callees  set[*instance]
	finished bool
	dropped  bool
}

// dependOn and calls do nothing for the nil instance, which stands for an entry.
func (inst *instance) dependOn(t topic) {
	if inst != nil && !inst.dropped && !inst.world.isPrelude() {
		inst.topics[t] = struct{}{}
		inst.world.dependents.add(t, inst)
	}
}

func (inst *instance) calls(callee *instance) {
	if inst != nil && !inst.dropped && callee.world == inst.world {
		inst.callees[callee] = struct{}{}
		callee.callers[inst] = struct{}{}
	}
}

// drop takes the instance, and all that reaches it, out of the cache.
func (inst *instance) drop() {
	if inst.dropped {
		return
	}
	inst.dropped = true
	delete(inst.world.instances, inst.key)
	for t := range inst.topics {
		inst.world.dependents.remove(t, inst)
	}
	for callee := range inst.callees {
		delete(callee.callers, inst)
	}
	for caller := range inst.callers {
		caller.drop()
	}
}
