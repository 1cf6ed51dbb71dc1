package lang

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A Workspace holds the definitions. It is for one goroutine at a time.
type Workspace struct {
	world    *world
	entered  int
	ahead    map[syntax.Stmt][]*definition // the items of the running inputs that are not entered yet
	released []*ir.Global
}

// NewWorkspace returns a workspace that knows only the built-ins.
func NewWorkspace() *Workspace {
	return &Workspace{world: newWorld(newWorld(nil)), ahead: map[syntax.Stmt][]*definition{}}
}

// SetInNotebook says whether the entries come from a notebook's cells, which some mends then mention.
func (w *Workspace) SetInNotebook(is bool) { w.world.inNotebook = is }

// itemDefinition is what a function or a type defines, or nil for another entry.
func itemDefinition(entry syntax.Stmt) *definition {
	declared := func(name *syntax.Name, doc string) *definition {
		return &definition{name: name.Name, kind: StructKind, doc: doc, span: entry.Span(), record: entry}
	}
	switch item := entry.(type) {
	case *syntax.Func:
		return &definition{name: item.Name.Name, kind: FunctionKind, doc: item.Doc, span: item.Span(), fn: item}
	case *syntax.Struct:
		return declared(item.Name, item.Doc)
	case *syntax.Enum:
		return declared(item.Name, item.Doc)
	case *syntax.Alias:
		return declared(item.Name, item.Doc)
	}
	return nil
}

// itemDefinitions is all that an item defines. It is nil only for an entry that is no item.
func itemDefinitions(entry syntax.Stmt) []*definition {
	switch item := entry.(type) {
	case *syntax.Impl:
		return methodDefinitions(item)
	case *syntax.Trait:
		return methodDefinitions(traitImpl(item))
	}
	if def := itemDefinition(entry); def != nil {
		return []*definition{def}
	}
	return nil
}

// Begin starts an input: its functions and structs become visible ahead of their
// entries. The function it returns ends the input, and withdraws those that were
// never committed. Inputs may nest, as under :load.
func (w *Workspace) Begin(entries []syntax.Stmt) (end func()) {
	seen := set[string]{}
	below := w.world.below
	w.world.below = set[string]{}
	for _, entry := range entries {
		if let, ok := entry.(*syntax.Let); ok {
			if name, ok := let.Pattern.(*syntax.NamePattern); ok {
				w.world.below[name.Name] = struct{}{}
			}
		}
		for _, def := range itemDefinitions(entry) {
			w.ahead[entry] = append(w.ahead[entry], def)
			if _, again := seen[def.name]; !again {
				seen[def.name] = struct{}{}
				w.reveal(def)
			}
		}
	}
	return func() {
		w.world.below = below
		for _, entry := range entries {
			for _, def := range w.ahead[entry] {
				w.withdraw(def)
			}
			delete(w.ahead, entry)
		}
	}
}

// reveal makes a definition visible before it is entered.
func (w *Workspace) reveal(def *definition) {
	def.hides = w.world.names[def.name]
	w.world.bind(def.name, def)
}

func (w *Workspace) withdraw(def *definition) {
	if w.world.names[def.name] == def {
		w.world.bind(def.name, def.hides)
	}
	def.hides = nil
	w.world.forget(def)
	delete(w.world.rules, topic{def: def})
}

// standing is the entered definition of a name, if any.
func (w *Workspace) standing(name string) *definition {
	def := w.world.names[name]
	for def != nil && def.serial == 0 {
		def = def.hides
	}
	return def
}

// An Entry is a compiled entry. Nothing has changed until it is committed.
type Entry struct {
	Func       *ir.Func  // has no parameters, and gives the leaves of Shape; nil for an item
	Shape      *ir.Shape // of the value to print; nil if the entry prints nothing
	Derivative bool      // the value is a bare derivative, such as grad(f)
	Warnings   []*ir.Error

	workspace *Workspace
	stmt      syntax.Stmt
	defines   []*definition
	rules     []givenRule
}

