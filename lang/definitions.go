package lang

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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

// A Kind is what a name stands for.
type Kind uint8

// The kinds of definition.
const (
	FunctionKind Kind = iota
	StructKind        // any type: a struct, an enum or an alias
	GlobalKind
)

// A Definition describes a function, struct or global.
type Definition struct {
	Name      string
	Kind      Kind
	Doc       string
	Span      ir.Span   // the whole item with its attributes, or the let
	Signature string    // "fn f(x: f64) -> f64", "struct P { x: f64 }", "let mut a: [f64]"
	Fields    []string  // of a struct, or of a global that holds one
	Variants  []string  // of an enum
	Method    string    // what a method is called, without its type
	MethodOf  string    // that type's name
	Source    string    // of a method: an impl that holds only it
	RuleFor   string    // the function that this one is a rule in force for
	Shadowed  bool      // a rule in force whose name has since been given to something else
	Broken    *ir.Error // why a function no longer fits what it uses

	Shape   *ir.Shape    // of a global
	Globals []*ir.Global // the leaves of Shape
}

// Definitions lists what is defined, in the order of entry. It leaves out _.
func (w *Workspace) Definitions() []Definition {
	all := lists.Set[*program.Definition]{}
	for name := range w.world.Names {
		if def := w.standing(name); def != nil && name != "_" {
			all[def] = struct{}{}
		}
	}
	for _, rules := range w.world.Rules {
		for _, r := range rules {
			all[r.Def] = struct{}{}
		}
	}
	return lists.Map(program.InEntryOrder(slices.Collect(maps.Keys(all))), w.describe)
}

// Lookup describes one name of the user's.
func (w *Workspace) Lookup(name string) (Definition, bool) {
	if def := w.world.Names[name]; def != nil {
		return w.describe(def), true
	}
	return Definition{}, false
}

func (w *Workspace) describe(def *program.Definition) Definition {
	d := Definition{
		Name: def.Name, Kind: Kind(def.Kind), Doc: def.Doc, Span: def.Span, RuleFor: w.ruleTarget(def),
		Shadowed: def.Serial > 0 && w.standing(def.Name) != def, Broken: w.misfit(context.Background(), def),
	}
	switch def.Kind {
	case program.FunctionKind:
		params := lists.Map(def.Func.Params, func(p *syntax.Param) string { return oneLine(p) })
		d.Signature = fmt.Sprintf("fn %s%s(%s)", def.Title(), typeParamText(def.Func), strings.Join(params, ", "))
		if def.Impl != nil {
			d.Method, d.MethodOf, d.Source = def.Func.Name.Name, def.Owner(), def.Source()
		}
		if def.Func.Result != nil {
			d.Signature += " -> " + oneLine(def.Func.Result)
		}
	case program.TypeKind:
		describeType(def, &d)
	default:
		t := w.currentType(def)
		d.Signature = fmt.Sprintf("%s: %s", letText(def), t)
		d.Fields, d.Shape, d.Globals = t.Fields, t.Shape(), typing.Shown(t, def.Globals)
	}
	return d
}

func oneLine(x syntax.Node) string { return strings.Join(strings.Fields(x.Span().Text()), " ") }

func typeParamText(fn *syntax.Func) string {
	return angled(slices.DeleteFunc(slices.Clone(fn.TypeParams), func(p *syntax.TypeParam) bool {
		return len(fn.Params) > 0 && p.Span().Start > fn.Params[0].Span().Start
	}))
}

func angled(params []*syntax.TypeParam) string {
	if len(params) == 0 {
		return ""
	}
	return "<" + strings.Join(lists.Map(params, func(p *syntax.TypeParam) string { return p.Name }), ", ") + ">"
}

// describeType writes a type on one line, and lists its fields or variants.
func describeType(def *program.Definition, d *Definition) {
	fields := func(s *syntax.Struct) string {
		list := strings.Join(lists.Map(s.Fields, func(f *syntax.FieldDecl) string { return oneLine(f) }), ", ")
		switch {
		case !s.Positional:
			return " { " + list + " }"
		case list == "":
			return ""
		}
		return "(" + list + ")"
	}
	name := def.Name + angled(def.DeclaredParams())
	switch item := def.Declaration.(type) {
	case *syntax.Struct:
		d.Signature, d.Fields = "struct "+name+fields(item), lists.Map(item.Fields, func(f *syntax.FieldDecl) string { return f.Name.Name })
	case *syntax.Enum:
		variants := lists.Map(item.Variants, func(v *syntax.Struct) string { return v.Name.Name + fields(v) })
		d.Signature = "enum " + name + " { " + strings.Join(variants, ", ") + " }"
		d.Variants = lists.Map(item.Variants, func(v *syntax.Struct) string { return v.Name.Name })
	case *syntax.Alias:
		d.Signature = "type " + name + " = " + oneLine(item.Type)
	}
}

