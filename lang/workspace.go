package lang

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/builtins"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A Workspace holds the definitions. It is for one goroutine at a time.
type Workspace struct {
	world    *program.World
	entered  int
	ahead    map[syntax.Stmt][]*program.Definition // the items of the running inputs that are not entered yet
	released []*ir.Global
}

// NewWorkspace returns a workspace that knows only the built-ins.
func NewWorkspace() *Workspace {
	return &Workspace{world: program.NewWorld(program.NewWorld(nil)), ahead: map[syntax.Stmt][]*program.Definition{}}
}

// SetInNotebook says whether the entries come from a notebook's cells, which some mends then mention.
func (w *Workspace) SetInNotebook(is bool) { w.world.InNotebook = is }

// Declare starts an input: its functions and structs become visible ahead of their
// entries. The function it returns ends the input, and withdraws those that were
// never committed. Inputs may nest, as under :load.
func (w *Workspace) Declare(nodes []Node) (end func()) {
	var entries []syntax.Stmt
	for _, node := range nodes {
		if entry, ok := node.(syntax.Stmt); ok {
			entries = append(entries, entry)
		}
	}
	seen := lists.Set[string]{}
	below := w.world.Below
	w.world.Below = lists.Set[string]{}
	for _, entry := range entries {
		if let, ok := entry.(*syntax.Let); ok {
			if name, ok := let.Pattern.(*syntax.NamePattern); ok {
				w.world.Below[name.Name] = struct{}{}
			}
		}
		for _, def := range program.ItemDefinitions(entry) {
			w.ahead[entry] = append(w.ahead[entry], def)
			if _, again := seen[def.Name]; !again {
				seen[def.Name] = struct{}{}
				w.reveal(def)
			}
		}
	}
	return func() {
		w.world.Below = below
		for _, entry := range entries {
			for _, def := range w.ahead[entry] {
				w.withdraw(def)
			}
			delete(w.ahead, entry)
		}
	}
}

// reveal makes a definition visible before it is entered.
func (w *Workspace) reveal(def *program.Definition) {
	def.Hides = w.world.Names[def.Name]
	w.world.Bind(def.Name, def)
}

func (w *Workspace) withdraw(def *program.Definition) {
	if w.world.Names[def.Name] == def {
		w.world.Bind(def.Name, def.Hides)
	}
	def.Hides = nil
	w.world.Forget(def)
	delete(w.world.Rules, program.Topic{Def: def})
}