type givenRule struct {
	about topic
	rule
}

// run starts a job, after freeing what was compiled only for the last entry.
func (w *Workspace) run(ctx context.Context, work func(*job)) error {
	w.world.invalidate(topic{})
	w.world.prelude().ctx = ctx
	return run(ctx, work)
}

// Compile checks and lowers any entry but a command. If it prints a value, its Func also writes the global _.
func (w *Workspace) Compile(ctx context.Context, entry syntax.Stmt) (*Entry, error) {
	e := &Entry{workspace: w, stmt: entry}
	err := w.run(ctx, func(j *job) {
		if e.defines = w.ahead[entry]; e.defines == nil {
			e.defines = itemDefinitions(entry)
		}
		if e.defines != nil {
			e.items(j)
		} else {
			e.statement(j, entry, true)
		}
	})
	if err != nil {
		return nil, err
	}
	return e, nil
}

// Evaluate compiles an expression that defines nothing, not even _. Shape is never nil.
func (w *Workspace) Evaluate(ctx context.Context, x syntax.Expr) (*Entry, error) {
	e := &Entry{workspace: w}
	if err := w.run(ctx, func(j *job) { e.statement(j, syntax.At(x.Span(), &syntax.ExprStmt{X: x}), false) }); err != nil {
		return nil, err
	}
	e.Shape, e.defines = cmp.Or(e.Shape, tupleOf().shape()), nil
	return e, nil
}

// items checks all that an item defines, and reports the errors of each.
func (e *Entry) items(j *job) {
	w := e.workspace
	for _, def := range e.defines {
		if w.world.names[def.name] != def {
			w.reveal(def)
			defer w.withdraw(def)
		}
	}
	all := newChecker(j, w.world)
	if impl, ok := e.stmt.(*syntax.Impl); ok {
		all.checkImpl(impl)
	}
	for _, def := range e.defines {
		all.attempt(func() { e.item(j, def) })
	}
	all.stopIfFaulty()
}

func (e *Entry) item(j *job, def *definition) {
	w := e.workspace
	if def.kind == StructKind {
		newChecker(j, w.world).declaration(def)
		return
	}
	if def.impl != nil {
		checkMethod(def)
	}
	u := w.world.checked(j, def)
	e.Warnings = slices.Concat(e.Warnings, u.warnings)
	for _, attr := range ruleAttrs(def.fn) {
		w.refuseUnfitRule(def, attr)
		about, r := newChecker(j, w.world).rule(def, attr)
		e.rules = append(e.rules, givenRule{about, r})
		if r.target != nil && r.target.result.core().kind == ir.F32 && !w.hasRuleAt(about, widened(r.target.types())) {
			e.Warnings = append(slices.Clip(e.Warnings), &ir.Error{
				Span: attr.Span(), Message: fmt.Sprintf("this rule is for f32, so %s keeps its own derivative on f64", about.name),
				Help: "write the rule for f64: it then serves both",
			})
		}
	}
	// Only lowering finds a function chosen at run time. Faults elsewhere wait for their own entries.
	if params := u.functions[def.fn].t.sig.types(); u.choosesCode && !def.isGeneric() && !tupleOf(params...).holdsFunc() {
		l := newLowerer(j, w.world, nil, ir.NewFunc("", def.span))
		problem := fault(func() { j.attempt(func() { l.item(def, params) }) })
		if problem != nil && within(problem.Span, def.span) {
			panic(failure{problem})
		}
	}
}