// currentType is the type of a global under the present names or, if it no longer fits them, as it was stored.
func (w *Workspace) currentType(def *program.Definition) *typing.Type {
	t := def.Type
	_ = lower.Run(context.Background(), builtins.Table{}, func(j *lower.Job) { t = check.NewChecker(j.Job, w.world).DefinedType(def, def.Span) }) // misfit reports it
	return t
}

func letText(def *program.Definition) string {
	if def.Constant {
		return "const " + def.Name
	} else if def.Mutable {
		return "let mut " + def.Name
	}
	return "let " + def.Name
}

// ruleTarget names the function for which def is a rule in force, if any.
func (w *Workspace) ruleTarget(def *program.Definition) string {
	if def.Kind != program.FunctionKind {
		return ""
	}
	for _, attr := range program.RuleAttrs(def.Func) {
		name := program.TargetOf(attr).Name
		rules := slices.Concat(w.world.Rules[program.Topic{Def: w.standing(name)}], w.world.Rules[program.Topic{Name: program.Canonical(name)}])
		if slices.ContainsFunc(rules, func(r program.Rule) bool { return r.Def == def }) {
			return name
		}
	}
	return ""
}

// Builtins lists the names of the built-ins, sorted.
func Builtins() []string { return builtins.Table{}.Names() }