// standing is the entered definition of a name, if any.
func (w *Workspace) standing(name string) *program.Definition {
	def := w.world.Names[name]
	for def != nil && def.Serial == 0 {
		def = def.Hides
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
	defines   []*program.Definition
	rules     []givenRule
}

type givenRule struct {
	about program.Topic
	program.Rule
}

// run starts a job, after freeing what was compiled only for the last entry.
func (w *Workspace) run(ctx context.Context, work func(*lower.Job)) error {
	w.world.Invalidate(program.Topic{})
	w.world.PreludeWorld().Ctx = ctx
	return lower.Run(ctx, builtins.Table{}, work)
}

// Compile checks and lowers any entry but a command. If it prints a value, its Func also writes the global _.
func (w *Workspace) Compile(ctx context.Context, node Node) (*Entry, error) {
	e := &Entry{workspace: w}
	err := w.run(ctx, func(j *lower.Job) {
		entry := statementOf(ctx, node)
		e.stmt = entry
		if e.defines = w.ahead[entry]; e.defines == nil {
			e.defines = program.ItemDefinitions(entry)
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
func (w *Workspace) Evaluate(ctx context.Context, node Node) (*Entry, error) {
	e := &Entry{workspace: w}
	if err := w.run(ctx, func(j *lower.Job) {
		e.statement(j, syntax.At(node.Span(), &syntax.ExprStmt{X: expressionOf(ctx, node)}), false)
	}); err != nil {
		return nil, err
	}
	e.Shape, e.defines = cmp.Or(e.Shape, typing.TupleOf().Shape()), nil
	return e, nil
}

// items checks all that an item defines, and reports the errors of each.
func (e *Entry) items(j *lower.Job) {
	w := e.workspace
	for _, def := range e.defines {
		if w.world.Names[def.Name] != def {
			w.reveal(def)
			defer w.withdraw(def)
		}
	}
	all := check.NewChecker(j.Job, w.world)
	if impl, ok := e.stmt.(*syntax.Impl); ok {
		all.CheckImpl(impl)
	}
	for _, def := range e.defines {
		all.Attempt(func() { e.item(j, def) })
	}
	all.StopIfFaulty()
}

func (e *Entry) item(j *lower.Job, def *program.Definition) {
	w := e.workspace
	if def.Kind == program.TypeKind {
		check.NewChecker(j.Job, w.world).Declaration(def)
		return
	}
	if def.Impl != nil {
		check.Method(def)
	}
	u := check.Checked(w.world, j.Job, def)
	e.Warnings = slices.Concat(e.Warnings, u.Warnings)
	for _, attr := range program.RuleAttrs(def.Func) {
		w.refuseUnfitRule(def, attr)
		about, r := check.NewChecker(j.Job, w.world).Rule(def, attr)
		e.rules = append(e.rules, givenRule{about, r})
		if r.Target != nil && r.Target.Result.Core().Kind == ir.F32 && !w.hasRuleAt(about, lower.Widened(r.Target.Types())) {
			e.Warnings = append(slices.Clip(e.Warnings), &ir.Error{
				Span: attr.Span(), Message: fmt.Sprintf("this rule is for f32, so %s keeps its own derivative on f64", about.Name),
				Help: "write the rule for f64: it then serves both",
			})
		}
	}
	// Only lowering finds a function chosen at run time. Faults elsewhere wait for their own entries.
	if params := u.Frames[def.Func].Type.Sig.Types(); u.ChoosesCode && !def.IsGeneric() && !typing.TupleOf(params...).HoldsFunc() {
		l := lower.NewLowerer(j, w.world, nil, ir.NewFunc("", def.Span))
		problem := fault.In(func() { j.Attempt(func() { l.Item(def, params) }) })
		if problem != nil && fault.Within(problem.Span, def.Span) {
			fault.Abort(problem)
		}
	}
}

// refuseUnfitRule rejects the rules that would need types, or a variant, that nothing gives them.
func (w *Workspace) refuseUnfitRule(def *program.Definition, attr *syntax.Attr) {
	name := program.TargetOf(attr)
	target := w.world.Names[name.Name]
	switch {
	case def.IsGeneric():
		fault.At(def.Func.Name.Span(), "write its types out", "a rule cannot be generic")
	case name.Qualifier != "" && !syntax.IsScalarType(name.Qualifier), name.Qualifier == "" && target != nil && target.IsGeneric():
		fault.At(name.Span(), "call it from a plain fn, and give that the rule", "%s is generic or a method, so it cannot be given a rule", fault.Brief(name))
	case attr.Name == "vjp" || attr.Name == "reverse":
		if params := w.world.Units[def].Frames[def.Func].Type.Sig.Params; len(params) > 0 && params[len(params)-1].Type.HoldsEnum() {
			fault.At(attr.Span(), "write a #[jvp] rule, which serves both modes", "a #[%s] rule cannot be for a function that returns an enum", attr.Name)
		}
	}
}

func (w *Workspace) hasRuleAt(about program.Topic, args []*typing.Type) bool {
	return len(lower.RulesAt(w.world.Rules[about], args)) > 0
}

// Commit makes the entry's definitions stand, once its Func has run. Warnings
// name the callers that no longer fit; notes, the rules that were dropped. If the
// context of Compile ends, the definitions still stand, but the warnings stop short.
func (e *Entry) Commit() (warnings, notes []*ir.Error) {
	w := e.workspace
	delete(w.ahead, e.stmt)
	var changed []*program.Definition
	for _, def := range e.defines {
		old := w.standing(def.Name)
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
		warnings = append(warnings, w.misfits(def, def, lists.Set[string]{def.Name: {}})...)
	}
	return warnings, notes
}

func sharesGlobals(a, b *program.Definition) bool {
	return a != nil && len(a.Globals) > 0 && len(b.Globals) > 0 && a.Globals[0] == b.Globals[0]
}

// enter makes def the meaning of its name, and reports whether more than a value has changed.
func (w *Workspace) enter(def, old *program.Definition) bool {
	w.entered++
	def.Serial, def.Hides = w.entered, nil
	switch current := w.world.Names[def.Name]; {
	case current == def:
	case current == old && sharesGlobals(old, def):
		w.world.Names[def.Name] = def
		return false
	default:
		w.world.Bind(def.Name, def)
	}
	if def.Kind == program.GlobalKind {
		w.world.RecordNamesIn(def)
	} else if def.Kind == program.FunctionKind && w.world.Units[def] == nil {
		_ = w.misfit(w.world.Request(), def) // only to record what it uses
	}
	return old != nil || def.Impl != nil || (builtins.Table{}).Named(def.Name) != nil
}

// retire lets go of a definition that def replaces.
func (w *Workspace) retire(old, def *program.Definition, given []givenRule) (notes []*ir.Error) {
	if old == nil {
		return nil
	}
	if !sharesGlobals(old, def) {
		w.released = append(w.released, old.Globals...)
	}
	w.world.Forget(old)
	for _, r := range w.world.Rules[program.Topic{Def: old}] {
		w.forgetIfShadowed(r.Def)
		if next := w.world.Names[r.Def.Name]; next == r.Def || next == nil || next.Serial > 0 {
			notes = append(notes, &ir.Error{
				Span: program.NameSpan(def), Message: fmt.Sprintf("redefining %s drops its #[%s] rule %s", def.Name, r.Attribute, r.Def.Name),
				Help: "enter the rule again, if it still holds",
			})
		}
	}
	delete(w.world.Rules, program.Topic{Def: old})
	if target := w.ruleTarget(old); target != "" && len(given) == 0 {
		notes = append(notes, &ir.Error{
			Span: program.NameSpan(def), Message: fmt.Sprintf("the earlier %s is still the rule of %s", def.Name, target),
			Help: fmt.Sprintf("write %s above it to replace the rule, or define %s again to drop it", program.RuleAttrs(old.Func)[0].Span().Text(), target),
		})
	}
	return notes
}

func (w *Workspace) forgetIfShadowed(def *program.Definition) {
	if w.standing(def.Name) != def {
		w.world.Forget(def)
	}
}

func (w *Workspace) addRule(given givenRule) {
	all := append(slices.Clone(w.world.Rules[given.about]), given.Rule)
	rivals := all
	if given.Target != nil {
		rivals = lower.RulesAt(all, given.Target.Types())
	}
	kept := program.InForce(rivals)
	w.world.Rules[given.about] = slices.DeleteFunc(slices.Clone(all), func(r program.Rule) bool {
		replaced := slices.Contains(rivals, r) && !slices.Contains(kept, r)
		if replaced {
			w.forgetIfShadowed(r.Def)
		}
		return replaced
	})
	w.world.Invalidate(given.about)
	if given.about.Def != nil {
		// A pullback that reaches the function must learn which globals the rule reads.
		w.world.Invalidate(program.Topic{Name: given.about.Def.Name})
	}
}

// misfits warns of the users of a name that the new definition def has broken. A
// stored closure that fits by changing its type is a change to its own users in turn.
func (w *Workspace) misfits(changed, def *program.Definition, underWay lists.Set[string]) (warnings []*ir.Error) {
	ctx := w.world.Request()
	name := changed.Name
	if changed.Impl != nil {
		name = program.MethodTopic(changed.Func.Name.Name)
	}
	for _, user := range w.world.Users(name) {
		if ctx.Err() != nil {
			break
		} else if user == def || w.world.Names[user.Name] != user || user.Name == "_" {
			continue
		}
		problem := w.misfit(ctx, user)
		if _, again := underWay[user.Name]; !again && user.Kind == program.GlobalKind && (problem != nil || changed.Kind == program.TypeKind || changed.Impl != nil) {
			var next *program.Definition
			if err := lower.Run(ctx, builtins.Table{}, func(j *lower.Job) { next = w.reinferred(j, user) }); err == nil && next != nil {
				w.world.Replace(user, next)
				underWay[user.Name] = struct{}{}
				warnings = append(warnings, w.misfits(next, def, underWay)...)
				delete(underWay, user.Name)
				user, problem = next, w.misfit(ctx, next)
			}
		}
		if problem == nil {
			user.Warned = ""
		} else if user.Warned != problem.Message {
			user.Warned = problem.Message
			warnings = append(warnings, &ir.Error{
				Span: program.NameSpan(def), Message: fmt.Sprintf("%s no longer fits the new %s: %s", user.Name, def.Name, problem.Message),
				Help: fmt.Sprintf("using %s is an error until it (at %s) or %s is mended", user.Name, problem.Span, def.Name),
			})
		}
	}
	return warnings
}

// misfit is why a function or global cannot be used now, or nil.
func (w *Workspace) misfit(ctx context.Context, def *program.Definition) *ir.Error {
	problem, _ := lower.Run(ctx, builtins.Table{}, func(j *lower.Job) {
		switch def.Kind {
		case program.FunctionKind:
			check.Checked(w.world, j.Job, def)
		case program.GlobalKind:
			l := lower.NewLowerer(j, w.world, nil, ir.NewFunc("", def.Span))
			program.EachCode(check.NewChecker(j.Job, w.world).DefinedType(def, def.Span), func(t *typing.Type) {
				if params := t.Sig.Types(); program.CodeOf(t).Kind == program.ClosureCode && !typing.TupleOf(params...).HoldsFunc() {
					l.Specialise(t, params)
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