// refuseUnfitRule rejects the rules that would need types, or a variant, that nothing gives them.
func (w *Workspace) refuseUnfitRule(def *definition, attr *syntax.Attr) {
	name := targetOf(attr)
	target := w.world.names[name.Name]
	switch {
	case def.isGeneric():
		fail(def.fn.Name.Span(), "write its types out", "a rule cannot be generic")
	case name.Qualifier != "" && !syntax.IsScalarType(name.Qualifier), name.Qualifier == "" && target != nil && target.isGeneric():
		fail(name.Span(), "call it from a plain fn, and give that the rule", "%s is generic or a method, so it cannot be given a rule", brief(name))
	case attr.Name == "vjp" || attr.Name == "reverse":
		if params := w.world.units[def].functions[def.fn].t.sig.params; len(params) > 0 && params[len(params)-1].t.holdsEnum() {
			fail(attr.Span(), "write a #[jvp] rule, which serves both modes", "a #[%s] rule cannot be for a function that returns an enum", attr.Name)
		}
	}
}

func (w *Workspace) hasRuleAt(about topic, args []*typ) bool {
	return len(rulesAt(w.world.rules[about], args)) > 0
}

func within(inner, outer ir.Span) bool {
	return inner.Source == outer.Source && outer.Start <= inner.Start && inner.End <= outer.End
}

// Commit makes the entry's definitions stand, once its Func has run. Warnings
// name the callers that no longer fit; notes, the rules that were dropped. If the
// context of Compile ends, the definitions still stand, but the warnings stop short.
func (e *Entry) Commit() (warnings, notes []*ir.Error) {
	w := e.workspace
	delete(w.ahead, e.stmt)
	var changed []*definition
	for _, def := range e.defines {
		old := w.standing(def.name)
		notes = append(notes, w.retire(old, def, e.rules)...)
		if w.enter(def, old) {
			changed = append(changed, def)
		}
	}
	for _, given := range e.rules {
		w.addRule(given)
	}
	for _, def := range changed {
		if _, isLet := e.stmt.(*syntax.Let); isLet {
			warnings = append(warnings, selfMentions(def)...)
		}
		warnings = append(warnings, w.misfits(def, def, set[string]{def.name: {}})...)
	}
	return warnings, notes
}

func sharesGlobals(a, b *definition) bool {
	return a != nil && len(a.globals) > 0 && len(b.globals) > 0 && a.globals[0] == b.globals[0]
}

// enter makes def the meaning of its name, and reports whether more than a value has changed.
func (w *Workspace) enter(def, old *definition) bool {
	w.entered++
	def.serial, def.hides = w.entered, nil
	switch current := w.world.names[def.name]; {
	case current == def:
	case current == old && sharesGlobals(old, def):
		w.world.names[def.name] = def
		return false
	default:
		w.world.bind(def.name, def)
	}
	if def.kind == GlobalKind {
		w.world.recordNamesIn(def)
	} else if def.kind == FunctionKind && w.world.units[def] == nil {
		_ = w.misfit(w.world.request(), def) // only to record what it uses
	}
	return old != nil || def.impl != nil || builtins()[def.name] != nil
}

// retire lets go of a definition that def replaces.
func (w *Workspace) retire(old, def *definition, given []givenRule) (notes []*ir.Error) {
	if old == nil {
		return nil
	}
	if !sharesGlobals(old, def) {
		w.released = append(w.released, old.globals...)
	}
	w.world.forget(old)
	for _, r := range w.world.rules[topic{def: old}] {
		w.forgetIfShadowed(r.def)
		if next := w.world.names[r.def.name]; next == r.def || next == nil || next.serial > 0 {
			notes = append(notes, &ir.Error{
				Span: nameSpan(def), Message: fmt.Sprintf("redefining %s drops its #[%s] rule %s", def.name, r.attribute, r.def.name),
				Help: "enter the rule again, if it still holds",
			})
		}
	}
	delete(w.world.rules, topic{def: old})
	if target := w.ruleTarget(old); target != "" && len(given) == 0 {
		notes = append(notes, &ir.Error{
			Span: nameSpan(def), Message: fmt.Sprintf("the earlier %s is still the rule of %s", def.name, target),
			Help: fmt.Sprintf("write %s above it to replace the rule, or define %s again to drop it", ruleAttrs(old.fn)[0].Span().Text(), target),
		})
	}
	return notes
}