// Methods lists the methods and associated functions that are built in for a type:
// "Vec", "Option", "String" or "f64". For "" it lists those of every type.
func Methods(owner string) (names []string) {
	_ = lower.Run(context.Background(), builtins.Table{}, func(j *lower.Job) { // nothing in the library can fail
		c := check.NewChecker(j.Job, program.NewWorld(nil))
		t := c.Fresh(typing.Anything)
		if owner != "" && fault.In(func() { t = c.OwnerOf(&syntax.Name{Qualifier: owner}) }) != nil {
			return
		}
		names = lists.Map(c.MethodsOf(t), (*program.Definition).Title)
		if owner == "" {
			names = append(names, check.StageNames()...)
		}
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// A Rule is the source of one derivative rule.
type Rule struct {
	Attribute string // "jvp", "vjp", "forward" or "reverse"
	Name      string
	Span      ir.Span // in the prelude, for a built-in's own
}

// Rules lists the rules in force for a function or built-in.
func (w *Workspace) Rules(name string) []Rule {
	var rules []program.Rule
	if def := w.world.Names[name]; def != nil {
		rules = w.world.Rules[program.Topic{Def: def}]
	} else {
		rules = w.world.Rules[program.Topic{Name: program.Canonical(name)}]
		if !slices.ContainsFunc(rules, func(r program.Rule) bool { return r.Attribute == "jvp" }) {
			rules = slices.Concat(program.Prelude().Rules(program.Canonical(name)), rules)
		}
	}
	return lists.Map(rules, func(r program.Rule) Rule { return Rule{r.Attribute, r.Def.Name, r.Def.Span} })
}

// Restore is a let that makes the global again, given the text of its data. It
// fails with the reason if there is none, as for a stored back.
func (w *Workspace) Restore(name string, text func(*ir.Shape, []*ir.Global) string) (source string, err error) {
	def := w.standing(name)
	if def == nil || def.Kind != program.GlobalKind {
		return "", fmt.Errorf("%s is not a global", name)
	}
	if problem := w.misfit(context.Background(), def); problem != nil {
		return "", errors.New(problem.Message)
	}
	err = fault.Catch(func() {
		t := w.currentType(def)
		source = letText(def) + (&restorer{w, text}).binding(t, def.Globals)
	})
	return source, err
}

type restorer struct {
	workspace *Workspace
	text      func(*ir.Shape, []*ir.Global) string
}

func (r *restorer) giveUp(format string, args ...any) { fault.Abort(fmt.Errorf(format, args...)) }

// binding is `: type = value`.
func (r *restorer) binding(t *typing.Type, globals []*ir.Global) string {
	if written := annotationText(t); written != "_" {
		return fmt.Sprintf(": %s = %s", written, r.value(t, globals))
	}
	return " = " + r.value(t, globals)
}

// annotationText leaves to inference the functions that a written type would
// change: it drops their no_diff marks, and stops them following a redefinition.
func annotationText(t *typing.Type) string {
	switch {
	case t.Form == typing.TupleForm:
		return typing.TupleText(lists.Map(t.Parts, annotationText))
	case t.Form != typing.FuncForm || t.Sig.Written:
		return t.String()
	}
	for t := t; program.CodeOf(t).Kind == program.DerivativeCode || program.CodeOf(t).Kind == program.NamedCode; t = t.Parts[0] {
		if program.CodeOf(t).Kind == program.NamedCode && len(program.CodeOf(t).TypeArgs) > 0 {
			break // the annotation says what its types are
		} else if program.CodeOf(t).Kind == program.NamedCode {
			return "_"
		}
	}
	if t.HasNoDiff() {
		return "_"
	}
	return t.String()
}

func (r *restorer) value(t *typing.Type, globals []*ir.Global) string {
	if t.LaidOut().Nesting == 0 {
		r.requireCurrentStructs(t)
		return r.text(t.Shape(), globals)
	}
	offsets := t.LaidOut().Offsets
	part := func(i int) (*typing.Type, []*ir.Global) { return t.Parts[i], globals[offsets[i]:offsets[i+1]] }
	var parts []string
	switch c := program.CodeOf(t); {
	case c == nil:
		for i := range t.Parts {
			parts = append(parts, r.value(part(i)))
		}
		if t.Form == typing.TupleForm {
			return typing.TupleText(parts)
		}
		return check.ConstructorText(t, parts)
	case c.Kind == program.ConstructorCode && t.Sig.Result.Is(typing.EnumForm):
		return t.Sig.Result.Name + "::" + c.Name
	case c.Pinned != nil && c.Pinned.IsStandard():
		r.giveUp("it keeps a method of the library: make it a closure")
	case c.Kind == program.NamedCode && c.Pinned == nil && r.workspace.world.Names[c.Name].Impl != nil:
		return r.workspace.world.Names[c.Name].Title()
	case c.Kind == program.BackCode:
		r.giveUp("a pullback's back keeps code that has no source")
	case c.Pinned != nil && c.Pinned.Func.Imported != nil:
		r.giveUp("it keeps an imported function whose name it has taken")
	case c.Pinned != nil:
		return fmt.Sprintf("{\n%s\n%s }", itemText(c.Pinned.Func), c.Name)
	case c.Kind == program.BuiltinCode:
		return "f64::" + c.Name
	case c.Kind == program.DerivativeCode && t.Parts[0].Sig.Written:
		return fmt.Sprintf("%s({ let f%s; f })", c.Name, r.binding(part(0)))
	case c.Kind == program.DerivativeCode:
		return fmt.Sprintf("%s(%s)", c.Name, r.value(part(0)))
	case c.Kind == program.ClosureCode:
		// One let for all, or a capture could hide a function that the next one names.
		switch names := lists.Map(c.Unit.Frames[c.Node].Captures, func(v *program.Variable) string { return v.Name }); len(names) {
		case 0:
		case 1:
			parts = append(parts, fmt.Sprintf("let %s%s;", names[0], r.binding(part(0))))
		default:
			parts = append(parts, fmt.Sprintf("let %s%s;", typing.TupleText(names), r.binding(typing.TupleOf(t.Parts...), globals)))
		}
		return closureText(c, parts)
	}
	return program.CodeOf(t).Name
}

func (r *restorer) requireCurrentStructs(t *typing.Type) {
	if t.IsNamed() {
		c := check.NewChecker(check.NewJob(context.Background(), builtins.Table{}), r.workspace.world)
		if problem := fault.In(func() {
			if def := c.TypeDefinition(t.Name); def == nil || len(def.DeclaredParams()) != len(t.Args) || !typing.Same(c.DeclaredType(def, t.Args, ir.Span{}), t) {
				r.giveUp("%s has been redefined since its value was made", t.Keyword()+" "+t.Name)
			}
		}); problem != nil {
			r.giveUp("%s", problem.Message)
		}
		for _, arg := range t.Args {
			r.requireCurrentStructs(arg)
		}
		return
	}
	for _, part := range t.Parts {
		r.requireCurrentStructs(part)
	}
}

// itemText is a fn without its attributes.
func itemText(fn *syntax.Func) string {
	span := fn.Span()
	span.Start = fn.Name.Span().Start
	return "fn " + span.Text()
}

// closureText is a closure after the statements that it needs: its captures, and the local fns that it calls.
func closureText(c *program.Code, statements []string) string {
	nodes := lists.Set[syntax.Node]{}
	c.Unit.FreeNames(c.Node, nodes)
	var items []*syntax.Func
	for node := range nodes {
		if fn, ok := node.(*syntax.Func); ok {
			items = append(items, fn)
		}
	}
	slices.SortFunc(items, func(a, b *syntax.Func) int { return a.Span().Start - b.Span().Start })
	statements = append(statements, lists.Map(items, itemText)...)
	text := c.Node.Span().Text()
	if fn, ok := c.Node.(*syntax.Func); ok {
		text = fn.Name.Name
	}
	if len(statements) == 0 {
		return text
	}
	return "{ " + strings.Join(statements, " ") + " " + text + " }"
}