func nameSpan(def *definition) ir.Span {
	if def.kind == FunctionKind {
		return def.fn.Name.Span()
	}
	switch item := def.record.(type) {
	case *syntax.Struct:
		return item.Name.Span()
	case *syntax.Enum:
		return item.Name.Span()
	case *syntax.Alias:
		return item.Name.Span()
	}
	return def.span
}

func (w *Workspace) forgetIfShadowed(def *definition) {
	if w.standing(def.name) != def {
		w.world.forget(def)
	}
}

func (w *Workspace) addRule(given givenRule) {
	all := append(slices.Clone(w.world.rules[given.about]), given.rule)
	rivals := all
	if given.target != nil {
		rivals = rulesAt(all, given.target.types())
	}
	kept := inForce(rivals)
	w.world.rules[given.about] = slices.DeleteFunc(slices.Clone(all), func(r rule) bool {
		replaced := slices.Contains(rivals, r) && !slices.Contains(kept, r)
		if replaced {
			w.forgetIfShadowed(r.def)
		}
		return replaced
	})
	w.world.invalidate(given.about)
	if given.about.def != nil {
		// A pullback that reaches the function must learn which globals the rule reads.
		w.world.invalidate(topic{name: given.about.def.name})
	}
}

// misfits warns of the users of a name that the new definition def has broken. A
// stored closure that fits by changing its type is a change to its own users in turn.
func (w *Workspace) misfits(changed, def *definition, underWay set[string]) (warnings []*ir.Error) {
	ctx := w.world.request()
	name := changed.name
	if changed.impl != nil {
		name = methodTopic(changed.fn.Name.Name)
	}
	for _, user := range w.world.users(name) {
		if ctx.Err() != nil {
			break
		} else if user == def || w.world.names[user.name] != user || user.name == "_" {
			continue
		}
		problem := w.misfit(ctx, user)
		if _, again := underWay[user.name]; !again && user.kind == GlobalKind && (problem != nil || changed.kind == StructKind || changed.impl != nil) {
			var next *definition
			if err := run(ctx, func(j *job) { next = w.reinferred(j, user) }); err == nil && next != nil {
				w.world.replace(user, next)
				underWay[user.name] = struct{}{}
				warnings = append(warnings, w.misfits(next, def, underWay)...)
				delete(underWay, user.name)
				user, problem = next, w.misfit(ctx, next)
			}
		}
		if problem == nil {
			user.warned = ""
		} else if user.warned != problem.Message {
			user.warned = problem.Message
			warnings = append(warnings, &ir.Error{
				Span: nameSpan(def), Message: fmt.Sprintf("%s no longer fits the new %s: %s", user.name, def.name, problem.Message),
				Help: fmt.Sprintf("using %s is an error until it (at %s) or %s is mended", user.name, problem.Span, def.name),
			})
		}
	}
	return warnings
}

// misfit is why a function or global cannot be used now, or nil.
func (w *Workspace) misfit(ctx context.Context, def *definition) *ir.Error {
	problem, _ := run(ctx, func(j *job) {
		switch def.kind {
		case FunctionKind:
			w.world.checked(j, def)
		case GlobalKind:
			l := newLowerer(j, w.world, nil, ir.NewFunc("", def.span))
			newChecker(j, w.world).definedType(def, def.span).eachCode(func(t *typ) {
				if params := t.sig.types(); t.code.kind == closureCode && !tupleOf(params...).holdsFunc() {
					l.specialise(t, params)
				}
			})
		}
	}).(*ir.Error)
	return problem
}

// Released lists the globals that have gone out of use since it was last called.
func (w *Workspace) Released() []*ir.Global {
	released := w.released
	w.released = nil
	return released
}
